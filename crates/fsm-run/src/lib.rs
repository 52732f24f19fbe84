//! Runs an automaton in real time: timers, effects, a bounded queue, and a journal that survives a crash.
//!
//! An automaton reads no clock and does no I/O, which is why it can be proved. A [`Driver`] does
//! both for it. It takes events from [`Handle`]s, fires timers, hands each output to your code, and
//! feeds the results of the effects back as events.
//!
//! ```
//! # #[cfg(feature = "std")] {
//! use fsm_run::{Driver, Ending};
//!
//! fsm_core::automaton! {
//!     struct Download;
//!     #[derive(Clone, Debug, PartialEq)]
//!     states State { Idle, Fetching { attempt: u8 }, final Done { bytes: usize }, final GaveUp }
//!     events Event { Start, Got(usize), Failed }
//!     outputs Output { Fetch(u8) }
//!     table {
//!         Idle                 + Start                => Fetching { attempt: 1 };
//!         Fetching             + Got(bytes)           => Done { bytes };
//!         Fetching { attempt } + Failed [attempt < 3] => Fetching { attempt: attempt + 1 };
//!         Fetching             + Failed               => GaveUp;
//!         entry Fetching { attempt } / Fetch(attempt);
//!     }
//! }
//! # fn fetch(attempt: u8) -> std::io::Result<usize> { if attempt < 2 { Err(std::io::ErrorKind::TimedOut.into()) } else { Ok(512) } }
//!
//! let run = Driver::new(Download)
//!     .on_output(|Output::Fetch(attempt), effects| {
//!         // Leaving `Fetching` would cancel this.
//!         effects.spawn_blocking(move |_| fetch(attempt).map_or(Event::Failed, Event::Got));
//!     })
//!     .spawn_thread()?;
//! run.handle().call(Event::Start).wait()?;
//!
//! let finished = run.join()?;
//! assert_eq!((finished.ending(), finished.state()), (Ending::Final, &State::Done { bytes: 512 }));
//! # }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | To run | Use |
//! |---|---|
//! | on a thread | `Driver::spawn_thread`, or `Driver::run` for the calling one |
//! | on tokio | `Driver::spawn_tokio` |
//! | in a test, with no waiting | `Driver::virtual_clock` |
//! | in firmware | [`Polled`] |
//! | through crashes and upgrades | `Driver::journal` |
//!
//! # Features
//!
//! | Feature | Adds |
//! |---|---|
//! | none | [`Polled`]; `no_std`, and no allocator |
//! | `std` (default) | `Driver`, on a thread and on the virtual clock |
//! | `tokio` | `Driver::spawn_tokio` |
//! | `journal` | `Journal`, with `serde` and `serde_json` |

#![cfg_attr(not(feature = "std"), no_std)]
#![forbid(unsafe_code)]
#![cfg_attr(docsrs, feature(doc_cfg))]

mod deadlines;
#[cfg(feature = "std")]
mod effects;
#[cfg(feature = "std")]
mod engine;
#[cfg(feature = "std")]
mod error;
#[cfg(feature = "std")]
mod finished;
#[cfg(feature = "std")]
mod handle;
#[cfg(feature = "std")]
mod host;
#[cfg(feature = "journal")]
mod journal;
#[cfg(feature = "std")]
mod mailbox;
#[cfg(feature = "std")]
mod platform;
mod polled;
#[cfg(feature = "std")]
mod wake;

#[cfg(feature = "tokio")]
pub use host::TokioRun;
#[cfg(feature = "journal")]
pub use journal::{Journal, JournalError};
pub use polled::{Polled, StepError, Timers, TooManyTimers};
#[cfg(feature = "std")]
pub use {
    effects::{Cancellation, Effects, Job, Name},
    engine::driver::Driver,
    error::{CallError, RunError, SendError, Stopped},
    finished::{Ending, Finished},
    handle::{Asking, Handle, Sending},
    host::{ThreadRun, VirtualRun},
};

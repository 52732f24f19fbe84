//! Write a state machine once: run it, draw it, prove it.
//!
//! An [`Automaton`] is a value with a deterministic step function over an explicit state. It does
//! no I/O: its effects are outputs, which the caller carries out. So the code that runs in
//! production is the code that `fsm-draw` pictures and `fsm-check` proves.
//!
//! ```
//! # #[cfg(all(feature = "macros", feature = "alloc"))] {
//! use fsm_core::{Runner, automaton};
//!
//! automaton! {
//!     pub struct Turnstile { fare: u32 }
//!
//!     #[derive(Clone, Debug, PartialEq)]
//!     pub states State { Locked { paid: u32 }, Open }
//!     pub events Event { Coin(u32), Push }
//!     #[derive(Debug, PartialEq)]
//!     pub outputs Output { Unlock, Lock, Return(u32) }
//!
//!     table {
//!         start => Locked { paid: 0 };
//!         Locked { paid } + Coin(value) [paid + value < self.fare] => Locked { paid: paid + value };
//!         Locked          + Coin        / Unlock                   => Open;
//!         Open            + Coin(value) / Return(value)            => stay;
//!         Open            + Push        / Lock                     => Locked { paid: 0 };
//!     }
//! }
//!
//! let mut outputs = Vec::new();
//! let mut gate = Runner::new(Turnstile { fare: 50 }, &mut outputs);
//! assert!(gate.step(&Event::Push, &mut outputs).is_err());
//! gate.run([Event::Coin(20), Event::Coin(50), Event::Push], &mut outputs).unwrap();
//! assert_eq!(outputs, [Output::Unlock, Output::Lock]);
//! # }
//! ```
//!
//! | To | Use |
//! |---|---|
//! | declare a machine as a table, with superstates, regions, history and timers | `automaton!` |
//! | write one by hand | [`Automaton`], and [`Describe`] for its diagram |
//! | run it | [`Runner`], with a [`Sink`] for the outputs |
//! | drive its timers | [`Automaton::armed_timers`], and the [`Mark`]s of a step |
//! | save and resume it | [`Snapshot`] |
//! | record and replay a run | the module `journal` |
//! | watch each step | [`Observer`] |
//! | test it on random runs | the module `sampling` |
//!
//! # Features
//!
//! With no features the crate is `no_std`, does not allocate, and has no dependencies.
//!
//! | Feature | Adds |
//! |---|---|
//! | `macros` (default) | `automaton!`; still `no_std` and without allocation |
//! | `alloc` | `Vec` and `VecDeque` as sinks; `Box`, `Rc` and `Arc` as automata; the modules `text` and `view` |
//! | `std` (default) | text journals |
//! | `serde` | storing a [`Snapshot`]; `no_std` |
//! | `json` | JSON Lines journals and their replay |
//! | `tracing` | the observer `Traced` |
//! | `proptest` | the module `sampling` |

#![no_std]
#![forbid(unsafe_code)]
#![cfg_attr(docsrs, feature(doc_cfg))]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod automaton;
#[cfg(feature = "macros")]
mod declare;
pub mod graph;
#[cfg(feature = "std")]
pub mod journal;
mod observer;
mod pointers;
mod runner;
#[cfg(feature = "proptest")]
pub mod sampling;
mod sink;
mod snapshot;
mod stop;
#[cfg(feature = "std")]
#[doc(hidden)]
pub mod support;
#[cfg(feature = "alloc")]
pub mod text;
mod timer;
#[cfg(feature = "tracing")]
mod traced;
mod unhandled;
#[cfg(feature = "alloc")]
pub mod view;

pub use automaton::Automaton;
#[cfg(feature = "macros")]
#[doc(hidden)]
pub use declare::__macro;
#[cfg(feature = "macros")]
#[doc(hidden)]
pub use fsm_macros::automaton as __automaton;
pub use graph::Describe;
pub use observer::Observer;
pub use runner::{Rejected, Runner};
pub use sink::{Mark, Sink};
pub use snapshot::Snapshot;
pub use stop::StopReason;
pub use timer::Timer;
#[cfg(feature = "tracing")]
pub use traced::Traced;
pub use unhandled::Unhandled;

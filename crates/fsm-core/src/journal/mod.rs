//! Journals: the record of a run, one line a step.
//!
//! A journal is an [`Observer`](crate::Observer) of one [`Runner`](crate::Runner) and owns its
//! writer, so each instance of an automaton can have a stream of its own. [`TextJournal`] is for
//! people. With the feature `json`, `JsonJournal` is for programs, and `replay` holds an automaton
//! to it. `VersionedReplay` does that across upgrades of the machine.
//!
//! ```
//! # #[cfg(all(feature = "json", feature = "macros"))] {
//! use fsm_core::journal::{JsonJournal, TextJournal, replay};
//! use fsm_core::{Runner, automaton};
//!
//! automaton! {
//!     struct Counter { by: u32 }
//!     #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
//!     states State { At { count: u32 } }
//!     #[derive(Debug, serde::Serialize, serde::Deserialize)]
//!     events Event { Tick }
//!     table {
//!         start => At { count: 0 };
//!         At { count } + Tick => At { count: count + self.by };
//!     }
//! }
//!
//! let journals = (TextJournal::new(Vec::new()), JsonJournal::new(Vec::new()));
//! let mut runner = Runner::new(Counter { by: 1 }, &mut ()).with_observer(journals);
//! runner.step(&Event::Tick, &mut ())?;
//! let (text, json) = runner.into_observer();
//! let (text, json) = (text.finish()?, json.finish()?);
//! assert_eq!(text, b"start: At { count: 0 }\n1: At { count: 0 } + Tick -> At { count: 1 }\n");
//!
//! assert_eq!(replay(&Counter { by: 1 }, &json[..])?.difference(), None);
//! assert_eq!(
//!     replay(&Counter { by: 2 }, &json[..])?.to_string(),
//!     r#"step 1 (line 2) differs: the state is {"At":{"count":1}} in the journal, but {"At":{"count":2}} now"#,
//! );
//! # }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#[cfg(feature = "json")]
mod json;
#[cfg(feature = "json")]
#[doc(hidden)]
#[allow(missing_docs, clippy::missing_errors_doc)]
pub mod lines;
#[cfg(feature = "json")]
mod nulls;
#[cfg(feature = "json")]
mod records;
#[cfg(feature = "json")]
mod replay;
mod stream;
mod text;
#[cfg(feature = "json")]
mod upgrade;
#[cfg(feature = "json")]
mod value;

pub use text::{Debugged, Step, TextJournal, Wording};
#[cfg(feature = "json")]
pub use {
    json::JsonJournal,
    records::ReplayError,
    replay::{Aspect, Difference, Ending, Replay, replay, replay_with},
    upgrade::VersionedReplay,
};

//! The automata: what a prisoner sees and does, each known protocol, and the prison that holds them.

mod catalogue;
mod dynamic_counter;
mod error;
mod first_day_leader;
mod named_counter;
mod prison;
mod protocol;
pub(crate) mod staged;

pub use catalogue::{AnyPrison, ProtocolName};
pub(crate) use catalogue::{Typed, with_type};
pub use dynamic_counter::{DynamicCounter, DynamicState};
pub use error::Error;
pub(crate) use error::headcount;
pub use first_day_leader::{Day, FirstDayLeader, FirstDayState};
pub use named_counter::{NamedCounter, NamedState};
pub use prison::{NoVisit, Prison, PrisonState};
pub use protocol::{Action, Event, Lamp, LampAtStart, Prisoner, Promise, Protocol, Verdict};
pub use staged::{Purse, StageDate, Staged};

/// The most prisoners that a protocol or a run takes.
pub const MAX_PRISONERS: usize = 1_000_000;

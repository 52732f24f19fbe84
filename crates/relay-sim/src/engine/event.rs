//! What goes into a circuit's automaton, and what comes out.

use std::time::Duration;

use crate::model::{PartId, Value};

/// What can happen to a [`Circuit`](crate::Circuit).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Event {
    /// A button or a switch is turned on, if it is not yet, or a selector is turned to this position.
    Press(PartId),
    /// A button or a switch is turned off, if it is not yet.
    Release(PartId),
    /// A counter is set to 0.
    Zero(PartId),
    /// Time passes up to the next thing that is due, but for no longer than this.
    Advance(Duration),
    /// As `Advance`, but while AC keeps parts moving, time may pass over whole cycles in one step.
    /// The changes of cycles that only repeat the one before are not emitted.
    /// It is a short cut of `Simulation`, and no part of the API.
    #[doc(hidden)]
    Skim(Duration),
}

/// Why an [`Event`] cannot happen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, thiserror::Error)]
#[non_exhaustive]
pub enum Rejection {
    /// The part is no button or switch of this circuit.
    #[error("only a button or a switch can be pressed or released")]
    NotManual(PartId),
    /// The part is no counter of this circuit.
    #[error("only a counter can be zeroed")]
    NotCounter(PartId),
    /// The run has stopped; [`State::fault`](crate::State::fault) says why.
    #[error("the run has stopped at a fault")]
    Stopped,
    /// The clock would pass 100 years.
    #[error("the clock cannot pass its limit of 100 years")]
    EndOfTime,
}

/// A part took a new value. Before its first change, a part is off and a counter is at 0.
/// One that starts otherwise has a change at time 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Change {
    pub(crate) nanos: u64,
    pub(crate) part: PartId,
    pub(crate) value: Value,
}

impl Change {
    /// The time since power came on.
    #[inline]
    pub fn time(&self) -> Duration {
        Duration::from_nanos(self.nanos)
    }

    /// The part.
    #[inline]
    pub fn part(&self) -> PartId {
        self.part
    }

    /// Its new value.
    #[inline]
    pub fn value(&self) -> Value {
        self.value
    }
}

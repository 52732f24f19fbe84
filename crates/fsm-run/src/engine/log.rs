//! What the engine tells a journal, and what it gets back from one. No format is known here.

#![cfg_attr(not(feature = "journal"), allow(dead_code))]

use std::io;
use std::time::Duration;

use fsm_core::{Automaton, Runner, Snapshot};

use super::jobs::Jobs;
use crate::deadlines::{Deadline, Deadlines};
use crate::effects::Occasion;
use crate::handle::Event;

/// An output in the form that the journal stores.
#[cfg(feature = "journal")]
pub(crate) type Stored = fsm_core::journal::lines::Encoded;
#[cfg(not(feature = "journal"))]
pub(crate) type Stored = std::convert::Infallible;

/// An output as the journal has it, kept for as long as one of its jobs runs.
pub(crate) struct Origin {
    pub occasion: Occasion,
    pub stored: Stored,
}

/// An output that has not been handled yet.
pub(crate) struct Unhandled<O> {
    pub output: O,
    pub occasion: Occasion,
    /// The state that asked for it was left again within the step.
    pub is_orphan: bool,
    /// In a repeat, the jobs that had not ended. `None` stands for all.
    pub jobs: Option<Vec<usize>>,
    /// `None` without a journal.
    pub stored: Option<Stored>,
}

/// All that is still to happen without any event from outside.
pub(crate) struct Agenda<A: Automaton> {
    pub outputs: Vec<Unhandled<A::Output>>,
    pub armed: Deadlines<Vec<Option<Deadline>>>,
    pub jobs: Jobs<A>,
}

impl<A: Automaton> Agenda<A> {
    pub fn new() -> Self {
        Self {
            outputs: Vec::new(),
            armed: Deadlines::new(Vec::new()),
            jobs: Jobs::new(),
        }
    }
}

/// A run as its journal left it.
pub(crate) struct Recovered<A: Automaton> {
    pub snapshot: Snapshot<A::State>,
    pub agenda: Agenda<A>,
    pub at: Duration,
}

/// The run at one moment.
pub(crate) struct Moment<'a, A: Automaton> {
    pub automaton: &'a A,
    pub state: &'a A::State,
    pub steps: u64,
    pub agenda: &'a Agenda<A>,
    pub at: Duration,
}

impl<'a, A: Automaton> Moment<'a, A> {
    pub fn of<O>(runner: &'a Runner<A, O>, agenda: &'a Agenda<A>, at: Duration) -> Self {
        Self {
            automaton: runner.automaton(),
            state: runner.state(),
            steps: runner.steps(),
            agenda,
            at,
        }
    }
}

pub(crate) type Write = Box<dyn FnOnce() -> io::Result<()> + Send>;

/// Records gather in memory until `take_write`, whose result also reports any value that was refused.
pub(crate) trait Log<A: Automaton>: Send {
    fn encode(&mut self, output: &A::Output) -> Option<Stored>;

    /// Records a step by `event`, or with none a checkpoint.
    fn record(&mut self, event: Option<&Event<A>>, moment: Moment<'_, A>);

    fn record_rejection(&mut self, event: &Event<A>);

    fn take_write(&mut self, durable: bool) -> Write;
}

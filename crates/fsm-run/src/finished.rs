use std::fmt;

use fsm_core::{Automaton, Runner, Snapshot};

/// Why a driver ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Ending {
    /// The automaton is in a final state.
    Final,
    /// A stop was asked for.
    Stopped,
    /// Nothing could happen any more: no handle, timer or effect was left.
    Abandoned,
}

/// A run whose driver has ended.
pub struct Finished<A: Automaton, O = ()> {
    pub(crate) runner: Runner<A, O>,
    pub(crate) ending: Ending,
    pub(crate) unfinished: usize,
    pub(crate) rejected: u64,
}

impl<A: Automaton, O> Finished<A, O> {
    /// Why the driver ended.
    pub fn ending(&self) -> Ending {
        self.ending
    }

    /// The last state.
    pub fn state(&self) -> &A::State {
        self.runner.state()
    }

    /// How many events the run has accepted, before any restart too.
    pub fn steps(&self) -> u64 {
        self.runner.steps()
    }

    /// Saves the run, for [`Driver::resume`](crate::Driver::resume).
    pub fn snapshot(&self) -> Snapshot<A::State> {
        self.runner.snapshot()
    }

    /// How many effects the stop cancelled. A journal has them repeated when the run resumes.
    pub fn unfinished_effects(&self) -> usize {
        self.unfinished
    }

    /// How many events the automaton rejected under this driver, from any source.
    pub fn rejected_events(&self) -> u64 {
        self.rejected
    }

    /// Gives back the automaton with its state and the observer.
    pub fn into_runner(self) -> Runner<A, O> {
        self.runner
    }
}

impl<A: Automaton<State: fmt::Debug>, O> fmt::Debug for Finished<A, O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Finished")
            .field("ending", &self.ending)
            .field("state", self.state())
            .field("steps", &self.steps())
            .finish_non_exhaustive()
    }
}

//! Random runs of any automaton, for `proptest`.
//!
//! [`Runs`] is a strategy. Each [`Run`] holds only events that the automaton accepted, so it gets
//! deep into the graph, and a failure shrinks to a short run that prints one step a line.
//!
//! ```
//! # #[cfg(feature = "macros")] {
//! use fsm_core::{automaton, sampling::Runs};
//! use proptest::prelude::*;
//!
//! automaton! {
//!     struct Tank;
//!     #[derive(Clone, Debug)]
//!     states State { Holding { litres: u32 } }
//!     #[derive(Clone, Debug)]
//!     events Event { Fill(u32), Drain }
//!     table {
//!         start => Holding { litres: 0 };
//!         Holding { litres } + Fill(more) [litres + more <= 100] => Holding { litres: litres + more };
//!         Holding + Drain => Holding { litres: 0 };
//!     }
//! }
//!
//! let events = prop_oneof![(1..60u32).prop_map(Event::Fill), Just(Event::Drain)];
//! proptest!(|(run in Runs::new(Tank, events))| {
//!     for &State::Holding { litres } in run.states() {
//!         prop_assert!(litres <= 100);
//!     }
//! });
//! # }
//! ```

mod run;
mod shrink;

use core::fmt::{self, Debug};
use std::boxed::Box;
use std::rc::Rc;
use std::vec::Vec;

use proptest::prelude::Rng;
use proptest::strategy::{NewTree, Strategy};
use proptest::test_runner::TestRunner;

pub use run::Run;
use shrink::{Drawn, Shrinker};

use crate::Automaton;

/// A run ends early after this many events in a row were rejected.
const TRIES: usize = 64;

/// While a timer is armed, one event in so many is an expiry.
const EXPIRY_ODDS: u32 = 4;

type Events<State, S> = Box<dyn Fn(&State, &mut TestRunner) -> NewTree<S>>;

/// A `proptest` strategy for runs of the automaton `A`, with events from the strategy `S`.
///
/// A run has up to [`max_steps`](Self::max_steps) steps. It ends early where 64 events in a row are
/// rejected. If a step panics, the run ends with that event and the test fails as soon as it looks
/// at the run's states or outputs, so a panic shrinks like any other failure.
///
/// While [timers](Automaton::armed_timers) are armed, one event in four is the expiry of one.
#[must_use]
pub struct Runs<A: Automaton, S: Strategy> {
    automaton: Rc<A>,
    start: Option<A::State>,
    events: Events<A::State, S>,
    max_steps: usize,
}

impl<A: Automaton<Event<'static> = S::Value>, S: Strategy> Runs<A, S> {
    /// Runs whose events all come from one strategy.
    pub fn new(automaton: A, events: S) -> Self
    where
        S: 'static,
    {
        Self::with(
            automaton,
            Box::new(move |_, runner| events.new_tree(runner)),
        )
    }

    /// Runs whose next event comes from a strategy for the current state. Use this where few
    /// events would be accepted by chance, as with sequence numbers.
    pub fn by_state(automaton: A, events: impl Fn(&A::State) -> S + 'static) -> Self {
        Self::with(
            automaton,
            Box::new(move |state, runner| events(state).new_tree(runner)),
        )
    }

    fn with(automaton: A, events: Events<A::State, S>) -> Self {
        Self {
            automaton: Rc::new(automaton),
            start: None,
            events,
            max_steps: 64,
        }
    }

    /// Sets the length of the longest run. The default is 64.
    pub fn max_steps(mut self, steps: usize) -> Self {
        self.max_steps = steps;
        self
    }

    /// Starts each run in `state`, in place of the initial state.
    pub fn start(mut self, state: A::State) -> Self {
        self.start = Some(state);
        self
    }
}

impl<A: Automaton, S: Strategy> Debug for Runs<A, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Runs")
            .field("max_steps", &self.max_steps)
            .finish_non_exhaustive()
    }
}

impl<A, S: Strategy> Strategy for Runs<A, S>
where
    A: Automaton<Event<'static> = S::Value, State: Debug, Output: Debug>,
{
    type Tree = Shrinker<A, S::Tree>;
    type Value = Run<A::State, S::Value, A::Output>;

    fn new_tree(&self, runner: &mut TestRunner) -> NewTree<Self> {
        let length = runner.rng().next_u64() % (self.max_steps as u64).saturating_add(1);
        let mut run = Run::begin(&*self.automaton, self.start.as_ref());
        let (mut events, mut misses) = (Vec::new(), 0);
        while (events.len() as u64) < length && misses < TRIES && !run.has_panicked() {
            let (automaton, mut armed) = (&*self.automaton, Vec::new());
            automaton.armed_timers(run.last_state(), &mut armed);
            let event = if !armed.is_empty() && runner.rng().next_u32().is_multiple_of(EXPIRY_ODDS)
            {
                Drawn::Expiry(armed[runner.rng().next_u32() as usize % armed.len()].id())
            } else {
                Drawn::Event((self.events)(run.last_state(), runner)?)
            };
            if event
                .event(automaton, run.last_state())
                .is_some_and(|event| run.extend(automaton, event))
            {
                events.push(event);
                misses = 0;
            } else {
                misses += 1;
            }
        }
        Ok(Shrinker::new(
            Rc::clone(&self.automaton),
            self.start.clone(),
            events,
        ))
    }
}

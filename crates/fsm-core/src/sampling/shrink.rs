//! Shrinks a failing run: first by cutting out stretches of it, then event by event.
//!
//! Single cuts are not enough, because events come in groups: `Open, Close` can go, but neither
//! alone. So every stretch is tried, and events that a cut makes impossible drop out with it.

use core::fmt::Debug;
use std::rc::Rc;
use std::vec::Vec;

use proptest::strategy::ValueTree;

use super::Run;
use crate::{Automaton, Timer};

/// Stretches up to this long are tried at every place. Longer ones are tried by halving.
const SHORT: usize = 6;

/// One event of a run: drawn from the strategy, or the expiry of the timer with this id.
#[derive(Debug)]
pub(super) enum Drawn<T> {
    Event(T),
    Expiry(usize),
}

impl<T: ValueTree> Drawn<T> {
    /// `None` if the timer is not armed in `state`.
    pub(super) fn event<A: Automaton<Event<'static> = T::Value>>(
        &self,
        automaton: &A,
        state: &A::State,
    ) -> Option<T::Value> {
        match self {
            Self::Event(tree) => Some(tree.current()),
            Self::Expiry(id) => {
                let mut armed = Vec::new();
                automaton.armed_timers(state, &mut armed);
                armed
                    .into_iter()
                    .find(|timer| timer.id() == *id)
                    .map(Timer::into_event)
            }
        }
    }

    fn tree(&mut self) -> Option<&mut T> {
        match self {
            Self::Event(tree) => Some(tree),
            Self::Expiry(_) => None,
        }
    }
}

/// The `ValueTree` of [`Runs`](super::Runs).
#[derive(Debug)]
pub struct Shrinker<A: Automaton, T> {
    automaton: Rc<A>,
    start: Option<A::State>,
    events: Vec<Drawn<T>>,
    phase: Phase,
}

/// The change that is on trial. `simplify` means that the run still fails with it, and `complicate` that it does not.
#[derive(Clone, Copy, Debug)]
enum Phase {
    Fresh,
    /// `length` events from `at` are left out. `shorter` says whether this pass has cut any.
    Cut {
        at: usize,
        length: usize,
        shorter: bool,
    },
    /// The event at this index is made simpler.
    Event(usize),
    Done,
}

impl<A: Automaton<Event<'static> = T::Value>, T: ValueTree> Shrinker<A, T> {
    pub(super) fn new(automaton: Rc<A>, start: Option<A::State>, events: Vec<Drawn<T>>) -> Self {
        Self {
            automaton,
            start,
            events,
            phase: Phase::Fresh,
        }
    }

    /// The run on trial, and which of the events are in it.
    #[allow(clippy::type_complexity)]
    fn play(&self) -> (Run<A::State, T::Value, A::Output>, Vec<bool>) {
        let cut = if let Phase::Cut { at, length, .. } = self.phase {
            at..at + length
        } else {
            0..0
        };
        let mut run = Run::begin(&*self.automaton, self.start.as_ref());
        let take = |(index, event): (usize, &Drawn<T>)| {
            let automaton = &*self.automaton;
            !cut.contains(&index)
                && !run.has_panicked()
                && event
                    .event(automaton, run.last_state())
                    .is_some_and(|event| run.extend(automaton, event))
        };
        let kept = self.events.iter().enumerate().map(take).collect();
        (run, kept)
    }

    /// Puts the first cut on trial that fits, from this one on. When a whole pass has cut nothing, events are next.
    fn try_cut(&mut self, mut at: usize, mut length: usize, mut shorter: bool) -> bool {
        while length == 0 || at + length > self.events.len() {
            (at, length, shorter) = match length {
                0 if shorter => (0, self.events.len(), false),
                0 => return self.try_event(0),
                1..=SHORT => (0, length - 1, shorter),
                _ => (0, (length / 2).max(SHORT), shorter),
            };
        }
        self.phase = Phase::Cut {
            at,
            length,
            shorter,
        };
        true
    }

    fn try_event(&mut self, from: usize) -> bool {
        let simpler = (from..self.events.len())
            .find(|&index| self.events[index].tree().is_some_and(T::simplify));
        self.phase = simpler.map_or(Phase::Done, Phase::Event);
        simpler.is_some()
    }
}

impl<A, T: ValueTree> ValueTree for Shrinker<A, T>
where
    A: Automaton<Event<'static> = T::Value, State: Debug, Output: Debug>,
{
    type Value = Run<A::State, T::Value, A::Output>;

    fn current(&self) -> Self::Value {
        self.play().0
    }

    fn simplify(&mut self) -> bool {
        match self.phase {
            Phase::Fresh => self.try_cut(0, self.events.len(), false),
            Phase::Cut { at, length, .. } => {
                let mut kept = self.play().1.into_iter();
                self.events.retain(|_| kept.next() == Some(true));
                self.try_cut(at, length, true)
            }
            Phase::Event(index) => self.try_event(index),
            Phase::Done => false,
        }
    }

    fn complicate(&mut self) -> bool {
        match self.phase {
            Phase::Cut {
                at,
                length,
                shorter,
            } => {
                // With nothing left to try, the last failing run is back, which is a change too.
                self.try_cut(
                    at + if length > SHORT { length } else { 1 },
                    length,
                    shorter,
                );
                true
            }
            Phase::Event(index) => {
                self.events[index].tree().is_some_and(T::complicate) || self.try_event(index + 1)
            }
            Phase::Fresh | Phase::Done => false,
        }
    }
}

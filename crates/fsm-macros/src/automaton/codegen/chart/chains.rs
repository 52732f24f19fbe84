//! Finds the chains of eventless rows and raised events that the table shows to be endless.
//!
//! From each transition it follows the one active innermost state and the queue of raised events,
//! and gives up at the first thing that is not certain, such as a guard. So every report is true.

use std::collections::VecDeque;

use syn::{Error, Ident, Result};

use super::Chart;
use super::transitions::{Reach, Transition};
use crate::automaton::model::table::{Effect, On};
use crate::automaton::syntax::{Action, pattern};

/// How many microsteps are followed from each transition.
const HORIZON: usize = 256;

#[derive(Clone, PartialEq)]
struct Point<'a> {
    leaf: usize,
    /// `None` if what waits is not certain.
    queue: Option<VecDeque<&'a Ident>>,
}

impl Chart<'_> {
    pub(super) fn check_chains(&self) -> Result<()> {
        for transition in self
            .transitions
            .iter()
            .filter(|transition| transition.reach != Reach::Yields)
        {
            for &leaf in &transition.leaves {
                let queue = (!self.others_may_raise(leaf)).then(VecDeque::new);
                self.follow(Point { leaf, queue }, transition)?;
            }
        }
        Ok(())
    }

    fn follow<'a>(&'a self, mut point: Point<'a>, mut transition: &'a Transition) -> Result<()> {
        let mut seen: Vec<Point<'a>> = Vec::new();
        while seen.len() < HORIZON && self.fire(&mut point, transition).is_some() {
            let head = &self.row_of(transition).head;
            if let Some(first) = seen.iter().position(|known| *known == point) {
                let names = seen[first..]
                    .iter()
                    .chain([&point])
                    .map(|point| format!("`{}`", self.states.nodes[point.leaf].name));
                let message = format!(
                    "this row is part of an endless chain that no guard can stop: {}",
                    names.collect::<Vec<_>>().join(" → ")
                );
                return Err(Error::new_spanned(head, message));
            }
            let limit = self.declaration.limits.raised;
            if point
                .queue
                .as_ref()
                .is_some_and(|queue| queue.len() > limit)
            {
                let message = format!(
                    "more than {limit} raised events wait after this row: the chain is endless, or needs `limits {{ raised: … }}`"
                );
                return Err(Error::new_spanned(head, message));
            }
            seen.push(point.clone());
            let Some(next) = self.next(&mut point) else {
                break;
            };
            transition = next;
        }
        Ok(())
    }

    /// The transition that is certain to fire next.
    fn next(&self, point: &mut Point<'_>) -> Option<&Transition> {
        let leaf = point.leaf;
        let mut raised = None;
        loop {
            let applies = |transition: &&Transition| {
                let event = &self.row_of(transition).events[transition.event];
                raised.map_or(event.on == On::Eventless, |name| {
                    event.may_take(Some(name), self.timers)
                })
            };
            let candidates = || self.transitions.iter().filter(applies);
            let first = candidates().find(|transition| transition.leaves.contains(&leaf));
            // Another region may end the run or take this one with it, at once or after moves of its own.
            let is_rival = |other: &Transition| {
                other
                    .leaves
                    .iter()
                    .any(|&other| self.states.are_concurrent(leaf, other))
                    && !first.is_some_and(|first| std::ptr::eq(first, other))
            };
            let covers = |other: &Transition| matches!(other.reach, Reach::Inside(domain) if self.states.range(domain).contains(&leaf));
            if candidates().any(|other| {
                is_rival(other)
                    && (covers(other)
                        || matches!(self.row_of(other).effect, Effect::Reject(_) | Effect::Defer))
            }) {
                return None;
            }
            if let Some(transition) = first {
                let row = self.row_of(transition);
                let is_certain = row.guard.is_none()
                    && row.sources[transition.source]
                        .fields
                        .iter()
                        .all(|field| pattern::is_free(&field.pat))
                    && row.events[transition.event].takes_whole_variants();
                return is_certain.then_some(transition);
            }
            raised = Some(point.queue.as_mut()?.pop_front()?);
        }
    }

    /// Moves `point` on, unless where the transition leads is not certain, or the run ends there.
    fn fire<'a>(&'a self, point: &mut Point<'a>, transition: &'a Transition) -> Option<()> {
        let (states, row) = (self.states, self.row_of(transition));
        let (mut left, mut entered) = (Vec::new(), Vec::new());
        match (&row.effect, transition.reach) {
            (Effect::Stay, _) => {}
            (Effect::Go(to), Reach::Inside(domain)) => {
                let [target] = to.states()[..] else {
                    return None;
                };
                let below = |state: usize| {
                    states
                        .outwards(state)
                        .take_while(|&outer| Some(outer) != domain)
                        .collect::<Vec<_>>()
                };
                let is_open = |state: usize| {
                    self.table.default(state).is_some() || states.nodes[state].kind.is_history()
                };
                let leaf = std::iter::successors(Some(target), |&state| {
                    states
                        .children(Some(state))
                        .next()
                        .filter(|_| !is_open(state))
                })
                .last()?;
                (left, entered) = (below(point.leaf), below(leaf));
                let is_plain = states.nodes[leaf].is_leaf
                    && !left
                        .iter()
                        .chain(&entered)
                        .any(|&state| self.is_parallel(state));
                (is_plain
                    && !(states.nodes[leaf].is_final() && states.nodes[leaf].parent.is_none()))
                .then_some(())?;
                point.leaf = leaf;
            }
            _ => return None,
        }
        let hooks = |is_entry: bool, state: usize| {
            self.table
                .hooks(is_entry, state)
                .flat_map(|(_, hook)| &hook.actions)
        };
        let exits = left.iter().flat_map(|&state| hooks(false, state));
        for action in exits
            .chain(&row.actions)
            .chain(entered.iter().rev().flat_map(|&state| hooks(true, state)))
        {
            match (
                action.raised().is_some(),
                action.raised_variant(),
                &mut point.queue,
            ) {
                (true, Some(name), Some(queue))
                    if action.condition.is_none() && self.declaration.events.item().is_some() =>
                {
                    queue.push_back(name)
                }
                (true, ..) => point.queue = None,
                _ => {}
            }
        }
        if entered.iter().any(|&state| self.may_complete(state)) {
            point.queue = None;
        }
        Some(())
    }

    fn may_complete(&self, state: usize) -> bool {
        self.states.nodes[state].is_final() || self.states.nodes[state].machine.is_some()
    }

    /// Whether a region beside that of `leaf` can add to the queue.
    fn others_may_raise(&self, leaf: usize) -> bool {
        let raises = |actions: &[Action]| actions.iter().any(|action| action.raised().is_some());
        let is_other = |state: usize| self.states.are_concurrent(leaf, state);
        (0..self.states.nodes.len()).any(|state| is_other(state) && self.may_complete(state))
            || self
                .table
                .hooks
                .iter()
                .chain(self.table.defaults.iter().map(|default| &default.hook))
                .any(|hook| is_other(hook.source.state) && raises(&hook.actions))
            || self.transitions.iter().any(|transition| {
                transition.leaves.iter().any(|&other| is_other(other))
                    && raises(&self.row_of(transition).actions)
            })
    }
}

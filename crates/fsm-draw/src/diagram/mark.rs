//! Which parts of a diagram a page lights for a state and for a step.

use std::fmt;

use super::{Diagram, Form, Link, Source};

/// Names a part of a diagram that a page can light.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mark {
    Box(usize),
    /// A row is drawn once for each of its sources.
    Row {
        source: usize,
        row: usize,
    },
}

impl fmt::Display for Mark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Box(index) => write!(f, "b{index}"),
            Self::Row { source, row } => write!(f, "r{source}.{row}"),
        }
    }
}

impl Link {
    pub(super) fn mark(&self) -> Option<Mark> {
        match self.source {
            Source::Node(source) => self.row.map(|row| Mark::Row { source, row }),
            Source::Start(_) => None,
        }
    }
}

impl Diagram {
    /// The boxes of `states` and those around them.
    pub(crate) fn active_marks(&self, states: &[usize]) -> Vec<Mark> {
        let mut marks = Vec::new();
        for &state in states.iter().filter(|&&state| state < self.nodes.len()) {
            for mark in self.outwards(state).map(Mark::Box) {
                if !marks.contains(&mark) {
                    marks.push(mark);
                }
            }
        }
        marks
    }

    /// The arrows of `rows`, which fired in this order from the states `before`.
    ///
    /// A row has an arrow for each source, and a step names only the row. So the step is followed
    /// through the diagram, to light the arrows of those sources that were active at the time.
    pub(crate) fn fired_marks(&self, before: &[usize], rows: &[usize]) -> Vec<Mark> {
        let mut active = vec![false; self.nodes.len()];
        for &state in before.iter().filter(|&&state| state < self.nodes.len()) {
            self.outwards(state).for_each(|index| active[index] = true);
        }
        let mut marks = Vec::new();
        for &row in rows {
            let drawn = self.links.iter().filter_map(|link| match link.source {
                Source::Node(source) if link.row == Some(row) => Some((source, link)),
                _ => None,
            });
            let drawn: Vec<(usize, &Link)> = drawn.collect();
            let is_innermost = |&&(source, _): &&(usize, &Link)| {
                let hides = |&(other, _): &(usize, &Link)| {
                    other != source && active[other] && self.is_within(other, source)
                };
                drawn.len() == 1 || active[source] && !drawn.iter().any(hides)
            };
            let mut taken: Vec<_> = drawn.iter().filter(is_innermost).collect();
            // With no state to go by, any of the arrows may be the one.
            if before.is_empty() {
                taken = drawn.iter().collect();
            }
            for &(source, link) in taken {
                self.follow(source, &link.targets, &mut active);
                marks.extend(link.mark().filter(|mark| !marks.contains(mark)));
            }
        }
        marks
    }

    /// Leaves `source` for `targets`. What a history restores is unknown, so all of it may be active.
    fn follow(&self, source: usize, targets: &[usize], active: &mut [bool]) {
        let Some(&first) = targets.first() else {
            return;
        };
        let left = (self.outwards(source))
            .take_while(|&outer| !self.is_within(first, outer))
            .last();
        for (index, active) in active.iter_mut().enumerate() {
            let enters = |&target: &usize| match self.nodes[target].form {
                Form::History { .. } => {
                    (self.nodes[target].parent).is_none_or(|owner| self.is_within(index, owner))
                }
                _ => self.leads_to(target, index),
            };
            *active &= !left.is_some_and(|left| self.is_within(index, left));
            *active |= (targets.iter()).any(|to| self.is_within(*to, index) || enters(to));
        }
    }
}

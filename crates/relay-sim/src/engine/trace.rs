//! The record of a run.

use std::time::Duration;

use super::{Change, Unmet};
use crate::compile::Circuit;

/// Every change of a [`traced`](crate::Simulation::traced) run.
#[derive(Clone, Debug)]
pub struct Trace<'c> {
    pub(crate) circuit: &'c Circuit,
    pub(crate) changes: Vec<Change>,
    pub(crate) end: u64,
    /// Lines of a script, each after the number of changes that came before it.
    pub(crate) lines: Vec<(usize, usize)>,
    /// Likewise, each `expect` that failed.
    pub(crate) unmet: Vec<(usize, Unmet)>,
}

impl<'c> Trace<'c> {
    pub(crate) fn new(circuit: &'c Circuit) -> Self {
        Self {
            circuit,
            changes: Vec::new(),
            end: 0,
            lines: Vec::new(),
            unmet: Vec::new(),
        }
    }

    #[inline]
    pub(crate) fn push(&mut self, change: Change) {
        self.changes.push(change);
    }

    /// Forgets the line before, if that changed nothing.
    pub(crate) fn begin_line(&mut self, line: usize) {
        self.lines.pop_if(|(start, _)| *start == self.changes.len());
        self.lines.push((self.changes.len(), line));
    }

    pub(crate) fn fail(&mut self, unmet: &Unmet) {
        self.unmet.push((self.changes.len(), unmet.clone()));
    }

    /// The circuit that ran.
    pub fn circuit(&self) -> &'c Circuit {
        self.circuit
    }

    /// The changes, in the order of time. Within one instant, causes come before their effects.
    pub fn changes(&self) -> &[Change] {
        &self.changes
    }

    /// How far the run has got.
    pub fn end(&self) -> Duration {
        Duration::from_nanos(self.end)
    }
}

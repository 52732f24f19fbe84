//! The record of a run.

use std::time::Duration;

use super::Change;
use crate::compile::Circuit;

/// Every change of a [`traced`](crate::Simulation::traced) run.
#[derive(Clone, Debug)]
pub struct Trace<'c> {
    pub(crate) circuit: &'c Circuit,
    pub(crate) changes: Vec<Change>,
    pub(crate) end: u64,
}

impl<'c> Trace<'c> {
    pub(crate) fn new(circuit: &'c Circuit) -> Self {
        Self {
            circuit,
            changes: Vec::new(),
            end: 0,
        }
    }

    #[inline]
    pub(crate) fn push(&mut self, change: Change) {
        self.changes.push(change);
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

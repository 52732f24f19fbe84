//! A Markov decision process as a matrix. A chain is one with a single choice in each state.

use std::fmt;

use super::budget::Budget;
use super::matrix::Matrix;
use super::solve::graph::{Graph, Predecessors};
use super::solve::problem::Problem;
use super::solve::{Quantity, Sense};
use super::{Bounds, Error};
use crate::limits::{Limit, Limits};

pub(super) struct Mdp<'a> {
    pub matrix: Matrix,
    pub predecessors: Predecessors,
    pub goal: Vec<bool>,
    /// The number of each of the checker's start states. Under symmetry they may repeat.
    pub starts: Vec<u32>,
    /// The steps to a nearest state that is not final and rejects an offered event.
    pub first_rejection: Option<u64>,
    pub precision: f64,
    /// Its limit on memory is what is left for the solvers.
    pub limits: Limits<'a>,
}

impl<'a> Mdp<'a> {
    pub fn states(&self) -> usize {
        self.goal.len()
    }

    /// Starts the clock for one figure.
    pub fn budget(&self) -> Budget<'a> {
        Budget::new(self.limits.control.start(), self.limits.max_memory)
    }

    pub fn graph<'g>(&'g self, budget: &'g Budget<'g>) -> Graph<'g> {
        Graph {
            matrix: &self.matrix,
            predecessors: &self.predecessors,
            budget,
        }
    }

    /// Poses a problem and hands it to `solve`, all within the limits.
    pub fn ask<T>(
        &self,
        quantity: Quantity,
        sense: Sense,
        solve: impl FnOnce(&Problem<'_>) -> Result<T, Limit>,
    ) -> Result<T, Error> {
        let budget = self.budget();
        let problem = (budget.spend(0))
            .and_then(|()| Problem::new(self.graph(&budget), &self.goal, quantity, sense));
        (problem.and_then(|problem| solve(&problem))).map_err(|limit| self.stopped(limit))
    }

    pub fn stopped(&self, limit: Limit) -> Error {
        let states = self.states();
        Error::Limit { limit, states }
    }

    /// Passes `bounds` on if they are as close as was asked, measured against `scale`.
    pub fn precise(&self, bounds: Bounds, scale: f64) -> Result<Bounds, Error> {
        bounds.precise(self.precision, scale)
    }

    /// The mean of `value` over the start states.
    pub fn over_starts(&self, value: impl Fn(usize) -> Bounds) -> Bounds {
        let values = self.starts.iter().map(|&start| value(start as usize));
        let first = value(self.starts[0] as usize);
        if values.clone().all(|value| value == first) {
            first
        } else if values.clone().any(|value| value == Bounds::INFINITE) {
            Bounds::INFINITE
        } else {
            Bounds::weighted(values.map(|value| (1, value)), self.starts.len() as u64)
        }
    }
}

impl fmt::Debug for Mdp<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Mdp")
            .field("states", &self.states())
            .field("choices", &self.matrix.row_count())
            .field("transitions", &self.matrix.edge_count())
            .finish_non_exhaustive()
    }
}

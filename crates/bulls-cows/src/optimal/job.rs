//! What the proof and the anytime search share: the question, the clock and the two bounds.

use std::sync::Mutex;

use fsm_core::StopReason;
use fsm_core::support::StopCondition;

use super::bounds::{Cost, NEVER, SearchLimits};
use super::budget::Stopped;
use super::{Optimizer, Outcome, Progress, Verdict};
use crate::greedy::{Solver, Strategy};
use crate::kernel::threads::lock;
use crate::rules::{Candidates, Code};
use crate::tree::Tree;

pub(super) struct Job<'a> {
    pub options: &'a Optimizer<'a>,
    pub candidates: &'a Candidates,
    pub stop: StopCondition<'a>,
    /// How many guesses a game may take after the clues.
    pub guesses: u32,
    /// The guesses that the clues add to every total.
    pub spent: Cost,
    /// The lower and the upper bound on the cost, without the clues. Locked while the listener
    /// runs, so that reports come in order.
    bounds: Mutex<(Cost, Cost)>,
}

impl<'a> Job<'a> {
    pub fn new(options: &'a Optimizer<'a>, candidates: &'a Candidates) -> Self {
        let clues = candidates.clues().len();
        let left = |guesses: usize| u32::try_from(guesses.saturating_sub(clues)).ok();
        Self {
            options,
            candidates,
            stop: options.control.start(),
            guesses: (options.max_guesses.and_then(left)).unwrap_or(SearchLimits::UNLIMITED),
            spent: (clues * candidates.len()) as Cost,
            bounds: Mutex::new((0, NEVER)),
        }
    }

    pub fn bounds(&self) -> (Cost, Cost) {
        *lock(&self.bounds)
    }

    /// Tightens the bounds, and tells the listener if they move.
    pub fn report(&self, lower: Cost, upper: Cost) {
        let mut bounds = lock(&self.bounds);
        let (lower, upper) = (lower.max(bounds.0), upper.min(bounds.1));
        if std::mem::replace(&mut *bounds, (lower, upper)) != (lower, upper) && lower < NEVER {
            self.options.control.report(&Progress {
                lower_bound: lower + self.spent,
                best: (upper < NEVER).then_some(upper + self.spent),
                scores: None,
            });
        }
    }

    /// The verdict that the bounds give, with the best strategy.
    pub fn outcome(&self, tree: Option<Tree>) -> Outcome {
        let (lower, upper) = self.bounds();
        let verdict = match self.stop.reason() {
            _ if lower == NEVER => Verdict::Impossible,
            _ if lower == upper => Verdict::Optimal,
            Some(StopReason::TimeLimit) => Verdict::TimedOut,
            _ => Verdict::Cancelled,
        };
        Outcome {
            verdict,
            tree,
            lower_bound: (lower < NEVER).then_some(lower + self.spent),
            duel: None,
            score_bound: None,
        }
    }

    /// Whether `tree` wins every game in time.
    pub fn fits(&self, tree: &Tree) -> bool {
        (self.options.max_guesses).is_none_or(|guesses| tree.worst() <= guesses)
    }

    /// The tree of a greedy strategy.
    pub fn greedy(
        &self,
        strategy: Strategy,
        opening: Option<Code>,
        stoppable: bool,
    ) -> Result<Tree, Stopped> {
        let solver = self.solver(strategy, opening, stoppable)?;
        solver.tree(self.candidates).map_err(|_| Stopped)
    }

    /// A greedy solver under the options of the search, and with the time that it has left.
    pub fn solver(
        &self,
        strategy: Strategy,
        opening: Option<Code>,
        stoppable: bool,
    ) -> Result<Solver<'a>, Stopped> {
        let mut solver = Solver::new()
            .strategy(strategy)
            .candidates_only(self.options.candidates_only)
            .backend(self.options.backend);
        if let Some(opening) = opening {
            solver = solver.opening(opening);
        }
        if stoppable {
            self.stop.check().map_err(|_| Stopped)?;
            if let Some(left) = self.stop.time_left() {
                solver = solver.time_limit(left);
            }
            if let Some(flag) = self.options.control.cancel {
                solver = solver.cancel_on(flag);
            }
        }
        Ok(solver)
    }
}

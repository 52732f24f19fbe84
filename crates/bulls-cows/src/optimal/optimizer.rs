//! The entry type, and the steps from a greedy tree to a proof.

use std::cell::Cell;

use std::sync::atomic::AtomicBool;
use std::time::Duration;

use fsm_core::StopReason;
use fsm_core::support::Control;

use super::bounds::{Cost, NEVER, SearchLimits};
use super::budget::{Budget, Stopped};
use super::matrix::ReplyMatrix;
use super::proof::Proof;
use super::search::Search;
use super::{Outcome, Progress, Verdict};
use crate::greedy::{Solver, Strategy};
use crate::kernel::Backend;
use crate::rules::{Candidates, Error};
use crate::tree::Tree;

/// Up to this many secrets, a first strategy is built whatever the time limit. It takes milliseconds.
const ALWAYS_PLAYED: usize = 1 << 16;

/// An exact search for the strategy with the least total number of guesses.
///
/// The same options and candidates give the same strategy on any number of threads and with any
/// memory budget, unless the search is stopped.
#[derive(Clone, Debug)]
#[must_use]
#[doc(alias("exact", "BranchAndBound"))]
pub struct Optimizer<'a> {
    candidates_only: bool,
    max_guesses: Option<usize>,
    max_memory: usize,
    backend: Backend,
    control: Control<'a, Progress>,
}

impl Default for Optimizer<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl<'a> Optimizer<'a> {
    /// The default of [`max_memory`](Self::max_memory): 512 MiB.
    pub const DEFAULT_MAX_MEMORY: usize = 512 << 20;

    /// A search that may guess any code, to any depth, for as long as it takes.
    pub fn new() -> Self {
        Self {
            candidates_only: false,
            max_guesses: None,
            max_memory: Self::DEFAULT_MAX_MEMORY,
            backend: Backend::default(),
            control: Control::default(),
        }
    }

    /// Guesses only codes that can be the secret.
    pub fn candidates_only(mut self, candidates_only: bool) -> Self {
        self.candidates_only = candidates_only;
        self
    }

    /// Admits only strategies that win every game within `guesses`, the clues counted.
    pub fn max_guesses(mut self, guesses: usize) -> Self {
        self.max_guesses = Some(guesses);
        self
    }

    /// The budget for the tables of replies and of solved sets. Less only makes the search slower.
    ///
    /// The lists of codes and the strategy itself come on top, and grow with the number of codes.
    pub fn max_memory(mut self, bytes: usize) -> Self {
        self.max_memory = bytes;
        self
    }

    /// Runs on these vector instructions, not on the widest. The result is the same.
    pub fn backend(mut self, backend: Backend) -> Self {
        self.backend = backend;
        self
    }

    /// Stops after `limit`, with the best strategy so far.
    pub fn time_limit(mut self, limit: Duration) -> Self {
        self.control.time_limit = Some(limit);
        self
    }

    /// Stops once `flag` is set, with the best strategy so far.
    pub fn cancel_on(mut self, flag: &'a AtomicBool) -> Self {
        self.control.cancel = Some(flag);
        self
    }

    /// Calls `listener` at the start, and whenever one of the two bounds moves.
    pub fn on_progress(mut self, listener: impl Fn(&Progress) + Send + Sync + 'a) -> Self {
        self.control.on_progress(listener);
        self
    }

    /// Searches for the best strategy against `candidates`, each of them equally likely.
    ///
    /// # Errors
    ///
    /// [`Error::AlreadyWon`] if the clues hold the winning guess. Being stopped is no error: see
    /// [`Outcome::verdict`].
    pub fn search(&self, candidates: &Candidates) -> Result<Outcome, Error> {
        if candidates.is_won() {
            return Err(Error::AlreadyWon);
        }
        if !candidates.board().is_classic() {
            let reason = "the exact search takes only boards whose guesses are their secrets";
            return Err(Error::Incompatible { reason });
        }
        let clues = candidates.clues().len();
        let guesses = self.max_guesses.map_or(SearchLimits::UNLIMITED, |guesses| {
            u32::try_from(guesses.saturating_sub(clues)).unwrap_or(SearchLimits::UNLIMITED)
        });
        let limits = SearchLimits::new(candidates.board().replies().count(), guesses);
        let mut run = Run {
            options: self,
            candidates,
            budget: Budget::new(self.control.start()),
            limits: limits.for_size(candidates.len()),
            spent: (clues * candidates.len()) as Cost,
            bounds: Cell::new((0, NEVER)),
            tree: None,
        };
        run.report(limits.size_bound(candidates.len()).cost, NEVER);
        let stopped = run.close_the_bounds().is_err() && !run.is_closed();
        Ok(run.outcome(stopped))
    }
}

/// One search.
struct Run<'a> {
    options: &'a Optimizer<'a>,
    candidates: &'a Candidates,
    budget: Budget<'a>,
    limits: SearchLimits,
    /// The guesses that the clues add to every total.
    spent: Cost,
    /// The lower and the upper bound on the cost, without the clues.
    bounds: Cell<(Cost, Cost)>,
    tree: Option<Tree>,
}

impl Run<'_> {
    fn report(&self, lower: Cost, upper: Cost) {
        let old = self.bounds.get();
        let (lower, upper) = (lower.max(old.0), upper.min(old.1));
        self.bounds.set((lower, upper));
        if (lower, upper) != old && lower < NEVER {
            self.options.control.report(&Progress {
                lower_bound: lower + self.spent,
                best: (upper < NEVER).then_some(upper + self.spent),
            });
        }
    }

    fn is_closed(&self) -> bool {
        self.bounds.get().0 == self.bounds.get().1
    }

    /// Plays a greedy strategy, and keeps its tree if it fits the depth and is the best so far.
    fn try_greedy(&mut self, strategy: Strategy, stoppable: bool) -> Result<(), Stopped> {
        if self.is_closed() {
            return Ok(());
        }
        let mut solver = Solver::new()
            .strategy(strategy)
            .candidates_only(self.options.candidates_only)
            .backend(self.options.backend);
        if stoppable {
            if self.budget.stop.reason().is_some() {
                return Err(Stopped);
            }
            if let Some(left) = self.budget.stop.time_left() {
                solver = solver.time_limit(left);
            }
            if let Some(flag) = self.options.control.cancel {
                solver = solver.cancel_on(flag);
            }
        }
        let tree = solver.tree(self.candidates).map_err(|_| Stopped)?;
        let cost = tree.total() - self.spent;
        let fits = self
            .options
            .max_guesses
            .is_none_or(|guesses| tree.worst() <= guesses);
        if fits && cost < self.bounds.get().1 {
            self.tree = Some(tree);
            self.report(0, cost);
        }
        Ok(())
    }

    fn close_the_bounds(&mut self) -> Result<(), Stopped> {
        self.try_greedy(Strategy::First, self.candidates.len() > ALWAYS_PLAYED)?;
        self.try_greedy(Strategy::Entropy, true)?;
        if self.candidates.board().repeats() {
            // With repeats it often has a better first guess, which saves solving a poor one exactly.
            self.try_greedy(Strategy::Parts, true)?;
        }
        if self.is_closed() {
            return Ok(());
        }

        let (board, clues) = (self.candidates.board(), self.candidates.clues());
        let (only, memory) = (self.options.candidates_only, self.options.max_memory);
        let (secrets, backend) = (self.candidates.codes(), self.options.backend);
        let meter = &mut self.budget.meter();
        let matrix = ReplyMatrix::new(board, &secrets, only, memory / 2, backend, meter)?;
        let memory_left = memory.saturating_sub(matrix.bytes());
        let search = Search::new(matrix, only, memory_left, &self.budget);
        let all: Vec<u32> = (0..secrets.len() as u32).collect();
        let greedy = self.tree.take();
        let report = |lower, upper| self.report(lower, upper);
        let mut proof = Proof::new(&search, &all, self.limits, &report);
        let start = match greedy {
            Some(tree) => tree,
            None => match proof.any_strategy()? {
                Some(tree) => tree.finish(board, clues),
                None => {
                    self.report(NEVER, NEVER);
                    return Ok(());
                }
            },
        };
        let best = proof.improve(start.root(), start.total() - self.spent);
        self.tree = Some(best.finish(board, clues));
        self.is_closed().then_some(()).ok_or(Stopped)
    }

    fn outcome(self, stopped: bool) -> Outcome {
        let lower = self.bounds.get().0;
        let verdict = match stopped {
            true if self.budget.stop.reason() == Some(StopReason::TimeLimit) => Verdict::TimedOut,
            true => Verdict::Cancelled,
            false if lower == NEVER => Verdict::Impossible,
            false => Verdict::Optimal,
        };
        Outcome {
            verdict,
            tree: self.tree,
            lower_bound: (lower < NEVER).then_some(lower + self.spent),
        }
    }
}

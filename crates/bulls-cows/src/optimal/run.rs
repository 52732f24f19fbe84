//! One search: the greedy trees to start from, and the proof and the anytime search in turns.
//!
//! The two keep their own trees. A search that ends gives the proof's, which therefore does not
//! depend on how the time was shared. One that is stopped gives the best of both.

use std::cell::RefCell;

use super::anytime::Improver;
use super::bounds::{Cost, NEVER, SearchLimits};
use super::budget::{Budget, Stopped};
use super::job::Job;
use super::matrix::ReplyMatrix;
use super::proof::Proof;
use super::search::Search;
use super::{Optimizer, Outcome};
use crate::greedy::Strategy;
use crate::rules::Candidates;
use crate::tree::Tree;

/// Up to this many secrets, a first strategy is built whatever the time limit. It takes milliseconds.
pub(super) const ALWAYS_PLAYED: usize = 1 << 16;

pub(super) fn search(options: &Optimizer<'_>, candidates: &Candidates) -> Outcome {
    let job = Job::new(options, candidates);
    let limits = SearchLimits::new(candidates.board().replies().count(), job.guesses);
    let mut run = Run {
        job: &job,
        // A fixed opening may waste a guess, so a limit that is no bind on a sensible game can be.
        limits: match options.opening {
            Some(_) => limits,
            None => limits.for_size(candidates.len()),
        },
        tree: None,
        improver: RefCell::new(Improver::new(&job)),
    };
    job.report(limits.size_bound(candidates.len()).cost, NEVER);
    let finished = run.close_the_bounds().is_ok();
    let mut tree = run.tree;
    if !finished {
        let mut improver = run.improver.into_inner();
        tree.iter().for_each(|tree| improver.offer(tree));
        tree = improver.into_tree();
    }
    job.outcome(tree)
}

struct Run<'a> {
    job: &'a Job<'a>,
    limits: SearchLimits,
    /// The proof's tree.
    tree: Option<Tree>,
    improver: RefCell<Improver<'a>>,
}

impl Run<'_> {
    fn cost(&self) -> Cost {
        (self.tree.as_ref()).map_or(NEVER, |tree| tree.total() - self.job.spent)
    }

    fn is_closed(&self) -> bool {
        self.job.bounds().0 == self.cost()
    }

    /// Gives `tree` to the anytime search, and to the proof if it fits the depth and is its best.
    fn offer(&mut self, tree: Tree) {
        self.improver.get_mut().offer(&tree);
        if self.job.fits(&tree) && tree.total() - self.job.spent < self.cost() {
            self.tree = Some(tree);
        }
    }

    fn close_the_bounds(&mut self) -> Result<(), Stopped> {
        let job = self.job;
        let (options, candidates) = (job.options, job.candidates);
        let (board, clues) = (candidates.board(), candidates.clues());
        if let Some(tree) = options.start.filter(|_| !self.is_closed()) {
            self.offer(tree.clone());
        }
        // With repeats `Parts` often has a better first guess, which saves solving a poor one.
        let strategies = [Strategy::First, Strategy::Entropy, Strategy::Parts];
        for &strategy in &strategies[..2 + usize::from(board.repeats())] {
            if !self.is_closed() {
                let stoppable = strategy != Strategy::First || candidates.len() > ALWAYS_PLAYED;
                self.offer(job.greedy(strategy, options.opening, stoppable)?);
            }
        }
        if self.is_closed() {
            return Ok(());
        }
        self.improver.get_mut().take_turn(0);

        let budget = Budget::new(job.stop);
        let (only, memory) = (options.candidates_only, options.max_memory);
        let (secrets, meter) = (candidates.codes(), &mut budget.meter());
        let matrix = ReplyMatrix::new(board, &secrets, only, memory / 2, options.backend, meter)?;
        let taken = matrix.bytes() + self.improver.get_mut().max_memory();
        let search = Search::new(matrix, only, memory.saturating_sub(taken), &budget);
        let all: Vec<u32> = (0..secrets.len() as u32).collect();
        let report = |lower, upper| job.report(lower, upper);
        let give_way = || self.improver.borrow_mut().take_turn(budget.work());
        let mut proof = Proof::new(
            &search,
            &all,
            options.opening,
            self.limits,
            &report,
            &give_way,
        );
        let start = match self.tree.take() {
            Some(tree) => tree,
            None => match proof.any_strategy()? {
                Some(tree) => tree.finish(board, clues),
                None => {
                    job.report(NEVER, NEVER);
                    return Ok(());
                }
            },
        };
        self.improver.borrow_mut().offer(&start);
        let best = proof.improve(start.root(), start.total() - job.spent);
        self.tree = Some(best.finish(board, clues));
        self.is_closed().then_some(()).ok_or(Stopped)
    }
}

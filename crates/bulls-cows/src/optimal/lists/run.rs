//! What every search does first: greedy trees, the tables, and a tree that fits the depth.

use std::sync::Mutex;

use super::game::Game;
use super::hard::HardMode;
use super::limits::Limits;
use super::matrix::Matrix;
use super::proof::Proof;
use super::rollouts::Rollouts;
use super::search::Search;
use crate::greedy::Strategy;
use crate::kernel::threads::lock;
use crate::optimal::bounds::{Cost, NEVER};
use crate::optimal::budget::{Budget, Stopped};
use crate::optimal::job::Job;
use crate::optimal::run::ALWAYS_PLAYED;
use crate::optimal::{Optimizer, Outcome};
use crate::rules::{Candidates, Error};
use crate::tree::Tree;

/// The longest game that is searched. It keeps a weighted total below [`NEVER`].
const MAX_DEPTH: usize = 255;

/// The strategy with the least weighted total.
pub(in crate::optimal) fn least_total(
    options: &Optimizer<'_>,
    candidates: &Candidates,
) -> Result<Outcome, Error> {
    let (mut job, list) = (Job::new(options, candidates), candidates.board().to_list()?);
    let game = Game::new(&list, candidates, options, list.is_weighted());
    job.spent = candidates.clues().len() as Cost * game.weights.iter().sum::<Cost>();
    job.report(size_bound(&job, &game), NEVER);
    let cost = |tree: &Tree| tree.weighted_total() - job.spent;
    let mut tree = first_tree(&job, None, &cost)?;
    if let Some(tree) = &mut tree {
        if job.fits(tree) {
            job.report(0, cost(tree));
        }
        let _ = with_tables(&job, &game, tree, &mut |tables, tree| {
            job.report(0, cost(tree));
            let optimum = tables.improve(tree, &[1], &|lower, upper| job.report(lower, upper))?;
            job.report(optimum, optimum);
            Ok(())
        });
    }
    Ok(job.outcome(tree.filter(|tree| job.fits(tree))))
}

/// A weighted total, without the clues, that no strategy goes below.
pub(super) fn size_bound(job: &Job<'_>, game: &Game<'_>) -> Cost {
    let branches = (game.list.id_count() as u32 - 1).max(1);
    game.size_bound(&game.secrets(), limits(job, branches, &[1]))
        .cost
}

pub(super) fn limits<'p>(job: &Job<'_>, branches: u32, prices: &'p [Cost]) -> Limits<'p> {
    Limits {
        prices,
        guesses: job.guesses,
        spread: branches + 2,
        branches,
    }
}

pub(super) fn check_depth(tree: &Tree) -> Result<(), Error> {
    match tree.worst() {
        ..=MAX_DEPTH => Ok(()),
        guesses => Err(Error::TooDeep {
            guesses,
            limit: MAX_DEPTH,
        }),
    }
}

/// The cheapest of the caller's tree, `other` and the greedy trees, among those that fit the depth if
/// any does. There is none if the search was stopped before the first.
pub(super) fn first_tree(
    job: &Job<'_>,
    other: Option<&Tree>,
    cost: &dyn Fn(&Tree) -> Cost,
) -> Result<Option<Tree>, Error> {
    let options = job.options;
    // After a given opening, a quick proof ends before the other strategies would. A slow one gets
    // them from the rollouts.
    let strategies = match options.opening {
        Some(_) => &[Strategy::First, Strategy::Entropy],
        None => Strategy::ALL,
    };
    let greedy = |&strategy: &Strategy| {
        let stoppable = strategy != Strategy::First || job.candidates.len() > ALWAYS_PLAYED;
        job.greedy(strategy, options.opening, stoppable).ok()
    };
    let trees = (options.start.into_iter().chain(other).cloned())
        .chain(strategies.iter().filter_map(greedy));
    let best = trees.min_by_key(|tree| (tree.worst() > MAX_DEPTH, !job.fits(tree), cost(tree)));
    best.as_ref().map(check_depth).transpose()?;
    Ok(best)
}

/// What the searches of one position share, whatever their prices.
pub(super) struct Tables<'a> {
    job: &'a Job<'a>,
    game: &'a Game<'a>,
    matrix: &'a Matrix<'a>,
    hard: Option<&'a HardMode<'a>>,
    budget: &'a Budget<'a>,
    /// What is left for the transposition table.
    bytes: usize,
}

impl Tables<'_> {
    /// Makes `tree` optimal at these prices, and gives its cost. See [`Proof::improve`].
    pub fn improve(
        &self,
        tree: &mut Tree,
        prices: &[Cost],
        report: &(dyn Fn(Cost, Cost) + Sync),
    ) -> Result<Cost, Stopped> {
        let limits = limits(self.job, self.matrix.branches(), prices);
        let rollouts = Mutex::new(Rollouts::new(self.job, tree, limits, report));
        let give_way = |search: &Search<'_>| {
            if let Ok(mut rollouts) = rollouts.try_lock() {
                rollouts.take_turn(search);
            }
        };
        let mut search = Search::new(self.game, self.matrix, self.hard, self.bytes, self.budget);
        search.give_way = &give_way;
        if !limits.is_free() {
            lock(&rollouts).schedule(&search);
        }
        let cost =
            Proof::new(&search, self.job.options.opening.is_some(), report).improve(tree, limits);
        // A proof that ends keeps its own tree, which does not depend on how the time was shared.
        if cost.is_err() {
            lock(&rollouts).offer_best(self.game, tree);
        }
        cost
    }
}

/// Builds the tables, mends `tree` until it fits the depth, and calls `work`. If no strategy fits,
/// it reports that to `job` instead.
pub(super) fn with_tables(
    job: &Job<'_>,
    game: &Game<'_>,
    tree: &mut Tree,
    work: &mut dyn FnMut(&Tables<'_>, &mut Tree) -> Result<(), Stopped>,
) -> Result<(), Stopped> {
    let (lower, upper) = job.bounds();
    if lower == upper {
        return Ok(());
    }
    let (memory, budget) = (job.options.max_memory, Budget::new(job.stop));
    let matrix = Matrix::new(game, memory / 2, job.options.backend, &mut budget.meter())?;
    let hard = (game.list.is_hard()).then(|| HardMode::new(game.list, &game.words, memory / 16));
    let tables = Tables {
        job,
        game,
        matrix: &matrix,
        hard: hard.as_ref(),
        budget: &budget,
        bytes: memory - matrix.bytes() - hard.as_ref().map_or(0, |_| memory / 16),
    };
    if !job.fits(tree) && tables.improve(tree, &[0], &|_, _| ())? == NEVER {
        job.report(NEVER, NEVER);
        return Ok(());
    }
    work(&tables, tree)
}

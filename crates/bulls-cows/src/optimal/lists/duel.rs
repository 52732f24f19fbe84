//! The best reply to a strategy, and the strongest strategy.
//!
//! A duel's score depends only on how many games each side wins in 1, 2, … guesses. Count 2 for each
//! of the opponent's secrets against which a game of `k` guesses loses, and 1 for each draw. Guess
//! `k` then turns the draws of `k − 1` into losses and the wins by one into draws, so its price is
//! the number of games that the opponent wins in `k − 1` or `k` guesses.

use std::sync::Mutex;

use super::game::Game;
use super::run::{Tables, check_depth, first_tree, size_bound, with_tables};
use crate::duel::{Duel, Fraction, same_board};
use crate::kernel::threads::lock;
use crate::optimal::bounds::{Cost, NEVER};
use crate::optimal::budget::Stopped;
use crate::optimal::job::Job;
use crate::optimal::{Optimizer, Outcome, Progress, Verdict};
use crate::rules::{Candidates, Error};
use crate::tree::Tree;

/// The price of each guess after the `clues`. The first includes theirs, and the last is 0.
fn prices(opponent: &[u64], clues: usize) -> Vec<Cost> {
    let games = |guesses: usize| guesses.checked_sub(1).and_then(|at| opponent.get(at));
    let price = |guess: usize| games(guess - 1).into_iter().chain(games(guess)).sum();
    let first = (1..=clues + 1).map(price).sum();
    let later = (clues + 2..=opponent.len() + 1).map(price);
    [first].into_iter().chain(later).chain([0]).collect()
}

/// The searches for best replies in one position.
struct Replies<'a> {
    job: &'a Job<'a>,
    /// The best score so far in the current search, and the highest that is not yet ruled out.
    scores: Mutex<(Fraction, Fraction)>,
}

impl<'a> Replies<'a> {
    fn new(job: &'a Job<'a>, game: &Game<'_>) -> Self {
        job.report(size_bound(job, game), NEVER);
        let scores = Mutex::new((Fraction::new(0, 1), Fraction::new(1, 1)));
        Self { job, scores }
    }

    /// Improves `tree` until it is a best reply to a strategy with the distribution `opponent`.
    fn improve(
        &self,
        tables: &Tables<'_>,
        tree: &mut Tree,
        opponent: &[u64],
    ) -> Result<(), Stopped> {
        let candidates = self.job.candidates;
        let all_lost = 2 * opponent.iter().sum::<u64>() * candidates.len() as u64;
        let score = |cost: Cost| Fraction::new(all_lost - cost.min(all_lost), all_lost);
        *lock(&self.scores) = (score(NEVER), score(0));
        let report = |lower, upper| {
            let mut scores = lock(&self.scores);
            *scores = (scores.0.max(score(upper)), scores.1.min(score(lower)));
            self.job.options.control.report(&Progress {
                lower_bound: self.job.bounds().0 + self.job.spent,
                best: None,
                scores: Some(*scores),
            });
        };
        let optimum = tables.improve(tree, &prices(opponent, candidates.clues().len()), &report)?;
        report(optimum, optimum);
        Ok(())
    }

    fn outcome(&self, tree: Option<Tree>, verdict: Option<Verdict>) -> Outcome {
        let mut outcome = self.job.outcome(tree.filter(|tree| self.job.fits(tree)));
        outcome.verdict = verdict.unwrap_or(outcome.verdict);
        outcome
    }
}

/// The strategy with the best score against `opponent`.
pub(in crate::optimal) fn best_reply(
    options: &Optimizer<'_>,
    candidates: &Candidates,
    opponent: &Tree,
) -> Result<Outcome, Error> {
    same_board(candidates.board(), opponent)?;
    check_depth(opponent)?;
    let (job, list) = (Job::new(options, candidates), candidates.board().to_list()?);
    let game = Game::new(&list, candidates, options, false);
    let replies = Replies::new(&job, &game);
    let duel = |tree: &Tree| Duel::of(tree.distribution(), opponent.distribution());
    let mirror = (options.why_unfit(opponent, candidates).is_none()).then_some(opponent);
    let mut tree = first_tree(&job, mirror, &|tree| duel(tree).lost_halves())?;
    let mut verdict = None;
    if let Some(tree) = &mut tree {
        let _ = with_tables(&job, &game, tree, &mut |tables, tree| {
            replies.improve(tables, tree, opponent.distribution())?;
            verdict = Some(Verdict::Optimal);
            Ok(())
        });
    }
    let mut outcome = replies.outcome(tree, verdict);
    outcome.duel = outcome.tree().map(duel);
    outcome.score_bound = outcome.lower_bound().map(|_| lock(&replies.scores).1);
    Ok(outcome)
}

/// A strategy that is a best reply to itself.
///
/// Each strategy is followed by the best reply to it. If that leads in a circle, the best reply to
/// an even mix of all the strategies so far may lead out.
pub(in crate::optimal) fn strongest(
    options: &Optimizer<'_>,
    candidates: &Candidates,
) -> Result<Outcome, Error> {
    let (job, list) = (Job::new(options, candidates), candidates.board().to_list()?);
    let game = Game::new(&list, candidates, options, false);
    let replies = Replies::new(&job, &game);
    let mut tree = first_tree(&job, None, &Tree::total)?;
    // The strategy that does best against its own best reply, with that duel.
    let mut safest: Option<(Tree, Duel)> = None;
    let mut verdict = None;
    if let Some(tree) = &mut tree {
        let _ = with_tables(&job, &game, tree, &mut |tables, tree| {
            let mut tried: Vec<Vec<u64>> = Vec::new();
            while !tried.iter().any(|other| other == tree.distribution()) {
                let held = tree.clone();
                tried.push(held.distribution().to_vec());
                replies.improve(tables, tree, held.distribution())?;
                let duel = Duel::of(held.distribution(), tree.distribution());
                if safest
                    .as_ref()
                    .is_none_or(|(_, old)| duel.score() > old.score())
                {
                    safest = Some((held, duel));
                }
                if duel.score() == Fraction::HALF {
                    verdict = Some(Verdict::Optimal);
                    return Ok(());
                }
                if tried.iter().any(|other| other == tree.distribution()) {
                    replies.improve(tables, tree, &mix(&tried))?;
                }
            }
            verdict = Some(Verdict::NoneFound);
            Ok(())
        });
    }
    // A search that was stopped was working on the latest strategy, whose worst duel is unknown.
    let safest = safest.filter(|_| verdict.is_some());
    let duel = safest.as_ref().map(|&(_, duel)| duel);
    let mut outcome = replies.outcome(safest.map(|(tree, _)| tree).or(tree), verdict);
    outcome.duel = duel;
    Ok(outcome)
}

/// The sum of some distributions.
fn mix(distributions: &[Vec<u64>]) -> Vec<u64> {
    let longest = distributions.iter().map(Vec::len).max().unwrap_or(0);
    let games = |at| distributions.iter().filter_map(|games| games.get(at)).sum();
    (0..longest).map(games).collect()
}

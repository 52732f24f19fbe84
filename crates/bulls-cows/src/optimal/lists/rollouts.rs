//! Better strategies while a proof takes long, by the rollout algorithm.
//!
//! A pass goes down a greedy tree from its root. At each large set it plays out the best few guesses
//! greedily, and keeps the cheapest subtree. The exact search then solves the small sets of a copy.
//! Each pass tries twice as many guesses as the last, so in time every opening gets its turn.

use std::ops::RangeInclusive;
use std::sync::atomic::Ordering::Relaxed;

use super::game::Game;
use super::limits::Limits;
use super::proof::Proof;
use super::search::Search;
use crate::greedy::Strategy;
use crate::optimal::bounds::{Cost, NEVER};
use crate::optimal::budget::Stopped;
use crate::optimal::job::Job;
use crate::rules::{Candidates, Clue, Reply};
use crate::tree::{Node, Tree, TreeBuilder};

/// Smaller sets are left to the exact search.
const LARGE: usize = 32;

/// The guesses that the first pass tries on each set.
const FIRST_WIDTH: usize = 4;

/// The proof's work before a pass, for each guess of the pass's width: so much for each pair of a
/// secret and a guess, within these limits.
const PROOF_WORK: (u64, RangeInclusive<u64>) = (6, 1 << 24..=1 << 28);

/// A ranking cannot be stopped, so past this many pairs it is made from a sample.
const RANKED_PAIRS: u64 = 1 << 27;

pub(super) struct Rollouts<'a> {
    job: &'a Job<'a>,
    limits: Limits<'a>,
    report: &'a (dyn Fn(Cost, Cost) + Sync),
    /// The tree of the passes. Its small sets stay greedy, as are those that it is compared with.
    greedy: Tree,
    /// The best of its copies whose small sets are optimal, with its cost.
    best: Option<(Cost, Tree)>,
    width: usize,
    /// The proof gets this many times its share. It doubles after each pass that finds nothing.
    patience: u64,
}

impl<'a> Rollouts<'a> {
    pub fn new(
        job: &'a Job<'a>,
        tree: &Tree,
        limits: Limits<'a>,
        report: &'a (dyn Fn(Cost, Cost) + Sync),
    ) -> Self {
        Self {
            job,
            limits,
            report,
            greedy: tree.clone(),
            best: None,
            width: FIRST_WIDTH,
            patience: 1,
        }
    }

    /// Sets the time of the next pass, unless the last has tried every guess.
    pub fn schedule(&self, search: &Search<'_>) {
        let (secrets, guesses) = (search.game.weights.len(), search.game.words.len());
        let (each, limits) = PROOF_WORK;
        let work = (each * secrets as u64 * guesses as u64).clamp(*limits.start(), *limits.end());
        let work = work.saturating_mul((self.width as u64).saturating_mul(self.patience));
        if self.width / 2 < guesses {
            (search.next_turn).store(work.saturating_add(search.budget.work()), Relaxed);
        }
    }

    /// Makes one pass. If that is stopped, the proof soon finds that it is stopped too.
    pub fn take_turn(&mut self, search: &Search<'_>) {
        if search.budget.work() < search.next_turn.load(Relaxed) {
            return;
        }
        search.next_turn.store(u64::MAX, Relaxed);
        let (game, candidates) = (search.game, self.job.candidates);
        let (root, mut out) = (self.greedy.root(), TreeBuilder::default());
        self.improve(
            game,
            TreeBuilder::ROOT,
            root,
            candidates,
            self.limits,
            &mut out,
        );
        self.greedy = out.finish(candidates.board(), candidates.clues());

        let mut tree = self.greedy.clone();
        let _ = Proof::polish(
            search,
            &mut tree,
            self.limits,
            search.solved_below.load(Relaxed),
        );
        let cost = game.cost(tree.root(), self.limits);
        if cost < self.best.as_ref().map_or(NEVER, |best| best.0) {
            (self.report)(0, cost);
            self.best = Some((cost, tree));
        } else {
            self.patience *= 2;
        }
        self.width *= 2;
        self.schedule(search);
    }

    /// Replaces `tree` if a pass has found a cheaper one.
    pub fn offer_best(&mut self, game: &Game<'_>, tree: &mut Tree) {
        let old = game.cost(tree.root(), self.limits);
        if let Some((_, best)) = self.best.take_if(|best| best.0 < old) {
            *tree = best;
        }
    }

    /// Adds the subtree at `node` to `out`, or a cheaper one.
    fn improve(
        &self,
        game: &Game<'_>,
        reply: Reply,
        node: Node<'_>,
        candidates: &Candidates,
        limits: Limits<'_>,
        out: &mut TreeBuilder,
    ) {
        if candidates.len() < LARGE {
            return out.copy(reply, node);
        }
        let mut better = None;
        let searched = self.play_out(game, node, candidates, limits, &mut better);
        let node = better.as_ref().map_or(node, Tree::root);
        if searched.is_err() {
            return out.copy(reply, node);
        }
        let at = out.open(reply, node.guess(), node.can_win());
        for (reply, child) in node.children() {
            let clue = Clue::new(node.guess(), reply);
            match (child.secrets() >= LARGE as u64).then(|| candidates.with(clue)) {
                Some(Ok(part)) => self.improve(game, reply, child, &part, limits.below(), out),
                _ => out.copy(reply, child),
            }
        }
        out.close(at);
    }

    /// Leaves the cheapest greedy tree in `better`, if any is cheaper than `node`.
    fn play_out(
        &self,
        game: &Game<'_>,
        node: Node<'_>,
        candidates: &Candidates,
        limits: Limits<'_>,
        better: &mut Option<Tree>,
    ) -> Result<(), Stopped> {
        let is_root = candidates.clues().len() == self.job.candidates.clues().len();
        let mut guesses = vec![node.guess()];
        if !is_root || self.job.options.opening.is_none() {
            let solver = self.job.solver(Strategy::Entropy, None, true)?;
            let ranking = solver.max_pairs(RANKED_PAIRS).rank(candidates, self.width);
            let ranked = ranking.iter().map(|choice| choice.guess());
            guesses.extend(ranked.filter(|&guess| guess != node.guess()));
        }
        let mut least = game.cost(node, limits);
        for (rank, &guess) in guesses.iter().enumerate() {
            let strategies = match is_root && rank < self.width / FIRST_WIDTH {
                true => Strategy::ALL,
                false => &[Strategy::Entropy],
            };
            for &strategy in strategies {
                let solver = self.job.solver(strategy, Some(guess), true)?;
                let tree = solver.tree(candidates).map_err(|_| Stopped)?;
                let cost = game.cost(tree.root(), limits);
                if cost < least {
                    (least, *better) = (cost, Some(tree));
                }
            }
        }
        Ok(())
    }
}

//! Turns a strategy into an optimal one, and proves lower bounds on the way.
//!
//! The tree is visited in post-order. Once the subtrees of a node are optimal, branch and bound
//! looks for a guess that beats the node's own, and a better subtree replaces the old one. So there
//! is a complete strategy at every moment, and its cost is the upper bound.
//!
//! That gives no lower bound until it ends. A search that is stopped should report one, so a fixed
//! share of the work goes into refuting ever higher costs for the whole set.

use super::bounds::{Bound, Cost, NEVER, SearchLimits};
use super::budget::{Budget, Stopped};
use super::moves::LARGE;
use super::search::{FITS, Goal, Search, Worker};
use crate::kernel::sort_by_number;
use crate::rules::{Code, Reply};
use crate::tree::{Node, NodeId, TreeBuilder};

const ROOT: Reply = TreeBuilder::ROOT;

/// The lower bound gets the total work divided by this.
const LOWER_BOUND_SHARE: u64 = 16;

/// The work that the lower bound gets before anything else is done.
const FIRST_BUDGET: u64 = 300_000;

/// The least work that a search may do before the lower bound gets its next turn.
const SHORTEST_SLICE: u64 = 100_000_000;

/// The fewest pairs of a guess and a secret in one batch of moves, so that threads can share it.
const BATCH_PAIRS: usize = 16_000;

pub(super) struct Proof<'a> {
    worker: Worker<'a>,
    budget: &'a Budget<'a>,
    all: &'a [u32],
    /// The first guess, if it is fixed.
    opening: Option<Code>,
    limits: SearchLimits,
    /// No strategy costs less.
    lower: Cost,
    /// The cost of the best strategy so far, or [`NEVER`].
    upper: Cost,
    /// The work that has gone into the lower bound, and the budget that its next step needs.
    lower_work: u64,
    lower_needs: u64,
    report: &'a dyn Fn(Cost, Cost),
    /// Lets other work have its turn between two time slices.
    give_way: &'a dyn Fn(),
}

impl<'a> Proof<'a> {
    pub fn new(
        search: &'a Search<'a>,
        all: &'a [u32],
        opening: Option<Code>,
        limits: SearchLimits,
        report: &'a dyn Fn(Cost, Cost),
        give_way: &'a dyn Fn(),
    ) -> Self {
        Self {
            worker: search.worker(),
            budget: search.budget,
            all,
            opening,
            limits,
            lower: limits.size_bound(all.len()).cost,
            upper: NEVER,
            lower_work: 0,
            lower_needs: 0,
            report,
            give_way,
        }
    }

    /// Finds some strategy within the depth, or proves that there is none.
    pub fn any_strategy(&mut self) -> Result<Option<TreeBuilder>, Stopped> {
        let (all, opening, limits) = (self.all, self.opening, self.limits);
        let any = self
            .in_time_slices(|worker| worker.solve_after(all, opening, limits, NEVER, Goal::Any))?;
        if any.cost == NEVER {
            self.lower = NEVER;
            return Ok(None);
        }
        let mut tree = TreeBuilder::default();
        match opening {
            Some(guess) => self.write(ROOT, all, guess, limits, Goal::Any, &mut tree)?,
            None => self.write_part(ROOT, all, limits, Goal::Any, &mut tree)?,
        }
        Ok(Some(tree))
    }

    /// Improves the strategy at `root`, which costs `cost`, until it is optimal or time is up.
    pub fn improve(&mut self, root: Node<'_>, cost: Cost) -> TreeBuilder {
        self.upper = cost;
        let mut tree = TreeBuilder::default();
        let optimum = match self.opening {
            Some(_) => self
                .improve_children(ROOT, root, self.all, self.limits, &mut tree)
                .map(|(_, cost)| cost),
            None => self.improve_subtree(ROOT, root, self.all, self.limits, &mut tree),
        };
        if optimum.is_ok() {
            self.lower = self.upper;
        }
        (self.report)(self.lower, self.upper);
        tree
    }

    /// As [`improve_subtree`](Self::improve_subtree), but keeps the guess of `node`.
    fn improve_children(
        &mut self,
        reply: Reply,
        node: Node<'_>,
        set: &[u32],
        limits: SearchLimits,
        out: &mut TreeBuilder,
    ) -> Result<(NodeId, Cost), Stopped> {
        let parts = self
            .parts(set, node.guess(), limits)
            .inspect_err(|_| out.copy(reply, node))?;
        let at = out.open(reply, node.guess(), node.can_win());
        let mut cost = Ok(set.len() as Cost);
        for ((reply, child), (_, part)) in node.children().zip(parts) {
            match cost {
                Ok(sum) => {
                    let below = self.improve_subtree(reply, child, &part, limits.below(), out);
                    cost = below.map(|cost| sum + cost);
                }
                Err(_) => out.copy(reply, child),
            }
        }
        out.close(at);
        Ok((at, cost?))
    }

    /// Adds an optimal subtree for `set` to `out`, starting from `node`, and gives its cost.
    /// If the search is stopped, the subtree is the best so far, and is still complete.
    fn improve_subtree(
        &mut self,
        reply: Reply,
        node: Node<'_>,
        set: &[u32],
        limits: SearchLimits,
        out: &mut TreeBuilder,
    ) -> Result<Cost, Stopped> {
        let (at, mut cost) = self.improve_children(reply, node, set, limits, out)?;
        let limits = limits.for_size(set.len());
        if cost == limits.size_bound(set.len()).cost || self.lower == self.upper {
            return Ok(cost);
        }

        let mut adopt = |proof: &mut Self, guess: u32, cost: &mut Cost, better: Cost| {
            let mut subtree = TreeBuilder::default();
            let guess = proof.worker.search.matrix.guesses[guess as usize];
            proof.write(reply, set, guess, limits, Goal::Cheapest, &mut subtree)?;
            out.replace(at, &subtree);
            proof.upper -= std::mem::replace(cost, better) - better;
            (proof.report)(proof.lower, proof.upper);
            Ok(())
        };
        if set.len() < LARGE {
            let found = self
                .in_time_slices(|worker| worker.best_guess(set, limits, 0..cost, Goal::Cheapest))?;
            if let Some(guess) = found.guess {
                adopt(self, guess, &mut cost, found.bound.cost)?;
            }
        } else {
            // In batches, so that a better guess lowers the upper bound soon after it is found.
            let list = self.worker.list_moves(set, limits, cost)?;
            let mut rest = &list.moves[..];
            while !rest.is_empty() && self.lower < self.upper {
                let done = list.moves.len() - rest.len();
                let size = (done / 2).max(BATCH_PAIRS.div_ceil(set.len()));
                let batch;
                (batch, rest) = rest.split_at(size.min(rest.len()));
                let found = self.in_time_slices(|worker| {
                    worker.search_moves(set, batch, list.limits, 0..cost, Goal::Cheapest)
                })?;
                if let Some(guess) = found.guess {
                    adopt(self, guess, &mut cost, found.bound.cost)?;
                }
            }
        }
        let solved = Bound::exactly(cost);
        self.worker
            .with_transpositions(set, limits, Goal::Cheapest, solved, |_, _, _| Ok(solved))?;
        Ok(cost)
    }

    /// Runs `work` in time slices, with a turn for the lower bound before each. A slice is as long
    /// as all the work before it. Interrupted work starts over, and finds most of its earlier
    /// results in the transposition table.
    fn in_time_slices<T>(
        &mut self,
        work: impl Fn(&mut Worker<'a>) -> Result<T, Stopped>,
    ) -> Result<T, Stopped> {
        loop {
            self.raise_lower_bound();
            (self.give_way)();
            self.budget
                .set_slice(Some(self.budget.work().max(SHORTEST_SLICE)));
            let result = work(&mut self.worker);
            self.budget.set_slice(None);
            if result.is_ok() || self.budget.stop.reason().is_some() {
                return result;
            }
        }
    }

    /// Proves ever higher lower bounds for the whole set, until their share of the work is spent.
    fn raise_lower_bound(&mut self) {
        while self.lower < self.upper {
            let before = self.budget.work();
            let allowed =
                (FIRST_BUDGET + before / LOWER_BOUND_SHARE).saturating_sub(self.lower_work);
            if allowed <= self.lower_needs {
                return;
            }
            let gap = (self.upper - self.lower).min(self.all.len() as Cost);
            let target = self.lower + gap.div_ceil(8);
            self.budget.set_slice(Some(allowed));
            let bound = self.worker.solve_after(
                self.all,
                self.opening,
                self.limits,
                target,
                Goal::Cheapest,
            );
            self.budget.set_slice(None);
            self.lower_work += self.budget.work() - before;
            let Ok(bound) = bound else {
                self.lower_needs = allowed + allowed / 2;
                return;
            };
            self.lower = bound.cost;
            (self.report)(self.lower, self.upper);
            if bound.exact {
                self.lower_needs = u64::MAX;
            }
        }
    }

    /// The parts of `set` under `guess`, in the order of their replies, without the winning one.
    fn parts(
        &mut self,
        set: &[u32],
        guess: Code,
        limits: SearchLimits,
    ) -> Result<Vec<(Reply, Vec<u32>)>, Stopped> {
        let matrix = &self.worker.search.matrix;
        let split = self.worker.split_by(set, guess, limits)?;
        let members = split.parts.iter().map(|&part| split.members(part));
        let mut parts: Vec<_> = members
            .map(|part| (matrix.secrets[part[0] as usize].score(guess), part.to_vec()))
            .collect();
        sort_by_number(&mut parts, |(reply, _)| reply.ordinal());
        Ok(parts)
    }

    /// Appends the strategy that opens with `guess` and meets `goal` from there.
    fn write(
        &mut self,
        reply: Reply,
        set: &[u32],
        guess: Code,
        limits: SearchLimits,
        goal: Goal,
        out: &mut TreeBuilder,
    ) -> Result<(), Stopped> {
        let parts = self.parts(set, guess, limits)?;
        let left: usize = parts.iter().map(|(_, part)| part.len()).sum();
        let node = out.open(reply, guess, left < set.len());
        for (reply, part) in parts {
            self.write_part(reply, &part, limits.below(), goal, out)?;
        }
        out.close(node);
        Ok(())
    }

    /// Appends a strategy for `set` that meets `goal`. The transposition table holds costs and no
    /// guesses, so the guess that attains the cost is searched for again.
    fn write_part(
        &mut self,
        reply: Reply,
        set: &[u32],
        limits: SearchLimits,
        goal: Goal,
        out: &mut TreeBuilder,
    ) -> Result<(), Stopped> {
        let limits = limits.for_size(set.len());
        let guess = if set.len() <= 2 {
            self.worker.search.matrix.guess_of(set[0])
        } else {
            let cost = match goal {
                Goal::Cheapest => self.worker.solve(set, limits, NEVER, goal)?.cost,
                Goal::Any => FITS,
            };
            let found = self.worker.best_guess(set, limits, cost..cost + 1, goal)?;
            found.guess.expect("some guess attains a proven cost")
        };
        let guess = self.worker.search.matrix.guesses[guess as usize];
        self.write(reply, set, guess, limits, goal, out)
    }
}

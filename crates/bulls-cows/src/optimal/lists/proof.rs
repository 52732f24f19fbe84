//! Turns a strategy into an optimal one, and proves lower bounds on the way.
//!
//! The nodes are made optimal in rounds, the small sets of the whole tree first. At each, branch and
//! bound looks for a guess that beats the node's own, and a better subtree replaces the old one. So
//! there is a complete strategy at every moment, and its cost is the upper bound.

use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use super::limits::Limits;
use super::moves::Move;
use super::search::{Effort, Search, Worker};
use crate::kernel::sort_by_number;
use crate::kernel::threads::{self, lock};
use crate::optimal::bounds::{Cost, NEVER};
use crate::optimal::budget::Stopped;
use crate::rules::Reply;
use crate::tree::{Node, Tree, TreeBuilder};

/// From this size on, threads share the guesses of a set, and a better one is adopted at once.
const LARGE: usize = 64;

/// The size of the sets that the first round solves. Each further round doubles it.
const FIRST_ROUND: usize = 16;

/// How many of the most promising first guesses are searched before the others get a bound.
const FAVOURITES: usize = 24;

/// The most guesses between two reports of the bounds, for each thread.
const BATCH: usize = 64;

/// A guess to be tried, with its place in the order of promise, which breaks ties.
#[derive(Clone, Copy)]
struct Rival {
    place: usize,
    guess: u32,
    bound: Cost,
}

/// The best guess of a node. The node's own has the place 0.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Incumbent {
    cost: Cost,
    place: usize,
    guess: u32,
}

pub(super) struct Proof<'a> {
    worker: Worker<'a>,
    /// Whether the root keeps its guess.
    fixed_opening: bool,
    /// The sizes of the sets that this round solves. Smaller ones are optimal.
    round: Range<usize>,
    /// The guesses that may beat the root's.
    openings: Vec<Move>,
    /// The cost of the best strategy so far, or [`NEVER`].
    upper: Cost,
    report: &'a dyn Fn(Cost, Cost),
}

impl<'a> Proof<'a> {
    /// `report` is told of a lower and an upper bound whenever one may have moved.
    pub fn new(
        search: &'a Search<'a>,
        fixed_opening: bool,
        report: &'a dyn Fn(Cost, Cost),
    ) -> Self {
        Self {
            worker: search.worker(&[]),
            fixed_opening,
            round: 0..0,
            openings: Vec::new(),
            upper: NEVER,
            report,
        }
    }

    /// Improves `tree` until it is optimal, and gives its cost. That is [`NEVER`] if no strategy
    /// fits the depth. Unless all is free, `tree` itself must fit.
    pub fn improve(&mut self, tree: &mut Tree, mut limits: Limits<'_>) -> Result<Cost, Stopped> {
        let all = self.worker.search.game.secrets();
        self.upper = self.worker.search.game.cost(tree.root(), limits);
        if !self.fixed_opening {
            limits = limits.for_size(all.len());
            if self.upper == self.worker.search.game.size_bound(&all, limits).cost {
                return Ok(self.upper);
            }
            self.openings = self.worker.list_moves(&all, &mut limits, self.upper)?;
            let bounds = self.openings.iter().map(|opening| opening.bound.cost);
            (self.report)(bounds.fold(self.upper, Cost::min), self.upper);
        }
        self.round = 0..if limits.is_free() {
            usize::MAX
        } else {
            FIRST_ROUND
        };
        loop {
            let cost = self.run_round(tree, &all, limits);
            if cost.is_err() || self.round.contains(&all.len()) {
                return cost;
            }
            (self.worker.search.solved_below).store(self.round.end, Relaxed);
            self.round = self.round.end..2 * self.round.end;
        }
    }

    /// Makes the sets of `tree` below `size` optimal, and keeps its opening.
    pub fn polish(
        search: &Search<'_>,
        tree: &mut Tree,
        limits: Limits<'_>,
        size: usize,
    ) -> Result<(), Stopped> {
        let mut proof = Proof::new(search, true, &|_, _| ());
        (proof.upper, proof.round) = (search.game.cost(tree.root(), limits), 0..size);
        proof
            .run_round(tree, &search.game.secrets(), limits)
            .map(drop)
    }

    fn run_round(
        &mut self,
        tree: &mut Tree,
        all: &[u32],
        limits: Limits<'_>,
    ) -> Result<Cost, Stopped> {
        let mut better = TreeBuilder::default();
        let cost = self.improve_node(TreeBuilder::ROOT, tree.root(), all, limits, &mut better);
        *tree = better.finish(tree.board(), tree.clues());
        cost
    }

    /// Adds the subtree at `node` to `out`, with this round's sets solved, and gives its cost.
    /// If the search is stopped, the subtree is the best so far, and is still complete.
    fn improve_node(
        &mut self,
        reply: Reply,
        node: Node<'_>,
        set: &[u32],
        limits: Limits<'_>,
        out: &mut TreeBuilder,
    ) -> Result<Cost, Stopped> {
        let (game, is_root) = (self.worker.search.game, self.worker.played.is_empty());
        if set.len() < self.round.start || limits.guesses == 0 {
            out.copy(reply, node);
            return Ok(game.cost(node, limits));
        }
        let guess = game.number(node.guess());
        let parts = (self.parts(set, guess)).inspect_err(|_| out.copy(reply, node))?;
        let at = out.open(reply, node.guess(), node.can_win());
        let paid = limits.price(0) * game.weight(set);
        let bound = |part: &[u32]| game.size_bound(part, limits.below()).cost;
        let (mut cost, mut lower) = (Ok(paid), paid);
        self.worker.played.push(guess);
        for ((reply, child), (_, part)) in node.children().zip(&parts) {
            let Ok(sum @ ..NEVER) = cost else {
                out.copy(reply, child);
                continue;
            };
            let below = self.improve_node(reply, child, part, limits.below(), out);
            cost = below.map(|below| (sum + below).min(NEVER));
            let solved = below.ok().filter(|_| part.len() < self.round.end);
            lower = (lower + solved.unwrap_or_else(|| bound(part))).min(NEVER);
        }
        self.worker.played.pop();
        out.close(at);
        let mut best = Incumbent {
            cost: cost?,
            place: 0,
            guess,
        };
        if is_root && self.fixed_opening {
            (self.report)(lower, self.upper);
            return Ok(best.cost);
        }
        let least = game.size_bound(set, limits).cost;
        if !self.round.contains(&set.len()) || best.cost == least {
            return Ok(best.cost);
        }

        let mut limits = limits.for_size(set.len());
        let mut adopt = |proof: &mut Self, limits: Limits<'_>, old: Cost, new: Incumbent| {
            let mut subtree = TreeBuilder::default();
            proof.write(reply, set, new.guess, limits, &mut subtree)?;
            out.replace(at, &subtree);
            if old < NEVER {
                proof.upper -= old - new.cost;
                (proof.report)(0, proof.upper);
            }
            Ok(())
        };
        if set.len() < LARGE && !is_root {
            let cost = self.worker.solve(set, limits, best.cost)?.cost;
            if cost < best.cost {
                let guess = self.worker.optimal_guess(set, limits, cost)?;
                adopt(
                    self,
                    limits,
                    best.cost,
                    Incumbent {
                        cost,
                        guess,
                        ..best
                    },
                )?;
                best.cost = cost;
            }
        } else {
            let moves = match is_root {
                true => std::mem::take(&mut self.openings),
                false => self.worker.list_moves(set, &mut limits, best.cost)?,
            };
            let rival = |(next, place): (&Move, usize)| Rival {
                place,
                guess: next.guess,
                bound: next.bound.cost,
            };
            let mut rivals: Vec<Rival> = moves.iter().zip(1..).map(rival).collect();
            let mut done = 0;
            while done < rivals.len() && best.cost > least {
                if is_root && done == FAVOURITES && !limits.is_free() {
                    // The others go in the order of their bounds, so that the lower bound rises.
                    let mut others = rivals.split_off(done);
                    self.scan_openings(set, &mut others, limits, best)?;
                    rivals.append(&mut others);
                }
                let size = match done < FAVOURITES {
                    true => FAVOURITES / 4,
                    false => (done / 2).min(BATCH * threads::count()),
                };
                let batch = done..rivals.len().min(done + size);
                done = batch.end;
                let found = self.try_rivals(set, &mut rivals[batch], limits, best, Effort::Full)?;
                if found != best {
                    adopt(self, limits, best.cost, found)?;
                    best = found;
                }
                if is_root {
                    let bounds = rivals[done..].iter().map(|rival| rival.bound);
                    (self.report)(bounds.fold(best.cost, Cost::min), self.upper);
                }
            }
        }
        self.worker.remember(set, limits, best.cost)?;
        Ok(best.cost)
    }

    /// Gives the parts of each of `rivals` one scan, and sorts them by their new bounds.
    fn scan_openings(
        &mut self,
        set: &[u32],
        rivals: &mut Vec<Rival>,
        limits: Limits<'_>,
        best: Incumbent,
    ) -> Result<(), Stopped> {
        sort_by_number(rivals, |rival| rival.bound);
        let size = BATCH * threads::count();
        for start in (0..rivals.len()).step_by(size) {
            let end = rivals.len().min(start + size);
            self.try_rivals(set, &mut rivals[start..end], limits, best, Effort::Shallow)?;
            let bounds = rivals.iter().map(|rival| rival.bound);
            (self.report)(bounds.fold(best.cost, Cost::min), self.upper);
        }
        sort_by_number(rivals, |rival| rival.bound);
        Ok(())
    }

    /// Raises the bounds of `rivals` on all threads, and gives the best of them and `best`.
    fn try_rivals(
        &mut self,
        set: &[u32],
        rivals: &mut [Rival],
        limits: Limits<'_>,
        best: Incumbent,
        effort: Effort,
    ) -> Result<Incumbent, Stopped> {
        let (count, next) = (rivals.len(), AtomicUsize::new(0));
        let shared = Mutex::new((best, rivals));
        let run = |worker: &mut Worker<'_>| loop {
            let at = next.fetch_add(1, Relaxed);
            let (best, Some(rival)) = ({
                let shared = lock(&shared);
                (shared.0, shared.1.get(at).copied())
            }) else {
                return Ok(());
            };
            // An earlier guess also wins a tie.
            let cutoff = best.cost + Cost::from(rival.place < best.place);
            if rival.bound < cutoff {
                let Rival { place, guess, .. } = rival;
                let cost = worker.try_guess(set, guess, limits, cutoff, effort)?.cost;
                let mut shared = lock(&shared);
                shared.1[at].bound = cost.max(rival.bound);
                if cost < cutoff && effort == Effort::Full {
                    shared.0 = shared.0.min(Incumbent { cost, place, guess });
                }
            }
        };
        if count > 1 && set.len() >= LARGE && threads::count() > 1 {
            let (search, played) = (self.worker.search, &self.worker.played);
            let stopped = AtomicBool::new(false);
            threads::for_each(0..threads::count().min(count), &|_| {
                let mut worker = search.worker(played);
                let done = run(&mut worker).and_then(|()| worker.meter.report());
                stopped.fetch_or(done.is_err(), Relaxed);
            });
            if stopped.into_inner() {
                return Err(Stopped);
            }
        } else {
            run(&mut self.worker)?;
        }
        Ok(lock(&shared).0)
    }

    /// The parts of `set` under `guess`, in the order of their replies, without the winning one.
    fn parts(&mut self, set: &[u32], guess: u32) -> Result<Vec<(Reply, Vec<u32>)>, Stopped> {
        let game = self.worker.search.game;
        let id = |secret: u32| {
            (game.list).score(game.words[secret as usize], game.words[guess as usize])
        };
        let split = self.worker.split(set, guess)?;
        let mut parts: Vec<_> = split.parts().map(|part| (id(part[0]), part)).collect();
        sort_by_number(&mut parts, |&(id, _)| id.into());
        Ok((parts
            .iter()
            .map(|&(id, part)| (game.list.reply(id), part.to_vec())))
        .collect())
    }

    /// Appends the best strategy that opens with `guess`. The transposition table holds costs and
    /// no guesses, so each guess that attains a cost is searched for again.
    fn write(
        &mut self,
        reply: Reply,
        set: &[u32],
        guess: u32,
        limits: Limits<'_>,
        out: &mut TreeBuilder,
    ) -> Result<(), Stopped> {
        let code = self.worker.search.game.code(guess);
        let node = out.open(reply, code, set.binary_search(&guess).is_ok());
        let (parts, limits) = (self.parts(set, guess)?, limits.below());
        self.worker.played.push(guess);
        let written = parts.iter().try_for_each(|(reply, part)| {
            let cost = self.worker.solve(part, limits, NEVER)?.cost;
            let guess = self.worker.optimal_guess(part, limits, cost)?;
            self.write(*reply, part, guess, limits, out)
        });
        self.worker.played.pop();
        out.close(node);
        written
    }
}

//! Move generation and ordering: which guesses are tried on a set, and in what order.
//!
//! The order depends only on the set and its limits, and among equal costs the earliest guess wins.
//! So neither the threads nor the contents of the transposition table change the guess found.

use std::ops::Range;

use super::bounds::{Bound, Cost, NEVER, SearchLimits};
use super::budget::Stopped;
use super::scan::HOPELESS;
use super::search::{Goal, Worker};
use crate::kernel::matrix::ReplyNumber;
use crate::kernel::sort_by_number;
use crate::rules::Reply;
use crate::symmetry::OrbitFilter;

/// From this size on, it pays to sort a set's guesses before trying any.
pub(super) const LARGE: usize = 64;

/// The sizes of the sets whose own secrets, as guesses, are scored in vectors.
const SQUARED: Range<usize> = 40..1 << 16;

/// A bound for a set and, if that is below the cutoff, the guess that attains it.
#[derive(Clone, Copy, Debug)]
pub(super) struct BestGuess {
    pub bound: Bound,
    pub guess: Option<u32>,
}

impl BestGuess {
    pub fn new(least: Cost, guess: Option<u32>) -> Self {
        let bound = match guess {
            Some(_) => Bound::exactly(least),
            None => Bound::at_least(least),
        };
        Self { bound, guess }
    }
}

/// A guess, with a lower bound and an estimate of its cost.
#[derive(Clone, Copy, Debug)]
pub(super) struct Move {
    pub guess: u32,
    pub bound: Cost,
    estimate: u64,
}

/// The guesses that may cost less than a cutoff, one of each orbit, the most promising first.
pub(super) struct MoveList {
    pub moves: Vec<Move>,
    /// The limits, tightened by the greatest spread that was seen.
    pub limits: SearchLimits,
    /// A bound for the guesses that were left out.
    others: Cost,
}

fn bound_of(penalty: u8, size: usize, limits: SearchLimits) -> Cost {
    match penalty {
        HOPELESS => NEVER,
        _ => 3 * size as Cost + Cost::from(penalty) - Cost::from(limits.replies + 1),
    }
}

impl Worker<'_> {
    /// Finds the best guess if its cost lies in `window`, as in alpha-beta search. The caller knows
    /// that no guess costs less than `window.start`.
    pub fn best_guess(
        &mut self,
        set: &[u32],
        limits: SearchLimits,
        window: Range<Cost>,
        goal: Goal,
    ) -> Result<BestGuess, Stopped> {
        if set.len() < LARGE && !self.search.candidates_only {
            let (mut penalties, mut batch) = self.spare_scans.pop().unwrap_or_default();
            let found = self.by_penalty(set, limits, window, goal, &mut penalties, &mut batch);
            self.spare_scans.push((penalties, batch));
            return found;
        }
        let list = self.list_moves(set, limits, window.end)?;
        let found = self.search_moves(set, &list.moves, list.limits, window, goal)?;
        Ok(match found.guess {
            Some(_) => found,
            None => BestGuess::new(found.bound.cost.min(list.others), None),
        })
    }

    pub fn orbits(&mut self, set: &[u32]) -> Result<OrbitFilter, Stopped> {
        let matrix = &self.search.matrix;
        OrbitFilter::new(matrix.board, matrix.secrets, set, |work| {
            self.meter.spend(work)
        })
    }

    /// Whether the parts are likely to be so large that their sizes give a better bound than
    /// their number alone.
    fn needs_sizes(set: &[u32], limits: SearchLimits) -> bool {
        set.len() > 3 * limits.spread as usize || limits.guesses <= 3
    }

    /// For a small set: tries the guesses in the order of their lower bounds, until those reach
    /// the cutoff.
    fn by_penalty(
        &mut self,
        set: &[u32],
        limits: SearchLimits,
        window: Range<Cost>,
        goal: Goal,
        penalties: &mut Vec<u8>,
        batch: &mut Vec<u32>,
    ) -> Result<BestGuess, Stopped> {
        let matrix = &self.search.matrix;
        let sizes = Self::needs_sizes(set, limits);
        let summary = matrix.scan(set, limits, sizes, penalties, &mut self.meter)?;
        let limits = limits.with_spread(summary.spread.into());
        let (mut cutoff, mut least, mut best) = (window.end, NEVER, None);
        let (mut penalty, mut filter, mut tried) = (summary.penalty, None, 0);
        loop {
            let size_bound = bound_of(penalty, set.len(), limits);
            if size_bound >= cutoff {
                return Ok(BestGuess::new(least.min(size_bound), best));
            }
            self.meter.spend(penalties.len() / 64)?;
            penalty = matrix.find(penalties, penalty, batch);
            for &guess in batch.iter() {
                // Most small sets are solved by their first few guesses, so symmetries are sought late.
                tried += 1;
                if tried == 4 {
                    filter = Some(self.orbits(set)?);
                }
                if let Some(filter) = &mut filter {
                    self.meter.spend(16)?;
                    if !filter.admits(matrix.guesses[guess as usize]) {
                        continue;
                    }
                }
                let cost = self.try_guess(set, guess, limits, cutoff, goal)?.cost;
                least = least.min(cost);
                if cost < cutoff {
                    (cutoff, best) = (cost, Some(guess));
                    if cost <= size_bound.max(window.start) {
                        return Ok(BestGuess::new(cost, best));
                    }
                }
            }
        }
    }

    /// The moves for `set` whose lower bound is below `cutoff`.
    pub fn list_moves(
        &mut self,
        set: &[u32],
        mut limits: SearchLimits,
        cutoff: Cost,
    ) -> Result<MoveList, Stopped> {
        let (search, matrix) = (self.search, &self.search.matrix);
        let (mut others, mut widest) = (NEVER, 0);
        let mut guesses: Vec<u32> = Vec::new();
        let is_squared = search.candidates_only && SQUARED.contains(&set.len());
        if set.len() > usize::from(u8::MAX) {
            if is_squared {
                self.meter.spend(16 * set.len())?;
                matrix.lay_out(set, &mut self.square);
            }
            match search.candidates_only {
                true => guesses.extend(set),
                false => guesses.extend(0..matrix.guesses.len() as u32),
            }
        } else if search.candidates_only {
            self.meter.spend(200 + set.len() * (16 + set.len() / 4))?;
            let (mut penalties, batch) = self.spare_scans.pop().unwrap_or_default();
            let summary = matrix.scan_among(set, limits, &mut self.square, &mut penalties);
            for (&guess, &penalty) in set.iter().zip(&penalties) {
                match bound_of(penalty, set.len(), limits) {
                    bound if bound < cutoff => guesses.push(guess),
                    bound => others = others.min(bound),
                }
            }
            self.spare_scans.push((penalties, batch));
            widest = summary.spread.into();
            limits = limits.with_spread(widest);
        } else {
            let (mut penalties, mut batch) = self.spare_scans.pop().unwrap_or_default();
            let summary = matrix.scan(set, limits, true, &mut penalties, &mut self.meter)?;
            let mut penalty = summary.penalty;
            while bound_of(penalty, set.len(), limits) < cutoff {
                self.meter.spend(penalties.len() / 64)?;
                penalty = matrix.find(&penalties, penalty, &mut batch);
                guesses.extend(&batch);
            }
            self.spare_scans.push((penalties, batch));
            (others, widest) = (bound_of(penalty, set.len(), limits), summary.spread.into());
            limits = limits.with_spread(widest);
        }
        let mut filter = None;
        if guesses.len() >= 16 {
            filter = Some(self.orbits(set)?);
        }
        let mut moves = Vec::new();
        for guess in guesses {
            self.meter.spend(16)?;
            if filter
                .as_mut()
                .is_some_and(|filter| !filter.admits(matrix.guesses[guess as usize]))
            {
                continue;
            }
            let mut sizes = [0u32; Reply::COUNT];
            if is_squared {
                self.meter.spend(100 + set.len() / 2)?;
                let row = set.partition_point(|&secret| secret < guess);
                matrix.count_among(&self.square.0, row, &mut sizes);
            } else {
                for set in set.chunks(4096) {
                    self.meter.spend(50 + set.len() * matrix.effort())?;
                    matrix.replies(set, guess, |reply| sizes[reply.index()] += 1);
                }
            }
            let mut spread = 2 * std::mem::take(&mut sizes[ReplyNumber::WIN.index()]);
            let (mut bound, mut estimate) = (set.len() as Cost, 0);
            for &size in sizes[..matrix.reply_count()]
                .iter()
                .filter(|&&size| size > 0)
            {
                spread += 1;
                bound += limits.below().size_bound(size as usize).cost;
                estimate += search.estimate(size as usize);
            }
            widest = widest.max(spread);
            if bound < cutoff {
                moves.push(Move {
                    guess,
                    bound,
                    estimate,
                });
            } else {
                others = others.min(bound);
            }
        }
        // A board has at most 2²⁴ guesses.
        sort_by_number(&mut moves, |next_move| {
            next_move.estimate << 24 | u64::from(next_move.guess)
        });
        Ok(MoveList {
            moves,
            limits: limits.with_spread(widest),
            others,
        })
    }
}

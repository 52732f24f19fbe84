//! Branch and bound over sets of secrets.
//!
//! Each search has a cutoff: it gives the exact cost of a set only if that is below the cutoff, and
//! otherwise a lower bound that reaches it.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

use super::game::Game;
use super::hard::HardMode;
use super::limits::Limits;
use super::matrix::{Labeller, Matrix};
use super::moves::Buffers;
use super::parts::Split;
use crate::optimal::bounds::{Bound, Cost, NEVER};
use crate::optimal::budget::{Budget, Stopped, WorkMeter};
use crate::optimal::transposition::{Key, TranspositionTable};
use crate::symmetry::canonical_form;

/// Up to this size, one of a set's own secrets is often an optimal guess.
pub(super) const TRIES_OWN_SECRETS: usize = 10;

/// On a board of digits, smaller sets are quicker to solve than to bring into canonical form.
const STORED_WITH_SYMMETRY: usize = 12;

/// What all threads share.
pub(super) struct Search<'a> {
    pub game: &'a Game<'a>,
    pub matrix: &'a Matrix<'a>,
    pub hard: Option<&'a HardMode<'a>>,
    pub budget: &'a Budget<'a>,
    /// About what the secret at each rank adds to the cost of a part. It only orders guesses.
    pub estimates: Vec<u8>,
    /// The proof has solved the sets of its tree below this size.
    pub solved_below: AtomicUsize,
    /// From this count of work on, threads call `give_way`.
    pub next_turn: AtomicU64,
    pub give_way: &'a (dyn Fn(&Search<'_>) + Sync),
    transpositions: TranspositionTable,
}

impl<'a> Search<'a> {
    /// The table is valid for one list of prices, and for the prices `[0]`.
    pub fn new(
        game: &'a Game<'a>,
        matrix: &'a Matrix<'a>,
        hard: Option<&'a HardMode<'a>>,
        max_bytes: usize,
        budget: &'a Budget<'a>,
    ) -> Self {
        // A tenfold set takes a guess more if there are few replies, and half of one if many.
        let slope = if game.list.id_count() < 128 {
            0.46
        } else {
            0.22
        };
        let estimate = |rank: usize| match rank {
            0 => 16,
            _ => (16.0 * (2.0 + slope * (rank as f64 / 2.0).max(1.0).ln())) as u8,
        };
        Self {
            game,
            matrix,
            hard,
            budget,
            estimates: (0..game.weights.len()).map(estimate).collect(),
            solved_below: 0.into(),
            next_turn: u64::MAX.into(),
            give_way: &|_| (),
            transpositions: TranspositionTable::new(max_bytes),
        }
    }

    /// A worker for the position after the guesses `played`.
    pub fn worker(&self, played: &[u32]) -> Worker<'_> {
        Worker {
            search: self,
            meter: self.budget.meter(),
            played: played.to_vec(),
            buffers: Buffers::default(),
            labeller: Labeller::default(),
            labels: Vec::new(),
            sizes: vec![0; self.game.weights.len().max(256)],
            spare_splits: Vec::new(),
            image: Vec::new(),
            bytes: Vec::new(),
        }
    }
}

/// One thread's search, with its buffers.
pub(super) struct Worker<'a> {
    pub search: &'a Search<'a>,
    pub meter: WorkMeter<'a>,
    /// The guesses that lead to the set at hand.
    pub played: Vec<u32>,
    pub buffers: Buffers,
    pub labeller: Labeller,
    pub labels: Vec<u32>,
    /// A counter for each label. All are 0 between uses.
    pub sizes: Vec<u32>,
    pub spare_splits: Vec<Split>,
    image: Vec<u64>,
    bytes: Vec<u8>,
}

/// How far the parts of a guess are looked into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Effort {
    /// Their sizes, and their own secrets as guesses.
    Static,
    /// Also one scan each.
    Shallow,
    /// Until the cost is exact or reaches the cutoff.
    Full,
}

/// A bound as it is stored: with whether a scan has found the least move, so that another would add
/// nothing. That goes into the lowest bit, which keeps the order of the bounds.
fn pack(bound: Bound, is_scanned: bool) -> Bound {
    Bound {
        cost: bound.cost << 1 | Cost::from(is_scanned || bound.exact),
        ..bound
    }
}

fn unpack(stored: Bound) -> (Bound, bool) {
    let cost = stored.cost >> 1;
    (Bound { cost, ..stored }, stored.cost & 1 == 1)
}

impl Worker<'_> {
    /// Puts the labels of `set` under `guess` into `self.labels`.
    #[inline]
    pub fn label(&mut self, set: &[u32], guess: u32) -> Result<(), Stopped> {
        let matrix = self.search.matrix;
        matrix.column(set, guess, &mut self.labeller, &mut self.labels);
        self.meter.spend(20 + set.len() * matrix.effort())
    }

    /// The cost of `set` if it is below `cutoff`, and otherwise a bound of at least `cutoff`.
    pub fn solve(
        &mut self,
        set: &[u32],
        limits: Limits<'_>,
        cutoff: Cost,
    ) -> Result<Bound, Stopped> {
        let known = self.static_bound(set, limits)?;
        self.raise(set, limits, known, cutoff, Effort::Full)
    }

    /// The first guess with which `set` costs `cost`, which is its optimum.
    pub fn optimal_guess(
        &mut self,
        set: &[u32],
        limits: Limits<'_>,
        cost: Cost,
    ) -> Result<u32, Stopped> {
        let limits = limits.for_size(set.len());
        if set.len() <= 2 {
            return Ok(set[0]);
        }
        if set.len() <= TRIES_OWN_SECRETS
            && let (bound, guess) = self.own_guess(set, limits)?
            && bound.exact
        {
            return Ok(guess);
        }
        let (_, guess) = self.best_guess(set, limits, cost..cost + 1)?;
        Ok(guess.expect("some guess attains a proven cost"))
    }

    /// A lower bound from the weights of `set`. A small set also tries its own secrets as guesses.
    fn static_bound(&mut self, set: &[u32], limits: Limits<'_>) -> Result<Bound, Stopped> {
        let bound = self.search.game.size_bound(set, limits);
        match bound.exact || set.len() > TRIES_OWN_SECRETS {
            true => Ok(bound),
            false => Ok(bound.and(self.own_guess(set, limits)?.0)),
        }
    }

    /// A lower bound for a small set. It is exact if one of the set's own secrets, which comes with
    /// it, leaves only singles and pairs and does as well as any other guess could.
    pub fn own_guess(&mut self, set: &[u32], limits: Limits<'_>) -> Result<(Bound, u32), Stopped> {
        let game = self.search.game;
        let outside = (limits.price(0) + limits.price(1)) * game.weight(set);
        let (mut best, mut best_guess) = (Bound::at_least(outside), set[0]);
        let beats = |cost, exact: bool, best: Bound| (cost, !exact) < (best.cost, !best.exact);
        for &guess in set {
            let mut cost = outside - limits.price(1) * game.weights[guess as usize];
            if !beats(cost, true, best) {
                break;
            }
            self.label(set, guess)?;
            let mut largest = 0;
            for (&secret, &label) in set.iter().zip(&self.labels) {
                let size = &mut self.sizes[label as usize];
                cost += Cost::from(*size > 0) * limits.price(2) * game.weights[secret as usize];
                *size += 1;
                largest = largest.max(*size);
            }
            (self.labels.iter()).for_each(|&label| self.sizes[label as usize] = 0);
            let exact = largest <= 2;
            if (largest == 1 || limits.guesses > 2) && beats(cost, exact, best) {
                (best, best_guess) = (Bound { cost, exact }, guess);
            }
        }
        Ok((best, best_guess))
    }

    /// Improves on the `known` bound of `set`, through the transposition table.
    pub fn raise(
        &mut self,
        set: &[u32],
        limits: Limits<'_>,
        known: Bound,
        cutoff: Cost,
        effort: Effort,
    ) -> Result<Bound, Stopped> {
        if known.settles(cutoff) {
            return Ok(known);
        }
        let (limits, table) = (limits.for_size(set.len()), &self.search.transpositions);
        let key = self.key(set, limits)?;
        let stored = key.as_ref().and_then(|key| table.get(key)).map(unpack);
        let known = stored.map_or(known, |(stored, _)| stored.and(known));
        let is_scanned = stored.is_some_and(|(_, is_scanned)| is_scanned);
        if known.settles(cutoff) || (is_scanned && effort < Effort::Full) {
            return Ok(known);
        }
        let mut bound = known.and(match effort {
            Effort::Full => self.best_guess(set, limits, known.cost..cutoff)?.0,
            _ => self.shallow_bound(set, limits, cutoff)?,
        });
        if limits.is_free() && bound.cost > 0 {
            bound = Bound::exactly(NEVER);
        }
        if let Some(key) = key {
            table.put(key, pack(bound, is_scanned || bound.cost < cutoff));
        }
        Ok(bound)
    }

    /// Records the optimum of `set`.
    pub fn remember(&mut self, set: &[u32], limits: Limits<'_>, cost: Cost) -> Result<(), Stopped> {
        if let Some(key) = self.key(set, limits.for_size(set.len()))? {
            (self.search.transpositions).put(key, pack(Bound::exactly(cost), true));
        }
        Ok(())
    }

    fn key(&mut self, set: &[u32], limits: Limits<'_>) -> Result<Option<Key>, Stopped> {
        self.meter.spend(200 + 8 * set.len())?;
        match &self.search.game.symmetric {
            Some(_) if set.len() < STORED_WITH_SYMMETRY => return Ok(None),
            Some((board, secrets)) => canonical_form(board, secrets, set, &mut self.image),
            None => {
                self.image.clear();
                self.image
                    .extend(set.iter().map(|&secret| u64::from(secret)));
            }
        }
        let shown = (self.search.hard).map_or(0, |hard| hard.shown(&self.played, set[0]));
        // A limit that binds is below the size of a set, 2²¹. There are fewer than 2¹² prices.
        let prices = if limits.is_free() {
            0
        } else {
            limits.prices.len() as u64
        };
        let query =
            u64::from(shown) << 34 | u64::from(limits.guesses.wrapping_add(1)) << 12 | prices;
        let table = &self.search.transpositions;
        Ok(Some(table.key(query, &self.image, &mut self.bytes)))
    }

    /// A lower bound from the parts of `set` under every guess, with no recursion. The lower the
    /// `cutoff`, beyond which it is not raised, the fewer secrets the scan must look at.
    fn shallow_bound(
        &mut self,
        set: &[u32],
        limits: Limits<'_>,
        cutoff: Cost,
    ) -> Result<Bound, Stopped> {
        let Some(least) = self.least_move(set, limits, cutoff)? else {
            return Ok(Bound::at_least(cutoff));
        };
        if least.bound.exact || set.len() > 4 * TRIES_OWN_SECRETS {
            return Ok(least.bound);
        }
        let cutoff = least.bound.cost + 1;
        let tried = self.try_guess(set, least.guess, limits, cutoff, Effort::Static)?;
        Ok(if tried.exact && tried.cost < cutoff {
            tried
        } else {
            least.bound
        })
    }

    /// Finds the best guess if its cost lies in `window`, as in alpha-beta search. The caller knows
    /// that no guess costs less than `window.start`.
    fn best_guess(
        &mut self,
        set: &[u32],
        mut limits: Limits<'_>,
        window: Range<Cost>,
    ) -> Result<(Bound, Option<u32>), Stopped> {
        let (mut cutoff, mut best) = (window.end, None);
        if self.search.budget.work() >= self.search.next_turn.load(Relaxed) {
            (self.search.give_way)(self.search);
        }
        // A high cutoff would let most guesses through the scan, so one good guess lowers it first.
        let weight = self.search.game.weight(set);
        let slack = limits.price(2) * (weight / 8 + 2 * weight / set.len() as Cost);
        if limits.is_free() || cutoff - window.start > slack + 1 {
            // The bounds on the parts vary with the memory budget, and must not choose the guess.
            let by_parts = Limits {
                prices: &[1],
                guesses: limits.guesses,
                spread: 1 << 24,
                branches: 1 << 24,
            };
            let Some(first) = self.least_move(set, by_parts, NEVER)? else {
                return Ok((Bound::exactly(NEVER), None));
            };
            let cost = self
                .try_guess(set, first.guess, limits, cutoff, Effort::Full)?
                .cost;
            if cost < cutoff {
                (cutoff, best) = (cost, Some(first.guess));
            }
        }
        if cutoff > window.start {
            for next in self.list_moves(set, &mut limits, cutoff)? {
                let cost = match next.bound.settles(cutoff) {
                    true => next.bound.cost,
                    false => {
                        self.try_guess(set, next.guess, limits, cutoff, Effort::Full)?
                            .cost
                    }
                };
                if cost < cutoff {
                    (cutoff, best) = (cost, Some(next.guess));
                    if cost <= window.start {
                        break;
                    }
                }
            }
        }
        Ok(match best {
            Some(_) => (Bound::exactly(cutoff), best),
            None => (Bound::at_least(cutoff), None),
        })
    }
}

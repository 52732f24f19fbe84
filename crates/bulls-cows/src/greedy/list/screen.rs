//! Lower bounds on the costs of 32 guesses at once, with one guess in each byte of a vector.
//!
//! A secret's *rank* is the number of earlier secrets that give the same reply. The members of a
//! part of k have the ranks 0 to k − 1, so every built-in measure follows from the ranks, and no
//! histogram is needed:
//!
//! ```text
//! replies  7 3 7 7 3    parts of 3 and 2
//! ranks    0 0 1 2 1    Σ k·log₂ k = Σ Δ(rank), where Δ(r) = (r+1)·log₂(r+1) − r·log₂ r
//!                       Σ k² = 5 + 2·Σ rank;  parts = the ranks of 0;  largest = 1 + max rank
//! ```
//!
//! That takes n²/2 comparisons for n secrets, 32 guesses to an instruction. Most nodes of a tree
//! have so few secrets that this beats counting.

use fearless_simd::prelude::*;
use fearless_simd::{u8x16, u8x32, u16x16};

use crate::greedy::Strategy;
use crate::kernel::rows::{BLOCK, Rows, transpose};
use crate::rules::weighted_log;

/// The guesses that are screened together.
pub(super) const GROUP: usize = 32;

/// The units of an entropy's cost in one bit. Δ(60) still fits a byte.
const UNITS: f64 = 32.0;

/// The secrets whose ranks are counted in one pass over those before them.
const STRIDE: usize = 4;

#[derive(Clone, Copy)]
pub(super) struct Screen {
    strategy: Strategy,
    /// Δ, rounded down, of the ranks 0, 1, 2, … and of the ranks 0, 4, 8, ….
    steps: [[u8; 16]; 2],
}

/// One thread's memory: the replies by guess, and by secret.
#[derive(Default)]
pub(super) struct ScreenScratch {
    rows: Vec<[u8; BLOCK]>,
    columns: Vec<[u8; GROUP]>,
}

impl Screen {
    /// A rank must fit a byte.
    pub const MOST_SECRETS: usize = 256;

    pub fn new(strategy: Strategy) -> Self {
        let step = |rank: usize| weighted_log(rank as u32 + 1) - weighted_log(rank as u32);
        let table = |gap: usize| std::array::from_fn(|at| (step(gap * at) * UNITS) as u8);
        Self {
            strategy,
            steps: [table(1), table(4)],
        }
    }

    /// A guess whose cost on `secrets` secrets is this or more has no merit above `bar`.
    pub fn limit(&self, secrets: usize, bar: f64) -> u16 {
        let count = secrets as f64;
        let cost = match self.strategy {
            Strategy::Minimax => -bar - 1.0,
            Strategy::Parts => count - bar,
            Strategy::Expected => (-bar - count) / 2.0,
            Strategy::Entropy | Strategy::Structural | Strategy::First => {
                (count.log2() - bar) * count * UNITS
            }
        };
        // The margin keeps a rounding error from letting every tie through.
        (cost - 1e-9).ceil() as u16
    }

    /// For each of at most [`GROUP`] guesses, no more than its cost. `None` if all reach `limit`.
    #[inline(always)]
    pub fn costs<S: Simd>(
        &self,
        simd: S,
        rows: &Rows<u8>,
        guesses: &[u32],
        limit: u16,
        scratch: &mut ScreenScratch,
    ) -> Option<[u16; GROUP]> {
        let secrets = rows.secrets().len();
        let columns = scratch.fill(simd, rows, guesses);
        let (zero, limit) = (u8x32::splat(simd, 0), u16x16::splat(simd, limit));
        let mut costs = [u16x16::splat(simd, 0); 2];
        for start in (0..secrets).step_by(STRIDE) {
            let (earlier, later) = columns.split_at(start);
            let (mut own, mut ranks) = ([zero; STRIDE], [zero; STRIDE]);
            for at in 0..STRIDE {
                own[at] = u8x32::load_array_ref(simd, &later[at]);
                for before in 0..at {
                    ranks[at] = count_equal(ranks[at], own[at], own[before]);
                }
            }
            for column in earlier {
                let other = u8x32::load_array_ref(simd, column);
                for at in 0..STRIDE {
                    ranks[at] = count_equal(ranks[at], own[at], other);
                }
            }
            for (at, &rank) in ranks.iter().enumerate() {
                if start + at < secrets {
                    self.charge(simd, rank, &mut costs);
                }
            }
            if !costs[0].min(costs[1]).simd_lt(limit).any_true() {
                return None;
            }
        }
        Some(costs[0].combine(costs[1]).to_array())
    }

    #[inline(always)]
    fn charge<S: Simd>(&self, simd: S, rank: u8x32<S>, costs: &mut [u16x16<S>; 2]) {
        let cost = match self.strategy {
            Strategy::Minimax | Strategy::Expected => rank,
            Strategy::Parts => rank.min(1),
            Strategy::Entropy | Strategy::Structural | Strategy::First => {
                let fine = u8x32::block_splat(u8x16::load_array_ref(simd, &self.steps[0]));
                let coarse = u8x32::block_splat(u8x16::load_array_ref(simd, &self.steps[1]));
                let fine = fine.swizzle_dyn_within_blocks(rank.min(15));
                fine.max(coarse.swizzle_dyn_within_blocks((rank >> 2).min(15)))
            }
        };
        let (low, high) = cost.widen();
        *costs = match self.strategy {
            Strategy::Minimax => [costs[0].max(low), costs[1].max(high)],
            _ => [costs[0] + low, costs[1] + high],
        };
    }
}

/// Adds 1 to `counts` in the lanes where `a` and `b` agree.
#[inline(always)]
pub(super) fn count_equal<S: Simd>(counts: u8x32<S>, a: u8x32<S>, b: u8x32<S>) -> u8x32<S> {
    counts - a.simd_eq(b).to_vector().bitcast::<u8x32<S>>()
}

impl ScreenScratch {
    /// The replies, with a column for each secret and padding to a multiple of 16. Lanes past the
    /// last guess repeat it.
    #[inline(always)]
    fn fill<S: Simd>(&mut self, simd: S, rows: &Rows<u8>, guesses: &[u32]) -> &[[u8; GROUP]] {
        let secrets = rows.secrets().len();
        let width = secrets.div_ceil(BLOCK);
        self.rows.resize(GROUP * width, [0; BLOCK]);
        self.columns
            .resize(secrets.next_multiple_of(16), [0; GROUP]);
        for (&guess, row) in guesses.iter().zip(self.rows.chunks_exact_mut(width)) {
            rows.write_row(guess, row);
        }
        let (replies, last) = (self.rows.as_flattened(), guesses.len() - 1);
        for (columns, left) in self.columns.chunks_exact_mut(16).zip((0..).step_by(16)) {
            for top in [0, 16] {
                let mut square = [u8x16::splat(simd, 0); 16];
                for (at, vector) in square.iter_mut().enumerate() {
                    let start = last.min(top + at) * width * BLOCK + left;
                    *vector = u8x16::from_slice(simd, &replies[start..][..16]);
                }
                for (column, vector) in columns.iter_mut().zip(transpose(square)) {
                    vector.store_slice(&mut column[top..][..16]);
                }
            }
        }
        &self.columns
    }
}

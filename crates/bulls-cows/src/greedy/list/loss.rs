//! Rules out a guess on weighted secrets, without a logarithm and mostly after a few of them.
//!
//! A guess that tells all secrets apart has the highest entropy. When a secret of weight w falls
//! into a part that already weighs r·w, the loss is w·((r+1)·log₂(r+1) − r·log₂ r), over the total
//! weight. Losses only add up, so with the heaviest secrets first, a poor guess is soon known.

use std::sync::LazyLock;

use crate::kernel::rows::Lane;

/// A ratio is known by its float's exponent and the first five bits of its mantissa.
const SHIFT: u32 = 47;
const ONE: u64 = 1f64.to_bits() >> SHIFT;

/// The loss for each unit of weight: 0, and then for the ratios from 1 to 2⁴⁸, rounded down.
static LOSSES: LazyLock<Vec<f64>> = LazyLock::new(|| {
    let loss = |key: u64| {
        let ratio = f64::from_bits(key << SHIFT);
        (ratio.ln_1p() + ratio * ratio.recip().ln_1p()) / 2f64.ln() * (1.0 - 1e-6)
    };
    let ratios = ONE..=ONE + (48 << (52 - SHIFT));
    [0.0].into_iter().chain(ratios.map(loss)).collect()
});

/// The secrets' weights, heaviest first, each with its reciprocal.
#[derive(Default)]
pub(super) struct Losses {
    weights: Vec<(f64, f64)>,
    total: f64,
}

impl Losses {
    /// With more ids than this, the sums by id do not stay in a cache.
    pub const MOST_IDS: usize = 1 << 16;

    pub fn fill(&mut self, weights: &[u64]) {
        // A little too large, so that a ratio of exactly 1 is not rounded to below it.
        let pair = |&weight: &u64| (weight as f64, (1.0 + 1e-12) / weight as f64);
        self.weights.clear();
        self.weights.extend(weights.iter().map(pair));
        self.total = weights.iter().sum::<u64>() as f64;
    }

    /// Whether the replies in `row` surely lose more than `bits`. `sums` is by id, and stays all 0.
    #[inline(never)]
    pub fn exceed<T: Lane>(&self, row: &[T], bits: f64, sums: &mut [f64]) -> bool {
        let (table, mut allowance) = (&LOSSES[..], bits * self.total);
        let mut seen = row;
        for (at, (&id, &(weight, reciprocal))) in row.iter().zip(&self.weights).enumerate() {
            let sum = &mut sums[id.into() as usize];
            let key = (*sum * reciprocal).to_bits() >> SHIFT;
            allowance -= weight * table[key.saturating_sub(ONE - 1) as usize];
            *sum += weight;
            if allowance < 0.0 {
                seen = &row[..=at];
                break;
            }
        }
        seen.iter().for_each(|&id| sums[id.into() as usize] = 0.0);
        allowance < 0.0
    }
}

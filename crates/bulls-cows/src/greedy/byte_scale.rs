//! Costs on a small set as estimates that fit a byte.
//!
//! A candidate's *step* is what it adds to the cost of its part, by its rank there. An estimate sums
//! the steps, each less the first and rounded, so a perfect split has the estimate 0. For entropy,
//! in quarters of a bit, the steps are 0, 8, 11, 13, …: a pair gives 8 and a triple 19.
//!
//! An estimate may be a little high or low. What makes it safe is [`ByteScale::limit`], which knows
//! the least exact cost of any partition with a given estimate.

use super::cost::even_split;
use crate::kernel::{ByteCosts, FEW};
use crate::rules::MAX_LENGTH;

#[derive(Default)]
pub(super) struct ByteScale {
    /// By rank: the exact steps, and their estimates.
    exact_steps: [u64; FEW],
    pub steps: ByteCosts,
    /// By the symbols that a class shares, then by its size: the estimate of an even split. A class
    /// past the length of a code has 0. The second table goes by the size beyond 15, and is joined
    /// to the first.
    pub bounds: [[ByteCosts; 2]; MAX_LENGTH + 1],
    /// A unit is 2^`shift` of an exact cost's.
    shift: u32,
    /// By estimate: the least that a partition with just that estimate costs beyond a perfect one.
    least: Vec<u64>,
    /// By such a cost in whole units: the highest estimate of a partition that costs no more.
    highest: Vec<u8>,
}

impl ByteScale {
    /// `parts` holds the cost of a part by its size. `handicap` is a whole number of units.
    pub fn new(parts: &[u64], handicap: u64, by_maximum: bool, shift: u32, length: usize) -> Self {
        let exact_steps: [u64; FEW] =
            std::array::from_fn(|rank| parts[rank + 1] - if by_maximum { 0 } else { parts[rank] });
        let excess =
            |size: usize| parts[size] - if by_maximum { 1 } else { size as u64 } * parts[1];
        // Whole parts are rounded, so that errors do not add up. The steps must never fall, or an
        // even split would not be the cheapest.
        let (mut steps, mut sum) = ([0; 16], 0);
        for rank in 1..16 {
            let rounded = (excess(rank + 1) + (1 << shift) / 2) >> shift;
            steps[rank] = steps[rank - 1].max(rounded.saturating_sub(sum));
            sum += if by_maximum { 0 } else { steps[rank] };
        }
        let step = |rank: u32| steps[rank.min(15) as usize];
        let join = |a: u64, b: u64| if by_maximum { a.max(b) } else { a + b };
        let part = |size: u32| (0..size).map(step).fold(0, join);
        let class = |shared: usize, size: u32| match shared {
            _ if shared > length => 0,
            _ if shared == length && size == 0 => handicap >> shift,
            _ => (even_split(length, shared, size).into_iter())
                .flat_map(|(count, size)| std::iter::repeat_n(part(size), count as usize))
                .fold(0, join),
        };
        let table = |entry: &dyn Fn(u32) -> u64| ByteCosts {
            table: std::array::from_fn(|at| entry(at as u32).min(255) as u8),
            by_maximum,
        };

        // A knapsack, whose items are the parts and the handicap. Without rounding, it is not needed.
        let mut least = Vec::from_iter(0..256);
        if shift > 0 {
            least[1..].fill(u64::MAX);
            let items = (2..=FEW).map(|size| (part(size as u32), excess(size)));
            for (estimate, cost) in items.chain([(handicap >> shift, handicap)]) {
                for before in 0..255 {
                    let after = (before + estimate as usize).min(255);
                    least[after] = least[after].min(least[before].saturating_add(cost));
                }
            }
        }
        let mut highest = vec![0; 256];
        for (estimate, &cost) in least
            .iter()
            .enumerate()
            .filter(|&(_, &cost)| cost < u64::MAX)
        {
            highest[(cost >> shift).min(255) as usize..].fill(estimate as u8);
        }
        highest[255] = u8::MAX;
        Self {
            exact_steps,
            steps: table(&step),
            bounds: std::array::from_fn(|shared| {
                let counted = if by_maximum { 0 } else { class(shared, 15) };
                let beyond = |more| (class(shared, 15 + more) - counted) * u64::from(more > 0);
                [table(&|size| class(shared, size)), table(&beyond)]
            }),
            shift,
            least,
            highest,
        }
    }

    /// The highest estimate of a partition that costs less than `cutoff`, where a perfect one costs
    /// `perfect`. `None` if there is none.
    #[inline(always)]
    pub fn limit(&self, cutoff: u64, perfect: u64) -> Option<u8> {
        let excess = cutoff.checked_sub(perfect + 1)?;
        let limit = self.highest[(excess >> self.shift).min(255) as usize];
        Some(limit - u8::from(self.least[usize::from(limit)] > excess))
    }

    /// What a class is sure to add to an estimate that is a sum.
    #[inline(always)]
    pub fn bound(&self, shared: usize, size: usize) -> u8 {
        let [first, beyond] = &self.bounds[shared];
        first.table[size.min(15)].saturating_add(beyond.table[size.saturating_sub(15).min(15)])
    }

    /// What a candidate adds to the exact cost if `rank` others came before it in its part.
    #[inline(always)]
    pub fn exact_step(&self, rank: u8) -> u64 {
        self.exact_steps[usize::from(rank) % FEW]
    }
}

//! Lower bounds for 64 guesses at once, which leave few guesses to be looked at one by one.
//!
//! Each lane of a vector is one guess. A secret *collides* if a heavier one gives the same reply:
//! it cannot be found by the next guess, and so pays for one more. Say that four secrets answer a
//! guess with 7, 3, 7 and 7. Then there are two parts, the last two secrets collide, and the bound
//! is `4 + 4 + 2` guesses. There are three ways to count:
//!
//! | [`Kernel`] | Work for a block | Serves |
//! |---|---|---|
//! | `Pairs` compares every two rows, and gives up a block once all its guesses are too costly | `n²` | small sets, and low cutoffs |
//! | `Sizes` counts each reply, and so also sees the parts that two more guesses cannot finish | `n × replies` | games with few replies |
//! | `Marks` marks each reply in a table, lane by lane | `64 n` | large sets |

use fearless_simd::prelude::*;
use fearless_simd::u8x64;

use super::matrix::{BLOCK, Line, RARE, Table};
use crate::kernel::matrix::lookup;
use crate::kernel::ones;
use crate::optimal::bounds::Cost;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kernel {
    /// A lane's `collisions` is the sum of the charges of the secrets that collide. It looks at no
    /// more secrets than have a charge, at most 255.
    Pairs,
    /// A lane's `collisions` is what its parts lack of `most_parts`. Its `excess` is the number of
    /// secrets that have `filled` before them in their part. At most 255 secrets.
    Sizes { most_parts: u8, filled: u8 },
    /// A lane's `found` is the sum of the charges of the secrets that do not collide, and what that
    /// lacks of `total` counts as its collisions. No label is [`RARE`].
    Marks { total: Cost },
}

/// What the counts of a lane must be for its bound to be below a cutoff.
#[derive(Clone, Copy)]
struct Threshold {
    most_collisions: u8,
    /// By the number of collisions.
    excess_below: [u8; 16],
    least_found: u16,
}

/// One set's scan. The bound of a lane is `base + collisions × per_collision + excess × per_excess`,
/// less the `discount` if its guess is one of the set's own secrets.
pub(super) struct Scan {
    pub kernel: Kernel,
    pub base: Cost,
    pub per_collision: Cost,
    pub per_excess: Cost,
    pub discount: Cost,
    /// Each secret's weight, in the unit of `per_collision` and rounded so as to lower the bound.
    pub charges: Vec<u8>,
    /// The greatest spread so far, if the kernel counts parts and no block was skipped.
    pub widest: Option<u32>,
    /// For blocks without and with an own secret. `None` if no lane can survive.
    thresholds: [Option<Threshold>; 2],
    collisions: Line,
    excess: Line,
    found: [u16; BLOCK],
    scratch: Vec<Line>,
}

impl Default for Scan {
    fn default() -> Self {
        Self {
            kernel: Kernel::Pairs,
            base: 0,
            per_collision: 0,
            per_excess: 0,
            discount: 0,
            charges: Vec::new(),
            widest: None,
            thresholds: [None; 2],
            collisions: Line::ZERO,
            excess: Line::ZERO,
            found: [0; BLOCK],
            scratch: vec![Line::ZERO; 256],
        }
    }
}

/// The greatest count, up to 255, whose price is below `room`, which is positive.
fn affordable(room: Cost, price: Cost) -> u8 {
    (room - 1)
        .checked_div(price)
        .map_or(255, |count| count.min(255) as u8)
}

impl Scan {
    /// From here on, a lane whose bound is not below `cutoff` need not survive.
    pub fn set_cutoff(&mut self, cutoff: Cost, may_collide: bool) {
        self.thresholds = [0, self.discount].map(|discount| {
            let room = (cutoff + discount).checked_sub(self.base)?;
            (room > 0).then(|| self.threshold(room, may_collide))
        });
    }

    fn threshold(&self, room: Cost, may_collide: bool) -> Threshold {
        let mut threshold = Threshold {
            most_collisions: affordable(room, self.per_collision) * u8::from(may_collide),
            excess_below: [0; 16],
            least_found: 0,
        };
        match self.kernel {
            Kernel::Pairs => {}
            Kernel::Sizes { .. } => {
                for (below, collisions) in threshold.excess_below.iter_mut().zip(0..) {
                    *below = match room.saturating_sub(collisions * self.per_collision) {
                        0 => 0,
                        left => affordable(left, self.per_excess).saturating_add(1),
                    };
                }
            }
            Kernel::Marks { total } => {
                let most = (room - 1).checked_div(self.per_collision).unwrap_or(total);
                threshold.least_found = total.saturating_sub(most).min(u16::MAX.into()) as u16;
            }
        }
        threshold
    }

    /// The bound of a lane that survived in the last block.
    #[inline]
    pub fn bound(&self, lane: usize, is_own: bool) -> Cost {
        let collisions = match self.kernel {
            Kernel::Marks { total } => total.saturating_sub(self.found[lane].into()),
            _ => self.collisions.0[lane].into(),
        };
        let excess = Cost::from(self.excess.0[lane]) * self.per_excess;
        self.base + collisions * self.per_collision + excess - Cost::from(is_own) * self.discount
    }

    /// The first block from `from` on in which some legal lanes survive, and those lanes.
    /// Each of `starts` is the first line of a secret's row.
    #[inline(always)]
    pub fn next_survivors<S: Simd>(
        &mut self,
        simd: S,
        table: &Table,
        starts: &[usize],
        [legal, own]: [&[u64]; 2],
        from: usize,
    ) -> Option<(usize, u64)> {
        for (block, (&legal, &own)) in legal.iter().zip(own).enumerate().skip(from) {
            if legal == 0 {
                continue;
            }
            let Some(limit) = self.thresholds[usize::from(own != 0)] else {
                self.widest = None;
                continue;
            };
            let (lines, labels) = (&table.lines[block..], table.labels);
            let alive = match self.kernel {
                Kernel::Pairs => self.pairs(simd, lines, starts, labels > 255, limit, legal),
                Kernel::Sizes { most_parts, filled } => {
                    let counts = (most_parts, filled);
                    let (alive, widest) = self.sizes(simd, lines, starts, labels, counts, limit);
                    let spread = |lane: u8| most_parts + 1 - self.collisions.0[usize::from(lane)];
                    let widest = ones(own).map(spread).fold(widest, u8::max);
                    self.widest = self.widest.map(|old| old.max(widest.into()));
                    alive
                }
                Kernel::Marks { .. } => self.marks(lines, starts, labels, limit),
            };
            if alive & legal != 0 {
                return Some((block, alive & legal));
            }
        }
        None
    }

    #[inline(always)]
    fn pairs<S: Simd>(
        &mut self,
        simd: S,
        lines: &[Line],
        starts: &[usize],
        has_rare: bool,
        limit: Threshold,
        mut alive: u64,
    ) -> u64 {
        let zero = u8x64::splat(simd, 0);
        let most = u8x64::splat(simd, limit.most_collisions);
        let starts = &starts[..self.charges.len()];
        let (earlier, charges) = (
            &mut self.scratch[..starts.len()],
            &self.charges[..starts.len()],
        );
        let mut sum = zero;
        // Two rows at a time share the loads of the earlier ones.
        let mut row = starts.len() % 2;
        earlier[0] = lines[starts[0]];
        while row + 1 < starts.len() {
            let first = u8x64::from_slice(simd, &lines[starts[row]].0);
            let second = u8x64::from_slice(simd, &lines[starts[row + 1]].0);
            let (mut first_hits, mut second_hits) = (zero.simd_gt(zero), second.simd_eq(first));
            for line in &earlier[..row] {
                let line = u8x64::from_slice(simd, &line.0);
                first_hits |= first.simd_eq(line);
                second_hits |= second.simd_eq(line);
            }
            if has_rare {
                first_hits &= !first.simd_eq(RARE);
                second_hits &= !second.simd_eq(RARE);
            }
            sum = sum.saturating_add(first_hits.select(u8x64::splat(simd, charges[row]), zero));
            sum =
                sum.saturating_add(second_hits.select(u8x64::splat(simd, charges[row + 1]), zero));
            alive &= sum.min(most).simd_eq(sum).to_bitmask();
            if alive == 0 {
                return 0;
            }
            first.store_slice(&mut earlier[row].0);
            second.store_slice(&mut earlier[row + 1].0);
            row += 2;
        }
        sum.store_slice(&mut self.collisions.0);
        alive
    }

    /// Also gives the most parts of any lane.
    #[inline(always)]
    fn sizes<S: Simd>(
        &mut self,
        simd: S,
        lines: &[Line],
        starts: &[usize],
        labels: usize,
        (most_parts, filled): (u8, u8),
        limit: Threshold,
    ) -> (u64, u8) {
        /// How many labels one pass over the rows counts: two in each of seven bytes.
        const GROUP: usize = 14;
        let lanes = S::u8s::LEN;
        let (zero, one) = (S::u8s::splat(simd, 0), S::u8s::splat(simd, 1));
        let mut nibbles = [zero; GROUP / 2];
        for (pair, nibbles) in nibbles.iter_mut().enumerate() {
            *nibbles = lookup(simd, (0x1001_u128 << (16 * pair)).to_le_bytes());
        }
        let (mut alive, mut widest) = (0, zero);
        for left in (0..BLOCK).step_by(lanes) {
            let (mut parts, mut excess) = (zero, zero);
            for first in (0..labels).step_by(GROUP) {
                let mut sizes = [zero; GROUP];
                // Four bits count to fifteen.
                for run in starts.chunks(15) {
                    let mut counts = [zero; GROUP / 2];
                    for &start in run {
                        let line = S::u8s::from_slice(simd, &lines[start].0[left..][..lanes]);
                        let line = (line - first as u8).min(GROUP as u8);
                        for pair in 0..GROUP / 2 {
                            counts[pair] += nibbles[pair].swizzle_dyn_within_blocks(line);
                        }
                    }
                    for pair in 0..GROUP / 2 {
                        sizes[2 * pair] += counts[pair] & 15;
                        sizes[2 * pair + 1] += counts[pair] >> 4;
                    }
                }
                for size in sizes {
                    parts += size.min(one);
                    excess += size.saturating_sub(filled);
                }
            }
            widest = widest.max(parts);
            let collisions = S::u8s::splat(simd, most_parts).saturating_sub(parts);
            let below =
                lookup(simd, limit.excess_below).swizzle_dyn_within_blocks(collisions.min(15));
            let survive = below.simd_gt(excess) & !collisions.simd_gt(limit.most_collisions);
            alive |= survive.to_bitmask() << left;
            collisions.store_slice(&mut self.collisions.0[left..][..lanes]);
            excess.store_slice(&mut self.excess.0[left..][..lanes]);
        }
        (alive, widest.reduce_max())
    }

    #[inline(always)]
    fn marks(&mut self, lines: &[Line], starts: &[usize], labels: usize, limit: Threshold) -> u64 {
        let marks: &mut [Line; 256] = (&mut self.scratch[..]).try_into().expect("a line a label");
        marks[..labels].fill(Line::ZERO);
        // The heaviest secret of a part marks it last.
        for (&start, &charge) in starts.iter().zip(&self.charges).rev() {
            for (lane, &label) in lines[start].0.iter().enumerate() {
                marks[usize::from(label)].0[lane] = charge;
            }
        }
        let mut found = [0u16; BLOCK];
        for line in &marks[..labels] {
            for (found, &charge) in found.iter_mut().zip(&line.0) {
                *found += u16::from(charge);
            }
        }
        self.found = found;
        let survives = |&found: &u16| u64::from(found >= limit.least_found);
        found
            .iter()
            .rfold(0, |alive, found| alive << 1 | survives(found))
    }
}

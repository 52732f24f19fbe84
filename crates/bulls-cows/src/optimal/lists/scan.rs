//! Lower bounds for 64 guesses at once, which leave few guesses to be looked at one by one.
//!
//! Each lane of a vector is one guess. A secret *collides* if a heavier one gives the same reply:
//! it cannot be found by the next guess, and so pays for one more. Say that four secrets answer a
//! guess with 7, 3, 7 and 7. Then there are two parts, the last two secrets collide, and the bound
//! is `4 + 4 + 2` guesses. There are three ways to count:
//!
//! | [`Kernel`] | Work for a block | Serves |
//! |---|---|---|
//! | `Pairs` compares every two rows, and gives up a block once all its guesses are too costly | `n²` | small sets, and weights |
//! | `Sizes` counts each reply, and so also sees the parts that two more guesses cannot finish | `n × replies` | games with few replies |
//! | `Marks` marks each reply in a table, lane by lane | `64 n` | large sets |

use fearless_simd::prelude::*;
use fearless_simd::u8x64;

use super::matrix::{BLOCK, Line, RARE, Table};
use crate::kernel::matrix::lookup;
use crate::optimal::bounds::Cost;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kernel {
    /// A lane's `collisions` is the sum of the charges of the secrets that collide.
    Pairs,
    /// A lane's `collisions` is what its parts lack of [`Scan::most_parts`]. Its `excess` is the
    /// number of secrets that have `filled` before them in their part. At most 255 secrets.
    Sizes { filled: u8 },
    /// `collisions` is as for `Sizes`. No label is [`RARE`].
    Marks,
}

/// One set's scan. The bound of a lane is `base + collisions × per_collision + excess × per_excess`.
pub(super) struct Scan {
    pub kernel: Kernel,
    pub base: Cost,
    pub per_collision: Cost,
    pub per_excess: Cost,
    /// No guess has more parts.
    pub most_parts: u8,
    /// Each secret's weight, in the unit of `per_collision` and rounded down.
    pub charges: Vec<u8>,
    /// A lane survives with at most this many collisions,
    most_collisions: u8,
    /// and an excess below the entry for its collisions.
    excess_below: [u8; 16],
    /// The most parts that `Sizes` has seen.
    pub widest: u8,
    collisions: Line,
    excess: Line,
    scratch: Vec<Line>,
}

impl Default for Scan {
    fn default() -> Self {
        Self {
            kernel: Kernel::Pairs,
            base: 0,
            per_collision: 0,
            per_excess: 0,
            most_parts: 0,
            charges: Vec::new(),
            most_collisions: 0,
            excess_below: [0; 16],
            widest: 0,
            collisions: Line::ZERO,
            excess: Line::ZERO,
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
    /// From here on, only lanes with a bound below `cutoff` survive. It must be above the base.
    pub fn set_cutoff(&mut self, cutoff: Cost, may_collide: bool) {
        let room = cutoff - self.base;
        self.most_collisions = affordable(room, self.per_collision) * u8::from(may_collide);
        if let Kernel::Sizes { .. } = self.kernel {
            for (below, collisions) in self.excess_below.iter_mut().zip(0..) {
                *below = match room.saturating_sub(collisions * self.per_collision) {
                    0 => 0,
                    left => affordable(left, self.per_excess).saturating_add(1),
                };
            }
        }
    }

    /// The bound of a lane that survived in the last block.
    #[inline]
    pub fn bound(&self, lane: usize) -> Cost {
        self.base
            + Cost::from(self.collisions.0[lane]) * self.per_collision
            + Cost::from(self.excess.0[lane]) * self.per_excess
    }

    /// The first block from `from` on in which some of the `legal` lanes survive, and those lanes.
    /// Each of `starts` is the first line of a secret's row.
    #[inline(always)]
    pub fn next_survivors<S: Simd>(
        &mut self,
        simd: S,
        table: &Table,
        starts: &[usize],
        legal: &[u64],
        from: usize,
    ) -> Option<(usize, u64)> {
        for (block, &legal) in legal.iter().enumerate().skip(from) {
            if legal == 0 {
                continue;
            }
            let lines = &table.lines[block..];
            let alive = match self.kernel {
                Kernel::Pairs => self.pairs(simd, lines, starts, table.labels > 255, legal),
                Kernel::Sizes { filled } => self.sizes(simd, lines, starts, table.labels, filled),
                Kernel::Marks => self.marks(simd, lines, starts, table.labels),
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
        mut alive: u64,
    ) -> u64 {
        let zero = u8x64::splat(simd, 0);
        let most = u8x64::splat(simd, self.most_collisions);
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

    #[inline(always)]
    fn sizes<S: Simd>(
        &mut self,
        simd: S,
        lines: &[Line],
        starts: &[usize],
        labels: usize,
        filled: u8,
    ) -> u64 {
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
            let collisions = S::u8s::splat(simd, self.most_parts).saturating_sub(parts);
            let below =
                lookup(simd, self.excess_below).swizzle_dyn_within_blocks(collisions.min(15));
            let survive = below.simd_gt(excess) & !collisions.simd_gt(self.most_collisions);
            alive |= survive.to_bitmask() << left;
            collisions.store_slice(&mut self.collisions.0[left..][..lanes]);
            excess.store_slice(&mut self.excess.0[left..][..lanes]);
        }
        self.widest = self.widest.max(widest.reduce_max());
        alive
    }

    #[inline(always)]
    fn marks<S: Simd>(&mut self, simd: S, lines: &[Line], starts: &[usize], labels: usize) -> u64 {
        let marks: &mut [Line; 256] = (&mut self.scratch[..]).try_into().expect("a line a label");
        marks[..labels].fill(Line::ZERO);
        for &start in starts {
            for (lane, &label) in lines[start].0.iter().enumerate() {
                marks[usize::from(label)].0[lane] = 1;
            }
        }
        let mut parts = u8x64::splat(simd, 0);
        for line in &marks[..labels] {
            parts += u8x64::from_slice(simd, &line.0);
        }
        let collisions = u8x64::splat(simd, self.most_parts).saturating_sub(parts);
        collisions.store_slice(&mut self.collisions.0);
        (!collisions.simd_gt(self.most_collisions)).to_bitmask()
    }
}

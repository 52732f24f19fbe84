//! Lower bounds for all guesses at once, from the rows of the reply matrix.
//!
//! Each lane of a vector is one guess. A byte shuffle maps its reply number to a bit, to count the
//! parts, or to a four-bit counter, to count their sizes. Say that three secrets answer one guess
//! with 2, 0 and 2, where 0 is the win and so gets two bits:
//!
//! ```text
//! parts:  0b1000 | 0b0011 | 0b1000 = 0b1011          3 bits set: the spread
//! sizes:  replies 0 and 1 share a byte: 0x00 + 0x01 + 0x00 = 0x01
//!         replies 2 and 3 the next:     0x01 + 0x00 + 0x01 = 0x02
//! ```
//!
//! To fit a byte, a bound is stored as a *penalty*: its excess over `3n − (replies + 1)`, the bound
//! of a guess with every reply. Each missing unit of spread adds 1. So does each secret beyond the
//! number that two more guesses can find in its part. The sum saturates, which only weakens it.

use fearless_simd::prelude::*;

use super::bounds::SearchLimits;

use crate::kernel::matrix::lookup;
use crate::kernel::ones;

/// Rows are padded to a multiple of this: two of the widest vectors.
pub(super) const BLOCK: usize = 128;

/// The penalty of a guess that leaves a part too large for the guesses that are left.
pub(super) const HOPELESS: u8 = u8::MAX;

/// How many replies one pass over the rows tells apart.
const GROUP: usize = 14;

/// The replies of some secrets to a run of guesses.
#[derive(Clone, Copy)]
pub(super) struct Rows<'a> {
    pub bytes: &'a [u8],
    pub stride: usize,
    pub rows: &'a [u32],
    /// Every byte is below this.
    pub numbers: usize,
}

/// The least penalty and the greatest spread among the guesses of a scan.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Summary {
    pub penalty: u8,
    pub spread: u8,
}

/// Writes each guess's penalty. Without `sizes`, only the missing spread is counted.
/// There are at most 255 rows.
#[inline(always)]
pub(super) fn scan<S: Simd>(
    simd: S,
    rows: Rows<'_>,
    limits: SearchLimits,
    sizes: bool,
    out: &mut [u8],
) -> Summary {
    match (sizes, rows.numbers > GROUP) {
        (false, false) => count_parts::<S, false>(simd, rows, limits, out),
        (false, true) => count_parts::<S, true>(simd, rows, limits, out),
        (true, false) => weigh_parts::<S, false>(simd, rows, limits, out),
        (true, true) => weigh_parts::<S, true>(simd, rows, limits, out),
    }
}

/// Lists the guesses that have `penalty`, and gives the next penalty above it that any has.
#[inline(always)]
pub(super) fn find<S: Simd>(simd: S, penalties: &[u8], penalty: u8, out: &mut Vec<u32>) -> u8 {
    let lanes = S::u8s::LEN;
    let hopeless = S::u8s::splat(simd, HOPELESS);
    let mut next = hopeless;
    for (block, penalties) in penalties.chunks_exact(lanes).enumerate() {
        let penalties = S::u8s::from_slice(simd, penalties);
        next = next.min(penalties.simd_gt(penalty).select(penalties, hopeless));
        for lane in ones(penalties.simd_eq(penalty).to_bitmask()) {
            out.push((block * lanes) as u32 + u32::from(lane));
        }
    }
    next.reduce_min()
}

/// Numbers the replies of one group from 0, and gives all others the number after the last.
#[inline(always)]
fn in_group<S: Simd, const WIDE: bool>(replies: S::u8s, first: usize) -> S::u8s {
    if WIDE {
        (replies - first as u8).min(GROUP as u8)
    } else {
        replies
    }
}

#[inline(always)]
fn count_parts<S: Simd, const WIDE: bool>(
    simd: S,
    rows: Rows<'_>,
    limits: SearchLimits,
    out: &mut [u8],
) -> Summary {
    let lanes = S::u8s::LEN;
    let zero = S::u8s::splat(simd, 0);
    let low = |win| [win, 4, 8, 16, 32, 64, 128, 0, 0, 0, 0, 0, 0, 0, 0, 0];
    let (with_win, without_win) = (lookup(simd, low(3)), lookup(simd, low(1)));
    let high = lookup(simd, [0, 0, 0, 0, 0, 0, 0, 1, 2, 4, 8, 16, 32, 64, 0, 0]);
    let full = S::u8s::splat(simd, limits.replies as u8 + 1);
    let mut widest = zero;
    for (block, out) in out.chunks_exact_mut(2 * lanes).enumerate() {
        let bytes = &rows.bytes[block * 2 * lanes..];
        let mut spreads = [zero; 2];
        for first in (0..if WIDE { rows.numbers } else { 1 }).step_by(GROUP) {
            let low = if first == 0 { with_win } else { without_win };
            let mut seen = [[zero; 2]; 2];
            for &row in rows.rows {
                let pair = &bytes[row as usize * rows.stride..][..2 * lanes];
                for half in 0..2 {
                    let replies = S::u8s::from_slice(simd, &pair[half * lanes..][..lanes]);
                    let replies = in_group::<S, WIDE>(replies, first);
                    seen[half][0] |= low.swizzle_dyn_within_blocks(replies);
                    seen[half][1] |= high.swizzle_dyn_within_blocks(replies);
                }
            }
            for half in 0..2 {
                spreads[half] += seen[half][0].count_ones() + seen[half][1].count_ones();
            }
        }
        for half in 0..2 {
            widest = widest.max(spreads[half]);
            (full - spreads[half]).store_slice(&mut out[half * lanes..][..lanes]);
        }
    }
    let spread = widest.reduce_max();
    Summary {
        penalty: limits.replies as u8 + 1 - spread,
        spread,
    }
}

#[inline(always)]
fn weigh_parts<S: Simd, const WIDE: bool>(
    simd: S,
    rows: Rows<'_>,
    limits: SearchLimits,
    out: &mut [u8],
) -> Summary {
    let lanes = S::u8s::LEN;
    let (zero, one) = (S::u8s::splat(simd, 0), S::u8s::splat(simd, 1));
    let mut nibbles = [zero; GROUP / 2];
    for (pair, nibbles) in nibbles.iter_mut().enumerate() {
        *nibbles = lookup(simd, (0x1001_u128 << (16 * pair)).to_le_bytes());
    }
    let full = S::u8s::splat(simd, limits.replies as u8 + 1);
    let filled = S::u8s::splat(simd, limits.spread as u8 - 1);
    let capacity = S::u8s::splat(simd, limits.below().capacity());
    let hopeless = S::u8s::splat(simd, HOPELESS);
    let (mut least, mut widest) = (hopeless, zero);
    for (block, out) in out.chunks_exact_mut(lanes).enumerate() {
        let bytes = &rows.bytes[block * lanes..];
        let (mut spread, mut excess, mut largest) = (zero, zero, zero);
        for first in (0..if WIDE { rows.numbers } else { 1 }).step_by(GROUP) {
            let mut sizes = [zero; GROUP];
            // Four bits count to fifteen.
            for run in rows.rows.chunks(15) {
                let mut pairs = [zero; GROUP / 2];
                for &row in run {
                    let replies = &bytes[row as usize * rows.stride..][..lanes];
                    let replies = in_group::<S, WIDE>(S::u8s::from_slice(simd, replies), first);
                    for pair in 0..GROUP / 2 {
                        pairs[pair] += nibbles[pair].swizzle_dyn_within_blocks(replies);
                    }
                }
                for pair in 0..GROUP / 2 {
                    sizes[2 * pair] += pairs[pair] & 15;
                    sizes[2 * pair + 1] += pairs[pair] >> 4;
                }
            }
            if first == 0 {
                spread = sizes[0];
            }
            for size in sizes {
                spread += size.min(one);
                excess += size.saturating_sub(filled);
                largest = largest.max(size);
            }
        }
        let penalty = (full - spread).saturating_add(excess).min(HOPELESS - 1);
        let penalty = largest.simd_gt(capacity).select(hopeless, penalty);
        penalty.store_slice(out);
        least = least.min(penalty);
        widest = widest.max(spread);
    }
    Summary {
        penalty: least.reduce_min(),
        spread: widest.reduce_max(),
    }
}

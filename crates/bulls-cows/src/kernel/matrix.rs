//! Replies as a matrix of bytes: a row for each secret, and a column for each guess.

use fearless_simd::prelude::*;
use fearless_simd::u8x16;

use crate::rules::{Code, MAX_LENGTH, MAX_SYMBOLS, Reply};

/// A reply as a byte of the matrix. The numbers run opposite to [`Reply::index`], so that the win
/// is 0 on every board and the loops over the matrix need not know the length of a code.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct ReplyNumber(pub u8);

impl ReplyNumber {
    pub const WIN: Self = Self(0);

    /// How many numbers there are. "One cow and the rest bulls" cannot occur, and has none.
    pub fn count(length: usize) -> usize {
        Reply::count(length) - 1
    }

    #[inline]
    pub fn of(reply: Reply, length: usize) -> Self {
        Self((Self::count(length) - 1).saturating_sub(reply.index()) as u8)
    }

    #[inline]
    pub fn index(self) -> usize {
        self.0.into()
    }
}

/// A table of 16 bytes, ready for a byte shuffle.
#[inline(always)]
pub(crate) fn lookup<S: Simd>(simd: S, entries: [u8; 16]) -> S::u8s {
    S::u8s::block_splat(u8x16::from_slice(simd, &entries))
}

/// Writes the [`ReplyNumber`] of each of `secrets` to some guesses, in rows `stride` bytes apart.
/// `planes` holds the guesses' symbols, one slice for each place.
#[inline(always)]
pub(crate) fn score<S: Simd>(
    simd: S,
    planes: &[&[u8]],
    secrets: &[Code],
    out: &mut [u8],
    stride: usize,
) {
    const RUN: usize = 512;
    let lanes = S::u8s::LEN;
    let (zero, one) = (S::u8s::splat(simd, 0), S::u8s::splat(simd, 1));
    let triangle = lookup(
        simd,
        [0, 1, 3, 6, 10, 15, 21, 28, 36, 45, 55, 0, 0, 0, 0, 0],
    );
    let last = S::u8s::splat(simd, ReplyNumber::count(planes.len()) as u8 - 1);
    for start in (0..planes[0].len()).step_by(RUN) {
        let width = RUN.min(planes[0].len() - start);
        let mut occurrences = [[0u8; RUN]; MAX_SYMBOLS];
        for plane in planes {
            for (guess, &symbol) in plane[start..][..width].iter().enumerate() {
                occurrences[usize::from(symbol)][guess] += 1;
            }
        }
        for (row, secret) in secrets.iter().enumerate() {
            // The k-th of a symbol in the secret is shared if the guess has more than k − 1 of it.
            let (mut seen, mut earlier) = ([0u8; MAX_SYMBOLS], [0u8; MAX_LENGTH]);
            for (place, symbol) in secret.symbols().enumerate() {
                earlier[place] = seen[usize::from(symbol)];
                seen[usize::from(symbol)] += 1;
            }
            for at in (0..width).step_by(lanes) {
                let (mut bulls, mut shared) = (zero, zero);
                for (place, plane) in planes.iter().enumerate() {
                    let symbol = secret.symbol(place);
                    let guessed = S::u8s::from_slice(simd, &plane[start + at..][..lanes]);
                    bulls += guessed.simd_eq(symbol).select(one, zero);
                    let count = &occurrences[usize::from(symbol)][at..][..lanes];
                    shared +=
                        (S::u8s::from_slice(simd, count).saturating_sub(earlier[place])).min(one);
                }
                let index = triangle.swizzle_dyn_within_blocks(shared) + bulls;
                (last.saturating_sub(index))
                    .store_slice(&mut out[row * stride + start + at..][..lanes]);
            }
        }
    }
}

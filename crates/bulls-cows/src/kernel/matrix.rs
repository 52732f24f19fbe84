//! Replies as a matrix of bytes: a row for each secret, and a column for each guess.

use fearless_simd::prelude::*;
use fearless_simd::u8x16;

use super::{Entry, Packer, count_equal};
use crate::rules::{Code, MAX_LENGTH, MAX_SYMBOLS, Reply};

/// By the symbols shared: the [`Reply::index`] of the reply with no bulls.
const TRIANGLE: [u8; 16] = [0, 1, 3, 6, 10, 15, 21, 28, 36, 45, 55, 0, 0, 0, 0, 0];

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
    let triangle = lookup(simd, TRIANGLE);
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

/// The replies of a small set of codes to each other. It keeps its memory from one set to the next.
#[derive(Default)]
pub(crate) struct Square {
    /// A row for each place with the codes' symbols, and then one for each mark with 1 for a code
    /// that has it.
    features: Vec<u8>,
    marks: Vec<[u8; MAX_LENGTH]>,
    /// [`ReplyNumber`]s, in rows of `width` bytes. The last code fills the spare columns.
    pub replies: Vec<u8>,
    pub width: usize,
}

impl Square {
    #[inline(always)]
    pub fn score<S: Simd>(&mut self, simd: S, packer: Packer, codes: &[Entry]) {
        let (lanes, length) = (S::u8s::LEN, packer.length);
        let width = codes.len().next_multiple_of(lanes);
        self.width = width;
        self.marks.clear();
        self.features.clear();
        (self.features).resize((length + packer.mark_count()) * width, 0);
        let (symbols, holders) = self.features.split_at_mut(length * width);
        for (column, &entry) in codes.iter().enumerate() {
            let marks = packer.marks(entry);
            self.marks.push(marks);
            for (place, &mark) in marks[..length].iter().enumerate() {
                symbols[place * width + column] = entry.code.symbol(place);
                holders[usize::from(mark) * width + column] = 1;
            }
        }
        let last = codes.len() - 1;
        for (place, &mark) in self.marks[last][..length].iter().enumerate() {
            symbols[place * width..][last..width].fill(codes[last].code.symbol(place));
            holders[usize::from(mark) * width..][last..width].fill(1);
        }

        let (zero, triangle) = (S::u8s::splat(simd, 0), lookup(simd, TRIANGLE));
        let highest = S::u8s::splat(simd, ReplyNumber::count(length) as u8 - 1);
        self.replies
            .resize(self.replies.len().max(codes.len() * width), 0);
        for (row, marks) in self.marks.iter().enumerate() {
            for at in (0..width).step_by(lanes) {
                let (mut bulls, mut shared) = (zero, zero);
                for (symbols, &mark) in symbols.chunks_exact(width).zip(marks) {
                    let guessed = S::u8s::from_slice(simd, &symbols[at..][..lanes]);
                    bulls = count_equal::<S>(bulls, guessed, S::u8s::splat(simd, symbols[row]));
                    let holders = &holders[usize::from(mark) * width + at..][..lanes];
                    shared += S::u8s::from_slice(simd, holders);
                }
                let index = triangle.swizzle_dyn_within_blocks(shared) + bulls;
                (highest.saturating_sub(index))
                    .store_slice(&mut self.replies[row * width + at..][..lanes]);
            }
        }
    }
}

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

/// The replies of a set of codes to each other. It keeps its memory from one set to the next.
#[derive(Default)]
pub(crate) struct Square {
    /// A row for each place with the codes' symbols, and then one for each mark with 1 for a code
    /// that has it.
    features: Vec<u8>,
    marks: Vec<[u8; MAX_LENGTH]>,
    length: usize,
    /// [`ReplyNumber`]s, in rows of `width` bytes. The last code fills the spare columns.
    pub replies: Vec<u8>,
    pub width: usize,
}

impl Square {
    /// Takes the codes, and scores nothing yet.
    #[inline(always)]
    pub fn fill<S: Simd>(&mut self, _: S, packer: Packer, codes: &[Entry]) {
        let (length, width) = (packer.length, codes.len().next_multiple_of(S::u8s::LEN));
        (self.length, self.width) = (length, width);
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
    }

    /// Writes all [`replies`](Self::replies).
    #[inline(always)]
    pub fn score<S: Simd>(&mut self, simd: S) {
        let (rows, width) = (self.marks.len(), self.width);
        self.replies.resize(self.replies.len().max(rows * width), 0);
        for row in 0..rows {
            for at in (0..width).step_by(S::u8s::LEN) {
                let replies = self.vector(simd, row, at);
                replies.store_slice(&mut self.replies[row * width + at..][..S::u8s::LEN]);
            }
        }
    }

    /// Adds to `sizes`, by [`ReplyNumber`], how the code in `row` splits them all.
    #[inline(always)]
    pub fn count<S: Simd>(&self, simd: S, row: usize, sizes: &mut [u32]) {
        const ABREAST: usize = 4;
        let (lanes, codes) = (S::u8s::LEN, self.marks.len());
        for first in (0..codes).step_by(ABREAST * lanes) {
            let mut vectors = [S::u8s::splat(simd, u8::MAX); ABREAST];
            for (vector, at) in vectors.iter_mut().zip((first..codes).step_by(lanes)) {
                *vector = self.vector(simd, row, at);
            }
            if first + ABREAST * lanes >= codes {
                let last = vectors[(codes - 1 - first) / lanes][(codes - 1) % lanes];
                let size = &mut sizes[usize::from(last)];
                *size = size.wrapping_sub((self.width - codes) as u32);
            }
            for (number, size) in sizes.iter_mut().enumerate() {
                for vector in vectors {
                    let equal = vector.simd_eq(number as u8).to_bitmask();
                    *size = size.wrapping_add(equal.count_ones());
                }
            }
        }
    }

    /// The replies of the code in `row` to a vector of codes from `at` on.
    #[inline(always)]
    fn vector<S: Simd>(&self, simd: S, row: usize, at: usize) -> S::u8s {
        let (lanes, width, zero) = (S::u8s::LEN, self.width, S::u8s::splat(simd, 0));
        let (symbols, holders) = self.features.split_at(self.length * width);
        let (mut bulls, mut shared) = (zero, zero);
        for (place, &mark) in self.marks[row][..self.length].iter().enumerate() {
            let guessed = S::u8s::from_slice(simd, &symbols[place * width + at..][..lanes]);
            let own = S::u8s::splat(simd, symbols[place * width + row]);
            bulls = count_equal::<S>(bulls, guessed, own);
            shared += S::u8s::from_slice(simd, &holders[usize::from(mark) * width + at..][..lanes]);
        }
        let index = lookup(simd, TRIANGLE).swizzle_dyn_within_blocks(shared) + bulls;
        S::u8s::splat(simd, ReplyNumber::count(self.length) as u8 - 1).saturating_sub(index)
    }
}

//! How many symbols two families share, from a matrix of families against [marks](Packer).

use fearless_simd::prelude::*;

use super::{Families, Slices, WIDEST, padded, widen};
use crate::kernel::Packer;
use crate::rules::MAX_LENGTH;

/// A row for each mark and a column for each of some families, with 1 where the family holds the
/// mark. The rows of another family's marks add up to the symbols that it shares with each.
#[derive(Default)]
pub(super) struct IncidenceMatrix {
    cells: Vec<u8>,
    stride: usize,
}

impl IncidenceMatrix {
    pub fn reset(&mut self, packer: Packer, columns: usize) {
        self.stride = columns.next_multiple_of(WIDEST);
        self.cells.clear();
        // The last row stays empty, for the blank places.
        self.cells
            .resize((packer.mark_count() + 1) * self.stride, 0);
    }

    #[inline]
    pub fn set(&mut self, column: usize, marks: &[u8]) {
        for &mark in marks {
            self.cells[usize::from(mark) * self.stride + column] = 1;
        }
    }

    /// The symbols that `marks` shares with each of a vector of columns.
    #[inline(always)]
    pub fn shared<S: Simd>(&self, simd: S, marks: &[u8], column: usize) -> S::u8s {
        let mut sum = S::u8s::splat(simd, 0);
        for &mark in marks {
            let at = usize::from(mark) * self.stride + column;
            sum += S::u8s::from_slice(simd, &self.cells[at..at + S::u8s::LEN]);
        }
        sum
    }
}

/// For every family of guesses, how many candidates share 0, 1, 2, … symbols with it.
#[derive(Default)]
pub(crate) struct ClassSizes {
    sizes: Vec<u32>,
    stride: usize,
}

impl ClassSizes {
    /// The sizes of the class that shares `shared` symbols, by family.
    #[inline]
    pub fn of_class(&self, shared: usize) -> &[u32] {
        &self.sizes[shared * self.stride..][..self.stride]
    }

    /// The sizes of one family's classes.
    #[inline]
    pub fn of_family(&self, family: usize, length: usize) -> [u32; MAX_LENGTH + 1] {
        let mut sizes = [0; MAX_LENGTH + 1];
        for (shared, size) in sizes[..=length].iter_mut().enumerate() {
            *size = self.sizes[shared * self.stride + family];
        }
        sizes
    }

    #[inline(never)]
    pub fn count<S: Simd>(&mut self, simd: S, guesses: &Families, slices: &Slices) {
        let places = padded(slices.packer.length);
        self.stride = guesses.incidence.stride;
        self.sizes.clear();
        self.sizes.resize((places + 1) * self.stride, 0);
        simd.vectorize(
            #[inline(always)]
            || match places {
                4 => self.count_on::<S, 4>(simd, guesses, slices),
                5 => self.count_on::<S, 5>(simd, guesses, slices),
                6 => self.count_on::<S, 6>(simd, guesses, slices),
                8 => self.count_on::<S, 8>(simd, guesses, slices),
                _ => self.count_on::<S, 10>(simd, guesses, slices),
            },
        );
    }

    #[inline(always)]
    fn count_on<S: Simd, const PLACES: usize>(
        &mut self,
        simd: S,
        guesses: &Families,
        slices: &Slices,
    ) {
        let zero = S::u8s::splat(simd, 0);
        for column in (0..guesses.len()).step_by(S::u8s::LEN) {
            let mut rest = &slices.groups[..];
            while !rest.is_empty() {
                // Count in bytes for as long as none can overflow.
                let (mut counts, mut headroom) = ([zero; MAX_LENGTH + 1], u8::MAX);
                while let Some((group, later)) = rest.split_first()
                    && group.size <= headroom
                {
                    let shared = guesses
                        .incidence
                        .shared(simd, &group.marks[..PLACES], column);
                    let size = S::u8s::splat(simd, group.size);
                    for (class, count) in counts[..=PLACES].iter_mut().enumerate() {
                        *count += shared.simd_eq(class as u8).select(size, zero);
                    }
                    (rest, headroom) = (later, headroom - group.size);
                }
                for (class, &count) in counts[..=PLACES].iter().enumerate() {
                    let sizes = &mut self.sizes[class * self.stride + column..][..S::u8s::LEN];
                    add_widened(simd, count, sizes);
                }
            }
        }
    }
}

/// Adds a vector of bytes to as many words.
#[inline(always)]
pub(super) fn add_widened<S: Simd>(simd: S, bytes: S::u8s, sums: &mut [u32]) {
    let quarters = widen::<S>(bytes);
    for (index, &quarter) in quarters.iter().enumerate() {
        let sums = &mut sums[index * S::u32s::LEN..][..S::u32s::LEN];
        (S::u32s::from_slice(simd, sums) + quarter).store_slice(sums);
    }
}

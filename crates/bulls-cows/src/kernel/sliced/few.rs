//! The kernel for a few candidates, which would leave most bits of a chunk empty.
//!
//! Each candidate gets a vector of bulls, a guess in each lane, which is compared with those of the
//! earlier candidates of its class. The number of equal ones is its *rank* in its part. Say that a
//! class of five answers one guess thus:
//!
//! ```text
//! bulls   1  0  1  1  0
//! rank    0  0  1  2  1
//! ```
//!
//! A part of n candidates holds the ranks from 0 to n − 1. So the cost of a partition is a sum over
//! the candidates, of what a part's cost grows by at their rank. One shuffle looks that up, and no
//! histogram is needed.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{u8x16, u8x32};

use super::{Families, Family, WIDEST, ones, padded};
use crate::kernel::{Entry, Packer};
use crate::rules::MAX_LENGTH;

/// The most candidates. Some of them are given as a bit each.
pub(crate) const FEW: usize = 32;

/// The most vectors of guesses that are scored together.
pub(crate) const ABREAST: usize = 4;

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Row([u8; ABREAST * WIDEST]);

/// Turns sizes or ranks into estimates of costs that fit a byte.
#[derive(Clone, Copy, Default)]
pub(crate) struct ByteCosts {
    /// A larger number costs as much as 15.
    pub table: [u8; 16],
    /// Whether costs are joined by their maximum, not by their sum.
    pub by_maximum: bool,
}

impl ByteCosts {
    #[inline(always)]
    fn of<S: Simd>(&self, simd: S, numbers: S::u8s) -> S::u8s {
        let table = S::u8s::block_splat(u8x16::load_array_ref(simd, &self.table));
        table.swizzle_dyn_within_blocks(numbers.min(15))
    }

    #[inline(always)]
    pub fn join<S: Simd>(&self, simd: S, total: S::u8s, numbers: S::u8s) -> S::u8s {
        match self.by_maximum {
            true => total.max(self.of(simd, numbers)),
            false => total.saturating_add(self.of(simd, numbers)),
        }
    }
}

/// A class to score.
#[derive(Clone, Copy, Default)]
pub(crate) struct Class {
    pub members: u32,
    /// The least that this class does not account for: the estimate of the classes that are scored
    /// after it or not at all. It is 0 where costs are joined by their maximum.
    pub others: u8,
}

/// Some guesses of one family, and what they must meet.
pub(crate) struct Trial<'a> {
    pub guesses: &'a Families,
    pub family: &'a Family,
    /// At most [`ABREAST`] vectors.
    pub lanes: Range<usize>,
    pub classes: &'a [Class],
    /// By rank.
    pub costs: &'a ByteCosts,
    /// The highest estimate that is of use. Estimates stop at 255, so that is no limit.
    pub limit: u8,
}

/// The working memory of the kernel.
pub(crate) struct Ranker {
    packer: Packer,
    count: usize,
    symbols: [[u8; MAX_LENGTH]; FEW],
    /// By mark, then by candidate: 1 if it has the mark. The last row stays empty.
    holders: Vec<[u8; FEW]>,
    /// The marks and the size of each of the candidates' families.
    families: Vec<([u8; MAX_LENGTH], u8)>,
    guesses: [Row; MAX_LENGTH],
    /// These two go by the order in which the candidates were scored.
    bulls: [Row; FEW],
    ranks: [Row; FEW],
    estimates: Row,
}

impl Ranker {
    pub fn new(packer: Packer) -> Box<Self> {
        let row = Row([0; ABREAST * WIDEST]);
        Box::new(Self {
            packer,
            count: 0,
            symbols: Default::default(),
            holders: vec![[0; FEW]; packer.mark_count() + 1],
            families: Vec::new(),
            // No symbol matches a place past the end of the code.
            guesses: [Row([u8::MAX; ABREAST * WIDEST]); MAX_LENGTH],
            bulls: [row; FEW],
            ranks: [row; FEW],
            estimates: row,
        })
    }

    /// Takes at most [`FEW`] candidates, grouped by family.
    #[inline(always)]
    pub fn fill(&mut self, candidates: &[Entry]) {
        self.count = 0;
        self.families.clear();
        self.holders.fill([0; FEW]);
        for members in candidates.chunk_by(|a, b| a.family == b.family) {
            let marks = self.packer.marks(members[0]);
            self.families.push((marks, members.len() as u8));
            for entry in members {
                self.symbols[self.count] = std::array::from_fn(|place| entry.code.symbol(place));
                for &mark in &marks[..self.packer.length] {
                    self.holders[usize::from(mark)][self.count] = 1;
                }
                self.count += 1;
            }
        }
    }

    /// For a vector of families from `first` on, how many candidates share 0, 1, 2, … symbols.
    /// `PLACES` is at least the length of a code, here and below.
    #[inline(always)]
    pub fn class_sizes<S: Simd, const PLACES: usize>(
        &self,
        simd: S,
        guesses: &Families,
        first: usize,
    ) -> [S::u8s; MAX_LENGTH + 1] {
        let mut classes = [S::u8s::splat(simd, 0); MAX_LENGTH + 1];
        for (marks, size) in &self.families {
            let shared = guesses.incidence.shared(simd, &marks[..PLACES], first);
            let size = S::u8s::splat(simd, *size);
            for (class, count) in classes[..=PLACES].iter_mut().enumerate() {
                *count += size & shared.simd_eq(class as u8).to_vector().bitcast::<S::u8s>();
            }
        }
        classes
    }

    /// The candidates that share 0, 1, 2, … symbols with `family`.
    #[inline(always)]
    pub fn classes<S: Simd, const PLACES: usize>(
        &self,
        simd: S,
        family: &Family,
    ) -> [u32; MAX_LENGTH + 1] {
        let mut shared = u8x32::splat(simd, 0);
        for &mark in &family.marks[..PLACES] {
            shared += u8x32::load_array_ref(simd, &self.holders[usize::from(mark)]);
        }
        let mut classes = [0; MAX_LENGTH + 1];
        for (class, members) in classes[..=PLACES].iter_mut().enumerate() {
            *members = shared.simd_eq(class as u8).to_bitmask() as u32;
        }
        classes[0] &= ((1u64 << self.count) - 1) as u32;
        classes
    }

    /// For each vector, gives a bit for each guess that stays within the limit through all classes.
    /// `None` if there is no such guess.
    #[inline(always)]
    pub fn score<S: Simd>(&mut self, simd: S, trial: &Trial<'_>) -> Option<[u64; ABREAST]> {
        macro_rules! specialise {
            ($($places:literal)*) => {
                match (padded(self.packer.length), trial.lanes.len().div_ceil(S::u8s::LEN)) {
                    $(
                        ($places, ..=1) => self.score_abreast::<S, $places, 1>(simd, trial),
                        ($places, 2) => self.score_abreast::<S, $places, 2>(simd, trial),
                        ($places, _) => self.score_abreast::<S, $places, ABREAST>(simd, trial),
                    )*
                    _ => self.score_abreast::<S, MAX_LENGTH, ABREAST>(simd, trial),
                }
            };
        }
        // The families of longer codes nearly all fill every vector.
        let highest = specialise!(4 5 6)?;
        let mut within = [0; ABREAST];
        for (vector, within) in within.iter_mut().enumerate() {
            let filled = (trial.lanes.len().saturating_sub(vector * S::u8s::LEN)).min(S::u8s::LEN);
            let low = self.estimates.load(simd, vector).simd_le(highest);
            *within = low.to_bitmask() & ((1u128 << filled) - 1) as u64;
        }
        Some(within)
    }

    /// Gives the highest estimate that is of use after the last class, unless all are above it.
    #[inline(never)]
    fn score_abreast<S: Simd, const PLACES: usize, const VECTORS: usize>(
        &mut self,
        simd: S,
        trial: &Trial<'_>,
    ) -> Option<u8> {
        simd.vectorize(
            #[inline(always)]
            || {
                self.load::<S, PLACES, VECTORS>(simd, trial);
                let mut estimates = [S::u8s::splat(simd, 0); VECTORS];
                let (mut scored, mut highest) = (0, u8::MAX);
                for class in trial.classes {
                    let first = scored;
                    for member in ones(class.members.into()) {
                        let ranks = self.rank::<S, PLACES, VECTORS>(simd, member, first..scored);
                        for (estimates, ranks) in estimates.iter_mut().zip(ranks) {
                            *estimates = trial.costs.join(simd, *estimates, ranks);
                        }
                        scored += 1;
                    }
                    if trial.limit < u8::MAX {
                        highest = trial.limit.checked_sub(class.others)?;
                    }
                    let mut lowest = estimates[0];
                    for &estimates in &estimates[1..] {
                        lowest = lowest.min(estimates);
                    }
                    if lowest.simd_le(highest).to_bitmask() == 0 {
                        return None;
                    }
                }
                for (vector, &estimates) in estimates.iter().enumerate() {
                    self.estimates.store::<S>(vector, estimates);
                }
                Some(highest)
            },
        )
    }

    #[inline(always)]
    fn load<S: Simd, const PLACES: usize, const VECTORS: usize>(&mut self, simd: S, trial: &Trial) {
        let symbols = S::u8s::block_splat(u8x16::load_array_ref(simd, &trial.family.symbols));
        for place in 0..PLACES.min(self.packer.length) {
            let ranks = &trial.guesses.ranks[place][trial.lanes.start..][..VECTORS * S::u8s::LEN];
            for (vector, ranks) in ranks.chunks_exact(S::u8s::LEN).enumerate() {
                let ranks = S::u8s::from_slice(simd, ranks);
                self.guesses[place].store::<S>(vector, symbols.swizzle_dyn_within_blocks(ranks));
            }
        }
    }

    /// Scores one candidate into the rows that follow those of the `earlier` ones of its class.
    #[inline(always)]
    fn rank<S: Simd, const PLACES: usize, const VECTORS: usize>(
        &mut self,
        simd: S,
        member: u8,
        earlier: Range<usize>,
    ) -> [S::u8s; VECTORS] {
        let zero = S::u8s::splat(simd, 0);
        let (mut bulls, mut ranks, row) = ([zero; VECTORS], [zero; VECTORS], earlier.end % FEW);
        for place in 0..PLACES {
            let symbol = S::u8s::splat(simd, self.symbols[usize::from(member) % FEW][place]);
            for (vector, bulls) in bulls.iter_mut().enumerate() {
                *bulls = count_equal::<S>(*bulls, self.guesses[place].load(simd, vector), symbol);
            }
        }
        for other in &self.bulls[earlier.start..row] {
            for (vector, ranks) in ranks.iter_mut().enumerate() {
                *ranks = count_equal::<S>(*ranks, other.load(simd, vector), bulls[vector]);
            }
        }
        for vector in 0..VECTORS {
            self.bulls[row].store::<S>(vector, bulls[vector]);
            self.ranks[row].store::<S>(vector, ranks[vector]);
        }
        ranks
    }

    /// The joined costs of the ranks, for one of the guesses that were scored last.
    #[inline(always)]
    pub fn estimate(&self, guess: usize) -> u8 {
        self.estimates.0[guess]
    }

    /// The ranks that one guess gives to the first `count` candidates that were scored.
    #[inline(always)]
    pub fn ranks(&self, guess: usize, count: usize) -> impl Iterator<Item = u8> {
        self.ranks[..count].iter().map(move |row| row.0[guess])
    }

    /// As [`ranks`](Self::ranks), for the bulls.
    #[inline(always)]
    pub fn bulls(&self, guess: usize, count: usize) -> impl Iterator<Item = u8> {
        self.bulls[..count].iter().map(move |row| row.0[guess])
    }
}

impl Row {
    #[inline(always)]
    fn load<S: Simd>(&self, simd: S, vector: usize) -> S::u8s {
        S::u8s::from_slice(simd, &self.0[vector * S::u8s::LEN..][..S::u8s::LEN])
    }

    #[inline(always)]
    fn store<S: Simd>(&mut self, vector: usize, bytes: S::u8s) {
        bytes.store_slice(&mut self.0[vector * S::u8s::LEN..][..S::u8s::LEN]);
    }
}

/// Adds 1 to `counts` in the lanes where `a` and `b` are equal.
#[inline(always)]
pub(crate) fn count_equal<S: Simd>(counts: S::u8s, a: S::u8s, b: S::u8s) -> S::u8s {
    counts - a.simd_eq(b).to_vector().bitcast::<S::u8s>()
}

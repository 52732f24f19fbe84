//! Guesses, laid out by family and ready to be loaded into vectors.

use std::ops::Range;

use fearless_simd::Simd;

use super::incidence::IncidenceMatrix;
use super::{ABREAST, WIDEST};
use crate::kernel::{Entry, Packer};
use crate::rules::{Board, Code, MAX_LENGTH};

/// Guesses that are permutations of each other. Each has a *lane*, its position in the rows of
/// bytes that are loaded into vectors. Lanes are in the order of the codes.
#[derive(Clone, Debug)]
pub(crate) struct Family {
    /// The first guess.
    pub first: Entry,
    /// One bit for each symbol.
    pub symbol_set: u64,
    pub lanes: Range<usize>,
    /// The different symbols, in order. A symbol's position here is its *rank*.
    pub(super) symbols: [u8; 16],
    pub(super) marks: [u8; MAX_LENGTH],
}

/// A set of guesses.
///
/// Lanes hold ranks, not symbols, so families of the same shape can share them: all 210 families of
/// the classic board use the same 24 lanes.
pub(crate) struct Families {
    packer: Packer,
    families: Vec<Family>,
    /// By place, then by lane.
    pub(super) ranks: [Vec<u8>; MAX_LENGTH],
    /// A column for each family.
    pub(super) incidence: IncidenceMatrix,
}

impl Families {
    pub fn new(packer: Packer) -> Self {
        Self {
            packer,
            families: Vec::new(),
            ranks: Default::default(),
            incidence: IncidenceMatrix::default(),
        }
    }

    /// Every code of the board, with the families in the order of their sorted symbols.
    pub fn all(board: &Board) -> Self {
        let mut all = Self::new(Packer::new(board));
        let (length, step) = (board.length(), u8::from(!board.repeats()));
        let mut shapes: Vec<Option<Range<usize>>> = vec![None; 1 << (length - 1)];
        let mut sorted: Vec<u8> = (0..length as u8).map(|place| place * step).collect();
        loop {
            let shape = sorted
                .windows(2)
                .fold(0, |key, two| 2 * key + usize::from(two[0] < two[1]));
            let mut lanes = shapes[shape]
                .get_or_insert_with(|| all.arrange(&sorted))
                .clone();
            if !board.leading_zero() {
                // The arrangements that start with zero come first.
                lanes.start += lanes.len() * sorted.iter().filter(|&&s| s == 0).count() / length;
            }
            if !lanes.is_empty() {
                all.push(Code::from_symbols(&sorted).symbol_set(), lanes);
            }
            let highest =
                |place: usize| board.symbols() as u8 - 1 - (length - 1 - place) as u8 * step;
            let Some(place) = (0..length).rfind(|&place| sorted[place] < highest(place)) else {
                break;
            };
            sorted[place] += 1;
            for later in place + 1..length {
                sorted[later] = sorted[later - 1] + step;
            }
        }
        all.finish();
        all
    }

    /// Replaces the guesses with `entries`, which must be grouped by family and sorted within each.
    pub fn fill(&mut self, entries: &[Entry]) -> &Self {
        self.families.clear();
        self.ranks.iter_mut().for_each(Vec::clear);
        for members in entries.chunk_by(|a, b| a.family == b.family) {
            let (set, start) = (members[0].code.symbol_set(), self.ranks[0].len());
            let mut rank_of = [0; 64];
            for (rank, symbol) in ones(set).enumerate() {
                rank_of[usize::from(symbol)] = rank as u8;
            }
            for (place, ranks) in self.ranks[..self.packer.length].iter_mut().enumerate() {
                ranks.extend(
                    members
                        .iter()
                        .map(|e| rank_of[usize::from(e.code.symbol(place))]),
                );
            }
            self.push(set, start..start + members.len());
        }
        self.finish();
        self
    }

    /// Adds a lane for each arrangement of `sorted`, in order.
    fn arrange(&mut self, sorted: &[u8]) -> Range<usize> {
        let start = self.ranks[0].len();
        let set = Code::from_symbols(sorted).symbol_set();
        let rank = |&symbol: &u8| (set & ((1 << symbol) - 1)).count_ones() as u8;
        let mut row: Vec<u8> = sorted.iter().map(rank).collect();
        loop {
            self.ranks
                .iter_mut()
                .zip(&row)
                .for_each(|(ranks, &rank)| ranks.push(rank));
            let Some(place) = row.windows(2).rposition(|two| two[0] < two[1]) else {
                return start..self.ranks[0].len();
            };
            row[place + 1..].reverse();
            let larger = row[place + 1..].partition_point(|&rank| rank <= row[place]);
            row.swap(place, place + 1 + larger);
        }
    }

    fn push(&mut self, symbol_set: u64, lanes: Range<usize>) {
        let mut symbols = [0; 16];
        symbols
            .iter_mut()
            .zip(ones(symbol_set))
            .for_each(|(slot, symbol)| *slot = symbol);
        let first = self.packer.entry(self.spell(&symbols, lanes.start));
        let marks = self.packer.marks(first);
        self.families.push(Family {
            first,
            symbol_set,
            lanes,
            symbols,
            marks,
        });
    }

    fn finish(&mut self) {
        let length = self.packer.length;
        self.ranks[..length]
            .iter_mut()
            .for_each(|ranks| ranks.extend([0; ABREAST * WIDEST]));
        self.incidence.reset(self.packer, self.families.len());
        for (column, family) in self.families.iter().enumerate() {
            self.incidence.set(column, &family.marks[..length]);
        }
    }

    #[inline]
    fn spell(&self, symbols: &[u8; 16], lane: usize) -> Code {
        let places = self.ranks[..self.packer.length].iter();
        Code::collect(places.map(|ranks| symbols[usize::from(ranks[lane] & 15)]))
    }

    /// The guess in one of the family's lanes.
    #[inline]
    pub fn code(&self, family: &Family, lane: usize) -> Code {
        self.spell(&family.symbols, lane)
    }

    /// For a vector of families from `first` on: 1 if it holds `symbol`, and otherwise 0.
    #[inline(always)]
    pub fn hold<S: Simd>(&self, simd: S, symbol: u8, first: usize) -> S::u8s {
        (self.incidence).shared(simd, &[self.packer.first_mark(symbol)], first)
    }

    /// All the guesses, grouped by family and sorted within each.
    pub fn entries(&self) -> Vec<Entry> {
        let mut entries = Vec::with_capacity(self.iter().map(|family| family.lanes.len()).sum());
        for family in self.iter() {
            let start = entries.len();
            entries.resize(start + family.lanes.len(), family.first);
            for (place, ranks) in self.ranks[..self.packer.length].iter().enumerate() {
                for (entry, &rank) in entries[start..]
                    .iter_mut()
                    .zip(&ranks[family.lanes.clone()])
                {
                    entry.code = entry
                        .code
                        .with(place, family.symbols[usize::from(rank & 15)]);
                }
            }
        }
        entries
    }
}

impl std::ops::Deref for Families {
    type Target = [Family];

    #[inline]
    fn deref(&self) -> &[Family] {
        &self.families
    }
}

/// The positions of the bits that are set, from the lowest.
#[inline]
pub(crate) fn ones(mut set: u64) -> impl Iterator<Item = u8> {
    std::iter::from_fn(move || {
        let position = (set != 0).then(|| set.trailing_zeros() as u8)?;
        set &= set - 1;
        Some(position)
    })
}

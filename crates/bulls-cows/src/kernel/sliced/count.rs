//! The sizes of the parts, for one batch of guesses from one family at a time.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::u32x4;

use super::bulls::{self, Row, Task};
use super::incidence::add_widened;
use super::members::Members;
use super::slices::Table;
use super::{ClassSizes, Families, Family, Slices, ones, padded};
use crate::kernel::{Backend, dispatch};
use crate::rules::{Code, MAX_LENGTH, Partition, Reply};

/// The most guesses that are scored together.
pub(crate) const BATCH: usize = 256;

/// The most chunks whose candidates, eight in each, a byte can count.
const CHUNKS_PER_BYTE: usize = 31;

/// How many guesses are turned into partitions together.
const GROUP: usize = 8;

/// The working memory of the kernel. Its steps are [`select`](Self::select) a family,
/// [`load`](Self::load) a batch of its guesses, and [`count`](Self::count) each class.
pub(crate) struct Counter {
    length: usize,
    /// The sizes of the selected family's classes.
    pub sizes: [u32; MAX_LENGTH + 1],
    /// For each block, the symbols that it shares with the family; 0 past the last block.
    shared: Vec<u8>,
    /// The blocks of each class, listed when it is first counted.
    members: [Members; MAX_LENGTH + 1],
    listed: u32,
    /// On a board of more than 16 symbols, the tables cut down to the family's symbols, by rank.
    ranked: Vec<Table>,
    ranked_tallies: Vec<Table>,
    /// The family's different symbols, and their number.
    symbols: ([u8; 16], usize),
    guesses: [Row; MAX_LENGTH],
    /// The parts by [`Reply::index`], for classes of up to 255 candidates and for larger ones.
    narrow: Vec<Row>,
    wide: Vec<[u32; BATCH]>,
}

impl Counter {
    pub fn new(length: usize) -> Self {
        Self {
            length,
            sizes: [0; MAX_LENGTH + 1],
            shared: Vec::new(),
            members: Default::default(),
            listed: 0,
            ranked: Vec::new(),
            ranked_tallies: Vec::new(),
            symbols: Default::default(),
            guesses: [Row([0; BATCH]); MAX_LENGTH],
            narrow: vec![Row([0; BATCH]); Reply::count(length)],
            // Rows are turned into partitions four at a time.
            wide: vec![[0; BATCH]; Reply::count(length).next_multiple_of(4).min(Reply::COUNT)],
        }
    }

    /// Sorts the blocks into the classes of `family`, whose [`sizes`](Self::sizes) are set.
    #[inline(always)]
    pub fn select<S: Simd>(&mut self, simd: S, family: &Family, slices: &Slices) {
        self.listed = 0;
        self.shared
            .resize(slices.blocks.next_multiple_of(S::u8s::LEN), 0);
        for (vector, shared) in self.shared.chunks_exact_mut(S::u8s::LEN).enumerate() {
            let (incidence, column) = (&slices.incidence, vector * S::u8s::LEN);
            let sum = match self.length {
                ..=5 => incidence.shared(simd, &family.marks[..5], column),
                length => incidence.shared(simd, &family.marks[..length], column),
            };
            sum.store_slice(shared);
        }
        self.symbols = (family.symbols, family.symbol_set.count_ones() as usize);
    }

    /// Keeps only the family's symbols in the tables of one class, so that one shuffle covers them.
    fn rank_tables(&mut self, slices: &Slices, shared: usize) {
        let symbols = &self.symbols.0[..self.symbols.1];
        let (places, per_place) = (padded(self.length), slices.tables_per_place());
        let cut = |whole: &[Table], ranked: &mut Vec<Table>, per_block: usize| {
            ranked.resize(slices.blocks * per_block, [0; 16]);
            for &block in self.members[shared].blocks() {
                for table in block as usize * per_block..(block as usize + 1) * per_block {
                    let whole = whole[table * per_place..][..per_place].as_flattened();
                    for (byte, &symbol) in ranked[table].iter_mut().zip(symbols) {
                        *byte = whole[usize::from(symbol)];
                    }
                }
            }
        };
        cut(
            &slices.tables,
            &mut self.ranked,
            slices.chunks_per_block * places,
        );
        cut(&slices.tallies, &mut self.ranked_tallies, places);
    }

    /// Loads up to [`BATCH`] of the family's lanes, and gives the vectors that they fill.
    #[inline(always)]
    pub fn load<S: Simd>(
        &mut self,
        simd: S,
        guesses: &Families,
        family: &Family,
        lanes: Range<usize>,
        slices: &Slices,
    ) -> u64 {
        const RANKS: [u8; 16] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];
        let indices = if slices.tables_per_place() > 1 {
            &RANKS
        } else {
            &family.symbols
        };
        let indices = S::u8s::block_splat(fearless_simd::u8x16::load_array_ref(simd, indices));
        let vectors = lanes.len().div_ceil(S::u8s::LEN);
        for vector in 0..vectors {
            let at = vector * S::u8s::LEN % BATCH;
            for (row, ranks) in self.guesses.iter_mut().zip(&guesses.ranks[..self.length]) {
                let ranks = S::u8s::from_slice(simd, &ranks[lanes.start + at..][..S::u8s::LEN]);
                indices
                    .swizzle_dyn_within_blocks(ranks)
                    .store_slice(&mut row.0[at..at + S::u8s::LEN]);
            }
        }
        (1 << vectors) - 1
    }

    /// Finds the parts of the class that shares `shared` symbols, at least one, for these vectors.
    #[inline(always)]
    pub fn count<S: Simd>(&mut self, simd: S, slices: &Slices, shared: usize, vectors: u64) {
        if self.listed & 1 << shared == 0 {
            self.members[shared].list(simd, &self.shared, shared as u8);
            if slices.tables_per_place() > 1 {
                self.rank_tables(slices, shared);
            }
        }
        let (size, members) = (self.sizes[shared], self.members[shared].blocks());
        let (tables, tallies) = match slices.tables_per_place() {
            1 => (&slices.tables, &slices.tallies),
            _ => (&self.ranked, &self.ranked_tallies),
        };
        let task = Task {
            tables,
            tallies,
            blocks: members,
            chunks_per_block: slices.chunks_per_block,
            guesses: &self.guesses,
            vectors,
            size: size as u8,
        };
        let (places, parts) = (padded(self.length), Self::parts(shared));
        let narrow = &mut self.narrow[parts.clone()];
        if size <= u8::MAX.into() {
            return bulls::count(simd, places, &task, narrow);
        }
        count_wide(simd, places, task, size, narrow, &mut self.wide[parts]);
    }

    /// Puts the parts of every class into the wide rows, once all are counted.
    #[inline(always)]
    fn widen_all<S: Simd>(&mut self, simd: S, vectors: u64) {
        for vector in ones(vectors) {
            let at = usize::from(vector) * S::u8s::LEN % BATCH;
            self.wide[0][at..at + S::u8s::LEN].fill(self.sizes[0]);
            for shared in (1..=self.length).filter(|&shared| self.sizes[shared] <= u8::MAX.into()) {
                for part in Self::parts(shared) {
                    let bytes = S::u8s::from_slice(simd, &self.narrow[part].0[at..][..S::u8s::LEN]);
                    let words = self.wide[part][at..][..S::u8s::LEN].chunks_exact_mut(S::u32s::LEN);
                    for (words, quarter) in words.zip(widen::<S>(bytes)) {
                        quarter.store_slice(words);
                    }
                }
            }
        }
    }

    /// Turns the wide rows into the partitions of one group of guesses.
    #[inline(always)]
    fn transpose<S: Simd>(&self, simd: S, group: usize, partitions: &mut [Partition; GROUP]) {
        let first = group % (BATCH / GROUP) * GROUP;
        let (fours, rest) = self.wide.as_chunks::<4>();
        for (part, rows) in (0..Reply::COUNT - 3).step_by(4).zip(fours) {
            for at in (0..GROUP).step_by(4) {
                let mut sizes = [u32x4::splat(simd, 0); 4];
                for (sizes, row) in sizes.iter_mut().zip(rows) {
                    *sizes = u32x4::from_slice(simd, &row[first + at..][..4]);
                }
                for _ in 0..2 {
                    let [a, b, c, d] = sizes;
                    sizes = [a.zip_low(c), a.zip_high(c), b.zip_low(d), b.zip_high(d)];
                }
                for (sizes, partition) in sizes.into_iter().zip(&mut partitions[at..]) {
                    sizes.store_slice(&mut partition.padded_slots_mut()[part..part + 4]);
                }
            }
        }
        for (part, row) in (4 * fours.len()..).zip(rest) {
            for (partition, &size) in partitions.iter_mut().zip(&row[first..]) {
                partition.padded_slots_mut()[part] = size;
            }
        }
    }

    /// The codes of one group of guesses, on a board of up to 16 symbols. `any` has their length.
    #[inline(always)]
    fn codes(&self, group: usize, any: Code) -> [Code; GROUP] {
        let mut codes = [any; GROUP];
        for (place, row) in self.guesses[..self.length].iter().enumerate() {
            let symbols = &row.0.as_chunks::<GROUP>().0[group % (BATCH / GROUP)];
            for (code, &symbol) in codes.iter_mut().zip(symbols) {
                *code = code.with(place, symbol);
            }
        }
        codes
    }

    /// The replies of a class, by [`Reply::index`].
    #[inline(always)]
    pub fn parts(shared: usize) -> Range<usize> {
        Reply::count(shared) - shared - 1..Reply::count(shared)
    }

    /// The sizes of a part, by guess, in a counted class of up to 255 candidates.
    #[inline(always)]
    pub fn narrow(&self, part: usize) -> &[u8; BATCH] {
        &self.narrow[part].0
    }

    /// The sizes of a part, by guess, in a larger class.
    #[inline(always)]
    pub fn wide(&self, part: usize) -> &[u32; BATCH] {
        &self.wide[part]
    }

    /// The size of a part in a counted class, for one guess of the batch.
    #[inline(always)]
    pub fn size(&self, shared: usize, part: usize, guess: usize) -> u32 {
        if self.sizes[shared] <= u8::MAX.into() {
            self.narrow[part].0[guess % BATCH].into()
        } else {
            self.wide[part][guess % BATCH]
        }
    }
}

/// Counts a class of `size` candidates, too many for a byte: a few chunks at a time into `narrow`,
/// which is then added to `wide`.
#[inline(never)]
fn count_wide<S: Simd>(
    simd: S,
    places: usize,
    mut task: Task<'_>,
    size: u32,
    narrow: &mut [Row],
    wide: &mut [[u32; BATCH]],
) {
    let lanes = |vector: u8| {
        let at = usize::from(vector) * S::u8s::LEN % BATCH;
        at..at + S::u8s::LEN
    };
    simd.vectorize(
        #[inline(always)]
        || {
            for vector in ones(task.vectors) {
                for row in &mut wide[1..] {
                    row[lanes(vector)][..S::u8s::LEN].fill(0);
                }
            }
            for blocks in task.blocks.chunks(CHUNKS_PER_BYTE / task.chunks_per_block) {
                task.blocks = blocks;
                bulls::count(simd, places, &task, narrow);
                for vector in ones(task.vectors) {
                    for (sums, counts) in wide[1..].iter_mut().zip(&narrow[1..]) {
                        let counts = S::u8s::from_slice(simd, &counts.0[lanes(vector)]);
                        add_widened(simd, counts, &mut sums[lanes(vector)]);
                    }
                }
            }
            for vector in ones(task.vectors) {
                for at in lanes(vector).step_by(S::u32s::LEN) {
                    let mut none = S::u32s::splat(simd, size);
                    for row in &wide[1..] {
                        none -= S::u32s::from_slice(simd, &row[at..at + S::u32s::LEN]);
                    }
                    none.store_slice(&mut wide[0][at..at + S::u32s::LEN]);
                }
            }
        },
    );
}

/// A vector of bytes as four vectors of words.
#[inline(always)]
pub(crate) fn widen<S: Simd>(bytes: S::u8s) -> [S::u32s; 4] {
    let (low, high) = bytes.widen();
    let ((a, b), (c, d)) = (low.widen(), high.widen());
    [a, b, c, d]
}

/// Gives `visit` the partition of every guess whose family is `wanted`, family by family.
/// `wanted` is asked again before each batch, so that the caller can stop a long run.
#[inline(never)]
pub(crate) fn for_each_partition(
    backend: Backend,
    guesses: &Families,
    slices: &Slices,
    scratch: (&mut ClassSizes, &mut Counter),
    wanted: &dyn Fn(&Family) -> bool,
    visit: &mut dyn FnMut(Code, &Partition),
) {
    dispatch!(backend, simd => all_partitions(simd, guesses, slices, scratch, wanted, visit));
}

#[inline(always)]
fn all_partitions<S: Simd>(
    simd: S,
    guesses: &Families,
    slices: &Slices,
    (sizes, counter): (&mut ClassSizes, &mut Counter),
    wanted: &dyn Fn(&Family) -> bool,
    visit: &mut dyn FnMut(Code, &Partition),
) {
    let length = counter.length;
    let mut partitions: [Partition; GROUP] = std::array::from_fn(|_| Partition::empty(length));
    sizes.count(simd, guesses, slices);
    for (index, family) in guesses.iter().enumerate() {
        if !wanted(family) {
            continue;
        }
        counter.sizes = sizes.of_family(index, length);
        counter.select(simd, family, slices);
        for start in family.lanes.clone().step_by(BATCH) {
            if !wanted(family) {
                break;
            }
            let lanes = start..family.lanes.end.min(start + BATCH);
            let vectors = counter.load(simd, guesses, family, lanes.clone(), slices);
            for shared in 1..=length {
                counter.count(simd, slices, shared, vectors);
            }
            // Turn rows of parts into partitions, a few guesses at a time.
            counter.widen_all(simd, vectors);
            for first in (0..lanes.len()).step_by(GROUP) {
                counter.transpose(simd, first / GROUP, &mut partitions);
                let mut codes = counter.codes(first / GROUP, family.first.code);
                let codes = &mut codes[..GROUP.min(lanes.len() - first)];
                if slices.tables_per_place() > 1 {
                    for (code, lane) in codes.iter_mut().zip(start + first..) {
                        *code = guesses.code(family, lane);
                    }
                }
                for (&code, partition) in codes.iter().zip(&partitions) {
                    visit(code, partition);
                }
            }
        }
    }
}

//! Candidates, bit-sliced.

use fearless_simd::prelude::*;
use fearless_simd::u8x16;

use super::incidence::IncidenceMatrix;
use super::padded;
use crate::kernel::{Backend, Entry, Packer, dispatch};
use crate::rules::MAX_LENGTH;

/// For one place, a byte for each of 16 symbols: the candidates of a chunk that have it there.
pub(super) type Table = [u8; 16];

/// Up to 255 candidates of one family, so that a byte can count them.
pub(super) struct Group {
    pub marks: [u8; MAX_LENGTH],
    pub size: u8,
}

/// Candidates in *chunks*: up to eight of one family, a bit each.
///
/// A *block* is a fixed number of chunks of one family, the last of them perhaps empty. Classes are
/// lists of blocks, so where families are large, long blocks make them quicker to list.
pub(crate) struct Slices {
    pub(super) packer: Packer,
    backend: Backend,
    /// By chunk, then by place, then by 16 symbols.
    pub(super) tables: Vec<Table>,
    /// As `tables`, but by block, and with the number of candidates in place of their bits.
    pub(super) tallies: Vec<Table>,
    /// A column for each block.
    pub(super) incidence: IncidenceMatrix,
    pub(super) groups: Vec<Group>,
    pub(super) blocks: usize,
    pub(super) chunks_per_block: usize,
    family_sizes: Vec<u32>,
}

impl Slices {
    pub fn new(packer: Packer, backend: Backend) -> Self {
        Self {
            packer,
            backend,
            tables: Vec::new(),
            tallies: Vec::new(),
            incidence: IncidenceMatrix::default(),
            groups: Vec::new(),
            blocks: 0,
            chunks_per_block: 1,
            family_sizes: Vec::new(),
        }
    }

    /// How many tables a place takes.
    #[inline]
    pub(super) fn tables_per_place(&self) -> usize {
        self.packer.symbols.div_ceil(16)
    }

    /// Replaces the contents with `entries`, which must be grouped by family.
    pub fn fill(&mut self, entries: &[Entry]) {
        let families = entries.chunk_by(|a, b| a.family == b.family);
        self.family_sizes.clear();
        (self.family_sizes).extend(families.map(|members| members.len() as u32));
        let blocks = |chunks: u32| {
            let sizes = self.family_sizes.iter();
            let blocks: u32 = sizes.map(|size| size.div_ceil(8 * chunks)).sum();
            (chunks as usize, blocks as usize)
        };
        // Listing a block takes about a third as long as scoring a chunk.
        let choices = [blocks(1), blocks(2), blocks(3), blocks(5)].into_iter();
        let cheapest = choices.min_by_key(|(chunks, blocks)| (3 * chunks + 1) * blocks);
        (self.chunks_per_block, self.blocks) = cheapest.expect("there are choices");
        match padded(self.packer.length) {
            4 => self.slice::<4>(entries),
            5 => self.slice::<5>(entries),
            6 => self.slice::<6>(entries),
            8 => self.slice::<8>(entries),
            _ => self.slice::<10>(entries),
        }
        dispatch!(self.backend, simd => self.tally(simd));
    }

    fn slice<const PLACES: usize>(&mut self, mut entries: &[Entry]) {
        let length = self.packer.length;
        let per_place = 16 * self.tables_per_place();
        let per_chunk = PLACES * per_place;
        self.incidence.reset(self.packer, self.blocks);
        self.groups.clear();
        self.tables.clear();
        (self.tables).resize(
            self.blocks * self.chunks_per_block * per_chunk / 16,
            [0; 16],
        );
        let mut block = 0;
        for &size in &self.family_sizes {
            let members;
            (members, entries) = entries.split_at(size as usize);
            let marks = self.packer.marks(members[0]);
            for group in members.chunks(u8::MAX.into()) {
                self.groups.push(Group {
                    marks,
                    size: group.len() as u8,
                });
            }
            let mut chunk = block * self.chunks_per_block;
            for eight in members.chunks(8) {
                let bytes = &mut self.tables.as_flattened_mut()[chunk * per_chunk..][..per_chunk];
                for (bit, entry) in eight.iter().enumerate() {
                    for place in 0..PLACES {
                        let symbol = usize::from(entry.code.symbol(place));
                        bytes[place * per_place + symbol] |= 1 << bit;
                    }
                }
                // A place past the end of the code reads as the first symbol.
                for place in length..PLACES {
                    bytes[place * per_place] = 0;
                }
                chunk += 1;
            }
            while block * self.chunks_per_block < chunk {
                self.incidence.set(block, &marks[..length]);
                block += 1;
            }
        }
    }

    #[inline(always)]
    fn tally<S: Simd>(&mut self, simd: S) {
        let per_chunk = padded(self.packer.length) * self.tables_per_place();
        self.tallies.clear();
        self.tallies.resize(self.blocks * per_chunk, [0; 16]);
        let blocks = self.tables.chunks_exact(self.chunks_per_block * per_chunk);
        for (tallies, block) in self.tallies.chunks_exact_mut(per_chunk).zip(blocks) {
            for chunk in 0..self.chunks_per_block {
                for (tally, table) in tallies.iter_mut().zip(&block[chunk * per_chunk..]) {
                    let counts = u8x16::load_array_ref(simd, table).count_ones();
                    (u8x16::load_array_ref(simd, tally) + counts).store_slice(tally);
                }
            }
        }
    }
}

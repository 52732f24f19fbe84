//! Candidates, bit-sliced.

use super::incidence::IncidenceMatrix;
use super::padded;
use crate::kernel::{Entry, Packer};
use crate::rules::MAX_LENGTH;

/// For one place, a byte for each of 16 symbols: the candidates of a chunk that have it there.
pub(super) type Table = [u8; 16];

/// Up to 255 candidates of one family, so that a byte can count them.
pub(super) struct Group {
    pub marks: [u8; MAX_LENGTH],
    pub size: u8,
}

/// Candidates in *chunks*: up to eight of one family, a bit each.
pub(crate) struct Slices {
    pub(super) packer: Packer,
    /// By chunk, then by place, then by 16 symbols.
    pub(super) tables: Vec<Table>,
    /// A column for each chunk.
    pub(super) incidence: IncidenceMatrix,
    pub(super) groups: Vec<Group>,
    pub(super) chunks: usize,
}

impl Slices {
    pub fn new(packer: Packer) -> Self {
        Self {
            packer,
            tables: Vec::new(),
            incidence: IncidenceMatrix::default(),
            groups: Vec::new(),
            chunks: 0,
        }
    }

    /// How many tables a place takes.
    #[inline]
    pub(super) fn tables_per_place(&self) -> usize {
        self.packer.symbols.div_ceil(16)
    }

    /// Replaces the contents with `entries`, which must be grouped by family.
    #[inline(always)]
    pub fn fill(&mut self, entries: &[Entry]) {
        let length = self.packer.length;
        let families = || entries.chunk_by(|a, b| a.family == b.family);
        let per_place = 16 * self.tables_per_place();
        let per_chunk = padded(length) * per_place;
        self.chunks = families().map(|members| members.len().div_ceil(8)).sum();
        self.incidence.reset(self.packer, self.chunks);
        self.groups.clear();
        self.tables.clear();
        self.tables.resize(self.chunks * per_chunk / 16, [0; 16]);
        let mut chunk = 0;
        for members in families() {
            let marks = self.packer.marks(members[0]);
            for group in members.chunks(u8::MAX.into()) {
                self.groups.push(Group {
                    marks,
                    size: group.len() as u8,
                });
            }
            for eight in members.chunks(8) {
                let bytes = &mut self.tables.as_flattened_mut()[chunk * per_chunk..][..per_chunk];
                for (bit, entry) in eight.iter().enumerate() {
                    for (place, symbol) in entry.code.symbols().enumerate() {
                        bytes[place * per_place + usize::from(symbol)] |= 1 << bit;
                    }
                }
                self.incidence.set(chunk, &marks[..length]);
                chunk += 1;
            }
        }
    }
}

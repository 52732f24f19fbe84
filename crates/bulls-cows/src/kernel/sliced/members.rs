//! The blocks that make up a class.

use fearless_simd::prelude::*;
use fearless_simd::u32x8;

/// For each byte, the positions of its set bits, and then zeros.
static POSITIONS: [[u32; 8]; 256] = {
    let mut table = [[0; 8]; 256];
    let mut byte = 0;
    while byte < 256 {
        let (mut rest, mut found) = (byte, 0);
        while rest != 0 {
            table[byte][found] = rest.trailing_zeros();
            (rest, found) = (rest & (rest - 1), found + 1);
        }
        byte += 1;
    }
    table
};

/// A list of blocks.
#[derive(Default)]
pub(super) struct Members {
    slots: Vec<u32>,
    count: usize,
}

impl Members {
    /// Lists the blocks whose byte in `classes`, a whole number of vectors, is `class`.
    ///
    /// Eight blocks are taken at a time, since a branch for each could not be predicted.
    #[inline(always)]
    pub fn list<S: Simd>(&mut self, simd: S, classes: &[u8], class: u8) {
        if self.slots.len() < classes.len() {
            self.slots.resize(classes.len(), 0);
        }
        let (slots, mut count) = (&mut self.slots[..], 0);
        for (vector, bytes) in classes.chunks_exact(S::u8s::LEN).enumerate() {
            let found = S::u8s::from_slice(simd, bytes).simd_eq(class).to_bitmask();
            if found == 0 {
                continue;
            }
            let mut first = u32x8::splat(simd, (vector * S::u8s::LEN) as u32);
            let (room, mut taken) = (&mut slots[count..][..S::u8s::LEN], 0);
            for eighth in 0..S::u8s::LEN / 8 {
                let byte = (found >> (8 * eighth)) as u8;
                let positions = u32x8::load_array_ref(simd, &POSITIONS[usize::from(byte)]);
                (positions + first).store_slice(&mut room[taken..taken + 8]);
                first += 8;
                taken += byte.count_ones() as usize;
            }
            count += taken;
        }
        self.count = count;
    }

    #[inline(always)]
    pub fn blocks(&self) -> &[u32] {
        &self.slots[..self.count]
    }
}

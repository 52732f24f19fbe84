//! Each state's parent, in two bits.
//!
//! A breadth-first search numbers children in the order of their parents, so parents never
//! decrease. Child `c` with parent `p` sets bit `p + c`: the parents 0, 0, 1, 3 set bits 0, 1, 3
//! and 6. A parent is then the place of the `c`-th set bit, less `c`.

const SAMPLE: usize = 128;

#[derive(Default)]
pub(super) struct Parents {
    bits: Vec<u64>,
    /// The parent of every `SAMPLE`-th child.
    samples: Vec<u32>,
    len: usize,
}

impl Parents {
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn memory(&self) -> usize {
        8 * self.bits.len() + 4 * self.samples.len()
    }

    #[inline]
    pub fn push(&mut self, parent: usize) {
        let place = parent + self.len;
        if place / 64 >= self.bits.len() {
            self.bits.resize(place / 64 + 1, 0);
        }
        self.bits[place / 64] |= 1 << (place % 64);
        if self.len.is_multiple_of(SAMPLE) {
            self.samples.push(parent as u32);
        }
        self.len += 1;
    }

    pub fn get(&self, child: usize) -> usize {
        let mut skip = (child % SAMPLE) as u32;
        let from = self.samples[child / SAMPLE] as usize + child / SAMPLE * SAMPLE;
        let mut index = from / 64;
        let mut word = self.bits[index] & u64::MAX << (from % 64);
        while word.count_ones() <= skip {
            skip -= word.count_ones();
            index += 1;
            word = self.bits[index];
        }
        for _ in 0..skip {
            word &= word - 1;
        }
        64 * index + word.trailing_zeros() as usize - child
    }
}

//! A hash index from keys to their numbers. A look-up reads half a cache line.

use std::hint::select_unpredictable;

use super::ABSENT;
use super::keys::Keys;
use crate::model::raw::{in_huge_pages, prefetch};

const SLOTS: usize = 6;
const ONES: u64 = 0x0101_0101_0101;

#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Bucket {
    /// Bytes 0 to 5 are the keys' tags: a byte of the hash, never zero. Byte 6 has a bit for each
    /// eighth of the tags, set if such a key has moved on to the next bucket. Byte 7 is the
    /// slot to fill next, which holds the oldest key once all are full.
    tags: u64,
    ids: [u32; SLOTS],
}

impl Bucket {
    #[inline(always)]
    fn is_full(&self) -> bool {
        self.tags >> (8 * SLOTS - 8) & 0xff != 0
    }

    /// The top bit of each byte that equals `tag`.
    #[inline(always)]
    fn matches(&self, tag: u64) -> u64 {
        let (differences, low) = (self.tags ^ (tag * ONES), 0x7f * ONES);
        !(((differences & low) + low) | differences) & ONES << 7
    }

    #[inline(always)]
    fn passed_on(&self, tag: u64) -> bool {
        self.tags & passed_bit(tag) != 0
    }

    /// Puts a key in the slot whose turn it is, and gives what was there.
    #[inline(always)]
    fn put(&mut self, tag: u64, id: u32) -> (u64, u32) {
        let slot = (self.tags >> 56) as usize;
        let old = self.tags >> (8 * slot) & 0xff;
        let next = if slot + 1 == SLOTS { 0 } else { slot + 1 };
        self.tags ^= (old ^ tag) << (8 * slot) | ((slot ^ next) as u64) << 56;
        (old, std::mem::replace(&mut self.ids[slot], id))
    }
}

#[inline(always)]
fn passed_bit(tag: u64) -> u64 {
    1 << (48 + tag % 8)
}

pub(super) struct Table {
    buckets: Vec<Bucket>,
}

#[inline(always)]
fn tag(hash: u64) -> u64 {
    (hash & 0xff).max(1)
}

impl Table {
    pub fn with_buckets(buckets: usize) -> Self {
        Self {
            buckets: in_huge_pages(buckets),
        }
    }

    pub fn memory_for(buckets: usize) -> usize {
        buckets * size_of::<Bucket>()
    }

    #[inline]
    pub fn memory(&self) -> usize {
        Self::memory_for(self.buckets.len())
    }

    /// How many keys it may hold.
    #[inline]
    pub fn room(&self) -> usize {
        self.buckets.len() * SLOTS * 3 / 4
    }

    /// A large table grows by less, since its peak is what counts.
    pub fn next_size(&self) -> usize {
        match self.buckets.len() {
            small @ ..0x4_0000 => 4 * small,
            large => 2 * large,
        }
    }

    #[inline(always)]
    fn home(&self, hash: u64) -> usize {
        ((u128::from(hash) * self.buckets.len() as u128) >> 64) as usize
    }

    #[inline(always)]
    fn after(&self, bucket: usize) -> usize {
        if bucket + 1 == self.buckets.len() {
            0
        } else {
            bucket + 1
        }
    }

    #[inline(always)]
    pub fn prefetch(&self, hash: u64) {
        prefetch(&self.buckets[self.home(hash)].tags);
    }

    /// Asks for the buckets that an insertion may touch.
    #[inline(always)]
    pub fn prefetch_run(&self, hash: u64) {
        let home = self.home(hash);
        prefetch(&self.buckets[home].tags);
        prefetch(&self.buckets[(home + 2).min(self.buckets.len() - 1)].tags);
    }

    /// The key's most likely number, or `ABSENT`. It takes no branch, and may be wrong either way.
    #[inline(always)]
    pub fn guess(&self, hash: u64) -> u32 {
        let bucket = &self.buckets[self.home(hash)];
        let equal = bucket.matches(tag(hash));
        let slot = (equal | 1 << (8 * SLOTS - 1)).trailing_zeros() as usize / 8;
        select_unpredictable(equal != 0, bucket.ids[slot], ABSENT)
    }

    /// The key's number, or `ABSENT`.
    #[inline(always)]
    pub fn find(&self, hash: u64, key: &[u64], keys: &Keys) -> u32 {
        let (mut place, tag) = (self.home(hash), tag(hash));
        loop {
            let bucket = &self.buckets[place];
            let mut equal = bucket.matches(tag);
            while equal != 0 {
                let id = bucket.ids[equal.trailing_zeros() as usize / 8];
                if keys.is(id as usize, key) {
                    return id;
                }
                equal &= equal - 1;
            }
            // Some bucket is not full, and has passed nothing on, so this ends.
            if !bucket.passed_on(tag) {
                return ABSENT;
            }
            place = self.after(place);
        }
    }

    /// A search mostly meets states that it found lately, so a full bucket sends its oldest key on.
    #[inline(always)]
    pub fn insert(&mut self, hash: u64, id: u32) {
        let mut place = self.home(hash);
        let (tag, id) = self.buckets[place].put(tag(hash), id);
        if tag != 0 {
            while self.buckets[place].is_full() {
                self.buckets[place].tags |= passed_bit(tag);
                place = self.after(place);
            }
            self.buckets[place].put(tag, id);
        }
    }
}

//! A hash index from keys to their numbers. A look-up reads one cache line.

use std::hint::select_unpredictable;

use super::ABSENT;
use super::keys::Keys;
use crate::model::raw::{equal_bytes, prefetch, with_huge_pages};

const TAGS: usize = 48;
const OVERFLOW: usize = 63;

/// The keys' numbers; then from byte 48 their *tags*, each a byte of the hash and never zero. The
/// last byte has a bit for each eighth of the tags, set if such a key has moved on to the next
/// bucket.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Bucket([u8; 64]);

/// A bucket holds 15 numbers of three bytes while those are enough, and otherwise 12 of four.
#[derive(Clone, Copy)]
struct Layout {
    id_bytes: usize,
    id_mask: u32,
    slots: usize,
    /// A bit for each slot.
    all: u32,
}

impl Layout {
    fn for_room(room: usize) -> Self {
        let (id_bytes, slots) = if room <= 1 << 24 { (3, 15) } else { (4, 12) };
        Self {
            id_bytes,
            id_mask: u32::MAX >> (32 - 8 * id_bytes),
            slots,
            all: (1 << slots) - 1,
        }
    }

    /// A bit for each slot whose tag is `tag`.
    #[inline(always)]
    fn matches(&self, bucket: &Bucket, tag: u8) -> u32 {
        equal_bytes(bucket.0.last_chunk().expect("16 bytes"), tag) & self.all
    }

    #[inline(always)]
    fn word(&self, bucket: &Bucket, slot: usize) -> u32 {
        let bytes = &bucket.0[(slot * self.id_bytes).min(60)..][..4];
        u32::from_le_bytes(bytes.try_into().expect("4 bytes"))
    }

    #[inline(always)]
    fn id(&self, bucket: &Bucket, slot: usize) -> u32 {
        self.word(bucket, slot) & self.id_mask
    }

    /// Fills a slot, and gives what was in it.
    #[inline(always)]
    fn put(&self, bucket: &mut Bucket, slot: usize, entry: Entry) -> Entry {
        let old = self.word(bucket, slot);
        let new = old & !self.id_mask | entry.id;
        bucket.0[(slot * self.id_bytes).min(60)..][..4].copy_from_slice(&new.to_le_bytes());
        Entry {
            tag: std::mem::replace(&mut bucket.0[TAGS + slot % 16], entry.tag),
            id: old & self.id_mask,
        }
    }

    /// Puts a key in `buckets[0]`. A search mostly meets states that it found lately, so a full
    /// bucket sends an older key on. That key comes back if it runs off the end of `buckets`.
    #[inline(always)]
    fn insert(&self, buckets: &mut [Bucket], hash: u64, id: u32) -> Option<Entry> {
        let (entry, home) = (Entry { tag: tag(hash), id }, &mut buckets[0]);
        let free = self.matches(home, 0);
        if free != 0 {
            self.put(home, first(free), entry);
            return None;
        }
        let evicted = self.put(home, ((hash >> 8) as u8 as usize * self.slots) >> 8, entry);
        self.pass_on(buckets, evicted)
    }

    /// Puts an entry in the first of `buckets` that has room, if any has.
    fn pass_on(&self, buckets: &mut [Bucket], entry: Entry) -> Option<Entry> {
        for bucket in buckets {
            let free = self.matches(bucket, 0);
            if free != 0 {
                self.put(bucket, first(free), entry);
                return None;
            }
            bucket.0[OVERFLOW] |= 1 << (entry.tag % 8);
        }
        Some(entry)
    }
}

#[derive(Clone, Copy)]
struct Entry {
    tag: u8,
    id: u32,
}

#[inline(always)]
fn tag(hash: u64) -> u8 {
    (hash as u8).max(1)
}

/// The first of some slots.
#[inline(always)]
fn first(slots: u32) -> usize {
    (slots | 1 << 15).trailing_zeros() as usize
}

#[inline(always)]
fn has_passed_on(bucket: &Bucket, tag: u8) -> bool {
    bucket.0[OVERFLOW] >> (tag % 8) & 1 == 1
}

#[inline(always)]
fn home(hash: u64, buckets: usize) -> usize {
    ((u128::from(hash) * buckets as u128) >> 64) as usize
}

pub(super) struct Table {
    buckets: Vec<Bucket>,
    layout: Layout,
    /// How many keys it may hold.
    pub room: usize,
}

impl Table {
    pub fn with_room(room: usize) -> Self {
        let len = Self::memory_for(room) / size_of::<Bucket>();
        let mut buckets = with_huge_pages(len);
        #[cfg(feature = "parallel")]
        if len > 1 << 14 {
            use rayon::prelude::*;
            buckets.par_extend(rayon::iter::repeat_n(Bucket([0; 64]), len));
        }
        buckets.resize(len, Bucket([0; 64]));
        Self {
            buckets,
            layout: Layout::for_room(room),
            room,
        }
    }

    /// A table is at most seven eighths full.
    pub fn memory_for(room: usize) -> usize {
        (room / 7 * 8 / Layout::for_room(room).slots + 2).saturating_mul(size_of::<Bucket>())
    }

    #[inline(always)]
    pub fn prefetch(&self, hash: u64) {
        prefetch(&self.buckets[home(hash, self.buckets.len())].0[0]);
    }

    /// Prefetches the bucket to which an insertion would send a key on, if it would.
    #[inline(always)]
    pub fn prefetch_overflow(&self, hash: u64) {
        let home = home(hash, self.buckets.len());
        let is_full = self.buckets[home].0[TAGS + (self.layout.slots - 1) % 16] != 0;
        prefetch(&self.buckets[(home + usize::from(is_full)).min(self.buckets.len() - 1)].0[0]);
    }

    /// The key's most likely number; `ABSENT` only if that is certain. It takes no branch.
    #[inline(always)]
    pub fn guess(&self, hash: u64) -> u32 {
        let bucket = &self.buckets[home(hash, self.buckets.len())];
        let equal = self.layout.matches(bucket, tag(hash));
        let otherwise = select_unpredictable(has_passed_on(bucket, tag(hash)), 0, ABSENT);
        select_unpredictable(equal != 0, self.layout.id(bucket, first(equal)), otherwise)
    }

    /// The key's number, or `ABSENT`.
    #[inline(always)]
    pub fn find(&self, hash: u64, key: &[u64], keys: &Keys) -> u32 {
        let (mut place, tag) = (home(hash, self.buckets.len()), tag(hash));
        loop {
            let bucket = &self.buckets[place];
            let mut equal = self.layout.matches(bucket, tag);
            while equal != 0 {
                let id = self.layout.id(bucket, first(equal));
                if keys.is(id as usize, key) {
                    return id;
                }
                equal &= equal - 1;
            }
            // Some bucket is not full, and has passed nothing on, so this ends.
            if !has_passed_on(bucket, tag) {
                return ABSENT;
            }
            place = if place + 1 == self.buckets.len() {
                0
            } else {
                place + 1
            };
        }
    }

    #[inline(always)]
    pub fn insert(&mut self, hash: u64, id: u32) {
        let home = home(hash, self.buckets.len());
        if let Some(entry) = self.layout.insert(&mut self.buckets[home..], hash, id) {
            self.layout.pass_on(&mut self.buckets, entry);
        }
    }

    /// Inserts the keys from number `from` on.
    pub fn insert_from(&mut self, keys: &Keys, from: usize) {
        #[cfg(feature = "parallel")]
        if keys.len() - from >= 1 << 11 && rayon::current_num_threads() > 1 {
            return self.insert_in_shards(keys, from);
        }
        let mut hashes = [0; 32];
        for id in from..keys.len() + hashes.len() {
            let waiting = &mut hashes[id % 32];
            if id >= from + 32 {
                self.insert(*waiting, (id - 32) as u32);
            }
            if id < keys.len() {
                *waiting = keys.hash(id);
                self.prefetch(*waiting);
            }
        }
    }

    /// Each thread hashes some keys and sorts them by shard, a range of buckets. Then each fills
    /// some shards. The layout may depend on the threads, but no look-up's result does.
    #[cfg(feature = "parallel")]
    fn insert_in_shards(&mut self, keys: &Keys, from: usize) {
        use rayon::prelude::*;
        let (threads, len, layout) = (
            rayon::current_num_threads(),
            self.buckets.len(),
            self.layout,
        );
        let shift = len.div_ceil(8 * threads).next_power_of_two().ilog2();
        let mut sorters =
            vec![vec![Vec::<(u64, u32)>::new(); len.div_ceil(1 << shift)]; 2 * threads];
        for start in (from..keys.len()).step_by(threads << 15) {
            let end = keys.len().min(start + (threads << 15));
            let share = (end - start).div_ceil(sorters.len());
            sorters
                .par_iter_mut()
                .enumerate()
                .for_each(|(index, bins)| {
                    bins.iter_mut().for_each(Vec::clear);
                    for id in (start + index * share..end).take(share) {
                        let hash = keys.hash(id);
                        bins[home(hash, len) >> shift].push((hash, id as u32));
                    }
                });
            let fill = |(shard, buckets): (usize, &mut [Bucket])| {
                let (place, mut rest) = (|hash| home(hash, len) - (shard << shift), Vec::new());
                for bin in sorters.iter().map(|bins| &bins[shard]) {
                    for (index, &(hash, id)) in bin.iter().enumerate() {
                        if let Some(&(later, _)) = bin.get(index + 24) {
                            prefetch(&buckets[place(later)].0[0]);
                        }
                        rest.extend(layout.insert(&mut buckets[place(hash)..], hash, id));
                    }
                }
                rest
            };
            let shards = self.buckets.par_chunks_mut(1 << shift).enumerate();
            let rests: Vec<Vec<Entry>> = shards.map(fill).collect();
            for (shard, rest) in rests.into_iter().enumerate() {
                let next = len.min((shard + 1) << shift);
                for entry in rest {
                    if let Some(entry) = layout.pass_on(&mut self.buckets[next..], entry) {
                        layout.pass_on(&mut self.buckets, entry);
                    }
                }
            }
        }
    }
}

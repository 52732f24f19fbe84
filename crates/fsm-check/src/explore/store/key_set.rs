//! A set of keys, numbered in the order in which they came.

use super::ABSENT;
use super::batch::{Batch, NARROW};
use super::keys::Keys;
use super::table::Table;

/// How many keys ahead of its use memory is prefetched.
const AHEAD: usize = 16;

pub(super) struct KeySet {
    pub keys: Keys,
    pub table: Table,
    /// The keys from this number on are not yet in the table.
    indexed: usize,
    /// The room and the bytes that the table will have once they are.
    room: usize,
    table_memory: usize,
    /// A large table takes this many steps to double. Each costs a rehash, and saves memory.
    steps: usize,
}

impl KeySet {
    pub fn new(steps: usize) -> Self {
        Self {
            keys: Keys::default(),
            table: Table::with_room(64),
            indexed: 0,
            room: 64,
            table_memory: Table::memory_for(64),
            steps,
        }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.keys.len()
    }

    #[inline]
    pub fn memory(&self) -> usize {
        self.keys.memory() + self.table_memory
    }

    /// The bytes that the table will grow by at the next new key.
    #[inline]
    pub fn growth(&self) -> usize {
        match self.len() == self.room {
            true => Table::memory_for(self.next_room()) - self.table_memory,
            false => 0,
        }
    }

    fn next_room(&self) -> usize {
        match self.room {
            small @ ..0x4_0000 => 4 * small,
            medium @ ..0x40_0000 => 2 * medium,
            large => large.saturating_add((1 << large.ilog2()) / self.steps),
        }
    }

    /// The key's number, or `ABSENT`.
    #[inline(always)]
    pub fn find(&self, hash: u64, key: &[u64]) -> u32 {
        match *key {
            [low, high] => self.table.find(hash, &[low, high], &self.keys),
            _ => self.find_wide(hash, key),
        }
    }

    #[inline(never)]
    fn find_wide(&self, hash: u64, key: &[u64]) -> u32 {
        self.table.find(hash, key, &self.keys)
    }

    /// Gives a new key its number. It cannot be found before [`index`](Self::index) is called.
    #[inline(always)]
    pub fn append(&mut self, key: &[u64]) -> u32 {
        if self.len() == self.room {
            self.room = self.next_room();
            self.table_memory = Table::memory_for(self.room);
        }
        match *key {
            [low, high] => self.keys.push(&[low, high]),
            _ => self.keys.push(key),
        }
        (self.len() - 1) as u32
    }

    /// [`index`](Self::index), when one key with this hash has been appended.
    #[inline(always)]
    pub fn index_last(&mut self, hash: u64) {
        if self.table.room != self.room {
            return self.index();
        }
        self.table.insert(hash, self.indexed as u32);
        self.indexed += 1;
    }

    /// Puts the appended keys in the table.
    pub fn index(&mut self) {
        if self.table.room != self.room {
            self.drop_index();
            self.table = Table::with_room(self.room);
        }
        self.table.insert_from(&self.keys, self.indexed);
        self.indexed = self.len();
    }

    /// A table is rebuilt from the keys, so the old one can go first and the two never add up.
    pub fn drop_index(&mut self) {
        (self.table, self.indexed) = (Table::with_room(0), 0);
    }

    /// Looks up the batch's `missing` keys. Each gets its number or `ABSENT` in `ids`, and only
    /// the absent ones stay in `missing`.
    pub fn look_up(&self, batch: &mut Batch) {
        batch.ids.clear();
        batch.ids.resize(batch.len(), ABSENT);
        match batch.width {
            _ if self.len() == 0 => {}
            NARROW => self.look_up_keys(batch, NARROW),
            width => self.look_up_keys(batch, width),
        }
    }

    /// A look-up reads a bucket and then a key, both far out in memory. Each is prefetched some
    /// keys before it is needed, so that the waits overlap.
    #[inline(always)]
    fn look_up_keys(&self, batch: &mut Batch, width: usize) {
        let (words, ids, missing) = (&batch.words[..], &mut batch.ids[..], &mut batch.missing[..]);
        // With no guess, the newest key goes through the same motions, to save a branch.
        let stored = |id: u32| (self.len() - 1).min(id as usize);
        let (ahead, mut kept) = (AHEAD.min(missing.len()), 0);
        for step in 0..missing.len() + 2 * ahead {
            if let Some(hashed) = missing.get(step) {
                self.table.prefetch(hashed.hash);
            }
            if let Some(hashed) = missing.get(step.wrapping_sub(ahead)) {
                let id = self.table.guess(hashed.hash);
                self.keys.prefetch(stored(id));
                ids[hashed.index] = id;
            }
            if let Some(&hashed) = missing.get(step.wrapping_sub(2 * ahead)) {
                let (id, key) = (
                    &mut ids[hashed.index],
                    &words[hashed.index * width..][..width],
                );
                if (*id != ABSENT) & !self.keys.is(stored(*id), key) {
                    *id = self.find_wide(hashed.hash, key);
                }
                missing[kept] = hashed;
                kept += usize::from(*id == ABSENT);
            }
        }
        batch.missing.truncate(kept);
    }
}

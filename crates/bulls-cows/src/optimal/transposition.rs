//! The transposition table: the bounds of sets that were searched before.
//!
//! Keys are whole sets in canonical form, not fingerprints, so a hit is never wrong.

use std::hash::BuildHasher;
use std::sync::{Mutex, MutexGuard};

use hashbrown::{DefaultHashBuilder, HashTable};

use super::bounds::Bound;
use crate::kernel::threads::lock;

const SHARDS: usize = 64;

/// What an entry takes beside its key: its slot in a table half full, and the allocator's share.
const OVERHEAD: usize = 2 * size_of::<Record>() + 24;

/// A set, with the goal and the depth of its search, encoded as bytes.
pub(super) struct Key {
    bytes: Box<[u8]>,
    hash: u64,
}

struct Record {
    key: Box<[u8]>,
    bound: Bound,
}

#[derive(Default)]
struct Shard {
    entries: HashTable<Record>,
    bytes: usize,
}

pub(super) struct TranspositionTable {
    shards: Vec<Mutex<Shard>>,
    hasher: DefaultHashBuilder,
    bytes_per_shard: usize,
}

impl TranspositionTable {
    pub fn new(max_bytes: usize) -> Self {
        Self {
            shards: (0..SHARDS).map(|_| Mutex::default()).collect(),
            hasher: DefaultHashBuilder::default(),
            bytes_per_shard: max_bytes / SHARDS,
        }
    }

    /// Encodes `query`, then the gaps between the sorted `members`, each in LEB128.
    pub fn key(&self, query: u64, members: &[u64], scratch: &mut Vec<u8>) -> Key {
        scratch.clear();
        let mut encode = |mut number: u64| {
            while number >= 128 {
                scratch.push(number as u8 | 128);
                number >>= 7;
            }
            scratch.push(number as u8);
        };
        encode(query);
        let mut last = 0;
        for &member in members {
            encode(member - last);
            last = member;
        }
        Key {
            hash: self.hasher.hash_one(&scratch[..]),
            bytes: scratch[..].into(),
        }
    }

    pub fn get(&self, key: &Key) -> Option<Bound> {
        let shard = self.shard(key);
        let entry = shard.entries.find(key.hash, |entry| entry.key == key.bytes);
        entry.map(|entry| entry.bound)
    }

    pub fn put(&self, key: Key, bound: Bound) {
        let mut shard = self.shard(&key);
        if let Some(entry) = shard
            .entries
            .find_mut(key.hash, |entry| entry.key == key.bytes)
        {
            entry.bound = entry.bound.and(bound);
            return;
        }
        shard.bytes += key.bytes.len() + OVERHEAD;
        let entry = Record {
            key: key.bytes,
            bound,
        };
        shard
            .entries
            .insert_unique(key.hash, entry, |e| self.hasher.hash_one(&e.key[..]));
        while shard.bytes > self.bytes_per_shard {
            shard.evict_the_smaller_half();
        }
    }

    fn shard(&self, key: &Key) -> MutexGuard<'_, Shard> {
        lock(&self.shards[(key.hash >> 32) as usize % SHARDS])
    }
}

impl Shard {
    /// Small sets are the quickest to solve again.
    fn evict_the_smaller_half(&mut self) {
        let mut lengths: Vec<u64> = self.entries.iter().map(|e| e.key.len() as u64).collect();
        lengths.sort_unstable();
        let median = lengths[lengths.len() / 2] as usize;
        self.entries.retain(|entry| entry.key.len() > median);
        self.bytes = self.entries.iter().map(|e| e.key.len() + OVERHEAD).sum();
    }
}

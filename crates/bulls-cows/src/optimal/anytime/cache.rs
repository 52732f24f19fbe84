//! What the beam search has found for the sets that it met.
//!
//! Keys are fingerprints. A collision could only mislead the search, since a subtree is built and
//! counted before it is taken.

use std::hash::BuildHasher;
use std::sync::Mutex;

use hashbrown::{DefaultHashBuilder, HashTable};

use super::beam::Value;
use crate::kernel::Entry;
use crate::kernel::threads::lock;

const SHARDS: usize = 64;

/// A value under its key, with the size of its set.
type Record = (u64, u32, Value);

pub(super) struct Cache {
    shards: Vec<Mutex<HashTable<Record>>>,
    hasher: DefaultHashBuilder,
    records_per_shard: usize,
}

impl Cache {
    pub fn new(max_bytes: usize) -> Self {
        let slots = max_bytes / SHARDS / (size_of::<Record>() + 1);
        Self {
            shards: (0..SHARDS).map(|_| Mutex::default()).collect(),
            hasher: DefaultHashBuilder::default(),
            // A table's size is a power of two, and it does not grow while it is under half full.
            records_per_shard: slots.checked_ilog2().map_or(0, |log| (1 << log) / 16 * 7),
        }
    }

    /// The key of `set` at level 0, with so many guesses left. A level is added to it.
    pub fn key(&self, set: &[Entry], guesses: u32) -> u64 {
        let key = |key, entry: &Entry| self.hasher.hash_one((key, entry.code));
        set.iter().fold(guesses.into(), key)
    }

    pub fn get(&self, key: u64) -> Option<Value> {
        let shard = lock(&self.shards[(key >> 32) as usize % SHARDS]);
        shard.find(key, |held| held.0 == key).map(|held| held.2)
    }

    pub fn put(&self, key: u64, size: usize, value: Value) {
        let mut shard = lock(&self.shards[(key >> 32) as usize % SHARDS]);
        shard.insert_unique(key, (key, size as u32, value), |held| held.0);
        if shard.len() > self.records_per_shard {
            // Small sets are the quickest to search again.
            let mut sizes: Vec<u64> = shard.iter().map(|held| held.1.into()).collect();
            sizes.sort_unstable();
            shard.retain(|held| u64::from(held.1) > sizes[sizes.len() / 2]);
        }
    }
}

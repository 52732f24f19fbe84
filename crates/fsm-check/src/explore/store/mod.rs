//! The set of states: packed keys in the order found, a hash index over them, and their parents.
//!
//! The list of keys is also the queue of the breadth-first search. A state costs its key, 7 to 14
//! bytes of index and 2 bits for its parent.

mod batch;
mod keys;
mod parents;
mod table;

pub(crate) use batch::{Batch, HashedKey};

use std::ops::Range;

use crate::limits::Limit;
use crate::model::pack::hash;
use keys::Keys;
use parents::Parents;
use table::Table;

/// In place of a state's number: it is not stored.
pub(crate) const ABSENT: u32 = u32::MAX;

/// How many keys ahead of its use memory is asked for.
pub(crate) const AHEAD: usize = 16;

pub(crate) struct Store {
    keys: Keys,
    table: Table,
    parents: Parents,
    max_states: usize,
}

impl Store {
    pub fn new(max_states: usize) -> Self {
        Self {
            keys: Keys::default(),
            table: Table::with_buckets(16),
            parents: Parents::default(),
            max_states,
        }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.keys.len()
    }

    #[inline]
    pub fn memory(&self) -> usize {
        self.keys.memory() + self.table.memory() + self.parents.memory()
    }

    /// The key of state `id`, read through `buffer`. It may be padded with zeros.
    #[inline(always)]
    pub fn read<'b>(&self, id: usize, buffer: &'b mut Vec<u64>) -> &'b [u64] {
        self.keys.read(id, buffer);
        buffer
    }

    /// Puts the keys of `ids`, which are one or more, in `words`. Gives the words that each takes.
    pub fn copy_keys(&self, ids: Range<usize>, words: &mut Vec<u64>) -> usize {
        self.keys.copy(ids, words)
    }

    /// How many states are start states. They come first.
    pub fn roots(&self) -> usize {
        self.len() - self.parents.len()
    }

    /// The state from which `id` was first reached.
    pub fn parent(&self, id: usize) -> Option<usize> {
        Some(self.parents.get(id.checked_sub(self.roots())?))
    }

    /// Numbers the batch's missing keys where it can. That is nearly all that are stored; `insert`
    /// finds the rest.
    pub fn look_up(&self, batch: &mut Batch) {
        match batch.width {
            batch::NARROW => self.look_up_keys(batch, batch::NARROW),
            width => self.look_up_keys(batch, width),
        }
    }

    /// A look-up reads a bucket and then a key, both far out in memory. Each is asked for some keys
    /// before it is needed, so that the waits overlap.
    #[inline(always)]
    fn look_up_keys(&self, batch: &mut Batch, width: usize) {
        batch.ids.resize(batch.len(), ABSENT);
        let Some(newest) = self.len().checked_sub(1) else {
            return;
        };
        let (words, ids, missing) = (&batch.words[..], &mut batch.ids[..], &mut batch.missing[..]);
        // With no guess, the newest state goes through the same motions, to save a branch.
        let stored = |id: u32| newest.min(id as usize);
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
                let (id, key) = (ids[hashed.index], &words[hashed.index * width..][..width]);
                missing[kept] = hashed;
                kept += usize::from((id == ABSENT) | !self.keys.is(stored(id), key));
            }
        }
        batch.missing.truncate(kept);
    }

    pub fn index_of(&self, key: &[u64]) -> Option<usize> {
        let id = self.table.find(hash(key), key, &self.keys);
        (id != ABSENT).then_some(id as usize)
    }

    /// Prefetches what the insertion of `batch.missing[next]` will read.
    #[inline]
    pub fn prefetch_insert(&self, batch: &Batch, next: usize) {
        if let Some(hashed) = batch.missing.get(next) {
            self.table.prefetch_run(hashed.hash);
            crate::model::raw::prefetch(&batch.key(hashed.index)[0]);
        }
    }

    /// Gives a number to a key of the batch that the look-up did not find.
    /// Parents must come in order, and after all start states.
    pub fn insert(
        &mut self,
        batch: &Batch,
        HashedKey { index, hash }: HashedKey,
        parent: Option<usize>,
        max_memory: usize,
    ) -> Result<u32, Limit> {
        match batch.key(index) {
            &[low, high] => self.insert_key(&[low, high], hash, parent, max_memory),
            key => self.insert_key(key, hash, parent, max_memory),
        }
    }

    #[inline(always)]
    fn insert_key(
        &mut self,
        key: &[u64],
        hash: u64,
        parent: Option<usize>,
        max_memory: usize,
    ) -> Result<u32, Limit> {
        let known = self.table.find(hash, key, &self.keys);
        if known != ABSENT {
            return Ok(known);
        }
        if self.len() >= self.max_states {
            return Err(Limit::States);
        }
        if self.len() >= self.table.room() {
            self.grow(max_memory)?;
        }
        let id = self.len() as u32;
        self.table.insert(hash, id);
        self.keys.push(key);
        if let Some(parent) = parent {
            self.parents.push(parent);
        }
        Ok(id)
    }

    /// Builds a larger index from the keys. The old one goes first, so the two never add up.
    #[cold]
    fn grow(&mut self, max_memory: usize) -> Result<(), Limit> {
        let buckets = self.table.next_size();
        if self.memory() - self.table.memory() + Table::memory_for(buckets) > max_memory {
            return Err(Limit::Memory);
        }
        self.table = Table::with_buckets(1);
        self.table = Table::with_buckets(buckets);
        let mut waiting = [0; 32];
        for id in 0..self.len() + waiting.len() {
            if let Some(earlier) = id.checked_sub(waiting.len()) {
                self.table
                    .insert(waiting[id % waiting.len()], earlier as u32);
            }
            if id < self.len() {
                let hash = self.keys.hash(id);
                self.table.prefetch(hash);
                waiting[id % waiting.len()] = hash;
            }
        }
        Ok(())
    }
}

//! The set of states: their keys in the order found, a hash index over them, and their parents.
//!
//! The list of keys is also the queue of the breadth-first search. A state costs its key, 5 to 9
//! bytes of index and 2 bits for its parent. Where it pays, a [`Dictionary`] shortens the keys.

mod batch;
mod candidates;
mod dictionary;
mod key_set;
mod keys;
mod parents;
mod sharing;
mod table;

use std::ops::Range;

pub(crate) use batch::Batch;
pub(crate) use candidates::Candidates;
pub(crate) use dictionary::Scratch;
use dictionary::{Cutting, Dictionary};
use key_set::KeySet;
use parents::Parents;

use crate::limits::Limit;
use crate::model::cursor::Cursor;
use crate::model::pack::hash;

/// In place of a state's number: it is not stored.
pub(crate) const ABSENT: u32 = u32::MAX;

pub(crate) struct Store {
    /// Keys, or their codes if there is a dictionary.
    states: KeySet,
    dictionary: Option<Dictionary>,
    parents: Parents,
    max_states: usize,
}

impl Store {
    pub fn new(max_states: usize) -> Self {
        Self {
            states: KeySet::new(2),
            dictionary: None,
            parents: Parents::default(),
            max_states,
        }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.states.len()
    }

    #[inline]
    pub fn memory(&self) -> usize {
        self.states.memory()
            + self.parents.memory()
            + self.dictionary.as_ref().map_or(0, |d| d.memory)
    }

    /// Whether keys must come with their marks.
    pub fn needs_marks(&self) -> bool {
        self.dictionary
            .as_ref()
            .is_some_and(|d| d.cutting == Cutting::AtMarks)
    }

    /// Starts to share parts, if that saves enough. The numbers of the states stay.
    pub fn consider_sharing(&mut self, cursor: &mut dyn Cursor) {
        if self.dictionary.is_none() {
            self.dictionary = sharing::choose(&self.states, cursor);
            if let Some(dictionary) = &mut self.dictionary {
                sharing::encode(&mut self.states, dictionary, cursor);
            }
        }
    }

    /// The key of state `id`, read through `buffer`. It may be padded with zeros.
    #[inline]
    pub fn read<'b>(&self, id: usize, buffer: &'b mut Vec<u64>) -> &'b [u64] {
        if let Some(dictionary) = &self.dictionary {
            buffer.clear();
            let last = dictionary.decode(&self.states, id, buffer);
            buffer.push(last);
        } else {
            self.states.keys.read(id, buffer);
        }
        buffer
    }

    /// Fills `batch` with the keys of `ids`, which are one or more.
    pub fn read_all(&self, ids: Range<usize>, batch: &mut Batch) {
        let Some(dictionary) = &self.dictionary else {
            return batch.refill(|words| self.states.keys.copy(ids, words));
        };
        batch.clear();
        ids.for_each(|id| batch.push(|words, _| dictionary.decode(&self.states, id, words)));
    }

    /// How many states are start states. They come first.
    pub fn roots(&self) -> usize {
        self.len() - self.parents.len()
    }

    /// The state from which `id` was first reached.
    pub fn parent(&self, id: usize) -> Option<usize> {
        Some(self.parents.get(id.checked_sub(self.roots())?))
    }

    pub fn index_of(&self, key: &[u64], marks: &[u32]) -> Option<usize> {
        let find = |key: &[u64]| self.states.find(hash(key), key);
        let id = match &self.dictionary {
            Some(dictionary) => find(&dictionary.find(key, &dictionary.cuts(key, marks))?),
            None => find(key),
        };
        (id != ABSENT).then_some(id as usize)
    }

    /// Gives each of the batch's `missing` keys its number in `ids`, or else appends it to `absent`.
    pub fn look_up(&self, batch: &mut Batch, scratch: &mut Scratch, absent: &mut Candidates) {
        if let Some(dictionary) = &self.dictionary {
            return dictionary.look_up(&self.states, batch, scratch, absent);
        }
        self.states.look_up(batch);
        for key in &batch.missing {
            self.states.table.prefetch_overflow(key.hash);
            absent.push(key.index, key.hash, batch.key(key.index), None);
        }
    }

    /// Gives a candidate its number. Parents must come in order, and after all start states.
    ///
    /// With `IS_NEW` the caller knows that no earlier candidate is the same state, and calls
    /// [`index`](Self::index) before the next look-up.
    #[inline(always)]
    pub fn add<const IS_NEW: bool>(
        &mut self,
        candidates: &Candidates,
        index: usize,
        parent: Option<usize>,
        max_memory: usize,
    ) -> Result<u32, Limit> {
        let ((mut key, cuts), mut hash) = (candidates.get(index), candidates.list[index].hash);
        let code;
        if let (Some(cuts), Some(dictionary)) = (cuts, &mut self.dictionary) {
            code = dictionary.intern(key, cuts);
            key = &code[..dictionary.width()];
            hash = self::hash(key);
        }
        let known = if IS_NEW {
            ABSENT
        } else {
            self.states.find(hash, key)
        };
        if known != ABSENT {
            return Ok(known);
        } else if self.len() >= self.max_states {
            return Err(Limit::States);
        } else if self.memory() + self.states.growth() > max_memory {
            return Err(Limit::Memory);
        }
        let id = self.states.append(key);
        if !IS_NEW {
            self.states.index_last(hash);
        }
        if let Some(parent) = parent {
            self.parents.push(parent);
        }
        Ok(id)
    }

    /// Makes the states that were added as new findable.
    #[cfg(feature = "parallel")]
    pub fn index(&mut self) {
        self.states.index();
    }
}

//! Keys that are looked up together.

use std::slice::ChunksExact;

use crate::model::pack::{Marks, hash};

/// The width, in words, that has a fast path.
pub(super) const NARROW: usize = 2;

/// How many recent keys a batch remembers: few enough to stay in a core's own cache.
const RECENT: usize = 1 << 14;

/// No key: a key's last word is never full.
const NO_KEY: [u64; NARROW] = [u64::MAX; NARROW];

/// A key of a batch, by its index there.
#[derive(Clone, Copy, Default)]
pub(super) struct HashedKey {
    pub index: usize,
    pub hash: u64,
}

pub(crate) struct Batch {
    /// The words of each key: all are padded to the longest so far.
    pub(super) width: usize,
    pub(super) words: Vec<u64>,
    len: usize,
    /// All but the last word of the key that is being packed.
    spill: Vec<u64>,
    /// Whether keys come with their marks; all those marks; and where each key's end.
    pub marking: bool,
    marks: Vec<u32>,
    mark_ends: Vec<usize>,
    recent: Vec<[u64; NARROW]>,
    /// The keys that still need a number, in order.
    pub(super) missing: Vec<HashedKey>,
    /// After a look-up, the number of each key that was missing, or `ABSENT`.
    pub ids: Vec<u32>,
}

impl Default for Batch {
    fn default() -> Self {
        Self {
            width: NARROW,
            words: Vec::new(),
            len: 0,
            spill: Vec::new(),
            marking: false,
            marks: Vec::new(),
            mark_ends: Vec::new(),
            recent: Vec::new(),
            missing: Vec::new(),
            ids: Vec::new(),
        }
    }
}

impl Batch {
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn clear(&mut self) {
        self.truncate(0);
        self.missing.clear();
        self.marks.clear();
        self.mark_ends.clear();
    }

    /// Replaces the keys with those that `fill` puts in a list. It gives the words that each takes.
    pub(super) fn refill(&mut self, fill: impl FnOnce(&mut Vec<u64>) -> usize) {
        self.width = fill(&mut self.words);
        self.len = self.words.len() / self.width;
    }

    pub fn keys(&self) -> ChunksExact<'_, u64> {
        self.words.chunks_exact(self.width)
    }

    pub(super) fn marks(&self, index: usize) -> &[u32] {
        let end = |index: usize| self.mark_ends.get(index).copied().unwrap_or(0);
        &self.marks[end(index.wrapping_sub(1))..end(index)]
    }

    #[inline]
    pub(super) fn push_key(&mut self, key: &[u64]) {
        self.push(|words, _| {
            words.extend_from_slice(&key[..key.len() - 1]);
            key[key.len() - 1]
        });
    }

    pub fn truncate(&mut self, len: usize) {
        self.len = len;
        self.words.truncate(len * self.width);
        self.spill.clear();
    }

    /// Appends a key. `pack` gives its last word, and puts the others in the list that it is lent.
    #[inline(always)]
    pub fn push(&mut self, pack: impl FnOnce(&mut Vec<u64>, Marks<'_>) -> u64) {
        let last = pack(&mut self.spill, self.marking.then_some(&mut self.marks));
        if self.marking {
            self.mark_ends.push(self.marks.len());
        }
        match (self.width, &self.spill[..]) {
            (NARROW, []) => self.words.extend_from_slice(&[last, 0]),
            (NARROW, &[first]) => self.words.extend_from_slice(&[first, last]),
            _ => self.push_wide(last),
        }
        self.spill.clear();
        self.len += 1;
    }

    #[inline(never)]
    fn push_wide(&mut self, last: u64) {
        self.spill.push(last);
        if self.spill.len() > self.width {
            let earlier = std::mem::take(&mut self.words);
            for key in earlier.chunks(self.width) {
                self.words.extend(key);
                self.words
                    .resize(self.words.len() + self.spill.len() - key.len(), 0);
            }
            self.width = self.spill.len();
        }
        let word = |index| self.spill.get(index).copied().unwrap_or(0);
        self.words.extend((0..self.width).map(word));
    }

    /// Lists every key in `missing`, to be looked up.
    pub fn hash_all(&mut self) {
        let hashes = self.words.chunks_exact(self.width).map(hash).enumerate();
        self.missing.clear();
        (self.missing).extend(hashes.map(|(index, hash)| HashedKey { index, hash }));
    }

    /// The same, but leaves out keys that a small cache of recent ones holds. A state's parents
    /// tend to stand close in the queue, so most duplicates end here and never wait for memory.
    pub fn hash_fresh(&mut self) {
        if self.width != NARROW {
            return self.hash_all();
        }
        self.recent.resize(RECENT, NO_KEY);
        self.missing.resize(self.len, HashedKey::default());
        let (recent, missing) = (&mut self.recent[..RECENT], &mut self.missing[..]);
        let mut kept = 0;
        for (index, key) in self.words.as_chunks::<NARROW>().0.iter().enumerate() {
            let hash = hash(key);
            let old = std::mem::replace(&mut recent[(hash >> 8) as usize % RECENT], *key);
            // Whether a key is fresh cannot be predicted, so this takes no branch.
            missing[kept] = HashedKey { index, hash };
            kept += usize::from((old[0] ^ key[0]) | (old[1] ^ key[1]) != 0);
        }
        self.missing.truncate(kept);
    }

    #[inline]
    pub(super) fn key(&self, index: usize) -> &[u64] {
        &self.words[index * self.width..][..self.width]
    }
}

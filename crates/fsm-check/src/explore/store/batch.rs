//! Keys that are looked up together.

use crate::model::pack::hash;

/// The width, in words, that has a fast path.
pub(super) const NARROW: usize = 2;

/// How many recent keys a batch remembers: few enough to stay in a core's own cache.
const RECENT: usize = 1 << 14;

/// No key: a key's last word is never full.
const NO_KEY: [u64; NARROW] = [u64::MAX; NARROW];

/// A key of a batch, by its index there.
#[derive(Clone, Copy, Default)]
pub(crate) struct HashedKey {
    pub index: usize,
    pub(super) hash: u64,
}

pub(crate) struct Batch {
    /// The words of each key: all are padded to the longest so far.
    pub(super) width: usize,
    pub(super) words: Vec<u64>,
    len: usize,
    /// All but the last word of the key that is being packed.
    spill: Vec<u64>,
    recent: Vec<[u64; NARROW]>,
    /// The keys that still need a number, in order.
    pub missing: Vec<HashedKey>,
    /// The numbers of the keys that were missing and are no longer.
    pub ids: Vec<u32>,
}

impl Default for Batch {
    fn default() -> Self {
        Self {
            width: NARROW,
            words: Vec::new(),
            len: 0,
            spill: Vec::new(),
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

    pub fn truncate(&mut self, len: usize) {
        self.len = len;
        self.words.truncate(len * self.width);
        self.spill.clear();
    }

    /// Appends a key. `pack` gives its last word, and puts the others in the list that it is lent.
    #[inline(always)]
    pub fn push(&mut self, pack: impl FnOnce(&mut Vec<u64>) -> u64) {
        let last = pack(&mut self.spill);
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
        self.spill.resize(self.width, 0);
        self.words.extend(&self.spill);
    }

    /// Lists every key in `missing`, to be looked up.
    pub fn hash_all(&mut self) {
        let hashes = self.words.chunks_exact(self.width).map(hash).enumerate();
        self.missing.clear();
        self.missing
            .extend(hashes.map(|(index, hash)| HashedKey { index, hash }));
    }

    /// The same, but leaves out keys that a small cache of recent ones holds. A state's parents
    /// tend to stand close in the queue, so most duplicates end here and never wait for memory.
    pub fn hash_fresh(&mut self) {
        if self.width != NARROW {
            return self.hash_all();
        }
        // A large batch may have been on another core. One sweep fetches the list far faster than
        // reads at random would, and such a batch has repeats enough of its own.
        if self.len > RECENT / 4 {
            self.recent.clear();
        }
        self.recent.resize(RECENT, NO_KEY);
        self.missing.resize(self.len, HashedKey::default());
        let (recent, missing) = (&mut self.recent[..RECENT], &mut self.missing[..]);
        let mut kept = 0;
        for (index, key) in self.words.as_chunks::<NARROW>().0.iter().enumerate() {
            let hash = hash(key);
            let old = std::mem::replace(&mut recent[(hash >> 8) as usize % RECENT], *key);
            missing[kept] = HashedKey { index, hash };
            kept += usize::from((old[0] ^ key[0]) | (old[1] ^ key[1]) != 0);
        }
        self.missing.truncate(kept);
    }

    #[inline]
    pub fn key(&self, index: usize) -> &[u64] {
        &self.words[index * self.width..][..self.width]
    }
}

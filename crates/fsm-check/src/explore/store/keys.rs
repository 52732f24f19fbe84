//! The keys, in pages. Within a page all take as many bytes as its longest.

use std::ops::Range;

use crate::model::pack::{hash, hash_words};
use crate::model::raw::prefetch;

const PAGE: usize = 1 << 12;

/// Zeros after a page's last key, so that a read of two words never falls off its end.
const SLACK: usize = 16;

#[derive(Default)]
pub(super) struct Keys {
    pages: Vec<Page>,
    len: usize,
    memory: usize,
}

struct Page {
    bytes: Vec<u8>,
    stride: usize,
    /// The bits of a read of two words that belong to the key.
    mask: u128,
}

impl Page {
    fn new(stride: usize, keys: usize) -> Self {
        Self {
            bytes: vec![0; stride * keys + SLACK],
            stride,
            mask: u128::MAX >> (8 * 16usize.saturating_sub(stride)),
        }
    }

    #[inline]
    fn has_room(&self, slot: usize) -> bool {
        (slot + 1) * self.stride + SLACK <= self.bytes.len()
    }

    #[inline(always)]
    fn head(&self, slot: usize) -> [u64; 2] {
        let at = slot * self.stride;
        let bytes = self.bytes[at..at + 16].try_into().expect("16 bytes");
        let both = u128::from_le_bytes(bytes) & self.mask;
        [both as u64, (both >> 64) as u64]
    }

    #[inline(never)]
    fn is_wide(&self, slot: usize, key: &[u64]) -> bool {
        let mut differences = 0;
        for index in 0..key.len().max(self.stride.div_ceil(8)) {
            differences |= self.word(slot, index) ^ key.get(index).unwrap_or(&0);
        }
        differences == 0
    }

    #[inline]
    fn word(&self, slot: usize, index: usize) -> u64 {
        let left = self.stride.saturating_sub(8 * index);
        if left == 0 {
            return 0;
        }
        let at = slot * self.stride + 8 * index;
        let bytes = self.bytes[at..at + 8].try_into().expect("8 bytes");
        u64::from_le_bytes(bytes) & u64::MAX >> (8 * 8usize.saturating_sub(left))
    }
}

impl Keys {
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn memory(&self) -> usize {
        self.memory
    }

    /// Zeros at the end of either key make no difference.
    #[inline(always)]
    pub fn is(&self, id: usize, key: &[u64]) -> bool {
        let (page, slot) = (&self.pages[id / PAGE], id % PAGE);
        match *key {
            [low, high] if page.stride <= 16 => {
                let head = page.head(slot);
                (head[0] ^ low) | (head[1] ^ high) == 0
            }
            _ => page.is_wide(slot, key),
        }
    }

    #[inline]
    pub fn words(&self, id: usize) -> impl DoubleEndedIterator<Item = u64> {
        let page = &self.pages[id / PAGE];
        (0..page.stride.div_ceil(8)).map(move |index| page.word(id % PAGE, index))
    }

    #[inline(always)]
    pub fn prefetch(&self, id: usize) {
        let page = &self.pages[id / PAGE];
        prefetch(&page.bytes[id % PAGE * page.stride]);
    }

    #[inline(always)]
    pub fn hash(&self, id: usize) -> u64 {
        let page = &self.pages[id / PAGE];
        if page.stride <= 16 {
            return hash(&page.head(id % PAGE));
        }
        hash_words(self.words(id))
    }

    #[inline(always)]
    pub fn read(&self, id: usize, words: &mut Vec<u64>) {
        let (page, slot) = (&self.pages[id / PAGE], id % PAGE);
        words.clear();
        words.extend_from_slice(&page.head(slot));
        for index in 2..page.stride.div_ceil(8) {
            words.push(page.word(slot, index));
        }
    }

    pub fn copy(&self, ids: Range<usize>, words: &mut Vec<u64>) -> usize {
        let pages = &self.pages[ids.start / PAGE..ids.end.div_ceil(PAGE)];
        let width = pages
            .iter()
            .fold(2, |most, page| page.stride.div_ceil(8).max(most));
        words.resize(ids.len() * width, 0);
        for (id, key) in ids.zip(words.chunks_exact_mut(width)) {
            let (page, slot) = (&self.pages[id / PAGE], id % PAGE);
            [key[0], key[1]] = page.head(slot);
            for (index, word) in key.iter_mut().enumerate().skip(2) {
                *word = page.word(slot, index);
            }
        }
        width
    }

    #[inline(always)]
    pub fn push(&mut self, key: &[u64]) {
        let last = key.iter().rposition(|&word| word != 0).unwrap_or(0);
        let bytes = 8 * last + (key[last] | 1).ilog2() as usize / 8 + 1;
        let slot = self.len % PAGE;
        let fits = |page: &Page| bytes <= page.stride && page.has_room(slot);
        if slot == 0 || !self.pages.last().is_some_and(fits) {
            self.make_room(bytes);
        }
        let page = &mut self.pages[self.len / PAGE];
        // Zeros may run on into the next slots.
        let place = page.bytes[slot * page.stride..].chunks_exact_mut(8);
        for (place, word) in place.zip(key).take(page.stride.div_ceil(8).max(2)) {
            place.copy_from_slice(&word.to_le_bytes());
        }
        self.len += 1;
    }

    /// Opens a page, or lays the last one out again for one more key of `bytes`.
    #[cold]
    fn make_room(&mut self, bytes: usize) {
        let used = self.len % PAGE;
        let old = if used == 0 { None } else { self.pages.pop() };
        let stride = match &old {
            Some(old) if old.stride >= bytes => old.stride,
            // Some to spare, or keys that keep growing would be copied at every step.
            _ => bytes + bytes / 32,
        };
        // A whole page of huge keys could pass the limit on memory at one stroke.
        let keys = (2 * used + 1).max((1 << 16) / stride).min(PAGE);
        let mut page = Page::new(stride, keys);
        if let Some(old) = old {
            let places = page.bytes.chunks_mut(stride);
            for (place, key) in places.zip(old.bytes.chunks(old.stride)).take(used) {
                place[..old.stride].copy_from_slice(key);
            }
            self.memory -= old.bytes.len();
        }
        self.memory += page.bytes.len();
        self.pages.push(page);
    }
}

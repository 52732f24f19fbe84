//! Tables that number their entries, only grow, and are read by all threads without a lock.

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};

/// The first chunk has `1 << FIRST` cells, and each further one twice as many as the last.
const FIRST: usize = 4;
const DOUBLINGS: usize = 33 - FIRST;

/// An endless array of cells that are each written once. Cells never move.
pub(super) struct Cells<T> {
    chunks: [OnceLock<Box<[OnceLock<T>]>>; DOUBLINGS],
}

impl<T> Default for Cells<T> {
    fn default() -> Self {
        let chunks = std::array::from_fn(|_| OnceLock::new());
        Self { chunks }
    }
}

impl<T> Cells<T> {
    #[inline(always)]
    fn get(&self, number: u32) -> Option<&T> {
        let shifted = number as usize + (1 << FIRST);
        let chunk = self.chunks[shifted.ilog2() as usize - FIRST].get()?;
        chunk[shifted - chunk.len()].get()
    }

    #[inline]
    pub fn cell(&self, number: u32) -> &OnceLock<T> {
        let shifted = number as usize + (1 << FIRST);
        let len = 1 << shifted.ilog2();
        let chunk = self.chunks[shifted.ilog2() as usize - FIRST]
            .get_or_init(|| std::iter::repeat_with(OnceLock::new).take(len).collect());
        &chunk[shifted - len]
    }
}

/// Entries by number, with a hash index over them.
///
/// The index is open addressed. A slot holds 32 bits of an entry's hash above its number plus one.
/// A full index is copied to a larger one and stays as it is, so a reader that still looks at it
/// can only miss; it then takes the lock and looks again.
pub(super) struct Table<T> {
    entries: Cells<T>,
    indices: [OnceLock<Box<[AtomicU64]>>; DOUBLINGS],
    newest: AtomicUsize,
    len: Mutex<u32>,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self {
            entries: Cells::default(),
            indices: std::array::from_fn(|_| OnceLock::new()),
            newest: AtomicUsize::new(0),
            len: Mutex::new(0),
        }
    }
}

impl<T> Table<T> {
    /// What an entry takes here on average, beside what it points to.
    pub const ENTRY_BYTES: usize = size_of::<OnceLock<T>>() * 3 / 2 + 32;

    #[inline(always)]
    pub fn get(&self, number: u32) -> &T {
        let entry = self.entries.get(number);
        entry.expect("only the table gives out numbers")
    }

    #[inline]
    pub fn find(&self, hash: u64, is_it: impl Fn(&T) -> bool) -> Option<(u32, &T)> {
        let index = self.indices[self.newest.load(Ordering::Acquire)].get()?;
        let mut place = (hash >> 32) as usize;
        loop {
            let slot = index[place & (index.len() - 1)].load(Ordering::Acquire);
            let number = (slot as u32).checked_sub(1)?;
            if slot >> 32 == hash >> 32 {
                let entry = self.get(number);
                if is_it(entry) {
                    return Some((number, entry));
                }
            }
            place += 1;
        }
    }

    /// Finds an entry, or adds the one from `make`, which runs outside the lock and may use the
    /// table.
    #[inline]
    pub fn intern(
        &self,
        hash: u64,
        is_it: impl Fn(&T) -> bool,
        make: impl FnOnce() -> T,
    ) -> (u32, &T) {
        (self.find(hash, &is_it)).unwrap_or_else(|| self.insert(hash, &is_it, make))
    }

    #[cold]
    fn insert(&self, hash: u64, is_it: &dyn Fn(&T) -> bool, make: impl FnOnce() -> T) -> (u32, &T) {
        let entry = make();
        let mut len = self.len.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(found) = self.find(hash, is_it) {
            return found;
        }
        let number = *len;
        assert!(number < 1 << 30, "a table holds 2^30 entries at most");
        *len += 1;
        let entry = self.entries.cell(number).get_or_init(|| entry);

        let newest = self.newest.load(Ordering::Relaxed);
        let empty = |doublings: usize| (0..1u64 << (FIRST + doublings)).map(|_| AtomicU64::new(0));
        let index = self.indices[newest].get_or_init(|| empty(newest).collect());
        place(index, hash >> 32 << 32 | u64::from(*len));
        if *len as usize > index.len() / 4 * 3 {
            let larger = self.indices[newest + 1].get_or_init(|| empty(newest + 1).collect());
            let slots = index.iter().map(|slot| slot.load(Ordering::Relaxed));
            slots.filter(|&s| s != 0).for_each(|s| place(larger, s));
            self.newest.store(newest + 1, Ordering::Release);
        }
        (number, entry)
    }
}

fn place(index: &[AtomicU64], slot: u64) {
    let mut place = (slot >> 32) as usize;
    while index[place & (index.len() - 1)].load(Ordering::Relaxed) != 0 {
        place += 1;
    }
    index[place & (index.len() - 1)].store(slot, Ordering::Release);
}

#[cfg(test)]
mod tests {
    use super::Table;
    use crate::member::hash_words;

    #[test]
    fn threads_that_race_agree_on_every_number() {
        let table = Table::<u64>::default();
        // Sixteen values share each hash.
        let intern = |value: u64| table.intern(hash_words([value / 16]), |&v| v == value, || value);
        let numbers: Vec<Vec<u32>> = std::thread::scope(|scope| {
            let fill = || (0..5000).map(|value| intern(value).0).collect();
            let threads: Vec<_> = (0..4).map(|_| scope.spawn(fill)).collect();
            threads.into_iter().map(|t| t.join().unwrap()).collect()
        });
        assert!(numbers.iter().all(|own| *own == numbers[0]));
        assert_eq!(numbers[0].iter().max(), Some(&4999));
        assert!((0..5000).all(|value| *table.get(numbers[0][value]) == value as u64));
    }
}

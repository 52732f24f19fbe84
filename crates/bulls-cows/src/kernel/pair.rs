//! Codes that carry their family, and the scoring of one pair at a time.

use super::{Backend, dispatch};
use crate::rules::{Board, Code, MAX_LENGTH, Reply};

/// A code with a key that is equal within a family. Sorting entries brings each family together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Entry {
    pub family: u64,
    pub code: Code,
}

/// Makes and scores the entries of one board. A *family* is the codes that are permutations of
/// each other.
///
/// A *mark* is a symbol with the number of its occurrence: `0010` has the marks 0₁, 0₂, 0₃ and 1₁.
/// Two codes share as many symbols as marks. Where the board has at most 64 marks, the key of a
/// family is its set of marks; otherwise it is its symbols in order.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Packer {
    pub length: usize,
    pub symbols: usize,
    /// How often a symbol can occur.
    occurrences: usize,
}

impl Packer {
    pub fn new(board: &Board) -> Self {
        Self {
            length: board.length(),
            symbols: board.symbols(),
            occurrences: if board.guesses_repeat() {
                board.length()
            } else {
                1
            },
        }
    }

    #[inline]
    pub fn mark_count(self) -> usize {
        self.symbols * self.occurrences
    }

    /// The number of the mark that a code has if it holds `symbol` at all.
    #[inline]
    pub fn first_mark(self, symbol: u8) -> u8 {
        symbol * self.occurrences as u8
    }

    /// The numbers of an entry's marks, padded with `mark_count()`, which stands for no mark.
    #[inline]
    pub fn marks(self, entry: Entry) -> [u8; MAX_LENGTH] {
        if self.mark_count() > 64 {
            return self.marks_of(entry.code);
        }
        let mut marks = [self.mark_count() as u8; MAX_LENGTH];
        let mut set = entry.family;
        for mark in &mut marks[..self.length] {
            *mark = set.trailing_zeros() as u8;
            set &= set - 1;
        }
        marks
    }

    fn marks_of(self, code: Code) -> [u8; MAX_LENGTH] {
        let mut marks = [self.mark_count() as u8; MAX_LENGTH];
        for (place, symbol) in code.symbols().enumerate() {
            let earlier = code.symbols().take(place).filter(|&s| s == symbol).count();
            marks[place] = symbol * self.occurrences as u8 + earlier as u8;
        }
        marks
    }

    #[inline(always)]
    pub fn entry(self, code: Code) -> Entry {
        let family = if self.mark_count() <= 64 {
            code.symbols().fold(0u64, |set, symbol| {
                let first = usize::from(symbol) * self.occurrences;
                set | 1 << (first as u32 + (set >> first).trailing_ones())
            })
        } else {
            self.sorted_marks(code)
        };
        Entry { family, code }
    }

    fn sorted_marks(self, code: Code) -> u64 {
        let mut marks = self.marks_of(code).map(u64::from);
        marks.sort_unstable();
        (marks[..self.length].iter()).fold(0, |key, &mark| key << 8 | mark)
    }

    /// The entries of `codes`, sorted.
    pub fn entries(self, codes: impl Iterator<Item = Code>) -> Vec<Entry> {
        let mut entries: Vec<Entry> = codes.map(|code| self.entry(code)).collect();
        entries.sort_unstable();
        entries
    }

    #[inline(always)]
    pub fn score(self, secret: Entry, guess: Entry) -> Reply {
        if self.mark_count() > 64 {
            return secret.code.score(guess.code);
        }
        let bulls = secret.code.bulls(guess.code);
        Reply::new(
            bulls,
            (secret.family & guess.family).count_ones() as u8 - bulls,
        )
    }

    /// A stable counting sort of `candidates` into `parts`, by their reply to `guess`. It uses no
    /// vectors, but the wider back ends have a popcount instruction.
    #[inline(never)]
    pub fn split(
        self,
        backend: Backend,
        guess: Code,
        candidates: &[Entry],
        parts: &mut [Entry],
        replies: &mut Vec<u8>,
    ) -> PartSizes {
        let (mut sizes, mut next, mut present) = ([0; KEYS], [0; KEYS], 0);
        replies.resize(replies.len().max(candidates.len()), 0);
        dispatch!(backend, _ => {
            let guess = self.entry(guess);
            for (key, &secret) in replies.iter_mut().zip(candidates) {
                let reply = self.score(secret, guess);
                *key = (reply.bulls() * (MAX_LENGTH + 1) + reply.cows()) as u8;
                sizes[usize::from(*key) % KEYS] += 1;
                present |= 1u128 << (usize::from(*key) % KEYS);
            }
        });
        keys(present).fold(0, |start, key| {
            next[key] = start;
            start + sizes[key]
        });
        for (&key, &secret) in replies.iter().zip(candidates) {
            let next = &mut next[usize::from(key) % KEYS];
            parts[*next as usize] = secret;
            *next += 1;
        }
        PartSizes { sizes, present }
    }
}

/// A reply's key is its bulls and its cows, as two digits. All are below this.
const KEYS: usize = 128;

/// The parts that [`Packer::split`] has made.
pub(crate) struct PartSizes {
    sizes: [u32; KEYS],
    /// A bit for the key of each part that is not empty.
    present: u128,
}

impl PartSizes {
    /// Whether there is a winning part. It comes last.
    #[inline]
    pub fn wins(&self, length: usize) -> bool {
        self.sizes[length * (MAX_LENGTH + 1)] > 0
    }

    /// The reply and the size of each other part, in order.
    #[inline]
    pub fn misses(&self, length: usize) -> impl Iterator<Item = (Reply, usize)> {
        keys(self.present & !(1 << (length * (MAX_LENGTH + 1)))).map(|key| {
            let (bulls, cows) = (key / (MAX_LENGTH + 1), key % (MAX_LENGTH + 1));
            (
                Reply::new(bulls as u8, cows as u8),
                self.sizes[key] as usize,
            )
        })
    }
}

#[inline]
fn keys(mut set: u128) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let key = (set != 0).then(|| set.trailing_zeros() as usize % KEYS)?;
        set &= set - 1;
        Some(key)
    })
}

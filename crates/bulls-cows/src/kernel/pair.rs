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

    #[inline]
    pub fn entry(self, code: Code) -> Entry {
        let family = if self.mark_count() <= 64 {
            code.symbols().fold(0u64, |set, symbol| {
                let first = usize::from(symbol) * self.occurrences;
                set | 1 << (first as u32 + (set >> first).trailing_ones())
            })
        } else {
            let mut marks = self.marks_of(code).map(u64::from);
            marks.sort_unstable();
            marks[..self.length]
                .iter()
                .fold(0, |key, &mark| key << 8 | mark)
        };
        Entry { family, code }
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

    /// A stable counting sort of `candidates` into `parts`, by their reply to `guess`. Gives the
    /// sizes by [`Reply::index`]. It uses no vectors, but the wider back ends have a popcount
    /// instruction.
    pub fn split(
        self,
        backend: Backend,
        guess: Code,
        candidates: &[Entry],
        parts: &mut [Entry],
        replies: &mut Vec<u8>,
    ) -> [u32; Reply::COUNT] {
        let (guess, mut sizes) = (self.entry(guess), [0; Reply::COUNT]);
        replies.resize(candidates.len(), 0);
        dispatch!(backend, _ => for (reply, &secret) in replies.iter_mut().zip(candidates) {
            *reply = self.score(secret, guess).index() as u8;
            sizes[usize::from(*reply)] += 1;
        });
        let (mut next, mut start) = ([0; Reply::COUNT], 0);
        for bulls in 0..=self.length as u8 {
            for cows in 0..=self.length as u8 - bulls {
                let index = Reply::new(bulls, cows).index();
                next[index] = start;
                start += sizes[index];
            }
        }
        for (&reply, &secret) in replies.iter().zip(candidates) {
            let next = &mut next[usize::from(reply)];
            parts[*next as usize] = secret;
            *next += 1;
        }
        sizes
    }
}

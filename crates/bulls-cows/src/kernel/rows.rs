//! The replies of one listed guess to many secrets, as a sum of a few rows.
//!
//! Each [feature](Features) gets a row with its term for every secret. The reply ids of a guess are
//! the sum of the rows of its features, so 32 replies cost one vector addition for each letter.

use std::ops::{Add, Range};

use fearless_simd::prelude::*;
use fearless_simd::u8x16;

use crate::rules::{Features, List, Replies};

/// The ids in one block of a row.
pub(crate) const BLOCK: usize = 32;

/// The most bytes of rows that one [`Rows`] keeps. A feature whose row does not fit is added secret
/// by secret, so memory never grows with the product of the two lists.
const BUDGET: usize = 1 << 25;

/// A number that holds a reply's id. A byte serves up to 256 ids.
pub(crate) trait Lane:
    Copy + Default + Add<Output = Self> + Into<u32> + Send + Sync
{
    fn of(id: u32) -> Self;

    /// The same rows, if their ids are bytes.
    fn bytes<'r, 'l>(_: &'r Rows<'l, Self>) -> Option<&'r Rows<'l, u8>> {
        None
    }
}

impl Lane for u8 {
    #[inline(always)]
    fn of(id: u32) -> Self {
        id as u8
    }

    #[inline(always)]
    fn bytes<'r, 'l>(rows: &'r Rows<'l, u8>) -> Option<&'r Rows<'l, u8>> {
        Some(rows)
    }
}

impl Lane for u32 {
    #[inline(always)]
    fn of(id: u32) -> Self {
        id
    }
}

/// The secrets that have one letter at the same places.
pub(crate) struct Class {
    letter: u16,
    pub places: u16,
    /// In [`Rows::members`].
    members: Range<u32>,
}

pub(crate) struct Rows<'l, T> {
    list: &'l List,
    secrets: Vec<u32>,
    /// In the order of their letters.
    classes: Vec<Class>,
    /// Positions in `secrets`, class by class.
    members: Vec<u32>,
    /// By feature: the first block of its row. The first row is all zeros.
    starts: Vec<u32>,
    blocks: Vec<[T; BLOCK]>,
    /// Whether the budget has left some features without their row.
    is_partial: bool,
    /// By feature; all 0 between calls.
    cursors: Vec<u32>,
    out: Vec<[T; BLOCK]>,
}

impl<'l, T: Lane> Rows<'l, T> {
    pub fn new(list: &'l List) -> Self {
        Self {
            list,
            secrets: Vec::new(),
            classes: Vec::new(),
            members: Vec::new(),
            starts: vec![0; list.features().count()],
            blocks: Vec::new(),
            is_partial: false,
            cursors: vec![0; list.features().count()],
            out: Vec::new(),
        }
    }

    /// Replaces the secrets. The work grows with their number, and not with that of the guesses.
    pub fn fill(&mut self, secrets: &[u32]) {
        self.fill_within(secrets, BUDGET);
    }

    fn fill_within(&mut self, secrets: &[u32], budget: usize) {
        let features = self.list.features();
        for classes in by_letter(&self.classes) {
            for &feature in features.with_letter(classes[0].letter) {
                self.starts[feature as usize] = 0;
            }
        }
        secrets.clone_into(&mut self.secrets);
        if self.list.replies() == Replies::Custom {
            return;
        }
        self.classify();
        let width = secrets.len().div_ceil(BLOCK);
        self.blocks.clear();
        self.blocks.resize(width, [T::default(); BLOCK]);
        self.is_partial = false;
        // Most letters stand once in a word, so those features are the first to get a row.
        for once in [true, false] {
            for classes in by_letter(&self.classes) {
                for &feature in features.with_letter(classes[0].letter) {
                    let (places, start) = (features.places(feature), self.blocks.len());
                    if places.is_power_of_two() != once {
                        continue;
                    }
                    if (start + width) * size_of::<[T; BLOCK]>() > budget {
                        self.is_partial = true;
                        return;
                    }
                    self.blocks.resize(start + width, [T::default(); BLOCK]);
                    let row = self.blocks[start..].as_flattened_mut();
                    add_terms(features, places, classes, &self.members, row);
                    self.starts[feature as usize] = start as u32;
                }
            }
        }
    }

    /// A counting sort of the secrets by each of their features.
    fn classify(&mut self) {
        let (features, cursors) = (self.list.features(), &mut self.cursors);
        let mut held = Vec::with_capacity(256);
        for &secret in &self.secrets {
            for &feature in features.of(secret) {
                if cursors[feature as usize] == 0 && feature != Features::NONE {
                    held.push(u64::from(features.letter(feature)) << 32 | u64::from(feature));
                }
                cursors[feature as usize] += 1;
            }
        }
        held.sort_unstable();
        // The places with no feature of their own are sorted to the front, where no class looks.
        let mut end = std::mem::take(&mut cursors[Features::NONE as usize]);
        self.classes.clear();
        for feature in held.iter().map(|&key| key as u32) {
            let start = end;
            end += std::mem::replace(&mut cursors[feature as usize], start);
            self.classes.push(Class {
                letter: features.letter(feature),
                places: features.places(feature),
                members: start..end,
            });
        }
        self.members.resize(end as usize, 0);
        for (&secret, position) in self.secrets.iter().zip(0..) {
            for &feature in features.of(secret) {
                self.members[cursors[feature as usize] as usize] = position;
                cursors[feature as usize] += 1;
            }
        }
        cursors[Features::NONE as usize] = 0;
        held.iter()
            .for_each(|&key| cursors[key as u32 as usize] = 0);
    }

    pub fn secrets(&self) -> &[u32] {
        &self.secrets
    }

    /// For each letter that some secret has: its features, and the secrets by where they have it.
    pub fn letters(&self) -> impl Iterator<Item = (&[u32], &[Class])> {
        let features = self.list.features();
        by_letter(&self.classes).map(|classes| (features.with_letter(classes[0].letter), classes))
    }

    /// The positions of a class's secrets.
    pub fn members(&self, class: &Class) -> &[u32] {
        &self.members[class.members.start as usize..class.members.end as usize]
    }

    /// The id of each secret's reply to `guess`.
    #[inline(always)]
    pub fn row(&mut self, guess: u32) -> &[T] {
        let mut out = std::mem::take(&mut self.out);
        out.resize(self.secrets.len().div_ceil(BLOCK), [T::default(); BLOCK]);
        self.write_row(guess, &mut out);
        self.out = out;
        &self.out.as_flattened()[..self.secrets.len()]
    }

    /// As [`row`](Self::row), for threads that share the rows. `out` has just enough blocks for the
    /// secrets, and ends in zeros.
    #[inline(always)]
    pub fn write_row(&self, guess: u32, out: &mut [[T; BLOCK]]) {
        let features = self.list.features().of(guess);
        for (at, block) in out.iter_mut().enumerate() {
            let mut sum = [T::default(); BLOCK];
            for &feature in features {
                let terms = &self.blocks[self.starts[feature as usize] as usize + at];
                for lane in 0..BLOCK {
                    sum[lane] = sum[lane] + terms[lane];
                }
            }
            *block = sum;
        }
        if self.is_partial || features.is_empty() {
            self.complete(guess, out.as_flattened_mut());
        }
    }

    /// Adds what no kept row holds.
    #[inline(never)]
    fn complete(&self, guess: u32, row: &mut [T]) {
        if self.list.replies() == Replies::Custom {
            for (id, &secret) in row.iter_mut().zip(&self.secrets) {
                *id = T::of(self.list.score(secret, guess));
            }
        }
        let features = self.list.features();
        for &feature in features.of(guess) {
            if self.starts[feature as usize] == 0 && feature != Features::NONE {
                let (letter, places) = (features.letter(feature), features.places(feature));
                let later = &self.classes[self.classes.partition_point(|c| c.letter < letter)..];
                let classes = &later[..later.partition_point(|c| c.letter == letter)];
                add_terms(features, places, classes, &self.members, row);
            }
        }
    }
}

/// Swaps the rows and the columns of a square of bytes.
#[inline(always)]
pub(crate) fn transpose<S: Simd>(mut square: [u8x16<S>; 16]) -> [u8x16<S>; 16] {
    // Each round rotates the eight bits of a byte's address by one.
    for _ in 0..4 {
        let old = square;
        for at in 0..8 {
            square[2 * at] = old[at].zip_low(old[at + 8]);
            square[2 * at + 1] = old[at].zip_high(old[at + 8]);
        }
    }
    square
}

fn by_letter(classes: &[Class]) -> impl Iterator<Item = &[Class]> {
    classes.chunk_by(|a, b| a.letter == b.letter)
}

/// Adds to `row` the terms of a letter that is guessed at `places`. `classes` are that letter's.
fn add_terms<T: Lane>(
    features: &Features,
    places: u16,
    classes: &[Class],
    members: &[u32],
    row: &mut [T],
) {
    for class in classes {
        let term = T::of(features.term(places, class.places));
        for &position in &members[class.members.start as usize..class.members.end as usize] {
            row[position as usize] = row[position as usize] + term;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::Board;

    #[test]
    fn rows_are_right_and_within_any_budget() {
        for replies in [Replies::Counts, Replies::Places] {
            let board = Board::builder().symbols(3).repeats(true).replies(replies);
            let list = board.build().unwrap().to_list().unwrap();
            let mut rows = Rows::<u8>::new(&list);
            for (budget, step) in [(BUDGET, 1), (96, 1), (500, 2), (BUDGET, 40), (200, 7)] {
                let secrets = Vec::from_iter((0..81).step_by(step));
                rows.fill_within(&secrets, budget);
                assert!(size_of_val(&rows.blocks[..]) <= budget);
                assert_eq!(rows.is_partial, budget < BUDGET);
                for guess in 0..81 {
                    let plain = secrets.iter().map(|&s| list.score(s, guess) as u8);
                    assert_eq!(rows.row(guess), Vec::from_iter(plain));
                }
            }
        }
    }
}

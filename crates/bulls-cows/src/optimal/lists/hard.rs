//! Hard mode, as bit sets over the guesses.
//!
//! All secrets of a set gave the same replies, so any one of them can describe what those replies
//! showed: which of its places were green, and which of its letters had a colour. That description
//! is a [`Shown`], and it is the same whatever the order of the guesses.

use std::borrow::Cow;
use std::sync::OnceLock;

use super::matrix::BLOCK;
use crate::rules::List;

/// Bit `p`: place `p` of a secret was green. Bit `LETTERS + p`: a reply showed the letter at place
/// `p` as often as the secret has it up to that place.
pub(super) type Shown = u32;

/// The longest word.
const LETTERS: usize = 15;

pub(super) struct HardMode<'a> {
    list: &'a List,
    words: &'a [u32],
    /// For each bit of a [`Shown`] and each letter, the guesses that comply. Empty if they might
    /// not fit in memory.
    stored: Vec<OnceLock<Vec<u64>>>,
}

/// How often the letter at `place` stands in `word` up to there.
fn occurrence(word: &[u16], place: usize) -> usize {
    count(&word[..=place], word[place])
}

fn count(word: &[u16], letter: u16) -> usize {
    word.iter().filter(|&&other| other == letter).count()
}

impl<'a> HardMode<'a> {
    /// `words` are the guesses, as indices into `list`.
    pub fn new(list: &'a List, words: &'a [u32], max_bytes: usize) -> Self {
        let sets = 2 * list.length() * list.symbols();
        let fits = sets.saturating_mul(words.len() / 8 + 64) <= max_bytes;
        Self {
            list,
            words,
            stored: vec![OnceLock::new(); if fits { sets } else { 0 }],
        }
    }

    fn letters(&self, guess: u32) -> &[u16] {
        self.list.letters(self.words[guess as usize])
    }

    /// What the replies of `secret` to the guesses `played` showed.
    pub fn shown(&self, played: &[u32], secret: u32) -> Shown {
        let (secret, mut shown) = (self.letters(secret), 0);
        for (place, &letter) in secret.iter().enumerate() {
            let occurrence = occurrence(secret, place);
            for &guess in played {
                let guess = self.letters(guess);
                shown |= Shown::from(guess[place] == letter) << place;
                shown |= Shown::from(count(guess, letter) >= occurrence) << (LETTERS + place);
            }
        }
        shown
    }

    /// Clears the bits of the guesses that ignore what was `shown` of `secret`.
    pub fn restrict(&self, shown: Shown, secret: u32, legal: &mut [u64]) {
        let secret = self.letters(secret);
        let mut keep = |row: usize, letter: u16, complies: &dyn Fn(&[u16]) -> bool| {
            let build = || self.guesses_that(complies);
            let stored = (self.stored).get(row * self.list.symbols() + usize::from(letter));
            let bits: Cow<'_, [u64]> = match stored {
                Some(stored) => stored.get_or_init(build).into(),
                None => build().into(),
            };
            (legal.iter_mut().zip(bits.iter())).for_each(|(legal, bits)| *legal &= bits);
        };
        for (place, &letter) in secret.iter().enumerate() {
            if shown >> place & 1 == 1 {
                keep(place, letter, &|guess| guess[place] == letter);
            }
            if shown >> (LETTERS + place) & 1 == 1 {
                let times = occurrence(secret, place);
                let row = secret.len() + times - 1;
                keep(row, letter, &|guess| count(guess, letter) >= times);
            }
        }
    }

    fn guesses_that(&self, complies: &dyn Fn(&[u16]) -> bool) -> Vec<u64> {
        let mut bits = vec![0; self.words.len().div_ceil(BLOCK)];
        for (guess, &word) in self.words.iter().enumerate() {
            bits[guess / BLOCK] |= u64::from(complies(self.list.letters(word))) << (guess % BLOCK);
        }
        bits
    }
}

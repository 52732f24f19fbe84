//! Words taken apart, so that a reply is a sum.
//!
//! A *feature* is a letter with the set of places where a word has it: `geese` has `g····`,
//! `·ee·e` and `···s·`. The colours of those places depend only on where the secret has the same
//! letter. So the id of a reply, by places or by counts, is the sum of one term for each feature
//! of the guess. Wordle's 12,972 guesses have only some 400 features between them.

use hashbrown::HashMap;

use crate::rules::Replies;

#[derive(Default, PartialEq, Eq)]
pub(crate) struct Features {
    length: usize,
    /// `length` for each guess: at each place the feature that starts there, or [`Self::NONE`].
    of_guesses: Vec<u32>,
    /// By feature: its letter, and its places as bits from the lowest.
    parts: Vec<(u16, u16)>,
    by_letter: Vec<Vec<u32>>,
    /// By a set of places: what they add to an id if green, and if yellow.
    values: Vec<[u32; 2]>,
}

impl Features {
    /// The feature of no letter, whose term is always 0.
    pub const NONE: u32 = 0;

    /// There are none under a custom rule.
    pub(super) fn new(letters: &[u16], length: usize, symbols: usize, replies: Replies) -> Self {
        let value = |places: usize| {
            let set = (0..length).filter(|place| places >> place & 1 == 1);
            if replies == Replies::Places {
                let yellow: u32 = set.map(|place| 3u32.pow((length - 1 - place) as u32)).sum();
                [2 * yellow, yellow]
            } else {
                [length + 1, 1].map(|each| each as u32 * places.count_ones())
            }
        };
        if replies == Replies::Custom {
            return Self::default();
        }
        let mut all = Self {
            length,
            of_guesses: Vec::with_capacity(letters.len()),
            parts: vec![(0, 0)],
            by_letter: vec![Vec::new(); symbols],
            values: (0..1 << length).map(value).collect(),
        };
        let (mut singles, mut repeats) = (vec![Self::NONE; symbols * length], HashMap::new());
        let mut places = vec![0u16; symbols];
        for word in letters.chunks(length) {
            for (place, &letter) in word.iter().enumerate() {
                places[usize::from(letter)] |= 1 << place;
            }
            for (place, &letter) in word.iter().enumerate() {
                let set = std::mem::take(&mut places[usize::from(letter)]);
                let feature = match set {
                    0 => &mut { Self::NONE },
                    _ if set == 1 << place => &mut singles[usize::from(letter) * length + place],
                    _ => repeats.entry((letter, set)).or_insert(Self::NONE),
                };
                if *feature == Self::NONE && set != 0 {
                    *feature = all.parts.len() as u32;
                    all.parts.push((letter, set));
                    all.by_letter[usize::from(letter)].push(*feature);
                }
                all.of_guesses.push(*feature);
            }
        }
        all
    }

    /// Features are numbered below this.
    pub fn count(&self) -> usize {
        self.parts.len()
    }

    /// One for each place. A letter's later places have [`NONE`](Self::NONE).
    #[inline(always)]
    pub fn of(&self, guess: u32) -> &[u32] {
        &self.of_guesses[guess as usize * self.length..][..self.length]
    }

    /// Those of all guesses, one after the other.
    #[inline(always)]
    pub fn of_all(&self) -> &[u32] {
        &self.of_guesses
    }

    /// By a secret's feature: what it adds to the id of the reply to `guess`.
    pub(super) fn terms(&self, guess: u32) -> Vec<u32> {
        let mut terms = vec![0; self.count()];
        for &guessed in self.of(guess).iter().filter(|&&f| f != Self::NONE) {
            for &held in self.with_letter(self.letter(guessed)) {
                terms[held as usize] = self.term(self.places(guessed), self.places(held));
            }
        }
        terms
    }

    #[inline(always)]
    pub fn letter(&self, feature: u32) -> u16 {
        self.parts[feature as usize].0
    }

    /// One bit for each place, from the lowest.
    #[inline(always)]
    pub fn places(&self, feature: u32) -> u16 {
        self.parts[feature as usize].1
    }

    pub fn with_letter(&self, letter: u16) -> &[u32] {
        &self.by_letter[usize::from(letter)]
    }

    /// What a letter adds to the id, if the guess has it at the places `guessed` and the secret at
    /// `held`. It is 0 only if the secret lacks the letter.
    #[inline(always)]
    pub fn term(&self, guessed: u16, held: u16) -> u32 {
        let greens = guessed & held;
        let (mut black, mut spare) = (guessed ^ greens, held ^ greens);
        while spare != 0 {
            (black, spare) = (black & black.wrapping_sub(1), spare & (spare - 1));
        }
        let yellows = guessed ^ greens ^ black;
        self.values[usize::from(greens)][0] + self.values[usize::from(yellows)][1]
    }
}

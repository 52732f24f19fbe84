//! A game whose guesses are listed one by one: words, or a board with other replies than counts.
//!
//! A guess is known by its *index* in the list, and a reply by its *id*. Both keep the order of the
//! [`Code`]s and [`Reply`]s that they stand for. Every secret is a guess.

mod build;
mod features;
mod hard;

use std::fmt;
use std::hash::{Hash, Hasher};
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

pub(crate) use features::Features;
pub(crate) use hard::Hint;

use super::reply::colour_places;
use super::words::MAX_LETTERS;
use super::{Candidates, Code, Colour, Replies, Reply};

/// A user's function from a secret and a guess to a reply. Two are equal if one is a clone of the
/// other.
#[derive(Clone)]
pub(super) struct CustomRule(Arc<AssertUnwindSafe<Box<RuleFn>>>);

type RuleFn = dyn Fn(&str, &str) -> u16 + Send + Sync;

impl CustomRule {
    /// A board never changes, so a panic in the rule can leave nothing of ours half done.
    pub fn new(rule: Box<RuleFn>) -> Self {
        Self(Arc::new(AssertUnwindSafe(rule)))
    }
}

impl PartialEq for CustomRule {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for CustomRule {}

impl fmt::Debug for CustomRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("CustomRule")
    }
}

/// How guesses are answered, and what the answers demand of later guesses.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Scoring {
    pub replies: Replies,
    pub custom: Option<CustomRule>,
    pub hard: bool,
}

#[derive(PartialEq, Eq)]
pub(crate) struct List {
    length: usize,
    scoring: Scoring,
    /// The letters in their order.
    symbols: Vec<Box<str>>,
    /// `length` for each guess.
    letters: Vec<u16>,
    secrets: Vec<u32>,
    /// For each guess; 0 if it is no secret.
    weights: Vec<u64>,
    is_weighted: bool,
    codes: Vec<Code>,
    /// The guesses as text, if a custom rule needs them.
    spellings: Vec<Box<str>>,
    /// For each guess, in hard mode.
    letter_sets: Vec<u32>,
    features: Features,
}

impl List {
    /// The number of guesses.
    #[inline]
    pub fn len(&self) -> usize {
        self.codes.len()
    }

    #[inline]
    pub fn length(&self) -> usize {
        self.length
    }

    /// The number of different letters.
    pub fn symbols(&self) -> usize {
        self.symbols.len()
    }

    pub fn symbol(&self, letter: u16) -> &str {
        &self.symbols[usize::from(letter)]
    }

    #[cfg(feature = "json")]
    pub(super) fn scoring(&self) -> Scoring {
        self.scoring.clone()
    }

    pub fn replies(&self) -> Replies {
        self.scoring.replies
    }

    pub fn is_hard(&self) -> bool {
        self.scoring.hard
    }

    pub fn features(&self) -> &Features {
        &self.features
    }

    #[inline]
    pub fn code(&self, guess: u32) -> Code {
        self.codes[guess as usize]
    }

    pub fn index(&self, code: Code) -> Option<u32> {
        let index = match code.number() {
            Some(index) => (self.codes.get(index) == Some(&code)).then_some(index),
            None => self.codes.binary_search(&code).ok(),
        };
        index.map(|index| index as u32)
    }

    /// The guess that is spelt so, in a list of words.
    pub(super) fn find(&self, word: &str) -> Option<u32> {
        let spelt = |guess: u32| {
            let letters = self.letters(guess).iter();
            letters.flat_map(|&letter| self.symbol(letter).bytes())
        };
        let index = |code| self.index(code).expect("it is in the list");
        let order = |&code: &Code| spelt(index(code)).cmp(word.bytes());
        self.codes.binary_search_by(order).ok().map(|at| at as u32)
    }

    #[inline]
    pub fn letters(&self, guess: u32) -> &[u16] {
        &self.letters[guess as usize * self.length..][..self.length]
    }

    /// The letters of a guess, each once and in order, with the first standing in for the rest.
    pub fn structure(&self, guess: u32) -> [u16; MAX_LETTERS] {
        let letters = self.letters(guess);
        let mut set = [letters.iter().copied().min().unwrap_or(0); MAX_LETTERS];
        for at in 1..self.length {
            let later = letters
                .iter()
                .copied()
                .filter(|&letter| letter > set[at - 1]);
            let Some(next) = later.min() else { break };
            set[at] = next;
        }
        set
    }

    pub fn spell(&self, guess: u32) -> String {
        let letters = self.letters(guess).iter();
        letters.map(|&letter| self.symbol(letter)).collect()
    }

    /// In order.
    pub fn secrets(&self) -> &[u32] {
        &self.secrets
    }

    /// The candidates, which must be of this list's board, in order.
    pub fn indices(&self, candidates: &Candidates) -> Vec<u32> {
        if candidates.clues().is_empty() {
            return self.secrets.clone();
        }
        // Both lists are in order, so each search can start where the last one ended.
        let mut at = 0;
        let index = |code| {
            let mut step = 1;
            while self.codes.get(at + step).is_some_and(|&held| held <= code) {
                (at, step) = (at + step, 2 * step);
            }
            let end = self.len().min(at + step);
            at += self.codes[at..end].partition_point(|&held| held < code);
            at as u32
        };
        candidates.iter().map(index).collect()
    }

    /// 0 for a guess that is no secret. The sum of all is at most 2⁴⁸.
    #[inline]
    pub fn weight(&self, guess: u32) -> u64 {
        self.weights[guess as usize]
    }

    /// Whether some secret has another weight than 1.
    pub fn is_weighted(&self) -> bool {
        self.is_weighted
    }

    /// Ids are below this. Some of them stand for no reply.
    pub fn id_count(&self) -> usize {
        self.winning_id() as usize + 1
    }

    /// The greatest id.
    pub fn winning_id(&self) -> u32 {
        let length = self.length as u32;
        match self.replies() {
            Replies::Counts => length * (length + 1),
            Replies::Places => 3u32.pow(length) - 1,
            Replies::Custom => Reply::CUSTOM_WIN,
        }
    }

    /// The id of the reply, by its definition: `bulls × (length + 1) + cows`, the colours as a
    /// number in base 3, or what the custom rule says.
    pub fn score(&self, secret: u32, guess: u32) -> u32 {
        if let Some(CustomRule(rule)) = &self.scoring.custom {
            let spelt = |index: u32| &*self.spellings[index as usize];
            return match secret == guess {
                true => Reply::CUSTOM_WIN,
                false => (rule.0)(spelt(secret), spelt(guess)).into(),
            };
        }
        let colours = colour_places(self.letters(secret), self.letters(guess));
        let colours = colours[..self.length].iter();
        match self.replies() {
            Replies::Places => colours.fold(0, |id, &colour| 3 * id + colour as u32),
            _ => colours.fold(0, |id, &colour| {
                id + [0, 1, self.length as u32 + 1][colour as usize]
            }),
        }
    }

    /// The [`score`](Self::score) of each of `secrets`, at a few look-ups each if they are many.
    pub fn scores(&self, secrets: &[u32], guess: u32) -> Vec<u32> {
        if self.replies() == Replies::Custom || 16 * secrets.len() < self.features.count() {
            return secrets.iter().map(|&s| self.score(s, guess)).collect();
        }
        let terms = self.features.terms(guess);
        let score = |&secret: &u32| -> u32 {
            let features = self.features.of(secret).iter();
            features.map(|&feature| terms[feature as usize]).sum()
        };
        secrets.iter().map(score).collect()
    }

    pub fn reply(&self, id: u32) -> Reply {
        let length = self.length as u32;
        match self.replies() {
            Replies::Counts => Reply::new((id / (length + 1)) as u8, (id % (length + 1)) as u8),
            Replies::Places => {
                let colour = |place| Colour::ALL[(id / 3u32.pow(place) % 3) as usize];
                Reply::of_colours((0..length).rev().map(colour))
            }
            Replies::Custom => Reply::of_number(id),
        }
    }

    /// As [`id`](Self::id), but `None` for counts that only a longer board can give.
    pub fn exact_id(&self, reply: Reply) -> Option<u32> {
        Some(self.id(reply)).filter(|&id| self.reply(id) == reply)
    }

    /// The id of a reply that has this game's form.
    pub fn id(&self, reply: Reply) -> u32 {
        match (self.replies(), reply.colours()) {
            (_, Some(colours)) => colours.fold(0, |id, colour| 3 * id + colour as u32),
            (Replies::Custom, _) => reply.number().map_or(Reply::CUSTOM_WIN, u32::from),
            _ => (reply.bulls() * (self.length + 1) + reply.cows()) as u32,
        }
    }
}

impl Hash for List {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (
            self.len(),
            self.secrets.len(),
            self.codes[0],
            self.replies(),
        )
            .hash(state);
    }
}

impl fmt::Debug for List {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("List")
            .field("secrets", &self.secrets.len())
            .field("guesses", &self.len())
            .field("weighted", &self.is_weighted)
            .field("scoring", &self.scoring)
            .finish()
    }
}

//! A position as the search sees it: secrets and guesses by number.

use std::borrow::Cow;

use super::limits::Limits;
use crate::kernel::sort_by_number;
use crate::optimal::Optimizer;
use crate::optimal::bounds::{Bound, Cost, NEVER};
use crate::rules::{Board, Candidates, Code, List};

/// The secrets are numbered from the heaviest down, so a sorted set is in the order of its weights.
/// The guesses are the secrets, with the same numbers, and then the other legal words.
pub(super) struct Game<'a> {
    pub list: &'a List,
    /// Each guess's index in the list.
    pub words: Vec<u32>,
    /// The inverse of `words`.
    numbers: Vec<u32>,
    pub weights: Vec<Cost>,
    /// Whether any weight is not 1.
    pub weighted: bool,
    pub candidates_only: bool,
    /// A board of digits and its secrets, if its places and symbols may be permuted.
    pub symmetric: Option<(&'a Board, Cow<'a, [Code]>)>,
}

impl<'a> Game<'a> {
    /// Without `weighted`, every secret has the weight 1.
    pub fn new(
        list: &'a List,
        candidates: &'a Candidates,
        options: &Optimizer<'_>,
        weighted: bool,
    ) -> Self {
        let candidates_only = options.candidates_only;
        let weight = |word: u32| if weighted { list.weight(word) } else { 1 };
        let secrets = list.indices(candidates);
        let mut words = secrets.to_vec();
        if weighted {
            sort_by_number(&mut words, |&word| !weight(word));
        }
        let weights: Vec<Cost> = words.iter().map(|&word| weight(word)).collect();
        let others = match candidates_only {
            true => Vec::from_iter(options.opening.and_then(|opening| list.index(opening))),
            false => list.legal_guesses(candidates.clues()),
        };
        words.extend((others.iter()).filter(|word| secrets.binary_search(word).is_err()));
        let mut numbers = vec![u32::MAX; list.len()];
        for (&word, number) in words.iter().zip(0..) {
            numbers[word as usize] = number;
        }
        let board = candidates.board();
        Self {
            list,
            words,
            numbers,
            weighted: weights.iter().any(|&weight| weight != 1),
            weights,
            candidates_only,
            symmetric: board.list().is_none().then(|| (board, candidates.codes())),
        }
    }

    pub fn secrets(&self) -> Vec<u32> {
        (0..self.weights.len() as u32).collect()
    }

    pub fn code(&self, guess: u32) -> Code {
        self.list.code(self.words[guess as usize])
    }

    /// The number of a legal guess.
    pub fn number(&self, guess: Code) -> u32 {
        let word = self.list.index(guess);
        self.numbers[word.expect("a tree holds only guesses of its board") as usize]
    }

    #[inline]
    pub fn weight(&self, set: &[u32]) -> Cost {
        match self.weighted {
            true => set.iter().map(|&s| self.weights[s as usize]).sum(),
            false => set.len() as Cost,
        }
    }

    /// A lower bound for any set with the weights of `set`, which is not empty.
    #[inline]
    pub fn size_bound(&self, set: &[u32], limits: Limits<'_>) -> Bound {
        if !limits.may_fit(set.len()) {
            return Bound::exactly(NEVER);
        }
        let mut cost = 0;
        limits.tiers(set.len(), |rank, price| {
            cost += price * self.weight(&set[rank..]);
        });
        let always_fits = limits.guesses as usize >= set.len();
        Bound {
            cost,
            exact: set.len() <= 2 || (always_fits && limits.is_free()),
        }
    }
}

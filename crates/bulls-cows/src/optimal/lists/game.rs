//! A position as the search sees it: secrets and guesses by number.

use std::borrow::Cow;

use super::limits::Limits;
use crate::kernel::sort_by_number;
use crate::optimal::Optimizer;
use crate::optimal::bounds::{Bound, Cost, NEVER};
use crate::rules::{Board, Candidates, Code, List};
use crate::tree::Node;

/// The secrets are numbered from the heaviest down, so a sorted set is in the order of its weights.
/// The guesses are the secrets, with the same numbers, and then the other legal words.
///
/// Words with the same common letters stand together. They are good or bad guesses together, so a
/// scan drops most blocks early; and as secrets they collide early.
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
        let board = candidates.board();
        let mut others = match candidates_only {
            true => Vec::from_iter(options.opening.and_then(|opening| list.index(opening))),
            false => list.legal_guesses(candidates.clues()),
        };
        others.retain(|word| secrets.binary_search(word).is_err());
        if board.list().is_some() {
            let bits = letter_bits(list, &secrets);
            let letters = |&word: &u32| {
                let letters = list.letters(word).iter();
                !letters.fold(0, |set, &letter| set | bits[usize::from(letter)])
            };
            sort_by_number(&mut words, letters);
            sort_by_number(&mut others, letters);
        }
        if weighted {
            sort_by_number(&mut words, |&word| !weight(word));
        }
        let weights: Vec<Cost> = words.iter().map(|&word| weight(word)).collect();
        words.append(&mut others);
        let mut numbers = vec![u32::MAX; list.len()];
        for (&word, number) in words.iter().zip(0..) {
            numbers[word as usize] = number;
        }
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

    /// The cost of a subtree as it is: [`NEVER`] if it does not fit the depth.
    pub fn cost(&self, node: Node<'_>, limits: Limits<'_>) -> Cost {
        self.weight_and_cost(node, limits).1
    }

    fn weight_and_cost(&self, node: Node<'_>, limits: Limits<'_>) -> (Cost, Cost) {
        let mut weight = match node.can_win() {
            true if self.weighted => self.weights[self.number(node.guess()) as usize],
            wins => wins.into(),
        };
        let mut cost = if limits.guesses == 0 { NEVER } else { 0 };
        for (_, child) in node.children() {
            let below = self.weight_and_cost(child, limits.below());
            (weight, cost) = (weight + below.0, (cost + below.1).min(NEVER));
        }
        (weight, (cost + limits.price(0) * weight).min(NEVER))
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

/// A bit for each letter: the commoner among `secrets`, the higher. The rarest may have none.
fn letter_bits(list: &List, secrets: &[u32]) -> Vec<u64> {
    let mut counts = vec![0; list.symbols()];
    for &letter in secrets.iter().flat_map(|&secret| list.letters(secret)) {
        counts[usize::from(letter)] += 1;
    }
    let mut letters = Vec::from_iter(0..list.symbols() as u32);
    sort_by_number(&mut letters, |&letter| !counts[letter as usize]);
    let mut bits = vec![0; list.symbols()];
    for (&letter, bit) in letters.iter().zip((0..u64::BITS).rev()) {
        bits[letter as usize] = 1 << bit;
    }
    bits
}

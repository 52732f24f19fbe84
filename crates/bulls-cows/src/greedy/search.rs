//! What moves, rankings and trees share: the options, the board's tables, and the choice of
//! guesses to look at.

use std::sync::OnceLock;

use super::Strategy;

use super::cost::Cost;
use super::options::Options;
use crate::kernel::{Entry, Families, Packer};
use crate::rules::{Board, Candidates, Code};
use crate::symmetry::{self, Renaming};

/// A solver at work on one board.
pub(super) struct Greedy<'a> {
    pub options: &'a Options<'a>,
    pub board: &'a Board,
    pub packer: Packer,
    cost: OnceLock<Cost>,
    all: OnceLock<Families>,
}

/// What the search needs to know of the clues.
#[derive(Clone, Copy, Default)]
pub(super) struct History {
    pub guesses: usize,
    /// The symbols that have been tried, a bit each.
    pub tried: u64,
    /// The first guesses. Later ones seldom leave any symmetry of the places.
    earliest: [Option<Code>; 3],
}

impl History {
    pub fn of(candidates: &Candidates) -> Self {
        let guesses = candidates.clues().iter().map(|clue| clue.guess());
        guesses.fold(Self::default(), Self::after)
    }

    #[inline]
    pub fn after(mut self, guess: Code) -> Self {
        if let Some(slot) = self.earliest.get_mut(self.guesses) {
            *slot = Some(guess);
        }
        self.guesses += 1;
        self.tried |= guess.symbol_set();
        self
    }

    /// For a sample of the candidates, which an exchange of places does not map to itself.
    pub fn without_places(mut self) -> Self {
        self.earliest.fill(None);
        self
    }

    /// As many [`symmetry::renamings`] as are worth finding for so many candidates.
    pub fn renamings(self, board: &Board, candidates: usize) -> Vec<Renaming> {
        if self.guesses > self.earliest.len() {
            return Vec::new();
        }
        let guesses = Vec::from_iter(self.earliest.into_iter().flatten());
        symmetry::renamings(board, &guesses, (4 * candidates).min(2000))
    }
}

/// The guesses that a strategy looks at.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Scope<'a> {
    All,
    Candidates,
    /// Grouped by family, and sorted within each.
    Listed(&'a [Entry]),
}

/// Buffers for listing the guesses of [`Strategy::Structural`].
#[derive(Default)]
pub(super) struct StructureScratch {
    entries: Vec<Entry>,
    structures: Vec<(u64, usize)>,
}

impl StructureScratch {
    /// The members of the largest structures. With repeats, a structure spans several families.
    pub fn largest_structures(&mut self, candidates: &[Entry]) -> &[Entry] {
        let families = || candidates.chunk_by(|a, b| a.family == b.family);
        let structures = &mut self.structures;
        structures.clear();
        structures.extend(families().map(|members| (members[0].code.symbol_set(), members.len())));
        structures.sort_unstable();
        structures.dedup_by(|later, first| {
            first.1 += if later.0 == first.0 { later.1 } else { 0 };
            later.0 == first.0
        });
        let largest = structures.iter().map(|&(_, size)| size).max().unwrap_or(0);
        self.entries.clear();
        for members in families() {
            if structures
                .binary_search(&(members[0].code.symbol_set(), largest))
                .is_ok()
            {
                self.entries.extend(members);
            }
        }
        &self.entries
    }
}

impl<'a> Greedy<'a> {
    pub fn new(options: &'a Options<'a>, board: &'a Board) -> Self {
        Self {
            options,
            board,
            packer: Packer::new(board),
            cost: OnceLock::new(),
            all: OnceLock::new(),
        }
    }

    pub fn all(&self) -> &Families {
        self.all
            .get_or_init(|| Families::all(&self.board.guess_board()))
    }

    pub fn cost(&self) -> &Cost {
        self.cost
            .get_or_init(|| Cost::new(self.options.strategy, self.packer.length))
    }

    /// The candidates, grouped by family and sorted within each.
    pub fn entries(&self, candidates: &Candidates) -> Vec<Entry> {
        if candidates.clues().is_empty() && !self.board.any_guess() {
            self.all().entries()
        } else {
            self.packer.entries(candidates.iter())
        }
    }

    /// Whether the rule is simply to guess the first candidate.
    #[inline]
    pub fn takes_first(&self, candidates: usize) -> bool {
        candidates <= 2 || self.options.strategy == Strategy::First
    }

    /// The guesses that the strategy looks at.
    pub fn scope<'s>(
        &self,
        history: History,
        candidates: &[Entry],
        structures: &'s mut StructureScratch,
    ) -> Scope<'s> {
        let strategy = self.options.strategy;
        if strategy.aims_at_structures(history.guesses, candidates.len()) {
            Scope::Listed(structures.largest_structures(candidates))
        } else if self.options.candidates_only || strategy == Strategy::First {
            Scope::Candidates
        } else {
            Scope::All
        }
    }

    /// Before the first clue: one guess from each orbit.
    pub fn openings(&self, history: History) -> Option<Vec<Entry>> {
        let codes = (history.guesses == 0).then(|| symmetry::openings(self.board))??;
        let may_play = |&code: &Code| !self.options.candidates_only || self.board.contains(code);
        Some(self.packer.entries(codes.into_iter().filter(may_play)))
    }
}

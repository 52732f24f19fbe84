//! Guesses and sets that differ only by a permutation of the places and of the symbols.
//!
//! [`clues`] derives symmetries from the clues, at almost no cost, for the greedy solver. [`set`]
//! finds more of them by examining the set of secrets, which only the exact search can afford.

mod clues;
mod set;

pub(crate) use clues::{Renaming, Symmetry, openings, present, renamings, varying};
pub(crate) use set::{OrbitFilter, canonical_form};

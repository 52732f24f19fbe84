//! The greedy solver for a [`List`]: words, replies by places, or a custom rule.
//!
//! [`moves`] and [`grow`] call [`pick`], which has [`scan`] go through the guesses. Three kinds of
//! bounds rule out nearly all of them before they are scored exactly.

mod ceilings;
mod grow;
mod leaders;
mod loss;
mod moves;
mod pick;
mod scan;
mod screen;
mod tally;

use hashbrown::HashMap;

use super::Strategy;
use super::options::Options;
use crate::rules::{List, weighted_log};

/// A solver at work on one list.
pub(super) struct ListSolver<'a> {
    options: &'a Options<'a>,
    list: &'a List,
    /// n·log₂ n, for the sizes that most parts have.
    logs: Vec<f64>,
}

impl<'a> ListSolver<'a> {
    pub fn new(options: &'a Options<'a>, list: &'a List) -> Self {
        let sizes = 0..=list.secrets().len().min(1 << 12) as u32;
        Self {
            options,
            list,
            logs: sizes.map(weighted_log).collect(),
        }
    }

    /// w·log₂ w, and 0 for 0.
    #[inline(always)]
    fn weighted_log(&self, weight: u64) -> f64 {
        match usize::try_from(weight)
            .ok()
            .and_then(|at| self.logs.get(at))
        {
            Some(&term) => term,
            None => weight as f64 * (weight as f64).log2(),
        }
    }

    /// Whether the rule is simply to guess the first candidate.
    fn takes_first(&self, candidates: usize) -> bool {
        candidates <= 2 || self.options.strategy == Strategy::First
    }

    /// The weights that the strategy heeds, or none if they are all 1.
    fn weights(&self, secrets: &[u32]) -> Vec<u64> {
        let only_counts = matches!(self.options.strategy, Strategy::Minimax | Strategy::Parts);
        match self.list.is_weighted() && !only_counts {
            true => secrets.iter().map(|&s| self.list.weight(s)).collect(),
            false => Vec::new(),
        }
    }

    /// The candidates that the strategy looks at, if it looks at no other guess.
    fn narrow_scope(&self, guesses_made: usize, secrets: &[u32]) -> Option<Vec<u32>> {
        let strategy = self.options.strategy;
        if !strategy.aims_at_structures(guesses_made, secrets.len()) {
            return self.options.candidates_only.then(|| secrets.to_vec());
        }
        let structures = Vec::from_iter(secrets.iter().map(|&s| self.list.structure(s)));
        let mut sizes = HashMap::new();
        for structure in &structures {
            *sizes.entry(structure).or_insert(0) += 1;
        }
        let largest = sizes.values().max();
        let members = secrets.iter().zip(&structures);
        let members = members.filter(|(_, structure)| sizes.get(structure) == largest);
        Some(members.map(|(&secret, _)| secret).collect())
    }
}

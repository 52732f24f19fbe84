//! States, their choices and the branches of each, in compressed rows.

use std::ops::Range;

use super::Amount;
use crate::limits::Limit;

/// Stands for no row.
pub(super) const NONE: u32 = u32::MAX;

/// One outcome of a choice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Branch {
    pub target: u32,
    pub reward: Amount,
    pub weight: u64,
}

/// Sorts the branches of a choice, and joins those that differ only in weight.
pub(super) fn merge(branches: &mut Vec<Branch>) {
    if branches.len() > 1 {
        branches.sort_unstable_by_key(|b| (b.target, b.reward.numerator, b.reward.denominator));
        branches.dedup_by(|next, kept| {
            let same = (next.target, next.reward) == (kept.target, kept.reward);
            kept.weight += if same { next.weight } else { 0 };
            same
        });
    }
}

/// A state has one row for each choice, and none if runs end there. A row has one edge for each
/// branch, and its weights sum to a `u64`.
#[derive(Clone, Debug)]
pub(super) struct Matrix {
    first_row: Vec<u32>,
    first_edge: Vec<u32>,
    targets: Vec<u32>,
    weights: Vec<u64>,
    /// The rewards' numerators, up to the last that is not 0.
    rewards: Vec<u64>,
    /// Their denominators, up to the last that is not 1.
    denominators: Vec<u64>,
}

impl Matrix {
    pub fn new() -> Self {
        Self {
            first_row: vec![0],
            first_edge: vec![0],
            targets: Vec::new(),
            weights: Vec::new(),
            rewards: Vec::new(),
            denominators: Vec::new(),
        }
    }

    /// Adds a row to the state that is being built.
    pub fn push_row(&mut self, branches: &mut Vec<Branch>) -> Result<(), Limit> {
        merge(branches);
        for branch in branches.drain(..) {
            if !branch.reward.is_zero() {
                self.rewards.resize(self.targets.len(), 0);
                self.rewards.push(branch.reward.numerator);
            }
            if branch.reward.denominator != 1 {
                self.denominators.resize(self.targets.len(), 1);
                self.denominators.push(branch.reward.denominator);
            }
            self.targets.push(branch.target);
            self.weights.push(branch.weight);
        }
        let end = u32::try_from(self.targets.len()).map_err(|_| Limit::Memory)?;
        self.first_edge.push(end);
        Ok(())
    }

    pub fn end_state(&mut self) {
        self.first_row.push(self.row_count() as u32);
    }

    pub fn states(&self) -> usize {
        self.first_row.len() - 1
    }

    pub fn row_count(&self) -> usize {
        self.first_edge.len() - 1
    }

    pub fn edge_count(&self) -> usize {
        self.targets.len()
    }

    pub fn memory(&self) -> usize {
        4 * (self.first_row.len() + self.first_edge.len() + self.targets.len())
            + 8 * (self.weights.len() + self.rewards.len() + self.denominators.len())
    }

    #[inline]
    pub fn rows(&self, state: usize) -> Range<usize> {
        self.first_row[state] as usize..self.first_row[state + 1] as usize
    }

    #[inline]
    pub fn edges(&self, row: usize) -> Range<usize> {
        self.first_edge[row] as usize..self.first_edge[row + 1] as usize
    }

    #[inline]
    pub fn targets(&self, row: usize) -> &[u32] {
        &self.targets[self.edges(row)]
    }

    /// The targets of all of a state's rows.
    #[inline]
    pub fn successors(&self, state: usize) -> &[u32] {
        let rows = self.rows(state);
        &self.targets[self.first_edge[rows.start] as usize..self.first_edge[rows.end] as usize]
    }

    #[inline]
    pub fn branches(&self, row: usize) -> impl Iterator<Item = Branch> + Clone {
        self.edges(row).map(|edge| Branch {
            target: self.targets[edge],
            reward: Amount {
                numerator: self.rewards.get(edge).copied().unwrap_or(0),
                denominator: self.denominators.get(edge).copied().unwrap_or(1),
            },
            weight: self.weights[edge],
        })
    }

    /// The weight with which `row` leaves `state`.
    #[inline]
    pub fn leaving(&self, state: usize, row: usize) -> u64 {
        let away = self.branches(row).filter(|b| b.target as usize != state);
        away.map(|branch| branch.weight).sum()
    }

    pub fn total(&self, row: usize) -> u64 {
        self.weights[self.edges(row)].iter().sum()
    }
}

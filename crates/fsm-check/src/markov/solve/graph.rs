//! What follows from the edges alone, whatever their weights: probability 0, probability 1 and
//! end components.

use crate::graph::scc::strongly_connected;
use crate::limits::Limit;
use crate::markov::budget::Budget;
use crate::markov::matrix::{Matrix, NONE};

/// The edges of a matrix, backwards.
#[derive(Debug)]
pub(in crate::markov) struct Predecessors {
    first: Vec<u32>,
    rows: Vec<u32>,
    owners: Vec<u32>,
}

impl Predecessors {
    pub fn new(matrix: &Matrix) -> Self {
        let mut first = vec![0u32; matrix.states() + 2];
        let mut owners = Vec::with_capacity(matrix.row_count());
        for state in 0..matrix.states() {
            owners.extend(matrix.rows(state).map(|_| state as u32));
            for &target in matrix.successors(state) {
                first[target as usize + 2] += 1;
            }
        }
        for state in 1..first.len() {
            first[state] += first[state - 1];
        }
        let mut rows = vec![0; matrix.edge_count()];
        for row in 0..matrix.row_count() {
            for &target in matrix.targets(row) {
                let place = &mut first[target as usize + 1];
                rows[*place as usize] = row as u32;
                *place += 1;
            }
        }
        Self {
            first,
            rows,
            owners,
        }
    }

    pub fn memory(&self) -> usize {
        4 * (self.first.len() + self.rows.len() + self.owners.len())
    }

    pub fn owner(&self, row: usize) -> usize {
        self.owners[row] as usize
    }

    /// The rows with an edge to `state`, each with the state that owns it.
    fn of(&self, state: usize) -> impl Iterator<Item = (usize, usize)> {
        let rows = &self.rows[self.first[state] as usize..self.first[state + 1] as usize];
        rows.iter().map(|&r| (r as usize, self.owner(r as usize)))
    }
}

/// Searches over a matrix. Sets of states and of rows are vectors of flags.
#[derive(Clone, Copy)]
pub(in crate::markov) struct Graph<'g> {
    pub matrix: &'g Matrix,
    pub predecessors: &'g Predecessors,
    pub budget: &'g Budget<'g>,
}

fn members(set: &[bool]) -> Vec<u32> {
    (0..set.len() as u32).filter(|&s| set[s as usize]).collect()
}

pub(in crate::markov) fn complement(set: &[bool]) -> Vec<bool> {
    set.iter().map(|&inside| !inside).collect()
}

impl Graph<'_> {
    /// Adds the states from which some usable rows may lead into `set`. `joined` learns a row by
    /// which each new state comes nearer.
    pub fn grow_by_some(
        self,
        set: &mut [bool],
        usable: impl Fn(usize) -> bool,
        mut joined: impl FnMut(usize, usize),
    ) -> Result<(), Limit> {
        let mut queue = members(set);
        let mut next = 0;
        while let Some(&target) = queue.get(next) {
            next += 1;
            self.budget.spend(4)?;
            for (row, state) in self.predecessors.of(target as usize) {
                if !set[state] && usable(row) {
                    set[state] = true;
                    joined(state, row);
                    queue.push(state as u32);
                }
            }
        }
        Ok(())
    }

    /// Adds the states all of whose usable rows may lead into `set`. Every row that may do so
    /// stops being usable. Says whether a state that was outside at first lost a row.
    pub fn grow_by_all(self, set: &mut [bool], usable: &mut [bool]) -> Result<bool, Limit> {
        let count = |state| self.matrix.rows(state).filter(|&row| usable[row]).count() as u32;
        let mut left: Vec<u32> = (0..set.len()).map(count).collect();
        let mut stack = members(set);
        let mut lost = false;
        while let Some(target) = stack.pop() {
            self.budget.spend(4)?;
            for (row, state) in self.predecessors.of(target as usize) {
                if std::mem::take(&mut usable[row]) && !set[state] {
                    lost = true;
                    left[state] -= 1;
                    if left[state] == 0 {
                        set[state] = true;
                        stack.push(state as u32);
                    }
                }
            }
        }
        Ok(lost)
    }

    /// The states from which some policy reaches `goal` with probability 1 by `usable` rows.
    /// `policy` gets one such policy for them.
    pub fn surely_reaching(
        self,
        goal: &[bool],
        mut usable: Vec<bool>,
        policy: &mut [u32],
    ) -> Result<Vec<bool>, Limit> {
        let mut found = vec![NONE; goal.len()];
        loop {
            self.budget.spend(goal.len())?;
            let mut reaching = goal.to_vec();
            let note = |state: usize, row: usize| found[state] = row as u32;
            self.grow_by_some(&mut reaching, |row| usable[row], note)?;
            if !self.grow_by_all(&mut complement(&reaching), &mut usable)? {
                for state in members(&reaching) {
                    policy[state as usize] = found[state as usize];
                }
                return Ok(reaching);
            }
        }
    }

    /// The maximal end components among the states `within`: sets in which `usable` rows can keep
    /// a run for ever, and lead from any member to any other.
    ///
    /// Gives each state one member of its component, or itself if it is in none, and leaves
    /// usable only the rows that stay inside a component.
    pub fn end_components(self, within: &[bool], usable: &mut [bool]) -> Result<Vec<u32>, Limit> {
        let matrix = self.matrix;
        let mut outside = complement(within);
        loop {
            self.budget.spend(matrix.edge_count())?;
            for (state, outside) in outside.iter_mut().enumerate() {
                if *outside {
                    usable[matrix.rows(state)].fill(false);
                }
                *outside = !matrix.rows(state).any(|row| usable[row]);
            }
            self.grow_by_all(&mut outside, usable)?;
            let mut leader: Vec<u32> = (0..within.len() as u32).collect();
            let kept = &*usable;
            strongly_connected(
                within.len(),
                members(&complement(&outside)),
                |state| {
                    let rows = matrix.rows(state as usize).filter(|&row| kept[row]);
                    rows.flat_map(|row| matrix.targets(row).iter().copied())
                },
                |component| {
                    for &state in component {
                        leader[state as usize] = component[0];
                    }
                },
            );
            let mut stable = true;
            for (row, usable) in usable.iter_mut().enumerate().filter(|(_, kept)| **kept) {
                let own = leader[self.predecessors.owner(row)];
                *usable = (matrix.targets(row).iter()).all(|&t| leader[t as usize] == own);
                stable &= *usable;
            }
            if stable {
                return Ok(leader);
            }
        }
    }
}

//! Turns a question into equations that have exactly one solution.
//!
//! The graph settles the values 0, 1 and infinity. Among the other states, a policy might still
//! circle for ever at no cost, and any value would then solve the equations there. Such an end
//! component is collapsed into one of its states, which gets all the rows that leave it.

use std::borrow::Cow;

use super::graph::{Graph, complement};
use super::{Quantity, Sense};
use crate::graph::scc::try_strongly_connected;
use crate::limits::Limit;
use crate::markov::Amount;
use crate::markov::matrix::{Branch, Matrix, NONE};

/// What the graph says of a state's value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::markov) enum Known {
    Open,
    Zero,
    One,
    Infinite,
}

pub(in crate::markov) struct Problem<'g> {
    pub graph: Graph<'g>,
    /// The graph's matrix, with end components collapsed. States keep their numbers.
    pub matrix: Cow<'g, Matrix>,
    pub known: Vec<Known>,
    pub quantity: Quantity,
    pub sense: Sense,
    /// A row of the graph's matrix for each settled state where the choice matters.
    settled: Vec<u32>,
    collapse: Option<Collapse>,
}

struct Collapse {
    /// For each row of the collapsed matrix, the row that it copies.
    origins: Vec<u32>,
    /// The original rows that stay inside an end component.
    inner: Vec<bool>,
}

impl<'g> Problem<'g> {
    pub fn new(
        graph: Graph<'g>,
        goal: &[bool],
        quantity: Quantity,
        sense: Sense,
    ) -> Result<Self, Limit> {
        let matrix = graph.matrix;
        let mut problem = Self {
            graph,
            matrix: Cow::Borrowed(matrix),
            known: vec![Known::Open; goal.len()],
            quantity,
            sense,
            settled: vec![NONE; goal.len()],
            collapse: None,
        };
        let all = || vec![true; matrix.row_count()];
        match (quantity, sense) {
            (Quantity::Probability, Sense::Least) => {
                let (missing, may_miss) = problem.missing(goal)?;
                problem.settle(&missing, Known::Zero);
                problem.settle(&complement(&may_miss), Known::One);
            }
            (Quantity::Probability, Sense::Greatest) => {
                let mut reaching = goal.to_vec();
                graph.grow_by_some(&mut reaching, |_| true, |_, _| ())?;
                problem.settle(&complement(&reaching), Known::Zero);
                let sure = graph.surely_reaching(goal, all(), &mut problem.settled)?;
                problem.settle(&sure, Known::One);
                problem.collapse(all())?;
            }
            (_, Sense::Greatest) => {
                let (_, may_miss) = problem.missing(goal)?;
                problem.settle(&may_miss, Known::Infinite);
                problem.settle(goal, Known::Zero);
            }
            (_, Sense::Least) => {
                let sure = graph.surely_reaching(goal, all(), &mut problem.settled)?;
                problem.settle(&complement(&sure), Known::Infinite);
                problem.settle(goal, Known::Zero);
                if quantity == Quantity::Reward {
                    let is_free = |row| matrix.branches(row).all(|branch| branch.reward.is_zero());
                    let free: Vec<bool> = (0..matrix.row_count()).map(is_free).collect();
                    let gratis = graph.surely_reaching(goal, free.clone(), &mut problem.settled)?;
                    problem.settle(&gratis, Known::Zero);
                    problem.collapse(free)?;
                }
            }
        }
        Ok(problem)
    }

    fn settle(&mut self, states: &[bool], value: Known) {
        for (known, _) in self.known.iter_mut().zip(states).filter(|(_, s)| **s) {
            *known = value;
        }
    }

    /// The states from which some policy is sure to miss the goal, and those from which one may.
    fn missing(&mut self, goal: &[bool]) -> Result<(Vec<bool>, Vec<bool>), Limit> {
        let graph = self.graph;
        let mut forced = goal.to_vec();
        let mut avoiding = vec![true; graph.matrix.row_count()];
        graph.grow_by_all(&mut forced, &mut avoiding)?;
        for row in (0..avoiding.len()).filter(|&row| avoiding[row]) {
            self.settled[graph.predecessors.owner(row)] = row as u32;
        }
        let missing = complement(&forced);
        let mut may_miss = missing.clone();
        let note = |state: usize, row: usize| self.settled[state] = row as u32;
        graph.grow_by_some(&mut may_miss, |_| true, note)?;
        Ok((missing, may_miss))
    }

    /// Collapses the end components that the `inner` rows make among the open states.
    fn collapse(&mut self, mut inner: Vec<bool>) -> Result<(), Limit> {
        let old = self.graph.matrix;
        let open: Vec<bool> = self.known.iter().map(|&k| k == Known::Open).collect();
        let leader = self.graph.end_components(&open, &mut inner)?;
        if (0..).zip(&leader).all(|(state, &leader)| leader == state) {
            // The solvers pass over a row that only stays where it is.
            return Ok(());
        }
        self.graph.budget.hold(old.memory())?;
        let leader_of = |row: u32| leader[self.graph.predecessors.owner(row as usize)] as usize;
        let mut rows: Vec<u32> = (0..inner.len() as u32).collect();
        rows.retain(|&row| !inner[row as usize] && open[leader_of(row)]);
        rows.sort_by_key(|&row| leader_of(row));
        let mut rows = rows.into_iter().peekable();
        let (mut matrix, mut origins, mut branches) = (Matrix::new(), Vec::new(), Vec::new());
        for (state, &target) in leader.iter().enumerate() {
            if target as usize != state {
                branches.push(Branch {
                    target,
                    reward: Amount::ZERO,
                    weight: 1,
                });
                matrix.push_row(&mut branches)?;
                origins.push(NONE);
            }
            while let Some(row) = rows.next_if(|&row| leader_of(row) == state) {
                branches.extend(old.branches(row as usize).map(|branch| Branch {
                    target: leader[branch.target as usize],
                    ..branch
                }));
                matrix.push_row(&mut branches)?;
                origins.push(row);
            }
            matrix.end_state();
        }
        self.matrix = Cow::Owned(matrix);
        self.collapse = Some(Collapse { origins, inner });
        Ok(())
    }

    /// The rows worth taking in an open state, each with the weight by which it leaves the state.
    #[inline]
    pub fn candidates(&self, state: usize) -> impl Iterator<Item = (usize, u64)> {
        let risky = self.sense == Sense::Least && self.quantity != Quantity::Probability;
        self.matrix.rows(state).filter_map(move |row| {
            let infinite = |&target: &u32| self.known[target as usize] == Known::Infinite;
            let leaving = self.matrix.leaving(state, row);
            let useless = leaving == 0 || risky && self.matrix.targets(row).iter().any(infinite);
            (!useless).then_some((row, leaving))
        })
    }

    /// Visits the strongly connected components of the open states, successors first.
    pub fn components(&self, visit: impl FnMut(&[u32]) -> Result<(), Limit>) -> Result<(), Limit> {
        let open = |state: &u32| self.known[*state as usize] == Known::Open;
        let states = self.known.len();
        // States are numbered breadth first, so going backwards keeps the search shallow.
        let roots = (0..states as u32).rev().filter(open);
        let next = |state| (self.matrix.successors(state as usize).iter().copied()).filter(open);
        try_strongly_connected(states, roots, next, visit)
    }

    /// A row of the original matrix for every state that has one, from the rows that a solver
    /// chose for the open states.
    pub fn policy(&self, chosen: &[u32]) -> Result<Vec<u32>, Limit> {
        let mut policy = self.settled.clone();
        let rows = chosen.iter().enumerate().filter(|(_, row)| **row != NONE);
        match &self.collapse {
            None => rows.for_each(|(state, &row)| policy[state] = row),
            Some(Collapse { origins, inner }) => {
                // In an end component, all others walk to the state that owns the way out.
                let mut placed = vec![false; policy.len()];
                for row in rows.map(|(_, &row)| origins[row as usize]) {
                    if row != NONE {
                        let owner = self.graph.predecessors.owner(row as usize);
                        (policy[owner], placed[owner]) = (row, true);
                    }
                }
                let note = |state: usize, row: usize| policy[state] = row as u32;
                self.graph.grow_by_some(&mut placed, |r| inner[r], note)?;
            }
        }
        for (state, row) in policy.iter_mut().enumerate().filter(|(_, r)| **r == NONE) {
            *row = (self.graph.matrix.rows(state).next()).map_or(NONE, |first| first as u32);
        }
        Ok(policy)
    }
}

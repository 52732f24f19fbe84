//! Long-run means of a chain, as sums up to a goal.
//!
//! A run ends up in a *class*: a strongly connected component with no way out. There it comes back
//! to one state, the class's *hub*, again and again, in rounds that are independent and alike. So
//! its mean reward per step is a round's mean reward over a round's mean steps (the renewal-reward
//! theorem), whatever the period. No step subtracts, so a tiny share keeps its digits.

use super::graph::Graph;
use super::problem::Problem;
use super::{Quantity, Sense};
use crate::graph::scc::try_strongly_connected;
use crate::limits::Limit;
use crate::markov::Amount;
use crate::markov::matrix::{Branch, NONE};

/// Sweeps that look for a state where runs often are.
const SWEEPS: usize = 16;

/// Bounds in floats, or an exact fraction.
pub(in crate::markov) trait Value: Clone {
    fn of(amount: Amount) -> Self;
    /// Whether it is sure to be 0.
    fn is_nothing(&self) -> bool;
    /// Meant as a term of [`mean`](Self::mean).
    fn sum(&self, other: &Self) -> Self;
    fn quotient(&self, divisor: &Self) -> Self;
    /// The weighted sum of `terms`, divided by `total`.
    fn mean(terms: &mut dyn Iterator<Item = (u64, Self)>, total: u64) -> Self;
    /// For each state, the mean sum of `earned` up to the problem's goal.
    fn solve(
        problem: &Problem<'_>,
        precision: f64,
        earned: &dyn Fn(Branch) -> Self,
    ) -> Result<Vec<Self>, Limit>;
}

/// The classes of a chain. A state with no step is one by itself.
pub(in crate::markov) struct Classes {
    /// For each state its class, or `NONE` if runs leave it for good.
    pub class: Vec<u32>,
    pub hubs: Vec<u32>,
}

impl Classes {
    pub fn new(graph: Graph<'_>) -> Result<Self, Limit> {
        let (matrix, states) = (graph.matrix, graph.matrix.states());
        graph.budget.hold(24 * states)?;
        let (mut class, mut hubs) = (vec![NONE; states], Vec::new());
        let mut mass = vec![0.0; states];
        let next = |state: u32| matrix.successors(state as usize).iter().copied();
        try_strongly_connected(states, (0..states as u32).rev(), next, |members| {
            graph.budget.spend(4 * members.len())?;
            let own = hubs.len() as u32;
            members.iter().for_each(|&s| class[s as usize] = own);
            let mut targets = members.iter().flat_map(|&state| next(state));
            match targets.all(|target| class[target as usize] == own) {
                true => hubs.push(busiest(graph, members, &mut mass)?),
                false => members.iter().for_each(|&s| class[s as usize] = NONE),
            }
            Ok::<_, Limit>(())
        })?;
        Ok(Self { class, hubs })
    }

    /// For each class, the mean sum of `quantity` in a round. It is 0 where there is no step.
    pub fn rounds<V: Value>(
        &self,
        graph: Graph<'_>,
        quantity: Quantity,
        precision: f64,
    ) -> Result<Vec<V>, Limit> {
        let mut ends: Vec<bool> = self.class.iter().map(|&class| class == NONE).collect();
        self.hubs.iter().for_each(|&hub| ends[hub as usize] = true);
        let problem = Problem::new(graph, &ends, quantity, Sense::Greatest)?;
        let earned = |branch| V::of(quantity.earned(branch));
        let back = V::solve(&problem, precision, &earned)?;
        let round = |&hub: &u32| match graph.matrix.rows(hub as usize).next() {
            Some(row) => {
                let term = |b: Branch| (b.weight, earned(b).sum(&back[b.target as usize]));
                V::mean(
                    &mut graph.matrix.branches(row).map(term),
                    graph.matrix.total(row),
                )
            }
            None => V::of(Amount::ZERO),
        };
        Ok(self.hubs.iter().map(round).collect())
    }

    /// The mean of the classes' `values`, each weighted by the probability of ending up in it from
    /// one of the `starts`.
    pub fn mix<V: Value>(
        &self,
        graph: Graph<'_>,
        starts: &[u32],
        values: &[V],
        precision: f64,
    ) -> Result<V, Limit> {
        if let [only] = values {
            return Ok(only.clone());
        }
        let inside: Vec<bool> = self.class.iter().map(|&class| class != NONE).collect();
        let problem = Problem::new(graph, &inside, Quantity::Reward, Sense::Greatest)?;
        let value = |state: u32| values.get(self.class[state as usize] as usize).cloned();
        let on_entry = |branch: Branch| value(branch.target).unwrap_or(V::of(Amount::ZERO));
        let before = V::solve(&problem, precision, &on_entry)?;
        let term = |&start: &u32| {
            (
                1,
                value(start).unwrap_or_else(|| before[start as usize].clone()),
            )
        };
        Ok(V::mean(&mut starts.iter().map(term), starts.len() as u64))
    }
}

/// A member of a class where runs seem to be often. Any member gives true figures, but rounds from
/// a rare one are long, which costs time and digits.
fn busiest(graph: Graph<'_>, members: &[u32], mass: &mut [f64]) -> Result<u32, Limit> {
    if let &[only] = members {
        return Ok(only);
    }
    let mut members = members.to_vec();
    members.sort_unstable();
    members.iter().for_each(|&s| mass[s as usize] = 1.0);
    // Each state in turn hands all that it holds on, so that mass travels far in one sweep, and
    // the flow through a state is in proportion to its share.
    let mut best = (0.0, members[0]);
    for _ in 0..SWEEPS {
        best.0 = 0.0;
        for &state in &members {
            let row = graph.matrix.rows(state as usize).start;
            graph.budget.spend(graph.matrix.edges(row).len())?;
            let flow = std::mem::take(&mut mass[state as usize]);
            if flow > best.0 {
                best = (flow, state);
            }
            let unit = flow / graph.matrix.total(row) as f64;
            for branch in graph.matrix.branches(row) {
                mass[branch.target as usize] += unit * branch.weight as f64;
            }
        }
        members.reverse();
    }
    Ok(best.1)
}

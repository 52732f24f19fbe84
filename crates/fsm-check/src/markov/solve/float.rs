//! Values in floats, as sound bounds.

use std::ops::Range;

use super::component::Component;
use super::problem::{Known, Problem};
use super::recurrent::Value;
use super::{Quantity, Sense, certify};
use crate::limits::Limit;
use crate::markov::Amount;
use crate::markov::bounds::{Bounds, TINY};
use crate::markov::matrix::{Branch, Matrix, NONE};

pub(in crate::markov) struct Solution {
    pub values: Vec<Bounds>,
    /// A row of the problem's matrix for each open state.
    pub chosen: Vec<u32>,
}

impl Value for Bounds {
    fn of(amount: Amount) -> Self {
        amount.term()
    }

    fn is_nothing(&self) -> bool {
        self.upper == 0.0
    }

    fn sum(&self, other: &Self) -> Self {
        self.plus(*other)
    }

    fn quotient(&self, divisor: &Self) -> Self {
        match self.is_nothing() {
            true => Self::ZERO,
            false => Self::widened(
                self.lower / divisor.upper,
                (self.upper / divisor.lower).max(TINY),
                1,
            ),
        }
    }

    fn mean(terms: &mut dyn Iterator<Item = (u64, Self)>, total: u64) -> Self {
        Self::weighted(terms, total)
    }

    fn solve(
        problem: &Problem<'_>,
        precision: f64,
        earned: &dyn Fn(Branch) -> Self,
    ) -> Result<Vec<Self>, Limit> {
        Ok(solve_with(problem, precision, 1.0, |_, branch| earned(branch))?.values)
    }
}

/// The problem's own quantity.
pub(in crate::markov) fn solve(problem: &Problem<'_>, precision: f64) -> Result<Solution, Limit> {
    solve_closer(problem, precision, 1.0)
}

/// The same, but `closer` times as close where floats allow it.
pub(in crate::markov) fn solve_closer(
    problem: &Problem<'_>,
    precision: f64,
    closer: f64,
) -> Result<Solution, Limit> {
    solve_with(problem, precision, closer, |_, branch| {
        problem.quantity.earned(branch).term()
    })
}

/// The variance in a chain whose `means` are known.
///
/// By the law of total variance it is the expected sum of each step's squared surprise. That
/// keeps more digits than the second moment less the square of the mean.
pub(in crate::markov) fn variance(
    problem: &Problem<'_>,
    precision: f64,
    means: &[Bounds],
) -> Result<Solution, Limit> {
    solve_with(problem, precision, 1.0, |state, branch| {
        if problem.matrix.successors(state).len() == 1 {
            return Bounds::ZERO;
        }
        let earned = problem.quantity.earned(branch).term();
        let after = earned.plus(means[branch.target as usize]);
        Bounds::widened(after.lower, after.upper, 2).squared_distance(means[state])
    })
}

/// The expected square of the quantity, in a chain whose `means` are known.
pub(in crate::markov) fn second_moment(
    problem: &Problem<'_>,
    precision: f64,
    means: &[Bounds],
) -> Result<Solution, Limit> {
    solve_with(problem, precision, 1.0, |_, branch| {
        let (earned, mean) = (
            problem.quantity.earned(branch),
            means[branch.target as usize],
        );
        let added = |earned: f64, mean: f64| earned * (earned + 2.0 * mean);
        let term = earned.term();
        match earned.is_zero() {
            true => Bounds::ZERO,
            false => Bounds::widened(
                added(term.lower, mean.lower),
                added(term.upper, mean.upper),
                4,
            ),
        }
    })
}

fn solve_with(
    problem: &Problem<'_>,
    precision: f64,
    closer: f64,
    earned: impl Fn(usize, Branch) -> Bounds,
) -> Result<Solution, Limit> {
    let (matrix, budget, sense) = (&*problem.matrix, problem.graph.budget, problem.sense);
    budget.hold(40 * matrix.states())?;
    // An open state counts as 0 until it is solved, so a row's sum is then just its constant.
    let start = |known: &Known| match known {
        Known::Open | Known::Zero => Bounds::ZERO,
        Known::One => Bounds::ONE,
        Known::Infinite => Bounds::INFINITE,
    };
    let mut values: Vec<Bounds> = problem.known.iter().map(start).collect();
    let constant = |state: usize, row: usize, leaving: u64, values: &[Bounds]| {
        let term = |b: Branch| (b.weight, earned(state, b).plus(values[b.target as usize]));
        Bounds::weighted(matrix.branches(row).map(term), leaving)
    };
    let capped = |value: Bounds| match problem.quantity {
        Quantity::Probability => value.at_most_one(),
        Quantity::Steps | Quantity::Reward => value,
    };

    let (mut order, mut cycles) = (Vec::new(), Vec::new());
    problem.components(|members| {
        if members.len() > 1 {
            cycles.push(order.len()..order.len() + members.len());
        }
        order.extend_from_slice(members);
        budget.spend(4 * members.len())
    })?;
    // Widths add up along a path. Half of the precision is left for rounding on the way.
    let enough = precision / (2 * most_on_a_path(matrix, &order, &cycles)) as f64;
    let tolerance = enough / closer;
    let mut cycles = cycles.into_iter().peekable();
    let mut chosen = vec![NONE; values.len()];
    let mut places = vec![NONE; values.len()];
    let mut next = 0;
    while next < order.len() {
        if let Some(members) = cycles.next_if(|members| members.start == next) {
            next = members.end;
            let component = Component::new(problem, &order[members], &mut places);
            budget.hold(48 * component.size())?;
            let constants: Vec<Bounds> = (component.owned_rows())
                .map(|(state, row)| constant(state, row.origin as usize, row.leaving, &values))
                .collect();
            let solved = certify::solve(&component, &constants, sense, tolerance, enough, budget)?;
            for (place, &state) in component.states.iter().enumerate() {
                values[state as usize] = capped(solved.values[place]);
                chosen[state as usize] = component.rows[solved.policy[place] as usize].origin;
            }
            continue;
        }
        let state = order[next] as usize;
        next += 1;
        budget.spend(matrix.successors(state).len())?;
        let mut best: Option<Bounds> = None;
        for (row, leaving) in problem.candidates(state) {
            let value = constant(state, row, leaving, &values);
            if best.is_none_or(|best| is_safer(sense, value, best)) {
                chosen[state] = row as u32;
            }
            best = Some(best.map_or(value, |best| best_of(sense, value, best)));
        }
        values[state] = capped(best.expect("an open state has a way on"));
    }
    Ok(Solution { values, chosen })
}

/// The most of the `cycles` that one run can pass through, and at least 1. They are ranges of
/// `order`, which has successors first.
fn most_on_a_path(matrix: &Matrix, order: &[u32], cycles: &[Range<usize>]) -> usize {
    if cycles.len() <= 4 {
        return cycles.len().max(1);
    }
    let mut depths = vec![0u32; matrix.states()];
    let (mut cycles, mut next) = (cycles.iter().peekable(), 0);
    while next < order.len() {
        let cycle = cycles.next_if(|members| members.start == next);
        let members = &order[cycle.map_or(next..next + 1, Range::clone)];
        let successors = members.iter().flat_map(|&s| matrix.successors(s as usize));
        let below = successors.map(|&target| depths[target as usize]).max();
        for &state in members {
            depths[state as usize] = below.unwrap_or(0) + u32::from(cycle.is_some());
        }
        next += members.len();
    }
    depths.into_iter().fold(1, u32::max) as usize
}

/// Whether `new` promises more than `old`. The choice that promises most has a true value within
/// the bounds of the best.
pub(in crate::markov) fn is_safer(sense: Sense, new: Bounds, old: Bounds) -> bool {
    match sense {
        Sense::Least => new.upper < old.upper,
        Sense::Greatest => new.lower > old.lower,
    }
}

pub(in crate::markov) fn best_of(sense: Sense, a: Bounds, b: Bounds) -> Bounds {
    Bounds {
        lower: sense.best(a.lower, b.lower),
        upper: sense.best(a.upper, b.upper),
    }
}

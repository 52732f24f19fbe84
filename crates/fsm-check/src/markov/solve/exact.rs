//! Values in fractions.

use dashu_int::ops::BitTest;
use dashu_ratio::RBig;

use super::component::Component;
use super::eliminate::{Effort, Halt, Scalar, eliminate};
use super::problem::{Known, Problem};
use super::recurrent::Value;
use crate::limits::Limit;
use crate::markov::Amount;
use crate::markov::matrix::{Branch, NONE};

impl Scalar for RBig {
    fn ratio(numerator: u64, denominator: u64) -> Self {
        Self::from_parts(numerator.into(), denominator.into())
    }

    fn is_zero(&self) -> bool {
        self.is_zero()
    }

    fn plus(&self, other: &Self) -> Self {
        self + other
    }

    fn times(&self, other: &Self) -> Self {
        self * other
    }

    fn over(&self, other: &Self) -> Self {
        self / other
    }

    fn bytes(&self) -> usize {
        size_of::<Self>() + (self.numerator().bit_len() + self.denominator().bit_len()) / 8
    }
}

impl Value for RBig {
    fn of(amount: Amount) -> Self {
        fraction(amount)
    }

    fn is_nothing(&self) -> bool {
        self.is_zero()
    }

    fn sum(&self, other: &Self) -> Self {
        self + other
    }

    fn quotient(&self, divisor: &Self) -> Self {
        self / divisor
    }

    fn mean(terms: &mut dyn Iterator<Item = (u64, Self)>, total: u64) -> Self {
        let sum = terms.fold(Self::ZERO, |sum, (weight, term)| {
            sum + term * Self::from(weight)
        });
        sum / Self::from(total)
    }

    fn solve(
        problem: &Problem<'_>,
        _: f64,
        earned: &dyn Fn(Branch) -> Self,
    ) -> Result<Vec<Self>, Limit> {
        Ok(solve_with(problem, earned)?.values)
    }
}

fn fraction(amount: Amount) -> RBig {
    match amount.denominator {
        1 => amount.numerator.into(),
        denominator => RBig::ratio(amount.numerator, denominator),
    }
}

/// The work of a sum with `value`, for polling: reducing a fraction takes quadratic time.
pub(in crate::markov) fn cost(value: &RBig) -> usize {
    (value.bytes() / 8).saturating_pow(2)
}

pub(in crate::markov) fn bytes(value: &RBig) -> usize {
    value.bytes()
}

pub(in crate::markov) struct Solution {
    /// A state that is known to be infinite has 0 here.
    pub values: Vec<RBig>,
    /// A row of the problem's matrix for each open state.
    pub chosen: Vec<u32>,
}

/// The problem's own quantity.
pub(in crate::markov) fn solve(problem: &Problem<'_>) -> Result<Solution, Limit> {
    solve_with(problem, &|branch| fraction(problem.quantity.earned(branch)))
}

/// The expected square of the quantity, in a chain whose `means` are known.
pub(in crate::markov) fn second_moment(
    problem: &Problem<'_>,
    means: &[RBig],
) -> Result<Solution, Limit> {
    solve_with(problem, &|branch| {
        let earned = fraction(problem.quantity.earned(branch));
        (&earned + &means[branch.target as usize] * RBig::from(2u8)) * earned
    })
}

fn solve_with(problem: &Problem<'_>, earned: &dyn Fn(Branch) -> RBig) -> Result<Solution, Limit> {
    let budget = problem.graph.budget;
    let mut bytes = problem.known.len() * (size_of::<RBig>() + 16);
    budget.hold(bytes)?;
    // An open state counts as 0 until it is solved, so a row's sum is then just its constant.
    let start = |&known: &Known| RBig::from(u8::from(known == Known::One));
    let mut values: Vec<RBig> = problem.known.iter().map(start).collect();
    let constant = |row: usize, leaving: u64, values: &[RBig]| {
        let mut sum = RBig::ZERO;
        for branch in problem.matrix.branches(row) {
            sum += (earned(branch) + &values[branch.target as usize]) * RBig::from(branch.weight);
            budget.spend(cost(&sum))?;
        }
        Ok::<_, Limit>(sum / RBig::from(leaving))
    };
    let mut chosen = vec![NONE; values.len()];
    let mut places = vec![NONE; values.len()];
    problem.components(|members| {
        if let &[state] = members {
            let mut best = None;
            for (row, leaving) in problem.candidates(state as usize) {
                let value = constant(row, leaving, &values)?;
                if (best.as_ref()).is_none_or(|best| problem.sense.prefers(&value, best)) {
                    (best, chosen[state as usize]) = (Some(value), row as u32);
                }
            }
            values[state as usize] = best.expect("an open state has a way on");
        } else {
            let component = Component::new(problem, members, &mut places);
            let constants = (component.rows.iter())
                .map(|row| constant(row.origin as usize, row.leaving, &values))
                .collect::<Result<Vec<_>, _>>()?;
            let (solved, policy) = improve(problem, &component, &constants)?;
            for ((&state, [value]), row) in component.states.iter().zip(solved).zip(policy) {
                values[state as usize] = value;
                chosen[state as usize] = component.rows[row as usize].origin;
            }
        }
        let digits = |&state: &u32| values[state as usize].bytes() - size_of::<RBig>();
        bytes += members.iter().map(digits).sum::<usize>();
        budget.hold(bytes)
    })?;
    Ok(Solution { values, chosen })
}

/// Howard's policy iteration. A state changes its row only for a strictly better one, so a policy
/// that leaves the component is never followed by one that does not.
fn improve(
    problem: &Problem<'_>,
    component: &Component,
    constants: &[RBig],
) -> Result<(Vec<[RBig; 1]>, Vec<u32>), Limit> {
    let budget = problem.graph.budget;
    let mut policy = component.leaving_policy();
    loop {
        let left = usize::MAX;
        let constant = |row: usize| [constants[row].clone()];
        let values = match eliminate(component, &policy, constant, &mut Effort { budget, left }) {
            Ok((values, _)) => values,
            Err(Halt::Limit(limit)) => return Err(limit),
            Err(Halt::Effort) => return Err(Limit::Time),
            Err(Halt::Trapped) => unreachable!("the policy leaves the component"),
        };
        let mut improved = false;
        for (state, chosen) in policy.iter_mut().enumerate() {
            let ([mut best], kept) = (values[state].clone(), *chosen as usize);
            for row in component.rows_of(state).filter(|&row| row != kept) {
                let mut value = constants[row].clone();
                for edge in component.edges(row) {
                    let share = RBig::ratio(component.weights[edge], component.rows[row].leaving);
                    value += share * &values[component.targets[edge] as usize][0];
                    budget.spend(cost(&value))?;
                }
                if problem.sense.prefers(&value, &best) {
                    (best, *chosen, improved) = (value, row as u32, true);
                }
            }
        }
        if !improved {
            return Ok((values, policy));
        }
    }
}

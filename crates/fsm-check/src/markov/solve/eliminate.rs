//! Solves a component under one policy by taking its states out one at a time.
//!
//! A pivot is never `1 - p`. It is the sum of what leaves the state (Grassmann, Taksar and
//! Heyman), so nothing is subtracted and a chain that mixes slowly loses no digits.
//!
//! The error in floats has a bound too. By the matrix tree theorem each value is a ratio of two
//! sums of products, and each product has one entry of every row. So `k` roundings in the entries
//! of one row move every value by at most `2k` roundings, however ill-conditioned the system.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::mem::take;

use super::component::Component;
use crate::limits::Limit;
use crate::markov::budget::Budget;

/// The arithmetic that elimination needs.
pub(super) trait Scalar: Clone {
    fn ratio(numerator: u64, denominator: u64) -> Self;
    fn is_zero(&self) -> bool;
    fn plus(&self, other: &Self) -> Self;
    fn times(&self, other: &Self) -> Self;
    fn over(&self, other: &Self) -> Self;
    /// The memory that it takes, which is a measure of the cost of using it too.
    fn bytes(&self) -> usize;
}

/// Why an attempt at a component ended with no values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Halt {
    Limit(Limit),
    /// The work allowed for this attempt is used up.
    Effort,
    /// Under the policy, some run never leaves the component.
    Trapped,
}

impl From<Limit> for Halt {
    fn from(limit: Limit) -> Self {
        Self::Limit(limit)
    }
}

/// The work left for one attempt, within the limits of the whole question.
pub(super) struct Effort<'b> {
    pub budget: &'b Budget<'b>,
    pub left: usize,
}

impl Effort<'_> {
    #[inline]
    pub fn spend(&mut self, work: usize) -> Result<(), Halt> {
        self.budget.spend(work)?;
        self.left = self.left.checked_sub(work).ok_or(Halt::Effort)?;
        Ok(())
    }
}

struct Equation<S, const K: usize> {
    /// Sorted by state, and without the equation's own.
    terms: Vec<(u32, S)>,
    exit: S,
    constants: [S; K],
}

/// The work of setting up and removing one state, beside its arithmetic.
pub(super) const WORK_PER_STATE: usize = 16;

/// The values for `K` sets of constants at once, and the roundings that floats would suffer.
pub(super) fn eliminate<S: Scalar, const K: usize>(
    component: &Component,
    policy: &[u32],
    constants: impl Fn(usize) -> [S; K],
    effort: &mut Effort<'_>,
) -> Result<(Vec<[S; K]>, usize), Halt> {
    let states = component.len();
    effort.spend(WORK_PER_STATE * states)?;
    let mut bytes = states * (size_of::<Equation<S, K>>() + size_of::<[S; K]>() + 128);
    effort.budget.hold(bytes)?;
    let mut roundings = 0;
    let mut equations = Vec::with_capacity(states);
    let mut users = vec![Vec::new(); states];
    for (state, &row) in (0u32..).zip(policy) {
        let (edges, own) = (component.edges(row as usize), &component.rows[row as usize]);
        effort.spend(edges.len())?;
        roundings += 2 * (edges.len() + 3);
        let share = |edge: usize| S::ratio(component.weights[edge], own.leaving);
        let mut terms: Vec<_> = edges.map(|e| (component.targets[e], share(e))).collect();
        terms.sort_unstable_by_key(|term| term.0);
        terms.dedup_by(|next, kept| {
            if next.0 == kept.0 {
                kept.1 = kept.1.plus(&next.1);
            }
            next.0 == kept.0
        });
        for (target, share) in &terms {
            users[*target as usize].push(state);
            bytes += share.bytes() + 12;
        }
        equations.push(Equation {
            terms,
            exit: S::ratio(own.exit, own.leaving),
            constants: constants(row as usize),
        });
    }

    // Markowitz's order: next is the state whose removal makes the fewest new terms. A key that
    // has gone stale is put right when it comes to the top.
    let mut used: Vec<usize> = users.iter().map(Vec::len).collect();
    let fill = |state: usize| Reverse((used[state] * equations[state].terms.len(), state));
    let mut queue: BinaryHeap<_> = (0..states).map(fill).collect();
    let mut removed = vec![false; states];
    let mut order = Vec::with_capacity(states);
    let mut spare = Vec::new();
    while let Some(Reverse((key, pivot))) = queue.pop() {
        let fill = used[pivot] * equations[pivot].terms.len();
        if fill > key {
            queue.push(Reverse((fill, pivot)));
            continue;
        }
        removed[pivot] = true;
        order.push(pivot);
        let own = &mut equations[pivot];
        let mut terms = take(&mut own.terms);
        let leaving = (terms.iter()).fold(own.exit.clone(), |sum, term| sum.plus(&term.1));
        if leaving.is_zero() {
            return Err(Halt::Trapped);
        }
        for (target, share) in &mut terms {
            *share = share.over(&leaving);
            used[*target as usize] -= 1;
        }
        own.constants = own.constants.each_ref().map(|c| c.over(&leaving));
        let (exit, constants) = (own.exit.over(&leaving), own.constants.clone());
        // The pivot's own value: a sum and a division here, products and a sum at the end.
        roundings += 2 * (terms.len() + 1);

        for user in take(&mut users[pivot]) {
            if removed[user as usize] {
                continue;
            }
            let equation = &mut equations[user as usize];
            let place = equation.terms.partition_point(|t| (t.0 as usize) < pivot);
            let (_, factor) = equation.terms.remove(place);
            let cost = factor.bytes().div_ceil(16);
            effort.spend(2 + equation.terms.len() / 4 + terms.len() * cost)?;
            roundings += 2 * (terms.len() + 3);
            equation.exit = equation.exit.plus(&factor.times(&exit));
            for (own, constant) in equation.constants.iter_mut().zip(&constants) {
                *own = own.plus(&factor.times(constant));
            }
            let mut old = equation.terms.drain(..).peekable();
            for (target, share) in terms.iter().filter(|term| term.0 != user) {
                while let Some(term) = old.next_if(|term| term.0 < *target) {
                    spare.push(term);
                }
                let mut share = factor.times(share);
                if let Some((_, before)) = old.next_if(|term| term.0 == *target) {
                    share = share.plus(&before);
                    bytes = bytes.saturating_sub(before.bytes());
                } else {
                    users[*target as usize].push(user);
                    used[*target as usize] += 1;
                    bytes += 12;
                }
                bytes += share.bytes();
                spare.push((*target, share));
            }
            spare.extend(old);
            equation.terms.append(&mut spare);
            bytes = bytes.saturating_sub(factor.bytes());
        }
        effort.budget.hold(bytes)?;
        equations[pivot].terms = terms;
    }

    for &state in order.iter().rev() {
        let mut values = equations[state].constants.clone();
        for (target, share) in take(&mut equations[state].terms) {
            effort.budget.spend(share.bytes())?;
            for (value, known) in values.iter_mut().zip(&equations[target as usize].constants) {
                *value = value.plus(&share.times(known));
            }
        }
        equations[state].constants = values;
    }
    let values = equations.into_iter().map(|equation| equation.constants);
    Ok((values.collect(), roundings))
}

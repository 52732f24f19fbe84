//! Exact values, and the questions that give them.

use std::collections::BTreeMap;
use std::fmt;

use dashu_ratio::RBig;

use super::matrix::Branch;
use super::solve::problem::Known;
use super::solve::{Quantity, exact};
use super::{Amount, Chain, Error, Extreme, LongRun, Policy};
use crate::limits::Limit;
use crate::model::Checkable;

/// An exact fraction in its lowest terms, of any size. It prints as `11/3`, or as `5` if whole.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Fraction(RBig);

impl Fraction {
    /// A fraction to compare a result with.
    ///
    /// # Panics
    ///
    /// If `denominator` is 0.
    pub fn new(numerator: u128, denominator: u128) -> Self {
        assert!(denominator > 0, "a fraction's denominator cannot be 0");
        Self(RBig::from_parts(numerator.into(), denominator.into()))
    }

    /// The nearest float.
    pub fn to_f64(&self) -> f64 {
        self.0.to_f64().value()
    }

    /// The numerator, in decimal digits.
    pub fn numerator(&self) -> String {
        self.0.numerator().to_string()
    }

    /// The denominator, in decimal digits.
    pub fn denominator(&self) -> String {
        self.0.denominator().to_string()
    }
}

impl fmt::Display for Fraction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0.to_string())
    }
}

impl fmt::Debug for Fraction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Exact figures, with the feature `exact`. Their digits grow with the chain, and fast on a large
/// cycle, so a [`time_limit`](crate::Checker::time_limit) is wise. `None` means infinite.
impl Chain<'_> {
    /// The probability of reaching the goal.
    ///
    /// # Errors
    ///
    /// At a limit.
    pub fn exact_probability(&self) -> Result<Fraction, Error> {
        let solution = self.ask(Quantity::Probability, exact::solve)?;
        Ok(Fraction(self.exact_over_starts(&solution.values)))
    }

    /// The mean number of steps to the goal.
    ///
    /// # Errors
    ///
    /// At a limit.
    pub fn exact_expected_steps(&self) -> Result<Option<Fraction>, Error> {
        self.exact_mean(Quantity::Steps)
    }

    /// The mean sum of the rewards on the way to the goal.
    ///
    /// # Errors
    ///
    /// At a limit.
    pub fn exact_expected_reward(&self) -> Result<Option<Fraction>, Error> {
        self.exact_mean(Quantity::Reward)
    }

    /// The variance of the number of steps.
    ///
    /// # Errors
    ///
    /// At a limit.
    pub fn exact_steps_variance(&self) -> Result<Option<Fraction>, Error> {
        self.exact_variance(Quantity::Steps)
    }

    /// The variance of the sum of the rewards.
    ///
    /// # Errors
    ///
    /// At a limit.
    pub fn exact_reward_variance(&self) -> Result<Option<Fraction>, Error> {
        self.exact_variance(Quantity::Reward)
    }

    /// The probability of reaching the goal in at most `steps` steps.
    ///
    /// # Errors
    ///
    /// At a limit.
    pub fn exact_within(&self, steps: u64) -> Result<Fraction, Error> {
        let reached = self.spread(steps).map_err(|l| self.mdp.stopped(l))?;
        Ok(Fraction(reached / RBig::from(self.mdp.starts.len())))
    }

    fn spread(&self, steps: u64) -> Result<RBig, Limit> {
        let (mdp, budget) = (&self.mdp, self.mdp.budget());
        let mut reached = RBig::ZERO;
        let mut place = |masses: &mut BTreeMap<u32, RBig>, state: u32, mass: RBig| {
            if mdp.goal[state as usize] {
                reached += mass;
            } else if self.reaches_goal[state as usize] {
                *masses.entry(state).or_default() += mass;
            }
        };
        let mut masses = BTreeMap::new();
        for &start in &mdp.starts {
            place(&mut masses, start, RBig::ONE);
        }
        for _ in 0..steps {
            if masses.is_empty() {
                break;
            }
            budget.hold(2 * masses.values().map(exact::bytes).sum::<usize>())?;
            for (state, mass) in std::mem::take(&mut masses) {
                let row = mdp.matrix.rows(state as usize).start;
                let unit = mass / RBig::from(mdp.matrix.total(row));
                for Branch { target, weight, .. } in mdp.matrix.branches(row) {
                    budget.spend(exact::cost(&unit))?;
                    place(&mut masses, target, &unit * RBig::from(weight));
                }
            }
        }
        Ok(reached)
    }

    fn exact_over_starts(&self, values: &[RBig]) -> RBig {
        let starts = &self.mdp.starts;
        let sum = (starts.iter()).fold(RBig::ZERO, |sum, &start| sum + &values[start as usize]);
        sum / RBig::from(starts.len())
    }

    fn exact_mean(&self, quantity: Quantity) -> Result<Option<Fraction>, Error> {
        if !self.is_almost_sure() {
            return Ok(None);
        }
        let means = self.ask(quantity, exact::solve)?.values;
        Ok(Some(Fraction(self.exact_over_starts(&means))))
    }

    fn exact_variance(&self, quantity: Quantity) -> Result<Option<Fraction>, Error> {
        if !self.is_almost_sure() {
            return Ok(None);
        }
        self.ask(quantity, |problem| {
            let means = exact::solve(problem)?.values;
            let moment = self.exact_over_starts(&exact::second_moment(problem, &means)?.values);
            let mean = self.exact_over_starts(&means);
            Ok(Some(Fraction(moment - &mean * &mean)))
        })
    }
}

/// Exact figures, with the feature `exact`. Each comes with a policy that has just that value.
/// `None` means infinite.
impl<'d, A: Checkable> Extreme<'d, A> {
    /// The probability of reaching the goal.
    ///
    /// # Errors
    ///
    /// At a limit.
    pub fn exact_probability(&self) -> Result<(Fraction, Policy<'d, A>), Error> {
        let (value, policy) = self.exact(Quantity::Probability)?;
        Ok((value.expect("a probability is finite"), policy))
    }

    /// The mean number of steps to the goal.
    ///
    /// # Errors
    ///
    /// At a limit.
    pub fn exact_expected_steps(&self) -> Result<(Option<Fraction>, Policy<'d, A>), Error> {
        self.exact(Quantity::Steps)
    }

    /// The mean sum of the rewards on the way to the goal.
    ///
    /// # Errors
    ///
    /// At a limit.
    pub fn exact_expected_reward(&self) -> Result<(Option<Fraction>, Policy<'d, A>), Error> {
        self.exact(Quantity::Reward)
    }

    fn exact(&self, quantity: Quantity) -> Result<(Option<Fraction>, Policy<'d, A>), Error> {
        let mdp = &self.decisions.mdp;
        mdp.ask(quantity, self.sense, |problem| {
            let solution = exact::solve(problem)?;
            let value = |start: usize| {
                let state = mdp.starts[start] as usize;
                (
                    problem.known[state] == Known::Infinite,
                    &solution.values[state],
                )
            };
            let start = self.best_start(|new, old| self.sense.prefers(&value(new), &value(old)));
            let fraction = match self.decisions.at_random {
                true => mean((0..mdp.starts.len()).map(value)),
                false => mean([value(start)].into_iter()),
            };
            Ok((fraction, self.policy(problem, &solution.chosen, start)?))
        })
    }
}

/// Exact figures, with the feature `exact`.
impl<A: Checkable> LongRun<'_, '_, A> {
    /// The [`share`](Self::share) of time in the states that pass `test`.
    ///
    /// # Errors
    ///
    /// At a limit, a [broken rule](Error::BrokenRule) or a [free choice](Error::LongRunChoice).
    pub fn exact_share(&self, test: impl Fn(&A::State) -> bool + Sync) -> Result<Fraction, Error> {
        self.share_as(&test).map(Fraction)
    }

    /// The [`mean_reward`](Self::mean_reward).
    ///
    /// # Errors
    ///
    /// As for [`exact_share`](Self::exact_share).
    pub fn exact_mean_reward<R: Into<Amount>>(
        &self,
        reward: impl Fn(&A::State, &A::Event<'static>) -> R + Sync,
    ) -> Result<Fraction, Error> {
        let mean = self.figure(&|state, event| reward(state, event).into(), &|_| false);
        mean.map(Fraction)
    }
}

/// The mean of values that come with a flag for infinity.
fn mean<'v>(mut values: impl ExactSizeIterator<Item = (bool, &'v RBig)>) -> Option<Fraction> {
    let count = RBig::from(values.len());
    let sum = values.try_fold(RBig::ZERO, |sum, (infinite, v)| {
        (!infinite).then(|| sum + v)
    })?;
    Some(Fraction(sum / count))
}

//! The figures of a Markov chain.

use super::mdp::Mdp;
use super::solve::problem::Problem;
use super::solve::{Quantity, float};
use super::{Bounds, Distribution, Error};
use crate::limits::Limit;

/// An explored Markov chain, from [`Until::chain`](super::Until::chain).
///
/// A run that misses the goal counts as endless, and its reward as infinite. So means and
/// variances are finite just when the goal [is almost sure](Self::is_almost_sure).
#[derive(Debug)]
#[doc(alias = "DTMC")]
pub struct Chain<'a> {
    pub(super) mdp: Mdp<'a>,
    /// The states from which the goal can be reached.
    pub(super) reaches_goal: Vec<bool>,
}

impl<'a> Chain<'a> {
    pub(super) fn new(mdp: Mdp<'a>) -> Result<Self, Error> {
        let mut reaches_goal = mdp.goal.clone();
        (mdp.graph(&mdp.budget()))
            .grow_by_some(&mut reaches_goal, |_| true, |_, _| ())
            .map_err(|limit| mdp.stopped(limit))?;
        Ok(Self { mdp, reaches_goal })
    }

    /// The number of states, up to the goal and with it.
    pub fn states(&self) -> usize {
        self.mdp.states()
    }

    /// Whether offered events were left out because a state that is not final rejected them, and
    /// if so, after how few steps. See [`refuse_rejections`](super::Until::refuse_rejections).
    pub fn first_rejection(&self) -> Option<u64> {
        self.mdp.first_rejection
    }

    /// Whether the goal is reached with probability 1. This is a proof from the graph, with no
    /// arithmetic.
    pub fn is_almost_sure(&self) -> bool {
        // Every stored state is reached with some probability.
        !self.reaches_goal.contains(&false)
    }

    /// The probability of reaching the goal.
    ///
    /// # Errors
    ///
    /// At a limit, or if floats cannot give the [precision](super::Until::precision).
    pub fn probability(&self) -> Result<Bounds, Error> {
        self.mean(Quantity::Probability).map(Bounds::at_most_one)
    }

    /// The mean number of steps to the goal.
    ///
    /// # Errors
    ///
    /// As for [`probability`](Self::probability).
    pub fn expected_steps(&self) -> Result<Bounds, Error> {
        self.mean(Quantity::Steps)
    }

    /// The mean sum of the [rewards](super::Until::reward) on the way to the goal.
    ///
    /// # Errors
    ///
    /// As for [`probability`](Self::probability).
    pub fn expected_reward(&self) -> Result<Bounds, Error> {
        self.mean(Quantity::Reward)
    }

    /// The variance of the number of steps. Its [`sqrt`](Bounds::sqrt) is the standard deviation.
    ///
    /// A variance may be 0, so its precision is measured against the mean square.
    ///
    /// # Errors
    ///
    /// As for [`probability`](Self::probability).
    pub fn steps_variance(&self) -> Result<Bounds, Error> {
        self.variance(Quantity::Steps)
    }

    /// The variance of the sum of the rewards, like [`steps_variance`](Self::steps_variance).
    ///
    /// # Errors
    ///
    /// As for [`probability`](Self::probability).
    pub fn reward_variance(&self) -> Result<Bounds, Error> {
        self.variance(Quantity::Reward)
    }

    /// The distribution of the number of steps to the goal.
    pub fn distribution(&self) -> Distribution<'_> {
        Distribution::new(&self.mdp, &self.reaches_goal)
    }

    pub(super) fn ask<T>(
        &self,
        quantity: Quantity,
        solve: impl FnOnce(&Problem<'_>) -> Result<T, Limit>,
    ) -> Result<T, Error> {
        self.mdp.ask(quantity, quantity.sense_for_chain(), solve)
    }

    fn mean(&self, quantity: Quantity) -> Result<Bounds, Error> {
        let mdp = &self.mdp;
        if quantity != Quantity::Probability && !self.is_almost_sure() {
            return Ok(Bounds::INFINITE);
        }
        let solution = self.ask(quantity, |problem| float::solve(problem, mdp.precision))?;
        let mean = mdp.over_starts(|start| solution.values[start]);
        mdp.precise(mean, mean.lower)
    }

    fn variance(&self, quantity: Quantity) -> Result<Bounds, Error> {
        let mdp = &self.mdp;
        if !self.is_almost_sure() {
            return Ok(Bounds::INFINITE);
        }
        let (variance, square) = self.ask(quantity, |problem| {
            // Differences of means are taken, so those are wanted closer.
            let means = float::solve_closer(problem, mdp.precision / 4.0, 256.0)?.values;
            let mean = mdp.over_starts(|start| means[start]);
            let square = mean.squared_distance(Bounds::ZERO);
            let parts = float::variance(problem, mdp.precision / 4.0, &means)?.values;
            let one_start = mdp.starts.iter().all(|&start| start == mdp.starts[0]);
            let mut variance = mdp.over_starts(|start| {
                if one_start {
                    return parts[start];
                }
                let sum = parts[start].plus(means[start].squared_distance(mean));
                Bounds::widened(sum.lower, sum.upper, 1)
            });
            if !variance.is_within(mdp.precision, variance.lower + square.lower) {
                // That method sums an error for each step, which adds up on long runs. The
                // second moment less the squared mean has no such term.
                let moments = float::second_moment(problem, mdp.precision / 4.0, &means)?.values;
                let moment = mdp.over_starts(|start| moments[start]);
                let (low, high) = (moment.lower - square.upper, moment.upper - square.lower);
                let other = Bounds::widened(low.max(0.0), high, 1);
                variance.lower = variance.lower.max(other.lower);
                variance.upper = variance.upper.min(other.upper);
            }
            Ok((variance, square))
        })?;
        mdp.precise(variance, variance.lower + square.lower)
    }
}

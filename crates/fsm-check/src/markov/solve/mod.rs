//! The numerical core. It knows numbered states and a matrix, and nothing of automata.
//!
//! [`problem`] settles what the graph can, and leaves equations with one solution. They are solved
//! one strongly connected [`component`] at a time, successors first: by [`float`] within bounds,
//! or by `exact` in fractions. [`recurrent`] turns long-run figures into such problems.

mod certify;
mod component;
mod eliminate;
#[cfg(feature = "exact")]
pub(super) mod exact;
pub(super) mod float;
pub(super) mod graph;
mod iterate;
pub(super) mod problem;
pub(super) mod recurrent;
mod wide;

use super::Amount;
use super::matrix::Branch;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Quantity {
    Probability,
    Steps,
    Reward,
}

impl Quantity {
    /// What taking `branch` adds.
    #[inline]
    pub fn earned(self, branch: Branch) -> Amount {
        match self {
            Self::Probability => Amount::ZERO,
            Self::Steps => Amount::ONE,
            Self::Reward => branch.reward,
        }
    }

    /// A chain has one policy, so either sense is right. This one needs no end components.
    pub fn sense_for_chain(self) -> Sense {
        match self {
            Self::Probability => Sense::Least,
            Self::Steps | Self::Reward => Sense::Greatest,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sense {
    Least,
    Greatest,
}

impl Sense {
    #[inline]
    pub fn prefers<T: PartialOrd>(self, new: &T, old: &T) -> bool {
        match self {
            Self::Least => new < old,
            Self::Greatest => new > old,
        }
    }

    #[inline]
    pub fn best(self, a: f64, b: f64) -> f64 {
        if self.prefers(&a, &b) { a } else { b }
    }
}

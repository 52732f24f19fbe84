//! Why a figure could not be given.

use fsm_core::StopReason;

use super::Bounds;
use crate::limits::Limit;

/// Why a question about probabilities has no answer.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A limit of the [`Checker`](crate::Checker) was reached.
    #[error("not decided: {limit}, with {states} states stored")]
    #[non_exhaustive]
    Limit {
        /// Which limit.
        limit: Limit,
        /// The states that had been found.
        states: usize,
    },
    /// Chance alone does not decide the run, so there is no single value.
    #[error(
        "the environment offers a free choice {}, so there is no single value: ask `decisions` \
         for the least and the greatest, or `choose_at_random`",
        match step {
            0 => "in a start state".to_owned(),
            step => format!("after step {step}"),
        }
    )]
    #[non_exhaustive]
    FreeChoice {
        /// The steps of a run that comes to such a state.
        step: u64,
    },
    /// The model broke a rule on which the figures rest.
    #[error("not decided: {rule}{}", step.map(|step| format!(", after step {step}")).unwrap_or_default())]
    #[non_exhaustive]
    BrokenRule {
        /// [`Limit::DirtyRejection`], [`Limit::Asymmetry`] or [`Limit::Nondeterminism`].
        rule: Limit,
        /// The steps of a run that comes to the fault, if it has a place.
        step: Option<u64>,
    },
    /// An offered event was rejected, under [`refuse_rejections`](super::Until::refuse_rejections).
    #[error("an offered event is rejected after step {step}: `no_rejection` shows the run to it")]
    #[non_exhaustive]
    Rejection {
        /// The steps of a run that comes to such a state.
        step: u64,
    },
    /// There is more than one start state, so there is no single value.
    #[error(
        "there are several start states, so there is no single value: ask `decisions` for the \
         least and the greatest, or `choose_at_random`"
    )]
    SeveralStarts,
    /// A long-run figure was asked where chance alone does not decide the run.
    #[error(
        "long-run figures need chance alone to decide a run, but {}: give weights, or ask \
         `choose_at_random`",
        match step {
            None => "there are several start states".to_owned(),
            Some(0) => "there is a free choice in a start state".to_owned(),
            Some(step) => format!("there is a free choice after step {step}"),
        }
    )]
    #[non_exhaustive]
    LongRunChoice {
        /// The steps of a run that comes to a free choice. There are none if the choice is among
        /// the start states.
        step: Option<u64>,
    },
    /// A run can end, or come to where [`per`](super::LongRun::per) never counts anything again.
    #[error(
        "after step {step} some run has ended, or `per` counts nothing for ever, so there is no mean"
    )]
    #[non_exhaustive]
    Standstill {
        /// The steps of a run that comes there.
        step: u64,
    },
    /// An [`Amount`](super::Amount) is a fraction whose denominator is 0.
    #[error("a reward has the denominator 0, after step {step}")]
    #[non_exhaustive]
    ZeroDenominator {
        /// The steps of a run that comes to the state before it.
        step: u64,
    },
    /// Lotteries that were to be equally likely have no common total that fits a `u64`.
    #[error("the weights of a state's lotteries have no common total that fits 64 bits")]
    WeightOverflow,
    /// Floats cannot hold the value as closely as was asked.
    #[error(
        "floats only show that the value is from {:e} to {:e}: ask for less precision, or for \
         an exact fraction",
        bounds.lower(),
        bounds.upper()
    )]
    #[non_exhaustive]
    Imprecise {
        /// What is known. These bounds are sound, though wide.
        bounds: Bounds,
    },
}

impl Error {
    /// Whether a [limit](Self::limit) is the cause, so that a higher one may give the figure.
    pub fn is_limit(&self) -> bool {
        self.limit().is_some()
    }

    /// That [limit](Self::limit), as every long job of these crates says it.
    pub fn stop_reason(&self) -> Option<StopReason> {
        self.limit()?.stop_reason()
    }

    /// The limit that was reached, if that is the cause.
    pub fn limit(&self) -> Option<Limit> {
        match self {
            Self::Limit { limit, .. } => Some(*limit),
            _ => None,
        }
    }
}

use fsm_core::StopReason;
use itertools::Itertools;

use super::{MAX_PRISONERS, ProtocolName};

/// Why a protocol, a plan or a warden was refused, or why there are no figures.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The number of prisoners is 0.
    #[error("a prison needs at least 1 prisoner, and n is 0")]
    NoPrisoners,
    /// The number of prisoners is above [`MAX_PRISONERS`].
    #[error("{prisoners} prisoners are more than the limit of {MAX_PRISONERS}")]
    #[non_exhaustive]
    TooManyPrisoners {
        /// How many were asked for.
        prisoners: usize,
    },
    /// A schedule names a prisoner who is not there.
    #[error(
        "day {day} of the schedule names prisoner {number}, but the prisoners are numbered 1 to {prisoners}"
    )]
    #[non_exhaustive]
    NoSuchPrisoner {
        /// The day, counted from 1.
        day: usize,
        /// The number in the schedule.
        number: usize,
        /// How many prisoners there are.
        prisoners: usize,
    },
    /// A weighted warden has too few or too many weights.
    #[error("there are {weights} weights for {prisoners} prisoners; give one for each")]
    #[non_exhaustive]
    WeightCount {
        /// How many weights there are.
        weights: usize,
        /// How many prisoners there are.
        prisoners: usize,
    },
    /// A weighted warden would never pick some prisoner.
    #[error("prisoner {number} has the weight 0, so he would never visit; weights start at 1")]
    #[non_exhaustive]
    ZeroWeight {
        /// His number, counted from 1.
        number: usize,
    },
    /// A line of a staged protocol's plan cannot be read.
    #[error("line {line}: {cause}")]
    #[non_exhaustive]
    PlanLine {
        /// The line, counted from 1.
        line: usize,
        /// What is wrong with it.
        cause: String,
    },
    /// The lines of a plan do not fit together.
    #[error("{cause}")]
    #[non_exhaustive]
    Plan {
        /// What is wrong.
        cause: String,
    },
    /// No protocol of the catalogue has this name.
    #[error("{name:?} is none of {}", ProtocolName::all().format(", "))]
    #[non_exhaustive]
    UnknownProtocol {
        /// The name that was given.
        name: String,
    },
    /// A run ended without a declaration, and a mean of the others would be too low.
    #[error("nobody had declared after {days} days")]
    #[non_exhaustive]
    Unfinished {
        /// The days of that run.
        days: u64,
        /// What stopped it, unless the warden's schedule ended.
        reason: Option<StopReason>,
    },
}

impl Error {
    /// Whether the input is sound but past a limit.
    pub fn is_limit(&self) -> bool {
        matches!(self, Self::TooManyPrisoners { .. }) || self.stop_reason().is_some()
    }

    /// Why the job stopped early, if that is the error.
    pub fn stop_reason(&self) -> Option<StopReason> {
        match self {
            Self::Unfinished { reason, .. } => *reason,
            _ => None,
        }
    }
}

/// Checks a number of prisoners against the limits.
pub(crate) fn headcount(prisoners: usize) -> Result<u32, Error> {
    match prisoners {
        0 => Err(Error::NoPrisoners),
        1..=MAX_PRISONERS => Ok(prisoners as u32),
        _ => Err(Error::TooManyPrisoners { prisoners }),
    }
}

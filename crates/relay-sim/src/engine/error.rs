//! Why a run did not go as it was asked.

use std::fmt;
use std::time::Duration;

use fsm_core::StopReason;

use super::Rejection;
use crate::model::{Fault, PartId, Path, Value, time_text};

/// Why a [`Simulation`](crate::Simulation) did not do what it was asked.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RunError {
    /// A supply is shorted, by this loop of supplies, closed contacts and forward diodes. The run
    /// cannot go on.
    #[error("short circuit: {0}")]
    Short(Path),
    /// One wait passed [`max_events`](crate::Simulation::max_events). The run can go on from where it stopped.
    #[error("one wait passed the limit of {limit} events, at {}: {cause}", time_text(*time))]
    #[non_exhaustive]
    TooManyEvents {
        /// The limit.
        limit: u64,
        /// How far the clock got.
        time: Duration,
        /// What took the last of those events, in words: a relay that buzzes, for example.
        cause: String,
    },
    /// The trace passed [`max_changes`](crate::Simulation::max_changes). The run can go on under a higher limit.
    #[error("the trace passed the limit of {limit} changes, at {}: {cause}", time_text(*time))]
    #[non_exhaustive]
    TooManyChanges {
        /// The limit.
        limit: usize,
        /// How far the clock got.
        time: Duration,
        /// What made the last of those changes, in words.
        cause: String,
    },
    /// The equations of one piece of the circuit are too large. The run cannot go on.
    #[error("the circuit passes the limit of {limit}")]
    #[non_exhaustive]
    TooLarge {
        /// The limit, in words.
        limit: &'static str,
    },
    /// The condition of a `wait until` did not come true. The run can go on.
    #[error("waited in vain for {condition}: {}", match within {
        Some(within) => format!("{} passed", time_text(*within)),
        None => "the circuit has settled".into(),
    })]
    #[non_exhaustive]
    WaitedInVain {
        /// The condition, as a script writes it.
        condition: String,
        /// The time that was allowed, or `None` if the circuit settled before it was up.
        within: Option<Duration>,
    },
    /// The automaton refused the event, and nothing has changed.
    #[error(transparent)]
    Rejected(Rejection),
}

impl RunError {
    /// Whether a limit was reached, rather than a short found or a wrong part named.
    pub fn is_limit(&self) -> bool {
        matches!(
            self,
            Self::TooManyEvents { .. }
                | Self::TooManyChanges { .. }
                | Self::TooLarge { .. }
                | Self::Rejected(Rejection::EndOfTime)
        )
    }

    /// That [limit](Self::is_limit), as every long job of these crates says it.
    pub fn stop_reason(&self) -> Option<StopReason> {
        self.is_limit().then_some(StopReason::WorkLimit)
    }
}

impl From<Fault> for RunError {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Short(short) => Self::Short(short),
            Fault::TooLarge(limit) => Self::TooLarge { limit },
        }
    }
}

/// Why [`Simulation::run`](crate::Simulation::run) failed: an `expect` was not met, or the run stopped, or both.
///
/// It displays one line for each failure.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ScriptError {
    pub(crate) unmet: Vec<Unmet>,
    pub(crate) stop: Option<RunError>,
    pub(crate) line: Option<usize>,
}

impl ScriptError {
    /// The `expect`s that failed, in order.
    pub fn unmet(&self) -> &[Unmet] {
        &self.unmet
    }

    /// Why the run stopped, or `None` if it got to the end of the script.
    pub fn stop(&self) -> Option<&RunError> {
        self.stop.as_ref()
    }

    /// The line at which the run stopped, counted from 1. `None` if it did not stop, or did so
    /// before the first step.
    pub fn line(&self) -> Option<usize> {
        self.line
    }

    /// Whether the run stopped at a limit.
    pub fn is_limit(&self) -> bool {
        self.stop().is_some_and(RunError::is_limit)
    }
}

impl fmt::Display for ScriptError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let stop = self.stop().map(|error| match self.line {
            Some(line) => format!("line {line}: {error}"),
            None => error.to_string(),
        });
        let lines: Vec<_> = self
            .unmet
            .iter()
            .map(Unmet::to_string)
            .chain(stop)
            .collect();
        f.write_str(&lines.join("\n"))
    }
}

impl std::error::Error for ScriptError {}

/// An `expect` that failed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[doc(alias = "failed expectation", alias = "assertion")]
pub struct Unmet {
    pub(crate) line: usize,
    pub(crate) time: Duration,
    pub(crate) part: PartId,
    pub(crate) name: String,
    pub(crate) expected: Value,
    pub(crate) found: Value,
    /// If the part is a position: the one at which its switch stands.
    pub(crate) stands_at: Option<String>,
}

impl Unmet {
    /// The line of the script, counted from 1.
    pub fn line(&self) -> usize {
        self.line
    }

    /// The time since power came on.
    pub fn time(&self) -> Duration {
        self.time
    }

    /// The part.
    pub fn part(&self) -> PartId {
        self.part
    }

    /// The value in the script.
    pub fn expected(&self) -> Value {
        self.expected
    }

    /// The value in the run.
    pub fn found(&self) -> Value {
        self.found
    }
}

impl fmt::Display for Unmet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            line,
            name,
            expected,
            found,
            ..
        } = self;
        write!(
            f,
            "line {line}: expected {name} {expected}, but found {found} at {}",
            time_text(self.time)
        )?;
        (self.stands_at.iter()).try_for_each(|position| write!(f, "; it stands at {position}"))
    }
}

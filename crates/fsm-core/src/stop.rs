use core::fmt;

/// Why a long job ended before it was done.
///
/// Each search, simulation and optimiser of the fsm-lab crates takes a `time_limit` and a
/// `cancel_on` flag, and its result or error has a `stop_reason` that gives one of these.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum StopReason {
    /// The time limit ran out.
    TimeLimit,
    /// The cancel flag was set.
    Cancelled,
    /// There are more states than the job may store.
    StateLimit,
    /// The job needs more memory than it may use.
    MemoryLimit,
    /// The job took as many steps, days or events as it may.
    WorkLimit,
}

impl fmt::Display for StopReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::TimeLimit => "the limit on time was reached",
            Self::Cancelled => "the job was cancelled",
            Self::StateLimit => "the limit on states was reached",
            Self::MemoryLimit => "the limit on memory was reached",
            Self::WorkLimit => "the limit on work was reached",
        })
    }
}

impl core::error::Error for StopReason {}

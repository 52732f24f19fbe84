//! When a search gives up, and how it tells of its progress.

use fsm_core::StopReason;
use fsm_core::support::Control;

/// Why a question was not decided: a limit of the checker, or a rule that the model broke.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, thiserror::Error)]
#[non_exhaustive]
pub enum Limit {
    /// There are more states than [`max_states`](crate::Checker::max_states).
    #[error("the limit on states was reached")]
    States,
    /// The search needs more than [`max_memory`](crate::Checker::max_memory).
    #[error("the limit on memory was reached")]
    Memory,
    /// The [`time_limit`](crate::Checker::time_limit) ran out.
    #[error("the limit on time was reached")]
    Time,
    /// The flag given to [`cancel_on`](crate::Checker::cancel_on) was set.
    #[error("the search was cancelled")]
    Cancelled,
    /// The declared symmetry is false of the model or of the property.
    /// [`check_symmetry`](crate::Checker::check_symmetry) shows where.
    #[error("the participants are not treated alike, though a symmetry was declared")]
    Asymmetry,
    /// A step broke the rule that a rejection has no effect, so a real run can come to states that
    /// no accepted events lead to. The verdict has a trace, and the
    /// [event](crate::Verdict::rejected).
    #[error("the automaton rejected an event, but changed the state or emitted an output")]
    DirtyRejection,
    /// A state had other successors when it was expanded again, so the automaton or its
    /// environment depends on something outside the state.
    #[error("a step could not be repeated, so the model is not deterministic")]
    Nondeterminism,
    /// A system of automata met a fault, such as a message that its receiver rejects. A
    /// [`Verdict`](crate::Verdict) then *fails*, with a trace to it.
    #[error("a run of the system meets a fault")]
    Fault,
    /// A channel of a system of automata has no capacity, and seems to grow for ever.
    #[error("a channel with no capacity keeps growing")]
    Backlog,
    /// A [`Hunt`](crate::Hunt) has taken its [`max_steps`](crate::Hunt::max_steps).
    #[error("the limit on steps was reached")]
    Steps,
    /// A temporal formula cannot be checked. The verdict's [notes](crate::Verdict::notes) say why.
    #[error("the formula is refused")]
    Formula,
}

impl Limit {
    /// The same, as every long job of these crates says it. There is none for a fault of the
    /// model, which no higher limit would mend.
    pub fn stop_reason(self) -> Option<StopReason> {
        match self {
            Self::States => Some(StopReason::StateLimit),
            Self::Memory => Some(StopReason::MemoryLimit),
            Self::Steps => Some(StopReason::WorkLimit),
            Self::Time => Some(StopReason::TimeLimit),
            Self::Cancelled => Some(StopReason::Cancelled),
            _ => None,
        }
    }

    /// What a `StopCondition` reported: it knows only the clock and the cancel flag.
    pub(crate) fn interrupted(reason: StopReason) -> Self {
        match reason {
            StopReason::Cancelled => Self::Cancelled,
            _ => Self::Time,
        }
    }
}

/// How far a search has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Progress {
    pub(crate) states: usize,
    pub(crate) expanded: usize,
    pub(crate) transitions: u64,
    pub(crate) memory: usize,
    /// An inspector's marks, once a search is complete.
    pub(crate) marks: u64,
}

impl Progress {
    /// The states found.
    pub fn states(&self) -> usize {
        self.states
    }

    /// The states whose events have been tried. The search ends when this reaches `states`.
    pub fn expanded(&self) -> usize {
        self.expanded
    }

    /// The steps taken.
    pub fn transitions(&self) -> u64 {
        self.transitions
    }

    /// The bytes held.
    pub fn memory(&self) -> usize {
        self.memory
    }
}

/// States are numbered in 32 bits, with a few values kept as marks.
pub(crate) const MOST_STATES: usize = u32::MAX as usize - 2;

#[derive(Clone)]
pub(crate) struct Limits<'a> {
    pub max_states: usize,
    pub max_memory: usize,
    pub control: Control<'a, Progress>,
}

impl Default for Limits<'_> {
    fn default() -> Self {
        Self {
            max_states: MOST_STATES,
            max_memory: usize::try_from(4u64 << 30).unwrap_or(1 << 30),
            control: Control::default(),
        }
    }
}

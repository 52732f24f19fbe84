//! What a search reports, while it runs and when it ends.

use fsm_core::StopReason;

use crate::tree::Tree;

/// How a search ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[doc(alias("Status", "Termination"))]
pub enum Verdict {
    /// The strategy is proven to have the least total.
    Optimal,
    /// It is proven that no strategy wins every game within the allowed number of guesses.
    Impossible,
    /// The time limit passed before a proof was complete.
    TimedOut,
    /// The search was cancelled before a proof was complete.
    Cancelled,
}

/// The result of a search. As in a [`Tree`], totals include the clues.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
#[doc(alias("Report", "Solution"))]
pub struct Outcome {
    pub(super) verdict: Verdict,
    pub(super) tree: Option<Tree>,
    pub(super) lower_bound: Option<u64>,
}

impl Outcome {
    /// How the search ended.
    pub fn verdict(&self) -> Verdict {
        self.verdict
    }

    /// Whether the search reached its end: [`Verdict::Optimal`] or [`Verdict::Impossible`].
    pub fn is_proven(&self) -> bool {
        self.stop_reason().is_none()
    }

    /// Why the search was stopped, unless it [`is_proven`](Self::is_proven).
    pub fn stop_reason(&self) -> Option<StopReason> {
        match self.verdict {
            Verdict::Optimal | Verdict::Impossible => None,
            Verdict::TimedOut => Some(StopReason::TimeLimit),
            Verdict::Cancelled => Some(StopReason::Cancelled),
        }
    }

    /// The best strategy found.
    ///
    /// There is none if the verdict is [`Verdict::Impossible`]. A search that was stopped has none
    /// if it had not yet found one within the depth limit, or if the board is so large that the
    /// time did not suffice for a first greedy tree.
    pub fn tree(&self) -> Option<&Tree> {
        self.tree.as_ref()
    }

    /// As [`tree`](Self::tree), by value.
    pub fn into_tree(self) -> Option<Tree> {
        self.tree
    }

    /// A total that no strategy can go below. It is `None` only with [`Verdict::Impossible`].
    pub fn lower_bound(&self) -> Option<u64> {
        self.lower_bound
    }
}

/// The two bounds between which the least total lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    pub(super) lower_bound: u64,
    pub(super) best: Option<u64>,
}

impl Progress {
    /// A total that no strategy can go below. It never falls.
    pub fn lower_bound(&self) -> u64 {
        self.lower_bound
    }

    /// The total of the best strategy so far, once there is one. It never rises.
    pub fn best(&self) -> Option<u64> {
        self.best
    }
}

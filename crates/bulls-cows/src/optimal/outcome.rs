//! What a search reports, while it runs and when it ends.

use fsm_core::StopReason;

use crate::duel::{Duel, Fraction};
use crate::tree::Tree;

/// How a search ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[doc(alias("Status", "Termination"))]
pub enum Verdict {
    /// The strategy is proven to have the least total, or to be the best reply or the strongest
    /// strategy if that was sought.
    Optimal,
    /// It is proven that no strategy wins every game within the allowed number of guesses.
    Impossible,
    /// The time limit passed before a proof was complete.
    TimedOut,
    /// The search was cancelled before a proof was complete.
    Cancelled,
    /// The search for the [`strongest`](super::Optimizer::strongest) strategy ran in a circle: each
    /// that it tried has a reply that beats it. That does not prove that all others have.
    NoneFound,
}

/// The result of a search. As in a [`Tree`], totals include the clues.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
#[doc(alias("Report", "Solution"))]
pub struct Outcome {
    pub(super) verdict: Verdict,
    pub(super) tree: Option<Tree>,
    pub(super) lower_bound: Option<u64>,
    pub(super) duel: Option<Duel>,
    pub(super) score_bound: Option<Fraction>,
}

impl Outcome {
    /// How the search ended.
    pub fn verdict(&self) -> Verdict {
        self.verdict
    }

    /// Whether the search reached its end: [`Verdict::Optimal`] or [`Verdict::Impossible`].
    pub fn is_proven(&self) -> bool {
        matches!(self.verdict, Verdict::Optimal | Verdict::Impossible)
    }

    /// Why the search was stopped, if it was.
    pub fn stop_reason(&self) -> Option<StopReason> {
        match self.verdict {
            Verdict::Optimal | Verdict::Impossible | Verdict::NoneFound => None,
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
    ///
    /// With weights it bounds the [`weighted_total`](Tree::weighted_total). A search for a duel
    /// heeds no weights, and does not try to raise this bound.
    pub fn lower_bound(&self) -> Option<u64> {
        self.lower_bound
    }

    /// The chances of the strategy found: against the opponent given to
    /// [`against`](super::Optimizer::against), or against its own best reply after a search for the
    /// [`strongest`](super::Optimizer::strongest) that was not stopped.
    pub fn duel(&self) -> Option<Duel> {
        self.duel
    }

    /// A score that no strategy passes [`against`](super::Optimizer::against) the opponent.
    pub fn score_bound(&self) -> Option<Fraction> {
        self.score_bound
    }
}

/// The two bounds between which the least total lies. With weights, both are
/// [weighted totals](Tree::weighted_total).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    pub(super) lower_bound: u64,
    pub(super) best: Option<u64>,
    pub(super) scores: Option<(Fraction, Fraction)>,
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

    /// In a search for a duel: the score of the best reply so far. A search for the strongest
    /// strategy starts afresh for each strategy that it tries.
    pub fn score(&self) -> Option<Fraction> {
        self.scores.map(|(best, _)| best)
    }

    /// Whenever there is a [`score`](Self::score): one that no reply passes.
    pub fn score_bound(&self) -> Option<Fraction> {
        self.scores.map(|(_, bound)| bound)
    }
}

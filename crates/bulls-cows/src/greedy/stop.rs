//! A stop condition that remembers having fired.

use std::sync::OnceLock;

use fsm_core::StopReason;
use fsm_core::support::StopCondition;

/// Stays stopped even if the caller clears the cancel flag, so that a tree which was cut short is
/// never taken for a complete one. The default never stops.
#[derive(Default)]
pub(super) struct LatchedStop<'a> {
    condition: StopCondition<'a>,
    reason: OnceLock<StopReason>,
}

impl<'a> LatchedStop<'a> {
    pub fn new(condition: StopCondition<'a>) -> Self {
        Self {
            condition,
            reason: OnceLock::new(),
        }
    }

    #[inline]
    pub fn is_stopped(&self) -> bool {
        if let Some(reason) = self.condition.reason() {
            self.reason.get_or_init(|| reason);
        }
        self.reason.get().is_some()
    }

    /// Why some work was cut short, if any was.
    pub fn reason(&self) -> Option<StopReason> {
        self.reason.get().copied()
    }
}

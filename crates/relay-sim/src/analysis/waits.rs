//! The waits in the scripts that searches write.

use std::time::Duration;

use crate::syntax::Step;

/// Waits are rounded up to this where it changes nothing.
pub(super) const ROUND: Duration = Duration::from_millis(100);

pub(super) fn waiting(time: Duration) -> impl Iterator<Item = Step> {
    (!time.is_zero()).then_some(Step::Wait(time)).into_iter()
}

pub(super) fn round_up(time: Duration) -> Duration {
    let rounds = time.as_nanos() / ROUND.as_nanos() + 1;
    Duration::from_millis((rounds * ROUND.as_millis()) as u64)
}

/// A time between two instants, in whole milliseconds if there is room.
pub(super) fn between(now: Duration, due: Duration) -> Duration {
    let middle = (now + due) / 2;
    let whole = Duration::from_millis(middle.as_millis() as u64);
    if whole > now { whole } else { middle }
}

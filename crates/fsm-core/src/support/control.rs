//! The time limit, the cancel flag and the progress reports of a long job.

use core::cell::Cell;
use core::fmt;
use core::sync::atomic::{AtomicBool, Ordering};
use core::time::Duration;
use std::sync::Arc;
use std::time::Instant;

use crate::StopReason;

type Listener<'a, P> = Arc<dyn Fn(&P) + Send + Sync + 'a>;

/// What the caller of a job has set. `P` is the job's report of its progress.
pub struct Control<'a, P = ()> {
    /// How long each run of the job may take.
    pub time_limit: Option<Duration>,
    /// The job stops once this is set.
    pub cancel: Option<&'a AtomicBool>,
    /// Hears of the job's progress, from any thread.
    pub progress: Option<Listener<'a, P>>,
}

impl<'a, P> Control<'a, P> {
    /// Sets the listener for progress.
    pub fn on_progress(&mut self, listener: impl Fn(&P) + Send + Sync + 'a) {
        self.progress = Some(Arc::new(listener));
    }

    /// Tells the listener, if there is one.
    pub fn report(&self, progress: &P) {
        if let Some(listener) = &self.progress {
            listener(progress);
        }
    }

    /// Starts the clock for one run of the job.
    pub fn start(&self) -> StopCondition<'a> {
        StopCondition::new(self.time_limit, self.cancel)
    }
}

impl<P> Default for Control<'_, P> {
    fn default() -> Self {
        Self {
            time_limit: None,
            cancel: None,
            progress: None,
        }
    }
}

impl<P> Clone for Control<'_, P> {
    fn clone(&self) -> Self {
        Self {
            progress: self.progress.clone(),
            ..*self
        }
    }
}

impl<P> fmt::Debug for Control<'_, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Control")
            .field("time_limit", &self.time_limit)
            .field("cancel", &self.cancel)
            .finish_non_exhaustive()
    }
}

/// A deadline and a cancel flag. The default never stops.
///
/// The clock is read only if there is a time limit, since `wasm32-unknown-unknown` has none.
#[derive(Clone, Copy, Debug, Default)]
pub struct StopCondition<'a> {
    deadline: Option<Instant>,
    cancel: Option<&'a AtomicBool>,
}

impl<'a> StopCondition<'a> {
    /// Counts `time_limit` from this moment. A limit too long for the clock is no limit.
    pub fn new(time_limit: Option<Duration>, cancel: Option<&'a AtomicBool>) -> Self {
        Self {
            deadline: time_limit.and_then(|limit| Instant::now().checked_add(limit)),
            cancel,
        }
    }

    /// What is left of the time limit, if there is one.
    pub fn time_left(&self) -> Option<Duration> {
        self.deadline
            .map(|deadline| deadline.saturating_duration_since(Instant::now()))
    }

    /// Why the job must stop, if it must.
    #[inline]
    pub fn reason(&self) -> Option<StopReason> {
        if self.cancel.is_some_and(|flag| flag.load(Ordering::Relaxed)) {
            return Some(StopReason::Cancelled);
        }
        let late = self.deadline.is_some_and(|end| Instant::now() >= end);
        late.then_some(StopReason::TimeLimit)
    }

    /// [`reason`](Self::reason), for use with `?`.
    ///
    /// # Errors
    ///
    /// If the job must stop.
    #[inline]
    pub fn check(&self) -> Result<(), StopReason> {
        self.reason().map_or(Ok(()), Err)
    }
}

/// Polls a [`StopCondition`] from an inner loop: at the first call, and then after each
/// `interval` units of work.
#[derive(Clone, Debug)]
pub struct Meter<'a> {
    stop: StopCondition<'a>,
    interval: usize,
    unpolled: Cell<usize>,
}

impl<'a> Meter<'a> {
    /// A meter for one thread.
    pub fn new(stop: StopCondition<'a>, interval: usize) -> Self {
        Self {
            stop,
            interval,
            unpolled: Cell::new(interval),
        }
    }

    /// Counts `work` units.
    ///
    /// # Errors
    ///
    /// If a poll was due and the job must stop. Every later call then polls too.
    #[inline]
    pub fn spend(&self, work: usize) -> Result<(), StopReason> {
        let unpolled = self.unpolled.get().saturating_add(work);
        self.unpolled.set(unpolled);
        if unpolled >= self.interval {
            self.stop.check()?;
            self.unpolled.set(0);
        }
        Ok(())
    }
}

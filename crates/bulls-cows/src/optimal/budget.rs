//! Counts the work of all threads, so that a search can be interrupted after a given amount.
//!
//! The proof divides its time between the upper and the lower bound by this count, which needs no
//! clock. The caller's stop condition is polled at the same points.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use fsm_core::support::StopCondition;

/// Work is counted in rough nanoseconds, and each thread reports after this much.
const INTERVAL: usize = 100_000;

/// The search must unwind. Whatever it has stored is still true.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stopped;

pub(super) struct Budget<'a> {
    pub stop: StopCondition<'a>,
    work: AtomicU64,
    /// The count at which the current time slice ends.
    slice_ends: AtomicU64,
}

impl<'a> Budget<'a> {
    pub fn new(stop: StopCondition<'a>) -> Self {
        Self {
            stop,
            work: AtomicU64::new(0),
            slice_ends: AtomicU64::new(u64::MAX),
        }
    }

    pub fn work(&self) -> u64 {
        self.work.load(Relaxed)
    }

    /// Stops all threads after `work` more units. `None` lifts the limit.
    pub fn set_slice(&self, work: Option<u64>) {
        let end = work.map_or(u64::MAX, |work| self.work() + work);
        self.slice_ends.store(end, Relaxed);
    }

    pub fn meter(&self) -> WorkMeter<'_> {
        WorkMeter {
            budget: self,
            unreported: 0,
        }
    }
}

/// One thread's work that is not yet added to the [`Budget`].
pub(super) struct WorkMeter<'a> {
    budget: &'a Budget<'a>,
    unreported: usize,
}

impl WorkMeter<'_> {
    #[inline]
    pub fn spend(&mut self, work: usize) -> Result<(), Stopped> {
        self.unreported += work;
        if self.unreported < INTERVAL {
            return Ok(());
        }
        self.report()
    }

    #[cold]
    pub fn report(&mut self) -> Result<(), Stopped> {
        let work = std::mem::take(&mut self.unreported) as u64;
        let total = self.budget.work.fetch_add(work, Relaxed) + work;
        if total > self.budget.slice_ends.load(Relaxed) || self.budget.stop.reason().is_some() {
            return Err(Stopped);
        }
        Ok(())
    }
}

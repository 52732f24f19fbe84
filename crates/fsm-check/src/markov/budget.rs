//! The checker's limits, as the solvers poll them.

use fsm_core::support::{Meter, StopCondition};

use crate::limits::Limit;

/// Units of work between two looks at the clock. A unit is about one edge.
const POLL: usize = 1 << 16;

/// The time, the cancel flag and the memory left for one question.
#[derive(Debug)]
pub(super) struct Budget<'a> {
    meter: Meter<'a>,
    memory: usize,
}

impl<'a> Budget<'a> {
    pub fn new(stop: StopCondition<'a>, memory: usize) -> Self {
        Self {
            meter: Meter::new(stop, POLL),
            memory,
        }
    }

    #[inline]
    pub fn spend(&self, work: usize) -> Result<(), Limit> {
        self.meter.spend(work).map_err(Limit::interrupted)
    }

    /// Whether working storage of this size is allowed.
    pub fn hold(&self, bytes: usize) -> Result<(), Limit> {
        (bytes <= self.memory).then_some(()).ok_or(Limit::Memory)
    }
}

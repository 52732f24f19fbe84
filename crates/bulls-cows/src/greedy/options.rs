//! The settings of a [`Solver`](super::Solver), as the search reads them.

use std::sync::Arc;
use std::time::Duration;

use super::Strategy;
use crate::kernel::Backend;
use crate::rules::{Code, Partition};

type Measure<'a> = dyn Fn(&Partition) -> f64 + Send + Sync + 'a;

#[derive(Clone)]
pub(super) struct Options<'a> {
    pub strategy: Strategy,
    pub measure: Option<Arc<Measure<'a>>>,
    pub candidates_only: bool,
    pub opening: Option<Code>,
    pub backend: Backend,
    pub seed: u64,
    pub max_pairs: u64,
    pub move_time: Option<Duration>,
}

impl Options<'_> {
    /// What is maximised. NaN becomes −∞ and −0 becomes 0, so that merits are totally ordered.
    pub fn merit(&self, partition: &Partition) -> f64 {
        match &self.measure {
            Some(measure) => measure(partition).max(f64::NEG_INFINITY) + 0.0,
            None => self.strategy.merit(partition),
        }
    }
}

//! Runs under a warden: one with its journals, many with their statistics, and the tuning of plans.

mod journal;
mod run;
mod simulation;
pub(crate) mod skipping;
mod statistics;
mod threads;
mod tuner;
mod warden;

#[cfg(feature = "draw")]
pub(crate) use journal::TypedRecord;
pub use journal::{AnyRecord, Record};
pub use run::{Outcome, Run};
pub use simulation::{AnySimulation, Progress, Simulation};
pub use statistics::Statistics;
pub use tuner::{Tuned, Tuner};
pub use warden::Warden;

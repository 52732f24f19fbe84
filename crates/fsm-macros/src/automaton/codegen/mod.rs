//! Writes the types, the step function and the graph.

mod actions;
pub mod chart;
mod describe;
pub mod flat;
pub mod layout;
pub mod step;

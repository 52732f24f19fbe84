//! Questions about a circuit: why a part is on now, and what can go wrong in any run.

mod dijkstra;
#[cfg(feature = "check")]
pub mod verify;
mod why;

pub use why::Why;

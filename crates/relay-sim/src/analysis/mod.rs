//! Questions about a circuit: why a part is on now, and what can go wrong in any run.

#[cfg(feature = "draw")]
mod biconnected;
mod dijkstra;
#[cfg(feature = "prove")]
pub mod prove;
#[cfg(feature = "check")]
pub mod verify;
#[cfg(feature = "check")]
mod waits;
mod why;

pub use why::Why;
#[cfg(feature = "draw")]
pub(crate) use {
    biconnected::biconnected_components,
    dijkstra::shortest_paths,
    why::{Probe, Vicinities},
};

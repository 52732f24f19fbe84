//! Writes circuits and traces for other programs and for people.

#[cfg(feature = "prove")]
mod aiger;
mod chart;
#[cfg(all(feature = "draw", feature = "prove"))]
mod conflicts;
#[cfg(feature = "draw")]
pub(crate) mod page;
#[cfg(feature = "draw")]
mod schematic;
mod spice;
mod ties;
mod vcd;

#[cfg(feature = "prove")]
pub use aiger::Aiger;
pub use chart::Chart;
pub use spice::Spice;
#[cfg(feature = "draw")]
pub use {page::Replay, schematic::Schematic};

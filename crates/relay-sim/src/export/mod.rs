//! Writes circuits and traces for other programs and for people.

mod chart;
#[cfg(feature = "draw")]
pub(crate) mod page;
#[cfg(feature = "draw")]
mod schematic;
mod spice;
mod ties;
mod vcd;

pub use chart::Chart;
pub use spice::Spice;
#[cfg(feature = "draw")]
pub use {page::Replay, schematic::Schematic};

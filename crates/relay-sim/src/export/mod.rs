//! Writes circuits and traces for other programs and for people.

mod chart;
#[cfg(feature = "draw")]
pub(crate) mod page;
mod spice;
mod ties;
mod vcd;

pub use chart::Chart;
pub use spice::Spice;

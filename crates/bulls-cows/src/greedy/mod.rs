//! The greedy solver: at each position it plays the guess whose partition is best by a measure.
//!
//! [`Solver`] is a facade over [`moves`] (one move, or a ranking) and [`grow`] (a whole tree). Both
//! call [`pick`], which finds the best guess by the branch and bound of [`bounded`] or [`small`]. [`timed`] fits
//! a move into a time limit.

mod best;
mod bounded;
mod byte_scale;
mod choice;
mod cost;
mod grow;
mod list;
mod moves;
mod options;
mod pick;
mod search;
mod shortlist;
mod small;
mod solver;
mod stop;
mod strategy;
mod timed;

pub use choice::{Choice, Progress, Sample, Turn};
pub(crate) use cost::GUESS;
pub(crate) use shortlist::{Forecast, ShortlistScratch, Shortlister};
pub use solver::Solver;
pub use strategy::Strategy;
pub(crate) use strategy::TOLERANCE;

//! Finds the voltages in one block, and how they change until a contact moves.
//!
//! With its contacts, its supplies' signs and its diodes fixed (a *setting*), a block is linear.
//! Its [`Model`](model::Model) gives every voltage as a constant plus decaying exponentials, for any
//! charges on the capacitors. So time is never stepped, and a model can be kept and used again.

mod cache;
mod clusters;
mod diodes;
mod dynamic;
mod exponential_sum;
mod interior_point;
mod mesh;
mod model;
mod modes;
mod sense;
mod shape;
mod transient;

pub(crate) use cache::Budget;
pub(crate) use clusters::Clusters;
pub(crate) use dynamic::{DEEPEST_RAIL, DynamicPartition};
pub(crate) use exponential_sum::ExponentialSum;
pub(crate) use sense::{Drive, Sense};
pub(crate) use shape::{Branch, Law, Shape, set_bit};
pub(crate) use transient::Transient;

/// Voltages this close, relative to their size, count as equal.
const TOLERANCE: f64 = 1e-9;
/// What is this small, relative to its kind, is rounding error.
const NOISE: f64 = 1e-12;

/// A branch on a path, and whether the path passes it from its first end to its second.
type Hop = (u32, bool);

#[derive(Clone, Debug)]
pub(crate) enum Unsolved {
    /// The loop, in the direction of its current.
    Short(Vec<Hop>),
    TooLarge(&'static str),
}

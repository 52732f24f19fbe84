//! Fast scoring, and the use of the processor's vectors and threads.
//!
//! | Scorer | Gives | Used by |
//! |---|---|---|
//! | [`pair`] | one reply | the greedy solver, to split a set and on very small sets |
//! | [`sliced`] | the sizes of the parts for many guesses, and no single reply | the greedy solver |
//! | [`matrix`] | every reply of many secrets to many guesses | the exact search |
//! | [`rows`] | the replies of many secrets to one guess, in a game with a list | both |
//!
//! Tests hold each to [`Code::score`](crate::rules::Code::score), which defines the reply.

pub(crate) mod backend;
pub(crate) mod matrix;
mod pair;
pub(crate) mod rows;
mod sliced;
mod sort;
pub(crate) mod threads;

pub use backend::Backend;
pub(crate) use backend::dispatch;
pub(crate) use pair::{Entry, Packer};
pub(crate) use sliced::{
    ABREAST, BATCH, ByteCosts, Class, ClassSizes, Counter, FEW, Families, Family, Ranker, Slices,
    Trial, count_equal, for_each_partition, ones, widen,
};
pub(crate) use sort::sort_by_number;

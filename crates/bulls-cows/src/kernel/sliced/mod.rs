//! The bit-sliced kernel: the partitions of many guesses over many candidates.
//!
//! A reply is two sums, the shared symbols and the bulls. The first depends only on the symbols of
//! the two codes, not on their order. So guesses and candidates alike are grouped into *families*,
//! the arrangements of one bag of symbols. For one family of guesses, the candidates fall into
//! *classes* by the number of shared symbols, and within a class only bulls are left to count.
//!
//! Bulls are counted bit-sliced, with a guess in each byte of a vector and a candidate in each bit
//! of the byte. [`bulls`] has a worked example. Sets too small to fill the bytes go to [`few`].

mod bulls;
mod count;
mod families;
mod few;
mod incidence;
mod members;
mod slices;

pub(crate) use count::{BATCH, Counter, for_each_partition, widen};
pub(crate) use families::{Families, Family, ones};
pub(crate) use few::{ABREAST, ByteCosts, Class, FEW, Ranker, Trial, count_equal};
pub(crate) use incidence::ClassSizes;
pub(crate) use slices::Slices;

/// The lanes of the widest vector. Rows of bytes are padded so that a load never runs off the end.
const WIDEST: usize = 64;

/// The number of places that the kernel is compiled for. Those past the code's length are blank.
fn padded(length: usize) -> usize {
    match length {
        ..=4 => 4,
        5 | 6 => length,
        _ => length.next_multiple_of(2),
    }
}

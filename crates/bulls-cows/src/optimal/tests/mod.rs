//! Compares the search's bounds and tables with plain versions of them.
//!
//! Whole searches are compared in `tests/`.

mod against_plain;
mod anytime;
mod boards;
mod pieces;
mod plain;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use self::boards::boards;
use super::bounds::{NEVER, SearchLimits};
use crate::rules::{Board, Code, Reply};

const UNLIMITED: u32 = SearchLimits::UNLIMITED;

fn config(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(8),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

/// A board, and up to `most` of its codes in order.
fn sets(codes: usize, most: usize) -> impl Strategy<Value = (Board, Vec<Code>)> {
    boards(codes, 12).prop_flat_map(move |board| {
        let codes: Vec<Code> = board.codes().collect();
        let sizes = 1..=most.min(codes.len());
        (Just(board), proptest::sample::subsequence(codes, sizes))
    })
}

//! Compares the search's bounds and tables with plain versions of them.
//!
//! Whole searches are compared in `tests/`, so that this binary need not compile the greedy solver.

mod against_plain;
mod pieces;
mod plain;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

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

fn board(length: usize, symbols: usize, repeats: bool, leading_zero: bool) -> Option<Board> {
    let builder = Board::builder().length(length).symbols(symbols);
    builder
        .repeats(repeats)
        .leading_zero(leading_zero)
        .build()
        .ok()
}

/// Any board of at most `codes` codes.
fn boards(codes: usize) -> impl Strategy<Value = Board> {
    let mut all = Vec::new();
    for length in 1..=Board::MAX_LENGTH {
        for symbols in 1..=12 {
            for switches in 0..4 {
                all.extend(board(length, symbols, switches & 1 == 1, switches & 2 == 2));
            }
        }
    }
    // Boards of one place or one symbol are many and dull.
    all.retain(|b| {
        b.code_count() <= codes && (b.length().min(b.symbols()) > 1 || b.length() + b.symbols() < 7)
    });
    proptest::sample::select(all)
}

/// A board, and up to `most` of its codes in order.
fn sets(codes: usize, most: usize) -> impl Strategy<Value = (Board, Vec<Code>)> {
    boards(codes).prop_flat_map(move |board| {
        let codes: Vec<Code> = board.codes().collect();
        let sizes = 1..=most.min(codes.len());
        (Just(board), proptest::sample::subsequence(codes, sizes))
    })
}

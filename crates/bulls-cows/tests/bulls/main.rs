//! The crate through its public API.

#[path = "../../src/optimal/tests/boards.rs"]
mod boards;
mod game;
mod lists;
mod optimal;
mod solver;

use bulls_cows::Board;
use proptest::test_runner::{Config, RngSeed};

fn seeded(seed: u64, cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(seed),
        failure_persistence: None,
        ..Config::default()
    }
}

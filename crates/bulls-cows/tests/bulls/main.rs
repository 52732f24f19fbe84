//! The crate through its public API.

mod game;
mod lists;
mod optimal;
mod solver;

use proptest::test_runner::{Config, RngSeed};

fn seeded(seed: u64, cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(seed),
        failure_persistence: None,
        ..Config::default()
    }
}

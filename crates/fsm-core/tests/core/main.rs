//! `fsm-core` as its users meet it.

mod declaration;
mod journal_values;
mod journals;
mod running;
mod sampling;
mod statechart;
mod superstates;
mod support;

use proptest::test_runner::{Config, RngSeed};

fn seeded(seed: u64) -> Config {
    Config {
        rng_seed: RngSeed::Fixed(seed),
        failure_persistence: None,
        ..Config::default()
    }
}

#[test]
fn each_compile_error_points_at_the_users_line() {
    trybuild::TestCases::new().compile_fail("tests/refused/*.rs");
}

mod tools {
    #[test]
    #[ignore = "the compiler words these errors itself, so this needs the toolchain that CI pins"]
    fn the_compilers_own_errors_point_at_the_users_line() {
        trybuild::TestCases::new().compile_fail("tests/refused/by_rustc/*.rs");
    }
}

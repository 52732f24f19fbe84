//! `fsm-system` as its users meet it.

#![expect(dead_code, reason = "the examples are here for their models")]

mod examples;
mod faults;
mod generated;
mod linearizability;
mod mistakes;
mod pictures;
mod plain_twin;
#[cfg(unix)]
mod processes;
mod random;
mod reduction;
mod references;
mod running;
mod runs;
mod toy;
#[rustfmt::skip]
mod tutorial;

#[path = "../../examples/paxos/main.rs"]
mod paxos;
#[path = "../../examples/qos2/main.rs"]
mod qos2;
#[path = "../../examples/raft/main.rs"]
mod raft;
#[path = "../../examples/ring.rs"]
mod ring;
#[path = "../../examples/warden.rs"]
mod warden;

fn seeded(cases: u32) -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        cases,
        rng_seed: proptest::test_runner::RngSeed::Fixed(5),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..Default::default()
    }
}

/// The first line of a verdict.
fn headline(verdict: &impl ToString) -> String {
    verdict.to_string().lines().next().unwrap().to_owned()
}

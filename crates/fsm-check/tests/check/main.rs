//! `fsm-check` as its users meet it.

mod crowd;
mod evidence;
mod graph;
mod limits;
mod markov;
mod mistakes;
mod oracle;
mod packing;
mod random;
mod reports;
mod symmetry;

/// Each example asserts its own figures.
macro_rules! examples {
    ($($name:ident $path:literal),*) => {
        $(#[path = $path] mod $name;)*

        mod reference_models {
            $(#[test] fn $name() { crate::$name::main(); })*
        }
    };
}

examples!(
    peterson "../../examples/peterson.rs",
    player "../../examples/player/main.rs",
    philosophers "../../examples/philosophers.rs",
    starvation "../../examples/starvation.rs",
    two_phase_commit "../../examples/two_phase_commit.rs"
);

#[path = "../../examples/lift/main.rs"]
mod lift;

#[test]
fn the_lift_is_mended_proved_and_measured() {
    lift::main().unwrap();
}

/// Does `work` on one thread and on two, and requires the same result.
#[cfg(feature = "parallel")]
fn on_any_threads<T: PartialEq + std::fmt::Debug + Send>(work: impl Fn() -> T + Sync) -> T {
    use rayon::{ThreadPool, ThreadPoolBuilder};
    static POOLS: std::sync::LazyLock<[ThreadPool; 2]> = std::sync::LazyLock::new(|| {
        [1, 2].map(|threads| {
            ThreadPoolBuilder::new()
                .num_threads(threads)
                .build()
                .unwrap()
        })
    });
    let [one, two] = [0, 1].map(|pool| POOLS[pool].install(&work));
    assert_eq!(one, two, "the number of threads changed the result");
    one
}

#[cfg(not(feature = "parallel"))]
fn on_any_threads<T>(work: impl Fn() -> T) -> T {
    work()
}

fn seeded(cases: u32) -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        cases,
        rng_seed: proptest::test_runner::RngSeed::Fixed(5),
        failure_persistence: None,
        ..Default::default()
    }
}

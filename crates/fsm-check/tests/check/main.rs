//! `fsm-check` as its users meet it.

mod crowd;
mod evidence;
mod graph;
mod hunt;
mod limits;
mod ltl;
mod markov;
mod mistakes;
mod oracle;
mod packing;
mod random;
mod reports;
mod rules;
mod sharing;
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
#[path = "../../examples/sliding_window.rs"]
mod sliding_window;

#[test]
fn the_lift_is_mended_proved_and_measured() {
    lift::main().unwrap();
}

/// Does `work` on 1, 2, 3, 8 and 32 threads, and requires the same result. Only a model with
/// hundreds of states in its queue uses them.
#[cfg(feature = "parallel")]
fn on_any_threads<T: PartialEq + std::fmt::Debug + Send>(work: impl Fn() -> T + Sync) -> T {
    let result = std::sync::Mutex::new(None);
    on_each_pool(&|threads| {
        let (own, mut first) = (work(), result.lock().unwrap());
        match &*first {
            Some(first) => assert_eq!(own, *first, "{threads} threads changed the result"),
            None => *first = Some(own),
        }
    });
    result.into_inner().unwrap().unwrap()
}

#[cfg(feature = "parallel")]
fn on_each_pool(work: &(dyn Fn(usize) + Sync)) {
    for threads in [1, 2, 3, 8, 32] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        pool.unwrap().install(|| work(threads));
    }
}

#[cfg(not(feature = "parallel"))]
fn on_any_threads<T>(work: impl Fn() -> T) -> T {
    work()
}

thread_local! {
    static IN_FULL: std::cell::Cell<bool> = const { std::cell::Cell::new(false) };
}

/// For the modules named `large`: runs tests with all their cases.
fn in_full(tests: &[fn()]) {
    IN_FULL.set(true);
    tests.iter().for_each(|test| test());
}

/// The first sixth of `cases`, or all of them under [`in_full`].
fn cases(cases: u32) -> u32 {
    if IN_FULL.get() {
        cases
    } else {
        cases.div_ceil(6)
    }
}

fn seeded(in_full: u32) -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        cases: cases(in_full),
        rng_seed: proptest::test_runner::RngSeed::Fixed(5),
        failure_persistence: None,
        max_shrink_iters: 200,
        ..Default::default()
    }
}

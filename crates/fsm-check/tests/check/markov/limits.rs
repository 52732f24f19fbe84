//! Limits, refusals and great sizes.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use fsm_check::markov::Error;
use fsm_check::{Checker, Limit};

use super::assert_holds;
use super::rule::{Jump, model};

fn endless() -> Checker<'static, Jump> {
    model(|at| vec![vec![(at + 1, 1), (0, 1)]])
}

#[test]
fn an_unbounded_model_stops_at_each_limit() {
    let cancelled = AtomicBool::new(true);
    for (checker, limit) in [
        (endless().max_states(1_000), Limit::States),
        (endless().max_memory(1 << 20), Limit::Memory),
        (endless().time_limit(Duration::from_millis(5)), Limit::Time),
        (endless().cancel_on(&cancelled), Limit::Cancelled),
    ] {
        let error = checker.until(|_| false).chain().unwrap_err();
        assert_eq!(error.limit(), Some(limit));
        assert!(error.is_limit() && error.to_string().starts_with("not decided: "));
        let error = checker.until(|_| false).decisions().unwrap_err();
        assert_eq!(error.limit(), Some(limit));
    }
}

#[test]
fn every_solver_heeds_the_cancel_flag() {
    let flag = AtomicBool::new(false);
    let checker = endless().cancel_on(&flag);
    let chain = checker.until(|&at| at == 5).chain().unwrap();
    let decisions = checker.until(|&at| at == 5).decisions().unwrap();
    let mut steps = chain.distribution();
    flag.store(true, Ordering::Relaxed);
    let errors = [
        chain.probability().err(),
        chain.expected_steps().err(),
        chain.steps_variance().err(),
        steps.within(10).err(),
        steps.quantile(0.5).err(),
        decisions.least().is_almost_sure().err(),
        decisions.greatest().expected_steps().err(),
        #[cfg(feature = "exact")]
        chain.exact_expected_steps().err(),
        #[cfg(feature = "exact")]
        chain.exact_within(10).err(),
    ];
    for error in errors {
        assert_eq!(error.unwrap().limit(), Some(Limit::Cancelled));
    }
    flag.store(false, Ordering::Relaxed);
    assert_holds(steps.within(5).unwrap(), 1.0 / 32.0, 1e-12);
}

#[test]
fn a_distribution_without_end_stops_at_a_limit() {
    let chain = endless()
        .max_memory(1 << 22)
        .until(|&at| at == 60)
        .chain()
        .unwrap();
    let error = chain.distribution().quantile(0.5).unwrap_err();
    assert_eq!(error.limit(), Some(Limit::Memory));
}

#[cfg(feature = "exact")]
#[test]
fn fractions_on_a_thick_cycle_stop_at_the_time_limit() {
    let hop = |at: i64, k: i64| ((at * (2 * k + 3) + k) % 2_003, (1 + (at + k) % 97) as u64);
    let checker = model(move |at| vec![(0..5).map(|k| hop(at, k)).collect()]);
    let checker = checker.time_limit(Duration::from_millis(500));
    let mean = (checker.until(|&at| at == 77).chain()).and_then(|c| c.exact_expected_steps());
    assert_eq!(mean.unwrap_err().limit(), Some(Limit::Time));
}

#[test]
fn a_free_choice_has_no_single_value() {
    // The model has no end, and the choice is the more useful thing to tell.
    let checker = model(|at| match at {
        3 => vec![vec![(4, 1)], vec![(0, 1)]],
        _ => vec![vec![(at + 1, 1)]],
    });
    let checker = checker.max_states(100);
    let error = checker.until(|_| false).chain().unwrap_err();
    assert!(matches!(error, Error::FreeChoice { step: 3, .. }) && !error.is_limit());
    assert!(error.to_string().contains("free choice after step 3"));
    assert_eq!(checker.until(|_| false).simulate(1).unwrap_err(), error);

    let checker = endless().starts([0, 1]);
    let until = || checker.until(|&at| at == 2);
    assert_eq!(until().chain().unwrap_err(), Error::SeveralStarts);
    assert_eq!(until().simulate(1).unwrap_err(), Error::SeveralStarts);
    let chain = until().choose_at_random().chain().unwrap();
    assert_holds(chain.expected_steps().unwrap(), 5.0, 1e-12);
}

#[test]
fn lotteries_with_no_common_total_are_refused() {
    let checker = model(|_| vec![vec![(1, 1 << 40), (2, 1)], vec![(1, 1 << 40), (2, 3)]]);
    let until = checker.until(|&at| at > 0).choose_at_random();
    assert_eq!(until.chain().unwrap_err(), Error::WeightOverflow);
}

fn assert_a_long_cycle(states: i64) {
    // The last state may go back to the first, so all of them make one deep component.
    let checker = Checker::with_choices(Jump, |_, &at, choices| match at + 1 {
        next if next == states => choices.lottery([(0, 1), (states, 10_000)]),
        next => choices.event(next),
    });
    let solve = || {
        let chain = checker.until(|&at| at == states).chain().unwrap();
        assert!(chain.is_almost_sure());
        chain.expected_steps().unwrap()
    };
    let thread = std::thread::Builder::new().stack_size(256 << 10);
    let mean = std::thread::scope(|scope| thread.spawn_scoped(scope, solve).unwrap().join());
    assert_holds(mean.unwrap(), states as f64 * 1.0001, 1e-6);
}

#[test]
fn a_long_chain_overflows_no_stack() {
    assert_a_long_cycle(50_000);
}

mod large {
    #[test]
    #[ignore = "takes seconds"]
    fn a_chain_of_ten_million_states_overflows_no_stack() {
        super::assert_a_long_cycle(10_000_000);
    }
}

#[test]
fn a_deep_end_component_overflows_no_stack() {
    const STATES: i64 = 200_000;
    let checker = model(|at| match at {
        ..0 => vec![],
        _ if at + 1 == STATES => vec![vec![(0, 1)], vec![(-1, 1), (-2, 3)]],
        _ => vec![vec![(at + 1, 1)]],
    });
    let decisions = checker.until(|&at| at == -1).decisions().unwrap();
    assert_holds(decisions.greatest().probability().unwrap().0, 0.25, 1e-12);
    #[cfg(feature = "exact")]
    assert_eq!(
        decisions
            .greatest()
            .exact_probability()
            .unwrap()
            .0
            .to_string(),
        "1/4"
    );
}

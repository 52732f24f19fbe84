//! Monte Carlo.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use fsm_check::Limit;
use fsm_core::Automaton;

use super::knuth_yao::{Die, Roll, fair_coin};
use super::rule::model;
use crate::on_any_threads;

#[test]
fn a_sample_depends_on_its_seed_and_not_on_threads() {
    let checker = fair_coin();
    let sample = |seed| {
        let until = checker.until(|roll| Die.is_final(roll)).seed(seed);
        until
            .reward(|_, &heads| heads.into())
            .simulate(100_000)
            .unwrap()
    };
    let alone = on_any_threads(|| sample(7));
    assert_ne!(sample(8), alone);
    // A stored seed must give the same runs in every release.
    assert_eq!(alone.histogram().next(), Some((3, 74_982)));

    let tosses = alone.steps().unwrap();
    assert!(tosses.interval(0.999).contains(&(11.0 / 3.0)));
    assert!((tosses.standard_deviation() - 4.0 / 3.0).abs() < 0.03);
    assert!(tosses.to_string().ends_with(" ± 0.0042"), "{tosses}");
    assert!(
        alone
            .reward()
            .unwrap()
            .interval(0.999)
            .contains(&(11.0 / 6.0))
    );
    assert_eq!(
        [0.5, 0.9].map(|share| alone.quantile(share)),
        [Some(3), Some(5)]
    );
    let radius = tosses.interval(0.95).end() - tosses.value();
    assert!((radius / tosses.standard_error() - 1.959_963_985).abs() < 1e-8);
}

#[test]
fn intervals_hold_the_truth_as_often_as_they_say() {
    let checker = fair_coin();
    let (samples, mut probabilities, mut means) = (crate::cases(1_000), 0, 0);
    for seed in 0..samples {
        let until = checker
            .until(|&roll| roll == Roll::Face(6))
            .seed(seed.into());
        let sample = until.simulate(2_000).unwrap();
        let (six, tosses) = (sample.probability().unwrap(), sample.steps().unwrap());
        probabilities += u32::from(six.interval(0.9).contains(&(1.0 / 6.0)));
        means += u32::from(tosses.interval(0.9).contains(&(11.0 / 3.0)));
    }
    let spread = (f64::from(samples) * 0.9 * 0.1).sqrt();
    for hits in [probabilities, means] {
        assert!(
            (f64::from(hits) - 0.9 * f64::from(samples)).abs() <= 3.7 * spread,
            "{hits}"
        );
    }
}

#[test]
fn a_goal_that_was_never_seen_is_not_ruled_out() {
    let sample = fair_coin().until(|_| false).simulate(100).unwrap();
    let interval = sample.probability().unwrap().interval(0.95);
    assert_eq!(*interval.start(), 0.0);
    assert!((interval.end() - 0.036_993).abs() < 1e-6);
    assert_eq!((sample.steps(), sample.quantile(0.5)), (None, None));
    assert_eq!(
        fair_coin()
            .until(|_| true)
            .simulate(0)
            .unwrap()
            .probability(),
        None
    );
}

#[test]
fn runs_that_are_cut_off_widen_the_interval_and_void_the_mean() {
    let checker = fair_coin();
    let until = checker.until(|roll| Die.is_final(roll)).max_steps(3);
    let sample = until.simulate(10_000).unwrap();
    assert_eq!(sample.reached() + sample.cut_off(), 10_000);
    let interval = sample.probability().unwrap().interval(0.999);
    assert!(interval.contains(&0.75) && interval.contains(&1.0) && !interval.contains(&0.7));
    assert_eq!(sample.steps(), None);
}

#[test]
fn a_cancelled_sample_keeps_the_runs_before() {
    let flag = AtomicBool::new(false);
    let checker = (fair_coin().cancel_on(&flag))
        .on_progress(|progress| flag.store(progress.transitions() > 1_000, Ordering::Relaxed));
    let cut = checker
        .until(|r| Die.is_final(r))
        .simulate(u64::MAX)
        .unwrap();
    assert_eq!(cut.limit(), Some(Limit::Cancelled));
    let whole = fair_coin()
        .until(|r| Die.is_final(r))
        .simulate(cut.runs())
        .unwrap();
    assert_eq!(
        (whole.limit(), whole.steps().unwrap()),
        (None, cut.steps().unwrap())
    );
}

#[test]
fn an_endless_run_stops_at_the_time_limit() {
    let checker = model(|at| vec![vec![(at + 1, 1)]]).time_limit(Duration::from_millis(10));
    let sample = checker
        .until(|_| false)
        .max_steps(u64::MAX)
        .simulate(5)
        .unwrap();
    assert_eq!((sample.limit(), sample.runs()), (Some(Limit::Time), 0));
}

#[test]
fn a_panic_in_a_run_reaches_the_caller() {
    let checker = model(|at| {
        assert!(at < 18, "a long streak");
        vec![vec![(at + 1, 1), (-1, 1)]]
    });
    let simulate = || checker.until(|&at| at < 0).simulate(u64::MAX);
    let panic = catch_unwind(AssertUnwindSafe(simulate)).unwrap_err();
    assert_eq!(panic.downcast_ref::<&str>(), Some(&"a long streak"));
}

mod large {
    #[test]
    #[ignore = "takes seconds"]
    fn with_all_cases() {
        crate::in_full(&[super::intervals_hold_the_truth_as_often_as_they_say]);
    }
}

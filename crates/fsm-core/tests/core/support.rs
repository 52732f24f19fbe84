use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use fsm_core::StopReason;
use fsm_core::support::{Histogram, Meter, Moments, StopCondition, and_list, mix, plural};

#[test]
fn a_meter_polls_first_and_then_at_each_interval() {
    let flag = AtomicBool::new(false);
    let stop = StopCondition::new(Some(Duration::MAX), Some(&flag));
    let meter = Meter::new(stop, 10);
    assert_eq!(meter.spend(1), Ok(()));
    flag.store(true, Ordering::Relaxed);
    assert_eq!(meter.spend(9), Ok(()));
    assert_eq!(meter.spend(1), Err(StopReason::Cancelled));
    assert_eq!(meter.spend(0), Err(StopReason::Cancelled));

    let late = StopCondition::new(Some(Duration::ZERO), None);
    assert_eq!(Meter::new(late, 10).spend(0), Err(StopReason::TimeLimit));
}

#[test]
fn a_histogram_and_running_moments_agree() {
    let (mut histogram, mut moments) = (Histogram::default(), Moments::default());
    for value in [2, 4, 4, 4, 5, 5, 7, 9] {
        assert_eq!(moments.standard_error().is_some(), moments.count > 1);
        histogram.add(value);
        moments.add(value as f64);
    }
    for moments in [moments, histogram.moments()] {
        assert!((moments.mean - 5.0).abs() + (moments.squares - 32.0).abs() < 1e-12);
    }
    assert_eq!(histogram.quantile(0.5, 8), Some(4));
    assert_eq!(histogram.quantile(0.9, 10), None);
    assert_eq!(histogram.count_in(4..=5), 5);
}

#[test]
fn the_mixer_is_splitmix64() {
    assert_eq!(mix(0), 0xe220_a839_7b1d_cdaf);
}

#[test]
fn counts_and_lists_read_as_english() {
    assert_eq!([1, 2].map(|n| plural(n, "guess")), ["1 guess", "2 guesses"]);
    assert_eq!([0, 1, 3].map(|n| and_list(0..n)), ["", "0", "0, 1 and 2"]);
}

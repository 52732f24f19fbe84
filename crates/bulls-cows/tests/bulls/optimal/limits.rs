use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use bulls_cows::StopReason;
use bulls_cows::optimal::{Optimizer, Verdict};

use super::{all, play_all};
use crate::solver::on_threads;

#[test]
fn a_search_cancelled_at_any_point_has_a_whole_strategy_and_a_true_bound() {
    let (candidates, mut best) = (all(4, 6, true), u64::MAX);
    for reports in 1.. {
        let (flag, seen) = (AtomicBool::new(false), AtomicUsize::new(0));
        let optimizer = Optimizer::new()
            .cancel_on(&flag)
            .on_progress(|_| flag.store(seen.fetch_add(1, Relaxed) + 1 >= reports, Relaxed));
        let outcome = optimizer.search(&candidates).unwrap();
        let (total, _) = play_all(outcome.tree().unwrap(), &candidates);
        best = best.min(total);
        if outcome.is_proven() {
            assert!(reports > 5 && total == 5625);
            break;
        }
        assert_eq!(outcome.verdict(), Verdict::Cancelled);
        assert_eq!(outcome.stop_reason(), Some(StopReason::Cancelled));
        let lower = outcome.lower_bound().unwrap();
        assert!(lower <= 5625 && 5625 <= total && lower < total);
    }
    assert_eq!(best, 5625);
}

#[test]
fn no_time_at_all_still_gives_a_strategy() {
    let candidates = all(4, 10, false);
    let outcome = Optimizer::new()
        .time_limit(Duration::ZERO)
        .search(&candidates)
        .unwrap();
    assert_eq!(
        (outcome.verdict(), outcome.is_proven()),
        (Verdict::TimedOut, false)
    );
    assert!(play_all(outcome.tree().unwrap(), &candidates).0 > 26274);
    assert!((2 * 5040..26274).contains(&outcome.lower_bound().unwrap()));
}

#[test]
fn a_stopped_search_neither_breaks_the_depth_nor_claims_that_nothing_fits() {
    let optimizer = Optimizer::new().max_guesses(6).time_limit(Duration::ZERO);
    let outcome = optimizer.search(&all(4, 10, false)).unwrap();
    assert_eq!(
        (outcome.verdict(), outcome.tree()),
        (Verdict::TimedOut, None)
    );
    assert!(outcome.lower_bound().is_some());
    assert_eq!(outcome.stop_reason(), Some(StopReason::TimeLimit));
}

#[test]
fn the_largest_board_stops_with_a_lower_bound() {
    let optimizer = Optimizer::new().time_limit(Duration::ZERO);
    let outcome = optimizer.search(&all(8, 8, true)).unwrap();
    assert_eq!(
        (outcome.verdict(), outcome.tree()),
        (Verdict::TimedOut, None)
    );
    assert!(outcome.lower_bound().unwrap() > 5 << 24);
}

#[test]
fn an_endless_time_limit_is_none() {
    let outcome = Optimizer::new()
        .time_limit(Duration::MAX)
        .search(&all(3, 5, true));
    assert!(outcome.unwrap().is_proven());
}

#[test]
fn the_memory_budget_does_not_change_the_strategy() {
    let candidates = all(4, 5, true);
    let with = |bytes| {
        Optimizer::new()
            .max_memory(bytes)
            .search(&candidates)
            .unwrap()
    };
    for bytes in [0, 20_000, usize::MAX] {
        assert_eq!(with(bytes), with(Optimizer::DEFAULT_MAX_MEMORY));
    }
}

#[test]
fn threads_do_not_change_the_strategy_on_a_small_board() {
    let on = |threads| on_threads(threads, || Optimizer::new().search(&all(4, 5, true)));
    assert_eq!(on(3), on(1));
}

mod large {
    use super::*;

    #[test]
    #[ignore = "a large search"]
    fn the_bounds_close_on_the_optimum_from_both_sides() {
        let seen = Mutex::new(Vec::new());
        let optimizer = Optimizer::new().on_progress(|now| {
            (seen.lock().unwrap()).push((now.lower_bound(), now.best().unwrap_or(u64::MAX)));
        });
        assert!(optimizer.search(&all(4, 7, true)).unwrap().is_proven());
        let seen = seen.lock().unwrap();
        assert!(
            seen.is_sorted_by(|a, b| a.0 <= b.0 && a.1 >= b.1 && a != b),
            "{seen:?}"
        );
        assert_eq!(seen.last(), Some(&(11228, 11228)));
        assert!(
            seen.iter().any(|now| seen[0].0 < now.0 && now.0 < 11228),
            "{seen:?}"
        );
    }

    #[test]
    #[ignore = "a large search"]
    fn threads_do_not_change_the_strategy() {
        for (optimizer, candidates) in [
            (Optimizer::new(), all(4, 7, true)),
            (Optimizer::new(), all(4, 8, false)),
            (Optimizer::new().max_guesses(5), all(4, 6, true)),
            (Optimizer::new().candidates_only(true), all(4, 6, true)),
        ] {
            let on = |threads| on_threads(threads, || optimizer.search(&candidates).unwrap());
            let alone = on(1);
            assert_eq!(on(2), alone);
            assert_eq!(on(7), alone);
        }
    }
}

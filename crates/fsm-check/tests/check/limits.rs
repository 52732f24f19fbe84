//! Searches that cannot end, end late, or go wrong.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use fsm_check::{Checker, Limit, Outcome, Trace};

use crate::graph::{Rule, rule};
use crate::on_any_threads;

fn counting(next: fn(u64, bool) -> Option<u64>) -> Checker<'static, Rule<u64, bool>> {
    Checker::new(rule(0, move |&count, &event| next(count, event)))
}

fn counter() -> Checker<'static, Rule<u64, bool>> {
    counting(|count, up| up.then_some(count + 1))
}

#[test]
fn an_unbounded_counter_is_not_decided() {
    let checker = counter().max_states(1000);
    for verdict in [
        checker.always(|_| true),
        checker.reachable(|_| false),
        checker.no_deadlock(),
        checker.no_panic(),
        checker.every_step(|_, _, _, _| true),
        checker.eventually(|_| false),
        checker.leads_to(|_| true, |&count| count % 7 == 0),
    ] {
        assert_eq!(verdict.outcome(), Outcome::NotDecided(Limit::States));
        assert!(!verdict.holds() && !verdict.fails() && verdict.trace().is_none());
        assert_eq!(verdict.states(), 1000);
    }
    assert_eq!(
        checker.always(|_| true).to_string(),
        "is not decided: the limit on states was reached, at 1000 states"
    );
}

#[test]
fn what_lies_within_the_limit_is_decided() {
    let checker = counter().max_states(1000);
    checker.always(|&count| count < 999).assert_fails();
    checker.eventually(|&count| count == 999).assert_holds();
    let exact = counting(|count, _| Some((count + 1) % 1000)).max_states(1000);
    exact.always(|_| true).assert_holds();
    let may_idle = counting(|count, up| Some(count + u64::from(up))).max_states(1000);
    may_idle.eventually(|_| false).assert_fails();
}

#[test]
fn memory_is_limited_even_when_states_grow() {
    let peak = Mutex::new(0);
    let longer = rule(Vec::new(), |list: &Vec<u8>, _: &usize| {
        Some([&list[..], &[255; 99]].concat())
    });
    let checker = Checker::with_events(longer, [0])
        .max_memory(1 << 20)
        .on_progress(|progress| *peak.lock().unwrap() = progress.memory());
    assert_eq!(
        checker.always(|_| true).outcome(),
        Outcome::NotDecided(Limit::Memory)
    );
    assert!((1 << 19..3 << 20).contains(&*peak.lock().unwrap()));
}

#[test]
fn time_is_limited() {
    let verdict = counter()
        .time_limit(Duration::from_millis(20))
        .eventually(|_| false);
    assert_eq!(verdict.outcome(), Outcome::NotDecided(Limit::Time));
    let endless = counting(|_, _| None).time_limit(Duration::MAX);
    endless.always(|_| true).assert_holds();
}

#[test]
fn progress_rises_and_can_cancel() {
    let (stop, seen) = (AtomicBool::new(false), Mutex::new(Vec::new()));
    let checker = Checker::new(rule(0u64, |&n, &odd: &bool| {
        Some(2 * n + 1 + u64::from(odd))
    }))
    .cancel_on(&stop)
    .on_progress(|progress| {
        seen.lock().unwrap().push(progress.expanded());
        assert_eq!(progress.transitions(), 2 * progress.expanded() as u64);
        stop.store(progress.states() > 100_000, Ordering::Relaxed);
    });
    let verdict = checker.no_deadlock();
    assert_eq!(verdict.outcome(), Outcome::NotDecided(Limit::Cancelled));
    assert!(verdict.states() < 1_000_000);
    let seen = seen.lock().unwrap();
    assert!(seen.len() > 2 && seen.is_sorted());
}

fn assert_a_long_lasso(last: u64) {
    let next = move |&count: &u64, &up: &bool| {
        up.then_some(if count == last { last - 2 } else { count + 1 })
    };
    let ask = || Checker::new(rule(0, next)).eventually(|_| false);
    let thread = std::thread::Builder::new().stack_size(256 << 10);
    let verdict =
        std::thread::scope(|scope| thread.spawn_scoped(scope, ask).unwrap().join()).unwrap();
    let lasso = verdict.assert_fails().trace().unwrap();
    assert_eq!(
        (lasso.stem().len(), lasso.cycle().len()),
        (last as usize - 2, 3)
    );
    assert!(verdict.to_string().lines().count() < 500);
}

#[test]
fn a_long_chain_overflows_no_stack() {
    assert_a_long_lasso(50_000);
}

mod large {
    #[test]
    #[ignore = "takes seconds"]
    fn a_chain_of_ten_million_states_overflows_no_stack() {
        super::assert_a_long_lasso(10_000_000);
    }
}

/// A binary tree, wide enough for all threads, whose step panics in one state.
fn tree_with_a_mine() -> Checker<'static, Rule<u64, bool>> {
    counting(|node, odd| {
        assert!(node != 50_000, "stepped on {node}");
        Some(2 * node + 1 + u64::from(odd))
    })
}

#[test]
fn a_panic_in_a_step_reaches_the_caller() {
    // Twice, to show that the pool's threads are free again.
    let messages = on_any_threads(|| {
        [(); 2].map(|()| {
            let panic = catch_unwind(AssertUnwindSafe(|| tree_with_a_mine().no_deadlock()));
            *panic.unwrap_err().downcast::<String>().unwrap()
        })
    });
    assert_eq!(messages, ["stepped on 50000"; 2]);
}

#[test]
fn a_panic_is_shown_with_the_run_that_leads_to_it() {
    let verdict = on_any_threads(|| tree_with_a_mine().no_panic());
    assert_eq!(verdict.panic(), Some((&false, "stepped on 50000")));
    assert_eq!(verdict.trace().map(Trace::last), Some(&50_000));
    let words = "fails: after 15 steps, false panics: stepped on 50000\n";
    assert!(verdict.to_string().starts_with(words), "{verdict}");
}

#[test]
fn a_panic_beyond_the_answer_changes_nothing() {
    on_any_threads(|| tree_with_a_mine().always(|&node| node != 49_400)).assert_fails();
}

#[test]
#[should_panic = "a checker needs a start state"]
fn no_start_state_is_refused() {
    let _ = counter().starts([]);
}

//! Hunts, against the full search where that can be made.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use fsm_check::{Checker, Limit, Outcome, Verdict};
use fsm_core::{Automaton, Sink, StopReason};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::sliding_window::{Event, Link, SelectiveRepeat};
use crate::{on_any_threads, seeded};

/// For each state, what each event does.
#[derive(Clone, Debug)]
struct Table(Vec<Vec<Cell>>);

#[derive(Clone, Copy, Debug)]
enum Cell {
    To(usize),
    Reject,
    Dirty,
    Panic,
}

impl Automaton for Table {
    type State = usize;
    type Event<'e> = usize;
    type Output = usize;
    type Rejection = ();

    fn initial(&self, _: &mut impl Sink<usize>) -> usize {
        0
    }

    fn step(
        &self,
        state: &mut usize,
        &event: &usize,
        out: &mut impl Sink<usize>,
    ) -> Result<(), ()> {
        match self.0[*state][event] {
            Cell::To(next) => *state = next % self.0.len(),
            Cell::Reject => return Err(()),
            Cell::Dirty => {
                *state += 1;
                return Err(());
            }
            Cell::Panic => panic!("no such cell"),
        }
        out.emit(*state + event);
        Ok(())
    }
}

/// The event 0 goes back to the start and 1 goes on, until it meets `last`.
fn ladder(rungs: usize, last: Cell) -> Checker<'static, Table> {
    let mut rows = Vec::from_iter((1..=rungs).map(|next| vec![Cell::To(0), Cell::To(next)]));
    rows.push(vec![Cell::To(0), last]);
    Checker::with_events(Table(rows), 0..2)
}

fn assert_agree(table: &Table, hunted: &Verdict<usize, usize>, full: &Verdict<usize, usize>) {
    let Some(trace) = hunted.trace() else {
        assert_eq!(hunted.outcome(), Outcome::NotDecided(Limit::Steps));
        full.assert_holds();
        return;
    };
    hunted.assert_fails();
    // So small a space lies wholly near the run.
    assert_eq!(trace.len(), full.assert_fails().trace().unwrap().len());
    assert_eq!(hunted.rejected().is_some(), full.rejected().is_some());
    let mut state = *trace.start();
    for step in trace.steps() {
        table.step(&mut state, step.event(), &mut ()).unwrap();
        assert_eq!(state, *step.state());
    }
}

fn tables() -> impl Strategy<Value = Table> {
    let cell = prop_oneof![(0..24usize).prop_map(Cell::To), Just(Cell::Reject)];
    vec(vec(cell, 4), 1..24).prop_map(Table)
}

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn a_hunt_of_a_small_space_finds_just_the_faults_that_there_are(
        table in tables(), bad in 0..24usize, second in 0..2usize, seed: u64,
    ) {
        let checker = Checker::with_events(table.clone(), 0..4).starts([0, second % table.0.len()]);
        let hunt = checker.hunt().seed(seed).max_steps(6_000);
        let hunt = if seed.is_multiple_of(2) { hunt.depth_first() } else { hunt };
        let good = |state: &usize| *state != bad;
        let hunted = hunt.always(good);
        assert!(hunted.trace().is_none_or(|trace| *trace.last() == bad));
        assert_agree(&table, &hunted, &checker.always(good));
        assert_agree(&table, &hunt.no_deadlock(), &checker.no_deadlock());
        assert_agree(&table, &hunt.no_rejection(), &checker.no_rejection());
        let quiet = |_: &usize, _: &usize, outputs: &[usize], _: &usize| outputs != [bad];
        assert_agree(&table, &hunt.every_step(quiet), &checker.every_step(quiet));
    }
}

#[test]
fn a_panic_and_a_dirty_rejection_come_with_their_runs() {
    let verdict = ladder(9, Cell::Panic).hunt().no_panic();
    assert_eq!(verdict.panic(), Some((&1, "no such cell")));
    assert_eq!(verdict.assert_fails().trace().unwrap().len(), 9);

    let dirty = ladder(9, Cell::Dirty);
    for verdict in [dirty.hunt().always(|_| true), dirty.hunt().no_deadlock()] {
        assert_eq!(
            verdict.outcome(),
            Outcome::NotDecided(Limit::DirtyRejection)
        );
        assert_eq!(
            (verdict.trace().unwrap().len(), verdict.rejected()),
            (9, Some(&1))
        );
    }
}

#[test]
fn both_orders_climb_where_a_fair_walk_would_fall_back() {
    let checker = ladder(200, Cell::Reject);
    for hunt in [checker.hunt().at_random(), checker.hunt().depth_first()] {
        let verdict = hunt.max_steps(1_000_000).always(|&rung| rung < 200);
        assert_eq!(verdict.assert_fails().trace().unwrap().len(), 200);
    }
}

fn is_sound(link: &Link) -> bool {
    !link.has_misdelivered
}

fn protocol<'a>(numbers: u8, window: u8, capacity: usize) -> Checker<'a, SelectiveRepeat> {
    let protocol = SelectiveRepeat {
        numbers,
        window,
        capacity,
    };
    protocol.checker()
}

#[test]
fn the_seed_decides_the_verdict_on_any_threads() {
    let hunt = |seed, window| -> Verdict<Link, Event> {
        let checker = protocol(4, window, 2).max_memory(1 << 20);
        checker.hunt().seed(seed).max_steps(30_001).always(is_sound)
    };
    let found = on_any_threads(|| hunt(1, 3));
    let shortest = protocol(4, 3, 2).always(is_sound).into_trace().unwrap();
    assert_eq!(found.assert_fails().trace().unwrap().len(), shortest.len());
    assert_ne!(found.transitions(), hunt(2, 3).transitions());

    let missed = on_any_threads(|| hunt(1, 2));
    protocol(4, 2, 2).always(is_sound).assert_holds();
    assert_eq!(missed.stop_reason(), Some(StopReason::WorkLimit));
    assert_eq!(
        missed.notes(),
        ["a hunt with seed 1 met no fault in 30001 steps, which proves nothing"]
    );
}

#[test]
fn a_hunt_keeps_to_its_limits_and_tells_its_progress() {
    let reason = |checker: Checker<'_, _>| checker.hunt().always(is_sound).stop_reason();
    let mended = || protocol(16, 8, 8);
    let time = Duration::from_millis(5);
    assert_eq!(
        reason(mended().time_limit(time)),
        Some(StopReason::TimeLimit)
    );
    assert_eq!(
        reason(mended().max_memory(100)),
        Some(StopReason::MemoryLimit)
    );
    assert_eq!(mended().hunt().max_steps(0).no_panic().transitions(), 0);

    let (flag, held) = (AtomicBool::new(false), Mutex::new(Vec::new()));
    let watched = mended()
        .max_memory(64 << 10)
        .cancel_on(&flag)
        .on_progress(|progress| {
            held.lock().unwrap().push(progress.memory());
            flag.fetch_or(progress.transitions() > 100_000, Ordering::Relaxed);
        });
    assert_eq!(
        watched.hunt().always(is_sound).stop_reason(),
        Some(StopReason::Cancelled)
    );
    let held = held.lock().unwrap();
    assert!(
        held.len() > 5 && (1..=64 << 10).contains(held.iter().max().unwrap()),
        "{held:?}"
    );
}

#[test]
fn a_fault_is_kept_when_the_shortening_is_cancelled() {
    let flag = AtomicBool::new(false);
    let checker = ladder(9, Cell::Reject).cancel_on(&flag);
    let verdict = checker.hunt().always(|&rung| {
        flag.fetch_or(rung == 9, Ordering::Relaxed);
        rung < 9
    });
    assert_eq!(*verdict.assert_fails().trace().unwrap().last(), 9);
    assert!(verdict.notes()[0].ends_with("cancelled while the run was being shortened"));
}

mod large {
    #[test]
    #[ignore = "large"]
    fn in_full() {
        crate::in_full(&[super::a_hunt_of_a_small_space_finds_just_the_faults_that_there_are]);
    }

    #[test]
    #[ignore = "large"]
    fn the_planted_fault_of_the_example_is_found() {
        crate::sliding_window::main();
    }
}

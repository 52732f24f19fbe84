//! Searches that are large enough for the store to share parts, against a plain search.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use fsm_check::{Checker, Limit, Outcome};

use crate::graph::{Rule, rule};
use crate::on_any_threads;

type Rows = Vec<Vec<u64>>;
type Next = fn(&Rows, &usize) -> Option<Rows>;

/// Four rows, each of which takes one of 15 values of many bits.
fn counters(rows: &Rows, &row: &usize, length: fn(u64) -> usize) -> Option<Rows> {
    let count = rows[row][0] % 16 + 1;
    let mut rows = rows.clone();
    rows[row] = vec![u64::MAX << 4 | count; length(count)];
    (count < 15).then_some(rows)
}

/// The layout is fixed.
const EVEN: Next = |rows, row| counters(rows, row, |_| 1);
/// A row that grows moves all those after it.
const UNEVEN: Next = |rows, row| counters(rows, row, |count| 1 + count as usize % 3);

fn start() -> Rows {
    vec![vec![u64::MAX << 4]; 4]
}

fn checker<'a>(next: Next) -> Checker<'a, Rule<Rows, usize>> {
    Checker::with_events(rule(start(), next), 0..4)
}

/// The states in breadth-first order, and each one's successors.
fn plain_search(next: Next) -> (Vec<Rows>, Vec<Vec<usize>>) {
    let (mut states, mut edges) = (vec![start()], Vec::new());
    let mut numbers = HashMap::from([(start(), 0)]);
    while let Some(state) = states.get(edges.len()).cloned() {
        let number = |successor: Rows| {
            *numbers.entry(successor.clone()).or_insert_with(|| {
                states.push(successor);
                states.len() - 1
            })
        };
        edges.push(
            (0..4)
                .filter_map(|row| next(&state, &row))
                .map(number)
                .collect(),
        );
    }
    (states, edges)
}

fn assert_exact_and_small(next: Next) {
    let ((states, edges), memory) = (plain_search(next), AtomicUsize::new(0));
    let checker = checker(next).on_progress(|progress| memory.store(progress.memory(), Relaxed));
    let space = checker.explore();
    assert_eq!(space.len(), 15usize.pow(4));
    for (id, state) in space.states().enumerate() {
        assert_eq!(state, states[id]);
        assert!(space.successors(id).eq(edges[id].iter().copied()));
    }
    assert!(
        (0..states.len())
            .step_by(97)
            .all(|id| space.index_of(&states[id]) == Some(id))
    );
    assert_eq!(space.index_of(&vec![vec![7]; 4]), None);
    assert_eq!(space.trace_to(space.len() - 1).unwrap().len(), 4 * 14);
    // A key alone has over 34 bytes.
    let bytes = memory.load(Relaxed) - 8 * (space.len() + space.transitions() as usize);
    assert!(bytes < 24 * space.len(), "{bytes}");
}

#[test]
fn parts_of_a_fixed_layout_are_shared_exactly() {
    assert_exact_and_small(EVEN);
}

#[test]
fn parts_that_move_are_shared_exactly() {
    assert_exact_and_small(UNEVEN);
}

mod large {
    use super::*;

    #[test]
    #[ignore = "takes seconds"]
    fn sharing_is_the_same_on_any_threads() {
        for next in [EVEN, UNEVEN] {
            let [whole, cut] = on_any_threads(|| {
                let memory = AtomicUsize::new(0);
                let checker =
                    checker(next).on_progress(|progress| memory.store(progress.memory(), Relaxed));
                let whole = (checker.no_deadlock(), memory.load(Relaxed));
                [
                    whole,
                    (
                        checker.max_states(45_000).always(|_| true),
                        memory.load(Relaxed),
                    ),
                ]
            });
            assert_eq!(whole.0.assert_fails().states(), 15usize.pow(4));
            assert_eq!(cut.0.outcome(), Outcome::NotDecided(Limit::States));
        }
    }

    /// Past 2²⁴ states the index has another layout.
    #[test]
    #[ignore = "takes seconds"]
    fn seventeen_million_states_are_each_found_again() {
        const COUNT: u64 = 17_000_000;
        let next = |&n: &u64, &odd: &bool| Some((2 * n + u64::from(odd)) % COUNT);
        let verdict = Checker::new(rule(0, next)).always(|_| true);
        assert_eq!(verdict.assert_holds().states() as u64, COUNT);
    }
}

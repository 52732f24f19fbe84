//! Superstates, and the agreement of the step function with the description.

use fsm_core::graph::Graph;
use fsm_core::sampling::Runs;
use fsm_core::{Automaton, Describe, Runner, automaton};
use proptest::prelude::*;

automaton! {
    struct Chart;

    #[derive(Clone, Debug, PartialEq)]
    states State {
        Outer { laps: u8 } contains { Left contains { A, B }, Right contains { C } },
        Away,
        final End,
    }

    type Event = char;
    type Output = &'static str;

    table {
        start / "start" => Outer { laps: 0 };
        A + 'b' / "row" => B;
        B + 'c' / "row" => Right;
        C { ref mut laps } + 'a' [*laps < 2] / { *laps += 1 } => A;
        B + 'b' / "row" => B;
        B + 'l' => Left;
        Left + 'a' => A;
        Outer + 'o' => Outer { laps: 0 };
        A | C + 'i' | 'j' => ignore;
        Outer + 'i' / "inside" => stay;
        Outer { laps: 2 } + 'x' => End;
        Outer + 'x' / "row" => Away;
        Away + 'b' => B { laps: 1 };
        _ + 'q' => End;

        entry Outer / "+Outer"; exit Outer / "-Outer";
        entry Left / "+Left"; exit Left / "-Left";
        entry Right / "+Right"; exit Right / "-Right";
        entry A / "+A"; exit A / "-A";
        entry B / "+B"; exit B / "-B";
        entry C / "+C"; exit C / "-C";
        entry Away / "+Away"; exit Away / "-Away";
        entry End / "+End";
    }
}

/// The outputs of the last of `events`.
fn last_step(events: &str) -> String {
    let (mut runner, mut outputs) = (Runner::new(Chart, &mut ()), Vec::new());
    for event in events.chars() {
        outputs.clear();
        runner.step(&event, &mut outputs).unwrap();
    }
    outputs.join(" ")
}

#[test]
fn the_start_enters_from_the_outside_in() {
    let mut outputs = Vec::new();
    assert_eq!(Chart.initial(&mut outputs), State::A { laps: 0 });
    assert_eq!(outputs, ["start", "+Outer", "+Left", "+A"]);
}

#[test]
fn exits_run_outwards_then_the_row_then_entries_inwards() {
    assert_eq!(last_step("b"), "-A row +B");
    assert_eq!(last_step("bc"), "-B -Left row +Right +C");
    assert_eq!(last_step("x"), "-A -Left -Outer row +Away");
    assert_eq!(last_step("xb"), "-Away +Outer +Left +B");
}

#[test]
fn a_row_to_the_current_state_or_one_around_it_enters_again() {
    assert_eq!(last_step("bb"), "-B row +B");
    assert_eq!(last_step("bl"), "-B -Left +Left +A");
    assert_eq!(last_step("o"), "-A -Left -Outer +Outer +Left +A");
}

#[test]
fn a_superstate_around_both_ends_is_kept_and_so_are_its_fields() {
    assert_eq!(last_step("ba"), "-B +A");
    let mut runner = Runner::new(Chart, &mut ());
    runner.run("bcabcab".chars(), &mut ()).unwrap();
    assert_eq!(*runner.state(), State::B { laps: 2 });
    assert!(runner.state().is_left() && runner.state().is_outer() && !runner.state().is_right());
}

#[test]
fn the_first_row_wins_and_staying_runs_no_exit_or_entry() {
    assert_eq!(last_step("i"), "");
    assert_eq!(last_step("bi"), "inside");
}

#[test]
fn a_final_state_rejects_even_what_a_wildcard_takes() {
    let mut runner = Runner::new(Chart, &mut ());
    assert_eq!(runner.run("qq".chars(), &mut ()).unwrap_err().index(), 1);
    assert!(runner.is_final());
}

/// Whether the row at `row` leads from the leaf `from` to the leaf `to`.
fn is_edge(graph: &Graph, row: usize, from: usize, to: usize) -> bool {
    let row = &graph.rows()[row];
    let entered = |target| {
        std::iter::successors(Some(target), |&state| graph.children(Some(state)).next()).last()
    };
    row.sources()
        .iter()
        .any(|&source| graph.is_within(from, source))
        && row.target().and_then(entered).unwrap_or(from) == to
}

#[test]
fn a_step_that_the_description_lacks_is_no_edge() {
    let index = |state| Chart.state_index(&state);
    let (a, b, c) = (
        index(State::A { laps: 0 }),
        index(State::B { laps: 0 }),
        index(State::C { laps: 0 }),
    );
    assert!(is_edge(&Chart::GRAPH, 0, a, b));
    assert!(!is_edge(&Chart::GRAPH, 0, a, c) && !is_edge(&Chart::GRAPH, 0, c, b));
}

const EVENTS: &[char] = &[
    'a', 'a', 'b', 'b', 'b', 'c', 'c', 'c', 'i', 'j', 'l', 'o', 'x', 'q', 'z',
];

proptest! {
    #![proptest_config(crate::seeded(1))]

    #[test]
    fn every_step_is_an_edge_of_the_description(run in Runs::new(Chart, prop::sample::select(EVENTS))) {
        for (state, event) in run.states().iter().flat_map(|state| EVENTS.iter().map(move |event| (state, event))) {
            let (mut next, mut outputs) = (state.clone(), Vec::new());
            let accepted = Chart.step(&mut next, event, &mut outputs).is_ok();
            match Chart.row_index(state, event) {
                Some(row) => {
                    prop_assert!(accepted && is_edge(&Chart::GRAPH, row, Chart.state_index(state), Chart.state_index(&next)));
                    prop_assert!(Chart::GRAPH.rows()[row].event().contains(*event));
                }
                None => prop_assert!(!accepted && next == *state && outputs.is_empty()),
            }
        }
    }

    #[test]
    fn the_states_entered_and_not_left_are_those_around_the_current_one(run in Runs::new(Chart, prop::sample::select(EVENTS))) {
        let mut open = Vec::new();
        for output in run.outputs() {
            match output.split_at(1) {
                ("+", name) => open.push(name),
                ("-", name) => prop_assert_eq!(open.pop(), Some(name)),
                _ => {}
            }
        }
        let (graph, leaf) = (Chart::GRAPH, Chart.state_index(run.last_state()));
        let around = (0..graph.states().len()).filter(|&state| graph.is_within(leaf, state));
        prop_assert_eq!(open, around.map(|state| graph.states()[state].name()).collect::<Vec<_>>());
    }
}

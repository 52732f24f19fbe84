//! Holds the untimed automaton to the timed one, on random circuits.

use std::collections::{BTreeSet, HashSet};
use std::fmt::Write;
use std::time::Duration;

use fsm_core::{Automaton, Runner};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::untimed::{Event, State, Untimed};
use super::{FindingKind, Verifier};
use crate::compile::Circuit;
use crate::engine::{Change, RunError, Simulation};
use crate::model::{PartId, PartKind, Value};

const NETS: [&str; 7] = ["plus", "gnd", "a", "b", "c", "d", "e"];
const MOVERS: [&str; 8] = ["B0", "B1", "B0", "K0", "K1", "K2", "P", "M"];

/// Coils on nets of their own, and between the nets a random heap of everything else.
fn netlists(capacitors: bool) -> impl Strategy<Value = String> {
    let extra = (
        0..if capacitors { 12 } else { 10 },
        0..8usize,
        0..7usize,
        2..7usize,
        0..3usize,
    );
    (
        0..6,
        [0..3usize, 0..3, 0..3],
        prop::collection::vec(extra, 5..14),
    )
        .prop_map(|(hz, speeds, extras)| {
            let mut text = format!(
                "supply BAT plus gnd hz={}\nbutton B0\nbutton B1\n",
                if hz == 0 { 50 } else { 0 }
            );
            for (k, speed) in speeds.into_iter().enumerate() {
                let operate = ["10ms", "10ms", "25ms"][speed];
                writeln!(text, "relay K{k} {} gnd operate={operate}", NETS[2 + k]).unwrap();
            }
            text += "polar P d e\nmotor M d gnd rpm=600 sectors=90-200\ncounter N e gnd\n";
            for (k, (kind, mover, from, to, size)) in extras.into_iter().enumerate() {
                // Contacts are fed from the supply more often than not, or little would move.
                let from = if kind < 4 { "plus" } else { NETS[from] };
                let (mover, to) = (MOVERS[mover], NETS[to]);
                let line = match kind {
                    _ if from == to => continue,
                    0 | 1 | 4 | 5 => format!("no {mover} {from} {to}"),
                    2 | 3 | 6 | 7 => format!("nc {mover} {from} {to}"),
                    8 => format!("resistor R{k} {from} {to} ohms={}", [47, 220, 1000][size]),
                    9 => format!("diode D{k} {from} {to}"),
                    10 => format!("capacitor C{k} {to} gnd farads={}u", [22, 100, 470][size]),
                    _ => format!(
                        "capacitor C{k} {from} {to} farads={}u",
                        [22, 100, 470][size]
                    ),
                };
                writeln!(text, "{line}").unwrap();
            }
            text
        })
}

fn runner(cases: u32) -> TestRunner {
    TestRunner::new(Config {
        cases,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..Config::default()
    })
}

/// Runs `hands`, each a button to flip and milliseconds to wait, on `timed`, and every move of
/// that run on the untimed automaton of `model`. Gives the number of moves.
fn follow(timed: &Circuit, model: &Circuit, hands: &[(usize, u64)]) -> Result<usize, String> {
    let untimed = Untimed::new(model, false);
    let mut runner = Runner::new(&untimed, &mut ());
    let mut simulation = Simulation::new(timed);

    let mut moves = 0;

    let mut hands = hands.iter();
    let (mut result, mut until) = (simulation.wait(Duration::ZERO), Duration::ZERO);
    loop {
        match (&result, runner.state().faulty) {
            (Err(RunError::Short(_)), false) => return Err("a short was missed".into()),
            // A short in the other half-cycle is known at once without a clock, and later with one.
            (Ok(()), true) if timed.half_periods().is_empty() => return Err("a false short".into()),
            (Err(_), _) | (_, true) => return Ok(moves),
            (Ok(()), false) => {}
        }
        let mut changes: Vec<Change> = Vec::new();
        let event = if simulation.now() < until {
            let next = simulation.next_due().map_or(until, |due| due.min(until));
            result = simulation.wait_with(next - simulation.now(), &mut changes);
            let moved = |&part: &PartId| {
                timed.kind(part).has_value()
                    && !matches!(timed.kind(part), PartKind::Lamp | PartKind::Position)
                    && simulation.is_on(part) != runner.state().on[part.index()]
            };
            let parts: Vec<PartId> = timed.parts().filter(moved).collect();
            moves += parts.len();
            Event::Move(parts)
        } else if let Some(&(button, wait)) = hands.next() {
            let part = timed.part(MOVERS[button]).unwrap();
            until += Duration::from_millis(wait);
            if simulation.is_on(part) {
                result = simulation.release(part);
                Event::Release(part)
            } else {
                result = simulation.press(part);
                Event::Press(part)
            }
        } else {
            return Ok(moves);
        };
        let (now, mut counted) = (simulation.now(), Vec::new());
        (runner.step(&event, &mut counted))
            .map_err(|_| format!("{event:?} at {now:?} was rejected in {:?}", runner.state()))?;
        let differs = |&part: &PartId| {
            timed.kind(part) == PartKind::Position
                && simulation.is_on(part) != runner.state().on[part.index()]
        };
        if result.is_ok() && timed.parts().any(|part| differs(&part)) {
            return Err(format!("the positions differ at {now:?}"));
        }
        let counts = changes
            .iter()
            .filter(|change| matches!(change.value(), Value::Count(_)));
        if counts.map(|change| change.part()).ne(counted) {
            return Err(format!("the counts differ at {now:?}"));
        }
    }
}

#[test]
fn so_is_every_run_with_two_coils_steppers_and_fuses() {
    let hands = prop::collection::vec((0..2usize, 0..60u64), 4..10);
    let moves = std::cell::Cell::new(0);
    let cases = (any::<bool>().prop_flat_map(netlists), hands);
    let result = runner(200).run(&cases, |(text, hands)| {
        let text = (text.replace("BAT plus gnd", "BAT line gnd")
            + "fuse F line plus amps=0.15 ohms=1")
            .replace("relay K0 a gnd", "twocoil K0 a gnd e gnd start=on")
            .replace("relay K1 b gnd", "latch K1 b gnd d gnd")
            .replace("relay K2 c gnd", "stepper K2 c gnd positions=3")
            .replace("nc K2 ", "nc K2.2 ")
            .replace("farads=22u", "farads=22u start=20");
        let circuit = Circuit::parse(&text).unwrap();
        moves.set(moves.get() + follow(&circuit, &circuit, &hands).map_err(TestCaseError::fail)?);
        Ok(())
    });
    result.unwrap();
    assert!(moves.get() > 500, "only {} moves", moves.get());
}

#[test]
fn every_timed_run_is_an_untimed_one() {
    follow_random_runs(400);
}

fn follow_random_runs(cases: u32) {
    let waits = prop::sample::select(vec![0, 1, 5, 10, 12, 20, 35, 100, 400]);
    let hands = prop::collection::vec((0..2usize, waits), 4..16);
    let moves = std::cell::Cell::new(0);
    let result = runner(cases).run(&(netlists(true), hands), |(text, hands)| {
        let circuit = Circuit::parse(&text).unwrap();
        moves.set(moves.get() + follow(&circuit, &circuit, &hands).map_err(TestCaseError::fail)?);
        Ok(())
    });
    result.unwrap();
    assert!(
        moves.get() > 10 * cases as usize,
        "only {} moves were compared",
        moves.get()
    );
}

#[test]
fn a_run_of_another_circuit_is_not() {
    let with_ohms = |ohms: u32| {
        let text = format!(
            "supply BAT plus gnd\nbutton B0\nno B0 plus a\nresistor R a b ohms={ohms}\n\
             capacitor C b gnd farads=100u\nrelay K0 b gnd"
        );
        Circuit::parse(&text).unwrap()
    };
    let (strong, weak) = (with_ohms(200), with_ohms(400));
    assert_eq!(follow(&strong, &strong, &[(0, 400)]), Ok(1));
    assert!(follow(&strong, &weak, &[(0, 400)]).is_err());
}

/// The states without a fault that `events` can reach from `start`.
fn reach(
    untimed: &Untimed<'_>,
    start: State,
    events: impl Fn(&State) -> Vec<Event>,
) -> HashSet<State> {
    let mut seen = HashSet::from([start.clone()]);
    let mut open = vec![start];
    while let Some(state) = open.pop() {
        for event in events(&state) {
            let mut next = state.clone();
            if untimed.step(&mut next, &event, &mut ()).is_ok() && seen.insert(next.clone()) {
                open.push(next);
            }
        }
    }
    seen.retain(|state| !state.faulty);
    seen
}

#[test]
fn the_dead_heats_left_out_reach_nothing_new() {
    let needed = std::cell::Cell::new(0);
    let result = runner(150).run(&netlists(false), |text| {
        let circuit = Circuit::parse(&text).unwrap();
        let untimed = Untimed::new(&circuit, true);
        let every_tie = |state: &State| {
            let pending = untimed.pending(state);
            let subset = |mask: usize| {
                let chosen = (0..pending.len()).filter(|bit| mask >> bit & 1 == 1);
                Event::Move(chosen.map(|bit| pending[bit].0).collect())
            };
            untimed.events(state).into_iter().chain((1..1 << pending.len()).map(subset)).collect()
        };
        let no_tie = |state: &State| {
            let mut events = untimed.events(state);
            events.retain(|event| !matches!(event, Event::Move(parts) | Event::Spin(parts) if parts.len() > 1));
            events
        };
        let start = || untimed.initial(&mut ());
let offered = reach(&untimed, start(), |state| untimed.events(state));
        prop_assert_eq!(&offered, &reach(&untimed, start(), every_tie));
        needed.set(needed.get() + usize::from(offered != reach(&untimed, start(), no_tie)));
        Ok(())
    });
    result.unwrap();
    assert!(needed.get() > 0, "no circuit needed a dead heat");
}

/// Whether, from some state, still hands can see the relays settle in two ways.
fn is_ambiguous(untimed: &Untimed<'_>) -> bool {
    let own = |state: &State| {
        let mut events = untimed.events(state);
        events.retain(|event| matches!(event, Event::Move(_)));
        events
    };
    let all = reach(untimed, untimed.initial(&mut ()), |state| {
        untimed.events(state)
    });
    all.into_iter().any(|start| {
        let later = reach(untimed, start, own);
        later.iter().filter(|state| own(state).is_empty()).count() > 1
    })
}

#[test]
fn findings_on_random_circuits_replay_and_no_race_is_missed() {
    verify_random_circuits(20);
}

fn verify_random_circuits(cases: u32) {
    let met = std::cell::RefCell::new(BTreeSet::new());
    let result = runner(cases).run(&any::<bool>().prop_flat_map(netlists), |text| {
        let circuit = Circuit::parse(&text).unwrap();
        let verifier = Verifier::new(&circuit).max_states(800);
        let report = verifier.never("K0 & !K1").unwrap().run().unwrap();
        for finding in report
            .findings()
            .iter()
            .filter(|finding| finding.is_reproduced())
        {
            met.borrow_mut().insert(finding.kind());
            match Simulation::new(&circuit).run(finding.script()) {
                Ok(()) => prop_assert_ne!(finding.kind(), FindingKind::Short),
                Err(error) => prop_assert!(
                    error.unmet().is_empty() && finding.kind() == FindingKind::Short,
                    "{finding:?}"
                ),
            }
        }
        let has = |kind| {
            report
                .findings()
                .iter()
                .any(|finding| finding.kind() == kind)
        };
        let is_plain = circuit.capacitors().is_empty() && report.limit().is_none();
        if is_plain && !has(FindingKind::Oscillation) && !has(FindingKind::Short) {
            prop_assert_eq!(
                has(FindingKind::Race),
                is_ambiguous(&Untimed::new(&circuit, false))
            );
        }
        Ok(())
    });
    result.unwrap();
    assert_eq!(met.borrow().len(), 4, "{met:?}");
}

#[test]
fn never_finds_each_position_that_a_timed_run_keeps() {
    look_for_kept_positions(8);
}

/// Runs random circuits with slow relays. Each position of their relays and buttons that stays for
/// 120 ms must be a finding.
fn look_for_kept_positions(cases: u32) {
    let checked = std::cell::Cell::new(0);
    let hands = prop::collection::vec(0..2usize, 6);
    let result = runner(cases).run(
        &(any::<bool>().prop_flat_map(netlists), hands),
        |(text, hands)| {
            let circuit = Circuit::parse(&text.replace("25ms", "400ms release=300ms")).unwrap();
            let parts = ["B0", "B1", "K0", "K1", "K2"].map(|name| circuit.find(name).unwrap());
            let (mut run, mut kept) = (Simulation::new(&circuit), BTreeSet::new());
            for button in hands.into_iter().map(|hand| parts[hand]) {
                let moved = if run.is_on(button) {
                    run.release(button)
                } else {
                    run.press(button)
                };
                let mut changes: Vec<Change> = Vec::new();
                let waited = moved
                    .and_then(|()| run.wait(Duration::from_millis(130)))
                    .and_then(|()| run.wait_with(Duration::from_millis(120), &mut changes));
                if waited.is_ok() && !changes.iter().any(|change| parts.contains(&change.part())) {
                    let sign = |part| if run.is_on(part) { "" } else { "!" };
                    kept.insert(
                        parts
                            .map(|part| format!("{}{}", sign(part), circuit.name(part)))
                            .join("&"),
                    );
                }
            }
            let verifier = Verifier::new(&circuit).max_states(2000);
            let report = kept
                .iter()
                .try_fold(verifier, |verifier, position| verifier.never(position))
                .unwrap()
                .run()
                .unwrap();
            let count = |kind| {
                report
                    .findings()
                    .iter()
                    .filter(|finding| finding.kind() == kind)
                    .count()
            };
            if report.limit().is_none() && count(FindingKind::Short) == 0 {
                prop_assert_eq!(
                    count(FindingKind::Never),
                    kept.len(),
                    "{:?}",
                    report.passing()
                );
                checked.set(checked.get() + kept.len());
            }
            Ok(())
        },
    );
    result.unwrap();
    assert!(
        checked.get() > cases as usize / 2,
        "only {checked:?} positions"
    );
}

mod large {
    #[test]
    #[ignore = "thousands of circuits"]
    fn the_untimed_automaton_is_sound_on_many_circuits() {
        super::follow_random_runs(4000);
        super::verify_random_circuits(120);
        super::look_for_kept_positions(100);
    }
}

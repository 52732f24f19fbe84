//! The engine against the plain one, on random circuits.

use std::cell::Cell;

use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};

use super::nodal::Network;
use super::random::{self, Kit};
use crate::compile::Circuit;
use crate::engine::{Change, RunError, Simulation};
use crate::model::PartKind;
use crate::syntax::{Script, Step};

const SMALL: Kit = Kit {
    cells: 2,
    lines: 18,
    capacitors: false,
    moving: true,
    master: false,
    large: false,
};
const CHARGED: Kit = Kit {
    capacitors: true,
    ..SMALL
};
const GATED: Kit = Kit {
    cells: 9,
    lines: 80,
    master: true,
    ..CHARGED
};

type Checked = Result<bool, TestCaseError>;

/// Runs `check` on random cases. At least `telling` of them must be ones that it calls telling.
///
/// For a longer hunt, `RELAY_CASES` multiplies the number of cases.
fn for_random_runs(
    kit: Kit,
    cases: u32,
    telling: u32,
    check: impl Fn(&[String], &Circuit, &Script) -> Checked,
) {
    let mut runner = TestRunner::new(ProptestConfig {
        cases: cases * std::env::var("RELAY_CASES").map_or(1, |times| times.parse().unwrap()),
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        max_shrink_iters: 200,
        ..ProptestConfig::default()
    });
    let told = Cell::new(0);
    let outcome = runner.run(&(kit.netlists(), random::flicks()), |(lines, flicks)| {
        let circuit = Circuit::parse(&lines.join("\n")).unwrap();
        told.set(
            told.get() + u32::from(check(&lines, &circuit, &random::script(&circuit, &flicks))?),
        );
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
    assert!(
        told.get() >= telling,
        "only {} of {cases} cases were telling",
        told.get()
    );
}

fn traced(circuit: &Circuit, script: &Script) -> (Vec<Change>, Option<u64>) {
    let mut run = Simulation::traced(circuit).max_events(200_000);
    let short = match run.run(script) {
        Ok(()) => None,
        Err(error) if matches!(error.stop(), Some(RunError::Short(_))) => Some(run.state().now),
        Err(error) => panic!("{error}"),
    };
    (run.trace().unwrap().changes().to_vec(), short)
}

/// Each part must take the same values at the same times, to within `slack` nanoseconds.
fn agrees_with_plain(
    circuit: &Circuit,
    plain_circuit: &Circuit,
    script: &Script,
    slack: u64,
) -> Checked {
    let [(fast, fast_short), (plain, plain_short)] =
        [traced(circuit, script), super::run(plain_circuit, script)].map(|(mut changes, short)| {
            // What the lamps do in the instant of a short is left open.
            changes.retain(|change| short.is_none_or(|short| change.nanos + slack < short));
            changes.sort_by_key(Change::part);
            (changes, short)
        });
    prop_assert!(
        fast_short
            .unwrap_or(u64::MAX)
            .abs_diff(plain_short.unwrap_or(u64::MAX))
            <= slack,
        "shorts at {fast_short:?} and {plain_short:?}"
    );
    for (a, b) in fast.iter().zip(&plain) {
        let same = (a.part, a.value) == (b.part, b.value) && a.nanos.abs_diff(b.nanos) <= slack;
        prop_assert!(
            same,
            "{} {a:?}, but plain has {} {b:?}",
            circuit.name(a.part),
            circuit.name(b.part)
        );
    }
    prop_assert_eq!(fast.len(), plain.len());
    Ok(fast
        .iter()
        .filter(|change| !circuit.kind(change.part).is_manual())
        .count()
        >= 4)
}

#[test]
fn the_engine_equals_a_plain_one_with_a_solver_of_its_own() {
    for_random_runs(SMALL, 600, 150, |_, circuit, script| {
        agrees_with_plain(circuit, circuit, script, 0)
    });
}

#[test]
fn the_engine_equals_a_plain_one_with_capacitors() {
    for_random_runs(CHARGED, 1_000, 200, |_, circuit, script| {
        agrees_with_plain(circuit, circuit, script, 100)
    });
}

#[test]
fn the_engine_equals_a_plain_one_behind_a_master_switch() {
    for_random_runs(GATED, 150, 20, |_, circuit, script| {
        let gated = circuit
            .layout()
            .details
            .iter()
            .any(|block| block.children.len() > 1);
        Ok(agrees_with_plain(circuit, circuit, script, 100)? && gated)
    });
}

#[test]
fn the_engine_equals_a_plain_one_in_a_large_block() {
    let behind_master = Kit {
        cells: 4,
        lines: 40,
        ..GATED
    };
    for (kit, cases, slack) in [
        (SMALL, 300, 0),
        (CHARGED, 300, 100),
        (behind_master, 100, 100),
    ] {
        for_random_runs(
            Kit { large: true, ..kit },
            cases,
            cases / 8,
            |_, circuit, script| agrees_with_plain(circuit, circuit, script, slack),
        );
    }
}

#[test]
fn the_comparison_catches_a_relay_that_is_a_nanosecond_slow() {
    let starter = crate::library::get("starter").unwrap().netlist();
    let [right, slow] = [
        starter,
        &starter.replace("relay K1 coil gnd", "relay K1 coil gnd operate=10.000001ms"),
    ]
    .map(|text| Circuit::parse(text).unwrap());
    let script = Script::parse("press START\nwait 1s", &right).unwrap();
    assert!(agrees_with_plain(&right, &right, &script, 0).is_ok());
    assert!(agrees_with_plain(&slow, &right, &script, 0).is_err());
}

#[test]
fn the_order_of_lines_changes_nothing() {
    for kit in [CHARGED, GATED] {
        for_random_runs(kit, 100, 50, |lines, circuit, script| {
            let mut shuffled: Vec<_> = lines
                .iter()
                .zip(1u64..)
                .map(|(line, at)| (at.wrapping_mul(0x9e37_79b9_7f4a_7c15), line.as_str()))
                .collect();
            shuffled.sort_unstable();
            let other = Circuit::parse(
                &shuffled
                    .iter()
                    .map(|line| line.1)
                    .collect::<Vec<_>>()
                    .join("\n"),
            )
            .unwrap();
            let run = traced(circuit, script);
            prop_assert!(*circuit == other);
            prop_assert_eq!(&run, &traced(&other, script));
            Ok(!run.0.is_empty())
        });
    }
}

#[test]
fn skipping_cycles_changes_nothing() {
    skipping_changes_nothing(CHARGED, 2_000);
    skipping_changes_nothing(
        Kit {
            large: true,
            ..CHARGED
        },
        300,
    );
}

fn skipping_changes_nothing(kit: Kit, cases: u32) {
    for_random_runs(kit, cases, cases / 40, |_, circuit, script| {
        let (mut skipping, mut full) = (
            Simulation::new(circuit),
            Simulation::traced(circuit).max_events(200_000),
        );
        for &step in script.steps() {
            let step = Script::from_iter([if let Step::Wait(time) = step {
                Step::Wait(time * 7)
            } else {
                step
            }]);
            let outcome = full.run(&step);
            prop_assert!(
                !outcome.as_ref().is_err_and(|error| error.is_limit()),
                "{outcome:?}"
            );
            prop_assert_eq!(&skipping.run(&step), &outcome);
            if outcome.is_err() {
                return Ok(false);
            }
            for part in circuit.parts() {
                let read = |run: &Simulation<'_>| {
                    (run.value(part), run.angle(part), run.state().deadline(part))
                };
                prop_assert_eq!(read(&skipping), read(&full), "{}", circuit.name(part));
            }
            for &part in circuit.capacitors() {
                prop_assert!((skipping.volts(part) - full.volts(part)).abs() < 1e-6);
            }
        }
        Ok(skipping.state().work < full.state().work / 2)
    });
}

#[test]
fn capacitors_and_diodes_follow_a_fine_backward_euler() {
    const STEP: f64 = 1e-5;
    let kit = Kit {
        cells: 1,
        lines: 14,
        moving: false,
        ..CHARGED
    };
    for_random_runs(kit, 250, 50, |_, circuit, script| {
        let mut run = Simulation::new(circuit);
        let mut volts = vec![0.0; circuit.parts().len()];
        let mut charged = false;
        for &step in script.steps() {
            let on: Vec<bool> = circuit.parts().map(|part| run.is_on(part)).collect();
            let mut network = Network::new(circuit, &on, 0);
            // A step too short for resistors to matter moves the charge that jumps.
            let Some(jumped) = network.volts(Some((&volts, STEP / 100.0))) else {
                prop_assert!(run.state().fault().is_some());
                break;
            };
            prop_assert_eq!(run.state().fault(), None);
            volts = jumped;
            let Step::Wait(time) = step else {
                let _ = run.run(&Script::from_iter([step]));
                continue;
            };
            run.wait(time / 10).unwrap();
            for _ in 0..(time.as_secs_f64() / 10.0 / STEP).round() as usize {
                volts = network.volts(Some((&volts, STEP))).unwrap();
            }
            for part in circuit
                .parts()
                .filter(|&part| circuit.kind(part) != PartKind::Diode)
            {
                let (found, plain) = (run.volts(part), volts[part.index()]);
                prop_assert!(
                    (found - plain).abs() < 0.15,
                    "{} has {found} V, but plain has {plain} V",
                    circuit.name(part)
                );
                charged |= circuit.kind(part) == PartKind::Capacitor && found.abs() > 1.0;
            }
        }
        Ok(charged)
    });
}

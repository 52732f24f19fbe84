//! Holds the translation, PDR and the whole prover to an explicit search and to the simulator.

mod explicit;
mod random;

use std::cell::Cell;
use std::time::Duration;

use fsm_core::support::StopCondition;
use itertools::Itertools;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::logic::{Checker, Clause, Goal, Lit, Outcome, Pdr, Terrain, Transition, Walk};
use super::{Decision, Obstacle, ProveError, Prover, Survey, Translation, Verdict};
use crate::compile::Circuit;
use crate::engine::{RunError, Simulation};
use crate::model::PartId;

const SLOW: Duration = Prover::DEFAULT_SLOW;

/// Runs `test` on random circuits, and requires that it says of a third that they put it to work.
fn for_circuits(analog: bool, cases: u32, test: impl Fn(&Circuit, u64) -> bool) {
    let factor = std::env::var("RELAY_CASES").map_or(1, |text| text.parse().unwrap());
    let config = Config {
        cases: cases * factor,
        rng_seed: RngSeed::Fixed(19),
        failure_persistence: None,
        max_shrink_iters: 100,
        ..Config::default()
    };
    let worked = Cell::new(0);
    let result =
        TestRunner::new(config).run(&(random::netlists(analog), any::<u64>()), |(text, seed)| {
            let circuit = Circuit::parse(&text).unwrap();
            worked.set(worked.get() + u32::from(test(&circuit, seed)));
            Ok(())
        });
    result.unwrap_or_else(|error| panic!("{error}"));
    assert!(
        3 * worked.get() > cases * factor,
        "only {} cases counted",
        worked.get()
    );
}

fn translate(circuit: &Circuit, slow: Duration) -> Translation {
    let start = Simulation::new(circuit);
    Translation::new(circuit, start.state(), &[], slow, StopCondition::default()).unwrap()
}

fn starts_shorted(circuit: &Circuit) -> bool {
    Simulation::new(circuit).state().fault().is_some()
}

#[test]
fn the_translation_has_exactly_the_states_of_the_circuit() {
    for_circuits(false, 1000, |circuit, _| {
        let translation = translate(circuit, SLOW);
        let expected = explicit::of_circuit(circuit, SLOW);
        assert_eq!(translation.approximated, []);
        assert_eq!(
            explicit::of_system(circuit, &translation, usize::MAX).unwrap(),
            expected
        );
        expected.all.len() > 8
    });
}

/// With every part slow, the meaning puts no order on the moves, so it covers any script.
#[test]
fn with_capacitors_motors_and_ac_it_has_every_state_of_the_simulator() {
    for_circuits(true, 400, |circuit, mut seed| {
        if starts_shorted(circuit) {
            return false;
        }
        let translation = translate(circuit, Duration::ZERO);
        let Some(reached) = explicit::of_system(circuit, &translation, 30_000) else {
            return false;
        };
        let mut run = Simulation::new(circuit);
        for _ in 0..300 {
            let values = circuit.parts().map(|part| run.is_on(part)).collect_vec();
            assert!(
                reached.all.contains(&values),
                "{values:?} at {:?}",
                run.now()
            );
            seed = fsm_core::support::mix(seed.wrapping_add(1));
            let hand = circuit.find(["A", "B"][seed as usize % 2]).unwrap();
            let result = match run.next_due().filter(|_| seed % 16 > 2) {
                Some(due) => run.wait(due - run.now()),
                None if seed % 3 == 0 => run.wait(Duration::from_millis(seed % 900)),
                None if run.is_on(hand) => run.release(hand),
                None => run.press(hand),
            };
            if let Err(error) = result {
                assert!(reached.has_short || !matches!(error, RunError::Short(_)));
                break;
            }
        }
        !translation.approximated.is_empty()
    });
}

#[test]
fn pdr_alone_agrees_with_an_explicit_search() {
    for_circuits(false, 400, |circuit, _| {
        let (mut translation, stop) = (translate(circuit, SLOW), StopCondition::default());
        let expected = explicit::of_circuit(circuit, SLOW);
        let parts = circuit.parts_with_values().skip(1);
        let pairs = parts.tuple_windows().collect_vec();
        let goals = pairs.iter().flat_map(|&(a, b)| {
            let (a, b) = (translation.value(a), translation.value(b));
            let lit = translation.system.aig.and(!a, b);
            [Goal::Lasting(lit), Goal::Passing(lit)]
        });
        let (goals, system) = (goals.collect_vec(), &translation.system);
        let (terrain, transition) = (
            Terrain::new(system, goals.clone(), 1),
            Transition::new(system),
        );
        let mut has_lemmas = false;
        for (index, &goal) in goals.iter().enumerate() {
            let (a, b): (PartId, PartId) = pairs[index / 2];
            let states = [&expected.lasting, &expected.all][index % 2];
            let is_met = states.iter().any(|on| !on[a.index()] && on[b.index()]);
            let mut start = Walk::new(&terrain);
            start.stop_at = Some(index as u32);
            match Pdr::default().run(system, goal, &[], &start, u64::MAX, stop) {
                Outcome::Proved(clauses) => {
                    let mut checker = Checker::new(system, &transition, &clauses, stop);
                    assert!(
                        !is_met
                            && checker.keeps(&clauses).unwrap()
                            && checker.excludes(goal).unwrap()
                    );
                    has_lemmas |= !clauses.is_empty();
                }
                Outcome::Reached(..) => assert!(is_met),
                Outcome::Buzzed(..) => {}
                Outcome::Shorted => assert!(!is_met),
                Outcome::Unfinished => panic!("there is no limit"),
            }
        }
        has_lemmas
    });
}

#[test]
fn pdr_tells_of_a_buzz_before_it_rests_a_proof_on_it() {
    // K is on only while Z buzzes.
    let text =
        "supply BAT plus gnd\nswitch GO\nno GO plus k\nrelay K k gnd\nnc Z k z\nrelay Z z gnd";
    let circuit = Circuit::parse(text).unwrap();
    let translation = translate(&circuit, SLOW);
    let goal = Goal::Lasting(translation.value(circuit.find("K").unwrap()));
    let (system, stop) = (&translation.system, StopCondition::default());
    let terrain = Terrain::new(system, vec![goal], 1);
    let (mut start, mut pdr) = (Walk::new(&terrain), Pdr::default());
    start.stop_at = Some(0);
    let outcomes = [(); 2].map(|()| pdr.run(system, goal, &[], &start, u64::MAX, stop));
    assert!(
        matches!(outcomes, [Outcome::Buzzed(..), Outcome::Proved(_)]),
        "{outcomes:?}"
    );
}

#[test]
fn the_prover_agrees_with_an_explicit_search_or_says_why_not() {
    compare_verdicts(40);
}

mod large {
    #[test]
    #[ignore = "takes seconds; benches/run calls it"]
    fn the_prover_agrees_on_many_circuits() {
        super::compare_verdicts(600);
    }
}

fn leaves_the_meaning(survey: &Survey) -> bool {
    !survey.buzzers().is_empty() || !survey.outlasted().is_empty()
}

fn compare_verdicts(cases: u32) {
    for_circuits(false, cases, |circuit, seed| {
        let expected = explicit::of_circuit(circuit, SLOW);
        let transients = seed % 3 == 0;
        let prover = Prover::new(circuit).transients(transients);
        let is_fuse = |part: &PartId| circuit.kind(*part) == crate::PartKind::Fuse;
        let blows = circuit
            .parts()
            .filter(is_fuse)
            .any(|fuse| expected.all.iter().any(|on| on[fuse.index()]));
        let shorts = prover.run().unwrap();
        match shorts.verdict() {
            Verdict::Undecided => assert!(leaves_the_meaning(shorts.survey())),
            Verdict::Holds => assert!(!expected.has_short && !blows),
            Verdict::Fails => {
                assert!(expected.has_short || blows || leaves_the_meaning(shorts.survey()))
            }
        }

        let table = match prover.conflicts(&circuit.parts_with_values().collect_vec()) {
            Err(ProveError::ShortAtStart) if expected.has_short => return false,
            table => table.unwrap(),
        };
        let buzzes = leaves_the_meaning(table.survey());
        let states = if transients {
            &expected.all
        } else {
            &expected.lasting
        };
        let agrees = |parts: &[PartId], decision: &Decision| {
            let is_met = states
                .iter()
                .any(|on| parts.iter().all(|part| on[part.index()]));
            match (decision.verdict(), decision.counterexample()) {
                (Verdict::Holds, _) => !is_met,
                (_, Some(found)) if found.is_reproduced() => {
                    let mut run = Simulation::new(circuit);
                    run.run(found.script()).unwrap();
                    (is_met || buzzes) && parts.iter().all(|&part| run.is_on(part))
                }
                (_, Some(_)) => is_met,
                _ => buzzes || (decision.obstacle() == Some(&Obstacle::Short) && !is_met),
            }
        };
        for (parts, decision) in table.pairs() {
            assert!(agrees(&parts, decision), "{parts:?} {decision:?}");
        }
        !buzzes && table.count(Verdict::Holds) > 0 && table.count(Verdict::Fails) > 1
    });
}

#[test]
fn the_checker_rejects_a_broken_invariant() {
    // B can pick up only after A, which never drops.
    let text = "supply BAT plus gnd\nbutton GO\nno GO plus a\nno A plus a\nrelay A a gnd\nno A plus b\nrelay B b gnd";
    let circuit = Circuit::parse(text).unwrap();
    let mut translation = translate(&circuit, SLOW);
    let [a, b] = ["A", "B"].map(|name| translation.value(circuit.find(name).unwrap()));
    let goal = Goal::Passing(translation.system.aig.and(!a, b));
    let (system, transition) = (&translation.system, Transition::new(&translation.system));
    let check = |clauses: &[Clause]| {
        let mut checker = Checker::new(system, &transition, clauses, StopCondition::default());
        [
            checker.keeps(clauses).unwrap(),
            checker.excludes(goal).unwrap(),
        ]
    };
    assert_eq!(check(&[vec![a, !b]]), [true, true]);
    assert_eq!(check(&[vec![a]]), [false, true], "it is false at the start");
    assert_eq!(check(&[vec![!b]]), [false, true], "a step breaks it");
    assert_eq!(
        check(&[vec![a, !b], vec![!a, b]]),
        [false, true],
        "one clause is too many"
    );
    assert_eq!(check(&[vec![]]), [false, true], "it has no states");
    assert_eq!(check(&[]), [true, false], "it admits the goal");
}

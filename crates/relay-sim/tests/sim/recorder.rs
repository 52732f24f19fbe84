//! What is done to a recorder replays exactly.

use std::time::Duration;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use relay_sim::{Circuit, PartKind, Recorder, RunError, Script, Simulation, Step, library};

fn circuit(lines: &str) -> Circuit {
    crate::circuit(&lines.replace(';', "\n"))
}

fn millis(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

#[test]
fn random_hands_replay_change_for_change() {
    let circuits = library::all()
        .iter()
        .map(|entry| crate::circuit(entry.netlist()));
    let rectifier = circuit(
        "supply AC ac g hz=50; button S; no S ac a; diode D a b; resistor R b c ohms=47; capacitor C c g farads=220u; relay K c g; polar P a g",
    );
    for (seed, circuit) in (0..).zip(circuits.chain([crate::format_2::hoist(), rectifier])) {
        let is_by_hand = |&part: &_| {
            let kind = circuit.kind(circuit.whole(part).unwrap_or(part));
            kind.is_manual() || (kind == PartKind::Selector && circuit.whole(part).is_some())
        };
        let hands: Vec<_> = circuit.parts().filter(is_by_hand).collect();
        let (mut rng, mut recorder) = (Pcg64::seed_from_u64(seed), Recorder::new(&circuit));
        for _ in 0..200 {
            let part = hands[rng.random_range(0..hands.len())];
            let time = Duration::from_micros(rng.random_range(0..150_000));
            let taken = match rng.random_range(0..8) {
                0 => recorder.tap(part, time),
                1 => recorder.take(Step::Press(part)).map(drop),
                2 => recorder.take(Step::Release(part)).map(drop),
                3 => recorder.wait_until(|run| !run.is_on(part), time).map(drop),
                _ => recorder.take(Step::Wait(time)).map(drop),
            };
            assert!(
                matches!(taken, Ok(()) | Err(RunError::Rejected(_))),
                "{taken:?}"
            );
        }
        let text = recorder.script().to_text(&circuit);
        let mut replay = Simulation::traced(&circuit);
        replay
            .run(&Script::parse(&text, &circuit).unwrap())
            .unwrap();
        let changes = replay.trace().unwrap().changes();
        assert_eq!(replay.now(), recorder.simulation().now());
        assert!(changes.len() > 20 && changes.len() as u64 == recorder.change_count());
        // Those of power coming on have no order.
        let later = recorder
            .recent_changes()
            .rev()
            .take_while(|change| !change.time().is_zero());
        assert!(
            later
                .zip(changes.iter().rev())
                .all(|(ours, &theirs)| ours == theirs),
            "{text}"
        );
    }
}

#[test]
fn a_tap_ends_on_time_within_any_wait_unless_a_hand_takes_over() {
    let bench = circuit("supply B p g; button A; nc A p a; relay K a g");
    let a = bench.find("A").unwrap();
    let mut recorder = Recorder::new(&bench);
    recorder.tap(a, millis(200)).unwrap();
    recorder.take(Step::Wait(millis(50))).unwrap();
    recorder.tap(a, millis(200)).unwrap();
    let script = Script::parse("wait until K\nexpect K off\nexpect A off", &bench).unwrap();
    assert_eq!(recorder.run(&script).unwrap_err().unmet()[0].line(), 2);
    recorder.tap(a, millis(200)).unwrap();
    recorder.take(Step::Press(a)).unwrap();
    recorder.take(Step::Wait(millis(900))).unwrap();
    assert_eq!(
        recorder.script().to_text(&bench),
        "press A\nwait 250ms\nrelease A\nwait 10ms\nexpect A off\npress A\nwait 900ms\nexpect K off\n"
    );
}

#[test]
fn a_replay_stops_at_the_same_short() {
    let bench = circuit("supply B p g; button A; no A p a; relay K a g; no K p g");
    let mut recorder = Recorder::new(&bench);
    recorder.tap(bench.find("A").unwrap(), millis(200)).unwrap();
    let short = recorder.take(Step::Wait(millis(900))).unwrap_err();
    assert_eq!(recorder.take(Step::Wait(millis(1))), Err(short.clone()));
    assert_eq!(recorder.script().to_text(&bench), "press A\nwait 10ms\n");
    let replayed = Simulation::new(&bench).run(&recorder.script()).unwrap_err();
    assert!(replayed.stop() == Some(&short) && recorder.stop() == Some(&short));
    assert!(
        Recorder::new(&circuit("supply B p g; button A; nc A p g"))
            .stop()
            .is_some()
    );
}

mod large {
    use super::*;

    #[test]
    #[ignore = "takes seconds"]
    fn a_long_buzz_replays_within_the_limit_on_one_wait() {
        let buzzer = circuit("supply B p g; nc K p a; relay K a g operate=1us release=1us");
        let mut recorder = Recorder::new(&buzzer);
        for _ in 0..2 {
            recorder.take(Step::Wait(millis(3000))).unwrap();
        }
        assert!(recorder.change_count() > Simulation::DEFAULT_MAX_EVENTS);
        Simulation::new(&buzzer).run(&recorder.script()).unwrap();
    }
}

//! Claims that would hold for a bad reason.

use std::time::Duration;

use itertools::Itertools;
use relay_sim::prove::Verdict::{Fails, Holds, Undecided};
use relay_sim::prove::{Obstacle, ProveError, Prover};
use relay_sim::{RunError, Script, Simulation, library};

use super::{circuit, decide, names, prove, script};

#[test]
fn a_short_has_a_script_and_makes_nothing_hold() {
    let reversing = crate::circuit(library::get("reversing").unwrap().netlist());
    assert_eq!(Prover::new(&reversing).run().unwrap().verdict(), Holds);

    let faulty = circuit("button A, button B, no A plus k, relay K k gnd, no K plus x, no B x gnd");
    let proof = Prover::new(&faulty).run().unwrap();
    let stop = Simulation::new(&faulty)
        .run(proof.counterexample().unwrap().script())
        .unwrap_err();
    assert!(matches!(stop.stop(), Some(RunError::Short(_))));
    let proof = prove(&faulty, "K & B");
    assert_eq!(
        (proof.verdict(), proof.decision().obstacle()),
        (Undecided, Some(&Obstacle::Short))
    );
    assert!(proof.survey().short().is_some());

    for dead in [
        "button B, nc B plus gnd",
        "button B, relay K plus gnd, no K plus gnd",
    ] {
        let dead = circuit(dead);
        assert_eq!(Prover::new(&dead).run().unwrap().verdict(), Fails);
        assert!(matches!(
            Prover::new(&dead).never("B").unwrap().run(),
            Err(ProveError::ShortAtStart)
        ));
    }
}

#[test]
fn a_circuit_that_never_settles_gets_no_empty_proof() {
    // No state lasts at all, or none once B is pressed.
    for feed in ["plus", "b"] {
        let buzzing = circuit(&format!(
            "button B, no B plus b, relay K b gnd, nc Z {feed} z, relay Z z gnd, nc B plus m, relay M m gnd"
        ));
        let proof = prove(&buzzing, "K & B");
        assert_eq!(
            names(&buzzing, proof.survey().buzzers().iter().copied()),
            "Z"
        );
        script(&buzzing, &proof);
        assert_eq!(prove(&buzzing, "K & M").verdict(), Holds);
        let buzzer = Obstacle::Buzz(vec![buzzing.find("Z").unwrap()]);
        assert_eq!(prove(&buzzing, "Z").decision().obstacle(), Some(&buzzer));
    }
    // A buzzer's pulses keep both relays up, though one of them is always about to drop.
    let held = circuit(
        "nc Z plus z, relay Z z gnd, co Z plus a b, relay A a gnd operate=1ms release=50ms, \
         relay B b gnd operate=1ms release=50ms",
    );
    script(&held, &prove(&held, "A & B"));
}

#[test]
fn a_timer_that_quick_parts_outlast_gets_no_empty_proof() {
    let watchdog = |operate: &str, more: &str| {
        circuit(&format!(
            "switch GO, no GO plus g, relay A g gnd operate=60ms, no A plus b, \
             relay B b gnd operate={operate}, nc B g t, ondelay T t gnd delay=100ms, \
             no T plus k, no K plus k, relay K k gnd{more}"
        ))
    };
    let early = watchdog("30ms", "");
    let proof = prove(&early, "K");
    assert_eq!(
        (proof.verdict(), proof.survey().outlasted()),
        (Holds, &[][..])
    );

    let late = watchdog("60ms", "");
    let proof = prove(&late, "K");
    assert!(script(&late, &proof).starts_with("press GO"));
    assert_eq!(
        names(&late, proof.survey().outlasted().iter().copied()),
        "T"
    );
    let midway = Script::parse("press GO\nwait 90ms", &late).unwrap();
    let held = Prover::new(&late).hold(late.find("GO").unwrap(), true);
    assert_eq!(decide(&late, held.after(&midway), "K").verdict(), Fails);
    let proof = decide(
        &late,
        Prover::new(&late).slow(Duration::from_millis(60)),
        "K",
    );
    assert_eq!(
        (proof.verdict(), proof.survey().outlasted()),
        (Fails, &[][..])
    );

    let shorting = watchdog("60ms", ", no K plus gnd");
    assert_eq!(Prover::new(&shorting).run().unwrap().verdict(), Fails);
}

#[test]
fn a_condition_that_contradicts_itself_is_named() {
    let circuit = circuit("switch A, switch B, no A plus k, relay K k gnd");
    let conditions = ["K & !A", "(K | B) & !K & !B"];
    let prover = conditions
        .iter()
        .try_fold(Prover::new(&circuit), |it, text| it.never(text));
    let proof = prover.unwrap().run().unwrap();
    assert_eq!(proof.verdict(), Holds);
    assert_eq!(proof.contradictory().iter().join(", "), conditions[1]);
}

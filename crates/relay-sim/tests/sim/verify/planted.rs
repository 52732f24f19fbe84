use std::sync::atomic::AtomicBool;
use std::time::Duration;

use fsm_core::StopReason;
use relay_sim::RunError;
use relay_sim::bluff::Machine;
use relay_sim::verify::FindingKind::{Never, Oscillation, Race, Short};
use relay_sim::verify::{Limit, Verifier};

use super::{circuit, kinds, parts, replay, script, verify};

const STARTER: &str =
    "button START, button STOP, nc STOP plus a, no START a k, no K a k, relay K k gnd";

#[test]
fn a_starter_is_sound() {
    let report = verify(&circuit(STARTER));
    assert!(report.is_ok(), "{report:?}");
    assert_eq!(report.states(), 8);
}

#[test]
fn a_short_comes_with_a_shortest_script_that_shorts() {
    let planted = circuit(&format!(
        "{STARTER}, button TEST, no K plus b, no TEST b gnd"
    ));
    let report = verify(&planted);
    assert_eq!(kinds(&report), [Short]);
    let finding = &report.findings()[0];
    assert!(finding.is_reproduced() && !finding.is_hasty());
    assert_eq!(script(&planted, finding).matches("press").count(), 2);
    assert!(matches!(replay(&planted, finding), Err(RunError::Short(_))));

    let mended = format!("{STARTER}, button TEST, no K plus b, no TEST b c, lamp L c gnd");
    assert!(verify(&circuit(&mended)).is_ok());
}

#[test]
fn a_short_at_power_on_needs_no_steps() {
    let planted = circuit("button B, nc B plus gnd");
    let report = verify(&planted);
    assert_eq!(kinds(&report), [Short]);
    assert!(report.findings()[0].is_reproduced());
    assert!(matches!(
        replay(&planted, &report.findings()[0]),
        Err(RunError::Short(_))
    ));
}

#[test]
fn a_short_that_the_stated_timing_avoids_is_marked() {
    // A makes before B breaks only if A is the faster. SW stays on, or its release would race too.
    let with_speeds = |a: u32, b: u32| {
        circuit(&format!(
            "relay A plus gnd operate={a}ms, relay B plus gnd operate={b}ms, no A plus x, nc B x gnd"
        ))
    };
    for (a, b, reproduced) in [(5, 10, true), (20, 10, false)] {
        let planted = with_speeds(a, b);
        let report = verify(&planted);
        assert_eq!(kinds(&report), [Short]);
        assert_eq!(report.findings()[0].is_reproduced(), reproduced);
        assert_eq!(replay(&planted, &report.findings()[0]).is_err(), reproduced);
    }
}

#[test]
fn a_buzzer_never_settles() {
    let planted = circuit("button B, no B plus a, nc K a k, relay K k gnd");
    let report = verify(&planted);
    assert_eq!(kinds(&report), [Oscillation]);
    let finding = &report.findings()[0];
    assert_eq!(parts(&planted, finding), ["K"]);
    assert!(finding.is_reproduced());
    assert!(
        !replay(&planted, finding)
            .unwrap()
            .settle(Duration::from_secs(10))
            .unwrap()
    );
}

#[test]
fn a_buzzer_that_a_slow_relay_must_stop_is_no_oscillation() {
    let stopped =
        "button B, no B plus a, nc K a b, nc SLOW b k, relay K k gnd, relay SLOW a gnd operate=1s";
    assert!(verify(&circuit(stopped)).is_ok());
}

#[test]
fn two_buzzers_are_two_findings_and_a_ring_is_one() {
    let two = circuit(
        "button B, no B plus a, nc K a k, relay K k gnd, button C, no C plus c, nc M c m, relay M m gnd",
    );
    assert_eq!(kinds(&verify(&two)), [Oscillation, Oscillation]);
    let ring = circuit("nc B plus a, relay A a gnd, no A plus b, relay B b gnd");
    let report = verify(&ring);
    assert_eq!(kinds(&report), [Oscillation]);
    assert_eq!(parts(&ring, &report.findings()[0]), ["A", "B"]);
}

#[test]
fn motors_polar_relays_on_ac_and_what_they_drive_may_run_for_ever() {
    let running = circuit(
        "supply AC ac gnd hz=50, button B, no B ac p, polar P p gnd, no P plus k, relay K k gnd, \
         no B plus m, motor M m gnd sectors=0-90, no M plus j, relay J j gnd, \
         no K plus x, no J x l, lamp L l gnd",
    );
    assert!(verify(&running).is_ok());
    let report = Verifier::new(&running)
        .never("L & !B")
        .unwrap()
        .run()
        .unwrap();
    assert_eq!(kinds(&report), [Never], "both may stop in the on position");
    assert!(report.findings()[0].is_reproduced());
    replay(&running, &report.findings()[0]).unwrap();
}

#[test]
fn a_race_names_its_rivals_and_both_outcomes() {
    // A third relay moves at the same time, and has no part in it.
    let planted = circuit(
        "button GO, no GO plus g, nc B g a, no A g a, relay A a gnd, nc A g b, no B g b, \
         relay B b gnd operate=20ms, relay IDLE g gnd",
    );
    let report = verify(&planted);
    assert_eq!(kinds(&report), [Race]);
    let finding = &report.findings()[0];
    assert_eq!(parts(&planted, finding), ["A", "B"]);
    assert_eq!(script(&planted, finding), "press GO");
    assert!(finding.is_reproduced());
    assert_eq!(
        finding.to_string(),
        "A and B race: if A moves first, it can settle with A on, B off; \
         if B moves first, it can settle with A off, B on"
    );

    let in_turn = "button GO, no GO plus g, relay A g gnd, no A g b, relay B b gnd";
    assert!(verify(&circuit(in_turn)).is_ok());
}

#[test]
fn a_race_that_ends_alike_either_way_is_none() {
    let harmless = "button GO, no GO plus g, relay A g gnd, nc A g b, relay B b gnd";
    assert!(verify(&circuit(harmless)).is_ok());
}

/// A reversing starter. The contacts of the parts named block each direction.
fn reversing(block_forward: &[&str], block_reverse: &[&str]) -> relay_sim::Circuit {
    let direction = |button: &str, relay: &str, blockers: &[&str]| {
        let chain: String = (blockers.iter().enumerate())
            .map(|(k, part)| format!("nc {part} {button}{k} {button}{}, ", k + 1))
            .collect();
        format!(
            "button {button}, no {button} a {button}0, no {relay} a {button}0, {chain}\
             relay {relay} {button}{} gnd",
            blockers.len()
        )
    };
    circuit(&format!(
        "button STOP, nc STOP plus a, {}, {}",
        direction("F", "FWD", block_forward),
        direction("R", "REV", block_reverse)
    ))
}

#[test]
fn a_broken_interlock_lets_both_contactors_in() {
    let check = |circuit| {
        Verifier::new(circuit)
            .never("FWD & REV")
            .unwrap()
            .run()
            .unwrap()
    };
    let (planted, mended) = (
        reversing(&["R"], &[]),
        reversing(&["R", "REV"], &["F", "FWD"]),
    );
    assert!(check(&mended).is_ok());
    let report = check(&planted);
    assert_eq!(kinds(&report), [Never]);
    assert_eq!(
        script(&planted, &report.findings()[0]),
        "press R, wait 100ms, press F, wait 100ms, release R, wait 100ms, expect FWD on, expect REV on"
    );
    replay(&planted, &report.findings()[0]).unwrap();
}

#[test]
fn two_buttons_at_once_beat_an_interlock_of_relay_contacts() {
    let starter = reversing(&["REV"], &["FWD"]);
    let report = verify(&starter);
    assert_eq!(kinds(&report), [Oscillation, Race]);
    for finding in report.findings() {
        assert!(finding.is_hasty() && finding.is_reproduced(), "{finding:?}");
        assert_eq!(script(&starter, finding).matches("press").count(), 2);
    }
    // Patient hands need longer: both buttons are held while STOP is let go.
    let report = Verifier::new(&starter).patient(true).run().unwrap();
    assert!(
        script(&starter, &report.findings()[1]).ends_with("release STOP"),
        "{report:?}"
    );
}

#[test]
fn a_fault_that_only_a_dead_heat_reaches_is_found() {
    let planted = circuit(
        "button GO, no GO plus g, nc B g a, no A g a, relay A a gnd, nc A g b, no B g b, relay B b gnd, \
         no A plus x, no B x gnd",
    );
    let report = verify(&planted);
    assert_eq!(kinds(&report), [Short, Race]);
    assert!(matches!(
        replay(&planted, &report.findings()[0]),
        Err(RunError::Short(_))
    ));
}

#[test]
fn a_condition_on_a_motor_without_sectors_is_refused_and_not_passed() {
    let pump = circuit("motor PUMP plus gnd");
    let refusal = Verifier::new(&pump).never("PUMP").unwrap_err();
    assert!(refusal.to_string().contains("has no sectors"), "{refusal}");
}

#[test]
fn a_tie_of_13_relays_is_not_searched_in_full_and_says_so() {
    // Each relay cuts the feed of all.
    let quiz = |players: usize| {
        let player = |i| format!("nc K{i} f{i} f{}, relay K{i} f{players} gnd", i + 1);
        let players: Vec<_> = (0..players).map(player).collect();
        circuit(&format!("button GO, no GO plus f0, {}", players.join(", ")))
    };
    let skips = |players| {
        let report = Verifier::new(&quiz(players)).max_states(5).run().unwrap();
        report.has_skipped_ties()
    };
    assert!(skips(13) && !skips(3));
}

#[test]
fn a_search_that_is_cut_short_is_not_ok() {
    let starter = circuit(STARTER);
    let report = Verifier::new(&starter).max_states(3).run().unwrap();
    assert_eq!(report.limit(), Some(Limit::States));
    assert!(report.findings().is_empty() && !report.is_ok());
    assert_eq!(report.stop_reason(), Some(StopReason::StateLimit));

    let flag = AtomicBool::new(true);
    let stop = |verifier: Verifier<'_>| verifier.never("K").unwrap().run().unwrap().stop_reason();
    assert_eq!(
        stop(Verifier::new(&starter).cancel_on(&flag)),
        Some(StopReason::Cancelled)
    );
    assert_eq!(
        stop(Verifier::new(&starter).time_limit(Duration::ZERO)),
        Some(StopReason::TimeLimit)
    );
}

#[test]
fn the_bluffing_machine_is_sound_in_patient_hands_and_never_claims_red_as_green() {
    let machine = Machine::original();
    let verifier = Verifier::new(machine.circuit()).patient(true);
    let verifier = verifier
        .never("L4 & L5 | L3 & L4")
        .unwrap()
        .never("L2 & L5")
        .unwrap();
    let report = verifier.run().unwrap();
    assert_eq!((kinds(&report), report.limit()), (vec![Never], None));
    assert_eq!(
        parts(machine.circuit(), &report.findings()[0]),
        ["L2", "L5"]
    );
}

#[test]
fn a_part_that_only_watches_a_race_is_no_rival() {
    // A cuts off the counter too, but the circuit settles alike whether or not it has counted.
    let planted = circuit(
        "button GO, no GO plus g, relay A g gnd, nc A g k, no K g k, relay K k gnd, nc A g n, counter N n gnd",
    );
    let report = verify(&planted);
    assert_eq!(kinds(&report), [Race]);
    assert_eq!(parts(&planted, &report.findings()[0]), ["A", "K"]);
}

#[test]
fn unrelated_relays_add_their_states_and_keep_their_findings() {
    let relay = |i| format!("button B{i}, no B{i} plus k{i}, relay K{i} k{i} gnd");
    let twenty = (0..20).map(relay).collect::<Vec<_>>().join(", ");
    let report = verify(&circuit(&twenty));
    assert_eq!((report.is_ok(), report.states()), (true, 1 + 20 * 3));

    let faulty = circuit(&format!(
        "{twenty}, no K7 plus x, nc Z x z, relay Z z gnd, button T, no K3 plus y, no T y gnd, \
         nc F plus f, relay F f gnd operate=1s release=1s"
    ));
    let verifier = Verifier::new(&faulty)
        .never("K1 & K19")
        .unwrap()
        .never("K2 & !B2")
        .unwrap();
    let report = verifier.run().unwrap();
    assert_eq!(kinds(&report), [Short, Oscillation, Oscillation, Never]);
    assert_eq!(report.passing(), ["K2 & !B2"]);
    assert!(
        report.findings().iter().all(|found| found.is_reproduced()),
        "{report:?}"
    );
    assert_eq!(parts(&faulty, &report.findings()[1]), ["F"]);
    replay(&faulty, &report.findings()[3]).unwrap();

    let report = Verifier::new(&circuit(&twenty))
        .max_states(30)
        .run()
        .unwrap();
    assert_eq!(report.limit(), Some(Limit::States));
}

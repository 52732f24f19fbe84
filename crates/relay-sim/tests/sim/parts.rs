//! Timers, relays with two coils, switches of several positions, fuses, and states at power-on.

use std::time::Duration;

use relay_sim::{Circuit, Netlist, RunError, Simulation};

use crate::run;

/// A circuit on 24 V, in which `A` feeds the net `a` and `B` the net `b`.
fn bench(lines: &str) -> Circuit {
    let head = "supply BAT plus gnd; button A; button B; no A plus a; no B plus b";
    crate::circuit(&format!("{head}; {lines}").replace(';', "\n"))
}

fn why(run: &Simulation<'_>, name: &str) -> String {
    run.why(run.circuit().find(name).unwrap()).to_string()
}

#[test]
fn a_timer_is_slow_one_way_and_starts_afresh() {
    run(
        &bench("ondelay ON a gnd delay=2s; offdelay OFF a gnd delay=3s"),
        "pulse A 1.9s; expect ON off; expect OFF on; wait 2.9s; expect OFF on;
         press A; wait 1999ms; expect ON off; wait 1ms; expect ON on;
         release A; wait 5ms; expect ON off; wait 2994ms; expect OFF on; wait 1ms; expect OFF off",
    );
}

#[test]
fn a_latch_follows_one_coil_alone() {
    let latch = bench("latch K a gnd b gnd");
    let set = run(
        &latch,
        "pulse A 9ms; wait 1s; expect K off; pulse A 10ms; wait 1h; expect K on",
    );
    assert_eq!(
        why(&set, "K"),
        "K is on: its first coil has no current; its nearest way from a supply is open at no A; \
         the coil K.reset has no current; its nearest way from a supply is open at no B; \
         it stays where it was put"
    );
    run(
        &latch,
        "press A; press B; wait 1s; expect K off; release B; wait 10ms; expect K on;
         press B; wait 1s; expect K on; release A; wait 9ms; expect K on; wait 1ms; expect K off",
    );
}

#[test]
fn a_change_from_one_coil_to_the_other_restarts_no_timer() {
    for coils in ["x gnd y gnd", "y gnd x gnd"] {
        run(
            &bench(&format!("co B a x y; twocoil K {coils}")),
            "press A; wait 6ms; press B; wait 4ms; expect K on; release B; wait 1s; expect K on;
             release A; wait 5ms; expect K off",
        );
    }
}

#[test]
fn a_selector_stands_at_one_position_and_never_bridges_two() {
    let selector = bench(
        "selector S positions=up,mid,down start=mid; no S.up plus x; no S.down x gnd; lamp L x gnd",
    );
    let mut run = run(
        &selector,
        "expect S mid; turn S up; expect L on; turn s DOWN; expect L off; expect S.up off; turn S down",
    );
    assert_eq!(why(&run, "S"), "S stands at down, by hand");
    let down = selector.find("S.down").unwrap();
    assert!(matches!(run.release(down), Err(RunError::Rejected(_))));
    assert_eq!(run.position(selector.find("S").unwrap()), Some(down));
}

#[test]
fn a_stepper_goes_round_and_homes_by_its_interrupter() {
    run(
        &bench("stepper S a gnd positions=3; stepper T a gnd positions=x,y advance=release"),
        "press A; wait 10ms; expect S 2; expect T x; wait 1s; expect S 2; release A; wait 5ms; expect T y;
         repeat 2; pulse A; wait 10ms; end; expect S 1; expect T y",
    );
    let homing = bench("stepper S a gnd positions=0..9 start=4; nc S b x; nc S.0 x a");
    let mut run = run(
        &homing,
        "press B; wait until S 0; wait 1s; expect S 0; expect S off",
    );
    assert!(why(&run, "S").starts_with("S stands at 0, and its magnet is off"));
    assert!(run.press(homing.find("S.3").unwrap()).is_err());
}

#[test]
fn a_fuse_blows_on_an_overload_or_a_short_and_stays_so() {
    let fused = bench(
        "fuse F a x amps=100m; lamp L x gnd; resistor R x y ohms=300; no B y gnd; no F plus w; lamp ALARM w gnd",
    );
    let intact = run(
        &fused,
        "press A; wait 1s; pulse B 9ms; wait 1s; expect F intact",
    );
    assert_eq!(
        why(&intact, "F"),
        "F is intact: it carries 0.04 A, by supply BAT → no A → fuse F → lamp L"
    );
    let blown = run(
        &fused,
        "press A; pulse B 10ms; wait 1h; expect F blown; expect L off; expect ALARM on",
    );
    assert!(why(&blown, "L").ends_with("open at fuse F"));
    run(
        &bench("fuse F a x amps=5; no B x gnd"),
        "press A; press B; wait 10ms; expect F blown",
    );
}

#[test]
fn parts_start_as_they_are_told() {
    run(
        &bench(
            "relay HELD h gnd start=on; no HELD plus h; relay LOOSE a gnd start=on; polar P a gnd start=on;
             latch L a gnd b gnd start=on; switch S start=on; counter N a gnd start=7; fuse F plus f amps=1 start=blown;
             lamp DARK f gnd; capacitor C c gnd farads=1m start=24; relay SLOW c gnd",
        ),
        "expect LOOSE on; expect N 7; wait 5ms; expect LOOSE off; wait 800ms; expect SLOW on; wait 50ms; expect SLOW off;
         expect HELD on; expect P on; expect L on; expect S on; expect DARK off; pulse A; expect N 8",
    );
}

#[test]
fn the_builder_makes_the_same_parts() {
    let second = Duration::from_secs(1);
    let mut built = Netlist::new();
    built.on_delay("T", "a", "b").delay(second);
    built.off_delay("U", "a", "b").delay(second).start("on");
    built.latch("L", ["a", "b"], ["c", "b"]).ohms2(50.0);
    built.two_coil("K", ["a", "b"], ["c", "b"]);
    built.selector("S").positions(["x", "y"]).start("y");
    built
        .stepper("W", "a", "b")
        .positions(0..3)
        .advance_on_release();
    built.fuse("F", "a", "c").amps(2.0);
    built.closed_switch("M").no("K/2", "a", "c");
    let text = "ondelay T a b delay=1; offdelay U a b delay=1 start=on; latch L a b c b ohms2=50; twocoil K a b c b;
        selector S positions=x,y start=y; stepper W a b positions=0..2 advance=release; fuse F a c amps=2;
        switch M start=on; no K/2 a c";
    assert_eq!(
        built.compile().unwrap(),
        crate::circuit(&text.replace(';', "\n"))
    );
    built.relay("X", "a", "b").start("on\nbutton Y");
    assert!(built.compile().is_err());
}

#[cfg(feature = "check")]
mod verified {
    use relay_sim::verify::{FindingKind, Report, Verifier};

    use super::*;

    fn search(circuit: &Circuit, never: &str) -> Report {
        let report = Verifier::new(circuit).never(never).unwrap().run().unwrap();
        for finding in report.findings() {
            assert!(finding.is_reproduced(), "{finding}");
            Simulation::new(circuit).run(finding.script()).unwrap();
        }
        report
    }

    #[test]
    fn a_fuse_does_not_hide_a_short() {
        let report = search(&bench("fuse F a x amps=1; no B x gnd"), "A & !A");
        let [finding] = report.findings() else {
            panic!("{report:?}")
        };
        assert_eq!(
            (finding.kind(), finding.to_string()),
            (FindingKind::Fuse, "fuse F can blow".into())
        );
        assert!(search(&bench("fuse F a x amps=1; lamp L x gnd"), "F").is_ok());
    }

    #[test]
    fn positions_exclude_each_other_and_all_are_reached() {
        let switches = bench("selector S positions=3; no S.3 a m; stepper W m gnd positions=3");
        assert!(search(&switches, "S.1 & S.2 | W.1 & W.3 | !(S.1 | S.2 | S.3)").is_ok());
        let report = search(&switches, "W.3 & S.2");
        let script = report.findings()[0].script().to_text(&switches);
        assert!(
            script.contains("turn S 3") && script.contains("turn S 2"),
            "{script}"
        );
    }

    #[test]
    fn both_coils_and_the_first_state_count() {
        let is_ok = |lines, never| search(&bench(lines), never).is_ok();
        assert!(!is_ok("twocoil K a gnd b gnd", "K & !A"));
        assert!(is_ok("twocoil K a gnd b gnd", "K & !A & !B | !K & B"));
        assert!(!is_ok("latch K a gnd b gnd", "K & !A & !B"));
        assert!(is_ok("latch K a gnd b gnd", "K & B & !A"));
        assert!(is_ok("latch K a gnd x gnd start=on", "!K"));
        assert!(!is_ok("offdelay T a gnd delay=1s", "T & !A"));
    }

    #[test]
    fn the_star_delta_starter_is_sound_but_not_without_its_interlock() {
        let netlist = relay_sim::library::get("stardelta").unwrap().netlist();
        let findings = |text: &str| {
            let circuit = crate::circuit(text);
            let verifier = Verifier::new(&circuit).slow(Duration::ZERO).patient(true);
            verifier
                .never("STAR & DELTA")
                .unwrap()
                .run()
                .unwrap()
                .findings()
                .len()
        };
        assert_eq!(findings(netlist), 0);
        assert_eq!(
            findings(&netlist.replace("nc STAR/1 late", "no MAIN late")),
            1
        );
    }
}

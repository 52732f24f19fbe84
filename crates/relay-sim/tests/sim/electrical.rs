//! The electrical model, against values worked out on paper.

use std::time::Duration;

use fsm_core::Runner;
use relay_sim::{Circuit, Event, Rejection, RunError, Script, Simulation, Value};

use crate::{circuit, run};

fn on_24_volts(lines: &str) -> Circuit {
    circuit(&format!(
        "supply BAT plus gnd\n{}",
        lines.replace(';', "\n")
    ))
}

#[track_caller]
fn assert_volts(run: &Simulation<'_>, name: &str, volts: f64) {
    let found = run.volts(run.circuit().find(name).unwrap());
    assert!(
        (found - volts).abs() < 1e-6,
        "{name} has {found} V, not {volts} V"
    );
}

/// The times at which a part changed, in microseconds.
fn times(run: &Simulation<'_>, name: &str) -> Vec<u128> {
    let part = run.circuit().find(name).unwrap();
    let changes = run.trace().unwrap().changes().iter();
    changes
        .filter(|change| change.part() == part)
        .map(|change| change.time().as_micros())
        .collect()
}

fn stop(circuit: &Circuit, script: &str) -> RunError {
    let script = Script::parse(&script.replace(';', "\n"), circuit).unwrap();
    let error = Simulation::new(circuit).run(&script).unwrap_err();
    error.stop().unwrap().clone()
}

#[test]
fn coils_in_series_share_the_voltage_and_a_shunt_drops_one() {
    let circuit = on_24_volts(
        "relay A plus mid; relay B mid gnd; button SB; no SB mid gnd; button SA; no SA plus mid",
    );
    // 12 V is between drop and pull, so each stays as it is.
    let run = run(
        &circuit,
        "wait 1s; expect A off; press SB; wait 10ms; expect A on; release SB; wait 1s; expect A on; expect B off;
         press SA; wait 5ms; expect A off; wait 5ms; expect B on; release SA; wait 1s; expect B on; expect A off",
    );
    assert_volts(&run, "A", 12.0);
}

#[test]
fn a_bridge_gets_its_true_voltage_and_a_dangling_load_none() {
    let circuit = on_24_volts(
        "resistor A plus l ohms=100; resistor B plus r ohms=200; resistor C l gnd ohms=200; resistor D r gnd ohms=100;
         resistor X l r ohms=100; lamp DANGLING l nowhere; lamp ADRIFT here there",
    );
    let run = run(&circuit, "");
    assert_volts(&run, "X", 24.0 / 7.0);
    assert_volts(&run, "DANGLING", 0.0);
    assert_volts(&run, "ADRIFT", 0.0);
}

#[test]
fn exactly_the_pull_voltage_is_enough() {
    run(
        &on_24_volts("resistor R plus a ohms=300; relay K gnd a"),
        "wait 10ms; expect K on",
    );
    run(
        &on_24_volts("resistor R plus a ohms=300.001; relay K gnd a"),
        "wait 1s; expect K off",
    );
}

#[test]
fn a_timer_restarts_if_its_condition_lapses() {
    let circuit = on_24_volts("button B; no B plus a; relay K a gnd");
    let run = run(
        &circuit,
        "press B; wait 9ms; release B; wait 1ms; press B; wait 20ms; release B; wait 4ms; press B; wait 1s",
    );
    assert_eq!(times(&run, "K"), [20_000]);
}

#[test]
fn timers_due_at_one_instant_fire_together() {
    // Each would cut the other off if it were first.
    let circuit = on_24_volts("nc B plus a; relay A a gnd; nc A plus b; relay B b gnd");
    run(
        &circuit,
        "wait 10ms; expect A on; expect B on; wait 5ms; expect A off; expect B off",
    );
}

#[test]
fn a_relay_without_delay_moves_before_the_next_step() {
    run(
        &on_24_volts("button B; no B plus a; relay K a gnd operate=0 release=0"),
        "press B; expect K on; release B; expect K off",
    );
}

#[test]
fn a_capacitor_delays_a_relay_by_what_its_values_say() {
    let circuit =
        on_24_volts("resistor R plus a ohms=200; relay K a gnd; capacitor C a gnd farads=4700u");
    let expected = (0.705 * 9f64.ln() + 0.01) * 1e6;
    assert_eq!(times(&run(&circuit, "wait 5s"), "K"), [expected as u128]);
}

#[test]
fn a_capacitor_jumps_to_the_supply_and_feeds_backwards() {
    let circuit = on_24_volts(
        "button B; no B plus a; switch S; nc S a c; capacitor C c gnd farads=1000u; relay K a gnd",
    );
    assert_volts(&run(&circuit, "press B"), "C", 24.0);
    let expected = (1.0 + 0.6 * 4f64.ln() + 0.005) * 1e6;
    assert_eq!(
        times(&run(&circuit, "press B; wait 1s; release B; wait 5s"), "K"),
        [10_000, expected as u128]
    );
}

#[test]
fn capacitors_share_their_charge_and_keep_it() {
    let circuit = on_24_volts(
        "switch S; co S a b plus; capacitor A a gnd farads=1u; capacitor B b gnd farads=3u; button Z; no Z b gnd;
         capacitor TOP plus mid farads=1u; capacitor BOTTOM mid gnd farads=2u",
    );
    let shared = run(&circuit, "press S; release S; press S; wait 1y");
    assert_volts(&shared, "B", 10.5);
    assert_volts(&shared, "BOTTOM", 8.0);
    assert_volts(&run(&circuit, "press S; press Z; release Z"), "A", 0.0);
}

#[test]
fn a_slow_capacitor_keeps_its_time_beside_a_very_fast_one() {
    let circuit = on_24_volts(
        "resistor R plus a ohms=1M; capacitor SLOW a gnd farads=1m; resistor LINK a b ohms=1; capacitor FAST b gnd farads=1n",
    );
    assert_volts(
        &run(&circuit, "wait 1000.001s"),
        "SLOW",
        24.0 * (1.0 - (-1f64).exp()),
    );
}

#[test]
fn diodes_choose_the_higher_supply_and_block_the_reverse() {
    let circuit = on_24_volts(
        "supply LOW low gnd volts=12; switch S; no S plus high; diode D1 high a; diode D2 low a; lamp L a gnd volts=24;
         diode BACK b plus; lamp DARK b gnd volts=24",
    );
    assert_volts(&run(&circuit, "expect L off; expect DARK off"), "L", 12.0);
    assert_volts(&run(&circuit, "press S; expect L on"), "L", 24.0);
}

#[test]
fn a_diode_clamps_a_charging_capacitor() {
    let circuit = on_24_volts(
        "supply LOW low gnd volts=12; resistor R plus a ohms=1k; capacitor C a gnd farads=1m; diode D a low",
    );
    assert_volts(
        &run(&circuit, "wait 500ms"),
        "C",
        24.0 * (1.0 - (-0.5f64).exp()),
    );
    let mut clamped = run(&circuit, "wait 1s");
    assert_volts(&clamped, "C", 12.0);
    assert!(clamped.settle(Duration::ZERO).unwrap());
}

#[test]
fn two_diodes_that_clamp_together_do_not_chatter() {
    let circuit = on_24_volts(
        "button B; no B plus a; no B plus b; supply LOW low gnd volts=12; diode DA low a; diode DB low b;
         resistor RA a gnd ohms=100; resistor RB b gnd ohms=300;
         capacitor CA a gnd farads=22u; capacitor CB b gnd farads=47u; capacitor X a b farads=330u",
    );
    let script = Script::parse("press B\nrelease B\nwait 1s", &circuit).unwrap();
    let mut run = Simulation::new(&circuit).max_events(1_000);
    run.run(&script).unwrap();
    assert_volts(&run, "CA", 12.0);
    assert_volts(&run, "CB", 12.0);
}

#[test]
fn a_voltage_doubler_doubles() {
    let circuit = circuit(
        "supply AC ac gnd volts=10 hz=50\ncapacitor PUMP ac a farads=1u\ndiode D1 gnd a\ndiode D2 a out\ncapacitor C out gnd farads=1u",
    );
    assert_volts(&run(&circuit, "wait 5ms"), "C", 5.0);
    assert_volts(&run(&circuit, "wait 25ms"), "C", 12.5);
    assert_volts(&run(&circuit, "wait 1s"), "C", 20.0);
}

#[test]
fn reversals_cost_nothing_where_nothing_feels_them() {
    let circuit = circuit(
        "supply AC a b hz=50\nrelay K a b\nlamp L a b\nswitch S\nno S a p\npolar P p b
         diode D1 a up\ndiode D2 b up\ndiode D3 down a\ndiode D4 down b\nrelay RECTIFIED up down\ncapacitor C up down farads=1m",
    );
    let mut run = Simulation::traced(&circuit).max_events(10);
    run.wait(Duration::from_secs(86_400)).unwrap();
    assert_eq!(
        [times(&run, "K"), times(&run, "L"), times(&run, "RECTIFIED")],
        [[10_000], [0], [10_000]]
    );
    assert_eq!(run.next_due(), None);
}

#[test]
fn a_polar_relay_follows_the_half_cycles_and_stays_put() {
    let circuit = circuit("supply AC a b hz=50\nswitch S\nno S a p\npolar P p b");
    let run = run(
        &circuit,
        "press S; wait 25ms; release S; wait 1s; expect P on",
    );
    assert_eq!(times(&run, "P"), [2_000, 12_000, 22_000]);

    // Without a trace, a year of it is skipped.
    let mut year = Simulation::new(&circuit).max_events(100);
    assert_eq!(
        year.run(
            &Script::parse(
                "press S\nwait 1y\nwait 1ms\nexpect P off\nwait 1ms\nexpect P on",
                &circuit
            )
            .unwrap()
        ),
        Ok(())
    );
}

#[test]
fn a_motor_is_on_from_the_start_of_a_sector_to_just_before_its_end() {
    let circuit =
        on_24_volts("switch S; no S plus a; motor M a gnd sectors=90-180,270-45 angle=270");
    let run = run(
        &circuit,
        "expect M on; wait 1s; press S; wait 375ms; expect M off; release S; wait 1s; press S; wait 125ms; expect M on; wait 300ms",
    );
    assert_eq!(times(&run, "M"), [0, 1_375_000, 2_500_000, 2_750_000]);
    assert_eq!(run.angle(circuit.find("M").unwrap()), 198.0);
}

#[test]
fn a_counter_counts_its_pick_ups_and_can_be_zeroed() {
    let circuit =
        on_24_volts("nc K plus a; relay K a gnd; no K plus c; counter N c gnd operate=1ms");
    run(
        &circuit,
        "wait 150ms; expect N 10; zero N; expect N 0; wait 30ms; expect N 2",
    );
}

#[test]
fn a_short_lists_the_contacts_on_its_path() {
    let circuit = on_24_volts(
        "button A; button B; no A plus x; diode D x y; no K y z; nc B z gnd; relay K x gnd",
    );
    let RunError::Short(short) = stop(&circuit, "press A; wait 1s") else {
        panic!()
    };
    assert_eq!(
        short.to_string(),
        "supply BAT → no A → diode D → no K → nc B"
    );
    let contacts = short.links().iter().filter(|link| link.is_contact());
    assert!(contacts.map(|link| link.name()).eq(["A", "K", "B"]));
    let nets: Vec<_> = short.links().iter().map(|link| link.nets()[1]).collect();
    assert_eq!(nets, ["plus", "x", "y", "z", "gnd"]);
}

#[test]
fn supplies_in_a_loop_short_unless_they_cancel() {
    run(
        &on_24_volts("supply TWIN plus gnd; supply A plus mid volts=10; supply B mid gnd volts=14"),
        "wait 1s",
    );
    assert!(matches!(
        stop(&on_24_volts("supply LOW plus gnd volts=12"), ""),
        RunError::Short(_)
    ));
    let with_ac = on_24_volts("supply AC plus gnd hz=50");
    run(&with_ac, "wait 9ms");
    assert!(matches!(stop(&with_ac, "wait 10ms"), RunError::Short(_)));
}

#[test]
fn a_changeover_never_joins_its_two_throws() {
    run(
        &on_24_volts("button B; co B a plus gnd; lamp L a gnd"),
        "expect L off; press B; expect L on; release B; expect L off",
    );
}

#[test]
fn a_buzzer_left_for_a_year_is_refused() {
    let error = stop(&on_24_volts("nc K plus a; relay K a gnd"), "wait 1y");
    assert!(
        matches!(
            error,
            RunError::TooManyEvents {
                limit: 5_000_000,
                ..
            }
        ) && error.is_limit()
    );
}

#[test]
fn the_limit_on_events_names_what_took_them() {
    let stages = |stage: fn(usize) -> String| (0..500).map(stage).collect::<String>();
    let chain = stages(|at| {
        format!(
            "relay K{at} n{at} gnd volts=24; no K{at} n{at} n{};",
            at + 1
        )
    });
    for (lines, cause) in [
        (
            "nc K plus a; relay K a gnd; lamp A a gnd".into(),
            "relay K buzzes",
        ),
        (
            "motor M plus gnd sectors=0-90".into(),
            "motor M keeps turning",
        ),
        (
            "supply AC a gnd hz=50; resistor R a b ohms=1k; capacitor C b gnd farads=1u".into(),
            "each reversal of AC is an event, as the circuit feels it",
        ),
        (
            format!("{chain} switch S; nc S plus n0"),
            "no part repeats itself, but the wait needs more events",
        ),
        (
            format!("{chain} resistor R plus n0 ohms=1m"),
            "1002 parts and contacts around K0 act on each other, so each event there counts for many",
        ),
    ] {
        let circuit = on_24_volts(&lines);
        let error = Simulation::traced(&circuit)
            .max_events(400)
            .wait(Duration::from_secs(1_000));
        let message = error.unwrap_err().to_string();
        assert!(message.ends_with(&format!(": {cause}")), "{message}");
    }
}

#[test]
fn a_trace_is_bounded_over_all_waits_and_a_run_without_one_streams() {
    let circuit = on_24_volts("nc K plus a; relay K a gnd");
    let script = Script::parse(&"wait 1.5s\n".repeat(20), &circuit).unwrap();
    let mut run = Simulation::traced(&circuit).max_changes(1_000);
    let error = run.run(&script).unwrap_err();
    assert!(error.is_limit());
    assert_eq!(
        error.to_string(),
        "line 6: the trace passed the limit of 1000 changes, at 7.51s: relay K buzzes"
    );
    assert_eq!(run.trace().unwrap().changes().len(), 1_001);

    let mut streamed = Vec::new();
    Simulation::new(&circuit)
        .run_with(&script, &mut streamed)
        .unwrap();
    assert_eq!(streamed.len(), 4_000);
    assert_eq!(streamed[..1_001], *run.trace().unwrap().changes());
}

#[test]
fn a_diode_switches_between_large_capacitors_that_hardly_move() {
    let circuit = circuit(
        "supply S p g hz=50\ndiode D p a\ncapacitor C1 p b farads=470u\ncapacitor C2 a b farads=4700u\nresistor R b g ohms=1M",
    );
    // 24 µA charges both capacitors in the first half-cycle, but discharges only C1 in the second.
    let coulombs = 24e-6 * 0.01;
    let run = run(&circuit, "wait 19.999999ms");
    let volts = |name| run.volts(circuit.find(name).unwrap());
    assert!((volts("C2") - coulombs / 5170e-6).abs() < 1e-9);
    assert!((volts("C1") - volts("C2") + coulombs / 470e-6).abs() < 1e-8);
    crate::run(&circuit, "wait 1s");
}

#[test]
fn a_diode_across_a_tiny_capacitor_conducts_quietly_among_large_ones() {
    let circuit = on_24_volts(
        "capacitor X0 gnd n0 farads=4700u; diode X1 plus n1; capacitor X3 plus n1 farads=100p; capacitor X4 n1 n4 farads=10u;
         capacitor X5 gnd n2 farads=4700u; relay X6 n2 n0; resistor X8 n4 n2 ohms=1M",
    );
    let mut run = Simulation::new(&circuit).max_events(10);
    run.wait(Duration::from_secs(1)).unwrap();
    let volts = run.volts(circuit.find("X4").unwrap());
    assert!(
        (volts - 24.0 * (1.0 - (-0.1f64).exp())).abs() < 1e-3,
        "{volts}"
    );
}

#[test]
fn skipping_cycles_does_not_pass_a_capacitors_crossing() {
    // The open contact puts the polar relay, which feels AC, into the capacitor's block.
    for millis in 0..20 {
        let circuit = on_24_volts(&format!(
            "resistor R plus a ohms=200; relay K a gnd; capacitor C a gnd farads={}u;
             supply AC ac gnd hz=50; switch S; no S a p; nc S ac p; polar P p gnd",
            4_700 + 3 * millis
        ));
        let k = circuit.find("K").unwrap();
        let full = run(&circuit, "wait 2s");
        let mut changes = full.trace().unwrap().changes().iter();
        let pick_up = changes.find(|change| change.part() == k).unwrap().time();
        let mut skipping = Simulation::new(&circuit);
        skipping.wait(pick_up + Duration::from_micros(1)).unwrap();
        assert!(skipping.is_on(k), "at {pick_up:?}");
    }
}

#[test]
fn too_many_coupled_capacitors_are_refused() {
    let ladder: String = (0..201)
        .map(|at| {
            format!(
                "resistor R{at} n{at} n{0} ohms=1; capacitor C{at} n{0} gnd farads=1;",
                at + 1
            )
        })
        .collect();
    assert!(matches!(
        stop(
            &on_24_volts(&format!("{ladder} resistor IN plus n0 ohms=1")),
            ""
        ),
        RunError::TooLarge { .. }
    ));
}

#[test]
fn an_event_behind_a_master_switch_costs_no_more_in_a_large_circuit() {
    let idle: String = (0..2_000)
        .map(|at| format!("no K{at} feed k{at}; relay K{at} k{at} gnd;"))
        .collect();
    let circuit = on_24_volts(&format!(
        "{idle} switch OFF; nc OFF plus feed; nc BUZZ feed b; relay BUZZ b gnd"
    ));
    // A block of 4,000 branches would count each of these 200 events sixty times.
    Simulation::new(&circuit)
        .max_events(200)
        .wait(Duration::from_millis(1_500))
        .unwrap();
}

#[test]
fn the_circuit_is_an_automaton() {
    let circuit = on_24_volts("button B; no B plus a; relay K a gnd; button X; no X plus gnd");
    let [b, k, x] = ["B", "K", "X"].map(|name| circuit.find(name).unwrap());
    let mut changes = Vec::new();
    let mut runner = Runner::new(&circuit, &mut changes);
    assert_eq!(
        runner.step(&Event::Press(k), &mut changes),
        Err(Rejection::NotManual(k))
    );
    runner
        .run(
            [Event::Press(b), Event::Advance(Duration::MAX)],
            &mut changes,
        )
        .unwrap();
    assert!(runner.is_final());
    let seen: Vec<_> = changes
        .iter()
        .map(|change| (change.time().as_millis(), change.part(), change.value()))
        .collect();
    assert_eq!(seen, [(0, b, Value::On), (10, k, Value::On)]);
    assert_eq!(
        runner.step(&Event::Advance(Duration::MAX), &mut ()),
        Err(Rejection::EndOfTime)
    );

    runner.step(&Event::Press(x), &mut ()).unwrap();
    assert!(matches!(runner.state().fault(), Some(RunError::Short(_))));
    assert_eq!(
        runner.step(&Event::Release(x), &mut ()),
        Err(Rejection::Stopped)
    );
}

//! ngspice as the judge of exported circuits. Run these with `--ignored`.

use std::process::Command;

use relay_sim::{Circuit, Script, Spice, library};

use crate::circuit;
use crate::judge::{self, Edge};

fn spice_edges(circuit: &Circuit, script: &Script) -> Vec<Edge> {
    let folder = tempfile::tempdir().unwrap();
    judge::spice_edges(
        "ngspice".as_ref(),
        folder.path(),
        circuit,
        &Spice::new(circuit).script(script),
    )
    .unwrap()
}

#[track_caller]
fn assert_agrees(name: &str, netlist: &str, script: &str) {
    let circuit = circuit(netlist);
    let script = Script::parse(script, &circuit).unwrap();
    let edges = spice_edges(&circuit, &script);
    let worst = judge::compare(&circuit, &script, &edges)
        .unwrap_or_else(|difference| panic!("{name}: {difference}"));
    assert!(edges.len() >= 4, "{name} hardly moves");
    #[allow(clippy::print_stdout)]
    {
        println!(
            "{name}: {} events, times within {:.2} %",
            edges.len(),
            100.0 * worst
        );
    }
}

#[test]
#[ignore = "needs ngspice"]
fn ngspice_agrees_on_the_library() {
    for entry in library::all() {
        assert_agrees(entry.name(), entry.netlist(), entry.script());
    }
}

#[test]
#[ignore = "needs ngspice"]
fn ngspice_agrees_on_each_kind_of_part() {
    for (name, netlist, script) in [
        (
            "series",
            "supply BAT plus gnd; button B; no B plus a; relay A a mid ohms=900; relay C mid gnd ohms=300; no A mid gnd;
             resistor R a l ohms=200; lamp L l m volts=12; lamp M m gnd volts=24",
            "wait 10ms; press B; wait 50ms; release B; wait 20ms",
        ),
        (
            "shunt",
            "supply BAT plus gnd; resistor R plus a ohms=200; relay K a gnd; button B; no B a s; resistor S s gnd ohms=50;
             button WEAK; no WEAK a w; resistor W w gnd ohms=200; no K plus c; counter N c gnd",
            "wait 30ms; press WEAK; wait 30ms; press B; wait 30ms; release B; wait 30ms; release WEAK; wait 30ms",
        ),
        (
            "delay",
            "supply BAT plus gnd; button B; no B plus a; resistor R a c ohms=200; capacitor C c gnd farads=470u; relay K c gnd",
            "wait 10ms; press B; wait 300ms; release B; wait 400ms",
        ),
        (
            "two capacitors",
            "supply BAT plus gnd; button B; co B a plus gnd; resistor R a b ohms=100; capacitor C1 b gnd farads=100u;
             capacitor C2 b c farads=220u; relay K c gnd volts=18",
            "wait 10ms; press B; wait 400ms; release B; wait 400ms",
        ),
        (
            "rectifier",
            "supply AC ac gnd hz=50; switch S; no S ac a; diode D a b; resistor R b c ohms=47; capacitor C c gnd farads=220u;
             relay K c gnd; polar P a gnd",
            "wait 5ms; press S; wait 100ms; release S; wait 250ms",
        ),
        (
            "bridge rectifier",
            "supply AC ac n hz=50; switch S; no S ac a; diode D1 a up; diode D2 n up; diode D3 down a; diode D4 down n;
             capacitor C up down farads=47u; relay K up down",
            "wait 5ms; press S; wait 52ms; release S; wait 60ms",
        ),
        (
            "two coils",
            "supply BAT plus gnd; button A; button B; no A plus a; no B plus b; latch L a gnd b gnd start=on;
             twocoil K a gnd b gnd ohms2=300; offdelay T a gnd delay=40ms start=on; polar P gnd b start=on",
            "wait 50ms; pulse B 20ms; wait 20ms; press A; wait 20ms; press B; wait 20ms; release A; wait 20ms; release B; wait 60ms",
        ),
        (
            "positions",
            "supply BAT plus gnd; selector S positions=3 start=2; no S.3 plus x; no S.1 x gnd; nc W x w; stepper W w gnd positions=3;
             no W plus v; stepper V v gnd positions=2 advance=release operate=2ms release=3ms; no V.2 plus l; lamp L l gnd",
            "wait 10ms; turn S 3; wait 66ms; turn S 1; wait 20ms",
        ),
        (
            "fuse",
            "supply BAT line gnd; fuse F line plus amps=1; button B; no B plus gnd; relay K plus gnd;
             capacitor C c gnd farads=47u start=24; relay SLOW c gnd",
            "wait 20ms; pulse B 7ms; wait 30ms; pulse B 30ms; wait 20ms",
        ),
        ("buzzer", "supply BAT plus gnd; nc K plus a; relay K a gnd", "wait 57ms"),
        (
            "motor",
            "supply LOW low gnd; supply HIGH high low; switch S; no S high m; motor M m gnd volts=48 rpm=300 sectors=40-120,200-300;
             no M low k; relay Кат.1 k gnd volts=24",
            "wait 10ms; press S; wait 150ms; release S; wait 50ms; press S; wait 100ms",
        ),
    ] {
        assert_agrees(name, &netlist.replace(';', "\n"), &script.replace(';', "\n"));
    }
}

#[test]
#[ignore = "needs ngspice"]
fn ngspice_agrees_where_supplies_form_a_loop() {
    for supplies in [
        "supply A p g; supply B p g; supply C p g",
        "supply A p g; supply B p m volts=12; supply C m g volts=12",
        "supply A p g hz=50; supply B p g hz=50",
    ] {
        let netlist =
            format!("{supplies}; button S; no S p c; relay K c g volts=24; lamp L c g volts=24");
        assert_agrees(
            supplies,
            &netlist.replace(';', "\n"),
            "wait 3ms\npress S\nwait 50ms\nrelease S\nwait 20ms",
        );
    }
}

#[test]
#[ignore = "needs ngspice"]
fn the_comparison_catches_a_relay_that_is_three_percent_slow() {
    let starter = library::get("starter").unwrap();
    let slow = circuit(
        &starter
            .netlist()
            .replace("relay K1 coil gnd", "relay K1 coil gnd operate=10.3ms"),
    );
    let script = Script::parse(starter.script(), &slow).unwrap();
    let difference = judge::compare(
        &circuit(starter.netlist()),
        &script,
        &spice_edges(&slow, &script),
    )
    .unwrap_err();
    assert!(
        difference.starts_with("K1 goes on at 0.03 s"),
        "{difference}"
    );
}

#[test]
#[ignore = "needs ngspice"]
fn a_deck_runs_as_it_is_and_prints_its_table() {
    let circuit = circuit("supply BAT 0 gnd\nrelay K1 0 gnd\nlamp {x};$(y) 0 gnd");
    let script = Script::parse("wait 20ms", &circuit).unwrap();
    let deck = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&deck, Spice::new(&circuit).script(&script).to_string()).unwrap();
    let output = Command::new("ngspice")
        .args(["-n", "-b"])
        .arg(deck.path())
        .output()
        .unwrap();
    let printed = String::from_utf8_lossy(&output.stdout);
    assert!(
        output.status.success() && printed.contains("v(s_k1)"),
        "{output:?}"
    );
}

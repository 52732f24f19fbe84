//! Ways to see a run.

use relay_sim::{Spice, library};
use vcd::Command;

use crate::{circuit, run};

#[test]
fn a_vcd_reader_finds_the_scopes_and_the_changes() {
    let entry = library::get("counter").unwrap();
    let circuit = circuit(&format!("{}lamp $end q0 gnd", entry.netlist()));
    let run = run(&circuit, entry.script());
    let mut file = Vec::new();
    run.trace().unwrap().write_vcd(&mut file).unwrap();

    let mut parser = vcd::Parser::new(&file[..]);
    let header = parser.parse_header().unwrap();
    assert_eq!(header.timescale, Some((1, vcd::TimescaleUnit::NS)));
    assert!(header.find_var(&["circuit", "_end"]).is_some());
    let [stage, eights] = [&["circuit", "B1", "S"][..], &["circuit", "EIGHTS"]]
        .map(|path| header.find_var(path).unwrap().code);
    let (mut now, mut seen) = (0, Vec::new());
    for command in parser {
        match command.unwrap() {
            Command::Timestamp(time) => now = time / 1_000_000,
            Command::ChangeScalar(code, value) if code == stage => {
                seen.push(format!("{now} S={value}"))
            }
            Command::ChangeVector(code, value) if code == eights => {
                seen.push(format!("{now} N={value}"))
            }
            _ => {}
        }
    }
    assert_eq!(
        seen,
        [
            "0 S=0", "0 N=0", "215 S=1", "450 S=0", "695 S=1", "930 S=0", "965 N=1"
        ]
    );
    assert_eq!(now, 1_100);
}

#[test]
fn the_text_chart_shows_levels_pulses_and_counts() {
    let circuit = circuit("supply BAT plus gnd\nbutton Кнопка\nno Кнопка plus a\ncounter N a gnd");
    let run = run(
        &circuit,
        "wait 100ms; press Кнопка; wait 100ms; release Кнопка; wait 50ms; press Кнопка; wait 1ms; release Кнопка; wait 49ms",
    );
    assert_eq!(
        run.trace().unwrap().chart().width(37).to_string(),
        "Кнопка ▁▁▁▁▁▁▁▁▁▁▆▆▆▆▆▆▆▆▆▆▁▁▁▁▁▒▁▁▁▁\n\
         N      0··········│1·················\n\
         \x20      └─────────┴─────────┴─────────\n\
         \x20      0s        100ms     200ms\n"
    );
}

#[cfg(feature = "draw")]
#[test]
fn the_manual_shows_the_present_chart() {
    let entry = library::get("reversing").unwrap();
    let circuit = circuit(entry.netlist());
    let svg = run(&circuit, entry.script())
        .trace()
        .unwrap()
        .chart()
        .svg("reversing")
        .unwrap();
    fsm_draw::assert_fresh("../../docs/img/relay-reversing.svg", &svg);
}

#[test]
fn why_follows_the_current() {
    let circuit = circuit(
        "supply BAT plus gnd\nbutton B\nno B plus a\ndiode D a b\nresistor R b c ohms=200\nrelay K gnd c\ncapacitor C c gnd farads=1m\npolar P a gnd",
    );
    let why = |script: &str, name: &str| {
        run(&circuit, script)
            .why(circuit.find(name).unwrap())
            .to_string()
    };
    assert_eq!(
        why("", "K"),
        "K is off: no current flows through it; its nearest way from a supply is open at no B"
    );
    assert_eq!(
        why("press B; wait 9s", "K"),
        "K is on: it has 18 V, by supply BAT → no B → diode D → resistor R → relay K"
    );
    assert_eq!(
        why("press B; wait 9s; release B", "K"),
        "K is on: it has 18 V, by capacitor C → relay K"
    );
    assert_eq!(
        why("press B", "P"),
        "P is off until 2ms: it has 24 V, by supply BAT → no B → polar P"
    );
    assert_eq!(
        why("press B; wait 9s; release B", "P"),
        "P is on: no current flows, and it stays where it stopped; its nearest way from a supply is open at no B"
    );
    assert_eq!(why("press B", "B"), "B is pressed by hand");
}

#[test]
fn why_names_the_fewest_contacts_that_keep_a_coil_off() {
    let circuit = circuit(
        &"supply BAT plus gnd; button A; button B; button C; button SHUNT; button STOP
          no A plus a; no B a b; resistor R b k ohms=10; relay K k r; nc STOP r gnd
          no K plus k; no C plus c; diode BACKWARDS k c; no SHUNT k r
          supply OTHER high low; lamp ALONE high x"
            .replace(';', "\n"),
    );
    let open = |script: &str, name: &str| {
        let why = run(&circuit, script).why(circuit.find(name).unwrap());
        let links = why.open_contacts().iter();
        let links = links.map(|link| format!("{link} {}", link.nets().join(" ")));
        links.collect::<Vec<_>>().join(", ")
    };
    assert_eq!(open("", "K"), "no A plus a, no B a b");
    assert_eq!(
        open("press B; press STOP", "K"),
        "no A plus a, nc STOP r gnd"
    );
    assert_eq!(open("press A; press B", "K"), "");
    assert_eq!(open("press SHUNT; press A; press B", "K"), "");
    assert_eq!(open("", "ALONE"), "");
}

#[test]
fn why_says_whether_a_motor_turns() {
    let circuit = circuit("supply BAT plus gnd\nswitch S\nno S plus m\nmotor M m gnd");
    let why = |script| {
        run(&circuit, script)
            .why(circuit.find("M").unwrap())
            .to_string()
    };
    assert!(why("").starts_with("M stands still, and its brush is in no sector: no current"));
    assert!(why("press S").starts_with("M turns, and its brush is in no sector: it has 24 V"));
}

#[test]
fn names_stay_text_in_a_deck() {
    let circuit =
        circuit("supply </script><b> 0 gnd\nlamp a.b 0 gnd\nlamp a_b 0 gnd\nlamp {x};$(y) 0 gnd");
    let deck = Spice::new(&circuit);
    let nodes: Vec<_> = circuit.parts().map(|part| deck.node(part)).collect();
    assert_eq!(nodes, ["s0___script__b_", "s1_a_b", "s_a_b", "s3__x____y_"]);
    assert!(
        deck.to_string()
            .lines()
            .all(|line| line.starts_with("* ") || !line.contains(['$', ';']))
    );
}

#[test]
fn names_that_vcd_would_spell_alike_stay_apart() {
    let names = ["K[1]", "K_1_", "K$1$", "K_1__2", "X[0].A", "X_0_.A"];
    let circuit = circuit(&names.map(|name| format!("button {name}\n")).concat());
    let mut file = Vec::new();
    run(&circuit, "")
        .trace()
        .unwrap()
        .write_vcd(&mut file)
        .unwrap();
    let header = vcd::Parser::new(&file[..]).parse_header().unwrap();
    let paths = ["K_1_", "K_1__2", "K_1__3", "K_1__4", "X_0_.A", "X_0__5.A"];
    let codes = paths.map(|path| {
        let path: Vec<_> = ["circuit"].into_iter().chain(path.split('.')).collect();
        header.find_var(&path).unwrap().code
    });
    assert_eq!(std::collections::HashSet::from(codes).len(), names.len());
}

#[test]
fn a_deck_warns_of_ties_and_of_nothing_else() {
    let warnings = |lines: &str, script: &str| {
        let circuit = circuit(&format!("supply BAT plus gnd;button B;{lines}").replace(';', "\n"));
        let script = relay_sim::Script::parse(&script.replace(';', "\n"), &circuit).unwrap();
        let warnings = Spice::new(&circuit).script(&script).warnings();
        let starts = warnings
            .iter()
            .map(|warning| warning.split(" is due").next().unwrap());
        starts.collect::<Vec<_>>().join("; ")
    };
    let holding = "no B plus k; no K plus k; relay K k gnd";
    for (press, tie) in [
        ("10", true),
        ("9.98", true),
        ("10.02", true),
        ("9", false),
        ("11", false),
    ] {
        let found = warnings(
            holding,
            &format!("press B; wait {press}ms; release B; wait 50ms"),
        );
        assert_eq!(found, if tie { "a tie at 10ms: K" } else { "" }, "{press}");
    }
    let gap = "press B; wait 20ms; release B; wait 5ms; press B; wait 20ms";
    assert_eq!(
        warnings("no B plus k; relay K k gnd", gap),
        "a tie at 25ms: K"
    );
    let half_wave = "supply AC ac gnd hz=50; diode D ac k; relay K k gnd";
    assert_eq!(warnings(half_wave, "wait 1s"), "a tie at 10ms: K");
    assert_eq!(warnings(&format!("{half_wave} operate=8ms"), "wait 1s"), "");
    let dead_heat = "relay A plus gnd; nc A plus k; relay K k gnd";
    assert_eq!(warnings(dead_heat, "wait 1s"), "a tie at 10ms: K");
    assert_eq!(warnings("nc K plus k; relay K k gnd", "wait 1s"), "");
    for entry in library::all() {
        let circuit = circuit(entry.netlist());
        let script = relay_sim::Script::parse(entry.script(), &circuit).unwrap();
        assert_eq!(
            Spice::new(&circuit).script(&script).warnings(),
            [""; 0],
            "{}",
            entry.name()
        );
    }
}

use std::fs;
use std::path::PathBuf;

use serde_json::json;
use tempfile::TempDir;

use crate::{Run, lab, lab_with};

const STARTER: &str = "supply BAT plus gnd\nbutton START\nno START plus coil\nno K1 plus coil\nrelay K1 coil gnd ohms=600Ω\n\
                       capacitor C coil gnd farads=1µF\ncounter N coil gnd operate=20ms\n";

fn file(folder: &TempDir, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
    let path = folder.path().join(name);
    fs::write(&path, bytes).unwrap();
    path
}

fn relay(command: &str, netlist: impl AsRef<[u8]>, script: impl AsRef<[u8]>) -> Run {
    let folder = TempDir::new().unwrap();
    let (netlist, script) = (
        file(&folder, "a.relay", netlist),
        file(&folder, "a.script", script),
    );
    lab_with(
        &format!("relay {command}"),
        &[&netlist, &"--script", &script],
        "",
    )
}

#[test]
fn a_run_reports_its_time_its_events_and_the_final_values() {
    let report = relay(
        "run --json --why k1",
        STARTER,
        "press START\nwait 50ms\nrelease START\nwait 1.509s",
    )
    .json(0);
    assert_eq!(report["time"], 1.559);
    assert_eq!(
        report["final"],
        json!({ "K1": true, "N": 1, "START": false })
    );
    assert_eq!(
        report["events"],
        json!([
            { "time": 0.0, "part": "START", "value": true },
            { "time": 0.01, "part": "K1", "value": true },
            { "time": 0.02, "part": "N", "value": 1 },
            { "time": 0.05, "part": "START", "value": false },
        ])
    );
    assert_eq!(
        report["why"][0]["path"][1],
        json!({ "part": "K1", "contact": true, "from": "plus", "to": "coil" })
    );
}

#[test]
fn a_run_without_steps_says_so_and_why_names_the_open_contact() {
    let run = relay("run", STARTER, "");
    assert!(run.stdout.contains("the script has no steps"), "{run:?}");
    assert_eq!(
        relay("run --json --why K1", STARTER, "").json(0)["why"][0]["open"],
        json!([{ "part": "START", "contact": true, "from": "plus", "to": "coil" }])
    );
}

#[test]
fn utf16_files_read_like_clean_ones() {
    let script = "press START\nwait 50ms\n";
    let clean = relay("run --json", STARTER, script).json(0);
    for order in [u16::to_le_bytes, u16::to_be_bytes] {
        let saved = |text: &str| -> Vec<u8> {
            format!("\u{feff}{}", text.replace('\n', "\r\n"))
                .encode_utf16()
                .flat_map(order)
                .collect()
        };
        assert_eq!(
            relay("run --json", saved(STARTER), saved(script)).json(0),
            clean
        );
    }
}

#[test]
fn a_failed_expectation_or_a_short_exits_1_with_the_report() {
    let failed = relay("run --json", STARTER, "wait 1s\nexpect K1 on");
    failed.assert_refused(1, "line 2: expected K1 on, but found off");
    assert_eq!(failed.json(1)["unmet"][0]["found"], false);

    let shorted = relay(
        "run --json",
        format!("{STARTER}no K1 coil gnd"),
        "press START\nwait 1s",
    );
    shorted.assert_refused(
        1,
        "line 2 of the script: at 0.01 s, short circuit: supply BAT → no K1 → no K1",
    );
    assert_eq!(shorted.json(1)["time"], 0.01);
}

#[test]
fn bad_input_exits_2_and_names_the_cause() {
    let unknown = relay("run", format!("{STARTER}no K9 plus coil\nlamp L coil"), "");
    for cause in [
        "2 errors",
        "line 8: contact of \"K9\", but no such part",
        "no K9 plus coil",
        "did you mean \"K1\"?",
        "line 9",
    ] {
        unknown.assert_refused(2, cause);
    }
    relay("run", STARTER, "press STRAT").assert_refused(2, "did you mean \"START\"?");
    relay("run --why K2", STARTER, "").assert_refused(2, "no part is named \"K2\"");
    relay("run", "module m\nuse m X\nend", "").assert_refused(2, "uses itself");
    relay("run", "# empty", "").assert_refused(2, "has no parts");
    lab("relay run no-such-file.relay").assert_refused(2, "cannot read no-such-file.relay");
    lab("relay verify startr").assert_refused(2, "the library has only starter, ");
}

#[test]
fn limits_exit_3() {
    let buzzer = relay(
        "run --json --max-events 5000",
        "supply BAT plus gnd\nnc K plus a\nrelay K a gnd",
        "wait 1y",
    );
    buzzer.assert_refused(3, "limit of 5000 events");
    assert_eq!(buzzer.json(3)["events_omitted"], 4000);

    let doubling: String = (0..20)
        .map(|level| {
            format!(
                "module m{}\nuse m{level} A\nuse m{level} B\nend\n",
                level + 1
            )
        })
        .collect();
    relay(
        "run",
        format!("module m0\nbutton B\nend\n{doubling}use m20 TOP"),
        "",
    )
    .assert_refused(3, "a million parts");
}

#[test]
fn warnings_do_not_stop_a_run() {
    let run = relay(
        "run --json",
        "supply BAT plus gnd\nrelay K plus gnd",
        "wait 1s",
    );
    assert!(
        run.stderr.contains("relay \"K\" has no contacts"),
        "{run:?}"
    );
    assert_eq!(run.json(0)["final"]["K"], true);
}

#[test]
fn the_library_runs_by_name_and_writes_its_pictures() {
    for circuit in lab("relay library --json").json(0)["circuits"]
        .as_array()
        .unwrap()
    {
        let run = lab(&format!("relay run {}", circuit["name"].as_str().unwrap()));
        assert!(
            run.code == 0 && run.stdout.contains("Expectations met") && run.stdout.contains('▆'),
            "{run:?}"
        );
    }
    let printed = relay(
        "run --json",
        lab("relay library starter").stdout,
        lab("relay library starter --script").stdout,
    );
    assert_eq!(printed.json(0), lab("relay run starter --json").json(0));

    let folder = TempDir::new().unwrap();
    let (vcd, svg) = (folder.path().join("a.vcd"), folder.path().join("a.svg"));
    let run = lab_with(
        "relay run bridge --why K",
        &[&"--vcd", &vcd, &"--svg", &svg],
        "",
    );
    assert!(
        run.stdout
            .contains("supply BAT → no C → no E → no B → relay K"),
        "{run:?}"
    );
    assert!(fs::read_to_string(vcd).unwrap().contains("#60000000"));
    assert!(fs::read_to_string(svg).unwrap().contains("OPEN"));
}

#[test]
fn export_prints_a_deck() {
    let run = relay("export --format spice", STARTER, "press START\nwait 50ms");
    assert!(
        run.code == 0 && run.stdout.contains("\n.tran ") && run.stdout.ends_with(".end\n"),
        "{run:?}"
    );
}

#[test]
fn export_warns_of_a_tie() {
    let run = relay(
        "export --json",
        STARTER.replace("1µF", "1nF"),
        "press START\nwait 10ms\nrelease START\nwait 1s",
    );
    run.assert_refused(0, "warning: a tie at 10ms: K1");
    assert_eq!(run.json(0)["warnings"].as_array().unwrap().len(), 1);
}

#[test]
fn what_is_past_the_hundredth_warning_or_error_is_counted() {
    let relays: String = (0..130).map(|i| format!("relay K{i} p g\n")).collect();
    let run = relay("run --json", format!("supply S p g\n{relays}"), "");
    run.assert_refused(0, "and 30 more warnings");
    assert_eq!(run.json(0)["warnings_omitted"], 30);
    relay("run", STARTER, "WAIT 10 MSEC\n".repeat(130)).assert_refused(2, "130 errors");
}

#[test]
fn show_and_why_take_names_in_quotes() {
    let netlist = "supply S p g\nlamp A,B p g\nlamp A p g\nlamp B p g\nlamp C(1) p g";
    let run = relay(
        "run --show 'A,B',C(1) --why A,B --why \"C(1)\"",
        netlist,
        "wait 1s",
    );
    for said in ["0.000000  A,B on, C(1) on\n", "\nA,B is on", "\nC(1) is on"] {
        assert!(run.stdout.contains(said), "{run:?}");
    }
}

#[test]
fn many_waits_on_a_buzzer_end_at_the_limit_on_changes_in_every_form() {
    let folder = TempDir::new().unwrap();
    let (vcd, svg) = (folder.path().join("a.vcd"), folder.path().join("a.svg"));
    let netlist = file(&folder, "a.relay", "supply S p g\nrelay K a g\nnc K p a");
    let script = file(&folder, "a.script", "wait 10s\n".repeat(20));
    let run = |flags: &str| {
        let line = format!("relay run --max-changes 2000 {flags}");
        let run = lab_with(
            &line,
            &[
                &netlist,
                &"--script",
                &script,
                &"--vcd",
                &vcd,
                &"--svg",
                &svg,
            ],
            "",
        );
        run.assert_refused(3, "line 2 of the script");
        run.assert_refused(3, "--max-changes");
        run
    };
    assert_eq!(
        run("--json").json(3)["events"].as_array().unwrap().len(),
        1000
    );
    let listed = run("--json --all").json(3)["events"]
        .as_array()
        .unwrap()
        .len();
    assert!((2000..2010).contains(&listed));
    assert_eq!(run("--all").stdout.matches("  K o").count(), listed);
    assert!(vcd.exists() && svg.exists());
}

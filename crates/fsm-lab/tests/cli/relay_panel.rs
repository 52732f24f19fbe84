//! `relay panel`, from a pipe and on a terminal.

use std::fs;

use serde_json::{Value, json};

use crate::lab_with;

/// What a circuit ends as under a script, whose expectations must hold.
fn replay(circuit: impl AsRef<std::ffi::OsStr>, script: &std::path::Path) -> Value {
    lab_with("relay run --json", &[&circuit, &"--script", &script], "").json(0)
}

#[test]
fn piped_steps_are_taken_and_their_recording_ends_the_same() {
    let script = tempfile::NamedTempFile::new().unwrap();
    let typed = "\u{feff}wait 1s\r\nrepeat 2\nwait until S.ew\nwait until S ns\nend\nWHY ns.green # lit?\nwait 2.2s";
    let run = lab_with(
        "relay panel traffic --json --record",
        &[&script.path()],
        typed,
    );
    assert!(
        run.stderr.contains("ns.green is on: it has 24 V"),
        "{run:?}"
    );
    let (panel, replayed) = (run.json(0), replay("traffic", script.path()));
    assert_eq!(panel["positions"], json!({"S": "ns_ends"}));
    for key in ["time", "final", "positions"] {
        assert_eq!(panel[key], replayed[key]);
    }
    let recorded = fs::read_to_string(&script).unwrap();
    assert!(recorded.contains("expect S ns_ends\n"), "{recorded}");
}

#[test]
fn a_piped_mistake_names_its_line_and_sets_the_exit_code() {
    for (typed, code, cause) in [
        (
            "wait 1\npress STRT",
            2,
            "line 2: no part is named \"STRT\"; did you mean",
        ),
        ("why K2", 2, "line 1: no part is named \"K2\""),
        ("expect K1 on", 1, "line 1: expected K1 on, but found off"),
        ("wait until K1", 1, "waited in vain for K1"),
        ("repeat 2\nwait 1", 2, "has no end"),
        ("wait 60y\nwait 60y", 3, "line 2: the clock cannot pass"),
    ] {
        lab_with("relay panel starter", &[], typed).assert_refused(code, cause);
    }
    assert_eq!(
        lab_with("relay panel starter", &[], "quit\nnonsense").code,
        0
    );
    lab_with("relay panel starter --speed 1e9", &[], "").assert_refused(2, "0.001 to 1000");
}

#[cfg(target_os = "linux")]
mod live {
    use std::os::unix::process::ExitStatusExt;

    use unicode_width::UnicodeWidthStr;

    use super::*;
    use crate::pty::{Terminal, comes_true};

    fn folder(netlist: &str) -> tempfile::TempDir {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("net"), netlist.replace(';', "\n")).unwrap();
        folder
    }

    #[test]
    fn keys_work_a_running_circuit_and_the_recording_replays_it() {
        let folder = folder("");
        let mut panel = Terminal::open(
            "relay panel stardelta --record script",
            folder.path(),
            24,
            80,
        );
        panel.shows("s ○ START").shows("t ○ STOP");
        panel
            .strike("s")
            .shows("● STAR ")
            .strike("++")
            .shows("×5")
            .shows("● DELTA");
        panel.strike("?star\r").shows("STAR is off: no current");
        panel
            .strike("T")
            .shows("t ● STOP")
            .shows("○ MAIN")
            .strike("q");
        assert_eq!(panel.end().code(), Some(0));

        let end = replay("stardelta", &folder.path().join("script"));
        let summary = format!("At {} s: STOP on.", end["time"]);
        assert!(panel.output().contains(&summary), "{summary}");
        let events = end["events"].as_array().unwrap();
        assert_eq!(
            events
                .iter()
                .filter(|event| event["part"] == "DELTA")
                .count(),
            2
        );
    }

    #[test]
    fn a_paused_clock_goes_from_change_to_change_up_to_a_short() {
        let folder = folder(
            "supply B p g; selector MODE positions=idle,run,test; no MODE.test p a; relay K a g; no K p b; ondelay T b g delay=1h; no T p g",
        );
        let mut panel = Terminal::open(
            "relay panel net --speed 0 --record script",
            folder.path(),
            24,
            80,
        );
        panel.strike(".").shows("nothing is about to change");
        // The tail of an unknown sequence holds an M, which must turn nothing.
        panel.strike("\x1b[1;5M\x1bOM").shows("MODE stands at idle");
        panel.strike("M").shows("it turns no further");
        panel
            .strike("mm")
            .shows("MODE test")
            .strike(".")
            .shows("0.010 s  K on");
        panel
            .strike(".")
            .shows("short circuit: supply B → no T")
            .strike("\x03");
        assert_eq!(panel.end().code(), Some(1));
        let recorded = fs::read_to_string(folder.path().join("script")).unwrap();
        assert!(
            recorded.ends_with("turn MODE test\nwait 3600.01s\n"),
            "{recorded}"
        );
    }

    #[test]
    fn hundreds_of_parts_can_be_worked_in_a_terminal_of_any_size() {
        let folder = folder(
            "format 2; supply B p g; button PB{1..300}; no PB{1..300} p c{1..300}; relay 信号{1..300} c{1..300} g; no 信号{1..300} p l{1..300}; lamp A_LAMP_WITH_A_VERY_LONG_NAME_{1..300} l{1..300} g",
        );
        let mut panel = Terminal::open("relay panel net", folder.path(), 24, 80);
        panel
            .shows("of 300, 0 on")
            .strike("\x1b[F")
            .shows("[m ○ PB300]");
        panel
            .strike("/217,218\r")
            .shows("a ○ PB217")
            .strike("B")
            .shows("● 信号218");
        panel.strike(":pulse pb7 1h\r/\x1b").shows("of 300, 1 on");
        panel
            .strike("*")
            .shows("○ 信号7 ")
            .shows("Relays 1 of 300")
            .strike("*");
        for (rows, columns) in [(10, 40), (6, 24), (3, 9), (2, 2), (1, 1), (50, 200)] {
            panel.resize(rows, columns);
            let fits = |row: &String| row.width() <= columns.into();
            assert!(comes_true(|| panel
                .screen()
                .iter()
                .take(rows.into())
                .all(fits)));
            panel.strike("\t\x1b[6~\x1b[A?pb1\rhq");
        }
        panel.resize(6, 24);
        panel
            .strike("?信号218\r")
            .shows("信号218 is on")
            .strike("q");
        assert_eq!(panel.end().code(), Some(0));
    }

    #[test]
    fn a_buzzer_at_full_speed_does_not_hold_up_the_keys() {
        let folder = folder("supply B p g; nc K p a; relay K a g operate=1us release=1us");
        let mut panel = Terminal::open("relay panel net --speed 1000", folder.path(), 24, 80);
        panel.shows("×1000 lagging").strike("q");
        assert_eq!(panel.end().code(), Some(0));
    }

    #[test]
    fn every_signal_that_ends_it_leaves_the_terminal_and_the_recording_whole() {
        // Linux's numbers, without SIGKILL, those that stop or do nothing, and the two that libc keeps.
        let signals = (1..=64).filter(|signal| !matches!(signal, 9 | 13 | 17..=23 | 28 | 32 | 33));
        for signal in signals {
            let folder = folder("");
            let mut panel =
                Terminal::open("relay panel starter --record script", folder.path(), 8, 40);
            panel.strike("S").shows("● START").signal(signal);
            let status = panel.end();
            assert!(
                status.signal() == Some(signal) || status.code() == Some(128 + signal),
                "{signal}: {status}"
            );
            let recorded = fs::read_to_string(folder.path().join("script")).unwrap();
            assert!(recorded.contains("press START"), "{signal}");
        }
    }

    #[test]
    fn a_stopped_panel_gives_the_terminal_back_until_it_goes_on() {
        use rustix::process::Signal;

        let folder = folder("");
        let mut panel = Terminal::open("relay panel starter", folder.path(), 24, 80);
        for stop in [
            None,
            Some(Signal::TSTP),
            Some(Signal::TTIN),
            Some(Signal::TTOU),
        ] {
            match stop {
                Some(signal) => panel.signal(signal.as_raw()),
                None => drop(panel.strike("\x1a")),
            }
            assert!(
                comes_true(|| panel.is_stopped() && panel.is_given_back()),
                "{stop:?}"
            );
            panel.signal(Signal::CONT.as_raw());
            assert!(comes_true(|| panel.is_taken()), "{stop:?}");
        }
        for harmless in [
            Signal::PIPE,
            Signal::CHILD,
            Signal::URG,
            Signal::WINCH,
            Signal::CONT,
        ] {
            panel.signal(harmless.as_raw());
        }
        panel.strike("s").shows("● RUN").strike("q");
        assert_eq!(panel.end().code(), Some(0));
    }
}

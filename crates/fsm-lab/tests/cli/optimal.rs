use std::path::Path;

use serde_json::{Value, json};

use crate::{lab, lab_with};

/// Plays every secret against the file, which must give the figures of `report`.
#[track_caller]
fn assert_checks(path: &Path, report: &Value) {
    let check = lab_with("bulls check --json", &[&path], "").json(0);
    for key in ["secrets", "total", "worst", "distribution"] {
        assert_eq!(check[key], report[key], "{key}");
    }
}

#[test]
fn optima_are_proven_and_their_files_check() {
    assert_optima(&[
        ("--symbols 6", 1446),
        ("--symbols 5 --repeats --backend Portable", 2463),
        ("0123=22 --max-guesses 4 --max-memory 0", 22),
    ]);
}

mod large {
    #[test]
    #[ignore = "takes seconds"]
    fn larger_optima_are_proven_and_their_files_check() {
        super::assert_optima(&[
            ("--length 3", 3575),
            ("--symbols 8", 7817),
            ("--preset mastermind", 5625),
            ("--preset mastermind --max-guesses 5", 5626),
            ("--preset mastermind --candidates-only", 5660),
        ]);
    }
}

fn assert_optima(optima: &[(&str, u64)]) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("optimal.json");
    for &(flags, total) in optima {
        let report = lab_with(&format!("bulls optimal {flags} --json --out"), &[&path], "").json(0);
        assert_eq!(report["total"], total, "{flags}");
        assert_eq!(
            (&report["lower_bound"], &report["proven"]),
            (&json!(total), &json!(true))
        );
        assert_checks(&path, &report);
    }
}

#[test]
fn a_run_goes_on_from_a_file_that_brings_its_board_and_clues() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("best.json");
    let position = "--preset mastermind 0011=11 --json";
    let line = format!("bulls optimal {position} --time-limit 0 --out");
    let stopped = lab_with(&line, &[&path], "").json(3);
    let resumed = lab_with("bulls optimal --json --start", &[&path], "").json(0);
    let whole = lab(&format!("bulls optimal {position}")).json(0);
    assert_eq!(resumed["total"], whole["total"]);
    assert!(resumed["total"].as_u64() < stopped["total"].as_u64());
}

#[test]
fn the_file_is_the_same_on_any_threads_and_can_be_played_from() {
    let folder = tempfile::tempdir().unwrap();
    let [one, three] = [1, 3].map(|threads| {
        let path = folder.path().join(format!("{threads}.json"));
        let line = format!("bulls optimal --preset mastermind --threads {threads} --out");
        let run = lab_with(&line, &[&path], "");
        assert!(
            run.code == 0 && run.stdout.contains("5625 guesses"),
            "{run:?}"
        );
        path
    });
    let text = std::fs::read_to_string(&one).unwrap();
    assert_eq!(text, std::fs::read_to_string(three).unwrap());
    let file: Value = serde_json::from_str(&text).unwrap();
    let game = lab_with("bulls assist --strategy-file", &[&one], "40\n");
    let opening = file["root"]["guess"].as_str().unwrap();
    assert!(game.code == 0 && game.stdout.contains(opening), "{game:?}");
}

#[test]
fn a_depth_that_nothing_fits_exits_1_and_writes_no_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("none.json");
    let line = "bulls optimal --preset mastermind --max-guesses 4 --out";
    let report = lab_with(line, &[&path, &"--json"], "").json(1);
    assert_eq!(
        (&report["proven"], &report["verdict"]),
        (&json!(true), &json!("impossible"))
    );
    assert_eq!(
        (&report["secrets"], &report["total"]),
        (&json!(1296), &Value::Null)
    );
    let run = lab_with(line, &[&path], "");
    assert!(
        run.stdout
            .contains("No strategy finds the 1296 secrets within 4 guesses"),
        "{run:?}"
    );
    assert!(!path.exists());
}

#[test]
fn a_time_limit_exits_3_with_a_whole_strategy_and_both_bounds() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("so-far.json");
    let report = lab_with("bulls optimal --time-limit 0 --json --out", &[&path], "").json(3);
    assert_eq!(
        (&report["proven"], &report["verdict"]),
        (&json!(false), &json!("timed-out"))
    );
    assert!(report["lower_bound"].as_u64().unwrap() < 26274);
    assert!(report["total"].as_u64().unwrap() > 26274);
    assert_checks(&path, &report);
    let run = lab("bulls optimal --time-limit 0ms");
    assert!(
        run.code == 3 && run.stdout.contains("not proven"),
        "{run:?}"
    );
}

#[cfg(target_os = "linux")]
#[test]
fn ctrl_c_exits_3_with_a_whole_strategy() {
    use std::process::{Command, Stdio};

    let child = Command::new(env!("CARGO_BIN_EXE_fsm-lab"))
        .args("bulls optimal --length 5 --time-limit 60 --threads 1 --json".split(' '))
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let catches_sigint = || {
        let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
        assert!(!status.contains("zombie"), "it ended with no handler");
        let caught = status
            .lines()
            .find_map(|line| line.strip_prefix("SigCgt:"))
            .unwrap();
        u64::from_str_radix(caught.trim(), 16).unwrap() & 2 != 0
    };
    while !catches_sigint() {
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    let kill = Command::new("sh")
        .args(["-c", &format!("kill -INT {}", child.id())])
        .status();
    assert!(kill.unwrap().success());
    let output = child.wait_with_output().unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(
        (output.status.code(), &report["verdict"]),
        (Some(3), &json!("interrupted"))
    );
    assert!(report["lower_bound"].as_u64().unwrap() < report["total"].as_u64().unwrap());
    assert_eq!(report["secrets"], 30240);
}

#[test]
fn bad_input_is_refused_before_the_search() {
    lab("bulls optimal --time-limit soon").assert_refused(2, "30m");
    lab("bulls optimal --max-guesses 0").assert_refused(2, "--max-guesses");
    lab("bulls optimal 0123=31").assert_refused(2, "impossible");
    lab("bulls optimal 0123=40").assert_refused(2, "winning guess");
    lab("bulls optimal 0123=00 0123=01").assert_refused(1, "contradiction");
    lab("bulls optimal --length 5 --out no/such/folder.json").assert_refused(2, "cannot write");
    lab("bulls optimal --length 9 --symbols 9 --repeats").assert_refused(3, "limit");
}

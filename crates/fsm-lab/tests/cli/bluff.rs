use std::fs;

use serde_json::json;

use crate::{lab, lab_with};

#[test]
fn solve_gives_exact_fractions() {
    for circuit in ["original", "hardened"] {
        let game = lab(&format!("bluff solve --json --circuit {circuit}")).json(0);
        assert_eq!(game["matrix"], json!([["1", "0"], ["0", "1/2"]]));
        assert_eq!(
            [&game["value"], &game["lie"], &game["believe"]],
            [&json!("1/3"); 3]
        );
    }
    assert!(lab("bluff solve").stdout.contains("worth 1/3 a round"));
}

#[test]
fn a_match_repeats_with_its_seed_and_the_machine_wins_it() {
    let first = lab("bluff match --json").json(0);
    assert_eq!(first["rounds"], 2000);
    assert_eq!(
        lab(&format!("bluff match --json --seed {}", first["seed"])).json(0),
        first
    );

    let play = |human| lab(&format!("bluff match --json --seed 5 --human {human}")).json(0);
    let score = play("optimal");
    let lead = score["machine"].as_i64().unwrap() - score["human"].as_i64().unwrap();
    assert!((467..867).contains(&lead), "{score}");
    assert_eq!(play("1/3"), score);
    assert_eq!(play("0"), play("Doubt"));
    let believed = play("believe");
    assert_eq!(
        believed["machine"].as_u64().unwrap() + believed["human"].as_u64().unwrap(),
        2000
    );
}

#[test]
fn a_copy_of_the_netlist_can_be_rewired_and_played() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("half.relay");
    fs::write(&file, lab("bluff circuit").stdout.replace("0-120", "0-180")).unwrap();
    let game = lab_with("bluff solve --json --circuit", &[&file], "").json(0);
    assert_eq!(
        game["wired"],
        json!({"lie": "1/2", "against_believe": "1/2", "against_doubt": "1/4"})
    );

    fs::write(&file, lab("bluff circuit").stdout.replace("KN3", "KN5")).unwrap();
    lab_with("bluff match --circuit", &[&file], "").assert_refused(2, "button named KN3");
    fs::write(&file, lab("bluff circuit").stdout + "nc KN1 v24 gnd\n").unwrap();
    lab_with("bluff match --circuit", &[&file], "").assert_refused(1, "KN1");
}

#[test]
fn bad_flags_are_refused() {
    lab("bluff match --human 1.5").assert_refused(2, "from 0 to 1");
    lab("bluff match --human -1").assert_refused(2, "from 0 to 1");
    lab("bluff match --human 0/0").assert_refused(2, "from 0 to 1");
    lab("bluff match --human maybe").assert_refused(2, "believe, doubt, optimal");
    lab("bluff match --rounds -5").assert_refused(2, "--rounds");
    lab("bluff solve --circuit hardend").assert_refused(2, "original, hardened or a file");
    lab("bluff audit --max-moves 2").assert_refused(2, "from 7 moves");
    lab("bluff timing --accuracy 0").assert_refused(2, "from 1 µs");
}

#[test]
fn each_hole_has_a_script_that_relay_run_takes() {
    let folder = tempfile::tempdir().unwrap();
    let (netlist, script) = (
        folder.path().join("m.relay"),
        folder.path().join("m.script"),
    );
    fs::write(&netlist, lab("bluff circuit").stdout).unwrap();
    let audit = lab("bluff audit --json --max-moves 8").json(1);
    assert_eq!(audit["ok"], false);
    let exploits = audit["exploits"].as_array().unwrap();
    assert!(exploits.len() >= 3, "{audit}");
    for exploit in exploits {
        assert!(
            exploit["description"]
                .as_str()
                .unwrap()
                .contains("the rules give")
        );
        fs::write(&script, exploit["script"].as_str().unwrap()).unwrap();
        lab_with("relay run --json", &[&netlist, &"--script", &script], "").json(0);
    }
}

#[test]
fn the_hardened_machine_passes_and_a_cut_search_does_not() {
    let audit = lab("bluff audit --json --circuit hardened --max-moves 8").json(0);
    assert_eq!(
        (&audit["ok"], &audit["exploits"]),
        (&json!(true), &json!([]))
    );
    assert_eq!(
        lab("bluff audit --json --circuit hardened --max-states 50").json(3)["ok"],
        false
    );
}

#[test]
fn timing_shows_what_a_steady_hand_gains() {
    let hands = lab("bluff timing --json --accuracy 20ms").json(0)["hands"].clone();
    assert!(hands[0]["gain"].as_f64().unwrap() < 0.01, "{hands}");
}

#[test]
fn play_takes_piped_lines_and_their_end() {
    let play =
        |flags: &str, input: &str| lab_with(&format!("bluff play --seed 3 {flags}"), &[], input);
    let score = play("--json", "c\nb\nr\n\u{feff}\r\nBelieve\r\nnonsense\nb").json(0);
    assert_eq!(score["rounds"], 3);
    assert_eq!(
        score["machine"].as_u64().unwrap() + score["human"].as_u64().unwrap(),
        3
    );
    assert_eq!(play("--json", "").json(0)["rounds"], 0);
    assert_eq!(play("--json", "q\nb\n").json(0)["rounds"], 0);

    let text = play("", &"d\nb\n".repeat(12));
    assert_eq!(text.code, 0);
    for shown in [
        "BELIEVE IT OR NOT",
        "a bluff! 2 points to you",
        "2 points to the machine",
        "After ",
    ] {
        assert!(
            text.stdout.contains(shown),
            "no {shown:?} in {}",
            text.stdout
        );
    }
    assert!(!text.stdout.contains('\x1b'));

    assert!(play("", "c\nr\n").stdout.contains("The lamps are out."));
    assert!(
        play("--circuit hardened", "c\nr\n")
            .stdout
            .contains("The claim still stands.")
    );
}

#[test]
fn an_audit_that_runs_out_of_time_says_so() {
    let audit = lab("bluff audit --json --circuit hardened --time-limit 0").json(3);
    assert_eq!(
        (&audit["ok"], &audit["limit"]),
        (&json!(false), &json!("the limit on time was reached"))
    );
}

#[cfg(target_os = "linux")]
#[test]
fn play_gives_the_terminal_back_whatever_signal_ends_it() {
    use std::os::unix::process::ExitStatusExt;

    for signal in [1, 2, 4, 15] {
        let mut game = crate::pty::Terminal::open("bluff play", ".".as_ref(), 30, 100);
        game.strike(" ");
        assert!(crate::pty::comes_true(|| game
            .output()
            .contains("Choose is down")));
        game.signal(signal);
        assert_eq!(game.end().signal(), Some(signal));
    }
}

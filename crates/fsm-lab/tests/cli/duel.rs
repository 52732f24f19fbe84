//! Duels, and `bulls optimal` on word lists.

use std::path::PathBuf;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{lab, lab_with};

/// Runs a command that takes `--out`, and gives the file with the report.
fn save(folder: &TempDir, name: &str, line: &str) -> (PathBuf, Value) {
    let path = folder.path().join(name);
    let report = lab_with(&format!("bulls {line} --json --out"), &[&path], "").json(0);
    (path, report)
}

fn write(folder: &TempDir, text: &str) -> PathBuf {
    let path = folder.path().join("words.txt");
    std::fs::write(&path, text).unwrap();
    path
}

#[test]
fn the_chances_are_exact_and_mirror_each_other() {
    let folder = TempDir::new().unwrap();
    let (first, _) = save(&folder, "a", "tree --length 3 --symbols 5 --strategy first");
    let (best, _) = save(&folder, "b", "optimal --length 3 --symbols 5");
    let ours = lab_with("bulls duel --json", &[&first, &best], "").json(0);
    let theirs = lab_with("bulls duel --json", &[&best, &first], "").json(0);
    assert_ne!(ours["wins"], ours["losses"]);
    assert_eq!(
        (&ours["wins"], &ours["draws"]),
        (&theirs["losses"], &theirs["draws"])
    );

    let (line, _) = save(&folder, "c", "tree --length 1 --symbols 4");
    let even = lab_with("bulls duel --json", &[&line, &line], "").json(0);
    assert_eq!(
        even,
        json!({"wins": "3/8", "draws": "1/4", "losses": "3/8", "score": "1/2"})
    );
    lab_with("bulls duel", &[&line, &best], "").assert_refused(2, "a duel needs one game");
}

#[test]
fn the_best_reply_has_its_score_and_the_strongest_allows_a_half() {
    let folder = TempDir::new().unwrap();
    let (first, _) = save(&folder, "a", "tree --length 3 --symbols 5 --strategy first");
    let reply = folder.path().join("b");
    let found = lab_with(
        "bulls optimal --json --against",
        &[&first, &"--out", &reply],
        "",
    )
    .json(0);
    let played = lab_with("bulls duel --json", &[&reply, &first], "").json(0);
    assert_eq!(
        (&found["score"], &found["score_bound"]),
        (&played["score"], &played["score"])
    );
    assert_ne!(found["score"], "1/2");
    lab_with("bulls optimal --symbols 6 --against", &[&first], "").assert_refused(2, "one game");

    let (strongest, report) = save(&folder, "c", "optimal --length 3 --symbols 5 --duel");
    let found = lab_with("bulls optimal --json --against", &[&strongest], "").json(0);
    assert_eq!(
        (&report["score"], &found["score"]),
        (&json!("1/2"), &json!("1/2"))
    );
}

#[test]
fn a_stopped_search_for_the_strongest_gives_no_score() {
    let report = lab("bulls optimal --duel --time-limit 1ms --json").json(3);
    assert_eq!(
        (&report["score"], &report["proven"]),
        (&Value::Null, &json!(false))
    );
}

#[test]
fn with_weights_the_bound_is_on_the_mean() {
    let folder = TempDir::new().unwrap();
    let words = write(&folder, "ab 1\nba 1\nbb 1\nzz 10\n");
    let report = lab_with(
        "bulls optimal --replies places --json --words",
        &[&words],
        "",
    )
    .json(0);
    assert_eq!(
        (&report["total"], &report["lower_bound"]),
        (&json!(9), &Value::Null)
    );
    assert_eq!(report["mean"], report["mean_lower_bound"]);
}

#[test]
fn a_duel_on_the_terminal_ends_with_the_round_in_which_a_side_wins() {
    // The program guesses 0, 1, 2, 3 in turn.
    let line = "bulls play --duel --length 1 --symbols 4 --strategy first --secret 3 --json";
    for (more, input, result, mine) in [
        ("--my-secret 1", "3\n", "win", 1),
        ("--my-secret 1", "0\n3\n", "draw", 2),
        ("--my-secret 1", "0\n1\n", "loss", 2),
        ("", "0\nnonsense\n00\n3\n10\n", "draw", 2),
        ("", "0\n00\nquit\n", "unfinished", 1),
        ("", "3\n", "unfinished", 0),
    ] {
        let report = lab_with(&format!("{line} {more}"), &[], input).json(0);
        assert_eq!(report["result"], result, "{input:?}");
        assert_eq!(report["mine"].as_array().unwrap().len(), mine, "{input:?}");
    }
    lab(&format!("{line} --my-secret 7")).assert_refused(2, "--my-secret");
}

#[test]
fn a_wrong_reply_in_a_duel_is_found_and_can_be_mended() {
    let line = "bulls play --duel --length 1 --symbols 3 --strategy first --secret 2 --json";
    let run = lab_with(line, &[], "0\n00\nfix 1 10\n1\n00\n2\n00\nfix 1 10\n");
    assert!(run.stderr.contains("guess first"), "{run:?}");
    assert!(run.stderr.contains("contradict"), "{run:?}");
    assert_eq!(run.json(0)["result"], "loss");
}

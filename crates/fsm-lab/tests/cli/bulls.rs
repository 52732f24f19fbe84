//! `fsm-lab bulls`.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{Run, lab, lab_with};

fn bulls(line: &str) -> Value {
    lab(&format!("bulls {line} --json")).json(0)
}

fn assist(flags: &str, input: &str) -> Run {
    lab_with(&format!("bulls assist {flags}"), &[], input)
}

#[track_caller]
fn assert_near(value: &Value, expected: f64) {
    assert!((value.as_f64().unwrap() - expected).abs() < 1e-6, "{value}");
}

/// The run exited with `code`, and printed `parts` in this order.
#[track_caller]
fn assert_says(run: &Run, code: i32, parts: &[&str]) {
    assert_eq!(run.code, code, "{run:?}");
    parts.iter().fold(run.stdout.as_str(), |rest, part| {
        let found = rest.split_once(part);
        found
            .unwrap_or_else(|| panic!("no {part:?} in its place:\n{}", run.stdout))
            .1
    });
}

/// Writes the strategy file of `bulls tree FLAGS`, and gives the report too.
fn saved(folder: &TempDir, flags: &str) -> (PathBuf, Value) {
    let path = folder.path().join("strategy.json");
    let report = lab_with(&format!("bulls tree {flags} --json --out"), &[&path], "").json(0);
    (path, report)
}

#[test]
fn score_obeys_the_board_flags() {
    for (line, expected) in [
        ("4271 1234", (1, 2)),
        ("0011 0101 --preset mastermind", (2, 2)),
        ("RRGB rgrr --preset mastermind --alphabet RGBYOP", (1, 2)),
        ("AZ0 Z0A --length 3 --symbols 36", (0, 3)),
        ("11111 12345 --length 5 --repeats --no-leading-zero", (1, 0)),
    ] {
        let report = bulls(&format!("score {line}"));
        assert_eq!(report, json!({ "bulls": expected.0, "cows": expected.1 }));
    }
    assert_eq!(lab("bulls score 4271 1234").stdout, "1 bull, 2 cows\n");
}

#[test]
fn rank_gives_the_figures_of_the_article() {
    let first = bulls("rank --top 1");
    assert_near(&first["bits"], 12.299208);
    assert_near(&first["guesses"][0]["bits"], 2.7711521658);
    let parts = json!({
        "0,0": 360, "0,1": 1440, "0,2": 1260, "0,3": 264, "0,4": 9, "1,0": 480, "1,1": 720,
        "1,2": 216, "1,3": 8, "2,0": 180, "2,1": 72, "2,2": 6, "3,0": 24, "4,0": 1,
    });
    assert_eq!(first["guesses"][0]["partition"], parts);

    let second = bulls("rank 0123=01 --top 1441");
    assert_eq!(
        (&second["candidates"], &second["sampled"]),
        (&json!(1440), &json!(false))
    );
    assert_eq!(second["guesses"][0]["guess"], "1456");
    assert_near(&second["guesses"][1439]["bits"], 2.8588645483);
    assert!(second["guesses"][1440]["bits"].as_f64().unwrap() < 2.858);

    let chosen = bulls("rank 0123=0A1B --guess 0132 --guess 1456");
    assert_eq!(chosen["guesses"][0], second["guesses"][0]);
    assert_near(&chosen["guesses"][1]["bits"], 0.6500224216);
    assert_eq!(chosen["guesses"][1]["possible"], false);
    let text = lab("bulls rank 0123=0b1c");
    assert_says(
        &text,
        0,
        &["1440 candidates, 10.49 bits", "1456", "2.8589", "█"],
    );
}

#[test]
fn solve_ends_on_the_secret() {
    let report = bulls("solve 4719");
    let guesses = report["guesses"].as_array().unwrap();
    assert_eq!(guesses[..2], [json!("0123"), json!("1456")]);
    assert_eq!(guesses.last().unwrap(), "4719");
    assert_eq!(
        bulls("solve 4719 --opening 4719")["guesses"],
        json!(["4719"])
    );
    assert_says(&lab("bulls solve 4719"), 0, &["0123", "1440", "found 4719"]);
}

#[test]
fn a_sampled_move_says_so_and_repeats_from_its_seed() {
    let line = "solve 4719 --max-pairs 20000 --seed 5";
    let report = bulls(line);
    assert_eq!(
        (&report["sampled"], &report["seed"]),
        (&json!(true), &json!(5))
    );
    assert_eq!(report, bulls(&format!("{line} --threads 1")));
    assert_says(
        &lab(&format!("bulls {line}")),
        0,
        &["from a sample", "--seed 5"],
    );
}

#[test]
fn a_move_that_time_cuts_short_names_no_seed_to_repeat_it() {
    let line = "bulls solve 9081726 --length 7 --move-time 1ms";
    assert_says(
        &lab(line),
        0,
        &["candidates (--move-time)", "found 9081726"],
    );
}

#[test]
fn tree_obeys_clues_and_strategy_flags() {
    let report = bulls("tree");
    assert_eq!(
        report["distribution"],
        json!([1, 5, 62, 611, 2483, 1779, 98, 1])
    );
    assert_eq!(
        (&report["secrets"], &report["worst"]),
        (&json!(5040), &json!(8))
    );
    for (flags, total) in [
        ("--strategy structural", 26823),
        ("--strategy minimax --preset mastermind", 5801),
        ("--candidates-only --threads 2", 26781),
        ("--backend portable", 26424),
        ("0123=01", 7989),
        ("0123=01 --opening 0132", 9084),
    ] {
        assert_eq!(bulls(&format!("tree {flags}"))["total"], total, "{flags}");
    }
    assert_says(
        &lab("bulls tree"),
        0,
        &["5040 secrets in 26424 guesses", "2483"],
    );
}

#[test]
fn the_tour_shows_the_article_and_solves_every_secret() {
    let stop = &lab("tour --json --seed 1").json(0)["bulls"];
    assert_near(&stop["first"]["bits"], 2.7711521658);
    assert_eq!(
        (&stop["best"]["total"], &stop["poor"]["total"]),
        (&json!(7989), &json!(9084))
    );
    assert_eq!(stop["best"]["ties"], 1440);
    assert_eq!(stop["entropy"]["total"], 26424);
    assert_eq!(stop["structural"]["total"], 26823);
    let kernel = format!("on the {} kernel", stop["backend"].as_str().unwrap());
    assert_says(
        &lab("tour"),
        0,
        &["13.7 % more", "All 5040 secrets solved", &kernel],
    );
}

#[test]
fn bad_input_and_limits_name_their_cause() {
    for (line, code, cause) in [
        ("score 1123 0123", 2, "the secret: \"1123\" repeats '1'"),
        ("score 0123 012", 2, "the guess: \"012\" has length 3"),
        ("solve 0123 --no-leading-zero", 2, "leading zero"),
        ("rank 0123=01 4567=31", 2, "clue 2: the reply 3,1"),
        ("rank 0123", 2, "GUESS=REPLY"),
        ("rank --guess 01X3", 2, "'X' at place 3"),
        ("rank --opening 0123", 2, "--guess"),
        ("tree --opening 0012", 2, "--opening"),
        ("tree --strategy best", 2, "entropy"),
        ("tree --backend gpu", 2, "can run portable"),
        ("tree 0123=40", 2, "winning guess"),
        ("tree --length 0", 2, "at least 1"),
        ("tree --length 5 --symbols 4", 2, "5 or more symbols"),
        ("tree --alphabet 1231", 2, "'1' twice"),
        ("tree --out no/such/folder.json", 2, "cannot write"),
        ("check no-such-file.json", 2, "cannot read"),
        ("play --secret 0011", 2, "--secret"),
        ("tree --length 9 --symbols 9 --repeats", 3, "past the limit"),
        ("tree --length 5 --time-limit 0", 3, "time limit passed"),
        ("assist --length 10 --symbols 36", 3, "past the limit"),
        ("rank --length 8 --top 1000000", 3, "past the limit"),
    ] {
        lab(&format!("bulls {line}")).assert_refused(code, cause);
    }
}

#[test]
fn clues_that_contradict_each_other_exit_1_with_their_conflict() {
    for command in ["rank", "tree"] {
        let line = format!("bulls {command} 0123=01 1456=00 0237=04");
        let run = lab(&line);
        run.assert_refused(1, "contradiction");
        assert_says(
            &run,
            1,
            &["clue 1: 0123=0,1", "clue 3: 0237=0,4", "instead of 0,4"],
        );
        let report = lab(&format!("{line} --json")).json(1);
        assert_eq!(report["candidates"], 0);
        assert_eq!(
            report["conflict"][1],
            json!({ "number": 3, "clue": "0237=0,4" })
        );
        let mended = &report["corrections"][0];
        let rank = bulls(&format!(
            "rank 0123=01 1456=00 {}",
            mended["clue"].as_str().unwrap()
        ));
        assert_eq!(rank["candidates"], mended["candidates"]);
    }
}

#[test]
fn a_strategy_file_is_checked_drawn_and_played_from() {
    let folder = TempDir::new().unwrap();
    let (path, tree) = saved(&folder, "0011=10 --preset mastermind --strategy first");
    let with_file = |line: &str, input| lab_with(&format!("bulls {line}"), &[&path], input);
    let check = with_file("check --json", "").json(0);
    for key in ["secrets", "total", "worst", "distribution"] {
        assert_eq!(check[key], tree[key]);
    }
    assert_says(
        &with_file("diagram", ""),
        0,
        &["<svg", "0222", "256 secrets"],
    );
    assert_says(
        &with_file("diagram --format dot --levels 3", ""),
        0,
        &["digraph"],
    );

    let solved = with_file("solve 0555 --json --strategy-file", "").json(0);
    assert_eq!(
        solved["guesses"],
        json!(["0011", "0222", "0333", "0444", "0555"])
    );
    let helped = with_file("assist --strategy-file", "10\n5555=00\nundo\n");
    assert_says(
        &helped,
        0,
        &[
            "Play 0222",
            "Play 0333",
            "left the strategy file",
            "Play 0333",
        ],
    );
    let played = with_file("play --secret 0555 --strategy-file", "hint\n0555\n");
    assert_says(
        &played,
        0,
        &["0011", "Try 0222", "in 2 guesses", "file takes 5 guesses"],
    );

    with_file("solve 0011 --strategy-file", "").assert_refused(1, "does not fit the clues");
    let agreeing = "solve 0555 --length 4 --symbols 6 --json --strategy-file";
    assert_eq!(with_file(agreeing, "").json(0), solved);
    with_file("assist --preset bulls --strategy-file", "").assert_refused(2, "game is on 4 × 10");
    with_file("assist --length 5 --strategy-file", "").assert_refused(2, "is for the board 4 × 6");
}

#[test]
fn a_damaged_strategy_file_gets_a_clear_error() {
    let folder = TempDir::new().unwrap();
    let (path, _) = saved(&folder, "0123=22");
    let good = fs::read_to_string(&path).unwrap();
    let run = |line: &str, text: &str| {
        fs::write(&path, text).unwrap();
        lab_with(&format!("bulls {line}"), &[&path], "")
    };
    run("check", &good[..good.len() - 20]).assert_refused(2, "cut off");
    run("check", &good.replace("0132", "0133")).assert_refused(2, "strategy.json: line ");

    let head = &good[..good.find(r#"{"guess""#).unwrap()];
    let down = r#"{"guess": "0123", "next": {"2,2": "#.repeat(100_000);
    let nested = format!(
        r#"{head}{down}{{"guess": "0132"}}{}}}"#,
        "}}".repeat(100_000)
    );
    run("check", &nested).assert_refused(2, "nested deeper");

    let altered = good.replace("3120", "9876");
    let report = run("check --json", &altered).json(1);
    assert_eq!(report["secrets"], 6);
    assert_says(&run("check", &altered), 1, &["Not found", "3120"]);
    run("assist --strategy-file", &altered).assert_refused(2, "it has no guess after");
}

#[test]
fn assist_guides_a_game_to_its_end() {
    let input =
        "0b1c\ntry 0132\nhint\n1456 0,2\n7814=12\nexplain\nmoves\ntop 2\n4719\n40\nunread\n";
    let run = assist("", input);
    let parts = [
        "5040 candidates, 12.30 bits left",
        "Play 0123: 2.77 bits",
        "1440  █",
        "1.81 bits gained",
        "Your guess 0132: 0.65 bits",
        "Play 1456: 2.86 bits",
        "Move 4",
        "4719",
        "Structures.",
        "Shares.",
        "Separator.",
        "7814",
        "Largest",
        "The secret is 4719, found in 4 guesses.",
    ];
    assert_says(&run, 0, &parts);
    let report = assist("--json", input).json(0);
    assert_eq!(
        (&report["secret"], &report["won"]),
        (&json!("4719"), &json!(true))
    );
}

#[test]
fn assist_survives_typing_mistakes_and_the_end_of_input() {
    let mistakes = [
        "udno", "31", "99", "1", "0113", "0113=01", "0123=", "=", "0123 31", "012", "try", "fix",
        "fix 0 01", "fix 9 01", "fix x 01", "list -1", "top 0", "undo", "быки", "\u{1b}[A",
    ];
    let long = "7".repeat(100_000);
    let input = format!("{}\n{long}\n\n\u{feff} 01 \r\n", mistakes.join("\n"));
    let run = assist("", &input);
    assert_eq!(
        run.stdout.matches("\n? ").count(),
        mistakes.len() + 1,
        "{}",
        run.stdout
    );
    assert_says(&run, 0, &["Stopped with 1440 candidates", "0123=0,1"]);
    assert_says(&assist("", ""), 0, &["Stopped with 5040 candidates"]);
}

#[test]
fn assist_reads_its_own_words_and_counts_a_game_to_its_win() {
    let run = assist("", "1 bull, 1 cow\nundo 2\n4567 0 bulls\nfix 1 40\n");
    let parts = [
        "720 candidates",
        "? type undo by itself",
        "Move 3",
        "found in 1 guess.",
    ];
    assert_says(&run, 0, &parts);
}

#[test]
fn assist_tells_short_replies_from_short_guesses() {
    let report = assist("--length 2 --json", "01 00\n11\n23=01\ntry 34\n10\n").json(0);
    assert_eq!(report["clues"], json!(["01=0,0", "23=0,1", "34=1,0"]));
}

#[test]
fn assist_names_a_conflict_and_the_game_goes_on() {
    let slip = "01\n00\n0237=04\n";
    let parts = [
        "contradict",
        "move 1: 0123=0,1",
        "move 3: 0237=0,4",
        "fix 3 0,2",
        "Stopped",
    ];
    assert_says(&assist("", slip), 1, &parts);
    let listed = assist("", &format!("{slip}list 1\n"));
    assert_says(&listed, 1, &["Before move 3", "and 53 more"]);
    for (way_out, last) in [
        ("fix 3 02", "0237=0,2"),
        ("11", "0237=1,1"),
        ("undo", "1456=0,0"),
    ] {
        let report = assist("--json", &format!("{slip}{way_out}\n")).json(0);
        assert_eq!(report["clues"].as_array().unwrap().last().unwrap(), last);
    }
    let resumed = assist("0123=01 1456=00 0237=04 --json", "fix 3 02\n").json(0);
    assert_eq!(resumed["clues"][2], "0237=0,2");
}

#[test]
fn play_reviews_each_move_beside_the_best() {
    let input = "0123\n0113\nhnit\nundo\nhelp\n0123\n0132\nmoves\n4719\n";
    let run = lab_with("bulls play --secret 4719", &[], input);
    let parts = [
        "0 bulls, 1 cow",
        "repeats",
        "type help for the commands",
        "cannot be taken back",
        "that was guess 1",
        "You found 4719 in 3 guesses",
    ];
    assert_says(&run, 0, &parts);
    assert_says(
        &run,
        0,
        &["Best", "a best move", "0132", "0.65", "1456", "2.86"],
    );
    let report = lab_with("bulls play --secret 4719 --json", &[], input).json(0);
    assert_near(&report["moves"][1]["bits"], 0.6500224216);
    assert_near(&report["moves"][1]["best_bits"], 2.8588645483);
}

#[test]
fn play_draws_its_secret_from_the_seed_and_reveals_it_at_the_end_of_input() {
    let game = bulls("play --seed 11");
    assert_eq!((&game["won"], &game["seed"]), (&json!(false), &json!(11)));
    assert_ne!(game["secret"], bulls("play --seed 12")["secret"]);
    let secret = game["secret"].as_str().unwrap();
    assert_says(
        &lab_with("bulls play --seed 11", &[], secret),
        0,
        &["in 1 guess."],
    );
}

#[test]
fn an_emoji_is_one_symbol_or_is_refused() {
    let hearts = "--alphabet ❤\u{fe0f}💚💙💛";
    assert_eq!(bulls(&format!("tree {hearts}"))["secrets"], 24);
    let run = assist(&format!("{hearts} --json"), "💚❤\u{fe0f}💙💛 40\n");
    assert_eq!(run.json(0)["secret"], "💚❤💙💛");
    lab("bulls tree --alphabet 👍🏽💚💙💛").assert_refused(2, "looks like one symbol but is 2");
}

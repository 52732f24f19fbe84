use bulls_cows::file::{self, Error};
use bulls_cows::{Board, Candidates, Solver, Tree};
use proptest::collection::vec;
use proptest::prelude::*;

use super::{after, seeded, small_board, truthful};

/// A file of format 1, which every later version must read.
const SAMPLE: &str = include_str!("strategy-format-1.json");

fn written(tree: &Tree) -> String {
    let mut bytes = Vec::new();
    file::write(tree, &mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

#[track_caller]
fn altered(from: &str, to: &str) -> String {
    assert!(SAMPLE.contains(from), "{from}");
    SAMPLE.replacen(from, to, 1)
}

#[test]
fn a_file_of_format_1_opens() {
    let tree = file::read(SAMPLE).unwrap();
    assert_eq!(tree.board().alphabet(), ['A', 'B', 'C']);
    assert_eq!(tree.board().spell_clue(tree.clues()[0]), "AA=0,0");
    assert_eq!((tree.distribution(), tree.total()), (&[0, 1, 2, 1][..], 12));
    assert_eq!(written(&tree), SAMPLE.replace('\r', ""));
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn what_is_written_is_read_back(
        board in small_board(),
        secret in 0..9999usize,
        guesses in vec(0..9999usize, 0..3),
        strategy in proptest::sample::select(bulls_cows::Strategy::ALL),
    ) {
        let mut clues = truthful(&board, secret, &guesses);
        clues.retain(|clue| !clue.is_win());
        let start = Candidates::after(&board, clues).unwrap();
        let tree = Solver::new().strategy(strategy).tree(&start).unwrap();
        prop_assert_eq!(file::read(&written(&tree)), Ok(tree));
    }
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn an_edited_file_is_refused_or_finds_every_secret(
        at in 0..SAMPLE.len(),
        cut in 0..3usize,
        insert in proptest::sample::select(&["", "A", "C", "1", "2", "{", "}", "\"", ",", "é"][..]),
    ) {
        let mut text = SAMPLE.to_owned();
        text.replace_range(at..(at + cut).min(SAMPLE.len()), insert);
        if let Ok(tree) = file::read(&text) {
            let secrets = Candidates::after(tree.board(), tree.clues().iter().copied()).unwrap();
            prop_assert!(secrets.iter().all(|secret| tree.play(secret).is_some()));
            prop_assert_eq!(tree.secrets(), secrets.len() as u64);
        }
    }
}

#[test]
fn any_alphabet_survives_the_file() {
    let board = Board::builder()
        .length(2)
        .alphabet("\"\\я🐄aA")
        .build()
        .unwrap();
    let tree = Solver::new().tree(&Candidates::all(&board)).unwrap();
    assert_eq!(file::read(&written(&tree)), Ok(tree));
}

#[test]
fn a_file_whose_symbols_combine_on_the_screen_keeps_them_all() {
    let board = Board::builder()
        .length(2)
        .alphabet("❤\u{fe0f}e\u{301}")
        .symbols(4);
    let tree = Solver::new()
        .tree(&Candidates::all(&board.build().unwrap()))
        .unwrap();
    assert_eq!(tree.secrets(), 12);
    assert_eq!(file::read(&written(&tree)), Ok(tree));
}

#[test]
fn the_deepest_tree_of_the_solver_fits() {
    let board = Board::builder().length(1).symbols(36).build().unwrap();
    let tree = Solver::new().tree(&Candidates::all(&board)).unwrap();
    assert_eq!(file::read(&written(&tree)).unwrap().worst(), 36);
}

#[test]
fn a_file_from_another_editor_or_program_reads_the_same() {
    let reordered = r#"{"root": {"next": {
        "1b0c": {"next": {"0A2B": {"guess": "cb"}}, "guess": "bc"}, "00": {"guess": "C C"}},
        "guess": "BB"}, "note": ["made", {"by": "hand"}], "clues": ["aa=00"],
        "rules": {"repeats": true, "leading_zero": true, "alphabet": "ABC", "length": 2}, "format": 1}"#;
    let saved = format!("\u{feff}\r\n{}\r\n", SAMPLE.replace('\n', "\r\n\t"));
    for text in [reordered, &saved] {
        assert_eq!(file::read(text), file::read(SAMPLE));
    }
}

#[test]
fn a_file_cut_off_anywhere_is_called_so() {
    for end in 1..SAMPLE.trim_end().len() {
        let error = file::read(&SAMPLE[..end]).unwrap_err();
        assert!(matches!(error, Error::CutOff { .. }), "{end}: {error}");
    }
    assert_eq!(file::read(" \n"), Err(Error::Empty));
}

#[test]
fn each_fault_is_named_with_its_place() {
    let faults = [
        (r#""format": 1"#, r#""format": 3"#, "the file has format 3"),
        ("1,\n \"rules\"", "7,\n \"board\"", "the file has format 7"),
        (": 2,", ": -2,", "expected a whole number"),
        (r#""format": 1,"#, "", "missing field `format`"),
        (r#""root""#, r#""tree""#, "missing field `root`"),
        (
            r#""ABC""#,
            r#""ABA""#,
            r#"in "rules": the alphabet has 'A' twice"#,
        ),
        (
            "repeats",
            "repeat",
            "line 2, column 51: unknown field `repeat`",
        ),
        ("AA=0,0", "AA", r#"in "clues": "AA" is not a clue"#),
        (
            "AA=0,0",
            "AA=2,0",
            r#"in "clues": the clues already hold the winning"#,
        ),
        (
            r#""CC""#,
            r#""CD""#,
            r#"line 5, column 23: "CD" has 'D' at place 2"#,
        ),
        (r#""CC""#, "33", "line 5, column 21: invalid type"),
        (
            r#""guess": "CC", "#,
            "",
            "line 5, column 21: missing field `guess`",
        ),
        (r#""CC", "next""#, r#""CC", "nxet""#, "unknown field `nxet`"),
        (
            r#""CC", "#,
            r#""CC", "guess": "CB", "#,
            "duplicate field `guess`",
        ),
        (r#""1,0""#, r#""1,1""#, "line 6, column 7: the reply 1,1"),
        (
            r#""1,0""#,
            r#""00""#,
            "line 6, column 6: the reply 0,0 has a second entry",
        ),
        (
            r#""1,0""#,
            r#""2,0""#,
            "line 6, column 7: the winning reply",
        ),
        (r#""1,0":"#, r#""1,0""#, "line 6, column 9: not JSON"),
        ("}}}}}}}", "}}}}}}} {}", "not JSON: trailing characters"),
    ];
    for (from, to, expected) in faults {
        let error = file::check(&altered(from, to)).unwrap_err();
        assert!(error.to_string().contains(expected), "{to}: {error}");
        assert!(!error.is_limit() && !error.is_contradiction());
    }
    let error = |from, to| file::check(&altered(from, to)).unwrap_err();
    assert!(error(r#""length": 2"#, r#""length": 11"#).is_limit());
    assert!(error("AA=0,0", "AA=0,2").is_contradiction());
}

#[test]
fn a_full_disk_is_reported_through_a_buffered_writer() {
    let (tree, mut disk) = (file::read(SAMPLE).unwrap(), [0; 100]);
    let error = file::write(&tree, std::io::BufWriter::new(&mut disk[..])).unwrap_err();
    assert_eq!(error.kind(), std::io::ErrorKind::WriteZero);
}

#[test]
fn the_check_names_the_secrets_that_an_edit_loses() {
    let text = altered(r#""guess": "BC""#, r#""guess": "CC""#);
    let check = file::check(&text).unwrap();
    assert_eq!(
        (check.secrets(), check.missed(), check.unreached()),
        (4, 2, 1)
    );
    assert_eq!(
        (check.distribution(), check.total(), check.worst()),
        (&[0, 1, 1][..], 5, 3)
    );
    assert_eq!(
        file::read(&text).unwrap_err().to_string(),
        "the strategy misses 2 of 4 secrets, such as BC: it has no guess after BB=1,0 CC=1,0"
    );
}

#[test]
fn a_change_to_any_last_guess_is_caught() {
    let text = written(&Solver::new().tree(&after("0123=21")).unwrap());
    let leaves: Vec<_> = text.match_indices(r#"", "next": {}"#).collect();
    assert!(leaves.len() > 30);
    for (end, _) in leaves {
        let mut text = text.clone();
        let lost = text[end - 4..end].to_owned();
        text.replace_range(end - 4..end, "0123");
        let check = file::check(&text).unwrap();
        assert_eq!(check.missed(), 1);
        assert_eq!(check.board().spell(check.misses()[0].secret()), lost);
    }
}

#[test]
fn branches_that_no_secret_reaches_are_counted_and_dropped() {
    let dead = r#""0,2": {"guess": "AB", "next": {"0,0": {"guess": "CC"}}}, "1,0""#;
    let check = file::check(&altered(r#""1,0""#, dead)).unwrap();
    assert_eq!((check.missed(), check.unreached()), (0, 2));
    assert_eq!(check.into_tree(), file::read(SAMPLE));
}

#[test]
fn endless_nesting_is_refused_without_a_deep_stack() {
    let head = &SAMPLE[..SAMPLE.find(r#"{"guess""#).unwrap()];
    let nested = |depth: usize| {
        let down = r#"{"guess": "AA", "next": {"0,0": "#.repeat(depth - 1);
        format!(
            r#"{head}{down}{{"guess": "BB", "next": {{}}}}{}}}"#,
            "}}".repeat(depth - 1)
        )
    };
    assert_eq!(file::check(&nested(file::MAX_DEPTH)).unwrap().worst(), 61);
    for depth in [file::MAX_DEPTH + 1, 200_000] {
        let error = file::check(&nested(depth)).unwrap_err();
        assert!(matches!(error, Error::TooDeep { line: 4, .. }), "{error}");
    }
    let brackets = "[".repeat(200_000) + &"]".repeat(200_000);
    for text in [
        brackets.clone(),
        format!("{head}{brackets}}}"),
        altered(r#""AA=0,0""#, &brackets),
    ] {
        assert!(matches!(file::check(&text), Err(Error::Malformed { .. })));
    }
}

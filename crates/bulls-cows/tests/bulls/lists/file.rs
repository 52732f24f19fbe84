//! Strategy files of format 2.

use bulls_cows::file::{self, Error};
use bulls_cows::{Board, Candidates, Replies, Solver, Tree};
use proptest::prelude::*;

use super::rhymes;
use super::tuned::positions;

/// Files of format 2, which every later version must read.
const WORDS: &str = include_str!("strategy-format-2.json");
const CODES: &str = include_str!("codes-format-2.json");

fn written(tree: &Tree) -> String {
    let mut bytes = Vec::new();
    file::write(tree, &mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

#[test]
fn files_of_format_2_open() {
    let tree = file::read(WORDS).unwrap();
    let rules = "4 words of 3 letters, weighted, 6 guesses, replies by places, hard mode";
    assert_eq!(tree.board().to_string(), rules);
    assert_eq!((tree.total(), tree.weighted_total()), (8, 20));
    assert_eq!(written(&tree), WORDS.replace('\r', ""));

    let tree = file::read(CODES).unwrap();
    assert_eq!(tree.board().to_string(), "2 × 3, any guess");
    assert_eq!(tree.distribution(), [0, 1, 1]);
    assert_eq!(written(&tree), CODES.replace('\r', ""));
}

#[test]
fn a_faulty_file_is_refused_with_its_cause() {
    let leaf = r#"{"guess": "cot", "next": {}}"#;
    let detour = format!(r#"{{"guess": "bob", "next": {{"bgb": {leaf}}}}}"#);
    for (from, to, cause) in [
        (leaf, &*detour, r#"after act=byg: "bob" breaks hard mode"#),
        (
            leaf,
            r#"{"guess": "cat"}"#,
            "misses 1 of 4 secrets, such as cot",
        ),
        (
            leaf,
            r#"{"guess": "cut"}"#,
            r#""cut" is not in the word list"#,
        ),
        ("\"byg\"", "\"1,1\"", r#""1,1" is not a reply"#),
        ("1, 6, 2, 1", "1, 6, 2", "as many weights as words"),
        ("1, 6, 2, 1", "1, 6, -2, 1", "is not a weight"),
        ("\"bob\"", "\"bobs\"", r#"in "guesses""#),
        ("\"hard\"", "\"harder\"", "unknown field `harder`"),
        ("\"hard\": true", "\"length\": 3", "give either words"),
        (
            "\"places\"",
            "\"counts\"",
            "hard mode needs replies by places",
        ),
        ("\"places\"", "\"custom\"", "a custom rule"),
        ("\"format\": 2", "\"format\": 1", "unknown field `replies`"),
    ] {
        assert!(WORDS.contains(from), "{from}");
        let error = file::read(&WORDS.replacen(from, to, 1)).expect_err(to);
        assert!(error.to_string().contains(cause), "{to}: {error}");
    }
    let easy = WORDS.replace(leaf, &detour).replace("true", "false");
    assert_eq!(file::read(&easy).unwrap().total(), 9);
    let other = file::read_for(&rhymes().build().unwrap(), WORDS);
    assert_eq!(other, Err(Error::OtherRules));
}

#[test]
fn a_file_is_played_by_the_custom_rule_that_the_reader_brings() {
    let numbers = || Board::builder().length(2);
    let higher = numbers().reply_rule(|secret, guess| u16::from(secret > guess));
    let text = written(
        &Solver::new()
            .tree(&Candidates::all(&higher.build().unwrap()))
            .unwrap(),
    );
    assert_eq!(file::read(&text), Err(Error::CustomRule));
    let lower = numbers().reply_rule(|secret, guess| u16::from(secret < guess));
    assert_eq!(
        file::check_for(&lower.build().unwrap(), &text)
            .unwrap()
            .missed(),
        89
    );
}

proptest! {
    #![proptest_config(crate::seeded(20, 100))]

    #[test]
    fn what_is_written_is_read_back(position in positions(40)) {
        let tree = Solver::new().tree(&position.candidates).unwrap();
        let (text, board) = (written(&tree), tree.board());
        let is_released = !board.has_words() && !board.any_guess() && board.reply_kind() == Replies::Counts;
        prop_assert_eq!(text.starts_with("{\"format\": 1"), is_released);
        prop_assert_eq!(&file::read_for(board, &text).unwrap(), &tree);
        prop_assert_eq!(file::read(&text).ok(), (board.reply_kind() != Replies::Custom).then_some(tree));
    }
}

//! Word lists as people save them.

use bulls_cows::{Board, Error, Words};

fn board(text: &str) -> Board {
    let words = Words::parse(text).unwrap_or_else(|error| panic!("{text:?}: {error}"));
    Board::builder().words(words).build().unwrap()
}

fn entries(text: &str) -> Vec<(String, u64)> {
    let board = board(text);
    let entry = |code| (board.spell(code), board.weight(code));
    board.codes().map(entry).collect()
}

#[test]
fn a_saved_list_reads_like_a_clean_one() {
    for text in [
        "\u{feff}crane\r\nslate\r\nabbey\r\n",
        "crane\rslate\rabbey",
        "CRANE\nSlate\nabbey\nCrane\ncrane\n",
        "\n\n  crane  \n\n\tslate\u{a0}\n \nabbey\n\n",
        "word\ncrane\nslate\nabbey\n",
        "\u{feff}Answers:\r\ncrane\r\nslate\r\nabbey\r\n",
        "Word list\n\nword\ncrane\nslate\nabbey\n",
        "# Three words\ncrane\n#x\nslate\nabbey\n",
        "\"word\"\n\"crane\"\n\"slate\",\n,\nabbey;;\n",
        "crane\u{200e}\nsl\u{ad}ate\nabbey 1\n",
    ] {
        assert_eq!(board(text), board("abbey\ncrane\nslate"), "{text:?}");
    }
}

#[test]
fn weights_follow_any_separator() {
    let clean = [("abbey", 1), ("crane", 12), ("slate", 5)].map(|(w, n)| (w.to_owned(), n));
    for text in [
        "crane 12\nslate 5\nabbey\n",
        "word,count\r\nCRANE,24\r\nslate,10\r\nabbey,2\r\ncrane,24\r\n",
        "Guess;Häufigkeit\ncrane;1,2\nslate;0,5\nabbey;0,100\n",
        "sep=;\nentry;score\ncrane ; 12\nslate; 5;\nabbey;1\n",
        "token\tweight\ncrane\t1.2e-7\nslate\t5E-8\nabbey\t0.00000001\n",
        "My favourites\nitem,n\n\"crane\",\"1,2\"\nslate, .5\nabbey,+0.1\n",
        "word,count\ncrane,12\nslate,5\nabbey,1\nTotal,18\n",
        "crane;12 %\nslate;0,05\nabbey;1%\n",
        "crane;1,500\nslate;0,625\nabbey;0,125\n",
        "crane 12.000\nslate 5.000\nabbey 1.000\n",
        "crane 1.500\nslate 0.625\nabbey 0.125\n",
        "words\ncrane\t\t12\nslate   5\nabbey 1\n",
    ] {
        assert_eq!(entries(text), clean, "{text:?}");
    }
}

#[test]
fn a_heading_that_could_be_a_word_is_one_unless_the_list_shows_otherwise() {
    assert_eq!(board("guess\ncrane\nslate\n").code_count(), 3);
    let sorted: String = ('a'..='z').map(|last| format!("abbe{last}\n")).collect();
    assert_eq!(board(&format!("Words\n{sorted}")), board(&sorted));
    assert_eq!(board(&format!("zebra\n{sorted}")).code_count(), 27);
    assert_eq!(board(&format!("Words\nzebra\n{sorted}")).code_count(), 27);
    assert_eq!(board(&format!("words\nzebra\n{sorted}")).code_count(), 28);
}

#[test]
fn total_is_a_word_unless_it_ends_the_list_with_the_sum() {
    let words = "abbey,1\ncrane,2\nslate,3\n";
    assert_eq!(board(&format!("{words}total,6\n")).code_count(), 3);
    assert_eq!(board(&format!("{words}total,5\n")).code_count(), 4);
    assert_eq!(board(&format!("{words}total,6\nzebra,1\n")).code_count(), 5);
}

#[test]
fn a_fault_is_named_with_its_line() {
    for (text, message) in [
        ("crane\n\nslate\ncat\n", r#"line 4: "cat" has 3 letters"#),
        ("cat\ncrane\nslate\n", r#"line 1: "cat" has 3 letters"#),
        (
            "cat,2\ncrane,1\nslate,1\n",
            r#"line 1: "cat" has 3 letters"#,
        ),
        (
            "word\r\ncrane\r\nслоны\r\nслон\r\n",
            r#"line 4: "слон" has 4"#,
        ),
        ("crane,x\nslate,3\n", r#"line 1: "x" is not a weight"#),
        ("guess,-1\nslate,3\n", r#"line 1: "-1" is not a weight"#),
        ("word,count\ncrane,x\nslate,3\n", r#"line 2: "x" is not a"#),
        ("word,count\nguess,x\nslate,3\n", r#"line 2: "x" is not a"#),
        ("crane,1\nslate,0\n", r#"line 2: "0" is not a weight"#),
        ("crane,1\nslate,NaN\n", r#"line 2: "NaN" is not a weight"#),
        ("crane,1\nslate,1e999\n", r#"line 2: "1e999" is not a"#),
        ("crane;1\nslate;1,234\n", r#"line 2: "1,234" may be a"#),
        ("crane;4.000\nslate;1,5\n", r#"line 1: "4.000" may be a"#),
        ("crane;4.000\nslate;1,500\n", r#"line 1: "4.000" may be a"#),
        (
            "crane;427\nslate;1.267\n",
            r#"line 2: "1.267" may be a fraction or have a mark for thousands; write 1.2670 or 1267"#,
        ),
        ("ice cream,2\nslate,1\n", r#"line 1: "cream,2" is not a"#),
        ("word\nice cream\nslate\n", r#"line 2: "cream" is not a"#),
        ("crane,1\nslate,1,5\n", r#"line 2: ",1,5" is not a weight"#),
        ("crane slate abbey\n", r#"line 1: "slate abbey" is not a"#),
        (
            "crane,1\nslate,2\nCrane,3\n",
            r#"line 3: "crane" has another weight on line 1"#,
        ),
        ("crane\nsl=te\n", r#"line 2: "sl=te" is not a word"#),
        ("crane\nsl\x1bte\n", r#"line 2: "sl\u{1b}te" is not a word"#),
        ("crane,1\n,2\n", r#"line 2: "" is not a word"#),
        ("\u{feff}\n# nothing\n", "the list has no words"),
    ] {
        let error = Words::parse(text).expect_err(text);
        assert!(error.to_string().starts_with(message), "{text:?}: {error}");
        assert!(!error.is_limit());
    }
    assert!(Words::parse("abcdefghijklmnop").unwrap_err().is_limit());
    let weightless = Words::weighted([("a", 1.0), ("b", f64::NAN)]);
    assert!(matches!(weightless, Err(Error::BadWeight { line: 2, .. })));
}

#[test]
fn a_letter_is_what_a_reader_sees() {
    assert_eq!(board("KİTAP\nkitap\nkalem"), board("kalem\nkitap"));
    assert_eq!(board("E\u{301}TE\u{301}\nile"), board("ile\n\u{e9}t\u{e9}"));
    assert_eq!(entries("ΟΔΟΣ")[0].0, "οδος");
    for (text, length) in [
        ("किताब\nकमाल", 3),
        ("一心一意\n三心二意", 4),
        ("🇫🇷🇩🇪\n👍🏽🇫🇷", 2),
    ] {
        assert_eq!(board(text).length(), length, "{text}");
    }
}

#[test]
fn weights_of_any_size_keep_their_order_and_a_chance() {
    let found = entries("a 1e308\nb 1.5e308\nc 1e-300\nd 1e300");
    let [a, b, c, d] = [0, 1, 2, 3].map(|at| found[at].1);
    assert!(c == 1 && c < d && (b as f64 / a as f64 - 1.5).abs() < 1e-12);
    assert!(a + b + c + d <= 1 << 48);
    assert!(!board("a 0.3\nb 0.3").is_weighted());
}

mod large {
    use bulls_cows::{Replies, Solver};

    use super::*;

    fn numbers(count: usize) -> impl Iterator<Item = String> {
        (0..count).map(|at| format!("{:07}", at * 3))
    }

    #[test]
    #[ignore = "a large search"]
    fn a_million_words_are_played_and_three_million_refused() {
        let builder = Board::builder().words(Words::new(numbers(1_000_000)).unwrap());
        let board = builder.replies(Replies::Places).build().unwrap();
        let secret = board.parse_code("2718282").unwrap();
        let turns = Solver::new().solve(&board, secret).unwrap();
        assert!(turns.len() <= 6 && turns[0].choice().sample().is_some());
        assert_eq!(
            Words::new(numbers(3_000_000)).err(),
            Some(Error::TooManyWords)
        );
    }
}

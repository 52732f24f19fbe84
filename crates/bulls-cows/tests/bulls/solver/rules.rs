//! Boards, notation, and the code breaker as an automaton.

use std::collections::BTreeSet;

use bulls_cows::{Board, Breaker, Candidates, Error, Solver, Strategy};
use fsm_core::Runner;

use super::{after, board, plain};

fn small_boards() -> impl Iterator<Item = Board> {
    let shapes = (1..=6).flat_map(|length| {
        (1..=9).flat_map(move |symbols| (0..4).map(move |flags| (length, symbols, flags)))
    });
    let built = shapes.flat_map(|(length, symbols, flags)| {
        let builder = Board::builder().length(length).symbols(symbols);
        builder
            .repeats(flags & 1 == 1)
            .leading_zero(flags & 2 == 2)
            .build()
    });
    built.filter(|board| board.code_count() <= 800)
}

#[test]
fn codes_are_listed_in_order_and_numbered() {
    for board in small_boards() {
        let free = super::board(board.length(), board.symbols(), true);
        let lawful = free.codes().filter(|code| {
            let symbols: Vec<u8> = code.symbols().collect();
            (board.leading_zero() || symbols[0] != 0)
                && (board.repeats() || BTreeSet::from_iter(&symbols).len() == symbols.len())
        });
        assert!(lawful.eq(board.codes()), "{board}");
        assert!(
            board
                .codes()
                .map(|code| board.spell(code))
                .is_sorted_by(|a, b| a < b)
        );
        assert_eq!(
            free.codes().filter(|&code| board.contains(code)).count(),
            board.code_count()
        );
        for (index, code) in board.codes().enumerate() {
            assert_eq!(
                (board.code_at(index), board.index_of(code)),
                (Some(code), Some(index))
            );
            assert_eq!(board.parse_code(&board.spell(code)), Ok(code));
        }
        assert_eq!(board.code_at(board.code_count()), None);
    }
}

#[test]
fn a_board_takes_exactly_the_replies_that_it_can_give() {
    for board in small_boards() {
        let mut given = BTreeSet::new();
        for secret in board.codes() {
            for guess in board.codes().take_while(|&guess| guess <= secret) {
                let reply = secret.score(guess);
                assert_eq!((reply.bulls(), reply.cows()), plain::score(secret, guess));
                given.insert(reply);
            }
        }
        assert!(board.replies().eq(given), "{board}");
    }
}

#[test]
fn every_spelling_of_a_reply_reads_the_same() {
    let bulls = Board::bulls();
    for text in [
        "01",
        "0,1",
        "0b1c",
        "0A1B",
        "0a1b",
        "0B1C",
        " 0, 1\r\n",
        "0 1",
        "\u{feff}01",
        "0 bulls, 1 cow",
        "1 Cow 0 Bulls",
        "1 cow",
    ] {
        assert_eq!(bulls.parse_reply(text), bulls.reply(0, 1), "{text:?}");
    }
    for text in [
        "",
        "1",
        "011",
        "1b",
        "b1c",
        "1 cow 1 cow",
        "1 cow, 2",
        "one cow",
        "+0,1",
        "-0,1",
        "0,1,2",
        "é",
        "0,99999999999999999999",
    ] {
        assert!(
            matches!(bulls.parse_reply(text), Err(Error::MalformedReply { .. })),
            "{text:?}"
        );
    }
    for text in ["31", "50", "23", "18446744073709551615,1"] {
        assert!(
            matches!(bulls.parse_reply(text), Err(Error::ImpossibleReply { .. })),
            "{text:?}"
        );
    }
    let long = board(10, 10, false);
    assert_eq!(long.parse_reply("100"), Ok(long.winning_reply()));
    assert_eq!(long.parse_reply("010"), long.parse_reply("0A10B"));
}

#[test]
fn a_bad_code_is_named_with_its_place() {
    let board = Board::builder().leading_zero(false).build().unwrap();
    for (text, message) in [
        ("1123=01", r#""1123" repeats '1' at place 2"#),
        ("123=01", r#""123" has length 3"#),
        ("12x4=01", r#""12x4" has 'x' at place 3"#),
        ("0123=01", "no leading zero"),
        ("1234", "GUESS=REPLY"),
        ("1234=31", "3,1"),
    ] {
        let error = board.parse_clue(text).unwrap_err();
        assert!(error.to_string().contains(message), "{error}");
        assert!(!error.is_limit() && !error.is_contradiction());
    }
    assert!(
        board
            .parse_code(&"7".repeat(100_000))
            .unwrap_err()
            .to_string()
            .len()
            < 120
    );
}

#[test]
fn the_alphabet_sets_the_order_and_the_zero() {
    let builder = Board::builder().length(2).alphabet("яb🐂");
    let board = builder.clone().leading_zero(false).build().unwrap();
    let spelt: Vec<String> = board.codes().map(|code| board.spell(code)).collect();
    assert_eq!(spelt, ["bя", "b🐂", "🐂я", "🐂b"]);
    assert_eq!(board.parse_code("BЯ"), board.parse_code("bя"));
    let cased = builder.alphabet("aA").build().unwrap();
    assert!(cased.parse_code("aA").unwrap() < cased.parse_code("Aa").unwrap());
}

#[test]
fn an_alphabet_has_as_many_symbols_as_it_shows_or_is_refused() {
    let with = |alphabet| Board::builder().length(2).alphabet(alphabet);
    let hearts = with("❤\u{fe0f}💚💙💛").build().unwrap();
    assert_eq!(hearts.alphabet(), ['❤', '💚', '💙', '💛']);
    assert_eq!(
        with("❤\u{fe0f}💚💙💛").symbols(4).build().as_ref(),
        Ok(&hearts)
    );
    assert_eq!(hearts.parse_code("❤\u{fe0f}💚").ok(), hearts.code_at(0));
    assert_eq!(
        with("❤\u{fe0f}☀\u{fe0f}✂\u{fe0e}")
            .build()
            .unwrap()
            .symbols(),
        3
    );
    // A skin tone, a flag, a keycap, a joined emoji and a combining accent.
    for alphabet in [
        "👍🏽ab",
        "a🇫🇷b",
        "1\u{fe0f}\u{20e3}ab",
        "ab🐈\u{200d}⬛",
        "e\u{301}ab",
    ] {
        let error = with(alphabet).build().unwrap_err();
        assert!(matches!(error, Error::CompoundSymbol { .. }), "{error}");
        let count = alphabet.chars().count();
        assert_eq!(
            with(alphabet).symbols(count).build().unwrap().symbols(),
            count
        );
    }
}

#[test]
fn faulty_boards_are_input_errors_and_large_ones_are_limits() {
    let new = Board::builder;
    for (builder, is_limit) in [
        (new().length(0), false),
        (new().symbols(0).repeats(true), false),
        (new().symbols(3), false),
        (new().symbols(1).repeats(true).leading_zero(false), false),
        (new().alphabet("12341"), false),
        (new().alphabet("1,2,3"), false),
        (new().alphabet("12345").symbols(6), false),
        (new().length(11).symbols(2).repeats(true), true),
        (new().length(usize::MAX), true),
        (new().symbols(37), true),
        (new().length(8).symbols(9).repeats(true), true),
        (new().length(10).symbols(36).repeats(true), true),
    ] {
        let error = builder.clone().build().unwrap_err();
        assert_eq!(
            (error.is_limit(), error.is_contradiction()),
            (is_limit, false),
            "{builder:?}"
        );
    }
    assert_eq!(board(8, 8, true).code_count(), Board::MAX_CODES);
    assert_eq!(board(10, 10, false).code_count(), 3_628_800);
}

#[test]
fn the_breaker_rejects_a_contradiction_and_goes_on() {
    let board = Board::bulls();
    let clue = |text| board.parse_clue(text).unwrap();
    let mut learnt = Vec::new();
    let mut breaker = Runner::new(Breaker::new(&board), &mut learnt);
    breaker.step(&clue("0123=00"), &mut learnt).unwrap();
    let error = breaker.step(&clue("4567=00"), &mut learnt).unwrap_err();
    assert!(error.is_contradiction());
    assert!(error.to_string().starts_with("clue 2, 4567=0,0"), "{error}");
    assert_eq!(
        (breaker.state(), breaker.is_final()),
        (&after(&board, &["0123=00"]), false)
    );
    breaker.step(&clue("4567=40"), &mut learnt).unwrap();
    assert!(breaker.is_final());
    let sizes: Vec<_> = learnt
        .iter()
        .map(|step| (step.before(), step.after()))
        .collect();
    assert_eq!(sizes, [(5040, 360), (360, 1)]);
    assert_eq!(Solver::new().tree(breaker.state()), Err(Error::AlreadyWon));
}

#[test]
fn a_code_from_another_board_is_refused() {
    let bulls = Board::bulls();
    let all = Candidates::all(&bulls);
    for other in [
        Board::mastermind(),
        board(5, 10, false),
        board(4, 36, false),
    ] {
        let code = other.codes().last().unwrap();
        let refusal = all.partition(code).err();
        assert!(matches!(refusal, Some(Error::ForeignCode { code: found, .. }) if found == code));
        assert_eq!(Solver::new().solve(&bulls, code).err(), refusal);
        assert_eq!(Solver::new().rank_among(&all, [code]).err(), refusal);
        assert_eq!(Solver::new().opening(code).choose(&all).err(), refusal);
        assert_eq!(Solver::new().opening(code).tree(&all).err(), refusal);
    }
}

#[test]
fn strategies_are_read_by_name() {
    for &strategy in Strategy::ALL {
        assert_eq!(strategy.to_string().to_uppercase().parse(), Ok(strategy));
    }
    assert!("knuth".parse::<Strategy>().is_err());
}

#[test]
fn a_measure_that_gives_no_number_still_wins_every_game() {
    let all = Candidates::all(&board(3, 5, true));
    let first = Solver::new().strategy(Strategy::First).tree(&all).unwrap();
    for merit in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY] {
        assert_eq!(Solver::new().measure(|_| merit).tree(&all).unwrap(), first);
    }
}

//! Replies by places, hard mode, any guess, weights, and their notation.

use bulls_cows::{Board, Candidates, Clue, Error, Replies, Solver, Strategy, Words};

use super::{after, rhymes, wordle, words};

#[test]
fn a_letter_is_yellow_only_while_the_secret_has_one_to_spare() {
    let board = wordle("abbey", "babes kebab bobby").build().unwrap();
    let code = |word| board.parse_code(word).unwrap();
    for (guess, colours, counts) in [
        ("babes", "yyggb", (2, 2)),
        ("kebab", "bygyy", (1, 3)),
        ("bobby", "ybgbg", (2, 1)),
    ] {
        let reply = board.score(code("abbey"), code(guess)).unwrap();
        assert_eq!(reply.to_string(), colours);
        assert_eq!((reply.bulls(), reply.cows()), counts);
        assert!(Clue::new(code(guess), reply).admits(code("abbey")));
    }
}

#[test]
fn colours_are_read_in_every_notation() {
    let board = rhymes().build().unwrap();
    for text in [
        "bygbb",
        "BYGBB",
        "01200",
        "-yg--",
        "b y g . .",
        "⬛🟨🟩⬜⬛\u{fe0f}",
    ] {
        assert_eq!(board.parse_reply(text).unwrap().to_string(), "bygbb");
    }
    for text in ["", "bygb", "bygbbb", "01", "bygbz", "ggggy"] {
        let refusal = board.parse_reply(text);
        assert!(
            matches!(refusal, Err(Error::WrongReplyForm { .. })),
            "{text}"
        );
    }
    let by_counts = rhymes().replies(Replies::Counts).build().unwrap();
    for text in ["bygbb", "bbbbb", "01200"] {
        let refusal = by_counts.parse_reply(text).unwrap_err().to_string();
        assert!(refusal.contains("need replies by places"), "{refusal}");
    }
}

#[test]
fn pegs_are_counted_in_any_order() {
    let board = Board::mastermind();
    for (pegs, reply) in [
        ("BBW", "2,1"),
        ("wbb.", "2,1"),
        ("W W", "0,2"),
        ("-", "0,0"),
    ] {
        assert_eq!(board.parse_reply(pegs).unwrap().to_string(), reply);
    }
    for pegs in ["BBBW", "BBWWW", "BWX", ""] {
        assert!(board.parse_reply(pegs).is_err(), "{pegs}");
    }
}

#[test]
fn hard_mode_names_what_a_guess_leaves_out() {
    let game = wordle("abbey", "kebab cable debar bobby kabob").hard(true);
    let board = game.build().unwrap();
    let left = after(&board, "kebab=bygyy");
    let check = |word| left.check_guess(board.parse_code(word).unwrap());
    for (word, demand) in [("debar", r#""b" 2 times"#), ("bobby", r#"have "e""#)] {
        assert!(check(word).unwrap_err().to_string().ends_with(demand));
    }
    // A black letter may come again, and a yellow one may stay where it was.
    assert_eq!((check("kebab"), check("abbey")), (Ok(()), Ok(())));

    let board = rhymes().hard(true).build().unwrap();
    let (left, blimp) = (
        after(&board, "batch=bgggg"),
        board.parse_code("blimp").unwrap(),
    );
    let refusal = r#""blimp" breaks hard mode: a guess must have "a" at place 2"#;
    let opening = Solver::new().opening(blimp).tree(&left);
    assert_eq!(opening.unwrap_err().to_string(), refusal);
    assert!(Solver::new().rank_among(&left, [blimp]).is_err());
}

#[test]
fn any_guess_frees_the_guesses_and_not_the_secrets() {
    let board = Board::builder()
        .leading_zero(false)
        .any_guess(true)
        .build()
        .unwrap();
    assert_eq!((board.code_count(), board.guess_count()), (4536, 10_000));
    // One 1 or 2 in its place, and neither elsewhere: 8·7·6 with a leading 1, and 3·7·7·6 without.
    assert_eq!(after(&board, "1122=10").len(), 336 + 3 * 294);
    let guess = board.parse_code("0012").unwrap();
    assert!(board.is_guess(guess) && !board.contains(guess));
    assert!(matches!(
        board.parse_secret("0012"),
        Err(Error::NotASecret { .. })
    ));
    assert!(matches!(
        Solver::new().solve(&board, guess),
        Err(Error::NotASecret { .. })
    ));
    let free = Board::builder().symbols(6).repeats(true).any_guess(true);
    assert_eq!(free.build().unwrap(), Board::mastermind());
}

#[test]
fn entropy_and_the_mean_use_the_weights_and_the_total_does_not() {
    let secrets = Words::weighted([("a", 0.125), ("b", 0.125), ("c", 0.5), ("d", 0.25)]);
    let all = Candidates::all(&Board::builder().words(secrets.unwrap()).build().unwrap());
    assert_eq!(all.bits(), 1.75);
    let tree = Solver::new().tree(&all).unwrap();
    assert_eq!(all.board().spell(tree.root().guess()), "c");
    assert_eq!(
        (tree.total(), tree.weighted_total(), tree.mean()),
        (10, 15, 1.875)
    );
    let minimax = Solver::new()
        .strategy(Strategy::Minimax)
        .choose(&all)
        .unwrap();
    assert_eq!(all.board().spell(minimax.guess()), "a");
}

#[test]
fn options_that_do_not_go_together_are_refused() {
    let list = || Board::builder().words(words("cat dog"));
    for builder in [
        list().hard(true),
        list().any_guess(true),
        list().repeats(true),
        list().length(4),
        list().guesses(words("bird")),
        list().replies(Replies::Custom),
        Board::builder().guesses(words("bird")),
    ] {
        assert!(!builder.build().unwrap_err().is_limit());
    }
    let long = || Board::builder().length(8);
    for builder in [
        long().any_guess(true),
        long().length(9).replies(Replies::Places),
    ] {
        assert!(builder.build().unwrap_err().is_limit());
    }
}

#[test]
fn codes_and_replies_of_another_game_are_refused() {
    let [board, other] = ["一心一意一心一意一心一意", "三心二意三心二意三心二意"]
        .map(|word| wordle(word, word).build().unwrap());
    let (own, foreign) = (board.code_at(0).unwrap(), other.code_at(0).unwrap());
    assert!(!own.has_symbols() && board.symbols_of(own).unwrap().len() == 12);
    assert!(board.score(own, foreign).is_err() && !Board::bulls().contains(foreign));
    assert_eq!(Board::bulls().spell(foreign), "?".repeat(12));
    assert!(
        Solver::new()
            .opening(foreign)
            .tree(&Candidates::all(&board))
            .is_err()
    );
    for reply in [Board::bulls(), rhymes().build().unwrap()].map(|b| b.winning_reply()) {
        let refusal = Candidates::after(&board, [Clue::new(own, reply)]);
        assert!(matches!(refusal, Err(Error::ForeignReply { .. })));
    }
}

use std::collections::BTreeMap;

use bulls_cows::game::{Challenge, Error, Review};
use bulls_cows::{Board, Solver, Strategy};

use super::after;

fn played(start: &str, secret: &str, guesses: &str) -> Challenge {
    let code = |text| Board::bulls().parse_code(text).unwrap();
    let mut game = Challenge::new(&after(start), code(secret)).unwrap();
    for guess in guesses.split_whitespace() {
        game.guess(code(guess)).unwrap();
    }
    game
}

#[test]
fn the_review_sets_each_move_beside_the_best_whatever_the_strategy() {
    let game = played("", "4719", "3210 0123 4719");
    let opening = Board::bulls().parse_code("9876").unwrap();
    let solver = Solver::new().strategy(Strategy::First).opening(opening);
    assert_eq!(game.review(&solver), game.review(&Solver::new()));

    let reviews = played("", "4719", "0123 0132 4719")
        .review(&solver)
        .unwrap();
    assert_eq!(reviews[0].shortfall(), 0.0);
    assert!((reviews[1].partition().bits() - 0.6500224216).abs() < 1e-9);
    assert!((reviews[1].best().partition().bits() - 2.8588645483).abs() < 1e-9);
    let gained: f64 = reviews.iter().map(|review| review.learnt().bits()).sum();
    assert!((gained - 5040f64.log2()).abs() < 1e-9);
}

#[test]
fn a_guess_that_ties_is_the_best_unless_it_gives_up_a_win() {
    let is_best = |review: &Review| review.best().guess() == review.clue().guess();
    let review = |start, guess| played(start, "4719", guess).review(&Solver::new()).unwrap();
    assert!(is_best(&review("", "9876")[0]));

    let last = "4718=30 4710=30 0235=00 4716=30";
    assert_eq!(after(last).len(), 1);
    assert!(is_best(&review(last, "4719")[0]));
    assert!(!is_best(&review(last, "0123")[0]));
}

#[test]
fn random_secrets_follow_the_seed_and_are_spread_evenly() {
    let start = after("0123=22");
    let secret = |seed| Challenge::random(&start, seed).secret();
    assert_eq!(secret(7), secret(7));
    let mut drawn = BTreeMap::new();
    (0..6000).for_each(|seed| *drawn.entry(secret(seed)).or_insert(0) += 1);
    assert!(drawn.keys().copied().eq(start.iter()));
    // Four standard deviations.
    assert!(
        drawn.values().all(|times| (885..=1115).contains(times)),
        "{drawn:?}"
    );
}

#[test]
fn refused_moves_leave_the_game_as_it_was() {
    let mut game = played("0123=01", "4719", "1456");
    let before = game.clone();
    assert!(
        game.guess(Board::mastermind().parse_code("0011").unwrap())
            .is_err()
    );
    assert_eq!((&game, game.moves().len()), (&before, 1));

    game.guess(game.secret()).unwrap();
    assert_eq!(
        game.guess(game.secret()),
        Err(bulls_cows::Error::AlreadyWon.into())
    );
    let unfit = Challenge::new(&after("0123=00"), game.secret());
    assert!(matches!(unfit, Err(Error::NotACandidate { .. })));
}

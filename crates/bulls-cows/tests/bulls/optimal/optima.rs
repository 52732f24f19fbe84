use bulls_cows::optimal::{Optimizer, Verdict};
use bulls_cows::{Board, Candidates, Error};

use super::{all, play_all};

/// The proven total and the longest game, or `None` if it is proven that nothing fits.
fn optimum(optimizer: Optimizer<'_>, candidates: &Candidates) -> Option<(u64, usize)> {
    let outcome = optimizer.search(candidates).unwrap();
    let played = outcome.tree().map(|tree| play_all(tree, candidates));
    assert!(outcome.is_proven());
    assert_eq!(outcome.verdict() == Verdict::Impossible, played.is_none());
    assert_eq!(outcome.lower_bound(), played.map(|(total, _)| total));
    played
}

fn total(candidates: &Candidates) -> u64 {
    optimum(Optimizer::new(), candidates).unwrap().0
}

#[test]
fn boards_without_repeats_have_their_known_optima() {
    assert_eq!(total(&all(3, 10, false)), 3575);
    assert_eq!(total(&all(4, 6, false)), 1446);
    assert_eq!(total(&all(4, 8, false)), 7817);
    assert_eq!(total(&all(5, 6, false)), 3434);
}

#[test]
fn mastermind_costs_one_more_within_five_guesses_and_cannot_be_done_in_four() {
    let within = |guesses| optimum(Optimizer::new().max_guesses(guesses), &all(4, 6, true));
    assert_eq!(within(usize::MAX), Some((5625, 6)));
    assert_eq!(within(6), Some((5625, 6)));
    assert_eq!(within(5), Some((5626, 5)));
    assert_eq!(within(4), None);
    assert_eq!(within(0), None);
}

/// mmstrat's `-po` prints 5629 and 26374, but its trees hold guesses that cannot be the secret.
/// With that fault mended as docs/optimal.md says, it prints the totals below.
#[test]
fn guessing_only_candidates_costs_more() {
    for (candidates, expected) in [(all(4, 6, true), 5660), (all(4, 10, false), 26688)] {
        let outcome = Optimizer::new()
            .candidates_only(true)
            .search(&candidates)
            .unwrap();
        let tree = outcome.tree().unwrap();
        assert_eq!(
            (outcome.is_proven(), play_all(tree, &candidates).0),
            (true, expected)
        );
        assert_eq!(tree.node_count(), candidates.len(), "every guess can win");
    }
}

#[test]
fn the_clues_count_as_guesses() {
    let board = Board::bulls();
    let after = |clue| Candidates::after(&board, [board.parse_clue(clue).unwrap()]).unwrap();
    let within = |guesses| optimum(Optimizer::new().max_guesses(guesses), &after("0123=22"));
    assert_eq!(within(5), Some((6 + 15, 5)));
    assert_eq!(within(4), Some((6 + 16, 4)));
    assert_eq!(within(2), None);
    assert_eq!(within(1), None);
    assert_eq!(
        Optimizer::new().search(&after("0123=40")),
        Err(Error::AlreadyWon)
    );
}

/// Each guess tells only whether it was right, so the games take 1, 2, … 36 guesses.
#[test]
fn one_place_leaves_nothing_but_to_try_every_symbol() {
    assert_eq!(total(&all(1, 36, false)), 36 * 37 / 2);
    assert_eq!(total(&all(10, 1, true)), 1);
    assert_eq!(
        optimum(Optimizer::new().max_guesses(35), &all(1, 36, false)),
        None
    );
}

mod large {
    use super::*;

    #[test]
    #[ignore = "a large search"]
    fn boards_with_repeats_have_their_known_optima() {
        assert_eq!(total(&all(4, 5, true)), 2463);
        assert_eq!(total(&all(4, 6, true)), 5625);
        assert_eq!(total(&all(4, 7, true)), 11228);
        assert_eq!(total(&all(5, 4, true)), 3954);
        assert_eq!(total(&all(6, 3, true)), 2649);
    }

    #[test]
    #[ignore = "a large search"]
    fn bulls_and_cows_takes_26274_guesses() {
        assert_eq!(total(&all(4, 10, false)), 26274);
    }

    #[test]
    #[ignore = "a large search"]
    fn bulls_and_cows_cannot_be_done_in_six_guesses() {
        assert_eq!(
            optimum(Optimizer::new().max_guesses(6), &all(4, 10, false)),
            None
        );
    }
}

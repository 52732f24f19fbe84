use bulls_cows::game::{Conflict, Error};
use bulls_cows::{Board, Clue};
use proptest::collection::vec;
use proptest::prelude::*;

use super::{clues, seeded, small_board, truthful};

fn fitting(board: &Board, clues: &[Clue]) -> usize {
    let fits = |&code: &_| clues.iter().all(|clue| clue.admits(code));
    board.codes().filter(fits).count()
}

fn members(conflict: &Conflict) -> Vec<Clue> {
    let clue = |&index: &usize| conflict.clues()[index];
    conflict.members().iter().map(clue).collect()
}

/// The size of the smallest conflict, by trying every subset against every code.
fn smallest_by_trial(board: &Board, clues: &[Clue]) -> Option<usize> {
    let broken: Vec<u32> = (board.codes())
        .map(|code| (clues.iter()).fold(0, |set, clue| set << 1 | u32::from(!clue.admits(code))))
        .collect();
    (0..1u32 << clues.len())
        .filter(|subset| broken.iter().all(|set| set & subset != 0))
        .map(|subset| subset.count_ones() as usize)
        .min()
}

fn corrections_by_trial(board: &Board, clues: &[Clue]) -> Vec<(usize, String, usize)> {
    let mut found = Vec::new();
    for index in 0..clues.len() {
        for reply in board.replies() {
            let mut mended = clues.to_vec();
            mended[index] = Clue::new(clues[index].guess(), reply);
            if let left @ 1.. = fitting(board, &mended) {
                found.push((index, reply.to_string(), left));
            }
        }
    }
    found.sort_by_key(|&(.., left)| std::cmp::Reverse(left));
    found
}

fn assert_as_by_trial(board: &Board, clues: &[Clue]) {
    let conflict = Conflict::find(board, clues).unwrap();
    let size = conflict.as_ref().map(|found| found.members().len());
    assert_eq!(size, smallest_by_trial(board, clues));
    if let Some(conflict) = conflict {
        assert!(conflict.is_smallest());
        assert_eq!(fitting(board, &members(&conflict)), 0);
        let corrections: Vec<_> = (conflict.corrections().iter())
            .map(|found| (found.index(), found.reply().to_string(), found.candidates()))
            .collect();
        assert_eq!(corrections, corrections_by_trial(board, clues));
    }
}

/// Each lie replaces one clue's reply with the reply of another secret.
fn with_lies(
    board: &Board,
    secret: usize,
    guesses: &[usize],
    lies: &[(usize, usize)],
) -> Vec<Clue> {
    let mut clues = truthful(board, secret, guesses);
    for &(index, other) in lies {
        let index = index % clues.len();
        clues[index] = truthful(board, other, &guesses[index..=index])[0];
    }
    clues
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn conflicts_and_corrections_equal_those_found_by_trial(
        board in small_board(),
        secret in 0..9999usize,
        guesses in vec(0..9999usize, 1..9),
        lies in vec((0..9usize, 0..9999usize), 0..4),
    ) {
        assert_as_by_trial(&board, &with_lies(&board, secret, &guesses, &lies));
    }
}

#[test]
fn the_smallest_conflict_need_not_be_the_first_to_arise() {
    let board = Board::bulls();
    let clues = clues(&board, "0123=01 4567=01 0189=01 2345=10 2345=11");
    let conflict = Conflict::find(&board, &clues[..3]).unwrap().unwrap();
    assert_eq!(conflict.members(), [0, 1, 2]);
    let conflict = Conflict::find(&board, &clues).unwrap().unwrap();
    assert_eq!(conflict.members(), [3, 4]);
    assert_as_by_trial(&board, &clues);
}

#[test]
fn two_wrong_replies_have_no_single_correction() {
    let board = Board::bulls();
    let clues = clues(&board, "0123=01 0123=02 4567=10 4567=11");
    let conflict = Conflict::find(&board, &clues).unwrap().unwrap();
    assert_eq!(
        (conflict.members().len(), conflict.corrections()),
        (2, &[][..])
    );
}

#[test]
fn one_clue_can_conflict_alone() {
    let board = Board::mastermind();
    let conflict = Conflict::find(&board, &clues(&board, "0000=01"))
        .unwrap()
        .unwrap();
    assert_eq!(conflict.members(), [0]);
    let likeliest = conflict.corrections()[0];
    assert_eq!(
        (likeliest.reply().to_string(), likeliest.candidates()),
        ("0,0".into(), 625)
    );
}

#[test]
fn a_lie_among_the_most_clues_is_named_and_more_clues_are_refused() {
    let board = Board::bulls();
    let guesses: Vec<usize> = (1..=65).map(|step| step * 997).collect();
    let clues = with_lies(&board, 77, &guesses, &[(63, 4000)]);
    let conflict = Conflict::find(&board, &clues[..64]).unwrap().unwrap();
    assert!(conflict.is_smallest() && conflict.members().contains(&63));
    assert_eq!(fitting(&board, &members(&conflict)), 0);
    assert_eq!(conflict.corrections()[0].index(), 63);

    let error = Conflict::find(&board, &clues).unwrap_err();
    assert!(matches!(error, Error::TooManyClues { clues: 65, .. }));
    assert!(error.is_limit());
}

#[test]
fn a_guess_from_another_board_is_no_conflict_but_an_error() {
    let foreign = clues(&Board::mastermind(), "0011=00");
    let error = Conflict::find(&Board::bulls(), &foreign).unwrap_err();
    assert!(!error.is_limit() && !error.is_contradiction());
}

mod large {
    use super::*;

    proptest! {
        #![proptest_config(seeded(8))]

        #[test]
        #[ignore = "a large search"]
        fn they_do_so_on_a_board_of_30240_codes(
            secret in 0..30240usize,
            guesses in vec(0..30240usize, 8),
            lies in vec((0..8usize, 0..30240usize), 2..4),
        ) {
            let board = Board::builder().length(5).build().unwrap();
            assert_as_by_trial(&board, &with_lies(&board, secret, &guesses, &lies));
        }
    }
}

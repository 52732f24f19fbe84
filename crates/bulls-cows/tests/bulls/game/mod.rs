//! Games with people, and strategy files.

mod assistant;
mod challenge;
mod conflict;
#[cfg(feature = "draw")]
mod diagram;
mod explanation;
#[cfg(feature = "json")]
mod file;

use bulls_cows::{Board, Candidates, Clue};
use proptest::prelude::*;

fn clues(board: &Board, text: &str) -> Vec<Clue> {
    let parse = |clue| board.parse_clue(clue).unwrap();
    text.split_whitespace().map(parse).collect()
}

/// A position of the classic game.
fn after(text: &str) -> Candidates {
    Candidates::after(&Board::bulls(), clues(&Board::bulls(), text)).unwrap()
}

fn seeded(cases: u32) -> ProptestConfig {
    crate::seeded(1978, cases)
}

/// Boards of up to 625 codes.
fn small_board() -> impl Strategy<Value = Board> {
    (1..=4usize, 2..=5usize, any::<bool>(), any::<bool>()).prop_filter_map(
        "the rules allow no code",
        |(length, symbols, repeats, zero)| {
            let rules = Board::builder().length(length).symbols(symbols);
            rules.repeats(repeats).leading_zero(zero).build().ok()
        },
    )
}

/// The clues that `guesses` get from `secret`. Codes are given by any number, which wraps around.
fn truthful(board: &Board, secret: usize, guesses: &[usize]) -> Vec<Clue> {
    let code = |index: usize| board.code_at(index % board.code_count()).unwrap();
    let clue = |&guess: &usize| Clue::new(code(guess), code(secret).score(code(guess)));
    guesses.iter().map(clue).collect()
}

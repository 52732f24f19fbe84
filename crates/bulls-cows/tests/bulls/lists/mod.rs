//! Games whose secrets and guesses differ: words, weights, any guess, and other replies.

#[cfg(feature = "json")]
mod file;
mod games;
mod plain;
mod reading;
mod rules;
mod tuned;

use bulls_cows::{Board, BoardBuilder, Candidates, Replies, Words};

/// The words of a text with spaces between them.
fn words(text: &str) -> Words {
    Words::new(text.split_whitespace()).unwrap()
}

/// A game by places, with secrets and further guesses.
fn wordle(secrets: &str, guesses: &str) -> BoardBuilder {
    let builder = Board::builder().words(words(secrets));
    builder.guesses(words(guesses)).replies(Replies::Places)
}

/// Secrets that differ in one letter, and guesses that test several of them at once.
fn rhymes() -> BoardBuilder {
    wordle("batch catch hatch latch match patch watch", "blimp clamp")
}

fn after(board: &Board, clues: &str) -> Candidates {
    let parse = |clue| board.parse_clue(clue).unwrap();
    Candidates::after(board, clues.split_whitespace().map(parse)).unwrap()
}

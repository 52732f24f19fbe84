//! The exact search, as a caller sees it.

#[cfg(feature = "draw")]
mod chart;
mod exhaustive;
mod limits;
mod lists;
mod optima;
mod resume;

use bulls_cows::{Board, Candidates, Tree};

fn all(length: usize, symbols: usize, repeats: bool) -> Candidates {
    let board = Board::builder()
        .length(length)
        .symbols(symbols)
        .repeats(repeats);
    Candidates::all(&board.build().unwrap())
}

/// Plays every secret, and gives the total and the longest game, the clues counted.
fn play_all(tree: &Tree, candidates: &Candidates) -> (u64, usize) {
    let games = candidates
        .iter()
        .map(|secret| tree.play(secret).unwrap().len() + tree.clues().len());
    let played = games.fold((0, 0), |(total, worst), game| {
        (total + game as u64, game.max(worst))
    });
    assert_eq!(played, (tree.total(), tree.worst()));
    played
}

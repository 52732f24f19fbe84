//! What can go wrong in a game.

use super::Conflict;
use crate::rules::Board;

/// A move that a game cannot take. The game is as it was, and can go on.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each field is named in its variant's message")]
pub enum Error {
    /// A code breaks the board's rules, or the game is over.
    #[error(transparent)]
    Rules(#[from] crate::rules::Error),
    /// More than [`Conflict::MAX_CLUES`] clues.
    #[error("{clues} clues are past the limit of {}", Conflict::MAX_CLUES)]
    #[non_exhaustive]
    TooManyClues { clues: usize },
    /// A correction of a move that was not made.
    #[error("there is no such move among the {moves} made so far")]
    #[non_exhaustive]
    NoSuchMove { moves: usize },
    /// A secret that would not have given the replies so far.
    #[error("the secret {secret} does not fit the clues")]
    #[non_exhaustive]
    NotACandidate { secret: String },
    /// A strategy that was made for other rules.
    #[error(
        "the strategy is for the board {}, but the game is on {}",
        describe(strategy),
        describe(game)
    )]
    #[non_exhaustive]
    OtherBoard { strategy: Board, game: Board },
}

fn describe(board: &Board) -> String {
    if board.has_words() {
        let spell = |index| board.code_at(index).map(|code| board.spell(code));
        let [first, last] = [0, board.code_count() - 1].map(|at| spell(at).unwrap_or_default());
        return format!("{board} ({first} to {last})");
    }
    format!("{board} ({})", String::from_iter(board.alphabet()))
}

impl Error {
    /// Whether the input is valid, but past a limit.
    pub fn is_limit(&self) -> bool {
        match self {
            Self::Rules(cause) => cause.is_limit(),
            other => matches!(other, Self::TooManyClues { .. }),
        }
    }

    /// Whether the input is valid, but cannot be true together with the clues.
    pub fn is_contradiction(&self) -> bool {
        match self {
            Self::Rules(cause) => cause.is_contradiction(),
            other => matches!(other, Self::NotACandidate { .. }),
        }
    }
}

//! `fsm-lab bulls`.

mod assist;
mod dialogue;
mod duel;
mod explain;
mod flags;
mod json;
mod optimal;
mod play;
mod position;
mod rank;
mod request;
mod show;
mod solve;
mod tour;
mod tree;

use bulls_cows::{file, game};

use crate::context::Context;
use crate::failure::{Exit, Failure, Outcome};
use crate::terminal::busy;

pub use tour::{CLUE as ARTICLE_CLUE, tour};

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Give the reply of a secret to a guess
    Score(solve::ScoreArgs),
    /// List the best guesses after some clues
    Rank(rank::Args),
    /// Break one secret, move by move
    Solve(solve::Args),
    /// Break every secret, and count the guesses
    Tree(tree::Args),
    /// Search for the strategy with the fewest guesses in all, and prove it
    Optimal(optimal::Args),
    /// Play every secret against a strategy file
    Check(tree::CheckArgs),
    /// Give the exact chances of one strategy file in a duel with another
    Duel(duel::Args),
    /// Draw the first moves of a strategy file
    Diagram(tree::DiagramArgs),
    /// Get help in a real game: it suggests the guesses, you type the replies
    Assist(assist::Args),
    /// Guess a secret yourself, then see how good each move was
    Play(play::Args),
}

pub fn run(command: Command, context: &Context) -> Outcome {
    match command {
        Command::Score(args) => solve::score(args, context),
        Command::Rank(args) => rank::run(args, context),
        Command::Solve(args) => solve::run(args, context),
        Command::Tree(args) => tree::run(args, context),
        Command::Optimal(args) => optimal::run(args, context),
        Command::Check(args) => tree::check(args, context),
        Command::Duel(args) => duel::run(args, context),
        Command::Diagram(args) => tree::diagram(args, context),
        Command::Assist(args) => assist::run(args, context),
        Command::Play(args) => play::run(args, context),
    }
}

fn exit_for(is_limit: bool, is_contradiction: bool) -> Exit {
    match (is_limit, is_contradiction) {
        (true, _) => Exit::Limit,
        (_, true) => Exit::Fails,
        _ => Exit::BadInput,
    }
}

impl From<bulls_cows::Error> for Failure {
    fn from(error: bulls_cows::Error) -> Self {
        Self::new(exit_for(error.is_limit(), error.is_contradiction()), error)
    }
}

impl From<game::Error> for Failure {
    fn from(error: game::Error) -> Self {
        Self::new(exit_for(error.is_limit(), error.is_contradiction()), error)
    }
}

/// Reads a strategy file with [`file::read`] or [`file::check`]. An error names the file.
fn open<T>(path: &std::path::Path, read: fn(&str) -> Result<T, file::Error>) -> Result<T, Failure> {
    let text = crate::files::read_text(path)?;
    busy("playing every secret", || read(&text)).map_err(|error| {
        let message = format_args!("{}: {error}", path.display());
        Failure::new(
            exit_for(error.is_limit(), error.is_contradiction()),
            message,
        )
    })
}

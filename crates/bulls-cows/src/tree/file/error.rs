//! What can be wrong with a strategy file.

use super::{FORMAT, MAX_DEPTH};
use crate::rules::Reply;

/// A fault in a strategy file. Lines and columns are counted from 1.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each field is named in its variant's message")]
pub enum Error {
    /// There is nothing but white space.
    #[error("the file is empty")]
    Empty,
    /// The text ends inside the JSON.
    #[error("line {line}: the file is cut off; it ends before the strategy does")]
    #[non_exhaustive]
    CutOff { line: usize },
    /// The text is not JSON, or not of a strategy's shape.
    #[error("line {line}, column {column}: {reason}")]
    #[non_exhaustive]
    Malformed {
        line: usize,
        column: usize,
        reason: String,
    },
    /// A version of the format that this one cannot read.
    #[error("the file has format {found}, but this version reads only formats 1 to {FORMAT}")]
    #[non_exhaustive]
    UnknownFormat { found: u64 },
    /// The rules make no board, or one past the limits.
    #[error("in \"rules\": {cause}")]
    #[non_exhaustive]
    Rules { cause: crate::rules::Error },
    /// A list of words in the rules is faulty. The cause counts each word as a line.
    #[error("in \"{key}\", counting each word as a line: {cause}")]
    #[non_exhaustive]
    List {
        key: &'static str,
        cause: crate::rules::Error,
    },
    /// The replies follow a custom rule, and no board was given that has it.
    #[error("the replies follow a custom rule, which only the program that wrote the file knows")]
    CustomRule,
    /// The file is not of the board that was given.
    #[error("the file's rules are not those of the board")]
    OtherRules,
    /// A game reaches a guess that hard mode forbids.
    #[error("after {after}: {cause}")]
    #[non_exhaustive]
    Illegal {
        after: String,
        cause: crate::rules::Error,
    },
    /// A clue is faulty, or the clues leave nothing to play.
    #[error("in \"clues\": {cause}")]
    #[non_exhaustive]
    Clues { cause: crate::rules::Error },
    /// A guess or a reply breaks the file's own rules.
    #[error("line {line}, column {column}: {cause}")]
    #[non_exhaustive]
    Move {
        line: usize,
        column: usize,
        cause: crate::rules::Error,
    },
    /// One guess has two entries for the same reply.
    #[error("line {line}, column {column}: the reply {reply} has a second entry")]
    #[non_exhaustive]
    DuplicateReply {
        line: usize,
        column: usize,
        reply: Reply,
    },
    /// The winning reply has an entry.
    #[error("line {line}, column {column}: the winning reply ends the game, so it has no entry")]
    #[non_exhaustive]
    PlaysOn { line: usize, column: usize },
    /// More than [`MAX_DEPTH`] guesses in a row.
    #[error("line {line}, column {column}: the strategy is nested deeper than {MAX_DEPTH} guesses")]
    #[non_exhaustive]
    TooDeep { line: usize, column: usize },
    /// The strategy is well formed, but does not find every secret.
    #[error(
        "the strategy misses {missed} of {secrets} secrets, such as {secret}: it has no guess after {after}"
    )]
    #[non_exhaustive]
    Incomplete {
        missed: u64,
        secrets: u64,
        secret: String,
        after: String,
    },
}

impl Error {
    /// Whether the file's board is past one of the limits of a [`Board`](crate::Board).
    ///
    /// [`MAX_DEPTH`] is a rule of the format, so a file that is too deep is malformed instead.
    pub fn is_limit(&self) -> bool {
        matches!(self, Self::Rules { cause } | Self::List { cause, .. } if cause.is_limit())
    }

    /// Whether no secret fits the file's clues.
    pub fn is_contradiction(&self) -> bool {
        matches!(self, Self::Clues { cause } if cause.is_contradiction())
    }
}

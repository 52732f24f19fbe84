//! Strategy files: a whole [`Tree`] as JSON.
//!
//! ```json
//! {"format": 1,
//!  "rules": {"length": 2, "alphabet": "01", "repeats": false, "leading_zero": true},
//!  "clues": [],
//!  "root": {"guess": "01", "next": {
//!   "0,2": {"guess": "10", "next": {}}}}}
//! ```
//!
//! `clues` lists what was known before `root`, each as `"GUESS=REPLY"`. `next` maps a reply to the
//! guess that follows it, and has no entry for the winning reply.
//!
//! Format 2 is for a game with other guesses than secrets, with words, or with other replies than
//! counts. Its `rules` add `any_guess`, `replies` (`counts`, `places` or `custom`) and `hard`. A game
//! of words has, in place of the first five, `words`, their `weights` if they differ, and the further
//! `guesses`. A custom rule is code, so its file opens only with [`read_for`] or [`check_for`].
//!
//! A file holds no totals, and nothing in it is trusted: [`read`] and [`check`] play every secret.
//!
//! ```
//! use bulls_cows::{Board, Candidates, Solver, file};
//!
//! let tree = Solver::new().tree(&Candidates::all(&Board::mastermind()))?;
//! let mut bytes = Vec::new();
//! file::write(&tree, &mut bytes)?;
//!
//! let text = String::from_utf8(bytes)?;
//! assert_eq!(file::read(&text)?, tree);
//! assert!(file::read(&text[..1000]).unwrap_err().to_string().contains("cut off"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod check;
mod error;
mod parse;
mod rules;

use std::io::{self, BufWriter, Write};

use itertools::Itertools;

use crate::rules::Board;
use crate::tree::{Node, Tree};

pub use check::{Check, Miss};
pub use error::Error;

/// The latest version of the format. [`write()`] gives the earliest that can hold the game.
const FORMAT: u64 = 2;

/// The most guesses in a row that a file may hold, its clues not counted.
// Each takes two levels of JSON, and the JSON reader stops at 128.
pub const MAX_DEPTH: usize = 60;

/// Reads a strategy that finds every secret. Branches that no secret reaches are dropped.
///
/// `text` is what the file holds, not its name. [`fsm_core::text::decode`] gets it from bytes in
/// UTF-8 or UTF-16.
///
/// # Errors
///
/// As [`check`], and [`Error::Incomplete`] if a secret is not found.
pub fn read(text: &str) -> Result<Tree, Error> {
    check(text)?.into_tree()
}

/// Plays every secret against the strategy in `text`, with the plain scorer, and says how it did.
///
/// # Errors
///
/// If the text is not a strategy file, breaks its own rules (hard mode too), or is deeper than
/// [`MAX_DEPTH`].
pub fn check(text: &str) -> Result<Check, Error> {
    parse::parse(text, None).and_then(Check::play)
}

/// As [`read`], for a file that must be of `board`. It may have a custom rule, which `board` brings.
///
/// # Errors
///
/// As [`read`] and [`check_for`].
pub fn read_for(board: &Board, text: &str) -> Result<Tree, Error> {
    check_for(board, text)?.into_tree()
}

/// As [`check`], for a file that must be of `board`.
///
/// # Errors
///
/// As [`check`], and [`Error::OtherRules`] if the file's rules are not the board's.
pub fn check_for(board: &Board, text: &str) -> Result<Check, Error> {
    parse::parse(text, Some(board)).and_then(Check::play)
}

/// Writes a strategy, one guess to a line. This buffers `out`, and flushes it.
///
/// # Errors
///
/// The writer's. A tree deeper than [`MAX_DEPTH`] could not be read back, and is refused with
/// [`io::ErrorKind::InvalidInput`] before anything is written.
pub fn write(tree: &Tree, mut out: impl Write) -> io::Result<()> {
    let mut out = BufWriter::new(&mut out as &mut dyn Write);
    write_file(tree, &mut out)?;
    out.flush()
}

fn write_file(tree: &Tree, out: &mut dyn Write) -> io::Result<()> {
    if tree.worst() > tree.clues().len() + MAX_DEPTH {
        let reason = format!("a strategy file holds at most {MAX_DEPTH} guesses in a row");
        return Err(io::Error::new(io::ErrorKind::InvalidInput, reason));
    }
    let board = tree.board();
    let clues = tree
        .clues()
        .iter()
        .map(|&clue| quoted(board.spell_clue(clue)))
        .join(", ");
    rules::write(board, out)?;
    write!(out, " \"clues\": [{clues}],\n \"root\": ")?;
    write_node(board, tree.root(), 2, out)?;
    writeln!(out, "}}")
}

fn write_node(board: &Board, node: Node, indent: usize, out: &mut dyn Write) -> io::Result<()> {
    let guess = quoted(board.spell(node.guess()));
    write!(out, r#"{{"guess": {guess}, "next": {{"#)?;
    for (index, (reply, child)) in node.children().enumerate() {
        let comma = if index == 0 { "" } else { "," };
        write!(out, "{comma}\n{:indent$}\"{reply}\": ", "")?;
        write_node(board, child, indent + 1, out)?;
    }
    out.write_all(b"}}")
}

fn quoted(text: String) -> String {
    serde_json::Value::String(text).to_string()
}

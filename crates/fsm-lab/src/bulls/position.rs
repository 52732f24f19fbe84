//! From clues on the command line to candidates, or to the report of their conflict.

use std::io::{self, Write};

use bulls_cows::game::Conflict;
use bulls_cows::{Board, Candidates, Clue, Code, Replies};
use fsm_core::support::plural;

use super::json::Contradiction;
use super::show;
use crate::context::Context;
use crate::failure::Failure;
use crate::terminal::{DIM, Table, busy};

/// The help of a list of clues.
pub const CLUES: &str = "Guesses with their replies, such as 0123=01. A reply is bulls then cows: \
                         01 or 0,1 or 0b1c or 0A1B, or pegs such as BBW. With --replies places it \
                         is colours, as in crane=bygbb";

/// Replies by places allow hundreds of corrections, of which so many are listed.
const MOST_CORRECTIONS: usize = 12;

pub fn clues(board: &Board, texts: &[String]) -> Result<Vec<Clue>, Failure> {
    let read = |(text, number): (&String, usize)| {
        (board.parse_clue(text)).map_err(|error| {
            Failure::bad_input(format_args!("clue {number}: {}", show::fault(&error)))
        })
    };
    texts.iter().zip(1..).map(read).collect()
}

/// The secrets that fit the clues. `None` means that their conflict has been reported: exit with 1.
pub fn candidates(
    board: &Board,
    texts: &[String],
    context: &Context,
) -> Result<Option<Candidates>, Failure> {
    let clues = clues(board, texts)?;
    let error = match Candidates::after(board, clues.iter().copied()) {
        Ok(candidates) => return Ok(Some(candidates)),
        Err(error) if error.is_contradiction() => error,
        Err(error) => return Err(error.into()),
    };
    let Ok(Some(conflict)) = busy("seeking the conflict", || Conflict::find(board, &clues)) else {
        return Err(error.into());
    };
    crate::failure::print_error(&error);
    context.report(
        || Contradiction::of(board, &conflict, Some(error.to_string())),
        |out| write_conflict(out, board, &conflict, false),
    )?;
    Ok(None)
}

/// In a game, each correction is shown as the command that makes it.
pub fn write_conflict(
    out: &mut dyn Write,
    board: &Board,
    conflict: &Conflict,
    in_game: bool,
) -> io::Result<()> {
    let clues = conflict.clues();
    let noun = if in_game { "move" } else { "clue" };
    match (conflict.members().len(), conflict.is_smallest()) {
        (1, _) => writeln!(out, "No secret gives this reply:")?,
        (size, true) => writeln!(
            out,
            "No secret fits these {size}, a smallest conflicting set:"
        )?,
        (size, false) => writeln!(out, "No secret fits these {size} (fewer may conflict too):")?,
    }
    for &index in conflict.members() {
        let clue = board.spell_clue(clues[index]);
        writeln!(out, "  {noun} {}: {clue}", index + 1)?;
    }
    if board.has_words() {
        write_missing_secrets(out, board, clues)?;
    }
    if conflict.corrections().is_empty() {
        return writeln!(
            out,
            "No single correction mends it: two or more replies are wrong."
        );
    }
    writeln!(
        out,
        "Any one of these corrections mends it, the likeliest first:"
    )?;
    let mut table = Table::new(&["", "", ""]);
    let shown = if board.reply_kind() == Replies::Counts {
        usize::MAX
    } else {
        MOST_CORRECTIONS
    };
    for correction in conflict.corrections().iter().take(shown) {
        let (number, reply) = (correction.index() + 1, correction.reply());
        let clue = clues[correction.index()];
        let guess = board.spell(clue.guess());
        let label = if in_game {
            format!("fix {number} {reply}")
        } else {
            format!("clue {number}:")
        };
        let change = format!("{guess}={reply} {DIM}instead of {}{DIM:#}", clue.reply());
        let left = format!("leaves {}", plural(correction.candidates(), "candidate"));
        table.row(&[&label, &change, &left]);
    }
    write!(out, "{table}")?;
    match conflict.corrections().len().saturating_sub(shown) {
        0 => Ok(()),
        more => writeln!(out, "  {DIM}and {more} more{DIM:#}"),
    }
}

/// A list may lack the secret, and then no reply is wrong.
fn write_missing_secrets(out: &mut dyn Write, board: &Board, clues: &[Clue]) -> io::Result<()> {
    let fits = |&word: &Code| {
        (clues.iter()).all(|clue| board.score(word, clue.guess()) == Ok(clue.reply()))
    };
    let mut words = board.guesses().filter(fits).map(|word| board.spell(word));
    let first = Vec::from_iter(words.by_ref().take(MOST_CORRECTIONS));
    if first.is_empty() {
        return writeln!(
            out,
            "Either the secret is missing from the list, or a reply is wrong."
        );
    }
    writeln!(
        out,
        "The secret may be missing from --words. These further guesses fit every reply:"
    )?;
    show::write_words(
        out,
        first.into_iter().chain(words.next().map(|_| "…".into())),
    )
}

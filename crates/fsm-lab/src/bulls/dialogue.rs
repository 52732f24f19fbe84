//! The terminal's side of a game: prompts out, lines in.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};

use bulls_cows::{Board, Clue, Colour};
use fsm_core::support::without_bom;

use crate::context::Context;
use crate::terminal::{self, DIM, GOOD, HEADING, LineEditor, Table, WARN};

/// The rest of a longer line is dropped.
const MAX_LINE: u64 = 1000;

pub struct Dialogue {
    /// With `--json`, standard output is kept for the report.
    pub out: Box<dyn Write>,
    editor: Option<LineEditor>,
}

impl Dialogue {
    pub fn new(context: &Context) -> Self {
        let out: Box<dyn Write> = match context.json() {
            true => Box::new(terminal::stderr()),
            false => Box::new(terminal::stdout()),
        };
        let editor = LineEditor::open();
        Self { out, editor }
    }

    /// The next line that is not blank, or `None` at the end of input.
    pub fn ask(&mut self, prompt: impl Display) -> io::Result<Option<String>> {
        loop {
            self.out.flush()?;
            let line = match &mut self.editor {
                Some(editor) => editor.read(&format!("{prompt}> "))?,
                None => self.read_plainly(&prompt)?,
            };
            let Some(line) = line else {
                return Ok(None);
            };
            let line = without_bom(&line).replace(char::is_control, " ");
            let line = line.trim();
            if !io::stdin().is_terminal() {
                // No terminal has echoed it, and a transcript should show both sides.
                writeln!(self.out, "{line}")?;
            }
            if !line.is_empty() {
                return Ok(Some(line.to_owned()));
            }
        }
    }

    fn read_plainly(&mut self, prompt: &dyn Display) -> io::Result<Option<String>> {
        write!(self.out, "{HEADING}{prompt}>{HEADING:#} ")?;
        self.out.flush()?;
        if terminal::is_abandoned() {
            return Ok(None);
        }
        let line = terminal::read_line(&mut io::stdin().lock(), MAX_LINE)?;
        if line.is_none() {
            writeln!(self.out)?;
        }
        Ok(line)
    }

    /// Answers a line that could not be used.
    pub fn object(&mut self, reason: impl Display) -> io::Result<()> {
        writeln!(self.out, "{WARN}?{WARN:#} {reason}")
    }

    pub fn help(&mut self, commands: &[(&str, &str)]) -> io::Result<()> {
        let mut table = Table::new(&["", ""]);
        for (command, meaning) in commands {
            table.row(&[&format!("{HEADING}{command}{HEADING:#}"), meaning]);
        }
        write!(self.out, "{table}")
    }

    pub fn moves(&mut self, board: &Board, clues: &[Clue]) -> io::Result<()> {
        if clues.is_empty() {
            return writeln!(self.out, "No moves yet.");
        }
        let mut table = Table::new(&[">#", "Guess", "Reply", ""]);
        for (&clue, number) in clues.iter().zip(1..) {
            let guess = board.spell(clue.guess());
            table.row(&[&number, &guess, &clue.reply(), &pegs(clue)]);
        }
        write!(self.out, "{table}")
    }
}

/// The first word in lower case, and the rest.
pub fn command(line: &str) -> (String, &str) {
    let (word, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
    (word.to_lowercase(), rest.trim())
}

/// How many of the characters of `line` are symbols of the board.
pub fn symbols_in(board: &Board, line: &str) -> usize {
    let is_symbol = |letter: &char| {
        board
            .alphabet()
            .iter()
            .any(|symbol| symbol.to_lowercase().eq(letter.to_lowercase()))
    };
    line.chars().filter(is_symbol).count()
}

/// A full peg for each bull, a hollow one for each cow, and a dot for each miss. By places, each
/// stands at the place of its letter.
pub fn pegs(clue: Clue) -> String {
    if let Some(colours) = clue.reply().colours() {
        let peg = |colour| match colour {
            Colour::Green => format!("{GOOD}●{GOOD:#}"),
            Colour::Yellow => format!("{WARN}○{WARN:#}"),
            Colour::Black => format!("{DIM}·{DIM:#}"),
        };
        return colours.map(peg).collect();
    }
    let (bulls, cows) = (clue.reply().bulls(), clue.reply().cows());
    format!(
        "{GOOD}{}{GOOD:#}{WARN}{}{WARN:#}{DIM}{}{DIM:#}",
        "●".repeat(bulls),
        "○".repeat(cows),
        "·".repeat(clue.guess().length() - bulls - cows)
    )
}

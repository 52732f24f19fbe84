//! A prompt with line editing and history.

use std::io::{self, IsTerminal};

use anstream::{AutoStream, ColorChoice};
use rustyline::error::ReadlineError;
use rustyline::{ColorMode, Config, DefaultEditor};

use super::{HEADING, plain, printable};

/// Reads lines from a terminal. The history lasts as long as it does.
pub struct LineEditor(DefaultEditor);

impl LineEditor {
    /// `None` unless standard input and output are a terminal that can move its cursor.
    pub fn open() -> Option<Self> {
        if !io::stdin().is_terminal() || !io::stdout().is_terminal() || console::is_dumb() {
            return None;
        }
        let colours = match AutoStream::choice(&io::stdout()) {
            ColorChoice::Never => ColorMode::Disabled,
            _ => ColorMode::Enabled,
        };
        // Without bracketed paste, each line of a pasted game is a move of its own.
        let config = Config::builder()
            .auto_add_history(true)
            .bracketed_paste(false)
            .color_mode(colours);
        let mut editor = DefaultEditor::with_config(config.build()).ok()?;
        // A prompt is styled only if there is a helper.
        editor.set_helper(Some(()));
        Some(Self(editor))
    }

    /// The next line, or `None` after Ctrl-D or Ctrl-C.
    pub fn read(&mut self, prompt: &str) -> io::Result<Option<String>> {
        let styled = printable(&format!("{HEADING}{prompt}{HEADING:#}"));
        match self.0.readline(&(plain(prompt), styled)) {
            Ok(line) => Ok(Some(line)),
            Err(ReadlineError::Eof | ReadlineError::Interrupted) => Ok(None),
            // A key that is not UTF-8 spoils one line, and not the game.
            Err(ReadlineError::Io(error)) if error.kind() == io::ErrorKind::InvalidData => {
                Ok(Some(char::REPLACEMENT_CHARACTER.into()))
            }
            Err(error) => Err(io::Error::other(error)),
        }
    }
}

//! A terminal that is taken over for keys and moving pictures, and given back whatever happens.

#[cfg_attr(not(unix), path = "portable.rs")]
mod keyboard;
#[cfg(unix)]
mod signals;

use std::io::{self, Write};
use std::time::Duration;

use console::{Key, Term, TermTarget};

use self::keyboard::Keyboard;

/// Where the pictures go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Area {
    /// Under what the terminal shows, where the last one stays.
    Inline,
    /// On a screen of their own, which is gone afterwards.
    Screen,
}

impl Area {
    /// What is sent to take the terminal, and to give it back. Both hide the cursor meanwhile, and
    /// on a screen of its own no line wraps.
    fn switches(self) -> [&'static str; 2] {
        match self {
            Self::Inline => ["\x1b[?25l", "\x1b[?25h"],
            Self::Screen => [
                "\x1b[?1049h\x1b[?7l\x1b[?25l",
                "\x1b[0m\x1b[?7h\x1b[?1049l\x1b[?25h",
            ],
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Input {
    Key(Key),
    Idle,
    /// The program was suspended, and that time should not count.
    #[cfg_attr(not(unix), allow(dead_code))]
    Resumed,
    /// Ctrl-C, a signal that ends the program, or the loss of the terminal.
    End,
}

/// Dropping it gives the terminal back. A signal that gave [`Input::End`] then has its usual effect.
pub struct Live {
    terminal: Term,
    area: Area,
    keyboard: Keyboard,
    shown: Vec<String>,
    shown_size: (usize, usize),
}

impl Live {
    /// Takes `terminal` for the pictures, and standard input for the keys.
    pub fn take(terminal: Term, area: Area) -> io::Result<Self> {
        Ok(Self {
            keyboard: Keyboard::take(terminal.clone(), area.switches())?,
            terminal,
            area,
            shown: Vec::new(),
            shown_size: (0, 0),
        })
    }

    /// Gives the terminal back early, for work that must be done before a signal ends the program.
    pub fn give_back(&mut self) {
        self.keyboard.give_back();
    }

    /// Rows and columns.
    pub fn size(&self) -> (usize, usize) {
        let (rows, columns) = self.terminal.size();
        (rows.into(), columns.into())
    }

    /// Waits for input, for no longer than `patience`.
    pub fn input(&mut self, patience: Duration) -> Input {
        let input = self.keyboard.input(patience).unwrap_or(Input::End);
        if input == Input::Resumed {
            self.shown.clear();
        }
        input
    }

    /// Draws `lines` over the last ones, in one write so that nothing flickers.
    pub fn paint(&mut self, lines: Vec<String>) -> io::Result<()> {
        let size = self.size();
        if self.area == Area::Screen && std::mem::replace(&mut self.shown_size, size) != size {
            self.shown.clear();
        }
        if lines == self.shown {
            return Ok(());
        }
        let mut text = String::new();
        match self.area {
            Area::Inline => {
                if !self.shown.is_empty() {
                    text += &format!("\x1b[{}F", self.shown.len());
                }
                text.extend(lines.iter().map(|line| self.ink(line) + "\x1b[K\n"));
                text += "\x1b[J";
            }
            Area::Screen => {
                for (row, line) in lines.iter().enumerate() {
                    if self.shown.get(row) != Some(line) {
                        text += &format!("\x1b[{};1H\x1b[0m\x1b[K{}", row + 1, self.ink(line));
                    }
                }
            }
        }
        self.shown = lines;
        self.terminal.write_all(text.as_bytes())
    }

    /// Where colour is unwanted, the styles go and the moves of the cursor stay.
    fn ink(&self, line: &str) -> String {
        let has_colour = match self.terminal.target() {
            TermTarget::Stderr => console::colors_enabled_stderr(),
            _ => console::colors_enabled(),
        };
        match has_colour {
            true => super::printable(line),
            false => super::plain(line),
        }
    }
}

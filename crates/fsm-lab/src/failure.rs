//! Exit codes, and the errors that end a command.

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

use crate::terminal::{self, BAD};

/// How a command ends: with its report printed, or with a failure still to print.
pub type Outcome = Result<Exit, Failure>;

/// The exit codes, which other programs rely on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    Done = 0,
    /// A property or expectation fails, or replies contradict each other.
    Fails = 1,
    BadInput = 2,
    Limit = 3,
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}

/// Why a command has no report.
#[derive(Debug)]
pub struct Failure {
    exit: Exit,
    message: String,
}

impl Failure {
    pub fn new(exit: Exit, message: impl Display) -> Self {
        Self {
            exit,
            message: message.to_string(),
        }
    }

    pub fn bad_input(message: impl Display) -> Self {
        Self::new(Exit::BadInput, message)
    }

    pub fn limit(message: impl Display) -> Self {
        Self::new(Exit::Limit, message)
    }

    pub fn exit(&self) -> Exit {
        self.exit
    }

    pub fn into_message(self) -> String {
        self.message
    }

    /// Prints the message on standard error and, with `--json`, as the one object of the output.
    pub fn report(self, json: bool) -> Exit {
        print_error(&self.message);
        if json {
            print_json(&self.message);
        }
        self.exit
    }
}

/// For the standard streams. Errors on files go through [`crate::files`], which names the file.
impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::bad_input(format_args!("cannot read or write the terminal: {error}"))
    }
}

/// Prints `message` as an error, on standard error.
pub fn print_error(message: impl Display) {
    terminal::note(format_args!("{BAD}error:{BAD:#} {message}"));
}

/// Prints the one object that `--json` promises, for a command that has no report.
pub fn print_json(message: &str) {
    let plain = terminal::plain(message);
    let _ = writeln!(io::stdout(), "{}", serde_json::json!({ "error": plain }));
}

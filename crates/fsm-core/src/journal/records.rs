//! Reads the lines of a JSON journal.

use core::fmt;
use std::borrow::ToOwned;
use std::boxed::Box;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::string::{String, ToString};
use std::vec::Vec;

use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use super::nulls::Nulls;
use super::value::Stored;
use crate::snapshot::Format;

const MAX_LINE: u64 = 64 << 20;
/// How a start record begins.
const START: &[u8] = br#"{"format":1,"steps":"#;

/// Why a journal cannot be read.
#[derive(Debug)]
#[non_exhaustive]
pub enum ReplayError {
    /// The reader failed.
    Io(io::Error),
    /// The journal is empty, or is cut off within its first line.
    NoStart,
    /// A line is not what a journal holds, or its event does not fit the automaton's type.
    #[non_exhaustive]
    Malformed {
        /// The line, counted from 1.
        line: usize,
        /// What is wrong with it.
        cause: String,
    },
    /// A line is longer than the limit of 64 MiB.
    #[non_exhaustive]
    LineTooLong {
        /// The line, counted from 1.
        line: usize,
    },
}

impl ReplayError {
    /// Whether the journal is past a limit, rather than unreadable or damaged.
    pub fn is_limit(&self) -> bool {
        matches!(self, Self::LineTooLong { .. })
    }

    pub(super) fn malformed(line: usize, cause: impl fmt::Display) -> Self {
        Self::Malformed {
            line,
            cause: cause.to_string(),
        }
    }

    /// Drops the place that serde_json gives, which counts from the start of `what`.
    pub(super) fn in_json(line: usize, what: &str, error: &serde_json::Error) -> Self {
        let text = error.to_string();
        let cause = text
            .rsplit_once(" at line ")
            .map_or(text.as_str(), |(cause, _)| cause);
        Self::malformed(line, format_args!("cannot read {what}: {cause}"))
    }
}

impl fmt::Display for ReplayError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Io(error) => write!(f, "cannot read the journal: {error}"),
            Self::NoStart => f.write_str("the journal is empty, or cut off within its first line"),
            Self::Malformed { line, cause } => write!(f, "line {line}: {cause}"),
            Self::LineTooLong { line } => {
                write!(f, "line {line} is longer than the limit of 64 MiB")
            }
        }
    }
}

impl core::error::Error for ReplayError {}

impl From<io::Error> for ReplayError {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

/// One line, with the user's values still as text.
pub(super) enum Record<'a> {
    Start {
        steps: u64,
        state: Stored<&'a str>,
    },
    Step {
        number: u64,
        event: Stored<&'a str>,
        outputs: Stored<&'a str>,
        state: Stored<&'a str>,
    },
    Rejected {
        event: Stored<&'a str>,
    },
    /// The last line, which ends too early.
    Cut,
}

/// The keys of all kinds of line. Others are passed over, so that users and later versions can add some.
#[derive(Deserialize)]
struct Keys<'a> {
    format: Option<Format>,
    steps: Option<u64>,
    step: Option<u64>,
    #[serde(default)]
    rejected: bool,
    #[serde(default, borrow, deserialize_with = "present")]
    event: Option<&'a str>,
    #[serde(default, borrow, deserialize_with = "present")]
    outputs: Option<&'a str>,
    #[serde(default, borrow, deserialize_with = "present")]
    state: Option<&'a str>,
    #[serde(default)]
    nulls: Nulls,
}

/// `null` is a value here: it is how `()` and `None` are stored.
fn present<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<&'de str>, D::Error> {
    <&RawValue>::deserialize(deserializer).map(|raw| Some(raw.get()))
}

pub(super) struct Records<'r> {
    reader: Box<dyn BufRead + 'r>,
    text: Vec<u8>,
    /// A start record that was appended to the line in `text`, which a crash had left without its end.
    appended: Vec<u8>,
    line: usize,
}

impl<'r> Records<'r> {
    /// UTF-8 is read as a stream. UTF-16, which a shell's redirection may make of it, is read whole.
    pub fn new(mut reader: impl Read + 'r) -> Result<Self, ReplayError> {
        let mut start = Vec::new();
        reader.by_ref().take(2).read_to_end(&mut start)?;
        if matches!(
            start[..],
            [0xFF, 0xFE] | [0xFE, 0xFF] | [1..=0xFF, 0] | [0, 1..=0xFF]
        ) {
            reader.read_to_end(&mut start)?;
            start.truncate(start.len() / 2 * 2);
            let text = crate::text::decode(&start)
                .map_err(|error| ReplayError::malformed(error.line(), "this is not UTF-16"))?;
            start = text.as_bytes().to_owned();
        }
        Ok(Self {
            reader: Box::new(BufReader::new(Cursor::new(start).chain(reader))),
            text: Vec::new(),
            appended: Vec::new(),
            line: 0,
        })
    }

    /// Reads the next line that is not blank into `text`, or leaves that empty at the end.
    fn advance(&mut self) -> Result<(), ReplayError> {
        if !self.appended.is_empty() {
            self.text = core::mem::take(&mut self.appended);
            return Ok(());
        }
        loop {
            self.text.clear();
            self.line += 1;
            match self
                .reader
                .by_ref()
                .take(MAX_LINE + 1)
                .read_until(b'\n', &mut self.text)? as u64
            {
                0 => return Ok(()),
                1..=MAX_LINE => {}
                _ => return Err(ReplayError::LineTooLong { line: self.line }),
            }
            if self.text.starts_with("\u{FEFF}".as_bytes()) {
                self.text.drain(..3);
            }
            // After a crash, some file systems pad the last block with zeros.
            while self
                .text
                .pop_if(|byte| byte.is_ascii_whitespace() || *byte == 0)
                .is_some()
            {}
            let last_start = self
                .text
                .windows(START.len())
                .rposition(|part| part == START);
            if let Some(at) = last_start.filter(|&at| at > 0 && fault(&self.text).is_some()) {
                self.appended = self.text.split_off(at);
            }
            if !self.text.is_empty() {
                return Ok(());
            }
        }
    }

    /// The next record and its line, or `None` at the end.
    pub fn next(&mut self) -> Result<Option<(usize, Record<'_>)>, ReplayError> {
        self.advance()?;
        if self.text.is_empty() {
            return Ok(None);
        }
        // The step on a line that was cut is lost, so the journal may go on only with a resumed run.
        while is_cut(&self.text) {
            let line = self.line;
            self.advance()?;
            if self.text.is_empty() {
                return Ok(Some((line, Record::Cut)));
            } else if !self.text.starts_with(START) {
                return Err(ReplayError::malformed(
                    line,
                    "the line is cut off, but the journal goes on after it",
                ));
            }
        }
        let line = self.line;
        if !self.text.trim_ascii_start().starts_with(b"{") {
            return Err(ReplayError::malformed(
                line,
                "cannot read the line: a journal has one JSON object on each line",
            ));
        }
        let mut keys: Keys<'_> = serde_json::from_slice(&self.text)
            .map_err(|error| ReplayError::in_json(line, "the line", &error))?;
        let nulls = core::mem::take(&mut keys.nulls);
        let stored = |json, nulls| Stored { json, nulls };
        let record = match keys {
            Keys {
                format: Some(Format),
                steps: Some(steps),
                state: Some(state),
                ..
            } => Record::Start {
                steps,
                state: stored(state, nulls.state),
            },
            Keys {
                rejected: true,
                event: Some(event),
                ..
            } => Record::Rejected {
                event: stored(event, nulls.event),
            },
            Keys {
                step: Some(number),
                event: Some(event),
                outputs: Some(outputs),
                state: Some(state),
                ..
            } => Record::Step {
                number,
                event: stored(event, nulls.event),
                outputs: stored(outputs, nulls.outputs),
                state: stored(state, nulls.state),
            },
            _ => {
                let cause = "expected the keys format, steps and state; or step, event, outputs and state; or rejected and event";
                return Err(ReplayError::malformed(line, cause));
            }
        };
        Ok(Some((line, record)))
    }
}

fn fault(text: &[u8]) -> Option<serde_json::Error> {
    serde_json::from_slice::<serde::de::IgnoredAny>(text).err()
}

/// Whether `text` is the start of a JSON object, but not the whole of one.
fn is_cut(text: &[u8]) -> bool {
    // A number that stops after `-`, `.` or `e` counts as bad syntax, so it gets one more digit.
    text.trim_ascii_start().starts_with(b"{")
        && fault(text).is_some_and(|error| {
            error.is_eof() || fault(&[text, b"0"].concat()).is_some_and(|error| error.is_eof())
        })
}

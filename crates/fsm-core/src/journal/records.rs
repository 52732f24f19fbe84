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

/// The most bytes that a line may have.
pub const MAX_LINE: u64 = 64 << 20;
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
    /// The journal goes on with another version of the machine, for which
    /// [`VersionedReplay`](super::VersionedReplay) needs an upgrade. All before that agrees.
    #[non_exhaustive]
    OtherVersion {
        /// The line, counted from 1.
        line: usize,
        /// The version that wrote it.
        version: u32,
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

    /// The journal has reached step `reached`, but `line` goes on from step `resumed`.
    pub(super) fn gap(line: usize, reached: u64, resumed: u64) -> Self {
        let (expected, found) = (reached.wrapping_add(1), resumed.wrapping_add(1));
        Self::malformed(
            line,
            format_args!("expected step {expected}, but the journal goes on with step {found}"),
        )
    }

    pub(super) fn headless(line: usize) -> Self {
        Self::malformed(
            line,
            "a journal starts with the keys format, steps and state",
        )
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
            Self::OtherVersion { line, version } => write!(
                f,
                "line {line} is from version {version} of the machine, and the replay has no upgrade to that"
            ),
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
    Start(Start<&'a str>),
    Step {
        number: u64,
        event: Stored<&'a str>,
        outputs: Stored<&'a str>,
        state: Stored<&'a str>,
        pending: Option<&'a str>,
    },
    Rejected {
        event: Stored<&'a str>,
    },
    /// The last line, which ends too early.
    Cut,
}

/// The line with which a run starts or resumes.
pub(super) struct Start<T> {
    pub line: usize,
    pub steps: u64,
    /// Of the user's machine.
    pub version: u32,
    pub state: Stored<T>,
    pub pending: Option<T>,
}

impl<T: AsRef<str>> Start<T> {
    pub fn state(&self) -> Stored<&str> {
        Stored {
            json: self.state.json.as_ref(),
            nulls: self.state.nulls.clone(),
        }
    }
}

impl Start<&str> {
    pub fn into_owned(self) -> Start<String> {
        Start {
            line: self.line,
            steps: self.steps,
            version: self.version,
            state: Stored {
                json: self.state.json.to_owned(),
                nulls: self.state.nulls,
            },
            pending: None,
        }
    }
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
    machine_version: Option<u32>,
    #[serde(default, borrow, deserialize_with = "present")]
    pending: Option<&'a str>,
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

    /// The first record, which must be a start.
    pub fn first(&mut self) -> Result<Start<String>, ReplayError> {
        match self.next()? {
            Some((_, Record::Start(start))) => Ok(start.into_owned()),
            None | Some((_, Record::Cut)) => Err(ReplayError::NoStart),
            Some((line, _)) => Err(ReplayError::headless(line)),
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
            } else if !self.text.starts_with(START) && !START.starts_with(&self.text) {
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
            } => Record::Start(Start {
                line,
                steps,
                version: keys.machine_version.unwrap_or(1),
                state: stored(state, nulls.state),
                pending: keys.pending,
            }),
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
                pending: keys.pending,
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

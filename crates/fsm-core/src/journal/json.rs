use std::io::{self, Write};
use std::vec::Vec;

use serde::Serialize;

use super::lines::{Encoded, Line};
use super::stream::Stream;
use crate::{Automaton, Observer};

/// A journal in JSON Lines, which [`replay`](super::replay()) reads.
///
/// The first line is a [`Snapshot`](crate::Snapshot), and carries the format's version. Each further line is a step
/// or a rejected event. A run that resumes may append to its old journal, even after a crash cut it off.
///
/// ```text
/// {"format":1,"steps":0,"state":"Locked"}
/// {"step":1,"event":"Coin","outputs":["Unlock"],"state":"Open"}
/// {"rejected":true,"event":"Coin"}
/// ```
///
/// Values are as `serde_json` writes them. It writes `None`, `Some(None)`, NaN and infinity all as
/// `null`, so a line with such values says what each `null` stands for, in the order of the text:
///
/// ```text
/// {"step":2,"event":"Tare","outputs":[],"state":[null,null],"nulls":{"state":["Some(None)","NaN"]}}
/// ```
///
/// It does not buffer: give it a [`BufWriter`](io::BufWriter) for a file. After a write fails it
/// writes no more, the run goes on, and [`finish`](Self::finish) reports the error.
#[derive(Debug)]
pub struct JsonJournal<W> {
    stream: Stream<W>,
    outputs: Vec<Encoded>,
    version: Option<u32>,
}

fn write_line<'a>(
    stream: &mut Stream<impl Write>,
    line: impl FnOnce() -> serde_json::Result<Line<'a>>,
) {
    stream.write(|out| Ok(line()?.write(None, out)?));
}

impl<W: Write> JsonJournal<W> {
    /// A journal that writes to `writer`.
    pub fn new(writer: W) -> Self {
        Self {
            stream: Stream::new(writer),
            outputs: Vec::new(),
            version: None,
        }
    }

    /// Names the version of your machine in the start line; without this it counts as 1.
    ///
    /// A run that was [upgraded](crate::Snapshot::map) appends with its new version, so that
    /// [`VersionedReplay`](super::VersionedReplay) knows where each version's part begins.
    #[must_use]
    pub fn with_version(mut self, version: u32) -> Self {
        self.version = Some(version);
        self
    }

    /// Flushes the writer.
    ///
    /// # Errors
    ///
    /// If this or any earlier write failed.
    pub fn flush(&mut self) -> io::Result<()> {
        self.stream.flush()
    }

    /// Flushes the writer and gives it back.
    ///
    /// # Errors
    ///
    /// The first write that failed, or the first value that `serde_json` refused.
    pub fn finish(self) -> io::Result<W> {
        self.stream.finish()
    }
}

impl<A, W: Write> Observer<A> for JsonJournal<W>
where
    A: Automaton<State: Serialize, Output: Serialize>,
    for<'e> A::Event<'e>: Serialize,
{
    fn attached(&mut self, _: &A, state: &A::State, steps: u64) {
        write_line(&mut self.stream, || {
            Ok(Line::Start {
                steps,
                state: Encoded::of(state)?,
                version: self.version,
            })
        });
    }

    fn before(&mut self, _: &A, _: &A::State, _: &A::Event<'_>) {
        self.outputs.clear();
    }

    fn output(&mut self, output: &A::Output) {
        match Encoded::of(output) {
            Ok(output) => self.outputs.push(output),
            Err(error) => self.stream.write(|_| Err(error.into())),
        }
    }

    fn after(&mut self, _: &A, state: &A::State, event: &A::Event<'_>, step: u64) {
        write_line(&mut self.stream, || {
            Ok(Line::Step {
                step,
                event: Encoded::of(event)?,
                outputs: self.outputs.iter().collect(),
                state: Encoded::of(state)?,
            })
        });
    }

    fn rejected(&mut self, _: &A, _: &A::State, event: &A::Event<'_>, _: &A::Rejection) {
        write_line(&mut self.stream, || {
            Encoded::of(event).map(|event| Line::Rejection { event })
        });
    }
}

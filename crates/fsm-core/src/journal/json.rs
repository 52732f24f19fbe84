use std::boxed::Box;
use std::io::{self, Write};
use std::vec::Vec;

use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};

use super::nulls::{Null, Nulls, nulls_of, unless_plain};
use super::stream::Stream;
use crate::{Automaton, Observer, Snapshot};

/// A journal in JSON Lines, which [`replay`](super::replay()) reads.
///
/// The first line is a [`Snapshot`], and carries the format's version. Each further line is a step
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
    outputs: Vec<Box<RawValue>>,
    output_nulls: Vec<Null>,
}

#[derive(Serialize)]
struct Step<'a, E, S> {
    step: u64,
    event: E,
    outputs: &'a [Box<RawValue>],
    state: S,
}

#[derive(Serialize)]
struct Rejection<E> {
    rejected: bool,
    event: E,
}

#[derive(Serialize)]
struct Line<R> {
    #[serde(flatten)]
    record: R,
    #[serde(skip_serializing_if = "Nulls::is_empty")]
    nulls: Nulls,
}

fn write_line(stream: &mut Stream<impl Write>, record: &impl Serialize, nulls: Nulls) {
    stream.write(|line| {
        serde_json::to_writer(&mut *line, &Line { record, nulls })?;
        line.write_all(b"\n")
    });
}

impl<W: Write> JsonJournal<W> {
    /// A journal that writes to `writer`.
    pub fn new(writer: W) -> Self {
        Self {
            stream: Stream::new(writer),
            outputs: Vec::new(),
            output_nulls: Vec::new(),
        }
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
        let nulls = Nulls {
            state: unless_plain(nulls_of(state)),
            ..Nulls::default()
        };
        write_line(&mut self.stream, &Snapshot::new(state, steps), nulls);
    }

    fn before(&mut self, _: &A, _: &A::State, _: &A::Event<'_>) {
        self.outputs.clear();
        self.output_nulls.clear();
    }

    fn output(&mut self, output: &A::Output) {
        self.output_nulls.extend(nulls_of(output));
        match to_raw_value(output) {
            Ok(output) => self.outputs.push(output),
            Err(error) => self.stream.write(|_| Err(error.into())),
        }
    }

    fn after(&mut self, _: &A, state: &A::State, event: &A::Event<'_>, step: u64) {
        write_line(
            &mut self.stream,
            &Step {
                step,
                event,
                outputs: &self.outputs,
                state,
            },
            Nulls {
                event: unless_plain(nulls_of(event)),
                outputs: unless_plain(core::mem::take(&mut self.output_nulls)),
                state: unless_plain(nulls_of(state)),
            },
        );
    }

    fn rejected(&mut self, _: &A, _: &A::State, event: &A::Event<'_>, _: &A::Rejection) {
        write_line(
            &mut self.stream,
            &Rejection {
                rejected: true,
                event,
            },
            Nulls {
                event: unless_plain(nulls_of(event)),
                ..Nulls::default()
            },
        );
    }
}

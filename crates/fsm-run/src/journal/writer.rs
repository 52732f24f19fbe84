//! Turns what the engine records into the lines of a JSON journal.

use std::io;
use std::mem;
use std::sync::{Arc, Mutex};

use fsm_core::Automaton;
use fsm_core::journal::lines::{Encoded, Line, MAX_LINE};
use serde::Serialize;
use serde::de::{DeserializeOwned, Error};
use serde_json::value::{RawValue, to_raw_value};

use super::pending::Pending;
use super::storage::Storage;
use crate::engine::log::{Log, Moment, Write};
use crate::handle::Event;
use crate::wake::lock;

pub(super) struct Writer {
    storage: Arc<Mutex<Storage>>,
    version: u32,
    lines: Vec<u8>,
    /// The length of the journal, without `lines`.
    stored: u64,
    limit: u64,
    /// `lines` are to replace the journal.
    compacts: bool,
    refusal: Option<serde_json::Error>,
}

/// A run must not acknowledge a step that it could not resume from.
fn readable<T: Serialize + DeserializeOwned>(value: &T) -> serde_json::Result<Encoded> {
    let encoded = Encoded::of(value)?;
    encoded.decode::<T>().map_err(|error| {
        let name = std::any::type_name::<T>();
        serde_json::Error::custom(format_args!("this {name} would not read back: {error}"))
    })?;
    Ok(encoded)
}

impl Writer {
    pub fn new(storage: Storage, stored: u64, version: u32, limit: u64) -> Self {
        // A crash may have cut off the last line of the user's storage, and blank lines do no harm.
        let lines = match storage {
            Storage::File(_) => Vec::new(),
            Storage::Writer(_) => b"\n".to_vec(),
        };
        Self {
            storage: Arc::new(Mutex::new(storage)),
            version,
            lines,
            stored,
            limit,
            compacts: false,
            refusal: None,
        }
    }

    fn push(&mut self, line: &Line<'_>, pending: Option<&RawValue>) -> serde_json::Result<()> {
        let start = self.lines.len();
        line.write(pending, &mut self.lines)?;
        if (self.lines.len() - start) as u64 > MAX_LINE {
            return Err(serde_json::Error::custom(
                "a line would pass the limit of 64 MiB",
            ));
        }
        Ok(())
    }

    fn attempt<T>(&mut self, work: impl FnOnce(&mut Self) -> serde_json::Result<T>) -> Option<T> {
        work(self)
            .map_err(|error| self.refusal.get_or_insert(error))
            .ok()
    }
}

impl<A> Log<A> for Writer
where
    A: Automaton<
            State: Serialize + DeserializeOwned,
            Event<'static>: Serialize,
            Output: Serialize + DeserializeOwned,
        >,
{
    fn encode(&mut self, output: &A::Output) -> Option<Encoded> {
        self.attempt(|_| readable(output))
    }

    fn record(&mut self, mut event: Option<&Event<A>>, moment: Moment<'_, A>) {
        if self.stored > self.limit {
            (self.stored, self.compacts, event) = (0, true, None);
            self.lines.clear();
        }
        self.attempt(|writer| {
            let state = readable(moment.state)?;
            let line = match event {
                None => Line::Start {
                    steps: moment.steps,
                    state,
                    version: Some(writer.version),
                },
                Some(event) => Line::Step {
                    step: moment.steps,
                    event: Encoded::of(event)?,
                    outputs: (moment.agenda.outputs.iter())
                        .filter_map(|output| output.stored.as_ref())
                        .collect(),
                    state,
                },
            };
            writer.push(&line, Some(&to_raw_value(&Pending::of(&moment)?)?))
        });
    }

    fn record_rejection(&mut self, event: &Event<A>) {
        self.attempt(|writer| {
            let event = Encoded::of(event)?;
            writer.push(&Line::Rejection { event }, None)
        });
    }

    fn take_write(&mut self, durable: bool) -> Write {
        let (storage, lines) = (Arc::clone(&self.storage), mem::take(&mut self.lines));
        let (refusal, compacts) = (self.refusal.take(), mem::take(&mut self.compacts));
        self.stored += lines.len() as u64;
        Box::new(move || match refusal {
            Some(error) => Err(io::Error::new(io::ErrorKind::InvalidData, error)),
            None if compacts => lock(&storage).replace(&lines),
            None => lock(&storage).append(&lines, durable),
        })
    }
}

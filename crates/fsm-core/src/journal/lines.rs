//! Writes the lines of a JSON journal, and finds the last one that holds a state.
//!
//! `fsm-run` shares this. It is hidden, and no promise covers it.

use std::borrow::ToOwned;
use std::boxed::Box;
use std::io::Read;
use std::string::String;
use std::vec::Vec;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};

use super::nulls::{Null, Nulls, nulls_of, restore, unless_plain};
pub use super::records::MAX_LINE;
use super::records::{Record, Records, ReplayError};
use crate::Snapshot;

/// A user's value as JSON, with what each `null` in it stands for.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Encoded {
    json: Box<RawValue>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    nulls: Vec<Null>,
}

impl Encoded {
    pub fn of(value: &impl Serialize) -> serde_json::Result<Self> {
        Ok(Self {
            json: to_raw_value(value)?,
            nulls: nulls_of(value),
        })
    }

    pub fn json(&self) -> &str {
        self.json.get()
    }

    pub fn decode<T: DeserializeOwned>(&self) -> serde_json::Result<T> {
        restore(self.json(), &self.nulls)
    }
}

/// One line, without the key `pending`.
#[derive(Debug)]
pub enum Line<'a> {
    Start {
        steps: u64,
        state: Encoded,
        version: Option<u32>,
    },
    Step {
        step: u64,
        event: Encoded,
        outputs: Vec<&'a Encoded>,
        state: Encoded,
    },
    Rejection {
        event: Encoded,
    },
}

#[derive(Serialize)]
#[serde(untagged)]
enum Keys<'a> {
    Start {
        #[serde(flatten)]
        snapshot: Snapshot<&'a RawValue>,
        #[serde(skip_serializing_if = "Option::is_none")]
        machine_version: Option<u32>,
    },
    Step {
        step: u64,
        event: &'a RawValue,
        outputs: Vec<&'a RawValue>,
        state: &'a RawValue,
    },
    Rejection {
        rejected: bool,
        event: &'a RawValue,
    },
}

#[derive(Serialize)]
struct AllKeys<'a> {
    #[serde(flatten)]
    keys: Keys<'a>,
    #[serde(skip_serializing_if = "Nulls::is_empty")]
    nulls: Nulls,
    #[serde(skip_serializing_if = "Option::is_none")]
    pending: Option<&'a RawValue>,
}

impl Line<'_> {
    /// Appends the line to `out`. `pending` is what a driver needs, beside the state, to resume from it.
    pub fn write(&self, pending: Option<&RawValue>, out: &mut Vec<u8>) -> serde_json::Result<()> {
        let list = |value: &Encoded| unless_plain(value.nulls.clone());
        let mut nulls = Nulls::default();
        let keys = match self {
            Self::Start {
                steps,
                state,
                version,
            } => {
                nulls.state = list(state);
                Keys::Start {
                    snapshot: Snapshot::new(&*state.json, *steps),
                    machine_version: *version,
                }
            }
            Self::Step {
                step,
                event,
                outputs,
                state,
            } => {
                (nulls.event, nulls.state) = (list(event), list(state));
                let of_outputs = outputs.iter().flat_map(|output| &output.nulls);
                nulls.outputs = unless_plain(of_outputs.copied().collect());
                Keys::Step {
                    step: *step,
                    event: &event.json,
                    outputs: outputs.iter().map(|output| &*output.json).collect(),
                    state: &state.json,
                }
            }
            Self::Rejection { event } => {
                nulls.event = list(event);
                Keys::Rejection {
                    rejected: true,
                    event: &event.json,
                }
            }
        };
        let line = AllKeys {
            keys,
            nulls,
            pending,
        };
        serde_json::to_writer(&mut *out, &line)?;
        out.push(b'\n');
        Ok(())
    }
}

/// The last whole line of a journal that holds a state.
#[derive(Debug)]
pub struct Tail {
    pub line: usize,
    pub steps: u64,
    pub version: u32,
    pub state: Encoded,
    pub pending: Option<String>,
}

impl Tail {
    /// `None` if the journal is empty, or cut off within its first line.
    pub fn read(journal: impl Read) -> Result<Option<Self>, ReplayError> {
        let mut records = Records::new(journal)?;
        let mut last: Option<Self> = None;
        while let Some((line, record)) = records.next()? {
            let (steps, version, state, pending) = match (record, &last) {
                (Record::Start(start), Some(last)) if start.steps != last.steps => {
                    return Err(ReplayError::gap(line, last.steps, start.steps));
                }
                (Record::Start(start), _) => {
                    (start.steps, start.version, start.state, start.pending)
                }
                (Record::Cut, _) | (Record::Rejected { .. }, Some(_)) => continue,
                (_, None) => return Err(ReplayError::headless(line)),
                (
                    Record::Step {
                        number,
                        state,
                        pending,
                        ..
                    },
                    Some(last),
                ) => match number.wrapping_sub(1) {
                    before if before == last.steps => (number, last.version, state, pending),
                    before => return Err(ReplayError::gap(line, last.steps, before)),
                },
            };
            let json = RawValue::from_string(state.json.to_owned())
                .map_err(|error| ReplayError::in_json(line, "the state", &error))?;
            last = Some(Self {
                line,
                steps,
                version,
                state: Encoded {
                    json,
                    nulls: state.nulls,
                },
                pending: pending.map(str::to_owned),
            });
        }
        Ok(last)
    }

    /// The error for a part of this line that does not fit its type.
    pub fn misfit(&self, what: &str, error: &serde_json::Error) -> ReplayError {
        ReplayError::in_json(self.line, what, error)
    }
}

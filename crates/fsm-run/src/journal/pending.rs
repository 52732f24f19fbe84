//! The key `pending`, by which each line of a driver's journal is enough to resume from.

use std::borrow::Cow;
use std::time::Duration;

use fsm_core::journal::lines::Encoded;
use fsm_core::{Automaton, Timer};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};

use crate::effects::Occasion;
use crate::engine::log::{Agenda, Moment, Unhandled};
use crate::handle::Event;

/// Times are in microseconds since the Unix epoch.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Pending<'a> {
    at: u64,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    timers: Vec<ArmedTimer>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    outputs: Vec<OpenOutput<'a>>,
}

/// A timer is known again by its event, whose name outlasts changes to the table.
#[derive(Serialize, Deserialize)]
struct ArmedTimer {
    id: usize,
    event: Box<RawValue>,
    due: u64,
}

/// An output that is not yet handled, or has jobs that have not ended.
#[derive(Serialize, Deserialize)]
struct OpenOutput<'a> {
    key: (u64, usize),
    at: u64,
    output: Cow<'a, Encoded>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    owner: Option<usize>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    orphan: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    jobs: Option<Vec<usize>>,
}

/// Rounded up, so that no timer fires early for having been stored.
fn micros(time: Duration) -> u64 {
    u64::try_from(time.as_nanos().div_ceil(1000)).unwrap_or(u64::MAX)
}

fn armed<A: Automaton>(automaton: &A, state: &A::State) -> Vec<Timer<Event<A>>> {
    let mut timers = Vec::new();
    automaton.armed_timers(state, &mut timers);
    timers
}

impl<'a> OpenOutput<'a> {
    fn new(occasion: Occasion, output: &'a Encoded, jobs: Option<Vec<usize>>) -> Self {
        Self {
            key: (occasion.step, occasion.index),
            at: occasion.at.map_or(0, micros),
            output: Cow::Borrowed(output),
            owner: occasion.owner,
            orphan: false,
            jobs,
        }
    }
}

impl<'a> Pending<'a> {
    pub fn of<A: Automaton<Event<'static>: Serialize>>(
        moment: &Moment<'a, A>,
    ) -> serde_json::Result<Self> {
        let mut timers = Vec::new();
        for timer in armed(moment.automaton, moment.state) {
            if let Some(due) = moment.agenda.armed.due(timer.id()) {
                timers.push(ArmedTimer {
                    id: timer.id(),
                    event: to_raw_value(timer.event())?,
                    due: micros(due),
                });
            }
        }
        let mut outputs: Vec<OpenOutput<'a>> = Vec::new();
        for (origin, place) in moment.agenda.jobs.sources() {
            let key = (origin.occasion.step, origin.occasion.index);
            match outputs.last_mut().filter(|last| last.key == key) {
                Some(last) => last.jobs.get_or_insert_default().push(*place),
                None => {
                    let jobs = Some(vec![*place]);
                    outputs.push(OpenOutput::new(origin.occasion, &origin.stored, jobs));
                }
            }
        }
        for next in &moment.agenda.outputs {
            outputs.extend(next.stored.as_ref().map(|stored| OpenOutput {
                orphan: next.is_orphan,
                ..OpenOutput::new(next.occasion, stored, next.jobs.clone())
            }));
        }
        Ok(Self {
            at: micros(moment.at),
            timers,
            outputs,
        })
    }

    pub fn at(&self) -> Duration {
        Duration::from_micros(self.at)
    }

    /// The agenda of a run that resumes in `state`.
    ///
    /// After an upgrade the index of a state means nothing, so no effect keeps its owner.
    pub fn into_agenda<A: Automaton<Event<'static>: Serialize, Output: DeserializeOwned>>(
        mut self,
        automaton: &A,
        state: &A::State,
        upgraded: bool,
    ) -> serde_json::Result<Agenda<A>> {
        let mut agenda = Agenda::new();
        for timer in armed(automaton, state) {
            let event = serde_json::to_string(timer.event())?;
            let stored = (self.timers.iter().enumerate())
                .filter(|(_, stored)| stored.event.get() == event)
                .min_by_key(|(_, stored)| stored.id != timer.id());
            if let Some((place, _)) = stored {
                let due = Duration::from_micros(self.timers.remove(place).due);
                agenda.armed.start(&timer, due);
            }
        }
        for open in self.outputs {
            let occasion = Occasion {
                step: open.key.0,
                index: open.key.1,
                at: Some(Duration::from_micros(open.at)),
                owner: open.owner.filter(|_| open.orphan || !upgraded),
                is_repeat: true,
            };
            agenda.outputs.push(Unhandled {
                output: open.output.decode()?,
                occasion,
                is_orphan: open.orphan,
                jobs: open.jobs,
                stored: None,
            });
        }
        Ok(agenda)
    }
}

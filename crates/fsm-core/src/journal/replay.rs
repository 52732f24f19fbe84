use core::fmt;
use std::borrow::ToOwned;
use std::io::Read;
use std::string::String;
use std::vec::Vec;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::nulls::{annotated, nulls_of, restore};
use super::records::{Record, Records, ReplayError, Start};
use super::value::Stored;
use crate::{Automaton, Observer, Snapshot};

/// Runs the events of a [`JsonJournal`](super::JsonJournal) through `automaton`, from the
/// journal's own start, up to the first step at which they differ.
///
/// A journal that is cut off in mid-line replays up to the cut, and its [`Ending`] says so. A byte
/// order mark, CRLF, blank lines and UTF-16 are all accepted.
///
/// Values are compared exactly: integers of any size, floats by their bits, and `Some(None)` apart
/// from `None`. Outputs are compared as JSON, so a set in an output needs a fixed order, as a `BTreeSet` has.
///
/// An event may borrow from the line, but JSON cannot lend bytes, or text with escapes: use
/// `Cow<'e, [u8]>` and `Cow<'e, str>` for those.
///
/// # Errors
///
/// If the journal cannot be read, has a line of over 64 MiB, or spans an upgrade, which is for
/// [`VersionedReplay`](super::VersionedReplay). A difference is no error: see
/// [`Replay::ending`].
pub fn replay<A>(automaton: &A, journal: impl Read) -> Result<Replay<A::State>, ReplayError>
where
    A: Automaton<State: Serialize + DeserializeOwned + PartialEq, Output: Serialize>,
    for<'e> A::Event<'e>: Deserialize<'e>,
{
    replay_with(automaton, journal, ())
}

/// As [`replay`], while `observer` watches what the automaton does, up to and with the first step
/// that differs. With `&mut recorder`, from `fsm_draw::page`, this makes a page of a journal.
///
/// # Errors
///
/// As for [`replay`].
pub fn replay_with<A>(
    automaton: &A,
    journal: impl Read,
    mut observer: impl Observer<A>,
) -> Result<Replay<A::State>, ReplayError>
where
    A: Automaton<State: Serialize + DeserializeOwned + PartialEq, Output: Serialize>,
    for<'e> A::Event<'e>: Deserialize<'e>,
{
    let mut records = Records::new(journal)?;
    let start = records.first()?;
    let version = start.version;
    let stage = Stage::Before(start);
    follow(automaton, &mut records, stage, version, &mut observer)?.finish()
}

/// Where a replay stands between the parts that different versions of the machine wrote.
pub(super) enum Stage<S> {
    /// Nothing is replayed yet, and this is the first line.
    Before(Start<String>),
    /// All agrees so far, and this line is from another version.
    Between(Snapshot<S>, Start<String>),
    Ended(Replay<S>),
}

impl<S> Stage<S> {
    pub fn map<T>(self, upgrade: impl FnOnce(S) -> T) -> Stage<T> {
        match self {
            Self::Before(start) => Stage::Before(start),
            Self::Between(agreed, start) => Stage::Between(agreed.map(upgrade), start),
            Self::Ended(Replay { agreed, ending }) => Stage::Ended(Replay {
                agreed: agreed.map(upgrade),
                ending,
            }),
        }
    }

    pub fn finish(self) -> Result<Replay<S>, ReplayError> {
        match self {
            Self::Ended(replay) => Ok(replay),
            Self::Before(Start { line, version, .. })
            | Self::Between(_, Start { line, version, .. }) => {
                Err(ReplayError::OtherVersion { line, version })
            }
        }
    }
}

/// Replays the next part of the journal, if it is the one that `version` wrote.
pub(super) fn follow<A>(
    automaton: &A,
    records: &mut Records<'_>,
    stage: Stage<A::State>,
    version: u32,
    observer: &mut impl Observer<A>,
) -> Result<Stage<A::State>, ReplayError>
where
    A: Automaton<State: Serialize + DeserializeOwned + PartialEq, Output: Serialize>,
    for<'e> A::Event<'e>: Deserialize<'e>,
{
    let (mut agreed, mut ending) = match stage {
        Stage::Before(start) if start.version == version => (first_state(automaton, &start)?, None),
        Stage::Between(mut agreed, start) if start.version == version => {
            let record = Record::Start(Start {
                line: start.line,
                steps: start.steps,
                version,
                state: start.state(),
                pending: None,
            });
            let ending = apply(automaton, &mut agreed, start.line, &record, observer)?;
            (agreed, ending)
        }
        other => return Ok(other),
    };
    observer.attached(automaton, agreed.state(), agreed.steps());
    loop {
        if let Some(ending) = ending {
            return Ok(Stage::Ended(Replay { agreed, ending }));
        }
        ending = match records.next()? {
            None => Some(Ending::Complete),
            Some((_, Record::Start(start))) if start.version != version => {
                return Ok(Stage::Between(agreed, start.into_owned()));
            }
            Some((line, record)) => apply(automaton, &mut agreed, line, &record, observer)?,
        };
    }
}

fn first_state<A>(automaton: &A, start: &Start<String>) -> Result<Snapshot<A::State>, ReplayError>
where
    A: Automaton<State: Serialize + DeserializeOwned>,
{
    let (line, state) = (start.line, start.state());
    // The automaton's own start is exact even where its JSON does not read back as itself.
    let initial = (start.steps == 0).then(|| automaton.initial(&mut ()));
    let recorded =
        |initial: &A::State| write(line, initial).is_ok_and(|found| state.is_written_as(&found));
    let state = match initial.filter(recorded) {
        Some(initial) => initial,
        None => read(line, "the state", &state)?,
    };
    Ok(Snapshot::new(state, start.steps))
}

/// Moves `agreed` on by one record, or says why the replay ends there.
fn apply<A>(
    automaton: &A,
    agreed: &mut Snapshot<A::State>,
    line: usize,
    record: &Record<'_>,
    observer: &mut impl Observer<A>,
) -> Result<Option<Ending>, ReplayError>
where
    A: Automaton<State: Serialize + DeserializeOwned + PartialEq, Output: Serialize>,
    for<'e> A::Event<'e>: Deserialize<'e>,
{
    let step = agreed.steps().wrapping_add(1);
    let differs = |aspect: Aspect, recorded: &str, found: &str| {
        Ok(Some(Ending::Differs(Difference {
            step,
            line,
            aspect,
            recorded: recorded.to_owned(),
            found: found.to_owned(),
        })))
    };
    let values_differ = |aspect: Aspect, recorded: &Stored<&str>, found: &Stored<String>| {
        if recorded.json != found.json {
            return differs(aspect, recorded.json, &found.json);
        }
        let found = annotated(&found.json, &found.nulls);
        differs(aspect, &annotated(recorded.json, &recorded.nulls), &found)
    };
    let gap = |resumed| ReplayError::gap(line, agreed.steps(), resumed);
    let (mut state, mut outputs) = (agreed.state().clone(), Vec::new());
    let mut accepts = |event: &Stored<&str>| {
        read(line, "the event", event).map(|event| {
            observer.before(automaton, &state, &event);
            let result = automaton.step(&mut state, &event, &mut outputs);
            outputs.iter().for_each(|output| observer.output(output));
            match &result {
                Ok(()) => observer.after(automaton, &state, &event, step),
                Err(rejection) => observer.rejected(automaton, &state, &event, rejection),
            }
            result.is_ok()
        })
    };
    let (recorded, steps) = match record {
        Record::Cut => return Ok(Some(Ending::CutOff { line })),
        Record::Rejected { event } if accepts(event)? => {
            return differs(Aspect::Acceptance, "rejected", "accepted");
        }
        Record::Rejected { .. } => return Ok(None),
        Record::Start(start) if start.steps != agreed.steps() => return Err(gap(start.steps)),
        Record::Start(start) => (&start.state, start.steps),
        Record::Step { number, .. } if *number != step => return Err(gap(number.wrapping_sub(1))),
        Record::Step { event, .. } if !accepts(event)? => {
            return differs(Aspect::Acceptance, "accepted", "rejected");
        }
        Record::Step {
            outputs: recorded,
            state,
            ..
        } => {
            let found = write(line, &outputs)?;
            let unreadable = |error| ReplayError::in_json(line, "the outputs", &error);
            if !recorded.equals(&found).map_err(unreadable)? {
                return values_differ(Aspect::Outputs, recorded, &found);
            }
            (state, step)
        }
    };
    // Equal states may be written differently, as hash sets are.
    let found = write(line, &state)?;
    if !recorded.equals(&found).unwrap_or(false)
        && !read(line, "the state", recorded).is_ok_and(|recorded: A::State| recorded == state)
    {
        return values_differ(Aspect::State, recorded, &found);
    }
    *agreed = Snapshot::new(state, steps);
    Ok(None)
}

fn read<'a, T: Deserialize<'a>>(
    line: usize,
    what: &str,
    value: &Stored<&'a str>,
) -> Result<T, ReplayError> {
    restore(value.json, &value.nulls).map_err(|error| ReplayError::in_json(line, what, &error))
}

fn write(line: usize, value: &impl Serialize) -> Result<Stored<String>, ReplayError> {
    let json = serde_json::to_string(value).map_err(|error| {
        ReplayError::malformed(
            line,
            format_args!("JSON cannot hold the step's result: {error}"),
        )
    })?;
    let nulls = nulls_of(value);
    Ok(Stored { json, nulls })
}

/// How far a journal and an automaton agree. It displays as a sentence.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use = "a difference is not an error, so look at the ending"]
pub struct Replay<S> {
    agreed: Snapshot<S>,
    ending: Ending,
}

impl<S> Replay<S> {
    /// Why the replay ended.
    pub fn ending(&self) -> &Ending {
        &self.ending
    }

    /// The first difference, if there is one.
    pub fn difference(&self) -> Option<&Difference> {
        if let Ending::Differs(difference) = &self.ending {
            Some(difference)
        } else {
            None
        }
    }

    /// The run after the last step on which both agree.
    pub fn snapshot(&self) -> &Snapshot<S> {
        &self.agreed
    }

    /// Gives up [`snapshot`](Self::snapshot), to resume the run.
    pub fn into_snapshot(self) -> Snapshot<S> {
        self.agreed
    }
}

impl<S> fmt::Display for Replay<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let steps = self.agreed.steps();
        match &self.ending {
            Ending::Complete => write!(f, "the journal agrees to its end, at step {steps}"),
            Ending::CutOff { line } => write!(
                f,
                "the journal agrees up to step {steps}, and is cut off in line {line}"
            ),
            Ending::Differs(difference) => difference.fmt(f),
        }
    }
}

/// Why a [`Replay`] ended.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// All of the journal agrees.
    Complete,
    /// The last line stops short, as after a crash. All before it agrees.
    #[non_exhaustive]
    CutOff {
        /// That line, counted from 1.
        line: usize,
    },
    /// The automaton did something else.
    Differs(Difference),
}

/// The first step at which a journal and an automaton differ.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    step: u64,
    line: usize,
    aspect: Aspect,
    recorded: String,
    found: String,
}

impl Difference {
    /// The step's number in the run, counted from 1.
    pub fn step(&self) -> u64 {
        self.step
    }

    /// Its line in the journal, counted from 1.
    pub fn line(&self) -> usize {
        self.line
    }

    /// What differs.
    pub fn aspect(&self) -> Aspect {
        self.aspect
    }

    /// What the journal has: JSON, or the word `accepted` or `rejected`.
    pub fn recorded(&self) -> &str {
        &self.recorded
    }

    /// What the automaton gives, in the same form.
    pub fn found(&self) -> &str {
        &self.found
    }
}

/// The part of a step that differs. They are compared in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Aspect {
    /// Whether the event is accepted.
    Acceptance,
    /// The outputs.
    Outputs,
    /// The next state.
    State,
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            step,
            line,
            aspect,
            recorded,
            found,
        } = self;
        let subject = match aspect {
            Aspect::Acceptance => "the event is",
            Aspect::Outputs => "the outputs are",
            Aspect::State => "the state is",
        };
        write!(
            f,
            "step {step} (line {line}) differs: {subject} {recorded} in the journal, but {found} now"
        )
    }
}

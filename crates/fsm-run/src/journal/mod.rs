//! The journal that a driver writes before it acts, and resumes from.

mod pending;
mod storage;
mod writer;

use std::error::Error;
use std::fmt;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use fsm_core::journal::ReplayError;
use fsm_core::journal::lines::{Encoded, Tail};
use fsm_core::{Automaton, Snapshot};
use serde::Serialize;
use serde::de::DeserializeOwned;

use self::pending::Pending;
use self::storage::{JournalFile, Storage};
use self::writer::Writer;
use crate::Driver;
use crate::engine::log::Recovered;

type Upgrade<S> = Box<dyn FnOnce(&Encoded) -> serde_json::Result<S> + Send>;

/// The durable record of one run, whose states are `S`. Give it to [`Driver::journal`].
///
/// Each step is written before its outputs are handled and before it is acknowledged. A driver that
/// is given a journal with a run in it goes on with that run: its state, its count of steps, its
/// timers with their deadlines, and its effects.
///
/// So an output is handled *at least* once. After a restart the handler gets these again, with
/// [`Effects::is_repeat`](crate::Effects::is_repeat):
///
/// - each output with an effect or a timer that had not ended; its jobs that had ended do not start again;
/// - the outputs of the last step, if the crash came before the driver could note that they were handled.
///
/// The file is a JSON journal, which `fsm_core::journal::replay` reads.
pub struct Journal<S> {
    storage: Storage,
    tail: Option<Tail>,
    version: u32,
    upgrades: Vec<(u32, Upgrade<S>)>,
    limit: u64,
}

impl<S> Journal<S> {
    /// Opens a journal file, or makes one. A file beside it, with `.lock` added to the name, keeps
    /// other drivers out for as long as this one lives.
    ///
    /// # Errors
    ///
    /// If the file cannot be opened, is in use, or is damaged. A last line that a crash cut off is no damage.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, JournalError> {
        let file = JournalFile::open(path.as_ref())?;
        let tail = Tail::read(file.reader()).map_err(JournalError::Damaged)?;
        Ok(Self::with(Storage::File(file), tail))
    }

    /// A journal in storage of your own: `past` has all that was written so far, and `writer` appends
    /// to that. Its `flush` must not return before the bytes are durable.
    ///
    /// # Errors
    ///
    /// If `past` cannot be read or is damaged.
    pub fn new(past: impl Read, writer: impl Write + Send + 'static) -> Result<Self, JournalError> {
        let tail = Tail::read(past).map_err(JournalError::Damaged)?;
        Ok(Self::with(Storage::Writer(Box::new(writer)), tail))
    }

    fn with(storage: Storage, tail: Option<Tail>) -> Self {
        Self {
            storage,
            tail,
            version: 1,
            upgrades: Vec::new(),
            limit: u64::MAX,
        }
    }

    /// Whether no run has started in this journal.
    pub fn is_empty(&self) -> bool {
        self.tail.is_none()
    }

    /// Does not wait for the disk. Acknowledged events then survive the death of the process, but
    /// not a power cut. It changes nothing for storage of your own.
    #[must_use]
    pub fn without_sync(mut self) -> Self {
        if let Storage::File(file) = &mut self.storage {
            file.syncs = false;
        }
        self
    }

    /// Replaces the file by one checkpoint whenever it has grown past `bytes`. The steps before
    /// that are gone, and cannot be replayed. It changes nothing for storage of your own.
    #[must_use]
    pub fn compact_above(mut self, bytes: u64) -> Self {
        if let Storage::File(_) = self.storage {
            self.limit = bytes;
        }
        self
    }

    /// Gives the version of your machine; the default is 1. Raise it whenever you add, remove or
    /// reorder states, or change what a step does.
    #[must_use]
    pub fn version(mut self, version: u32) -> Self {
        self.version = version;
        self
    }

    /// Says how to go on with a run that `version` of the machine left: `map` makes a state of its state.
    ///
    /// The run keeps its count of steps. A timer keeps its deadline if the new state arms one with
    /// the same event. Unfinished outputs are read as the new type of output, and their effects then
    /// belong to no state unless the handler gives them a [`while_in`](crate::Job::while_in).
    #[must_use]
    pub fn upgrade_from<Old: DeserializeOwned>(
        mut self,
        version: u32,
        map: impl FnOnce(Old) -> S + Send + 'static,
    ) -> Self {
        let upgrade = |state: &Encoded| state.decode().map(map);
        self.upgrades.push((version, Box::new(upgrade)));
        self
    }

    fn recover<A>(&mut self, tail: &Tail, automaton: &A) -> Result<Recovered<A>, JournalError>
    where
        S: DeserializeOwned,
        A: Automaton<State = S, Event<'static>: Serialize, Output: DeserializeOwned>,
    {
        let misfit = |what| move |error| JournalError::Damaged(tail.misfit(what, &error));
        let upgraded = tail.version != self.version;
        let state = if upgraded {
            let (_, upgrade) = (self.upgrades.drain(..))
                .find(|(version, _)| *version == tail.version)
                .ok_or(JournalError::NoUpgrade {
                    stored: tail.version,
                    running: self.version,
                })?;
            upgrade(&tail.state)
        } else {
            tail.state.decode()
        };
        let state = state.map_err(misfit("the state"))?;
        let pending: Pending<'_> = (tail.pending.as_deref())
            .map_or_else(|| Ok(Pending::default()), serde_json::from_str)
            .map_err(misfit("what is pending"))?;
        Ok(Recovered {
            at: pending.at(),
            agenda: (pending.into_agenda(automaton, &state, upgraded))
                .map_err(misfit("an unfinished output"))?,
            snapshot: Snapshot::new(state, tail.steps),
        })
    }
}

impl<S> fmt::Debug for Journal<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Journal")
            .field("steps", &self.tail.as_ref().map(|tail| tail.steps))
            .field("version", &self.version)
            .finish_non_exhaustive()
    }
}

impl<A, O> Driver<A, O>
where
    A: Automaton<
            State: Serialize + DeserializeOwned,
            Event<'static>: Serialize,
            Output: Serialize + DeserializeOwned,
        >,
{
    /// Journals each step before its outputs. If the journal holds a run, the driver goes on with
    /// that, in place of the initial state or a snapshot.
    ///
    /// # Errors
    ///
    /// If the run in the journal does not fit this machine. The journal is then left as it was.
    pub fn journal(mut self, mut journal: Journal<A::State>) -> Result<Self, JournalError> {
        if let Some(tail) = journal.tail.take() {
            self.start = Some(Box::new(journal.recover(&tail, &self.automaton)?));
        }
        let stored = match &mut journal.storage {
            Storage::File(file) => {
                file.prepare_to_append()
                    .map_err(|error| JournalError::Open {
                        path: file.path().to_owned(),
                        error,
                    })?
            }
            Storage::Writer(_) => 0,
        };
        let writer = Writer::new(journal.storage, stored, journal.version, journal.limit);
        self.log = Some(Box::new(writer));
        Ok(self)
    }
}

/// Why a run cannot start from a journal.
#[derive(Debug)]
#[non_exhaustive]
pub enum JournalError {
    /// The file cannot be opened for appending.
    #[non_exhaustive]
    Open {
        /// The file.
        path: PathBuf,
        /// The system's reason.
        error: io::Error,
    },
    /// Another driver has the file, in this process or another.
    #[non_exhaustive]
    InUse {
        /// The file.
        path: PathBuf,
    },
    /// A line cannot be read, or its values do not fit the machine's types.
    Damaged(ReplayError),
    /// Another version of the machine left the run, and [`Journal::upgrade_from`] has nothing for it.
    #[non_exhaustive]
    NoUpgrade {
        /// The version in the journal.
        stored: u32,
        /// The version that was to go on.
        running: u32,
    },
}

impl fmt::Display for JournalError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Open { path, error } => {
                write!(f, "cannot open the journal {}: {error}", path.display())
            }
            Self::InUse { path } => {
                write!(f, "another driver is using the journal {}", path.display())
            }
            Self::Damaged(error) => write!(f, "cannot resume from the journal: {error}"),
            Self::NoUpgrade { stored, running } => write!(
                f,
                "the journal is from version {stored} of the machine, and version {running} has no upgrade from that"
            ),
        }
    }
}

impl Error for JournalError {}

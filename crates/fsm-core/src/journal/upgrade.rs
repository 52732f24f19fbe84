//! The replay of a journal that several versions of a machine have written.

use core::fmt;
use std::io::Read;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::records::{Records, ReplayError};
use super::replay::{Replay, Stage, follow};
use crate::Automaton;

/// Replays a journal that spans upgrades, each part by the version of the machine that wrote it.
///
/// Name the versions from the oldest up. At each upgrade the state is mapped, and compared with
/// the one that the new version started from. The journal may begin or end at any of the versions.
///
/// ```
/// use fsm_core::journal::{JsonJournal, VersionedReplay};
/// use fsm_core::{Automaton, Runner, Sink};
///
/// /// Version 1 counts in euros, and version 2 in cents.
/// struct Till { unit: u32 }
/// # impl Automaton for Till {
/// #     type State = u32;
/// #     type Event<'e> = u32;
/// #     type Output = ();
/// #     type Rejection = ();
/// #     fn initial(&self, _: &mut impl Sink<()>) -> u32 { 0 }
/// #     fn step(&self, sum: &mut u32, euros: &u32, _: &mut impl Sink<()>) -> Result<(), ()> { *sum += euros * self.unit; Ok(()) }
/// # }
/// let (old, new, to_cents) = (Till { unit: 1 }, Till { unit: 100 }, |euros: u32| euros * 100);
///
/// let mut journal = Vec::new();
/// let mut run = Runner::new(&old, &mut ()).with_observer(JsonJournal::new(&mut journal));
/// run.step(&3, &mut ()).unwrap();
///
/// let upgraded = run.snapshot().map(to_cents);
/// let appended = JsonJournal::new(&mut journal).with_version(2);
/// Runner::resume(&new, upgraded).with_observer(appended).step(&4, &mut ()).unwrap();
///
/// let replay = VersionedReplay::new(&journal[..], 1, &old)?.upgrade(2, &new, to_cents)?.finish()?;
/// assert_eq!(replay.to_string(), "the journal agrees to its end, at step 2");
/// assert_eq!(*replay.snapshot().state(), 700);
/// # Ok::<(), fsm_core::journal::ReplayError>(())
/// ```
#[must_use = "call `finish` for the result"]
pub struct VersionedReplay<'r, S> {
    records: Records<'r>,
    stage: Stage<S>,
}

impl<'r, S> VersionedReplay<'r, S> {
    /// Replays the part that `version` of the machine wrote. A journal that names no version has 1.
    ///
    /// # Errors
    ///
    /// As for [`replay`](super::replay()).
    pub fn new<A>(journal: impl Read + 'r, version: u32, automaton: &A) -> Result<Self, ReplayError>
    where
        S: Serialize + DeserializeOwned + PartialEq + Clone,
        A: Automaton<State = S, Output: Serialize>,
        for<'e> A::Event<'e>: Deserialize<'e>,
    {
        let mut records = Records::new(journal)?;
        let stage = Stage::Before(records.first()?);
        let stage = follow(automaton, &mut records, stage, version, &mut ())?;
        Ok(Self { records, stage })
    }

    /// Maps the state to that of the next `version`, and replays the part that this one wrote.
    ///
    /// # Errors
    ///
    /// As for [`replay`](super::replay()).
    pub fn upgrade<A>(
        self,
        version: u32,
        automaton: &A,
        map: impl FnOnce(S) -> A::State,
    ) -> Result<VersionedReplay<'r, A::State>, ReplayError>
    where
        A: Automaton<State: Serialize + DeserializeOwned + PartialEq, Output: Serialize>,
        for<'e> A::Event<'e>: Deserialize<'e>,
    {
        let mut records = self.records;
        let stage = follow(
            automaton,
            &mut records,
            self.stage.map(map),
            version,
            &mut (),
        )?;
        Ok(VersionedReplay { records, stage })
    }

    /// How far the journal agrees. The snapshot is mapped to the last version, wherever the replay ended.
    ///
    /// # Errors
    ///
    /// If the journal goes on with a version that was not named.
    pub fn finish(self) -> Result<Replay<S>, ReplayError> {
        self.stage.finish()
    }
}

impl<S> fmt::Debug for VersionedReplay<'_, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("VersionedReplay").finish_non_exhaustive()
    }
}

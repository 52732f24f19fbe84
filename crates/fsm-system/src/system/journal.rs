//! JSON journals of a whole system.
//!
//! The members' states have lost their types, so a journal holds a world as named texts. A replay
//! starts from the system's own start, and compares those texts after each step.

use std::collections::BTreeMap;
use std::io::Read;

use fsm_core::journal::{Difference, ReplayError, replay};
use fsm_core::{Automaton, Sink};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Event, Impossible, System, World};
use crate::member::{Data, Observation};

/// A map from the name of each member and monitor, and a few more, to a `Debug` text.
impl<M: Data> Serialize for World<M> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(BTreeMap::from_iter(self.fields()))
    }
}

impl<M: Data + DeserializeOwned> System<M> {
    /// Holds the system to a journal that [`JsonJournal`](fsm_core::journal::JsonJournal) wrote of
    /// a run from its start. Gives the first difference, if there is one.
    ///
    /// # Errors
    ///
    /// If the journal cannot be read.
    pub fn replay(&self, journal: impl Read) -> Result<Option<Difference>, ReplayError> {
        Ok(replay(&Replaying(self), journal)?.difference().cloned())
    }
}

struct Replaying<'s, M>(&'s System<M>);

/// A world as a journal has it, and the world itself once a step has made it.
#[derive(Clone, Serialize, Deserialize)]
#[serde(transparent, bound = "")]
struct Stored<M> {
    fields: BTreeMap<String, String>,
    #[serde(skip)]
    world: Option<World<M>>,
}

impl<M: Data> From<World<M>> for Stored<M> {
    fn from(world: World<M>) -> Self {
        let (fields, world) = (world.fields().into_iter().collect(), Some(world));
        Self { fields, world }
    }
}

impl<M> PartialEq for Stored<M> {
    fn eq(&self, other: &Self) -> bool {
        self.fields == other.fields
    }
}

impl<M: Data> Automaton for Replaying<'_, M> {
    type State = Stored<M>;
    type Event<'e> = Event<M>;
    type Output = Observation;
    type Rejection = Impossible;

    fn initial(&self, out: &mut impl Sink<Observation>) -> Stored<M> {
        self.0.initial(out).into()
    }

    fn step(
        &self,
        stored: &mut Stored<M>,
        event: &Event<M>,
        out: &mut impl Sink<Observation>,
    ) -> Result<(), Impossible> {
        let start = || {
            Some(self.initial(&mut ()))
                .filter(|start| start == stored)?
                .world
        };
        let mut world = stored.world.clone().or_else(start).ok_or(Impossible)?;
        self.0.step(&mut world, event, out)?;
        *stored = world.into();
        Ok(())
    }

    fn is_final(&self, stored: &Stored<M>) -> bool {
        stored.world.as_ref().is_some_and(|w| self.0.is_final(w))
    }
}

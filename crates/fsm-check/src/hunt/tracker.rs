//! The only part of a hunt that knows the model's types.

use std::hash::{Hash, Hasher};
use std::mem::discriminant;

use fsm_core::support::mix;

use crate::limits::Limit;
use crate::model::cursor::{Cursor, TypedCursor};
use crate::model::{Checkable, Event, Model, Test};

/// What makes a state worth a trace.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sign {
    /// It has the fault that was asked about.
    Sought,
    /// An inspector ends every search in it.
    Halt(Limit),
    /// It rejects this offer, but is changed by it.
    Dirty(usize),
}

/// What a hunt makes of a state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Judgement {
    Sound,
    Faulty(Sign),
    /// It has no fault, but no run may go on from it.
    Barred,
}

/// A run to a faulty state.
pub(super) struct Catch {
    /// An index among the start states.
    pub start: usize,
    pub offers: Vec<u32>,
    pub sign: Sign,
}

/// A cursor that can judge its loaded state, and know an event again in another state.
pub(super) trait Tracker {
    fn cursor(&mut self) -> &mut dyn Cursor;

    /// Loads a state and judges it. It is an error if the automaton's own tables have grown too large.
    fn enter(&mut self, key: &[u64]) -> Result<Judgement, Limit>;

    /// Calls `each` with the kind of every offered event, in order: its variant, if it is an enum.
    fn kinds(&mut self, each: &mut dyn FnMut(u64));

    /// Keeps an offered event, under the next number from 0.
    fn remember(&mut self, offer: usize);

    /// Where a remembered event is among those offered now.
    fn recall(&mut self, number: usize) -> Option<usize>;

    fn forget(&mut self);
}

/// Makes a tracker for the calling thread.
pub(super) type Trackers<'t> = &'t (dyn Fn() -> Box<dyn Tracker + 't> + Sync);

pub(super) struct TypedTracker<'m, A: Checkable> {
    model: &'m Model<'m, A>,
    cursor: TypedCursor<'m, A>,
    bad: Test<'m, A::State>,
    /// Whether a deadlock is sought too.
    deadlock: bool,
    /// The bytes that the automaton may hold.
    room: usize,
    remembered: Vec<Event<A>>,
}

impl<'m, A: Checkable> TypedTracker<'m, A> {
    pub fn new(
        model: &'m Model<'m, A>,
        bad: Test<'m, A::State>,
        deadlock: bool,
        room: usize,
    ) -> Self {
        Self {
            model,
            cursor: TypedCursor::new(model),
            bad,
            deadlock,
            room,
            remembered: Vec::new(),
        }
    }
}

impl<A: Checkable<Event<'static>: PartialEq>> Tracker for TypedTracker<'_, A> {
    fn cursor(&mut self) -> &mut dyn Cursor {
        &mut self.cursor
    }

    fn enter(&mut self, key: &[u64]) -> Result<Judgement, Limit> {
        self.cursor.read(key);
        let state = &self.cursor.loaded;
        if let Some(inspector) = &self.model.inspector {
            match inspector.visit(state, &0.into(), self.room) {
                Ok(()) => {}
                Err(Limit::Memory) => return Err(Limit::Memory),
                // An endless channel only keeps a search from ending, which a hunt never does.
                Err(Limit::Backlog) => return Ok(Judgement::Barred),
                Err(limit) => return Ok(Judgement::Faulty(Sign::Halt(limit))),
            }
        }
        if (self.bad)(state) {
            return Ok(Judgement::Faulty(Sign::Sought));
        }
        if !self.deadlock || self.cursor.is_final() {
            return Ok(Judgement::Sound);
        }
        Ok(match self.model.is_stranded(state) {
            true => Judgement::Faulty(Sign::Sought),
            false => judge_deadlock(&mut self.cursor),
        })
    }

    fn kinds(&mut self, each: &mut dyn FnMut(u64)) {
        for event in &self.cursor.parts().2.events {
            let mut kind = Kind(0);
            discriminant(event).hash(&mut kind);
            each(kind.finish());
        }
    }

    fn remember(&mut self, offer: usize) {
        self.remembered.push(self.cursor.event(offer).clone());
    }

    fn recall(&mut self, number: usize) -> Option<usize> {
        let wanted = &self.remembered[number];
        (self.cursor.parts().2.events.iter()).position(|event| event == wanted)
    }

    fn forget(&mut self) {
        self.remembered.clear();
    }
}

fn judge_deadlock(cursor: &mut dyn Cursor) -> Judgement {
    for offer in 0..cursor.offers().0 {
        let effect = cursor.step(offer);
        if effect.accepted {
            return Judgement::Sound;
        }
        if effect.changed {
            return Judgement::Faulty(Sign::Dirty(offer));
        }
    }
    Judgement::Faulty(Sign::Sought)
}

/// Reads a discriminant as a number that is the same on every target.
struct Kind(u64);

impl Hasher for Kind {
    fn finish(&self) -> u64 {
        self.0
    }

    fn write(&mut self, bytes: &[u8]) {
        self.0 = bytes.iter().map(|&byte| u64::from(byte)).sum();
    }

    fn write_isize(&mut self, number: isize) {
        self.0 = number as u64;
    }
}

/// A hash of a key. States are told apart by all 64 bits, so what a hunt does is all but sure not
/// to depend on how they are packed, which for a system varies with the threads.
pub(super) fn fingerprint(key: &[u64]) -> u64 {
    key.iter().fold(0, |hash, &word| mix(hash ^ word))
}

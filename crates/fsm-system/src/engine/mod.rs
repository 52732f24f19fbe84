//! Steps a system whose state is a short vector of numbers.
//!
//! A member has few states, and few different sets of messages are ever on their way to it. Each
//! gets a number when it is first met, and each step of a member is computed once and remembered.
//! So a search runs the user's code some thousands of times, however many states it visits.
//!
//! Which value gets which number depends on the order of discovery, and so on threads. Nothing that
//! a search can see does: messages are kept in the order of their packed bits, and hashes for
//! symmetry are made from those bits too.

mod ample;
mod apply;
mod inbox;
mod layout;
mod moves;
mod numbering;
mod symmetry;
mod table;

pub(crate) use ample::{Assumptions, Links};
pub use apply::Loss;
pub(crate) use apply::{Fact, Journal, Problem};
pub(crate) use layout::{CUT_OFF, DOWN, Halt, Layout};
pub(crate) use moves::{Move, Passage};
pub(crate) use numbering::{Trigger, sender};

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError, Weak};

use crate::member::bit;
use crate::model::{Kind, Model};
use inbox::RecentChanges;
use numbering::{Numbering, Packet};
use symmetry::Renamings;
use table::Table;

pub(crate) struct Engine {
    pub model: Model,
    pub layout: Layout,
    /// Its place in `ENGINES`.
    pub serial: u32,
    /// Whether a step can be undone by a direct call that its receiver holds back.
    pub holds_calls: bool,
    pub has_replaying: bool,
    pub has_capacity: bool,
    /// The members that can move with no message. One that has timers of its own joins when a state
    /// with one is numbered, which is before any thread can hold that number.
    starters: AtomicU64,
    packets: Table<Packet>,
    /// One for each part.
    parts: Vec<Numbering>,
    recent: RecentChanges,
    renamings: Renamings,
    memory: AtomicUsize,
}

/// The engines that are alive. `Pack::unpack` gets nothing but bits, so a packed world holds its
/// engine's place here.
static ENGINES: Mutex<Vec<Weak<Engine>>> = Mutex::new(Vec::new());

impl Engine {
    pub fn new(model: Model) -> Arc<Self> {
        let has = |kind| model.channels.iter().any(|channel| channel.kind == kind);
        let options = model.options.iter().enumerate();
        let starters = options.filter(|(_, o)| o.can_crash || o.timers.len() + o.locals.len() > 0);
        let mut engine = Self {
            layout: Layout::new(&model),
            serial: 0,
            holds_calls: model.holds_calls(),
            has_replaying: has(Kind::Replaying),
            has_capacity: model.channels.iter().any(|c| c.capacity.is_some()),
            starters: AtomicU64::new(starters.map(|(member, _)| bit(member)).sum()),
            packets: Table::default(),
            parts: (0..model.parts()).map(|_| Numbering::default()).collect(),
            recent: RecentChanges::new(),
            renamings: Renamings::new(&model),
            memory: AtomicUsize::new(0),
            model,
        };
        for member in 0..engine.model.members() {
            engine.number_inbox(member, &[]);
        }

        let mut engines = ENGINES.lock().unwrap_or_else(PoisonError::into_inner);
        let free = engines.iter().position(|old| old.strong_count() == 0);
        let serial = free.unwrap_or_else(|| {
            engines.push(Weak::new());
            engines.len() - 1
        });
        engine.serial = serial as u32;
        let engine = Arc::new(engine);
        engines[serial] = Arc::downgrade(&engine);
        engine
    }

    pub fn with_serial(serial: u32) -> Arc<Self> {
        let engines = ENGINES.lock().unwrap_or_else(PoisonError::into_inner);
        let engine = engines.get(serial as usize).and_then(Weak::upgrade);
        engine.expect("a world is unpacked only while its system is alive")
    }

    /// Roughly the bytes that the tables hold.
    pub fn memory(&self) -> usize {
        self.memory.load(Ordering::Relaxed)
    }

    fn count<T>(&self, heap: usize) {
        (self.memory).fetch_add(Table::<T>::ENTRY_BYTES + heap, Ordering::Relaxed);
    }
}

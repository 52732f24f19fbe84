//! A stretch of the queue with its successors: the unit of work that threads share.

use std::any::Any;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::slice::ChunksExact;

use super::Plan;
use super::store::{Batch, Store};
use crate::graph::edges::Edges;
use crate::limits::Limit;

/// In place of a key's index: the step left the state as it was.
pub(super) const ITSELF: u32 = u32::MAX;

/// Why a block ended before its last state.
pub(super) enum Halt {
    Found,
    Limit(Limit),
    /// Kept until the search gets that far, so that running ahead changes nothing.
    Panic(Box<dyn Any + Send>),
}

/// Puts the successors of the states with these keys in a block.
pub(super) type Expand<'e> =
    &'e (dyn Fn(&Plan<'_>, ChunksExact<'_, u64>, &mut Block) -> Result<(), Halt> + Sync);

/// A block is used again and again, each time for later states.
#[derive(Default)]
#[repr(align(128))]
pub(super) struct Block {
    pub batch: Batch,
    /// For each state expanded: where its keys end, and how many steps it has.
    pub done: Vec<(u32, u32)>,
    /// With indices into the batch as targets.
    pub edges: Edges,
    pub halt: Option<Halt>,
    /// The first state that is not final and rejects an event.
    pub first_rejection: Option<usize>,
    /// The states have been expanded before, so the goal need not be tested.
    pub is_repeat: bool,
    /// The keys of the states to expand, copied so that the store can grow meanwhile.
    keys: Vec<u64>,
    width: usize,
    pub first: usize,
}

impl Block {
    pub fn assign(&mut self, store: &Store, states: Range<usize>) {
        self.first = states.start;
        self.width = store.copy_keys(states, &mut self.keys);
    }

    pub fn fill(&mut self, plan: &Plan<'_>, expand: Expand<'_>) {
        let keys = std::mem::take(&mut self.keys);
        self.batch.truncate(0);
        self.done.clear();
        self.first_rejection = None;
        self.edges.clear();
        let work = AssertUnwindSafe(|| expand(plan, keys.chunks_exact(self.width), self).err());
        self.halt = catch_unwind(work).unwrap_or_else(|panic| Some(Halt::Panic(panic)));
        self.batch
            .truncate(self.done.last().map_or(0, |&(end, _)| end as usize));
        // Edges need the number of every key, and a small store is in the cache as it is.
        if plan.edges || self.is_repeat || self.first < 1 << 12 {
            self.batch.hash_all();
        } else {
            self.batch.hash_fresh();
        }
        self.keys = keys;
    }
}

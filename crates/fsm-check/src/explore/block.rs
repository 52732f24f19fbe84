//! Expands a stretch of the queue against a store that stands still. Threads do this side by side.

use std::any::Any;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::slice::ChunksExact;

use super::Plan;
use super::store::{ABSENT, Batch, Candidates, Scratch, Store};
use crate::graph::edges::Edges;
use crate::limits::Limit;

/// States in a block: few enough that their successors' buckets stay in the cache.
pub(super) const BLOCK: usize = 128;

/// In place of a key's index: the step left the state as it was.
pub(super) const ITSELF: u32 = u32::MAX;

/// Why an expansion ended before its last state.
pub(super) enum Halt {
    Found,
    Limit(Limit),
    /// Kept until the search gets that far, so that running ahead changes nothing.
    Panic(Box<dyn Any + Send>),
}

/// Puts the successors of the states with these keys in a block.
pub(super) type Expand<'e> =
    &'e (dyn Fn(&Plan<'_>, ChunksExact<'_, u64>, &mut Block) -> Result<(), Halt> + Sync);

/// What a stretch of the queue adds to the graph.
#[derive(Default)]
#[repr(align(128))]
pub(super) struct Expansion {
    /// For each state expanded, the steps up to and with its own.
    pub steps: Vec<u64>,
    /// Each has its parent as its `source`.
    pub candidates: Candidates,
    pub edges: Edges,
    /// The edges that lead to a candidate, each with that candidate.
    pub loose_ends: Vec<(usize, u32)>,
    pub first_rejection: Option<usize>,
    pub halt: Option<Halt>,
}

impl Expansion {
    /// The steps of the first so many states.
    #[inline]
    pub fn steps_of(&self, states: usize) -> u64 {
        *self.steps.get(states.wrapping_sub(1)).unwrap_or(&0)
    }
}

/// One thread's buffers. Each use must be for later states than the last, since a successor that
/// it has met before may be dropped.
#[derive(Default)]
#[repr(align(128))]
pub(super) struct Block {
    /// The number of the first state.
    pub first: usize,
    pub batch: Batch,
    /// For each state expanded: where its successors end in the batch, and how many steps it has.
    done: Vec<(u32, u32)>,
    /// With indices into the batch as targets.
    pub edges: Edges,
    /// The first state that is not final and rejects an event.
    pub first_rejection: Option<usize>,
    /// The states have been expanded before, so the goal need not be tested.
    pub is_repeat: bool,
    keys: Batch,
    scratch: Scratch,
    parents: Vec<u32>,
}

impl Block {
    /// Replaces `out` with the expansion of `states`.
    pub fn run(
        &mut self,
        store: &Store,
        plan: &Plan<'_>,
        expand: Expand<'_>,
        states: Range<usize>,
        out: &mut Expansion,
    ) {
        out.steps.clear();
        out.candidates.clear();
        out.loose_ends.clear();
        (out.halt, self.first_rejection) = (None, None);
        std::mem::swap(&mut self.edges, &mut out.edges);
        self.edges.clear();
        let mut keys = std::mem::take(&mut self.keys);
        for first in states.clone().step_by(BLOCK) {
            self.first = first;
            store.read_all(first..states.end.min(first + BLOCK), &mut keys);
            self.batch.clear();
            self.batch.marking = store.needs_marks();
            self.done.clear();
            let work = AssertUnwindSafe(|| expand(plan, keys.keys(), self).err());
            out.halt = catch_unwind(work).unwrap_or_else(|panic| Some(Halt::Panic(panic)));
            self.look_up(store, plan.edges, out);
            if out.halt.is_some() {
                break;
            }
        }
        (self.keys, out.first_rejection) = (keys, self.first_rejection);
        std::mem::swap(&mut self.edges, &mut out.edges);
    }

    /// Ends the state that is being expanded, which has so many steps.
    #[inline]
    pub fn end_state(&mut self, keep_edges: bool, steps: u32) {
        if keep_edges {
            self.edges.end_state();
        }
        self.done.push((self.batch.len() as u32, steps));
    }

    fn look_up(&mut self, store: &Store, keep_edges: bool, out: &mut Expansion) {
        let (batch, earlier) = (&mut self.batch, out.candidates.list.len());
        batch.truncate(self.done.last().map_or(0, |&(end, _)| end as usize));
        // Edges need the number of every key, and a small store is in the cache as it is.
        if keep_edges || self.is_repeat || self.first < 1 << 12 {
            batch.hash_all();
        } else {
            batch.hash_fresh();
        }
        store.look_up(batch, &mut self.scratch, &mut out.candidates);

        // The state that a key of the batch comes from is the count of those that end before it.
        self.parents.clear();
        self.parents.resize(batch.len() + 1, 0);
        self.done
            .iter()
            .for_each(|&(end, _)| self.parents[end as usize] += 1);
        self.parents
            .iter_mut()
            .fold(self.first as u32, |before, count| {
                *count += before;
                *count
            });
        for candidate in &mut out.candidates.list[earlier..] {
            candidate.source = self.parents[candidate.source as usize];
        }

        let (mut steps, mut candidate) = (out.steps_of(out.steps.len()), earlier as u32);
        for (state, &(_, own)) in (self.first as u32..).zip(&self.done) {
            let edges = steps as usize..steps as usize + own as usize;
            for edge in if keep_edges { edges } else { 0..0 } {
                let target = match self.edges.target(edge) as u32 {
                    ITSELF => state,
                    key => batch.ids[key as usize],
                };
                self.edges.set_target(edge, target);
                if target == ABSENT {
                    out.loose_ends.push((edge, candidate));
                    candidate += 1;
                }
            }
            steps += u64::from(own);
            out.steps.push(steps);
        }
    }
}

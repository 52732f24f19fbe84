//! Hands out the queue in blocks, and merges their results.
//! Nothing here depends on the automaton's type.

use fsm_core::support::mix;

use super::Plan;
use super::block::{Block, Expand, Halt, ITSELF};
use super::state_graph::{End, StateGraph};
use super::store::{AHEAD, Batch, Store};
use crate::graph::edges::Edges;
use crate::limits::Limit;
use crate::model::AnyModel;
use crate::model::canonical::Canonicalizer;

/// States in a block, on one thread: few enough that their buckets stay in the cache.
const SMALL_BLOCK: usize = 128;
/// States in a block, at most, when threads share the work.
#[cfg(feature = "parallel")]
const LARGE_BLOCK: usize = 2048;
const REPORT_EVERY: usize = 1 << 13;
/// How many states are expanded again at the end.
const REPEATED: u64 = 32;

pub(super) struct Search<'s> {
    graph: StateGraph,
    plan: &'s Plan<'s>,
    expand: Expand<'s>,
    /// How many states had been expanded at the last report of progress.
    reported: usize,
}

impl Search<'_> {
    pub fn run(model: &dyn AnyModel, plan: Plan<'_>, expand: Expand<'_>) -> StateGraph {
        let graph = StateGraph {
            store: Store::new(plan.limits.max_states),
            edges: Edges::default(),
            starts: Vec::new(),
            reduction: None,
            expanded: 0,
            transitions: 0,
            first_rejection: None,
            end: End::Complete,
            marks: 0,
        };
        let mut search = Search {
            graph,
            plan: &plan,
            expand,
            reported: 0,
        };
        let end = search
            .add_starts(model)
            .and_then(|()| search.drain_queue())
            .and_then(|()| search.repeat_sample());
        plan.limits.control.report(&search.graph.progress());
        let graph = search.graph;
        StateGraph {
            reduction: plan.reduction,
            end: end.err().unwrap_or(End::Complete),
            ..graph
        }
    }

    fn add_starts(&mut self, model: &dyn AnyModel) -> Result<(), End> {
        let (mut batch, mut cursor) = (Batch::default(), model.cursor());
        let mut canonicalizer = self.plan.reduction.as_ref().map(Canonicalizer::new);
        for start in &self.plan.starts {
            cursor.load(start);
            if let Some(canonicalizer) = &mut canonicalizer {
                canonicalizer.sort(&mut *cursor);
            }
            batch.push(|words| cursor.pack_into(words));
        }
        batch.hash_all();
        for (&key, start) in batch.missing.iter().zip(&self.plan.starts) {
            let id = self
                .graph
                .store
                .insert(&batch, key, None, self.plan.limits.max_memory);
            self.graph
                .starts
                .push((start.clone(), id.map_err(End::Limit)?));
        }
        Ok(())
    }

    fn drain_queue(&mut self) -> Result<(), End> {
        let mut block = Block::default();
        while self.graph.expanded < self.graph.len() {
            let first = self.graph.expanded;
            #[cfg(feature = "parallel")]
            if self.is_wide(first) && rayon::current_num_threads() > 1 {
                self.run_wide()?;
                continue;
            }
            block.assign(
                &self.graph.store,
                first..self.graph.len().min(first + SMALL_BLOCK),
            );
            block.fill(self.plan, self.expand);
            self.graph.store.look_up(&mut block.batch);
            self.merge(&mut block)?;
            self.report();
        }
        Ok(())
    }

    /// Expands some states again. A successor that is new shows that the model is not
    /// deterministic, and that the search was not complete.
    fn repeat_sample(&self) -> Result<(), End> {
        let (store, mut block) = (&self.graph.store, Block::default());
        block.is_repeat = true;
        for draw in 0..REPEATED {
            let id = (mix(draw) % store.len() as u64) as usize;
            block.assign(store, id..id + 1);
            block.fill(self.plan, self.expand);
            let mut successors = (0..block.batch.len()).map(|index| block.batch.key(index));
            match block.halt.take() {
                None if successors.all(|key| store.index_of(key).is_some()) => {}
                Some(Halt::Panic(panic)) => std::panic::resume_unwind(panic),
                Some(Halt::Limit(limit @ (Limit::Time | Limit::Cancelled))) => {
                    return Err(End::Limit(limit));
                }
                _ => return Err(End::Limit(Limit::Nondeterminism)),
            }
        }
        Ok(())
    }

    #[cfg(feature = "parallel")]
    fn is_wide(&self, head: usize) -> bool {
        self.graph.store.len() - head >= 4 * SMALL_BLOCK
    }

    /// Runs on all threads while the queue is long. One merges a round while the others expand the
    /// next; then all look up its keys, while the store stands still.
    #[cfg(feature = "parallel")]
    fn run_wide(&mut self) -> Result<(), End> {
        use rayon::prelude::*;
        let (plan, expand) = (self.plan, self.expand);
        let fill = |block: &mut Block| block.fill(plan, expand);
        let most = 4 * rayon::current_num_threads();
        let blocks = || Vec::from_iter(std::iter::repeat_with(Block::default).take(most));
        let (mut ready, mut next) = (blocks(), blocks());
        let (mut head, mut filled) = (self.graph.expanded, 0);
        while filled > 0 || self.is_wide(head) {
            let waiting = if self.is_wide(head) {
                self.graph.store.len() - head
            } else {
                0
            };
            let size = waiting.div_ceil(most).clamp(SMALL_BLOCK, LARGE_BLOCK);
            let assigned = &mut next[..waiting.div_ceil(size).min(most)];
            for block in &mut *assigned {
                let end = self.graph.store.len().min(head + size);
                block.assign(&self.graph.store, std::mem::replace(&mut head, end)..end);
            }
            let merge = || ready[..filled].iter_mut().try_for_each(|b| self.merge(b));
            let expand = || assigned.par_iter_mut().with_max_len(1).for_each(fill);
            rayon::join(merge, expand).0?;
            let store = &self.graph.store;
            assigned
                .par_iter_mut()
                .for_each(|block| store.look_up(&mut block.batch));
            filled = assigned.len();
            std::mem::swap(&mut ready, &mut next);
            self.report();
        }
        Ok(())
    }

    fn report(&mut self) {
        if self.graph.expanded - self.reported >= REPORT_EVERY {
            self.reported = self.graph.expanded;
            self.plan.limits.control.report(&self.graph.progress());
        }
    }

    /// Adds a block's states and edges.
    fn merge(&mut self, block: &mut Block) -> Result<(), End> {
        self.graph.first_rejection = self.graph.first_rejection.or(block.first_rejection);
        let (batch, mut done) = (&mut block.batch, 0);
        (0..AHEAD).for_each(|next| self.graph.store.prefetch_insert(batch, next));
        for (index, &(end, steps)) in block.done.iter().enumerate() {
            let state = self.graph.expanded;
            let room = self
                .plan
                .limits
                .max_memory
                .saturating_sub(self.graph.edges.memory());
            if self.graph.store.memory() > room {
                return Err(End::Limit(Limit::Memory));
            }
            while let Some(&key) = batch.missing.get(done).filter(|k| k.index < end as usize) {
                self.graph.store.prefetch_insert(batch, done + AHEAD);
                let id = self.graph.store.insert(batch, key, Some(state), room);
                batch.ids[key.index] = id.map_err(End::Limit)?;
                done += 1;
            }
            if self.plan.edges {
                self.graph
                    .edges
                    .append(&block.edges, index, |key| match key {
                        ITSELF => state as u32,
                        key => batch.ids[key as usize],
                    });
            }
            self.graph.expanded += 1;
            self.graph.transitions += u64::from(steps);
        }
        match block.halt.take() {
            None => Ok(()),
            Some(Halt::Found) => Err(End::Found(self.graph.expanded)),
            Some(Halt::Limit(limit)) => Err(End::Limit(limit)),
            Some(Halt::Panic(panic)) => std::panic::resume_unwind(panic),
        }
    }
}

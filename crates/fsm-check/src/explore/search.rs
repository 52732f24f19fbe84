//! Hands out the queue, and merges the expansions in its order. Nothing here depends on the
//! automaton's type.

use fsm_core::support::mix;

use super::Plan;
use super::block::{BLOCK, Block, Expand, Expansion, Halt};
#[cfg(feature = "parallel")]
use super::round::Rounds;
use super::state_graph::{End, StateGraph};
use super::store::{Batch, Candidates, Scratch, Store};
use crate::graph::edges::Edges;
use crate::limits::Limit;
use crate::model::AnyModel;
use crate::model::canonical::Canonicalizer;
use crate::model::pack::with_fresh_hashers;

const REPORT_EVERY: usize = 1 << 13;
/// How many states are expanded again at the end.
const REPEATED: u64 = 32;
/// The same where states hold hash tables, whose order may be the same again by chance.
const REPEATED_WITH_TABLES: u64 = 2048;
/// When just so many states are expanded, the store may start to share parts.
const REVIEWS: [usize; 3] = [1 << 15, 1 << 18, 1 << 21];

pub(super) struct Search<'s> {
    pub graph: StateGraph,
    pub plan: &'s Plan<'s>,
    pub expand: Expand<'s>,
    /// How many states had been expanded at the last report of progress.
    reported: usize,
    /// The first edge that has a weight. From there on, edges take twice the memory.
    first_weighted: Option<u64>,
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
            first_weighted: None,
        };
        let end = search
            .add_starts(model)
            .and_then(|()| search.drain_queue(model))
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
            batch.push(|words, marks| cursor.pack_into(words, marks));
        }
        batch.hash_all();
        let (store, mut all) = (&mut self.graph.store, Candidates::default());
        store.look_up(&mut batch, &mut Scratch::default(), &mut all);
        for (index, start) in self.plan.starts.iter().enumerate() {
            let id = store.add::<false>(&all, index, None, self.plan.limits.max_memory);
            self.graph
                .starts
                .push((start.clone(), id.map_err(End::Limit)?));
        }
        Ok(())
    }

    fn drain_queue(&mut self, model: &dyn AnyModel) -> Result<(), End> {
        let (mut block, mut expansion, mut ids) =
            (Block::default(), Expansion::default(), Vec::new());
        #[cfg(feature = "parallel")]
        let mut rounds = Rounds::default();
        while self.graph.expanded < self.graph.len() {
            let first = self.graph.expanded;
            if first - self.reported >= REPORT_EVERY {
                self.reported = first;
                self.plan.limits.control.report(&self.graph.progress());
            }
            if REVIEWS.contains(&first) {
                self.graph.store.consider_sharing(&mut *model.cursor());
            }
            let review = REVIEWS.into_iter().find(|&review| review > first);
            let end = self.graph.len().min(review.unwrap_or(usize::MAX));
            #[cfg(feature = "parallel")]
            if end - first >= 4 * BLOCK && rayon::current_num_threads() > 1 {
                rounds.run(self, first..end)?;
                continue;
            }
            let states = first..end.min(first + BLOCK);
            block.run(
                &self.graph.store,
                self.plan,
                self.expand,
                states,
                &mut expansion,
            );
            let all = 0..expansion.candidates.list.len() as u32;
            let merged = self.merge::<false>(&mut expansion, all, &mut ids);
            if self.plan.edges {
                for &(edge, candidate) in &expansion.loose_ends {
                    expansion.edges.set_target(edge, ids[candidate as usize]);
                }
                self.graph
                    .edges
                    .extend(&expansion.edges, self.graph.expanded - first);
            }
            merged?;
        }
        Ok(())
    }

    /// Numbers some `candidates` in `ids`, and counts the states as expanded, up to where the
    /// search ends. The edges are left to the caller. See [`Store::add`] for `ARE_NEW`.
    ///
    /// No check here depends on where an expansion begins or ends, and so none on the threads.
    pub fn merge<const ARE_NEW: bool>(
        &mut self,
        expansion: &mut Expansion,
        candidates: impl Iterator<Item = u32>,
        ids: &mut Vec<u32>,
    ) -> Result<(), End> {
        let (graph, max_memory) = (&mut self.graph, self.plan.limits.max_memory);
        let (first, transitions) = (graph.expanded, graph.transitions);
        let weighted = || Some(transitions + expansion.edges.first_weighted()? as u64);
        self.first_weighted = self.first_weighted.or_else(weighted);
        let edge_memory = |states: usize| match self.plan.edges {
            false => 0,
            true => {
                let edges = transitions + expansion.steps_of(states);
                let weighted = self.first_weighted.is_some_and(|first| first < edges);
                Edges::memory_for(first + states, edges as usize, weighted)
            }
        };

        let (mut states, mut limit) = (expansion.steps.len(), None);
        while states > 0 && edge_memory(states) > max_memory {
            (states, limit) = (states - 1, Some(Limit::Memory));
        }
        ids.resize(expansion.candidates.list.len(), 0);
        for index in candidates.map(|index| index as usize) {
            let parent = expansion.candidates.list[index].source as usize;
            if parent >= first + states {
                break;
            }
            let room = max_memory.saturating_sub(edge_memory(parent - first));
            match graph
                .store
                .add::<ARE_NEW>(&expansion.candidates, index, Some(parent), room)
            {
                Ok(id) => ids[index] = id,
                Err(reached) => (states, limit) = (parent - first, Some(reached)),
            }
        }

        graph.expanded += states;
        graph.transitions += expansion.steps_of(states);
        let rejection = expansion
            .first_rejection
            .filter(|&state| state < graph.expanded);
        graph.first_rejection = graph.first_rejection.or(rejection);
        match limit.map(Halt::Limit).or_else(|| expansion.halt.take()) {
            None => Ok(()),
            Some(Halt::Found) => Err(End::Found(graph.expanded)),
            Some(Halt::Limit(limit)) => Err(End::Limit(limit)),
            Some(Halt::Panic(panic)) => std::panic::resume_unwind(panic),
        }
    }

    /// Expands some states again, with their hash tables in other orders. A successor that is new
    /// shows that the model is not deterministic, and that the search was not complete.
    fn repeat_sample(&self) -> Result<(), End> {
        let (store, mut block, mut again) =
            (&self.graph.store, Block::default(), Expansion::default());
        block.is_repeat = true;
        let mut has_tables = false;
        for draw in 0..REPEATED_WITH_TABLES {
            if draw == REPEATED && !has_tables {
                break;
            }
            let id = (mix(draw) % store.len() as u64) as usize;
            has_tables |= with_fresh_hashers(|| {
                block.run(store, self.plan, self.expand, id..id + 1, &mut again)
            });
            match again.halt.take() {
                None if again.candidates.list.is_empty() => {}
                Some(Halt::Panic(panic)) => std::panic::resume_unwind(panic),
                Some(Halt::Limit(limit)) if limit.stop_reason().is_some() => {
                    return Err(End::Limit(limit));
                }
                _ => return Err(End::Limit(Limit::Nondeterminism)),
            }
        }
        Ok(())
    }
}

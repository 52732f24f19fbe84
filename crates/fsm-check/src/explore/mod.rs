//! The breadth-first search, which turns a model into a [`StateGraph`].
//!
//! Blocks of the queue are expanded side by side, but new states are added in the order of the
//! queue. So states get the numbers that a plain search would give them, and every limit falls on
//! the same state, on any number of threads.

mod block;
mod expand;
#[cfg(feature = "parallel")]
mod round;
mod search;
pub(crate) mod state_graph;
mod store;
pub(crate) mod walk;

use std::sync::OnceLock;
use std::sync::atomic::AtomicU64;

use fsm_core::support::StopCondition;

use crate::limits::Limits;
use crate::model::pack::Key;
use crate::model::symmetry::Reduction;
use crate::model::{AnyModel, Checkable, Model, Test};
use expand::expand;
use search::Search;
use state_graph::{End, Sample, StateGraph};

/// Where a search starts, what it keeps, and how far it may go.
#[derive(Clone)]
pub(crate) struct Plan<'p> {
    pub starts: Vec<Key>,
    pub reduction: Option<Reduction>,
    pub limits: &'p Limits<'p>,
    pub stop: StopCondition<'p>,
    /// Keep the edges.
    pub edges: bool,
    /// End at the first deadlock.
    pub deadlock: bool,
    /// Where to leave a sample of the states found.
    pub sample: Option<&'p OnceLock<Sample>>,
}

impl<'p> Plan<'p> {
    /// A search of all states, with no edges, that begins now.
    pub fn new(model: &dyn AnyModel, limits: &'p Limits<'p>) -> Self {
        Self {
            starts: model.start_keys(),
            reduction: model.reduction(None),
            limits,
            stop: limits.control.start(),
            edges: false,
            deadlock: false,
            sample: None,
        }
    }

    pub fn with_edges(self) -> Self {
        Self {
            edges: true,
            ..self
        }
    }
}

/// What a search does at the states that pass a test.
pub(crate) enum Boundary<'b, S> {
    None,
    /// It ends at the first.
    Goal(Test<'b, S>),
    /// It stores them, but does not go on from them.
    Absorbing(Test<'b, S>),
}

/// Only [`expand`] is compiled for each automaton; the rest calls it once for each block.
pub(crate) fn search<A: Checkable>(
    model: &Model<'_, A>,
    plan: Plan<'_>,
    boundary: Boundary<'_, A::State>,
) -> StateGraph {
    let (marks, sample) = (AtomicU64::new(0), plan.sample);
    let mut graph = Search::run(model, plan, &|plan, keys, block| {
        expand(model, plan, &boundary, &marks, keys, block)
    });
    if let Some(sample) = sample {
        sample.get_or_init(|| graph.sample());
    }
    // Threads run ahead, so the marks of a search that ended early would depend on them.
    if graph.end == End::Complete {
        graph.marks = marks.into_inner();
    }
    graph
}

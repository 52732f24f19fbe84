//! What a search leaves behind. It borrows nothing, and holds states as packed keys.

use std::ops::Range;

use super::store::Store;
use crate::graph::edges::Edges;
use crate::limits::{Limit, Progress};
use crate::model::AnyModel;
use crate::model::canonical::Canonicalizer;
use crate::model::pack::Key;
use crate::model::symmetry::Reduction;

/// Why a search ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum End {
    Complete,
    Found(usize),
    Limit(Limit),
}

/// The states that a search found, numbered in breadth-first order.
pub(crate) struct StateGraph {
    pub(super) store: Store,
    /// Empty, unless the plan asked for them.
    pub edges: Edges,
    /// The start states as they were given, each with the number of its canonical form.
    pub starts: Vec<(Key, u32)>,
    pub reduction: Option<Reduction>,
    /// The states below this number have had their events tried.
    pub expanded: usize,
    pub transitions: u64,
    /// A nearest state that is not final and rejects an offered event.
    pub first_rejection: Option<usize>,
    /// At a dirty rejection, the state at fault is the first that is not expanded.
    pub end: End,
    /// An inspector's marks over all states, if the search is complete.
    pub marks: u64,
}

/// Up to 512 states, evenly spread, and the one that was sought.
#[derive(Default)]
pub(crate) struct Sample {
    pub keys: Vec<Key>,
    /// For each, whether its events [were tried](StateGraph::was_stepped).
    pub stepped: Vec<bool>,
}

impl StateGraph {
    #[inline]
    pub fn len(&self) -> usize {
        self.store.len()
    }

    /// The numbers of the start states.
    pub fn roots(&self) -> Range<usize> {
        0..self.store.roots()
    }

    /// The state from which `id` was first reached.
    pub fn parent(&self, id: usize) -> Option<usize> {
        self.store.parent(id)
    }

    /// The steps of a shortest run to a state.
    pub fn depth(&self, id: usize) -> u64 {
        std::iter::successors(self.parent(id), |&id| self.parent(id)).count() as u64
    }

    /// The key of a state, read through `buffer`. It may have more or fewer zeros at its end than
    /// when it was packed.
    pub fn key<'b>(&self, id: usize, buffer: &'b mut Vec<u64>) -> &'b [u64] {
        self.store.read(id, buffer)
    }

    /// The number of a state, or of its canonical form.
    pub fn index_of(&self, model: &dyn AnyModel, mut key: Key) -> Option<usize> {
        let mut marks = Vec::new();
        if self.reduction.is_some() || self.store.needs_marks() {
            let mut cursor = model.cursor();
            cursor.load(&key);
            if let Some(reduction) = &self.reduction {
                Canonicalizer::new(reduction).sort(&mut *cursor);
            }
            key.clear();
            let last = cursor.pack_into(&mut key, Some(&mut marks));
            key.push(last);
        }
        self.store.index_of(&key, &marks)
    }

    /// Whether the events of a state were tried. Those of a goal must not be.
    pub fn was_stepped(&self, id: usize) -> bool {
        id < self.expanded && (self.edges.memory() == 0 || !self.edges.of(id).is_empty())
    }

    pub(super) fn sample(&self) -> Sample {
        let sought = match self.end {
            End::Found(id) => Some(id),
            _ => None,
        };
        let ids = (0..self.expanded)
            .step_by(self.expanded / 512 + 1)
            .chain(sought);
        let entry = |id| (self.key(id, &mut Vec::new()).to_vec(), self.was_stepped(id));
        let (keys, stepped) = ids.map(entry).unzip();
        Sample { keys, stepped }
    }

    pub fn limit(&self) -> Option<Limit> {
        match self.end {
            End::Limit(limit) => Some(limit),
            _ => None,
        }
    }

    /// The state at which an inspector ended the search, if one did.
    pub fn halted_at(&self) -> Option<usize> {
        let is_halt =
            |limit: &Limit| matches!(limit, Limit::Fault | Limit::Backlog | Limit::Asymmetry);
        self.limit().filter(is_halt).map(|_| self.expanded)
    }

    /// The fault of the model that ended the search, if one did.
    pub fn broken_rule(&self) -> Option<Limit> {
        self.limit().filter(|limit| limit.stop_reason().is_none())
    }

    pub fn memory(&self) -> usize {
        self.store.memory() + self.edges.memory()
    }

    pub fn progress(&self) -> Progress {
        Progress {
            states: self.len(),
            expanded: self.expanded,
            transitions: self.transitions,
            memory: self.memory(),
            marks: self.marks,
        }
    }
}

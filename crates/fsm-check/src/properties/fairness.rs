//! A model's fairness classes, as constraints on the cycles of its state graph.
//!
//! Neither classes nor permutations are stored with the edges: few edges lie on cycles, and those
//! are worked out again.

use crate::explore::state_graph::StateGraph;
use crate::graph::fairness::{Class, Enabled, Fairness};
use crate::model::canonical::Canonicalizer;
use crate::model::cursor::{Cursor, UNREPEATABLE};
use crate::model::{AnyModel, Family};

pub(crate) struct StateFairness<'f> {
    graph: &'f StateGraph,
    families: &'f [Family],
    cursor: Box<dyn Cursor + 'f>,
    /// Only if some class depends on who is who.
    canonicalizer: Option<Canonicalizer<'f>>,
    loaded: Option<usize>,
    key: Vec<u64>,
    classes: Vec<Class>,
}

impl<'f> StateFairness<'f> {
    pub fn new(model: &'f dyn AnyModel, graph: &'f StateGraph) -> Self {
        let personal = model.families().iter().any(|family| family.personal);
        Self {
            graph,
            families: model.families(),
            cursor: model.cursor(),
            canonicalizer: graph
                .reduction
                .as_ref()
                .filter(|_| personal)
                .map(Canonicalizer::new),
            loaded: None,
            key: Vec::new(),
            classes: Vec::new(),
        }
    }

    fn load(&mut self, state: usize) {
        if self.loaded.replace(state) != Some(state) {
            self.cursor.load(self.graph.key(state, &mut self.key));
        }
    }
}

impl Fairness for StateFairness<'_> {
    fn strong(&self) -> Vec<bool> {
        self.families.iter().map(|family| family.strong).collect()
    }

    fn enabled(&mut self, state: usize, enabled: &mut Vec<Enabled>) {
        self.load(state);
        for edge in self.graph.edges.of(state) {
            self.cursor
                .append_classes(self.graph.edges.offer(edge), &mut self.classes);
            enabled.extend(self.classes.drain(..).map(|class| (class, Some(edge))));
        }
    }

    fn participants(&self) -> usize {
        let reduction = self
            .canonicalizer
            .as_ref()
            .and(self.graph.reduction.as_ref());
        reduction.map_or(0, |reduction| reduction.participants)
    }

    fn first_twins(&mut self, state: usize) -> &[usize] {
        self.load(state);
        self.canonicalizer.as_mut().map_or(&[], |canonicalizer| {
            canonicalizer.find_twins(&mut *self.cursor);
            &canonicalizer.first_twin
        })
    }

    fn permute(&mut self, state: usize, edge: usize, labels: &mut [usize]) {
        self.load(state);
        if let Some(canonicalizer) = &mut self.canonicalizer {
            let effect = self.cursor.step(self.graph.edges.offer(edge));
            assert!(effect.accepted, "{UNREPEATABLE}");
            if effect.changed {
                canonicalizer.sort_with(&mut *self.cursor, labels);
            }
        }
    }
}

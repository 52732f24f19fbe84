//! What makes a cycle of a graph fair.

use std::collections::{BTreeMap, BTreeSet};

/// A set of edges that must get a turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Class {
    pub family: usize,
    /// Whose it is, if its family has a class for each participant; otherwise [`NOBODY`].
    pub participant: usize,
}

pub(crate) const NOBODY: usize = usize::MAX;

impl Class {
    /// The like class of the participant `names[participant]`.
    pub fn renamed(self, names: &[usize]) -> Self {
        let participant = *names.get(self.participant).unwrap_or(&self.participant);
        Self {
            participant,
            ..self
        }
    }
}

/// A class that a node enables, and an edge of the node that takes it, if the graph has one.
pub(crate) type Enabled = (Class, Option<usize>);

/// The fairness constraints of a graph.
///
/// A cycle is fair if it takes each weak class that all its nodes enable, and each strong class
/// that any of them enables. So a Büchi acceptance set is a weak class that every node enables,
/// and that the accepting edges take.
///
/// The provided methods are for a quotient by symmetry, whose edges permute the participants.
pub(crate) trait Fairness {
    /// For each family of classes, whether it is strong.
    fn strong(&self) -> Vec<bool>;

    /// Appends the classes that `node` enables, each once for every edge that takes it.
    fn enabled(&mut self, node: usize, classes: &mut Vec<Enabled>);

    /// How many participants the edges permute: 0 if no class depends on who is who.
    fn participants(&self) -> usize {
        0
    }

    /// For each participant, the least one with whom it can trade places and leave `node` as it is.
    fn first_twins(&mut self, _node: usize) -> &[usize] {
        &[]
    }

    /// Moves the entries of `labels` as `edge` of `node` moves the participants.
    fn permute(&mut self, _node: usize, _edge: usize, _labels: &mut [usize]) {}
}

/// What a path has enabled and taken, and so what it still owes if it is to repeat for ever.
#[derive(Default)]
pub(crate) struct Obligations {
    nodes: usize,
    /// In how many of the nodes each class is enabled.
    enabled: BTreeMap<Class, usize>,
    pub taken: BTreeSet<Class>,
}

impl Obligations {
    pub fn visit(&mut self, enabled: BTreeSet<Class>) {
        for class in enabled {
            *self.enabled.entry(class).or_default() += 1;
        }
        self.nodes += 1;
    }

    /// The first class to which the path is unfair.
    pub fn owed(&self, strong: &[bool]) -> Option<Class> {
        let owed = self.enabled.iter().find(|&(class, &count)| {
            !self.taken.contains(class) && (strong[class.family] || count == self.nodes)
        });
        owed.map(|(&class, _)| class)
    }
}

//! Finds a strongly connected set of nodes that has a fair cycle (Emerson and Lei).
//!
//! No cycle of a component is fairer to a weak class than the one through all its edges. A strong
//! class that is enabled and never taken rules out only the nodes that enable it, so the remaining
//! nodes are split into components and checked again.

use fsm_core::support::{Meter, StopCondition};
use hashbrown::HashMap;

use super::edges::Edges;
use super::fairness::{Class, Enabled, Fairness};
use super::node_set::NodeSet;
use super::orbits::ParticipantOrbits;
use super::scc::try_strongly_connected;
use crate::limits::Limit;

/// A strongly connected set of nodes with a fair cycle.
pub(crate) struct FairComponent {
    /// The one of them that comes first in the region that was searched.
    pub entry: u32,
    pub nodes: Vec<u32>,
}

enum Cycles {
    Fair,
    Unfair,
    /// A fair cycle, if there is one, keeps to these nodes.
    Within(Vec<u32>),
}

/// Whose a class is, throughout a component.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holder {
    Fixed(usize),
    Orbit(usize),
}

#[derive(Default)]
struct Tally {
    /// In how many nodes, or seats of an orbit, the class is enabled.
    enabled: usize,
    taken: bool,
}

/// An edge that stays in the component.
pub(super) struct InnerEdge {
    pub edge: usize,
    /// The index of its target in the component.
    pub to: usize,
    /// The place from which each participant comes.
    pub origins: Vec<usize>,
}

/// The search for fair cycles in one graph. Private methods name a node by its index in the
/// current component.
pub(crate) struct FairCycles<'g> {
    pub(super) edges: &'g Edges,
    pub(super) fairness: &'g mut dyn Fairness,
    pub(super) strong: Vec<bool>,
    pub(super) component: NodeSet,
    pub(super) orbits: ParticipantOrbits,
    meter: Meter<'g>,
    /// The bytes that the orbits may take.
    room: usize,
    tallies: HashMap<(usize, Holder), Tally>,
    enabled: Vec<Enabled>,
}

impl<'g> FairCycles<'g> {
    /// A generous count of the working memory for each node, the caller's region included.
    pub const BYTES_A_NODE: usize = 40;

    pub fn new(
        edges: &'g Edges,
        nodes: usize,
        fairness: &'g mut dyn Fairness,
        stop: StopCondition<'g>,
        room: usize,
    ) -> Self {
        let mut orbits = ParticipantOrbits::default();
        orbits.width = fairness.participants();
        Self {
            edges,
            strong: fairness.strong(),
            fairness,
            component: NodeSet::new(nodes),
            orbits,
            meter: Meter::new(stop, 64),
            room,
            tallies: HashMap::new(),
            enabled: Vec::new(),
        }
    }

    /// Among the fair components within `region`, the one with the earliest node in its order, if
    /// that node's index is below `before`.
    pub fn find(
        &mut self,
        region: &NodeSet,
        mut before: usize,
    ) -> Result<Option<FairComponent>, Limit> {
        let (edges, mut best) = (self.edges, None);
        let (mut part, mut parts) = (NodeSet::new(region.universe()), Vec::new());
        let (mut set, mut nodes) = (region, Vec::new());
        loop {
            let successors = |index: u32| {
                let targets = edges.targets(set.nodes()[index as usize] as usize);
                targets.filter_map(move |node| Some(set.index(node as usize)? as u32))
            };
            let len = set.nodes().len();
            try_strongly_connected(len, 0..len as u32, successors, |indices| {
                if indices.len() == 1 && successors(indices[0]).all(|next| next != indices[0]) {
                    return Ok(());
                }
                nodes.clear();
                nodes.extend(indices.iter().map(|&index| set.nodes()[index as usize]));
                let ranks = nodes.iter().filter_map(|&node| region.index(node as usize));
                let Some(rank) = ranks.min().filter(|&rank| rank < before) else {
                    return Ok(());
                };
                self.select(&nodes)?;
                match self.check()? {
                    Cycles::Fair => {
                        let (entry, nodes) = (region.nodes()[rank], nodes.clone());
                        (before, best) = (rank, Some(FairComponent { entry, nodes }));
                    }
                    Cycles::Unfair => {}
                    Cycles::Within(rest) => parts.push(rest),
                }
                Ok(())
            })?;
            let Some(next) = parts.pop() else {
                return Ok(best);
            };
            part.refill(&next);
            set = &part;
        }
    }

    /// Makes `nodes` the current component, and finds its orbits.
    pub(super) fn select(&mut self, nodes: &[u32]) -> Result<(), Limit> {
        self.component.refill(nodes);
        if self.orbits.width == 0 {
            return Ok(());
        }
        let places = nodes.len().saturating_mul(self.orbits.width);
        if places > (self.room / ParticipantOrbits::BYTES_A_PLACE).min(u32::MAX as usize) {
            return Err(Limit::Memory);
        }
        self.orbits.clear();
        for at in 0..nodes.len() {
            let node = self.node(at)?;
            self.orbits.add_state(self.fairness.first_twins(node));
        }
        for at in 0..nodes.len() {
            for inner in self.inner_edges(at)? {
                self.orbits.add_edge(at, inner.to, &inner.origins);
            }
        }
        Ok(())
    }

    fn check(&mut self) -> Result<Cycles, Limit> {
        let len = self.component.nodes().len();
        if self.strong.is_empty() {
            return Ok(Cycles::Fair);
        }
        self.tallies.clear();
        // Clearing costs its capacity, and most components are small.
        self.tallies.shrink_to(256);
        for at in 0..len {
            let mut last = None;
            for index in 0..self.enabled(at)?.len() {
                let (class, edge) = self.enabled[index];
                let seat = Some((class.family, self.orbits.first_twin(at, class.participant)));
                let stays = edge.is_some_and(|edge| self.stays(edge));
                let key = self.holder(at, class);
                let tally = self.tallies.entry(key).or_default();
                tally.enabled += usize::from(std::mem::replace(&mut last, seat) != seat);
                tally.taken |= stays;
            }
        }

        let mut starves = false;
        for (&(family, holder), tally) in self.tallies.iter().filter(|(_, tally)| !tally.taken) {
            let everywhere = match holder {
                Holder::Fixed(_) => len,
                Holder::Orbit(orbit) => self.orbits.seats(orbit),
            };
            if tally.enabled == everywhere {
                return Ok(Cycles::Unfair);
            }
            starves |= self.strong[family];
        }
        if !starves {
            return Ok(Cycles::Fair);
        }

        let mut rest = Vec::new();
        for at in 0..len {
            let harmless = (0..self.enabled(at)?.len()).all(|index| {
                let key = self.holder(at, self.enabled[index].0);
                !self.strong[key.0] || self.tallies[&key].taken
            });
            if harmless {
                rest.push(self.component.nodes()[at]);
            }
        }
        Ok(Cycles::Within(rest))
    }

    fn holder(&mut self, at: usize, class: Class) -> (usize, Holder) {
        let holder = match class.participant {
            place if place < self.orbits.width => Holder::Orbit(self.orbits.orbit(at, place)),
            participant => Holder::Fixed(participant),
        };
        (class.family, holder)
    }

    /// Every visit to a node comes through here, so this is where the clock is polled.
    pub(super) fn node(&self, at: usize) -> Result<usize, Limit> {
        self.meter.spend(1).map_err(Limit::interrupted)?;
        Ok(self.component.nodes()[at] as usize)
    }

    pub(super) fn stays(&self, edge: usize) -> bool {
        self.component.index(self.edges.target(edge)).is_some()
    }

    /// The classes that a node enables, with those of twins side by side.
    pub(super) fn enabled(&mut self, at: usize) -> Result<&[Enabled], Limit> {
        let node = self.node(at)?;
        self.enabled.clear();
        self.fairness.enabled(node, &mut self.enabled);
        let seat = |class: Class| self.orbits.first_twin(at, class.participant);
        self.enabled
            .sort_unstable_by_key(|&(class, edge)| (class.family, seat(class), edge));
        Ok(&self.enabled)
    }

    pub(super) fn inner_edges(&mut self, at: usize) -> Result<Vec<InnerEdge>, Limit> {
        let node = self.node(at)?;
        let inner = |edge| {
            let to = self.component.index(self.edges.target(edge))?;
            let mut origins: Vec<usize> = (0..self.orbits.width).collect();
            self.fairness.permute(node, edge, &mut origins);
            Some(InnerEdge { edge, to, origins })
        };
        Ok(self.edges.of(node).filter_map(inner).collect())
    }
}

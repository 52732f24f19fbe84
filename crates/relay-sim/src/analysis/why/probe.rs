//! One region of a running circuit, solved once for any number of questions.

use crate::compile::BlockId;
use crate::engine::Simulation;
use crate::model::{Element, NetId, PartId, PartKind, Wiring};

/// An element, and whether current passes it from its first net to its second.
pub(super) type Hop = (Element, bool);

#[derive(Clone, Copy, Debug)]
pub(super) struct Branch {
    pub element: Element,
    /// NaN in a region that has a fault.
    pub volts: f64,
    /// Whether it can carry current: an open contact and a blocking diode cannot.
    pub conducts: bool,
}

#[derive(Debug)]
pub(crate) struct Probe<'r, 'c> {
    pub(super) run: &'r Simulation<'c>,
    /// In the order of their elements.
    pub(super) branches: Vec<Branch>,
    /// The nets of each supply, from where its current leaves. One of AC is listed both ways round.
    pub(super) sources: Vec<[NetId; 2]>,
    /// Sorted.
    nets: Vec<NetId>,
    /// For each of `nets`, the branches on it, and whether it is their first.
    leaving: Vec<Vec<(usize, bool)>>,
}

impl<'r, 'c> Probe<'r, 'c> {
    /// With no region, it can tell only of parts without nets.
    pub fn new(run: &'r Simulation<'c>, region: Option<BlockId>) -> Self {
        let layout = run.circuit().layout();
        let elements = region.map_or(&[][..], |region| &layout.details[region.index()].elements);
        let solved = region.and_then(|region| run.branches_of(region));
        let unsolved = || {
            elements
                .iter()
                .map(|&element| (element, f64::NAN, false))
                .collect()
        };
        let branches =
            (solved.unwrap_or_else(unsolved).into_iter()).map(|(element, volts, conducts)| {
                Branch {
                    element,
                    volts,
                    conducts,
                }
            });
        Self::of(run, branches.collect())
    }

    /// With only these of its elements, at the same voltages.
    #[cfg(feature = "draw")]
    pub(super) fn narrowed(&self, elements: impl Iterator<Item = Element>) -> Self {
        Self::of(
            self.run,
            elements
                .filter_map(|element| self.branch(element))
                .collect(),
        )
    }

    fn of(run: &'r Simulation<'c>, mut branches: Vec<Branch>) -> Self {
        let wiring = run.circuit().wiring();
        branches.sort_unstable_by_key(|branch| branch.element);
        branches.dedup_by_key(|branch| branch.element);
        let mut nets: Vec<NetId> = branches
            .iter()
            .flat_map(|branch| wiring.ends(branch.element))
            .collect();
        nets.sort_unstable();
        nets.dedup();
        let (mut leaving, mut sources) = (vec![Vec::new(); nets.len()], Vec::new());
        for (index, branch) in branches.iter().enumerate() {
            let [a, b] = wiring.ends(branch.element);
            for (net, is_first) in [(a, true), (b, false)] {
                leaving[nets.partition_point(|&other| other < net)].push((index, is_first));
            }
            let owner = &wiring.parts[wiring.owner(branch.element).index()];
            if owner.kind == PartKind::Supply {
                sources.push([a, b]);
                sources.extend(owner.spec.half_period().map(|_| [b, a]));
            }
        }
        Self {
            run,
            branches,
            sources,
            nets,
            leaving,
        }
    }

    pub(super) fn wiring(&self) -> &'c Wiring {
        self.run.circuit().wiring()
    }

    pub(super) fn net_count(&self) -> usize {
        self.nets.len()
    }

    /// A net's place among those of the region.
    pub(super) fn number(&self, net: NetId) -> usize {
        self.nets.partition_point(|&other| other < net)
    }

    /// The branches on a net, each with whether one that leaves the net by it passes it forwards.
    pub(super) fn leaving(&self, net: NetId) -> impl Iterator<Item = (Branch, bool)> {
        let leaving = self.leaving[self.number(net)].iter();
        leaving.map(|&(index, forward)| (self.branches[index], forward))
    }

    /// The net that a hop leaves, and the one that it reaches.
    pub(super) fn along(&self, (element, forward): Hop) -> [NetId; 2] {
        let [a, b] = self.wiring().ends(element);
        if forward { [a, b] } else { [b, a] }
    }

    /// As [`Simulation::volts`], for a part of the region or one without nets.
    pub fn volts(&self, part: PartId) -> f64 {
        match self.branch(Element::Part(part)) {
            Some(branch) if self.wiring().kind(part) != PartKind::Supply => branch.volts,
            _ => self.run.volts(part),
        }
    }

    fn branch(&self, element: Element) -> Option<Branch> {
        let found = (self.branches).binary_search_by_key(&element, |branch| branch.element);
        Some(self.branches[found.ok()?])
    }
}

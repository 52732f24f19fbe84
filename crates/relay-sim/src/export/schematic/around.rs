//! Picks the circuits of some parts out of a whole.

use hashbrown::HashSet;
use itertools::Itertools;

use super::branch::{Branch, End};
use super::graph::{LEFT, RIGHT};
use crate::analysis::{biconnected_components, shortest_paths};
use crate::model::{NetId, PartId, PartKind, Wiring};
use crate::solver::Clusters;

/// The branches by which current reaches the loads among `parts` and returns, and the supplies on their
/// rails. Any other part stands for the loads that it works. A net that has lost an end gets a label.
pub(super) fn around(wiring: &Wiring, all: &[Branch], parts: &[PartId]) -> Vec<Branch> {
    let is_supply =
        |branch: &Branch| (branch.part()).is_some_and(|part| wiring.kind(part) == PartKind::Supply);
    let is_asked = asked(wiring, all, parts);
    let (loads, links) = (0..all.len())
        .filter(|&at| !is_supply(&all[at]))
        .partition(|&at| all[at].load(wiring).is_some());
    let node = |end| match end {
        End::Left(_) => LEFT,
        End::Right(_) => RIGHT,
        End::Wired(net) => 2 + net.index(),
    };
    let mut picker = Picker {
        ends: all.iter().map(|branch| branch.ends.map(node)).collect(),
        nodes: 2 + wiring.nets.len(),
        loads,
        links,
        is_kept: vec![false; all.len()],
        is_asked,
    };
    let is_shunt = |at: usize| {
        let kind = all[at].part().map(|part| wiring.kind(part));
        matches!(kind, Some(PartKind::Capacitor | PartKind::Diode))
    };
    let links = picker.links_in_series(&is_shunt);
    picker.keep_ways(&links);
    picker.keep_shunts();
    picker.keep_strays();

    let with = |kept| {
        (all.iter().zip(&picker.is_kept)).filter_map(move |(b, &is)| (is == kept).then_some(b))
    };
    let nets = |branch: &Branch| branch.ends.map(End::net);
    let touched: HashSet<NetId> = with(true).flat_map(nets).collect();
    let supplies = with(false)
        .filter(|branch| is_supply(branch) && nets(branch).iter().all(|net| touched.contains(net)));
    let shared = with(false)
        .flat_map(Branch::wired_nets)
        .filter(|net| touched.contains(net));
    let labels = shared.sorted_unstable().dedup().map(Branch::label);
    with(true).chain(supplies).copied().chain(labels).collect()
}

/// For each branch, whether it is one of `parts`, or a contact of one that has no symbol of its own.
fn asked(wiring: &Wiring, all: &[Branch], parts: &[PartId]) -> Vec<bool> {
    let has_symbol = |part: PartId| wiring.parts[part.index()].nets.is_some();
    let mut is_asked = vec![false; wiring.parts.len()];
    for &part in parts {
        let members = wiring.parts[part.index()].members.iter().copied();
        for member in members
            .filter(|&member| has_symbol(member) == has_symbol(part))
            .chain([part])
        {
            is_asked[member.index()] = true;
        }
    }
    let is_target = |branch: &Branch| {
        let owner = branch.element.map(|element| wiring.owner(element));
        owner.is_some_and(|owner| {
            is_asked[owner.index()] && has_symbol(owner) == branch.part().is_some()
        })
    };
    all.iter().map(is_target).collect()
}

/// The branches by their numbers, between nodes. All left rails are one node, and so are all right ones.
struct Picker {
    ends: Vec<[usize; 2]>,
    nodes: usize,
    loads: Vec<usize>,
    /// The contacts, fuses, resistors, capacitors and diodes.
    links: Vec<usize>,
    is_asked: Vec<bool>,
    is_kept: Vec<bool>,
}

/// What can lead to one rail without touching the other.
struct Side {
    rail: usize,
    branches: Vec<usize>,
    /// For each node, whether it has a way to the rail, and whether one such way passes what is asked.
    reaches: Vec<bool>,
    is_worked: Vec<bool>,
}

impl Picker {
    /// Keeps the ways of the loads that are asked for or worked. A way passes other loads only where
    /// there is none without: first those that have no way by themselves either, and then any.
    fn keep_ways(&mut self, links: &[usize]) {
        let mut pending = self.loads.clone();
        // For the second round: a return does not go back over the feed, nor a feed over the return.
        let mut halves = [Vec::new(), Vec::new()];
        for round in 0..3 {
            let sides = [LEFT, RIGHT].map(|rail| match round {
                0 => self.side(rail, links.to_vec()),
                1 => self.side(rail, [&halves[rail][..], &pending].concat()),
                _ => self.side(rail, [&self.links[..], &self.loads].concat()),
            });
            if round == 0 {
                let reaches = |side: usize, at: usize| {
                    self.ends[at].iter().any(|&node| sides[side].reaches[node])
                };
                let half = |keeps: &dyn Fn(usize) -> bool| {
                    Vec::from_iter(links.iter().copied().filter(|&at| keeps(at)))
                };
                halves = [
                    half(&|at| reaches(LEFT, at) || !reaches(RIGHT, at)),
                    half(&|at| !reaches(LEFT, at)),
                ];
            }
            let mut starts = [Vec::new(), Vec::new()];
            pending.retain(|&load| {
                let [a, b] = self.ends[load];
                let mut ways = vec![[a, b], [b, a]];
                ways.retain(|&[from, to]| sides[LEFT].reaches[from] && sides[RIGHT].reaches[to]);
                if ways.is_empty() && round == 2 {
                    ways = vec![[a, b], [b, a]];
                }
                let ends = || {
                    ways.iter()
                        .flat_map(|&way| [LEFT, RIGHT].into_iter().zip(way))
                };
                if self.is_asked[load] || ends().any(|(side, node)| sides[side].is_worked[node]) {
                    self.is_kept[load] = true;
                    ends().for_each(|(side, node)| starts[side].push(node));
                }
                ways.is_empty()
            });
            for (side, starts) in sides.iter().zip(starts) {
                self.keep_paths(side, &starts);
            }
        }
    }

    /// The links, but for the shunts right across a load. To ask for one of those is to ask for its load.
    fn links_in_series(&mut self, is_shunt: &dyn Fn(usize) -> bool) -> Vec<usize> {
        let span = |at: usize| (self.ends[at].iter().copied().sorted()).collect_vec();
        let loads = self.loads.iter().map(|&at| (span(at), at)).into_group_map();
        let (across, series): (Vec<_>, Vec<_>) = self
            .links
            .iter()
            .partition(|&&at| is_shunt(at) && loads.contains_key(&span(at)));
        let asked = across
            .into_iter()
            .filter(|&at| self.is_asked[at])
            .map(span)
            .unique();
        for load in asked.flat_map(|span| loads[&span].clone()).collect_vec() {
            self.is_asked[load] = true;
        }
        series
    }

    fn side(&self, rail: usize, mut branches: Vec<usize>) -> Side {
        let other = LEFT + RIGHT - rail;
        branches.retain(|&at| !self.ends[at].contains(&other));
        let edges: Vec<_> = branches.iter().map(|&at| self.ends[at]).collect();
        // The paths from a node to the rail all pass the same biconnected components, and all of each.
        let [mut whole, mut without] = [(); 2].map(|()| Clusters::new(self.nodes));
        for component in biconnected_components(self.nodes, &edges) {
            let is_link = |at| self.links.binary_search(&at).is_ok();
            let is_asked = (component.iter())
                .any(|&edge| self.is_asked[branches[edge]] && is_link(branches[edge]));
            for [a, b] in component
                .into_iter()
                .map(|edge| edges[edge].map(|node| node as u32))
            {
                whole.join(a, b, 0.0);
                if !is_asked {
                    without.join(a, b, 0.0);
                }
            }
        }
        let [reaches, is_clear] = [whole, without].map(|clusters| {
            let root = clusters.root(rail as u32);
            Vec::from_iter((0..self.nodes as u32).map(|node| clusters.root(node) == root))
        });
        let is_worked = reaches
            .iter()
            .zip(is_clear)
            .map(|(&reaches, is_clear)| reaches && !is_clear);
        Side {
            rail,
            branches,
            is_worked: is_worked.collect(),
            reaches,
        }
    }

    /// Keeps every simple path from one of `starts` to the rail: an edge back closes each to a cycle.
    fn keep_paths(&mut self, side: &Side, starts: &[usize]) {
        let edges = side.branches.iter().map(|&at| self.ends[at]);
        let edges: Vec<_> = edges
            .chain(starts.iter().map(|&node| [node, side.rail]))
            .collect();
        for component in biconnected_components(self.nodes, &edges) {
            if component.iter().any(|&edge| edge >= side.branches.len()) {
                let branches = component.iter().filter_map(|&edge| side.branches.get(edge));
                branches.for_each(|&at| self.is_kept[at] = true);
            }
        }
    }

    /// Keeps what lies across a kept load, such as its capacitor, unless it is as near to another load.
    fn keep_shunts(&mut self) {
        let (kept, others): (Vec<_>, Vec<_>) = self.loads.iter().partition(|&&at| self.is_kept[at]);
        let [near, far] = [&kept, &others].map(|loads| self.distances(loads));
        let branches = [&self.links[..], &kept].concat();
        let edges = branches
            .iter()
            .map(|&at| self.ends[at].map(|node| node.max(RIGHT)));
        for component in biconnected_components(self.nodes, &Vec::from_iter(edges)) {
            if component.iter().any(|&edge| edge >= self.links.len()) {
                for at in component.into_iter().map(|edge| branches[edge]) {
                    let [near, far] = [&near, &far]
                        .map(|all| self.ends[at].map(|node| all[node]).into_iter().min());
                    self.is_kept[at] |= near == Some(0) || near < far;
                }
            }
        }
    }

    /// For each node but the rails, the fewest links between it and one of `loads`.
    fn distances(&self, loads: &[usize]) -> Vec<usize> {
        let mut onward = vec![Vec::new(); self.nodes];
        for [a, b] in self
            .links
            .iter()
            .map(|&at| self.ends[at])
            .filter(|[a, b]| *a.min(b) > RIGHT)
        {
            onward[a].push(b);
            onward[b].push(a);
        }
        // No link is left on the left rail, so the search can start there.
        onward[LEFT] = loads
            .iter()
            .flat_map(|&at| self.ends[at])
            .filter(|&node| node > RIGHT)
            .collect();
        let paths = shortest_paths(
            self.nodes,
            (0, LEFT),
            |node| node,
            |so_far: usize, node, offer| {
                onward[node]
                    .iter()
                    .for_each(|&next| offer(so_far + 1, next));
            },
        );
        let distance = |path: Option<(usize, usize)>| path?.0.checked_sub(1);
        paths
            .into_iter()
            .map(|path| distance(path).unwrap_or(usize::MAX))
            .collect()
    }

    /// Keeps what is asked for and works no load, with its ways to the rails.
    fn keep_strays(&mut self) {
        let strays = (0..self.ends.len()).filter(|&at| self.is_asked[at] && !self.is_kept[at]);
        let strays: Vec<usize> = strays.collect();
        let starts: Vec<usize> = strays.iter().flat_map(|&at| self.ends[at]).collect();
        strays.into_iter().for_each(|at| self.is_kept[at] = true);
        for rail in [LEFT, RIGHT] {
            self.keep_paths(&self.side(rail, self.links.clone()), &starts);
        }
    }
}

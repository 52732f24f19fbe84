//! Cuts a circuit into blocks that cannot feel each other.
//!
//! A *rail* is a net that supplies tie to the reference net, so nothing can move its potential.
//! What remains connected when the rails are taken out is a block. Each block gets its own copy of
//! the supplies that lead to the rails it touches.
//!
//! A master switch would make one block of all that it feeds. So a large block may have a *gate*:
//! contacts that, while they are closed, make its busiest net a rail too. It is then cut again,
//! and the engine solves the pieces while the gate is closed and the whole while it is open.

use std::collections::VecDeque;

use hashbrown::HashMap;

use crate::model::{Element, NetId, PartKind, Wiring};
use crate::solver::{Clusters, DEEPEST_RAIL};

/// Smaller blocks are solved or looked up faster than a gate would save.
const SMALLEST_GATED: usize = 48;
const FEWEST_ON_HUB: usize = 12;
const LONGEST_GATE: usize = 4;
const DEEPEST_GATE: usize = 6;

#[derive(Debug)]
pub(super) struct Piece {
    /// Sorted, with the copied supplies and gate contacts.
    pub elements: Vec<Element>,
    pub reference: NetId,
    pub parent: Option<usize>,
    /// Indices of contacts; empty if the piece is not cut further.
    pub gate: Vec<u32>,
    pub children: std::ops::Range<usize>,
}

#[derive(Clone, Copy, Debug)]
enum Tie {
    Free,
    Reference,
    /// Tied by an element to a net that is nearer the reference.
    Rail(Element, NetId),
}

struct Cutter<'w> {
    wiring: &'w Wiring,
    ties: Vec<Tie>,
    pieces: Vec<Piece>,
}

/// The pieces without a parent come first.
pub(super) fn cut(wiring: &Wiring) -> Vec<Piece> {
    let mut cutter = Cutter {
        wiring,
        ties: vec![Tie::Free; wiring.nets.len()],
        pieces: Vec::new(),
    };
    cutter.tie_supplies();
    let all: Vec<Element> = wiring.elements().collect();
    cutter.add_pieces(&all, None);
    let mut level = 0..cutter.pieces.len();
    for _ in 0..DEEPEST_GATE {
        for piece in level.clone() {
            cutter.cut_behind_gate(piece);
        }
        level = level.end..cutter.pieces.len();
    }
    cutter.pieces
}

impl Cutter<'_> {
    /// Each connected circuit gets one reference: the busiest net of its busiest group of supplies.
    fn tie_supplies(&mut self) {
        let wiring = self.wiring;
        let nets = wiring.nets.len();
        let (mut circuits, mut groups) = (Clusters::new(nets), Clusters::new(nets));
        let mut degrees = vec![0usize; nets];
        let mut supplies: HashMap<NetId, Vec<(Element, NetId)>> = HashMap::new();
        for element in wiring.elements() {
            let [a, b] = wiring.ends(element);
            circuits.join(a.0, b.0, 0.0);
            degrees[a.index()] += 1;
            degrees[b.index()] += 1;
            if matches!(element, Element::Part(part) if wiring.parts[part.index()].kind == PartKind::Supply)
            {
                groups.join(a.0, b.0, 0.0);
                supplies.entry(a).or_default().push((element, b));
                supplies.entry(b).or_default().push((element, a));
            }
        }
        let mut group_degrees = vec![0; nets];
        for net in supplies.keys() {
            group_degrees[groups.root(net.0) as usize] += degrees[net.index()];
        }
        let mut best = HashMap::new();
        for &net in supplies.keys() {
            let rank = (
                group_degrees[groups.root(net.0) as usize],
                degrees[net.index()],
                net,
            );
            let leader = best.entry(circuits.root(net.0)).or_insert(rank);
            *leader = rank.max(*leader);
        }
        for (_, _, reference) in best.into_values() {
            self.ties[reference.index()] = Tie::Reference;
            let mut open = VecDeque::from([(reference, 0)]);
            while let Some((net, depth)) = open.pop_front() {
                for &(supply, next) in &supplies[&net] {
                    if depth < DEEPEST_RAIL && self.is_free(next) {
                        self.ties[next.index()] = Tie::Rail(supply, net);
                        open.push_back((next, depth + 1));
                    }
                }
            }
        }
    }

    fn is_free(&self, net: NetId) -> bool {
        matches!(self.ties[net.index()], Tie::Free)
    }

    fn add_pieces(&mut self, elements: &[Element], parent: Option<usize>) {
        let wiring = self.wiring;
        let mut clusters = Clusters::new(elements.len());
        let mut first_on_net = HashMap::new();
        for (index, &element) in elements.iter().enumerate() {
            for net in wiring
                .ends(element)
                .into_iter()
                .filter(|&net| self.is_free(net))
            {
                clusters.join(
                    *first_on_net.entry(net).or_insert(index as u32),
                    index as u32,
                    0.0,
                );
            }
        }
        let numbered = clusters.number();
        let mut groups = vec![Vec::new(); numbered.count];
        for (&element, &group) in elements.iter().zip(&numbered.cluster) {
            let is_tie =
                |net: NetId| matches!(self.ties[net.index()], Tie::Rail(tie, _) if tie == element);
            if !wiring.ends(element).into_iter().any(is_tie) {
                groups[group as usize].push(element);
            }
        }
        for mut elements in groups.into_iter().filter(|group| !group.is_empty()) {
            let mut reference = wiring.ends(elements[0])[0];
            for index in 0..elements.len() {
                for mut net in wiring.ends(elements[index]) {
                    while let Tie::Rail(tie, nearer) = self.ties[net.index()] {
                        elements.push(tie);
                        net = nearer;
                    }
                    if !self.is_free(net) {
                        reference = net;
                    }
                }
            }
            elements.sort_unstable();
            elements.dedup();
            self.pieces.push(Piece {
                elements,
                reference,
                parent,
                gate: Vec::new(),
                children: 0..0,
            });
        }
    }

    /// A free net belongs to one piece of a level, so the ties that this adds disturb no other.
    fn cut_behind_gate(&mut self, piece: usize) {
        if self.pieces[piece].elements.len() < SMALLEST_GATED {
            return;
        }
        let elements = self.pieces[piece].elements.clone();
        let Some(gate) = self.find_gate(&elements) else {
            return;
        };
        for &(net, contact, nearer) in &gate {
            self.ties[net.index()] = Tie::Rail(Element::Contact(contact), nearer);
        }
        let first = self.pieces.len();
        self.add_pieces(&elements, Some(piece));
        self.pieces[piece].gate = gate.into_iter().map(|(_, contact, _)| contact).collect();
        self.pieces[piece].children = first..self.pieces.len();
    }

    /// The shortest chain of contacts from a rail to the busiest net that has a short one.
    fn find_gate(&self, elements: &[Element]) -> Option<Vec<(NetId, u32, NetId)>> {
        let mut degrees: HashMap<NetId, usize> = HashMap::new();
        let mut contacts = Vec::new();
        for &element in elements {
            let [a, b] = self.wiring.ends(element);
            *degrees.entry(a).or_default() += 1;
            *degrees.entry(b).or_default() += 1;
            if let Element::Contact(contact) = element {
                contacts.extend([(contact, a, b), (contact, b, a)]);
            }
        }
        // A contact worked by hand is the likeliest to stay closed.
        contacts.sort_by_key(|&(contact, ..)| {
            let part = self.wiring.contacts[contact as usize].part;
            !(self.wiring.kind(part).is_manual() || self.wiring.is_selectable(part))
        });
        let mut reached: HashMap<NetId, (u32, NetId, usize)> = HashMap::new();
        for length in 1..=LONGEST_GATE {
            for &(contact, from, to) in &contacts {
                let behind = reached
                    .get(&from)
                    .map_or(!self.is_free(from), |way| way.2 < length);
                if behind && self.is_free(to) {
                    reached.entry(to).or_insert((contact, from, length));
                }
            }
        }
        let hub = reached
            .keys()
            .copied()
            .max_by_key(|net| (degrees[net], *net))?;
        let way = std::iter::successors(Some(hub), |net| Some(reached.get(net)?.1));
        let gate = way.map_while(|net| {
            reached
                .get(&net)
                .map(|&(contact, nearer, _)| (net, contact, nearer))
        });
        (degrees[&hub] >= FEWEST_ON_HUB).then(|| gate.collect())
    }
}

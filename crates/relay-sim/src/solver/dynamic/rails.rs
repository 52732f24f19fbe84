//! Which nodes of a block are held at a rail, kept up to date as contacts move.
//!
//! The held nodes form a forest whose roots are the rails. A contact that closes grows a tree. One
//! that opens orphans a subtree, whose nodes find another parent or are let go. So the cost follows
//! the number of nodes that change.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use crate::solver::{Law, Shape};

/// Each block and each piece gets a copy of the supplies that lead to its rails. So the far nodes of
/// a longer chain of supplies do not count as rails.
pub(crate) const DEEPEST_RAIL: u32 = 16;

#[derive(Clone, Copy, Debug)]
struct Hold {
    rail: u32,
    /// The branch to its parent.
    branch: u32,
    /// When it came to be held. A parent's is lower, which rules out loops.
    order: u64,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Rail {
    /// The supply that ties it to a rail nearer node 0, and that rail.
    pub tie: Option<(u32, u32)>,
    /// Its potential, unless that alternates.
    pub volts: Option<f64>,
}

/// The *half-edge* `2 × branch + side` is that end of that branch.
#[derive(Clone, Debug)]
pub(super) struct Rails {
    /// For each node that supplies alone tie to node 0.
    pub rails: Vec<Option<Rail>>,
    holds: Vec<Option<Hold>>,
    held_so_far: u64,
    /// The lowest and the highest rail, if no node can get outside them. A diode from the highest
    /// must then hold its cathode there, and one into the lowest its anode.
    extremes: Option<[u32; 2]>,
    /// The half-edges, by node. Those of a node's open contacts come after its others.
    half_edges: Vec<u32>,
    /// For each node, the places of its half-edges that are not open.
    closed: Vec<Range<u32>>,
    /// The place of each half-edge.
    places: Vec<u32>,
}

impl Rails {
    /// Takes each capacitor's voltage. All contacts start open, and only the rails are held.
    pub fn new(shape: &Shape, charges: &[f64]) -> Self {
        let node_of = |half: u32| shape.branches[half as usize / 2].ends[half as usize % 2];
        let is_contact = |half: u32| (half as usize / 2) < shape.contacts().end;
        let mut half_edges: Vec<u32> = (0..2 * shape.branches.len() as u32).collect();
        half_edges.sort_by_key(|&half| (node_of(half), is_contact(half)));
        let (mut closed, mut places) = (vec![0..0; shape.nodes], vec![0; half_edges.len()]);
        for (place, &half) in half_edges.iter().enumerate().rev() {
            let (range, place) = (&mut closed[node_of(half) as usize], place as u32);
            places[half as usize] = place;
            range.start = place;
            range.end = if is_contact(half) {
                place
            } else {
                range.end.max(place + 1)
            };
        }
        let mut this = Self {
            rails: vec![None; shape.nodes],
            holds: vec![None; shape.nodes],
            held_so_far: 0,
            extremes: None,
            half_edges,
            closed,
            places,
        };
        this.find_rails(shape);
        this.extremes = this.find_extremes(shape, charges);
        this
    }

    fn find_rails(&mut self, shape: &Shape) {
        self.rails[0] = Some(Rail {
            tie: None,
            volts: Some(0.0),
        });
        let mut open = vec![(0, 0, Some(0.0))];
        while let Some((rail, depth, potential)) = open.pop() {
            self.holds[rail as usize] = Some(Hold {
                rail,
                branch: u32::MAX,
                order: 0,
            });
            for (branch, next) in self.around(shape, rail).collect::<Vec<_>>() {
                let supply = shape.branches[branch as usize];
                if let Law::Supply { volts, clock } = supply.law
                    && depth < DEEPEST_RAIL
                    && self.rails[next as usize].is_none()
                {
                    let rise = if supply.ends[0] == next {
                        volts
                    } else {
                        -volts
                    };
                    let volts = potential
                        .filter(|_| clock.is_none())
                        .map(|volts| volts + rise);
                    self.rails[next as usize] = Some(Rail {
                        tie: Some((branch, rail)),
                        volts,
                    });
                    open.push((next, depth + 1, volts));
                }
            }
        }
    }

    /// The maximum principle keeps all nodes between the rails, unless something can pump charge:
    /// AC, a supply that floats, or a capacitor that has no plate on a rail or is overcharged.
    fn find_extremes(&self, shape: &Shape, charges: &[f64]) -> Option<[u32; 2]> {
        let volts = |node: u32| self.rails[node as usize]?.volts;
        let (mut lowest, mut highest) = ((0.0, 0), (0.0, 0));
        for supply in &shape.branches[shape.contacts().end..shape.diodes().start] {
            for node in supply.ends {
                let rail = (volts(node)?, node);
                if rail.0 < lowest.0 {
                    lowest = rail;
                } else if rail.0 > highest.0 {
                    highest = rail;
                }
            }
        }
        let range = lowest.0 - shape.volts_tolerance()..=highest.0 + shape.volts_tolerance();
        let mut capacitors = shape.branches[shape.capacitors()].iter().zip(charges);
        capacitors
            .all(|(capacitor, charge)| match capacitor.ends.map(volts) {
                [Some(_), Some(_)] => true,
                [Some(first), None] => range.contains(&(first - charge)),
                [None, Some(second)] => range.contains(&(second + charge)),
                [None, None] => false,
            })
            .then_some([lowest.1, highest.1])
    }

    /// The rail at which the node is held.
    pub fn rail(&self, node: u32) -> Option<u32> {
        self.holds[node as usize].map(|hold| hold.rail)
    }

    /// The node's branches but for open contacts, each with its other end.
    pub fn around(&self, shape: &Shape, node: u32) -> impl Iterator<Item = (u32, u32)> {
        let Range { start, end } = self.closed[node as usize];
        let halves = self.half_edges[start as usize..end as usize].iter();
        halves.map(|&half| {
            (
                half / 2,
                shape.branches[half as usize / 2].ends[1 - half as usize % 2],
            )
        })
    }

    /// Whether the branch is anything but an open contact.
    pub fn is_closed(&self, shape: &Shape, branch: u32) -> bool {
        let node = shape.branches[branch as usize].ends[0];
        self.closed[node as usize].contains(&self.places[2 * branch as usize])
    }

    /// Whether the branch, if closed, holds its other end at `rail` when the end `from` is there.
    fn passes(&self, shape: &Shape, branch: u32, from: u32, rail: u32) -> bool {
        let branch = &shape.branches[branch as usize];
        match branch.law {
            Law::Contact { .. } => true,
            Law::Diode => self.extremes.is_some_and(|[lowest, highest]| {
                rail == if from == branch.ends[0] {
                    highest
                } else {
                    lowest
                }
            }),
            _ => false,
        }
    }

    /// Opens a closed contact or closes an open one. [`update`](Self::update) must follow.
    pub fn toggle(&mut self, shape: &Shape, contact: u32) {
        let closes = !self.is_closed(shape, contact);
        for (half, node) in (2 * contact..).zip(shape.branches[contact as usize].ends) {
            let end = &mut self.closed[node as usize].end;
            let (from, to) = (
                self.places[half as usize],
                if closes { *end } else { *end - 1 },
            );
            *end = to + u32::from(closes);
            self.places
                .swap(half as usize, self.half_edges[to as usize] as usize);
            self.half_edges.swap(from as usize, to as usize);
        }
    }

    /// Mends the forest after `branches` have opened or closed. Gives the nodes whose rail has
    /// changed, and adds the steps taken to `steps`.
    pub fn update(&mut self, shape: &Shape, branches: &[u32], steps: &mut usize) -> Vec<u32> {
        let ends = |&branch: &u32| {
            shape.branches[branch as usize]
                .ends
                .map(|node| (branch, node))
        };
        let orphan = |holds: &[Option<Hold>], (branch, node): (u32, u32)| {
            let hold = holds[node as usize].filter(|hold| hold.branch == branch)?;
            Some(Reverse((hold.order, node)))
        };
        let mut orphans: BinaryHeap<_> = branches
            .iter()
            .flat_map(ends)
            .filter_map(|end| orphan(&self.holds, end))
            .collect();
        // Each node that was let go, with its rail. Taking the oldest orphan first means that a
        // parent which it finds is safe.
        let mut freed = Vec::new();
        while let Some(Reverse((order, node))) = orphans.pop() {
            let Some(hold) = self.holds[node as usize].take() else {
                continue;
            };
            let parent = self.around(shape, node).find(|&(branch, other)| {
                *steps += 1;
                self.holds[other as usize]
                    .is_some_and(|other| other.rail == hold.rail && other.order < order)
                    && self.passes(shape, branch, other, hold.rail)
            });
            if let Some((branch, _)) = parent {
                self.holds[node as usize] = Some(Hold { branch, ..hold });
            } else {
                freed.push((node, hold.rail));
                orphans.extend(
                    self.around(shape, node)
                        .filter_map(|end| orphan(&self.holds, end)),
                );
            }
        }

        let mut open: Vec<u32> = branches
            .iter()
            .copied()
            .filter(|&branch| self.is_closed(shape, branch))
            .collect();
        for &(node, _) in &freed {
            open.extend(self.around(shape, node).map(|end| end.0));
        }
        let mut changed = Vec::new();
        let mut done = 0;
        while let Some(&branch) = open.get(done) {
            done += 1;
            let [a, b] = shape.branches[branch as usize].ends;
            let (from, to, rail) = match [self.rail(a), self.rail(b)] {
                [Some(rail), None] => (a, b, rail),
                [None, Some(rail)] => (b, a, rail),
                _ => continue,
            };
            if self.passes(shape, branch, from, rail) {
                self.held_so_far += 1;
                self.holds[to as usize] = Some(Hold {
                    rail,
                    branch,
                    order: self.held_so_far,
                });
                open.extend(self.around(shape, to).map(|end| end.0));
                changed.push(to);
            }
        }
        *steps += done;
        // A node that was let go and is held at its old rail again has not changed.
        freed.sort_unstable();
        changed.retain(|node| freed.binary_search_by_key(node, |freed| freed.0).is_err());
        changed.extend(
            freed
                .iter()
                .filter(|&&(node, rail)| self.rail(node) != Some(rail))
                .map(|freed| freed.0),
        );
        changed
    }
}

//! The things that a schematic shows between two nets, and the networks that they form.

use hashbrown::HashMap;

use crate::model::{Element, NetId, PartId, PartKind, Wiring};
use crate::solver::Clusters;

/// How one end of a branch reaches its net.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum End {
    /// By a wire, to the other such ends of its network.
    Wired(NetId),
    /// From the left: by the rail if that is this net, and else by a label.
    Left(NetId),
    /// Likewise to the right.
    Right(NetId),
}

impl End {
    pub fn net(self) -> NetId {
        let (Self::Wired(net) | Self::Left(net) | Self::Right(net)) = self;
        net
    }

    pub fn wired(self) -> Option<NetId> {
        matches!(self, Self::Wired(_)).then(|| self.net())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Branch {
    /// `None` for the wire that leads from a net to its own label.
    pub element: Option<Element>,
    /// In the netlist's order.
    pub ends: [End; 2],
}

impl Branch {
    pub fn label(net: NetId) -> Self {
        Self {
            element: None,
            ends: [End::Wired(net), End::Right(net)],
        }
    }

    pub fn wired_nets(&self) -> impl Iterator<Item = NetId> + use<> {
        self.ends.into_iter().filter_map(End::wired)
    }

    /// The part, unless this is a contact or a label.
    pub fn part(&self) -> Option<PartId> {
        match self.element? {
            Element::Part(part) => Some(part),
            Element::Contact(_) => None,
        }
    }

    /// The coil, lamp or motor that this is.
    pub fn load(&self, wiring: &Wiring) -> Option<PartId> {
        self.part().filter(|&part| is_load(wiring, part))
    }
}

pub(super) fn is_load(wiring: &Wiring, part: PartId) -> bool {
    wiring.parts[part.index()].spec.coil().is_some() && wiring.kind(part) != PartKind::Fuse
}

/// Every symbol of the circuit. The plus of a supply is on the left and its minus on the right.
pub(super) fn branches(wiring: &Wiring) -> Vec<Branch> {
    let mut ends: Vec<End> = (0..wiring.nets.len() as u32)
        .map(|net| End::Wired(NetId(net)))
        .collect();
    let supplies = || {
        let supplies = (wiring.parts.iter()).filter(|part| part.kind == PartKind::Supply);
        supplies.filter_map(|part| part.nets)
    };
    // The middle of a split supply is both, and counts as a return.
    supplies().for_each(|[plus, _]| ends[plus.index()] = End::Left(plus));
    supplies().for_each(|[_, minus]| ends[minus.index()] = End::Right(minus));

    let branch = |element| {
        let nets = match element {
            Element::Contact(index) if wiring.is_fuse_link(index) => return None,
            Element::Contact(_) => wiring.ends(element),
            Element::Part(part) => wiring.terminals(part)?,
        };
        let is_supply = wiring.kind(wiring.owner(element)) == PartKind::Supply;
        Some(Branch {
            element: Some(element),
            ends: if is_supply {
                [End::Left(nets[0]), End::Right(nets[1])]
            } else {
                nets.map(|net| ends[net.index()])
            },
        })
    };
    wiring.elements().filter_map(branch).collect()
}

/// Parts the branches into the networks that wires join, and keeps their order.
pub(super) fn networks(branches: Vec<Branch>) -> Vec<Vec<Branch>> {
    let mut clusters = Clusters::new(branches.len());
    let mut first_on = HashMap::new();
    for (index, branch) in (0..).zip(&branches) {
        for net in branch.wired_nets() {
            clusters.join(*first_on.entry(net).or_insert(index), index, 0.0);
        }
    }
    let mut numbers = HashMap::new();
    let mut networks: Vec<Vec<Branch>> = Vec::new();
    for (index, branch) in (0..).zip(branches) {
        let number = *numbers.entry(clusters.root(index)).or_insert_with(|| {
            networks.push(Vec::new());
            networks.len() - 1
        });
        networks[number].push(branch);
    }
    networks
}

/// Loads are drawn in this order: relays, motors, and then lamps and counters, each by name.
pub(super) fn load_rank(wiring: &Wiring, load: PartId) -> (u8, PartId) {
    let rank = match wiring.kind(load) {
        PartKind::Motor => 1,
        PartKind::Lamp | PartKind::Counter => 2,
        _ => 0,
    };
    (rank, load)
}

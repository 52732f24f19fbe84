//! The numbers by which a replay page lights the symbols and wires of a schematic.

use hashbrown::HashMap;

use crate::model::{Element, NetId, Wiring};

/// The key of an element's symbol, with the level wires on both sides of it.
pub(crate) fn key(wiring: &Wiring, element: Element) -> usize {
    match element {
        Element::Contact(index) if !wiring.is_fuse_link(index) => index as usize,
        _ => wiring.contacts.len() + wiring.owner(element).index(),
    }
}

/// A level wire that meets an upright one.
#[derive(Clone, Copy, Debug)]
pub(super) enum Tap {
    Symbol(Element),
    /// It leads to the rest of the net, and has this key.
    Label(usize),
}

/// The upright wire of a net. The piece below its first level has `first_key`, and so on.
#[derive(Debug)]
pub(super) struct Joint {
    pub levels: Vec<Vec<Tap>>,
    pub first_key: usize,
}

/// What a drawing holds, and the keys of the wires that belong to no symbol.
#[derive(Debug)]
pub(crate) struct Keys {
    next: usize,
    /// The elements that have a symbol.
    pub drawn: Vec<Element>,
    pub(super) joints: HashMap<NetId, Joint>,
}

impl Keys {
    pub(super) fn new(wiring: &Wiring) -> Self {
        Self {
            next: wiring.branches(),
            drawn: Vec::new(),
            joints: HashMap::new(),
        }
    }

    /// The first of `count` new keys.
    pub(super) fn reserve(&mut self, count: usize) -> usize {
        self.next += count;
        self.next - count
    }

    /// The wires of a net, each with whether it lies between two ends that carry current. `live_ends`
    /// counts those in the whole circuit.
    pub fn wires(
        &self,
        net: NetId,
        live_ends: usize,
        is_live: &dyn Fn(Element) -> bool,
    ) -> Vec<(usize, bool)> {
        let Some(Joint { levels, first_key }) = self.joints.get(&net) else {
            return Vec::new();
        };
        let symbol_is_live = |tap: &&Tap| matches!(tap, Tap::Symbol(element) if is_live(*element));
        let here = levels.iter().flatten().filter(symbol_is_live).count();
        let leaves = here > 0 && live_ends > here;
        let carries = |tap: &Tap| symbol_is_live(&tap) || (leaves && matches!(tap, Tap::Label(_)));
        let has_current = |level: &Vec<Tap>| level.iter().any(carries);
        let first = levels.iter().position(has_current).unwrap_or(0);
        let lit = first..levels.iter().rposition(has_current).unwrap_or(0);
        let pieces = (0..levels.len() - 1).map(|piece| (first_key + piece, lit.contains(&piece)));
        let labels = levels.iter().flatten().filter_map(|tap| match *tap {
            Tap::Label(key) => Some((key, leaves)),
            Tap::Symbol(_) => None,
        });
        pieces.chain(labels).collect()
    }
}

//! Parts, nets and contacts, as the netlist gives them.

use std::fmt;

use super::{Disc, PartKind, fold, natural};

/// A part of one [`Circuit`](crate::Circuit). Parts are numbered in the order of their names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PartId(pub(crate) u32);

impl PartId {
    /// The part's place in [`Circuit::parts`](crate::Circuit::parts).
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct NetId(pub u32);

impl NetId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// What a part shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Value {
    /// Released, dropped, dark, or between sectors.
    Off,
    /// Pressed, picked up, lit, or in a sector.
    On,
    /// A counter's reading.
    Count(u64),
}

impl From<bool> for Value {
    #[inline]
    fn from(on: bool) -> Self {
        if on { Self::On } else { Self::Off }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Off => f.pad("off"),
            Self::On => f.pad("on"),
            Self::Count(count) => count.fmt(f),
        }
    }
}

/// A load that answers to its voltage. For a lamp or a motor, `drop` is `pull` and the times are 0.
/// For a fuse and the coils of a latch, `drop` is 0: no voltage sends them off.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Coil {
    pub ohms: f64,
    pub pull: f64,
    pub drop: f64,
    pub polar: bool,
    /// In nanoseconds.
    pub operate: u64,
    pub release: u64,
}

impl Coil {
    /// How long it takes to move away from being `on`, or from being off.
    #[cfg(feature = "check")]
    pub fn delay(&self, on: bool) -> std::time::Duration {
        std::time::Duration::from_nanos(if on { self.release } else { self.operate })
    }
}

/// A part's values, with the defaults filled in.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Spec {
    Supply {
        volts: f64,
        hz: f64,
    },
    /// Any load that answers to its voltage, but for a motor.
    Coil(Coil),
    Motor(Coil, Box<Disc>),
    Manual,
    Resistor {
        ohms: f64,
    },
    Capacitor {
        farads: f64,
    },
    Diode,
    Selector,
    Position,
}

impl Spec {
    pub fn coil(&self) -> Option<&Coil> {
        match self {
            Self::Coil(coil) | Self::Motor(coil, _) => Some(coil),
            _ => None,
        }
    }

    /// The nanoseconds between the reversals of an AC supply.
    pub fn half_period(&self) -> Option<u64> {
        match *self {
            Self::Supply { hz, .. } if hz > 0.0 => Some((0.5e9 / hz).round() as u64),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Part {
    pub name: String,
    pub kind: PartKind,
    pub spec: Spec,
    /// `None` for a button, a switch, a selector or a position.
    pub nets: Option<[NetId; 2]>,
    /// Its second coil, or its positions in order.
    pub members: Vec<PartId>,
    /// The part that it is a member of.
    pub whole: Option<PartId>,
    /// Whether it is on when power comes on.
    pub starts_on: bool,
    /// The volts of a capacitor, or the reading of a counter, when power comes on.
    pub starts_at: f64,
    /// A stepper moves on as its magnet takes this value.
    pub advances_when: bool,
}

/// A `no` or `nc` contact. A changeover is one of each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Contact {
    pub part: PartId,
    pub closed_when: bool,
    pub nets: [NetId; 2],
    /// The 2 of `K1/2`.
    pub number: Option<u32>,
}

/// A flat circuit. All three lists are sorted, so it does not depend on the order of the lines.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Wiring {
    pub parts: Vec<Part>,
    pub nets: Vec<String>,
    pub contacts: Vec<Contact>,
}

/// Something between two nets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Element {
    /// By its index in [`Wiring::contacts`].
    Contact(u32),
    Part(PartId),
}

impl Wiring {
    /// The part with this name, in any letter case.
    pub fn part(&self, name: &str) -> Option<PartId> {
        let name = fold(name);
        let found = self
            .parts
            .binary_search_by(|part| natural(&fold(&part.name), &name));
        found.ok().map(|index| PartId(index as u32))
    }

    pub fn name(&self, part: PartId) -> &str {
        &self.parts[part.index()].name
    }

    pub fn kind(&self, part: PartId) -> PartKind {
        self.parts[part.index()].kind
    }

    pub fn starts_on(&self, part: PartId) -> bool {
        self.parts[part.index()].starts_on
    }

    /// As the contact's line has it: `K1`, or `K1/2`.
    #[cfg(feature = "draw")]
    pub fn contact_name(&self, index: u32) -> String {
        let Contact { part, number, .. } = self.contacts[index as usize];
        let name = self.name(part);
        number.map_or_else(|| name.into(), |number| format!("{name}/{number}"))
    }

    /// Whether the part is a motor that is never on.
    pub fn lacks_sectors(&self, part: PartId) -> bool {
        matches!(&self.parts[part.index()].spec, Spec::Motor(_, disc) if disc.sectors.is_empty())
    }

    /// At least the number of elements.
    pub fn branches(&self) -> usize {
        self.parts.len() + self.contacts.len()
    }

    pub fn elements(&self) -> impl Iterator<Item = Element> {
        let wired = (0..self.parts.len()).filter(|&part| self.parts[part].nets.is_some());
        (0..self.contacts.len() as u32)
            .map(Element::Contact)
            .chain(wired.map(|part| Element::Part(PartId(part as u32))))
    }

    pub fn ends(&self, element: Element) -> [NetId; 2] {
        match element {
            Element::Contact(index) => self.contacts[index as usize].nets,
            Element::Part(part) => self.parts[part.index()]
                .nets
                .expect("an element has two nets"),
        }
    }

    /// The part that the element is, or is a contact of.
    pub fn owner(&self, element: Element) -> PartId {
        match element {
            Element::Contact(index) => self.contacts[index as usize].part,
            Element::Part(part) => part,
        }
    }
}

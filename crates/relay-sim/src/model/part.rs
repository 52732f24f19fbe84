//! Parts, nets and contacts, as the netlist gives them.

use std::fmt;

use super::{Disc, fold, natural};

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

/// What a part is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PartKind {
    /// An ideal source of DC or of a square wave.
    Supply,
    /// A relay that picks up on current either way round.
    Relay,
    /// A relay that current one way turns on and the other way turns off, and that stays put without.
    Polar,
    /// A button, worked by hand.
    Button,
    /// A switch, worked by hand.
    Switch,
    /// A motor that turns a disc. It is on while its brush is in a sector, whether or not it turns.
    Motor,
    /// A lamp.
    Lamp,
    /// A coil that adds one each time that it picks up.
    Counter,
    /// A resistor.
    Resistor,
    /// A capacitor.
    Capacitor,
    /// An ideal diode.
    Diode,
}

impl PartKind {
    pub(crate) const ALL: [Self; 11] = [
        Self::Supply,
        Self::Relay,
        Self::Polar,
        Self::Button,
        Self::Switch,
        Self::Motor,
        Self::Lamp,
        Self::Counter,
        Self::Resistor,
        Self::Capacitor,
        Self::Diode,
    ];

    /// Whether the part is pressed and released by hand.
    pub fn is_manual(self) -> bool {
        matches!(self, Self::Button | Self::Switch)
    }

    /// Whether the part is on or off, or has a count.
    pub fn has_value(self) -> bool {
        !matches!(
            self,
            Self::Supply | Self::Resistor | Self::Capacitor | Self::Diode
        )
    }

    /// What such a part shows before its first change.
    pub(crate) fn first_value(self) -> Value {
        match self {
            Self::Counter => Value::Count(0),
            _ => Value::Off,
        }
    }

    pub(crate) fn takes_contacts(self) -> bool {
        self.has_value() && !matches!(self, Self::Lamp | Self::Counter)
    }

    pub(crate) fn keyword(self) -> &'static str {
        match self {
            Self::Supply => "supply",
            Self::Relay => "relay",
            Self::Polar => "polar",
            Self::Button => "button",
            Self::Switch => "switch",
            Self::Motor => "motor",
            Self::Lamp => "lamp",
            Self::Counter => "counter",
            Self::Resistor => "resistor",
            Self::Capacitor => "capacitor",
            Self::Diode => "diode",
        }
    }
}

impl fmt::Display for PartKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(if *self == Self::Polar {
            "polar relay"
        } else {
            self.keyword()
        })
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
    /// A relay, a polar relay, a counter or a lamp.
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
    /// `None` for a button or a switch.
    pub nets: Option<[NetId; 2]>,
}

/// A `no` or `nc` contact. A changeover is one of each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Contact {
    pub part: PartId,
    pub closed_when: bool,
    pub nets: [NetId; 2],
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

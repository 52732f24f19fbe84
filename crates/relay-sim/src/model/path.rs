//! Loops of current, as they are shown to people.

use std::fmt;

use itertools::Itertools;

use super::{Element, PartId, PartKind, Wiring};

/// One contact or part on a [`Path`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Link {
    element: Element,
    part: PartId,
    name: String,
    kind: PartKind,
    closed_when: Option<bool>,
    number: Option<u32>,
    nets: [String; 2],
}

impl Link {
    #[cfg(feature = "draw")]
    pub(crate) fn element(&self) -> Element {
        self.element
    }

    /// The part, or the part whose contact this is.
    pub fn part(&self) -> PartId {
        self.part
    }

    /// The name of that part.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether this is a closed contact of the part, rather than the part itself.
    pub fn is_contact(&self) -> bool {
        self.closed_when.is_some()
    }

    /// The number that the netlist gives this contact: 2 for `K1/2`.
    pub fn number(&self) -> Option<u32> {
        self.number
    }

    /// The net from which the current comes, and the net to which it goes.
    pub fn nets(&self) -> [&str; 2] {
        self.nets.each_ref().map(String::as_str)
    }
}

/// As the netlist's line begins: `no K1`, `nc K1/2`, `supply BAT`.
impl fmt::Display for Link {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let keyword = match self.closed_when {
            Some(true) => "no",
            Some(false) => "nc",
            None => self.kind.keyword(),
        };
        write!(f, "{keyword} {}", self.name)?;
        self.number.map_or(Ok(()), |number| write!(f, "/{number}"))
    }
}

/// A closed loop of current, in the direction of flow, from its source.
///
/// It displays as `supply BAT → nc STOP → no K1 → relay K1`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Path {
    links: Vec<Link>,
    /// How many are left out of its middle. Only a page leaves any out.
    omitted: usize,
}

impl Path {
    /// Takes each element with whether the current passes it from its first net to its second.
    pub(crate) fn new(wiring: &Wiring, steps: impl IntoIterator<Item = (Element, bool)>) -> Self {
        let mut steps: Vec<_> = steps.into_iter().collect();
        let source = |kind| {
            let drives = |&(element, forward): &(Element, bool)| {
                matches!(element, Element::Part(part) if wiring.kind(part) == kind)
                    .then_some(forward)
            };
            // Current leaves a source by its first net, unless it is reversed or being charged.
            (0..steps.len())
                .filter_map(|at| Some((drives(&steps[at])?, at)))
                .min()
        };
        let first = source(PartKind::Supply).or_else(|| source(PartKind::Capacitor));
        steps.rotate_left(first.map_or(0, |(_, at)| at));
        // A fuse is shown once, for its contact, which is also what a blown one has open.
        steps.retain(|&(element, _)| {
            !matches!(element, Element::Part(part) if wiring.kind(part) == PartKind::Fuse)
        });
        let links = steps.into_iter().map(|(element, forward)| {
            let part = wiring.owner(element);
            let contact = match element {
                Element::Contact(index) if !wiring.is_fuse_link(index) => {
                    Some(wiring.contacts[index as usize])
                }
                _ => None,
            };
            let nets = contact.map_or_else(|| wiring.terminals(part), |contact| Some(contact.nets));
            let [a, b] = nets
                .unwrap_or(wiring.ends(element))
                .map(|net| wiring.nets[net.index()].clone());
            Link {
                element,
                part,
                name: wiring.name(part).into(),
                kind: wiring.kind(part),
                closed_when: contact.map(|contact| contact.closed_when),
                number: contact.and_then(|contact| contact.number),
                nets: if forward { [a, b] } else { [b, a] },
            }
        });
        Self {
            links: links.collect(),
            omitted: 0,
        }
    }

    /// With at most this even number of links, from its two ends.
    #[cfg(feature = "draw")]
    pub(crate) fn abridged(mut self, most: usize) -> Self {
        if self.links.len() > most {
            self.omitted = self
                .links
                .drain(most / 2..self.links.len() - most / 2)
                .len();
            self.links.shrink_to_fit();
        }
        self
    }

    #[cfg(feature = "draw")]
    pub(crate) fn is_abridged(&self) -> bool {
        self.omitted > 0
    }

    /// The contacts and parts, in order. The last leads back to the first.
    pub fn links(&self) -> &[Link] {
        &self.links
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.omitted == 0 {
            return write!(f, "{}", self.links.iter().format(" → "));
        }
        let halves = self.links.split_at(self.links.len() / 2);
        let [first, last] = [halves.0, halves.1].map(|half| half.iter().format(" → "));
        write!(f, "{first} → {} more → {last}", self.omitted)
    }
}

/// Why a circuit has no voltages.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Fault {
    Short(Path),
    /// The equations pass a limit, which this names.
    TooLarge(&'static str),
}

//! Cross-references: on which line each coil, contact and net label is.

use hashbrown::HashMap;
use itertools::Itertools;

use super::graph::{Item, LEFT};
use super::rungs::Rung;
use super::symbol::rating;
use crate::model::{Element, NetId, PartId, PartKind, Wiring};

/// The lines that are listed below a symbol or a label.
const MOST_BELOW: usize = 3;
/// A switch with more positions has only the mark of the contact's own.
const MOST_MARKS: usize = 8;

/// A contact, and the line that it is on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Reference {
    pub line: usize,
    pub contact: u32,
}

#[derive(Debug)]
pub(super) struct References<'c> {
    wiring: &'c Wiring,
    /// The number of each rung's first line. Lines count from 1, through all sheets.
    pub first_lines: Vec<usize>,
    parts: HashMap<PartId, usize>,
    contacts: HashMap<PartId, Vec<Reference>>,
    /// How many of each part's contacts are not in the drawing.
    undrawn: Vec<usize>,
    /// The lines on which a net arrives from a label, and those on which it leaves for one.
    labels: HashMap<NetId, [Vec<usize>; 2]>,
}

impl<'c> References<'c> {
    pub fn new(wiring: &'c Wiring, rungs: &[Rung]) -> Self {
        let mut this = Self {
            wiring,
            first_lines: Vec::new(),
            parts: HashMap::new(),
            contacts: HashMap::new(),
            undrawn: vec![0; wiring.parts.len()],
            labels: HashMap::new(),
        };
        for (index, contact) in (0..).zip(&wiring.contacts) {
            let whole = this.whole(contact.part);
            this.undrawn[whole.index()] += usize::from(!wiring.is_fuse_link(index));
        }
        let (mut first_line, mut rail) = (1, None);
        for rung in rungs {
            this.first_lines.push(first_line);
            if let Some(net) = rung.rails[LEFT].filter(|&net| rail.replace(net) != Some(net)) {
                this.labels.entry(net).or_default()[0].push(first_line);
            }
            for (edge, row) in rung.grid.graph.edges.iter().zip(&rung.grid.rows) {
                this.add(edge.item, first_line + row);
            }
            first_line += rung.grid.height;
        }
        (this.contacts.values_mut()).for_each(|list| list.sort_unstable());
        (this.labels.values_mut().flatten()).for_each(|lines| lines.sort_unstable());
        this
    }

    fn add(&mut self, item: Item, line: usize) {
        match item {
            Item::From(net) => self.labels.entry(net).or_default()[0].push(line),
            Item::To(net) => self.labels.entry(net).or_default()[1].push(line),
            Item::Symbol { element, .. } => match element {
                Element::Part(part) => drop(self.parts.insert(part, line)),
                Element::Contact(contact) => {
                    let whole = self.whole(self.wiring.owner(element));
                    self.undrawn[whole.index()] -= 1;
                    (self.contacts.entry(whole).or_default()).push(Reference { line, contact });
                }
            },
        }
    }

    fn whole(&self, part: PartId) -> PartId {
        self.wiring.parts[part.index()].whole.unwrap_or(part)
    }

    /// The part's contacts from the top down, and the number of those that are not drawn.
    pub fn contacts(&self, part: PartId) -> (&[Reference], usize) {
        let drawn = self.contacts.get(&part).map_or(&[][..], Vec::as_slice);
        (drawn, self.undrawn[part.index()])
    }

    /// The name above a symbol, or in a label.
    pub fn name(&self, item: Item) -> String {
        match item {
            Item::From(net) | Item::To(net) => self.wiring.nets[net.index()].clone(),
            Item::Symbol { element, .. } => match element {
                Element::Part(part) => self.wiring.name(part).into(),
                Element::Contact(index) => self.wiring.contact_name(index).to_string(),
            },
        }
    }

    /// The small print below an item on `line`.
    pub fn note(&self, item: Item, line: usize) -> String {
        let element = match item {
            Item::From(net) => return self.sources(net),
            Item::To(net) => return self.label_lines("to", net, 0),
            Item::Symbol { element, .. } => element,
        };
        let owner = self.wiring.owner(element);
        let (part, whole) = (&self.wiring.parts[owner.index()], self.whole(owner));
        let is_home =
            element == Element::Part(whole) || self.wiring.parts[whole.index()].nets.is_none();
        let place = match self.parts.get(&whole) {
            _ if element == Element::Part(whole) => rating(&part.spec, part.kind),
            Some(line) => Some(format!("({line})")),
            // A button or a switch has no coil, so its contacts refer to each other.
            None if is_home => {
                let (drawn, undrawn) = self.contacts(whole);
                let lines = drawn.iter().map(|contact| contact.line);
                let also = listed("also", lines.filter(|&other| other != line));
                let more = (undrawn > 0).then(|| format!("+{undrawn} elsewhere"));
                Some(also)
                    .filter(|also| !also.is_empty())
                    .into_iter()
                    .chain(more)
                    .reduce(|a, b| a + " " + &b)
            }
            None => None,
        };
        let state = match (element, part.kind) {
            (Element::Contact(index), PartKind::Position) => Some(self.marks(index)),
            // It is on while its brush is in a sector, which "on" would not say here.
            (_, PartKind::Motor) => None,
            _ => (is_home && part.starts_on).then(|| "starts on".into()),
        };
        place.into_iter().chain(state).join(", ")
    }

    /// For a contact of a position: X in each position that closes it, and O in the others.
    fn marks(&self, contact: u32) -> String {
        let contact = self.wiring.contacts[contact as usize];
        let mark = |&position: &PartId| {
            if (position == contact.part) == contact.closed_when {
                'X'
            } else {
                'O'
            }
        };
        match self.wiring.positions(self.whole(contact.part)) {
            positions if positions.len() <= MOST_MARKS => positions.iter().map(mark).collect(),
            _ => format!("{} here", mark(&contact.part)),
        }
    }

    /// The positions that the marks stand for, if this is the first contact of a switch that has them.
    pub fn positions(&self, contact: u32) -> Option<String> {
        let switch = self.whole(self.wiring.contacts[contact as usize].part);
        let positions = self.wiring.positions(switch);
        let is_first = self.contacts(switch).0.first()?.contact == contact;
        (is_first && (1..=MOST_MARKS).contains(&positions.len())).then(|| {
            let names = positions
                .iter()
                .map(|&position| self.wiring.short_name(position));
            format!("{}: {}", self.wiring.name(switch), names.format("|"))
        })
    }

    /// Where a net that arrives from a label comes from.
    pub fn sources(&self, net: NetId) -> String {
        self.label_lines("from", net, 1)
    }

    fn label_lines(&self, word: &str, net: NetId, side: usize) -> String {
        let lines = self
            .labels
            .get(&net)
            .into_iter()
            .flat_map(|lines| &lines[side]);
        listed(word, lines.copied())
    }
}

fn listed(word: &str, lines: impl Iterator<Item = usize>) -> String {
    let lines: Vec<usize> = lines.dedup().take(MOST_BELOW + 1).collect();
    match lines[..] {
        [] => String::new(),
        [first, ..] if lines.len() > MOST_BELOW => format!("{word} {first}…"),
        _ => format!("{word} {}", lines.iter().format(",")),
    }
}

//! The tables that the engine reads: for each block its shape, and for each part the blocks
//! with its contacts.

use std::ops::Range;
use std::sync::Arc;

use hashbrown::HashMap;

use super::partition::{self, Piece};
use crate::model::{Element, PartId, PartKind, Spec, Wiring};
use crate::solver::{Branch, Budget, Law, Shape};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct BlockId(pub u32);

impl BlockId {
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// What each event needs of a block; the rest is in its [`Detail`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Block {
    pub shape: u32,
    /// Where its loads, and then its capacitors, start in [`Layout::members`].
    pub members: u32,
    /// Where its setting starts among those of all blocks.
    pub setting: u32,
    pub has_gate: bool,
    /// The block behind whose gate this one lies.
    pub parent: Option<BlockId>,
}

#[derive(Debug)]
pub(crate) struct Detail {
    /// One for each branch of the shape.
    pub elements: Vec<Element>,
    /// The parts with a contact in the block, one for each control of the shape.
    pub controls: Vec<PartId>,
    /// Indices into [`Layout::half_periods`], one for each clock of the shape.
    pub clocks: Vec<u32>,
    /// The positions in which the children stand in for this block.
    pub gate: Vec<(PartId, bool)>,
    pub children: Range<u32>,
}

/// What each event needs of a part.
#[derive(Clone, Debug)]
pub(crate) struct PartEntry {
    pub kind: PartKind,
    /// Its number among the counters, the motors or the capacitors.
    pub slot: u32,
    /// Its bits in [`Layout::fanout`].
    pub fanout: Range<u32>,
    /// The nanoseconds to turn off and to turn on.
    pub delays: [u64; 2],
    /// The lane of each delay, if it is among the commonest.
    pub lanes: [Option<u8>; 2],
}

/// How many delays get a lane of their own in the queue of timers.
pub(crate) const LANES: usize = 4;

/// The bit of a block's setting that says whether a part is on.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ControlBit {
    pub block: BlockId,
    /// Counted through the settings of all blocks.
    pub bit: u32,
}

#[derive(Debug, Default)]
pub(crate) struct Layout {
    /// Blocks that are wired alike share a shape, and so its cache.
    pub shapes: Vec<Shape>,
    pub blocks: Vec<Block>,
    pub details: Vec<Detail>,
    pub members: Vec<PartId>,
    pub parts: Vec<PartEntry>,
    pub fanout: Vec<ControlBit>,
    pub setting_words: usize,
    /// One for each frequency of AC.
    pub half_periods: Vec<u64>,
    /// The nanoseconds after which all AC is as it was, if there is AC and that is soon.
    pub cycle: Option<u64>,
    pub counters: Vec<PartId>,
    pub motors: Vec<PartId>,
    pub capacitors: Vec<PartId>,
    /// The parts that are on when power comes on.
    pub starting_on: Vec<PartId>,
    /// For each part that is an element of some block, the outermost such block.
    pub homes: Vec<Option<BlockId>>,
}

/// Numbers things in the order in which they first come.
struct Numbering<T> {
    numbers: HashMap<T, u32>,
    list: Vec<T>,
}

impl<T: Copy + Eq + std::hash::Hash> Numbering<T> {
    fn new() -> Self {
        Self {
            numbers: HashMap::new(),
            list: Vec::new(),
        }
    }

    fn number(&mut self, item: T) -> u32 {
        *self.numbers.entry(item).or_insert_with(|| {
            self.list.push(item);
            self.list.len() as u32 - 1
        })
    }
}

impl Law {
    /// The law of a part that has two nets and is no supply.
    pub(crate) fn passive(spec: &Spec) -> Self {
        match *spec {
            Spec::Coil(coil) | Spec::Motor(coil, _) => Self::Load {
                siemens: coil.ohms.recip(),
                sense: coil.sense(),
            },
            Spec::Resistor { ohms } => Self::Resistor {
                siemens: ohms.recip(),
            },
            Spec::Capacitor { farads } => Self::Capacitor { farads },
            Spec::Diode => Self::Diode,
            Spec::Supply { .. } | Spec::Manual | Spec::Selector | Spec::Position => {
                unreachable!("the part is not passive")
            }
        }
    }
}

fn common_cycle(half_periods: &[u64]) -> Option<u64> {
    const MOST_HALVES: u64 = 1_000;
    let longest = *half_periods.last()?;
    let mut multiples = (1..=MOST_HALVES).map(|halves| halves * longest);
    multiples
        .find(|time| half_periods.iter().all(|half| time % half == 0))
        .map(|time| 2 * time)
}

impl Layout {
    pub fn new(wiring: &Wiring) -> Self {
        let mut layout = Self {
            half_periods: wiring
                .parts
                .iter()
                .filter_map(|part| part.spec.half_period())
                .collect(),
            homes: vec![None; wiring.parts.len()],
            ..Self::default()
        };
        layout.half_periods.sort_unstable();
        layout.half_periods.dedup();
        layout.cycle = common_cycle(&layout.half_periods);

        let budget = Arc::new(Budget::default());
        let mut known = HashMap::new();
        let mut fanout = Vec::new();
        for piece in partition::cut(wiring) {
            let id = BlockId(layout.blocks.len() as u32);
            let parent = piece.parent.map(|parent| BlockId(parent as u32));
            let (branches, detail) = layout.describe(wiring, piece);
            let key: Vec<_> = branches.iter().map(Branch::key).collect();
            let shape = *known.entry(key).or_insert_with(|| {
                layout
                    .shapes
                    .push(Shape::new(branches, Arc::clone(&budget)));
                layout.shapes.len() as u32 - 1
            });
            layout.blocks.push(Block {
                shape,
                members: layout.members.len() as u32,
                setting: layout.setting_words as u32,
                has_gate: !detail.gate.is_empty(),
                parent,
            });
            let shape = &layout.shapes[shape as usize];
            let members = shape.loads().chain(shape.capacitors());
            layout
                .members
                .extend(members.map(|branch| wiring.owner(detail.elements[branch])));
            for (control, &part) in detail.controls.iter().enumerate() {
                let bit = (layout.setting_words * 64 + shape.control_bit(control)) as u32;
                fanout.push((part, ControlBit { block: id, bit }));
            }
            for &element in &detail.elements {
                if let Element::Part(part) = element {
                    layout.homes[part.index()].get_or_insert(id);
                }
            }
            layout.setting_words += shape.setting_words();
            layout.details.push(detail);
        }
        fanout.sort_by_key(|&(part, _)| part);
        layout.add_parts(wiring, &fanout);
        layout.assign_lanes();
        layout
    }

    fn describe(&self, wiring: &Wiring, piece: Piece) -> (Vec<Branch>, Detail) {
        let (mut nodes, mut controls, mut clocks) =
            (Numbering::new(), Numbering::new(), Numbering::new());
        nodes.number(piece.reference);
        let mut branches: Vec<(Branch, Element)> = Vec::with_capacity(piece.elements.len());
        for element in piece.elements {
            let owner = wiring.owner(element);
            let spec = &wiring.parts[owner.index()].spec;
            let law = match (element, spec) {
                (Element::Contact(index), _) => Law::Contact {
                    control: controls.number(owner),
                    closed_when: wiring.contacts[index as usize].closed_when,
                },
                (_, &Spec::Supply { volts, .. }) => Law::Supply {
                    volts,
                    clock: spec.half_period().map(|half| {
                        clocks
                            .number(self.half_periods.partition_point(|&other| other < half) as u32)
                    }),
                },
                _ => Law::passive(spec),
            };
            let ends = wiring.ends(element).map(|net| nodes.number(net));
            branches.push((Branch { ends, law }, element));
        }
        branches.sort_by_key(|(branch, _)| branch.law.rank());
        let (branches, elements) = branches.into_iter().unzip();
        let gate = piece
            .gate
            .iter()
            .map(|&index| &wiring.contacts[index as usize]);
        let detail = Detail {
            elements,
            controls: controls.list,
            clocks: clocks.list,

            gate: gate
                .map(|contact| (contact.part, contact.closed_when))
                .collect(),
            children: piece.children.start as u32..piece.children.end as u32,
        };
        (branches, detail)
    }

    fn add_parts(&mut self, wiring: &Wiring, fanout: &[(PartId, ControlBit)]) {
        let mut rest = fanout.iter().peekable();
        for (index, part) in wiring.parts.iter().enumerate() {
            let id = PartId(index as u32);
            let start = self.fanout.len() as u32;
            while let Some(&(_, target)) = rest.next_if(|(owner, _)| *owner == id) {
                self.fanout.push(target);
            }
            self.starting_on.extend(part.starts_on.then_some(id));
            let list = match part.kind {
                PartKind::Counter => Some(&mut self.counters),
                PartKind::Motor => Some(&mut self.motors),
                PartKind::Capacitor => Some(&mut self.capacitors),
                _ => None,
            };
            let slot = list.map_or(0, |list| {
                list.push(id);
                list.len() as u32 - 1
            });
            self.parts.push(PartEntry {
                kind: part.kind,
                slot,
                fanout: start..self.fanout.len() as u32,
                lanes: [None; 2],
                delays: part
                    .spec
                    .coil()
                    .map_or([0; 2], |coil| [coil.release, coil.operate]),
            });
        }
    }

    fn assign_lanes(&mut self) {
        let mut uses: HashMap<u64, usize> = HashMap::new();
        for delay in self
            .parts
            .iter()
            .flat_map(|entry| entry.delays)
            .filter(|&delay| delay > 0)
        {
            *uses.entry(delay).or_default() += 1;
        }
        let mut commonest: Vec<_> = uses
            .into_iter()
            .map(|(delay, uses)| (uses, delay))
            .collect();
        commonest.sort_unstable_by(|a, b| b.cmp(a));
        commonest.truncate(LANES);
        for entry in &mut self.parts {
            entry.lanes = entry.delays.map(|delay| {
                commonest
                    .iter()
                    .position(|common| common.1 == delay)
                    .map(|lane| lane as u8)
            });
        }
    }

    #[inline]
    pub fn shape(&self, block: BlockId) -> &Shape {
        &self.shapes[self.blocks[block.index()].shape as usize]
    }

    /// The block's loads and its capacitors, each in the order of its shape.
    #[inline(always)]
    pub fn members(&self, block: BlockId) -> (&[PartId], &[PartId]) {
        let shape = self.shape(block);
        let members = &self.members[self.blocks[block.index()].members as usize..];
        let (loads, rest) = members.split_at(shape.loads().len());
        (loads, &rest[..shape.capacitors().len()])
    }
}

//! One level as layers of nodes, in which every line joins two neighbouring layers.
//!
//! The first and the last layer hold the gates. Between them, layers of labels and dots alternate
//! with layers of boxes, so a label has room of its own and lies on nothing.

use super::block::Block;
use super::plan::{End, Leg, Level};
use super::size::{self, GAP, LOOP, Size};
use crate::diagram::Form;
use crate::diagram::scene::Scene;

/// Parts that no arrow joins stand side by side up to this breadth, or up to about a square.
const SHELF: i32 = 720;

/// For the top and the bottom of a group: each arrow that meets it, after the place across the flow
/// at which it goes on outside.
pub type Hints = [Vec<(i64, usize)>; 2];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Box(usize),
    /// That of a start.
    Dot,
    /// That of this arrow.
    Label(usize),
    /// This arrow comes down on one side of its label, and goes up again on the other.
    Turn(usize),
    /// A line passes, or in a border, room is kept for an arrow that ends there.
    Bend,
    /// This arrow passes the border.
    Gate(usize),
}

pub struct Node {
    pub role: Role,
    pub layer: usize,
    pub size: Size,
    /// The arrow from the box to itself, and the size of its label.
    pub own_loop: Option<(usize, Size)>,
    /// The segments that end on its top, and those that start on its bottom.
    pub sides: [Vec<usize>; 2],
    /// Its index in its layer.
    pub place: usize,
    pub left: i32,
}

impl Node {
    /// Its size together with its loop.
    pub fn room(&self) -> Size {
        self.own_loop.map_or(self.size, |(_, label)| Size {
            breadth: self.size.breadth + LOOP + 2 + label.breadth,
            depth: self.size.depth.max(label.depth),
        })
    }
}

/// An end of a segment.
#[derive(Clone, Copy)]
pub struct Port {
    pub node: usize,
    /// From the node's left. `None` until it is placed, if it may lie anywhere on its side.
    pub offset: Option<i32>,
}

pub struct Layers {
    pub nodes: Vec<Node>,
    /// The upper and the lower end of each line.
    pub segments: Vec<[Port; 2]>,
    /// The nodes of each layer, from the left.
    pub rows: Vec<Vec<usize>>,
    /// For each layer: whether its order is given.
    pub locked: Vec<bool>,
    /// Each leg with its segments, from its upper end.
    pub legs: Vec<(Leg, Vec<usize>)>,
    /// The segment from each dot.
    pub starts: Vec<usize>,
    pub is_parallel: bool,
}

impl Layers {
    /// The members of `level` are the first nodes. Those that are groups have their `blocks` already.
    pub fn new(
        scene: &Scene,
        group: usize,
        level: &Level,
        blocks: &[Block],
        hints: &Hints,
    ) -> Self {
        let is_parallel = (scene.boxes.get(group)).is_some_and(|it| it.form == Form::Parallel);
        let size = |&index: &usize| match &scene.boxes[index] {
            shape if shape.is_group() => blocks[index].size,
            shape => size::heading(scene, shape),
        };
        let sizes: Vec<Size> = level.members.iter().map(size).collect();
        let ranks = if is_parallel {
            level.ranks.clone()
        } else {
            shelve(level, &sizes)
        };
        let count = 2 * ranks.iter().copied().max().unwrap_or(0) + 5;
        let mut layers = Self {
            nodes: Vec::new(),
            segments: Vec::new(),
            rows: vec![Vec::new(); count],
            locked: vec![false; count],
            legs: Vec::new(),
            starts: Vec::new(),
            is_parallel,
        };
        for (member, &index) in level.members.iter().enumerate() {
            layers.add_node(Role::Box(index), 2 * ranks[member] + 2, sizes[member]);
            let own = (scene.arrows.iter()).position(|it| it.from == index && it.to == index);
            layers.nodes[member].own_loop =
                own.map(|it| (it, size::label(scene, &scene.arrows[it])));
        }
        for (member, &index) in level.members.iter().enumerate() {
            if scene.boxes[index].start {
                let dot = layers.add_node(Role::Dot, 2 * ranks[member] + 1, Size::DOT);
                let segment = layers.add_segment(
                    dot,
                    Port {
                        node: member,
                        offset: None,
                    },
                );
                layers.starts.push(segment);
            }
        }
        // The short legs have the least choice of a layer for their labels.
        let mut legs = level.legs.clone();
        legs.sort_by_key(|leg| match leg.ends.map(End::member) {
            [Some(upper), Some(lower)] => ranks[lower] - ranks[upper],
            _ => 0,
        });
        for leg in legs {
            layers.add_leg(scene, leg, blocks);
        }
        layers.fit_ports();
        if is_parallel {
            layers.line_up_regions(scene);
        }
        layers.take_hints(hints);
        layers
    }

    /// Gives the port at the new node's middle.
    fn add_node(&mut self, role: Role, layer: usize, size: Size) -> Port {
        let (node, place) = (self.nodes.len(), self.rows[layer].len());
        self.rows[layer].push(node);
        self.nodes.push(Node {
            role,
            layer,
            size,
            own_loop: None,
            sides: Default::default(),
            place,
            left: 0,
        });
        Port {
            node,
            offset: Some(size.breadth / 2),
        }
    }

    fn add_segment(&mut self, upper: Port, lower: Port) -> usize {
        let segment = self.segments.len();
        self.nodes[upper.node].sides[1].push(segment);
        self.nodes[lower.node].sides[0].push(segment);
        self.segments.push([upper, lower]);
        segment
    }

    fn add_leg(&mut self, scene: &Scene, leg: Leg, blocks: &[Block]) {
        let [upper, lower] = [0, 1].map(|end| {
            let Some(node) = leg.ends[end].member() else {
                let layer = end * (self.rows.len() - 1);
                return self.add_node(Role::Gate(leg.arrow), layer, Size::default());
            };
            let offset = match (leg.ends[end], self.nodes[node].role) {
                (End::Through(_), Role::Box(index)) => blocks[index].gate(leg.arrow),
                (_, Role::Box(index)) if scene.boxes[index].form == Form::Start => {
                    Some(Size::DOT.breadth / 2)
                }
                _ => None,
            };
            Port { node, offset }
        });
        let [first, last] = [upper, lower].map(|port| self.nodes[port.node].layer);
        let label = size::label(scene, &scene.arrows[leg.arrow]);
        let mut segments = Vec::new();
        if first == last {
            let breadth = label.breadth + 2 * GAP;
            let node = self
                .add_node(Role::Turn(leg.arrow), first + 1, Size { breadth, ..label })
                .node;
            let turn = Port { node, offset: None };
            segments.extend([upper, lower].map(|end| self.add_segment(end, turn)));
        } else {
            // The label goes to the emptiest layer, and of those to the nearest to the arrow's start.
            let is_labelled = label.depth > 0 && !leg.ends.contains(&End::Gate);
            let choices = (first + 1..last).step_by(2).filter(|_| is_labelled);
            let labelled = choices.min_by_key(|&layer| {
                let row = self.rows[layer].iter();
                let taken: i32 = row.map(|&node| self.nodes[node].size.breadth).sum();
                let distance = layer.abs_diff(if leg.points_up { last } else { first });
                taken + 20 * distance as i32
            });
            let mut above = upper;
            for layer in first + 1..last {
                let port = if Some(layer) == labelled {
                    self.add_node(Role::Label(leg.arrow), layer, label)
                } else {
                    self.add_node(Role::Bend, layer, Size::default())
                };
                segments.push(self.add_segment(above, port));
                above = port;
            }
            segments.push(self.add_segment(above, lower));
        }
        self.legs.push((leg, segments));
    }

    /// Widens each node until its loose ports fit, wherever the fixed ones lie.
    fn fit_ports(&mut self) {
        for node in &mut self.nodes {
            for (side, segments) in node.sides.iter().enumerate() {
                let is_loose = |&&it: &&usize| self.segments[it][1 - side].offset.is_none();
                let loose = segments.iter().filter(is_loose).count();
                if loose > 0 && matches!(node.role, Role::Box(_)) {
                    let gaps = loose + 1 + 2 * (segments.len() - loose);
                    node.size.breadth = node.size.breadth.max(gaps as i32 * GAP);
                }
            }
        }
    }

    /// Regions keep their order, and are equally long.
    fn line_up_regions(&mut self, scene: &Scene) {
        self.locked[2] = true;
        let depth = self.rows[2]
            .iter()
            .map(|&node| self.nodes[node].room().depth);
        let depth = depth.max().unwrap_or(0);
        for node in &mut self.nodes {
            if matches!(node.role, Role::Box(index) if scene.boxes[index].is_region) {
                node.size.depth = depth;
            }
        }
    }

    fn take_hints(&mut self, hints: &Hints) {
        for (layer, hints) in [0, self.rows.len() - 1].into_iter().zip(hints) {
            let gates = self.rows[layer].clone();
            if gates.is_empty() || hints.is_empty() {
                continue;
            }
            let mut row = Vec::new();
            for &(_, arrow) in hints {
                let gate = gates
                    .iter()
                    .find(|&&it| self.nodes[it].role == Role::Gate(arrow));
                row.push(match gate {
                    Some(&gate) => gate,
                    None => self.add_node(Role::Bend, layer, Size::default()).node,
                });
            }
            self.set_row(layer, row);
            self.locked[layer] = true;
        }
    }

    /// Writes the hints of each member, at the index of its box.
    pub fn leave_hints(&self, hints: &mut [Hints]) {
        // That of a dot is no arrow of the scene.
        let mut arrows = vec![usize::MAX; self.segments.len()];
        for (leg, segments) in &self.legs {
            segments.iter().for_each(|&it| arrows[it] = leg.arrow);
        }
        for node in &self.nodes {
            if let Role::Box(index) = node.role {
                hints[index] = [0, 1].map(|side| {
                    let hint = |&it: &usize| (self.key(self.segments[it][side]), arrows[it]);
                    let mut hints: Vec<_> = node.sides[side].iter().map(hint).collect();
                    hints.sort_unstable();
                    hints
                });
            }
        }
    }

    pub fn set_row(&mut self, layer: usize, row: Vec<usize>) {
        for (place, &node) in row.iter().enumerate() {
            self.nodes[node].place = place;
        }
        self.rows[layer] = row;
    }

    /// Orders the ports of one layer from the left, before any has its position.
    pub fn key(&self, port: Port) -> i64 {
        let node = &self.nodes[port.node];
        let within = match port.offset {
            Some(offset) if node.size.breadth > 0 => {
                1000 * i64::from(offset) / i64::from(node.size.breadth)
            }
            _ => 500,
        };
        1001 * node.place as i64 + within
    }

    pub fn x(&self, port: Port) -> i32 {
        self.nodes[port.node].left + port.offset.unwrap_or(0)
    }
}

/// The ranks, with the parts that no arrow joins packed on shelves, one below another.
fn shelve(level: &Level, sizes: &[Size]) -> Vec<usize> {
    let mut parts: Vec<usize> = (0..sizes.len()).collect();
    for leg in &level.legs {
        if let [Some(one), Some(other)] = leg.ends.map(|end| Some(parts[end.member()?])) {
            let joined = parts.iter_mut().filter(|part| **part == one.max(other));
            joined.for_each(|part| *part = one.min(other));
        }
    }
    let area = |size: &Size| i64::from(size.breadth + 2 * GAP) * i64::from(size.depth + 3 * GAP);
    let square = (2 * sizes.iter().map(area).sum::<i64>()).isqrt() as i32;
    let mut ranks = level.ranks.clone();
    let (mut shelf, mut next_shelf, mut taken) = (0, 0, 0);
    for part in (0..sizes.len()).filter(|&part| parts[part] == part) {
        let members = Vec::from_iter((part..sizes.len()).filter(|&member| parts[member] == part));
        let mut breadths = vec![0; sizes.len()];
        for &member in &members {
            breadths[ranks[member]] += sizes[member].breadth + 2 * GAP;
        }
        let breadth = breadths.iter().copied().max().unwrap_or(0);
        if taken > 0 && taken + breadth > SHELF.max(square) {
            (shelf, taken) = (next_shelf, 0);
        }
        taken += breadth;
        for member in members {
            ranks[member] += shelf;
            next_shelf = next_shelf.max(ranks[member] + 1);
        }
    }
    ranks
}

//! A finished group: its layers stacked, its lines routed, and a border and a heading around them.

use super::channel;
use super::layers::{Layers, Node, Role};
use super::size::{self, GAP, LOOP, Size};
use crate::diagram::Direction;
use crate::diagram::scene::Scene;

/// How far a line runs straight from a box, which leaves room for its head.
const STUB: i32 = 16;
/// The distance between two tracks of a channel.
const TRACK: i32 = 8;
/// The room above and below a heading.
const HEADROOM: i32 = 7;

/// Across the flow, and along it.
pub type Spot = [i32; 2];

#[derive(Clone, Copy)]
pub struct Area {
    pub corner: Spot,
    pub size: Size,
}

/// It can be stretched to the right and downwards, since lines cross its border upright.
#[derive(Clone, Default)]
pub struct Block {
    pub size: Size,
    /// From its corner to the origin of all that follows.
    pub inset: Spot,
    pub heading: Option<Area>,
    pub boxes: Vec<(usize, Area)>,
    /// Each after its arrow.
    pub labels: Vec<(usize, Area)>,
    /// The arrow, the step and the path of each leg, in the arrow's direction.
    pub legs: Vec<(usize, usize, Vec<Spot>)>,
    pub starts: Vec<Vec<Spot>>,
    /// Each arrow that passes the border, and where.
    gates: Vec<(usize, i32)>,
}

impl Block {
    pub fn new(scene: &Scene, group: usize, layers: &Layers) -> Self {
        let Stack { tops, turns, depth } = Stack::new(layers);
        let mut block = Self::default();
        for (node, &top) in layers.nodes.iter().zip(&tops) {
            let area = Area {
                corner: [node.left, top],
                size: node.size,
            };
            match node.role {
                Role::Box(index) => block.boxes.push((index, area)),
                Role::Label(arrow) => block.labels.push((arrow, area)),
                Role::Turn(arrow) => {
                    let (corner, size) = (
                        [node.left + GAP, top],
                        size::label(scene, &scene.arrows[arrow]),
                    );
                    block.labels.push((arrow, Area { corner, size }));
                }
                Role::Gate(arrow) => block.gates.push((arrow, node.left)),
                Role::Dot | Role::Bend => {}
            }
            if let Some((arrow, label)) = node.own_loop {
                block.add_loop(area, arrow, label);
            }
        }
        let path = |segment: usize| {
            // A line ends on the side of a box, and runs to the middle of anything else.
            let [upper, lower] = [0, 1].map(|end| {
                let port = layers.segments[segment][end];
                let Node { role, size, .. } = layers.nodes[port.node];
                let down = match role {
                    Role::Box(_) => [size.depth, 0][end],
                    _ => size.depth / 2,
                };
                [layers.x(port), tops[port.node] + down]
            });
            let [first, second] = turns[segment];
            [upper, [upper[0], first], [lower[0], second], lower]
        };
        block.starts = layers.starts.iter().map(|&it| path(it).to_vec()).collect();
        for (leg, segments) in &layers.legs {
            let mut spots: Vec<Spot> = segments.iter().flat_map(|&it| path(it)).collect();
            if let [down, up] = segments[..]
                && layers.segments[down][1].node == layers.segments[up][1].node
            {
                spots[4..].reverse();
            }
            if leg.points_up {
                spots.reverse();
            }
            block.legs.push((leg.arrow, leg.step, spots));
        }
        block.frame(scene, group, layers, depth);
        block
    }

    /// How far from the left `arrow` passes the border.
    pub fn gate(&self, arrow: usize) -> Option<i32> {
        let (_, x) = self.gates.iter().find(|gate| gate.0 == arrow)?;
        Some(self.inset[0] + x)
    }

    fn add_loop(&mut self, Area { corner, size }: Area, arrow: usize, label: Size) {
        let [x, y] = [corner[0] + size.breadth, corner[1] + size.depth / 2];
        let path = [[x, y - 7], [x + LOOP, y - 7], [x + LOOP, y + 7], [x, y + 7]];
        self.legs.push((arrow, 0, path.to_vec()));
        let corner = [x + LOOP + 2, y - label.depth / 2];
        self.labels.push((
            arrow,
            Area {
                corner,
                size: label,
            },
        ));
    }

    /// Draws the border around the layers, which are `depth` deep, and finds a place for the heading.
    fn frame(&mut self, scene: &Scene, group: usize, layers: &Layers, depth: i32) {
        let margin = if layers.is_parallel { 8 } else { GAP };
        let (mut left, mut right) = (i32::MAX, i32::MIN);
        for node in &layers.nodes {
            left = left.min(node.left - margin);
            right = right.max(node.left + node.room().breadth + margin);
        }
        let (mut top, mut bottom) = (0, depth);
        if let Some(shape) = scene.boxes.get(group) {
            let size = size::heading(scene, shape);
            let corner = if scene.direction == Direction::Down {
                let gates = layers.rows[0].iter().map(|&it| &layers.nodes[it]);
                let gates =
                    Vec::from_iter(gates.filter(|it| it.role != Role::Bend).map(|it| it.left));
                top = -size.depth - 2 * HEADROOM;
                [
                    heading_left(&gates, size.breadth, &mut left, &mut right),
                    top + HEADROOM,
                ]
            } else {
                // The top of the picture is the left of the flow, where no line passes.
                (left, top) = (left - size.breadth - HEADROOM, -GAP);
                bottom = bottom.max(top + size.depth);
                [left + HEADROOM, top]
            };
            self.heading = Some(Area { corner, size });
        }
        self.inset = [-left, -top];
        self.size = Size {
            breadth: right - left,
            depth: bottom - top,
        };
    }
}

/// The first place between the `gates` that is broad enough for a heading. If there is none, the border moves out.
fn heading_left(gates: &[i32], breadth: i32, left: &mut i32, right: &mut i32) -> i32 {
    let cuts = [&[*left], gates, &[*right]].concat();
    if let Some(gap) = cuts.windows(2).find(|gap| gap[1] - gap[0] >= breadth) {
        return gap[0];
    }
    let (Some(&first), Some(&last)) = (gates.first(), gates.last()) else {
        *left -= (breadth - (*right - *left)) / 2;
        *right = *left + breadth;
        return *left;
    };
    // A heading is looked for on the left, so the right must be much the better.
    if *right - last > first - *left + 60 {
        *right = last + breadth;
        last
    } else {
        *left = first - breadth;
        *left
    }
}

/// The positions along the flow.
struct Stack {
    /// For each node.
    tops: Vec<i32>,
    /// For each segment: where it leaves the line of its upper end, and meets that of its lower.
    turns: Vec<[i32; 2]>,
    depth: i32,
}

impl Stack {
    fn new(layers: &Layers) -> Self {
        let mut tops = vec![0; layers.nodes.len()];
        let mut turns = vec![[0; 2]; layers.segments.len()];
        let holds_boxes =
            |layer: usize| layer.is_multiple_of(2) && (2..layers.rows.len() - 1).contains(&layer);
        let mut y = 0;
        for (layer, row) in layers.rows.iter().enumerate() {
            let depths = row.iter().map(|&node| layers.nodes[node].room().depth);
            let depth = depths.max().unwrap_or(0);
            let mut segments: Vec<usize> = Vec::new();
            for &index in row {
                let node = &layers.nodes[index];
                segments.extend(&node.sides[1]);
                tops[index] = y + match node.role {
                    Role::Box(_) => (node.room().depth - node.size.depth) / 2,
                    Role::Dot => depth - node.size.depth,
                    _ => (depth - node.size.depth) / 2,
                };
            }
            y += depth;

            let ends = |&segment: &usize| layers.segments[segment].map(|port| layers.x(port));
            let lines: Vec<[i32; 2]> = segments.iter().map(ends).collect();
            let tracks = channel::tracks(&lines);
            let stubs = [layer, layer + 1].map(holds_boxes);
            if lines.iter().all(|[from, to]| from == to) {
                segments.iter().for_each(|&segment| turns[segment] = [y; 2]);
                // Regions stand close under the heading of their state, and close above its border.
                let is_snug = layers.is_parallel && lines.is_empty();
                y += match stubs {
                    [false, false] => 0,
                    [true, _] if is_snug => 8,
                    _ if is_snug || layer == 1 && lines.is_empty() => 0,
                    _ => STUB,
                };
                continue;
            }
            let [above, below] = stubs.map(|stub| if stub { STUB } else { TRACK });
            let is_aslant =
                |(track, [from, to]): (&Option<i32>, &[i32; 2])| track.is_none() && from != to;
            let least = if tracks.iter().zip(&lines).any(is_aslant) {
                2
            } else {
                0
            };
            let last = tracks
                .iter()
                .flatten()
                .fold(least, |last, &it| it.max(last));
            y += above;
            for (segment, track) in segments.into_iter().zip(tracks) {
                turns[segment] =
                    track.map_or([y - 4, y + last * TRACK + 4], |it| [y + it * TRACK; 2]);
            }
            y += last * TRACK + below;
        }
        Self {
            tops,
            turns,
            depth: y,
        }
    }
}

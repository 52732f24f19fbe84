//! Places a scene: each group is laid out by itself, and then stands as one box in the group around it.
//!
//! Within a group this is Sugiyama's layered layout. An arrow that crosses a border is cut into
//! legs, one for each group that it runs through, and the legs meet at gates in the top or bottom
//! border. A leg keeps clear of every box of its group, so no arrow crosses a group that holds
//! neither of its ends.
//!
//! | Module | Decides |
//! |---|---|
//! | [`plan`] | the rank of each box, and the legs of each arrow |
//! | [`layers`] | the layers of one group, with a node for each box, label and passing line |
//! | [`order`] | the order within each layer, for few crossings |
//! | [`position`] | the place across the flow, for straight arrows |
//! | [`channel`] | the turns between two layers |
//! | [`block`] | the place along the flow, and the group's border and heading |
//! | [`fold`] | other ranks to try, if the picture is too long for a page |
//!
//! All of them work in whole pixels, so a picture is the same on every platform, and for a flow
//! downwards. A flow to the right is mirrored at the end.

mod block;
mod channel;
mod fold;
mod layers;
mod order;
mod plan;
mod position;
mod simplex;
mod size;

use super::Direction;
use super::geometry::{Point, Rect};
use super::scene::Scene;
use crate::Error;
use block::{Area, Block, Spot};
use layers::{Hints, Layers, Role};
use plan::{End, Leg, Level};
pub(super) use size::{DOT, FONT, LINE, PADDING};

const MAX_BOXES: usize = 300;
const MAX_ARROWS: usize = 400;
/// The time grows with the sum over all arrows of the ranks that each crosses.
const MAX_CROSSED_LAYERS: usize = 5000;
const MAX_DEPTH: usize = 16;
/// How many pixels of detour are as bad as one crossing.
const CROSSING: f64 = 200.0;
/// How many are as bad as an arrow that turns round, or points against the flow.
const TURN: f64 = 200.0;
/// How many are as bad as a page that must be one pixel broader.
const PAGE: f64 = 8.0;
/// How much longer than broad a page is.
const PAGE_SHAPE: f64 = 1.3;
/// A picture up to this long is left as it is, however narrow.
const PAGE_LENGTH: f64 = 1200.0;

#[derive(Debug)]
pub(super) struct Layout {
    pub boxes: Vec<Rect>,
    /// Where each box's text stands: the box itself, or the heading of a group.
    pub headings: Vec<Rect>,
    /// One for each arrow of the scene.
    pub routes: Vec<Route>,
    /// The arrows that mark a start. Each begins at the centre of its dot.
    pub starts: Vec<Vec<Point>>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Route {
    pub path: Vec<Point>,
    pub label: Rect,
}

pub(super) fn lay_out(scene: &Scene) -> Result<Layout, Error> {
    let nodes = scene.boxes.iter().filter(|shape| shape.node.is_some());
    Error::check_size("boxes", nodes.count(), MAX_BOXES)?;
    Error::check_size("arrows", scene.arrows.len(), MAX_ARROWS)?;
    let depths = (0..scene.boxes.len()).map(|index| scene.outwards(index).count());
    Error::check_size("levels of nesting", depths.max().unwrap_or(0), MAX_DEPTH)?;
    size::check(scene)?;
    let mut given = vec![None; scene.boxes.len() + 1];
    let mut levels = plan::levels(scene, &given);
    let crossed = levels.iter().map(Level::crossed_layers).sum();
    Error::check_size("layers crossed by arrows", crossed, MAX_CROSSED_LAYERS)?;

    // Effort is counted and not timed, so that a picture is the same on every run.
    let rounds = (1500 / crossed.max(1)).clamp(2, 6);
    let mut best = search(scene, &levels, rounds, 10);
    let mut tries = (5000 / crossed.max(1)).min(60);
    let (mut group, mut unchanged) = (scene.boxes.len(), 0);
    let mut is_folded = false;
    while best.is_too_long && unchanged < given.len() {
        let mut winner = None;
        for ranks in fold::variants(scene, &levels[group])
            .into_iter()
            .take(tries)
        {
            tries -= 1;
            let mut changed = given.clone();
            changed[group] = Some(ranks);
            let plan = plan::levels(scene, &changed);
            let next = search(scene, &plan, 2, 3);
            if next.cost < best.cost {
                (best, winner) = (next, Some((changed, plan)));
            }
        }
        match winner {
            Some(winner) => ((given, levels), unchanged, is_folded) = (winner, 0, true),
            None => (group, unchanged) = ((group + 1) % given.len(), unchanged + 1),
        }
    }
    if is_folded {
        best = best.or_better(search(scene, &levels, rounds, 10));
    }
    Ok(best.layout)
}

struct Attempt {
    layout: Layout,
    cost: f64,
    is_too_long: bool,
}

impl Attempt {
    fn or_better(self, other: Self) -> Self {
        if other.cost < self.cost { other } else { self }
    }
}

/// A group is laid out before the one around it, and so cannot know where its arrows go on.
/// Each round tells the next. In each, a level gets at most `shuffles` tries at its order.
fn search(scene: &Scene, levels: &[Level], rounds: usize, shuffles: usize) -> Attempt {
    let mut hints = vec![Hints::default(); levels.len()];
    let mut best = attempt(scene, levels, &mut hints, 0, shuffles);
    for round in (1..rounds).filter(|_| levels.iter().any(Level::has_gates)) {
        // Hints can settle on a poor order, so the second half starts afresh.
        if round == 3 {
            hints.fill(Hints::default());
        }
        best = best.or_better(attempt(scene, levels, &mut hints, round as u64, shuffles));
    }
    best
}

fn attempt(
    scene: &Scene,
    levels: &[Level],
    hints: &mut [Hints],
    seed: u64,
    shuffles: usize,
) -> Attempt {
    let root = scene.boxes.len();
    let mut blocks = vec![Block::default(); root + 1];
    let (mut crossings, mut turns) = (0, 0);
    for group in (0..root).rev().chain([root]) {
        if !levels[group].members.is_empty() {
            let mut layers = Layers::new(scene, group, &levels[group], &blocks, &hints[group]);
            order::untangle(&mut layers, seed, shuffles);
            position::place(&mut layers);
            crossings += order::crossings(&layers);
            turns += layers
                .nodes
                .iter()
                .filter(|it| matches!(it.role, Role::Turn(_)))
                .count();
            let is_against = |leg: &&Leg| leg.points_up && !leg.ends.contains(&End::Gate);
            turns += levels[group].legs.iter().filter(is_against).count();
            layers.leave_hints(hints);
            blocks[group] = Block::new(scene, group, &layers);
        }
    }
    let layout = assemble(scene, &blocks);
    let lines = layout.routes.iter().flat_map(|route| route.path.windows(2));
    let length: f64 = lines.map(|line| line[0].distance(line[1])).sum();
    let [breadth, depth] = [blocks[root].size.breadth, blocks[root].size.depth].map(f64::from);
    Attempt {
        layout,
        cost: length
            + CROSSING * crossings as f64
            + TURN * turns as f64
            + PAGE * breadth.max(depth / PAGE_SHAPE),
        is_too_long: depth > PAGE_LENGTH.max(PAGE_SHAPE * breadth),
    }
}

/// Puts each block in its place, and joins the legs of each arrow.
fn assemble(scene: &Scene, blocks: &[Block]) -> Layout {
    let root = scene.boxes.len();
    let turned = |[x, y]: [f64; 2]| match scene.direction {
        Direction::Down => Point { x, y },
        Direction::Right => Point { x: y, y: x },
    };
    let mut layout = Layout {
        boxes: vec![Rect::default(); root],
        headings: vec![Rect::default(); root],
        routes: vec![Route::default(); scene.arrows.len()],
        starts: Vec::new(),
    };
    let mut origins = vec![[0, 0]; root + 1];
    let mut legs = Vec::new();
    for group in [root].into_iter().chain(0..root) {
        let (block, [left, top]) = (&blocks[group], origins[group]);
        let [left, top] = [left + block.inset[0], top + block.inset[1]];
        let point = |&[x, y]: &Spot| turned([left + x, top + y].map(f64::from));
        let rect = |area: &Area| {
            let size = turned([area.size.breadth, area.size.depth].map(f64::from));
            let centre = point(&area.corner).moved(size.x / 2.0, size.y / 2.0);
            Rect {
                centre,
                width: size.x,
                height: size.y,
            }
        };
        if let Some(heading) = &block.heading {
            layout.headings[group] = rect(heading);
        }
        for (index, area) in &block.boxes {
            origins[*index] = [left + area.corner[0], top + area.corner[1]];
            (layout.boxes[*index], layout.headings[*index]) = (rect(area), rect(area));
        }
        for (arrow, area) in &block.labels {
            layout.routes[*arrow].label = rect(area);
        }
        for path in &block.starts {
            layout
                .starts
                .push(corners(path.iter().map(point).collect()));
        }
        for (arrow, step, path) in &block.legs {
            legs.push((*step, *arrow, Vec::from_iter(path.iter().map(point))));
        }
    }
    legs.sort_by_key(|&(step, ..)| step);
    for (_, arrow, path) in legs {
        layout.routes[arrow].path.extend(path);
    }
    for route in &mut layout.routes {
        route.path = corners(std::mem::take(&mut route.path));
    }
    layout
}

/// The path without the points at which it runs straight on.
fn corners(path: Vec<Point>) -> Vec<Point> {
    let mut kept: Vec<Point> = Vec::new();
    for point in path {
        if let [.., a, b] = kept[..]
            && (b.x - a.x) * (point.y - b.y) == (b.y - a.y) * (point.x - b.x)
        {
            kept.pop();
        }
        if kept.last() != Some(&point) {
            kept.push(point);
        }
    }
    kept
}

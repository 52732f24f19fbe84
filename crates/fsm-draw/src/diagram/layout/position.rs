//! Places nodes and ports across the flow, by one linear program.

use super::layers::{Layers, Node, Role};
use super::simplex::{Program, Term};
use super::size::{GAP, LINE};

// What a pixel costs: of a sidestep in a line, of the whole breadth, of a port away from its even
// share of a side or a line away from the middle of its label, and between neighbours.
const SIDESTEP: i32 = 24;
const BREADTH: i32 = 20;
const OFF_CENTRE: i32 = 4;
const SPREAD: i32 = 1;

/// Sets the left of every node, and the offset of every port.
pub fn place(layers: &mut Layers) {
    let mut program = Program::default();
    let (anchors, is_straight) = align(layers, &mut program);
    let slid = (layers.nodes.iter().zip(&anchors)).map(|(node, &it)| slide(node, it, &mut program));
    let lefts: Vec<Term> = slid.collect();
    let (left, right) = (program.variable(), program.variable());
    program.keep_below(left, right, BREADTH);
    for row in &layers.rows {
        if let (Some(&first), Some(&last)) = (row.first(), row.last()) {
            program.keep_below(left, lefts[first], 0);
            program.keep_below(
                lefts[last].plus(layers.nodes[last].room().breadth),
                right,
                0,
            );
        }
        for pair in row.windows(2) {
            let [one, next] = [pair[0], pair[1]].map(|node| &layers.nodes[node]);
            let distance = one.room().breadth + clearance(layers, one, next);
            program.keep_below(lefts[pair[0]].plus(distance), lefts[pair[1]], SPREAD);
        }
    }
    let mut ports = vec![[Term::default(); 2]; layers.segments.len()];
    for (node, &left) in layers.nodes.iter().zip(&anchors) {
        for side in 0..2 {
            for (segment, port) in side_ports(layers, node, side, left, &mut program) {
                ports[segment][1 - side] = port;
            }
        }
    }
    for segment in (0..ports.len()).filter(|&segment| !is_straight[segment]) {
        // Where lines fan out, each turns before its label, which then stands next to its box.
        let roles = layers.segments[segment].map(|port| layers.nodes[port.node].role);
        let more = if matches!(roles, [Role::Label(_), Role::Box(_)]) {
            OFF_CENTRE
        } else {
            0
        };
        program.attract(ports[segment][0], ports[segment][1], SIDESTEP + more);
    }
    let solution = program.solve();
    for (node, left) in layers.nodes.iter_mut().zip(lefts) {
        node.left = left.value(&solution);
    }
    for (ends, terms) in layers.segments.iter_mut().zip(ports) {
        for (port, term) in ends.iter_mut().zip(terms) {
            port.offset = Some(term.value(&solution) - layers.nodes[port.node].left);
        }
    }
}

/// The left of a node whose ports are measured from `anchor`. A label may slide across its line,
/// unless it has several lines, of which a short one would leave the arrow broken.
fn slide(node: &Node, anchor: Term, program: &mut Program) -> Term {
    let play = node.size.breadth / 2 - GAP;
    if !matches!(node.role, Role::Label(_)) || play <= 0 || f64::from(node.size.depth) > 2.0 * LINE
    {
        return anchor;
    }
    let left = program.variable();
    program.keep_below(anchor.plus(-play), left, 0);
    program.keep_below(left, anchor.plus(play), 0);
    program.attract(left, anchor, OFF_CENTRE);
    left
}

fn clearance(layers: &Layers, one: &Node, next: &Node) -> i32 {
    match (one.role, next.role) {
        (Role::Box(_), Role::Box(_)) if layers.is_parallel => 8,
        (Role::Box(_), Role::Box(_)) => 2 * GAP,
        _ => GAP,
    }
}

/// The anchor of each node, and for each segment whether it is straight whatever the solution.
///
/// The bends and the label of a leg share one variable, except where two such legs cross. That
/// keeps long arrows straight, and the program small.
fn align(layers: &Layers, program: &mut Program) -> (Vec<Term>, Vec<bool>) {
    let mut anchors = vec![Term::default(); layers.nodes.len()];
    let mut is_straight = vec![false; layers.segments.len()];
    let is_box = |node: usize| matches!(layers.nodes[node].role, Role::Box(_));
    for row in &layers.rows {
        let mut free_from = 0;
        for &node in row {
            anchors[node] = if let [segment] = layers.nodes[node].sides[0][..]
                && let [upper, lower] = layers.segments[segment]
                && let (Some(above), Some(below)) = (upper.offset, lower.offset)
                && !(is_box(node) || is_box(upper.node))
                && layers.nodes[upper.node].place >= free_from
            {
                free_from = layers.nodes[upper.node].place + 1;
                is_straight[segment] = true;
                anchors[upper.node].plus(above - below)
            } else {
                program.variable()
            };
        }
    }
    (anchors, is_straight)
}

/// The position of each segment's port on one side of a node.
///
/// The fixed ports cut the side into stretches. Each loose port takes the stretch in which it
/// crosses least, of those that have room.
fn side_ports(
    layers: &Layers,
    node: &Node,
    side: usize,
    left: Term,
    program: &mut Program,
) -> Vec<(usize, Term)> {
    let far_end = |segment: usize| layers.key(layers.segments[segment][side]);
    let (mut fixed, mut loose) = (Vec::new(), Vec::new());
    for &segment in &node.sides[side] {
        match layers.segments[segment][1 - side].offset {
            Some(offset) => fixed.push((i64::from(offset), segment)),
            None => loose.push((far_end(segment), segment)),
        }
    }
    fixed.sort_unstable();
    loose.sort_unstable();
    if let (Role::Turn(_), [(_, first), (_, second)]) = (node.role, &loose[..]) {
        return vec![(*first, left), (*second, left.plus(node.size.breadth))];
    }
    let mut cuts = vec![0];
    cuts.extend(fixed.iter().map(|&(offset, _)| offset as i32));
    cuts.push(node.size.breadth);
    let mut stretches = vec![Vec::new(); fixed.len() + 1];
    for (key, segment) in loose {
        let wish = fixed.iter().filter(|&&(_, it)| far_end(it) < key).count();
        let has_room =
            |&at: &usize| (stretches[at].len() as i32 + 2) * GAP <= cuts[at + 1] - cuts[at];
        let at = (0..stretches.len())
            .filter(has_room)
            .min_by_key(|at| at.abs_diff(wish));
        stretches[at.expect("the node was widened for its ports")].push(segment);
    }
    let fixed = fixed
        .iter()
        .map(|&(offset, it)| (it, left.plus(offset as i32)));
    let mut ports: Vec<(usize, Term)> = fixed.collect();
    for (segments, ends) in stretches.iter().zip(cuts.windows(2)) {
        let mut before = left.plus(ends[0]);
        for (number, &segment) in (1..).zip(segments) {
            let port = program.variable();
            let share = ends[0] + (ends[1] - ends[0]) * number / (segments.len() as i32 + 1);
            program.keep_below(before.plus(GAP), port, 0);
            program.attract(port, left.plus(share), OFF_CENTRE);
            ports.push((segment, port));
            before = port;
        }
        if !segments.is_empty() {
            program.keep_below(before.plus(GAP), left.plus(ends[1]), 0);
        }
    }
    ports
}

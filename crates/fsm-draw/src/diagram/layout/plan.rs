//! What needs no sizes: the rank of each box in its group, and the legs of each arrow.

use std::collections::VecDeque;

use super::simplex::Program;
use crate::diagram::Form;
use crate::diagram::scene::Scene;

/// The inside of one group, or the outermost boxes.
#[derive(Clone, Default)]
pub struct Level {
    /// The boxes directly in it. A member is known by its place in this list.
    pub members: Vec<usize>,
    pub ranks: Vec<usize>,
    pub legs: Vec<Leg>,
}

/// The part of an arrow that runs in one level.
#[derive(Clone, Copy)]
pub struct Leg {
    pub arrow: usize,
    /// The legs of an arrow follow each other in the order of their steps.
    pub step: usize,
    /// The upper and the lower. If both have one rank, the leg turns round below them.
    pub ends: [End; 2],
    pub points_up: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum End {
    /// A gate in the level's own border: the top one for an upper end, else the bottom one.
    Gate,
    /// The arrow ends on this member.
    On(usize),
    /// The arrow goes on inside this member.
    Through(usize),
}

impl End {
    pub fn member(self) -> Option<usize> {
        match self {
            Self::Gate => None,
            Self::On(member) | Self::Through(member) => Some(member),
        }
    }
}

impl Level {
    pub fn has_gates(&self) -> bool {
        self.legs.iter().any(|leg| leg.ends.contains(&End::Gate))
    }

    pub fn crossed_layers(&self) -> usize {
        let last = self.ranks.iter().copied().max().unwrap_or(0);
        let span = |leg: &Leg| {
            let [upper, lower] = leg.ends.map(|end| Some(self.ranks[end.member()?]));
            (lower.unwrap_or(last) - upper.unwrap_or(0)).max(1)
        };
        self.legs.iter().map(span).sum()
    }
}

/// A level for each box, which is empty unless it is a group, and then the outermost level.
/// Each takes the ranks that are `given` for it, if any are.
pub fn levels(scene: &Scene, given: &[Option<Vec<usize>>]) -> Vec<Level> {
    let root = scene.boxes.len();
    let mut levels = vec![Level::default(); root + 1];
    let mut places = Vec::new();
    for (index, shape) in scene.boxes.iter().enumerate() {
        let members = &mut levels[shape.parent.unwrap_or(root)].members;
        places.push(members.len());
        members.push(index);
    }
    let mut scoped = vec![Vec::new(); root + 1];
    for (index, arrow) in scene.arrows.iter().enumerate() {
        let scope = scene.scope(arrow);
        // From each end out to the member of the scope that holds it.
        let chains = [arrow.from, arrow.to].map(|end| {
            Vec::from_iter(
                scene
                    .outwards(end)
                    .take_while(|&outer| Some(outer) != scope),
            )
        });
        if arrow.from != arrow.to {
            scoped[scope.unwrap_or(root)].push((index, chains));
        }
    }
    let end = |chain: &[usize]| match *chain {
        [only] => End::On(places[only]),
        _ => End::Through(places[chain[chain.len() - 1]]),
    };

    // From the outside in, since the ranks of a level decide by which border its members are left.
    for group in [root].into_iter().chain(0..root) {
        let outermost = |chain: &Vec<usize>| places[chain[chain.len() - 1]];
        let arrows = scoped[group].iter();
        let edges = Vec::from_iter(arrows.map(|(_, chains)| chains.each_ref().map(outermost)));
        let is_parallel = (scene.boxes.get(group)).is_some_and(|it| it.form == Form::Parallel);
        levels[group].ranks = if is_parallel {
            vec![0; levels[group].members.len()]
        } else if let Some(ranks) = &given[group] {
            ranks.clone()
        } else {
            ranks(scene, &levels[group], &edges)
        };
        for (&(arrow, ref chains), edge) in scoped[group].iter().zip(edges) {
            let [from, to] = edge.map(|member| levels[group].ranks[member]);
            let mut add = |level: usize, step: usize, mut ends: [End; 2], points_up: bool| {
                if points_up {
                    ends.reverse();
                }
                levels[level].legs.push(Leg {
                    arrow,
                    step,
                    ends,
                    points_up,
                });
            };
            let [out, into] = chains;
            for at in 1..out.len() {
                add(out[at], at, [end(&out[..at]), End::Gate], from > to);
            }
            add(group, out.len(), [end(out), end(into)], from > to);
            for at in 1..into.len() {
                let step = out.len() + into.len() - at;
                add(into[at], step, [End::Gate, end(&into[..at])], from >= to);
            }
        }
    }
    levels
}

/// Ranks that keep the arrows short, and most of them pointing down. So far `level` has only the
/// legs that pass its border.
fn ranks(scene: &Scene, level: &Level, edges: &[[usize; 2]]) -> Vec<usize> {
    let count = level.members.len();
    let mut successors = vec![Vec::new(); count];
    for &[from, to] in edges {
        successors[from].push(to);
    }
    let starts = (0..count).filter(|&member| {
        let shape = &scene.boxes[level.members[member]];
        shape.start || shape.form == Form::Start
    });
    let roots: Vec<usize> = starts.chain(0..count).collect();
    let deep = ranks_in_order(level, edges, &depth_first(&successors, &roots));
    let broad = ranks_in_order(level, edges, &breadth_first(&successors, &roots));
    let cost = |ranks: &[usize]| -> usize {
        let cost = |&[from, to]: &[usize; 2]| {
            ranks[from].abs_diff(ranks[to]) + usize::from(ranks[from] > ranks[to])
        };
        edges.iter().map(cost).sum()
    };
    if cost(&broad) < cost(&deep) {
        broad
    } else {
        deep
    }
}

/// The reverse of the order in which a depth-first search finishes. Only arrows that close a cycle go against it.
fn depth_first(successors: &[Vec<usize>], roots: &[usize]) -> Vec<usize> {
    fn visit(successors: &[Vec<usize>], at: usize, seen: &mut [bool], order: &mut Vec<usize>) {
        if !std::mem::replace(&mut seen[at], true) {
            for &next in &successors[at] {
                visit(successors, next, seen, order);
            }
            order.push(at);
        }
    }
    let (mut seen, mut order) = (vec![false; successors.len()], Vec::new());
    for &root in roots {
        visit(successors, root, &mut seen, &mut order);
    }
    order.reverse();
    order
}

fn breadth_first(successors: &[Vec<usize>], roots: &[usize]) -> Vec<usize> {
    let (mut seen, mut order) = (vec![false; successors.len()], Vec::new());
    for &root in roots {
        let mut queue = VecDeque::from([root]);
        while let Some(at) = queue.pop_front() {
            if !std::mem::replace(&mut seen[at], true) {
                order.push(at);
                queue.extend(&successors[at]);
            }
        }
    }
    order
}

/// The best ranks in which, of two joined members, the earlier in `order` is the higher.
fn ranks_in_order(level: &Level, edges: &[[usize; 2]], order: &[usize]) -> Vec<usize> {
    let mut program = Program::default();
    let (top, bottom) = (program.variable(), program.variable());
    let terms: Vec<_> = order.iter().map(|_| program.variable()).collect();
    let mut places = vec![0; order.len()];
    for (place, &member) in order.iter().enumerate() {
        places[member] = place;
        program.keep_below(top, terms[member], 0);
        program.keep_below(terms[member], bottom, 0);
    }
    for &[from, to] in edges {
        let [upper, lower] = if places[from] < places[to] {
            [from, to]
        } else {
            [to, from]
        };
        program.keep_below(terms[upper].plus(1), terms[lower], 2);
    }
    for leg in &level.legs {
        let [upper, lower] = leg.ends.map(|end| Some(terms[end.member()?]));
        program.keep_below(upper.unwrap_or(top), lower.unwrap_or(bottom), 1);
    }
    let solution = program.solve();
    let values: Vec<i32> = terms.iter().map(|term| term.value(&solution)).collect();
    let least = values.iter().copied().min().unwrap_or(0);
    (values.iter().map(|value| (value - least) as usize)).collect()
}

//! Places a graph on rows and columns.
//!
//! A node is an upright wire on the border between two columns, and an edge a level wire in one row.
//! The edges are laid path by path, depth first, and each path rises until it meets those above. That
//! gives a series-parallel network no crossing. In any other, a search reorders the paths. A crossing
//! that remains is drawn as one, so every order gives a true drawing.

use fsm_core::support::mix;

use super::branch::load_rank;
use super::graph::{Graph, Item, LEFT, RIGHT};
use crate::model::{Element, PartId, Wiring};

/// No order is looked for that would mend more crossings than this.
const HOPELESS: usize = 16;
/// The edges that a search may lay, over all its tries.
const EFFORT: usize = 12_000;

#[derive(Debug)]
pub(super) struct Grid {
    pub graph: Graph,
    /// The border on which each node stands. Column `n` lies between the borders `n` and `n + 1`.
    pub borders: Vec<usize>,
    /// The nodes from this border on come after the loads, and keep to the right rail in a wider ladder.
    pub seam: usize,
    /// The row of each edge.
    pub rows: Vec<usize>,
    pub height: usize,
    pub crossings: usize,
}

impl Grid {
    pub fn new(wiring: &Wiring, graph: Graph) -> Self {
        let (borders, seam) = borders(&graph);
        let mut turns = natural_turns(wiring, &graph);
        let mut grid = Self {
            graph,
            borders,
            seam,
            rows: Vec::new(),
            height: 0,
            crossings: 0,
        };
        grid.rows = grid.lay(&turns);
        grid.crossings = grid.count_crossings(&grid.rows);
        if (1..=HOPELESS).contains(&grid.crossings) {
            grid.untangle(&mut turns);
        }
        grid.height = grid.rows.iter().max().map_or(0, |last| last + 1);
        grid
    }

    pub fn width(&self) -> usize {
        self.borders[RIGHT]
    }

    /// The borders between which an edge takes room.
    pub fn span(&self, edge: usize) -> [usize; 2] {
        let edge = self.graph.edges[edge];
        let [from, to] = [edge.tail, edge.head].map(|node| self.borders[node]);
        match edge.item {
            Item::Symbol { .. } => [from, to],
            Item::From(_) => [to - 1, to],
            Item::To(_) => [from, from + 1],
        }
    }

    /// The first and the last row of each node's upright wire.
    pub fn uprights(&self, rows: &[usize]) -> Vec<[usize; 2]> {
        let mut uprights = vec![[usize::MAX, 0]; self.borders.len()];
        for (edge, &row) in self.graph.edges.iter().zip(rows) {
            for node in [edge.tail, edge.head] {
                let [top, bottom] = uprights[node];
                uprights[node] = [top.min(row), bottom.max(row)];
            }
        }
        uprights
    }

    /// Gives one edge after another the first or the last turn at its node. It first keeps only what
    /// helps, so as to stay near the natural order, and then wanders.
    fn untangle(&mut self, turns: &mut [i64]) {
        let forks = self.graph.onward.iter().filter(|edges| edges.len() > 1);
        let choices: Vec<usize> = forks.flatten().copied().collect();
        let moves = 2 * choices.len();
        for attempt in 0..(EFFORT / turns.len()).min(5 * moves) {
            let wanders = attempt >= moves;
            let pick = if wanders {
                (mix(attempt as u64) % moves as u64) as usize
            } else {
                attempt
            };
            let (edge, far) = (choices[pick / 2], (turns.len() + attempt) as i64);
            let before = std::mem::replace(&mut turns[edge], [far, -far][pick % 2]);
            let rows = self.lay(turns);
            let crossings = self.count_crossings(&rows);
            if crossings < self.crossings {
                (self.rows, self.crossings) = (rows, crossings);
            } else if crossings > self.crossings || !wanders {
                turns[edge] = before;
            }
            if self.crossings == 0 {
                break;
            }
        }
    }

    /// The row of each edge. At a fork, the path that soonest rejoins what is laid goes first, and of
    /// equals the edge with the lowest turn.
    fn lay(&self, turns: &[i64]) -> Vec<usize> {
        const UNLAID: usize = usize::MAX;
        let Graph { edges, onward, .. } = &self.graph;
        let mut rows = vec![UNLAID; edges.len()];
        let mut is_laid = vec![false; onward.len()];
        (is_laid[LEFT], is_laid[RIGHT]) = (true, true);
        let mut rejoins = vec![0; onward.len()];
        let mut skyline = Skyline::new(self.width());
        let (mut open, mut path) = (vec![LEFT], Vec::new());
        while let Some(&start) = open.last() {
            if onward[start].iter().all(|&edge| rows[edge] != UNLAID) {
                open.pop();
                continue;
            }
            for &node in self.graph.order.iter().rev() {
                let ahead = onward[node].iter().map(|&edge| rejoins[edges[edge].head]);
                rejoins[node] = if is_laid[node] {
                    self.borders[node]
                } else {
                    ahead.min().unwrap_or(self.width())
                };
            }
            let mut node = start;
            path.clear();
            while let Some(&edge) = (onward[node].iter())
                .filter(|&&edge| rows[edge] == UNLAID)
                .min_by_key(|&&edge| (rejoins[edges[edge].head], turns[edge]))
            {
                path.push(edge);
                node = edges[edge].head;
                if std::mem::replace(&mut is_laid[node], true) {
                    break;
                }
                open.push(node);
            }
            let (first, last) = (path[0], path[path.len() - 1]);
            let row = skyline.add(
                [self.span(first)[0], self.span(last)[1]],
                [
                    matches!(edges[first].item, Item::Symbol { .. }).then_some(start),
                    matches!(edges[last].item, Item::Symbol { .. }).then_some(node),
                ],
            );
            for &edge in &path {
                rows[edge] = row;
            }
            for &edge in &path[1..] {
                let node = edges[edge].tail;
                skyline.borders[self.borders[node]].claim(Some(node), row);
            }
        }
        rows
    }

    /// The level wires that pass an upright wire of another net.
    fn count_crossings(&self, rows: &[usize]) -> usize {
        let uprights = self.uprights(rows);
        let mut crossings = 0;
        for (node, &[top, bottom]) in uprights.iter().enumerate().skip(2) {
            let border = self.borders[node];
            for (edge, &row) in rows.iter().enumerate().take_while(|_| bottom > top + 1) {
                if top < row && row < bottom {
                    let ([from, to], edge) = (self.span(edge), self.graph.edges[edge]);
                    let meets = from < border && border <= to;
                    crossings += usize::from(meets && edge.head != node);
                }
            }
        }
        crossings
    }
}

/// The first free row in each column and on each border.
struct Skyline {
    columns: Vec<usize>,
    borders: Vec<Border>,
}

#[derive(Clone, Copy, Default)]
struct Border {
    /// The node that was last here. Its own paths may share a row, one on each side.
    node: Option<usize>,
    free_for_it: usize,
    free: usize,
}

impl Border {
    fn first_free(self, node: Option<usize>) -> usize {
        if node.is_some() && node == self.node {
            self.free_for_it
        } else {
            self.free
        }
    }

    fn claim(&mut self, node: Option<usize>, row: usize) {
        self.free_for_it = self.first_free(node).min(row);
        (self.node, self.free) = (node, self.free.max(row + 1));
    }
}

impl Skyline {
    fn new(width: usize) -> Self {
        Self {
            columns: vec![0; width],
            borders: vec![Border::default(); width + 1],
        }
    }

    /// Takes the highest free row between two borders, for a path between two nodes.
    fn add(&mut self, [from, to]: [usize; 2], nodes: [Option<usize>; 2]) -> usize {
        let node_at = |border| match border {
            _ if border == from => nodes[0],
            _ if border == to => nodes[1],
            _ => None,
        };
        let borders = (from..=to).map(|border| self.borders[border].first_free(node_at(border)));
        let columns = self.columns[from..to].iter().copied();
        let row = borders.chain(columns).max().unwrap_or(0);
        self.columns[from..to].fill(row + 1);
        for border in from..=to {
            self.borders[border].claim(node_at(border), row);
        }
        row
    }
}

/// Each node's border, and the seam. A node stands as far left as it can, but one that current
/// reaches only through a load stands as far right, so that the loads line up by the right rail.
fn borders(graph: &Graph) -> (Vec<usize>, usize) {
    let mut borders = graph.depths();
    let mut is_left = vec![false; borders.len()];
    is_left[LEFT] = true;
    for edge in graph.edges_in_order() {
        is_left[edge.head] |= is_left[edge.tail] && !edge.is_load;
    }
    is_left[RIGHT] = false;
    // A dead end too stays clear of the rail.
    let mut heights = vec![1; borders.len()];
    heights[RIGHT] = 0;
    for edge in graph.edges_in_order().rev() {
        is_left[edge.tail] |= is_left[edge.head];
        heights[edge.tail] = heights[edge.tail].max(heights[edge.head] + 1);
    }
    let nodes = || 0..is_left.len();
    let last_left = nodes()
        .filter(|&node| is_left[node])
        .map(|node| borders[node]);
    let seam = last_left.max().unwrap_or(0) + 1;
    let right = || nodes().filter(|&node| !is_left[node]);
    let width = seam + right().map(|node| heights[node]).max().unwrap_or(0);
    right().for_each(|node| borders[node] = width - heights[node]);
    (borders, seam)
}

/// The order that a draughtsman would give the paths at a fork: by their loads, and of those to one
/// load, a button first and the contact by which a relay holds itself last.
fn natural_turns(wiring: &Wiring, graph: &Graph) -> Vec<i64> {
    const NO_LOAD: (u8, PartId) = (u8::MAX, PartId(u32::MAX));
    let mut ahead = vec![(NO_LOAD, 0); graph.nets.len()];
    let mut keys = Vec::new();
    for &node in graph.order.iter().rev() {
        let mut best = None;
        for &index in &graph.onward[node] {
            let edge = graph.edges[index];
            let (mut load, length) = ahead[edge.head];
            let (mut holds, mut is_relay) = (false, false);
            match edge.item {
                Item::Symbol {
                    element: Element::Part(part),
                    ..
                } if edge.is_load => load = load_rank(wiring, part),
                Item::Symbol { element, .. } => {
                    let owner = wiring.owner(element);
                    (holds, is_relay) = (owner == load.1, !wiring.kind(owner).is_manual());
                }
                _ => {}
            }
            keys.push((load, holds, is_relay, length, index));
            best = Some(best.map_or((load, length + 1), |best| (load, length + 1).min(best)));
        }
        ahead[node] = best.unwrap_or((NO_LOAD, 0));
    }
    keys.sort_unstable();
    let mut turns = vec![0; keys.len()];
    for (turn, (.., edge)) in (0..).zip(keys) {
        turns[edge] = turn;
    }
    turns
}

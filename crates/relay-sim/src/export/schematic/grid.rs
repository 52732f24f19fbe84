//! Places a graph on rows and columns.
//!
//! A node is an upright wire on the border between two columns, and an edge a level wire in one row.
//! The edges are laid path by path, depth first, and each path rises until it meets those above. That
//! gives a series-parallel network no crossing. In any other, a search reorders the paths. A crossing
//! that remains is drawn as one, so every order gives a true drawing.

use fsm_core::support::mix;

use super::graph::{Edge, Graph, Item, LEFT, RIGHT};
use super::turns::natural_turns;
use crate::model::Wiring;

/// No order is looked for that would mend more crossings than this.
const HOPELESS: usize = 16;
/// The edges that a search may lay, over all its tries.
const EFFORT: usize = 12_000;
/// The row of an edge that has none yet.
const UNLAID: usize = usize::MAX;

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
        for with_bridges in [true, false] {
            grid.rows = grid.lay(&turns, with_bridges);
            grid.crossings = grid.count_crossings(&grid.rows);
            if grid.crossings == 0 {
                break;
            }
        }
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
            let rows = self.lay(turns, false);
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
    /// equals the edge with the lowest turn. `with_bridges`, a cross member is a path of its own.
    fn lay(&self, turns: &[i64], with_bridges: bool) -> Vec<usize> {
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
                let bridges = with_bridges && path.len() == 1 && rejoins[node] < self.seam;
                if is_laid[node] || (bridges && self.is_cross_member(edge, &rows)) {
                    break;
                }
                is_laid[node] = true;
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

    /// Whether the edge is the middle of a bridge: a path that is still to be laid reaches its head from
    /// farther left. That path then runs straight on, and the edge stands between the two arms.
    fn is_cross_member(&self, edge: usize, rows: &[usize]) -> bool {
        let Edge { tail, head, .. } = self.graph.edges[edge];
        (self.graph.edges.iter().zip(rows)).any(|(other, &row)| {
            other.head == head && row == UNLAID && self.borders[other.tail] < self.borders[tail]
        })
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
                    // Of two uprights on one border, the one that starts higher is on the left.
                    let is_left_of = |a: usize, b: usize| {
                        self.borders[a] == self.borders[b] && (uprights[a], a) < (uprights[b], b)
                    };
                    let meets = (from < border && border < to)
                        || is_left_of(node, edge.head)
                        || is_left_of(edge.tail, node);
                    crossings += usize::from(meets);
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

//! Turns a network into a graph whose edges all lead from the left rail towards the right one.

use hashbrown::HashMap;

use super::branch::{Branch, End};
use crate::model::{Element, NetId, Wiring};

/// The nets of the left and the right rail.
pub(super) type Rails = [Option<NetId>; 2];

/// The nodes of the two rails.
pub(super) const LEFT: usize = 0;
pub(super) const RIGHT: usize = 1;

/// What stands on an edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Item {
    /// It is `mirrored` if its first net is on the right.
    Symbol { element: Element, mirrored: bool },
    /// A net label, with a wire to its right alone.
    From(NetId),
    /// A net label, with a wire to its left alone.
    To(NetId),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Edge {
    pub item: Item,
    pub is_load: bool,
    pub tail: usize,
    pub head: usize,
}

/// A graph without cycles, in which every node can be reached from [`LEFT`].
#[derive(Debug)]
pub(super) struct Graph {
    pub edges: Vec<Edge>,
    /// For each node, the net that it wires together. A rail has none, nor has the wire behind a label.
    pub nets: Vec<Option<NetId>>,
    /// The edges that leave each node.
    pub onward: Vec<Vec<usize>>,
    /// The nodes, each before the heads of its edges.
    pub order: Vec<usize>,
}

impl Graph {
    pub fn new(wiring: &Wiring, network: &[Branch], rails: Rails) -> Self {
        let mut graph = Self {
            edges: Vec::new(),
            nets: vec![None; 2],
            onward: Vec::new(),
            order: Vec::new(),
        };
        graph.connect(wiring, network, rails);
        graph.order = graph.left_to_right();
        let mut places = vec![0; graph.nets.len()];
        for (place, &node) in graph.order.iter().enumerate() {
            places[node] = place;
        }
        graph.onward = vec![Vec::new(); graph.nets.len()];
        for (index, edge) in graph.edges.iter_mut().enumerate() {
            if let Item::Symbol { mirrored, .. } = &mut edge.item
                && places[edge.tail] > places[edge.head]
            {
                *mirrored = true;
                (edge.tail, edge.head) = (edge.head, edge.tail);
            }
            graph.onward[edge.tail].push(index);
        }
        graph
    }

    fn connect(&mut self, wiring: &Wiring, network: &[Branch], rails: Rails) {
        // For each wired net: its node, its ends, and whether it must have a label.
        let mut nodes: HashMap<NetId, (usize, usize, bool)> = HashMap::new();
        for branch in network {
            for net in branch.wired_nets() {
                let (_, ends, labelled) =
                    (nodes.entry(net)).or_insert_with(|| (self.add_node(Some(net)), 0, false));
                *ends += 1;
                *labelled |= branch.element.is_none() || branch.ends[0] == branch.ends[1];
            }
        }
        // A network must start on the left, if need be from the label of a net that is on the right.
        let ends = || network.iter().flat_map(|branch| branch.ends);
        let mut has_start = ends().any(|end| matches!(end, End::Left(_)));
        let has_rail = |end: End| Some(end.net()) == rails[RIGHT];
        for branch in network {
            let Some(element) = branch.element else {
                continue;
            };
            let mut ends = match branch.ends {
                [a @ End::Left(_), End::Left(b)] => [a, End::Right(b)],
                [End::Right(a), b @ End::Right(_)] if has_rail(b) => [End::Left(a), b],
                [a @ End::Right(_), End::Right(b)] => [a, End::Left(b)],
                [a @ End::Wired(net), b] if a == b => [a, End::Right(net)],
                ends => ends,
            };
            has_start |= ends.iter().any(|end| matches!(end, End::Left(_)));
            for end in &mut ends {
                if matches!(end, End::Right(_)) && !has_start && !has_rail(*end) {
                    (*end, has_start) = (End::Left(end.net()), true);
                }
            }
            let [tail, head] = ends.map(|end| match end {
                End::Wired(net) => nodes[&net].0,
                End::Left(net) if Some(net) == rails[LEFT] => LEFT,
                End::Right(_) if has_rail(end) => RIGHT,
                End::Left(net) | End::Right(net) => {
                    let node = self.add_node(None);
                    self.add_label(node, net, matches!(end, End::Left(_)));
                    node
                }
            });
            self.edges.push(Edge {
                item: Item::Symbol {
                    element,
                    mirrored: false,
                },
                is_load: branch.load(wiring).is_some(),
                tail,
                head,
            });
        }
        let mut nodes: Vec<_> = nodes.into_iter().collect();
        nodes.sort_unstable_by_key(|&(net, (_, ends, _))| (ends > 1, net));
        for (net, (node, ends, labelled)) in nodes {
            // A loose end says which net it is.
            if labelled || ends == 1 || !has_start {
                self.add_label(node, net, !std::mem::replace(&mut has_start, true));
            }
        }
    }

    fn add_node(&mut self, net: Option<NetId>) -> usize {
        self.nets.push(net);
        self.nets.len() - 1
    }

    fn add_label(&mut self, node: usize, net: NetId, on_left: bool) {
        let (item, tail, head) = if on_left {
            (Item::From(net), LEFT, node)
        } else {
            (Item::To(net), node, RIGHT)
        };
        self.edges.push(Edge {
            item,
            is_load: false,
            tail,
            head,
        });
    }

    /// An st-numbering: each node comes after one neighbour and, unless it is a dead end, before
    /// another. Within that rule, nodes come in the order in which current would reach them.
    fn left_to_right(&self) -> Vec<usize> {
        const PAST_A_LOAD: usize = 1 << 16;
        let count = self.nets.len();
        let mut neighbours = vec![Vec::new(); count];
        for edge in &self.edges {
            let cost = if edge.is_load { PAST_A_LOAD } else { 1 };
            neighbours[edge.tail].push((edge.head, cost));
            neighbours[edge.head].push((edge.tail, cost));
        }
        let reaching_right = |taken: &[bool], without: usize| {
            let mut reached = vec![false; count];
            let mut open = vec![RIGHT];
            while let Some(node) = open.pop() {
                if !taken[node] && node != without && !std::mem::replace(&mut reached[node], true) {
                    open.extend(neighbours[node].iter().map(|&(next, _)| next));
                }
            }
            reached
        };
        let (mut order, mut taken) = (Vec::new(), vec![false; count]);
        let mut distances = vec![usize::MAX; count];
        distances[LEFT] = 0;
        let mut reaches = reaching_right(&taken, LEFT);
        let mut frontier = vec![LEFT];
        while !frontier.is_empty() {
            frontier.sort_unstable_by_key(|&node| (distances[node], node));
            let may_be_next = |&node: &usize| {
                let untaken = neighbours[node].iter().filter(|&&(next, _)| !taken[next]);
                if !reaches[node] || untaken.count() == 1 {
                    return true;
                }
                let left = reaching_right(&taken, node);
                let cuts_off = |&other: &usize| other != node && reaches[other] && !left[other];
                let cuts_none = !frontier.iter().any(cuts_off);
                if cuts_none {
                    reaches = left;
                }
                cuts_none
            };
            let place = frontier.iter().position(may_be_next);
            let node =
                frontier.swap_remove(place.expect("the farthest from the right cuts none off"));
            taken[node] = true;
            order.push(node);
            for &(next, cost) in &neighbours[node] {
                if !taken[next] && next != RIGHT {
                    frontier.extend((distances[next] == usize::MAX).then_some(next));
                    distances[next] = distances[next].min(distances[node] + cost);
                }
            }
        }
        order.push(RIGHT);
        order
    }

    /// For each node, the most edges on a path to it from the left rail.
    pub fn depths(&self) -> Vec<usize> {
        let mut depths = vec![0; self.nets.len()];
        for edge in self.edges_in_order() {
            depths[edge.head] = depths[edge.head].max(depths[edge.tail] + 1);
        }
        depths
    }

    /// Each edge comes after those that lead to it.
    pub fn edges_in_order(&self) -> impl DoubleEndedIterator<Item = &Edge> {
        let edges = self.order.iter().flat_map(|&node| &self.onward[node]);
        edges.map(|&edge| &self.edges[edge])
    }
}

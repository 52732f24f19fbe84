//! The product of a labelled graph with a Büchi automaton. A fair, accepting cycle of the product
//! is a run of the graph that the automaton accepts.

use std::ops::Range;

use fsm_core::support::{Meter, StopCondition};
use hashbrown::HashMap;

use super::buchi::{Buchi, Letter};
use crate::graph::edges::Edges;
use crate::graph::fair_cycle::FairCycles;
use crate::graph::fairness::{Class, Enabled, Fairness, NOBODY};
use crate::graph::node_set::NodeSet;
use crate::limits::Limit;

/// A graph in which each point of a run has a letter.
pub(crate) struct Labelled<'g> {
    pub edges: &'g Edges,
    pub roots: Range<usize>,
    /// The states from this number on have edges that are not known.
    pub expanded: usize,
    /// For each state, its atoms about states.
    pub states: Vec<Letter>,
    /// For each edge, its atoms about steps. It is empty if the formula has none.
    pub steps: Vec<Letter>,
    pub step_atoms: Letter,
}

impl Labelled<'_> {
    pub fn memory(&self) -> usize {
        size_of_val(&*self.states) + size_of_val(&*self.steps)
    }

    pub(super) fn letter(&self, state: usize, edge: usize) -> Letter {
        self.states[state] | self.steps.get(edge).unwrap_or(&0)
    }

    /// Whether a run ends in `state`, and so repeats it for ever.
    pub fn is_dead_end(&self, state: usize) -> bool {
        state < self.expanded && self.edges.of(state).is_empty()
    }
}

/// A way through a graph from one of its roots.
pub(crate) struct Path {
    pub root: usize,
    pub edges: Vec<usize>,
}

const NONE: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Pair {
    state: u32,
    /// The state of the automaton.
    mode: u32,
    /// The pair with the same state that was found before this one.
    sibling: u32,
    parent: u32,
    /// Which of the parent's edges leads here. A dead end repeats by its edge 0, which it lacks.
    by: u32,
}

/// The pairs of a graph's state and an automaton's state, numbered in breadth-first order.
pub(super) struct Pairs {
    pairs: Vec<Pair>,
    /// For each state of the graph, the last pair that has it.
    last: Vec<u32>,
}

impl Pairs {
    /// Each root, with the automaton's state 0.
    pub fn new(graph: &Labelled<'_>) -> Self {
        let last = vec![NONE; graph.states.len()];
        let mut this = Self {
            pairs: Vec::new(),
            last,
        };
        for root in graph.roots.clone() {
            this.number(root, 0, NONE as usize, 0);
        }
        this
    }

    /// The number of a pair, which is added if it is new.
    #[inline]
    pub fn number(&mut self, state: usize, mode: u32, parent: usize, by: usize) -> u32 {
        let mut number = self.last[state];
        while let Some(pair) = self.pairs.get(number as usize) {
            if pair.mode == mode {
                return number;
            }
            number = pair.sibling;
        }
        let sibling = std::mem::replace(&mut self.last[state], self.pairs.len() as u32);
        self.pairs.push(Pair {
            state: state as u32,
            mode,
            sibling,
            parent: parent as u32,
            by: by as u32,
        });
        self.last[state]
    }

    #[inline]
    pub fn get(&self, number: usize) -> Option<(usize, u32)> {
        self.pairs
            .get(number)
            .map(|pair| (pair.state as usize, pair.mode))
    }

    pub fn len(&self) -> usize {
        self.pairs.len()
    }

    /// What is left of `room` beside the pairs and `more` bytes.
    pub fn room_left(&self, room: usize, more: usize) -> Result<usize, Limit> {
        let used = size_of_val(&*self.pairs) + size_of_val(&*self.last) + more;
        let numbered = self.len() < 1 << 31;
        room.checked_sub(used)
            .filter(|_| numbered)
            .ok_or(Limit::Memory)
    }

    /// A shortest way to a pair, without the repeats of a dead end.
    pub fn path(&self, graph: &Labelled<'_>, number: usize) -> Path {
        let (mut pair, mut edges) = (self.pairs[number], Vec::new());
        while let Some(&parent) = self.pairs.get(pair.parent as usize) {
            edges.extend(graph.edges.of(parent.state as usize).nth(pair.by as usize));
            pair = parent;
        }
        edges.reverse();
        Path {
            root: pair.state as usize,
            edges,
        }
    }
}

pub(crate) struct Product<'g> {
    graph: &'g Labelled<'g>,
    sets: usize,
    pairs: Pairs,
    /// Only the edges within an accepting component of the automaton: no others lie on a cycle that
    /// matters. The offer of each says which edge of the graph's state it follows.
    pub edges: Edges,
    marks: Vec<u64>,
    /// The pairs that have such an edge.
    pub region: NodeSet,
    /// The bytes that are left for the search for cycles.
    pub room: usize,
}

impl<'g> Product<'g> {
    pub fn new(
        graph: &'g Labelled<'g>,
        buchi: &Buchi,
        stop: StopCondition<'_>,
        room: usize,
    ) -> Result<Self, Limit> {
        let (mut pairs, mut edges, mut marks) = (Pairs::new(graph), Edges::default(), Vec::new());
        let (mut moves, meter) = (HashMap::new(), Meter::new(stop, 4096));
        let left = |pairs: &Pairs, edges: &Edges, marks: &[u64]| {
            let cycles = FairCycles::BYTES_A_NODE * pairs.len();
            pairs.room_left(room, edges.memory() + size_of_val(marks) + cycles)
        };
        let mut at = 0;
        while let Some((state, mode)) = pairs.get(at) {
            let (own, ends) = (graph.edges.of(state), graph.is_dead_end(state));
            let component = buchi.accepting[mode as usize];
            let mut known: Option<Letter> = None;
            let mut ways: &[(u32, u64)] = &[];
            for by in 0..own.len() + usize::from(ends) {
                let (letter, target) = match ends {
                    true => (graph.states[state], state),
                    false => (
                        graph.letter(state, own.start + by),
                        graph.edges.target(own.start + by),
                    ),
                };
                if known.replace(letter) != Some(letter) {
                    ways = moves
                        .entry((mode, letter))
                        .or_insert_with(|| moves_on(buchi, mode, letter));
                }
                for &(next, mark) in ways {
                    let to = pairs.number(target, next, at, by);
                    if component.is_some() && component == buchi.accepting[next as usize] {
                        edges.push(to, by, false, 1);
                        marks.push(mark);
                    }
                }
            }
            edges.end_state();
            meter.spend(1 + own.len()).map_err(Limit::interrupted)?;
            left(&pairs, &edges, &marks)?;
            at += 1;
        }
        let mut region = NodeSet::new(pairs.len());
        let cyclic = (0..pairs.len()).filter(|&at| !edges.of(at).is_empty());
        cyclic.for_each(|at| region.push(at as u32));
        let room = left(&pairs, &edges, &marks)?;
        Ok(Self {
            graph,
            sets: buchi.sets,
            pairs,
            edges,
            marks,
            region,
            room,
        })
    }

    pub fn path(&self, pair: usize) -> Path {
        self.pairs.path(self.graph, pair)
    }

    /// The graph's state in a pair.
    pub fn state(&self, pair: usize) -> usize {
        self.pairs.pairs[pair].state as usize
    }

    /// The graph's edge that an edge of `pair` follows. There is none where a dead end repeats.
    pub fn followed(&self, pair: usize, edge: usize) -> Option<usize> {
        self.graph
            .edges
            .of(self.state(pair))
            .nth(self.edges.offer(edge))
    }

    /// The graph's fairness, and the automaton's acceptance sets as further weak classes.
    pub fn fairness<'f>(&'f self, of_graph: &'f mut dyn Fairness) -> impl Fairness + 'f {
        let families = of_graph.strong().len();
        ProductFairness {
            product: self,
            of_graph,
            families,
            enabled: Vec::new(),
        }
    }
}

/// Each state to which `letter` can take the automaton, with the marks on the way. Two transitions
/// to one state pool their marks, since a cycle can take them in turn.
fn moves_on(buchi: &Buchi, mode: u32, letter: Letter) -> Vec<(u32, u64)> {
    let mut moves: Vec<(u32, u64)> = Vec::new();
    for transition in buchi.transitions[mode as usize]
        .iter()
        .filter(|t| t.reads(letter, 0))
    {
        match moves
            .iter_mut()
            .find(|(target, _)| *target == transition.target)
        {
            Some((_, marks)) => *marks |= transition.marks,
            None => moves.push((transition.target, transition.marks)),
        }
    }
    moves
}

struct ProductFairness<'f> {
    product: &'f Product<'f>,
    of_graph: &'f mut dyn Fairness,
    families: usize,
    enabled: Vec<Enabled>,
}

impl Fairness for ProductFairness<'_> {
    fn strong(&self) -> Vec<bool> {
        let mut strong = self.of_graph.strong();
        strong.resize(self.families + self.product.sets, false);
        strong
    }

    fn enabled(&mut self, pair: usize, classes: &mut Vec<Enabled>) {
        let product = self.product;
        let own = product.edges.of(pair);
        if self.families > 0 {
            self.of_graph
                .enabled(product.state(pair), &mut self.enabled);
        }
        // Both lists of edges are in the order of the graph's.
        self.enabled.sort_unstable_by_key(|&(_, edge)| edge);
        let mut rest = own.clone();
        for (class, edge) in self.enabled.drain(..) {
            while !rest.is_empty() && product.followed(pair, rest.start) < edge {
                rest.start += 1;
            }
            let before = classes.len();
            let following = rest
                .clone()
                .take_while(|&own| product.followed(pair, own) == edge);
            classes.extend(following.map(|own| (class, Some(own))));
            classes.extend((classes.len() == before).then_some((class, None)));
        }
        for set in 0..product.sets {
            let class = Class {
                family: self.families + set,
                participant: NOBODY,
            };
            let marked = own
                .clone()
                .filter(|&edge| product.marks[edge] >> set & 1 == 1);
            classes.extend(marked.map(Some).chain([None]).map(|edge| (class, edge)));
        }
    }

    fn participants(&self) -> usize {
        self.of_graph.participants()
    }

    fn first_twins(&mut self, pair: usize) -> &[usize] {
        self.of_graph.first_twins(self.product.state(pair))
    }

    fn permute(&mut self, pair: usize, edge: usize, labels: &mut [usize]) {
        if let Some(edge) = self.product.followed(pair, edge) {
            self.of_graph
                .permute(self.product.state(pair), edge, labels);
        }
    }
}

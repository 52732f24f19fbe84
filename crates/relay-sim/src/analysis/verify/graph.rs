//! The searched states, seen as a user sees them: how few steps of the hands lead to each, and
//! where each can settle once the hands are still.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use fsm_check::StateSpace;
use hashbrown::HashMap;

use super::untimed::{Event, State, Untimed};
use crate::model::PartId;

/// Who makes a move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Mover {
    Hand,
    /// Relays and capacitors on their way to settling.
    Circuit,
    /// A motor or a shaken relay, which never settles.
    Free,
}

impl Mover {
    fn of(event: &Event) -> Self {
        match event {
            Event::Press(_) | Event::Release(_) => Self::Hand,
            Event::Move(_) | Event::Rest => Self::Circuit,
            Event::Spin(_) => Self::Free,
        }
    }
}

/// How long a script is. The fields count in this order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Distance {
    pub hands: u32,
    /// The steps of the hands that do not wait for the circuit to settle.
    pub hasty: u32,
    moves: u32,
}

/// A step of a hand, and the state in which it is made.
#[derive(Clone, Debug)]
pub(super) struct HandStep {
    pub part: PartId,
    pub before: State,
    pub settled: bool,
}

pub(super) struct Graph<'s, 'a> {
    pub untimed: &'a Untimed<'a>,
    pub space: &'s StateSpace<'s, &'a Untimed<'a>>,
    /// The strongly connected sets of states while the hands are still, later ones first.
    pub components: Vec<Vec<usize>>,
    /// For each state, where its edges start.
    offsets: Vec<usize>,
    edges: Vec<(u32, Mover)>,
    /// For each state, its distance and the state before it on a shortest way.
    ways: Vec<(Distance, u32)>,
    /// All states, the nearest first.
    nearest: Vec<u32>,
}

impl<'s, 'a> Graph<'s, 'a> {
    pub fn new(untimed: &'a Untimed<'a>, space: &'s StateSpace<'s, &'a Untimed<'a>>) -> Self {
        let mut graph = Self {
            untimed,
            space,
            components: space.components(|_, event, _| Mover::of(event) == Mover::Circuit),
            offsets: vec![0],
            edges: Vec::new(),
            ways: Vec::new(),
            nearest: Vec::new(),
        };
        for state in 0..space.len() {
            if space.is_expanded(state) {
                let moves = space.moves(state).into_iter();
                graph
                    .edges
                    .extend(moves.map(|(event, to)| (to as u32, Mover::of(&event))));
            }
            graph.offsets.push(graph.edges.len());
        }
        graph.find_ways();
        graph
    }

    fn find_ways(&mut self) {
        let mut ways: Vec<Option<(Distance, u32)>> = vec![None; self.space.len()];
        let mut open = BinaryHeap::new();
        if let Some(start) = ways.first_mut() {
            *start = Some(Default::default());
            open.push(Reverse((Distance::default(), 0)));
        }
        while let Some(Reverse((distance, state))) = open.pop() {
            if ways[state as usize].is_some_and(|(best, _)| best < distance) {
                continue;
            }
            self.nearest.push(state);
            let unsettled = self.settling(state as usize).next().is_some();
            for &(to, mover) in self.edges(state as usize) {
                let by_hand = mover == Mover::Hand;
                let further = Distance {
                    hands: distance.hands + u32::from(by_hand),
                    hasty: distance.hasty + u32::from(by_hand && unsettled),
                    moves: distance.moves + 1,
                };
                if ways[to as usize].is_none_or(|(best, _)| further < best) {
                    ways[to as usize] = Some((further, state));
                    open.push(Reverse((further, to)));
                }
            }
        }
        self.ways = ways.into_iter().map(Option::unwrap_or_default).collect();
    }

    fn edges(&self, state: usize) -> &[(u32, Mover)] {
        &self.edges[self.offsets[state]..self.offsets[state + 1]]
    }

    /// The states that the circuit can move to on its own way to settling.
    pub fn settling(&self, state: usize) -> impl Iterator<Item = usize> {
        let own = self
            .edges(state)
            .iter()
            .filter(|edge| edge.1 == Mover::Circuit);
        own.map(|edge| edge.0 as usize)
    }

    /// Whether nothing more will move by itself, but for what runs free.
    pub fn is_settled(&self, state: usize) -> bool {
        self.space.is_expanded(state)
            && self.settling(state).next().is_none()
            && !self.space.state(state).faulty
    }

    pub fn nearest(&self) -> impl Iterator<Item = usize> {
        self.nearest.iter().map(|&state| state as usize)
    }

    pub fn distance(&self, state: usize) -> Distance {
        self.ways[state].0
    }

    /// The steps of the hands on a shortest way to `state`.
    pub fn hand_steps(&self, mut state: usize) -> Vec<HandStep> {
        let mut steps = Vec::new();
        while self.distance(state).hands > 0 {
            let from = self.ways[state].1 as usize;
            let by_hand = self
                .space
                .moves(from)
                .into_iter()
                .find_map(|step| match step {
                    (Event::Press(part) | Event::Release(part), to) if to == state => Some(part),
                    _ => None,
                });
            steps.extend(by_hand.map(|part| HandStep {
                part,
                before: self.space.state(from),
                settled: self.is_settled(from),
            }));
            state = from;
        }
        steps.reverse();
        steps
    }
}

/// For each state, the positions in which the circuit can settle from it.
pub(super) struct Outcomes {
    /// By state; `None` where the search stopped too soon to tell.
    sets: Vec<Option<u32>>,
    /// Each set is sorted, and has one settled state for each position of the parts.
    members: Vec<Vec<u32>>,
}

impl Outcomes {
    pub fn new(graph: &Graph<'_, '_>) -> Self {
        let mut outcomes = Self {
            sets: vec![None; graph.space.len()],
            members: Vec::new(),
        };
        let (mut set_ids, mut positions) = (HashMap::new(), HashMap::new());
        let mut inside = vec![usize::MAX; graph.space.len()];
        for (index, component) in graph.components.iter().enumerate() {
            component.iter().for_each(|&state| inside[state] = index);
            let mut known = component
                .iter()
                .all(|&state| graph.space.is_expanded(state));
            let mut set = Vec::new();
            for &state in component {
                if graph.is_settled(state) {
                    set.push(
                        *positions
                            .entry(graph.space.state(state).on)
                            .or_insert(state as u32),
                    );
                }
                for next in graph.settling(state).filter(|&next| inside[next] != index) {
                    known &= outcomes.of(next).map(|theirs| set.extend(theirs)).is_some();
                }
            }
            set.sort_unstable();
            set.dedup();
            let id = known.then(|| {
                *set_ids.entry(set).or_insert_with_key(|set| {
                    outcomes.members.push(set.clone());
                    outcomes.members.len() as u32 - 1
                })
            });
            component
                .iter()
                .for_each(|&state| outcomes.sets[state] = id);
        }
        outcomes
    }

    pub fn of(&self, state: usize) -> Option<&[u32]> {
        Some(&self.members[self.sets[state]? as usize])
    }
}

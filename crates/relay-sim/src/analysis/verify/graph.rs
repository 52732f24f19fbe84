//! The state graph: the fewest presses and releases that lead to each state, and the states in
//! which each can settle once the hands are still.

use fsm_check::StateSpace;
use hashbrown::HashMap;

use super::untimed::{Event, State, Untimed};
use crate::analysis::dijkstra::shortest_paths;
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

/// The cost of a path. The fields are compared in this order.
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
    /// The strongly connected components of the circuit's own moves, in reverse topological order.
    pub components: Vec<Vec<usize>>,
    /// For each state, where its edges start in `movers`.
    offsets: Vec<usize>,
    /// Who takes each of the edges of `space`.
    movers: Vec<Mover>,
    /// For each state, its distance and the state before it on a shortest path.
    paths: Vec<(Distance, u32)>,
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
            movers: Vec::new(),
            paths: Vec::new(),
            nearest: Vec::new(),
        };
        for state in 0..space.len() {
            if space.is_expanded(state) {
                graph
                    .movers
                    .extend(space.moves(state).iter().map(|(event, _)| Mover::of(event)));
            }
            graph.offsets.push(graph.movers.len());
        }
        if !space.is_empty() {
            graph.find_paths();
        }
        graph
    }

    fn find_paths(&mut self) {
        // An edge is the state that it reaches, and the place in `nearest` of the one it leaves.
        let (start, mut nearest) = ((Distance::default(), (0u32, 0u32)), Vec::new());
        let paths = shortest_paths(
            self.space.len(),
            start,
            |(to, _)| to as usize,
            |distance, (state, _), offer| {
                let unsettled = self.settling(state as usize).next().is_some();
                for (to, mover) in self.edges(state as usize) {
                    let by_hand = mover == Mover::Hand;
                    let further = Distance {
                        hands: distance.hands + u32::from(by_hand),
                        hasty: distance.hasty + u32::from(by_hand && unsettled),
                        moves: distance.moves + 1,
                    };
                    offer(further, (to as u32, nearest.len() as u32));
                }
                nearest.push(state);
            },
        );
        let paths = paths.into_iter().map(Option::unwrap_or_default);
        self.paths = paths
            .map(|(distance, (_, from))| (distance, nearest[from as usize]))
            .collect();
        self.nearest = nearest;
    }

    fn edges(&self, state: usize) -> impl Iterator<Item = (usize, Mover)> {
        let movers = &self.movers[self.offsets[state]..self.offsets[state + 1]];
        let targets = (!movers.is_empty()).then(|| self.space.successors(state));
        targets.into_iter().flatten().zip(movers.iter().copied())
    }

    /// The states that the circuit can move to on its own way to settling.
    pub fn settling(&self, state: usize) -> impl Iterator<Item = usize> {
        self.edges(state)
            .filter_map(|(to, mover)| (mover == Mover::Circuit).then_some(to))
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
        self.paths[state].0
    }

    /// The steps of the hands on a shortest path to `state`.
    pub fn hand_steps(&self, mut state: usize) -> Vec<HandStep> {
        let mut steps = Vec::new();
        while self.distance(state).hands > 0 {
            let from = self.paths[state].1 as usize;
            let mut moves = self.space.moves(from).into_iter();
            let by_hand = moves.find_map(|step| match step {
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
            let (mut known, mut set) = (true, Vec::new());
            for &state in component {
                known &= graph.space.is_expanded(state);
                if graph.is_settled(state) {
                    let position = positions.entry(graph.space.state(state).on);
                    set.push(*position.or_insert(state as u32));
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

//! Finds a shortest *bad prefix*: a run that violates a formula however it goes on.
//!
//! The subset construction makes the formula's automaton deterministic, as far as the graph needs
//! it. A prefix is bad when it leaves that automaton no state.

use fsm_core::support::{Meter, StopCondition};
use hashbrown::HashMap;

use super::buchi::{Buchi, Letter};
use super::product::{Labelled, Pairs, Path};
use crate::limits::Limit;

pub(crate) struct BadPrefix {
    pub path: Path,
    /// Whether it is bad only because the run ends there.
    pub ends: bool,
    /// Whether the states that were not expanded hide no shorter one.
    pub shortest: bool,
}

struct Monitor<'b> {
    buchi: &'b Buchi,
    sets: Vec<Vec<u32>>,
    numbers: HashMap<Vec<u32>, u32>,
    moves: HashMap<(u32, Letter, Letter), Option<u32>>,
    memory: usize,
}

impl Monitor<'_> {
    /// The set after `letter`, whose `unknown` atoms may be anything; none if it is empty.
    fn after(&mut self, set: u32, letter: Letter, unknown: Letter) -> Option<u32> {
        *self.moves.entry((set, letter, unknown)).or_insert_with(|| {
            let leaving = self.sets[set as usize]
                .iter()
                .flat_map(|&mode| &self.buchi.transitions[mode as usize]);
            let mut next: Vec<u32> = leaving
                .filter(|t| t.reads(letter, unknown))
                .map(|t| t.target)
                .collect();
            next.sort_unstable();
            next.dedup();
            self.memory += 64;
            (!next.is_empty()).then(|| {
                *self.numbers.entry(next).or_insert_with_key(|next| {
                    self.memory += 96 + 2 * size_of_val(&**next);
                    self.sets.push(next.clone());
                    self.sets.len() as u32 - 1
                })
            })
        })
    }

    /// Whether repeating `letter` for ever empties the set. A way of more steps than the automaton
    /// has states holds a cycle, and so never ends.
    fn dies_on(&mut self, set: u32, letter: Letter) -> bool {
        let mut rounds = 0..=self.buchi.transitions.len();
        rounds
            .try_fold(set, |set, _| self.after(set, letter, 0))
            .is_none()
    }
}

/// `buchi` accepts the runs that satisfy the formula.
pub(crate) fn bad_prefix(
    graph: &Labelled<'_>,
    buchi: &Buchi,
    stop: StopCondition<'_>,
    room: usize,
) -> Result<Option<BadPrefix>, Limit> {
    let mut monitor = Monitor {
        buchi,
        sets: vec![vec![0]],
        numbers: HashMap::from_iter([(vec![0], 0)]),
        moves: HashMap::new(),
        memory: 0,
    };
    let (mut pairs, meter) = (Pairs::new(graph), Meter::new(stop, 1024));
    let (mut level, mut shortest) = (0..pairs.len(), true);
    while !level.is_empty() {
        // A state can make a prefix bad, and so can the step that leaves it, which is one longer.
        for at in level.clone() {
            let (state, set) = pairs.get(at).expect("a pair of the level");
            let letter = graph.states[state];
            let bad = monitor.after(set, letter, graph.step_atoms).is_none();
            if bad || graph.is_dead_end(state) && monitor.dies_on(set, letter) {
                let path = pairs.path(graph, at);
                return Ok(Some(BadPrefix {
                    path,
                    ends: !bad,
                    shortest,
                }));
            }
            meter.spend(1).map_err(Limit::interrupted)?;
            pairs.room_left(room, monitor.memory)?;
        }
        for at in level.clone() {
            let (state, set) = pairs.get(at).expect("a pair of the level");
            for (by, edge) in graph.edges.of(state).enumerate() {
                let Some(next) = monitor.after(set, graph.letter(state, edge), 0) else {
                    let mut path = pairs.path(graph, at);
                    path.edges.push(edge);
                    return Ok(Some(BadPrefix {
                        path,
                        ends: false,
                        shortest,
                    }));
                };
                pairs.number(graph.edges.target(edge), next, at, by);
            }
            meter.spend(1).map_err(Limit::interrupted)?;
            pairs.room_left(room, monitor.memory)?;
        }
        shortest &= level.clone().all(|at| {
            pairs
                .get(at)
                .is_some_and(|(state, _)| state < graph.expanded)
        });
        level = level.end..pairs.len();
    }
    Ok(None)
}

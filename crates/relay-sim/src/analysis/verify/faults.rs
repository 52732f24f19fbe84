//! Finds shorts, oscillations and races among the searched states.

use std::collections::BTreeSet;
use std::hash::Hash;

use hashbrown::HashMap;
use itertools::Itertools;

use super::graph::{Graph, Outcomes};
use super::untimed::{Event, State, Status};
use crate::engine::RunError;
use crate::model::{Fault, PartId, PartKind, Path};
use crate::syntax::Expression;

/// How many witnesses of one flaw are tried with the parts' own timing.
pub(super) const MOST_WITNESSES: usize = 12;

#[derive(Clone, Debug)]
pub(super) enum Flaw<'a> {
    Short(Path),
    /// These parts keep moving.
    Oscillation(Vec<PartId>),
    Race(Race),
    Blown(PartId),
    Never(&'a Expression),
}

#[derive(Clone, Debug)]
pub(super) struct Race {
    pub rivals: Vec<PartId>,
    /// Two ways in which it can go: who moves first, and how the circuit then settles.
    pub ends: [(Vec<PartId>, State); 2],
}

/// A flaw, and states that show it, the nearest first.
#[derive(Debug)]
pub(super) struct Witnesses<'a> {
    pub flaw: Flaw<'a>,
    pub states: Vec<usize>,
}

/// The witnesses of each flaw, under a key that says which flaws are the same. States must be added
/// nearest first.
#[derive(Default)]
struct WitnessTable<'a, K> {
    places: HashMap<K, usize>,
    list: Vec<Witnesses<'a>>,
}

impl<'a, K: Eq + Hash> WitnessTable<'a, K> {
    /// Keeps `state`, unless the flaw has a nearer witness or enough of them.
    fn add(&mut self, graph: &Graph<'_, '_>, key: K, flaw: Flaw<'a>, state: usize) {
        let place = *self.places.entry(key).or_insert(self.list.len());
        if place == self.list.len() {
            let states = Vec::new();
            self.list.push(Witnesses { flaw, states });
        }
        let states = &mut self.list[place].states;
        let hands = |state| graph.distance(state).hands;
        let is_nearest = hands(*states.first().unwrap_or(&state)) == hands(state);
        states.extend((is_nearest && states.len() < MOST_WITNESSES).then_some(state));
    }
}

/// # Errors
///
/// If some state is past the limits of the solver.
pub(super) fn shorts(graph: &Graph<'_, '_>) -> Result<Vec<Witnesses<'static>>, RunError> {
    let mut found = WitnessTable::default();
    for index in graph.nearest() {
        let state = graph.space.state(index);
        if !state.faulty {
            continue;
        }
        for fault in graph.untimed.faults(&state) {
            match fault {
                Fault::Short(short) => {
                    found.add(graph, Some(short.clone()), Flaw::Short(short), index)
                }
                other => return Err(other.into()),
            };
        }
    }
    Ok(found.list)
}

/// A fuse hides the short that blows it, so that it can blow is a finding of its own.
pub(super) fn blown_fuses(graph: &Graph<'_, '_>) -> Vec<Witnesses<'static>> {
    let circuit = graph.untimed.circuit;
    let is_intact =
        |&part: &PartId| circuit.kind(part) == PartKind::Fuse && !circuit.wiring().starts_on(part);
    let fuses = circuit.parts().filter(is_intact).collect_vec();
    let mut found = WitnessTable::default();
    for index in graph.nearest().take_while(|_| !fuses.is_empty()) {
        let state = graph.space.state(index);
        for &fuse in fuses.iter().filter(|fuse| state.on[fuse.index()]) {
            found.add(graph, fuse.index(), Flaw::Blown(fuse), index);
        }
    }
    found.list
}

/// A loop counts if it is fair: nothing stays pending all the way round it without moving.
pub(super) fn oscillations(graph: &Graph<'_, '_>) -> Vec<Witnesses<'static>> {
    let mut loops = Vec::new();
    for component in graph
        .components
        .iter()
        .filter(|component| component.len() > 1)
    {
        let inside: BTreeSet<usize> = component.iter().copied().collect();
        // `None` stands for the capacitors.
        let mut always_pending: Option<BTreeSet<Option<PartId>>> = None;
        let mut moving = BTreeSet::new();
        for &state in component {
            let mut pending = BTreeSet::new();
            for (event, to) in graph.space.moves(state) {
                let movers: Vec<Option<PartId>> = match event {
                    Event::Move(parts) => parts.into_iter().map(Some).collect(),
                    Event::Rest => vec![None],
                    _ => continue,
                };
                if inside.contains(&to) {
                    moving.extend(&movers);
                }
                pending.extend(movers);
            }
            always_pending = Some(match always_pending {
                Some(so_far) => &so_far & &pending,
                None => pending,
            });
        }
        if always_pending.is_some_and(|pending| pending.is_subset(&moving)) {
            let entry = component
                .iter()
                .map(|&state| (graph.distance(state), state))
                .min();
            let parts: Vec<PartId> = moving.into_iter().flatten().collect();
            loops.extend(entry.map(|entry| (entry, parts)));
        }
    }
    loops.sort_unstable();
    let mut found = WitnessTable::default();
    let mut named = BTreeSet::new();
    for ((_, state), parts) in loops {
        // A loop of parts that all oscillate in other findings is not reported again.
        if found.places.contains_key(&parts) || !parts.iter().all(|part| named.contains(part)) {
            named.extend(parts.iter().copied());
            found.add(graph, parts.clone(), Flaw::Oscillation(parts), state);
        }
    }
    found.list
}

/// One way for the circuit to go on: the parts that move, and the state that they leave.
type Lead = (Vec<PartId>, usize);

fn leads(graph: &Graph<'_, '_>, state: usize) -> Vec<Lead> {
    let moves = graph.space.moves(state).into_iter();
    moves
        .filter_map(|step| match step {
            (Event::Move(parts), to) => Some((parts, to)),
            _ => None,
        })
        .collect()
}

/// Two moves that commute lead to the same place in either order. So where a circuit can settle in
/// two ways, there is a state in which one move disables another: those parts are the rivals.
pub(super) fn races(graph: &Graph<'_, '_>) -> Vec<Witnesses<'static>> {
    let outcomes = Outcomes::new(graph);
    let settles = |state| outcomes.of(state).filter(|set| !set.is_empty());
    let mut found = WitnessTable::default();
    for index in graph.nearest() {
        if graph.settling(index).filter_map(settles).all_equal() {
            continue;
        }
        let state = graph.space.state(index);
        let status = |after, part| graph.untimed.status(&graph.space.state(after), part);
        let disables = |after, part| {
            let now = status(after, part);
            now != Status::Due && now != graph.untimed.status(&state, part)
        };
        // A part that the first move does not disable moves second.
        let then = |after, part| {
            let mut next = leads(graph, after).into_iter();
            next.find(|(parts, _)| *parts == [part])
                .map_or(after, |(_, to)| to)
        };
        let leads = leads(graph, index);
        for (first, second) in leads.iter().tuple_combinations() {
            if settles(first.1) == settles(second.1) {
                continue;
            }
            let (rivals, afters) = match (&first.0[..], &second.0[..]) {
                (&[a], &[b]) => match (disables(first.1, b), disables(second.1, a)) {
                    (true, true) => (vec![a, b], [first.1, second.1]),
                    (true, false) => (vec![a, b], [first.1, then(second.1, a)]),
                    (false, true) => (vec![a, b], [then(first.1, b), second.1]),
                    (false, false) => continue,
                },
                (&[a], tie) if tie.contains(&a) => {
                    // A dead heat is left out if some of its parts are known to race.
                    let within = |known: &Vec<PartId>| known.iter().all(|part| tie.contains(part));
                    if found.places.keys().any(within) {
                        continue;
                    }
                    (tie.to_vec(), [first.1, second.1])
                }
                _ => continue,
            };
            let [Some(ours), Some(theirs)] = afters.map(settles) else {
                continue;
            };
            let mut ends = ours
                .iter()
                .flat_map(|&a| theirs.iter().map(move |&b| [a, b]));
            let Some([a, b]) =
                ends.find(|[a, b]| a != b && !(theirs.contains(a) && ours.contains(b)))
            else {
                continue;
            };
            let ends = [(first, a), (second, b)]
                .map(|(lead, end)| (lead.0.clone(), graph.space.state(end as usize)));
            let key = rivals.clone();
            found.add(graph, key, Flaw::Race(Race { rivals, ends }), index);
        }
    }
    found.list
}

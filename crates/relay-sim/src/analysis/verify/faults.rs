//! Finds shorts, oscillations and races among the searched states.

use std::collections::BTreeSet;
use std::hash::Hash;

use hashbrown::HashMap;

use super::expression::Expression;
use super::graph::{Graph, Outcomes};
use super::untimed::{Event, State, Status};
use crate::engine::RunError;
use crate::model::{Fault, PartId, Path};

/// So many of the shortest ways to one fault are tried with the parts' own timing.
pub(super) const MOST_WITNESSES: usize = 12;

#[derive(Clone, Debug)]
pub(super) enum Flaw<'a> {
    Short(Path),
    /// These parts keep moving.
    Oscillation(Vec<PartId>),
    Race(Race),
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
pub(super) struct Sighting<'a> {
    pub flaw: Flaw<'a>,
    pub states: Vec<usize>,
}

/// Gathers sightings, which must come nearest first, under a key that says which are the same.
struct Sightings<'a, K> {
    places: HashMap<K, usize>,
    list: Vec<Sighting<'a>>,
}

impl<'a, K: Eq + Hash> Sightings<'a, K> {
    fn new() -> Self {
        Self {
            places: HashMap::new(),
            list: Vec::new(),
        }
    }

    /// Gives `false` if the state adds nothing, being too far or one too many.
    fn add(&mut self, graph: &Graph<'_, '_>, key: K, flaw: Flaw<'a>, state: usize) -> bool {
        let place = *self.places.entry(key).or_insert(self.list.len());
        if place == self.list.len() {
            let states = Vec::new();
            self.list.push(Sighting { flaw, states });
        }
        let states = &mut self.list[place].states;
        let hands = |state| graph.distance(state).hands;
        let useful = states.len() < MOST_WITNESSES
            && states
                .first()
                .is_none_or(|&first| hands(first) == hands(state));
        states.extend(useful.then_some(state));
        useful
    }
}

/// # Errors
///
/// If some state is past the limits of the solver.
pub(super) fn shorts(graph: &Graph<'_, '_>) -> Result<Vec<Sighting<'static>>, RunError> {
    let mut found = Sightings::new();
    for index in graph.nearest() {
        let state = graph.space.state(index);
        if !state.faulty {
            continue;
        }
        for fault in graph.untimed.faults(&state) {
            match fault {
                Fault::Short(short) => found.add(graph, short.clone(), Flaw::Short(short), index),
                other => return Err(other.into()),
            };
        }
    }
    Ok(found.list)
}

/// A loop counts if it is fair: nothing stays pending all the way round it without moving.
pub(super) fn oscillations(graph: &Graph<'_, '_>) -> Vec<Sighting<'static>> {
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
    let mut found = Sightings::new();
    let mut named = BTreeSet::new();
    for ((_, state), parts) in loops {
        // Two buzzers at once are no news once each has been reported.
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
/// two ways, there is a state in which one move holds up another: those parts are the rivals.
pub(super) fn races(graph: &Graph<'_, '_>) -> Vec<Sighting<'static>> {
    let outcomes = Outcomes::new(graph);
    let settles = |state| outcomes.of(state).filter(|set| !set.is_empty());
    let mut found = Sightings::new();
    for index in graph.nearest() {
        let mut sets = graph.settling(index).filter_map(settles);
        if sets.next().is_none_or(|first| sets.all(|set| set == first)) {
            continue;
        }
        let state = graph.space.state(index);
        let status = |after, part| graph.untimed.status(&graph.space.state(after), part);
        let holds_up = |after, part| {
            let now = status(after, part);
            now != Status::Due && now != graph.untimed.status(&state, part)
        };
        // A part that is not held up still moves, only second.
        let then = |after, part| {
            let mut next = leads(graph, after).into_iter();
            next.find(|(parts, _)| *parts == [part])
                .map_or(after, |(_, to)| to)
        };
        let leads = leads(graph, index);
        let pairs = (0..leads.len()).flat_map(|a| (a + 1..leads.len()).map(move |b| (a, b)));
        for (first, second) in pairs.map(|(a, b)| (&leads[a], &leads[b])) {
            if settles(first.1) == settles(second.1) {
                continue;
            }
            let (rivals, afters) = match (&first.0[..], &second.0[..]) {
                (&[a], &[b]) => match (holds_up(first.1, b), holds_up(second.1, a)) {
                    (true, true) => (vec![a, b], [first.1, second.1]),
                    (true, false) => (vec![a, b], [first.1, then(second.1, a)]),
                    (false, true) => (vec![a, b], [then(first.1, b), second.1]),
                    (false, false) => continue,
                },
                (&[a], tie) if tie.contains(&a) => {
                    // A dead heat is no news once some of its parts are known to race.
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
            found.add(
                graph,
                rivals.clone(),
                Flaw::Race(Race { rivals, ends }),
                index,
            );
        }
    }
    found.list
}

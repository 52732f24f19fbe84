//! Works out which atoms of a formula are true of each state and each step.

use std::collections::HashSet;

use fsm_core::Automaton;
use fsm_core::support::{Meter, StopCondition};

use crate::explore::state_graph::StateGraph;
use crate::limits::Limit;
use crate::ltl::Property;
use crate::ltl::buchi::Letter;
use crate::ltl::product::Labelled;
use crate::model::cursor::{Cursor, TypedCursor};
use crate::model::{Checkable, Event, Model};

/// How many permuted states a question may look at, to confirm that its atoms are symmetric.
const PERMUTED_STATES: usize = 1 << 20;

pub(crate) type PropertyOf<'p, A> =
    Property<'p, <A as Automaton>::State, Event<A>, <A as Automaton>::Output>;

/// The atoms of a property, for code that does not know its types.
pub(super) trait Atoms {
    fn cursor(&mut self) -> &mut dyn Cursor;

    /// The bits of the atoms that look at steps.
    fn step_atoms(&self) -> Letter;

    /// The atoms that are true of the cursor's working state.
    fn of_state(&self) -> Letter;

    /// The atoms that are true of an accepted step from the cursor's loaded state.
    fn of_step(&mut self, offer: usize) -> Letter;

    /// Whether a rejected event emits an output in the cursor's loaded state.
    fn emits(&mut self, offer: usize) -> bool;
}

pub(super) struct TypedAtoms<'t, A: Checkable> {
    automaton: &'t A,
    property: &'t PropertyOf<'t, A>,
    cursor: TypedCursor<'t, A>,
    outputs: Vec<A::Output>,
}

impl<'t, A: Checkable> TypedAtoms<'t, A> {
    pub fn new(model: &'t Model<'t, A>, property: &'t PropertyOf<'t, A>) -> Self {
        Self {
            automaton: &model.automaton,
            property,
            cursor: TypedCursor::new(model),
            outputs: Vec::new(),
        }
    }
}

impl<A: Checkable> Atoms for TypedAtoms<'_, A> {
    fn cursor(&mut self) -> &mut dyn Cursor {
        &mut self.cursor
    }

    fn step_atoms(&self) -> Letter {
        self.property.step_atoms()
    }

    fn of_state(&self) -> Letter {
        self.property.state_letter(&self.cursor.working)
    }

    fn of_step(&mut self, offer: usize) -> Letter {
        let (before, after, choices) = self.cursor.parts();
        let event = &choices.events[offer];
        self.outputs.clear();
        let _ = self.automaton.step(after, event, &mut self.outputs);
        let letter = self
            .property
            .step_letter(before, event, &self.outputs, after);
        self.cursor.is_changed();
        self.cursor.reset();
        letter
    }

    fn emits(&mut self, offer: usize) -> bool {
        let (_, working, choices) = self.cursor.parts();
        self.outputs.clear();
        let _ = self
            .automaton
            .step(working, &choices.events[offer], &mut self.outputs);
        !self.outputs.is_empty()
    }
}

/// The first state, with the event, in which a rejection emits an output that no atom would see.
/// The search itself compares only states.
pub(super) fn emitting_rejection(
    graph: &StateGraph,
    atoms: &mut dyn Atoms,
    stop: StopCondition<'_>,
) -> Result<Option<(usize, usize)>, Limit> {
    let (edges, meter, mut key) = (&graph.edges, Meter::new(stop, 256), Vec::new());
    for id in 0..graph.expanded {
        meter.spend(1).map_err(Limit::interrupted)?;
        atoms.cursor().load(graph.key(id, &mut key));
        let mut accepted = edges.of(id).map(|edge| edges.offer(edge)).peekable();
        for offer in 0..atoms.cursor().offers().0 {
            if accepted.next_if_eq(&offer).is_none() && atoms.emits(offer) {
                return Ok(Some((id, offer)));
            }
        }
    }
    Ok(None)
}

/// A digest of a formula, and of its atoms in each of these states and on their steps.
pub(crate) fn observe<A: Checkable>(
    model: &Model<'_, A>,
    property: &PropertyOf<'_, A>,
    states: &[Vec<u64>],
) -> Vec<u64> {
    let atoms: &mut dyn Atoms = &mut TypedAtoms::new(model, property);
    let mut digests = Vec::from_iter(property.formula.to_string().bytes().map(u64::from));
    for state in states {
        atoms.cursor().load(state);
        let mut letters = Vec::new();
        digests.push(atoms.of_state());
        let has_step_atoms = atoms.step_atoms() != 0;
        for offer in (0..atoms.cursor().offers().0).filter(|_| has_step_atoms) {
            let accepted = atoms.cursor().step(offer).accepted;
            atoms.cursor().reset();
            letters.extend(accepted.then(|| atoms.of_step(offer)));
        }
        letters.sort_unstable();
        digests.extend(letters);
    }
    digests
}

/// The labels may take `room` bytes.
pub(super) fn label<'g>(
    graph: &'g StateGraph,
    atoms: &mut dyn Atoms,
    stop: StopCondition<'_>,
    room: usize,
) -> Result<Labelled<'g>, Limit> {
    let (edges, meter, mut key) = (&graph.edges, Meter::new(stop, 256), Vec::new());
    let step_atoms = atoms.step_atoms();
    let step_count = if step_atoms == 0 { 0 } else { edges.len() };
    if size_of::<Letter>() * (graph.len() + step_count) > room {
        return Err(Limit::Memory);
    }
    let (mut states, mut steps) = (
        Vec::with_capacity(graph.len()),
        Vec::with_capacity(step_count),
    );
    for id in 0..graph.len() {
        meter.spend(1).map_err(Limit::interrupted)?;
        atoms.cursor().load(graph.key(id, &mut key));
        states.push(atoms.of_state());
        if step_count > 0 {
            steps.extend(edges.of(id).map(|edge| atoms.of_step(edges.offer(edge))));
        }
    }
    Ok(Labelled {
        edges,
        roots: graph.roots(),
        expanded: graph.expanded,
        states,
        steps,
        step_atoms,
    })
}

/// The index of an atom that differs between a stored state and a permutation of it. The search
/// goes through each orbit breadth first, by swaps of neighbours, as far as the budget allows.
pub(super) fn asymmetric_atom(
    graph: &StateGraph,
    atoms: &mut dyn Atoms,
    stop: StopCondition<'_>,
) -> Result<Option<usize>, Limit> {
    let groups = graph
        .reduction
        .iter()
        .flat_map(|reduction| &reduction.groups);
    let swaps: Vec<(usize, usize)> = groups
        .flat_map(|group| group.windows(2).map(|pair| (pair[0], pair[1])))
        .collect();
    let Some(share) = PERMUTED_STATES.checked_div(swaps.len() * graph.len()) else {
        return Ok(None);
    };
    let (mut key, mut seen) = (Vec::new(), HashSet::new());
    for id in 0..graph.len() {
        stop.check().map_err(Limit::interrupted)?;
        atoms.cursor().load(graph.key(id, &mut key));
        let (letter, mut orbit) = (atoms.of_state(), vec![atoms.cursor().key()]);
        seen.clear();
        seen.insert(orbit[0].clone());
        for at in 0..=share {
            let Some(state) = orbit.get(at) else { break };
            atoms.cursor().load(state);
            for &swap in &swaps {
                atoms.cursor().swap(&[swap]);
                let differing = atoms.of_state() ^ letter;
                if differing != 0 {
                    return Ok(Some(differing.trailing_zeros() as usize));
                }
                let permuted = atoms.cursor().key();
                if seen.insert(permuted.clone()) {
                    orbit.push(permuted);
                }
                atoms.cursor().swap(&[swap]);
            }
        }
    }
    Ok(None)
}

//! Turns a path through the stored states into a real run.
//!
//! Under symmetry a stored state is the real one with its participants permuted. A walk keeps that
//! permutation, and takes the real event that corresponds to each stored edge.

use fsm_core::support::StopCondition;

use super::state_graph::StateGraph;
use crate::graph::fairness::{Class, Obligations};
use crate::graph::lasso::Leg;
use crate::limits::Limit;
use crate::model::AnyModel;
use crate::model::canonical::Canonicalizer;
use crate::model::cursor::{Cursor, UNREPEATABLE};
use crate::model::pack::{Key, same_key};

/// A run, with each event named by its index among those offered at that point.
pub(crate) struct Run {
    pub start: Key,
    pub offers: Vec<u32>,
    /// An event that is rejected at the end.
    pub rejected: Option<usize>,
    /// Where the loop begins, in a lasso.
    pub cycle: Option<usize>,
}

/// A real run, and the stored state that stands for its last state.
pub(crate) struct Walk<'w> {
    model: &'w dyn AnyModel,
    graph: &'w StateGraph,
    cursor: Box<dyn Cursor + 'w>,
    canonicalizer: Option<Canonicalizer<'w>>,
    stored: Key,
    real: Key,
    /// The real participant at each place of `stored`.
    pub who: Vec<usize>,
    pub run: Run,
}

impl<'w> Walk<'w> {
    /// A shortest run to the stored state `id`.
    pub fn to(model: &'w dyn AnyModel, graph: &'w StateGraph, id: usize) -> Result<Self, Limit> {
        let path = std::iter::successors(Some(id), |&id| graph.parent(id));
        let mut path: Vec<u32> = path.map(|id| id as u32).collect();
        let root = path.pop();
        let start = graph.starts.iter().find(|&&(_, id)| Some(id) == root);
        let (start, _) = start.expect("a state without a parent is a start");
        let mut walk = Self {
            model,
            graph,
            cursor: model.cursor(),
            canonicalizer: graph.reduction.as_ref().map(Canonicalizer::new),
            stored: start.clone(),
            real: start.clone(),
            who: (0..graph.reduction.as_ref().map_or(0, |r| r.participants)).collect(),
            run: Run {
                start: start.clone(),
                offers: Vec::new(),
                rejected: None,
                cycle: None,
            },
        };
        walk.canonicalize();
        path.iter()
            .rev()
            .try_for_each(|&id| walk.step_to(id as usize))?;
        Ok(walk)
    }

    fn canonicalize(&mut self) {
        if let Some(canonicalizer) = &mut self.canonicalizer {
            self.cursor.load(&self.stored);
            canonicalizer.sort_with(&mut *self.cursor, &mut self.who);
            self.stored = self.cursor.key();
        }
    }

    /// Takes the first event that leads to another stored state, `id`.
    pub fn step_to(&mut self, id: usize) -> Result<(), Limit> {
        let (cursor, mut buffer) = (&mut *self.cursor, Vec::new());
        let goal = self.graph.key(id, &mut buffer);
        cursor.load(&self.stored);
        let offer = (0..cursor.offers().0).find(|&offer| {
            let effect = cursor.step(offer);
            effect.accepted && effect.changed && {
                if let Some(canonicalizer) = &mut self.canonicalizer {
                    canonicalizer.sort(cursor);
                }
                same_key(&cursor.key(), goal)
            }
        });
        self.take(offer.expect(UNREPEATABLE))
    }

    /// Takes the real event that corresponds to the event `offer` of the stored state.
    pub fn take(&mut self, offer: usize) -> Result<(), Limit> {
        let cursor = &mut *self.cursor;
        cursor.load(&self.stored);
        let effect = cursor.step(offer);
        assert!(effect.accepted, "{UNREPEATABLE}");
        self.stored = cursor.key();
        if self.canonicalizer.is_none() {
            self.real.clone_from(&self.stored);
            self.run.offers.push(offer as u32);
            return Ok(());
        }
        let owner = cursor
            .owner(offer)
            .map(|place| *self.who.get(place).unwrap_or(&place));
        let classes = cursor.classes(offer, &self.who);
        cursor.permute(&self.who);
        let goal = cursor.key();
        self.take_real(goal, &classes, &|cursor, offer| {
            cursor.owner(offer) == owner
        })?;
        if effect.changed {
            self.canonicalize();
        }
        Ok(())
    }

    /// An event of the real state that is rejected and changes it all the same.
    pub fn dirty_rejection(&mut self) -> Option<usize> {
        self.cursor.load(&self.real);
        (0..self.cursor.offers().0).find(|&offer| {
            let effect = self.cursor.step(offer);
            effect.changed && !effect.accepted
        })
    }

    /// Extends the real run alone, by an event in just these classes that leads to `goal`.
    fn take_real(
        &mut self,
        goal: Key,
        classes: &[Class],
        suits: &dyn Fn(&mut dyn Cursor, usize) -> bool,
    ) -> Result<(), Limit> {
        let cursor = &mut *self.cursor;
        cursor.load(&self.real);
        let offer = (0..cursor.offers().0).find(|&offer| {
            suits(cursor, offer)
                && cursor.classes(offer, &[]) == classes
                && cursor.step(offer).accepted
                && cursor.key() == goal
        });
        self.run.offers.push(offer.ok_or(Limit::Asymmetry)? as u32);
        self.real = goal;
        Ok(())
    }

    /// Ends the run with a loop. `legs` are a fair cycle from the stored state, and `offer` gives
    /// the event of each of their edges. The loop may take about `room` bytes.
    ///
    /// Under symmetry one round of the cycle may leave the participants permuted. It is then
    /// repeated, permuted likewise, until they are back. Each repeat is as fair as the first.
    pub fn close_loop(
        mut self,
        legs: &[Leg],
        offer: &dyn Fn(usize) -> usize,
        stop: StopCondition<'_>,
        room: usize,
    ) -> Result<Run, Limit> {
        let (stem, first, seating) = (self.run.offers.len(), self.real.clone(), self.who.clone());
        self.run.cycle = Some(stem);
        for leg in legs {
            if let Some((a, b)) = leg.trade {
                self.who.swap(a, b);
            }
            self.take(offer(leg.edge))?;
        }
        let Some(canonicalizer) = &mut self.canonicalizer else {
            return Ok(self.run);
        };
        self.cursor.load(&self.stored);
        canonicalizer.find_twins(&mut *self.cursor);
        let shuffle = shuffle(&seating, &self.who, &canonicalizer.first_twin);
        let mut round = self.replay_round(&first, stem)?;
        while self.real != first {
            stop.check().map_err(Limit::interrupted)?;
            // A rough count: an unpacked state is some times the size of its key.
            if self.run.offers.len() > room / (64 * (first.len() + 1)) {
                return Err(Limit::Memory);
            }
            for (state, classes) in &mut round {
                self.cursor.load(state);
                self.cursor.permute(&shuffle);
                *state = self.cursor.key();
                classes
                    .iter_mut()
                    .for_each(|class| *class = class.renamed(&shuffle));
                self.take_real(state.clone(), classes, &|_, _| true)?;
            }
        }
        Ok(self.run)
    }

    /// For each real step after `stem`: the state after it, and its event's classes. Only a false
    /// symmetry can make these steps unfair.
    fn replay_round(
        &mut self,
        first: &[u64],
        stem: usize,
    ) -> Result<Vec<(Key, Vec<Class>)>, Limit> {
        let (cursor, mut obligations) = (&mut *self.cursor, Obligations::default());
        let mut round = Vec::new();
        cursor.load(first);
        for offer in self.run.offers[stem..].iter().map(Some).chain([None]) {
            let mut enabled = Vec::new();
            for offer in 0..cursor.offers().0 {
                if cursor.step(offer).accepted {
                    cursor.append_classes(offer, &mut enabled);
                }
            }
            obligations.visit(enabled.into_iter().collect());
            if let Some(&offer) = offer {
                cursor.step(offer as usize);
                let (state, classes) = (cursor.key(), cursor.classes(offer as usize, &[]));
                obligations.taken.extend(&classes);
                cursor.load(&state);
                round.push((state, classes));
            }
        }
        let strong: Vec<_> = self.model.families().iter().map(|f| f.strong).collect();
        obligations
            .owed(&strong)
            .map_or(Ok(round), |_| Err(Limit::Asymmetry))
    }
}

/// The permutation that one round applies: it maps each participant to one who ends the round in
/// the seat where the first began it.
/// Twins leave a choice, which is used to keep its cycles short.
fn shuffle(before: &[usize], after: &[usize], first_twin: &[usize]) -> Vec<usize> {
    let count = before.len();
    let (mut began, mut ended) = (vec![0; count], vec![0; count]);
    for place in 0..count {
        began[before[place]] = first_twin[place];
        ended[after[place]] = first_twin[place];
    }
    let mut shuffle: Vec<usize> = (0..count).collect();
    let mut moved: Vec<usize> = (0..count).filter(|&who| began[who] != ended[who]).collect();
    let mut chain: Vec<usize> = Vec::new();
    while let Some(last) = chain.last().copied().or_else(|| moved.pop()) {
        if chain.is_empty() {
            chain.push(last);
        }
        let follows = |&who: &usize| ended[who] == began[last];
        if let Some(start) = chain.iter().position(follows) {
            let cycle = chain.split_off(start);
            for (index, &who) in cycle.iter().enumerate() {
                shuffle[who] = cycle[(index + 1) % cycle.len()];
            }
        } else {
            let next = moved.iter().position(follows);
            chain.push(moved.swap_remove(next.expect("as many come to a seat as leave it")));
        }
    }
    shuffle
}

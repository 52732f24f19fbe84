//! A run of the automaton, as evidence.

use std::fmt;

use super::ending::Ending;
use crate::explore::walk::Run;
use crate::model::cursor::{Cursor, TypedCursor};
use crate::model::inspector::{Inspector, Narration};
use crate::model::pack::Pack;
use crate::model::{Checkable, Model};

/// A run: a start state and steps. In a *lasso* the last steps are a loop that repeats for ever.
///
/// Its events replay through [`fsm_core::Runner`], from [`start`](Self::start). It displays as a
/// table with a line for each step.
#[derive(Clone, Debug, PartialEq, Eq)]
#[doc(alias("counterexample", "witness", "lasso", "path"))]
pub struct Trace<S, E> {
    start: S,
    steps: Vec<Step<S, E>>,
    /// Where the loop begins, in a lasso.
    cycle: Option<usize>,
    pub(super) narration: Option<Box<Narration>>,
    pub(crate) ending: Box<Ending<E>>,
}

/// An event of a [`Trace`], and the state that it leads to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step<S, E> {
    event: E,
    state: S,
}

impl<S, E> Step<S, E> {
    /// The event.
    pub fn event(&self) -> &E {
        &self.event
    }

    /// The state after the event.
    pub fn state(&self) -> &S {
        &self.state
    }
}

impl<S, E> Trace<S, E> {
    /// Gives a run its types back, by taking its steps again; and its rejected event too.
    pub(crate) fn replay<A>(model: &Model<'_, A>, run: &Run) -> (Self, Option<E>)
    where
        A: Checkable<State = S, Event<'static> = E>,
        S: Pack,
        E: Clone + Send + Sync,
    {
        let mut cursor = TypedCursor::new(model);
        cursor.load(&run.start);
        let mut trace = Self {
            start: cursor.loaded.clone(),
            steps: Vec::with_capacity(run.offers.len()),
            cycle: run.cycle,
            narration: None,
            ending: Box::default(),
        };
        for &offer in &run.offers {
            let event = cursor.event(offer as usize).clone();
            cursor.step(offer as usize);
            let next = <dyn Cursor>::key(&cursor);
            cursor.load(&next);
            trace.push(event, cursor.loaded.clone());
        }
        trace.narrate(model.inspector.as_ref());
        (trace, run.rejected.map(|offer| cursor.event(offer).clone()))
    }

    /// A trace with no loop.
    pub(super) fn from_steps(start: S, steps: Vec<(E, S)>) -> Self {
        let steps = steps
            .into_iter()
            .map(|(event, state)| Step { event, state });
        Self {
            start,
            steps: steps.collect(),
            cycle: None,
            narration: None,
            ending: Box::default(),
        }
    }

    /// Lets the inspector, if there is one, word the trace as it stands.
    pub(crate) fn narrate(&mut self, inspector: Option<&Inspector<S, E>>) {
        self.narration = inspector.map(|inspector| {
            let events = Vec::from_iter(self.events());
            Box::new((inspector.narrate)(&self.start, &events, self.stem().len()))
        });
    }

    pub(crate) fn push(&mut self, event: E, state: S) {
        self.steps.push(Step { event, state });
    }

    /// The state in which the run starts.
    pub fn start(&self) -> &S {
        &self.start
    }

    /// The state after the last step. In a lasso the loop also begins there.
    pub fn last(&self) -> &S {
        self.steps.last().map_or(&self.start, Step::state)
    }

    /// The number of steps, with one turn of the loop.
    pub fn len(&self) -> usize {
        self.steps.len()
    }

    /// Whether there is no step, so that the start state is the evidence.
    pub fn is_empty(&self) -> bool {
        self.steps.is_empty()
    }

    /// All steps: the stem, then one turn of the loop.
    pub fn steps(&self) -> &[Step<S, E>] {
        &self.steps
    }

    /// The events of all steps.
    pub fn events(&self) -> impl DoubleEndedIterator<Item = &E> + ExactSizeIterator {
        self.steps.iter().map(Step::event)
    }

    /// The steps before the loop: all of them, unless this is a lasso.
    pub fn stem(&self) -> &[Step<S, E>] {
        &self.steps[..self.cycle.unwrap_or(self.steps.len())]
    }

    /// The steps of the loop: none, unless this is a lasso.
    pub fn cycle(&self) -> &[Step<S, E>] {
        &self.steps[self.stem().len()..]
    }
}

/// A longer stem or loop is shown by its two ends, unless the format is `{:#}`.
const MOST_LINES: usize = 400;

impl<S: fmt::Debug, E: fmt::Debug> fmt::Display for Trace<S, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (stem, all) = (self.stem().len(), f.alternate());
        if let Some(told) = &self.narration {
            return f.write_str(if all { &told.full } else { &told.short });
        }
        let margin = |index: usize| {
            let part = if index < stem {
                0..stem
            } else {
                stem..self.len()
            };
            (index - part.start).min(part.end - 1 - index)
        };
        let shown: Vec<(usize, String)> = (0..self.len())
            .filter(|&index| all || margin(index) < MOST_LINES / 2)
            .map(|index| (index, format!("{:?}", self.steps[index].event)))
            .collect();
        let widths = shown.iter().map(|(_, event)| event.chars().count());
        let width = widths.fold("start".len(), usize::max).min(40);
        let digits = self.len().to_string().len() + 2;

        write!(f, "{:digits$}  {:width$}  {:?}", 0, "start", self.start)?;
        let mut next = 0;
        for (index, event) in shown {
            if index > next {
                write!(f, "\n{:digits$}  ({} more)", "", index - next)?;
            }
            if index == stem {
                write!(f, "\n{:digits$}  then, for ever:", "")?;
            }
            next = index + 1;
            let state = &self.steps[index].state;
            write!(f, "\n{next:digits$}  {event:width$}  {state:?}")?;
        }
        Ok(())
    }
}

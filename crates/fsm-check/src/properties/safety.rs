//! Questions that one reachable state decides.

use crate::explore::state_graph::{End, StateGraph};
use crate::explore::walk::Walk;
use crate::explore::{Boundary, Plan, search};
use crate::model::{AnyModel, Checkable, Model, Test};
use crate::report::verdict::{Answer, Finding};

/// Searches for a state that is a `goal`. `found` says what such a state shows.
pub(crate) fn seek<A: Checkable>(
    model: &Model<'_, A>,
    plan: Plan<'_>,
    goal: Test<'_, A::State>,
    found: Finding,
) -> Answer {
    let graph = search(model, plan, Boundary::Goal(goal));
    answer(model, &graph, graph.end, found)
}

/// The answer to a search for one state that came to `end`.
pub(crate) fn answer(model: &dyn AnyModel, graph: &StateGraph, end: End, found: Finding) -> Answer {
    let effort = graph.progress();
    match end {
        End::Found(id) => {
            Answer::shown_by(found, Walk::to(model, graph, id).map(|w| w.run), effort)
        }
        End::Complete if found == Finding::Reached => Answer::new(Finding::Unreachable, effort),
        End::Complete => Answer::new(Finding::Proved, effort),
        End::Limit(limit) => match graph.halted_at() {
            Some(id) => {
                let run = Walk::to(model, graph, id).map(|walk| walk.run);
                Answer::shown_by(Finding::Stopped(limit), run, effort)
            }
            None => Answer::new(Finding::Stopped(limit), effort),
        },
    }
}

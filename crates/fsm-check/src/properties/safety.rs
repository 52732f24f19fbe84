//! Questions that one reachable state decides.

use super::audit::{Basis, alike, conclude};
use crate::explore::state_graph::{End, StateGraph};
use crate::explore::walk::Walk;
use crate::explore::{Boundary, Plan, search};
use crate::limits::Limit;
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
    answer(model, &graph, graph.end, found, Basis::Steps(&alike(goal)))
}

/// The answer to a search for one state that came to `end`.
pub(crate) fn answer(
    model: &dyn AnyModel,
    graph: &StateGraph,
    end: End,
    found: Finding,
    basis: Basis<'_>,
) -> Answer {
    let effort = graph.progress();
    match end {
        End::Found(id) => {
            Answer::shown_by(found, Walk::to(model, graph, id).map(|w| w.run), effort)
        }
        End::Complete if found == Finding::Reached => {
            conclude(model, graph, Finding::Unreachable, basis)
        }
        End::Complete => conclude(model, graph, Finding::Proved, basis),
        End::Limit(limit) => undecided(model, graph, limit),
    }
}

/// The answer of a search that `limit` ended, with the run to the step at fault if there is one.
pub(crate) fn undecided(model: &dyn AnyModel, graph: &StateGraph, limit: Limit) -> Answer {
    if limit != Limit::DirtyRejection && graph.halted_at().is_none() {
        return Answer::new(Finding::Stopped(limit), graph.progress());
    }
    let run = Walk::to(model, graph, graph.expanded).map(|mut walk| {
        if limit == Limit::DirtyRejection {
            walk.run.rejected = walk.dirty_rejection();
        }
        walk.run
    });
    Answer::shown_by(Finding::Stopped(limit), run, graph.progress())
}

//! Whether a goal can still be reached from every state: `AG EF goal`, in CTL.

use fsm_core::support::{Meter, StopCondition};

use super::audit::{Basis, alike, audit, refuted};
use super::safety::answer;
use crate::explore::state_graph::{End, StateGraph};
use crate::explore::{Boundary, Plan, search};
use crate::graph::fair_cycle::FairCycles;
use crate::graph::scc::try_strongly_connected;
use crate::limits::Limit;
use crate::model::cursor::TypedCursor;
use crate::model::{Checkable, Model, Test};
use crate::report::verdict::{Answer, Finding};

pub(crate) fn always_reachable<A: Checkable>(
    model: &Model<'_, A>,
    plan: Plan<'_>,
    goal: Test<'_, A::State>,
) -> Answer {
    let (stop, max_memory) = (plan.stop, plan.limits.max_memory);
    let graph = search(model, plan.with_edges(), Boundary::None);
    let mut cursor = TypedCursor::new(model);
    let trap = first_trap(&graph, stop, max_memory, &mut |key| {
        cursor.read(key);
        goal(&cursor.loaded)
    });
    let end = trap.map_or_else(End::Limit, |trap| trap.map_or(graph.end, End::Found));
    let basis = Basis::Steps(&alike(goal));
    // A trace does not show that its last state is a trap, so that rests on the symmetry as a proof does.
    if let End::Found(_) = end
        && let Err(limit) = audit(model, &graph, basis)
    {
        return refuted(limit, &graph);
    }
    answer(model, &graph, end, Finding::Trap, basis)
}

/// The nearest state from which no goal can be reached, nor any state that was not expanded.
fn first_trap(
    graph: &StateGraph,
    stop: StopCondition<'_>,
    max_memory: usize,
    is_goal: &mut dyn FnMut(&[u64]) -> bool,
) -> Result<Option<usize>, Limit> {
    if let Some(limit) = graph.broken_rule() {
        return Err(limit);
    }
    if graph.memory() + FairCycles::BYTES_A_NODE * graph.len() > max_memory {
        return Err(Limit::Memory);
    }
    let (mut hopeful, mut key, meter) =
        (vec![false; graph.len()], Vec::new(), Meter::new(stop, 256));
    let successors = |state: u32| graph.edges.targets(state as usize);
    // A component comes after all those that it leads to.
    try_strongly_connected(graph.len(), 0..graph.len() as u32, successors, |states| {
        meter.spend(states.len()).map_err(Limit::interrupted)?;
        let hope = states.iter().any(|&state| {
            state as usize >= graph.expanded
                || successors(state).any(|next| hopeful[next as usize])
                || is_goal(graph.key(state as usize, &mut key))
        });
        states
            .iter()
            .for_each(|&state| hopeful[state as usize] = hope);
        Ok(())
    })?;
    Ok(hopeful.iter().position(|&hope| !hope))
}

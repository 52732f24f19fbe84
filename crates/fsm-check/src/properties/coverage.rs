//! Finds the declared states and rows that no run reaches.

use fsm_core::Describe;

use crate::explore::{Boundary, Plan, search};
use crate::limits::{Limit, Limits};
use crate::model::cursor::{Cursor, TypedCursor};
use crate::model::{Checkable, Model};
use crate::report::coverage::Coverage;

pub(crate) fn coverage<A: Checkable + Describe>(
    model: &Model<'_, A>,
    limits: &Limits<'_>,
) -> Coverage {
    let (declared, plan) = (A::GRAPH, Plan::new(model, limits));
    let (stop, graph) = (plan.stop, search(model, plan, Boundary::None));
    let mut entered = vec![false; declared.states().len()];
    let mut fired = vec![false; declared.rows().len()];
    let (mut cursor, mut key, mut limit) = (TypedCursor::new(model), Vec::new(), graph.limit());
    for id in 0..graph.len() {
        if id % 256 == 0
            && let Some(reason) = stop.reason()
        {
            limit = Some(Limit::interrupted(reason));
            break;
        }
        cursor.load(graph.key(id, &mut key));
        let (state, _, choices) = cursor.parts();
        let mut inner = Some(model.automaton.state_index(state));
        while let Some(index) = inner {
            entered[index] = true;
            inner = declared.states()[index].parent();
        }
        for event in &choices.events {
            if let Some(row) = model.automaton.row_index(state, event) {
                fired[row] = true;
            }
        }
    }
    Coverage::new(declared, &entered, &fired, limit)
}

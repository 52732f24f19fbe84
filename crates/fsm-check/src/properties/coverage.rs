//! Finds the declared states and rows that no run reaches.

use fsm_core::view::View;
use fsm_core::{Mark, Sink};

use crate::explore::{Boundary, Plan, search};
use crate::limits::{Limit, Limits};
use crate::model::cursor::TypedCursor;
use crate::model::{Checkable, Model};
use crate::report::coverage::Coverage;

/// A flag for each state and each row. As a sink it hears of the states that a step only passes through.
struct Seen {
    entered: Vec<bool>,
    fired: Vec<bool>,
}

impl<T> Sink<T> for Seen {
    fn emit(&mut self, _: T) {}

    fn mark(&mut self, mark: Mark) {
        let flag = match mark {
            Mark::Entered(state) => self.entered.get_mut(state),
            Mark::Fired(row) => self.fired.get_mut(row),
            _ => None,
        };
        flag.into_iter().for_each(|flag| *flag = true);
    }
}

pub(crate) fn coverage<A: Checkable + View>(model: &Model<'_, A>, limits: &Limits<'_>) -> Coverage {
    let (declared, plan) = (model.automaton.chart(), Plan::new(model, limits));
    let (stop, graph) = (plan.stop, search(model, plan, Boundary::None));
    let mut seen = Seen {
        entered: vec![false; declared.states.len()],
        fired: vec![false; declared.rows.len()],
    };
    if model.starts.contains(&model.automaton.initial(&mut ())) {
        model.automaton.initial(&mut seen);
    }
    let (mut cursor, mut key, mut limit) = (TypedCursor::new(model), Vec::new(), graph.limit());
    for id in 0..graph.len() {
        if id % 256 == 0
            && let Some(reason) = stop.reason()
        {
            limit = Some(Limit::interrupted(reason));
            break;
        }
        cursor.read(graph.key(id, &mut key));
        let (state, _, choices) = cursor.parts();
        for leaf in model.automaton.active(state) {
            declared
                .outwards(leaf)
                .for_each(|index| seen.entered[index] = true);
        }
        for event in &choices.events {
            let rows = model.automaton.fired(state, event);
            // A description may be written by hand, so the step has the last word.
            let may_be_news = rows.len() > 1 || rows.iter().any(|&row| !seen.fired[row]);
            if may_be_news
                && model
                    .automaton
                    .step(&mut state.clone(), event, &mut seen)
                    .is_ok()
            {
                rows.iter().for_each(|&row| seen.fired[row] = true);
            }
        }
    }
    Coverage::new(declared, &seen.entered, &seen.fired, limit)
}

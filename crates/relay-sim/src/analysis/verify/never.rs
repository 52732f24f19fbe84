//! Looks for a state that meets a forbidden condition, and lasts.
//!
//! A pending part is *quick* if its own delay is under a given line. A state lasts if no quick part
//! is pending, so it may be one in which a timer runs or a capacitor charges. A condition also lasts
//! if it holds all the way round a fair loop of quick moves, as it does while a buzzer sounds.

use std::time::Duration;

use hashbrown::HashMap;
use itertools::Itertools;

use super::faults::MOST_WITNESSES;
use super::graph::Graph;
use super::untimed::Event;
use crate::model::PartId;
use crate::syntax::Expression;

/// What the searched states say of a condition.
pub(super) enum Verdict {
    Unmet,
    /// It is met, but only until some quick part moves.
    Passing,
    /// It lasts in these states, the nearest first.
    Lasts(Vec<usize>),
}

pub(super) fn search(graph: &Graph<'_, '_>, expression: &Expression, slow: Duration) -> Verdict {
    let untimed = graph.untimed;
    // For each state that meets the condition, the quick parts that are pending in it.
    let mut met = HashMap::new();
    for index in graph.nearest() {
        let state = graph.space.state(index);
        if !state.faulty && expression.may_hold(|part| untimed.values(&state, part, slow)) {
            let quick = untimed
                .timers(&state)
                .into_iter()
                .filter(|&(_, delay)| delay < slow);
            met.insert(index, quick.map(|(part, _)| part).collect_vec());
        }
    }
    mark_fair_loops(graph, &mut met);

    let nearest = |settled: bool| {
        let lasts = |index: &usize| met.get(index).is_some_and(Vec::is_empty);
        let mut states = graph
            .nearest()
            .filter(lasts)
            .filter(move |&index| graph.is_settled(index) == settled)
            .peekable();
        let fewest = states.peek().map(|&index| graph.distance(index).hands);
        let equally_near = states.take_while(|&index| Some(graph.distance(index).hands) == fewest);
        equally_near.take(MOST_WITNESSES).collect_vec()
    };
    let mut states = [nearest(true), nearest(false)].concat();
    states.sort_by_key(|&index| graph.distance(index).hands);
    match (met.is_empty(), states.is_empty()) {
        (true, _) => Verdict::Unmet,
        (_, true) => Verdict::Passing,
        _ => Verdict::Lasts(states),
    }
}

/// Marks as lasting, by clearing its quick parts, each state on a fair loop of quick moves within
/// `met`. A loop is fair if no quick part stays pending all the way round it.
fn mark_fair_loops(graph: &Graph<'_, '_>, met: &mut HashMap<usize, Vec<PartId>>) {
    // Any such loop lies in one of the loops that are known already, and most circuits have none.
    let mut in_loops = graph
        .components
        .iter()
        .filter(|states| states.len() > 1)
        .flatten();
    if !in_loops.any(|state| met.contains_key(state)) {
        return;
    }
    let components = graph.space.components(|from, event, to| {
        matches!((event, met.get(&from)), (Event::Move(parts), Some(quick))
            if met.contains_key(&to) && parts.iter().all(|part| quick.contains(part)))
    });
    for states in components.iter().filter(|states| states.len() > 1) {
        let positions = states
            .iter()
            .map(|&state| graph.space.state(state).on)
            .collect_vec();
        let starves = |part: &PartId| {
            states.iter().all(|state| met[state].contains(part))
                && positions.iter().map(|on| on[part.index()]).all_equal()
        };
        if !met[&states[0]].iter().any(starves) {
            met.extend(states.iter().map(|&state| (state, Vec::new())));
        }
    }
}

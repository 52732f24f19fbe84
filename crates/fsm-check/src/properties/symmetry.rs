//! Proves that a declared symmetry is true.

use std::collections::HashSet;

use super::audit::{Aspect, Basis, branches, swapped};
use super::safety::answer;
use crate::explore::state_graph::End;
use crate::explore::{Boundary, Plan, search};
use crate::limits::{Limit, Progress};
use crate::model::cursor::Cursor;
use crate::model::pack::{self, Key};
use crate::model::symmetry::Reduction;
use crate::model::{AnyModel, Checkable, Model};
use crate::report::verdict::{Answer, Finding};

/// What may differ, in the order of the report. Each comes with a function that blanks the later
/// ones, so that they are not blamed on it.
const ASPECTS: [(&str, Aspect); 4] = [
    ("the steps", |b| {
        (b.weight, b.owner, b.classes) = (0, None, Vec::new())
    }),
    ("the weights", |b| (b.owner, b.classes) = (None, Vec::new())),
    ("whose an event is", |b| b.classes.clear()),
    ("the fairness classes", |_| ()),
];

/// Whether the properties that the caller named are the same in two states.
type Agree<'a> = &'a (dyn Fn(&[u64], &[u64]) -> bool + Sync);

/// Searches, with no reduction, for a state that a swap of two participants tells from its image.
pub(crate) fn check_symmetry<A: Checkable>(
    model: &Model<'_, A>,
    mut plan: Plan<'_>,
    agree: Agree<'_>,
) -> Answer {
    let Some(reduction) = plan.reduction.take() else {
        return Answer::new(Finding::Proved, Progress::default());
    };
    let pairs = generators(&reduction);
    if let Err(limit) = permute_starts(&mut *model.cursor(), &mut plan, &pairs) {
        return Answer::new(Finding::Stopped(limit), Progress::default());
    }
    let flaw = |state: &A::State| flaw(model, &pack::key(state), &pairs, agree);
    let graph = search(model, plan, Boundary::Goal(&|state| flaw(state).is_some()));
    let found = match graph.end {
        End::Found(id) => flaw(&pack::unpack(graph.key(id, &mut Vec::new()))),
        _ => None,
    };
    answer(
        model,
        &graph,
        graph.end,
        found.unwrap_or(Finding::Violation),
        Basis::Deadlock,
    )
}

/// Swaps of neighbours, which generate every order.
fn generators(reduction: &Reduction) -> Vec<(usize, usize)> {
    let pairs = reduction.groups.iter().flat_map(|group| group.windows(2));
    pairs.map(|pair| (pair[0], pair[1])).collect()
}

/// Adds the start states with the participants in every other order.
fn permute_starts(
    cursor: &mut dyn Cursor,
    plan: &mut Plan<'_>,
    pairs: &[(usize, usize)],
) -> Result<(), Limit> {
    let mut seen: HashSet<_> = plan.starts.iter().cloned().collect();
    let (mut done, mut memory) = (0, 0);
    while done < plan.starts.len() {
        plan.stop.check().map_err(Limit::interrupted)?;
        if seen.len() > plan.limits.max_states {
            return Err(Limit::States);
        } else if memory > plan.limits.max_memory {
            return Err(Limit::Memory);
        }
        for &pair in pairs {
            let start = swapped(cursor, &plan.starts[done], pair);
            if seen.insert(start.clone()) {
                // The key is held here, in the plan and in the graph.
                memory += 3 * (size_of::<Key>() + 8 * start.capacity());
                plan.starts.push(start);
            }
        }
        done += 1;
    }
    Ok(())
}

fn flaw(
    model: &dyn AnyModel,
    state: &Key,
    pairs: &[(usize, usize)],
    agree: Agree<'_>,
) -> Option<Finding> {
    let mut cursor = model.cursor();
    pairs.iter().find_map(|&(a, b)| {
        let what = difference(&mut *cursor, state, (a, b), agree)?;
        Some(Finding::Asymmetry(what, a, b))
    })
}

fn difference(
    cursor: &mut dyn Cursor,
    state: &Key,
    pair: (usize, usize),
    agree: Agree<'_>,
) -> Option<&'static str> {
    let image = swapped(cursor, state, pair);
    let is_final = cursor.is_final();
    if swapped(cursor, &image, pair) != *state {
        return Some("the state for good: a second swap does not undo the first");
    }
    if !agree(state, &image) {
        return Some("a property");
    }
    if cursor.is_final() != is_final {
        return Some("whether the state is final");
    }
    let mut differs = |blank: Aspect| {
        branches(cursor, state, Some(pair), blank) != branches(cursor, &image, None, blank)
    };
    let (last, all) = ASPECTS[ASPECTS.len() - 1];
    differs(all).then(|| {
        let first = ASPECTS.iter().find(|(_, blank)| differs(*blank));
        first.map_or(last, |&(what, _)| what)
    })
}

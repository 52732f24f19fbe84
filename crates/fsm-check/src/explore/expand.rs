//! The inner loop: unpack a state, try each event, pack the successors.

use std::slice::ChunksExact;
use std::sync::atomic::AtomicU64;

use super::block::{Block, Halt, ITSELF};
use super::{Boundary, Plan};
use crate::limits::Limit;
use crate::model::canonical::Canonicalizer;
use crate::model::cursor::{Cursor, TypedCursor};
use crate::model::environment::Choices;
use crate::model::pack::{self, Pack};
use crate::model::{Checkable, Event, Model};

const DIRTY_REJECTION: &str = "the automaton rejected an event, but changed the state";

pub(super) fn expand<A: Checkable>(
    model: &Model<'_, A>,
    plan: &Plan<'_>,
    boundary: &Boundary<'_, A::State>,
    marks: &AtomicU64,
    keys: ChunksExact<'_, u64>,
    block: &mut Block,
) -> Result<(), Halt> {
    // Made here, so that no two threads write to one cache line.
    let mut cursor = TypedCursor::new(model);
    let mut canonicalizer = plan.reduction.as_ref().map(Canonicalizer::new);
    for (count, key) in keys.enumerate() {
        if count % 32 == 0
            && let Some(reason) = plan.stop.reason()
        {
            return Err(Halt::Limit(Limit::interrupted(reason)));
        }
        cursor.load(key);
        if let Some(inspector) = &model.inspector {
            let visit = inspector.visit(&cursor.loaded, marks, plan.limits.max_memory);
            visit.map_err(Halt::Limit)?;
        }
        let steps = match (boundary, &mut canonicalizer) {
            (Boundary::Goal(goal), _) if goal(&cursor.loaded) => return Err(Halt::Found),
            (Boundary::Absorbing(absorbing), _) if absorbing(&cursor.loaded) => 0,
            (_, Some(canonicalizer)) => step_reduced(&mut cursor, canonicalizer, plan.edges, block),
            (_, None) => {
                let (state, next, choices) = cursor.parts();
                step_all(&model.automaton, state, next, choices, plan.edges, block)
            }
        };
        if plan.deadlock && (steps == 0 || model.is_stranded(&cursor.loaded)) && !cursor.is_final()
        {
            return Err(Halt::Found);
        }
        if plan.edges {
            block.edges.end_state();
        }
        block.done.push((block.batch.len() as u32, steps));
    }
    Ok(())
}

/// Tries every event, and counts those accepted. `next` equals `state`, before and after.
#[inline(never)]
fn step_all<A: Checkable>(
    automaton: &A,
    state: &A::State,
    next: &mut A::State,
    choices: &Choices<Event<A>>,
    keep_edges: bool,
    block: &mut Block,
) -> u32 {
    let (mut steps, mut choice) = (0, usize::MAX);
    for (offer, event) in choices.events.iter().enumerate() {
        if automaton.step(next, event, &mut ()).is_err() {
            debug_assert!(next == state, "{DIRTY_REJECTION}");
            continue;
        }
        steps += 1;
        let mut target = ITSELF;
        if next != state {
            target = block.batch.len() as u32;
            block.batch.push(|words| pack::pack_into(next, words));
            next.copy_from(state);
        }
        if keep_edges {
            let first = choices.lotteries.first(offer);
            let opens_choice = std::mem::replace(&mut choice, first) != first;
            block
                .edges
                .push(target, offer, opens_choice, choices.lotteries.weight(offer));
        }
    }
    steps
}

/// The same under symmetry: of several twins only the first is stepped, and its edges weigh more.
/// Sorting costs far more than the cursor's indirect calls do.
fn step_reduced(
    cursor: &mut dyn Cursor,
    canonicalizer: &mut Canonicalizer<'_>,
    keep_edges: bool,
    block: &mut Block,
) -> u32 {
    canonicalizer.find_twins(cursor);
    let (offers, mut first, mut steps) = (cursor.offers().0, 0, 0);
    while first < offers {
        let choice = cursor.offers().1.choice(first);
        first = choice.end;
        // A state's only lottery treats twins alike, so the first twin can draw for them all.
        let common = (choice.len() < offers).then(|| canonicalizer.share(cursor, choice.clone()));
        let (before, mut total) = (steps, 0u128);
        for offer in choice {
            let share = common.unwrap_or_else(|| canonicalizer.share(cursor, offer..offer + 1));
            if share == 0 {
                continue;
            }
            let effect = cursor.step(offer);
            if !effect.accepted {
                debug_assert!(!effect.changed, "{DIRTY_REJECTION}");
                continue;
            }
            let mut target = ITSELF;
            if effect.changed {
                canonicalizer.sort(cursor);
                target = block.batch.len() as u32;
                block.batch.push(|words| cursor.pack_into(words));
            }
            if keep_edges {
                let weight = u128::from(cursor.offers().1.weight(offer)) * u128::from(share);
                total += weight;
                assert!(total >> 64 == 0, "the twins' weights must sum to a u64");
                block
                    .edges
                    .push(target, offer, steps == before, weight as u64);
            }
            steps += 1;
        }
    }
    steps
}

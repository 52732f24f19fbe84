//! The inner loop: unpack a state, try each event, pack the successors.

use std::mem::needs_drop;
use std::slice::{self, ChunksExact};
use std::sync::atomic::AtomicU64;

use super::block::{Block, Halt, ITSELF};
use super::{Boundary, Plan};
use crate::limits::Limit;
use crate::model::canonical::Canonicalizer;
use crate::model::cursor::{Cursor, TypedCursor};
use crate::model::environment::Lotteries;
use crate::model::pack::{self, Comparison, Pack};
use crate::model::{Checkable, Event, Model, raw};

const DIRTY_REJECTION: Halt = Halt::Limit(Limit::DirtyRejection);

/// What became of the events of one state.
#[derive(Default)]
struct Tried {
    accepted: u32,
    any_rejected: bool,
}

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
    let (mut copies, mut mirror) = (Vec::new(), Vec::new());
    for (count, key) in keys.enumerate() {
        if count % 32 == 0
            && let Some(reason) = plan.stop.reason()
        {
            return Err(Halt::Limit(Limit::interrupted(reason)));
        }
        cursor.read(key);
        if let Some(inspector) = &model.inspector {
            let visit = inspector.visit(&cursor.loaded, marks, plan.limits.max_memory);
            visit.map_err(Halt::Limit)?;
        }
        let tried = match (boundary, &mut canonicalizer) {
            (Boundary::Goal(goal), _) if !block.is_repeat && goal(&cursor.loaded) => {
                return Err(Halt::Found);
            }
            (Boundary::Absorbing(absorbing), _) if absorbing(&cursor.loaded) => Tried::default(),
            (_, Some(canonicalizer)) => {
                step_reduced(&mut cursor, canonicalizer, plan.edges, block)?
            }
            (_, None) => {
                if !is_small::<A::State>() {
                    cursor.reset();
                }
                let (state, next, choices) = cursor.parts();
                let mut out = Successors {
                    block,
                    lotteries: plan.edges.then_some(&choices.lotteries),
                    choice: usize::MAX,
                };
                let accepted = if const { is_small::<A::State>() } {
                    step_copies(
                        &model.automaton,
                        state,
                        &mut copies,
                        &choices.events,
                        &mut out,
                    )?
                } else {
                    step_in_place(
                        &model.automaton,
                        state,
                        next,
                        &mut mirror,
                        &choices.events,
                        &mut out,
                    )?
                };
                Tried {
                    accepted,
                    any_rejected: (accepted as usize) < choices.events.len(),
                }
            }
        };
        if plan.deadlock
            && (tried.accepted == 0 || model.is_stranded(&cursor.loaded))
            && !cursor.is_final()
        {
            return Err(Halt::Found);
        }
        if tried.any_rejected && block.first_rejection.is_none() && !cursor.is_final() {
            block.first_rejection = Some(block.first + count);
        }
        block.end_state(plan.edges, tried.accepted);
    }
    Ok(())
}

const fn is_small<S: Pack>() -> bool {
    S::FLAT && size_of::<S>() <= 128
}

#[cold]
#[inline(never)]
fn differ<S: Pack>(a: &S, b: &S) -> bool {
    !a.same(b)
}

/// Takes the accepted events of one state, in the order offered.
struct Successors<'s> {
    block: &'s mut Block,
    /// If edges are kept.
    lotteries: Option<&'s Lotteries>,
    /// The first offer of the last edge's choice.
    choice: usize,
}

impl Successors<'_> {
    /// `next` is the state after the event, if that is another.
    #[inline(always)]
    fn push<S: Pack>(&mut self, offer: usize, next: Option<&S>) {
        let mut target = ITSELF;
        if let Some(next) = next {
            target = self.block.batch.len() as u32;
            self.block.batch.push(
                #[inline(always)]
                |words, marks| match marks {
                    None => pack::pack_into(next, words, None),
                    Some(_) => pack::pack_outlined(next, words, marks),
                },
            );
        }
        if let Some(lotteries) = self.lotteries {
            let first = lotteries.first(offer);
            let opens_choice = std::mem::replace(&mut self.choice, first) != first;
            self.block
                .edges
                .push(target, offer, opens_choice, lotteries.weight(offer));
        }
    }
}

/// Tries every event on `next`, which equals `state` before and after, and counts those accepted.
#[inline(never)]
fn step_in_place<A: Checkable>(
    automaton: &A,
    state: &A::State,
    next: &mut A::State,
    mirror: &mut Vec<u64>,
    events: &[Event<A>],
    out: &mut Successors<'_>,
) -> Result<u32, Halt> {
    mirror.clear();
    if const { needs_drop::<A::State>() } {
        state.compare(state, &mut Comparison::Record(mirror));
    }
    let mut steps = 0;
    for (offer, event) in events.iter().enumerate() {
        let accepted = automaton.step(next, event, &mut ()).is_ok();
        // A step that only seems to change the state costs a look-up, which finds the state itself.
        let changed = !next.compare(state, &mut Comparison::Quick(mirror));
        if accepted {
            steps += 1;
            out.push(offer, changed.then_some(&*next));
            if changed {
                next.copy_from(state);
            }
        } else if changed && differ(next, state) {
            return Err(DIRTY_REJECTION);
        }
    }
    Ok(steps)
}

/// The same for a small state that is quick to copy. Each event gets a copy of its own, and
/// these are compared afterwards: that takes no branch, and no read waits for a write just made.
#[inline(never)]
fn step_copies<A: Checkable>(
    automaton: &A,
    state: &A::State,
    copies: &mut Vec<A::State>,
    events: &[Event<A>],
    out: &mut Successors<'_>,
) -> Result<u32, Halt> {
    while copies.len() < events.len().min(64) {
        copies.push(state.clone());
    }
    let mut steps = 0;
    for (chunk, events) in events.chunks(64).enumerate() {
        let (copies, mut accepted, mut changed) = (&mut copies[..events.len()], 0u64, 0u64);
        raw::fill(copies, state);
        for (index, (copy, event)) in copies.iter_mut().zip(events).enumerate() {
            accepted |= u64::from(automaton.step(copy, event, &mut ()).is_ok()) << index;
        }
        for copy in copies.iter().rev() {
            let same = raw::same_bytes(slice::from_ref(copy), slice::from_ref(state));
            changed = 2 * changed
                + u64::from(
                    !same.unwrap_or_else(|| copy.compare(state, &mut Comparison::Quick(&[]))),
                );
        }
        // Padding may differ. After a step that costs only a look-up, which finds the state itself.
        let is_dirty = |index: usize| accepted >> index & 1 == 0 && differ(&copies[index], state);
        if changed & !accepted != 0 && (0..copies.len()).any(is_dirty) {
            return Err(DIRTY_REJECTION);
        }
        steps += accepted.count_ones();
        let mut rest = if out.lotteries.is_some() {
            accepted
        } else {
            changed & accepted
        };
        while rest != 0 {
            let index = rest.trailing_zeros() as usize;
            out.push(
                64 * chunk + index,
                (changed >> index & 1 == 1).then(|| &copies[index]),
            );
            rest &= rest - 1;
        }
    }
    Ok(steps)
}

/// The same under symmetry: of several twins only the first is stepped, and its edges weigh more.
/// Sorting costs far more than the cursor's indirect calls do.
fn step_reduced(
    cursor: &mut dyn Cursor,
    canonicalizer: &mut Canonicalizer<'_>,
    keep_edges: bool,
    block: &mut Block,
) -> Result<Tried, Halt> {
    canonicalizer.find_twins(cursor);
    let (offers, mut first, mut steps) = (cursor.offers().0, 0, 0);
    let mut any_rejected = false;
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
                if effect.changed {
                    return Err(DIRTY_REJECTION);
                }
                any_rejected = true;
                continue;
            }
            let mut target = ITSELF;
            if effect.changed {
                canonicalizer.sort(cursor);
                target = block.batch.len() as u32;
                block
                    .batch
                    .push(|words, marks| cursor.pack_into(words, marks));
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
    Ok(Tried {
        accepted: steps,
        any_rejected,
    })
}

//! Tests a declared symmetry on a sample of the stored states, before a proof rests on it.
//!
//! Only `check_symmetry` proves a symmetry, at the cost of a search without it. This test costs a
//! few hundredths of the reduced search, and on a small model it tries nearly every case.

use fsm_core::support::mix;

use crate::explore::state_graph::{Sample, StateGraph};
use crate::graph::fairness::Class;
use crate::limits::Limit;
use crate::model::AnyModel;
use crate::model::cursor::Cursor;
use crate::model::pack::{self, Key, Pack};
use crate::report::verdict::{Answer, Finding};

/// The steps that a test may take on the smallest graph.
const STEPS: u64 = 4096;

/// Whether a question's properties are the same in two states.
pub(crate) type Alike<'a> = &'a dyn Fn(&[u64], &[u64]) -> bool;

pub(crate) fn alike<S: Pack, P: PartialEq>(
    property: &dyn Fn(&S) -> P,
) -> impl Fn(&[u64], &[u64]) -> bool {
    |a, b| property(&pack::unpack(a)) == property(&pack::unpack(b))
}

/// What a question looks at, and so what must treat the participants alike.
#[derive(Clone, Copy)]
pub(crate) enum Basis<'b> {
    /// The steps, and which states are final.
    Deadlock,
    /// The steps and the properties.
    Steps(Alike<'b>),
    /// Those and the fairness classes.
    Fairness(Alike<'b>),
    /// Those two, and the choices with their weights.
    Weights(Alike<'b>),
}

/// The answer that a complete search gives: `finding`, with all that it assumes.
pub(crate) fn conclude(
    model: &dyn AnyModel,
    graph: &StateGraph,
    finding: Finding,
    basis: Basis<'_>,
) -> Answer {
    if let Err(limit) = audit(model, graph, basis) {
        return refuted(limit, graph);
    }
    let mut answer = Answer::new(finding, graph.progress());
    if matches!(basis, Basis::Fairness(_)) && !model.families().is_empty() {
        answer.assumptions.push("fairness");
    }
    if graph.reduction.is_some() {
        answer.assumptions.push("the declared symmetry");
    }
    answer
}

/// The answer to a question whose [`audit`] failed.
pub(crate) fn refuted(limit: Limit, graph: &StateGraph) -> Answer {
    let mut answer = Answer::new(Finding::Stopped(limit), graph.progress());
    answer
        .notes
        .push("`check_symmetry` shows what differs".into());
    answer
}

/// Whether a swap of `pair` leaves the steps and the fairness classes as they are, in some of the sample.
///
/// A search that keeps one of the two apart never makes that swap, and nor does its [`audit`].
pub(super) fn steps_mirror(cursor: &mut dyn Cursor, sample: &Sample, pair: (usize, usize)) -> bool {
    let (basis, mut steps_left) = (Basis::Fairness(&|_, _| true), STEPS);
    let mut order = Vec::from_iter((0..sample.keys.len()).filter(|&at| sample.stepped[at]));
    order.sort_by_key(|&at| mix(mix(pair.1 as u64) ^ at as u64));
    order.iter().all(|&at| {
        steps_left == 0 || {
            let (state, image) = (&sample.keys[at], swapped(cursor, &sample.keys[at], pair));
            steps_left = steps_left.saturating_sub(2 * cursor.offers().0 as u64);
            seen(cursor, state, Some(pair), basis) == seen(cursor, &image, None, basis)
        }
    })
}

/// Compares states with their images under random swaps. The draws are the same each time.
pub(crate) fn audit(
    model: &dyn AnyModel,
    graph: &StateGraph,
    basis: Basis<'_>,
) -> Result<(), Limit> {
    let Some(reduction) = graph.reduction.as_ref().filter(|r| !r.groups.is_empty()) else {
        return Ok(());
    };
    let (mut boxed, mut key, mut draws) = (model.cursor(), Vec::new(), 0);
    let cursor = &mut *boxed;
    let mut below = |count: usize| {
        draws += 1;
        (mix(draws) % count as u64) as usize
    };
    let trials = (4 * reduction.participants)
        .saturating_mul(graph.len())
        .min(512)
        + graph.len() / 256;
    let mut steps_left = STEPS + graph.transitions / 256;
    for _ in 0..trials {
        let (id, group) = (
            below(graph.len()),
            &reduction.groups[below(reduction.groups.len())],
        );
        let [first, pair] = [(); 2].map(|()| {
            let a = below(group.len());
            (
                group[a],
                group[(a + 1 + below(group.len() - 1)) % group.len()],
            )
        });
        // A stored state is sorted, so half of the trials start from one that is not.
        cursor.load(graph.key(id, &mut key));
        cursor.swap(&[first][..below(2)]);
        let state = cursor.key();
        let image = swapped(cursor, &state, pair);
        let is_final = cursor.is_final();
        let undone = swapped(cursor, &image, pair) == state;
        let same = match basis {
            Basis::Deadlock => cursor.is_final() == is_final,
            Basis::Steps(alike) | Basis::Fairness(alike) | Basis::Weights(alike) => {
                alike(&state, &image)
            }
        };
        if !(undone && same) {
            return Err(Limit::Asymmetry);
        }
        if steps_left > 0 && graph.was_stepped(id) {
            steps_left = steps_left.saturating_sub(2 * cursor.offers().0 as u64);
            if seen(cursor, &state, Some(pair), basis) != seen(cursor, &image, None, basis) {
                return Err(Limit::Asymmetry);
            }
        }
    }
    Ok(())
}

/// What a question sees of a state's [`branches`].
fn seen(
    cursor: &mut dyn Cursor,
    state: &[u64],
    swap: Option<(usize, usize)>,
    basis: Basis<'_>,
) -> Vec<Vec<Branch>> {
    let blank: Aspect = match basis {
        Basis::Weights(_) => return branches(cursor, state, swap, |b| b.classes.clear()),
        Basis::Fairness(_) => |b| b.weight = 0,
        _ => |b| (b.weight, b.classes) = (0, Vec::new()),
    };
    let mut set: Vec<_> = branches(cursor, state, swap, blank)
        .into_iter()
        .flatten()
        .collect();
    set.sort_unstable();
    set.dedup();
    vec![set]
}

/// One accepted event, with all that the checker sees of it.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Branch {
    pub next: Key,
    pub weight: u64,
    pub owner: Option<usize>,
    pub classes: Vec<Class>,
}

/// Blanks what is not to be compared.
pub(super) type Aspect = fn(&mut Branch);

pub(super) fn swapped(cursor: &mut dyn Cursor, state: &[u64], pair: (usize, usize)) -> Key {
    cursor.load(state);
    cursor.swap(&[pair]);
    cursor.key()
}

/// The choices in `state`, in a fixed order, as they look after `swap`.
pub(super) fn branches(
    cursor: &mut dyn Cursor,
    state: &[u64],
    swap: Option<(usize, usize)>,
    blank: Aspect,
) -> Vec<Vec<Branch>> {
    let mut names = Vec::new();
    if let Some((a, b)) = swap {
        names.extend(0..=a.max(b));
        names.swap(a, b);
    }
    cursor.load(state);
    let (offers, lotteries) = cursor.offers();
    let (lotteries, mut all) = (lotteries.clone(), Vec::new());
    for choice in lotteries.groups(offers) {
        let branch = |offer| {
            cursor.step(offer).accepted.then_some(())?;
            cursor.swap(swap.as_slice());
            let mut branch = Branch {
                next: cursor.key(),
                weight: lotteries.weight(offer),
                owner: cursor
                    .owner(offer)
                    .map(|who| *names.get(who).unwrap_or(&who)),
                classes: cursor.classes(offer, &names),
            };
            blank(&mut branch);
            Some(branch)
        };
        let mut branches: Vec<_> = choice.filter_map(branch).collect();
        branches.sort_unstable();
        all.extend((!branches.is_empty()).then_some(branches));
    }
    all.sort_unstable();
    all
}

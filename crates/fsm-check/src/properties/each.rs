//! Asks one question of each participant.

use std::collections::HashSet;
use std::sync::OnceLock;

use super::audit::{steps_mirror, swapped};
use crate::explore::Plan;
use crate::explore::state_graph::Sample;
use crate::limits::{Limits, Progress};
use crate::model::AnyModel;
use crate::model::pack::{self, Key, Pack};
use crate::report::verdict::{Answer, Finding, Outcome};

/// A digest of all that a question sees, for one participant, in some states.
pub(crate) type Observe<'o> = &'o dyn Fn(usize, &[Key]) -> Vec<u64>;

/// The first failure; or else the first answer that is not decided; or else the first answer.
///
/// `ask` gets a plan whose symmetry keeps that participant in its place. A participant is skipped
/// if it is interchangeable with an earlier one and starts alike, and if the question, the steps
/// and the fairness treat the two alike on a sample of the earlier one's states.
pub(crate) fn each(
    model: &dyn AnyModel,
    limits: &Limits<'_>,
    participants: usize,
    observe: Observe<'_>,
    ask: &dyn Fn(usize, Plan<'_>) -> Answer,
) -> Answer {
    let Plan {
        starts,
        reduction,
        stop,
        ..
    } = Plan::new(model, limits);
    let (keys, mut cursor) = (HashSet::<_>::from_iter(&starts), model.cursor());
    let mut mirrors = |&(a, ref sample, ref seen): &(usize, Sample, Vec<u64>), b: usize| {
        reduction.as_ref().is_some_and(|r| r.interchanges(a, b))
            && starts.iter().all(|start| {
                cursor.load(start);
                cursor.swap(&[(a, b)]);
                keys.contains(&cursor.key())
            })
            && {
                let images = sample
                    .keys
                    .iter()
                    .map(|state| swapped(&mut *cursor, state, (a, b)));
                observe(b, &Vec::from_iter(images)) == *seen
            }
            && steps_mirror(&mut *cursor, sample, (a, b))
    };
    let mut asked = Vec::new();
    let mut best = Answer::new(Finding::Proved, Progress::default());
    for who in 0..participants {
        if asked.iter().any(|other| mirrors(other, who)) {
            continue;
        }
        let (reduction, sample) = (model.reduction(Some(who)), OnceLock::new());
        let mut answer = ask(
            who,
            Plan {
                sample: reduction.is_some().then_some(&sample),
                reduction,
                stop,
                ..Plan::new(model, limits)
            },
        );
        let outcome = answer.finding.outcome();
        if outcome != Outcome::Holds || answer.run.is_some() {
            answer.participant = Some(who);
        }
        let effort =
            std::cmp::max_by_key(best.effort, answer.effort, |e| (e.states, e.transitions));
        let first_doubt = best.finding.outcome() == Outcome::Holds && outcome != Outcome::Holds;
        if asked.is_empty() || outcome == Outcome::Fails || first_doubt {
            best = answer;
        } else if best.finding.outcome() == Outcome::Holds {
            answer
                .notes
                .retain(|note| !best.notes.iter().any(|known| known.ends_with(note)));
            let named = |note| format!("for participant {who}, {note}");
            best.notes.extend(answer.notes.iter().map(named));
        }
        best.effort = effort;
        if outcome == Outcome::Fails {
            break;
        }
        let sample = sample.into_inner().unwrap_or_default();
        let seen = observe(who, &sample.keys);
        asked.push((who, sample, seen));
    }
    best
}

/// An [`Observe`] for a question that sees states through `digest`.
pub(crate) fn by_state<S: Pack>(
    digest: &dyn Fn(&S, usize) -> u64,
) -> impl Fn(usize, &[Key]) -> Vec<u64> {
    |who, keys| {
        keys.iter()
            .map(|key| digest(&pack::unpack(key), who))
            .collect()
    }
}

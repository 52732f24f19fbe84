//! Asks one question of each participant.

use std::collections::HashSet;

use crate::explore::Plan;
use crate::limits::{Limits, Progress};
use crate::model::AnyModel;
use crate::report::verdict::{Answer, Finding, Outcome};

/// The first failure; or else the first answer that is not decided; or else the first answer.
///
/// `ask` gets a plan whose symmetry keeps that participant in its place. A participant is skipped
/// if it is interchangeable with an earlier one and starts alike.
pub(crate) fn each(
    model: &dyn AnyModel,
    limits: &Limits<'_>,
    participants: usize,
    ask: &dyn Fn(usize, Plan<'_>) -> Answer,
) -> Answer {
    let Plan {
        starts,
        reduction,
        stop,
        ..
    } = Plan::new(model, limits);
    let (keys, mut cursor) = (HashSet::<_>::from_iter(&starts), model.cursor());
    let mut mirrors = |a: usize, b: usize| {
        reduction.as_ref().is_some_and(|r| r.interchanges(a, b))
            && starts.iter().all(|start| {
                cursor.load(start);
                cursor.swap(&[(a, b)]);
                keys.contains(&cursor.key())
            })
    };
    let mut asked: Vec<usize> = Vec::new();
    let mut best = Answer::new(Finding::Proved, Progress::default());
    for who in 0..participants {
        if asked.iter().any(|&other| mirrors(other, who)) {
            continue;
        }
        let reduction = model.reduction(Some(who));
        let mut answer = ask(
            who,
            Plan {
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
        }
        best.effort = effort;
        if outcome == Outcome::Fails {
            break;
        }
        asked.push(who);
    }
    best
}

//! From the checker's search to a matrix.

use std::ops::Range;

use fsm_core::support::{self, StopCondition};

use super::amount::gcd;
use super::budget::Budget;
use super::matrix::{Branch, Matrix};
use super::mdp::Mdp;
use super::solve::graph::Predecessors;
use super::{Amount, Error, Until};
use crate::explore::state_graph::StateGraph;
use crate::explore::{Boundary, Plan, search};
use crate::graph::edges::Edges;
use crate::limits::{Limit, Limits};
use crate::model::Checkable;
use crate::model::cursor::{Cursor, TypedCursor};
use crate::model::environment::Choices;
use crate::properties::audit::{Basis, alike, audit};

/// Explores up to the goal. With `refuse_choice`, anything that is not left to chance is an error.
/// The graph comes back without its edges.
pub(super) fn explore<'a, A: Checkable>(
    until: &Until<'_, 'a, A>,
    refuse_choice: bool,
) -> Result<(Mdp<'a>, StateGraph), Error> {
    let plan = Plan::new(until.model, until.limits).with_edges();
    let (stop, ends) = (plan.stop, |state: &A::State| {
        !until.is_endless && (until.goal)(state) || until.is_stop(state)
    });
    let mut graph = search(until.model, plan, Boundary::Absorbing(&ends));
    if graph.limit().is_none() {
        let labels = |state: &A::State| {
            (
                (until.goal)(state),
                (!ends(state)).then(|| rewards(until, state)),
            )
        };
        audit(until.model, &graph, Basis::Weights(&alike(&labels)))
            .map_err(|rule| Error::BrokenRule { rule, step: None })?;
    }
    let options = Options {
        limits: until.limits,
        refuse_choice,
        refuse_rejections: until.refuse_rejections,
        at_random: until.at_random,
        rewards: until.reward.is_some(),
        precision: until.precision,
    };
    let mut labels = TypedLabels {
        until,
        cursor: TypedCursor::new(until.model),
    };
    Ok((build(&mut graph, &mut labels, &options, stop)?, graph))
}

/// A hash of the rewards of a state's steps, in any order.
fn rewards<A: Checkable>(until: &Until<'_, '_, A>, state: &A::State) -> Option<u64> {
    let (reward, mut buffer, mut sum) = (until.reward.as_ref()?, Choices::new(), 0u64);
    for event in &until.model.offers(state, &mut buffer).events {
        if until.model.after(state, event).is_some() {
            let earned = reward(state, event);
            sum = sum.wrapping_add(support::mix(
                support::mix(earned.numerator) ^ earned.denominator,
            ));
        }
    }
    Some(sum)
}

struct Options<'o, 'a> {
    limits: &'o Limits<'a>,
    refuse_choice: bool,
    refuse_rejections: bool,
    at_random: bool,
    rewards: bool,
    precision: f64,
}

/// The goal and the rewards at the state that a cursor has loaded.
trait Labels {
    fn cursor(&mut self) -> &mut dyn Cursor;
    fn is_goal(&self) -> bool;
    fn reward(&mut self, offer: usize) -> Amount;
}

struct TypedLabels<'l, A: Checkable> {
    until: &'l Until<'l, 'l, A>,
    cursor: TypedCursor<'l, A>,
}

impl<A: Checkable> Labels for TypedLabels<'_, A> {
    fn cursor(&mut self) -> &mut dyn Cursor {
        &mut self.cursor
    }

    fn is_goal(&self) -> bool {
        (self.until.goal)(&self.cursor.loaded)
    }

    fn reward(&mut self, offer: usize) -> Amount {
        let (state, _, choices) = self.cursor.parts();
        self.until
            .reward
            .as_ref()
            .map_or(Amount::ZERO, |reward| reward(state, &choices.events[offer]))
    }
}

fn build<'a>(
    graph: &mut StateGraph,
    labels: &mut dyn Labels,
    options: &Options<'_, 'a>,
    stop: StopCondition<'_>,
) -> Result<Mdp<'a>, Error> {
    let (states, edges) = (graph.len(), &graph.edges);
    let stopped = |limit: Limit| Error::Limit { limit, states };
    let first_rejection = graph.first_rejection.map(|id| graph.depth(id));
    if let Some(step) = first_rejection.filter(|_| options.refuse_rejections) {
        return Err(Error::Rejection { step });
    }
    if options.refuse_choice
        && let Some(step) = first_free_choice(edges, graph.roots(), graph.expanded)
    {
        return Err(Error::FreeChoice { step });
    }
    match graph.limit() {
        Some(rule @ (Limit::DirtyRejection | Limit::Nondeterminism)) => {
            let step = (rule == Limit::DirtyRejection).then(|| graph.depth(graph.expanded));
            return Err(Error::BrokenRule { rule, step });
        }
        Some(limit) => return Err(stopped(limit)),
        None => {}
    }

    let max_memory = options.limits.max_memory;
    let budget = Budget::new(stop, max_memory.saturating_sub(graph.memory()));
    let (mut matrix, mut goal) = (Matrix::new(), Vec::with_capacity(states));
    let (mut key, mut branches, mut choices) = (Vec::new(), Vec::new(), Vec::new());
    for id in 0..states {
        let own = edges.of(id);
        budget.spend(1 + own.len()).map_err(stopped)?;
        budget.hold(matrix.memory()).map_err(stopped)?;
        let mixed = options.at_random && edges.choices(id).nth(1).is_some();
        if own.is_empty() || mixed || options.rewards {
            labels.cursor().load(graph.key(id, &mut key));
        }
        goal.push(own.is_empty() && labels.is_goal());
        for choice in edges.choices(id) {
            let first = branches.len();
            branches.extend(choice.clone().map(|edge| Branch {
                target: edges.target(edge) as u32,
                reward: if options.rewards {
                    labels.reward(edges.offer(edge))
                } else {
                    Amount::ZERO
                },
                weight: edges.weight(edge),
            }));
            if branches[first..].iter().any(|b| b.reward.denominator == 0) {
                let step = graph.depth(id);
                return Err(Error::ZeroDenominator { step });
            }
            if mixed {
                let (_, lotteries) = labels.cursor().offers();
                let offered = choice.map(|edge| lotteries.weight(edges.offer(edge))).sum();
                choices.push((first..branches.len(), offered));
            } else {
                matrix.push_row(&mut branches).map_err(stopped)?;
            }
        }
        if mixed {
            mix(&mut branches, &choices).ok_or(Error::WeightOverflow)?;
            choices.clear();
            matrix.push_row(&mut branches).map_err(stopped)?;
        }
        matrix.end_state();
    }

    graph.edges = Edges::default();
    let predecessors = Predecessors::new(&matrix);
    let held = graph.memory() + matrix.memory() + predecessors.memory();
    let mut limits = options.limits.clone();
    limits.max_memory = max_memory.checked_sub(held).ok_or(stopped(Limit::Memory))?;
    limits.control.progress = None;
    Ok(Mdp {
        matrix,
        predecessors,
        goal,
        starts: graph.starts.iter().map(|&(_, id)| id).collect(),
        first_rejection,
        precision: options.precision,
        limits,
    })
}

/// The steps to a nearest state that has two choices. States are numbered breadth first.
fn first_free_choice(edges: &Edges, starts: Range<usize>, expanded: usize) -> Option<u64> {
    let (mut steps, mut level_end, mut found) = (0, starts.end, starts.end);
    for state in 0..expanded {
        if state == level_end {
            (steps, level_end) = (steps + 1, found);
        }
        if edges.choices(state).nth(1).is_some() {
            return Some(steps);
        }
        found = (edges.targets(state)).fold(found, |end, target| end.max(target as usize + 1));
    }
    None
}

/// Scales the branches so that each choice counts the same. A choice comes with the sum of its
/// weights as they were offered; where it stands for several participants, its edges weigh more.
fn mix(branches: &mut [Branch], choices: &[(Range<usize>, u64)]) -> Option<()> {
    let common = (choices.iter()).try_fold(1u64, |common, &(_, total)| {
        (common / gcd(common, total)).checked_mul(total)
    })?;
    let mut sum = 0u64;
    for (range, total) in choices {
        for branch in &mut branches[range.clone()] {
            branch.weight = branch.weight.checked_mul(common / total)?;
            sum = sum.checked_add(branch.weight)?;
        }
    }
    Some(())
}

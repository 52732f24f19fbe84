//! Least and greatest values over the free choices, and the policies that reach them.

use std::fmt;

use super::matrix::{Branch, NONE, merge};
use super::mdp::Mdp;
use super::solve::problem::{Known, Problem};
use super::solve::{Quantity, Sense, float};
use super::until::Reward;
use super::{Amount, Bounds, Error};
use crate::explore::state_graph::StateGraph;
use crate::limits::Limit;
use crate::model::environment::Choices;
use crate::model::{Checkable, Event, Model, pack};

/// An explored Markov decision process, from [`Until::decisions`](super::Until::decisions).
///
/// Whoever makes the free choices also picks the start state, sees all that has happened, and
/// need not be fair.
#[doc(alias = "MDP")]
pub struct Decisions<'c, A: Checkable> {
    pub(super) mdp: Mdp<'c>,
    pub(super) model: &'c Model<'c, A>,
    /// Without its edges.
    pub(super) graph: StateGraph,
    pub(super) reward: Option<Reward<'c, A::State, Event<A>>>,
    /// Nothing is left to choose, not even the start.
    pub(super) at_random: bool,
}

/// The least or the greatest figures of some [`Decisions`].
///
/// A run that misses the goal counts as endless, and its reward as infinite. So the least mean is
/// over the policies that are almost sure to reach the goal, and the greatest is finite only if
/// all are.
pub struct Extreme<'d, A: Checkable> {
    pub(super) decisions: &'d Decisions<'d, A>,
    pub(super) sense: Sense,
}

/// A way to make the free choices: a start state, and one choice for each state.
///
/// The true value of a policy lies within the bounds that came with it.
#[doc(alias("scheduler", "adversary", "strategy"))]
pub struct Policy<'d, A: Checkable> {
    decisions: &'d Decisions<'d, A>,
    start: usize,
    rows: Vec<u32>,
}

impl<'c, A: Checkable> Decisions<'c, A> {
    /// The number of states, up to the goal and with it.
    pub fn states(&self) -> usize {
        self.mdp.states()
    }

    /// Whether offered events were left out because a state that is not final rejected them, and
    /// if so, after how few steps. See [`refuse_rejections`](super::Until::refuse_rejections).
    pub fn first_rejection(&self) -> Option<u64> {
        self.mdp.first_rejection
    }

    /// The figures when the choices make each of them as small as it can be.
    pub fn least(&self) -> Extreme<'_, A> {
        Extreme {
            decisions: self,
            sense: Sense::Least,
        }
    }

    /// The figures when the choices make each of them as great as it can be.
    pub fn greatest(&self) -> Extreme<'_, A> {
        Extreme {
            decisions: self,
            sense: Sense::Greatest,
        }
    }
}

impl<'d, A: Checkable> Extreme<'d, A> {
    /// Whether the probability of the goal is 1: under every policy for the least, under some
    /// policy for the greatest. This is a proof from the graph, with no arithmetic.
    ///
    /// # Errors
    ///
    /// At a limit.
    pub fn is_almost_sure(&self) -> Result<bool, Error> {
        let mdp = &self.decisions.mdp;
        mdp.ask(Quantity::Probability, self.sense, |problem| {
            let mut sure = (mdp.starts.iter()).map(|&s| problem.known[s as usize] == Known::One);
            Ok(match self.sense {
                Sense::Greatest if !self.decisions.at_random => sure.any(|sure| sure),
                _ => sure.all(|sure| sure),
            })
        })
    }

    /// The probability of reaching the goal.
    ///
    /// # Errors
    ///
    /// At a limit, or if floats cannot give the [precision](super::Until::precision).
    pub fn probability(&self) -> Result<(Bounds, Policy<'d, A>), Error> {
        let (bounds, policy) = self.float(Quantity::Probability)?;
        Ok((bounds.at_most_one(), policy))
    }

    /// The mean number of steps to the goal.
    ///
    /// # Errors
    ///
    /// As for [`probability`](Self::probability).
    pub fn expected_steps(&self) -> Result<(Bounds, Policy<'d, A>), Error> {
        self.float(Quantity::Steps)
    }

    /// The mean sum of the [rewards](super::Until::reward) on the way to the goal.
    ///
    /// # Errors
    ///
    /// As for [`probability`](Self::probability).
    pub fn expected_reward(&self) -> Result<(Bounds, Policy<'d, A>), Error> {
        self.float(Quantity::Reward)
    }

    fn float(&self, quantity: Quantity) -> Result<(Bounds, Policy<'d, A>), Error> {
        let (mdp, sense) = (&self.decisions.mdp, self.sense);
        let (bounds, policy) = mdp.ask(quantity, sense, |problem| {
            let solution = float::solve(problem, mdp.precision)?;
            let value = |start: usize| solution.values[mdp.starts[start] as usize];
            let start = self.best_start(|new, old| float::is_safer(sense, value(new), value(old)));
            let bounds = match self.decisions.at_random {
                true => mdp.over_starts(|state| solution.values[state]),
                false => (0..mdp.starts.len()).fold(value(start), |best, s| {
                    float::best_of(sense, best, value(s))
                }),
            };
            Ok((bounds, self.policy(problem, &solution.chosen, start)?))
        })?;
        Ok((mdp.precise(bounds, bounds.lower)?, policy))
    }

    /// The first of the checker's start states that no other `beats`.
    pub(super) fn best_start(&self, beats: impl Fn(usize, usize) -> bool) -> usize {
        let starts = 1..self.decisions.mdp.starts.len();
        starts.fold(0, |best, new| if beats(new, best) { new } else { best })
    }

    pub(super) fn policy(
        &self,
        problem: &Problem<'_>,
        chosen: &[u32],
        start: usize,
    ) -> Result<Policy<'d, A>, Limit> {
        Ok(Policy {
            decisions: self.decisions,
            start,
            rows: problem.policy(chosen)?,
        })
    }
}

impl<'d, A: Checkable> Policy<'d, A> {
    /// The start state to pick.
    pub fn start(&self) -> &'d A::State {
        &self.decisions.model.starts[self.start]
    }

    /// The choice to make in `state`, as its accepted events with their weights: one event, or
    /// those of a lottery. Under symmetry too, it names the real participants of `state`.
    ///
    /// There is none where a run ends, in a state that no run reaches before the goal, and where
    /// [`choose_at_random`](super::Until::choose_at_random) has left nothing to choose.
    pub fn choice(&self, state: &A::State) -> Option<Vec<(A::Event<'static>, u64)>> {
        let Decisions {
            mdp, model, graph, ..
        } = self.decisions;
        let index_of = |state| graph.index_of(*model, state);
        let row = self.rows[index_of(pack::key(state))?];
        if row == NONE || self.decisions.at_random {
            return None;
        }
        // Under symmetry the stored state is another one, so the choice is known by its effect.
        let wanted: Vec<Branch> = mdp.matrix.branches(row as usize).collect();
        let mut buffer = Choices::new();
        let offers = model.offers(state, &mut buffer);
        offers.groups().find_map(|choice| {
            let (mut events, mut branches) = (Vec::new(), Vec::new());
            for offer in choice {
                let (event, weight) = (&offers.events[offer], offers.lotteries.weight(offer));
                if let Some(next) = model.after(state, event) {
                    branches.push(Branch {
                        target: index_of(pack::key(&next))? as u32,
                        reward: (self.decisions.reward.as_ref())
                            .map_or(Amount::ZERO, |r| r(state, event)),
                        weight,
                    });
                    events.push((event.clone(), weight));
                }
            }
            merge(&mut branches);
            same_odds(&branches, &wanted).then_some(events)
        })
    }
}

/// Whether two merged choices have the same outcomes, in the same proportions.
fn same_odds(a: &[Branch], b: &[Branch]) -> bool {
    let cross = |x: &Branch, y: &Branch| u128::from(x.weight) * u128::from(y.weight);
    a.len() == b.len()
        && a.iter().zip(b).all(|(x, y)| {
            (x.target, x.reward) == (y.target, y.reward) && cross(x, &b[0]) == cross(y, &a[0])
        })
}

impl<A: Checkable> fmt::Debug for Decisions<'_, A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Decisions").field(&self.mdp).finish()
    }
}

impl<A: Checkable> fmt::Debug for Extreme<'_, A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Extreme").field(&self.sense).finish()
    }
}

impl<A: Checkable> fmt::Debug for Policy<'_, A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Policy")
            .field("states", &self.rows.len())
            .finish_non_exhaustive()
    }
}

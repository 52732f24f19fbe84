//! The goal of a question about probabilities, and its options.

use std::fmt;

use super::{Amount, Chain, Decisions, Error, Sample, build, simulate};
use crate::limits::Limits;
use crate::model::pack::Pack;
use crate::model::{Checkable, Event, Model};

type Test<'c, S> = Box<dyn Fn(&S) -> bool + Send + Sync + 'c>;
pub(super) type Reward<'c, S, E> = Box<dyn Fn(&S, &E) -> Amount + Send + Sync + 'c>;

pub(super) const DEFAULT_PRECISION: f64 = 1e-6;

#[track_caller]
pub(super) fn checked_precision(precision: f64) -> f64 {
    assert!(
        precision > 0.0,
        "a precision must be above 0, not {precision}"
    );
    precision
}

/// The runs of an automaton up to a goal, from [`Checker::until`](crate::Checker::until).
///
/// A run ends in the first goal state that it meets. It misses the goal if it comes to a state
/// that accepts no event, or goes on for ever. Fairness classes play no part here.
///
/// Every accepted event is a step; to count only some, such as the ticks of a clock, give those a
/// [`reward`](Self::reward). A run that starts in a goal takes no step, so to time the wait after
/// a request, start just after it, with [`starts`](crate::Checker::starts).
///
/// The checker's limits apply, and its time limit starts anew for each figure asked. Under a
/// [`Symmetry`](crate::Symmetry), the goal and the reward must treat the participants alike.
#[must_use = "end with `chain`, `decisions` or `simulate`"]
pub struct Until<'c, 'a, A: Checkable> {
    pub(super) model: &'c Model<'a, A>,
    pub(super) limits: &'c Limits<'a>,
    pub(super) goal: Test<'c, A::State>,
    /// For long-run figures: runs go on through the goal, which only labels the states that have
    /// no step.
    pub(super) is_endless: bool,
    stops: Vec<Test<'c, A::State>>,
    pub(super) reward: Option<Reward<'c, A::State, Event<A>>>,
    pub(super) at_random: bool,
    pub(super) refuse_rejections: bool,
    pub(super) precision: f64,
    pub(super) seed: u64,
    pub(super) max_steps: u64,
}

impl<'c, 'a, A: Checkable> Until<'c, 'a, A> {
    pub(crate) fn new(
        model: &'c Model<'a, A>,
        limits: &'c Limits<'a>,
        goal: Test<'c, A::State>,
    ) -> Self {
        Self {
            model,
            limits,
            goal,
            is_endless: false,
            stops: Vec::new(),
            reward: None,
            at_random: false,
            refuse_rejections: false,
            precision: DEFAULT_PRECISION,
            seed: 0,
            max_steps: 1_000_000,
        }
    }

    /// Also ends a run in a state that passes `stop`. Unless that state is a goal, the run has
    /// missed. Each call adds a test.
    pub fn unless(mut self, stop: impl Fn(&A::State) -> bool + Send + Sync + 'c) -> Self {
        self.stops.push(Box::new(stop));
        self
    }

    /// What a step earns or costs, given the state before it and its event. The default is 0.
    ///
    /// For rewards that are not whole, see [`fractional_reward`](Self::fractional_reward).
    pub fn reward(
        self,
        reward: impl Fn(&A::State, &A::Event<'static>) -> u64 + Send + Sync + 'c,
    ) -> Self {
        self.fractional_reward(reward)
    }

    /// Like [`reward`](Self::reward), for any [`Amount`]: `(1, 3)` is a third. A denominator of 0
    /// is an [error](Error::ZeroDenominator) of the question.
    pub fn fractional_reward<R: Into<Amount>>(
        mut self,
        reward: impl Fn(&A::State, &A::Event<'static>) -> R + Send + Sync + 'c,
    ) -> Self {
        self.reward = Some(Box::new(move |state, event| reward(state, event).into()));
        self
    }

    /// Leaves free choices to chance: in each state, all choices that have an accepted event are
    /// equally likely. So are the start states.
    pub fn choose_at_random(mut self) -> Self {
        self.at_random = true;
        self
    }

    /// Makes it an [error](Error::Rejection) if a state that is not final rejects an offered event.
    ///
    /// Otherwise that event is left out, and its lottery is drawn among the rest. That is right
    /// for an event that cannot happen there, and gives wrong figures for a forgotten row.
    pub fn refuse_rejections(mut self) -> Self {
        self.refuse_rejections = true;
        self
    }

    /// How far apart the ends of [`Bounds`](super::Bounds) may be, as a part of the value. The
    /// default is `1e-6`. They are mostly far closer, since only a large cycle needs iteration.
    ///
    /// # Panics
    ///
    /// Unless `precision` is above 0.
    pub fn precision(mut self, precision: f64) -> Self {
        self.precision = checked_precision(precision);
        self
    }

    /// The seed for [`simulate`](Self::simulate). The default is 0.
    pub fn seed(mut self, seed: u64) -> Self {
        self.seed = seed;
        self
    }

    /// Where [`simulate`](Self::simulate) cuts a run off. The default is a million steps.
    pub fn max_steps(mut self, steps: u64) -> Self {
        self.max_steps = steps;
        self
    }

    /// Explores the Markov chain, where chance alone decides a run.
    ///
    /// # Errors
    ///
    /// At a limit or a [broken rule](Error::BrokenRule). Without
    /// [`choose_at_random`](Self::choose_at_random), if there are several start states or a state
    /// has more than one choice; with it, if weights overflow.
    pub fn chain(self) -> Result<Chain<'a>, Error> {
        self.check_starts()?;
        Chain::new(build::explore(&self, !self.at_random)?.0)
    }

    /// Explores the Markov decision process, where there is both chance and free choice.
    ///
    /// # Errors
    ///
    /// At a limit or a [broken rule](Error::BrokenRule), or if weights overflow under
    /// [`choose_at_random`](Self::choose_at_random).
    pub fn decisions(self) -> Result<Decisions<'c, A>, Error> {
        let (mdp, graph) = build::explore(&self, false)?;
        Ok(Decisions {
            mdp,
            model: self.model,
            graph,
            reward: self.reward,
            at_random: self.at_random,
        })
    }

    /// Samples `runs` runs, and stores no state.
    ///
    /// Each run has a random stream of its own, from the seed and its number, so the result is the
    /// same on any number of threads. If time runs out or the work is cancelled, the sample holds
    /// the runs up to there, and tells the [`limit`](Sample::limit).
    ///
    /// # Errors
    ///
    /// Without [`choose_at_random`](Self::choose_at_random), if there are several start states or
    /// a run meets more than one choice. Also if a run meets a [broken rule](Error::BrokenRule).
    #[doc(alias = "monte_carlo")]
    pub fn simulate(self, runs: u64) -> Result<Sample, Error> {
        self.check_starts()?;
        simulate::sample(&self, runs)
    }

    pub(super) fn check_starts(&self) -> Result<(), Error> {
        let starts = &self.model.starts;
        let settled = self.at_random || starts.iter().all(|start| start.same(&starts[0]));
        settled.then_some(()).ok_or(Error::SeveralStarts)
    }

    pub(super) fn is_stop(&self, state: &A::State) -> bool {
        self.stops.iter().any(|stop| stop(state))
    }
}

impl<A: Checkable> fmt::Debug for Until<'_, '_, A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Until")
            .field("choose_at_random", &self.at_random)
            .field("precision", &self.precision)
            .field("seed", &self.seed)
            .field("max_steps", &self.max_steps)
            .finish_non_exhaustive()
    }
}

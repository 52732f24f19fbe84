//! The figures of runs that go on for ever.

use std::fmt;

use fsm_core::support::StopCondition;

use super::budget::Budget;
use super::mdp::Mdp;
use super::solve::Quantity;
use super::solve::recurrent::{Classes, Value};
use super::until::{DEFAULT_PRECISION, Reward, checked_precision};
use super::{Amount, Bounds, Error, Until, build};
use crate::explore::state_graph::StateGraph;
use crate::limits::Limits;
use crate::model::{Checkable, Event, Model, Test};

type Earned<'e, A> = &'e (dyn Fn(&<A as fsm_core::Automaton>::State, &Event<A>) -> Amount + Sync);

/// Averages over runs that go on for ever, from [`Checker::long_run`](crate::Checker::long_run).
///
/// A figure is the limit of the average over a run's first steps, so a periodic chain has one too.
/// Where runs can settle in different parts of the chain, it is the mean over the runs. A run that
/// comes to a state that accepts no event stays there, and earns nothing.
///
/// Chance alone must decide a run. Each figure makes a search of its own, and a second one with
/// [`per`](Self::per), within the checker's limits. Under a [`Symmetry`](crate::Symmetry), the
/// functions given here must treat the participants alike.
///
/// ```
/// use fsm_check::Checker;
/// use fsm_core::{Automaton, Sink};
///
/// /// A queue with two places. `true` is an arrival, and `false` a turn of the server.
/// struct Queue;
///
/// impl Automaton for Queue {
///     type State = u64;
///     type Event<'e> = bool;
///     type Output = ();
///     type Rejection = ();
///
///     fn initial(&self, _: &mut impl Sink<()>) -> u64 { 0 }
///
///     fn step(&self, jobs: &mut u64, &arrives: &bool, _: &mut impl Sink<()>) -> Result<(), ()> {
///         *jobs = if arrives { (*jobs + 1).min(2) } else { jobs.saturating_sub(1) };
///         Ok(())
///     }
/// }
///
/// let queue = Checker::with_weights(Queue, [(true, 1), (false, 2)]);
/// assert!(queue.long_run().share(|&jobs| jobs == 2)?.contains(1.0 / 7.0));
/// // How full it is, on average.
/// assert!(queue.long_run().mean_reward(|&jobs, _| (jobs, 2))?.contains(2.0 / 7.0));
/// // The steps that a job stays: those spent by all jobs, per job that gets in.
/// let per_job = queue.long_run().per(|&jobs, &arrives| arrives && jobs < 2);
/// assert!(per_job.mean_reward(|&jobs, _| jobs)?.contains(2.0));
/// # Ok::<(), fsm_check::markov::Error>(())
/// ```
#[must_use = "end with `share` or `mean_reward`"]
#[doc(alias("steady_state", "stationary", "LRA", "mean_payoff"))]
pub struct LongRun<'c, 'a, A: Checkable> {
    model: &'c Model<'a, A>,
    limits: &'c Limits<'a>,
    per: Option<Reward<'c, A::State, Event<A>>>,
    at_random: bool,
    refuse_rejections: bool,
    precision: f64,
}

impl<'c, 'a, A: Checkable> LongRun<'c, 'a, A> {
    pub(crate) fn new(model: &'c Model<'a, A>, limits: &'c Limits<'a>) -> Self {
        Self {
            model,
            limits,
            per: None,
            at_random: false,
            refuse_rejections: false,
            precision: DEFAULT_PRECISION,
        }
    }

    /// What figures are measured against, in place of the number of steps: the time that a step
    /// takes, or whether it serves a request. It is given the state before the step and its event.
    ///
    /// It is an [error](Error::Standstill) if a run can come to where this never counts again.
    pub fn per<R: Into<Amount>>(
        mut self,
        unit: impl Fn(&A::State, &A::Event<'static>) -> R + Send + Sync + 'c,
    ) -> Self {
        self.per = Some(Box::new(move |state, event| unit(state, event).into()));
        self
    }

    /// As [`Until::choose_at_random`].
    pub fn choose_at_random(mut self) -> Self {
        self.at_random = true;
        self
    }

    /// As [`Until::refuse_rejections`].
    pub fn refuse_rejections(mut self) -> Self {
        self.refuse_rejections = true;
        self
    }

    /// As [`Until::precision`].
    ///
    /// # Panics
    ///
    /// Unless `precision` is above 0.
    pub fn precision(mut self, precision: f64) -> Self {
        self.precision = checked_precision(precision);
        self
    }

    /// The share of time that is spent in the states that pass `test`. Each step takes one unit of
    /// time, or what [`per`](Self::per) says, in the state before it.
    ///
    /// # Errors
    ///
    /// At a limit, a [broken rule](Error::BrokenRule) or a [free choice](Error::LongRunChoice), or
    /// if floats cannot give the [precision](Self::precision).
    pub fn share(&self, test: impl Fn(&A::State) -> bool + Sync) -> Result<Bounds, Error> {
        self.precise(self.share_as::<Bounds>(&test)?.at_most_one())
    }

    /// The mean of `reward` per step, or [`per`](Self::per) unit. It is given the state before a
    /// step and its event, and returns any [`Amount`].
    ///
    /// # Errors
    ///
    /// As for [`share`](Self::share).
    pub fn mean_reward<R: Into<Amount>>(
        &self,
        reward: impl Fn(&A::State, &A::Event<'static>) -> R + Sync,
    ) -> Result<Bounds, Error> {
        self.precise(self.figure(&|state, event| reward(state, event).into(), &|_| false)?)
    }

    fn precise(&self, bounds: Bounds) -> Result<Bounds, Error> {
        bounds.precise(self.precision, bounds.lower)
    }

    pub(super) fn share_as<V: Value>(&self, test: Test<'_, A::State>) -> Result<V, Error> {
        let per = &self.per;
        let time = |state: &A::State, event: &Event<A>| match test(state) {
            true => per.as_ref().map_or(Amount::ONE, |per| per(state, event)),
            false => Amount::ZERO,
        };
        self.figure(&time, test)
    }

    /// The mean of `earned`. A run that has stopped counts as 1 if it `rests` there.
    pub(super) fn figure<V: Value>(
        &self,
        earned: Earned<'_, A>,
        rests: Test<'_, A::State>,
    ) -> Result<V, Error> {
        let stop = self.limits.control.start();
        let clock = self
            .per
            .as_ref()
            .map(|per| self.explore(&**per, &|_| false, stop));
        // A round's reward, its time and the mixing of classes each add their width.
        let precision = self.precision / 4.0;
        let clock = clock
            .map(|explored| times(&explored?, precision, stop))
            .transpose()?;
        average(
            &self.explore(earned, rests, stop)?.0,
            clock,
            precision,
            stop,
        )
    }

    fn explore(
        &self,
        earned: Earned<'_, A>,
        rests: Test<'_, A::State>,
        stop: StopCondition<'_>,
    ) -> Result<(Mdp<'a>, StateGraph), Error> {
        let mut limits = self.limits.clone();
        limits.control.time_limit = stop.time_left();
        let mut until = Until::new(self.model, &limits, Box::new(rests)).fractional_reward(earned);
        until.is_endless = true;
        (until.at_random, until.refuse_rejections) = (self.at_random, self.refuse_rejections);
        let explored =
            (until.check_starts()).and_then(|()| build::explore(&until, !self.at_random));
        explored.map_err(|error| match error {
            Error::SeveralStarts => Error::LongRunChoice { step: None },
            Error::FreeChoice { step } => Error::LongRunChoice { step: Some(step) },
            other => other,
        })
    }
}

/// The classes of a chain whose rewards are times, and the mean time of a round in each.
fn times<V: Value>(
    (mdp, states): &(Mdp<'_>, StateGraph),
    precision: f64,
    stop: StopCondition<'_>,
) -> Result<(Classes, Vec<V>), Error> {
    let budget = Budget::new(stop, mdp.limits.max_memory);
    let (graph, stopped) = (mdp.graph(&budget), |limit| mdp.stopped(limit));
    let classes = Classes::new(graph).map_err(stopped)?;
    let times: Vec<V> = (classes.rounds(graph, Quantity::Reward, precision)).map_err(stopped)?;
    let stands_still = |&class: &u32| times.get(class as usize).is_some_and(V::is_nothing);
    match classes.class.iter().position(stands_still) {
        Some(id) => Err(Error::Standstill {
            step: states.depth(id),
        }),
        None => Ok((classes, times)),
    }
}

/// The mean reward per step, or per unit of the [`times`] of the same chain.
fn average<V: Value>(
    mdp: &Mdp<'_>,
    clock: Option<(Classes, Vec<V>)>,
    precision: f64,
    stop: StopCondition<'_>,
) -> Result<V, Error> {
    let budget = Budget::new(stop, mdp.limits.max_memory);
    let (graph, stopped) = (mdp.graph(&budget), |limit| mdp.stopped(limit));
    let (classes, times) = match clock {
        Some((classes, _)) if classes.class.len() != mdp.states() => {
            let rule = crate::Limit::Nondeterminism;
            return Err(Error::BrokenRule { rule, step: None });
        }
        Some(clock) => clock,
        None => {
            let classes = Classes::new(graph).map_err(stopped)?;
            let steps = classes.rounds(graph, Quantity::Steps, precision);
            (classes, steps.map_err(stopped)?)
        }
    };
    let mut means: Vec<V> =
        (classes.rounds(graph, Quantity::Reward, precision)).map_err(stopped)?;
    for ((mean, time), &hub) in means.iter_mut().zip(&times).zip(&classes.hubs) {
        *mean = match time.is_nothing() {
            true => V::of(mdp.goal[hub as usize].into()),
            false => mean.quotient(time),
        };
    }
    (classes.mix(graph, &mdp.starts, &means, precision)).map_err(stopped)
}

impl<A: Checkable> fmt::Debug for LongRun<'_, '_, A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LongRun")
            .field("choose_at_random", &self.at_random)
            .field("precision", &self.precision)
            .finish_non_exhaustive()
    }
}

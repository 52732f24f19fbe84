//! A seeded search for faults in fixed memory, for spaces that are too large to store.
//!
//! Every fault is a test of one state, which a [`tracker`] applies. A [`campaign`] makes many
//! independent [`probe`]s until one meets such a state, and [`shorten`] cuts its run down.

mod campaign;
mod probe;
mod shorten;
mod tracker;

use std::fmt;

use fsm_core::support::plural;

use crate::explore::walk::Run;
use crate::limits::{Limit, Limits};
use crate::model::{AnyModel, Checkable, Event, Model, Test};
use crate::properties::steps::{self, Seeker};
use crate::report::verdict::{Answer, Finding, Verdict};
use campaign::Campaign;
use probe::Order;
use tracker::{Sign, Trackers, TypedTracker};

/// The limit on steps of a hunt that has no limit on time.
const DEFAULT_STEPS: u64 = 100_000_000;

/// A search for faults that needs no room for all states, from
/// [`Checker::hunt`](crate::Checker::hunt).
///
/// It makes many probes, each a random walk or a depth-first search in random order, and shortens
/// the first run that meets a fault. Its verdict *fails* or is *not decided*; it never *holds*.
///
/// The checker's `max_memory`, `time_limit`, `cancel_on` and `on_progress` apply. Its `max_states`,
/// weights, fairness and symmetry play no part. The same seed, options and `max_memory` give the
/// same verdict on any number of threads, unless the hunt is stopped by time, by the flag or by a
/// system's own tables filling the memory. So give each machine a seed of its own.
///
/// ```
/// use fsm_check::Checker;
/// use fsm_core::{Automaton, Sink};
///
/// /// Forty counters, and one event for each.
/// struct Counters;
///
/// impl Automaton for Counters {
///     type State = [u8; 40];
///     type Event<'e> = usize;
///     type Output = ();
///     type Rejection = ();
///
///     fn initial(&self, _: &mut impl Sink<()>) -> [u8; 40] { [0; 40] }
///
///     fn step(&self, counts: &mut [u8; 40], &at: &usize, _: &mut impl Sink<()>) -> Result<(), ()> {
///         counts[at] = counts[at].checked_add(1).ok_or(())?;
///         Ok(())
///     }
/// }
///
/// // More than 10¹⁵ states lie nearer to the start than this fault does.
/// let checker = Checker::with_events(Counters, 0..40).max_memory(16 << 20);
/// let verdict = checker.hunt().seed(7).always(|counts| counts[3] < 20);
/// assert!(verdict.fails() && verdict.trace().unwrap().events().eq(&[3; 20]));
/// ```
#[must_use = "end with a question, such as `always`"]
#[doc(alias("swarm", "random_walk", "bitstate", "depth_first"))]
pub struct Hunt<'c, 'a, A: Checkable> {
    model: &'c Model<'a, A>,
    options: Options<'c>,
}

#[derive(Clone, Copy)]
struct Options<'c> {
    limits: &'c Limits<'c>,
    seed: u64,
    max_steps: Option<u64>,
    /// Without one, probes of both orders are made.
    order: Option<Order>,
}

impl<'c, 'a, A: Checkable<Event<'static>: PartialEq>> Hunt<'c, 'a, A> {
    pub(crate) fn new(model: &'c Model<'a, A>, limits: &'c Limits<'a>) -> Self {
        let options = Options {
            limits,
            seed: 0,
            max_steps: None,
            order: None,
        };
        Self { model, options }
    }

    /// Decides every random choice. The default is 0.
    pub fn seed(mut self, seed: u64) -> Self {
        self.options.seed = seed;
        self
    }

    /// Gives up after this many steps. Each event that a probe tries counts, and so does its start.
    ///
    /// The default is 100 million, or no limit if the checker has a time limit.
    pub fn max_steps(mut self, steps: u64) -> Self {
        self.options.max_steps = Some(steps);
        self
    }

    /// Makes every probe a depth-first search, which suits models whose runs often come back to
    /// where they were. By default half of them are.
    pub fn depth_first(mut self) -> Self {
        self.options.order = Some(Order::DepthFirst);
        self
    }

    /// Makes every probe a random walk. By default half of them are.
    pub fn at_random(mut self) -> Self {
        self.options.order = Some(Order::Walk);
        self
    }

    /// Hunts for a state in which `property` is false. See [`Checker::always`](crate::Checker::always).
    pub fn always(
        &self,
        property: impl Fn(&A::State) -> bool + Sync,
    ) -> Verdict<A::State, A::Event<'static>> {
        self.find(&|state| !property(state), Finding::Violation)
    }

    /// Hunts for a state that is not final and accepts no event.
    pub fn no_deadlock(&self) -> Verdict<A::State, A::Event<'static>> {
        self.find(&|_| false, Finding::Deadlock)
    }

    /// Hunts for a step of which `property` is false. See
    /// [`Checker::every_step`](crate::Checker::every_step).
    pub fn every_step(
        &self,
        property: impl Fn(&A::State, &A::Event<'static>, &[A::Output], &A::State) -> bool + Sync,
    ) -> Verdict<A::State, A::Event<'static>> {
        steps::every_step(self.model, self, &property)
    }

    /// Hunts for an event that panics. See [`Checker::no_panic`](crate::Checker::no_panic).
    pub fn no_panic(&self) -> Verdict<A::State, A::Event<'static>> {
        steps::no_panic(self.model, self)
    }

    /// Hunts for an offered event that a state rejects, though it is not final. See
    /// [`Checker::no_rejection`](crate::Checker::no_rejection).
    pub fn no_rejection(&self) -> Verdict<A::State, A::Event<'static>> {
        let can_come = |state: &A::State, _: &Event<A>| !self.model.automaton.is_final(state);
        steps::no_rejection(self.model, self, &can_come)
    }

    fn find(&self, bad: Test<'_, A::State>, found: Finding) -> Verdict<A::State, Event<A>> {
        let (model, memory) = (self.model, self.options.limits.max_memory);
        // An automaton with an inspector holds tables of its own, which get half of the memory.
        let room = model.inspector.as_ref().map_or(0, |_| memory / 2);
        let deadlock = found == Finding::Deadlock;
        let trackers: Trackers<'_> = &|| Box::new(TypedTracker::new(model, bad, deadlock, room));
        let (answer, note) = self.options.answer(model, trackers, memory - room, found);
        let mut verdict = answer.verdict(model);
        verdict.notes.push(note);
        verdict
    }
}

impl<A: Checkable<Event<'static>: PartialEq>> Seeker<A> for &Hunt<'_, '_, A> {
    fn seek(self, _: &Model<'_, A>, bad: Test<'_, A::State>) -> Verdict<A::State, Event<A>> {
        self.find(bad, Finding::Violation)
    }
}

impl Options<'_> {
    /// The hunt's answer, and a note on how it came about.
    fn answer(
        &self,
        model: &dyn AnyModel,
        trackers: Trackers<'_>,
        memory: usize,
        found: Finding,
    ) -> (Answer, String) {
        let (control, starts) = (&self.limits.control, model.start_keys());
        let stop = control.start();
        let default_steps = control.time_limit.map_or(DEFAULT_STEPS, |_| u64::MAX);
        let campaign = Campaign {
            trackers,
            starts: &starts,
            seed: self.seed,
            order: self.order,
            max_steps: self.max_steps.unwrap_or(default_steps),
            memory,
            stop,
            control,
        };
        let (catch, effort) = campaign.run();
        let hunt = format!("a hunt with seed {}", self.seed);
        let steps = plural(effort.transitions, "step");
        let mut catch = match catch {
            Ok(catch) => catch,
            Err(limit) => {
                let note = format!("{hunt} met no fault in {steps}, which proves nothing");
                return (Answer::new(Finding::Stopped(limit), effort), note);
            }
        };
        let (tracker, length) = (&mut *trackers(), catch.offers.len());
        let shortening = match shorten::shorten(tracker, &starts, &mut catch, memory, stop) {
            Ok(true) => "no run to it is shorter than this one".to_owned(),
            Ok(false) => "a shorter run than this one may exist".to_owned(),
            Err(rule @ Limit::Nondeterminism) => {
                let note = format!("{hunt} met a fault, but could not repeat the run to it");
                return (Answer::new(Finding::Stopped(rule), effort), note);
            }
            Err(limit) => format!("{limit} while the run was being shortened"),
        };
        let note = format!("{hunt} met this after {steps}, on a run of {length}; {shortening}");
        let (finding, rejected) = match catch.sign {
            Sign::Sought => (found, None),
            Sign::Halt(limit) => (Finding::Stopped(limit), None),
            Sign::Dirty(offer) => (Finding::Stopped(Limit::DirtyRejection), Some(offer)),
        };
        let run = Run {
            start: starts[catch.start].clone(),
            offers: catch.offers,
            rejected,
            cycle: None,
        };
        (Answer::shown_by(finding, Ok(run), effort), note)
    }
}

impl<A: Checkable> fmt::Debug for Hunt<'_, '_, A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Hunt")
            .field("seed", &self.options.seed)
            .field("max_steps", &self.options.max_steps)
            .field("order", &self.options.order)
            .finish_non_exhaustive()
    }
}

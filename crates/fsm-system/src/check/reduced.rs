//! The questions that partial-order reduction can answer.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use fsm_check::__system::Narration;
use fsm_check::{Checker, Choices, Progress};
use fsm_core::support::Control;
use fsm_core::{Automaton, Sink};

use super::Verdict;
use crate::engine::{Assumptions, Journal, Links};
use crate::member::Data;
use crate::system::{Event, Impossible, Reads, System, World};

/// After a search of more states than this has met a new link, random runs look for further ones,
/// since each that a later search meets costs a search more.
const SMALL_SEARCH: usize = 200;
const MOST_RANDOM_STEPS: usize = 100_000;

/// Searches with partial-order reduction, and with the system's symmetry. From [`System::reduced`].
///
/// Steps of different members often give the same state in either order, and only one order is
/// tried. Verdicts are those of [`System::checker`], faults included, but a trace need not be a
/// shortest one. The reduction does not keep fair loops or probabilities, so this type has no such
/// questions.
///
/// It finds out by itself what a property reads, and never puts off a step that changes that. So a
/// property that reads one monitor allows far more reduction than one that reads every member.
/// Ordered channels without a capacity allow the most.
#[doc(alias("POR", "partial order", "ample", "stubborn"))]
#[must_use]
pub struct Reduced<'a, M> {
    system: System<M>,
    max_states: Option<usize>,
    max_memory: Option<usize>,
    control: Control<'a, Progress>,
}

impl<M: Data> System<M> {
    /// Prepares questions under partial-order reduction.
    pub fn reduced<'a>(&self) -> Reduced<'a, M> {
        Reduced {
            system: self.clone(),
            max_states: None,
            max_memory: None,
            control: Control::default(),
        }
    }
}

type Test<'t, M> = &'t (dyn Fn(&World<M>) -> bool + Sync);

#[derive(Clone, Copy)]
enum Question<'t, M> {
    Always(Test<'t, M>),
    Reachable(Test<'t, M>),
    NoDeadlock,
}

impl<'a, M: Data> Reduced<'a, M> {
    /// See [`Checker::max_states`].
    pub fn max_states(mut self, states: usize) -> Self {
        self.max_states = Some(states);
        self
    }

    /// See [`Checker::max_memory`].
    pub fn max_memory(mut self, bytes: usize) -> Self {
        self.max_memory = Some(bytes);
        self
    }

    /// Gives each question this much time.
    pub fn time_limit(mut self, time: Duration) -> Self {
        self.control.time_limit = Some(time);
        self
    }

    /// Stops soon after `flag` is set.
    pub fn cancel_on(mut self, flag: &'a AtomicBool) -> Self {
        self.control.cancel = Some(flag);
        self
    }

    /// See [`Checker::on_progress`]. A question may take several searches, each counted from 0.
    pub fn on_progress(mut self, report: impl Fn(&Progress) + Send + Sync + 'a) -> Self {
        self.control.on_progress(report);
        self
    }

    /// Whether `property` holds in every reachable state.
    pub fn always(&self, property: impl Fn(&World<M>) -> bool + Sync) -> Verdict<M> {
        self.answer(&Question::Always(&property))
    }

    /// Whether some reachable state is a `goal`.
    pub fn reachable(&self, goal: impl Fn(&World<M>) -> bool + Sync) -> Verdict<M> {
        self.answer(&Question::Reachable(&goal))
    }

    /// Whether every reachable state is final or has a step.
    pub fn no_deadlock(&self) -> Verdict<M> {
        self.answer(&Question::NoDeadlock)
    }

    /// Searches until a search has met nothing that it did not assume. A trace is real regardless.
    fn answer(&self, question: &Question<'_, M>) -> Verdict<M> {
        let (engine, stop) = (&self.system.engine, self.control.start());
        let links = Links::new(engine.layout.members);
        let reads = Arc::new(Reads::new(&engine.layout));
        let known = || engine.assumptions(&links, reads.slots());
        // Whether a replaying channel is all that moves depends on every member.
        let is_reducible = !(engine.has_replaying && matches!(question, Question::NoDeadlock));
        let is_partial = AtomicBool::new(false);
        let ask = |test: Test<'_, M>, world: &World<M>| {
            let mut world = world.watched(&reads);
            let answer = test(&world);
            engine.for_some_swaps(&world.numbers.clone(), |image| {
                world.numbers.copy_from_slice(image);
                if test(&world) != answer {
                    is_partial.store(true, Ordering::Relaxed);
                }
            });
            answer
        };
        let search = |assumed: &Assumptions| {
            let quotient = Quotient {
                system: &self.system,
                assumed: is_reducible.then_some(assumed),
                links: &links,
            };
            let mut inspector = self.system.inspector();
            // Only the real run is put in words.
            inspector.narrate = |_, _, _| Narration::default();
            if !engine.model.symmetric.is_empty() {
                inspector.assumptions.push("the declared symmetry");
            }
            let mut checker = Checker::with_choices(quotient, Quotient::offer)
                .inspector(inspector)
                .max_states(self.max_states.unwrap_or(usize::MAX))
                .on_progress(|progress| self.control.report(progress));
            if let Some(bytes) = self.max_memory {
                checker = checker.max_memory(bytes);
            }
            if let Some(time) = stop.time_left() {
                checker = checker.time_limit(time);
            }
            if let Some(flag) = self.control.cancel {
                checker = checker.cancel_on(flag);
            }
            match question {
                Question::Always(test) => checker.always(|world| ask(*test, world)),
                Question::Reachable(test) => checker.reachable(|world| ask(*test, world)),
                Question::NoDeadlock => checker.no_deadlock(),
            }
        };
        loop {
            let assumed = known();
            let verdict = search(&assumed);
            if verdict.trace().is_none() && is_partial.load(Ordering::Relaxed) {
                return verdict.with_run(None, &self.system.inspector());
            }
            let is_sound = !is_reducible || known() == assumed;
            if is_sound || verdict.trace().is_some() || verdict.stop_reason().is_some() {
                return self.with_real_trace(verdict);
            }
            let steps = verdict.states().saturating_mul(20).min(MOST_RANDOM_STEPS);
            if verdict.states() > SMALL_SEARCH {
                engine.survey(&links, steps);
            }
        }
    }

    /// Undoes the sorting of members along the trace.
    fn with_real_trace(&self, verdict: Verdict<M>) -> Verdict<M> {
        let (system, engine) = (&self.system, &self.system.engine);
        let Some(trace) = verdict.trace() else {
            return verdict;
        };
        let start = system.initial(&mut ());
        let (mut real, mut stored) = (start.clone(), start.clone());
        let (mut swaps, mut steps) = (Vec::new(), Vec::new());
        engine.canonicalize(&mut stored.numbers, |a, b| swaps.push((a, b)));
        for event in trace.steps().iter().map(fsm_check::Step::event) {
            _ = system.step(&mut stored, event, &mut ());
            let mut goal = stored.clone();
            (swaps.iter().rev()).for_each(|&(a, b)| engine.swap(&mut goal.numbers, a, b));
            let leads_there = |event: &Event<M>| {
                let mut next = real.clone();
                system.step(&mut next, event, &mut ()).is_ok() && next == goal
            };
            let mut events = std::iter::once(event.clone()).chain(system.events(&real));
            let Some(event) = events.find(leads_there) else {
                return verdict.with_run(None, &system.inspector());
            };
            steps.push((event, goal.clone()));
            real = goal;
            engine.canonicalize(&mut stored.numbers, |a, b| swaps.push((a, b)));
        }
        verdict.with_run(Some((start, steps)), &system.inspector())
    }
}

/// The system with its members sorted after each step, and only the ample events offered.
///
/// The checker's own symmetry cannot serve here: it finds a trace again among the events of
/// unsorted states, where another set may be the ample one.
struct Quotient<'q, M> {
    system: &'q System<M>,
    assumed: Option<&'q Assumptions>,
    links: &'q Links,
}

impl<M: Data> Quotient<'_, M> {
    fn offer(&self, world: &World<M>, choices: &mut Choices<Event<M>>) {
        let (engine, numbers) = (&self.system.engine, &world.numbers);
        let ample = (self.assumed).and_then(|assumed| engine.ample(numbers, assumed, self.links));
        engine.moves(numbers, |chosen, _| {
            if ample.is_none_or(|members| engine.is_among(chosen, members)) {
                choices.event(Event::from_move(engine, chosen));
            }
        });
    }
}

impl<M: Data> Automaton for Quotient<'_, M> {
    type State = World<M>;
    type Event<'e> = Event<M>;
    type Output = ();
    type Rejection = Impossible;

    fn initial(&self, _: &mut impl Sink<()>) -> World<M> {
        let mut world = self.system.initial(&mut ());
        world.engine.canonicalize(&mut world.numbers, |_, _| {});
        world
    }

    fn step(
        &self,
        world: &mut World<M>,
        event: &Event<M>,
        _: &mut impl Sink<()>,
    ) -> Result<(), Impossible> {
        let mut journal = Journal::full();
        let result = self.system.apply(world, event, &mut journal);
        self.links.learn(&world.engine, &journal);
        result?;
        world.engine.canonicalize(&mut world.numbers, |_, _| {});
        Ok(())
    }

    fn is_final(&self, world: &World<M>) -> bool {
        self.system.is_final(world)
    }
}

impl<M> fmt::Debug for Reduced<'_, M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Reduced").field("system", &self.system)).finish_non_exhaustive()
    }
}

//! A run of a circuit, worked from Rust or by a script.

use std::time::Duration;

use fsm_core::{Runner, Sink};

use super::limit::{self, Tally};
use super::{Change, Event, Rejection, RunError, ScriptError, State, Trace, Unmet, later};
use crate::compile::{BlockId, Circuit};
use crate::model::{Element, LONGEST_TIME, PartId, Spec, Value};
use crate::syntax::{Script, Step};

/// A run of a [`Circuit`], from the moment that power comes on.
///
/// It wraps a [`Runner`] of the circuit's automaton. A clone goes on by itself from the same state.
/// The crate's first page has an example.
///
/// A [`PartId`] or a [`Script`] of another circuit names the wrong parts, and may make a method panic.
#[derive(Clone, Debug)]
pub struct Simulation<'c> {
    runner: Runner<&'c Circuit>,
    trace: Option<Trace<'c>>,
    pub(super) max_events: u64,
    max_changes: usize,
}

impl<'c> Simulation<'c> {
    /// The limit on the events of one wait, unless [`max_events`](Self::max_events) sets another.
    pub const DEFAULT_MAX_EVENTS: u64 = 5_000_000;

    /// The limit on the changes in a trace, unless [`max_changes`](Self::max_changes) sets another.
    pub const DEFAULT_MAX_CHANGES: usize = 16_000_000;

    /// Starts a run that keeps no record, and so needs no more memory as it goes on.
    ///
    /// If a supply is shorted from the start, the first step says so.
    pub fn new(circuit: &'c Circuit) -> Self {
        Self::start(circuit, None)
    }

    /// Starts a run that keeps a [`Trace`] of every change, up to [`max_changes`](Self::max_changes).
    pub fn traced(circuit: &'c Circuit) -> Self {
        Self::start(circuit, Some(Trace::new(circuit)))
    }

    fn start(circuit: &'c Circuit, mut trace: Option<Trace<'c>>) -> Self {
        let runner = Runner::new(circuit, &mut |change| {
            trace.iter_mut().for_each(|trace| trace.push(change))
        });
        Self {
            runner,
            trace,
            max_events: Self::DEFAULT_MAX_EVENTS,
            max_changes: Self::DEFAULT_MAX_CHANGES,
        }
    }

    /// Limits the events of one wait (5 million). An event that takes much solving counts for several.
    #[must_use]
    pub fn max_events(mut self, events: u64) -> Self {
        self.max_events = events;
        self
    }

    /// Limits the changes in the trace of the whole run (16 million, which take 512 MB).
    ///
    /// For a longer run, keep no trace, and take the changes from [`run_with`](Self::run_with).
    #[must_use]
    pub fn max_changes(mut self, changes: usize) -> Self {
        self.max_changes = changes;
        self
    }

    /// Turns a button or a switch on, or a selector to this position. No time passes.
    ///
    /// # Errors
    ///
    /// On a short, or if the part is not worked by hand.
    pub fn press(&mut self, part: PartId) -> Result<(), RunError> {
        self.work_by_hand(Event::Press(part), &mut |_| {})
    }

    /// Turns a button or a switch off. No time passes.
    ///
    /// # Errors
    ///
    /// On a short, or if the part is not worked by hand.
    pub fn release(&mut self, part: PartId) -> Result<(), RunError> {
        self.work_by_hand(Event::Release(part), &mut |_| {})
    }

    /// Sets a counter to 0.
    ///
    /// # Errors
    ///
    /// If the part is no counter, or the run has stopped.
    pub fn zero(&mut self, counter: PartId) -> Result<(), RunError> {
        self.step(Event::Zero(counter), &mut |_| {})
    }

    /// Lets `time` pass. All that is due up to and including its end happens.
    ///
    /// A run that keeps no trace skips the cycles of AC in which the circuit only repeats itself.
    /// They take no time to run, and do not count as events.
    ///
    /// # Errors
    ///
    /// On a short, or at a limit; the clock then stands where that happened.
    pub fn wait(&mut self, time: Duration) -> Result<(), RunError> {
        self.pass(time, self.trace.is_none(), &mut |_| {})
    }

    /// As [`wait`](Self::wait), and gives every change to `out` as it happens.
    ///
    /// # Errors
    ///
    /// As `wait`.
    pub fn wait_with(
        &mut self,
        time: Duration,
        out: &mut impl Sink<Change>,
    ) -> Result<(), RunError> {
        self.pass(time, false, &mut |change| out.emit(change))
    }

    /// Lets time pass until nothing is due, but for no longer than `at_most`.
    /// Says whether the circuit has settled.
    ///
    /// # Errors
    ///
    /// As [`wait`](Self::wait).
    pub fn settle(&mut self, at_most: Duration) -> Result<bool, RunError> {
        let until = later(self.state().now, at_most);
        self.run_due(until, false, &mut |_| {})?;
        if self.state().due().is_some() {
            self.idle(until)?;
        }
        Ok(self.state().due().is_none())
    }

    /// Takes the steps of a script for this circuit. It goes on after an `expect` that fails.
    ///
    /// # Errors
    ///
    /// If an `expect` failed, or the run stopped on a short or at a limit.
    pub fn run(&mut self, script: &Script) -> Result<(), ScriptError> {
        self.take_all(script, self.trace.is_none(), &mut |_| {})
    }

    /// As [`run`](Self::run), and gives every change to `out` as it happens.
    ///
    /// The changes of power coming on, such as a lamp that is lit from the start, came before this
    /// call; [`value`](Self::value) shows them.
    ///
    /// # Errors
    ///
    /// As `run`.
    pub fn run_with(
        &mut self,
        script: &Script,
        out: &mut impl Sink<Change>,
    ) -> Result<(), ScriptError> {
        self.take_all(script, false, &mut |change| out.emit(change))
    }

    fn take_all(
        &mut self,
        script: &Script,
        fast_forward: bool,
        out: &mut dyn FnMut(Change),
    ) -> Result<(), ScriptError> {
        let (mut unmet, mut line) = (Vec::new(), None);
        let taken = self.pass(Duration::ZERO, false, out).and_then(|()| {
            script.numbered().try_for_each(|(number, step)| {
                line = Some(number);
                (self.trace.iter_mut()).for_each(|trace| trace.begin_line(number));
                if let Some(failed) = self.take(step, number, fast_forward, out)? {
                    (self.trace.iter_mut()).for_each(|trace| trace.fail(&failed));
                    unmet.push(failed);
                }
                Ok(())
            })
        });
        if taken.is_ok() && unmet.is_empty() {
            return Ok(());
        }
        Err(ScriptError {
            unmet,
            line: line.filter(|_| taken.is_err()),
            stop: taken.err(),
        })
    }

    pub(super) fn take(
        &mut self,
        step: Step,
        line: usize,
        fast_forward: bool,
        out: &mut dyn FnMut(Change),
    ) -> Result<Option<Unmet>, RunError> {
        match step {
            Step::Press(part) => self.work_by_hand(Event::Press(part), out)?,
            Step::Release(part) => self.work_by_hand(Event::Release(part), out)?,
            Step::Wait(time) => self.pass(time, fast_forward, out)?,
            Step::Until(condition, within) => self.await_condition(condition, within, out)?,
            Step::Zero(part) => self.step(Event::Zero(part), out)?,
            Step::Expect(part, expected) => {
                let found = self.value(part);
                return Ok((found != expected).then(|| Unmet {
                    line,
                    time: self.now(),
                    part,
                    name: self.circuit().name(part).into(),
                    expected,
                    found,
                    stands_at: (self.circuit().whole(part))
                        .and_then(|switch| self.position(switch))
                        .map(|position| self.circuit().wiring().short_name(position).into()),
                }));
            }
        }
        Ok(None)
    }

    fn work_by_hand(&mut self, event: Event, out: &mut dyn FnMut(Change)) -> Result<(), RunError> {
        self.step(event, out)?;
        self.pass(Duration::ZERO, false, out)
    }

    pub(super) fn pass(
        &mut self,
        time: Duration,
        fast_forward: bool,
        out: &mut dyn FnMut(Change),
    ) -> Result<(), RunError> {
        let until = later(self.state().now, time);
        if until > LONGEST_TIME {
            return Err(RunError::Rejected(Rejection::EndOfTime));
        }
        self.run_due(until, fast_forward, out)?;
        self.idle(until)
    }

    fn run_due(
        &mut self,
        until: u64,
        fast_forward: bool,
        out: &mut dyn FnMut(Change),
    ) -> Result<(), RunError> {
        self.state().fault().map_or(Ok(()), Err)?;
        // The last events before the limit are tallied, to tell what takes so many.
        let most_work = self.state().work.saturating_add(self.max_events);
        let untallied = most_work - self.max_events.div_ceil(2).min(limit::TALLIED as u64);
        if self.run_within(until, untallied, fast_forward, out)? {
            return Ok(());
        }
        let mut tally = Tally::new(self.state());
        let finished = self.run_within(until, most_work, fast_forward, &mut |change| {
            tally.push(change);
            out(change);
        })?;
        if finished {
            return Ok(());
        }
        Err(RunError::TooManyEvents {
            limit: self.max_events,
            time: self.now(),
            cause: tally.cause(self.circuit(), self.state()),
        })
    }

    /// Runs what is due up to `until`, while the count of events is under `most_work`. Says whether that was all.
    fn run_within(
        &mut self,
        until: u64,
        most_work: u64,
        fast_forward: bool,
        out: &mut dyn FnMut(Change),
    ) -> Result<bool, RunError> {
        while self.state().due().is_some_and(|due| due <= until) {
            if self.state().work >= most_work {
                return Ok(false);
            }
            let event = if fast_forward {
                Event::Skim
            } else {
                Event::Advance
            };
            self.step(event(Duration::from_nanos(until - self.state().now)), out)?;
        }
        Ok(true)
    }

    /// Moves the clock to `until`, before which nothing is due.
    pub(super) fn idle(&mut self, until: u64) -> Result<(), RunError> {
        match until - self.state().now {
            0 => Ok(()),
            rest => self.step(Event::Advance(Duration::from_nanos(rest)), &mut |_| {}),
        }
    }

    #[inline]
    pub(super) fn step(
        &mut self,
        event: Event,
        out: &mut dyn FnMut(Change),
    ) -> Result<(), RunError> {
        if let Some(trace) = &self.trace
            && trace.changes.len() > self.max_changes
        {
            return Err(limit::too_many_changes(trace, self.max_changes));
        }
        let trace = &mut self.trace;
        let result = self.runner.step(&event, &mut |change| {
            if let Some(trace) = trace {
                trace.push(change);
            }
            out(change);
        });
        let state = self.runner.state();
        if let Some(trace) = trace {
            trace.end = state.now;
        }
        state
            .fault()
            .map_or(result.map_err(RunError::Rejected), Err)
    }

    /// Decides where a polar relay without current, or a motor at rest, has stopped. No trace shows it.
    pub(crate) fn force(&mut self, part: PartId, on: bool) -> Result<(), RunError> {
        let (circuit, mut state) = (self.circuit(), self.state().clone());
        circuit.force(&mut state, part, on);
        self.runner = Runner::from_state(circuit, state);
        self.wait(Duration::ZERO)
    }

    /// The circuit.
    pub fn circuit(&self) -> &'c Circuit {
        self.runner.automaton()
    }

    /// The state of the circuit's automaton.
    #[inline]
    pub fn state(&self) -> &State {
        self.runner.state()
    }

    /// The changes so far, if the run is [`traced`](Self::traced).
    pub fn trace(&self) -> Option<&Trace<'c>> {
        self.trace.as_ref()
    }

    /// The time since power came on.
    #[inline]
    pub fn now(&self) -> Duration {
        self.state().now()
    }

    /// The time at which something is next due, or `None` if the circuit has settled.
    #[inline]
    pub fn next_due(&self) -> Option<Duration> {
        self.state().next_due()
    }

    /// Whether the part is on. For a counter, whether it has picked up.
    #[inline]
    pub fn is_on(&self, part: PartId) -> bool {
        self.state().is_on(part)
    }

    /// A counter's reading; 0 for any other part.
    pub fn count(&self, counter: PartId) -> u64 {
        self.state().count(self.circuit(), counter).unwrap_or(0)
    }

    /// What the part shows: a counter its count, any other part whether it is on.
    pub fn value(&self, part: PartId) -> Value {
        self.state()
            .count(self.circuit(), part)
            .map_or(self.is_on(part).into(), Value::Count)
    }

    /// The position at which a selector or a stepper stands; `None` for any other part.
    pub fn position(&self, switch: PartId) -> Option<PartId> {
        let mut positions = self.circuit().positions(switch).iter().copied();
        positions.find(|&position| self.is_on(position))
    }

    /// Where a motor's brush is, in degrees from 0 up to 360; 0 for any other part.
    pub fn angle(&self, motor: PartId) -> f64 {
        let circuit = self.circuit();
        circuit
            .disc(motor)
            .zip(self.state().phase(circuit, motor))
            .map_or(0.0, |(disc, phase)| disc.degrees(phase))
    }

    /// The voltage on a part, from its first net to its second.
    ///
    /// It is 0 for a part without nets, and NaN for a part that shares in a short. That on a blocking
    /// diode means little where an end floats.
    pub fn volts(&self, part: PartId) -> f64 {
        let circuit = self.circuit();
        if let spec @ &Spec::Supply { volts, .. } = circuit.spec(part) {
            let reversed = spec
                .half_period()
                .is_some_and(|half| self.state().is_reversed(half));
            return if reversed { -volts } else { volts };
        }
        if circuit.wiring().parts[part.index()].nets.is_none() {
            return 0.0;
        }
        let home = circuit.layout().homes[part.index()];
        let mut branches = home
            .into_iter()
            .filter_map(|home| self.branches_of(home))
            .flatten();
        branches
            .find(|branch| branch.0 == Element::Part(part))
            .map_or(f64::NAN, |branch| branch.1)
    }

    /// The elements of a block, each with its voltage and whether it can carry current.
    pub(crate) fn branches_of(&self, block: BlockId) -> Option<Vec<(Element, f64, bool)>> {
        let (circuit, state) = (self.circuit(), self.state());
        let readings = circuit.inspect(
            block,
            &|part| state.is_on(part),
            &|capacitor| state.charge(circuit, capacitor),
            &|clock| state.is_reversed(circuit.half_periods()[clock]),
        )?;
        let elements = &circuit.layout().details[block.index()].elements;
        Some(
            elements
                .iter()
                .zip(readings)
                .map(|(&element, (volts, carries))| (element, volts, carries))
                .collect(),
        )
    }
}

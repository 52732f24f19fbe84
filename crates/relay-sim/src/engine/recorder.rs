//! A run that is worked as it goes, and notes what was done as a script.

use std::collections::VecDeque;
use std::time::Duration;

use super::{Change, Rejection, RunError, ScriptError, Simulation, State, Unmet, later};
use crate::compile::Circuit;
use crate::model::{PartId, Value};
use crate::syntax::{Script, Step};

/// A recorded wait ends after this many events, so that it replays within the limit on one wait.
const EVENTS_IN_A_WAIT: u64 = Simulation::DEFAULT_MAX_EVENTS / 5;
const RECENT_CHANGES: usize = 1_000;

/// A run for a front panel. It notes what the hands do, as a [`Script`] that replays it exactly.
///
/// It reads no clock: the caller lets time pass, in slices of any length. Its memory grows with the
/// steps of the hands, and not with the changes of the circuit.
///
/// ```
/// use relay_sim::{Circuit, Recorder, Simulation, Step, library};
/// use std::time::Duration;
///
/// let circuit = Circuit::parse(library::get("starter").unwrap().netlist())?;
/// let mut recorder = Recorder::new(&circuit);
/// recorder.tap(circuit.find("START")?, Duration::from_millis(200))?;
/// for _frame in 0..25 {
///     recorder.take(Step::Wait(Duration::from_millis(40)))?;
/// }
/// let script = recorder.script();
/// assert_eq!(
///     script.to_text(&circuit),
///     "press START\nwait 200ms\nrelease START\nwait 800ms\nexpect K1 on\nexpect RUN on\n",
/// );
/// Simulation::new(&circuit).run(&script)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Recorder<'c> {
    run: Simulation<'c>,
    tape: Tape,
    history: History,
    /// The buttons that will spring back, each after the nanosecond at which it does.
    taps: Vec<(u64, PartId)>,
    stop: Option<RunError>,
}

/// The steps so far, and the time and the count of events at which they end.
#[derive(Clone, Debug, Default)]
struct Tape {
    steps: Vec<Step>,
    now: u64,
    work: u64,
}

impl Tape {
    /// Adds the wait since the last step.
    fn catch_up(&mut self, state: &State) {
        let wait = Duration::from_nanos(state.now - self.now);
        (self.steps).extend((!wait.is_zero()).then_some(Step::Wait(wait)));
        (self.now, self.work) = (state.now, state.work);
    }
}

#[derive(Clone, Debug)]
struct History {
    recent: VecDeque<Change>,
    count: u64,
    changed_at: Vec<Option<Duration>>,
}

impl History {
    fn push(&mut self, change: Change) {
        if self.recent.len() == RECENT_CHANGES {
            self.recent.pop_front();
        }
        self.recent.push_back(change);
        self.count += 1;
        self.changed_at[change.part.index()] = Some(change.time());
    }
}

impl<'c> Recorder<'c> {
    /// Lets power come on. If a supply is shorted from the start, the run has [stopped](Self::stop).
    pub fn new(circuit: &'c Circuit) -> Self {
        let mut recorder = Self {
            run: Simulation::new(circuit),
            tape: Tape::default(),
            history: History {
                recent: VecDeque::new(),
                count: 0,
                changed_at: vec![None; circuit.parts().len()],
            },
            taps: Vec::new(),
            stop: None,
        };
        for part in circuit.parts() {
            let (nanos, value) = (0, recorder.run.value(part));
            if value != circuit.kind(part).first_value() {
                recorder.history.push(Change { nanos, part, value });
            }
        }
        // An error is kept as the stop.
        let _ = recorder.take(Step::Wait(Duration::ZERO));
        recorder
    }

    /// The run, from which to read values and to ask why.
    pub fn simulation(&self) -> &Simulation<'c> {
        &self.run
    }

    /// Why the run cannot go on: a short, or an instant in which the parts never come to rest.
    /// Every later step gives this error.
    pub fn stop(&self) -> Option<&RunError> {
        self.stop.as_ref()
    }

    /// The last 1,000 changes, the oldest first.
    pub fn recent_changes(&self) -> impl DoubleEndedIterator<Item = Change> {
        self.history.recent.iter().copied()
    }

    /// How many changes there have been.
    pub fn change_count(&self) -> u64 {
        self.history.count
    }

    /// When the part last changed, or `None` if it never has.
    pub fn changed_at(&self, part: PartId) -> Option<Duration> {
        self.history.changed_at[part.index()]
    }

    /// Takes one step. An `expect` that fails is given back, and is not recorded.
    ///
    /// # Errors
    ///
    /// As the methods of [`Simulation`] that take such a step.
    pub fn take(&mut self, step: Step) -> Result<Option<Unmet>, RunError> {
        self.take_line(step, 1)
    }

    /// Takes the steps of a script. It goes on after an `expect` that fails.
    ///
    /// # Errors
    ///
    /// As [`Simulation::run`].
    pub fn run(&mut self, script: &Script) -> Result<(), ScriptError> {
        let mut unmet = Vec::new();
        let mut steps = script.numbered();
        let taken = steps.try_for_each(|(line, step)| {
            unmet.extend(self.take_line(step, line).map_err(|stop| (line, stop))?);
            Ok(())
        });
        let (line, stop) = taken.err().unzip();
        if stop.is_none() && unmet.is_empty() {
            return Ok(());
        }
        Err(ScriptError { unmet, stop, line })
    }

    /// Presses a button, which springs back once `time` has passed, in whatever later wait.
    /// Another tap puts that off, and a step that presses or releases the button cancels it.
    ///
    /// # Errors
    ///
    /// On a short, or if the part is no button or switch.
    pub fn tap(&mut self, button: PartId, time: Duration) -> Result<(), RunError> {
        if self.run.circuit().wiring().is_selectable(button) {
            return Err(RunError::Rejected(Rejection::NotManual(button)));
        }
        self.take(Step::Press(button))?;
        self.taps.push((later(self.run.state().now, time), button));
        Ok(())
    }

    /// As [`Simulation::wait_until`]. A circuit has not settled while a button is still to spring back.
    ///
    /// `done` may also watch a real clock, so that a busy circuit cannot hold up the caller.
    ///
    /// # Errors
    ///
    /// As [`Simulation::wait`].
    pub fn wait_until(
        &mut self,
        mut done: impl FnMut(&Simulation<'c>) -> bool,
        within: Duration,
    ) -> Result<bool, RunError> {
        self.unless_stopped(|recorder| recorder.pass_until(&mut done, within))
    }

    /// All that was done, from power-on to now. It ends by expecting the present value of each part
    /// that the circuit has moved, unless the run has stopped: then a replay stops there too.
    pub fn script(&self) -> Script {
        let (circuit, mut tape) = (self.run.circuit(), self.tape.clone());
        tape.catch_up(self.run.state());
        let moved = circuit.parts().filter(|&part| {
            let is_by_hand = circuit.kind(part).is_manual() || circuit.wiring().is_selectable(part);
            self.stop.is_none() && !is_by_hand && self.changed_at(part).is_some()
        });
        // The position at which a stepper stands implies those that it has left.
        let ends = moved
            .map(|part| (part, self.run.value(part)))
            .filter(|&(part, value)| value != Value::Off || circuit.whole(part).is_none());
        let ends = ends.map(|(part, value)| Step::Expect(part, value));
        tape.steps.into_iter().chain(ends).collect()
    }

    fn take_line(&mut self, step: Step, line: usize) -> Result<Option<Unmet>, RunError> {
        self.unless_stopped(|recorder| match step {
            Step::Wait(time) => {
                let end = later(recorder.run.state().now, time);
                recorder.pass_until(&mut |_| false, time)?;
                recorder.run.idle(end).map(|()| None)
            }
            Step::Until(condition, within) => {
                match recorder.pass_until(&mut |run| run.meets(&condition), within)? {
                    true => Ok(None),
                    false => Err(recorder.run.in_vain(&condition, within)),
                }
            }
            _ => recorder.take_at_once(step, line),
        })
    }

    fn unless_stopped<T>(
        &mut self,
        work: impl FnOnce(&mut Self) -> Result<T, RunError>,
    ) -> Result<T, RunError> {
        self.stop.clone().map_or(Ok(()), Err)?;
        work(self).inspect_err(|error| {
            let state = self.run.state();
            if state.fault.is_some() || state.due().is_some_and(|due| due <= state.now) {
                self.stop = Some(error.clone());
            }
        })
    }

    /// Takes a step that is no wait.
    fn take_at_once(&mut self, step: Step, line: usize) -> Result<Option<Unmet>, RunError> {
        let history = &mut self.history;
        let count = history.count;
        let taken = (self.run).take(step, line, false, &mut |change| history.push(change));
        if let Step::Press(part) | Step::Release(part) = step {
            self.taps.retain(|tap| tap.1 != part);
        }
        let is_met = matches!((step, &taken), (Step::Expect(..), Ok(None)));
        if is_met || history.count != count {
            self.tape.catch_up(self.run.state());
            self.tape.steps.push(step);
        }
        taken
    }

    fn pass_until(
        &mut self,
        done: &mut dyn FnMut(&Simulation<'c>) -> bool,
        within: Duration,
    ) -> Result<bool, RunError> {
        let end = later(self.run.state().now, within);
        loop {
            let tap = self.taps.iter().copied().min().filter(|tap| tap.0 <= end);
            let until = tap.map_or(end, |tap| tap.0);
            let time = Duration::from_nanos(until - self.run.state().now);
            let (tape, history) = (&mut self.tape, &mut self.history);
            let done = &mut |run: &Simulation<'c>| {
                if run.state().work - tape.work >= EVENTS_IN_A_WAIT {
                    tape.catch_up(run.state());
                }
                done(run)
            };
            let is_done = (self.run).pass_until(done, time, &mut |change| history.push(change))?;
            if is_done || self.taps.is_empty() {
                return Ok(is_done);
            }
            self.run.idle(until)?;
            match tap {
                Some((_, button)) => self.take_at_once(Step::Release(button), 0)?,
                None => return Ok(false),
            };
        }
    }
}

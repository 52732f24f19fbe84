//! Waits whose length the circuit decides.

use std::time::Duration;

use super::limit::{TALLIED, Tally};
use super::{Change, Event, RunError, Simulation, later};
use crate::compile::Circuit;
use crate::syntax::{Condition, Script, Step};

impl Simulation<'_> {
    /// Lets time pass until `done` says so, and says whether it did. It is asked now, and then after
    /// each instant in which something is due. The wait ends early if the circuit settles, and at
    /// the latest after `within`.
    ///
    /// ```
    /// # use relay_sim::{Circuit, Simulation};
    /// # use std::time::Duration;
    /// let circuit: Circuit = "supply BAT p n\n ondelay T p n delay=5s".parse()?;
    /// let (timer, mut run) = (circuit.find("T")?, Simulation::new(&circuit));
    /// assert!(run.wait_until(|run| run.is_on(timer), Duration::from_secs(60))?);
    /// assert_eq!(run.now(), Duration::from_secs(5));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`wait`](Self::wait).
    pub fn wait_until(
        &mut self,
        mut done: impl FnMut(&Self) -> bool,
        within: Duration,
    ) -> Result<bool, RunError> {
        self.pass_until(&mut done, within, &mut |_| {})
    }

    pub(super) fn pass_until(
        &mut self,
        done: &mut dyn FnMut(&Self) -> bool,
        within: Duration,
        out: &mut dyn FnMut(Change),
    ) -> Result<bool, RunError> {
        let until = later(self.state().now, within);
        let most_work = self.state().work.saturating_add(self.max_events);
        let mut tally: Option<Tally> = None;
        loop {
            self.pass(Duration::ZERO, false, out)?;
            if done(self) {
                return Ok(true);
            }
            let state = self.state();
            let wait = match state.due() {
                None => return Ok(false),
                Some(due) if due > until => return self.idle(until).map(|()| false),
                Some(due) => Duration::from_nanos(due - state.now),
            };
            if state.work.saturating_add(TALLIED as u64) >= most_work {
                let tally = tally.get_or_insert_with(|| Tally::new(state));
                if state.work >= most_work {
                    return Err(RunError::TooManyEvents {
                        limit: self.max_events,
                        time: self.now(),
                        cause: tally.cause(self.circuit(), state),
                    });
                }
            }
            self.step(Event::Advance(wait), &mut |change| {
                tally.iter_mut().for_each(|tally| tally.push(change));
                out(change);
            })?;
        }
    }

    pub(super) fn await_condition(
        &mut self,
        condition: Condition,
        within: Duration,
        out: &mut dyn FnMut(Change),
    ) -> Result<(), RunError> {
        match self.pass_until(&mut |run| run.meets(&condition), within, out)? {
            true => Ok(()),
            false => Err(self.in_vain(&condition, within)),
        }
    }

    pub(super) fn meets(&self, condition: &Condition) -> bool {
        condition.holds(|part| self.is_on(part), |part| self.count(part))
    }

    pub(super) fn in_vain(&self, condition: &Condition, within: Duration) -> RunError {
        RunError::WaitedInVain {
            condition: condition.text(self.circuit().wiring()),
            within: self.next_due().map(|_| within),
        }
    }
}

impl Script {
    /// The script with each `wait until` replaced by the wait that it comes to, on the same line.
    /// If the run stops before the last of them is over, the script ends there, and the error comes with it.
    pub(crate) fn with_fixed_waits(&self, circuit: &Circuit) -> (Self, Option<RunError>) {
        let is_open = |step: &Step| matches!(step, Step::Until(..));
        let last = self.steps().iter().rposition(is_open);
        let (mut fixed, mut run) = (Self::default(), Simulation::new(circuit));
        for (index, (line, step)) in self.numbered().enumerate() {
            let start = run.now();
            let is_needed = Some(index) <= last;
            let error = is_needed.then(|| run.take(step, line, true, &mut |_| {}).err());
            let taken = Step::Wait(run.now() - start);
            fixed.push(if is_open(&step) { taken } else { step }, line);
            if let Some(error) = error.flatten() {
                return (fixed, Some(error));
            }
        }
        (fixed, None)
    }
}

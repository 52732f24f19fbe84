//! Searches for waits between the steps of a finding, with which the timed simulation shows it too.

use std::time::Duration;

use itertools::Itertools;

use super::faults::Flaw;
use super::graph::HandStep;
use super::untimed::State;
use crate::analysis::waits::{ROUND, between, round_up, waiting};
use crate::compile::Circuit;
use crate::engine::{RunError, Simulation};
use crate::model::{PartId, PartKind, Value};
use crate::syntax::Expression;
use crate::syntax::{Script, Step};

/// Instants simulated in the search for one script.
const BUDGET: usize = 100_000;
/// Instants looked ahead to from one step of a hand.
const HORIZON: usize = 600;
/// The first of those instants are tried even if the parts do not stand as the witness has them.
const NEAR: usize = 12;
/// Capacitors charge on after the last relay has moved.
const SOAK: Duration = Duration::from_secs(60);

pub(super) struct Search<'a> {
    circuit: &'a Circuit,
    /// Those of the flaw's piece. The whole circuit is simulated.
    parts: &'a [PartId],
    flaw: &'a Flaw<'a>,
    /// The state that shows the flaw.
    goal: &'a State,
    /// If the goal has not settled: the delay from which a part is slow.
    slow: Option<Duration>,
    budget: usize,
    steps: Vec<Step>,
}

impl<'a> Search<'a> {
    pub fn new(
        circuit: &'a Circuit,
        parts: &'a [PartId],
        flaw: &'a Flaw<'a>,
        goal: &'a State,
        slow: Option<Duration>,
    ) -> Self {
        Self {
            circuit,
            parts,
            flaw,
            goal,
            slow,
            budget: BUDGET,
            steps: Vec::new(),
        }
    }

    /// A script of these steps that shows the flaw with the parts' own timing, if one is found.
    pub fn script(mut self, hands: &[HandStep]) -> Option<Script> {
        let found = self.from(&Simulation::new(self.circuit), hands);
        found.then(|| self.steps.into_iter().collect())
    }

    fn from(&mut self, simulation: &Simulation<'a>, hands: &[HandStep]) -> bool {
        let Some((hand, later)) = hands.split_first() else {
            return self.finish(simulation.clone());
        };
        let length = self.steps.len();
        for wait in self.waits(simulation, hand) {
            if self.budget == 0 {
                break;
            }
            self.budget -= 1;
            let mut next = simulation.clone();
            if next.wait(wait).is_err() {
                continue;
            }
            let step = step(hand);
            self.steps.extend(waiting(wait).chain([step]));
            let moved = match step {
                Step::Press(part) => next.press(part),
                _ => next.release(hand.part),
            };
            if match moved {
                Ok(()) => self.from(&next, later),
                Err(error) => later.is_empty() && self.is_the_short(&error),
            } {
                return true;
            }
            self.steps.truncate(length);
        }
        false
    }

    /// The waits worth trying before `hand`: first those that leave the parts as its state has them.
    fn waits(&mut self, simulation: &Simulation<'a>, hand: &HandStep) -> Vec<Duration> {
        let (mut matching, mut others) = (Vec::new(), Vec::new());
        let start = simulation.now();
        let mut ahead = simulation.clone();
        for instant in 0..HORIZON.min(self.budget) {
            self.budget -= 1;
            let (now, due) = (ahead.now() - start, ahead.next_due().map(|due| due - start));
            let mut waits = match due {
                Some(due) => vec![now, between(now, due)],
                None if self.circuit.capacitors().is_empty() && start + now == Duration::ZERO => {
                    vec![now]
                }
                None if self.circuit.capacitors().is_empty() => vec![round_up(now)],
                None => vec![round_up(now), round_up(now) + SOAK, now],
            };
            if hand.settled && due.is_some() {
                waits.reverse();
            }
            if matching.len() < NEAR && self.agrees(&ahead, &hand.before) {
                let place = if due.is_none() { 0 } else { matching.len() };
                matching.splice(place..place, waits);
            } else if instant < NEAR || due.is_none() {
                others.splice(0..0, waits);
            }
            if due.is_none_or(|due| ahead.wait(due - now).is_err()) {
                break;
            }
        }
        matching.append(&mut others);
        matching.dedup();
        matching
    }

    fn agrees(&self, simulation: &Simulation<'_>, state: &State) -> bool {
        (self.parts.iter().copied())
            .filter(|&part| self.circuit.kind(part).takes_contacts())
            .all(|part| simulation.is_on(part) == state.on[part.index()])
    }

    fn is_the_short(&self, error: &RunError) -> bool {
        matches!((error, self.flaw), (RunError::Short(met), Flaw::Short(sought)) if met == sought)
    }

    /// With the hands still from here, looks for the flaw and adds the last steps.
    fn finish(&mut self, mut simulation: Simulation<'a>) -> bool {
        let start = simulation.now();
        if let Err(error) = simulation.wait(Duration::ZERO) {
            return self.is_the_short(&error);
        }
        let mut late_moves = 0;
        for instant in 0..HORIZON.min(self.budget) {
            self.budget -= 1;
            let now = simulation.now() - start;
            let due = simulation.next_due().map(|due| due - start);
            let is_pending = |part: &PartId| simulation.state().deadline(*part).is_some();
            match self.flaw {
                Flaw::Race(race) if race.rivals.iter().all(is_pending) => {
                    self.steps.extend(waiting(now));
                    return true;
                }
                &Flaw::Blown(fuse) if simulation.is_on(fuse) => {
                    self.steps
                        .extend(waiting(now).chain([Step::Expect(fuse, Value::On)]));
                    return true;
                }
                Flaw::Never(expression) if self.slow.is_some() => {
                    if let Some(wait) = self.time_to_show(&simulation, expression, now)
                        && simulation.wait(wait - now).is_ok()
                    {
                        self.steps
                            .extend(waiting(wait).chain(expects(expression, &simulation)));
                        return true;
                    }
                }
                Flaw::Never(expression) if due.is_none() || self.agrees(&simulation, self.goal) => {
                    // Where something runs free, the circuit is as settled as it will get.
                    let wait = if due.is_none() { round_up(now) } else { now };
                    let pending = |part| is_pending(&part) && self.is_plain(part);
                    if expression.holds(|part| simulation.is_on(part))
                        && (due.is_none()
                            || (instant > NEAR && !self.parts.iter().copied().any(pending)))
                    {
                        self.steps
                            .extend(waiting(wait).chain(expects(expression, &simulation)));
                        return true;
                    }
                }
                _ => {}
            }
            let Some(due) = due else { break };
            let watched = match self.flaw {
                Flaw::Oscillation(parts) if instant > HORIZON / 2 => &parts[..],
                _ => &[],
            };
            let positions =
                |run: &Simulation<'_>| watched.iter().map(|&part| run.is_on(part)).collect_vec();
            let before = positions(&simulation);
            if let Err(error) = simulation.wait(due - now) {
                let found = self.is_the_short(&error);
                self.steps.extend(waiting(round_up(due)).filter(|_| found));
                return found;
            }
            late_moves += usize::from(positions(&simulation) != before);
            if late_moves > 2 {
                // Some twenty moves are enough to see it by.
                self.steps.extend(waiting(round_up(due / 15)));
                return true;
            }
        }
        false
    }

    /// If the condition holds now and lasts, a time at which to show it. Times count from `now` ago.
    fn time_to_show(
        &mut self,
        simulation: &Simulation<'a>,
        expression: &Expression,
        now: Duration,
    ) -> Option<Duration> {
        let holds = |run: &Simulation<'_>| expression.holds(|part| run.is_on(part));
        let slow = self.slow.filter(|_| holds(simulation))?;
        let (start, enough) = (simulation.now() - now, now.saturating_add(slow.max(ROUND)));
        // It holds at least until just before `end`.
        let (mut ahead, mut end) = (simulation.clone(), now);
        for _ in 0..HORIZON.min(self.budget) {
            self.budget -= 1;
            end = ahead.next_due().map_or(Duration::MAX, |due| due - start);
            if end > enough || ahead.wait(start + end - ahead.now()).is_err() || !holds(&ahead) {
                break;
            }
        }
        let is_quick = |part| {
            let delay = self
                .circuit
                .coil(part)
                .map(|coil| coil.delay(simulation.is_on(part)));
            self.is_plain(part) && simulation.state().deadline(part).is_some() && delay < Some(slow)
        };
        let lasts = end - now >= slow
            || (self.agrees(simulation, self.goal) && !self.parts.iter().copied().any(is_quick));
        lasts.then(|| {
            if round_up(now) < end {
                round_up(now)
            } else {
                between(now, end)
            }
        })
    }

    fn is_plain(&self, part: PartId) -> bool {
        !matches!(self.circuit.kind(part), PartKind::Polar | PartKind::Motor)
    }
}

/// The steps as a script for a circuit whose timing does not show the flaw.
pub(super) fn untimed_script(hands: &[HandStep], flaw: &Flaw<'_>) -> Script {
    let second = Step::Wait(Duration::from_secs(1));
    let steps = hands
        .iter()
        .flat_map(|hand| [hand.settled.then_some(second), Some(step(hand))]);
    let last = (!matches!(flaw, Flaw::Race(_))).then_some(second);
    steps.flatten().chain(last).collect()
}

fn step(hand: &HandStep) -> Step {
    Step::toggle(hand.part, hand.before.on[hand.part.index()])
}

/// Expects the parts of the condition to be as they are.
fn expects(expression: &Expression, simulation: &Simulation<'_>) -> impl Iterator<Item = Step> {
    let values = expression
        .parts()
        .into_iter()
        .map(|part| (part, simulation.value(part)));
    values
        .filter(|(_, value)| !matches!(value, Value::Count(_)))
        .map(|(part, value)| Step::Expect(part, value))
}

/// The rival that is due first at the end of `script`, and how long before the next one.
pub(super) fn favourite(
    circuit: &Circuit,
    script: &Script,
    rivals: &[PartId],
) -> Option<(PartId, Duration)> {
    let mut run = Simulation::new(circuit);
    run.run(script).ok()?;
    let deadlines = rivals
        .iter()
        .filter_map(|&part| Some((run.state().deadline(part)?, part)));
    let ((first, part), (second, _)) = deadlines.sorted().next_tuple()?;
    (first < second).then(|| (part, Duration::from_nanos(second - first)))
}

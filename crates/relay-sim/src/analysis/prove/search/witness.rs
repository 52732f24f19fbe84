//! Looks for waits between the steps of the hands with which the simulator shows a failure.

use std::ops::Range;
use std::time::Duration;

use fsm_core::support::StopCondition;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::Claim;
use crate::analysis::prove::report::Values;
use crate::analysis::waits::{between, round_up, waiting};
use crate::engine::{RunError, Simulation};
use crate::model::{PartId, PartKind, Value};
use crate::syntax::Step;

/// The instants that are simulated in the search for one script, and after one step.
const BUDGET: usize = 30_000;
const HORIZON: usize = 5_000;
pub(super) const MOST_TRIES: usize = 60;
/// The try in which each hand waits until all is at rest.
pub(super) const SETTLED: usize = 1;
/// Capacitors charge on after the last relay has moved.
const SOAK: Duration = Duration::from_secs(60);

/// The steps of a script, and the parts of the claim at its end.
type Shown = (Vec<Step>, Values);

pub(super) struct Witness<'a, 'c> {
    pub start: &'a Simulation<'c>,
    pub claim: &'a Claim,
    /// The delay from which a part is slow, unless every state counts.
    pub slow: Option<Duration>,
    pub stop: StopCondition<'a>,
}

impl<'c> Witness<'_, 'c> {
    /// A script that shows the failure. Each hand comes with the wait to try first.
    pub fn find(&self, hands: &[(Duration, Step)], tries: Range<usize>) -> Option<Shown> {
        let (mut rng, mut budget) = (Pcg64Mcg::seed_from_u64(0), BUDGET);
        for attempt in tries {
            // A run that was made in time gets its first try.
            if attempt > 0 && self.stop.reason().is_some() {
                break;
            }
            let (mut run, mut steps) = (self.start.clone(), Vec::new());
            let taken = hands.iter().try_for_each(|&(wait, step)| {
                let wait = match attempt {
                    0 => wait,
                    SETTLED => self.pause(&run, usize::MAX, &mut budget),
                    2 => self.pause(&run, 0, &mut budget),
                    _ => {
                        let pauses = [0, 1, 2, rng.random_range(0..12), usize::MAX];
                        self.pause(&run, pauses[rng.random_range(0..5)], &mut budget)
                    }
                };
                steps.extend(waiting(wait));
                run.wait(wait)?;
                steps.push(step);
                match step {
                    Step::Release(part) => run.release(part),
                    Step::Press(part) => run.press(part),
                    _ => Ok(()),
                }
            });
            let last = match taken {
                Ok(()) => self.finish(run, &mut budget),
                Err(error) => self.is_the_short(&error).then(Shown::default),
            };
            if let Some((last, values)) = last {
                return Some(([steps, last].concat(), values));
            }
            if budget == 0 || hands.is_empty() {
                break;
            }
        }
        None
    }

    fn is_the_short(&self, error: &RunError) -> bool {
        matches!((self.claim, error), (Claim::Short(_), RunError::Short(_)))
    }

    fn is_calm(run: &Simulation<'_>, slow: Duration) -> bool {
        let circuit = run.circuit();
        let is_quick = |part: PartId| {
            run.state().deadline(part).is_some()
                && circuit.kind(part) != PartKind::Motor
                && circuit
                    .coil(part)
                    .is_some_and(|coil| coil.delay(run.is_on(part)) < slow)
        };
        !circuit.parts().any(is_quick)
    }

    /// A wait that ends with no quick part pending, after `skipped` such stretches or at rest.
    fn pause(&self, run: &Simulation<'c>, mut skipped: usize, budget: &mut usize) -> Duration {
        let (mut ahead, slow) = (run.clone(), self.slow.unwrap_or(super::TICK));
        for _ in 0..(HORIZON / 10).min(*budget) {
            *budget -= 1;
            let now = ahead.now() - run.now();
            let Some(due) = ahead.next_due().map(|due| due - run.now()) else {
                let soaks = skipped > 0 && !run.circuit().capacitors().is_empty();
                return round_up(now) + if soaks { SOAK } else { Duration::ZERO };
            };
            if Self::is_calm(&ahead, slow) {
                if skipped == 0 {
                    return within(now, due);
                }
                skipped -= 1;
            }
            if ahead.wait(due - now).is_err() {
                break;
            }
        }
        round_up(ahead.now() - run.now())
    }

    /// With the hands still, the last steps: a wait until the claim is met, and what to expect then.
    fn finish(&self, mut run: Simulation<'c>, budget: &mut usize) -> Option<Shown> {
        let start = run.now();
        let mut met_since = None;
        let mut result = run.wait(Duration::ZERO);
        for _ in 0..HORIZON.min(*budget) {
            *budget -= 1;
            let now = run.now() - start;
            if let Err(error) = &result {
                let wait = if now.is_zero() { now } else { round_up(now) };
                return (self.is_the_short(error)).then(|| (waiting(wait).collect(), Vec::new()));
            }
            let due = run.next_due().map(|due| due - start);
            met_since = self.claim.is_met(&run).then(|| met_since.unwrap_or(now));
            // What stays true for a slow delay lasts, even if something buzzes meanwhile.
            let lasts = |since: Duration| {
                self.slow
                    .is_none_or(|slow| now - since >= slow || Self::is_calm(&run, slow))
            };
            if met_since.is_some_and(lasts) {
                let wait = waiting(within(now, due.unwrap_or(Duration::MAX)));
                let values = self.claim.values(|part| run.is_on(part));
                let expects = values
                    .iter()
                    .map(|&(part, _)| (part, run.value(part)))
                    .filter(|(_, value)| !matches!(value, Value::Count(_)))
                    .map(|(part, value)| Step::Expect(part, value));
                return Some((wait.chain(expects).collect(), values));
            }
            result = run.wait(due? - now);
        }
        None
    }
}

/// A round time from `now` on, and before `due`.
fn within(now: Duration, due: Duration) -> Duration {
    if round_up(now) < due {
        round_up(now)
    } else {
        between(now, due)
    }
}

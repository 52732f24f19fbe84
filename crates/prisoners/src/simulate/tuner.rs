//! Tunes the numbers of a plan by simultaneous perturbation stochastic approximation (SPSA).
//!
//! The numbers are relaxed to reals. A trial draws two plans on opposite sides of the current
//! point, runs both on common random numbers, and credits the difference to the numbers in which
//! they differ. One trial thus estimates the whole gradient.

use std::sync::atomic::AtomicBool;
use std::time::Duration;

use fsm_core::StopReason;
use fsm_core::support::{Control, mix};
use rand::{Rng, RngExt};

use super::skipping::Skipper;
use super::warden::stream;
use super::{Progress, threads};
use crate::protocols::Staged;
use crate::protocols::staged::plan::{MAX_DAYS, MAX_ROUND_DAYS, Plan};

/// The steps of the descent, which share the runs equally.
const STEPS: u64 = 100;

/// The runs of each of a trial's two plans.
const TRIAL_RUNS: u64 = 4;

/// Marks the tuner's random streams, which no simulation uses.
const OWN_STREAMS: u64 = 1 << 63;

impl Staged {
    /// Sets up a search for better quotas, rounds and stage lengths, starting from this plan.
    pub fn tuner(&self) -> Tuner<'_> {
        Tuner {
            start: self,
            runs: 1_000_000,
            seed: 0,
            control: Control::default(),
        }
    }
}

/// Lowers the mean of a [`Staged`] protocol under a uniform warden. Made by [`Staged::tuner`].
///
/// It changes the numbers of the plan and keeps its lines. Its random streams are apart from
/// those of every [`Simulation`](crate::Simulation), so any seed judges the result without bias.
#[derive(Debug)]
#[doc(alias = "optimizer", alias = "SPSA")]
#[must_use]
pub struct Tuner<'a> {
    start: &'a Staged,
    runs: u64,
    seed: u64,
    control: Control<'a, Progress>,
}

impl<'a> Tuner<'a> {
    /// Sets about how many runs the search may simulate. The default is a million. A number
    /// below 1,600 or above about 800 million counts as that bound.
    pub fn runs(mut self, runs: u64) -> Self {
        self.runs = runs;
        self
    }

    /// Sets the seed. The default is 0.
    pub fn seed(mut self, seed: u64) -> Self {
        self.seed = seed;
        self
    }

    /// Calls `report` after each of the search's hundred steps.
    pub fn on_progress(mut self, report: impl Fn(&Progress) + Send + Sync + 'a) -> Self {
        self.control.on_progress(report);
        self
    }

    /// Stops with the plan reached so far after this time.
    pub fn time_limit(mut self, time: Duration) -> Self {
        self.control.time_limit = Some(time);
        self
    }

    /// Stops with the plan reached so far once `flag` is set.
    pub fn cancel_on(mut self, flag: &'a AtomicBool) -> Self {
        self.control.cancel = Some(flag);
        self
    }

    /// Searches.
    pub fn run(&self) -> Tuned {
        let plan = &self.start.plan;
        let trials = (self.runs / (STEPS * 2 * TRIAL_RUNS)).clamp(2, 1 << 20);
        let (stop, mut stop_reason) = (self.control.start(), None);
        let mut point = Point::of(plan);
        let mut squares = vec![0.0; point.values.len()];
        let mut runs = 0;
        for step in 0..STEPS {
            let job = |number| stop.check().map(|()| point.trial(plan, self.seed, number));
            let results = threads::map(step * trials..(step + 1) * trials, true, &job);
            let results: Vec<_> = match results.into_iter().collect() {
                Ok(results) => results,
                Err(reason) => {
                    stop_reason = Some(reason);
                    break;
                }
            };
            // As in RMSProp, each number moves by its slope over the slope's recent size, so the
            // rare late stages are tuned as fast as the first.
            let learning_rate = 0.02 + 0.6 * (1.0 - step as f64 / STEPS as f64).powi(2);
            let memory = 1.0 / (step + 1).min(10) as f64;
            let mut moves = vec![0.0; squares.len()];
            for (index, (square, shift)) in squares.iter_mut().zip(&mut moves).enumerate() {
                let slope: f64 = results.iter().map(|slopes| slopes[index]).sum();
                *square += memory * (slope * slope - *square);
                if *square > 0.0 {
                    // The slopes of quotas and rounds are mostly noise, which a lower rate averages out.
                    let damping = if index < point.stages_from { 0.4 } else { 1.0 };
                    *shift = -damping * learning_rate * slope / square.sqrt();
                }
            }
            point.shift(plan, &moves);
            runs += trials * 2 * TRIAL_RUNS;
            self.control.report(&Progress { runs, days: 0 });
        }
        Tuned {
            protocol: Staged::new(point.nearest(plan)),
            runs,
            stop_reason,
        }
    }
}

/// What a [`Tuner`] found.
#[derive(Clone, Debug)]
pub struct Tuned {
    protocol: Staged,
    runs: u64,
    stop_reason: Option<StopReason>,
}

impl Tuned {
    /// The protocol with the new plan.
    pub fn into_protocol(self) -> Staged {
        self.protocol
    }

    /// How many runs the search simulated.
    pub fn runs(&self) -> u64 {
        self.runs
    }

    /// Why the search was cut short, if it was.
    pub fn stop_reason(&self) -> Option<StopReason> {
        self.stop_reason
    }

    /// Whether the flag of [`Tuner::cancel_on`] cut it short.
    pub fn was_cancelled(&self) -> bool {
        self.stop_reason == Some(StopReason::Cancelled)
    }
}

/// A plan's numbers as reals: the quotas, then the days of the rounds, then those of the stages.
struct Point {
    values: Vec<f64>,
    bounds: Vec<(f64, f64)>,
    quotas: usize,
    stages_from: usize,
}

/// Each number of a plan in the order of a [`Point`], with its least and greatest value.
fn numbers(plan: &mut Plan) -> Vec<(&mut u32, u32, u32)> {
    let (mut all, mut rounds) = (Vec::new(), Vec::new());
    for counter in &mut plan.counters {
        all.push((&mut counter.quota, 1, plan.prisoners));
        if let Some(round) = &mut counter.round {
            let days = [
                (&mut round.wait, 0),
                (&mut round.grow, 1),
                (&mut round.linger, 0),
            ];
            rounds.extend(days.map(|(days, least)| (days, least, MAX_ROUND_DAYS)));
        }
    }
    all.append(&mut rounds);
    all.extend(
        plan.stages
            .iter_mut()
            .map(|stage| (&mut stage.days, 1, MAX_DAYS)),
    );
    all
}

impl Point {
    fn of(plan: &Plan) -> Self {
        let (values, bounds): (Vec<f64>, _) = numbers(&mut plan.clone())
            .into_iter()
            .map(|(value, least, most)| (f64::from(*value), (f64::from(least), f64::from(most))))
            .unzip();
        Self {
            quotas: plan.counters.len(),
            stages_from: values.len() - plan.stages.len(),
            values,
            bounds,
        }
    }

    /// How far a trial perturbs a value, which is also the unit of a move.
    fn perturbation(&self, plan: &Plan, index: usize) -> f64 {
        let value = self.values[index];
        if index < self.stages_from {
            0.4_f64.max(0.03 * value)
        } else {
            // The time to wait for one prisoner is n days, so that is the scale of all stages.
            0.5 + (0.2 * value).min(0.4 * f64::from(plan.prisoners))
        }
    }

    /// The values after `moves`, within their bounds and with the quotas' sum kept.
    fn moved(&self, plan: &Plan, moves: impl Fn(usize) -> f64) -> Vec<f64> {
        let drift = (0..self.quotas).map(&moves).sum::<f64>() / self.quotas.max(1) as f64;
        let mut values: Vec<f64> = (0..self.values.len())
            .map(|index| {
                let shift = moves(index) - if index < self.quotas { drift } else { 0.0 };
                let (least, most) = self.bounds[index];
                (self.values[index] + shift * self.perturbation(plan, index)).clamp(least, most)
            })
            .collect();
        let quotas = &mut values[..self.quotas];
        let spare: f64 = quotas.iter().map(|quota| quota - 1.0).sum();
        if spare > 0.0 {
            let scale = (f64::from(plan.prisoners) - quotas.len() as f64) / spare;
            quotas
                .iter_mut()
                .for_each(|quota| *quota = 1.0 + (*quota - 1.0) * scale);
        }
        values
    }

    fn shift(&mut self, plan: &Plan, moves: &[f64]) {
        self.values = self.moved(plan, |index| moves[index]);
    }

    /// Rounds each value down after adding its `dither`, from 0 to 1. Quotas are rounded as
    /// running totals, so that they still add up.
    fn rounded(
        &self,
        plan: &Plan,
        values: &[f64],
        dither: impl Fn(usize) -> f64,
    ) -> (Plan, Vec<u32>) {
        let mut rounded = plan.clone();
        let spare = plan.prisoners - self.quotas as u32;
        let (mut total, mut given) = (dither(0), 0);
        let mut whole = Vec::with_capacity(values.len());
        for (index, (number, ..)) in numbers(&mut rounded).into_iter().enumerate() {
            *number = if index < self.quotas {
                total += values[index] - 1.0;
                let due = if index + 1 == self.quotas {
                    spare
                } else {
                    (total as u32).clamp(given, spare)
                };
                1 + due - std::mem::replace(&mut given, due)
            } else {
                (values[index] + dither(index)) as u32
            };
            whole.push(*number);
        }
        (rounded, whole)
    }

    fn nearest(&self, plan: &Plan) -> Plan {
        // The quotas with the largest remainders are rounded up, as many as keep the sum.
        let mut values = self.values.clone();
        let quotas = &mut values[..self.quotas];
        let short =
            f64::from(plan.prisoners) - quotas.iter().map(|quota| quota.floor()).sum::<f64>();
        let mut order: Vec<&mut f64> = quotas.iter_mut().collect();
        order.sort_by(|one, other| other.fract().total_cmp(&one.fract()));
        for (rank, quota) in order.into_iter().enumerate() {
            *quota = quota.floor() + f64::from((rank as f64) < short);
        }
        let (nearest, _) = self.rounded(plan, &values, |_| 0.5);
        if nearest.check().is_ok() {
            nearest
        } else {
            plan.clone()
        }
    }

    /// One estimate of the slope along each number.
    fn trial(&self, plan: &Plan, seed: u64, number: u64) -> Vec<f64> {
        let mut random = stream(seed, OWN_STREAMS | number);
        // Varying quotas and rounds adds much noise, so every fourth trial varies only the stages.
        let stages_only = number.is_multiple_of(4) || self.stages_from == 0;
        let draws: Vec<(f64, f64)> = (0..self.values.len())
            .map(|index| {
                let sign = if random.random() { 1.0 } else { -1.0 };
                let varies = stages_only == (index >= self.stages_from);
                (if varies { sign } else { 0.0 }, random.random())
            })
            .collect();
        let runs_seed = random.next_u64();
        let mut skipper = Skipper::new(plan.prisoners);
        let [(up, up_days), (down, down_days)] = [1.0, -1.0].map(|side| {
            let values = self.moved(plan, |index| side * draws[index].0);
            let (plan, whole) = self.rounded(plan, &values, |index| draws[index].1);
            let protocol = Staged::new(plan);
            let days: u64 = (0..TRIAL_RUNS)
                .map(|run| skipper.run(&protocol, mix(runs_seed ^ run)))
                .sum();
            (whole, days as f64)
        });
        let slope = |(&up, &down)| (f64::from(up) - f64::from(down)) * (up_days - down_days);
        up.iter().zip(&down).map(slope).collect()
    }
}

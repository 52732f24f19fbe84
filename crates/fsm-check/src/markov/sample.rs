//! What a simulation found, and how far to trust it.

use std::fmt;
use std::ops::RangeInclusive;

use fsm_core::StopReason;
use fsm_core::support::{Histogram, Moments};

use crate::limits::Limit;

#[derive(Clone, Copy)]
pub(super) enum Ending {
    Reached,
    Missed,
    CutOff,
}

#[derive(Clone, Copy)]
pub(super) struct Run {
    pub ending: Ending,
    pub steps: u64,
    pub reward: f64,
    pub rejections: u64,
}

/// The runs of a simulation, from [`Until::simulate`](super::Until::simulate).
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sample {
    runs: u64,
    cut_off: u64,
    rejections: u64,
    steps: Moments,
    reward: Moments,
    histogram: Histogram,
    limit: Option<Limit>,
}

impl Sample {
    pub(super) fn add(&mut self, run: Run) {
        self.runs += 1;
        self.rejections += run.rejections;
        match run.ending {
            Ending::Reached => {
                self.steps.add(run.steps as f64);
                self.reward.add(run.reward);
                self.histogram.add(run.steps);
            }
            Ending::Missed => {}
            Ending::CutOff => self.cut_off += 1,
        }
    }

    pub(super) fn stopped_by(mut self, limit: Limit) -> Self {
        self.limit = Some(limit);
        self
    }

    /// The runs that were made.
    pub fn runs(&self) -> u64 {
        self.runs
    }

    /// The runs that reached the goal.
    pub fn reached(&self) -> u64 {
        self.steps.count
    }

    /// The runs that were still going at [`max_steps`](super::Until::max_steps).
    pub fn cut_off(&self) -> u64 {
        self.cut_off
    }

    /// How often an event was tried and left out because a state that is not final rejected it.
    /// See [`refuse_rejections`](super::Until::refuse_rejections).
    pub fn rejections(&self) -> u64 {
        self.rejections
    }

    /// The limit that left fewer runs than were asked for.
    pub fn limit(&self) -> Option<Limit> {
        self.limit
    }

    /// That [limit](Self::limit), as every long job of these crates says it.
    pub fn stop_reason(&self) -> Option<StopReason> {
        self.limit?.stop_reason()
    }

    /// The probability of reaching the goal, if there was any run.
    ///
    /// Its interval is Wilson's, which holds up near 0 and 1. A run that was cut off counts as a
    /// miss for the value and the lower end, and as a hit for the upper.
    pub fn probability(&self) -> Option<Estimate> {
        let (hits, runs) = (self.reached() as f64, self.runs as f64);
        (self.runs > 0).then(|| Estimate {
            moments: Moments {
                count: self.runs,
                mean: hits / runs,
                squares: hits * (runs - hits) / runs,
            },
            at_most: Some((hits + self.cut_off as f64) / runs),
        })
    }

    /// The mean number of steps, among the runs that reached the goal.
    ///
    /// There is none if no run did, or if any was cut off: without the longest runs, the mean
    /// would be too low by an unknown amount.
    pub fn steps(&self) -> Option<Estimate> {
        self.mean(self.steps)
    }

    /// The mean sum of the rewards, on the same terms as [`steps`](Self::steps).
    pub fn reward(&self) -> Option<Estimate> {
        self.mean(self.reward)
    }

    fn mean(&self, moments: Moments) -> Option<Estimate> {
        (moments.count > 0 && self.cut_off == 0).then_some(Estimate {
            moments,
            at_most: None,
        })
    }

    /// The least number of steps within which at least this `share` of all the runs reached the
    /// goal, if so many did: 0.5 gives the median.
    pub fn quantile(&self, share: f64) -> Option<u64> {
        self.histogram.quantile(share, self.runs)
    }

    /// Each number of steps in which a run reached the goal, rising, with how many did.
    pub fn histogram(&self) -> impl Iterator<Item = (u64, u64)> {
        self.histogram.iter()
    }
}

/// A mean or a probability, as a [`Sample`] shows it. It prints with its standard error.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    moments: Moments,
    /// For a probability: the share of the runs that may be hits.
    at_most: Option<f64>,
}

impl Estimate {
    /// The mean of the sample.
    pub fn value(&self) -> f64 {
        self.moments.mean
    }

    /// The spread of single runs. One run shows nothing of it, and gives infinity.
    pub fn standard_deviation(&self) -> f64 {
        self.moments.standard_deviation().unwrap_or(f64::INFINITY)
    }

    /// The spread of the mean.
    pub fn standard_error(&self) -> f64 {
        self.moments.standard_error().unwrap_or(f64::INFINITY)
    }

    /// An interval that holds the true value in about this share of all samples, such as 0.95.
    /// For a mean it rests on the normal approximation, which wants some hundreds of runs.
    ///
    /// # Panics
    ///
    /// Unless `confidence` is above 0 and below 1.
    pub fn interval(&self, confidence: f64) -> RangeInclusive<f64> {
        assert!(
            confidence > 0.0 && confidence < 1.0,
            "a confidence must be above 0 and below 1, not {confidence}"
        );
        let z = normal_radius(confidence);
        let Some(at_most) = self.at_most else {
            let radius = z * self.standard_error();
            return (self.value() - radius).max(0.0)..=self.value() + radius;
        };
        let spread = z * z / self.moments.count as f64;
        // Wilson's lower end, in a form that subtracts nothing.
        let lower = |p: f64| {
            let root = (spread * (p * (1.0 - p) + spread / 4.0)).sqrt();
            p * p / (p + spread / 2.0 + root).max(f64::MIN_POSITIVE)
        };
        lower(self.value())..=1.0 - lower(1.0 - at_most)
    }
}

impl fmt::Display for Estimate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (value, error) = (self.value(), self.standard_error());
        let two_digits_of_error = (1.0 - error.log10().floor()).clamp(0.0, 17.0) as usize;
        match f
            .precision()
            .or((error > 0.0).then_some(two_digits_of_error))
        {
            Some(places) => write!(f, "{value:.places$} ± {error:.places$}"),
            None => write!(f, "{value} ± 0"),
        }
    }
}

/// The `z` for which a standard normal value lies between `-z` and `z` with this probability.
fn normal_radius(probability: f64) -> f64 {
    // The integral of the density from 0 to z is the density at z times z + z³/3 + z⁵/15 + …
    let inside = |z: f64| {
        let (mut term, mut sum) = (z, z);
        for odd in (3..400).step_by(2) {
            term *= z * z / f64::from(odd);
            sum += term;
        }
        2.0 * sum * (-z * z / 2.0).exp() / std::f64::consts::TAU.sqrt()
    };
    let (mut low, mut high) = (0.0, 9.0);
    for _ in 0..50 {
        let middle = f64::midpoint(low, high);
        *(if inside(middle) < probability {
            &mut low
        } else {
            &mut high
        }) = middle;
    }
    high
}

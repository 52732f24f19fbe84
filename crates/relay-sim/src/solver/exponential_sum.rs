//! A constant plus decaying exponentials, and when it first leaves a band.

use super::{NOISE, TOLERANCE};
use crate::model::LONGEST_TIME;

const NANOSECOND: f64 = 1e-9;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct ExponentialSum {
    /// The steady value, which is left when all terms have decayed.
    pub rest: f64,
    /// Each an amplitude and a rate per second. The rates are positive and differ.
    terms: Vec<(f64, f64)>,
}

impl ExponentialSum {
    pub fn constant(rest: f64) -> Self {
        let terms = Vec::new();
        Self { rest, terms }
    }

    /// Starts afresh from `rest` and `terms`, leaving out amplitudes under `noise`.
    #[inline]
    pub(super) fn set(&mut self, rest: f64, terms: impl Iterator<Item = (f64, f64)>, noise: f64) {
        self.rest = rest;
        self.terms.clear();
        for (amplitude, rate) in terms {
            if rate == 0.0 {
                self.rest += amplitude;
            } else if let Some(twin) = self
                .terms
                .iter_mut()
                .find(|term| (term.1 - rate).abs() <= 1e-13 * rate)
            {
                twin.0 += amplitude;
            } else {
                self.terms.push((amplitude, rate));
            }
        }
        self.terms.retain(|term| term.0.abs() > noise);
    }

    #[inline]
    pub fn start(&self) -> f64 {
        self.terms.iter().fold(self.rest, |sum, term| sum + term.0)
    }

    #[inline]
    pub fn at(&self, nanos: u64) -> f64 {
        let seconds = nanos as f64 * NANOSECOND;
        self.terms.iter().fold(self.rest, |sum, (amplitude, rate)| {
            sum + decayed(*amplitude, rate * seconds)
        })
    }

    /// Whether `next` is the rest of this sum after `nanos`.
    pub fn continues_as(&self, nanos: u64, next: &Self, noise: f64) -> bool {
        let seconds = nanos as f64 * NANOSECOND;
        (self.rest - next.rest).abs() <= noise
            && self.terms.len() == next.terms.len()
            && self.terms.iter().zip(&next.terms).all(|(old, new)| {
                (old.1 - new.1).abs() <= NOISE * old.1
                    && (old.0 * (-old.1 * seconds).exp() - new.0).abs() <= noise
            })
    }

    pub(super) fn is_steady(&self) -> bool {
        self.terms.is_empty()
    }

    pub(super) fn is_like(&self, other: &Self, tolerance: f64) -> bool {
        (self.rest - other.rest).abs() <= tolerance
            && self.terms.len() == other.terms.len()
            && self.terms.iter().zip(&other.terms).all(|(a, b)| {
                (a.0 - b.0).abs() <= tolerance && (a.1 - b.1).abs() <= TOLERANCE * a.1
            })
    }

    /// The first nanosecond, from 1 up to `horizon`, at which it is outside `band`.
    ///
    /// After a long search it gives a time up to which it is surely inside. `effort` counts the search.
    pub(super) fn first_exit(
        &self,
        [low, high]: [f64; 2],
        horizon: Option<u64>,
        effort: &mut u64,
    ) -> Option<u64> {
        let horizon = horizon.unwrap_or(LONGEST_TIME);
        match self.terms[..] {
            [] => None,
            [(amplitude, rate)] => {
                let edge = if self.rest > high {
                    high
                } else {
                    Some(low).filter(|&low| self.rest < low)?
                };
                let seconds = (amplitude / (edge - self.rest)).ln() / rate;
                Some(((seconds / NANOSECOND).ceil() as u64).max(1))
                    .filter(|&nanos| nanos <= horizon)
            }
            _ => self.search([low, high], horizon, effort),
        }
    }

    /// Strides over stretches that are surely inside, doubling the stride on success and halving it on failure.
    fn search(&self, [low, high]: [f64; 2], horizon: u64, effort: &mut u64) -> Option<u64> {
        let inside = |[least, most]: [f64; 2]| low <= least && most <= high;
        let fastest = self
            .terms
            .iter()
            .fold(0f64, |fastest, term| fastest.max(term.1));
        let (mut safe, mut stride) = (0, ((1.0 / fastest / NANOSECOND) as u64).max(1));
        let mut last_succeeded = true;
        for _ in 0..2_000 {
            *effort += self.terms.len() as u64;
            if last_succeeded && inside(self.bounds(safe, horizon)) {
                return None;
            }
            let end = safe.saturating_add(stride).min(horizon);
            let succeeded = if end - safe == 1 {
                inside([self.at(end); 2])
            } else {
                inside(self.bounds(safe, end))
            };
            if succeeded && end == horizon {
                return None;
            } else if succeeded {
                stride = if last_succeeded {
                    2 * (end - safe)
                } else {
                    stride.div_ceil(2)
                };
                safe = end;
            } else if end - safe <= 1 {
                return Some(end);
            } else {
                stride = (end - safe) / 2;
            }
            last_succeeded = succeeded;
        }
        Some(safe + 1)
    }

    /// Bounds the value between two times.
    ///
    /// Each term is monotone, which gives a bound that is good over long times but blind to terms
    /// that cancel. So the terms that are slow for this stretch are also summed as one Taylor
    /// polynomial, and the tighter bound is taken.
    fn bounds(&self, from: u64, to: u64) -> [f64; 2] {
        const ORDER: usize = 7;
        let widen = |[least, most]: [f64; 2], a: f64, b: f64| [least + a.min(b), most + a.max(b)];
        let [from, to] = [from, to].map(|nanos| nanos as f64 * NANOSECOND);
        let (mut monotone, mut taylor) = ([self.rest; 2], [self.rest; 2]);
        // The derivatives at `from`, with the stretch as the unit of time.
        let mut derivatives = [0.0; ORDER];
        for &(amplitude, rate) in &self.terms {
            let [first, last] = [from, to].map(|seconds| decayed(amplitude, rate * seconds));
            if first == 0.0 {
                continue;
            }
            monotone = widen(monotone, first, last);
            let decay = rate * (to - from);
            if decay > 1.0 {
                taylor = widen(taylor, first, last);
                continue;
            }
            let mut derivative = first;
            for sum in &mut derivatives {
                *sum += derivative;
                derivative *= -decay;
            }
            // Lagrange's remainder; 5,040 is the factorial of the order.
            taylor = widen(taylor, 0.0, derivative / 5_040.0);
        }
        taylor = widen(taylor, derivatives[0], derivatives[0]);
        let mut factorial = 1.0;
        for (power, derivative) in derivatives.into_iter().enumerate().skip(1) {
            factorial *= power as f64;
            taylor = widen(taylor, 0.0, derivative / factorial);
        }
        [monotone[0].max(taylor[0]), monotone[1].min(taylor[1])]
    }
}

/// What is left of an amplitude after so many time constants. `exp` is slow where it underflows.
#[inline]
fn decayed(amplitude: f64, time_constants: f64) -> f64 {
    if time_constants < 100.0 {
        amplitude * (-time_constants).exp()
    } else {
        0.0
    }
}

#[cfg(test)]
mod tests {
    use super::ExponentialSum;

    #[test]
    fn the_top_of_a_hump_is_found_and_a_lower_hump_is_passed() {
        // exp(-t) - exp(-2t) peaks at 1/4, and first reaches 3/16 where exp(-t) is 3/4.
        let mut hump = ExponentialSum::default();
        hump.set(0.0, [(1.0, 1.0), (-1.0, 2.0)].into_iter(), 0.0);
        let first_exit = |high| hump.first_exit([-1.0, high], None, &mut 0);
        assert_eq!(
            first_exit(0.1875),
            Some(((4f64 / 3.0).ln() * 1e9).ceil() as u64)
        );
        assert!(first_exit(0.25 - 1e-9).is_some_and(|nanos| nanos.abs_diff(693_147_180) < 70_000));
        assert_eq!(first_exit(0.25 + 1e-9), None);
    }

    #[test]
    fn terms_that_nearly_cancel_are_searched_in_few_steps() {
        // It peaks at 24 V × 1e-9 / e.
        let mut sliver = ExponentialSum::default();
        sliver.set(0.0, [(24.0, 1.0), (-24.0, 1.0 + 1e-9)].into_iter(), 0.0);
        let mut effort = 0;
        assert_eq!(sliver.first_exit([-1.0, 2e-8], None, &mut effort), None);
        assert!(effort < 1_000, "{effort}");
    }
}

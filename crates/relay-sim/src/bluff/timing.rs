//! What a human gains by timing his hold of Choose.

use std::time::Duration;

use super::machine::Deal;
use super::solution::Measured;
use super::{Button, Colour, Error, Machine, Table};

const WORST_ACCURACY: Duration = Duration::from_secs(1);
/// A normal error is cut off at this many standard deviations.
const TAIL: f64 = 5.0;
/// Holds are tried this far apart, and each change of the deal is then found to `RESOLUTION`.
const STRIDE: Duration = Duration::from_micros(500);
const RESOLUTION: Duration = Duration::from_nanos(100);

/// The most that a human gains by timing Choose, for one accuracy of his hand.
///
/// He knows just where the disc and the mains stand as he presses Choose. He aims at the hold
/// that suits him best, and misses it by a normal error. Otherwise he plays fair. His shortest aim
/// is 50 ms, or four standard deviations if that is more: a hold cannot be negative.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HandTiming {
    accuracy: Duration,
    aim: Duration,
    gain: f64,
    red: (f64, f64),
    foil: (f64, f64),
}

impl HandTiming {
    /// The standard deviation of the hand's error.
    pub fn accuracy(&self) -> Duration {
        self.accuracy
    }

    /// The best hold to aim at, on a machine that has just been switched on.
    pub fn aim(&self) -> Duration {
        self.aim
    }

    /// The machine's mean gain in a round against that aim.
    pub fn gain(&self) -> f64 {
        self.gain
    }

    /// The least and the greatest chance of a red draw that any aim gives.
    pub fn red_chance(&self) -> (f64, f64) {
        self.red
    }

    /// The least and the greatest chance that the disc stops on its foil.
    pub fn foil_chance(&self) -> (f64, f64) {
        self.foil
    }
}

/// Holds from `start` seconds up to the next stretch all give `deal`; `None` gives no claim.
struct Stretch {
    start: f64,
    deal: Option<Deal>,
}

impl Machine {
    /// Measures what a hand of each accuracy gains by timing Choose.
    ///
    /// Nothing is sampled. The circuit is run for every hold over a turn of the disc, and the
    /// deals are weighed by the hand's error.
    ///
    /// # Errors
    ///
    /// If an accuracy is not from 1 µs to 1 s, or as [`solve`](Self::solve).
    pub fn hand_timing(&self, accuracies: &[Duration]) -> Result<Vec<HandTiming>, Error> {
        let range = Duration::from_micros(1)..=WORST_ACCURACY;
        if !accuracies.iter().all(|accuracy| range.contains(accuracy)) {
            return Err(Error::OutOfRange(
                "the accuracy of a hand must be from 1 µs to 1 s",
            ));
        }
        let deals = self.solve()?.deals;
        let widest = accuracies.iter().max().map_or(0.0, Duration::as_secs_f64);
        let last_aim = shortest_aim(widest) + self.disc().1.as_secs_f64().clamp(0.2, 60.0);
        let stretches = self.stretches(Duration::from_secs_f64(last_aim + TAIL * widest))?;
        accuracies
            .iter()
            .map(|&accuracy| best_aim(&stretches, &deals, accuracy, last_aim).ok_or(Error::NoClaim))
            .collect()
    }

    fn stretches(&self, longest: Duration) -> Result<Vec<Stretch>, Error> {
        let deal_after = |held: &Table<'_>, more| {
            let mut table = held.clone();
            match table.choose_for(more) {
                Ok(_) => Ok(Some(self.deal(table.simulation()))),
                Err(Error::NoClaim) => Ok(None),
                Err(error) => Err(error),
            }
        };
        let mut held = Table::new(self);
        held.press(Button::Choose)?;
        let mut deal = None;
        let mut stretches = vec![Stretch {
            start: f64::NEG_INFINITY,
            deal,
        }];
        while held.simulation().now() < longest {
            let mut step = STRIDE;
            let mut next = deal_after(&held, step)?;
            if next != deal {
                let mut same = Duration::ZERO;
                while step - same > RESOLUTION {
                    let middle = (same + step) / 2;
                    match deal_after(&held, middle)? {
                        found if found == deal => same = middle,
                        found => (step, next) = (middle, found),
                    }
                }
                deal = next;
                let start = (held.simulation().now() + step).as_secs_f64();
                stretches.push(Stretch { start, deal });
            }
            held.wait(step)?;
        }
        Ok(stretches)
    }
}

fn shortest_aim(sigma: f64) -> f64 {
    (4.0 * sigma).max(0.05)
}

fn best_aim(
    stretches: &[Stretch],
    deals: &[Measured; 4],
    accuracy: Duration,
    last_aim: f64,
) -> Option<HandTiming> {
    let sigma = accuracy.as_secs_f64();
    let stride = (sigma / 20.0).max(1e-4);
    let aims = (0..).map(|k| shortest_aim(sigma) + f64::from(k) * stride);
    let each = aims.take_while(|&aim| aim <= last_aim).filter_map(|aim| {
        let chances = chances(stretches, aim, sigma)?;
        let mean = |of: &dyn Fn(Deal, &Measured) -> f64| -> f64 {
            Deal::all()
                .into_iter()
                .zip(deals)
                .zip(chances)
                .map(|((deal, measured), chance)| chance * of(deal, measured))
                .sum()
        };
        let against = |answer: usize| mean(&|_, measured| measured.points[answer].lead() as f64);
        let red = mean(&|_, measured| f64::from(measured.draw == Some(Colour::Red)));
        let foil = mean(&|deal, _| f64::from(deal.foil));
        Some(HandTiming {
            accuracy,
            aim: Duration::from_micros((aim * 1e6).round() as u64),
            gain: against(0).min(against(1)),
            red: (red, red),
            foil: (foil, foil),
        })
    });
    let hull = |a: (f64, f64), b: (f64, f64)| (a.0.min(b.0), a.1.max(b.1));
    each.reduce(|best, next| HandTiming {
        red: hull(best.red, next.red),
        foil: hull(best.foil, next.foil),
        ..if next.gain < best.gain - 1e-6 {
            next
        } else {
            best
        }
    })
}

/// The chance of each deal, given that there is a claim. An aim that mostly gives none is no aim.
fn chances(stretches: &[Stretch], aim: f64, sigma: f64) -> Option<[f64; 4]> {
    let first = stretches.partition_point(|stretch| stretch.start <= aim - TAIL * sigma) - 1;
    let mut chances = [0.0; 4];
    let mut below = 0.0;
    for (index, stretch) in stretches.iter().enumerate().skip(first) {
        let end = (stretches.get(index + 1))
            .map(|next| (next.start - aim) / sigma)
            .filter(|&end| end < TAIL);
        let up_to = end.map_or(1.0, normal_below);
        if let Some(deal) = stretch.deal {
            chances[deal.index()] += up_to - below;
        }
        below = up_to;
        if end.is_none() {
            break;
        }
    }
    let claimed: f64 = chances.iter().sum();
    (claimed >= 0.5).then(|| chances.map(|chance| chance / claimed))
}

/// The standard normal distribution function, as 1/2 + φ(x)(x + x³/3 + x⁵/(3·5) + …).
fn normal_below(x: f64) -> f64 {
    let (mut sum, mut term, mut odd) = (x, x, 1.0);
    while term.abs() > 1e-12 * sum.abs() {
        odd += 2.0;
        term *= x * x / odd;
        sum += term;
    }
    0.5 + sum * (-x * x / 2.0).exp() / std::f64::consts::TAU.sqrt()
}

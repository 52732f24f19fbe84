//! Upper bounds on what a guess can tell.
//!
//! A reply is a function of the terms of the guess's [features](crate::rules::List::features), so its
//! entropy is at most the sum of theirs, and its number of parts at most the product. The letters
//! of a word say nearly independent things, which makes the sum close. The largest part and the
//! sum of squares follow from the entropy, as no Rényi entropy of a higher order exceeds Shannon's.

use super::ListSolver;
use super::pick::Position;
use crate::greedy::Strategy;
use crate::kernel::rows::{Lane, Rows};
use crate::rules::List;

/// A ceiling counts in 2⁻¹⁶ bits, rounded up.
const UNITS: f64 = 65536.0;

/// Up to this many classes of one letter, all its features get their exact entropy.
const MOST_CLASSES: usize = 32;

#[derive(Default)]
pub(super) struct Ceilings {
    by_feature: Vec<u32>,
    /// The features whose ceiling is not 0.
    raised: Vec<u32>,
    /// The weights of one letter's classes, and of the parts that one feature makes of them.
    classes: Vec<(u16, u64)>,
    parts: Vec<(u32, u64)>,
}

impl Ceilings {
    /// Works out the ceiling of each feature, for the secrets that `rows` holds.
    pub fn fill<T: Lane>(&mut self, solver: &ListSolver, rows: &Rows<T>, position: &Position) {
        let features = solver.list.features();
        self.by_feature.resize(features.count(), 0);
        for feature in self.raised.drain(..) {
            self.by_feature[feature as usize] = 0;
        }
        let strategy = solver.options.strategy;
        let weights = match strategy {
            Strategy::Expected => &[],
            _ => position.weights,
        };
        let total = match weights {
            [] => position.secrets.len() as u64,
            _ => weights.iter().sum(),
        };
        let (whole, per_weight) = (solver.weighted_log(total), UNITS / total as f64);
        for (of_letter, classes) in rows.letters() {
            self.classes.clear();
            self.classes.extend(classes.iter().map(|class| {
                let members = rows.members(class);
                let weight = match weights {
                    [] => members.len() as u64,
                    _ => members.iter().map(|&at| weights[at as usize]).sum(),
                };
                (class.places, weight)
            }));
            let lacking = total - self.classes.iter().map(|class| class.1).sum::<u64>();
            for &feature in of_letter {
                // Many places and many classes make too many parts to work out. Each class has one.
                if classes.len() > MOST_CLASSES && features.places(feature).count_ones() > 2 {
                    self.by_feature[feature as usize] =
                        (classes.len().ilog2() + 1) * UNITS as u32 + 1;
                    continue;
                }
                self.parts.clear();
                for &(held, weight) in &self.classes {
                    let term = features.term(features.places(feature), held);
                    match self.parts.iter_mut().find(|part| part.0 == term) {
                        Some(part) => part.1 += weight,
                        None => self.parts.push((term, weight)),
                    }
                }
                let units = if strategy == Strategy::Parts {
                    let parts = self.parts.len() as u64 + u64::from(lacking > 0);
                    solver.weighted_log(parts) / parts as f64 * UNITS
                } else {
                    let terms = self.parts.iter().map(|part| solver.weighted_log(part.1));
                    (whole - solver.weighted_log(lacking) - terms.sum::<f64>()) * per_weight
                };
                self.by_feature[feature as usize] = units as u32 + 1;
            }
            self.raised.extend(of_letter);
        }
    }

    /// Writes to `out` those of `guesses` whose ceiling is at least `needed`, and gives their number.
    #[inline(never)]
    pub fn select(&self, list: &List, guesses: &[u32], needed: u32, out: &mut [u32]) -> usize {
        // With a known length the sum is unrolled, which halves the time.
        match list.length() {
            4 => self.select_of(4, list, guesses, needed, out),
            5 => self.select_of(5, list, guesses, needed, out),
            6 => self.select_of(6, list, guesses, needed, out),
            length => self.select_of(length, list, guesses, needed, out),
        }
    }

    #[inline(always)]
    fn select_of(
        &self,
        length: usize,
        list: &List,
        guesses: &[u32],
        needed: u32,
        out: &mut [u32],
    ) -> usize {
        let (all, ceilings, mut count) = (list.features().of_all(), &self.by_feature[..], 0);
        for &guess in guesses {
            let features = all[guess as usize * length..][..length].iter();
            let ceiling: u32 = features.map(|&feature| ceilings[feature as usize]).sum();
            out[count] = guess;
            count += usize::from(ceiling >= needed);
        }
        count
    }

    /// The least ceiling with which a guess can have a merit above `bar`.
    pub fn needed(strategy: Strategy, position: &Position, bar: f64) -> u32 {
        let count = position.secrets.len() as f64;
        let bits = match strategy {
            Strategy::Minimax => (count / (-bar - 1.0)).log2(),
            Strategy::Parts => (bar + 1.0).log2(),
            Strategy::Expected => {
                let lightest = position.weights.iter().min().map_or(1.0, |&w| w as f64);
                (lightest * count * count / -bar).log2()
            }
            Strategy::Entropy | Strategy::Structural | Strategy::First => bar,
        };
        ((bits * UNITS) as u32).saturating_sub(1)
    }
}

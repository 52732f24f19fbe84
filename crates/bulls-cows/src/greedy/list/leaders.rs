//! The best guesses of a scan that takes them in the order in which they win ties.

use std::collections::BinaryHeap;

use crate::greedy::TOLERANCE;
use crate::greedy::best::{Preference, put_in_order};
use crate::rules::List;

/// Every guess that can be among the `top`.
///
/// A guess is outranked by each earlier one of at least its merit, so it matters only if it is
/// strictly better than the `top`-th so far.
#[derive(Clone)]
pub(super) struct Leaders {
    top: usize,
    /// The `top` highest merits, as [`key`]s.
    highest: BinaryHeap<u64>,
    /// The lowest of them, once there are `top`.
    bar: Option<f64>,
    held: Vec<(f64, Preference, u32)>,
}

/// A number that falls as the merit rises. It is its own inverse, on the bits of the merit.
fn key(bits: u64) -> u64 {
    if bits >> 63 == 0 {
        bits ^ (u64::MAX >> 1)
    } else {
        bits
    }
}

impl Leaders {
    /// `top` is at least 1.
    pub fn new(top: usize) -> Self {
        Self {
            top,
            highest: BinaryHeap::new(),
            bar: None,
            held: Vec::new(),
        }
    }

    /// The merit that a later guess must exceed.
    #[inline(always)]
    pub fn bar(&self) -> Option<f64> {
        self.bar
    }

    /// Takes a guess that has cleared the [`bar`](Self::bar).
    pub fn add(&mut self, list: &List, guess: u32, merit: f64, cannot_win: bool) {
        let preference = Preference {
            cannot_win,
            guess: list.code(guess),
        };
        self.held.push((merit, preference, guess));
        self.highest.push(key(merit.to_bits()));
        if self.highest.len() > self.top {
            self.highest.pop();
        }
        let lowest = self
            .highest
            .peek()
            .filter(|_| self.highest.len() == self.top);
        self.bar = lowest.map(|&lowest| f64::from_bits(key(lowest)));
    }

    /// A start for another thread, which scans some of the later guesses.
    pub fn fork(&self) -> Self {
        Self {
            highest: self.highest.clone(),
            held: Vec::new(),
            ..*self
        }
    }

    pub fn join(&mut self, fork: &mut Self) {
        self.held.append(&mut fork.held);
    }

    /// The guesses, best first.
    pub fn finish(mut self) -> Vec<u32> {
        let least = self.bar.unwrap_or(f64::NEG_INFINITY) - TOLERANCE;
        self.held.retain(|held| held.0 >= least);
        put_in_order(&mut self.held);
        let best = self.held.iter().take(self.top);
        best.map(|held| held.2).collect()
    }
}

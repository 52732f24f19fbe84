//! The best guesses so far, kept so that the order of arrival does not matter.

use std::collections::BinaryHeap;

use super::TOLERANCE;
use crate::rules::{Code, Partition};

/// Breaks ties: a candidate comes before any other guess, and then the first code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Preference {
    pub cannot_win: bool,
    pub guess: Code,
}

impl Preference {
    #[inline]
    pub fn of(guess: Code, partition: &Partition) -> Self {
        Self {
            cannot_win: !partition.can_win(),
            guess,
        }
    }
}

/// The guess to play: the most preferred of those within the tolerance of the least cost.
///
/// In place of one guess it can keep a shortlist, for which a tie is a loss.
#[derive(Clone, Default)]
pub(super) struct Best {
    tolerance: u64,
    /// The cutoff of a shortlist.
    ceiling: Option<u64>,
    /// The length of a full shortlist, or 0.
    width: usize,
    /// The cheapest guesses in order, each with its cost and a digest of its partition.
    pub shortlist: Vec<(u64, u64, Code)>,
    /// The Pareto front of cost and preference, within the tolerance. It seldom has two members.
    contenders: Vec<(u64, Preference)>,
}

impl Best {
    pub fn reset(&mut self, tolerance: u64) {
        self.tolerance = tolerance;
        self.contenders.clear();
    }

    /// Starts a shortlist of `width` guesses that cost less than `cutoff`.
    pub fn reset_shortlist(&mut self, width: usize, cutoff: u64) {
        (self.width, self.ceiling) = (width, Some(cutoff));
        self.shortlist.clear();
    }

    #[inline]
    pub fn is_shortlist(&self) -> bool {
        self.width > 0
    }

    /// Adds a guess below the cutoff to the shortlist, unless one there has the same partition.
    pub fn shortlist(&mut self, cost: u64, digest: u64, guess: Code) {
        let list = &mut self.shortlist;
        if let Err(at) = list.binary_search_by_key(&(cost, digest), |held| (held.0, held.1)) {
            list.insert(at, (cost, digest, guess));
            list.truncate(self.width);
            if list.len() == self.width {
                self.ceiling = Some(list[self.width - 1].0);
            }
        }
    }

    /// A guess that costs this much or more cannot become the best.
    #[inline]
    pub fn cutoff(&self) -> u64 {
        let costs = self
            .contenders
            .iter()
            .map(|&(cost, _)| cost + self.tolerance + 1);
        costs.fold(self.ceiling.unwrap_or(u64::MAX), u64::min)
    }

    /// The cutoff for guesses that come no earlier than `preference` in the order of preference.
    /// It can be lower than [`cutoff`](Self::cutoff), since such guesses may lose a tie.
    #[inline]
    pub fn cutoff_after(&self, preference: Preference) -> u64 {
        self.contenders
            .iter()
            .fold(self.ceiling.unwrap_or(u64::MAX), |cutoff, &(cost, held)| {
                cutoff.min(if held <= preference {
                    cost
                } else {
                    cost + self.tolerance + 1
                })
            })
    }

    /// Whether this cost is below all so far.
    #[inline]
    pub fn is_beaten_by(&self, cost: u64) -> bool {
        self.contenders.iter().all(|&(held, _)| cost < held)
    }

    #[inline]
    pub fn offer(&mut self, cost: u64, preference: Preference) {
        if cost < self.cutoff_after(preference) {
            let tolerance = self.tolerance;
            self.contenders.retain(|&(held_cost, held)| {
                held_cost < cost || (held < preference && held_cost <= cost + tolerance)
            });
            self.contenders.push((cost, preference));
        }
    }

    pub fn merge(&mut self, other: &Self) {
        for &(cost, preference) in &other.contenders {
            self.offer(cost, preference);
        }
    }

    pub fn guess(&self) -> Option<Code> {
        self.contenders
            .iter()
            .map(|&(_, held)| held)
            .min()
            .map(|held| held.guess)
    }
}

/// The `top` guesses of the highest merit, in memory that does not grow with the number offered.
#[derive(Default)]
pub(super) struct TopGuesses {
    top: usize,
    held: Vec<Rated<()>>,
    /// A merit below this cannot reach the top.
    cutoff: f64,
    /// The length at which to prune `held` again.
    prune_at: usize,
}

impl TopGuesses {
    pub fn reset(&mut self, top: usize) {
        (self.top, self.cutoff, self.prune_at) = (top, f64::NEG_INFINITY, top.saturating_add(64));
        self.held.clear();
    }

    #[inline]
    pub fn offer(&mut self, merit: f64, preference: Preference) {
        if merit >= self.cutoff && self.top > 0 {
            self.held.push((merit, preference, ()));
            if self.held.len() >= self.prune_at {
                self.prune();
            }
        }
    }

    /// Drops each guess that `top` others are sure to outrank, by merit or by winning a tie.
    fn prune(&mut self) {
        sort(&mut self.held);
        self.cutoff = self.held[self.top - 1].0 - TOLERANCE;
        let mut preferred = BinaryHeap::with_capacity(self.top + 1);
        self.held.retain(|&(merit, preference, ())| {
            preferred.push(preference);
            merit >= self.cutoff
                && (preferred.len() <= self.top || preferred.pop() != Some(preference))
        });
        self.prune_at = 2 * self.held.len() + 64;
    }

    /// The guesses, best first.
    pub fn finish(&mut self) -> impl Iterator<Item = Code> {
        put_in_order(&mut self.held);
        self.held
            .iter()
            .take(self.top)
            .map(|(_, held, ())| held.guess)
    }
}

/// A guess's merit and preference, and whatever the caller keeps with them.
type Rated<T> = (f64, Preference, T);

/// Sorts by falling merit, and then by preference.
fn sort<T>(guesses: &mut [Rated<T>]) {
    guesses.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
}

/// As [`sort`], but merits within the tolerance of the best remaining one are raised to equal it.
pub(super) fn put_in_order<T>(guesses: &mut [Rated<T>]) {
    sort(guesses);
    let mut rest = guesses;
    while let Some(&(best, ..)) = rest.first() {
        let (equals, later) =
            rest.split_at_mut(rest.partition_point(|guess| guess.0 >= best - TOLERANCE));
        equals.iter_mut().for_each(|guess| guess.0 = best);
        sort(equals);
        rest = later;
    }
}

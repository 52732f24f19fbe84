//! The cost of one guess: its parts' bounds are raised, the cheapest means first, until their sum
//! reaches the cutoff.

use super::limits::Limits;
use super::search::{Effort, TRIES_OWN_SECRETS, Worker};
use crate::optimal::bounds::{Bound, Cost, NEVER};
use crate::optimal::budget::Stopped;

/// A set, grouped by the replies to one guess.
#[derive(Default)]
pub(super) struct Split {
    members: Vec<u32>,
    /// Without the winning part.
    parts: Vec<Part>,
}

#[derive(Clone, Copy)]
struct Part {
    start: u32,
    size: u32,
    bound: Bound,
}

impl Split {
    fn members(&self, part: Part) -> &[u32] {
        &self.members[part.start as usize..][..part.size as usize]
    }

    pub fn parts(&self) -> impl Iterator<Item = &[u32]> {
        self.parts.iter().map(|&part| self.members(part))
    }
}

impl Worker<'_> {
    /// Groups `set` by its replies to `guess`. Each part stays sorted.
    pub fn split(&mut self, set: &[u32], guess: u32) -> Result<Split, Stopped> {
        self.label(set, guess)?;
        let mut split = self.spare_splits.pop().unwrap_or_default();
        split.parts.clear();
        split.members.resize(set.len(), 0);
        (self.labels.iter()).for_each(|&label| self.sizes[label as usize] += 1);
        // A counter turns into the next free place of its part, marked by this bit.
        const PLACED: u32 = 1 << 31;
        let mut start = 0;
        for (&secret, &label) in set.iter().zip(&self.labels) {
            let place = &mut self.sizes[label as usize];
            if *place < PLACED {
                let (size, bound) = (std::mem::replace(place, PLACED + start), Bound::at_least(0));
                if secret != guess {
                    split.parts.push(Part { start, size, bound });
                }
                start += size;
            }
            split.members[(*place - PLACED) as usize] = secret;
            *place += 1;
        }
        (self.labels.iter()).for_each(|&label| self.sizes[label as usize] = 0);
        Ok(split)
    }

    /// A bound for the strategies that open with `guess`. With full effort it is as that of
    /// [`solve`](Self::solve).
    pub fn try_guess(
        &mut self,
        set: &[u32],
        guess: u32,
        limits: Limits<'_>,
        cutoff: Cost,
        effort: Effort,
    ) -> Result<Bound, Stopped> {
        let mut split = self.split(set, guess)?;
        let paid = limits.price(0) * self.search.game.weight(set);
        self.played.push(guess);
        let bound = self.add_up(&mut split, paid, limits.below(), cutoff, effort);
        self.played.pop();
        self.spare_splits.push(split);
        bound
    }

    /// Raises the bounds of the parts until their sum reaches `cutoff` or all are exact.
    fn add_up(
        &mut self,
        split: &mut Split,
        mut total: Cost,
        limits: Limits<'_>,
        cutoff: Cost,
        effort: Effort,
    ) -> Result<Bound, Stopped> {
        let (game, Split { members, parts }) = (self.search.game, split);
        let of = |part: &Part| &members[part.start as usize..][..part.size as usize];
        parts.retain_mut(|part| {
            part.bound = game.size_bound(of(part), limits);
            total = (total + part.bound.cost).min(NEVER);
            !part.bound.exact
        });
        // Gives a part its new bound, and returns from the function if that settles the guess.
        macro_rules! update {
            ($part:expr, $bound:expr) => {{
                let bound = $part.bound.and($bound);
                total += bound.cost - std::mem::replace(&mut $part.bound, bound).cost;
                if total >= cutoff {
                    return Ok(Bound::at_least(total));
                }
            }};
        }
        if total >= cutoff {
            return Ok(Bound::at_least(total));
        }
        parts.sort_unstable_by_key(|part| (part.size, part.start));
        for part in parts.iter_mut() {
            if part.size as usize <= TRIES_OWN_SECRETS {
                update!(part, self.own_guess(of(part), limits)?.0);
            }
        }
        // Where only the depth counts, the largest part is the likeliest to fail.
        let first_pass = if limits.is_free() {
            effort
        } else {
            effort.min(Effort::Shallow)
        };
        if effort > Effort::Static {
            for part in parts.iter_mut().rev() {
                let enough = (part.bound.cost + cutoff - total).min(NEVER);
                update!(
                    part,
                    self.raise(of(part), limits, part.bound, enough, first_pass)?
                );
            }
        }
        // The closer a bound comes to the true cost, the more work each further unit takes. So what
        // is missing is divided among the parts by weight. Small parts go first, and are asked for
        // more than their share.
        loop {
            parts.retain(|part| !part.bound.exact);
            if parts.is_empty() || effort < Effort::Full {
                return Ok(Bound {
                    cost: total,
                    exact: parts.is_empty(),
                });
            }
            let mut waiting: Cost = parts.iter().map(|part| game.weight(of(part))).sum();
            for part in parts.iter_mut() {
                let weight = game.weight(of(part));
                waiting -= weight;
                let share = (u128::from(cutoff - total) * u128::from(weight.max(1)))
                    .div_ceil(u128::from(weight.max(1) + waiting / 2));
                let target = (part.bound.cost + share as Cost).min(NEVER);
                update!(
                    part,
                    self.raise(of(part), limits, part.bound, target, effort)?
                );
            }
        }
    }
}

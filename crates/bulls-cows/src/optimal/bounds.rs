//! Costs, and the lower bounds that follow from the size of a set alone.
//!
//! The *cost* of a set of secrets is the least total number of guesses that finds them all. If at
//! most `M(d)` of its `n` secrets can be found within `d` guesses, it is at least `Σ (n − M(d))⁺`.
//!
//! The *spread* of a guess is its number of parts, with the winning part counted twice. Every
//! secret takes one guess, and all but a winner take a second. Only one secret of each other part
//! can do without a third. So a guess of spread `q` costs at least `3n − q`. No guess has more
//! spread on a subset than on the whole set, so the greatest spread at a node bounds all below it.

pub(super) type Cost = u64;

/// The cost of a set that no strategy solves in the guesses that are left. It is above any
/// weighted total, and a sum of one for each reply by counts does not overflow.
pub(super) const NEVER: Cost = 1 << 57;

/// What is known of a cost.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Bound {
    /// A lower bound.
    pub cost: Cost,
    /// Whether the bound is the cost itself.
    pub exact: bool,
}

impl Bound {
    pub fn exactly(cost: Cost) -> Self {
        Self {
            cost: cost.min(NEVER),
            exact: true,
        }
    }

    pub fn at_least(cost: Cost) -> Self {
        Self {
            cost: cost.min(NEVER),
            exact: cost >= NEVER,
        }
    }

    /// The stronger of two bounds on one cost.
    pub fn and(self, other: Self) -> Self {
        std::cmp::max_by_key(self, other, |bound| (bound.cost, bound.exact))
    }

    /// Whether a search with this `cutoff` is finished: the cost is known, or is not below it.
    pub fn settles(self, cutoff: Cost) -> bool {
        self.exact || self.cost >= cutoff
    }
}

/// What limits the strategies for a set, and for its subsets.
#[derive(Clone, Copy, Debug)]
pub(super) struct SearchLimits {
    /// How many guesses a game may still take.
    pub guesses: u32,
    /// No guess has a greater spread.
    pub spread: u32,
    /// How many replies there are, the winning one included.
    pub replies: u32,
}

impl SearchLimits {
    pub const UNLIMITED: u32 = u32::MAX;

    pub fn new(replies: usize, guesses: u32) -> Self {
        Self {
            guesses,
            spread: replies as u32 + 1,
            replies: replies as u32,
        }
    }

    /// Drops a limit that cannot bind: no sensible game takes more guesses than there are secrets.
    pub fn for_size(mut self, size: usize) -> Self {
        if self.guesses as usize >= size {
            self.guesses = Self::UNLIMITED;
        }
        self
    }

    /// The limits for the parts that a guess leaves.
    pub fn below(mut self) -> Self {
        if self.guesses != Self::UNLIMITED {
            self.guesses = self.guesses.saturating_sub(1);
        }
        self
    }

    pub fn with_spread(mut self, spread: u32) -> Self {
        self.spread = spread;
        self
    }

    /// `M(d + 1)` from `M(d)`, for `d` from 2.
    fn one_guess_more(self, found: u64) -> u64 {
        1 + u64::from(self.spread.min(self.replies - 1)) * found
    }

    /// The size of the largest set that can be solved within these limits; 255 means "255 or more".
    /// It is at least 1, so that a winning part always fits.
    pub fn capacity(self) -> u8 {
        let two = u64::from(self.spread.min(self.replies));
        match self.guesses {
            0..2 => 1,
            guesses @ 2..256 => {
                (2..guesses).fold(two, |found, _| self.one_guess_more(found).min(255)) as u8
            }
            _ => u8::MAX,
        }
    }

    /// A lower bound for any set of `size` secrets, at least one.
    #[inline]
    pub fn size_bound(self, size: usize) -> Bound {
        let size = size as u64;
        let (mut guesses, mut found) =
            (size.min(2) as u32, u64::from(self.spread.min(self.replies)));
        let mut cost = 2 * size - 1 + (size + 1).saturating_sub(self.spread.into());
        while found < size {
            found = self.one_guess_more(found);
            cost += size.saturating_sub(found);
            guesses += 1;
        }
        if guesses > self.guesses {
            return Bound::exactly(NEVER);
        }
        Bound {
            cost,
            exact: size <= 2,
        }
    }
}

/// About what a set of `size` secrets costs, in sixteenths of a guess. It only orders guesses.
pub(super) fn estimate(size: usize) -> u64 {
    let size = size as f64;
    let typical = size * (1.1 + 0.465 * size.max(1.0).ln());
    (16.0 * typical.max(2.0 * size - 1.0)) as u64
}

//! The prices of guesses, and the lower bounds that follow from the weights of a set alone.
//!
//! If at most `M` secrets can be found within `k` guesses, all but the heaviest `M` pay the price of
//! guess `k + 1`. Each such pair of a rank and a price is a *tier*, and a bound is a sum over tiers.
//! As in the parent module, the *spread* of a guess is its number of parts, with the winning part
//! counted twice, and the greatest spread at a node bounds all below it.

use crate::optimal::bounds::Cost;

/// What prices and limits the strategies for a set, and for its subsets.
#[derive(Clone, Copy, Debug)]
pub(super) struct Limits<'a> {
    /// What a unit of weight pays for each guess from here on. The last price repeats.
    pub prices: &'a [Cost],
    /// How many guesses a game may still take.
    pub guesses: u32,
    /// No guess has a greater spread.
    pub spread: u32,
    /// No guess has more replies than this beside the winning one.
    pub branches: u32,
}

impl Limits<'_> {
    pub const UNLIMITED: u32 = u32::MAX;

    /// The price of the guess that comes `later` guesses after the next.
    #[inline]
    pub fn price(self, later: usize) -> Cost {
        self.prices[later.min(self.prices.len() - 1)]
    }

    /// Whether every strategy within the depth costs nothing.
    #[inline]
    pub fn is_free(self) -> bool {
        self.prices == [0]
    }

    /// Drops a limit that cannot bind: no sensible game takes more guesses than there are secrets.
    #[inline]
    pub fn for_size(mut self, size: usize) -> Self {
        if self.guesses as usize >= size {
            self.guesses = Self::UNLIMITED;
        }
        self
    }

    /// The limits for the parts that a guess leaves.
    #[inline]
    pub fn below(mut self) -> Self {
        if self.guesses != Self::UNLIMITED {
            self.guesses = self.guesses.saturating_sub(1);
        }
        if self.prices.len() > 1 {
            self.prices = &self.prices[1..];
        }
        self
    }

    /// The most secrets that two guesses can find.
    #[inline]
    fn found_in_two(self) -> usize {
        self.spread.min(self.branches + 1) as usize
    }

    #[inline]
    fn one_guess_more(self, found: usize) -> usize {
        (found.saturating_mul(self.spread.min(self.branches) as usize)).saturating_add(1)
    }

    /// Whether a set of `size` secrets may have a strategy within the depth.
    #[inline]
    pub fn may_fit(self, size: usize) -> bool {
        if self.guesses as usize >= size || self.guesses < 2 {
            return self.guesses as usize >= size;
        }
        let (mut found, mut guesses) = (self.found_in_two(), 2);
        while found < size && guesses < self.guesses {
            (found, guesses) = (self.one_guess_more(found), guesses + 1);
        }
        found >= size
    }

    /// The rank from which secrets pay the third guess in full, and what the rank before it pays.
    ///
    /// A guess of full spread either wins, and has one part fewer, or does not, and then the
    /// heaviest secret pays for a second guess.
    #[inline]
    pub fn third_tier(self) -> (usize, Cost) {
        match self.spread > self.branches {
            true => (self.spread as usize - 1, 0),
            false => (self.spread as usize, self.price(1).min(self.price(2))),
        }
    }

    /// Calls `each` with the tiers that reach into a set of `size` secrets.
    #[inline]
    pub fn tiers(self, size: usize, mut each: impl FnMut(usize, Cost)) {
        each(0, self.price(0));
        each(1, self.price(1));
        let (third, before) = self.third_tier();
        if size < third {
            return;
        }
        each(third - 1, before);
        each(third, self.price(2) - before);
        let (mut found, mut later) = (self.one_guess_more(self.found_in_two()), 3);
        while found < size {
            each(found, self.price(later));
            (found, later) = (self.one_guess_more(found), later + 1);
        }
    }

    /// Writes the least that a unit of weight pays at each rank of a set of `size` secrets.
    pub fn prices_by_rank(self, size: usize, out: &mut Vec<Cost>) {
        out.clear();
        out.resize(size + 1, 0);
        self.tiers(size, |rank, price| out[rank] += price);
        let mut sum = 0;
        for price in out {
            sum += *price;
            *price = sum;
        }
    }
}

//! What a step earns.

use super::Bounds;

/// A reward or a cost: a whole number, a fraction, or 1 for `true`.
///
/// A function that gives one returns a `u64`, a pair `(numerator, denominator)` of them, or a
/// `bool`. Fractions are kept as they are, so exact figures stay exact.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Amount {
    /// In lowest terms, unless the denominator is 0, which the first figure to meet it refuses.
    pub(super) numerator: u64,
    pub(super) denominator: u64,
}

impl Amount {
    pub(super) const ZERO: Self = Self::whole(0);
    pub(super) const ONE: Self = Self::whole(1);

    const fn whole(numerator: u64) -> Self {
        Self {
            numerator,
            denominator: 1,
        }
    }

    pub(super) fn is_zero(self) -> bool {
        self.numerator == 0
    }

    pub(super) fn to_f64(self) -> f64 {
        self.numerator as f64 / self.denominator as f64
    }

    /// Meant as a term of [`Bounds::weighted`], which allows for the rounding of a whole number.
    #[inline]
    pub(super) fn term(self) -> Bounds {
        match self.denominator {
            1 => Bounds::exactly(self.numerator as f64),
            _ => Bounds::widened(self.to_f64(), self.to_f64(), 3),
        }
    }
}

impl From<u64> for Amount {
    fn from(number: u64) -> Self {
        Self::whole(number)
    }
}

impl From<bool> for Amount {
    fn from(counts: bool) -> Self {
        Self::whole(counts.into())
    }
}

impl From<(u64, u64)> for Amount {
    fn from((numerator, denominator): (u64, u64)) -> Self {
        let common = gcd(numerator, denominator).max(1);
        Self {
            numerator: numerator / common,
            denominator: denominator / common,
        }
    }
}

pub(super) fn gcd(mut a: u64, mut b: u64) -> u64 {
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a
}

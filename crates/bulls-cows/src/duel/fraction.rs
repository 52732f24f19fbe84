//! An exact chance.

use std::cmp::Ordering;
use std::fmt;

/// A fraction in lowest terms. It is shown as `3/8`, or as `0` or `1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[doc(alias("Ratio", "Rational"))]
pub struct Fraction {
    numerator: u64,
    denominator: u64,
}

impl Fraction {
    /// The score of an even duel.
    pub const HALF: Self = Self {
        numerator: 1,
        denominator: 2,
    };

    /// `denominator` is positive.
    pub(crate) fn new(numerator: u64, denominator: u64) -> Self {
        let (mut divisor, mut rest) = (denominator, numerator);
        while rest > 0 {
            (divisor, rest) = (rest, divisor % rest);
        }
        Self {
            numerator: numerator / divisor,
            denominator: denominator / divisor,
        }
    }

    /// The number above the line.
    pub fn numerator(self) -> u64 {
        self.numerator
    }

    /// The number below the line, at least 1.
    pub fn denominator(self) -> u64 {
        self.denominator
    }

    /// The nearest `f64`.
    pub fn to_f64(self) -> f64 {
        self.numerator as f64 / self.denominator as f64
    }
}

impl Ord for Fraction {
    fn cmp(&self, other: &Self) -> Ordering {
        let cross = |a: &Self, b: &Self| u128::from(a.numerator) * u128::from(b.denominator);
        cross(self, other).cmp(&cross(other, self))
    }
}

impl PartialOrd for Fraction {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Fraction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.denominator {
            1 => f.pad(&self.numerator.to_string()),
            below => f.pad(&format!("{}/{below}", self.numerator)),
        }
    }
}

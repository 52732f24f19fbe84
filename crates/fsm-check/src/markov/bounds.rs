//! An interval that is sure to hold a value, and the outward rounding that keeps it sure.

use std::fmt;

use super::Error;

/// Two floats between which the true value lies. They allow for every rounding on the way, and
/// for an iteration that was cut off.
///
/// An infinite value has both ends infinite. `Display` prints the digits on which the two ends
/// agree, or as many as the format asks for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub(super) lower: f64,
    pub(super) upper: f64,
}

/// Below this, a lower bound becomes 0 and an upper bound stays here, so nothing underflows.
pub(super) const TINY: f64 = 1e-280;

/// A lower bound stays below this, so that its product with a weight does not overflow.
const HUGE: f64 = 1e280;

impl Bounds {
    pub(super) const ZERO: Self = Self::exactly(0.0);
    pub(super) const ONE: Self = Self::exactly(1.0);
    pub(super) const INFINITE: Self = Self::exactly(f64::INFINITY);

    pub(super) const fn exactly(value: f64) -> Self {
        Self {
            lower: value,
            upper: value,
        }
    }

    /// Bounds from two results that were each computed from numbers of one sign, with at most
    /// `roundings` roundings on any path.
    ///
    /// Each rounding is off by at most half of `EPSILON`. Counting it whole covers the higher
    /// powers, and one more covers the products here.
    #[inline]
    pub(super) fn widened(lower: f64, upper: f64, roundings: usize) -> Self {
        let error = (roundings + 1) as f64 * f64::EPSILON;
        let lower = (lower * (1.0 - error)).min(HUGE);
        Self {
            lower: if lower < TINY { 0.0 } else { lower },
            upper: match upper == 0.0 {
                true => 0.0,
                false => (upper * (1.0 + error)).max(TINY),
            },
        }
    }

    /// The weighted sum of `terms`, divided by `total`.
    #[inline]
    pub(super) fn weighted(terms: impl Iterator<Item = (u64, Self)>, total: u64) -> Self {
        let (mut lower, mut upper, mut count) = (0.0, 0.0, 0);
        for (weight, term) in terms {
            lower += weight as f64 * term.lower;
            upper += weight as f64 * term.upper;
            count += 1;
        }
        // Two roundings for the term itself, two for its weight, two for the division.
        Self::widened(lower / total as f64, upper / total as f64, count + 6)
    }

    /// The sum, not rounded outward: it is meant as a term of [`weighted`](Self::weighted).
    #[inline]
    pub(super) fn plus(self, other: Self) -> Self {
        Self {
            lower: self.lower + other.lower,
            upper: self.upper + other.upper,
        }
    }

    pub(super) fn at_most_one(self) -> Self {
        Self {
            lower: self.lower.min(1.0),
            upper: self.upper.min(1.0),
        }
    }

    /// The square of the difference.
    pub(super) fn squared_distance(self, other: Self) -> Self {
        let near = (self.lower - other.upper).max(other.lower - self.upper);
        let far = (self.upper - other.lower).max(other.upper - self.lower);
        let far = if far > 0.0 {
            (far * far).max(TINY)
        } else {
            0.0
        };
        Self::widened(near.max(0.0) * near.max(0.0), far, 3)
    }

    /// Whether the ends differ by at most `precision` of `scale`, or are too small to tell.
    pub(super) fn is_within(self, precision: f64, scale: f64) -> bool {
        self.lower == self.upper || self.upper - self.lower <= (precision * scale).max(1e-250)
    }

    /// Passes the bounds on if they are [within](Self::is_within) the precision.
    pub(super) fn precise(self, precision: f64, scale: f64) -> Result<Self, Error> {
        let precise = self.is_within(precision, scale);
        precise
            .then_some(self)
            .ok_or(Error::Imprecise { bounds: self })
    }

    /// The true value is not less than this.
    pub fn lower(&self) -> f64 {
        self.lower
    }

    /// The true value is not greater than this.
    pub fn upper(&self) -> f64 {
        self.upper
    }

    /// The middle, which is the best single guess.
    pub fn value(&self) -> f64 {
        self.lower.midpoint(self.upper)
    }

    /// Whether `value` lies between the ends, or on one.
    pub fn contains(&self, value: f64) -> bool {
        (self.lower..=self.upper).contains(&value)
    }

    /// Bounds on the square root: a standard deviation from a variance.
    #[must_use]
    pub fn sqrt(&self) -> Self {
        match self.lower.is_finite() {
            true => Self::widened(self.lower.sqrt(), self.upper.sqrt(), 1),
            false => *self,
        }
    }
}

impl fmt::Display for Bounds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if f.precision().is_some() || self.lower == self.upper {
            return self.value().fmt(f);
        }
        let rounded = |value: f64, digits: usize| format!("{value:.digits$e}").parse::<f64>().ok();
        let agreed = (0..16).rev().find_map(|digits| {
            rounded(self.lower, digits).filter(|&low| Some(low) == rounded(self.upper, digits))
        });
        f.pad(&match agreed {
            Some(value) if (1e-5..1e16).contains(&value) => value.to_string(),
            Some(value) => format!("{value:e}"),
            None => format!("{:e} to {:e}", self.lower, self.upper),
        })
    }
}

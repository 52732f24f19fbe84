//! The ways to pick a guess.

use std::fmt;
use std::str::FromStr;

use crate::rules::{Error, Partition, excerpt};

/// Merits that differ by no more than this are equal.
pub(crate) const TOLERANCE: f64 = 1e-9;

/// How the next guess is picked.
///
/// With one or two candidates left, each strategy guesses the first. Among guesses of equal merit
/// it prefers a candidate, and then the first in order. Entropies within 10⁻⁹ bits of the best
/// are equal. For a measure of your own, see [`Solver::measure`](crate::Solver::measure).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Strategy {
    /// The most bits on average.
    #[default]
    Entropy,
    /// A method for a person. A *structure* is the candidates that share one set of symbols.
    ///
    /// On moves 1 and 2, and with at most ten candidates, this is `Entropy`. Otherwise it is the
    /// guess with the most bits among the members of the largest structures.
    Structural,
    /// The smallest largest part, after Knuth.
    #[doc(alias("Knuth", "WorstCase"))]
    Minimax,

    /// The fewest candidates left on average: the least sum of squared parts.
    #[doc(alias("Irving", "ExpectedSize"))]
    Expected,
    /// The most parts, after Kooi.
    #[doc(alias("Kooi", "MostParts"))]
    Parts,
    /// The first candidate.
    First,
}

impl Strategy {
    /// Every strategy.
    pub const ALL: &[Self] = &[
        Self::Entropy,
        Self::Structural,
        Self::Minimax,
        Self::Expected,
        Self::Parts,
        Self::First,
    ];

    /// The name in lower case, which [`FromStr`] reads.
    pub fn name(self) -> &'static str {
        match self {
            Self::Entropy => "entropy",
            Self::Structural => "structural",
            Self::Minimax => "minimax",
            Self::Expected => "expected",
            Self::Parts => "parts",
            Self::First => "first",
        }
    }

    /// What the strategy maximises.
    pub(crate) fn merit(self, partition: &Partition) -> f64 {
        match self {
            Self::Entropy | Self::Structural => partition.bits(),
            Self::Minimax => -(partition.largest() as f64),
            Self::Expected => -partition.squares(),
            Self::Parts => partition.part_count() as f64,
            Self::First => 0.0,
        }
    }

    /// Whether the strategy looks only at the largest structures, at this point of a game.
    pub(crate) fn aims_at_structures(self, guesses_made: usize, candidates: usize) -> bool {
        self == Self::Structural && guesses_made >= 2 && candidates > 10
    }
}

impl fmt::Display for Strategy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Strategy {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        (Self::ALL.iter().copied())
            .find(|strategy| strategy.name().eq_ignore_ascii_case(name.trim()))
            .ok_or_else(|| Error::UnknownStrategy {
                name: excerpt(name),
            })
    }
}

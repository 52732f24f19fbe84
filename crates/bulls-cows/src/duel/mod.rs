//! Duels: each side breaks the other's secret, and fewer guesses win.
//!
//! The strategy with the least total is not the best in a duel, where a win by one guess counts as
//! much as a win by three. [`Optimizer::against`] finds the best reply to a strategy, and
//! [`Optimizer::strongest`] a strategy that no reply beats.
//!
//! ```
//! use bulls_cows::duel::Duel;
//! use bulls_cows::optimal::Optimizer;
//! use bulls_cows::{Board, Candidates, Solver};
//!
//! let secrets = Candidates::all(&Board::builder().length(3).symbols(6).build()?);
//! let greedy = Solver::new().tree(&secrets)?;
//! assert_eq!(Duel::between(&greedy, &greedy)?.score().to_string(), "1/2");
//!
//! let reply = Optimizer::new().against(&greedy).search(&secrets)?;
//! let duel = Duel::between(reply.tree().unwrap(), &greedy)?;
//! assert!(duel.wins() >= duel.losses());
//! # Ok::<(), bulls_cows::Error>(())
//! ```
//!
//! [`Optimizer::against`]: crate::optimal::Optimizer::against
//! [`Optimizer::strongest`]: crate::optimal::Optimizer::strongest

mod fraction;

pub use fraction::Fraction;

use crate::rules::Error;
use crate::tree::Tree;

/// The exact chances of one strategy against another.
///
/// Both secrets are drawn evenly, whatever weights the words have. Clues count as guesses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Duel {
    /// Counts of pairs of secrets.
    wins: u64,
    draws: u64,
    losses: u64,
}

impl Duel {
    /// The chances of `first`. The two may follow different clues, as in a duel under way.
    ///
    /// # Errors
    ///
    /// [`Error::DifferentBoards`] unless the two play the same game.
    pub fn between(first: &Tree, second: &Tree) -> Result<Self, Error> {
        same_board(first.board(), second)?;
        Ok(Self::of(first.distribution(), second.distribution()))
    }

    /// From how many games each side wins in 1, 2, … guesses.
    pub(crate) fn of(first: &[u64], second: &[u64]) -> Self {
        let (mut wins, mut draws, mut losses) = (0, 0, 0);
        let (mut earlier, mut later) = (0, second.iter().sum::<u64>());
        for (guesses, &games) in first.iter().enumerate() {
            let same = second.get(guesses).copied().unwrap_or(0);
            later -= same;
            wins += games * later;
            draws += games * same;
            losses += games * earlier;
            earlier += same;
        }
        Self {
            wins,
            draws,
            losses,
        }
    }

    fn pairs(self) -> u64 {
        self.wins + self.draws + self.losses
    }

    /// Two for each pair of secrets that is lost, and one for each that is drawn.
    pub(crate) fn lost_halves(self) -> u64 {
        2 * self.losses + self.draws
    }

    /// The chance to need fewer guesses than the other side.
    pub fn wins(self) -> Fraction {
        Fraction::new(self.wins, self.pairs())
    }

    /// The chance to need as many.
    pub fn draws(self) -> Fraction {
        Fraction::new(self.draws, self.pairs())
    }

    /// The chance to need more.
    pub fn losses(self) -> Fraction {
        Fraction::new(self.losses, self.pairs())
    }

    /// The chance of a win, plus half that of a draw.
    pub fn score(self) -> Fraction {
        Fraction::new(2 * self.wins + self.draws, 2 * self.pairs())
    }
}

pub(crate) fn same_board(board: &crate::rules::Board, opponent: &Tree) -> Result<(), Error> {
    if board == opponent.board() {
        return Ok(());
    }
    Err(Error::DifferentBoards {
        first: board.to_string(),
        second: opponent.board().to_string(),
    })
}

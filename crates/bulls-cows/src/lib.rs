//! A code breaker for Bulls and Cows, Mastermind and Wordle, on any board of up to 2²⁴ codes and
//! on word lists in any script.
//!
//! A guess splits the possible secrets, the [`Candidates`], by the reply that each would give.
//! A [`Solver`] picks the guess whose [`Partition`] is best by some measure, for one move, for
//! one game, or for every secret at once.
//!
//! ```
//! use bulls_cows::{Board, Candidates, Solver};
//!
//! // Four different digits. We guessed 0123 and heard "no bulls, one cow".
//! let board = Board::bulls();
//! let candidates = Candidates::after(&board, [board.parse_clue("0123=01")?])?;
//! assert_eq!(candidates.len(), 1440);
//!
//! // Which guess tells the most?
//! let solver = Solver::new();
//! let best = solver.choose(&candidates)?;
//! assert_eq!(board.spell(best.guess()), "1456");
//! assert_eq!(format!("{:.3} bits", best.partition().bits()), "2.859 bits");
//!
//! // Play on against all 1440 secrets.
//! let tree = solver.tree(&candidates)?;
//! assert_eq!(tree.total(), 7989);
//! # Ok::<(), bulls_cows::Error>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Set the rules; read and write codes | [`Board`] |
//! | Play with words, weights, more guesses than secrets, or other replies | [`Words`], [`Replies`], [`BoardBuilder`] |
//! | Pick a guess, rank guesses, play a game or all games | [`Solver`], with a [`Strategy`] or [a measure of your own](Solver::measure) |
//! | Follow a game as an automaton | [`Breaker`] |
//! | Help in a real game, or let a person guess | [`game`] |
//! | Find the best strategy there is, with a proof | [`optimal`] |
//! | Score one strategy against another, or find the one that wins duels | [`duel`] |
//!
//! The scoring kernel is bit-sliced, and picks its vector instructions at run time ([`Backend`]).
//! Memory grows with the number of codes, never with its square.
//!
//! # Limits and errors
//!
//! A board has at most [10 places](Board::MAX_LENGTH), [36 symbols](Board::MAX_SYMBOLS) and
//! [2²⁴ codes](Board::MAX_CODES), and a list at most [2²¹ words](Words::MAX_WORDS) of
//! [15 letters](Words::MAX_LENGTH). One move can always be found, if need be from a
//! [`Sample`]. A whole [`Tree`] of millions of secrets takes too long, so give it a
//! [`time_limit`](Solver::time_limit). An error is bad input, unless it
//! [`is_limit`](Error::is_limit) or [`is_contradiction`](Error::is_contradiction).
//!
//! # Features
//!
//! | Feature | Adds |
//! |---|---|
//! | `parallel` | Threads, on rayon's current pool. Results do not depend on their number. |
//! | `json` | The module `file`: strategy files |
//! | `draw` | `Tree::diagram`, a picture of a strategy, and `Candidates::scene`, a game as a replay page |

#![forbid(unsafe_code)]
#![cfg_attr(docsrs, feature(doc_cfg))]

// Each folder uses only those before it, and imports them by their paths, never through the
// re-exports below: rules, kernel, symmetry, tree, duel, greedy, optimal, game.
pub mod duel;
pub mod game;
mod greedy;
mod kernel;
pub mod optimal;
mod rules;
mod symmetry;
mod tree;

pub use fsm_core::StopReason;
pub use greedy::{Choice, Progress, Sample, Solver, Strategy, Turn};
pub use kernel::Backend;
pub use rules::{
    Board, BoardBuilder, Breaker, Candidates, Clue, Code, Colour, Error, Learnt, Partition,
    Replies, Reply, Words,
};
#[cfg(feature = "json")]
#[doc(inline)]
pub use tree::file;
pub use tree::{Node, Tree};

//! Strategies with the least total number of guesses, and the proof that no other does better.
//!
//! ```
//! use bulls_cows::optimal::{Optimizer, Verdict};
//! use bulls_cows::{Board, Candidates};
//!
//! let secrets = Candidates::all(&Board::mastermind());
//! let best = Optimizer::new().search(&secrets)?;
//! assert_eq!(best.verdict(), Verdict::Optimal);
//! let tree = best.tree().unwrap();
//! assert_eq!((tree.total(), tree.worst()), (5625, 6));
//!
//! // Never needing a sixth guess costs one guess more, and nobody can do without the fifth.
//! let within = |guesses| Optimizer::new().max_guesses(guesses).search(&secrets);
//! assert_eq!(within(5)?.tree().unwrap().total(), 5626);
//! assert_eq!(within(4)?.verdict(), Verdict::Impossible);
//! # Ok::<(), bulls_cows::Error>(())
//! ```

// `run` builds a greedy tree, and `proof` improves it until it is optimal. For each node,
// `search` bounds the cost of a set, and `moves` chooses the guesses to try. Those two call each
// other, over the tables of `matrix` and `transposition`. Between the proof's time slices,
// `anytime` looks for better trees by a search that proves nothing. All that serves the classic
// boards; `lists` takes every other game, and duels.
mod anytime;
mod bounds;
mod budget;
mod job;
mod lists;
mod matrix;
mod moves;
mod optimizer;
mod outcome;
mod parallel;
mod proof;
mod run;
mod scan;
mod search;
#[cfg(test)]
mod tests;
mod transposition;

pub use optimizer::Optimizer;
pub use outcome::{Outcome, Progress, Verdict};

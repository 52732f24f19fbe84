//! Branch and bound for every game that has a list of words, and for duels on any board.
//!
//! The search of the parent module rests on what is particular to the classic boards: few replies,
//! equal chances, and one cost for every guess. Here a reply may be any of thousands, a secret has a
//! weight, hard mode narrows the guesses, and each depth has its own price:
//!
//! ```text
//! cost(set, depth) = price(depth) × weight(set) + min over guesses of Σ cost(part, depth + 1)
//! ```
//!
//! With a price of 1 throughout, that is the weighted total. A duel's prices are in `duel`. With a
//! price of 0 the search only asks whether some strategy fits the depth limit.

// `run` plays the greedy trees, and `proof` improves one until it is optimal. For each node `search`
// bounds the cost of a set, `moves` chooses the guesses to try by the kernels of `scan`, and `parts`
// bounds the cost of each. While a proof takes long, `rollouts` looks for better trees.
mod duel;
mod game;
mod hard;
mod limits;
mod matrix;
mod moves;
mod parts;
mod proof;
mod rollouts;
mod run;
mod scan;
mod search;
#[cfg(test)]
mod tests;

pub(super) use duel::{best_reply, strongest};
pub(super) use run::least_total;

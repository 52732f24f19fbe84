//! Games with people.
//!
//! An [`Assistant`] helps to break someone else's secret, and names the [`Conflict`] when their
//! replies cannot all be true. A [`Challenge`] keeps a secret for a person to break, and reviews
//! their moves. An [`Explanation`] describes a position as a person would think of it.
//!
//! ```
//! use bulls_cows::game::Assistant;
//! use bulls_cows::{Board, Candidates};
//!
//! let board = Board::bulls();
//! let mut assistant = Assistant::new(&Candidates::all(&board));
//! assistant.enter(board.parse_clue("0123=01")?)?;
//! assert_eq!(board.spell(assistant.suggest()?.guess()), "1456");
//!
//! // The other player slips: the secret cannot hold five digits.
//! assistant.enter(board.parse_clue("1456=00")?)?;
//! assistant.enter(board.parse_clue("0237=04")?)?;
//! let conflict = assistant.conflict().unwrap();
//! assert_eq!(conflict.members(), [0, 2]);
//!
//! let likeliest = conflict.corrections()[0];
//! assistant.correct(likeliest.index(), likeliest.reply())?;
//! assert!(assistant.conflict().is_none());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod assistant;
mod challenge;
mod conflict;

mod error;
mod explanation;
mod matcher;
#[cfg(feature = "draw")]
mod page;

pub use assistant::Assistant;
pub use challenge::{Challenge, Review};
pub use conflict::{Conflict, Correction};
pub use error::Error;
pub use explanation::{Explanation, Separator, Structure};

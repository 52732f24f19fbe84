//! The game itself: boards, codes, replies, and the secrets that fit some clues.

mod board;
mod breaker;
mod candidates;
mod code;
mod error;
mod notation;
mod partition;
mod scorer;

pub use board::{Board, BoardBuilder};
pub use breaker::{Breaker, Learnt};
pub use candidates::Candidates;
pub use code::{Clue, Code, Reply};
pub(crate) use code::{MAX_LENGTH, MAX_SYMBOLS};
pub use error::Error;
pub(crate) use notation::excerpt;
pub use partition::Partition;
pub(crate) use partition::weighted_log;

//! The game itself: boards, codes, replies, and the secrets that fit some clues.

mod board;
mod breaker;
mod builder;
mod candidates;
mod code;
mod error;
mod halves;
mod list;
mod notation;
mod odometer;
mod partition;
mod reply;
mod scorer;
mod scoring;
mod words;

pub use board::Board;
pub use breaker::{Breaker, Learnt};
pub use builder::BoardBuilder;
pub use candidates::Candidates;
pub use code::{Clue, Code};
pub(crate) use code::{MAX_LENGTH, MAX_SYMBOLS};
pub use error::Error;
#[allow(unused_imports, reason = "for the exact search")]
pub(crate) use list::{Features, Hint, List};
pub(crate) use notation::excerpt;
pub use partition::Partition;
pub(crate) use partition::{Part, weighted_log};
pub use reply::{Colour, Replies, Reply};
pub use words::Words;

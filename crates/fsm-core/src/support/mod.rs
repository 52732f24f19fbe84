//! What the crates of the workspace share among themselves. It is no part of the API.

mod control;
mod seed;
mod statistics;
mod wording;

pub use control::{Control, Meter, StopCondition};
pub use seed::mix;
pub use statistics::{Histogram, Moments};
pub use wording::{and_list, plural};

/// Drops the byte order mark that `std::fs::read_to_string` leaves in a caller's text.
pub fn without_bom(text: &str) -> &str {
    text.trim_start_matches('\u{feff}')
}

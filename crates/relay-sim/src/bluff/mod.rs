//! "Believe it or not": a relay machine that bluffs, after an article by D. Komsky.
//!
//! The machine draws red or green, unseen, and claims a colour. The human believes it, or doubts
//! it by opening a shutter. The machine is a netlist like any other. It holds no random
//! generator, and no code here knows its payoffs: they are read off its counters.
//!
//! ```
//! use relay_sim::bluff::{Human, Machine, Match};
//!
//! let machine = Machine::original();
//! let solution = machine.solve()?;
//! assert_eq!(solution.value().to_string(), "1/3");
//!
//! let score = Match::new(&machine).human(Human::doubting()).seed(1).play(2000)?;
//! assert!(score.machine() > score.human());
//! # Ok::<(), relay_sim::bluff::Error>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | work the buttons and watch the lamps | [`Table`] |
//! | tell the rounds and their points from the lamps | [`RoundTracker`] |
//! | play many rounds | [`Match`] |
//! | find the best strategies | [`Machine::solve`] |
//! | look for ways to cheat | [`Audit`] |
//! | learn what a steady hand gains | [`Machine::hand_timing`] |

mod audit;
mod contest;
mod fraction;
mod machine;
#[cfg(feature = "draw")]
mod page;
mod rounds;
mod solution;
mod table;
mod timing;

pub use audit::{Audit, AuditProgress, AuditReport, Exploit};
pub use contest::{Human, Match};
pub use fraction::Fraction;
pub use machine::{Error, Machine};
#[cfg(feature = "draw")]
pub use page::Film;
pub use rounds::RoundTracker;
pub use solution::Solution;
pub use table::{Answer, Button, Colour, Panel, Score, Table};
pub use timing::HandTiming;

/// The netlist of the machine as the article describes it.
pub const ORIGINAL: &str = include_str!("original.relay");

/// The netlist of the same game, wired so that cheating does not pay.
pub const HARDENED: &str = include_str!("hardened.relay");

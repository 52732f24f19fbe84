//! Probabilities and expected values, for the same automaton and environment that are proved.
//!
//! A question about the runs up to a goal starts with
//! [`Checker::until`](crate::Checker::until). It ends in one of three ways:
//!
//! | Call | For | Gives |
//! |---|---|---|
//! | [`chain`](Until::chain) | chance alone | the probability of the goal; the mean, variance and distribution of the time to it |
//! | [`decisions`](Until::decisions) | chance and free choice | least and greatest values, with the policy for each |
//! | [`simulate`](Until::simulate) | too many states to store | estimates, with confidence intervals |
//!
//! A question about runs that go on for ever starts with
//! [`Checker::long_run`](crate::Checker::long_run); see [`LongRun`].
//!
//! A float comes as [`Bounds`] that are sure to hold the true value. With the feature `exact`, the
//! same figures come as fractions.
//!
//! How many tosses does it take to see three heads in a row?
//!
//! ```
//! use fsm_check::Checker;
//! use fsm_core::{Automaton, Sink};
//!
//! struct Streak;
//!
//! impl Automaton for Streak {
//!     type State = u8;
//!     type Event<'e> = bool;
//!     type Output = ();
//!     type Rejection = ();
//!
//!     fn initial(&self, _: &mut impl Sink<()>) -> u8 { 0 }
//!
//!     fn step(&self, run: &mut u8, &heads: &bool, _: &mut impl Sink<()>) -> Result<(), ()> {
//!         *run = if heads { *run + 1 } else { 0 };
//!         Ok(())
//!     }
//! }
//!
//! let fair = Checker::with_weights(Streak, [(true, 1), (false, 1)]);
//! let chain = fair.until(|&run| run == 3).chain()?;
//! assert!(chain.is_almost_sure());
//! assert!(chain.expected_steps()?.contains(14.0));
//! assert_eq!(chain.distribution().quantile(0.5)?, Some(10));
//!
//! // An opponent who picks one of two coins before each toss.
//! let rigged = Checker::with_choices(Streak, |_, _, choices| {
//!     choices.lottery([(true, 1), (false, 1)]);
//!     choices.lottery([(true, 1), (false, 2)]);
//! });
//! let decisions = rigged.until(|&run| run == 3).decisions()?;
//! let (longest, _policy) = decisions.greatest().expected_steps()?;
//! assert!(longest.contains(39.0));
//! # Ok::<(), fsm_check::markov::Error>(())
//! ```

mod amount;
mod bounds;
mod budget;
mod build;
mod chain;
mod decisions;
mod distribution;
mod error;
#[cfg(feature = "exact")]
mod fraction;
mod long_run;
mod matrix;
mod mdp;
mod sample;
mod simulate;
mod solve;
mod until;

pub use amount::Amount;
pub use bounds::Bounds;
pub use chain::Chain;
pub use decisions::{Decisions, Extreme, Policy};
pub use distribution::Distribution;
pub use error::Error;
#[cfg(feature = "exact")]
pub use fraction::Fraction;
pub use long_run::LongRun;
pub use sample::{Estimate, Sample};
pub use until::Until;

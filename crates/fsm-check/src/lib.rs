//! Prove and measure the automaton that runs.
//!
//! A [`Checker`] takes any [`fsm_core::Automaton`], tries every event in every state that can be
//! reached, and answers with a proof or with a run that shows the fault.
//!
//! ```
//! use fsm_check::{Checker, Enumerate, Pack};
//! use fsm_core::{Automaton, Sink};
//!
//! #[derive(Clone, Debug, Default, PartialEq, Pack)]
//! struct Oven { open: bool, heating: bool }
//!
//! #[derive(Clone, Debug, PartialEq, Enumerate)]
//! enum Event { Open, Close, Start, Done }
//!
//! struct Microwave;
//!
//! impl Automaton for Microwave {
//!     type State = Oven;
//!     type Event<'e> = Event;
//!     type Output = ();
//!     type Rejection = ();
//!
//!     fn initial(&self, _: &mut impl Sink<()>) -> Oven { Oven::default() }
//!
//!     fn step(&self, oven: &mut Oven, event: &Event, _: &mut impl Sink<()>) -> Result<(), ()> {
//!         match event {
//!             Event::Open if !oven.open => oven.open = true, // The fault: it goes on heating.
//!             Event::Close if oven.open => oven.open = false,
//!             Event::Start if !oven.open => oven.heating = true,
//!             Event::Done if oven.heating => oven.heating = false,
//!             _ => return Err(()),
//!         }
//!         Ok(())
//!     }
//! }
//!
//! let checker = Checker::new(Microwave).weakly_fair(|event| *event == Event::Done);
//! checker.no_deadlock().assert_holds();
//! checker.leads_to(|oven| oven.heating, |oven| !oven.heating).assert_holds();
//!
//! let verdict = checker.always(|oven| !(oven.open && oven.heating));
//! assert_eq!(verdict.to_string(), "\
//! fails after 2 steps
//!   0  start  Oven { open: false, heating: false }
//!   1  Start  Oven { open: false, heating: true }
//!   2  Open   Oven { open: true, heating: true }");
//! ```
//!
//! | Question | Evidence |
//! |---|---|
//! | [`always`](Checker::always), [`no_deadlock`](Checker::no_deadlock) | a shortest run to the fault |
//! | [`every_step`](Checker::every_step), about outputs too; [`no_panic`](Checker::no_panic) | a shortest run to the step at fault |
//! | [`no_rejection`](Checker::no_rejection), for a forgotten row | a shortest run to the event that no row takes |
//! | [`reachable`](Checker::reachable) | a shortest run to the goal |
//! | [`eventually`](Checker::eventually), [`leads_to`](Checker::leads_to) | a fair lasso, or a run to a dead end |
//! | [`satisfies`](Checker::satisfies), for any formula of [temporal logic](ltl) | a shortest bad prefix, or a fair lasso |
//! | [`always_reachable`](Checker::always_reachable) | a shortest run to a state with no way to the goal |
//! | [`coverage`](Checker::coverage) | the states and rows that no run reaches |
//! | [`hunt`](Checker::hunt), where the states do not fit the memory | a shortened run to a fault; never a proof |
//! | probabilities, expected values and long-run figures | see [`markov`] |
//!
//! States are stored whole, so *holds* is a proof. A search that reaches a [`Limit`] says *not
//! decided*. For many interchangeable participants, declare a [`Symmetry`]. The package's example
//! `lift` goes from a planted fault to a proof and a mean wait.
//!
//! # Features
//!
//! | Feature | Adds |
//! |---|---|
//! | `parallel` | searches on all threads of rayon's current pool |
//! | `exact` | probabilities and expected values as exact fractions |
//! | `draw` | diagrams of a small state space or of a trace, and a trace as a replay page |

#![cfg_attr(docsrs, feature(doc_cfg))]

// Each module uses only those above it.
mod limits;

mod graph;

pub mod ltl;

mod model;

mod explore;

mod report;

mod properties;

mod hunt;

pub mod markov;

mod checker;

pub use checker::Checker;
pub use fsm_macros::{Enumerate, Pack};
pub use hunt::Hunt;
pub use limits::{Limit, Progress};
pub use ltl::Ltl;
pub use model::Checkable;
pub use model::environment::{Choices, Enumerate};
pub use model::pack::{Pack, StandIn};
pub use model::symmetry::Symmetry;
pub use properties::space::StateSpace;
pub use report::coverage::Coverage;
pub use report::trace::{Step, Trace};
pub use report::verdict::{Outcome, Verdict};

/// For the code that the derives write. It is no part of the API.
#[doc(hidden)]
pub mod __derive {
    pub use crate::model::environment::up_to;
    pub use crate::model::pack::{Comparison, Reader, VARIABLE, Writer, total_width};
}

/// For `fsm-system`. It is no part of the API.
#[doc(hidden)]
pub mod __system {
    pub use crate::model::inspector::{Inspection, Inspector, Narration};
    pub use crate::model::pack::{Reader, Writer, with_fresh_hashers};
    #[cfg(feature = "draw")]
    pub use crate::report::page::Account;

    /// The bits of `value`.
    pub fn to_words<T: crate::Pack>(value: &T) -> Vec<u64> {
        crate::model::pack::key(value)
    }

    /// The value with these bits.
    pub fn from_words<T: crate::Pack>(words: &[u64]) -> T {
        crate::model::pack::unpack(words)
    }
}

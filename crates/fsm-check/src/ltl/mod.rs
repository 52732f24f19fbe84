//! Linear temporal logic: what must be true of every fair run.
//!
//! An [`Ltl`] is a formula over named atoms. Giving each atom its meaning makes a [`Property`],
//! which [`Checker::satisfies`](crate::Checker::satisfies) proves or refutes.
//!
//! ```
//! use fsm_check::{Checker, Enumerate, Ltl, Pack};
//!
//! fsm_core::automaton! {
//!     struct Door;
//!     #[derive(Clone, Debug, PartialEq, Pack)]
//!     states State { Shut, Called, Open }
//!     #[derive(Clone, Debug, PartialEq, Enumerate)]
//!     events Event { Call, Tick }
//!     table {
//!         Shut | Called + Call => Called;
//!         Called        + Tick => Open;
//!         Open          + Tick => Shut;
//!     }
//! }
//!
//! let served = Ltl::parse("G (call -> F open)")?
//!     .step_atom("call", |_, event: &Event, _, _| *event == Event::Call)
//!     .atom("open", |state: &State| *state == State::Open);
//!
//! let checker = Checker::new(Door);
//! checker.satisfies(&served).assert_fails(); // Calls may come for ever, with no tick.
//! let checker = checker.weakly_fair(|event| *event == Event::Tick);
//! checker.satisfies(&served).assert_holds();
//! # Ok::<(), fsm_check::ltl::Error>(())
//! ```

pub(crate) mod buchi;
mod error;
pub(crate) mod formula;
pub(crate) mod monitor;
mod normal_form;
mod parse;
pub(crate) mod product;
pub(crate) mod property;
mod tableau;

pub use error::Error;
pub use formula::Ltl;
pub use property::Property;

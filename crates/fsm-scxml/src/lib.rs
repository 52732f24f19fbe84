//! SCXML, the W3C's format for statecharts, out and in.
//!
//! [`export`] writes any machine that has a [`View`](fsm_core::view::View). [`import`] turns a
//! document into the source of a Rust module with an `automaton!` in it, which needs only `fsm-core`.
//!
//! ```
//! use fsm_core::view::View;
//!
//! fsm_core::automaton! {
//!     struct Door;
//!     #[derive(Clone)]
//!     states State { Shut, Open }
//!     events Event { Pull, Push }
//!     table {
//!         Shut + Pull => Open;
//!         Open + Push => Shut;
//!     }
//! }
//!
//! let scxml = fsm_scxml::export(&Door.chart())?;
//! assert!(scxml.contains(r#"<transition event="Pull" target="Open"/>"#));
//!
//! let module = fsm_scxml::import(&scxml)?;
//! assert!(module.code().contains("Shut + Pull => Open;"));
//! assert!(module.notes().is_empty());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

mod condition;
mod delay;
mod export;
mod import;

pub use export::export;
pub use import::{ImportError, Module, Note, import};

const NAMESPACE: &str = "http://www.w3.org/2005/07/scxml";

//! Diagrams of automata, plots of their figures, and pages that replay their runs.
//! All is pure Rust: no Graphviz, no fonts.
//!
//! ```
//! use fsm_core::{Describe, automaton};
//! use fsm_draw::Diagram;
//!
//! automaton! {
//!     pub struct Door;
//!     #[derive(Clone)]
//!     pub states State { Shut, Open }
//!     pub events Event { Pull { force: u8 }, Push }
//!     table {
//!         Shut + Pull { force } [force > 3] => Open;
//!         Open + Push                       => Shut;
//!     }
//! }
//!
//! let diagram = Diagram::states(&Door::GRAPH);
//! assert!(diagram.svg()?.contains("Pull(force) [force &gt; 3]"));
//! assert!(diagram.dot().starts_with("digraph"));
//! assert!(diagram.mermaid().starts_with("stateDiagram-v2"));
//! # Ok::<(), fsm_draw::Error>(())
//! ```
//!
//! | To draw | Use |
//! |---|---|
//! | an automaton's transition graph | [`Diagram::states`], or [`Diagram::chart`] for one built at run time |
//! | its events, inputs and outputs | [`Diagram::interface`] |
//! | any other boxes and arrows | [`Diagram::new`] |
//! | lines and histograms | [`Plot`] |
//! | named bars | [`Bars`] |
//! | signals over time | [`Timing`] |
//! | a run, a journal or a counterexample, as a page that plays it | [`page`] |
//!
//! The crate has no features.
//!
//! # A diagram in your rustdoc
//!
//! Put `#[cfg_attr(doc, doc = include_str!("door.svg"))]` on the machine, after a blank doc line.
//! Then this test fails whenever the picture is stale, and `FSM_DRAW_UPDATE=1 cargo test` draws it again:
//!
//! ```text
//! #[test]
//! fn the_diagram_is_fresh() {
//!     fsm_draw::Diagram::states(&Door::GRAPH).assert_fresh("src/door.svg");
//! }
//! ```
//!
//! Only the test needs this crate, so it can be a dev-dependency.

#![forbid(unsafe_code)]

mod diagram;
mod error;
mod fresh;
pub mod page;
mod plot;
#[doc(hidden)]
pub mod support;
mod text;

pub use diagram::{Diagram, Direction, Edge, Node, NodeId};
pub use error::Error;
pub use fresh::assert_fresh;
pub use plot::{Bars, Plot, Timing};

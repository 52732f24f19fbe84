//! Proofs and exact figures, by `fsm-check` on the very automaton that runs.

mod figures;
mod proof;
mod search;

pub use figures::{Estimate, Figures};
pub use proof::{Counterexample, Proof};
pub use search::{Analysis, AnyAnalysis};

//! Temporal formulas.

mod examples;
mod model;
mod oracle;
mod random;
mod syntax;
mod tools;

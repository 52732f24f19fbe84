//! Answers questions from the graph of a search.

pub(crate) mod audit;
pub(crate) mod coverage;
pub(crate) mod each;
pub(crate) mod fairness;
pub(crate) mod labels;
pub(crate) mod liveness;
pub(crate) mod recovery;
pub(crate) mod safety;
pub(crate) mod space;
pub(crate) mod steps;
pub(crate) mod symmetry;
pub(crate) mod temporal;

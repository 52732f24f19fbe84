//! Algorithms on graphs whose nodes are numbers. Nothing here knows of automata or states.

pub(crate) mod edges;
pub(crate) mod fair_cycle;
pub(crate) mod fairness;
pub(crate) mod lasso;
pub(crate) mod node_set;
mod orbits;
pub(crate) mod scc;

//! A Boolean transition system and the engines that work on it. Nothing here knows of volts.

mod aig;
mod certificate;
mod constants;
mod pdr;
mod sat;
mod state_solver;
mod system;
mod walk;

pub(crate) use aig::{Aig, Lit, Node};
pub(crate) use certificate::Checker;
pub(crate) use constants::constants;
pub(crate) use pdr::{Outcome, Pdr};
pub(crate) use state_solver::{StateSolver, can_be_true};
pub(crate) use system::{Clause, Goal, System, Transition, Var, VarId};
pub(crate) use walk::{Action, Halt, Move, Terrain, Walk};

//! What a declaration means: its tree of states, its timers, and its rows cut into arms.

pub mod arms;
mod cover;
pub mod events;
pub mod resolve;
pub mod states;
pub mod table;
pub mod timers;

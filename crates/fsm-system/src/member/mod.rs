//! One member by itself: its id, its wiring and the values that it holds.

mod handle;
mod id;
mod io;
mod node;
mod value;

pub use handle::{Group, Member, Members, Monitor};
pub use id::Id;
pub use io::{Command, Io, Observation};
pub use node::{Input, Node, Refusal};
pub use value::Data;

pub(crate) use id::{bit, ones, with_names};
pub(crate) use value::{Value, hash_words};

/// The name of a timer or of an input.
pub type Name = std::borrow::Cow<'static, str>;

/// An automaton that can be a member of a system: its state is [`Data`], its events can be cloned,
/// and threads can share it. Every such automaton has this trait.
pub trait Machine:
    fsm_core::Automaton<State: Data, Event<'static>: Clone + Send + Sync> + Send + Sync + 'static
{
}

impl<A> Machine for A where
    A: fsm_core::Automaton<State: Data, Event<'static>: Clone + Send + Sync>
        + Send
        + Sync
        + 'static
{
}

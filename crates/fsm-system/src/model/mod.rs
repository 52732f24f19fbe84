//! What the wiring declared, with the members' types erased. It never changes.

mod behaviour;
mod channel;

pub use channel::Channel;

pub(crate) use behaviour::{Behaviour, Order, Reaction, Stimulus, Watcher};
pub(crate) use channel::{CERTAIN, Kind};

use std::sync::Arc;

use crate::member::Name;

/// The most members of a system, and the most monitors.
pub const MAX_MEMBERS: usize = 64;

/// The most timers that the wiring of one member declares.
pub(crate) const MAX_TIMERS: usize = 30;

/// A channel with no capacity that grows past this many messages is taken to grow for ever.
pub(crate) const MAX_BACKLOG: usize = 32;

/// What becomes of a message, or of a timeout, that its member rejects.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum OnReject {
    /// It is a fault, which fails every question with a trace.
    #[default]
    Fault,
    /// It is dropped.
    Drop,
    /// It waits until the member accepts it. In an ordered channel, so do all behind it. A direct
    /// call that is held keeps the caller's step from happening.
    Hold,
}

/// What the engine must know of a member, beside its behaviour.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Options {
    pub on_reject: OnReject,
    pub timers: Vec<Name>,
    /// The inputs and actions. An action is taken under fairness.
    pub locals: Vec<(Name, bool)>,
    pub can_crash: bool,
    /// Whether the wiring says anything of its restart.
    pub expects_crash: bool,
    pub stays_down: bool,
    pub daemon: bool,
}

/// Members and monitors are both *parts*, numbered together with the members first.
pub(crate) struct Model {
    /// Of the members.
    pub names: Arc<[String]>,
    pub monitor_names: Vec<String>,
    /// Of the parts.
    pub behaviours: Vec<Box<dyn Behaviour>>,
    pub options: Vec<Options>,
    /// By receiver, then sender.
    pub channels: Vec<Channel>,
    pub crashes: u32,
    pub partitions: u32,
    pub slow_timers: bool,
    /// The sets of two or more interchangeable members.
    pub symmetric: Vec<Vec<usize>>,
}

impl Model {
    #[inline]
    pub fn members(&self) -> usize {
        self.options.len()
    }

    #[inline]
    pub fn parts(&self) -> usize {
        self.behaviours.len()
    }

    #[inline]
    pub fn channel(&self, from: usize, to: usize) -> &Channel {
        &self.channels[to * self.members() + from]
    }

    /// Whether some member holds back direct calls.
    pub fn holds_calls(&self) -> bool {
        let mut inward = self.channels.chunks(self.members()).zip(&self.options);
        inward.any(|(channels, options)| {
            options.on_reject == OnReject::Hold && channels.iter().any(|c| c.kind == Kind::Direct)
        })
    }

    pub fn name(&self, part: usize) -> &str {
        match part.checked_sub(self.members()) {
            Some(monitor) => &self.monitor_names[monitor],
            None => &self.names[part],
        }
    }

    /// The renaming that makes `a` and `b` trade places.
    pub fn transposition(&self, a: usize, b: usize) -> Vec<u8> {
        let mut to: Vec<u8> = (0..self.members() as u8).collect();
        to.swap(a, b);
        to
    }
}

//! What can go wrong in a real run.

use std::{fmt, io};

use crate::member::{Id, Name};
use crate::model::Channel;

/// Why a network or a member cannot start. Members are given by their names.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the names of the fields say all")]
pub enum StartError {
    /// A timer of the member's wiring was given no duration.
    #[error("the timer {timer:?} of {member} has no duration")]
    #[non_exhaustive]
    NoDuration { member: String, timer: Name },
    /// A duration was given for a timer or an action that no member has.
    #[error("no member has {kind} named {name:?}")]
    #[non_exhaustive]
    UnknownName { kind: &'static str, name: Name },
    /// The shortest duration of a timer is longer than its longest.
    #[error("the durations of the timer {timer:?} end before they start")]
    #[non_exhaustive]
    EmptyRange { timer: Name },
    /// The chance of loss is no probability.
    #[error("the chance of loss must be from 0 to 1, and is {0}")]
    Probability(f64),
    /// The proof took more for granted than the network gives.
    #[error(
        "the wiring's channel from {from} to {to} is `{channel}`, but {reality}; \
         prove the system with such a channel, or call `trust_network`"
    )]
    #[non_exhaustive]
    ChannelTooGood {
        from: String,
        to: String,
        channel: Box<Channel>,
        reality: &'static str,
    },
    /// A member has no address, several, or one to which nothing can be sent.
    #[error("{member} {problem}")]
    #[non_exhaustive]
    Address { member: String, problem: String },
    /// The member runs already.
    #[error("{member} runs already")]
    #[non_exhaustive]
    AlreadyRunning { member: String },
    /// The member has run on this network, and was to start afresh, which no proof has in it.
    #[error(
        "{member} has run before, and a fresh start would forget its state; \
         give each of its starts the same journal, with `start_with_journal`"
    )]
    #[non_exhaustive]
    FreshRestart { member: String },
    /// The member has run before, and the wiring says that its crash is final.
    #[error("{member} has run before, and its wiring has `never_restart`")]
    #[non_exhaustive]
    NeverRestarts { member: String },
    /// The run in the journal does not fit the member.
    #[cfg(feature = "journal")]
    #[error(transparent)]
    Journal(#[from] fsm_run::JournalError),
    /// The operating system refused a thread, or an option of the socket.
    #[error("cannot start: {0}")]
    Io(#[from] io::Error),
}

/// Why a member did not take an input.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum InputError {
    /// Its wiring declares no input or action of this name.
    #[error("the member has no input named {0:?}")]
    Unknown(String),
    /// It has no row for the input in its current state.
    #[error("the member rejects the input")]
    Rejected,
    /// It has ended, or was stopped.
    #[error("the member has stopped")]
    Stopped,
}

/// What would have failed a proof, or a message that cannot be sent. The message or timeout is
/// dropped, and the run goes on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub(super) member: Id,
    pub(super) text: String,
}

impl Fault {
    /// The member at which it happened.
    pub fn member(&self) -> Id {
        self.member
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl std::error::Error for Fault {}

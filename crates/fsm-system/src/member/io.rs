//! What a member's outputs mean.

use std::fmt;

use fsm_core::Automaton;

use super::{Data, Id, Monitor, Name, Value};

/// What a member asks of its surroundings: the output of a [`Node`](crate::Node).
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub enum Command<M> {
    /// Send a message.
    Send {
        /// The receiver.
        to: Id,
        /// The message.
        message: M,
    },
    /// Start the timer with this name, anew if it runs.
    SetTimer(Name),
    /// Stop the timer with this name, if it runs.
    CancelTimer(Name),
    /// Tell a monitor.
    Observe(Observation),
    /// The wiring asked for what cannot be done, as the text says. To the checker it is a fault.
    Mistake(String),
}

/// What a member told a [`Monitor`]: the output of a [`System`](crate::System).
#[derive(Clone)]
pub struct Observation {
    pub(crate) member: Id,
    pub(crate) monitor: usize,
    pub(crate) value: Value,
}

impl Observation {
    /// The member that made it.
    pub fn member(&self) -> Id {
        self.member
    }

    /// The monitor's place among the monitors, in the order in which they were added.
    pub fn monitor(&self) -> usize {
        self.monitor
    }

    /// The value, if it was told to `monitor`.
    pub fn get<A>(&self, monitor: Monitor<A>) -> Option<&A::Event<'static>>
    where
        A: Automaton<Event<'static>: Data>,
    {
        self.value
            .try_get()
            .filter(|_| monitor.index == self.monitor)
    }

    /// The value, for showing.
    pub fn value(&self) -> &dyn fmt::Debug {
        &self.value
    }
}

impl PartialEq for Observation {
    fn eq(&self, other: &Self) -> bool {
        (self.member, self.monitor, &self.value) == (other.member, other.monitor, &other.value)
    }
}

impl fmt::Debug for Observation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} observes {:?}", self.member, self.value)
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for Observation {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        use serde::ser::SerializeStruct;
        let mut fields = serializer.serialize_struct("Observation", 3)?;
        fields.serialize_field("member", &self.member)?;
        fields.serialize_field("monitor", &self.monitor)?;
        fields.serialize_field("value", &format_args!("{:?}", self.value))?;
        fields.end()
    }
}

/// What [`Wiring::route`](crate::Wiring::route) can do with an output. `M` is the type of messages.
pub struct Io<'i, M> {
    pub(super) me: Id,
    pub(super) sender: Option<Id>,
    pub(super) timers: &'i [Name],
    pub(super) emit: &'i mut dyn FnMut(Command<M>),
}

impl<M> Io<'_, M> {
    /// The member whose output it is.
    pub fn me(&self) -> Id {
        self.me
    }

    /// Sends `message` to a member, given by its handle or its id. A member may send to itself.
    pub fn send(&mut self, to: impl Into<Id>, message: M) {
        let to = to.into();
        (self.emit)(Command::Send { to, message });
    }

    /// Sends `message` to each of `members` but the sender itself.
    pub fn broadcast(&mut self, members: impl IntoIterator<Item: Into<Id>>, message: M)
    where
        M: Clone,
    {
        for to in members.into_iter().map(Into::into) {
            if to != self.me {
                self.send(to, message.clone());
            }
        }
    }

    /// Sends `message` to the sender of the message that caused this step. It is a fault if no
    /// message did.
    pub fn reply(&mut self, message: M) {
        match self.sender {
            Some(sender) => self.send(sender, message),
            None => self.mistake("replies, but no message caused the step".into()),
        }
    }

    /// Starts a timer that [`Wiring::timer`](crate::Wiring::timer) declared. It fires once.
    pub fn set_timer(&mut self, name: &str) {
        self.timer(name, Command::SetTimer);
    }

    /// Stops a timer, if it runs.
    pub fn cancel_timer(&mut self, name: &str) {
        self.timer(name, Command::CancelTimer);
    }

    /// Gives `value` to `monitor` as an event, within the same step.
    pub fn observe<A>(&mut self, monitor: Monitor<A>, value: A::Event<'static>)
    where
        A: Automaton<Event<'static>: Data>,
    {
        (self.emit)(Command::Observe(Observation {
            member: self.me,
            monitor: monitor.index,
            value: Value::new(value),
        }));
    }

    fn timer(&mut self, name: &str, command: fn(Name) -> Command<M>) {
        match self.timers.iter().find(|declared| *declared == name) {
            Some(declared) => (self.emit)(command(declared.clone())),
            None => self.mistake(format!(
                "uses the timer {name:?}, but its wiring declares {:?}",
                self.timers
            )),
        }
    }

    fn mistake(&mut self, text: String) {
        (self.emit)(Command::Mistake(text));
    }
}

impl<M> fmt::Debug for Io<'_, M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Io").field("me", &self.me)).finish_non_exhaustive()
    }
}

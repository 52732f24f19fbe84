//! What can happen to a system.

use crate::engine::{Engine, Move, Passage, Trigger, sender};
use crate::member::{Data, Id, Name, bit, ones};

/// One step of a [`System`](crate::System), whose messages are of type `M`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
#[expect(missing_docs, reason = "the names of the fields say all")]
pub enum Event<M> {
    /// A message arrives. It leaves its channel, unless that is a replaying one.
    Deliver { from: Id, to: Id, message: M },
    /// A message arrives, and a copy stays in its place.
    Duplicate { from: Id, to: Id, message: M },
    /// A message is lost: by its channel, at a member that is down, or across a partition.
    Lose { from: Id, to: Id, message: M },
    /// A timer of the wiring fires.
    Timeout { member: Id, timer: Name },
    /// A timer of the member's own automaton expires, as for a row with `after`.
    Expiry { member: Id, timer: usize },
    /// An input or an action of a member happens.
    Local { member: Id, name: Name },
    /// A member goes down.
    Crash { member: Id },
    /// A member comes back.
    Restart { member: Id },
    /// These members, at most half of all, are cut off from the others.
    Partition { side: Vec<Id> },
    /// The partition ends.
    Heal,
}

impl<M> Event<M> {
    /// The member that it happens to: for a message, the receiver. A partition has none.
    pub fn member(&self) -> Option<Id> {
        match *self {
            Self::Deliver { to, .. } | Self::Duplicate { to, .. } | Self::Lose { to, .. } => {
                Some(to)
            }
            Self::Timeout { member, .. }
            | Self::Expiry { member, .. }
            | Self::Local { member, .. }
            | Self::Crash { member }
            | Self::Restart { member } => Some(member),
            Self::Partition { .. } | Self::Heal => None,
        }
    }

    /// The sender, the receiver and the message, if it is about a message.
    pub fn message(&self) -> Option<(Id, Id, &M)> {
        match self {
            Self::Deliver { from, to, message }
            | Self::Duplicate { from, to, message }
            | Self::Lose { from, to, message } => Some((*from, *to, message)),
            _ => None,
        }
    }
}

impl<M: Data> Event<M> {
    #[inline]
    pub(crate) fn from_move(engine: &Engine, chosen: Move) -> Self {
        match chosen {
            Move::Packet(packet, passage) => {
                let packet = engine.packet(packet);
                let (from, to) = (Id(packet.from as u8), Id(packet.to as u8));
                let message = packet.value.get::<M>().clone();
                match passage {
                    Passage::Deliver => Self::Deliver { from, to, message },
                    Passage::Duplicate => Self::Duplicate { from, to, message },
                    Passage::Lose => Self::Lose { from, to, message },
                }
            }
            Move::Member(index, trigger) => {
                let (member, options) = (Id(index as u8), &engine.model.options[index]);
                match trigger {
                    Trigger::Timeout(timer) => {
                        let timer = options.timers[timer as usize].clone();
                        Self::Timeout { member, timer }
                    }
                    Trigger::Expiry(timer) => {
                        let timer = timer as usize;
                        Self::Expiry { member, timer }
                    }
                    Trigger::Local(local) => {
                        let name = options.locals[local as usize].0.clone();
                        Self::Local { member, name }
                    }
                    Trigger::Crash => Self::Crash { member },
                    Trigger::Restart => Self::Restart { member },
                    Trigger::Packet(packet) => {
                        Self::from_move(engine, Move::Packet(packet, Passage::Deliver))
                    }
                }
            }
            Move::Partition(side) => Self::Partition {
                side: ones(side).map(|member| Id(member as u8)).collect(),
            },
            Move::Heal => Self::Heal,
        }
    }

    /// The move, unless the event names what is not there.
    #[inline]
    pub(crate) fn to_move(&self, engine: &Engine, numbers: &[u32]) -> Option<Move> {
        let find = |from: &Id, to: &Id, message: &M, passage| {
            engine.model.options.get(to.index())?;
            let is_it = |&&packet: &&u32| {
                sender(packet) == from.index() && engine.packet(packet).value.get::<M>() == message
            };
            let packet = engine.in_flight(numbers, to.index()).iter().find(is_it)?;
            Some(Move::Packet(*packet, passage))
        };
        match self {
            Self::Deliver { from, to, message } => find(from, to, message, Passage::Deliver),
            Self::Duplicate { from, to, message } => find(from, to, message, Passage::Duplicate),
            Self::Lose { from, to, message } => find(from, to, message, Passage::Lose),
            Self::Partition { side } => {
                let is_member = |id: &Id| id.index() < engine.layout.members;
                let set = || side.iter().fold(0, |set, id| set | bit(id.index()));
                side.iter().all(is_member).then(|| Move::Partition(set()))
            }
            Self::Heal => Some(Move::Heal),
            _ => Some(Move::Member(self.member()?.index(), self.trigger(engine)?)),
        }
    }

    /// What makes the member step, unless that is a message.
    pub(crate) fn trigger(&self, engine: &Engine) -> Option<Trigger> {
        let options = engine.model.options.get(self.member()?.index())?;
        Some(match self {
            Self::Timeout { timer, .. } => {
                Trigger::Timeout(options.timers.iter().position(|own| own == timer)? as u32)
            }
            Self::Expiry { timer, .. } => Trigger::Expiry(u32::try_from(*timer).ok()?),
            Self::Local { name, .. } => {
                Trigger::Local(options.locals.iter().position(|own| own.0 == *name)? as u32)
            }
            Self::Crash { .. } => Trigger::Crash,
            Self::Restart { .. } => Trigger::Restart,
            _ => return None,
        })
    }
}

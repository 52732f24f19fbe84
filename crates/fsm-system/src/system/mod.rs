//! The system as one automaton, with typed states and events over the engine's numbers.

mod event;
#[cfg(feature = "json")]
mod journal;
mod record;
mod text;
mod world;

pub use event::Event;
pub use record::{Effect, Record};
pub use world::World;

pub(crate) use record::input;
#[cfg(feature = "draw")]
pub(crate) use text::changes;
pub(crate) use text::narrate;
#[cfg(feature = "run")]
pub(crate) use text::object;
pub(crate) use world::Reads;

use std::any::Any;
use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use fsm_check::{Choices, Trace};
use fsm_core::support::mix;
use fsm_core::{Automaton, Sink};

use crate::engine::{Engine, Fact, Journal, Move};
use crate::member::{Data, Id, Machine, Member, Node, Observation, with_names};
use crate::model::Channel;

/// Members joined by channels, as one automaton. [`Wiring::build`](crate::Wiring::build) makes it.
///
/// Its state is a [`World`], its events are [`Event`]s, and its outputs are what members observe.
/// `M` is the type of its messages. Ask questions through [`checker`](Self::checker).
///
/// A system remembers each state and step of a member that it has met, and its clones share that
/// memory. To run a member for long, use its [`node`](Self::node), which remembers nothing.
pub struct System<M> {
    pub(crate) engine: Arc<Engine>,
    messages: PhantomData<fn() -> M>,
}

/// The rejection of an [`Event`] that cannot happen in a [`World`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the event cannot happen in this state of the system")]
#[non_exhaustive]
pub struct Impossible;

impl<M: Data> System<M> {
    pub(crate) fn new(engine: Arc<Engine>) -> Self {
        let messages = PhantomData;
        Self { engine, messages }
    }

    /// The ids of all members, in order.
    pub fn ids(&self) -> impl ExactSizeIterator<Item = Id> + Clone + use<M> {
        (0..self.engine.layout.members as u8).map(Id)
    }

    /// The name of a member.
    ///
    /// # Panics
    ///
    /// If there is no such member.
    pub fn name(&self, member: impl Into<Id>) -> &str {
        &self.engine.model.names[member.into().index()]
    }

    /// The names of the monitors, in order.
    pub fn monitor_names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.engine.model.monitor_names.iter().map(String::as_str)
    }

    /// The channel from one member to another.
    ///
    /// # Panics
    ///
    /// If there is no such member.
    pub fn channel(&self, from: impl Into<Id>, to: impl Into<Id>) -> Channel {
        let (from, to, members) = (from.into(), to.into(), self.engine.layout.members);
        assert!(from.max(to).index() < members, "there is no such member");
        *self.engine.model.channel(from.index(), to.index())
    }

    /// One member with its wiring, to run by itself.
    ///
    /// # Panics
    ///
    /// If the handle is of another system.
    pub fn node<A: Machine>(&self, member: Member<A>) -> Node<A, M> {
        let behaviour = self.engine.model.behaviours.get(member.index);
        let node = behaviour.and_then(|node| (&**node as &dyn Any).downcast_ref::<Node<A, M>>());
        node.expect("the member is of another system").clone()
    }

    /// The `Debug` text of `value`, with each [`Id`] in it shown as the member's name.
    pub fn show(&self, value: &dyn fmt::Debug) -> String {
        with_names(&self.engine.model.names, || format!("{value:?}"))
    }

    /// The events that can happen in `world`.
    pub fn events(&self, world: &World<M>) -> Vec<Event<M>> {
        let (engine, mut events) = (&self.engine, Vec::new());
        if Arc::ptr_eq(engine, &world.engine) {
            engine.moves(&world.numbers, |chosen, _| {
                if engine.goes_through(&world.numbers, chosen) {
                    events.push(Event::from_move(engine, chosen));
                }
            });
        }
        events
    }

    /// Offers the events of `world` to a checker, with the odds of the channels.
    /// [`checker`](Self::checker) does this by itself.
    pub fn offer(&self, world: &World<M>, choices: &mut Choices<Event<M>>) {
        let (mut drawn, mut lottery) = (0, Vec::new());
        self.engine.moves(&world.numbers, |chosen, weight| {
            if !self.engine.goes_through(&world.numbers, chosen) {
                return;
            }
            let event = Event::from_move(&self.engine, chosen);
            let ticket = match chosen {
                Move::Packet(packet, _) => weight.map(|weight| (packet, weight)),
                _ => None,
            };
            if !lottery.is_empty() && ticket.is_none_or(|(packet, _)| packet != drawn) {
                draw(&mut lottery, choices);
            }
            match ticket {
                Some((packet, weight)) => {
                    drawn = packet;
                    lottery.push((event, weight));
                }
                None => choices.event(event),
            }
        });
        if !lottery.is_empty() {
            draw(&mut lottery, choices);
        }
    }

    /// The record of the start: what the members send and set as they begin.
    pub fn start(&self) -> Record<M> {
        let mut journal = Journal::full();
        let world = World::new(self.engine.clone(), self.engine.start(&mut journal));
        Record::new(None, world, journal)
    }

    /// Takes a step from `world`, and tells all that happened in it.
    ///
    /// # Errors
    ///
    /// If the event cannot happen there.
    pub fn record(&self, world: &World<M>, event: &Event<M>) -> Result<Record<M>, Impossible> {
        let (mut after, mut journal) = (world.clone(), Journal::full());
        self.apply(&mut after, event, &mut journal)?;
        Ok(Record::new(Some((world, event)), after, journal))
    }

    /// The records of a trace: one for its start, and one for each step.
    ///
    /// # Panics
    ///
    /// If the trace is of another system.
    pub fn records(&self, trace: &Trace<World<M>, Event<M>>) -> Vec<Record<M>> {
        self.follow(trace.start(), trace.events())
    }

    fn follow<'e>(
        &self,
        first: &World<M>,
        events: impl Iterator<Item = &'e Event<M>>,
    ) -> Vec<Record<M>> {
        let start = Some(self.start()).filter(|start| start.world() == first);
        let resumed = || Record::new(None, first.clone(), Journal::full());
        let mut records = vec![start.unwrap_or_else(resumed)];
        for event in events {
            let record = self.record(records[records.len() - 1].world(), event);
            records.push(record.expect("the trace is of another system"));
        }
        records
    }

    /// A run in which each step is picked at random, with the odds of the channels. It starts with
    /// the record of the start, and ends where no event can happen; `take` as much as you want.
    pub fn random_run(&self, seed: u64) -> impl Iterator<Item = Record<M>> + use<M> {
        let (system, mut draws) = (self.clone(), 0u64);
        std::iter::successors(Some(self.start()), move |last| {
            let (engine, world) = (&system.engine, last.world());
            // The weights of a lottery add up to what one free choice has.
            let (mut total, mut tickets) = (0, Vec::new());
            engine.moves(&world.numbers, |chosen, weight| {
                if engine.goes_through(&world.numbers, chosen) {
                    total += weight.unwrap_or(crate::model::CERTAIN);
                    tickets.push((total, chosen));
                }
            });
            draws += 1;
            let drawn = (u128::from(mix(mix(seed).wrapping_add(draws))) * u128::from(total)) >> 64;
            let &(_, chosen) = tickets.iter().find(|&&(end, _)| drawn < end.into())?;
            system.record(world, &Event::from_move(engine, chosen)).ok()
        })
    }

    #[inline]
    pub(crate) fn apply(
        &self,
        world: &mut World<M>,
        event: &Event<M>,
        journal: &mut Journal,
    ) -> Result<(), Impossible> {
        let engine = &self.engine;
        if !Arc::ptr_eq(engine, &world.engine) {
            return Err(Impossible);
        }
        let chosen = event.to_move(engine, &world.numbers).ok_or(Impossible)?;
        let is_possible = engine.apply(&mut world.numbers, chosen, journal);
        is_possible.then_some(()).ok_or(Impossible)
    }

    #[inline]
    fn emit(&self, journal: Journal, out: &mut impl Sink<Observation>) {
        for fact in journal.facts {
            if let Fact::Observed(packet) = fact {
                out.emit(record::observation(&self.engine, packet));
            }
        }
    }
}

/// Offers a lottery, with its weights in lowest terms so that exact results stay short.
fn draw<E>(lottery: &mut Vec<(E, u64)>, choices: &mut Choices<E>) {
    fn gcd(a: u64, b: u64) -> u64 {
        if b == 0 { a } else { gcd(b, a % b) }
    }
    let common = lottery.iter().map(|ticket| ticket.1).fold(0, gcd);
    choices.lottery((lottery.drain(..)).map(|(event, weight)| (event, weight / common)));
}

impl<M: Data> Automaton for System<M> {
    type State = World<M>;
    type Event<'e> = Event<M>;
    type Output = Observation;
    type Rejection = Impossible;

    fn initial(&self, out: &mut impl Sink<Observation>) -> World<M> {
        let mut journal = Journal::brief();
        let numbers = self.engine.start(&mut journal);
        self.emit(journal, out);
        World::new(self.engine.clone(), numbers)
    }

    #[inline]
    fn step(
        &self,
        world: &mut World<M>,
        event: &Event<M>,
        out: &mut impl Sink<Observation>,
    ) -> Result<(), Impossible> {
        let mut journal = Journal::brief();
        self.apply(world, event, &mut journal)?;
        self.emit(journal, out);
        Ok(())
    }

    /// Whether each member has ended, is down for good or is a [`daemon`](crate::Wiring::daemon).
    fn is_final(&self, world: &World<M>) -> bool {
        world.may_end()
    }
}

impl<M> Clone for System<M> {
    fn clone(&self) -> Self {
        let (engine, messages) = (self.engine.clone(), PhantomData);
        Self { engine, messages }
    }
}

impl<M> fmt::Debug for System<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("System")
            .field("members", &self.engine.model.names)
            .field("monitors", &self.engine.model.monitor_names)
            .finish_non_exhaustive()
    }
}

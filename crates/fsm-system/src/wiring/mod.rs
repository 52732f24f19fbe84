//! The builder of a system.

mod error;

pub use error::Error;

use std::any::Any;
use std::collections::BTreeSet;
use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use crate::engine::Engine;
use crate::member::{Data, Group, Id, Io, Machine, Member, Monitor, Name, Node};
use crate::model::{Behaviour, Channel, MAX_MEMBERS, Model, OnReject, Options, Watcher};
use crate::monitor::{History, Log, Set};
use crate::system::System;

/// Says who the members of a [`System`] are and how they talk. `M` is the type of their messages.
///
/// Add the members first, so that the wiring of each can name the others. A method that takes
/// `members` takes one [`Member`], a [`Group`], or any list of members of one type. Every function
/// given here must be deterministic. The [crate's first page](crate) has an example.
pub struct Wiring<M> {
    names: Vec<String>,
    nodes: Vec<Box<dyn Behaviour>>,
    options: Vec<Options>,
    monitors: Vec<(String, Box<dyn Behaviour>)>,
    channel: Channel,
    /// Sender, receiver and channel. A later one wins.
    links: Vec<(usize, usize, Channel)>,
    crashes: u32,
    partitions: u32,
    slow_timers: bool,
    symmetric: Vec<BTreeSet<usize>>,
    error: Option<Error>,
    messages: PhantomData<fn() -> M>,
}

/// Members and monitors.
impl<M: Data> Wiring<M> {
    /// Starts a system in which each member can send to each, over a `channel` of their own.
    pub fn new(channel: Channel) -> Self {
        Self {
            names: Vec::new(),
            nodes: Vec::new(),
            options: Vec::new(),
            monitors: Vec::new(),
            channel,
            links: Vec::new(),
            crashes: 0,
            partitions: 0,
            slow_timers: false,
            symmetric: Vec::new(),
            error: None,
            messages: PhantomData,
        }
    }

    /// Adds a member. A system has at most [`MAX_MEMBERS`].
    pub fn member<A: Machine>(&mut self, name: impl Into<String>, automaton: A) -> Member<A> {
        let member = Member::new(self.nodes.len());
        (self.nodes).push(Box::new(Node::<A, M>::new(member.id(), automaton)));
        self.names.push(name.into());
        self.options.push(Options::default());
        member
    }

    /// Adds `count` members, named `name0`, `name1` and so on. `make` is given each one's id.
    pub fn members<A: Machine>(
        &mut self,
        name: &str,
        count: usize,
        mut make: impl FnMut(Id) -> A,
    ) -> Group<A> {
        let first = self.nodes.len();
        let fits = error::at_most("members", first.saturating_add(count), MAX_MEMBERS);
        self.error = self.error.take().or(fits.err());
        for place in 0..count.min(MAX_MEMBERS) {
            self.member(format!("{name}{place}"), make(Id((first + place) as u8)));
        }
        Group::new(first..self.nodes.len())
    }

    /// Adds a monitor that keeps a `Vec` of all that members [observe](Io::observe).
    pub fn log<T: Data>(&mut self, name: impl Into<String>) -> Monitor<Log<T>> {
        self.monitor(name, Log(PhantomData))
    }

    /// Adds a monitor that keeps a `BTreeSet` of all that members [observe](Io::observe). Unlike a
    /// log, it stays finite where the same is told again and again.
    pub fn set<T: Data + Ord>(&mut self, name: impl Into<String>) -> Monitor<Set<T>> {
        self.monitor(name, Set(PhantomData))
    }

    /// Adds a monitor of [calls](Io::call) and [returns](Io::returned), whose state tells whether
    /// they are [linearizable](crate::Calls::is_linearizable) by `specification`.
    pub fn history<S>(&mut self, name: impl Into<String>, specification: S) -> Monitor<History<S>>
    where
        S: Machine<Event<'static>: Data, Output: Data>,
    {
        self.monitor(name, History::new(specification))
    }

    /// Adds any automaton as a monitor. Its events are what members [observe](Io::observe), and one
    /// that it rejects is a fault. Its outputs are dropped.
    pub fn monitor<A>(&mut self, name: impl Into<String>, automaton: A) -> Monitor<A>
    where
        A: Machine<Event<'static>: Data>,
    {
        (self.monitors).push((name.into(), Box::new(Watcher(automaton))));
        Monitor::new(self.monitors.len() - 1)
    }
}

/// What goes into a member, and what comes out.
impl<M: Data> Wiring<M> {
    /// Says which event a message is to `members`. `event` is given the sender and the message, and
    /// gives an event, or an `Option` of one. `None` counts as a rejection.
    pub fn receive<A: Machine, E: Into<Option<A::Event<'static>>>>(
        &mut self,
        members: impl IntoIterator<Item = Member<A>>,
        event: impl Fn(Id, M) -> E + Send + Sync + 'static,
    ) {
        let receive = Arc::new(move |from, message| event(from, message).into());
        self.each(members, |node, _| node.receive = Some(receive.clone()));
    }

    /// Says what the outputs of `members` mean. `route` is given each output and an [`Io`], with
    /// which it can send, set timers and observe.
    pub fn route<A: Machine>(
        &mut self,
        members: impl IntoIterator<Item = Member<A>>,
        route: impl Fn(A::Output, &mut Io<'_, M>) + Send + Sync + 'static,
    ) {
        let route = Arc::new(route);
        self.each(members, |node, _| node.route = Some(route.clone()));
    }

    /// Declares a timer, for [`Io::set_timer`]. While it is set, `event` may come at any moment.
    ///
    /// An automaton's own timers, as of a row with `after`, need no wiring.
    pub fn timer<A: Machine>(
        &mut self,
        members: impl IntoIterator<Item = Member<A>>,
        name: impl Into<Name>,
        event: A::Event<'static>,
    ) {
        let name = name.into();
        self.each(members, |node, options| {
            node.timers.push(name.clone(), event.clone());
            options.timers.push(name.clone());
        });
    }

    /// Declares an event from outside, such as a user's request. It may come whenever the member
    /// accepts it, and no fairness makes it come.
    pub fn input<A: Machine>(
        &mut self,
        members: impl IntoIterator<Item = Member<A>>,
        name: impl Into<Name>,
        event: A::Event<'static>,
    ) {
        self.local(members, name.into(), event, false);
    }

    /// Declares an event of the member's own, such as the end of its work. It is as an
    /// [`input`](Self::input), but [`Fairness::Turns`](crate::Fairness::Turns) makes it come.
    pub fn action<A: Machine>(
        &mut self,
        members: impl IntoIterator<Item = Member<A>>,
        name: impl Into<Name>,
        event: A::Event<'static>,
    ) {
        self.local(members, name.into(), event, true);
    }

    /// Says what becomes of a message or a timeout that one of `members` rejects. By default it is
    /// a fault, unless the member is in a final state, where it is dropped.
    pub fn on_reject<A: Machine>(
        &mut self,
        members: impl IntoIterator<Item = Member<A>>,
        policy: OnReject,
    ) {
        self.each(members, |_, options| options.on_reject = policy);
    }

    /// Lets a run end with `members` in any state, as a server waits for ever. Otherwise it is a
    /// deadlock if nothing can happen while a member is not in a final state.
    pub fn daemon<A: Machine>(&mut self, members: impl IntoIterator<Item = Member<A>>) {
        self.each(members, |_, options| options.daemon = true);
    }

    fn local<A: Machine>(
        &mut self,
        members: impl IntoIterator<Item = Member<A>>,
        name: Name,
        event: A::Event<'static>,
        is_fair: bool,
    ) {
        self.each(members, |node, options| {
            node.locals.push(name.clone(), event.clone());
            options.locals.push((name.clone(), is_fair));
        });
    }

    fn each<A: Machine>(
        &mut self,
        members: impl IntoIterator<Item = Member<A>>,
        mut change: impl FnMut(&mut Node<A, M>, &mut Options),
    ) {
        for Member { index, .. } in members {
            let node = self.nodes.get_mut(index);
            match node.and_then(|node| (&mut **node as &mut dyn Any).downcast_mut()) {
                Some(node) => change(node, &mut self.options[index]),
                None => _ = self.error.get_or_insert(Error::Foreign(index)),
            }
        }
    }
}

/// The network and its faults.
impl<M: Data> Wiring<M> {
    /// Gives the channels from each of `senders` to each of `receivers` another kind.
    pub fn channel(
        &mut self,
        senders: impl IntoIterator<Item: Into<Id>>,
        receivers: impl IntoIterator<Item: Into<Id>>,
        channel: Channel,
    ) {
        let receivers = Vec::from_iter(receivers.into_iter().map(|to| to.into().index()));
        for from in senders.into_iter().map(|from| from.into().index()) {
            (self.links).extend(receivers.iter().map(|&to| (from, to, channel)));
        }
    }

    /// Lets a timer fire only while no message can arrive, as when timeouts are far longer than the
    /// network's delay. By default a timer may fire at any moment.
    pub fn slow_timers(&mut self) {
        self.slow_timers = true;
    }

    /// Lets `members` crash, and adds `budget` to the crashes that a run may have in all.
    ///
    /// A crash stops the member's timers. Until it restarts, a message to it waits or is lost. It
    /// restarts as it first started, unless it [persists](Self::persist) something.
    pub fn crashes<A: Machine>(
        &mut self,
        members: impl IntoIterator<Item = Member<A>>,
        budget: u32,
    ) {
        self.each(members, |_, options| options.can_crash = true);
        self.crashes = self.crashes.saturating_add(budget);
    }

    /// Says what is left of a member's state after a crash. It restarts in that state, with no
    /// output; to set its timers again, give it an event with [`on_restart`](Self::on_restart).
    pub fn persist<A: Machine>(
        &mut self,
        members: impl IntoIterator<Item = Member<A>>,
        kept: impl Fn(&A::State) -> A::State + Send + Sync + 'static,
    ) {
        let kept = Arc::new(kept);
        self.each(members, |node, options| {
            node.persist = Some(kept.clone());
            options.expects_crash = true;
        });
    }

    /// Gives `event` to a member as it restarts. It is a fault if the member rejects it.
    pub fn on_restart<A: Machine>(
        &mut self,
        members: impl IntoIterator<Item = Member<A>>,
        event: A::Event<'static>,
    ) {
        self.each(members, |node, options| {
            node.on_restart = Some(event.clone());
            options.expects_crash = true;
        });
    }

    /// Makes a crash of `members` final.
    pub fn never_restart<A: Machine>(&mut self, members: impl IntoIterator<Item = Member<A>>) {
        self.each(members, |_, options| options.stays_down = true);
    }

    /// Lets the network split in two, in any way, up to `budget` times and one at a time. Until it
    /// heals, a message across the split waits or is lost. There may be 16 members at most.
    pub fn partitions(&mut self, budget: u32) {
        self.partitions = budget;
    }

    /// Declares that `members` differ in nothing but their ids. The checker then stores one of all
    /// the states that differ only in who is who, wherever a state or a message holds an [`Id`].
    ///
    /// Each step of a member is compared with its mirror images, and a search that meets one that
    /// differs is *not decided*. Properties must treat these members alike too. That is tested on
    /// a sample of states, and [`check_symmetry`](fsm_check::Checker::check_symmetry) proves it.
    pub fn symmetric<A: Machine>(&mut self, members: impl IntoIterator<Item = Member<A>>) {
        let members = Vec::from_iter(members);
        self.each(members.iter().copied(), |_, _| {});
        let mut set = BTreeSet::from_iter(members.iter().map(|member| member.index));
        // Sets that share a member are one set.
        self.symmetric.retain(|other| {
            let is_apart = other.is_disjoint(&set);
            set.extend(other.iter().filter(|_| !is_apart));
            is_apart
        });
        self.symmetric.push(set);
    }

    /// Makes the system.
    ///
    /// # Errors
    ///
    /// If the wiring is incomplete, contradicts itself or passes a limit.
    pub fn build(self) -> Result<System<M>, Error> {
        let members = self.nodes.len();
        if let Some(error) = self.error.or((members == 0).then_some(Error::NoMember)) {
            return Err(error);
        }
        error::at_most("members", members, MAX_MEMBERS)?;
        let mut channels = vec![self.channel; members * members];
        for (from, to, channel) in self.links {
            if from.max(to) >= members {
                return Err(Error::Foreign(from.max(to)));
            }
            channels[to * members + from] = channel;
        }
        let (monitor_names, monitors): (Vec<_>, Vec<_>) = self.monitors.into_iter().unzip();
        let symmetric = self.symmetric.into_iter().filter(|set| set.len() > 1);
        let model = Model {
            names: self.names.into(),
            monitor_names,
            behaviours: self.nodes.into_iter().chain(monitors).collect(),
            options: self.options,
            channels,
            crashes: self.crashes,
            partitions: self.partitions,
            slow_timers: self.slow_timers,
            symmetric: symmetric.map(Vec::from_iter).collect(),
        };
        error::validate(&model)?;
        Ok(System::new(Engine::new(model)))
    }
}

impl<M> fmt::Debug for Wiring<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Wiring").field("members", &self.names)).finish_non_exhaustive()
    }
}

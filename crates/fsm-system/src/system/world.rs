//! The state of a system.

use std::fmt;
use std::marker::PhantomData;
use std::ops::Index;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use fsm_check::__system::{Reader, Writer};
use fsm_check::Pack;
use fsm_core::Automaton;

use crate::engine::{CUT_OFF, DOWN, Engine, Layout};
use crate::member::{Data, Id, Member, Monitor, Name, with_names};

/// The state of a [`System`](crate::System): its members and monitors, the messages in flight, the
/// timers and the faults.
///
/// `world[member]` is a member's own state, and `world[monitor]` a monitor's. Methods that take a
/// member panic if it is of another system.
pub struct World<M> {
    pub(crate) engine: Arc<Engine>,
    pub(crate) numbers: Vec<u32>,
    /// While a reduced search asks a property: where to note what it reads.
    reads: Option<Arc<Reads>>,
    messages: PhantomData<fn() -> M>,
}

/// For each slot, whether a property has read it.
pub(crate) struct Reads(Vec<AtomicBool>);

impl Reads {
    pub fn new(layout: &Layout) -> Self {
        Self((0..layout.len()).map(|_| AtomicBool::new(false)).collect())
    }

    pub fn slots(&self) -> Vec<usize> {
        let is_read = |&slot: &usize| self.0[slot].load(Ordering::Relaxed);
        (0..self.0.len()).filter(is_read).collect()
    }
}

impl<M> World<M> {
    pub(crate) fn new(engine: Arc<Engine>, numbers: Vec<u32>) -> Self {
        Self {
            engine,
            numbers,
            reads: None,
            messages: PhantomData,
        }
    }

    /// A copy that notes in `reads` all that is read of it.
    pub(crate) fn watched(&self, reads: &Arc<Reads>) -> Self {
        let reads = Some(reads.clone());
        Self {
            reads,
            ..self.clone()
        }
    }

    /// Every public method reads the numbers through this one or the next.
    #[inline]
    fn read(&self, slot: usize) -> u32 {
        if let Some(reads) = &self.reads
            && !reads.0[slot].load(Ordering::Relaxed)
        {
            reads.0[slot].store(true, Ordering::Relaxed);
        }
        self.numbers[slot]
    }

    #[inline]
    pub(crate) fn read_all(&self) -> &[u32] {
        if self.reads.is_some() {
            (0..self.numbers.len()).for_each(|slot| _ = self.read(slot));
        }
        &self.numbers
    }

    #[track_caller]
    fn place(&self, member: impl Into<Id>) -> usize {
        let member = member.into().index();
        assert!(member < self.engine.layout.members, "{FOREIGN}");
        member
    }

    fn flags(&self, member: impl Into<Id>) -> u32 {
        self.read(self.engine.layout.flags(self.place(member)))
    }

    #[inline]
    #[track_caller]
    fn part<S: 'static>(&self, part: usize) -> &S {
        assert!(part < self.engine.layout.parts, "{FOREIGN}");
        let state = &self.engine.local(part, self.read(part)).value;
        state.try_get().expect(FOREIGN)
    }

    /// A member's state, for showing. For the state itself, index the world.
    pub fn state(&self, member: impl Into<Id>) -> &dyn fmt::Debug {
        let member = self.place(member);
        &self.engine.local(member, self.read(member)).value
    }

    /// Whether the member is in a final state.
    pub fn has_ended(&self, member: impl Into<Id>) -> bool {
        let member = self.place(member);
        self.engine.local(member, self.read(member)).has_ended
    }

    /// Whether the member has crashed and not come back. Its state is then what it persisted.
    pub fn is_down(&self, member: impl Into<Id>) -> bool {
        self.flags(member) & DOWN != 0
    }

    /// Whether a partition lies between two members.
    pub fn are_parted(&self, one: impl Into<Id>, other: impl Into<Id>) -> bool {
        (self.flags(one) ^ self.flags(other)) & CUT_OFF != 0
    }

    /// The names of the member's timers that run, of those that the wiring declares.
    pub fn timers(&self, member: impl Into<Id>) -> impl Iterator<Item = &str> {
        let member = member.into();
        let running = Layout::timers(self.flags(member));
        let names = &self.engine.model.options[member.index()].timers;
        crate::member::ones(running).map(|timer| Name::as_ref(&names[timer]))
    }

    /// How many crashes there have been.
    pub fn crashes(&self) -> u32 {
        self.read(self.engine.layout.crashes())
    }

    /// Whether the run was halted here, by a fault or by a channel that grew too long. The
    /// [`Record`](crate::Record) of the last step says why.
    pub fn is_halted(&self) -> bool {
        self.read(self.engine.layout.halt()) != 0
    }

    pub(super) fn may_end(&self) -> bool {
        let mut members = (0..).map(Id).zip(&self.engine.model.options);
        !self.is_halted()
            && members.all(|(member, options)| match self.is_down(member) {
                true => options.stays_down,
                false => options.daemon || self.has_ended(member),
            })
    }
}

const FOREIGN: &str = "the handle is of another system";

impl<M: Data> World<M> {
    /// The sender, the receiver and the message of all that is in a channel, by receiver and then
    /// by sender. An ordered channel's next message comes first.
    pub fn in_flight(&self) -> impl Iterator<Item = (Id, Id, &M)> {
        let engine = &*self.engine;
        let inbox = move |to| {
            engine
                .inbox(to, self.read(engine.layout.inbox(to)))
                .packets()
        };
        (0..engine.layout.members).flat_map(inbox).map(|&packet| {
            let packet = engine.packet(packet);
            (
                Id(packet.from as u8),
                Id(packet.to as u8),
                packet.value.get(),
            )
        })
    }

    /// The world as named texts, with nothing for what is empty or off.
    pub(crate) fn fields(&self) -> Vec<(String, String)> {
        let (engine, numbers) = (&self.engine, self.read_all());
        let ids = || (0..engine.layout.members as u8).map(Id);
        let list = |items: Vec<String>| match items.is_empty() {
            true => String::new(),
            false => format!("[{}]", items.join(", ")),
        };
        let count = |slot: usize| Some(numbers[slot]).filter(|&n| n > 0);
        let count = |slot| count(slot).map_or(String::new(), |n| n.to_string());
        with_names(&engine.model.names, || {
            let state = |part: usize| format!("{:?}", engine.local(part, numbers[part]).value);
            let parts = (0..engine.layout.parts).map(|p| (engine.model.name(p).into(), state(p)));
            let messages =
                (self.in_flight()).map(|(from, to, m)| format!("{from:?} → {to:?}: {m:?}"));
            let timers = ids().flat_map(|id| self.timers(id).map(move |t| format!("{id:?}: {t}")));
            let named = |id| format!("{id:?}");
            let down = ids().filter(|&id| self.is_down(id)).map(named);
            let cut_off = ids().filter(|&id| self.flags(id) & CUT_OFF != 0).map(named);
            let halt = engine.layout.halted(numbers);
            let rest = [
                ("in flight", list(messages.collect())),
                ("timers set", list(timers.collect())),
                ("members down", list(down.collect())),
                ("cut off", list(cut_off.collect())),
                ("crashes so far", count(engine.layout.crashes())),
                ("partitions so far", count(engine.layout.partitions())),
                (
                    "halted by",
                    halt.map_or(String::new(), |h| format!("{h:?}")),
                ),
            ];
            let rest = rest.into_iter().filter(|(_, text)| !text.is_empty());
            parts
                .chain(rest.map(|(n, text)| (n.into(), text)))
                .collect()
        })
    }
}

impl<M, A: Automaton<State: 'static>> Index<Member<A>> for World<M> {
    type Output = A::State;

    #[inline]
    #[track_caller]
    fn index(&self, member: Member<A>) -> &A::State {
        self.part(member.index)
    }
}

impl<M, A: Automaton<State: 'static>> Index<Monitor<A>> for World<M> {
    type Output = A::State;

    #[inline]
    #[track_caller]
    fn index(&self, monitor: Monitor<A>) -> &A::State {
        self.part(self.engine.layout.members + monitor.index)
    }
}

impl<M> Clone for World<M> {
    fn clone(&self) -> Self {
        Self {
            reads: self.reads.clone(),
            ..Self::new(self.engine.clone(), self.numbers.clone())
        }
    }
}

/// Worlds of different systems are never equal.
impl<M> PartialEq for World<M> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.read_all() == other.read_all() && Arc::ptr_eq(&self.engine, &other.engine)
    }
}

impl<M> Eq for World<M> {}

impl<M> std::hash::Hash for World<M> {
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        self.read_all().hash(hasher);
    }
}

impl<M: Data> fmt::Debug for World<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut map = f.debug_map();
        for (name, text) in self.fields() {
            map.entry(&format_args!("{name}"), &format_args!("{text}"));
        }
        map.finish()
    }
}

impl<M> Pack for World<M> {
    #[inline]
    fn pack(&self, bits: &mut Writer<'_>) {
        Layout::put(self.engine.serial, bits);
        self.engine.layout.pack(&self.numbers, bits);
    }

    fn unpack(bits: &mut Reader<'_>) -> Self {
        let mut world = Self::blank(Layout::take(bits));
        world.engine.layout.unpack(&mut world.numbers, bits);
        world
    }

    #[inline]
    fn unpack_over(&mut self, bits: &mut Reader<'_>) {
        let serial = Layout::take(bits);
        if serial != self.engine.serial {
            *self = Self::blank(serial);
        }
        self.engine.layout.unpack(&mut self.numbers, bits);
    }

    #[inline]
    fn copy_from(&mut self, source: &Self) {
        if Arc::ptr_eq(&self.engine, &source.engine) {
            self.numbers.copy_from_slice(&source.numbers);
        } else {
            *self = source.clone();
        }
    }
}

impl<M> World<M> {
    fn blank(serial: u32) -> Self {
        let engine = Engine::with_serial(serial);
        let numbers = vec![0; engine.layout.len()];
        Self::new(engine, numbers)
    }
}

//! The numbered states, messages and inboxes, and the remembered steps.

use std::sync::atomic::{AtomicU64, Ordering};

use fsm_core::Timer;

use super::Engine;
use super::table::Table;
use crate::member::{Id, Refusal, Value, bit, hash_words};
use crate::model::{Kind, Order, Reaction, Stimulus};

/// The tables of one part.
#[derive(Default)]
pub(super) struct Numbering {
    states: Table<Local>,
    inboxes: Table<Inbox>,
    steps: Table<Step>,
}

/// A state of one part.
pub(crate) struct Local {
    pub value: Value,
    pub has_ended: bool,
    pub armed: Box<[Timer<()>]>,
    /// For a member, a bit for each of the first packets: whether it is known to have no way out of
    /// its channel in this state. Most packets in flight are such, held back or stale.
    inert: Box<[AtomicU64]>,
}

const INERT_WORDS: usize = 8;

impl Local {
    #[inline]
    pub(super) fn is_inert(&self, packet: u32) -> bool {
        let word = self.inert.get(packet as usize / 64);
        word.is_some_and(|word| word.load(Ordering::Relaxed) >> (packet % 64) & 1 != 0)
    }

    pub(super) fn set_inert(&self, packet: u32) {
        if let Some(word) = self.inert.get(packet as usize / 64) {
            word.fetch_or(1 << (packet % 64), Ordering::Relaxed);
        }
    }
}

/// A message between two members, or an observation from a member to a monitor.
pub(crate) struct Packet {
    pub from: usize,
    pub to: usize,
    pub value: Value,
}

/// The packets on their way to one member, by sender. Those of an ordered channel stand in the
/// order of sending, and the others in the order of their bits.
pub(crate) struct Inbox {
    /// The packets, and then the fronts, unless those are the same.
    numbers: Box<[u32]>,
    len: u32,
    /// Whether one of its channels is at its capacity.
    is_full: bool,
}

impl Inbox {
    #[inline]
    pub fn packets(&self) -> &[u32] {
        &self.numbers[..self.len as usize]
    }

    /// Each different packet that may leave its channel next.
    #[inline]
    pub(super) fn fronts(&self) -> &[u32] {
        match &self.numbers[self.len as usize..] {
            [] => &self.numbers,
            fronts => fronts,
        }
    }
}

/// What makes a part step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Trigger {
    Packet(u32),
    Timeout(u32),
    Expiry(u32),
    Local(u32),
    Crash,
    Restart,
}

impl Trigger {
    #[inline]
    fn code(self) -> u64 {
        let (kind, number) = match self {
            Self::Packet(number) => (0, number),
            Self::Timeout(number) => (1, number),
            Self::Expiry(number) => (2, number),
            Self::Local(number) => (3, number),
            Self::Crash => (4, 0),
            Self::Restart => (5, 0),
        };
        kind << 30 | u64::from(number)
    }
}

/// A remembered step.
pub(super) struct Step {
    /// The state before, and the trigger.
    key: u64,
    pub next: Result<u32, Refusal>,
    pub set: u32,
    pub cancelled: u32,
    pub packets: Box<[u32]>,
    pub flaw: Option<Box<Flaw>>,
}

/// What is wrong with a step, whatever the rest of the system does.
pub(super) enum Flaw {
    Mistake(String),
    /// It has no mirror image when the ids are renamed, though they are declared symmetric.
    Asymmetry(String),
}

impl Engine {
    #[inline]
    pub fn local(&self, part: usize, number: u32) -> &Local {
        self.parts[part].states.get(number)
    }

    #[inline]
    pub fn packet(&self, number: u32) -> &Packet {
        self.packets.get(number)
    }

    #[inline]
    pub fn inbox(&self, member: usize, number: u32) -> &Inbox {
        self.parts[member].inboxes.get(number)
    }

    /// The packets on their way to `member`.
    #[inline]
    pub fn in_flight(&self, numbers: &[u32], member: usize) -> &[u32] {
        match numbers[self.layout.inbox(member)] {
            0 => &[],
            number => self.inbox(member, number).packets(),
        }
    }

    pub(super) fn number_state(&self, part: usize, value: &Value) -> u32 {
        let make = || {
            self.count::<Local>(heap_bytes(value));
            let behaviour = &self.model.behaviours[part];
            let armed = behaviour.armed(value);
            if !armed.is_empty() {
                self.starters.fetch_or(bit(part), Ordering::Relaxed);
            }
            Local {
                has_ended: behaviour.has_ended(value),
                armed: armed.into(),
                value: value.clone(),
                inert: match part < self.layout.members {
                    true => (0..INERT_WORDS).map(|_| AtomicU64::new(0)).collect(),
                    false => Box::default(),
                },
            }
        };
        let states = &self.parts[part].states;
        states.intern(value.hash(), |l| l.value == *value, make).0
    }

    pub fn number_packet(&self, from: usize, to: usize, value: &Value) -> u32 {
        let hash = hash_words([value.hash(), (from << 8 | to) as u64]);
        let is_it = |p: &Packet| (p.from, p.to) == (from, to) && p.value == *value;
        let make = || {
            self.count::<Packet>(heap_bytes(value));
            let value = value.clone();
            Packet { from, to, value }
        };
        self.packets.intern(hash, is_it, make).0
    }

    #[inline]
    pub(super) fn number_inbox(&self, member: usize, packets: &[u32]) -> u32 {
        let pair = |two: &[u32]| two.iter().fold(1, |word, &p| word << 31 | u64::from(p));
        let hash = hash_words(packets.chunks(2).map(pair));
        let is_it = |inbox: &Inbox| inbox.packets().iter().eq(packets);
        let make = || self.make_inbox(member, packets);
        self.parts[member].inboxes.intern(hash, is_it, make).0
    }

    fn make_inbox(&self, member: usize, packets: &[u32]) -> Inbox {
        let sender = |packet: &u32| self.packet(*packet).from;
        let (mut fronts, mut is_full) = (Vec::new(), false);
        for queue in packets.chunk_by(|a, b| sender(a) == sender(b)) {
            let channel = self.model.channel(sender(&queue[0]), member);
            is_full |= channel.capacity == Some(queue.len());
            fronts.extend(match channel.kind {
                Kind::Ordered => &queue[..1],
                _ => queue,
            });
        }
        fronts.dedup();
        if fronts == packets {
            fronts.clear();
        }
        let numbers: Box<[u32]> = [packets, &fronts].concat().into();
        self.count::<Inbox>(16 + size_of_val(&*numbers));
        let len = packets.len() as u32;
        Inbox {
            numbers,
            len,
            is_full,
        }
    }

    /// Brings the packets of an inbox into their order. Each ordered channel must be in its own.
    pub(super) fn sort_inbox(&self, packets: &mut [u32]) {
        packets.sort_by_key(|&number| {
            let packet = self.packet(number);
            let is_ordered = self.model.channel(packet.from, packet.to).kind == Kind::Ordered;
            (packet.from, (!is_ordered).then_some(&packet.value.key))
        });
    }

    /// The members to which some channel is full.
    pub fn full_inboxes(&self, numbers: &[u32]) -> u64 {
        let is_full = |&m: &usize| self.inbox(m, numbers[self.layout.inbox(m)]).is_full;
        (0..self.layout.members).filter(is_full).map(bit).sum()
    }

    #[inline]
    pub(super) fn step(&self, part: usize, state: u32, trigger: Trigger) -> &Step {
        let key = trigger.code() << 30 | u64::from(state);
        let make = || self.compute_step(key, part, state, trigger);
        let steps = &self.parts[part].steps;
        steps.intern(hash_words([key]), |s| s.key == key, make).1
    }

    pub fn stimulus(&self, trigger: Trigger) -> Stimulus {
        match trigger {
            Trigger::Packet(number) => {
                let packet = self.packet(number);
                Stimulus::Message(Id(packet.from as u8), packet.value.clone())
            }
            Trigger::Timeout(timer) => Stimulus::Timeout(timer as usize),
            Trigger::Expiry(timer) => Stimulus::Expiry(timer as usize),
            Trigger::Local(local) => Stimulus::Local(local as usize),
            Trigger::Crash => Stimulus::Crash,
            Trigger::Restart => Stimulus::Restart,
        }
    }

    fn compute_step(&self, key: u64, part: usize, state: u32, trigger: Trigger) -> Step {
        let (state, stimulus) = (&self.local(part, state).value, self.stimulus(trigger));
        let reaction = self.model.behaviours[part].react(state, &stimulus);
        let asymmetry = self.asymmetry(part, state, &stimulus, &reaction);
        let mut step = self.number_step(key, part, reaction);
        step.flaw = (step.flaw).or(asymmetry.map(|text| Box::new(Flaw::Asymmetry(text))));
        self.count::<Step>(size_of_val(&*step.packets));
        step
    }

    pub(super) fn number_step(
        &self,
        key: u64,
        part: usize,
        reaction: Result<Reaction, Refusal>,
    ) -> Step {
        let mut step = Step {
            key,
            next: (reaction.as_ref())
                .map(|reaction| self.number_state(part, &reaction.state))
                .map_err(|refusal| *refusal),
            set: 0,
            cancelled: 0,
            packets: Box::default(),
            flaw: None,
        };
        let Ok(reaction) = reaction else {
            return step;
        };
        let (members, parts) = (self.layout.members, self.layout.parts);
        let (mut mistake, mut packets) = (reaction.mistake, Vec::new());
        for order in &reaction.orders {
            match *order {
                Order::Send(to, ref message) if to.index() < members => {
                    packets.push(self.number_packet(part, to.index(), message));
                }
                Order::Observe(monitor, ref value) if members + monitor < parts => {
                    packets.push(self.number_packet(part, members + monitor, value));
                }
                Order::Send(to, _) => {
                    mistake = Some(format!("sends to #{}, which is no member", to.index()));
                }
                Order::Observe(..) => mistake = Some("tells a monitor of another system".into()),
            }
        }
        (step.set, step.cancelled) = (reaction.set, reaction.cancelled);
        step.packets = packets.into();
        step.flaw = mistake.map(|text| Box::new(Flaw::Mistake(text)));
        step
    }
}

/// A rough count: a value on the heap is some times the size of its bits.
fn heap_bytes(value: &Value) -> usize {
    48 + size_of_val(&*value.data) + 8 * size_of_val(&*value.key)
}

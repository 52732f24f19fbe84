//! The numbered states and messages, and the remembered steps.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU64, Ordering};

use fsm_check::__system::with_fresh_hashers;
use fsm_core::Timer;

use super::Engine;
use super::inbox::Inbox;
use super::table::Table;
use crate::member::{Id, Refusal, Value, bit, hash_words};
use crate::model::{Order, Reaction, Stimulus};

/// Steps from this many states of each part are repeated several times, and later ones seldom.
const FIRST_STATES: u32 = 64;

const NONDETERMINISTIC: &str =
    "is not deterministic: its last step goes otherwise when it is taken again";

/// The tables of one part.
#[derive(Default)]
pub(super) struct Numbering {
    states: Table<Local>,
    pub inboxes: Table<Inbox>,
    steps: Table<Step>,
}

/// A state of one part.
pub(crate) struct Local {
    pub value: Value,
    pub has_ended: bool,
    pub armed: Box<[Timer<()>]>,
    /// A bit for each of the first packets: whether it is known to have no way out of
    /// its channel in this state. Most packets in flight are such, held back or stale.
    inert: [AtomicU64; 6],
}

/// A packet's number is its place in the table, above its sender in this many bits.
const SENDER_BITS: u32 = 6;

/// The sender of a packet.
#[inline(always)]
pub(crate) fn sender(packet: u32) -> usize {
    packet as usize % (1 << SENDER_BITS)
}

/// How many packets were met before this one.
#[inline(always)]
pub(super) fn serial(packet: u32) -> u32 {
    packet >> SENDER_BITS
}

impl Local {
    #[inline]
    pub(super) fn is_inert(&self, packet: u32) -> bool {
        let word = self.inert.get(serial(packet) as usize / 64);
        word.is_some_and(|word| word.load(Ordering::Relaxed) >> (serial(packet) % 64) & 1 != 0)
    }

    pub(super) fn set_inert(&self, packet: u32) {
        if let Some(word) = self.inert.get(serial(packet) as usize / 64) {
            word.fetch_or(1 << (serial(packet) % 64), Ordering::Relaxed);
        }
    }
}

/// A message between two members, or an observation from a member to a monitor.
pub(crate) struct Packet {
    pub from: usize,
    pub to: usize,
    pub value: Value,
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
        kind << 31 | u64::from(number)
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
        self.packets.get(serial(number))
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
                inert: Default::default(),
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
        let serial = self.packets.intern(hash, is_it, make).0;
        assert!(
            serial < 1 << 25,
            "a system has 2^25 different messages at most"
        );
        serial << SENDER_BITS | from as u32
    }

    #[inline(always)]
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

    /// Steps are computed while events are offered, where the checker does not expect a panic. So a
    /// panic becomes a flaw of the step, and has a trace as any fault does.
    fn compute_step(&self, key: u64, part: usize, state: u32, trigger: Trigger) -> Step {
        let (value, stimulus) = (&self.local(part, state).value, self.stimulus(trigger));
        let compute = || {
            let reaction = self.model.behaviours[part].react(value, &stimulus);
            if !self.is_repeatable(part, state, &stimulus, &reaction) {
                return Err(NONDETERMINISTIC.to_owned());
            }
            let asymmetry = self.asymmetry(part, value, &stimulus, &reaction);
            let mut step = self.number_step(key, part, reaction);
            step.flaw = (step.flaw).or(asymmetry.map(|text| Box::new(Flaw::Asymmetry(text))));
            Ok(step)
        };
        let computed = catch_unwind(AssertUnwindSafe(compute)).unwrap_or_else(|panic| {
            let text = (panic.downcast_ref::<String>().map(String::as_str))
                .or_else(|| panic.downcast_ref::<&str>().copied());
            Err(format!("panics: {}", text.unwrap_or("no message")))
        });
        let step = computed.unwrap_or_else(|mistake| {
            let mut reaction = Reaction::quiet(value.clone());
            reaction.mistake = Some(mistake);
            self.number_step(key, part, Ok(reaction))
        });
        self.count::<Step>(size_of_val(&*step.packets));
        step
    }

    /// Whether a step gives the same again, from values that are unpacked anew so that their hash
    /// tables have another order. Remembering the step would otherwise hide that it does not.
    fn is_repeatable(
        &self,
        part: usize,
        number: u32,
        stimulus: &Stimulus,
        reaction: &Result<Reaction, Refusal>,
    ) -> bool {
        let state = &self.local(part, number).value;
        let repeats = match number < FIRST_STATES {
            true => 8,
            false => usize::from(part < self.layout.members && state.hash().is_multiple_of(8)),
        };
        let mut has_tables = false;
        // Two keys have the same order again half of the time, so tables get more tries.
        for repeat in 0..4 * repeats {
            if repeat == repeats && !has_tables {
                break;
            }
            let (mut state, mut stimulus) = (state.clone(), stimulus.clone());
            has_tables |= with_fresh_hashers(|| {
                state = state.renamed(&[]);
                if let Stimulus::Message(_, message) = &mut stimulus {
                    *message = message.renamed(&[]);
                }
            });
            if self.model.behaviours[part].react(&state, &stimulus) != *reaction {
                return false;
            }
        }
        true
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

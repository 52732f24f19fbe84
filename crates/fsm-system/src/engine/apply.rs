//! Carries out a move.

use std::collections::VecDeque;

use super::layout::TIMERS;
use super::numbering::{Flaw, Step};
use super::{CUT_OFF, DOWN, Engine, Halt, Move, Passage, Trigger};
use crate::member::{Refusal, ones};
use crate::model::{Kind, OnReject};

/// More direct calls than this in one step are taken to go on for ever.
const MAX_CALLS: usize = 10_000;

/// Why a message never reached its receiver.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Loss {
    /// The channel lost it.
    Channel,
    /// The channel was at its capacity.
    Full,
    /// The receiver was down.
    Down,
    /// A partition lay between sender and receiver.
    Partition,
}

/// One thing that a move did. A lone number is a packet's.
#[derive(Clone, Debug)]
pub(crate) enum Fact {
    /// A part took a step: its states before and after.
    Stepped(usize, Trigger, u32, u32),
    /// A member rejected something, which is dropped.
    Dropped(usize, Trigger),
    Sent(u32),
    Lost(u32, Loss),
    Observed(u32),
    /// A member's timers that were set, and those that were cancelled.
    Timers(usize, u32, u32),
    Problem(Problem),
}

#[derive(Clone, Debug)]
pub(crate) enum Problem {
    /// The part, its state, and what it rejects there.
    Rejected(usize, u32, Trigger, Refusal),
    Mistake(usize, String),
    Asymmetry(String),
    Backlog(u32),
    EndlessCalls,
}

/// The facts of a move.
pub(crate) struct Journal {
    pub facts: Vec<Fact>,
    is_full: bool,
}

impl Journal {
    /// Keeps only the observations.
    #[inline]
    pub fn brief() -> Self {
        let (facts, is_full) = (Vec::new(), false);
        Self { facts, is_full }
    }

    pub fn full() -> Self {
        let (facts, is_full) = (Vec::with_capacity(8), true);
        Self { facts, is_full }
    }

    #[inline]
    fn note(&mut self, fact: impl FnOnce() -> Fact) {
        if self.is_full {
            self.facts.push(fact());
        }
    }
}

/// A move that is under way.
struct Turn<'t> {
    engine: &'t Engine,
    numbers: &'t mut [u32],
    journal: &'t mut Journal,
    /// The direct calls that are yet to be taken.
    calls: VecDeque<u32>,
}

impl Engine {
    /// The numbers of the state in which a run starts.
    pub fn start(&self, journal: &mut Journal) -> Vec<u32> {
        let mut numbers = vec![0; self.layout.len()];
        let start =
            |part: usize| self.number_step(0, part, Ok(self.model.behaviours[part].start()));
        let steps: Vec<_> = (0..self.layout.parts).map(start).collect();
        for (number, step) in numbers.iter_mut().zip(&steps) {
            *number = step.next.unwrap_or(0);
        }
        let mut turn = Turn::new(self, &mut numbers, journal);
        for (member, step) in steps.iter().enumerate().take(self.layout.members) {
            turn.report_flaw(member, step);
            turn.carry_out(member, step);
        }
        // The start cannot wait, so a call that is held there is a fault.
        turn.take_calls(false);
        numbers
    }

    /// Whether the move was possible. If not, `numbers` stay as they were, and the journal tells
    /// how far it came.
    #[inline]
    pub fn apply(&self, numbers: &mut [u32], chosen: Move, journal: &mut Journal) -> bool {
        if self.layout.halted(numbers).is_some() {
            return false;
        }
        let before = self.holds_calls.then(|| numbers.to_vec());
        let mut turn = Turn::new(self, numbers, journal);
        if !turn.begin(chosen) {
            return false;
        }
        let is_taken = turn.calls.is_empty() || turn.take_calls(true);
        if let Some(before) = before.filter(|_| !is_taken) {
            numbers.copy_from_slice(&before);
        }
        is_taken
    }

    /// What keeps a message from arriving.
    #[inline]
    pub(super) fn obstacle(&self, numbers: &[u32], from: usize, to: usize) -> Option<Loss> {
        let flags = |member| numbers[self.layout.flags(member)];
        if flags(to) & DOWN != 0 {
            return Some(Loss::Down);
        }
        ((flags(to) ^ flags(from)) & CUT_OFF != 0).then_some(Loss::Partition)
    }
}

impl<'t> Turn<'t> {
    #[inline]
    fn new(engine: &'t Engine, numbers: &'t mut [u32], journal: &'t mut Journal) -> Self {
        Self {
            engine,
            numbers,
            journal,
            calls: VecDeque::new(),
        }
    }

    fn begin(&mut self, chosen: Move) -> bool {
        let (engine, layout) = (self.engine, &self.engine.layout);
        match chosen {
            Move::Packet(packet, passage) => return self.pass(packet, passage),
            Move::Member(member, trigger) => {
                if !engine.can_happen(self.numbers, member, trigger, &mut None) {
                    return false;
                }
                let flags = &mut self.numbers[layout.flags(member)];
                match trigger {
                    Trigger::Timeout(timer) => *flags &= !(1 << TIMERS << timer),
                    Trigger::Restart => *flags &= !DOWN,
                    Trigger::Crash => {
                        *flags = *flags & CUT_OFF | DOWN;
                        self.numbers[layout.crashes()] += 1;
                    }
                    _ => {}
                }
                self.react(member, trigger, true);
            }
            Move::Partition(side) if engine.can_cut(self.numbers, side) => {
                self.numbers[layout.partitions()] += 1;
                ones(side).for_each(|member| self.numbers[layout.flags(member)] |= CUT_OFF);
            }
            Move::Heal if engine.cut_off(self.numbers) != 0 => {
                (0..layout.members).for_each(|m| self.numbers[layout.flags(m)] &= !CUT_OFF);
            }
            Move::Partition(_) | Move::Heal => return false,
        }
        true
    }

    #[inline]
    fn pass(&mut self, number: u32, passage: Passage) -> bool {
        let (engine, packet) = (self.engine, self.engine.packet(number));
        let channel = engine.model.channel(packet.from, packet.to);
        let slot = engine.layout.inbox(packet.to);
        let inbox = match channel.kind {
            Kind::Replaying => Some(self.numbers[slot])
                .filter(|_| engine.in_flight(self.numbers, packet.to).contains(&number)),
            _ => engine.without_packet(self.numbers[slot], number),
        };
        let Some(inbox) = inbox else {
            return false;
        };
        let (open, step) = engine.open_and_step(self.numbers, number, channel);
        let is_silence = channel.kind == Kind::Replaying && passage == Passage::Lose;
        if !is_silence && !open.has(passage) {
            return false;
        }
        if passage != Passage::Duplicate {
            self.numbers[slot] = inbox;
        }
        match step.filter(|_| passage != Passage::Lose) {
            Some(step) => _ = self.take(packet.to, Trigger::Packet(number), step, true),
            None => {
                let obstacle = engine.obstacle(self.numbers, packet.from, packet.to);
                (self.journal).note(|| Fact::Lost(number, obstacle.unwrap_or(Loss::Channel)));
            }
        }
        true
    }

    /// Steps one part. Gives `false` if it holds the trigger back, which it does only if it `may`.
    fn react(&mut self, part: usize, trigger: Trigger, may_hold: bool) -> bool {
        let step = self.engine.step(part, self.numbers[part], trigger);
        self.take(part, trigger, step, may_hold)
    }

    #[inline]
    fn take(&mut self, part: usize, trigger: Trigger, step: &Step, may_hold: bool) -> bool {
        let (engine, before) = (self.engine, self.numbers[part]);
        self.report_flaw(part, step);
        if let Some(Flaw::Asymmetry(_)) = step.flaw.as_deref() {
            // The step is left undone, so that its mirror images end in the images of this state.
            return true;
        }
        let refusal = match step.next {
            Ok(after) => {
                self.numbers[part] = after;
                (self.journal).note(|| Fact::Stepped(part, trigger, before, after));
                self.carry_out(part, step);
                return true;
            }
            Err(refusal) => refusal,
        };
        let policy = match trigger {
            _ if part >= engine.layout.members => OnReject::Fault,
            Trigger::Restart => OnReject::Fault,
            _ => engine.policy(part, refusal),
        };
        match policy {
            OnReject::Drop => self.journal.note(|| Fact::Dropped(part, trigger)),
            OnReject::Hold if may_hold => return false,
            _ => self.halt(Problem::Rejected(part, before, trigger, refusal)),
        }
        true
    }

    #[inline]
    fn report_flaw(&mut self, part: usize, step: &Step) {
        match step.flaw.as_deref() {
            None => {}
            Some(Flaw::Mistake(text)) => self.halt(Problem::Mistake(part, text.clone())),
            Some(Flaw::Asymmetry(text)) => self.halt(Problem::Asymmetry(text.clone())),
        }
    }

    #[inline]
    fn carry_out(&mut self, part: usize, step: &Step) {
        let (engine, layout) = (self.engine, &self.engine.layout);
        if part >= layout.members {
            return;
        }
        for &number in &step.packets {
            let to = engine.packet(number).to;
            if to < layout.members {
                self.send(number);
            } else {
                self.journal.facts.push(Fact::Observed(number));
                self.react(to, Trigger::Packet(number), false);
            }
        }
        let flags = &mut self.numbers[layout.flags(part)];
        let running = *flags >> TIMERS;
        let cancelled = match running | step.set {
            0 => return,
            _ if engine.local(part, step.next.unwrap_or(0)).has_ended => u32::MAX,
            _ => step.cancelled,
        };
        *flags = (*flags | step.set << TIMERS) & !(cancelled << TIMERS);
        (self.journal).note(|| Fact::Timers(part, step.set & !cancelled, running & cancelled));
    }

    #[inline]
    fn send(&mut self, number: u32) {
        let (engine, packet) = (self.engine, self.engine.packet(number));
        let channel = engine.model.channel(packet.from, packet.to);
        self.journal.note(|| Fact::Sent(number));
        if channel.kind == Kind::Direct {
            return self.calls.push_back(number);
        }
        let inbox = &mut self.numbers[engine.layout.inbox(packet.to)];
        match (engine.with_packet(*inbox, number), channel.capacity) {
            (Some(longer), _) => *inbox = longer,
            (None, Some(_)) => self.journal.note(|| Fact::Lost(number, Loss::Full)),
            (None, None) => self.halt(Problem::Backlog(number)),
        }
    }

    /// Gives `false` if a call is held.
    fn take_calls(&mut self, may_hold: bool) -> bool {
        for _ in 0..MAX_CALLS {
            let halted = self.engine.layout.halted(self.numbers).is_some();
            let Some(number) = self.calls.pop_front().filter(|_| !halted) else {
                return true;
            };
            let packet = self.engine.packet(number);
            if let Some(loss) = self.engine.obstacle(self.numbers, packet.from, packet.to) {
                self.journal.note(|| Fact::Lost(number, loss));
            } else if !self.react(packet.to, Trigger::Packet(number), may_hold) {
                return false;
            }
        }
        self.halt(Problem::EndlessCalls);
        true
    }

    #[cold]
    fn halt(&mut self, problem: Problem) {
        let slot = &mut self.numbers[self.engine.layout.halt()];
        *slot = (*slot).max(problem.halt() as u32);
        self.journal.note(|| Fact::Problem(problem));
    }
}

impl Problem {
    pub fn halt(&self) -> Halt {
        match self {
            Self::Backlog(_) => Halt::Backlog,
            Self::Asymmetry(_) => Halt::Asymmetry,
            _ => Halt::Fault,
        }
    }
}

//! What can happen in a state.

use std::sync::atomic::Ordering;

use super::layout::TIMERS;
use super::numbering::Step;
use super::{CUT_OFF, DOWN, Engine, Journal, Layout, Trigger, sender};
use crate::member::{Refusal, bit, ones};
use crate::model::{Channel, Kind, OnReject};

/// An event of the system, in numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Move {
    Packet(u32, Passage),
    /// Any trigger but a packet.
    Member(usize, Trigger),
    /// The set of members that is cut off from the rest.
    Partition(u64),
    Heal,
}

/// How a packet leaves its channel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Passage {
    Deliver,
    Duplicate,
    Lose,
}

/// The passages that are open to a packet at the front of its channel.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Open {
    pub deliver: bool,
    pub duplicate: bool,
    pub lose: bool,
}

impl Open {
    #[inline]
    pub fn has(self, passage: Passage) -> bool {
        match passage {
            Passage::Deliver => self.deliver,
            Passage::Duplicate => self.duplicate,
            Passage::Lose => self.lose,
        }
    }

    /// Offers the passages, those of the channel's lottery first.
    #[inline]
    fn offer(self, channel: &Channel, mut offer: impl FnMut(Passage, Option<u64>)) {
        if !(self.deliver && channel.has_rate()) {
            let passages = PASSAGES.into_iter().filter(|&passage| self.has(passage));
            return passages.for_each(|passage| offer(passage, None));
        }
        let weights = [
            Some(channel.delivery_weight()),
            Some(channel.duplication.weight()).filter(|&weight| weight > 0),
            Some(channel.loss.weight()).filter(|&weight| weight > 0),
        ];
        for drawn in [true, false] {
            for (passage, weight) in PASSAGES.into_iter().zip(weights) {
                if self.has(passage) && weight.is_some() == drawn && weight != Some(0) {
                    offer(passage, weight);
                }
            }
        }
    }
}

const PASSAGES: [Passage; 3] = [Passage::Deliver, Passage::Duplicate, Passage::Lose];

impl Engine {
    /// Calls `offer` with each move that is possible, and its weight. The moves of one packet that
    /// have a weight make a lottery, and come together.
    ///
    /// A move that [`apply`](Self::apply) would refuse is offered only if a direct call is held.
    #[inline]
    pub fn moves(&self, numbers: &[u32], mut offer: impl FnMut(Move, Option<u64>)) {
        if self.layout.halted(numbers).is_some() {
            return;
        }
        // Whether something is offered that needs no replaying channel.
        let mut has_own_move = false;
        for member in 0..self.layout.members {
            let inbox = numbers[self.layout.inbox(member)];
            if inbox == 0 {
                continue;
            }
            let local = self.local(member, numbers[member]);
            for &number in self.inbox(member, inbox).fronts() {
                let is_clear = || {
                    numbers[self.layout.flags(member)] & DOWN == 0
                        && numbers[self.layout.partitions()] == 0
                };
                if local.is_inert(number) && is_clear() {
                    continue;
                }
                let channel = self.model.channel(sender(number), member);
                let open = self.open(numbers, number, channel);
                if open == Open::default() {
                    if is_clear() {
                        local.set_inert(number);
                    }
                    continue;
                }
                has_own_move |= channel.kind != Kind::Replaying;
                open.offer(channel, |passage, weight| {
                    offer(Move::Packet(number, passage), weight)
                });
            }
        }
        self.other_moves(numbers, |chosen| {
            has_own_move = true;
            offer(chosen, None);
        });
        if self.has_replaying && (self.holds_calls || !has_own_move) && self.is_stranded(numbers) {
            // A run never stands still of itself, so silence must be a step.
            for member in 0..self.layout.members {
                self.for_each_front(numbers, member, |packet, channel| {
                    if channel.kind == Kind::Replaying {
                        offer(Move::Packet(packet, Passage::Lose), None);
                    }
                });
            }
        }
    }

    /// The moves that take no packet from a channel.
    #[inline]
    fn other_moves(&self, numbers: &[u32], mut offer: impl FnMut(Move)) {
        let mut timers_fire = None;
        for member in ones(self.starters.load(Ordering::Relaxed)) {
            let options = &self.model.options[member];
            let mut consider = |trigger| {
                if self.can_happen(numbers, member, trigger, &mut timers_fire) {
                    offer(Move::Member(member, trigger));
                }
            };
            for timer in ones(Layout::timers(numbers[self.layout.flags(member)])) {
                consider(Trigger::Timeout(timer as u32));
            }
            for timer in &self.local(member, numbers[member]).armed {
                consider(Trigger::Expiry(timer.id() as u32));
            }
            for local in 0..options.locals.len() {
                consider(Trigger::Local(local as u32));
            }
            if options.can_crash {
                consider(Trigger::Crash);
                consider(Trigger::Restart);
            }
        }
        if self.model.partitions == 0 {
            return;
        }
        if self.cut_off(numbers) != 0 {
            offer(Move::Heal);
        } else {
            let sides = (1..bit(self.layout.members)).filter(|&s| self.can_cut(numbers, s));
            sides.for_each(|side| offer(Move::Partition(side)));
        }
    }

    /// Visits each different packet that may leave its channel next.
    #[inline]
    pub(super) fn for_each_front(
        &self,
        numbers: &[u32],
        member: usize,
        mut visit: impl FnMut(u32, &Channel),
    ) {
        for &packet in self
            .inbox(member, numbers[self.layout.inbox(member)])
            .fronts()
        {
            visit(packet, self.model.channel(sender(packet), member));
        }
    }

    #[inline]
    pub(super) fn open(&self, numbers: &[u32], number: u32, channel: &Channel) -> Open {
        self.open_and_step(numbers, number, channel).0
    }

    /// The open passages, and the receiver's step if the packet can reach it.
    #[inline(always)]
    pub(super) fn open_and_step(
        &self,
        numbers: &[u32],
        number: u32,
        channel: &Channel,
    ) -> (Open, Option<&Step>) {
        let packet = self.packet(number);
        let stays = channel.kind == Kind::Replaying;
        if self.obstacle(numbers, packet.from, packet.to).is_some() {
            let lose = !stays;
            return (
                Open {
                    lose,
                    ..Open::default()
                },
                None,
            );
        }
        let step = self.step(packet.to, numbers[packet.to], Trigger::Packet(number));
        let policy = step.next.err().map(|why| self.policy(packet.to, why));
        // A flaw must be met even where the step itself would not be taken.
        let counts = matches!(policy, None | Some(OnReject::Fault)) || step.flaw.is_some();
        let open = Open {
            deliver: counts || (policy == Some(OnReject::Drop) && !stays),
            // In a lottery, a copy that is dropped still takes its share.
            duplicate: channel.duplication.is_possible()
                && (counts || (policy == Some(OnReject::Drop) && channel.has_rate())),
            lose: channel.loss.is_possible(),
        };
        (open, Some(step))
    }

    /// A member that has ended can have no row, so it has forgotten none.
    #[inline]
    pub(super) fn policy(&self, member: usize, refusal: Refusal) -> OnReject {
        match self.model.options[member].on_reject {
            OnReject::Fault if refusal == Refusal::Ended => OnReject::Drop,
            policy => policy,
        }
    }

    /// `timers_fire` remembers, for one state, whether the network lets timers fire.
    pub(super) fn can_happen(
        &self,
        numbers: &[u32],
        member: usize,
        trigger: Trigger,
        timers_fire: &mut Option<bool>,
    ) -> bool {
        let (options, flags) = (&self.model.options[member], self.layout.flags(member));
        let step = || self.step(member, numbers[member], trigger);
        let mut timer_fires = || {
            let held = |why| self.policy(member, why) == OnReject::Hold;
            *timers_fire.get_or_insert_with(|| !self.model.slow_timers || self.is_quiet(numbers))
                && (!step().next.is_err_and(held) || step().flaw.is_some())
        };
        match trigger {
            Trigger::Restart => numbers[flags] & DOWN != 0 && !options.stays_down,
            _ if numbers[flags] & DOWN != 0 => false,
            Trigger::Crash => {
                options.can_crash && numbers[self.layout.crashes()] < self.model.crashes
            }
            Trigger::Timeout(timer) => numbers[flags] >> TIMERS >> timer & 1 != 0 && timer_fires(),
            Trigger::Expiry(id) => {
                let armed = &self.local(member, numbers[member]).armed;
                // A timer whose rows all have false guards is no forgotten row.
                armed.iter().any(|timer| timer.id() == id as usize)
                    && step().next.is_ok()
                    && timer_fires()
            }
            Trigger::Local(_) => step().next.is_ok() || step().flaw.is_some(),
            Trigger::Packet(_) => false,
        }
    }

    /// The members on the smaller side of the partition, if there is one.
    pub fn cut_off(&self, numbers: &[u32]) -> u64 {
        let is_cut = |&member: &usize| numbers[self.layout.flags(member)] & CUT_OFF != 0;
        (0..self.layout.members).filter(is_cut).map(bit).sum()
    }

    pub(super) fn can_cut(&self, numbers: &[u32], side: u64) -> bool {
        numbers[self.layout.partitions()] < self.model.partitions
            && side != 0
            && side >> self.layout.members == 0
            && 2 * side.count_ones() as usize <= self.layout.members
            && self.cut_off(numbers) == 0
    }

    /// Whether no message waits that can be delivered, or that is bound to be lost. A replaying
    /// channel never empties, so it does not count.
    fn is_quiet(&self, numbers: &[u32]) -> bool {
        let mut is_quiet = true;
        for member in 0..self.layout.members {
            self.for_each_front(numbers, member, |packet, channel| {
                if is_quiet && channel.kind != Kind::Replaying {
                    let from = sender(packet);
                    is_quiet = self.obstacle(numbers, from, member).is_none()
                        && !(self.open(numbers, packet, channel).deliver
                            && self.goes_through(numbers, Move::Packet(packet, Passage::Deliver)));
                }
            });
        }
        is_quiet
    }

    /// Whether nothing can happen unless a replaying channel delivers, which it need never do.
    pub fn is_stranded(&self, numbers: &[u32]) -> bool {
        let mut is_stranded = true;
        let mut consider =
            |chosen| is_stranded = is_stranded && !self.goes_through(numbers, chosen);
        self.other_moves(numbers, &mut consider);
        for member in 0..self.layout.members {
            self.for_each_front(numbers, member, |packet, channel| {
                if channel.kind != Kind::Replaying {
                    let open = self.open(numbers, packet, channel);
                    let passages = PASSAGES.into_iter().filter(|&passage| open.has(passage));
                    passages.for_each(|passage| consider(Move::Packet(packet, passage)));
                }
            });
        }
        is_stranded
    }

    /// Whether an offered move meets no direct call that is held.
    #[inline]
    pub fn goes_through(&self, numbers: &[u32], chosen: Move) -> bool {
        !self.holds_calls || self.apply(&mut numbers.to_vec(), chosen, &mut Journal::brief())
    }

    /// The member that a move belongs to.
    #[inline]
    pub(super) fn owner(&self, chosen: Move) -> Option<usize> {
        match chosen {
            Move::Packet(packet, _) => Some(self.packet(packet).to),
            Move::Member(member, _) => Some(member),
            Move::Partition(_) | Move::Heal => None,
        }
    }
}

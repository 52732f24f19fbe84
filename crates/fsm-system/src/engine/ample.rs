//! Partial-order reduction: in each state, the moves of a few members stand for all.
//!
//! A set of members is *closed* if nothing that the others do can enable, disable or change a move
//! of its own. Then their moves are a persistent set (Godefroid), and a search that takes only
//! those still finds every deadlock. It also finds every value of what a property reads if
//!
//! - none of the moves changes that, or tells a monitor, and
//! - the other members are not put off for ever: from each state the search can reach one in which
//!   it takes all moves. That is made sure by running ahead, so it needs no stack and no store.
//!
//! The wiring is code, so who sends to whom is not known beforehand. A search assumes the
//! [`Links`] that were seen so far, and is repeated if it sees another. One that sees none is sound
//! for the system in which a send on any other link is a fault, and has found no such fault.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicU64, Ordering};

use fsm_core::support::mix;

use super::{DOWN, Engine, Fact, Journal, Move, Passage, sender};
use crate::member::{bit, ones};
use crate::model::Kind;

/// How many steps to run ahead before all moves are taken anyway.
const MAX_LOOKAHEAD: usize = 256;

/// For each member, those to which it was seen to send.
pub(crate) struct Links(Vec<AtomicU64>);

impl Links {
    pub fn new(members: usize) -> Self {
        Self((0..members).map(|_| AtomicU64::new(0)).collect())
    }

    pub fn learn(&self, engine: &Engine, journal: &Journal) {
        for fact in &journal.facts {
            if let Fact::Sent(packet) = *fact {
                let packet = engine.packet(packet);
                let receivers = &self.0[packet.from];
                if receivers.load(Ordering::Relaxed) & bit(packet.to) == 0 {
                    receivers.fetch_or(bit(packet.to), Ordering::Relaxed);
                }
            }
        }
    }
}

/// What one search takes for granted.
#[derive(Clone, PartialEq)]
pub(crate) struct Assumptions {
    /// For each member, those to which it may send.
    links: Vec<u64>,
    /// For each member, those with which it has a link either way.
    neighbours: Vec<u64>,
    /// The slots that the property may read.
    visible: BTreeSet<usize>,
}

/// The moves of a closed set, and the state after the first that changes anything.
struct Candidate {
    members: u64,
    next: Vec<u32>,
}

impl Engine {
    /// Takes for granted what was seen so far, and all its mirror images: a search under symmetry
    /// sees only one of each.
    pub fn assumptions(&self, seen: &Links, read: Vec<usize>) -> Assumptions {
        let layout = &self.layout;
        let orbit = |member: usize| {
            let set = (self.model.symmetric.iter()).find(|set| set.contains(&member));
            set.map_or(bit(member), |set| set.iter().copied().map(bit).sum())
        };
        let mut links = vec![0; layout.members];
        for (from, receivers) in seen.0.iter().enumerate() {
            for to in ones(receivers.load(Ordering::Relaxed)) {
                for sender in ones(orbit(from)) {
                    links[sender] |= match from == to {
                        true => bit(sender),
                        false => orbit(to) & !bit(sender),
                    };
                }
            }
        }
        let mut visible = BTreeSet::from_iter(read);
        for set in &self.model.symmetric {
            for first in [0, layout.inbox(0), layout.flags(0)] {
                let slots = set.iter().map(|member| first + member);
                if slots.clone().any(|slot| visible.contains(&slot)) {
                    visible.extend(slots);
                }
            }
        }
        let mut neighbours = links.clone();
        for (from, &receivers) in links.iter().enumerate() {
            ones(receivers).for_each(|to| neighbours[to] |= bit(from));
        }
        Assumptions {
            links,
            neighbours,
            visible,
        }
    }

    /// Learns links from some random runs. They are the same runs each time.
    pub fn survey(&self, links: &Links, steps: usize) {
        let start = self.start(&mut Journal::brief());
        let (mut numbers, mut moves) = (start.clone(), Vec::new());
        for step in 1..=steps {
            moves.clear();
            self.moves(&numbers, |chosen, _| moves.push(chosen));
            if moves.is_empty() || step % MAX_LOOKAHEAD == 0 {
                numbers.clone_from(&start);
                continue;
            }
            let chosen = moves[(mix(step as u64) % moves.len() as u64) as usize];
            let mut journal = Journal::full();
            self.apply(&mut numbers, chosen, &mut journal);
            links.learn(self, &journal);
        }
    }

    /// The members whose moves are enough in this state, or `None` if all moves are needed.
    pub fn ample(&self, numbers: &[u32], assumed: &Assumptions, links: &Links) -> Option<u64> {
        let Candidate { members, mut next } = self.candidate(numbers, assumed, links)?;
        let in_flight = |numbers: &[u32]| -> usize {
            let members = 0..self.layout.members;
            members.map(|m| self.in_flight(numbers, m).len()).sum()
        };
        // A state with fewer messages in flight is as good as one that takes all moves: by
        // induction it reaches one. Brent's method notices a loop.
        let (before, mut mark) = (in_flight(numbers), numbers.to_vec());
        for steps in 1..MAX_LOOKAHEAD {
            if in_flight(&next) < before {
                return Some(members);
            }
            self.canonicalize(&mut next, |_, _| {});
            if next == mark {
                break;
            }
            if steps.is_power_of_two() {
                mark.clone_from(&next);
            }
            match self.candidate(&next, assumed, links) {
                Some(candidate) => next = candidate.next,
                None => return Some(members),
            }
        }
        None
    }

    /// Whether a move is one of the set's.
    pub fn is_among(&self, chosen: Move, members: u64) -> bool {
        self.owner(chosen).is_some_and(|m| members & bit(m) != 0)
    }

    fn candidate(
        &self,
        numbers: &[u32],
        assumed: &Assumptions,
        links: &Links,
    ) -> Option<Candidate> {
        let (mut moves, mut movers) = (Vec::with_capacity(16), Some(0));
        self.moves(numbers, |chosen, _| {
            moves.push(chosen);
            movers = movers.zip(self.owner(chosen)).map(|(set, m)| set | bit(m));
        });
        // A partition, and its end, have no owner and bear on every member.
        let movers = movers?;

        let mut needs = [None; 64];
        let mut sets = Vec::new();
        for seed in ones(movers) {
            let (mut members, mut done) = (bit(seed), 0);
            while let Some(member) = ones(members & !done)
                .next()
                .filter(|_| movers & !members != 0)
            {
                done |= bit(member);
                members |=
                    *needs[member].get_or_insert_with(|| self.needs(numbers, member, assumed));
            }
            if movers & !members != 0 {
                let count = moves.iter().filter(|&&m| self.is_among(m, members)).count();
                sets.push((count, members));
            }
        }
        sets.sort_unstable();
        sets.dedup();
        sets.into_iter().find_map(|(_, members)| {
            let own = moves.iter().filter(|&&m| self.is_among(m, members));
            let next = self.try_unseen(numbers, own.copied(), assumed, links)?;
            Some(Candidate { members, next })
        })
    }

    /// The members that can bear on the moves of `member` before it makes one.
    fn needs(&self, numbers: &[u32], member: usize, assumed: &Assumptions) -> u64 {
        let (model, layout) = (&self.model, &self.layout);
        let may_crash = |m: usize| model.options[m].can_crash;
        let has_budget = numbers[layout.crashes()] < model.crashes;
        // Such a member sends nothing more, and does the same with whatever comes.
        let is_over = |m: usize| match numbers[layout.flags(m)] & DOWN {
            0 => self.local(m, numbers[m]).has_ended && !(has_budget && may_crash(m)),
            _ => model.options[m].stays_down,
        };
        let waiting = self.in_flight(numbers, member).iter();
        let senders = waiting.fold(0, |set, &packet| set | bit(sender(packet)));
        let bears_on = |&other: &usize| {
            let (inward, outward) = (model.channel(other, member), model.channel(member, other));
            // What a full channel loses depends on which of its two ends moves first.
            let couples = |c: &crate::Channel| c.kind == Kind::Direct || c.capacity.is_some();
            let is_queued = inward.kind == Kind::Ordered && senders & bit(other) != 0;
            let can_send = assumed.links[other] & bit(member) != 0 && !is_over(other);
            (can_send && (couples(inward) || !(is_queued || is_over(member))))
                || (assumed.links[member] & bit(other) != 0 && couples(outward))
                || (has_budget && may_crash(member) && may_crash(other))
        };
        let rivals = match has_budget && may_crash(member) {
            true => u64::MAX >> (64 - layout.members),
            false => assumed.neighbours[member],
        };
        ones(rivals).filter(bears_on).map(bit).sum()
    }

    /// If no property can see any of `moves`, the state after the first that changes anything.
    fn try_unseen(
        &self,
        numbers: &[u32],
        moves: impl Iterator<Item = Move>,
        assumed: &Assumptions,
        links: &Links,
    ) -> Option<Vec<u32>> {
        let (mut first, mut holds_timers) = (None, !self.model.slow_timers);
        for chosen in moves {
            let (mut next, mut journal) = (numbers.to_vec(), Journal::full());
            let is_possible = self.apply(&mut next, chosen, &mut journal);
            links.learn(self, &journal);
            if !is_possible {
                continue;
            }
            let is_told = |fact: &Fact| matches!(fact, Fact::Observed(_) | Fact::Problem(_));
            let is_changed = |&slot: &usize| next[slot] != numbers[slot];
            if journal.facts.iter().any(is_told) || assumed.visible.iter().any(is_changed) {
                return None;
            }
            // Slow timers depend on all channels, but stay off while this packet waits.
            if let Move::Packet(packet, passage) = chosen {
                let (from, to) = (self.packet(packet).from, self.packet(packet).to);
                holds_timers |= self.model.channel(from, to).kind != Kind::Replaying
                    && (passage == Passage::Deliver || self.obstacle(numbers, from, to).is_some());
            }
            if first.is_none() && next != numbers {
                first = Some(next);
            }
        }
        first.filter(|_| holds_timers)
    }
}

//! The numbered inboxes, and how a packet goes into one or comes out.

use std::sync::atomic::{AtomicU64, Ordering};

use super::Engine;
use super::numbering::{sender, serial};
use crate::member::{bit, hash_words};
use crate::model::{Kind, MAX_BACKLOG};

/// The packets on their way to one member, by sender. Those of an ordered channel stand in the
/// order of sending, and the others in the order of their bits.
pub(crate) struct Inbox {
    /// The packets, and then the fronts, unless those are the same.
    numbers: Numbers,
    len: u32,
    /// Whether one of its channels is at its capacity.
    is_full: bool,
}

/// A list that stands in place if it is short, which saves a wait for memory.
enum Numbers {
    Short(u8, [u32; 11]),
    Long(Box<[u32]>),
}

impl Numbers {
    fn new(list: &[u32]) -> Self {
        let mut short = [0; 11];
        match short.get_mut(..list.len()) {
            Some(slots) => slots.copy_from_slice(list),
            None => return Self::Long(list.into()),
        }
        Self::Short(list.len() as u8, short)
    }
}

impl std::ops::Deref for Numbers {
    type Target = [u32];

    #[inline(always)]
    fn deref(&self) -> &[u32] {
        match self {
            Self::Short(len, numbers) => &numbers[..*len as usize],
            Self::Long(numbers) => numbers,
        }
    }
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

/// The inboxes that came lately of adding a packet or taking one out. A search makes the same few
/// changes again and again, and here they stay in the processor's cache.
///
/// An entry is one word: a key of 41 bits above the new inbox's number. A change whose numbers do
/// not fit is never kept, and a later change takes the place of an earlier one.
pub(super) struct RecentChanges(Box<[AtomicU64]>);

const INBOX_BITS: u32 = 22;
const PACKET_BITS: u32 = 18;
const PLACE_BITS: u32 = 14;

impl RecentChanges {
    pub fn new() -> Self {
        Self(
            (0..1 << PLACE_BITS)
                .map(|_| AtomicU64::new(u64::MAX))
                .collect(),
        )
    }

    /// A packet has one receiver, so the key need not name the member.
    #[inline(always)]
    fn get(
        &self,
        (inbox, packet, is_added): (u32, u32, bool),
        compute: impl FnOnce() -> Option<u32>,
    ) -> Option<u32> {
        let fits = inbox >> INBOX_BITS == 0 && packet >> PACKET_BITS == 0;
        let key = (u64::from(inbox) << PACKET_BITS | u64::from(packet)) << 1 | u64::from(is_added);
        let entry =
            &self.0[(key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - PLACE_BITS)) as usize];
        let known = entry.load(Ordering::Acquire);
        if fits && known >> INBOX_BITS == key {
            return Some(known as u32 & ((1 << INBOX_BITS) - 1));
        }
        let changed = compute()?;
        if fits && changed >> INBOX_BITS == 0 {
            entry.store(key << INBOX_BITS | u64::from(changed), Ordering::Release);
        }
        Some(changed)
    }
}

impl Engine {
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

    /// The inbox with a packet added, unless that packet's channel has no room.
    #[inline]
    pub(super) fn with_packet(&self, inbox: u32, packet: u32) -> Option<u32> {
        (self.recent).get((inbox, serial(packet), true), || {
            self.add_packet(inbox, packet)
        })
    }

    /// The inbox with a packet taken out, if that is at a front.
    #[inline]
    pub(super) fn without_packet(&self, inbox: u32, packet: u32) -> Option<u32> {
        (self.recent).get((inbox, serial(packet), false), || {
            self.remove_packet(inbox, packet)
        })
    }

    #[inline(never)]
    fn add_packet(&self, inbox: u32, number: u32) -> Option<u32> {
        let packet = self.packet(number);
        let channel = self.model.channel(packet.from, packet.to);
        let packets = self.inbox(packet.to, inbox).packets();
        let (mut place, mut queued) = (0, 0);
        for other in packets.iter().map(|&other| self.packet(other)) {
            if other.from > packet.from {
                break;
            }
            queued += usize::from(other.from == packet.from);
            place += usize::from(
                other.from < packet.from
                    || channel.kind == Kind::Ordered
                    || other.value.key < packet.value.key,
            );
        }
        match channel.kind {
            Kind::Replaying if packets.contains(&number) => return Some(inbox),
            Kind::Replaying => {}
            _ if queued >= channel.capacity.unwrap_or(MAX_BACKLOG) => return None,
            _ => {}
        }
        let (head, tail) = packets.split_at(place);
        Some(self.number_inbox(packet.to, &[head, &[number], tail].concat()))
    }

    #[inline(never)]
    fn remove_packet(&self, inbox: u32, number: u32) -> Option<u32> {
        let to = self.packet(number).to;
        let inbox = Some(self.inbox(to, inbox)).filter(|i| i.fronts().contains(&number))?;
        let place = inbox.packets().iter().position(|&other| other == number)?;
        let (head, tail) = inbox.packets().split_at(place);
        Some(self.number_inbox(to, &[head, &tail[1..]].concat()))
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
        let (mut fronts, mut is_full) = (Vec::new(), false);
        for queue in packets.chunk_by(|&a, &b| sender(a) == sender(b)) {
            let channel = self.model.channel(sender(queue[0]), member);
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
        let numbers = Numbers::new(&[packets, &fronts].concat());
        self.count::<Inbox>(size_of_val(&*numbers));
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
}

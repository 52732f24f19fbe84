//! The messages that wait for each member.
//!
//! A driver is offered one message at a time, and that stays in the inbox until its step is over.
//! So a message that is held keeps its place, and a channel's capacity counts what the proof counts.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard};

use super::lock;
use crate::member::{Data, Id, Input, bit};
use crate::model::Kind;
use crate::system::System;

/// What a channel with no capacity holds. A proof gives up long before.
const MOST_WAITING: usize = 4096;

/// What has become of the messages of one [`Network`](super::Network).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counts {
    /// Messages that members here have sent, whatever became of them.
    pub sent: u64,
    /// Messages that members here have accepted.
    pub delivered: u64,
    /// Messages that were [lost on purpose](super::Deployment::lose).
    pub lost: u64,
    /// Messages that met a full channel.
    pub overflowed: u64,
    /// Messages that their member rejected, and that the wiring drops.
    pub dropped: u64,
    /// Datagrams that the operating system did not take.
    pub unsent: u64,
    /// Datagrams that were no message of a member, from its address, to a member at this socket.
    pub bad_datagrams: u64,
    /// [`Fault`](super::Fault)s.
    pub faults: u64,
}

/// Puts an input in a driver's queue.
type Door<M> = Box<dyn Fn(Input<M>) + Send>;

struct Letter<M> {
    from: Id,
    message: M,
    is_held: bool,
}

impl<M: Clone> Letter<M> {
    fn input(&self) -> Input<M> {
        let (from, message) = (self.from, self.message.clone());
        Input::Message { from, message }
    }
}

pub(super) struct Inbox<M> {
    letters: VecDeque<Letter<M>>,
    /// By sender, how many more letters fit.
    room: Vec<usize>,
    /// The senders whose channels keep the order.
    ordered: u64,
    /// The place of the letter that the driver has.
    offered: Option<usize>,
    held: usize,
    door: Option<Door<M>>,
    pub is_claimed: bool,
    pub has_run: bool,
}

impl<M> Inbox<M> {
    /// The member's driver is gone. Its letters wait for the next.
    pub fn close(&mut self) {
        (self.door, self.offered, self.held, self.is_claimed) = (None, None, 0, false);
        self.letters.iter_mut().for_each(|l| l.is_held = false);
    }
}

impl<M: Clone> Inbox<M> {
    pub fn open(&mut self, door: Door<M>) {
        (self.door, self.has_run) = (Some(door), true);
        self.offer();
    }

    /// Offers the driver the first letter that nothing holds back, unless it has one.
    pub fn offer(&mut self) {
        let (None, Some(door)) = (self.offered, &self.door) else {
            return;
        };
        let mut blocked = 0;
        for (place, letter) in self.letters.iter().enumerate() {
            let sender = bit(letter.from.index());
            if letter.is_held {
                blocked |= sender & self.ordered;
            } else if blocked & sender == 0 {
                self.offered = Some(place);
                return door(letter.input());
            }
        }
    }

    pub fn remove_offered(&mut self) {
        if let Some(letter) = (self.offered.take()).and_then(|place| self.letters.remove(place)) {
            self.room[letter.from.index()] += 1;
        }
    }

    pub fn hold_offered(&mut self) {
        if let Some(place) = self.offered.take() {
            self.letters[place].is_held = true;
            self.held += 1;
        }
    }

    /// Frees the held letters that the member would accept.
    pub fn release(&mut self, accepts: impl Fn(&Input<M>) -> bool) {
        let held = self.letters.iter_mut().filter(|letter| letter.is_held);
        for letter in held.take(self.held) {
            letter.is_held = !accepts(&letter.input());
            self.held -= usize::from(!letter.is_held);
        }
    }
}

pub(super) struct Post<M> {
    inboxes: Vec<Mutex<Inbox<M>>>,
    counts: Mutex<Counts>,
}

impl<M> Post<M> {
    pub fn inbox(&self, member: Id) -> MutexGuard<'_, Inbox<M>> {
        lock(&self.inboxes[member.index()])
    }

    pub fn counts(&self) -> MutexGuard<'_, Counts> {
        lock(&self.counts)
    }
}

impl<M: Data> Post<M> {
    pub fn new(system: &System<M>) -> Self {
        let inbox = |to: Id| {
            let channels = || system.ids().map(move |from| system.channel(from, to));
            let keeps_order = |kind| matches!(kind, Kind::Ordered | Kind::Direct);
            let ordered = (channels().enumerate()).filter(|(_, channel)| keeps_order(channel.kind));
            Mutex::new(Inbox {
                letters: VecDeque::new(),
                room: (channels().map(|channel| channel.capacity.unwrap_or(MOST_WAITING)))
                    .collect(),
                ordered: ordered.map(|(from, _)| bit(from)).sum(),
                offered: None,
                held: 0,
                door: None,
                is_claimed: false,
                has_run: false,
            })
        };
        Self {
            inboxes: system.ids().map(inbox).collect(),
            counts: Mutex::default(),
        }
    }

    pub fn deliver(&self, from: Id, to: Id, message: M) {
        let mut inbox = self.inbox(to);
        let Some(room) = inbox.room[from.index()].checked_sub(1) else {
            self.counts().overflowed += 1;
            return;
        };
        inbox.room[from.index()] = room;
        inbox.letters.push_back(Letter {
            from,
            message,
            is_held: false,
        });
        inbox.offer();
    }
}

//! Selective repeat over lossy channels, with a planted fault that lies too deep for a full
//! search: the window is one frame more than half of the sequence numbers. A hunt finds the run in
//! which the receiver takes a frame that was sent again for a new one.

#![allow(missing_docs, clippy::print_stdout)]

use fsm_check::{Checker, Pack};
use fsm_core::{Automaton, Sink};

/// At most 16 sequence numbers, and channels of at most [`ROOM`] frames.
#[derive(Clone, Copy, Debug)]
pub struct SelectiveRepeat {
    pub numbers: u8,
    pub window: u8,
    pub capacity: usize,
}

const ROOM: usize = 8;

/// A channel that keeps the order, and loses what it has no room for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pack)]
struct Channel {
    #[pack(max = ROOM)]
    len: usize,
    frames: [u8; ROOM],
}

impl Channel {
    fn send(&mut self, frame: u8, capacity: usize) {
        if self.len < capacity {
            self.frames[self.len] = frame;
            self.len += 1;
        }
    }

    fn take(&mut self) -> Option<u8> {
        self.len = self.len.checked_sub(1)?;
        let first = std::mem::take(&mut self.frames[0]);
        self.frames.rotate_left(1);
        Some(first)
    }
}

/// Messages are counted modulo twice the sequence numbers. The protocol reads only the sequence
/// number of a frame; the rest stands for its payload, and shows a mix-up.
#[derive(Clone, Debug, Default, PartialEq, Pack)]
pub struct Link {
    /// The sender's oldest message that is not acknowledged.
    #[pack(max = 31)]
    base: u8,
    #[pack(max = 16)]
    outstanding: u8,
    /// A bit for each message from `base` on.
    acknowledged: u16,
    /// The message that the receiver must deliver next.
    #[pack(max = 31)]
    due: u8,
    /// A bit for each message from `due` on, and whether the frame in its place is another's.
    buffered: u16,
    mistaken: u16,
    data: Channel,
    acks: Channel,
    pub has_misdelivered: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Event {
    Send,
    /// The timer of the message at this place in the window runs out.
    Resend(u8),
    Receive,
    ReceiveAck,
    LoseData,
    LoseAck,
}

impl SelectiveRepeat {
    /// Sixteen numbers allow a window of eight.
    pub const PLANTED: Self = Self {
        numbers: 16,
        window: 9,
        capacity: ROOM,
    };

    pub fn checker<'a>(self) -> Checker<'a, Self> {
        use Event::{LoseAck, LoseData, Receive, ReceiveAck, Resend, Send};
        let events = [Send, Receive, ReceiveAck, LoseData, LoseAck];
        Checker::with_events(self, events.into_iter().chain((0..self.window).map(Resend)))
    }

    fn after(&self, message: u8, count: u8) -> u8 {
        (message + count) % (2 * self.numbers)
    }

    /// How far the sequence number of `frame` lies after that of `first`.
    fn place(&self, frame: u8, first: u8) -> u8 {
        (frame + 2 * self.numbers - first) % self.numbers
    }

    fn apply(&self, link: &mut Link, event: Event) -> Option<()> {
        match event {
            Event::Send if link.outstanding < self.window => {
                (link.data).send(self.after(link.base, link.outstanding), self.capacity);
                link.outstanding += 1;
            }
            Event::Resend(at) if at < link.outstanding && link.acknowledged >> at & 1 == 0 => {
                link.data.send(self.after(link.base, at), self.capacity);
            }
            Event::Receive => {
                let frame = link.data.take()?;
                link.acks.send(frame % self.numbers, self.capacity);
                let at = self.place(frame, link.due);
                if at < self.window && link.buffered >> at & 1 == 0 {
                    link.buffered |= 1 << at;
                    link.mistaken |= u16::from(frame != self.after(link.due, at)) << at;
                }
                while link.buffered & 1 == 1 {
                    link.has_misdelivered |= link.mistaken & 1 == 1;
                    (link.buffered, link.mistaken) = (link.buffered >> 1, link.mistaken >> 1);
                    link.due = self.after(link.due, 1);
                }
            }
            Event::ReceiveAck => {
                let at = self.place(link.acks.take()?, link.base);
                link.acknowledged |= u16::from(at < link.outstanding) << at;
                while link.acknowledged & 1 == 1 {
                    link.acknowledged >>= 1;
                    link.outstanding -= 1;
                    link.base = self.after(link.base, 1);
                }
            }
            Event::LoseData => _ = link.data.take()?,
            Event::LoseAck => _ = link.acks.take()?,
            Event::Send | Event::Resend(_) => return None,
        }
        Some(())
    }
}

impl Automaton for SelectiveRepeat {
    type State = Link;
    type Event<'e> = Event;
    type Output = ();
    type Rejection = ();

    fn initial(&self, _: &mut impl Sink<()>) -> Link {
        Link::default()
    }

    fn step(&self, link: &mut Link, &event: &Event, _: &mut impl Sink<()>) -> Result<(), ()> {
        self.apply(link, event).ok_or(())
    }
}

pub(crate) fn main() {
    let checker = SelectiveRepeat::PLANTED.checker().max_memory(256 << 20);
    let verdict = checker.hunt().seed(1).always(|link| !link.has_misdelivered);
    let trace = verdict.assert_fails().trace().expect("a fault has a trace");
    println!("A wrong message is delivered after {} steps:", trace.len());
    println!(
        "{:?}\n{}",
        Vec::from_iter(trace.events()),
        verdict.notes()[0]
    );
}

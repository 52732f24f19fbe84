//! The bounded queue between the handles and a driver.
//!
//! It serves threads and tasks alike, and takes memory only for the messages in it. A sender that
//! finds it full leaves its message in a second line with a ticket, and the driver moves one message
//! up for each that it takes. So senders are served in order, and none is woken in vain.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard};
use std::task::Waker;

use crate::wake::{lock, register};

const DEFAULT_CAPACITY: usize = 1024;

pub(crate) struct Mailbox<M>(Mutex<Queues<M>>);

struct Queues<M> {
    admitted: VecDeque<M>,
    /// By ticket. It is empty unless `admitted` is full or the mailbox is closed.
    waiting: VecDeque<Waiting<M>>,
    next_ticket: u64,
    capacity: usize,
    handles: usize,
    closed: bool,
    stop_asked: bool,
    /// Set while the driver waits for a message.
    driver: Option<Waker>,
}

struct Waiting<M> {
    ticket: u64,
    message: M,
    sender: Waker,
}

/// What became of a message that was offered.
pub(crate) enum Offer<M> {
    Admitted,
    Waiting { ticket: u64 },
    Full(M),
    Closed(M),
}

/// Why the driver got no message.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Empty {
    Open,
    /// No handle is left.
    Deserted,
    /// The driver itself closed the mailbox.
    Closed,
    Stopped,
}

impl<M> Queues<M> {
    fn place_of(&self, ticket: u64) -> Option<usize> {
        self.waiting
            .binary_search_by_key(&ticket, |waiting| waiting.ticket)
            .ok()
    }

    /// Moves the first waiting message up if there is room, and gives its sender's waker.
    fn admit(&mut self) -> Option<Waker> {
        if self.closed || self.admitted.len() >= self.capacity {
            return None;
        }
        let waiting = self.waiting.pop_front()?;
        self.admitted.push_back(waiting.message);
        Some(waiting.sender)
    }
}

fn wake_driver<M>(mut queues: MutexGuard<'_, Queues<M>>) {
    let driver = queues.driver.take();
    drop(queues);
    if let Some(driver) = driver {
        driver.wake();
    }
}

impl<M> Mailbox<M> {
    /// With no room, the message waits if there is a `sender` to wake, and comes back otherwise.
    pub fn offer(&self, message: M, sender: Option<&Waker>) -> Offer<M> {
        let mut queues = lock(&self.0);
        if queues.closed {
            return Offer::Closed(message);
        }
        if queues.admitted.len() < queues.capacity {
            queues.admitted.push_back(message);
            wake_driver(queues);
            return Offer::Admitted;
        }
        let Some(sender) = sender else {
            return Offer::Full(message);
        };
        let ticket = queues.next_ticket;
        queues.next_ticket += 1;
        queues.waiting.push_back(Waiting {
            ticket,
            message,
            sender: sender.clone(),
        });
        Offer::Waiting { ticket }
    }

    /// What has become of a message that had to wait.
    pub fn follow(&self, ticket: u64, sender: &Waker) -> Offer<M> {
        let mut queues = lock(&self.0);
        match queues.place_of(ticket) {
            None => Offer::Admitted,
            Some(place) if queues.closed => queues
                .waiting
                .remove(place)
                .map_or(Offer::Admitted, |waiting| Offer::Closed(waiting.message)),
            Some(place) => {
                queues.waiting[place].sender.clone_from(sender);
                Offer::Waiting { ticket }
            }
        }
    }

    /// Takes a message back, if it still waits.
    pub fn withdraw(&self, ticket: u64) -> Option<M> {
        let mut queues = lock(&self.0);
        let place = queues.place_of(ticket)?;
        queues.waiting.remove(place).map(|waiting| waiting.message)
    }

    /// Refuses all further messages. Those that were admitted can still be taken.
    pub fn close(&self, stop_asked: bool) {
        let mut queues = lock(&self.0);
        queues.closed = true;
        queues.stop_asked |= stop_asked;
        let senders: Vec<Waker> = (queues.waiting.iter())
            .map(|waiting| waiting.sender.clone())
            .collect();
        wake_driver(queues);
        senders.into_iter().for_each(Waker::wake);
    }

    pub fn is_closed(&self) -> bool {
        lock(&self.0).closed
    }

    pub fn len(&self) -> usize {
        lock(&self.0).admitted.len()
    }

    pub fn add_handle(&self) {
        lock(&self.0).handles += 1;
    }

    pub fn remove_handle(&self) {
        let mut queues = lock(&self.0);
        queues.handles -= 1;
        if queues.handles == 0 {
            wake_driver(queues);
        }
    }
}

/// The driver's end. However the driver ends, dropping this leaves nobody waiting for it.
pub(crate) struct Receiver<M>(Arc<Mailbox<M>>);

impl<M> Receiver<M> {
    pub fn new() -> Self {
        Self(Arc::new(Mailbox(Mutex::new(Queues {
            admitted: VecDeque::new(),
            waiting: VecDeque::new(),
            next_ticket: 0,
            capacity: DEFAULT_CAPACITY,
            handles: 0,
            closed: false,
            stop_asked: false,
            driver: None,
        }))))
    }

    pub fn mailbox(&self) -> &Arc<Mailbox<M>> {
        &self.0
    }

    pub fn set_capacity(&self, capacity: usize) {
        let mut queues = lock(&self.0.0);
        queues.capacity = capacity;
        let senders: Vec<Waker> = std::iter::from_fn(|| queues.admit()).collect();
        drop(queues);
        senders.into_iter().for_each(Waker::wake);
    }

    /// The next message. With none, `driver` is woken when that or the reason for it changes.
    #[inline]
    pub fn take(&self, driver: &Waker) -> Result<M, Empty> {
        let mut queues = lock(&self.0.0);
        if let Some(message) = queues.admitted.pop_front() {
            let sender = queues.admit();
            drop(queues);
            if let Some(sender) = sender {
                sender.wake();
            }
            return Ok(message);
        }
        register(&mut queues.driver, driver);
        Err(if queues.stop_asked {
            Empty::Stopped
        } else if queues.closed {
            Empty::Closed
        } else if queues.handles == 0 {
            Empty::Deserted
        } else {
            Empty::Open
        })
    }
}

impl<M> Drop for Receiver<M> {
    fn drop(&mut self) {
        self.0.close(false);
        // A message may hold a handle, whose own drop takes the lock.
        let unread = std::mem::take(&mut lock(&self.0.0).admitted);
        drop(unread);
    }
}

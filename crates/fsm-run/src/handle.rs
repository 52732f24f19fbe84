//! The user's end of a driver's queue.

use std::fmt;
use std::future::Future;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use fsm_core::{Automaton, Snapshot};

use crate::error::{CallError, SendError, Stopped};
use crate::mailbox::{Mailbox, Offer};
use crate::wake::{Promise, Promised, block_on, promise};

pub(crate) type Event<A> = <A as Automaton>::Event<'static>;
pub(crate) type Condition<S> = Box<dyn Fn(&S) -> bool + Send>;
pub(crate) type Answer<A> = Result<u64, CallError<<A as Automaton>::Rejection>>;

pub(crate) enum Message<A: Automaton> {
    Event(Event<A>, Option<Promise<Answer<A>>>),
    Watch(Box<Watcher<A::State>>),
}

/// Somebody who waits for a state.
pub(crate) struct Watcher<S> {
    pub condition: Condition<S>,
    pub promise: Promise<Result<Snapshot<S>, Stopped>>,
}

impl<A: Automaton> Message<A> {
    fn into_event(self) -> Event<A> {
        match self {
            Self::Event(event, _) => event,
            Self::Watch(_) => unreachable!("a sender gets its own message back"),
        }
    }
}

/// Sends events to a driver, from any thread or task. Clones share one queue.
///
/// A method that may have to wait returns a future: `.await` it in async code, and call its `wait`
/// elsewhere. Events from one sender are taken in the order sent.
pub struct Handle<A: Automaton>(Arc<Mailbox<Message<A>>>);

impl<A: Automaton> Handle<A> {
    pub(crate) fn new(mailbox: &Arc<Mailbox<Message<A>>>) -> Self {
        mailbox.add_handle();
        Self(Arc::clone(mailbox))
    }

    /// Queues `event` if there is room, and never waits.
    ///
    /// # Errors
    ///
    /// If the queue is full or the driver takes no more events. The error holds the event.
    #[inline]
    pub fn try_send(&self, event: A::Event<'static>) -> Result<(), SendError<A::Event<'static>>> {
        match self.0.offer(Message::Event(event, None), None) {
            Offer::Admitted | Offer::Waiting { .. } => Ok(()),
            Offer::Full(message) => Err(SendError::Full(message.into_event())),
            Offer::Closed(message) => Err(SendError::Stopped(message.into_event())),
        }
    }

    /// Queues `event`, and waits for room if there is none.
    ///
    /// This is no acknowledgement: a crash loses the queue, and a rejection is not reported here.
    /// For both, use [`call`](Self::call).
    #[inline]
    pub fn send(&self, event: A::Event<'static>) -> Sending<'_, A> {
        Sending(self.deliver(Message::Event(event, None)))
    }

    /// Sends `event` and waits for its step, whose number it gives.
    ///
    /// The answer is an acknowledgement: the step is in the journal, if there is one, and its
    /// outputs have been handled. Effects that they started may still be running.
    pub fn call(
        &self,
        event: A::Event<'static>,
    ) -> Asking<'_, A, Result<u64, CallError<A::Rejection>>> {
        let (promise, answer) = promise();
        Asking {
            delivery: self.deliver(Message::Event(event, Some(promise))),
            answer,
            unanswered: || Err(CallError::Stopped),
        }
    }

    /// The run as it is after the events that were queued before.
    pub fn snapshot(&self) -> Asking<'_, A, Result<Snapshot<A::State>, Stopped>> {
        self.until(|_| true)
    }

    /// Waits for a state that meets `condition`, from the events that were queued before onwards.
    /// No step is missed.
    pub fn until(
        &self,
        condition: impl Fn(&A::State) -> bool + Send + 'static,
    ) -> Asking<'_, A, Result<Snapshot<A::State>, Stopped>> {
        let (promise, answer) = promise();
        let condition = Box::new(condition);
        Asking {
            delivery: self.deliver(Message::Watch(Box::new(Watcher { condition, promise }))),
            answer,
            unanswered: || Err(Stopped),
        }
    }

    /// Asks for a [clean stop](crate::Driver#how-a-run-ends), and does not wait for it.
    pub fn stop(&self) {
        self.0.close(true);
    }

    /// Whether the driver takes no more events.
    pub fn is_stopped(&self) -> bool {
        self.0.is_closed()
    }

    /// How many messages are in the queue.
    pub fn queued(&self) -> usize {
        self.0.len()
    }

    #[inline]
    fn deliver(&self, message: Message<A>) -> Delivery<'_, A> {
        Delivery {
            mailbox: &self.0,
            message: Some(message),
            ticket: None,
        }
    }
}

impl<A: Automaton> Clone for Handle<A> {
    fn clone(&self) -> Self {
        Self::new(&self.0)
    }
}

impl<A: Automaton> Drop for Handle<A> {
    fn drop(&mut self) {
        self.0.remove_handle();
    }
}

impl<A: Automaton> fmt::Debug for Handle<A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Handle")
            .field("queued", &self.queued())
            .field("stopped", &self.is_stopped())
            .finish()
    }
}

/// A message on its way into the queue. Dropping it while it waits takes it back.
struct Delivery<'h, A: Automaton> {
    mailbox: &'h Mailbox<Message<A>>,
    message: Option<Message<A>>,
    ticket: Option<u64>,
}

impl<A: Automaton> Unpin for Delivery<'_, A> {}

impl<A: Automaton> Delivery<'_, A> {
    #[inline]
    fn poll(&mut self, context: &Context<'_>) -> Poll<Result<(), Message<A>>> {
        let offer = match (self.message.take(), self.ticket.take()) {
            (Some(message), _) => self.mailbox.offer(message, Some(context.waker())),
            (None, Some(ticket)) => self.mailbox.follow(ticket, context.waker()),
            (None, None) => Offer::Admitted,
        };
        match offer {
            Offer::Admitted => Poll::Ready(Ok(())),
            Offer::Full(message) | Offer::Closed(message) => Poll::Ready(Err(message)),
            Offer::Waiting { ticket } => {
                self.ticket = Some(ticket);
                Poll::Pending
            }
        }
    }
}

impl<A: Automaton> Drop for Delivery<'_, A> {
    #[inline]
    fn drop(&mut self) {
        if let Some(ticket) = self.ticket {
            self.mailbox.withdraw(ticket);
        }
    }
}

/// The future of [`Handle::send`]. If it is dropped while it waits for room, the event is not sent.
#[must_use = "nothing is sent until you `.await` this or call `wait`"]
pub struct Sending<'h, A: Automaton>(Delivery<'h, A>);

impl<A: Automaton> Sending<'_, A> {
    /// Blocks the thread until the event is queued.
    ///
    /// # Errors
    ///
    /// If the driver takes no more events. The error holds the event.
    pub fn wait(self) -> Result<(), SendError<A::Event<'static>>> {
        block_on(self)
    }
}

impl<A: Automaton> Future for Sending<'_, A> {
    type Output = Result<(), SendError<A::Event<'static>>>;

    #[inline]
    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        (self.0.poll(context)).map_err(|message| SendError::Stopped(message.into_event()))
    }
}

impl<A: Automaton> fmt::Debug for Sending<'_, A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sending").finish_non_exhaustive()
    }
}

/// The future of a driver's answer. Dropping it does not take back a message that is in the queue.
#[must_use = "nothing is sent until you `.await` this or call `wait`"]
pub struct Asking<'h, A: Automaton, T> {
    delivery: Delivery<'h, A>,
    answer: Promised<T>,
    unanswered: fn() -> T,
}

impl<A: Automaton, T> Asking<'_, A, T> {
    /// Blocks the thread until the driver answers. A driver's own output handler must not call this.
    pub fn wait(self) -> T {
        block_on(self)
    }
}

impl<A: Automaton, T> Future for Asking<'_, A, T> {
    type Output = T;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<T> {
        // A message that comes back is dropped with its promise, which ends the wait below.
        drop(ready!(self.delivery.poll(context)));
        (Pin::new(&mut self.answer).poll(context))
            .map(|answer| answer.unwrap_or_else(self.unanswered))
    }
}

impl<A: Automaton, T> fmt::Debug for Asking<'_, A, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Asking").finish_non_exhaustive()
    }
}

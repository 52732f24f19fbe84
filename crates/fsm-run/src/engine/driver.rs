use std::fmt;
use std::time::Duration;

use fsm_core::{Automaton, Observer, Snapshot};

use super::log::{Agenda, Log, Recovered};
use crate::effects::Effects;
use crate::handle::{Handle, Message};
use crate::mailbox::Receiver;

pub(crate) type Handler<A> = Box<dyn FnMut(<A as Automaton>::Output, &mut Effects<'_, A>) + Send>;

/// An automaton with all that it needs to run in real time. The [crate's page](crate) has an example.
///
/// Set it up, and then start it with [`spawn_thread`](Self::spawn_thread), `spawn_tokio` or
/// [`virtual_clock`](Self::virtual_clock). It behaves alike on all three.
///
/// # How a run ends
///
/// | Cause | What happens |
/// |---|---|
/// | A final state | The queue closes and timers end. Running effects are waited for. |
/// | A stop | The queue closes, and the events in it are taken. Then no timer fires, and running effects get the [`grace`](Self::grace) to end. |
/// | No handle, timer or effect is left | It ends at once, as nothing can happen any more. |
///
/// A run never waits for a job that has a [`while_in`](crate::Job::while_in).
#[must_use = "a driver does nothing until it is started"]
pub struct Driver<A: Automaton, O = ()> {
    pub(crate) automaton: A,
    /// `None` for the initial state.
    pub(crate) start: Option<Box<Recovered<A>>>,
    pub(crate) observer: O,
    pub(crate) handler: Handler<A>,
    pub(crate) log: Option<Box<dyn Log<A>>>,
    pub(crate) receiver: Receiver<Message<A>>,
    pub(crate) grace: Duration,
    pub(crate) ends_at_final: bool,
}

impl<A: Automaton> Driver<A> {
    /// A driver that starts in the initial state, and drops all outputs.
    pub fn new(automaton: A) -> Self {
        Self {
            automaton,
            start: None,
            observer: (),
            handler: Box::new(|_, _| {}),
            log: None,
            receiver: Receiver::new(),
            grace: Duration::from_secs(5),
            ends_at_final: true,
        }
    }

    /// A driver that goes on from a snapshot.
    ///
    /// The timers that the state arms start afresh. A snapshot holds no effects, and no timers that
    /// outputs have set: to keep those, and the deadlines, use a journal.
    pub fn resume(automaton: A, snapshot: Snapshot<A::State>) -> Self {
        let start = Recovered {
            snapshot,
            agenda: Agenda::new(),
            at: Duration::ZERO,
        };
        Self {
            start: Some(Box::new(start)),
            ..Self::new(automaton)
        }
    }

    /// Attaches an observer, which sees each step and each rejection before the journal has it.
    pub fn with_observer<O: Observer<A>>(self, observer: O) -> Driver<A, O> {
        Driver {
            automaton: self.automaton,
            start: self.start,
            observer,
            handler: self.handler,
            log: self.log,
            receiver: self.receiver,
            grace: self.grace,
            ends_at_final: self.ends_at_final,
        }
    }
}

impl<A: Automaton, O> Driver<A, O> {
    /// Says what each output means. `handler` gets them in order, after their step is journalled.
    ///
    /// The next step waits for it, so it should do only what is quick, and give the rest to [`Effects`].
    pub fn on_output(
        mut self,
        handler: impl FnMut(A::Output, &mut Effects<'_, A>) + Send + 'static,
    ) -> Self {
        self.handler = Box::new(handler);
        self
    }

    /// Sets how many messages the queue holds; the default is 1,024. Only those in it take memory.
    ///
    /// Timers and the results of effects do not pass through the queue, so it cannot hold them up.
    ///
    /// # Panics
    ///
    /// If `messages` is 0.
    pub fn capacity(self, messages: usize) -> Self {
        assert!(messages > 0, "a driver's queue needs room for a message");
        self.receiver.set_capacity(messages);
        self
    }

    /// Sets how long a stop waits for running effects before it cancels them; the default is 5 s.
    pub fn grace(mut self, time: Duration) -> Self {
        self.grace = time;
        self
    }

    /// Lets the run go on in a final state, for an automaton in which that only means "may end here".
    pub fn run_past_final(mut self) -> Self {
        self.ends_at_final = false;
        self
    }

    /// A handle, which already queues events. So drivers can be wired to each other before they start.
    pub fn handle(&self) -> Handle<A> {
        Handle::new(self.receiver.mailbox())
    }
}

impl<A: Automaton, O> fmt::Debug for Driver<A, O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Driver")
            .field("resumes", &self.start.is_some())
            .field("journalled", &self.log.is_some())
            .field("grace", &self.grace)
            .finish_non_exhaustive()
    }
}

//! What an output handler can ask of the driver.

use std::borrow::Cow;
use std::fmt;
use std::future::{self, Future};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::Duration;

use fsm_core::Automaton;

use crate::handle::{Condition, Event, Handle, Message};
use crate::mailbox::Mailbox;
use crate::platform::{BoxFuture, Platform};
use crate::wake::lock;

type BlockingWork<E> = Box<dyn FnOnce(&Cancellation) -> Option<E> + Send>;

pub(crate) enum Work<E> {
    Timer { due: Duration, event: E },
    Future(BoxFuture<Option<E>>),
    Blocking(BlockingWork<E>),
}

/// How long a job may run.
pub(crate) enum Scope<S> {
    Detached,
    /// Until the state with this index is left.
    State(usize),
    While(Condition<S>),
}

pub(crate) enum Request<A: Automaton> {
    Start(Job<A>),
    Cancel(Name),
}

/// Which output is being handled.
#[derive(Clone, Copy)]
pub(crate) struct Occasion {
    pub step: u64,
    pub index: usize,
    /// The time of the step, if it has been read.
    pub at: Option<Duration>,
    /// The state whose entry action gave the output.
    pub owner: Option<usize>,
    pub is_repeat: bool,
}

/// Starts effects and timers for the output that is being handled.
///
/// An effect gives an event, or `None`, and the driver feeds that to the automaton. If an entry
/// action gave the output, the effect belongs to that state: leaving the state cancels it, and its
/// result is never seen. [`Job`] can change this.
pub struct Effects<'d, A: Automaton> {
    pub(crate) requests: &'d mut Vec<Request<A>>,
    pub(crate) occasion: Occasion,
    pub(crate) state: &'d A::State,
    pub(crate) platform: &'d Platform,
    pub(crate) mailbox: &'d Arc<Mailbox<Message<A>>>,
}

impl<A: Automaton> Effects<'_, A> {
    /// Runs a future, which is dropped if it is cancelled.
    ///
    /// The driver polls it between steps, so it must not block. Only on tokio may it use tokio's
    /// timers and sockets.
    pub fn spawn<R: Into<Option<A::Event<'static>>>>(
        &mut self,
        effect: impl Future<Output = R> + Send + 'static,
    ) -> &mut Job<A> {
        self.start_effect(Work::Future(Box::pin(async { effect.await.into() })))
    }

    /// As [`spawn`](Self::spawn), for a future that can fail: `failed` makes an event of its error.
    pub fn try_spawn<X>(
        &mut self,
        effect: impl Future<Output = Result<A::Event<'static>, X>> + Send + 'static,
        failed: impl FnOnce(X) -> A::Event<'static> + Send + 'static,
    ) -> &mut Job<A> {
        self.spawn(async { effect.await.unwrap_or_else(failed) })
    }

    /// Runs code that blocks, on a thread of its own or in tokio's pool for such work.
    ///
    /// A thread cannot be interrupted. If the effect is cancelled its result is dropped, and it can
    /// ask its [`Cancellation`] whether to give up early.
    pub fn spawn_blocking<R: Into<Option<A::Event<'static>>>>(
        &mut self,
        effect: impl FnOnce(&Cancellation) -> R + Send + 'static,
    ) -> &mut Job<A> {
        self.start_effect(Work::Blocking(Box::new(|asked| effect(asked).into())))
    }

    /// Feeds back the result of an effect that the handler has carried out itself.
    pub fn feed(&mut self, event: A::Event<'static>) -> &mut Job<A>
    where
        A::Event<'static>: Send + 'static,
    {
        self.spawn(future::ready(event))
    }

    /// Has `event` fed to the automaton when `delay` has passed since the step.
    ///
    /// This is for automata that ask for timers by their outputs, so the timer belongs to no state.
    /// Give it a [name](Job::named) to set it again or cancel it.
    pub fn set_timer(&mut self, delay: Duration, event: A::Event<'static>) -> &mut Job<A> {
        let due = self.now().saturating_add(delay);
        self.start(Work::Timer { due, event }, Scope::Detached)
    }

    /// Cancels the timer or effect of this name, if there is one. Its event will not come.
    pub fn cancel(&mut self, name: impl Into<Name>) {
        self.requests.push(Request::Cancel(name.into()));
    }

    /// A handle to this driver, for an effect that sends many events, such as a socket's reader.
    pub fn handle(&self) -> Handle<A> {
        Handle::new(self.mailbox)
    }

    /// The current state: the one after the step, or for a repeat the one that the run resumed in.
    pub fn state(&self) -> &A::State {
        self.state
    }

    /// The time of the step, since the Unix epoch. A repeat has the time of the first try.
    pub fn now(&mut self) -> Duration {
        *self.occasion.at.get_or_insert_with(|| self.platform.now())
    }

    /// The number of the step, and the output's place among those of the step.
    ///
    /// No other output of the run has this key, and a repeat has the same. Pass it to a service,
    /// with a name for the run, and the service can tell a repeat from a new request.
    pub fn key(&self) -> (u64, usize) {
        (self.occasion.step, self.occasion.index)
    }

    /// Whether the output comes from the journal, and so may have been handled before the restart.
    pub fn is_repeat(&self) -> bool {
        self.occasion.is_repeat
    }

    fn start_effect(&mut self, work: Work<Event<A>>) -> &mut Job<A> {
        let scope = self.occasion.owner.map_or(Scope::Detached, Scope::State);
        self.start(work, scope)
    }

    fn start(&mut self, work: Work<Event<A>>, scope: Scope<A::State>) -> &mut Job<A> {
        let name = None;
        self.requests
            .push(Request::Start(Job { work, scope, name }));
        match self.requests.last_mut() {
            Some(Request::Start(job)) => job,
            _ => unreachable!("the job was just pushed"),
        }
    }
}

impl<A: Automaton> fmt::Debug for Effects<'_, A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Effects")
            .field("key", &self.key())
            .field("is_repeat", &self.is_repeat())
            .finish_non_exhaustive()
    }
}

/// An effect or a timer that starts when the handler returns.
pub struct Job<A: Automaton> {
    pub(crate) work: Work<Event<A>>,
    pub(crate) scope: Scope<A::State>,
    pub(crate) name: Option<Name>,
}

impl<A: Automaton> Job<A> {
    /// Names the job for [`Effects::cancel`], and cancels any other job of this name.
    pub fn named(&mut self, name: impl Into<Name>) -> &mut Self {
        self.name = Some(name.into());
        self
    }

    /// Lets the job run just as long as the state meets `condition`, whichever state asked for it.
    ///
    /// This is how a hand-written automaton ties an effect to its states. A run that ends does not
    /// wait for such a job, so it also suits one that never ends.
    pub fn while_in(
        &mut self,
        condition: impl Fn(&A::State) -> bool + Send + 'static,
    ) -> &mut Self {
        self.scope = Scope::While(Box::new(condition));
        self
    }

    /// Lets the job outlive the state that asked for it.
    pub fn detach(&mut self) -> &mut Self {
        self.scope = Scope::Detached;
        self
    }
}

impl<A: Automaton> fmt::Debug for Job<A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Job").field("name", &self.name)).finish_non_exhaustive()
    }
}

/// The name of a [`Job`]: a text, a number, or both, as in `("retry", peer)`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Name(Option<u64>, Cow<'static, str>);

impl From<&'static str> for Name {
    fn from(text: &'static str) -> Self {
        Self(None, text.into())
    }
}

impl From<String> for Name {
    fn from(text: String) -> Self {
        Self(None, text.into())
    }
}

impl From<u64> for Name {
    fn from(number: u64) -> Self {
        ("", number).into()
    }
}

impl From<(&'static str, u64)> for Name {
    fn from((text, number): (&'static str, u64)) -> Self {
        Self(Some(number), text.into())
    }
}

/// Tells a blocking effect that its result is no longer wanted.
#[derive(Debug, Default)]
pub struct Cancellation {
    cancelled: Mutex<bool>,
    changed: Condvar,
}

impl Cancellation {
    /// Whether the effect was cancelled, or its driver has ended.
    pub fn is_cancelled(&self) -> bool {
        *lock(&self.cancelled)
    }

    /// Sleeps for `time` of the real clock or until the effect is cancelled, and says whether it was.
    pub fn wait(&self, time: Duration) -> bool {
        let woken = (self.changed).wait_timeout_while(lock(&self.cancelled), time, |done| !*done);
        *woken.unwrap_or_else(PoisonError::into_inner).0
    }
}

/// Cancels a blocking effect when its job is dropped.
pub(crate) struct CancelOnDrop(pub Arc<Cancellation>);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        *lock(&self.0.cancelled) = true;
        self.0.changed.notify_all();
    }
}

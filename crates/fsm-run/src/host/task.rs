use std::fmt;
use std::future::Future;
use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;

use fsm_core::{Automaton, Observer};
use tokio::task::JoinHandle;
use tokio::time::{Instant, Sleep};

use crate::engine::Engine;
use crate::platform::Platform;
use crate::{Driver, Finished, Handle, RunError};

/// A longer sleep is made in parts, as an `Instant` cannot hold every deadline.
const LONGEST_SLEEP: Duration = Duration::from_secs(86_400 * 365);

impl<A, O> Driver<A, O>
where
    A: Automaton<State: Send, Event<'static>: Send + 'static, Output: Send, Rejection: Send>
        + Send
        + 'static,
    O: Observer<A> + Send + 'static,
{
    /// Starts the run as a task of the current tokio runtime, whose clock it follows, paused or not.
    ///
    /// # Panics
    ///
    /// Outside a runtime. Timers and a stop's grace need one with its time driver enabled.
    pub fn spawn_tokio(self) -> TokioRun<A, O> {
        let handle = self.handle();
        let task = tokio::spawn(Task {
            engine: Some(Box::new(Engine::new(self, Platform::tokio()))),
            alarm: None,
        });
        TokioRun { handle, task }
    }
}

struct Task<A: Automaton, O> {
    engine: Option<Box<Engine<A, O>>>,
    /// Made for the first timer, so that a machine without any does not pay for it.
    alarm: Option<Pin<Box<Sleep>>>,
}

impl<A: Automaton<Event<'static>: Send + 'static>, O: Observer<A>> Future for Task<A, O> {
    type Output = Result<Finished<A, O>, RunError>;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        let this = self.get_mut();
        let mut engine = this.engine.take().expect("a task ends only once");
        if let Poll::Ready(ending) = engine.poll(context) {
            return Poll::Ready(Ok(engine.finish(ending?)));
        }
        if let Some(due) = engine.next_deadline() {
            let now = Instant::now();
            let wake_at = now + due.saturating_sub(engine.platform.now()).min(LONGEST_SLEEP);
            let alarm =
                (this.alarm).get_or_insert_with(|| Box::pin(tokio::time::sleep_until(wake_at)));
            // A timer that each event puts off is cheaper left to ring early, once, than moved each time.
            if alarm.is_elapsed() || wake_at + Duration::from_micros(100) < alarm.deadline() {
                alarm.as_mut().reset(wake_at);
            }
            if alarm.as_mut().poll(context).is_ready() {
                context.waker().wake_by_ref();
            }
        }
        this.engine = Some(engine);
        Poll::Pending
    }
}

/// A driver in a task of tokio. If this is dropped, the run goes on for as long as anything can happen.
pub struct TokioRun<A: Automaton, O = ()> {
    handle: Handle<A>,
    task: JoinHandle<Result<Finished<A, O>, RunError>>,
}

impl<A: Automaton, O> TokioRun<A, O> {
    /// The handle, to use or to clone.
    pub fn handle(&self) -> &Handle<A> {
        &self.handle
    }

    /// Waits until the [run ends](Driver#how-a-run-ends).
    ///
    /// # Errors
    ///
    /// If the journal could not be written, the run panicked, or its runtime shut down.
    pub async fn join(self) -> Result<Finished<A, O>, RunError> {
        drop(self.handle);
        self.task.await.map_err(|error| {
            (error.try_into_panic())
                .map_or(RunError::Aborted, |payload| RunError::panicked(&*payload))
        })?
    }

    /// Asks for a clean stop, and waits for it.
    ///
    /// # Errors
    ///
    /// As for [`join`](Self::join).
    pub async fn stop(self) -> Result<Finished<A, O>, RunError> {
        self.handle.stop();
        self.join().await
    }
}

impl<A: Automaton, O> fmt::Debug for TokioRun<A, O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("TokioRun").field(&self.handle).finish()
    }
}

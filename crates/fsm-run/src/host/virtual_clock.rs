use std::cell::RefCell;
use std::fmt;
use std::future::Future;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll, Wake, Waker};
use std::time::Duration;

use fsm_core::{Automaton, Observer, Runner};

use crate::engine::Engine;
use crate::platform::Platform;
use crate::{CallError, Driver, Ending, Finished, Handle, RunError};

/// Polls of the engine at one instant, each of up to 128 steps, that count as a run without end.
const RESTLESS: u32 = 10_000;

impl<A: Automaton<Event<'static>: Send + 'static>, O: Observer<A>> Driver<A, O> {
    /// Starts the run on a clock that moves only when told to. It shows zero, or for a run that
    /// resumes, the last time in its journal.
    pub fn virtual_clock(self) -> VirtualRun<A, O> {
        self.virtual_clock_at(Duration::ZERO)
    }

    /// As [`virtual_clock`](Self::virtual_clock), but no earlier than `now`: a run that was down until then.
    pub fn virtual_clock_at(self, now: Duration) -> VirtualRun<A, O> {
        let blocking = RefCell::default();
        let mut run = VirtualRun {
            handle: self.handle(),
            engine: Engine::new(self, Platform::Virtual { now, blocking }),
            woken: Arc::default(),
            outcome: None,
        };
        run.come_to_rest();
        run
    }
}

#[derive(Default)]
struct Flag(AtomicBool);

impl Wake for Flag {
    fn wake(self: Arc<Self>) {
        self.0.store(true, Ordering::SeqCst);
    }
}

/// A driver on a virtual clock, for tests. It starts no thread, so each run of a test is the same.
///
/// Futures are polled as far as they go. Blocking effects take no time, and run on the calling
/// thread at the next [`advance`](Self::advance). To stand in for a slow service, have the handler
/// set a timer. Dropping the run is a crash.
///
/// Its methods panic if the run takes about a million steps in which no time passes.
pub struct VirtualRun<A: Automaton, O = ()> {
    engine: Engine<A, O>,
    handle: Handle<A>,
    woken: Arc<Flag>,
    outcome: Option<Result<Ending, RunError>>,
}

impl<A: Automaton<Event<'static>: Send + 'static>, O: Observer<A>> VirtualRun<A, O> {
    /// As [`Handle::call`]. All that follows from the event without time passing is done too.
    ///
    /// # Errors
    ///
    /// If the event is rejected, or the run has ended.
    pub fn call(&mut self, event: A::Event<'static>) -> Result<u64, CallError<A::Rejection>> {
        self.come_to_rest();
        let handle = self.handle.clone();
        let mut answer = pin!(handle.call(event));
        let mut ask = || {
            answer
                .as_mut()
                .poll(&mut Context::from_waker(Waker::noop()))
        };
        if let Poll::Ready(refusal) = ask() {
            return refusal;
        }
        self.come_to_rest();
        match ask() {
            Poll::Ready(answer) => answer,
            Poll::Pending => Err(CallError::Stopped),
        }
    }

    /// Lets `time` pass. The clock halts at each deadline on the way, so every timer fires on time.
    ///
    /// Even with a time of zero, this runs the blocking effects and takes what handles have queued.
    pub fn advance(&mut self, time: Duration) {
        let end = self.now().saturating_add(time);
        loop {
            self.finish_blocking_effects();
            let Some(due) = self.next_deadline().filter(|&due| due <= end) else {
                return self.engine.platform.catch_up(end);
            };
            self.engine.platform.catch_up(due);
        }
    }

    /// Stops the run cleanly, unless it has ended. The grace passes on the virtual clock.
    ///
    /// # Errors
    ///
    /// If the journal could not be written, now or earlier.
    pub fn stop(mut self) -> Result<Finished<A, O>, RunError> {
        self.handle.stop();
        loop {
            if let Some(outcome) = self.outcome {
                return Ok(self.engine.finish(outcome?));
            }
            self.advance(Duration::MAX);
        }
    }

    fn finish_blocking_effects(&mut self) {
        for _ in 0..RESTLESS * 100 {
            self.come_to_rest();
            let next = match &mut self.engine.platform {
                Platform::Virtual { blocking, .. } => blocking.get_mut().pop_front(),
                _ => None,
            };
            match next {
                Some(effect) if self.outcome.is_none() => effect(),
                _ => return,
            }
        }
        panic!("the run goes on for ever with no time passing: does it retry an effect at once?");
    }

    fn come_to_rest(&mut self) {
        let waker = Waker::from(Arc::clone(&self.woken));
        for _ in 0..RESTLESS {
            if self.outcome.is_some() {
                return;
            }
            match self.engine.poll(&mut Context::from_waker(&waker)) {
                Poll::Ready(outcome) => {
                    self.outcome = Some(outcome);
                    self.handle.stop();
                }
                Poll::Pending if self.woken.0.swap(false, Ordering::SeqCst) => {}
                Poll::Pending => return,
            }
        }
        panic!(
            "the run goes on for ever with no time passing: is there a loop of timers of no length?"
        );
    }
}

impl<A: Automaton, O> VirtualRun<A, O> {
    /// The current state.
    pub fn state(&self) -> &A::State {
        self.engine.runner.state()
    }

    /// The run, for its count of steps, a snapshot or the observer.
    pub fn runner(&self) -> &Runner<A, O> {
        &self.engine.runner
    }

    /// The time on the virtual clock.
    pub fn now(&self) -> Duration {
        self.engine.platform.now()
    }

    /// When the next timer is due.
    pub fn next_deadline(&self) -> Option<Duration> {
        (self.engine.next_deadline()).filter(|_| self.outcome.is_none())
    }

    /// Whether the run has ended. [`stop`](Self::stop) says how.
    pub fn has_ended(&self) -> bool {
        self.outcome.is_some()
    }

    /// The handle, for other drivers of the test. Nothing answers while its `wait` blocks the test.
    pub fn handle(&self) -> &Handle<A> {
        &self.handle
    }
}

impl<A: Automaton<State: fmt::Debug>, O> fmt::Debug for VirtualRun<A, O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("VirtualRun")
            .field("state", self.state())
            .field("now", &self.now())
            .finish_non_exhaustive()
    }
}

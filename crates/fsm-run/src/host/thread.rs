use std::task::{Context, Poll};
use std::thread::{self, JoinHandle};
use std::{fmt, io};

use fsm_core::{Automaton, Observer};

use crate::engine::Engine;
use crate::platform::Platform;
use crate::wake::thread_waker;
use crate::{Driver, Finished, Handle, RunError};

impl<A: Automaton<Event<'static>: Send + 'static>, O: Observer<A>> Driver<A, O> {
    /// Runs on the calling thread until the run ends. Take the [handles](Self::handle) first.
    ///
    /// A panic in a step, the handler or an effect is a panic of this call.
    ///
    /// # Errors
    ///
    /// If the journal cannot be written.
    pub fn run(self) -> Result<Finished<A, O>, RunError> {
        let mut engine = Engine::new(self, Platform::thread());
        let waker = thread_waker();
        loop {
            if let Poll::Ready(ending) = engine.poll(&mut Context::from_waker(&waker)) {
                return Ok(engine.finish(ending?));
            }
            match engine.next_deadline() {
                Some(due) => thread::park_timeout(due.saturating_sub(engine.platform.now())),
                None => thread::park(),
            }
        }
    }

    /// Starts the run on a thread of its own.
    ///
    /// # Errors
    ///
    /// If the system refuses a thread.
    pub fn spawn_thread(self) -> io::Result<ThreadRun<A, O>>
    where
        A: Automaton<State: Send, Output: Send, Rejection: Send> + Send + 'static,
        O: Send + 'static,
    {
        let handle = self.handle();
        let thread = (thread::Builder::new().name("fsm-run".to_owned())).spawn(|| self.run())?;
        Ok(ThreadRun { handle, thread })
    }
}

/// A driver on its own thread. If this is dropped, the run goes on for as long as anything can happen.
pub struct ThreadRun<A: Automaton, O = ()> {
    handle: Handle<A>,
    thread: JoinHandle<Result<Finished<A, O>, RunError>>,
}

impl<A: Automaton, O> ThreadRun<A, O> {
    /// The handle, to use or to clone.
    pub fn handle(&self) -> &Handle<A> {
        &self.handle
    }

    /// Waits until the [run ends](Driver#how-a-run-ends).
    ///
    /// # Errors
    ///
    /// If the journal could not be written, or the run panicked.
    pub fn join(self) -> Result<Finished<A, O>, RunError> {
        drop(self.handle);
        (self.thread.join()).map_err(|payload| RunError::panicked(&*payload))?
    }

    /// Asks for a clean stop, and waits for it.
    ///
    /// # Errors
    ///
    /// As for [`join`](Self::join).
    pub fn stop(self) -> Result<Finished<A, O>, RunError> {
        self.handle.stop();
        self.join()
    }
}

impl<A: Automaton, O> fmt::Debug for ThreadRun<A, O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ThreadRun").field(&self.handle).finish()
    }
}

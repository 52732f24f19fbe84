//! The user's end of a member that runs.

use std::fmt;

use fsm_core::Snapshot;
use fsm_run::{CallError, Handle, RunError, Stopped, ThreadRun};

use super::InputError;
use super::hosted::{Hosted, Porter};
use crate::member::{Data, Id, Input, Machine, Name};

/// A member on its thread, from [`Network::start`](super::Network::start). It runs until it is in a
/// final state, or is stopped or dropped.
#[must_use = "dropping this stops the member"]
pub struct Running<A: Machine, M: Data> {
    id: Id,
    inputs: Vec<Name>,
    handle: Handle<Hosted<A, M>>,
    /// `None` once it is joined.
    run: Option<ThreadRun<Hosted<A, M>, Porter>>,
}

impl<A: Machine, M: Data> Running<A, M> {
    pub(super) fn new(id: Id, inputs: Vec<Name>, run: ThreadRun<Hosted<A, M>, Porter>) -> Self {
        Self {
            id,
            inputs,
            handle: run.handle().clone(),
            run: Some(run),
        }
    }

    /// The member's id.
    pub fn id(&self) -> Id {
        self.id
    }

    /// Gives the member the [input](crate::Wiring::input) of this name, and waits for its step.
    ///
    /// # Errors
    ///
    /// If it has no such input, rejects it, or has stopped.
    pub fn input(&self, name: &str) -> Result<(), InputError> {
        let known = self.inputs.iter().find(|input| *input == name);
        let name = known.ok_or_else(|| InputError::Unknown(name.into()))?;
        match self.handle.call(Input::Local(name.clone())).wait() {
            Ok(_) => Ok(()),
            Err(CallError::Rejected(_)) => Err(InputError::Rejected),
            Err(_) => Err(InputError::Stopped),
        }
    }

    /// The member's state.
    ///
    /// # Errors
    ///
    /// If it has ended. [`join`](Self::join) then gives its last state.
    pub fn state(&self) -> Result<A::State, Stopped> {
        self.until(|_| true)
    }

    /// Waits for a state that meets `condition`, from the current one onwards. No step is missed.
    ///
    /// # Errors
    ///
    /// If the member ends first.
    pub fn until(
        &self,
        condition: impl Fn(&A::State) -> bool + Send + 'static,
    ) -> Result<A::State, Stopped> {
        let state = |snapshot: Snapshot<A::State>| snapshot.state().clone();
        self.handle.until(condition).wait().map(state)
    }

    /// Waits until the member is in a final state, and gives that.
    ///
    /// # Errors
    ///
    /// If its journal could not be written, or its code panicked.
    pub fn join(mut self) -> Result<A::State, RunError> {
        let finished = self.run.take().ok_or(RunError::Aborted)?.join()?;
        Ok(finished.state().clone())
    }

    /// Stops the member, and gives its last state. The messages that it has not taken wait for its
    /// next start, which needs its journal.
    ///
    /// # Errors
    ///
    /// As for [`join`](Self::join).
    pub fn stop(self) -> Result<A::State, RunError> {
        self.handle.stop();
        self.join()
    }
}

impl<A: Machine, M: Data> Drop for Running<A, M> {
    fn drop(&mut self) {
        // Only `stop` and `join` can tell of an error.
        _ = self.run.take().map(ThreadRun::stop);
    }
}

impl<A: Machine, M: Data> fmt::Debug for Running<A, M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Running").field("id", &self.id)).finish_non_exhaustive()
    }
}

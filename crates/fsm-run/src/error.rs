use std::any::Any;
use std::error::Error;
use std::{fmt, io};

/// The driver has stopped, or is stopping.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stopped;

impl fmt::Display for Stopped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the driver has stopped")
    }
}

impl Error for Stopped {}

/// An event that was not queued, and why.
#[derive(Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum SendError<E> {
    /// The queue is full. Only [`Handle::try_send`](crate::Handle::try_send) gives this.
    Full(E),
    /// The driver takes no more events.
    Stopped(E),
}

impl<E> SendError<E> {
    /// Gives the event back.
    pub fn into_event(self) -> E {
        let (Self::Full(event) | Self::Stopped(event)) = self;
        event
    }
}

/// The event is left out, so that `?` and `unwrap` work whatever its type.
impl<E> fmt::Debug for SendError<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Full(_) => "Full(..)",
            Self::Stopped(_) => "Stopped(..)",
        })
    }
}

impl<E> fmt::Display for SendError<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Full(_) => f.write_str("the driver's queue is full"),
            Self::Stopped(_) => Stopped.fmt(f),
        }
    }
}

impl<E> Error for SendError<E> {}

/// Why an event was not acknowledged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CallError<R> {
    /// The automaton rejected it. The run goes on.
    Rejected(R),
    /// The driver gave no answer. After a clean stop the event was not taken. After a
    /// [`RunError`] its step may be in the journal all the same.
    Stopped,
}

impl<R: fmt::Display> fmt::Display for CallError<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Rejected(rejection) => write!(f, "the event was rejected: {rejection}"),
            Self::Stopped => Stopped.fmt(f),
        }
    }
}

impl<R: fmt::Debug + fmt::Display> Error for CallError<R> {}

/// Why a run was cut short. With a journal it can be resumed, as after a crash.
#[derive(Debug)]
#[non_exhaustive]
pub enum RunError {
    /// A step could not be journalled. Its outputs were not handled, and it was not acknowledged.
    Journal(io::Error),
    /// A step, an observer, the output handler or an effect panicked, with this message.
    Panicked(String),
    /// The runtime shut down under the driver.
    Aborted,
}

impl RunError {
    pub(crate) fn panicked(payload: &(dyn Any + Send)) -> Self {
        let message = (payload.downcast_ref::<String>().map(String::as_str))
            .or_else(|| payload.downcast_ref::<&str>().copied());
        Self::Panicked(message.unwrap_or("no message").to_owned())
    }
}

impl fmt::Display for RunError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Journal(error) => write!(f, "cannot write the journal: {error}"),
            Self::Panicked(message) => write!(f, "the run panicked: {message}"),
            Self::Aborted => f.write_str("the runtime shut down before the run ended"),
        }
    }
}

impl Error for RunError {}

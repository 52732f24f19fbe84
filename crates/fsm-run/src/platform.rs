//! What the engine takes from its host: the time, and a place for work that blocks.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::future::Future;
use std::panic::{self, AssertUnwindSafe};
use std::pin::Pin;
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use crate::wake::promise;

pub(crate) type BoxFuture<T> = Pin<Box<dyn Future<Output = T> + Send>>;
pub(crate) type Blocking = Box<dyn FnOnce() + Send>;

/// Time is a `Duration` since the Unix epoch, so that a deadline means the same after a restart.
/// The calendar is read once, and a steady clock counts on from there.
pub(crate) enum Platform {
    Thread {
        start: Instant,
        epoch: Duration,
    },
    #[cfg(feature = "tokio")]
    Tokio {
        start: tokio::time::Instant,
        epoch: Duration,
    },
    Virtual {
        now: Duration,
        blocking: RefCell<VecDeque<Blocking>>,
    },
}

fn calendar() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}

impl Platform {
    pub fn thread() -> Self {
        let (epoch, start) = (calendar(), Instant::now());
        Self::Thread { start, epoch }
    }

    #[cfg(feature = "tokio")]
    pub fn tokio() -> Self {
        let (epoch, start) = (calendar(), tokio::time::Instant::now());
        Self::Tokio { start, epoch }
    }

    pub fn now(&self) -> Duration {
        match self {
            Self::Thread { start, epoch } => epoch.saturating_add(start.elapsed()),
            #[cfg(feature = "tokio")]
            Self::Tokio { start, epoch } => epoch.saturating_add(start.elapsed()),
            Self::Virtual { now, .. } => *now,
        }
    }

    /// Moves the clock on to `time` if it is behind, as when the calendar was set back between runs.
    pub fn catch_up(&mut self, time: Duration) {
        let behind = time.saturating_sub(self.now());
        match self {
            Self::Thread { epoch, .. } | Self::Virtual { now: epoch, .. } => *epoch += behind,
            #[cfg(feature = "tokio")]
            Self::Tokio { epoch, .. } => *epoch += behind,
        }
    }

    /// Runs `work` away from the driver. A panic in it is passed on to whoever polls the result.
    pub fn offload<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> BoxFuture<T> {
        let (promise, result) = promise();
        let work = move || promise.keep(panic::catch_unwind(AssertUnwindSafe(work)));
        match self {
            Self::Thread { .. } => drop(thread::spawn(work)),
            #[cfg(feature = "tokio")]
            Self::Tokio { .. } => drop(tokio::task::spawn_blocking(work)),
            Self::Virtual { blocking, .. } => blocking.borrow_mut().push_back(Box::new(work)),
        }
        Box::pin(async {
            match result.await {
                Some(result) => result.unwrap_or_else(|payload| panic::resume_unwind(payload)),
                // The runtime is shutting down, and will drop the driver too.
                None => std::future::pending().await,
            }
        })
    }

    /// Whether the driver has its thread to itself, and so may wait for the disk on it.
    pub fn may_block(&self) -> bool {
        matches!(self, Self::Thread { .. } | Self::Virtual { .. })
    }
}

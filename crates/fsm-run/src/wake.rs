//! What futures need when there is no runtime: a waker for a thread, and a value handed over once.

use std::future::Future;
use std::pin::{Pin, pin};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, Wake, Waker};
use std::thread::{self, Thread};

/// No lock of this crate is held across a user's code that could leave its data half changed.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Keeps `waker` in `slot`, and clones it only if it is a new one.
pub(crate) fn register(slot: &mut Option<Waker>, waker: &Waker) {
    match slot {
        Some(kept) => kept.clone_from(waker),
        None => *slot = Some(waker.clone()),
    }
}

struct Unpark(Thread);

impl Wake for Unpark {
    fn wake(self: Arc<Self>) {
        self.0.unpark();
    }

    fn wake_by_ref(self: &Arc<Self>) {
        self.0.unpark();
    }
}

/// A waker that unparks the calling thread.
pub(crate) fn thread_waker() -> Waker {
    Arc::new(Unpark(thread::current())).into()
}

pub(crate) fn block_on<F: Future>(future: F) -> F::Output {
    let mut future = pin!(future);
    // Most sends find room at once, and need no waker.
    let mut waker = None;
    loop {
        let mut context = Context::from_waker(waker.as_ref().unwrap_or(Waker::noop()));
        match future.as_mut().poll(&mut context) {
            Poll::Ready(output) => return output,
            Poll::Pending if waker.is_none() => waker = Some(thread_waker()),
            Poll::Pending => thread::park(),
        }
    }
}

struct Slot<T> {
    value: Option<T>,
    settled: bool,
    waker: Option<Waker>,
}

/// The giving end of a one-shot channel. Dropping it tells the other end that nothing will come.
pub(crate) struct Promise<T>(Arc<Mutex<Slot<T>>>);

/// The taking end of a one-shot channel.
pub(crate) struct Promised<T>(Arc<Mutex<Slot<T>>>);

pub(crate) fn promise<T>() -> (Promise<T>, Promised<T>) {
    let slot = Arc::new(Mutex::new(Slot {
        value: None,
        settled: false,
        waker: None,
    }));
    (Promise(Arc::clone(&slot)), Promised(slot))
}

impl<T> Promise<T> {
    pub fn keep(self, value: T) {
        lock(&self.0).value = Some(value);
    }

    pub fn is_awaited(&self) -> bool {
        Arc::strong_count(&self.0) > 1
    }
}

impl<T> Drop for Promise<T> {
    fn drop(&mut self) {
        let mut slot = lock(&self.0);
        slot.settled = true;
        let waker = slot.waker.take();
        drop(slot);
        if let Some(waker) = waker {
            waker.wake();
        }
    }
}

impl<T> Future for Promised<T> {
    type Output = Option<T>;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<T>> {
        let mut slot = lock(&self.0);
        if slot.settled {
            return Poll::Ready(slot.value.take());
        }
        register(&mut slot.waker, context.waker());
        Poll::Pending
    }
}

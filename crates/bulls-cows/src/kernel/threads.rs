//! The crate's one switch between rayon and a single thread.

use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// How many threads there are. Asking starts rayon's pool, so ask only when the work is large.
pub(crate) fn count() -> usize {
    #[cfg(feature = "parallel")]
    return rayon::current_num_threads();
    #[cfg(not(feature = "parallel"))]
    return 1;
}

/// Runs each of `jobs` as a task that any thread may steal.
///
/// `work` is a trait object, so that rayon's generic code is compiled only once.
pub(crate) fn for_each(jobs: Range<usize>, work: &(dyn Fn(usize) + Sync)) {
    #[cfg(feature = "parallel")]
    if jobs.len() > 1 {
        let middle = jobs.start + jobs.len() / 2;
        rayon::join(
            || for_each(jobs.start..middle, work),
            || for_each(middle..jobs.end, work),
        );
        return;
    }
    jobs.for_each(work);
}

/// Locks in spite of poisoning: the panic that caused it reaches the caller anyway.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

//! The driver as its users see it.

mod effects;
mod journals;
mod kills;
mod machines;
mod polled;
mod queue;
mod statecharts;
mod threads;
mod timers;
mod upgrades;

use std::io::{self, Write};
use std::sync::{Arc, Mutex};
use std::time::Duration;

fn seconds(count: u64) -> Duration {
    Duration::from_secs(count)
}

/// A list that a handler adds to and a test reads. A list of bytes is a disk.
struct Shared<T>(Arc<Mutex<Vec<T>>>);

impl<T> Shared<T> {
    fn new() -> Self {
        Self(Arc::default())
    }

    fn push(&self, item: T) {
        self.0.lock().unwrap().push(item);
    }

    fn take(&self) -> Vec<T> {
        std::mem::take(&mut self.0.lock().unwrap())
    }
}

impl<T> Clone for Shared<T> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl Shared<u8> {
    fn holding(bytes: &[u8]) -> Self {
        Self(Arc::new(Mutex::new(bytes.to_vec())))
    }

    fn bytes(&self) -> Vec<u8> {
        self.0.lock().unwrap().clone()
    }

    fn journal<S>(&self) -> fsm_run::Journal<S> {
        fsm_run::Journal::new(&self.bytes()[..], self.clone()).unwrap()
    }
}

impl Write for Shared<u8> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

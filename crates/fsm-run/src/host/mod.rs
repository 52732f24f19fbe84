//! The three ways to poll an engine: on a thread, as a task of tokio, and by a test's own clock.

#[cfg(feature = "tokio")]
mod task;
mod thread;
mod virtual_clock;

#[cfg(feature = "tokio")]
pub use task::TokioRun;
pub use thread::ThreadRun;
pub use virtual_clock::VirtualRun;

//! Answers as their readers get them: verdicts, traces, and pictures of traces.

pub(crate) mod coverage;
#[cfg(feature = "draw")]
mod diagram;
#[cfg(feature = "draw")]
mod page;
pub(crate) mod trace;
pub(crate) mod verdict;

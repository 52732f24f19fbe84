//! Answers as their readers get them: verdicts, traces, and pictures of traces.

pub(crate) mod coverage;
#[cfg(feature = "draw")]
mod diagram;
pub(crate) mod ending;
#[cfg(feature = "draw")]
pub(crate) mod page;
pub(crate) mod trace;
pub(crate) mod verdict;

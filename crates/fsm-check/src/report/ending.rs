//! What a trace is evidence of.

use super::verdict::Finding;

/// What the verdict knows of the end of its trace.
#[derive(Clone, Debug)]
#[cfg_attr(not(feature = "draw"), allow(dead_code))]
pub(crate) struct Ending<E> {
    /// A trace that answers no question has none.
    pub finding: Option<Finding>,
    pub participant: Option<usize>,
    /// The event at fault, where that is no step of the trace.
    pub next: Option<E>,
    /// What `next` panics with. Otherwise it is rejected.
    pub panic: Option<String>,
}

impl<E> Default for Ending<E> {
    fn default() -> Self {
        Self {
            finding: None,
            participant: None,
            next: None,
            panic: None,
        }
    }
}

/// Traces are equal if their runs are, whatever question each answers.
impl<E> PartialEq for Ending<E> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl<E> Eq for Ending<E> {}

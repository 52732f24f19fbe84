//! How `fsm-system` has every search look at each state, and words the traces.

use std::sync::atomic::{AtomicU64, Ordering};

use crate::limits::Limit;

/// What an automaton's author adds to every question about it.
#[derive(Debug)]
pub struct Inspector<S, E> {
    /// What every proof about the automaton assumes.
    pub assumptions: Vec<&'static str>,
    /// Runs on each state before it is expanded.
    pub inspect: fn(&S) -> Inspection,
    /// Whether a state counts as having no step, when deadlocks are sought.
    pub is_stranded: fn(&S) -> bool,
    /// Words the marks of a complete search, given a start state.
    pub note: fn(&S, u64) -> String,
    /// Words a trace, given its start, its events and the length of its stem.
    pub narrate: fn(&S, &[&E], usize) -> Narration,
}

/// What an [`Inspector`] says of one state.
#[derive(Debug)]
pub struct Inspection {
    /// Ends the search here. The verdict has a trace to this state.
    pub halt: Option<Limit>,
    /// Bits that are gathered over all states, for [`Inspector::note`].
    pub marks: u64,
    /// The bytes that the automaton holds, beside those of the search.
    pub memory: usize,
}

/// A trace in an [`Inspector`]'s words.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Narration {
    /// For the format `{}`, which may leave steps out.
    pub short: String,
    /// For the format `{:#}`.
    pub full: String,
    /// Why the last state halts a search, if it does.
    pub halt: Option<String>,
}

impl<S, E> Inspector<S, E> {
    /// Adds the state's marks, or says why the search must end.
    #[inline(never)]
    pub(crate) fn visit(&self, state: &S, marks: &AtomicU64, room: usize) -> Result<(), Limit> {
        let found = (self.inspect)(state);
        if found.marks & !marks.load(Ordering::Relaxed) != 0 {
            marks.fetch_or(found.marks, Ordering::Relaxed);
        }
        let is_full = found.memory > room;
        (found.halt.or(is_full.then_some(Limit::Memory))).map_or(Ok(()), Err)
    }
}

//! Which declared states and rows no run reaches.

use std::fmt;

use fsm_core::StopReason;
use fsm_core::graph::Graph;

use super::verdict::Outcome;
use crate::limits::Limit;

/// The states and rows of an automaton's [`Graph`] that no run reaches. It displays as their list.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use = "coverage proves nothing until it is read; try `.assert_holds()`"]
pub struct Coverage {
    graph: Graph,
    states: Vec<usize>,
    rows: Vec<usize>,
    limit: Option<Limit>,
}

impl Coverage {
    /// From a flag for each state and each row of `graph`.
    pub(crate) fn new(
        graph: Graph,
        entered: &[bool],
        fired: &[bool],
        limit: Option<Limit>,
    ) -> Self {
        let missed = |seen: &[bool]| (0..seen.len()).filter(|&index| !seen[index]).collect();
        Self {
            graph,
            states: missed(entered),
            rows: missed(fired),
            limit,
        }
    }

    /// Which of the checker's limits left the question undecided, if one did.
    pub fn stop_reason(&self) -> Option<StopReason> {
        self.outcome().stop_reason()
    }

    /// Whether all is reached. If a limit cut the search short, what it missed is not decided.
    pub fn outcome(&self) -> Outcome {
        if self.limit == Some(Limit::Fault) {
            Outcome::NotDecided(Limit::Fault)
        } else if self.states.is_empty() && self.rows.is_empty() {
            Outcome::Holds
        } else {
            self.limit.map_or(Outcome::Fails, Outcome::NotDecided)
        }
    }

    /// For `fsm-system`, whose own search may have been cut short. It is no part of the API.
    #[doc(hidden)]
    pub fn cut_short_by(mut self, limit: Option<Limit>) -> Self {
        self.limit = limit.or(self.limit);
        self
    }

    /// Whether every state and row is reached.
    pub fn holds(&self) -> bool {
        self.outcome() == Outcome::Holds
    }

    /// The names of the states that were not reached. A superstate is reached with any state in it.
    pub fn unreached_states(&self) -> Vec<&'static str> {
        self.states.iter().map(|&state| self.name(state)).collect()
    }

    /// The rows that never fired, as `Source: event [guard] / action -> Target`.
    pub fn unfired_rows(&self) -> Vec<String> {
        let describe = |&index: &usize| {
            let row = self.graph.rows()[index];
            let sources: Vec<_> = row.sources().iter().map(|&s| self.name(s)).collect();
            let target = row.target().map(|to| format!(" -> {}", self.name(to)));
            format!(
                "{}: {row}{}",
                sources.join(" | "),
                target.unwrap_or_default()
            )
        };
        self.rows.iter().map(describe).collect()
    }

    /// For tests.
    ///
    /// # Panics
    ///
    /// Unless every state and row is reached. The message lists the others.
    #[track_caller]
    pub fn assert_holds(&self) -> &Self {
        assert!(self.holds(), "{self}");
        self
    }

    fn name(&self, state: usize) -> &'static str {
        self.graph.states()[state].name()
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.graph.name();
        match self.outcome() {
            Outcome::Holds => write!(f, "every state and row of {name} is reached"),
            Outcome::Fails => write!(f, "no run of {name} reaches:"),
            Outcome::NotDecided(limit) => write!(f, "{limit} before a run of {name} reached:"),
        }?;
        for state in self.unreached_states() {
            write!(f, "\n  state {state}")?;
        }
        for row in self.unfired_rows() {
            write!(f, "\n  row {row}")?;
        }
        Ok(())
    }
}

//! Which declared states and rows no run reaches.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fmt;
use std::sync::{Mutex, PoisonError};

use fsm_core::StopReason;
use fsm_core::view::Chart;

use super::verdict::Outcome;
use crate::limits::Limit;

/// The states and rows of an automaton's [`Chart`] that no run reaches. It displays as their list.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use = "coverage proves nothing until it is read; try `.assert_holds()`"]
pub struct Coverage {
    chart: Chart,
    states: Vec<usize>,
    rows: Vec<usize>,
    limit: Option<Limit>,
}

impl Coverage {
    /// From a flag for each state and each row of `chart`.
    pub(crate) fn new(
        chart: Chart,
        entered: &[bool],
        fired: &[bool],
        limit: Option<Limit>,
    ) -> Self {
        let missed = |seen: &[bool]| {
            (0..seen.len())
                .filter(|&index| !seen[index])
                .collect::<Vec<_>>()
        };
        let mut states = missed(entered);
        states.retain(|&state| !chart.states[state].kind.is_history());
        Self {
            chart,
            states,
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
    /// A state of a sub-machine is named as `Holder.State`.
    pub fn unreached_states(&self) -> Vec<&'static str> {
        self.states
            .iter()
            .map(|&state| interned(self.chart.path_name(state)))
            .collect()
    }

    /// The rows that never fired, as `Source: event [guard] / action -> Target`.
    pub fn unfired_rows(&self) -> Vec<String> {
        let describe = |&index: &usize| {
            let row = &self.chart.rows[index];
            let names = |states: &[usize], separator| {
                states
                    .iter()
                    .map(|&state| self.chart.path_name(state))
                    .collect::<Vec<_>>()
                    .join(separator)
            };
            let arrow =
                (!row.targets.is_empty()).then(|| format!("-> {}", names(&row.targets, " & ")));
            let parts = [
                format!("{}:", names(&row.sources, " | ")),
                row.to_string(),
                arrow.unwrap_or_default(),
            ];
            parts
                .into_iter()
                .filter(|part| !part.is_empty())
                .collect::<Vec<_>>()
                .join(" ")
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
}

/// A name that was made at run time is leaked, once however often it is asked for.
fn interned(name: Cow<'static, str>) -> &'static str {
    static NAMES: Mutex<BTreeSet<&str>> = Mutex::new(BTreeSet::new());
    match name {
        Cow::Borrowed(name) => name,
        Cow::Owned(name) => {
            let mut names = NAMES.lock().unwrap_or_else(PoisonError::into_inner);
            let name = names.get(&*name).copied().unwrap_or_else(|| name.leak());
            names.insert(name);
            name
        }
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = &self.chart.name;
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

//! Finds shorts, buzzers, races and forbidden states, whatever the hands do and however fast each
//! relay is.
//!
//! ```
//! use relay_sim::Circuit;
//! use relay_sim::verify::{FindingKind, Verifier};
//!
//! // A reversing starter with half of its interlock: REV blocks FWD, but FWD does not block REV.
//! let circuit = Circuit::parse(
//!     "supply BAT plus gnd
//!      button F
//!      button R
//!      no F plus a
//!      nc REV a f
//!      no FWD plus f
//!      relay FWD f gnd
//!      no R plus r
//!      relay REV r gnd",
//! )?;
//! let report = Verifier::new(&circuit).patient(true).never("FWD & REV")?.run()?;
//! let finding = &report.findings()[0];
//! assert_eq!(finding.kind(), FindingKind::Never);
//! assert!(finding.script().to_text(&circuit).starts_with("press F\nwait 100ms\npress R\n"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # What is searched
//!
//! The clock is taken away. Any relay whose coil would move it may be the next to move, alone or
//! in a dead heat with others, and a hand may come in between. A capacitor is a delay of any
//! length. A turning motor, or a relay that AC shakes, may stop in either position. Every run of
//! the [`Simulation`](crate::Simulation) is among these runs, so what is not found cannot happen
//! there. What is found may need other timing than the netlist's: see [`Finding::is_reproduced`].
//!
//! Pieces that share nothing but the supplies are searched one at a time. For one piece of more
//! than some 20 relays, see the module `prove`.

mod charge;
mod faults;
mod finding;
mod graph;
mod never;
mod pieces;
mod reproduce;
#[cfg(test)]
mod soundness_tests;
mod untimed;

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use fsm_check::Checker;
pub use fsm_check::{Limit, Progress};
use fsm_core::support::Control;

use self::faults::{Flaw, Witnesses};
pub use self::finding::{Finding, FindingKind, Report};
use self::graph::Graph;
use self::never::Verdict;
use self::untimed::Untimed;
use crate::compile::Circuit;
use crate::engine::RunError;
use crate::syntax::Expression;
pub use crate::syntax::ExpressionError;

const MOST_OF_A_KIND: usize = 100;
/// Shorts, oscillations, races and blown fuses.
const BUILT_IN: usize = 4;

/// A search of every state of a circuit. The [module](self) has an example.
#[derive(Debug)]
#[must_use]
pub struct Verifier<'a> {
    circuit: &'a Circuit,
    never: Vec<Expression>,
    slow: Duration,
    patient: bool,
    max_states: usize,
    max_memory: Option<usize>,
    control: Control<'a, Progress>,
}

impl<'a> Verifier<'a> {
    /// The delay from which a part counts as slow, unless [`slow`](Self::slow) sets another.
    pub const DEFAULT_SLOW: Duration = Duration::from_millis(100);

    /// Looks for shorts, oscillations and races, in up to a million states.
    pub fn new(circuit: &'a Circuit) -> Self {
        Self {
            circuit,
            never: Vec::new(),
            slow: Self::DEFAULT_SLOW,
            patient: false,
            max_states: 1_000_000,
            max_memory: None,
            control: Control::default(),
        }
    }

    /// Also looks for a state that meets `condition`, such as `FWD & (REV | !GUARD)`, and lasts:
    /// the circuit has settled, or it waits only for [`slow`](Self::slow) parts.
    ///
    /// A name is true while its part is on. `!` binds tightest and `|` loosest. A name that holds
    /// one of these signs goes in single or double quotes: `"K(1)" & !'A&B'`.
    ///
    /// # Errors
    ///
    /// If the text is no condition, or names a part that is missing or can never be on, such as a
    /// resistor or a motor without sectors.
    pub fn never(mut self, condition: &str) -> Result<Self, ExpressionError> {
        self.never
            .push(Expression::parse(condition, self.circuit.wiring())?);
        Ok(self)
    }

    /// Sets the operate or release time from which a part counts as slow (100 ms). A delay that a
    /// capacitor sets always does. With zero, [`never`](Self::never) looks at every state.
    pub fn slow(mut self, delay: Duration) -> Self {
        self.slow = delay;
        self
    }

    /// Makes the hands wait until the circuit has settled, and move one at a time. By default they
    /// may move at any moment.
    pub fn patient(mut self, patient: bool) -> Self {
        self.patient = patient;
        self
    }

    /// Stops the search at this many states.
    pub fn max_states(mut self, states: usize) -> Self {
        self.max_states = states;
        self
    }

    /// Stops the search when its states take this many bytes.
    pub fn max_memory(mut self, bytes: usize) -> Self {
        self.max_memory = Some(bytes);
        self
    }

    /// Stops the search after this time. The states found are then still examined.
    pub fn time_limit(mut self, limit: Duration) -> Self {
        self.control.time_limit = Some(limit);
        self
    }

    /// Stops the search once `flag` is set.
    pub fn cancel_on(mut self, flag: &'a AtomicBool) -> Self {
        self.control.cancel = Some(flag);
        self
    }

    /// Calls `report` from time to time during the search, with the figures of the present piece.
    pub fn on_progress(mut self, report: impl Fn(&Progress) + Send + Sync + 'a) -> Self {
        self.control.on_progress(report);
        self
    }

    /// Runs the search. If it reaches a limit, the report says so and has what was found.
    ///
    /// # Errors
    ///
    /// If some position of the contacts is too large for the solver.
    pub fn run(&self) -> Result<Report, RunError> {
        let stop = self.control.start();
        let mut report = Report {
            findings: Vec::new(),
            omitted: 0,
            passing: Vec::new(),
            states: 1,
            limit: None,
            skipped_ties: false,
        };
        // For each built-in kind and then for each condition: the findings, each with its steps of the hands.
        let mut lists = vec![Vec::new(); BUILT_IN + self.never.len()];
        let mut is_passing = vec![false; self.never.len()];
        for piece in pieces::cut(self.circuit, &self.never) {
            let untimed = Untimed::of(self.circuit, piece, self.patient);
            let room = self.max_states.saturating_sub(report.states - 1);
            let mut checker = Checker::with_choices(&untimed, |untimed, state, choices| {
                choices.events(untimed.events(state));
            })
            .max_states(room)
            .on_progress(|progress| self.control.report(progress));
            if let Some(bytes) = self.max_memory {
                checker = checker.max_memory(bytes);
            }
            if let Some(limit) = stop.time_left() {
                checker = checker.time_limit(limit);
            }
            if let Some(flag) = self.control.cancel {
                checker = checker.cancel_on(flag);
            }
            let space = checker.explore();

            let graph = Graph::new(&untimed, &space);
            let built_in: [_; BUILT_IN] = [
                faults::shorts(&graph)?,
                faults::oscillations(&graph),
                faults::races(&graph),
                faults::blown_fuses(&graph),
            ];
            let mut found = Vec::from(built_in);
            for (expression, is_passing) in self.never.iter().zip(&mut is_passing) {
                let is_here = untimed.parts.binary_search(&expression.parts()[0]).is_ok();
                let verdict = is_here.then(|| never::search(&graph, expression, self.slow));
                *is_passing |= matches!(verdict, Some(Verdict::Passing));
                let flaw = Flaw::Never(expression);
                found.push(match verdict {
                    Some(Verdict::Lasts(states)) => vec![Witnesses { flaw, states }],
                    _ => Vec::new(),
                });
            }
            for (list, found) in lists.iter_mut().zip(found) {
                let room = MOST_OF_A_KIND - list.len();
                report.omitted += found.len().saturating_sub(room);
                list.extend(found.into_iter().take(room).map(|witnesses| {
                    let hands = graph.distance(witnesses.states[0]).hands;
                    (hands, Finding::new(&graph, witnesses, self.slow))
                }));
            }
            report.states += space.len().saturating_sub(1);
            report.skipped_ties |= untimed.skipped_ties.load(Ordering::Relaxed);
            report.limit = space.limit();
            if report.limit.is_some() {
                break;
            }
        }
        for mut list in lists {
            list.sort_by_key(|&(hands, _)| hands);
            report
                .findings
                .extend(list.into_iter().map(|(_, finding)| finding));
        }
        let passing = self
            .never
            .iter()
            .zip(is_passing)
            .filter(|&(_, is_passing)| is_passing);
        report.passing = passing
            .map(|(expression, _)| expression.text.clone())
            .collect();
        Ok(report)
    }
}

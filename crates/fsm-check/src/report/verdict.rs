//! The answer to a question, with its evidence.

use std::fmt;

use fsm_core::StopReason;
use fsm_core::support::{and_list, plural};

use super::ending::Ending;
use super::trace::Trace;
use crate::explore::walk::Run;
use crate::limits::{Limit, Progress};
use crate::model::inspector::Inspector;
use crate::model::{Checkable, Event, Model};

/// Whether a property holds: the gist of a [`Verdict`]. There will never be a fourth answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Outcome {
    /// It is proved.
    Holds,
    /// It is refuted.
    Fails,
    /// The search stopped before it knew.
    NotDecided(Limit),
}

impl Outcome {
    pub(crate) fn stop_reason(self) -> Option<StopReason> {
        match self {
            Self::NotDecided(limit) => limit.stop_reason(),
            _ => None,
        }
    }
}

/// What a question found. It decides the outcome, and the words for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Finding {
    Proved,
    Reached,
    Unreachable,
    Violation,
    Deadlock,
    DeadEnd,
    /// Whether any fairness was assumed.
    Lasso {
        fair: bool,
    },
    /// A state from which no run reaches the goal.
    Trap,
    FormulaFailsAtEnd,
    FormulaFailsOnLoop {
        fair: bool,
    },
    Asymmetry(&'static str, usize, usize),
    Stopped(Limit),
}

impl Finding {
    pub fn outcome(self) -> Outcome {
        match self {
            Self::Proved | Self::Reached => Outcome::Holds,
            Self::Stopped(Limit::Fault) => Outcome::Fails,
            Self::Stopped(limit) => Outcome::NotDecided(limit),
            _ => Outcome::Fails,
        }
    }
}

/// A [`Verdict`] with its types erased.
pub(crate) struct Answer {
    pub finding: Finding,
    pub run: Option<Run>,
    pub participant: Option<usize>,
    pub effort: Progress,
    /// What a proof took on trust.
    pub assumptions: Vec<&'static str>,
    pub notes: Vec<String>,
}

impl Answer {
    pub fn new(finding: Finding, effort: Progress) -> Self {
        Self {
            finding,
            run: None,
            participant: None,
            effort,
            assumptions: Vec::new(),
            notes: Vec::new(),
        }
    }

    /// A finding that stands only if its run could be built.
    pub fn shown_by(finding: Finding, run: Result<Run, Limit>, effort: Progress) -> Self {
        match run {
            Ok(run) => Self {
                run: Some(run),
                ..Self::new(finding, effort)
            },
            Err(limit) => Self::new(Finding::Stopped(limit), effort),
        }
    }

    pub fn verdict<A: Checkable>(mut self, model: &Model<'_, A>) -> Verdict<A::State, Event<A>> {
        if let (Some(inspector), Finding::Proved | Finding::Unreachable) =
            (&model.inspector, self.finding)
        {
            self.assumptions.extend(&inspector.assumptions);
        }
        let marks = self.effort.marks;
        let inspector = model
            .inspector
            .as_ref()
            .filter(|_| marks != 0 && self.run.is_none());
        let (trace, rejected) = self
            .run
            .as_ref()
            .map(|run| Trace::replay(model, run))
            .unzip();
        self.notes
            .extend(inspector.map(|own| (own.note)(&model.starts[0], marks)));
        Verdict {
            notes: self.notes,
            finding: self.finding,
            trace,
            rejected: rejected.flatten(),
            assumptions: self.assumptions,
            participant: self.participant,
            panic: None,
            states: self.effort.states,
            transitions: self.effort.transitions,
        }
        .told_to_trace()
    }
}

/// The answer to a question about states `S` and events `E`. It displays as a line, then the trace.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use = "a verdict proves nothing until it is read; try `.assert_holds()`"]
pub struct Verdict<S, E> {
    pub(crate) finding: Finding,
    pub(crate) trace: Option<Trace<S, E>>,
    participant: Option<usize>,
    pub(crate) panic: Option<(E, String)>,
    pub(crate) rejected: Option<E>,
    assumptions: Vec<&'static str>,
    states: usize,
    transitions: u64,
    pub(crate) notes: Vec<String>,
}

impl<S, E: Clone> Verdict<S, E> {
    /// Lets the trace know what it is evidence of. It is due after each change of the finding.
    pub(crate) fn told_to_trace(mut self) -> Self {
        if let Some(trace) = &mut self.trace {
            let (panics, panic) = self.panic.clone().unzip();
            *trace.ending = Ending {
                finding: Some(self.finding),
                participant: self.participant,
                next: panics.or_else(|| self.rejected.clone()),
                panic,
            };
        }
        self
    }
}

impl<S, E> Verdict<S, E> {
    /// Whether the property holds, fails or was not decided.
    pub fn outcome(&self) -> Outcome {
        self.finding.outcome()
    }

    /// Which of the checker's limits left the question undecided, if one did.
    pub fn stop_reason(&self) -> Option<StopReason> {
        self.outcome().stop_reason()
    }

    /// Whether the property is proved.
    pub fn holds(&self) -> bool {
        self.outcome() == Outcome::Holds
    }

    /// Whether the property is refuted. One that was not decided neither holds nor fails.
    pub fn fails(&self) -> bool {
        self.outcome() == Outcome::Fails
    }

    /// The run that refutes the property or, for *reachable*, that proves it. At a
    /// [`Limit::DirtyRejection`], the run to the step at fault.
    pub fn trace(&self) -> Option<&Trace<S, E>> {
        self.trace.as_ref()
    }

    /// Gives up the [trace](Self::trace).
    pub fn into_trace(self) -> Option<Trace<S, E>> {
        self.trace
    }

    /// For a question about each participant: the one that the trace, or the failure, is about.
    pub fn participant(&self) -> Option<usize> {
        self.participant
    }

    /// Where [`no_panic`](crate::Checker::no_panic) fails: the event that panics at the end of the
    /// trace, and the panic's message.
    pub fn panic(&self) -> Option<(&E, &str)> {
        self.panic.as_ref().map(|(event, text)| (event, &text[..]))
    }

    /// The event that is rejected at the end of the trace, where
    /// [`no_rejection`](crate::Checker::no_rejection) fails or at a [`Limit::DirtyRejection`].
    pub fn rejected(&self) -> Option<&E> {
        self.rejected.as_ref()
    }

    /// For a system of automata: the fault at the end of the trace, or what else ended the search
    /// there.
    pub fn fault(&self) -> Option<&str> {
        self.trace.as_ref()?.narration.as_ref()?.halt.as_deref()
    }

    /// What a reader of the verdict must know, such as that a channel reached its capacity. Each
    /// note is displayed after the first line.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// For `fsm-system`: puts a real run in place of a reduced one. There is none if a declared
    /// symmetry is false. It is no part of the API.
    #[doc(hidden)]
    pub fn with_run(mut self, run: Option<(S, Vec<(E, S)>)>, inspector: &Inspector<S, E>) -> Self {
        self.trace = run.map(|(start, steps)| Trace::from_steps(start, steps));
        match &mut self.trace {
            Some(trace) => {
                trace.narrate(Some(inspector));
                trace.ending.finding = Some(self.finding);
                trace.ending.participant = self.participant;
            }
            None => self.finding = Finding::Stopped(Limit::Asymmetry),
        }
        self
    }

    /// The states stored when the search ended. If it took several searches, those of the largest.
    pub fn states(&self) -> usize {
        self.states
    }

    /// The steps that this search took.
    pub fn transitions(&self) -> u64 {
        self.transitions
    }
}

impl<S: fmt::Debug, E: fmt::Debug> Verdict<S, E> {
    /// For tests.
    ///
    /// # Panics
    ///
    /// Unless the property holds. The message has the trace.
    #[track_caller]
    pub fn assert_holds(&self) -> &Self {
        assert!(self.holds(), "the property {self}");
        self
    }

    /// For tests.
    ///
    /// # Panics
    ///
    /// Unless the property fails.
    #[track_caller]
    pub fn assert_fails(&self) -> &Self {
        assert!(self.fails(), "the property should fail, but it {self}");
        self
    }
}

impl<S: fmt::Debug, E: fmt::Debug> fmt::Display for Verdict<S, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.outcome() {
            Outcome::Holds => "holds",
            Outcome::Fails => "fails",
            Outcome::NotDecided(_) => "is not decided",
        })?;
        if let (Some(participant), false) = (self.participant, self.holds()) {
            write!(f, " for participant {participant}")?;
        }
        let states = plural(self.states, "state");
        let steps = plural(self.trace.as_ref().map_or(0, Trace::len), "step");
        match self.finding {
            Finding::Proved => write!(f, ": {states} searched"),
            Finding::Reached => write!(f, ": the goal is reached in {steps}"),
            Finding::Unreachable => write!(f, ": the goal is not among the {states}"),
            Finding::Violation => match (self.panic(), &self.rejected) {
                (Some((event, text)), _) => write!(f, ": after {steps}, {event:?} panics: {text}"),
                (_, Some(event)) => write!(f, ": after {steps}, {event:?} is rejected"),
                _ => write!(f, " after {steps}"),
            },
            Finding::Deadlock => write!(f, ": a deadlock after {steps}"),
            Finding::DeadEnd => write!(f, ": a run ends after {steps}, short of the goal"),
            Finding::Lasso { fair: true } => {
                write!(f, ": a fair run loops for ever, short of the goal")
            }
            Finding::Lasso { fair: false } => write!(
                f,
                ": with no fairness assumed, a run loops for ever, short of the goal"
            ),
            Finding::Trap => write!(f, ": after {steps}, the goal can no longer be reached"),
            Finding::FormulaFailsAtEnd => write!(
                f,
                ": a run ends after {steps}, and its last state repeats for ever"
            ),
            Finding::FormulaFailsOnLoop { fair: true } => {
                write!(f, ": a fair run that loops for ever violates the formula")
            }
            Finding::FormulaFailsOnLoop { fair: false } => write!(
                f,
                ": with no fairness assumed, a run that loops for ever violates the formula"
            ),
            Finding::Stopped(limit @ Limit::Formula) => write!(f, ": {limit}"),
            Finding::Asymmetry(what, a, b) => write!(
                f,
                ": after {steps}, swapping participants {a} and {b} changes {what}"
            ),
            Finding::Stopped(limit) => match (self.fault(), &self.rejected) {
                (_, Some(event)) => write!(f, ": {limit}: {event:?}, after {steps}"),
                (Some(why), _) if limit == Limit::Asymmetry => {
                    write!(f, ": {limit}: after {steps}, {why}")
                }
                (Some(why), _) => write!(f, ": after {steps}, {why}"),
                (None, _) => write!(f, ": {limit}, at {states}"),
            },
        }?;
        if !self.assumptions.is_empty() {
            write!(f, ", assuming {}", and_list(&self.assumptions))?;
        }
        for note in &self.notes {
            write!(f, "\n  note: {note}")?;
        }
        match &self.trace {
            Some(trace) => f.write_str("\n").and_then(|()| fmt::Display::fmt(trace, f)),
            None => Ok(()),
        }
    }
}

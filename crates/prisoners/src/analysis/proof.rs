use std::fmt;

use fsm_check::{Limit, Outcome, Step, Trace};
use fsm_core::StopReason;
use itertools::Itertools;

use crate::protocols::{Lamp, PrisonState, Prisoner, Promise};

/// What [`Analysis::verify`](crate::Analysis::verify) found.
///
/// A verdict is `None` if it was not asked for, or if a [limit](Self::limit) came first.
/// It displays as a short report, for people; the words may change.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Proof {
    pub(super) safe: Option<bool>,
    pub(super) live: Option<bool>,
    pub(super) almost_surely: Option<bool>,
    /// Whether `live` speaks only of fair wardens.
    pub(super) is_fair: bool,
    /// The promise that was put to the test, if any.
    pub(super) promise: Option<Promise>,
    pub(super) states: usize,
    pub(super) shortest_release: Option<u64>,
    pub(super) counterexample: Option<Counterexample>,
    pub(super) limit: Option<Limit>,
}

impl Proof {
    /// Whether no warden at all can bring about an execution.
    pub fn safe(&self) -> Option<bool> {
        self.safe
    }

    /// Whether somebody declares under every fair warden; without fairness, under every warden.
    pub fn live(&self) -> Option<bool> {
        self.live
    }

    /// Whether somebody declares with probability 1 under a random warden, whatever his weights.
    pub fn almost_surely(&self) -> Option<bool> {
        self.almost_surely
    }

    /// Whether the protocol is safe and, if that was asked, ends as it [promises](crate::Protocol::promises).
    pub fn keeps_promise(&self) -> Option<bool> {
        let ends = match self.promise {
            None => Some(true),
            Some(Promise::FairWarden) => self.live,
            Some(Promise::RandomWarden) => self.almost_surely,
        };
        match (self.safe, ends) {
            (Some(false), _) | (_, Some(false)) => Some(false),
            (safe, ends) => safe.and(ends),
        }
    }

    /// How many states the search met.
    pub fn states(&self) -> usize {
        self.states
    }

    /// The days of the shortest run that ends in release, if one was found.
    pub fn shortest_release(&self) -> Option<u64> {
        self.shortest_release
    }

    /// A shortest way to an execution; failing that, a way in which the warden stalls for ever.
    pub fn counterexample(&self) -> Option<&Counterexample> {
        self.counterexample.as_ref()
    }

    /// The limit that stopped the search.
    pub fn limit(&self) -> Option<Limit> {
        self.limit
    }

    /// Why the search stopped early, in the terms that all long jobs share.
    pub fn stop_reason(&self) -> Option<StopReason> {
        self.limit?.stop_reason()
    }
}

impl fmt::Display for Proof {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let word = |verdict, is_promised| match verdict {
            Some(true) => "holds",
            Some(false) if is_promised => "fails",
            Some(false) => "fails, and is not promised",
            None => "not decided",
        };
        write!(f, "safe under every warden: {}", word(self.safe, true))?;
        if let Some(promise) = self.promise {
            let warden = if self.is_fair {
                "fair warden"
            } else {
                "warden"
            };
            let live = word(self.live, promise == Promise::FairWarden);
            write!(f, "\nends under every {warden}: {live}")?;
            let sure = word(self.almost_surely, true);
            write!(f, "\nends with probability 1: {sure}")?;
        }
        if let Some(day) = self.shortest_release {
            write!(f, "\nearliest release: day {day}")?;
        }
        write!(f, "\nstates: {}", self.states)?;
        if let Some(limit) = self.limit {
            write!(f, ", and then {limit}")?;
        }
        match &self.counterexample {
            Some(found) => write!(f, "\n{found}"),
            None => Ok(()),
        }
    }
}

/// A warden who defeats a protocol. [`Warden::schedule`](crate::Warden::schedule) replays him.
///
/// It displays as his visitors, with 60 visits of prisoner 8 in a row as `8×60`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[doc(alias = "lasso", alias = "trace")]
pub struct Counterexample {
    lamp: Lamp,
    schedule: Vec<usize>,
    cycle: Vec<usize>,
}

impl Counterexample {
    pub(super) fn of<S, D: Copy>(trace: &Trace<PrisonState<S, D>, Prisoner>) -> Self {
        let numbers =
            |steps: &[Step<_, Prisoner>]| steps.iter().map(|step| step.event().number()).collect();
        Self {
            lamp: trace.start().lamp(),
            schedule: numbers(trace.stem()),
            cycle: numbers(trace.cycle()),
        }
    }

    /// How the lamp starts.
    pub fn lamp(&self) -> Lamp {
        self.lamp
    }

    /// The numbers of the visitors from day 1.
    pub fn schedule(&self) -> &[usize] {
        &self.schedule
    }

    /// The visitors who then repeat for ever. It is empty if the schedule ends in execution.
    pub fn cycle(&self) -> &[usize] {
        &self.cycle
    }
}

impl fmt::Display for Counterexample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let warden = format!("if the lamp starts {} and the warden takes", self.lamp);
        let schedule = brief(&self.schedule);
        if self.cycle.is_empty() {
            let day = self.schedule.len();
            return write!(f, "All are executed on day {day} {warden}\n  {schedule}");
        }
        writeln!(f, "Nobody ever declares {warden}")?;
        if !schedule.is_empty() {
            writeln!(f, "  first     {schedule}")?;
        }
        write!(f, "  for ever  {}", brief(&self.cycle))
    }
}

/// Stalling a staged protocol takes many visits of one prisoner, so they are counted.
fn brief(numbers: &[usize]) -> String {
    let repeats = |(times, number): (usize, &usize)| match times {
        1 => number.to_string(),
        _ => format!("{number}×{times}"),
    };
    numbers.iter().dedup_with_count().map(repeats).join(",")
}

/// Whether the property holds, or the limit that left it open.
pub(super) fn decided<S, E>(verdict: &fsm_check::Verdict<S, E>) -> Result<bool, Limit> {
    match verdict.outcome() {
        Outcome::NotDecided(limit) => Err(limit),
        outcome => Ok(outcome == Outcome::Holds),
    }
}

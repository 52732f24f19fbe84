//! Proves that a condition can never last, in circuits of thousands of relays.
//!
//! ```
//! use relay_sim::prove::{Prover, Verdict};
//! use relay_sim::{Circuit, Simulation, library};
//!
//! let circuit = Circuit::parse(library::get("junction").unwrap().netlist())?;
//! let opposing = Prover::new(&circuit).never("S2.H & S6.H")?.run()?;
//! assert_eq!(opposing.verdict(), Verdict::Holds);
//!
//! let parallel = Prover::new(&circuit).never("S2.H & S4.H")?.run()?;
//! let mut run = Simulation::new(&circuit);
//! run.run(parallel.counterexample().unwrap().script())?;
//! assert!(run.is_on(circuit.find("S2.H")?) && run.is_on(circuit.find("S4.H")?));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # What is proved
//!
//! A part is *slow*, in one direction, if that delay is 100 ms or more or is set by a capacitor.
//! All else is *quick*. Pending quick parts move in any order, alone or together. A state *lasts*
//! if no quick part is pending, and only then may one hand move, or any pending slow parts.
//!
//! A circuit leaves this meaning if it [buzzes](Survey::buzzers), or if a chain of quick parts
//! [outlasts](Survey::outlasted) a slow one. Runs follow it there, and a claim also fails if the
//! simulator shows that.
//!
//! Guided random runs find what can happen, and induction over a SAT solver (IC3) proves the rest.
//! The search runs on rayon's current pool, and gives the same answers on any number of threads.

pub(crate) mod logic;
mod report;
mod search;
#[cfg(test)]
mod tests;
mod translate;

use std::sync::atomic::AtomicBool;
use std::time::Duration;

use fsm_core::StopReason;
use fsm_core::support::{Control, StopCondition};
use itertools::Itertools;

use self::logic::{Goal, Lit};
pub use self::report::{
    Conflicts, Counterexample, Decision, Obstacle, Progress, Proof, ProveError, Survey, Verdict,
};
use self::search::{Answer, Claim, Question, Setting};
pub(crate) use self::translate::Translation;
use self::translate::is_contradictory;
use crate::compile::Circuit;
use crate::engine::{RunError, Simulation};
use crate::model::{PartId, PartKind};
pub use crate::syntax::ExpressionError;
use crate::syntax::{Expression, Script, Step};

const MOST_IN_TABLE: usize = 500;
const UNDECIDED: Decision = Decision {
    holds: false,
    counterexample: None,
    obstacle: None,
    depth: 0,
};

/// A question to a circuit. The [module](self) has an example.
///
/// A [`PartId`] or a [`Script`] of another circuit names the wrong parts, and may make a method panic.
#[derive(Clone, Debug)]
#[must_use]
pub struct Prover<'a> {
    pub(crate) circuit: &'a Circuit,
    never: Vec<Expression>,
    script: Option<&'a Script>,
    held: Vec<(PartId, bool)>,
    slow: Duration,
    transients: bool,
    control: Control<'a, Progress>,
}

/// The circuit at the start of a search, and its translation.
struct Start<'a> {
    run: Simulation<'a>,
    prefix: Vec<Step>,
    translation: Translation,
    stop: StopCondition<'a>,
}

impl<'a> Prover<'a> {
    /// The delay from which a part counts as slow, unless [`slow`](Self::slow) sets another.
    pub const DEFAULT_SLOW: Duration = Duration::from_millis(100);

    /// Claims that no supply is ever shorted and no fuse blows, until [`never`](Self::never) gives another claim.
    pub fn new(circuit: &'a Circuit) -> Self {
        Self {
            circuit,
            never: Vec::new(),
            script: None,
            held: Vec::new(),
            slow: Self::DEFAULT_SLOW,
            transients: false,
            control: Control::default(),
        }
    }

    /// Claims that no state that lasts meets `condition`, such as `FWD & (REV | !GUARD)`, nor any
    /// given before.
    ///
    /// A name is true while its part is on. `!` binds tightest and `|` loosest. A name that holds
    /// one of these signs goes in single or double quotes.
    ///
    /// # Errors
    ///
    /// If the text is no condition, or names a part that is missing or is neither on nor off.
    pub fn never(mut self, condition: &str) -> Result<Self, ExpressionError> {
        self.never
            .push(Expression::parse(condition, self.circuit.wiring())?);
        Ok(self)
    }

    /// Starts the search where `script` ends, and not at power-on.
    pub fn after(mut self, script: &'a Script) -> Self {
        self.script = Some(script);
        self
    }

    /// Puts a button or a switch on or off at the start of the search, and keeps it so. A selector
    /// is kept at the position that is held on. Of two calls for one switch, the later counts.
    pub fn hold(mut self, part: PartId, on: bool) -> Self {
        let switch = |part| self.circuit.whole(part).unwrap_or(part);
        self.held.retain(|held| switch(held.0) != switch(part));
        self.held.push((part, on));
        self
    }

    /// Sets the operate or release time from which a part counts as slow (100 ms).
    pub fn slow(mut self, delay: Duration) -> Self {
        self.slow = delay;
        self
    }

    /// Makes claims speak of all states, however brief. The hands still wait for states that last.
    pub fn transients(mut self, transients: bool) -> Self {
        self.transients = transients;
        self
    }

    /// Stops the search after this time. What is not decided by then is undecided.
    pub fn time_limit(mut self, limit: Duration) -> Self {
        self.control.time_limit = Some(limit);
        self
    }

    /// Stops the search once `flag` is set.
    pub fn cancel_on(mut self, flag: &'a AtomicBool) -> Self {
        self.control.cancel = Some(flag);
        self
    }

    /// Calls `report` from time to time during the search.
    pub fn on_progress(mut self, report: impl Fn(&Progress) + Send + Sync + 'a) -> Self {
        self.control.on_progress(report);
        self
    }

    /// Decides the claim. Without a limit, this may run for as long as the claim is hard.
    ///
    /// # Errors
    ///
    /// If the search cannot start, or the circuit cannot be translated: see [`ProveError`].
    pub fn run(&self) -> Result<Proof, ProveError> {
        let undecided = |survey| Proof {
            decision: UNDECIDED,
            met: Vec::new(),
            contradictory: Vec::new(),
            stuck: Vec::new(),
            unseen: Vec::new(),
            passing: None,
            survey,
        };
        let mut start = match self.start(self.never.is_empty()) {
            Err(ProveError::Stopped(reason)) => return Ok(undecided(self.survey(Some(reason)))),
            start => start?,
        };
        let claim = self.claim(&start);
        let parts = claim.parts().into_iter().filter(|_| !self.never.is_empty());
        let parts = parts.filter(|&part| !self.is_hand(part));
        let values = parts
            .map(|part| (part, start.run.is_on(part)))
            .collect_vec();

        // First whether each part can move at all, then the claim, and then the claim of every state.
        let (translation, atoms) = (&mut start.translation, 0..values.len() as u32);
        let moves = values
            .iter()
            .map(|&(part, on)| Claim::All(vec![(part, !on)]));
        let mut questions = moves
            .map(|claim| Question::new(claim, translation, self.transients))
            .collect_vec();
        let whole = Question::new(claim.clone(), translation, self.transients);
        questions.push(whole.made_of(atoms.clone()).asked());
        if !self.never.is_empty() && !self.transients {
            questions.push(Question::new(claim, translation, true).made_of(atoms));
        }
        let (mut moves, survey) = self.decide(&mut start, questions)?;
        let mut wholes = moves.split_off(values.len()).into_iter();

        let mut proof = undecided(survey);
        proof.decision = wholes.next().expect("the claim was asked");
        proof.contradictory = self.conditions(|it| is_contradictory(it, start.stop));
        if let Some(found) = proof.counterexample() {
            let is_on = |part| found.values.binary_search(&(part, true)).is_ok();
            proof.met = self.conditions(|it| it.holds(is_on));
        } else if proof.decision.holds {
            [proof.stuck, proof.unseen] = [Verdict::Holds, Verdict::Undecided].map(|verdict| {
                let found = std::iter::zip(&values, &moves);
                let found = found.filter(|(_, it)| it.verdict() == verdict);
                found.map(|(&value, _)| value).collect()
            });
            proof.passing = wholes.next().and_then(|it| it.counterexample);
        }
        Ok(proof)
    }

    /// Decides for each pair of `parts` whether both can be on together. That is far quicker than
    /// one proof for each. Conditions given to [`never`](Self::never) play no part.
    ///
    /// # Errors
    ///
    /// As [`run`](Self::run); also unless there are 2 to 500 parts, each of which can be on or off.
    pub fn conflicts(&self, parts: &[PartId]) -> Result<Conflicts, ProveError> {
        let parts = parts.iter().copied().unique().collect_vec();
        let can_be_on = |&part: &PartId| {
            self.circuit.kind(part).has_value() && !self.circuit.wiring().lacks_sectors(part)
        };
        if let Some(&part) = parts.iter().find(|part| !can_be_on(part)) {
            return Err(self.wrong_part(part, "is neither on nor off"));
        }
        if !(2..=MOST_IN_TABLE).contains(&parts.len()) {
            return Err(ProveError::TableSize(parts.len()));
        }
        let places = 0..parts.len() as u32;
        let alone = places.clone().map(|place| vec![place]);
        let pairs = places.flat_map(|high| (0..high).map(move |low| vec![low, high]));
        let cells = alone.chain(pairs);
        let (decisions, survey) = match self.start(false) {
            Err(ProveError::Stopped(reason)) => (
                cells.map(|_| UNDECIDED).collect(),
                self.survey(Some(reason)),
            ),
            start => {
                let mut start = start?;
                let questions = cells.map(|places| {
                    let on = places.iter().map(|&at| (parts[at as usize], true));
                    let claim = Claim::All(on.collect());
                    let question = Question::new(claim, &mut start.translation, self.transients);
                    match places.len() {
                        1 => question,
                        _ => question.made_of(places).asked(),
                    }
                });
                let questions = questions.collect();
                self.decide(&mut start, questions)?
            }
        };
        Ok(Conflicts {
            parts,
            decisions,
            survey,
        })
    }

    /// The translation and the goal of the claim, after the first runs have looked for buzzers.
    pub(crate) fn translate(&self) -> Result<(Translation, Goal, Survey), ProveError> {
        let mut start = self.start(self.never.is_empty())?;
        let question = Question::new(self.claim(&start), &mut start.translation, self.transients);
        let goal = question.goal;
        let (_, survey) = self.decide(&mut start, vec![question])?;
        match survey.stop_reason {
            Some(reason) => Err(ProveError::Stopped(reason)),
            None => Ok((start.translation, goal, survey)),
        }
    }

    /// The texts of some of the conditions.
    fn conditions(&self, keep: impl Fn(&Expression) -> bool) -> Vec<String> {
        let kept = self.never.iter().filter(|it| keep(it));
        kept.map(|it| it.text.clone()).collect()
    }

    fn is_hand(&self, part: PartId) -> bool {
        self.circuit.kind(part).is_manual() || self.circuit.wiring().is_selectable(part)
    }

    fn claim(&self, start: &Start<'_>) -> Claim {
        match self.never[..] {
            [] => {
                let is_fuse = |&part: &PartId| self.circuit.kind(part) == PartKind::Fuse;
                let fuses = self.circuit.parts().filter(is_fuse);
                Claim::Short(fuses.filter(|&fuse| !start.run.is_on(fuse)).collect())
            }
            _ => Claim::Any(self.never.clone()),
        }
    }

    /// That of a search which has not begun.
    fn survey(&self, stop_reason: Option<StopReason>) -> Survey {
        Survey {
            slow: self.slow,
            transients: self.transients,
            held: self.held.clone(),
            approximated: Vec::new(),
            buzzers: Vec::new(),
            outlasted: Vec::new(),
            short: None,
            runs: 0,
            clauses: 0,
            stop_reason,
        }
    }

    fn wrong_part(&self, part: PartId, why: &str) -> ProveError {
        ProveError::WrongPart {
            part: self.circuit.name(part).into(),
            reason: format!("is a {}, which {why}", self.circuit.kind(part)),
        }
    }

    fn start(&self, asks_for_shorts: bool) -> Result<Start<'a>, ProveError> {
        let (stop, mut run) = (self.control.start(), Simulation::new(self.circuit));
        let mut prefix = self
            .script
            .map_or(Vec::new(), |script| script.steps().to_vec());
        if let Some(script) = self.script {
            run.run(script)
                .map_err(|error| ProveError::Script(Box::new(error)))?;
        }
        for &(part, on) in &self.held {
            match (self.circuit.kind(part), self.is_hand(part), on) {
                (PartKind::Selector, ..) => {
                    return Err(self.wrong_part(part, "is held at one of its positions"));
                }
                (PartKind::Position, true, false) => {
                    return Err(self.wrong_part(part, "can only be held on"));
                }
                (_, false, _) => return Err(self.wrong_part(part, "no hand can hold")),
                _ => {}
            }
            // A short stays in the state, where it is seen below.
            if run.is_on(part) != on {
                prefix.push(Step::toggle(part, !on));
                let _ = if on {
                    run.press(part)
                } else {
                    run.release(part)
                };
            }
        }
        if matches!(run.state().fault(), Some(RunError::Short(_))) && !asks_for_shorts {
            return Err(ProveError::ShortAtStart);
        }
        let held = self
            .held
            .iter()
            .map(|&(part, _)| self.circuit.whole(part).unwrap_or(part));
        let held = held.collect_vec();
        let translation = Translation::new(self.circuit, run.state(), &held, self.slow, stop)?;
        if let Some(part) = translation.unknown_short.filter(|_| asks_for_shorts) {
            return Err(ProveError::Untranslatable {
                part: self.circuit.name(part).into(),
                reason:
                    "its block is too large to tabulate, and has several supplies or rectifies AC"
                        .into(),
            });
        }
        Ok(Start {
            run,
            prefix,
            translation,
            stop,
        })
    }

    fn decide(
        &self,
        start: &mut Start<'a>,
        mut questions: Vec<Question>,
    ) -> Result<(Vec<Decision>, Survey), ProveError> {
        let translation = &mut start.translation;
        let given = questions.len();
        let asks_for_shorts = (questions.iter()).any(|it| matches!(it.claim, Claim::Short(_)));
        if translation.system.short != Lit::FALSE && !asks_for_shorts {
            questions.push(Question::new(Claim::Short(Vec::new()), translation, true));
        }
        let setting = Setting {
            start: &start.run,
            prefix: &start.prefix,
            questions: &questions,
            slow: self.slow,
            control: &self.control,
            stop: start.stop,
        };
        let mut findings = setting.search(translation)?;
        let [buzzers, outlasted] = [&findings.buzzers, &findings.outlasted].map(|vars| {
            let owners = vars.iter().map(|&var| translation.owners[var as usize]);
            owners.sorted().dedup().collect()
        });
        let survey = Survey {
            approximated: translation.approximated.clone(),
            buzzers,
            outlasted,
            short: findings
                .answers
                .drain(given..)
                .next()
                .and_then(|it| it.failure),
            runs: findings.runs,
            clauses: findings.invariant.len(),
            ..self.survey(findings.stop_reason)
        };
        let decisions = findings.answers.into_iter().map(Answer::into_decision);
        Ok((decisions.collect(), survey))
    }
}

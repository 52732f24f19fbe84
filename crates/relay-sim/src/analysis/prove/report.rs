//! The answers of a [`Prover`](super::Prover).

use std::fmt;
use std::time::Duration;

use fsm_core::StopReason;

use crate::engine::ScriptError;
use crate::model::PartId;
use crate::syntax::Script;

/// Parts, each with whether it is on.
pub(super) type Values = Vec<(PartId, bool)>;

/// The answer to "can this never happen?". It prints as its name in lower case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Verdict {
    /// It never happens: an inductive invariant, checked twice, excludes it.
    Holds,
    /// It can happen.
    Fails,
    /// A limit or an [`Obstacle`] came before either.
    Undecided,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Holds => "holds",
            Self::Fails => "fails",
            Self::Undecided => "undecided",
        })
    }
}

/// A way in which a claim fails.
#[derive(Clone, Debug)]
pub struct Counterexample {
    pub(super) script: Script,
    pub(super) values: Values,
    pub(super) order: Option<Vec<Values>>,
}

impl Counterexample {
    /// What the hands do, from power-on. If it is reproduced, it ends with the short, or by
    /// expecting the parts of the condition.
    pub fn script(&self) -> &Script {
        &self.script
    }

    /// Whether the simulator shows the failure by the script, with the timing of the netlist.
    ///
    /// If not, it needs parts that are faster or slower than stated, or other waits.
    pub fn is_reproduced(&self) -> bool {
        self.order.is_none()
    }

    /// The parts of the condition, each with whether it is on in the end. For the claim on shorts,
    /// the fuses that have blown, of which a short needs none.
    pub fn values(&self) -> &[(PartId, bool)] {
        &self.values
    }

    /// Unless it is reproduced: the parts that move in each step from the start of the search, each
    /// with whether it comes on.
    pub fn order(&self) -> &[Vec<(PartId, bool)>] {
        self.order.as_deref().unwrap_or_default()
    }
}

/// Why more time would not decide a claim.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Obstacle {
    /// It fails if these parts do all that their over-approximation allows, and no script was
    /// found that shows it.
    Approximation(Vec<PartId>),
    /// It is met while these parts buzz, or by a hand that moves meanwhile, and no script was found
    /// in which it stays so.
    Buzz(Vec<PartId>),
    /// Every way to it ends at a short first.
    Short,
}

/// What is known of one claim.
#[derive(Clone, Debug)]
pub struct Decision {
    pub(super) holds: bool,
    pub(super) counterexample: Option<Counterexample>,
    pub(super) obstacle: Option<Obstacle>,
    pub(super) depth: usize,
}

impl Decision {
    /// Whether the claim holds.
    pub fn verdict(&self) -> Verdict {
        match (self.holds, &self.counterexample) {
            (_, Some(_)) => Verdict::Fails,
            (true, _) => Verdict::Holds,
            _ => Verdict::Undecided,
        }
    }

    /// How it fails, if it does.
    pub fn counterexample(&self) -> Option<&Counterexample> {
        self.counterexample.as_ref()
    }

    /// Why it is undecided, unless that is for a limit.
    pub fn obstacle(&self) -> Option<&Obstacle> {
        self.obstacle
            .as_ref()
            .filter(|_| self.counterexample.is_none())
    }

    /// If it is undecided: no run of fewer steps breaks it. A step is one move of a hand or of parts.
    pub fn depth(&self) -> Option<usize> {
        (self.verdict() == Verdict::Undecided).then_some(self.depth)
    }
}

/// What a search assumed, what it came across, and how far it went.
#[derive(Clone, Debug)]
pub struct Survey {
    pub(super) slow: Duration,
    pub(super) transients: bool,
    pub(super) held: Values,
    pub(super) approximated: Vec<(PartId, &'static str)>,
    pub(super) buzzers: Vec<PartId>,
    pub(super) outlasted: Vec<PartId>,
    pub(super) short: Option<Counterexample>,
    pub(super) runs: u64,
    pub(super) clauses: usize,
    pub(super) stop_reason: Option<StopReason>,
}

impl Survey {
    /// The delay from which a part counted as slow.
    pub fn slow(&self) -> Duration {
        self.slow
    }

    /// Whether conditions counted in every state, and not only in those that last.
    pub fn transients(&self) -> bool {
        self.transients
    }

    /// The buttons and switches that were kept still, each with its value.
    pub fn held(&self) -> &[(PartId, bool)] {
        &self.held
    }

    /// The parts that were allowed to do more than they can, each with a clause that says why.
    pub fn approximated(&self) -> &[(PartId, &'static str)] {
        &self.approximated
    }

    /// Parts that were seen never to settle. A condition fails if a script keeps it true meanwhile.
    ///
    /// Proofs cover such states if the circuit buzzes from the start, and else only runs look at them.
    pub fn buzzers(&self) -> &[PartId] {
        &self.buzzers
    }

    /// Slow parts that were seen to run out, with the stated times, before the quick moves that
    /// started them were over. Proofs take them to wait, so only runs look at what follows. A
    /// condition fails if a script shows it there.
    pub fn outlasted(&self) -> &[PartId] {
        &self.outlasted
    }

    /// A way to a short that was met on the side. No run goes on from a short.
    pub fn short(&self) -> Option<&Counterexample> {
        self.short.as_ref()
    }

    /// How many guided random runs were made.
    pub fn runs(&self) -> u64 {
        self.runs
    }

    /// How many clauses the checked invariant has.
    pub fn clauses(&self) -> usize {
        self.clauses
    }

    /// The limit that ended the search, if one did.
    pub fn stop_reason(&self) -> Option<StopReason> {
        self.stop_reason
    }
}

/// The result of [`Prover::run`](super::Prover::run).
#[derive(Clone, Debug)]
pub struct Proof {
    pub(super) decision: Decision,
    pub(super) met: Vec<String>,
    pub(super) contradictory: Vec<String>,
    pub(super) stuck: Values,
    pub(super) unseen: Values,
    pub(super) passing: Option<Counterexample>,
    pub(super) survey: Survey,
}

impl Proof {
    /// Whether the claim holds.
    pub fn verdict(&self) -> Verdict {
        self.decision.verdict()
    }

    /// How it fails, if it does.
    pub fn counterexample(&self) -> Option<&Counterexample> {
        self.decision.counterexample()
    }

    /// The verdict, with all that is known of it.
    pub fn decision(&self) -> &Decision {
        &self.decision
    }

    /// If it fails: the conditions that the counterexample meets, as they were given.
    pub fn met(&self) -> &[String] {
        &self.met
    }

    /// The conditions that no circuit could meet, such as `UP & !UP`.
    pub fn contradictory(&self) -> &[String] {
        &self.contradictory
    }

    /// If it holds: parts of the condition that are proved always to have this value. It may hold
    /// for that reason alone, as it does of a signal that can never clear.
    pub fn stuck(&self) -> &[(PartId, bool)] {
        &self.stuck
    }

    /// Other parts of the condition that no run was found to move from this value.
    pub fn unseen(&self) -> &[(PartId, bool)] {
        &self.unseen
    }

    /// If it holds: a way to meet the condition until a quick part moves, if the search came across
    /// one. Only [`transients`](super::Prover::transients) proves that there is none.
    pub fn passing(&self) -> Option<&Counterexample> {
        self.passing.as_ref()
    }

    /// What the search assumed and came across.
    pub fn survey(&self) -> &Survey {
        &self.survey
    }

    /// The limit that ended the search, if one did.
    pub fn stop_reason(&self) -> Option<StopReason> {
        self.survey.stop_reason
    }
}

/// The result of [`Prover::conflicts`](super::Prover::conflicts): for each pair of some parts,
/// the verdict of "never both on".
#[derive(Clone, Debug)]
pub struct Conflicts {
    pub(super) parts: Vec<PartId>,
    /// For each part alone, and then for each part with each one before it.
    pub(super) decisions: Vec<Decision>,
    pub(super) survey: Survey,
}

impl Conflicts {
    /// The parts, in the order given and each once.
    pub fn parts(&self) -> &[PartId] {
        &self.parts
    }

    /// The decision on "never both on". With one part twice, that on "never on".
    ///
    /// `None` for a part that is not in the table.
    pub fn get(&self, a: PartId, b: PartId) -> Option<&Decision> {
        let place = |part| self.parts.iter().position(|&other| other == part);
        Some(self.at(place(a)?, place(b)?))
    }

    pub(crate) fn at(&self, a: usize, b: usize) -> &Decision {
        match (a.min(b), a.max(b)) {
            (low, high) if low == high => &self.decisions[low],
            (low, high) => &self.decisions[self.parts.len() + high * (high - 1) / 2 + low],
        }
    }

    /// Each part, with the decision on "never on". Where that holds, so do all its pairs.
    pub fn alone(&self) -> impl Iterator<Item = (PartId, &Decision)> {
        self.parts.iter().copied().zip(&self.decisions)
    }

    /// Each pair of different parts, once.
    pub fn pairs(&self) -> impl Iterator<Item = ([PartId; 2], &Decision)> {
        let count = self.parts.len();
        let places = (0..count).flat_map(move |a| (a + 1..count).map(move |b| (a, b)));
        places.map(|(a, b)| ([self.parts[a], self.parts[b]], self.at(a, b)))
    }

    /// How many pairs have this verdict.
    pub fn count(&self, verdict: Verdict) -> usize {
        self.pairs()
            .filter(|(_, it)| it.verdict() == verdict)
            .count()
    }

    /// What the search assumed and came across.
    pub fn survey(&self) -> &Survey {
        &self.survey
    }

    /// The limit that ended the search, if one did.
    pub fn stop_reason(&self) -> Option<StopReason> {
        self.survey.stop_reason
    }
}

/// How far a search has come.
#[derive(Clone, Copy, Debug)]
pub struct Progress {
    pub(super) claims: usize,
    pub(super) holding: usize,
    pub(super) failing: usize,
    pub(super) runs: u64,
    pub(super) clauses: usize,
}

impl Progress {
    /// How many claims have this verdict so far.
    pub fn count(&self, verdict: Verdict) -> usize {
        match verdict {
            Verdict::Holds => self.holding,
            Verdict::Fails => self.failing,
            Verdict::Undecided => self.claims - self.holding - self.failing,
        }
    }

    /// As [`Survey::runs`].
    pub fn runs(&self) -> u64 {
        self.runs
    }

    /// As [`Survey::clauses`].
    pub fn clauses(&self) -> usize {
        self.clauses
    }
}

/// Why a question was not taken up.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ProveError {
    /// The script that leads to the start met a short or a limit, or one of its `expect`s failed.
    #[error("the script does not reach the start of the search: {0}")]
    Script(Box<ScriptError>),
    /// A supply is shorted before a hand can move, so there is nothing to search.
    #[error("a supply is shorted from the start, so nothing can happen")]
    ShortAtStart,
    /// A part was named where one of its kind cannot stand.
    #[error("\"{part}\" {reason}")]
    #[non_exhaustive]
    WrongPart {
        /// Its name.
        part: String,
        /// The rest of the sentence.
        reason: String,
    },
    /// A table takes 2 to 500 parts.
    #[error("a table takes 2 to 500 different parts, not {0}")]
    TableSize(usize),
    /// Some of the circuit can be neither translated nor over-approximated.
    #[error("cannot translate \"{part}\": {reason}")]
    #[non_exhaustive]
    Untranslatable {
        /// The name of a part there.
        part: String,
        /// Why not.
        reason: String,
    },
    /// A limit came before an export was ready. A search that meets a limit is undecided instead.
    #[error("{0} before the circuit was translated")]
    Stopped(StopReason),
    /// The checker rejected an invariant of the search. That is a fault of this crate.
    #[error("an invariant did not pass its check, which is a fault of the prover")]
    Rejected,
}

impl ProveError {
    /// The limit that was reached, if that is the cause.
    pub fn stop_reason(&self) -> Option<StopReason> {
        match self {
            Self::Stopped(reason) => Some(*reason),
            Self::Script(error) => error.stop()?.stop_reason(),
            Self::Untranslatable { .. } => Some(StopReason::WorkLimit),
            _ => None,
        }
    }
}

//! What a search is asked, and what it knows so far of each answer.

use itertools::Itertools;

use crate::analysis::prove::logic::{Goal, Pdr};
use crate::analysis::prove::report::Values;
use crate::analysis::prove::{Counterexample, Decision, Obstacle, Translation};
use crate::engine::Simulation;
use crate::model::PartId;
use crate::syntax::Expression;

/// What should never be so.
#[derive(Clone, Debug)]
pub(crate) enum Claim {
    Any(Vec<Expression>),
    /// The parts all have these values.
    All(Vec<(PartId, bool)>),
    /// A supply is shorted, or one of these fuses has blown.
    Short(Vec<PartId>),
}

impl Claim {
    pub fn parts(&self) -> Vec<PartId> {
        match self {
            Self::Any(conditions) => conditions
                .iter()
                .flat_map(Expression::parts)
                .sorted()
                .dedup()
                .collect(),
            Self::All(values) => values.iter().map(|&(part, _)| part).collect(),
            Self::Short(fuses) => fuses.clone(),
        }
    }

    /// The parts that a failure names: those of the condition, or the fuses that have blown.
    pub fn values(&self, is_on: impl Fn(PartId) -> bool) -> Values {
        let values = self.parts().into_iter().map(|part| (part, is_on(part)));
        let is_named = |&(_, on): &(PartId, bool)| on || !matches!(self, Self::Short(_));
        values.filter(is_named).collect()
    }

    pub fn is_met(&self, run: &Simulation<'_>) -> bool {
        match self {
            Self::Any(conditions) => conditions.iter().any(|it| it.holds(|part| run.is_on(part))),
            Self::All(values) => values.iter().all(|&(part, on)| run.is_on(part) == on),
            Self::Short(fuses) => fuses.iter().any(|&fuse| run.is_on(fuse)),
        }
    }

    fn goal(&self, translation: &mut Translation, transients: bool) -> Goal {
        let lit = match self {
            Self::Any(conditions) => {
                let lits = conditions
                    .iter()
                    .map(|it| translation.expression(it))
                    .collect_vec();
                translation.system.aig.any(&lits)
            }
            Self::All(values) => {
                let lits = values
                    .iter()
                    .map(|&(part, on)| translation.value(part).is(on));
                let lits = lits.collect_vec();
                translation.system.aig.all(&lits)
            }
            Self::Short(fuses) => {
                let blown = fuses.iter().map(|&fuse| translation.value(fuse));
                let faults = blown.chain([translation.system.short]).collect_vec();
                return Goal::Ever(translation.system.aig.any(&faults));
            }
        };
        if transients {
            Goal::Passing(lit)
        } else {
            Goal::Lasting(lit)
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Question {
    pub claim: Claim,
    pub goal: Goal,
    /// Whether the search goes on until this is decided. Others only help, or explain.
    pub is_asked: bool,
    /// Earlier questions that are parts of this one.
    pub atoms: Vec<u32>,
}

impl Question {
    /// One that only helps, and has no parts.
    pub fn new(claim: Claim, translation: &mut Translation, transients: bool) -> Self {
        Self {
            goal: claim.goal(translation, transients),
            claim,
            is_asked: false,
            atoms: Vec::new(),
        }
    }

    pub fn asked(self) -> Self {
        Self {
            is_asked: true,
            ..self
        }
    }

    pub fn made_of(self, atoms: impl IntoIterator<Item = u32>) -> Self {
        Self {
            atoms: atoms.into_iter().collect(),
            ..self
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Answer {
    pub is_proved: bool,
    pub failure: Option<Counterexample>,
    /// Why PDR has given up.
    pub obstacle: Option<Obstacle>,
    /// If a run met the goal only by way of a buzz: the parts that buzzed. A proof would then rest
    /// on nothing but their never settling.
    pub buzzers: Vec<PartId>,
    pub pdr: Pdr,
    /// The last round in which runs look for a script, once PDR is done with the question.
    pub last_round: Option<u32>,
}

impl Answer {
    pub fn holds(&self) -> bool {
        self.is_proved && self.buzzers.is_empty() && self.failure.is_none()
    }

    pub fn wants_proof(&self) -> bool {
        !self.is_proved && self.failure.is_none() && self.obstacle.is_none()
    }

    pub fn lacks_script(&self) -> bool {
        !self
            .failure
            .as_ref()
            .is_some_and(Counterexample::is_reproduced)
    }

    pub fn is_open(&self, round: u32) -> bool {
        self.lacks_script()
            && self
                .last_round
                .map_or(!self.is_proved, |last| round <= last)
    }

    pub fn into_decision(self) -> Decision {
        Decision {
            holds: self.holds(),
            counterexample: self.failure,
            obstacle: match self.buzzers.is_empty() || !self.is_proved {
                true => self.obstacle,
                false => Some(Obstacle::Buzz(self.buzzers)),
            },
            depth: self.pdr.depth(),
        }
    }
}

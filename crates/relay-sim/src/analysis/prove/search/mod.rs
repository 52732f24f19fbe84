//! Decides many claims about one circuit together.
//!
//! The work goes in rounds, each twice as long as the last. A round gives every open claim guided
//! [`runs`], then asks whether the invariant known so far excludes it, and then gives it to PDR.
//! Recipes and lemmas are shared. Budgets count work and results are merged in order, so the
//! answers depend neither on the clock nor on the number of threads.

mod failures;
mod proofs;
mod question;
mod runs;
mod witness;

use std::collections::BTreeSet;
use std::time::Duration;

use fsm_core::StopReason;
use fsm_core::support::{Control, StopCondition, mix};
use itertools::Itertools;
use rayon::prelude::*;

pub(super) use self::question::{Answer, Claim, Question};
use self::runs::{Guide, Recipe, Task};
use super::logic::{Clause, Goal, Lit, System, Terrain, Transition, VarId, Walk};
use super::translate::Translation;
use super::{Progress, ProveError};
use crate::engine::Simulation;
use crate::syntax::Step;

/// Hands move at multiples of this, unless a slow delay is shorter.
const TICK: Duration = Duration::from_millis(100);
/// The claims whose runs go side by side, without learning from each other.
const BATCH: usize = 32;
/// The most recipes of one atom.
const MOST_RECIPES: usize = 12;
/// Runs go on up to this round after a failure that no script shows yet.
const PATIENT_ROUND: u32 = 3;

/// What a search has found so far.
#[derive(Debug)]
pub(super) struct Findings {
    /// By question.
    pub answers: Vec<Answer>,
    /// Checked to be inductive.
    pub invariant: Vec<Clause>,
    /// Variables that can flip for ever.
    pub buzzers: BTreeSet<VarId>,
    /// Those that do so from the start. States last although these are pending.
    pub loose: Vec<VarId>,
    /// Timers that run out before the quick moves that started them are over.
    pub outlasted: BTreeSet<VarId>,
    pub runs: u64,
    pub stop_reason: Option<StopReason>,
}

/// What stays the same during a search.
pub(super) struct Setting<'a, 'c> {
    pub start: &'a Simulation<'c>,
    /// The steps that lead to `start`.
    pub prefix: &'a [Step],
    pub questions: &'a [Question],
    pub slow: Duration,
    pub control: &'a Control<'a, Progress>,
    pub stop: StopCondition<'a>,
}

enum Break {
    Stopped(StopReason),
    Error(ProveError),
}

impl From<StopReason> for Break {
    fn from(reason: StopReason) -> Self {
        Self::Stopped(reason)
    }
}

impl Setting<'_, '_> {
    pub fn search(&self, translation: &mut Translation) -> Result<Findings, ProveError> {
        let mut findings = Findings {
            answers: vec![Answer::default(); self.questions.len()],
            invariant: Vec::new(),
            buzzers: BTreeSet::new(),
            loose: Vec::new(),
            outlasted: BTreeSet::new(),
            runs: 0,
            stop_reason: None,
        };
        match self.attempt(translation, &mut findings) {
            Ok(()) => {}
            Err(Break::Error(error)) => return Err(error),
            Err(Break::Stopped(reason)) => findings.stop_reason = Some(reason),
        }
        translation.system.loosen(&findings.loose);
        Ok(findings)
    }

    fn attempt(&self, translation: &Translation, findings: &mut Findings) -> Result<(), Break> {
        let system = &translation.system;
        let mut goals = self.questions.iter().map(|it| it.goal).collect_vec();
        let conditions = goals.iter().map(|&goal| goal.condition()).collect_vec();
        let cone = system.cone(&conditions);
        let mut moved = vec![None; system.vars.len()];
        for &id in cone.iter().filter(|&&id| !system.var(id).is_hand) {
            moved[id as usize] = Some(goals.len() as u32);
            goals.push(Goal::Lasting(system.var(id).lit.is(!system.var(id).start)));
        }
        let is_free_hand = |&id: &VarId| system.var(id).is_free_hand();
        let timers = system.vars.iter().filter(|var| var.slow != Lit::FALSE);
        let slow_delays = timers
            .flat_map(|var| var.delays)
            .filter(|&nanos| Duration::from_nanos(nanos) >= self.slow);
        let tick = slow_delays.map(|nanos| nanos / 2).filter(|&half| half > 0);
        let tick = tick.fold(TICK.as_nanos() as u64, u64::min);

        let recipes = vec![Vec::new(); goals.len()];
        let terrain = Terrain::new(system, goals, tick);
        let start = Walk::new(&terrain);
        let (mut root, mut loosened) = (start.clone(), system.clone());
        let is_shorted = root.begin().is_err();
        loosened.loosen(&root.buzzers);
        findings.loose.clone_from(&root.buzzers);
        findings.buzzers.extend(&root.buzzers);
        findings.outlasted.extend(&root.outlasted);
        let mut search = Search {
            setting: self,
            translation,
            transition: Transition::new(&loosened),
            loosened,
            root,
            start,
            hands: cone.iter().copied().filter(is_free_hand).collect(),
            moved,
            recipes,
            findings,
            round: 0,
        };
        search.run(is_shorted)
    }
}

struct Search<'a, 'c> {
    setting: &'a Setting<'a, 'c>,
    translation: &'a Translation,
    /// What proofs are about: the system in which states last although a loose variable is pending.
    loosened: System,
    transition: Transition,
    /// At the start, and once that has settled.
    start: Walk<'a>,
    root: Walk<'a>,
    hands: Vec<VarId>,
    moved: Vec<Option<u32>>,
    /// By goal: first those of the questions, and then those of `moved`.
    recipes: Vec<Vec<Recipe>>,
    findings: &'a mut Findings,
    round: u32,
}

impl Search<'_, '_> {
    fn run(&mut self, is_shorted: bool) -> Result<(), Break> {
        self.accept_start();
        if is_shorted {
            let is_decided = self.open().iter().all(|&it| !self.question(it).is_asked);
            return if is_decided {
                Ok(())
            } else {
                Err(Break::Error(ProveError::ShortAtStart))
            };
        }
        self.wander()?;
        while self.open().iter().any(|&it| self.question(it).is_asked) {
            let (atoms, wholes): (Vec<_>, Vec<_>) = self
                .open()
                .into_iter()
                .partition(|&it| self.question(it).atoms.is_empty());
            self.explore(&atoms, 24)?;
            self.vary_recipes()?;
            self.explore(&wholes, 4)?;
            self.exclude()?;
            self.explore(&self.open(), 48)?;
            self.induct()?;
            self.round += 1;
        }
        Ok(())
    }

    fn question(&self, index: u32) -> &Question {
        &self.setting.questions[index as usize]
    }

    fn answer(&self, index: u32) -> &Answer {
        &self.findings.answers[index as usize]
    }

    fn open(&self) -> Vec<u32> {
        let all = 0..self.setting.questions.len() as u32;
        all.filter(|&it| self.answer(it).is_open(self.round))
            .collect()
    }

    /// `base`, doubled for each round so far.
    fn effort(&self, base: u64) -> u64 {
        base << self.round.min(24)
    }

    fn report(&self) -> Result<(), StopReason> {
        let answers = std::iter::zip(self.setting.questions, &self.findings.answers);
        let asked = answers
            .filter(|(question, _)| question.is_asked)
            .map(|(_, answer)| answer);
        self.setting.control.report(&Progress {
            claims: asked.clone().count(),
            holding: asked.clone().filter(|it| it.holds()).count(),
            failing: asked.filter(|it| it.failure.is_some()).count(),
            runs: self.findings.runs,
            clauses: self.findings.invariant.len(),
        });
        self.setting.stop.check()
    }

    /// Runs far and wide, for the buzzers and shorts that a proof has to know of, and for recipes.
    fn wander(&mut self) -> Result<(), Break> {
        let all = 0..self.setting.questions.len() as u32;
        let stride = all.len().div_ceil(BATCH);
        let tasks = all.step_by(stride).cycle().take(BATCH).collect_vec();
        self.batch(&tasks, 4, true, &[])
    }

    /// Looks for more ways to the atoms of the open questions.
    fn vary_recipes(&mut self) -> Result<(), Break> {
        let open = self.open().into_iter();
        let atoms = open
            .flat_map(|it| &self.question(it).atoms)
            .copied()
            .sorted()
            .dedup();
        let is_short_of =
            |&atom: &u32| (1..MOST_RECIPES).contains(&self.recipes[atom as usize].len());
        let atoms = atoms.filter(is_short_of).take(8 * BATCH).collect_vec();
        for batch in atoms.chunks(BATCH).filter(|_| self.round > 0).collect_vec() {
            self.batch(batch, 16, false, batch)?;
        }
        Ok(())
    }

    fn explore(&mut self, questions: &[u32], runs: u64) -> Result<(), Break> {
        // Few hands can do few things.
        let runs = runs.min(2 + 2 * self.hands.len() as u64);
        let mut rest = questions.iter().copied();
        loop {
            // A pair is not met before both of its parts are.
            let is_due = |&it: &u32| {
                let is_pair = matches!(self.question(it).claim, Claim::All(_));
                let is_met = |&atom: &u32| {
                    !self.recipes[atom as usize].is_empty() || self.answer(atom).failure.is_some()
                };
                self.answer(it).is_open(self.round)
                    && (!is_pair || self.question(it).atoms.iter().all(is_met))
            };
            let batch = rest.by_ref().filter(is_due).take(BATCH).collect_vec();
            if batch.is_empty() {
                return Ok(());
            }
            // A few questions are spread over the threads.
            let shares = (BATCH / 4 / batch.len()).clamp(1, 1 << self.round.min(3));
            self.batch(&batch.repeat(shares), self.effort(runs), false, &[])?;
        }
    }

    /// Gives each of `questions` so many runs. Recipes for `again` are wanted although they have some.
    fn batch(
        &mut self,
        questions: &[u32],
        runs: u64,
        wanders: bool,
        again: &[u32],
    ) -> Result<(), Break> {
        let wanted = (0..self.recipes.len()).map(|goal| match self.findings.answers.get(goal) {
            _ if again.contains(&(goal as u32)) => [true, false],
            Some(answer)
                if answer.failure.is_some()
                    && self.recipes[goal].is_empty()
                    && self.setting.questions[goal].atoms.is_empty() =>
            {
                [true; 2]
            }
            Some(answer) => [answer.lacks_script(), answer.failure.is_none()],
            None => [self.recipes[goal].is_empty(); 2],
        });
        let guide = Guide {
            root: &self.root,
            recipes: &self.recipes,
            wanted: &wanted.collect_vec(),
            moved: &self.moved,
            hands: &self.hands,
            stop: self.setting.stop,
        };
        let seed = mix(self.findings.runs);
        let tasks = questions.iter().zip(0..).map(|(&goal, number)| Task {
            goal,
            condition: self.question(goal).goal.condition(),
            atoms: &self.question(goal).atoms,
            runs,
            length: 30 + 10 * self.round as usize,
            shuffles: wanders || self.round > 0,
            wanders,
            seed: seed ^ number,
        });
        let tasks = tasks.collect_vec();
        let harvests: Vec<_> = tasks
            .into_par_iter()
            .map(|task| guide.explore(task))
            .collect();
        self.findings.runs += harvests.iter().map(|it| it.runs).sum::<u64>();
        for harvest in &harvests {
            self.findings.buzzers.extend(&harvest.buzzers);
            self.findings.outlasted.extend(&harvest.outlasted);
        }
        self.accept_hits(harvests.into_iter().flat_map(|it| it.hits).collect());
        Ok(self.report()?)
    }
}

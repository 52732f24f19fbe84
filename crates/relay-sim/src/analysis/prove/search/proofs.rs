//! Proves claims. No claim holds, and no clause joins the invariant, until the checker agrees.

use itertools::Itertools;
use rayon::prelude::*;

use super::{BATCH, Break, PATIENT_ROUND, Search};
use crate::analysis::prove::logic::{
    Checker, Clause, Outcome, StateSolver, Terrain, Walk, constants,
};
use crate::analysis::prove::{Obstacle, ProveError};

/// The propagations that PDR may spend on one claim in the first round.
const FIRST_BUDGET: u64 = 400_000;
/// The claims that share a solver.
const CHUNK: usize = 128;

impl Search<'_, '_> {
    fn checker(&self) -> Checker<'_> {
        let (system, invariant) = (&self.loosened, &self.findings.invariant);
        Checker::new(system, &self.transition, invariant, self.setting.stop)
    }

    /// Adds clauses that are inductive together with the invariant.
    fn extend_invariant(&mut self, mut clauses: Vec<Clause>) -> Result<(), Break> {
        clauses.sort_unstable();
        clauses.dedup();
        let known = self.findings.invariant.len();
        self.findings.invariant.extend_from_slice(&clauses);
        let checks = clauses
            .par_chunks(4 * CHUNK)
            .map(|chunk| self.checker().keeps(chunk));
        let checks: Result<Vec<bool>, _> = checks.collect();
        if checks.as_ref().is_ok_and(|kept| !kept.contains(&false)) {
            return Ok(());
        }
        self.findings.invariant.truncate(known);
        Err(checks.map_or_else(Break::Stopped, |_| Break::Error(ProveError::Rejected)))
    }

    /// Marks questions as holding, which the invariant is thought to exclude.
    fn accept_proofs(&mut self, questions: &[u32]) -> Result<(), Break> {
        let check = |chunk: &[u32]| {
            let mut checker = self.checker();
            chunk
                .iter()
                .try_for_each(|&it| match checker.excludes(self.question(it).goal)? {
                    true => Ok(()),
                    false => Err(Break::Error(ProveError::Rejected)),
                })
        };
        questions.par_chunks(CHUNK).try_for_each(check)?;
        // A proof says nothing of a buzz or of an outlasted timer, so runs go on looking there.
        let is_whole = self.findings.buzzers.is_empty() && self.findings.outlasted.is_empty();
        for &question in questions {
            let answer = &mut self.findings.answers[question as usize];
            answer.is_proved = true;
            answer.last_round = match (is_whole, answer.buzzers.is_empty()) {
                (true, _) => None,
                (_, true) => Some(self.round),
                _ => Some(PATIENT_ROUND.max(self.round + 1)),
            };
        }
        Ok(self.report()?)
    }

    fn unproved(&self) -> Vec<u32> {
        let mut open = self.open();
        open.retain(|&it| self.answer(it).wants_proof());
        open
    }

    /// Proves what follows from the invariant in a single state.
    pub(super) fn exclude(&mut self) -> Result<(), Break> {
        if self.round == 0 {
            self.extend_invariant(constants(&self.loosened))?;
        }
        let stop = self.setting.stop;
        for questions in self.unproved().chunks(BATCH * CHUNK) {
            let excluded = questions.par_chunks(CHUNK).map(|chunk| {
                let mut solver = StateSolver::new(&self.loosened, &self.findings.invariant, stop);
                let ask = |&it: &u32| Ok(solver.excludes(self.question(it).goal)?.then_some(it));
                chunk.iter().map(ask).collect::<Result<Vec<_>, Break>>()
            });
            let excluded: Vec<_> = excluded.collect::<Result<_, _>>()?;
            self.accept_proofs(&excluded.into_iter().flatten().flatten().collect_vec())?;
        }
        Ok(())
    }

    /// Gives PDR a turn at each question that is left.
    pub(super) fn induct(&mut self) -> Result<(), Break> {
        let mut questions = self.unproved();
        // Of the questions that only help or explain, a few must do.
        let mut extras = 0;
        questions.retain(|&it| {
            extras += usize::from(!self.question(it).is_asked);
            self.question(it).is_asked || extras <= 4 * BATCH
        });
        for batch in questions.chunks(BATCH / 2) {
            let attempt = |&question: &u32| {
                let mut pdr = self.answer(question).pdr.clone();
                let (goal, invariant) = (self.question(question).goal, &self.findings.invariant);
                let (system, stop) = (&self.loosened, self.setting.stop);
                let terrain = Terrain::new(system, vec![goal], 1);
                let mut start = Walk::new(&terrain);
                (start.stop_at, start.log) = (Some(0), Some(Vec::new()));
                let outcome = pdr.run(
                    system,
                    goal,
                    invariant,
                    &start,
                    self.effort(FIRST_BUDGET),
                    stop,
                );
                (pdr, outcome)
            };
            let attempts: Vec<_> = batch.par_iter().map(attempt).collect();
            let (mut proved, mut lemmas) = (Vec::new(), Vec::new());
            for (&question, (pdr, outcome)) in batch.iter().zip(attempts) {
                self.findings.buzzers.extend(&pdr.buzzers);
                self.findings.answers[question as usize].pdr = pdr;
                match outcome {
                    Outcome::Proved(clauses) => {
                        proved.push(question);
                        lemmas.extend(clauses);
                    }
                    Outcome::Reached(moves, doubts) => match self
                        .judge_steps(question, &moves, doubts)
                        .or_else(|doubts| self.stumble(question).ok_or(doubts))
                    {
                        Ok(failure) => self.accept_failure(question, failure),
                        Err(doubts) => self.give_up(question, self.obstacle(&doubts)),
                    },
                    Outcome::Buzzed(moves, doubts) => {
                        self.accept(question, self.judge_steps(question, &moves, doubts));
                    }
                    Outcome::Shorted => self.give_up(question, Obstacle::Short),
                    Outcome::Unfinished => {}
                }
            }
            self.extend_invariant(lemmas)?;
            self.accept_proofs(&proved)?;
            self.explore(&proved, 48)?;
        }
        Ok(())
    }
}

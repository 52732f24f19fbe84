//! Turns the runs that meet a goal into failures, once the circuit is known to allow them.

use std::ops::Range;
use std::time::Duration;

use hashbrown::HashMap;
use itertools::Itertools;
use rand::SeedableRng;
use rand::seq::IndexedRandom;
use rand_pcg::Pcg64Mcg;
use rayon::prelude::*;

use super::runs::{Hit, Recipe, shrink};
use super::witness::{MOST_TRIES, SETTLED, Witness};
use super::{MOST_RECIPES, PATIENT_ROUND, Question, Search};
use crate::analysis::prove::logic::{Action, Goal, Halt, Move, VarId};
use crate::analysis::prove::report::Values;
use crate::analysis::prove::{Counterexample, Obstacle};
use crate::analysis::waits::waiting;
use crate::model::PartId;
use crate::syntax::{Script, Step};

const BLIND_RUNS: usize = 48;

/// A failure, or else the inexact variables that the run depends on.
pub(super) type Judgement = Result<Counterexample, Vec<VarId>>;

impl Search<'_, '_> {
    /// Takes the goals that are met before a hand moves.
    pub(super) fn accept_start(&mut self) {
        let hit = |&goal| Hit {
            goal,
            is_timed: true,
            recipe: Vec::new(),
        };
        self.accept_hits(self.root.met.iter().map(hit).collect());
    }

    pub(super) fn accept_hits(&mut self, mut hits: Vec<Hit>) {
        hits.sort_by_key(|hit| (hit.goal, !hit.is_timed, hit.recipe.len()));
        hits.dedup_by_key(|hit| hit.goal);
        let examined: Vec<_> = hits.par_iter().map(|hit| self.examine(hit)).collect();
        for (hit, (recipe, judgement)) in hits.iter().zip(examined) {
            let recipes = &mut self.recipes[hit.goal as usize];
            if recipes.len() < MOST_RECIPES && !recipes.contains(&recipe) {
                recipes.push(recipe);
            }
            if let Some(judgement) = judgement {
                self.accept(hit.goal, judgement);
            }
        }
    }

    pub(super) fn accept(&mut self, question: u32, judgement: Judgement) {
        let buzzers = match judgement {
            Ok(failure) => return self.accept_failure(question, failure),
            Err(doubts) => self.owners(&doubts, true),
        };
        let answer = &mut self.findings.answers[question as usize];
        if answer.buzzers.is_empty() && !buzzers.is_empty() {
            answer.buzzers = buzzers;
            if answer.is_proved {
                answer.last_round = Some(PATIENT_ROUND.max(self.round + 1));
            }
        }
    }

    /// The parts of those `doubts` that come of a buzz, or else of the others.
    fn owners(&self, doubts: &[VarId], buzz: bool) -> Vec<PartId> {
        let vars = doubts
            .iter()
            .filter(|&&var| self.translation.system.var(var).is_exact == buzz);
        vars.map(|&var| self.translation.owners[var as usize])
            .sorted()
            .dedup()
            .collect()
    }

    /// Why steps of the system that depend on `doubts` are no failure.
    pub(super) fn obstacle(&self, doubts: &[VarId]) -> Obstacle {
        let parts = self
            .owners(doubts, false)
            .into_iter()
            .chain(self.translation.unknown_short);
        match parts.sorted().dedup().collect_vec() {
            parts if parts.is_empty() => Obstacle::Buzz(self.owners(doubts, true)),
            parts => Obstacle::Approximation(parts),
        }
    }

    pub(super) fn accept_failure(&mut self, question: u32, failure: Counterexample) {
        let answer = &mut self.findings.answers[question as usize];
        if failure.is_reproduced() || answer.failure.is_none() {
            answer.failure = Some(failure);
            answer
                .last_round
                .get_or_insert(PATIENT_ROUND.max(self.round + 1));
        }
    }

    /// PDR has found a way that the circuit may not allow. Runs may still find one that it does.
    pub(super) fn give_up(&mut self, question: u32, obstacle: Obstacle) {
        let answer = &mut self.findings.answers[question as usize];
        answer.obstacle = Some(obstacle);
        answer.last_round = Some(PATIENT_ROUND.max(self.round + 1));
    }

    fn examine(&self, hit: &Hit) -> (Recipe, Option<Judgement>) {
        let recipe = shrink(&self.root, hit, self.setting.stop);
        let answer = self.findings.answers.get(hit.goal as usize);
        let is_new = !self.recipes[hit.goal as usize].contains(&recipe);
        let is_wanted = is_new && answer.is_some_and(|answer| answer.lacks_script());
        let judgement = is_wanted.then(|| self.replay(hit.goal, &recipe)).flatten();
        (recipe, judgement)
    }

    fn replay(&self, question: u32, recipe: &[Action]) -> Option<Judgement> {
        let mut walk = self.start.clone();
        (walk.stop_at, walk.log) = (Some(question), Some(Vec::new()));
        let halt = (walk.begin()).and_then(|()| recipe.iter().try_for_each(|&it| walk.act(it)));
        let moves = walk.log.filter(|_| halt == Err(Halt::Arrived))?;
        if walk.outlasted.is_empty() {
            return Some(self.judge(question, &moves, walk.doubts));
        }
        // These are no steps of the system, so only the simulator can vouch for them.
        let hands = self.hand_steps(&moves);
        (self.reproduce(self.question(question), &hands, 0..MOST_TRIES)).map(Ok)
    }

    /// As [`judge`](Self::judge), for steps that PDR found. Its hands are first tried as a recipe.
    pub(super) fn judge_steps(
        &self,
        question: u32,
        moves: &[Move],
        doubts: Vec<VarId>,
    ) -> Judgement {
        let system = &self.translation.system;
        let mut values = system.vars.iter().map(|var| var.start).collect_vec();
        let recipe = moves.iter().flat_map(|it| &it.vars).map(|&var| {
            values[var as usize] ^= true;
            match system.var(var).is_hand {
                true => Action::Set(var, values[var as usize], 0),
                false => Action::Await(var, 0),
            }
        });
        let hit = Hit {
            goal: question,
            is_timed: false,
            recipe: recipe.chain([Action::Rest]).collect(),
        };
        let as_recipe = self
            .replay(question, &hit.recipe)
            .and_then(|_| self.examine(&hit).1?.ok());
        let as_recipe = as_recipe.filter(Counterexample::is_reproduced);
        as_recipe.map_or_else(|| self.judge(question, moves, doubts), Ok)
    }

    /// What a script says for the hands among `moves`, each with the wait before it.
    fn hand_steps(&self, moves: &[Move]) -> Vec<(Duration, Step)> {
        let system = &self.translation.system;
        let mut values = system.vars.iter().map(|var| var.start).collect_vec();
        let (mut hands, mut clock) = (Vec::new(), 0);
        for (step, &var) in moves
            .iter()
            .flat_map(|it| it.vars.iter().map(move |var| (it, var)))
        {
            values[var as usize] ^= true;
            if system.var(var).is_hand
                && let Some(hand) = self.translation.hand_step(var, &values)
            {
                hands.push((Duration::from_nanos(step.time - clock), hand));
                clock = step.time;
            }
        }
        hands
    }

    fn script(&self, steps: impl IntoIterator<Item = Step>) -> Script {
        self.setting.prefix.iter().copied().chain(steps).collect()
    }

    fn reproduce(
        &self,
        question: &Question,
        hands: &[(Duration, Step)],
        tries: Range<usize>,
    ) -> Option<Counterexample> {
        let witness = Witness {
            start: self.setting.start,
            claim: &question.claim,
            slow: matches!(question.goal, Goal::Lasting(_)).then_some(self.setting.slow),
            stop: self.setting.stop,
        };
        let (steps, values) = witness.find(hands, tries)?;
        Some(Counterexample {
            script: self.script(steps),
            values,
            order: None,
        })
    }

    /// Where the system is too coarse to guide a run, moves the hands of the simulator at random.
    pub(super) fn stumble(&self, question: u32) -> Option<Counterexample> {
        let (mut rng, question) = (
            Pcg64Mcg::seed_from_u64(question.into()),
            self.question(question),
        );
        // An over-approximation may hide which hands matter, so every other run takes them all.
        let system = &self.translation.system;
        let mut hands = [
            system.cone(&[question.goal.condition()]),
            (0..system.vars.len() as VarId).collect(),
        ];
        for hands in &mut hands {
            hands.retain(|&var| system.var(var).is_free_hand());
        }
        let show = |vars: &[VarId]| {
            let moves = vars.iter().map(|&var| Move {
                time: 0,
                vars: vec![var],
            });
            self.reproduce(
                question,
                &self.hand_steps(&moves.collect_vec()),
                SETTLED..SETTLED + 1,
            )
        };
        let (mut vars, mut failure) = (0..BLIND_RUNS).find_map(|run| {
            let vars = (0..=run / 2)
                .filter_map(|_| hands[run % 2].choose(&mut rng).copied())
                .collect_vec();
            show(&vars).map(|failure| (vars, failure))
        })?;
        for var in vars.clone().into_iter().unique() {
            let fewer = vars
                .iter()
                .copied()
                .filter(|&other| other != var)
                .collect_vec();
            if let Some(shorter) = show(&fewer) {
                (vars, failure) = (fewer, shorter);
            }
        }
        Some(failure)
    }

    /// Steps of the system are a failure if the simulator shows one with the same hands, or if
    /// they owe nothing to an over-approximation.
    fn judge(&self, question: u32, moves: &[Move], mut doubts: Vec<VarId>) -> Judgement {
        let (translation, system) = (self.translation, &self.translation.system);
        let question = self.question(question);
        let hands = self.hand_steps(moves);
        if let Some(failure) = self.reproduce(question, &hands, 0..MOST_TRIES) {
            return Ok(failure);
        }

        let mut matters = vec![false; system.vars.len()];
        let cone = system.cone(&[question.goal.condition(), system.short]);
        cone.iter().for_each(|&var| matters[var as usize] = true);
        // An exact variable is in doubt because it buzzes, and that holds up all hands and timers.
        doubts.retain(|&var| matters[var as usize] || system.var(var).is_exact);
        if !doubts.is_empty() || translation.unknown_short.is_some() {
            return Err(doubts);
        }
        let second = Duration::from_secs(1);
        let steps = hands.into_iter().flat_map(|(wait, hand)| {
            waiting(if wait < super::TICK { second } else { wait }).chain([hand])
        });
        let (order, last) = self.order(moves, &matters);
        let last = system.aig.evaluate(|var| last[var as usize]);
        let is_on = |part| {
            let lit = translation.value(part);
            last[lit.node()] != lit.is_negated()
        };
        Ok(Counterexample {
            script: self.script(steps.chain(waiting(second))),
            values: question.claim.values(is_on),
            order: Some(order),
        })
    }

    /// Where `moves` take the parts that matter, step by step, and the variables' last values.
    fn order(&self, moves: &[Move], matters: &[bool]) -> (Vec<Values>, Vec<bool>) {
        let (translation, system) = (self.translation, &self.translation.system);
        let mut values = system.vars.iter().map(|var| var.start).collect_vec();
        // A stepper has many variables, each flip of which is one move of its magnet.
        let mut magnets = HashMap::new();
        let mut flip = |&var: &VarId| {
            values[var as usize] ^= true;
            let part = translation.owners[var as usize];
            let moved = if system.var(var).is_hand {
                match translation.hand_step(var, &values)? {
                    Step::Press(part) => (part, true),
                    _ => (part, false),
                }
            } else {
                let is_on = (magnets.entry(part)).or_insert(self.setting.start.is_on(part));
                *is_on ^= true;
                (part, *is_on)
            };
            matters[var as usize].then_some(moved)
        };
        let order = moves
            .iter()
            .map(|step| {
                step.vars
                    .iter()
                    .filter_map(&mut flip)
                    .sorted()
                    .collect_vec()
            })
            .filter(|step| !step.is_empty());
        (order.collect(), values)
    }
}

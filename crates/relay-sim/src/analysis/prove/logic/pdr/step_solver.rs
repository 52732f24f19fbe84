//! A solver that holds one step of the abstraction, and the frames.

use fsm_core::support::StopCondition;

use super::Pdr;
use crate::analysis::prove::logic::sat::{Sat, SatLit};
use crate::analysis::prove::logic::{Clause, Goal, Lit, System};

pub(super) struct StepSolver<'a> {
    pub sat: Sat<'a>,
    /// By variable: whether it flips, and its next value.
    pub steps: Vec<Option<(SatLit, SatLit)>>,
    pub lasts: SatLit,
    /// Each switches on its frame and all later ones.
    pub levels: Vec<SatLit>,
    pub queries: usize,
}

impl<'a> StepSolver<'a> {
    pub fn new(
        system: &'a System,
        goal: Goal,
        invariant: &[Clause],
        pdr: &Pdr,
        stop: StopCondition<'a>,
    ) -> Self {
        let mut sat = Sat::new(&system.aig, stop);
        let (lasts, timers_run) = (sat.fresh_unlikely(), sat.fresh_unlikely());
        sat.add([!timers_run, lasts]);
        // True if timers run, or one of the hands so far moves.
        let mut taken = timers_run;
        let mut steps = vec![None; system.vars.len()];
        for &id in &pdr.kept {
            let var = system.var(id);
            let [now, quick, slow, urgent] =
                [var.lit, var.quick, var.slow, var.urgent].map(|lit| sat.lit(lit));
            let (flips, next) = (sat.fresh_unlikely(), sat.fresh());
            sat.add([flips, !now, next]);
            sat.add([flips, now, !next]);
            sat.add([!flips, now, next]);
            sat.add([!flips, !now, !next]);
            sat.add([!lasts, !urgent]);
            sat.add([!flips, quick, slow]);
            if var.is_hand {
                let taken_now = sat.fresh_unlikely();
                sat.add([!flips, lasts]);
                sat.add([!flips, !taken]);
                sat.add([!flips, taken_now]);
                sat.add([!taken, taken_now]);
                taken = taken_now;
            } else {
                sat.add([!flips, quick, timers_run]);
            }
            steps[id as usize] = Some((flips, next));
        }
        sat.lit(goal.condition());
        if pdr.avoids_shorts {
            sat.add_lits(None, [!system.short].into_iter());
        }
        for clause in invariant {
            if clause.iter().all(|&lit| sat.is_encoded(lit)) {
                sat.add_lits(None, clause.iter().copied());
            }
        }
        let mut solver = Self {
            sat,
            steps,
            lasts,
            levels: Vec::new(),
            queries: 0,
        };
        for (level, frame) in pdr.frames.iter().enumerate() {
            solver.add_level();
            frame.iter().for_each(|cube| solver.block(cube, level));
        }
        for var in pdr.kept.iter().map(|&var| system.var(var)) {
            let start = [var.lit.is(var.start)].into_iter();
            solver.sat.add_lits(Some(solver.levels[0]), start);
        }
        solver
    }

    pub fn add_level(&mut self) {
        let level = self.sat.fresh_unlikely();
        if let Some(&last) = self.levels.last() {
            self.sat.add([!last, level]);
        }
        self.levels.push(level);
    }

    pub fn block(&mut self, cube: &[Lit], level: usize) {
        let clause = cube.iter().map(|&lit| !lit);
        self.sat.add_lits(Some(self.levels[level]), clause);
    }
}

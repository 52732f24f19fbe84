//! Checks an inductive invariant, with none of the cleverness that found it.
//!
//! It takes the whole system as the circuit that is exported to AIGER, a solver of its own, and
//! the definition: the clauses hold at the start, every step keeps them, and they exclude the goal.

use fsm_core::StopReason;
use fsm_core::support::StopCondition;

use super::sat::Sat;
use super::{Clause, Goal, System, Transition};

pub(crate) struct Checker<'a> {
    system: &'a System,
    transition: &'a Transition,
    /// Holds the clauses, as true of the present state.
    sat: Sat<'a>,
}

impl<'a> Checker<'a> {
    /// A checker that takes `invariant` as given.
    pub fn new(
        system: &'a System,
        transition: &'a Transition,
        invariant: &[Clause],
        stop: StopCondition<'a>,
    ) -> Self {
        let mut sat = Sat::new(&transition.aig, stop);
        for clause in invariant {
            sat.add_lits(None, clause.iter().copied());
        }
        Self {
            system,
            transition,
            sat,
        }
    }

    /// Whether `clauses`, a part of the invariant, hold at the start and after every step from it.
    pub fn keeps(&mut self, clauses: &[Clause]) -> Result<bool, StopReason> {
        for clause in clauses {
            let broken_next = clause.iter().map(|&lit| {
                let next = self.transition.next[self.system.var_of(lit) as usize];
                self.sat.lit(next.is(lit.is_negated()))
            });
            let broken_next: Vec<_> = broken_next.collect();
            if !clause.iter().any(|&lit| self.system.starts_with(lit))
                || self.sat.solve(&broken_next)?
            {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether no state of the invariant is one of `goal`.
    pub fn excludes(&mut self, goal: Goal) -> Result<bool, StopReason> {
        let meets = self.transition.meets(goal).into_iter();
        let meets: Vec<_> = meets.map(|lit| self.sat.lit(lit)).collect();
        Ok(!self.sat.solve(&meets)?)
    }
}

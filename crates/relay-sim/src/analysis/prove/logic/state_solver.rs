//! Asks of single states, with no steps: most interlocks follow from no relay being pending.

use fsm_core::StopReason;
use fsm_core::support::StopCondition;

use super::sat::Sat;
use super::{Aig, Clause, Goal, Lit, System};

/// Whether some values of the inputs make `lit` true.
pub(crate) fn can_be_true(
    aig: &Aig,
    lit: Lit,
    stop: StopCondition<'_>,
) -> Result<bool, StopReason> {
    let mut sat = Sat::new(aig, stop);
    let lit = sat.lit(lit);
    sat.solve(&[lit])
}

pub(crate) struct StateSolver<'a> {
    system: &'a System,
    sat: Sat<'a>,
}

impl<'a> StateSolver<'a> {
    pub fn new(system: &'a System, invariant: &[Clause], stop: StopCondition<'a>) -> Self {
        let mut sat = Sat::new(&system.aig, stop);
        for clause in invariant {
            sat.add_lits(None, clause.iter().copied());
        }
        Self { system, sat }
    }

    /// Whether the invariant excludes `goal`, by what lies in its cone of influence.
    pub fn excludes(&mut self, goal: Goal) -> Result<bool, StopReason> {
        let condition = goal.condition();
        let mut assumptions = vec![self.sat.lit(condition)];
        if let Goal::Lasting(_) = goal {
            for var in self.system.cone(&[condition]) {
                assumptions.push(self.sat.lit(!self.system.var(var).urgent));
            }
        }
        Ok(!self.sat.solve(&assumptions)?)
    }
}

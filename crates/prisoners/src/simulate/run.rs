use fsm_core::StopReason;

use crate::protocols::{Lamp, Prisoner, Verdict};

/// How one run went.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Run {
    pub(super) days: u64,
    pub(super) outcome: Outcome,
    pub(super) leader: Option<Prisoner>,
    pub(super) lamp: Lamp,
}

impl Run {
    /// The days that passed, that of the declaration included.
    pub fn days(&self) -> u64 {
        self.days
    }

    /// Why the run ended.
    pub fn outcome(&self) -> Outcome {
        self.outcome
    }

    /// The verdict, if somebody declared.
    pub fn verdict(&self) -> Option<Verdict> {
        match self.outcome {
            Outcome::Declared(verdict) => Some(verdict),
            _ => None,
        }
    }

    /// Why the run was cut short: [`StopReason::WorkLimit`] stands for the limit on days.
    pub fn stop_reason(&self) -> Option<StopReason> {
        match self.outcome {
            Outcome::Declared(_) | Outcome::ScheduleEnded => None,
            Outcome::DayLimit => Some(StopReason::WorkLimit),
            Outcome::Cancelled => Some(StopReason::Cancelled),
            Outcome::TimeLimit => Some(StopReason::TimeLimit),
        }
    }

    /// Who declared; in an unfinished run, who [leads](crate::Protocol::leads).
    pub fn leader(&self) -> Option<Prisoner> {
        self.leader
    }

    /// How the lamp started.
    pub fn lamp(&self) -> Lamp {
        self.lamp
    }
}

/// Why a [`Run`] ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// Somebody declared.
    Declared(Verdict),
    /// The warden's schedule has no more days.
    ScheduleEnded,
    /// The run reached [`Simulation::max_days`](crate::Simulation::max_days).
    DayLimit,
    /// The flag of [`Simulation::cancel_on`](crate::Simulation::cancel_on) was set.
    Cancelled,
    /// The [time limit](crate::Simulation::time_limit) ran out.
    TimeLimit,
}

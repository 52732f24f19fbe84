//! Scripts: what the hands do, and what they expect to see.

mod read;
mod steps;

use std::time::Duration;

pub(crate) use steps::is_step;

use super::Condition;
use crate::model::{PartId, Value};

/// One step of a [`Script`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Step {
    /// Turns a button or a switch on, or a selector to this position.
    Press(PartId),
    /// Turns a button or a switch off.
    Release(PartId),
    /// Lets time pass.
    Wait(Duration),
    /// Sets a counter to 0.
    Zero(PartId),
    /// Checks a part's value.
    Expect(PartId, Value),
    /// Lets time pass until the condition holds. The run stops if that takes longer than this.
    Until(Condition, Duration),
}

impl Step {
    /// The step that moves a button or a switch which `is_on`, or is not.
    pub(crate) fn toggle(part: PartId, is_on: bool) -> Self {
        if is_on {
            Self::Release(part)
        } else {
            Self::Press(part)
        }
    }

    pub(crate) fn duration(&self) -> Duration {
        match *self {
            Self::Wait(time) => time,
            _ => Duration::ZERO,
        }
    }
}

/// The steps of a run of one [`Circuit`](crate::Circuit). Parse it from a `.script` file, or collect it from [`Step`]s.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Script {
    steps: Vec<Step>,
    lines: Vec<usize>,
}

impl Script {
    pub(crate) fn push(&mut self, step: Step, line: usize) {
        self.steps.push(step);
        self.lines.push(line);
    }

    /// The steps.
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// The sum of the waits, without those until a condition.
    pub fn duration(&self) -> Duration {
        self.steps
            .iter()
            .map(Step::duration)
            .fold(Duration::ZERO, Duration::saturating_add)
    }

    pub(crate) fn numbered(&self) -> impl Iterator<Item = (usize, Step)> {
        self.lines.iter().copied().zip(self.steps.iter().copied())
    }
}

/// The steps count as lines 1, 2, and so on.
impl FromIterator<Step> for Script {
    fn from_iter<I: IntoIterator<Item = Step>>(steps: I) -> Self {
        let (lines, steps) = (1..).zip(steps).unzip();
        Self { steps, lines }
    }
}

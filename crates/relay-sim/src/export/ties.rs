//! Finds the ties of a run, which a simulator with time steps may break the other way.

use std::collections::BTreeMap;
use std::time::Duration;

use crate::compile::Circuit;
use crate::engine::{RunError, Simulation};
use crate::model::{PartId, PartKind, time_text};
use crate::solver::Drive;
use crate::syntax::Step;

/// The search ends once its instants, times the size of the circuit, pass this.
const MOST_WORK: usize = 50_000_000;
/// What an instant costs beside looking at each part.
const INSTANT: usize = 100;
const MOST_LISTED: usize = 20;

/// A part whose deadline lies within the tolerance of now.
struct Watched {
    deadline: u64,
    was_on: bool,
}

struct Search<'c> {
    run: Simulation<'c>,
    /// In nanoseconds, as are all times here.
    tolerance: u64,
    watched: BTreeMap<PartId, Watched>,
    /// The time of each part's first tie.
    ties: BTreeMap<PartId, u64>,
    work: usize,
}

/// A sentence for each part whose drive changes within `tolerance` nanoseconds of its deadline.
pub(super) fn warnings(circuit: &Circuit, steps: &[Step], tolerance: u64) -> Vec<String> {
    let mut search = Search {
        run: Simulation::new(circuit),
        tolerance,
        watched: BTreeMap::new(),
        ties: BTreeMap::new(),
        work: 0,
    };
    let ended = steps.iter().try_for_each(|&step| search.take(step));
    let mut ties: Vec<_> = search
        .ties
        .iter()
        .map(|(&part, &time)| (time, part))
        .collect();
    ties.sort_unstable();
    let tell = |&(time, part): &(u64, PartId)| {
        format!(
            "a tie at {}: {} is due to move just as its current changes, so ngspice may decide \
             otherwise; change its delay or a wait by a few percent",
            time_text(Duration::from_nanos(time)),
            circuit.name(part)
        )
    };
    let mut warnings: Vec<String> = ties.iter().take(MOST_LISTED).map(tell).collect();
    if ties.len() > MOST_LISTED {
        warnings.push(format!("{} more parts have ties", ties.len() - MOST_LISTED));
    }
    let reached = time_text(search.run.now());
    match ended {
        Err(error) => warnings.push(format!("the simulator stops at {reached}: {error}")),
        Ok(()) if search.work > MOST_WORK => {
            warnings.push(format!("ties were looked for only up to {reached}"))
        }
        Ok(()) => {}
    }
    warnings
}

impl Search<'_> {
    fn take(&mut self, step: Step) -> Result<(), RunError> {
        match step {
            _ if self.work > MOST_WORK => return Ok(()),
            Step::Press(part) => self.run.press(part)?,
            Step::Release(part) => self.run.release(part)?,
            Step::Wait(time) => {
                let end = self.run.now().saturating_add(time);
                while self.run.now() < end && self.work <= MOST_WORK {
                    let next = self.run.next_due().map_or(end, |due| due.min(end));
                    self.watch(u64::try_from(next.as_nanos()).unwrap_or(u64::MAX));
                    self.run.wait(next - self.run.now())?;
                    self.check();
                }
                return Ok(());
            }
            Step::Zero(_) | Step::Expect(..) | Step::Until(..) => return Ok(()),
        }
        self.check();
        Ok(())
    }

    /// Watches the parts that are due near the instant `next`, and no others.
    fn watch(&mut self, next: u64) {
        let (circuit, state, tolerance) = (self.run.circuit(), self.run.state(), self.tolerance);
        self.work += INSTANT + circuit.wiring().branches();
        self.watched
            .retain(|_, watched| watched.deadline.abs_diff(next) <= tolerance);
        for part in circuit.parts().filter(|part| !self.ties.contains_key(part)) {
            let deadline = state
                .deadline(part)
                .filter(|due| due.abs_diff(next) <= tolerance);
            let was_on = state.is_on(part);
            self.watched
                .extend(deadline.map(|deadline| (part, Watched { deadline, was_on })));
        }
    }

    fn check(&mut self) {
        for (&part, &Watched { deadline, was_on }) in &self.watched {
            let is_tie = if self.run.is_on(part) == was_on {
                self.run.state().deadline(part) != Some(deadline)
            } else {
                self.work += INSTANT + self.run.circuit().wiring().branches();
                let until = Duration::from_nanos(deadline.saturating_add(self.tolerance));
                would_lose_drive(self.run.clone(), part, was_on, until).unwrap_or(false)
            };
            if is_tie {
                self.ties.entry(part).or_insert(deadline);
            }
        }
    }
}

/// Whether a part that has just moved would have lost its drive by `until`, had it stayed. So a
/// relay that cuts itself off is no tie, and one that holds itself hides none.
fn would_lose_drive(
    mut run: Simulation<'_>,
    part: PartId,
    was_on: bool,
    until: Duration,
) -> Result<bool, RunError> {
    run.force(part, was_on)?;
    run.wait(until.saturating_sub(run.now()))?;
    let turns = run.circuit().kind(part) == PartKind::Motor;
    let mover = if turns || !was_on {
        Drive::On
    } else {
        Drive::Off
    };
    Ok(run.is_on(part) == was_on && run.state().goal(run.circuit(), part) != mover)
}

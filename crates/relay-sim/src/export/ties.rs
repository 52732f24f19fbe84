//! Finds the ties of a run, which a simulator with time steps may break the other way.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Duration;

use crate::compile::Circuit;
use crate::engine::{RunError, Simulation, State};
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
    /// The last state seen in which it had not moved.
    before: Rc<State>,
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
            Step::Zero(_) | Step::Expect(..) => return Ok(()),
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
        let mut before = None;
        for part in circuit.parts().filter(|part| !self.ties.contains_key(part)) {
            if let Some(deadline) = state
                .deadline(part)
                .filter(|due| due.abs_diff(next) <= tolerance)
            {
                let before = before.get_or_insert_with(|| Rc::new(state.clone())).clone();
                self.watched.insert(part, Watched { deadline, before });
            }
        }
    }

    fn check(&mut self) {
        let (circuit, state) = (self.run.circuit(), self.run.state());
        for (&part, Watched { deadline, before }) in &self.watched {
            let is_tie = if state.is_on(part) == before.is_on(part) {
                state.deadline(part) != Some(*deadline)
            } else {
                let drive = drive_had_it_stayed(circuit, state, before, part, &mut self.work);
                let turns = circuit.kind(part) == PartKind::Motor;
                let mover = if turns || state.is_on(part) {
                    Drive::On
                } else {
                    Drive::Off
                };
                drive.is_some_and(|drive| drive != mover)
            };
            if is_tie {
                self.ties.entry(part).or_insert(*deadline);
            }
        }
    }
}

/// The drive on a part that has moved, had it not. So a relay that cuts itself off is no tie, and
/// one that holds itself hides none.
fn drive_had_it_stayed(
    circuit: &Circuit,
    now: &State,
    before: &State,
    part: PartId,
    work: &mut usize,
) -> Option<Drive> {
    let readings = circuit.solve(
        circuit.layout().homes[part.index()]?,
        &|other| if other == part { before } else { now }.is_on(other),
        &|capacitor| before.charge(circuit, capacitor),
        &|clock| now.is_reversed(circuit.half_periods()[clock]),
    );
    let readings = readings.ok()?;
    *work += INSTANT + readings.len();
    let reading = readings.iter().find(|reading| reading.part == part)?;
    Some(circuit.coil(part)?.drive(reading.volts))
}

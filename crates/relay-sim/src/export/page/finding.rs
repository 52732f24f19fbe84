//! A finding of the verifier as a scene.

use std::time::Duration;

use fsm_draw::page::{Colour, Scene};
use hashbrown::HashMap;
use itertools::Itertools;

use crate::analysis::verify::{Finding, FindingKind};
use crate::compile::Circuit;
use crate::engine::{Change, RunError, Simulation};
use crate::model::{PartKind, time_text};

/// The instants for which a race or an oscillation runs on after its script.
const MOST_AFTER: usize = 64;

impl Finding {
    /// The finding's script as it runs, for a replay page. A race runs on for some moves after it,
    /// and an oscillation until it repeats itself, which the page plays as a loop.
    ///
    /// # Errors
    ///
    /// As [`Trace::scene`](crate::Trace::scene).
    ///
    /// # Panics
    ///
    /// May panic if `circuit` is not the one that was verified.
    pub fn scene(
        &self,
        title: impl Into<String>,
        circuit: &Circuit,
    ) -> Result<Scene, fsm_draw::Error> {
        let mut run = Simulation::traced(circuit).max_events(10_000);
        let mut stop = (run.run(self.script()).err()).and_then(|error| error.stop().cloned());
        let mut loop_start = None;
        if stop.is_none() && matches!(self.kind(), FindingKind::Race | FindingKind::Oscillation) {
            match run_to_repetition(&mut run) {
                Ok(start) => loop_start = start.filter(|_| self.kind() == FindingKind::Oscillation),
                Err(error) => stop = Some(error),
            }
        }
        let trace = run.trace().expect("the run is traced");
        let changed = trace.changes().iter().map(Change::part);
        let parts = changed.chain(self.parts().iter().copied()).sorted().dedup();
        let mut replay = trace
            .replay(title)
            .parts(parts)
            .script(self.script().to_text(circuit));
        if let Some(&part) = self
            .parts()
            .iter()
            .find(|&&part| circuit.coil(part).is_some())
        {
            replay = replay.why(part);
        }
        let scene = match (loop_start, stop) {
            (Some(start), _) => {
                let period = time_text(run.now() - start);
                let scene = replay.repeating_after(start).scene()?;
                scene.outcome(
                    Colour::Red,
                    format!("This repeats every {period}, for ever."),
                )
            }
            (None, Some(error)) => replay.fault(format!("The run stops: {error}")).scene()?,
            (None, None) => {
                let outcome = match run.next_due() {
                    Some(_) => "The circuit is still moving when the page ends.",
                    None => "The circuit stays as it is now.",
                };
                let scene = replay.fault(format!("{self}.")).scene()?;
                scene.outcome(Colour::Red, outcome)
            }
        };

        let mut verdict = format!("The finding: {self}.");
        if !self.is_reproduced() {
            verdict += " It needs a faster or slower part, so this run may not show it.";
        }
        Ok(scene.verdict(Colour::Red, verdict))
    }
}

/// Runs on until parts have moved and all is as it was before, and gives the time at which it was so.
fn run_to_repetition(run: &mut Simulation<'_>) -> Result<Option<Duration>, RunError> {
    let (circuit, mut seen) = (run.circuit(), HashMap::new());
    for _ in 0..MOST_AFTER {
        let Some(due) = run.next_due() else {
            break;
        };
        let mut has_moved = false;
        run.wait_with(due - run.now(), &mut |_: Change| has_moved = true)?;
        let parts = circuit.parts().map(|part| {
            let level = match circuit.kind(part) {
                PartKind::Capacitor | PartKind::Supply => run.volts(part),
                _ => run.angle(part),
            };
            let left = (run.state().deadline(part)).map(|time| Duration::from_nanos(time) - due);
            (run.is_on(part), left, (level * 1e6).round() as i64)
        });
        let state = (parts.collect_vec(), run.next_due().map(|next| next - due));
        if has_moved && let Some(before) = seen.insert(state, due) {
            return Ok(Some(before));
        }
    }
    Ok(None)
}

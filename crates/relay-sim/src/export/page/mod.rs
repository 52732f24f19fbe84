//! Runs of a circuit as scenes of a replay page.

mod rack;
mod timing;

use std::time::Duration;

use fsm_draw::page::{Frame, Scene};

pub(crate) use rack::{Tile, rack};
pub(crate) use timing::Timing;

use crate::compile::Circuit;
use crate::engine::{Change, Trace};
use crate::model::{PartId, PartKind, Value};

/// The changes of one instant that a caption names.
const MOST_NAMED: usize = 8;

impl Trace<'_> {
    /// The run for a replay page: `parts` as they move, and their timing chart. Each instant at
    /// which one of them changes is a frame.
    ///
    /// ```
    /// use relay_sim::{Circuit, Simulation};
    ///
    /// let circuit: Circuit = "supply BAT plus gnd volts=24\nrelay K1 plus gnd".parse()?;
    /// let mut run = Simulation::traced(&circuit);
    /// run.wait(std::time::Duration::from_secs(1))?;
    /// let scene = run.trace().unwrap().scene("Power on", circuit.parts())?;
    /// assert!(scene.html().contains("K1 picks up."));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Past the 20,000 frames of a [`Scene`], or the 2,000 shapes of a figure: about 330 parts.
    ///
    /// # Panics
    ///
    /// May panic on a part of another circuit.
    pub fn scene(
        &self,
        title: impl Into<String>,
        parts: impl IntoIterator<Item = PartId>,
    ) -> Result<Scene, fsm_draw::Error> {
        let circuit = self.circuit();
        let parts: Vec<PartId> = parts
            .into_iter()
            .filter(|&part| circuit.kind(part).has_value())
            .collect();
        // Only the parts that are shown have a value.
        let mut values = vec![None; circuit.parts().len()];
        for &part in &parts {
            values[part.index()] = Some(circuit.kind(part).first_value());
        }
        let shown: Vec<bool> = values.iter().map(Option::is_some).collect();
        let is_shown = |change: &&Change| shown[change.part().index()];
        let instants = (self.changes().chunk_by(|a, b| a.time() == b.time()))
            .filter(|changes| changes.iter().any(|change| is_shown(&change)));

        let mut scene = Scene::new(title);
        scene.check_room(1 + instants.clone().count())?;
        let timing = Timing::new(self, &parts);
        // The rack has what the hands work first, and what they see last.
        let mut racked = parts.clone();
        racked.sort_by_key(|&part| match circuit.kind(part) {
            PartKind::Button | PartKind::Switch => (0, part),
            PartKind::Lamp | PartKind::Counter => (2, part),
            _ => (1, part),
        });
        let frame = |time, caption: String, values: &[Option<Value>]| {
            let tiles: Vec<Tile> = racked
                .iter()
                .filter_map(|&part| Some(Tile::new(part, values[part.index()]?)))
                .collect();
            Frame::new(clock(time), caption)
                .hold(Duration::from_millis(700))
                .figure(rack("The parts", circuit, &tiles))
                .figure(timing.figure(time))
        };
        scene.add_frame(frame(Duration::ZERO, "The power comes on.".into(), &values))?;
        for instant in instants {
            let changes: Vec<Change> = instant.iter().filter(is_shown).copied().collect();
            for change in &changes {
                values[change.part().index()] = Some(change.value());
            }
            scene.add_frame(frame(instant[0].time(), tell(circuit, &changes), &values))?;
        }
        Ok(scene)
    }
}

#[cfg(feature = "check")]
impl crate::analysis::verify::Finding {
    /// The finding's script as it runs, for a replay page. A race or an oscillation runs on for
    /// some moves after it.
    ///
    /// # Errors
    ///
    /// As [`Trace::scene`].
    ///
    /// # Panics
    ///
    /// May panic if `circuit` is not the one that was verified.
    pub fn scene(
        &self,
        title: impl Into<String>,
        circuit: &Circuit,
    ) -> Result<Scene, fsm_draw::Error> {
        use itertools::Itertools;

        use crate::analysis::verify::FindingKind;

        let mut run = crate::engine::Simulation::traced(circuit).max_events(10_000);
        let mut stop = (run.run(self.script()).err()).and_then(|error| error.stop().cloned());
        if matches!(self.kind(), FindingKind::Race | FindingKind::Oscillation) {
            for _ in 0..24 {
                let Some(due) = run.next_due().filter(|_| stop.is_none()) else {
                    break;
                };
                stop = run.wait(due - run.now()).err();
            }
        }
        let trace = run.trace().expect("the run is traced");
        let changed = trace.changes().iter().map(Change::part);
        let parts = itertools::sorted(changed.chain(self.parts().iter().copied())).dedup();

        let mut intro = format!("The finding: {self}.");
        if !self.is_reproduced() {
            intro += " It needs a faster or slower part, so this run may not show it.";
        }
        let mut scene = trace.scene(title, parts)?.intro(intro);
        let caption = match stop {
            Some(error) => format!("The run stops: {error}"),
            None => format!("{self}."),
        };
        scene.add_frame(Frame::new("Finding", caption).colour(fsm_draw::page::Colour::Red))?;
        let script = self.script().to_text(circuit);
        Ok(if script.is_empty() {
            scene
        } else {
            scene.note("The script", script)
        })
    }
}

/// A time in seconds, to the millisecond.
pub(crate) fn clock(time: Duration) -> String {
    format!("{:.3} s", time.as_secs_f64())
}

/// Changes as a sentence, or nothing if there are none.
pub(crate) fn tell(circuit: &Circuit, changes: &[Change]) -> String {
    let clause = |change: &Change| {
        let name = circuit.name(change.part());
        let [off, on] = match (circuit.kind(change.part()), change.value()) {
            (_, Value::Count(count)) => return format!("{name} reads {count}"),
            (PartKind::Relay | PartKind::OnDelay | PartKind::OffDelay | PartKind::TwoCoil, _) => {
                ["drops", "picks up"]
            }
            (PartKind::Button, _) => ["is released", "is pressed"],
            (PartKind::Lamp, _) => ["goes out", "lights"],
            (PartKind::Motor, _) => ["leaves a sector", "enters a sector"],
            _ => ["turns off", "turns on"],
        };
        format!(
            "{name} {}",
            if change.value() == Value::On { on } else { off }
        )
    };
    let mut clauses: Vec<String> = changes.iter().take(MOST_NAMED).map(clause).collect();
    if changes.len() > MOST_NAMED {
        clauses.push(format!("and {} more", changes.len() - MOST_NAMED));
    }
    clauses.join(", ") + if changes.is_empty() { "" } else { "." }
}

/// `name`, and the font size of at most `size` at which it fits `room`. Of a long name only the end
/// is kept: a module's parts differ there.
fn fitted(name: &str, room: f64, size: f64) -> (String, f64) {
    use unicode_width::UnicodeWidthStr;

    const COLUMNS: usize = 10;
    /// The mean advance of a bold capital, in ems.
    const ADVANCE: f64 = 0.76;

    let name = if name.width() <= COLUMNS {
        name.to_owned()
    } else {
        let ends = name.char_indices().rev().map(|(at, _)| &name[at..]);
        let end = ends.take_while(|end| end.width() < COLUMNS).last();
        format!("…{}", end.unwrap_or_default())
    };
    let size = size.min(room / (ADVANCE * name.width() as f64));
    (name, size)
}

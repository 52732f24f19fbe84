//! Runs of a circuit as scenes of a replay page.

#[cfg(feature = "check")]
mod finding;
mod live;
mod rack;
mod remarks;
mod replay;
#[cfg(test)]
mod tests;
mod timing;

use std::time::Duration;

use fsm_draw::page::Scene;

pub(crate) use rack::{Tile, rack};
pub use replay::Replay;
pub(crate) use timing::Timing;

use crate::compile::Circuit;
use crate::engine::{Change, Trace};
use crate::model::{PartId, PartKind, Value};

/// The changes of one instant that a caption names.
const MOST_NAMED: usize = 8;

impl Trace<'_> {
    /// The run for a replay page: the schematic at work, and the timing chart of `parts`. Each
    /// instant at which one of them changes is a frame. [`replay`](Self::replay) has more choices.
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
    /// As [`Replay::scene`].
    ///
    /// # Panics
    ///
    /// May panic on a part of another circuit.
    pub fn scene(
        &self,
        title: impl Into<String>,
        parts: impl IntoIterator<Item = PartId>,
    ) -> Result<Scene, fsm_draw::Error> {
        self.replay(title).parts(parts).scene()
    }
}

/// A time in seconds, to the millisecond.
pub(crate) fn clock(time: Duration) -> String {
    format!("{:.3} s", time.as_secs_f64())
}

/// How a part goes off and on, and how it went off and on.
fn verbs(kind: PartKind) -> [&'static str; 4] {
    use PartKind::{Counter, OffDelay, OnDelay, Relay, Stepper, TwoCoil};
    match kind {
        Relay | OnDelay | OffDelay | TwoCoil | Stepper | Counter => {
            ["drops", "picks up", "dropped", "picked up"]
        }
        PartKind::Latch => ["is reset", "is set", "was reset", "was set"],
        PartKind::Button => ["is released", "is pressed", "was released", "was pressed"],
        PartKind::Lamp => ["goes out", "lights", "went out", "lit"],
        PartKind::Fuse => ["is whole", "blows", "was whole", "blew"],
        PartKind::Motor => [
            "leaves a sector",
            "enters a sector",
            "left a sector",
            "entered a sector",
        ],
        _ => ["turns off", "turns on", "turned off", "turned on"],
    }
}

/// Changes as a sentence, or nothing if there are none.
pub(crate) fn tell(circuit: &Circuit, changes: &[Change]) -> String {
    let clause = |change: &Change| {
        let name = circuit.name(change.part());
        match change.value() {
            Value::Count(count) => format!("{name} reads {count}"),
            value => {
                let verbs = verbs(circuit.kind(change.part()));
                format!("{name} {}", verbs[usize::from(value == Value::On)])
            }
        }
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

//! A film's moments as frames, each with what it means for the game.

use std::time::Duration;

use fsm_draw::page::{Colour, Frame, Scene};

use super::{Film, Moment};
use crate::bluff::Machine;
use crate::export::page::{Tile, Timing, clock, rack};
use crate::model::{PartId, PartKind, Value};

const RULES: &str = "A machine of relays draws red or green, unseen, and claims a colour. If the \
    human believes it, red is a point for the machine and green is one for him. He may doubt a red \
    claim by opening the shutter, and then whoever is right gets two.";

/// A lamp that is lit for less than this only flickers.
const FLICKER: Duration = Duration::from_millis(50);

/// What the parts of the original wiring are for.
const JOBS: [(&str, &str); 11] = [
    ("P1", "choosing"),
    ("P2", "has chosen"),
    ("P3", "claims red"),
    ("P4", "drew red"),
    ("P5", "believed"),
    ("P6", "first point"),
    ("P7", "second point"),
    ("P8", "doubted"),
    ("P9", "the draw"),
    ("DISC", "the lie"),
    ("C3", "the delay"),
];

impl Film<'_> {
    /// The round for a replay page: the front panel, the relays as they move, and a timing chart.
    ///
    /// # Errors
    ///
    /// As [`Trace::scene`](crate::Trace::scene).
    pub fn scene(&self, title: impl Into<String>) -> Result<Scene, fsm_draw::Error> {
        use PartKind::{Capacitor, Motor, Polar, Relay};

        let circuit = self.machine.circuit();
        let of_kind = |kind| {
            circuit
                .parts()
                .filter(move |&part| circuit.kind(part) == kind)
        };
        let kinds = [Relay, Polar, Motor, Capacitor];
        let inside: Vec<PartId> = kinds.into_iter().flat_map(of_kind).collect();
        let is_original = circuit == Machine::original().circuit();
        let job = |part| {
            JOBS.iter()
                .find(|job| is_original && job.0 == circuit.name(part))
        };
        let mut greatest = vec![f64::MIN_POSITIVE; circuit.parts().len()];
        for tile in self.moments.iter().flat_map(|moment| &moment.tiles) {
            let most = &mut greatest[tile.part.index()];
            *most = most.max(tile.level.unwrap_or(0.0));
        }
        let trace = self.run.trace().expect("the run is traced");
        let timing = Timing::new(trace, trace.chart().rows());

        let mut scene = Scene::new(title).intro(RULES);
        scene = match &self.script {
            Some(script) => (scene.listing("The script", script))
                .verdict(Colour::Red, &self.verdict)
                .outcome(Colour::Red, &self.outcome),
            None => scene.outcome(Colour::Accent, &self.outcome),
        };
        for (index, moment) in self.moments.iter().enumerate() {
            let tile = |&part: &PartId| {
                let mut tile = moment.tiles[part.index()];
                tile.job = job(part).map(|job| job.1);
                if circuit.kind(part) == PartKind::Capacitor {
                    tile.level = tile.level.map(|volts| volts / greatest[part.index()]);
                }
                tile
            };
            let tiles: Vec<Tile> = inside.iter().map(tile).collect();
            let frame = self
                .frame(index)
                .figure(self.panel(&moment.tiles))
                .figure(rack("The relays inside", circuit, &tiles))
                .figure(timing.figure(moment.time));
            scene.add_frame(frame)?;
        }
        Ok(scene)
    }

    fn frame(&self, index: usize) -> Frame {
        let (moment, parts) = (&self.moments[index], &self.machine.parts);
        let before = &self.moments[index.saturating_sub(1)];
        let value = |moment: &Moment, part: PartId| moment.tiles[part.index()].value;
        let has_changed = |part| value(moment, part) != value(before, part);
        let (mut caption, mut hold, mut event) = (moment.caption.clone(), moment.hold, None);
        for (lamp, colour) in parts.claimed.into_iter().zip(["green", "red"]) {
            if !has_changed(lamp) || value(moment, lamp) != Value::On {
                continue;
            }
            let out = (self.moments[index..].iter()).find(|later| value(later, lamp) != Value::On);
            match out.map(|out| out.time - moment.time) {
                Some(lit) if lit < FLICKER => {
                    let millis = lit.as_secs_f64() * 1e3;
                    caption += &format!(
                        " The {colour} claim only flickers, for {millis:.0} ms, while the relays settle."
                    );
                    hold = 3 * FLICKER;
                }
                _ => {
                    caption += &format!(" The machine claims {colour}.");
                    (hold, event) = (2 * hold, Some(format!("it claims {colour}")));
                }
            }
        }
        let [human, machine] = [parts.human, parts.machine].map(|part| value(moment, part));
        let scorers = match [parts.human, parts.machine].map(has_changed) {
            [true, true] => Some(("Both score", "both score")),
            [true, false] => Some(("The human scores", "the human scores")),
            [false, true] => Some(("The machine scores", "the machine scores")),
            [false, false] => None,
        };
        if let Some((who, mark)) = scorers {
            caption += &format!(" {who}: machine {machine}, human {human}.");
            (hold, event) = (2 * moment.hold, Some(mark.into()));
        }
        let frame = Frame::new(clock(moment.time), caption)
            .hold(hold)
            .line(moment.line);
        match (moment.fault, event) {
            (Some(fault), _) => frame.colour(Colour::Red).mark(fault),
            // The page of a hole marks only the cheat and its result.
            (None, Some(event)) if self.script.is_none() => frame.mark(event),
            _ => frame,
        }
    }
}

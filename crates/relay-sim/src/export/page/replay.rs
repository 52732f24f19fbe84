//! A run as a scene: the schematic at work, the script beside it, and a timing chart.

use std::time::Duration;

use fsm_core::support::plural;
use fsm_draw::Error;
use fsm_draw::page::{Colour, Frame, Scene};
use itertools::Itertools;

use super::live::Live;
use super::{Timing, clock, tell};
use crate::engine::{Change, Trace, Unmet};
use crate::model::{PartId, PartKind};

const MOST_CHARTED: usize = 40;
const MOST_COUNTERS: usize = 8;
const INTRO: &str = "A closed contact is filled, and the path of the current is lit. Click a part to \
    see why it is on or off: \"no\" is a normally open contact, and \"nc\" a normally closed one.";

/// A [`Trace`] on its way to a replay page.
///
/// ```
/// use relay_sim::{Circuit, Script, Simulation, library};
///
/// let starter = library::get("starter").unwrap();
/// let circuit = Circuit::parse(starter.netlist())?;
/// let mut run = Simulation::traced(&circuit);
/// run.run(&Script::parse(starter.script(), &circuit)?)?;
/// let replay = run.trace().unwrap().replay("A starter").script(starter.script());
/// assert!(replay.scene()?.html().contains("It picked up at 0.030 s, through nc STOP, no START."));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Replay<'t> {
    trace: &'t Trace<'t>,
    title: String,
    parts: Option<Vec<PartId>>,
    script: String,
    picked: Option<PartId>,
    fault: Option<String>,
    repeats_after: Option<Duration>,
}

/// What a frame is made for.
#[derive(Clone, Copy)]
enum Moment<'t> {
    /// The changes of one instant, and the place of the first in the trace.
    Changes(usize, &'t [Change]),
    Unmet(&'t Unmet),
}

impl Trace<'_> {
    /// Starts a scene of the run, with more choices than [`scene`](Self::scene) has.
    pub fn replay(&self, title: impl Into<String>) -> Replay<'_> {
        Replay {
            trace: self,
            title: title.into(),
            parts: None,
            script: String::new(),
            picked: None,
            fault: None,
            repeats_after: None,
        }
    }

    /// The instants, with each failed `expect` in its place among them.
    fn moments(&self) -> impl Iterator<Item = Moment<'_>> + Clone {
        let starts = std::iter::once(0).chain(self.unmet.iter().map(|&(place, _)| place));
        let ends = self
            .unmet
            .iter()
            .map(|(place, unmet)| (*place, Some(unmet)));
        let stretches = starts.zip(ends.chain([(self.changes.len(), None)]));
        stretches.flat_map(|(start, (end, unmet))| {
            let instants = self.changes[start..end].chunk_by(|a, b| a.time() == b.time());
            let instants = instants.scan(start, |next, changes| {
                *next += changes.len();
                Some(Moment::Changes(*next - changes.len(), changes))
            });
            instants.chain(unmet.map(Moment::Unmet))
        })
    }

    /// The line of the script that was running when the change at `place` came, or 0.
    fn line_at(&self, place: usize) -> usize {
        let started = self.lines.partition_point(|&(start, _)| start <= place);
        self.lines[..started].last().map_or(0, |&(_, line)| line)
    }
}

impl Replay<'_> {
    /// Makes a frame only when one of `parts` changes, and charts the first 40. The default is the
    /// parts that change.
    pub fn parts(mut self, parts: impl IntoIterator<Item = PartId>) -> Self {
        self.parts = Some(parts.into_iter().collect());
        self
    }

    /// Shows the text of the script that ran, with each frame's line lit.
    pub fn script(mut self, text: impl Into<String>) -> Self {
        self.script = text.into();
        self
    }

    /// Opens the page with the reason for this part's state. The default is the part of the first
    /// `expect` that failed.
    pub fn why(mut self, part: PartId) -> Self {
        self.picked = Some(part);
        self
    }

    /// Says what went wrong, such as the error that stopped the run: at the top, and in a last frame.
    pub fn fault(mut self, text: impl Into<String>) -> Self {
        self.fault = Some(text.into());
        self
    }

    /// Plays all that comes after `time` as a loop.
    #[cfg(feature = "check")]
    pub(super) fn repeating_after(mut self, time: Duration) -> Self {
        self.repeats_after = Some(time);
        self
    }

    /// Makes the scene. It shows the whole schematic, or past 20,000 symbols, that around its parts.
    ///
    /// # Errors
    ///
    /// Past the 20,000 frames or the 32 MiB of a [`Scene`].
    ///
    /// # Panics
    ///
    /// May panic on a part of another circuit.
    pub fn scene(self) -> Result<Scene, Error> {
        let (trace, circuit) = (self.trace, self.trace.circuit());
        let mut parts = self.parts.unwrap_or_else(|| trace.chart().rows().to_vec());
        parts.retain(|&part| circuit.kind(part).has_value());
        let mut shown = vec![false; circuit.parts().len()];
        parts.iter().for_each(|part| shown[part.index()] = true);
        let shown_of = |changes: &[Change]| -> Vec<Change> {
            let is_shown = |change: &&Change| shown[change.part().index()];
            changes.iter().filter(is_shown).copied().collect()
        };
        let mut frames = trace.moments().filter_map(|moment| match moment {
            Moment::Changes(_, changes) => {
                let parts: Vec<_> = shown_of(changes).iter().map(Change::part).collect();
                Some(parts).filter(|parts| !parts.is_empty())
            }
            Moment::Unmet(unmet) => Some(vec![unmet.part]),
        });

        let mut scene = Scene::new(&self.title).intro(INTRO);
        scene.check_room(1 + frames.clone().count())?;
        if !self.script.trim().is_empty() {
            scene = scene.listing("The script", self.script);
        }
        scene = with_failures(scene, trace, self.fault.as_deref());
        let picked = self
            .picked
            .or(trace.unmet.first().map(|(_, unmet)| unmet.part));
        let wanted: Vec<PartId> = picked.iter().chain(&parts).copied().unique().collect();
        let mut live = Live::new(circuit, &wanted, &self.title, &mut scene)?;
        if let Some(part) = picked {
            scene.pick_part(live.drawing(), part.index());
        }
        let timing = Timing::new(trace, &parts[..parts.len().min(MOST_CHARTED)]);
        parts.retain(|&part| circuit.kind(part) == PartKind::Counter);
        let frame = |live: &mut Live<'_>, caption: String, moved: &[PartId]| {
            let now = live.run().now();
            let mut frame = Frame::new(clock(now), caption).hold(Duration::from_millis(700));
            for &counter in parts.iter().take(MOST_COUNTERS) {
                frame = frame.value(circuit.name(counter), live.run().count(counter).to_string());
            }
            live.show(frame.figure(timing.figure(now)), moved)
        };

        let first = frames.next().unwrap_or_default();
        scene.add_frame(frame(&mut live, "The power comes on.".into(), &first))?;
        let mut repeats_after = self.repeats_after;
        for moment in trace.moments() {
            let next = match moment {
                Moment::Changes(place, changes) => {
                    let told = shown_of(changes);
                    let moved: Vec<PartId> = told.iter().map(Change::part).collect();
                    live.follow(changes, &moved);
                    if told.is_empty() {
                        continue;
                    }
                    if repeats_after
                        .take_if(|time| *time < changes[0].time())
                        .is_some()
                    {
                        scene.begin_loop();
                    }
                    let line = trace.line_at(place + changes.len() - 1);
                    frame(&mut live, tell(circuit, &told), &moved).line(line)
                }
                Moment::Unmet(unmet) => {
                    live.wait_until(unmet.time);
                    let next = frame(&mut live, unmet.to_string(), &[unmet.part]);
                    let mark = format!("line {} fails", unmet.line);
                    next.line(unmet.line).colour(Colour::Red).mark(mark)
                }
            };
            scene.add_frame(next)?;
        }
        if let Some(fault) = self.fault {
            live.wait_until(trace.end());
            let last = frame(&mut live, fault, &[]).line(trace.line_at(usize::MAX));
            scene.add_frame(last.colour(Colour::Red).mark("the fault"))?;
        }
        Ok(scene)
    }
}

/// Opens the scene with what fails, and ends it with the outcome.
fn with_failures(scene: Scene, trace: &Trace<'_>, fault: Option<&str>) -> Scene {
    let failed = plural(trace.unmet.len(), "expectation") + " failed";
    let first = trace
        .unmet
        .first()
        .map(|(_, unmet)| match trace.unmet.len() {
            1 => format!("The script fails at {unmet}."),
            _ => format!("The script fails at {unmet}. In all, {failed}."),
        });
    let (verdict, outcome) = match (fault, first) {
        (None, None) => return scene,
        (None, Some(first)) => (first, format!("The run goes on to its end, with {failed}.")),
        (Some(fault), first) => {
            let verdict = first.into_iter().chain([fault.into()]).join(" ");
            (
                verdict,
                format!("The run ends here, at {}.", clock(trace.end())),
            )
        }
    };
    scene
        .verdict(Colour::Red, verdict)
        .outcome(Colour::Red, outcome)
}

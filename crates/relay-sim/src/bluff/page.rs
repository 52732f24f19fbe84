//! A round of the machine as a scene of a replay page.

use std::time::Duration;

use fsm_draw::page::{self, Align, Figure, Frame, Scene, Shape};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::{Button, Error, Exploit, Machine};
use crate::engine::{Change, Simulation};
use crate::export::page::{Tile, Timing, clock, rack, tell};
use crate::model::{PartId, PartKind, Value};
use crate::syntax::Step;

const INTRO: &str = "A machine of relays draws red or green, unseen, and claims a colour. Red is \
    its point and green is the human's. He may doubt a red claim, and then whoever is right gets two.";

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

const BUTTONS: [(Button, &str); 4] = [
    (Button::Choose, "Choose"),
    (Button::Believe, "Believe"),
    (Button::Shutter, "Doubt"),
    (Button::Reset, "Reset"),
];

/// The time between frames while something moves all the time. As an odd number of half-cycles of
/// the mains, it finds the polar relay on each side in turn.
const SAMPLE: Duration = Duration::from_millis(90);

/// One round of a [`Machine`], moment by moment. Made by [`Machine::film`] and [`Exploit::film`].
#[derive(Clone, Debug)]
#[doc(alias = "recording", alias = "animation")]
pub struct Film<'m> {
    machine: &'m Machine,
    intro: String,
    script: Option<String>,
    run: Simulation<'m>,
    /// How many of the run's changes came before the last moment.
    told: usize,
    moments: Vec<Moment>,
}

#[derive(Clone, Debug)]
struct Moment {
    time: Duration,
    caption: String,
    hold: Duration,
    /// Every part, with a capacitor's level in volts.
    tiles: Vec<Tile>,
}

impl Machine {
    /// Plays one round to show on a replay page. Of the holds of Choose that `seed` gives, it takes
    /// the first of 100 on which the machine bluffs. The human doubts a red claim.
    ///
    /// ```
    /// let machine = relay_sim::bluff::Machine::original();
    /// let scene = machine.film(7)?.scene("A bluff")?;
    /// assert!(scene.html().contains("SCH1 reads 2"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the simulation stops.
    pub fn film(&self, seed: u64) -> Result<Film<'_>, Error> {
        let mut hand = Pcg64Mcg::seed_from_u64(seed);
        let mut tries = 1..100;
        loop {
            let mut film = Film::start(self, INTRO.into())?;
            film.run.wait(Duration::from_millis(200))?;
            let story =
                "The human holds Choose. The mains shakes P9 to and fro, and the disc spins.";
            film.work(Button::Choose, true, story, hand.random_range(2000..3000))?;
            let story = "He lets go. Where P9 stops is the draw, and the disc decides the lie.";
            film.work(Button::Choose, false, story, 400)?;
            let [claims_red, drew_red] =
                [self.parts.claimed[1], self.parts.drawn[1]].map(|lamp| film.run.is_on(lamp));
            if claims_red && !drew_red || tries.next().is_none() {
                film.answer(claims_red, drew_red)?;
                return Ok(film);
            }
        }
    }
}

impl Exploit {
    /// Plays the [script](Self::script) to show on a replay page.
    ///
    /// # Errors
    ///
    /// If the simulation stops.
    ///
    /// # Panics
    ///
    /// May panic if `machine` is not the one that was audited.
    pub fn film<'m>(&self, machine: &'m Machine) -> Result<Film<'m>, Error> {
        let intro = format!(
            "{} The machine gains {} a round.",
            self.description(),
            self.gain()
        );
        let mut film = Film::start(machine, intro)?;
        let mut story = String::new();
        for &step in self.script().steps() {
            match step {
                Step::Press(part) | Step::Release(part) => {
                    let press = matches!(step, Step::Press(_));
                    let Some(&(button, name)) =
                        (BUTTONS.iter()).find(|button| machine.parts.button(button.0) == part)
                    else {
                        continue;
                    };
                    story = format!("He {} {name}.", if press { "presses" } else { "releases" });
                    film.work(button, press, &story, 0)?;
                }
                Step::Wait(time) => film.watch(&story, time)?,
                Step::Zero(part) => film.run.zero(part)?,
                Step::Expect(..) | Step::Until(..) => {}
            }
        }
        film.script = Some(self.script().to_text(machine.circuit()));
        Ok(film)
    }
}

impl<'m> Film<'m> {
    fn start(machine: &'m Machine, intro: String) -> Result<Self, Error> {
        let mut film = Self {
            machine,
            intro,
            script: None,
            run: Simulation::traced(machine.circuit()),
            told: 0,
            moments: Vec::new(),
        };
        film.run.wait(Duration::ZERO)?;
        film.shoot("The machine is ready.", 1000);
        Ok(film)
    }

    fn answer(&mut self, claims_red: bool, drew_red: bool) -> Result<(), Error> {
        if claims_red {
            self.shoot("The machine claims red. Is that true?", 2200);
            let story = if drew_red {
                "He doubts it and opens the shutter, but red was drawn."
            } else {
                "He doubts it and opens the shutter: green was drawn, so it was a bluff."
            };
            self.work(Button::Shutter, true, story, 400)?;
            self.work(
                Button::Shutter,
                false,
                "The shutter is closed, and the second point is due.",
                2000,
            )?;
        } else {
            self.work(Button::Believe, true, "He believes the claim.", 300)?;
            self.work(Button::Believe, false, "He lets go.", 300)?;
        }
        self.work(Button::Reset, true, "He presses Reset.", 300)?;
        self.work(Button::Reset, false, "The round is over.", 200)
    }

    /// Presses or releases `button`, and watches the next `millis`.
    fn work(&mut self, button: Button, press: bool, story: &str, millis: u64) -> Result<(), Error> {
        let part = self.machine.parts.button(button);
        if press {
            self.run.press(part)?;
        } else {
            self.run.release(part)?;
        }
        self.watch(story, Duration::from_millis(millis))
    }

    /// Keeps each instant at which a part changes, and some in between while a capacitor's charge
    /// does. The draw is too quick for that, and is sampled.
    fn watch(&mut self, story: &str, time: Duration) -> Result<(), Error> {
        let (circuit, parts) = (self.machine.circuit(), &self.machine.parts);
        let is_drawing = self.run.is_on(parts.button(Button::Choose));
        let end = self.run.now() + time;
        loop {
            let has_charged = |tile: &Tile| {
                circuit.kind(tile.part) == PartKind::Capacitor
                    && (self.run.volts(tile.part).abs() - tile.level.unwrap_or(0.0)).abs() > 1.0
            };
            let news: Vec<Change> = (self.changes()[self.told..].iter().copied())
                .filter(|change| !is_drawing || ![parts.polar, parts.disc].contains(&change.part()))
                .collect();
            let (now, last) = (self.run.now(), self.last());
            if !news.is_empty() {
                self.shoot(
                    format!("{story} {}", tell(circuit, &news)).trim_start(),
                    1100,
                );
            } else if now >= last.time + SAMPLE
                && (is_drawing || last.tiles.iter().any(has_charged))
            {
                self.shoot(story, 140);
            }
            if now == end {
                return Ok(());
            }
            let sample = Some(self.last().time + SAMPLE).filter(|&time| time > now);
            let next = self.run.next_due().unwrap_or(end).min(end);
            self.run
                .wait(next.min(sample.unwrap_or(now + SAMPLE)) - now)?;
        }
    }

    fn last(&self) -> &Moment {
        self.moments.last().expect("a film starts with a moment")
    }

    fn changes(&self) -> &[Change] {
        self.run.trace().map_or(&[], |trace| trace.changes())
    }

    fn shoot(&mut self, caption: &str, millis: u64) {
        self.told = self.changes().len();
        let circuit = self.machine.circuit();
        let tile = |part: PartId| {
            let level = match circuit.kind(part) {
                // The angle goes on past 360, or the disc would seem to spin back.
                PartKind::Motor => {
                    let last = self.moments.last();
                    let last = last.and_then(|last| last.tiles[part.index()].level);
                    let (last, angle) = (last.unwrap_or(0.0), self.run.angle(part));
                    Some(angle + 360.0 * ((last - angle) / 360.0).round())
                }
                PartKind::Capacitor => Some(self.run.volts(part).abs()),
                _ => None,
            };
            Tile {
                level,
                ..Tile::new(part, self.run.value(part))
            }
        };
        self.moments.push(Moment {
            time: self.run.now(),
            caption: caption.into(),
            hold: Duration::from_millis(millis),
            tiles: circuit.parts().map(tile).collect(),
        });
    }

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

        let mut scene = Scene::new(title).intro(&self.intro);
        if let Some(script) = &self.script {
            scene = scene.note("The script", script);
        }
        for moment in &self.moments {
            let tile = |&part: &PartId| {
                let mut tile = moment.tiles[part.index()];
                tile.job = job(part).map(|job| job.1);
                if circuit.kind(part) == PartKind::Capacitor {
                    tile.level = tile.level.map(|volts| volts / greatest[part.index()]);
                }
                tile
            };
            let tiles: Vec<Tile> = inside.iter().map(tile).collect();
            let frame = Frame::new(clock(moment.time), &moment.caption)
                .hold(moment.hold)
                .figure(self.panel(&moment.tiles))
                .figure(rack("The relays inside", circuit, &tiles))
                .figure(timing.figure(moment.time));
            scene.add_frame(frame)?;
        }
        Ok(scene)
    }

    fn panel(&self, tiles: &[Tile]) -> Figure {
        use page::Colour::{Accent, Faint, Green, Ink, Line, Muted, Paper, Red};

        let (circuit, parts) = (self.machine.circuit(), &self.machine.parts);
        let value = |part: PartId| tiles[part.index()].value;
        let is_on = |part| value(part) == Value::On;
        let words = |x, y, text: &str| Shape::text(x, y, 13.0, text).align(Align::Middle);
        let window = |x, y, height| Shape::rect(x, y, 172.0, height).rounded(9.0).fill(Faint);
        let mut figure = Figure::new("The front panel", 360.0, 294.0);

        for (x, heading, lamps) in [
            (2.0, "It claims", parts.claimed),
            (186.0, "It drew", parts.drawn),
        ] {
            figure.extend([window(x, 2.0, 126.0), words(x + 86.0, 23.0, heading).bold()]);
            for (lamp, x, colour, name) in [
                (lamps[0], x + 48.0, Green, "green"),
                (lamps[1], x + 124.0, Red, "red"),
            ] {
                let glass = Shape::circle(x, 68.0, 22.0).stroke(colour, 2.0);
                figure.extend([
                    Shape::circle(x, 68.0, 31.0)
                        .fill(colour)
                        .opacity(0.22 * f64::from(is_on(lamp))),
                    glass.fill(if is_on(lamp) { colour } else { Paper }),
                    words(x, 116.0, &format!("{name}, {}", circuit.name(lamp))).fill(Muted),
                ]);
            }
        }
        let is_open = is_on(parts.button(Button::Shutter));
        let shutter = Shape::rect(194.0, 31.0, 156.0, if is_open { 4.0 } else { 92.0 });
        figure.extend([
            shutter.rounded(4.0).fill(Muted),
            words(272.0, 81.0, "behind the shutter")
                .fill(Paper)
                .opacity(f64::from(!is_open)),
        ]);
        for (x, who, counter) in [
            (2.0, "Human", parts.human),
            (186.0, "Machine", parts.machine),
        ] {
            let count = Shape::text(x + 86.0, 208.0, 28.0, value(counter).to_string());
            figure.extend([
                window(x, 138.0, 88.0),
                words(
                    x + 86.0,
                    160.0,
                    &format!("{who}, {}", circuit.name(counter)),
                )
                .bold(),
                Shape::rect(x + 46.0, 177.0, 80.0, 41.0)
                    .rounded(6.0)
                    .fill(Ink),
                count.fill(Paper).bold().align(Align::Middle),
            ]);
        }
        for ((button, name), x) in BUTTONS.into_iter().zip([3.0, 94.0, 185.0, 276.0]) {
            let part = parts.button(button);
            let (y, face, ink) = if is_on(part) {
                (241.0, Accent, Paper)
            } else {
                (237.0, Paper, Ink)
            };
            figure.extend([
                Shape::rect(x, y, 81.0, 34.0)
                    .rounded(17.0)
                    .fill(face)
                    .stroke(Line, 1.5),
                words(x + 40.5, y + 22.0, name).fill(ink).bold(),
                words(x + 40.5, 290.0, circuit.name(part)).fill(Muted),
            ]);
        }
        let colour = |lamps: [PartId; 2]| match lamps.map(is_on) {
            [true, false] => "green",
            [false, true] => "red",
            _ => "none",
        };
        figure.description(format!(
            "Claim: {}. Draw: {}. Human {}, machine {}.",
            colour(parts.claimed),
            if is_open {
                colour(parts.drawn)
            } else {
                "hidden"
            },
            value(parts.human),
            value(parts.machine),
        ))
    }
}

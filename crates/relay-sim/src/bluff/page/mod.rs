//! A round of the machine as a scene of a replay page.

mod panel;
mod scene;

use std::cmp::Ordering;
use std::time::Duration;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::{Button, Error, Exploit, Fraction, Machine, Panel};
use crate::engine::{Change, Simulation};
use crate::export::page::{Tile, tell};
use crate::model::{PartId, PartKind};
use crate::syntax::Step;

const BUTTONS: [(Button, &str); 4] = [
    (Button::Choose, "Choose"),
    (Button::Believe, "Believe"),
    (Button::Shutter, "Shutter"),
    (Button::Reset, "Reset"),
];

/// The time between frames of the draw. As an odd number of half-cycles of the mains, it finds the
/// polar relay on each side in turn.
const SAMPLE: Duration = Duration::from_millis(650);
/// How often a capacitor is looked at, and the change in volts that is worth a frame.
const GLANCE: Duration = Duration::from_millis(50);
const VOLTS: f64 = 4.0;

/// One round of a [`Machine`], moment by moment. Made by [`Machine::film`] and [`Exploit::film`].
#[derive(Clone, Debug)]
#[doc(alias = "recording", alias = "animation")]
pub struct Film<'m> {
    machine: &'m Machine,
    /// Only an exploit has a script and a verdict.
    script: Option<String>,
    verdict: String,
    outcome: String,
    /// What the next moment's caption starts with.
    story: String,
    /// The line of the script that is being played.
    line: usize,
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
    line: usize,
    /// Marks a cheat, or its result.
    fault: Option<&'static str>,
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
            let mut film = Film::start(self)?;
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
    /// Plays the [script](Self::script) to show on a replay page, with each foul and the result
    /// marked. The next draw is left out, unless a point of this round comes in it.
    ///
    /// # Errors
    ///
    /// If the simulation stops.
    ///
    /// # Panics
    ///
    /// May panic if `machine` is not the one that was audited.
    pub fn film<'m>(&self, machine: &'m Machine) -> Result<Film<'m>, Error> {
        let (shown, steps) = (&self.shown, self.script().steps());
        let foul = |step| shown.fouls.iter().find(|foul| foul.0 == step);
        let mut film = Film::start(machine)?;
        let mut before_next_draw = None;
        for (index, &step) in steps.iter().enumerate() {
            film.line = index + 1;
            if index == shown.last_move && foul(index).is_none() {
                before_next_draw = Some(film.clone());
            }
            match step {
                Step::Press(part) | Step::Release(part) => {
                    let press = matches!(step, Step::Press(_));
                    let Some(&(button, name)) =
                        (BUTTONS.iter()).find(|button| machine.parts.button(button.0) == part)
                    else {
                        continue;
                    };
                    let story = match (foul(index), button, press) {
                        (Some((_, foul)), ..) => format!("The cheat: {foul}."),
                        (None, Button::Shutter, true) => {
                            "He doubts the claim, and opens the shutter.".into()
                        }
                        (None, Button::Shutter, false) => "He closes the shutter.".into(),
                        (None, _, true) => format!("He presses {name}."),
                        (None, _, false) => format!("He releases {name}."),
                    };
                    film.work(button, press, &story, 0)?;
                    if foul(index).is_some() {
                        film.blame("the cheat");
                    }
                }
                Step::Wait(time) => film.watch(time)?,
                Step::Zero(part) => film.run.zero(part)?,
                _ => {}
            }
        }
        let score = |film: &Film<'_>| Panel::read(machine, &film.run).score;
        if let Some(before) = before_next_draw.filter(|before| score(before) == score(&film)) {
            film = before;
        }
        film.line = steps.len();
        film.shoot(&format!("{}.", shown.result), 1100);
        film.blame("the result");

        let (value, gain) = (shown.value, self.gain());
        let profit = Fraction(value.0 - gain.0);
        let balance = format!(
            "the machine {}, where in fair play it {}",
            fares(gain),
            fares(value)
        );
        film.verdict = format!(
            "This hole is worth {profit} a round to the human: on average {balance}. {}",
            self.description()
        );
        film.outcome = format!("In the average round {balance}.");
        film.script = Some(self.script().to_text(machine.circuit()));
        Ok(film)
    }
}

/// A mean gain in words.
fn fares(gain: Fraction) -> String {
    match gain.numerator().cmp(&0) {
        Ordering::Greater => format!("wins {gain}"),
        Ordering::Equal => "wins nothing".into(),
        Ordering::Less => format!("loses {}", Fraction(-gain.0)),
    }
}

impl<'m> Film<'m> {
    fn start(machine: &'m Machine) -> Result<Self, Error> {
        let mut film = Self {
            machine,
            script: None,
            verdict: String::new(),
            outcome: String::new(),
            story: String::new(),
            line: 0,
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
            self.shoot(
                &format!("Is that true? He cannot see that {}.", self.wheels()),
                2200,
            );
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
        self.work(Button::Reset, false, "The round is over.", 200)?;
        let score = Panel::read(self.machine, &self.run).score;
        let (human, machine) = (score.human, score.machine);
        self.outcome = match human.cmp(&machine) {
            Ordering::Greater => format!("The human wins the round, {human} to {machine}."),
            Ordering::Less => format!("The machine wins the round, {machine} to {human}."),
            Ordering::Equal => format!("The round is drawn, {human} to {machine}."),
        };
        Ok(())
    }

    /// Presses or releases `button`, and watches the next `millis`.
    fn work(&mut self, button: Button, press: bool, story: &str, millis: u64) -> Result<(), Error> {
        let part = self.machine.parts.button(button);
        if press {
            self.run.press(part)?;
        } else {
            self.run.release(part)?;
        }
        self.story = story.into();
        self.watch(Duration::from_millis(millis))
    }

    /// Keeps each instant at which a part changes, and some in between while a capacitor's charge
    /// does. The polar relay and the disc are too quick for that, and are sampled.
    fn watch(&mut self, time: Duration) -> Result<(), Error> {
        let (circuit, parts) = (self.machine.circuit(), &self.machine.parts);
        let is_drawing = self.run.is_on(parts.button(Button::Choose));
        let end = self.run.now() + time;
        loop {
            let news: Vec<Change> = (self.changes()[self.told..].iter().copied())
                .filter(|change| ![parts.polar, parts.disc].contains(&change.part()))
                .collect();
            let (now, last) = (self.run.now(), self.last());
            let charge = |tile: &Tile| {
                let old = tile
                    .level
                    .filter(|_| circuit.kind(tile.part) == PartKind::Capacitor)?;
                let (name, volts) = (circuit.name(tile.part), self.run.volts(tile.part).abs());
                let verb = if volts > old { "charges" } else { "drains" };
                ((volts - old).abs() > VOLTS).then(|| format!("{name} {verb} to {volts:.0} V."))
            };
            if !news.is_empty() {
                let story = std::mem::take(&mut self.story);
                let millis = if story.is_empty() { 700 } else { 1800 };
                self.shoot(
                    format!("{story} {}", tell(circuit, &news)).trim_start(),
                    millis,
                );
            } else if let Some(caption) = last.tiles.iter().find_map(charge) {
                self.shoot(&caption, 400);
            } else if is_drawing && now >= last.time + SAMPLE {
                self.shoot(&format!("The draw goes on: {}.", self.wheels()), 650);
            }
            if now == end {
                return Ok(());
            }
            let sample = Some(self.last().time + SAMPLE).filter(|&time| time > now);
            let next = [self.run.next_due(), sample, Some(now + GLANCE)];
            self.run
                .wait(next.into_iter().flatten().fold(end, Duration::min) - now)?;
        }
    }

    /// Where the two sources of chance stand.
    fn wheels(&self) -> String {
        let parts = &self.machine.parts;
        let side = |part| if self.run.is_on(part) { "on" } else { "off" };
        let polar = self.machine.circuit().name(parts.polar);
        format!(
            "{polar} is {}, and the disc's brush is {} its foil",
            side(parts.polar),
            side(parts.disc)
        )
    }

    /// Marks the last moment.
    fn blame(&mut self, fault: &'static str) {
        if let Some(moment) = self.moments.last_mut() {
            (moment.fault, moment.hold) = (Some(fault), Duration::from_secs(3));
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
                    Some(angle + 360.0 * ((last - angle) / 360.0 - 1e-6).ceil())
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
            line: self.line,
            fault: None,
            tiles: circuit.parts().map(tile).collect(),
        });
    }
}

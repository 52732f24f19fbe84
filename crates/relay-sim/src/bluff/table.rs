//! The front panel, and a seat at it.

use std::fmt;
use std::time::Duration;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::{Error, Machine};
use crate::engine::Simulation;
use crate::model::PartId;

/// How long a fair player holds Believe, the shutter or Reset, and then waits.
const PRESS: Duration = Duration::from_millis(300);
/// How long he waits for the second point of a doubt.
const SECOND_POINT: Duration = Duration::from_secs(3);
/// The article asks for Choose to be held 2 to 3 s.
pub(super) const SHORTEST_HOLD: Duration = Duration::from_secs(2);

/// What the human can work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Button {
    /// Draws while it is held. The claim comes on its release.
    Choose,
    /// Accepts the claim.
    Believe,
    /// Doubts the claim, and uncovers the draw.
    Shutter,
    /// Clears the round. The counters keep their score.
    Reset,
}

/// The colour of a draw or of a claim.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Colour {
    /// Worth a point to the human.
    Green,
    /// Worth a point to the machine.
    Red,
}

impl fmt::Display for Colour {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Green => "green",
            Self::Red => "red",
        })
    }
}

/// The human's reply to a claim.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Answer {
    /// Press Believe.
    Believe,
    /// Open the shutter.
    Doubt,
}

/// The two counters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Score {
    pub(super) machine: u64,
    pub(super) human: u64,
}

impl Score {
    /// The machine's points.
    pub fn machine(self) -> u64 {
        self.machine
    }

    /// The human's points.
    pub fn human(self) -> u64 {
        self.human
    }

    /// How far the machine is ahead.
    pub fn lead(self) -> i64 {
        self.machine.wrapping_sub(self.human).cast_signed()
    }

    /// The points scored after `earlier`.
    #[must_use]
    pub fn since(self, earlier: Self) -> Self {
        Self {
            machine: self.machine.saturating_sub(earlier.machine),
            human: self.human.saturating_sub(earlier.human),
        }
    }
}

/// All that the human can see at one moment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Panel {
    ready: bool,
    pub(super) claimed: [bool; 2],
    /// Dark while the shutter is closed.
    drawn: [bool; 2],
    pub(super) score: Score,
}

impl Panel {
    pub(super) fn read(machine: &Machine, simulation: &Simulation<'_>) -> Self {
        let parts = &machine.parts;
        let open = simulation.is_on(parts.button(Button::Shutter));
        Self {
            ready: simulation.is_on(parts.ready),
            claimed: parts.claimed.map(|lamp| simulation.is_on(lamp)),
            drawn: parts.drawn.map(|lamp| open && simulation.is_on(lamp)),
            score: Score {
                machine: simulation.count(parts.machine),
                human: simulation.count(parts.human),
            },
        }
    }

    /// Whether the ready lamp is lit.
    pub fn is_ready(self) -> bool {
        self.ready
    }

    /// The claim, if exactly one of its lamps is lit.
    pub fn claim(self) -> Option<Colour> {
        colour(self.claimed)
    }

    /// The draw, if the shutter is open and exactly one lamp behind it is lit.
    pub fn draw(self) -> Option<Colour> {
        colour(self.drawn)
    }

    /// The counters.
    pub fn score(self) -> Score {
        self.score
    }
}

fn colour(lamps: [bool; 2]) -> Option<Colour> {
    match lamps {
        [true, false] => Some(Colour::Green),
        [false, true] => Some(Colour::Red),
        _ => None,
    }
}

/// The draw, whether or not the shutter is open.
pub(super) fn hidden_draw(machine: &Machine, simulation: &Simulation<'_>) -> Option<Colour> {
    colour(machine.parts.drawn.map(|lamp| simulation.is_on(lamp)))
}

/// A seat in front of a machine that has just been switched on.
///
/// A fair round is [`choose`](Self::choose), [`answer`](Self::answer) and [`reset`](Self::reset).
/// With [`press`](Self::press), [`release`](Self::release) and [`wait`](Self::wait) you may do
/// as you like.
#[derive(Clone, Debug)]
pub struct Table<'m> {
    machine: &'m Machine,
    simulation: Simulation<'m>,
    pub(super) hand: Pcg64Mcg,
}

impl<'m> Table<'m> {
    /// Switches the machine on.
    pub fn new(machine: &'m Machine) -> Self {
        Self {
            machine,
            simulation: Simulation::new(machine.circuit()),
            hand: Pcg64Mcg::seed_from_u64(0),
        }
    }

    /// Seeds the hand that holds Choose in [`choose`](Self::choose). The default is 0.
    #[must_use]
    pub fn seed(mut self, seed: u64) -> Self {
        self.hand = Pcg64Mcg::seed_from_u64(seed);
        self
    }

    /// What the human sees now.
    pub fn panel(&self) -> Panel {
        Panel::read(self.machine, &self.simulation)
    }

    /// Whether `button` is held.
    pub fn is_held(&self, button: Button) -> bool {
        self.simulation.is_on(self.part(button))
    }

    /// The circuit behind the panel.
    pub fn simulation(&self) -> &Simulation<'m> {
        &self.simulation
    }

    /// Presses `button`, or opens the shutter, and holds it.
    ///
    /// # Errors
    ///
    /// If the simulation stops, as on a short.
    pub fn press(&mut self, button: Button) -> Result<(), Error> {
        Ok(self.simulation.press(self.part(button))?)
    }

    /// Lets `button` go.
    ///
    /// # Errors
    ///
    /// If the simulation stops.
    pub fn release(&mut self, button: Button) -> Result<(), Error> {
        Ok(self.simulation.release(self.part(button))?)
    }

    /// Lets time pass.
    ///
    /// # Errors
    ///
    /// If the simulation stops.
    pub fn wait(&mut self, time: Duration) -> Result<(), Error> {
        Ok(self.simulation.wait(time)?)
    }

    /// Holds Choose for a random 2 to 3 s, and gives the claim.
    ///
    /// # Errors
    ///
    /// If the machine makes no claim, or the simulation stops.
    pub fn choose(&mut self) -> Result<Colour, Error> {
        // A pause of any length first, so that the mains is not in step with the disc.
        let mut up_to_a_second = || Duration::from_nanos(self.hand.random_range(0..1_000_000_000));
        let (pause, extra) = (up_to_a_second(), up_to_a_second());
        self.wait(pause)?;
        self.choose_for(SHORTEST_HOLD + extra)
    }

    /// Holds Choose for exactly `hold`, and gives the claim.
    ///
    /// # Errors
    ///
    /// If the machine makes no claim, or the simulation stops.
    pub fn choose_for(&mut self, hold: Duration) -> Result<Colour, Error> {
        self.hold(Button::Choose, hold, PRESS)?;
        self.panel().claim().ok_or(Error::NoClaim)
    }

    /// Answers the claim, waits until it is paid for, and gives the points that this scored.
    ///
    /// # Errors
    ///
    /// If the simulation stops.
    pub fn answer(&mut self, answer: Answer) -> Result<Score, Error> {
        let before = self.panel().score;
        match answer {
            Answer::Believe => self.hold(Button::Believe, PRESS, PRESS)?,
            Answer::Doubt => self.hold(Button::Shutter, PRESS, SECOND_POINT)?,
        }
        Ok(self.panel().score.since(before))
    }

    /// Presses Reset and lets it go.
    ///
    /// # Errors
    ///
    /// If the simulation stops.
    pub fn reset(&mut self) -> Result<(), Error> {
        self.hold(Button::Reset, PRESS, PRESS)
    }

    fn hold(&mut self, button: Button, time: Duration, then: Duration) -> Result<(), Error> {
        self.press(button)?;
        self.wait(time)?;
        self.release(button)?;
        self.wait(then)
    }

    fn part(&self, button: Button) -> PartId {
        self.machine.parts.button(button)
    }
}

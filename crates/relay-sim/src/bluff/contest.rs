//! Matches against a simulated human.

use std::fmt;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use fsm_core::support::Control;
use rand::RngExt;

use super::{Answer, Colour, Error, Machine, Score, Table};

/// A simulated human who plays by the rules. He always accepts a green claim.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Human {
    /// The chance of believing a red claim; `None` leaves it to the solved game.
    belief: Option<f64>,
}

impl Human {
    /// Believes every red claim.
    pub fn believing() -> Self {
        Self { belief: Some(1.0) }
    }

    /// Doubts every red claim.
    pub fn doubting() -> Self {
        Self { belief: Some(0.0) }
    }

    /// Believes as often as [`Machine::solve`] says is best.
    pub fn optimal() -> Self {
        Self { belief: None }
    }

    /// Believes a red claim with the given chance.
    ///
    /// # Errors
    ///
    /// If `chance` is not from 0 to 1.
    pub fn believing_with(chance: f64) -> Result<Self, Error> {
        if !(0.0..=1.0).contains(&chance) {
            return Err(Error::OutOfRange("a chance must be from 0 to 1"));
        }
        Ok(Self {
            belief: Some(chance),
        })
    }
}

/// Many fair rounds in a row, on one running circuit. The [module](super) has an example.
#[must_use]
pub struct Match<'a> {
    machine: &'a Machine,
    human: Human,
    seed: u64,
    control: Control<'a>,
    progress: Box<dyn FnMut(u64, Score) + Send + 'a>,
}

impl<'a> Match<'a> {
    /// The most rounds in a match. So many fit well within the simulator's clock of 100 years.
    pub const MAX_ROUNDS: u64 = 100_000_000;

    /// A match against [`Human::optimal`], with seed 0.
    pub fn new(machine: &'a Machine) -> Self {
        Self {
            machine,
            human: Human::optimal(),
            seed: 0,
            control: Control::default(),
            progress: Box::new(|_, _| {}),
        }
    }

    /// Sets the opponent.
    pub fn human(mut self, human: Human) -> Self {
        self.human = human;
        self
    }

    /// Seeds the human: how long he holds Choose, and when he believes.
    pub fn seed(mut self, seed: u64) -> Self {
        self.seed = seed;
        self
    }

    /// Stops the match after this time, with [`Error::Stopped`].
    pub fn time_limit(mut self, limit: Duration) -> Self {
        self.control.time_limit = Some(limit);
        self
    }

    /// Stops the match once `flag` is set, with [`Error::Stopped`].
    pub fn cancel_on(mut self, flag: &'a AtomicBool) -> Self {
        self.control.cancel = Some(flag);
        self
    }

    /// Calls `report` after each round, with the number of rounds played and the score.
    pub fn on_round(mut self, report: impl FnMut(u64, Score) + Send + 'a) -> Self {
        self.progress = Box::new(report);
        self
    }

    /// Plays, and reads the counters.
    ///
    /// # Errors
    ///
    /// If there are more rounds than [`MAX_ROUNDS`](Self::MAX_ROUNDS), the machine makes no claim,
    /// or the match or the simulation stops. With [`Human::optimal`], also as [`Machine::solve`].
    pub fn play(mut self, rounds: u64) -> Result<Score, Error> {
        if rounds > Self::MAX_ROUNDS {
            return Err(Error::OutOfRange("a match has at most 100 million rounds"));
        }
        let stop = self.control.start();
        let belief = match self.human.belief {
            Some(chance) => chance,
            None => self.machine.solve()?.believe().to_f64(),
        };
        let mut table = Table::new(self.machine).seed(self.seed);
        for round in 1..=rounds {
            stop.check().map_err(Error::Stopped)?;
            let claim = table.choose()?;
            // Drawn in every round, so that one seed holds Choose alike for every kind of human.
            let believes = table.hand.random_bool(belief);
            table.answer(if believes || claim == Colour::Green {
                Answer::Believe
            } else {
                Answer::Doubt
            })?;
            table.reset()?;
            (self.progress)(round, table.panel().score);
        }
        Ok(table.panel().score)
    }
}

impl fmt::Debug for Match<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Match")
            .field("human", &self.human)
            .field("seed", &self.seed)
            .finish_non_exhaustive()
    }
}

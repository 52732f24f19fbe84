//! Follows the rounds of a game by what the panel shows.

use super::{Colour, Panel, Score};

/// The round in progress, as the lamps and the counters tell it.
///
/// It knows nothing of the buttons, so it follows foul play and any wiring alike.
///
/// ```
/// use relay_sim::bluff::{Answer, Machine, RoundTracker, Table};
///
/// let machine = Machine::original();
/// let (mut table, mut round) = (Table::new(&machine), RoundTracker::default());
/// let claim = table.choose()?;
/// round.observe(table.panel());
/// assert!(round.claim() == Some(claim) && round.awaits_answer());
///
/// let points = table.answer(Answer::Believe)?;
/// round.observe(table.panel());
/// assert_eq!((round.points(), round.rounds()), (points, 1));
/// # Ok::<(), relay_sim::bluff::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct RoundTracker {
    rounds: u64,
    claim: Option<Colour>,
    draw: Option<Colour>,
    /// The counters as the claim came.
    start: Score,
    points: Score,
}

impl RoundTracker {
    /// Takes a look at the panel. Call it at least once after each claim, answer and reset.
    pub fn observe(&mut self, panel: Panel) {
        if self.claim.is_none() {
            (self.draw, self.start, self.points) = (None, panel.score(), Score::default());
        }
        self.claim = panel.claim();
        self.draw = panel.draw().or(self.draw);
        let was_answered = self.is_answered();
        self.points = panel.score().since(self.start);
        self.rounds += u64::from(self.is_answered() && !was_answered);
    }

    /// The rounds so far in which a point was scored.
    pub fn rounds(&self) -> u64 {
        self.rounds
    }

    /// The claim that stands.
    pub fn claim(&self) -> Option<Colour> {
        self.claim
    }

    /// The draw, if the shutter has shown it in this round.
    pub fn draw(&self) -> Option<Colour> {
        self.draw
    }

    /// The points of this round.
    pub fn points(&self) -> Score {
        self.points
    }

    /// Whether a point has been scored in this round.
    pub fn is_answered(&self) -> bool {
        self.points != Score::default()
    }

    /// Whether a claim stands for which no point has been scored.
    pub fn awaits_answer(&self) -> bool {
        self.claim.is_some() && !self.is_answered()
    }
}

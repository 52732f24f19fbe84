//! Measures the payoffs on the circuit, and solves the 2 × 2 zero-sum game.

use super::fraction::Exact;
use super::machine::Deal;
use super::table::{SHORTEST_HOLD, hidden_draw};
use super::{Answer, Colour, Error, Fraction, Machine, Score, Table};

/// One deal, played out fairly on the circuit.
#[derive(Clone, Copy, Debug)]
pub(super) struct Measured {
    pub draw: Option<Colour>,
    pub claim: Colour,
    /// The points for a human who believes red claims, and for one who doubts them.
    pub points: [Score; 2],
}

impl Measured {
    pub fn is_lie(&self) -> bool {
        self.draw.is_some_and(|draw| draw != self.claim)
    }
}

/// The game that a machine plays, measured on its circuit and solved exactly.
#[derive(Clone, Debug)]
pub struct Solution {
    matrix: [[Exact; 2]; 2],
    value: Exact,
    lie: Exact,
    believe: Exact,
    wired_lie: Exact,
    /// In the order of [`Deal::all`].
    pub(super) deals: [Measured; 4],
}

impl Machine {
    /// Plays every deal against both answers, reads the counters, and solves that game.
    ///
    /// # Errors
    ///
    /// If some deal cannot be brought about, the machine makes no claim, or the simulation stops.
    pub fn solve(&self) -> Result<Solution, Error> {
        let deals = self.measure()?;
        // The foil makes the machine lie, unless this wiring has it the other way round.
        let lies_on = |foil| {
            Deal::all()
                .iter()
                .any(|deal| deal.foil == foil && deals[deal.index()].is_lie())
        };
        let lying = lies_on(true) || !lies_on(false);
        let matrix = [lying, !lying].map(|foil| {
            [0, 1].map(|answer| {
                let lead = |polar| deals[Deal { polar, foil }.index()].points[answer].lead();
                Exact::new(i128::from(lead(false)) + i128::from(lead(true)), 2)
            })
        });
        let (lie, value) = best_mix(matrix);
        let [[a, b], [c, d]] = matrix;
        let (believe, _) = best_mix([[-a, -c], [-b, -d]]);
        let (polar, foil) = (true, lying);
        Ok(Solution {
            matrix,
            value,
            lie,
            believe,
            wired_lie: self.chance(Deal { polar, foil }) * 2,
            deals,
        })
    }

    fn measure(&self) -> Result<[Measured; 4], Error> {
        let mut found = [None; 4];
        for delay in self.delays() {
            let mut table = Table::new(self);
            let claim = table.choose_for(SHORTEST_HOLD + delay)?;
            let slot = &mut found[self.deal(table.simulation()).index()];
            if slot.is_some() {
                continue;
            }
            let play = |answer| {
                let mut table = table.clone();
                table.answer(answer)?;
                table.reset()?;
                Ok::<_, Error>(table.panel().score)
            };
            let sceptic = match claim {
                Colour::Red => Answer::Doubt,
                Colour::Green => Answer::Believe,
            };
            *slot = Some(Measured {
                draw: hidden_draw(self, table.simulation()),
                claim,
                points: [play(Answer::Believe)?, play(sceptic)?],
            });
            if let [Some(a), Some(b), Some(c), Some(d)] = found {
                return Ok([a, b, c, d]);
            }
        }
        let missing = found.iter().position(Option::is_none).unwrap_or_default();
        let Deal { polar, foil } = Deal::all()[missing];
        Err(Error::NoChance { polar, foil })
    }
}

/// The gain against each column when the first row is played with `chance`.
fn against_columns([first, second]: [[Exact; 2]; 2], chance: Exact) -> [Exact; 2] {
    [0, 1].map(|column| second[column] + chance * (first[column] - second[column]))
}

/// The chance of the first row that guarantees most, and that guarantee. It is the lower of two
/// straight lines, so its peak is at an end or where they cross.
fn best_mix(matrix: [[Exact; 2]; 2]) -> (Exact, Exact) {
    let [[a, b], [c, d]] = matrix;
    let (zero, one) = (Exact::from(0), Exact::from(1));
    let slopes = a - b - c + d;
    let crossing = (slopes != zero).then(|| ((d - c) / slopes).clamp(zero, one));
    [one, crossing.unwrap_or(zero), zero]
        .map(|chance| {
            let [left, right] = against_columns(matrix, chance);
            (chance, left.min(right))
        })
        .into_iter()
        .max_by_key(|&(_, guarantee)| guarantee)
        .expect("there are three candidates")
}

impl Solution {
    /// The machine's mean gain. The rows are to lie and to tell the truth about a green draw; the
    /// columns are to believe and to doubt a red claim.
    pub fn matrix(&self) -> [[Fraction; 2]; 2] {
        self.matrix.map(|row| row.map(Fraction))
    }

    /// The machine's mean gain in a round when both sides play their best.
    pub fn value(&self) -> Fraction {
        Fraction(self.value)
    }

    /// The machine's best chance of lying about a green draw.
    pub fn lie(&self) -> Fraction {
        Fraction(self.lie)
    }

    /// The human's best chance of believing a red claim.
    pub fn believe(&self) -> Fraction {
        Fraction(self.believe)
    }

    /// The chance of lying that the sectors of this machine's disc give.
    pub fn wired_lie(&self) -> Fraction {
        Fraction(self.wired_lie)
    }

    /// This machine's mean gain, with the disc that it has, against one answer to every red claim.
    pub fn wired_gain(&self, answer: Answer) -> Fraction {
        Fraction(against_columns(self.matrix, self.wired_lie)[answer as usize])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_sides_of_every_small_game_agree_on_its_value() {
        for code in 0..625 {
            let [a, b, c, d] = [1, 5, 25, 125].map(|place| Exact::from(code / place % 5 - 2));
            let (_, floor) = best_mix([[a, b], [c, d]]);
            let (_, ceiling) = best_mix([[-a, -c], [-b, -d]]);
            assert_eq!(floor, -ceiling, "{a} {b} / {c} {d}");
        }
    }
}

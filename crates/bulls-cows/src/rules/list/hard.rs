//! Hard mode: what a reply demands of all later guesses.

use super::List;
use crate::rules::words::MAX_LETTERS;
use crate::rules::{Clue, Colour, Error};

/// The demands of one clue. A guess is legal if the hint of each clue allows it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Hint {
    demands: [Demand; 2 * MAX_LETTERS],
    count: u8,
}

/// A guess must have `letter` at least `times` times among `places`.
#[derive(Clone, Copy, Debug, Default)]
struct Demand {
    letter: u16,
    places: (u8, u8),
    times: u8,
}

/// A bit for each letter. Past 32, letters share bits.
pub(super) fn letter_set(letters: impl Iterator<Item = u16>) -> u32 {
    letters.fold(0, |set, letter| set | 1 << (letter % 32))
}

impl Hint {
    /// Those of `guesses` that meet the demands.
    pub fn filter(&self, list: &List, guesses: &[u32]) -> Vec<u32> {
        let demands = self.demands[..self.count.into()].iter();
        let needed = letter_set(demands.map(|demand| demand.letter));
        let mut legal = Vec::new();
        for &guess in guesses {
            // Most guesses lack a letter altogether, which one look shows.
            if list.letter_sets[guess as usize] & needed == needed
                && self.unmet(list.letters(guess)).is_none()
            {
                legal.push(guess);
            }
        }
        legal
    }

    #[inline]
    fn unmet(&self, guess: &[u16]) -> Option<&Demand> {
        self.demands[..self.count.into()].iter().find(|demand| {
            let among = &guess[demand.places.0.into()..demand.places.1.into()];
            among.iter().filter(|&&l| l == demand.letter).count() < demand.times.into()
        })
    }

    fn demand(&mut self, letter: u16, places: (usize, usize), times: usize) {
        self.demands[usize::from(self.count)] = Demand {
            letter,
            places: (places.0 as u8, places.1 as u8),
            times: times as u8,
        };
        self.count += 1;
    }
}

impl List {
    /// What the reply `id` to `guess` demands: nothing, unless the game is in hard mode.
    pub fn hint(&self, guess: u32, id: u32) -> Hint {
        let mut hint = Hint::default();
        let Some(colours) = self.reply(id).colours().filter(|_| self.is_hard()) else {
            return hint;
        };
        let tiles = self.letters(guess).iter().copied().zip(colours);
        // Greens go first, as they rule out the most guesses and are the quickest to test.
        for (place, (letter, colour)) in tiles.clone().enumerate() {
            if colour == Colour::Green {
                hint.demand(letter, (place, place + 1), 1);
            }
        }
        for (letter, _) in tiles.clone().filter(|tile| tile.1 == Colour::Yellow) {
            let shown = |tile: &(u16, Colour)| tile.0 == letter && tile.1 != Colour::Black;
            let times = tiles.clone().filter(shown).count();
            hint.demand(letter, (0, self.length()), times);
        }
        hint
    }

    /// The hints of `clues`, which must be of this game.
    pub fn hints(&self, clues: &[Clue]) -> Vec<Hint> {
        let hint = |clue: &Clue| Some(self.hint(self.index(clue.guess())?, self.id(clue.reply())));
        let clues = clues.iter().filter(|_| self.is_hard());
        clues.filter_map(hint).collect()
    }

    /// The guesses that may follow `clues`, in order.
    pub fn legal_guesses(&self, clues: &[Clue]) -> Vec<u32> {
        let mut guesses: Vec<u32> = (0..self.len() as u32).collect();
        for hint in self.hints(clues) {
            guesses = hint.filter(self, &guesses);
        }
        guesses
    }

    /// Names the first demand of `clues` that `guess` does not meet.
    pub fn check_hints(&self, clues: &[Clue], guess: u32) -> Result<(), Error> {
        let hints = self.hints(clues);
        let mut unmet = hints.iter().filter_map(|h| h.unmet(self.letters(guess)));
        let Some(demand) = unmet.next() else {
            return Ok(());
        };
        let letter = self.symbol(demand.letter);
        let demand = match (demand.places, demand.times) {
            ((from, to), _) if from + 1 == to => format!("{letter:?} at place {to}"),
            (_, 1) => format!("{letter:?}"),
            (_, times) => format!("{letter:?} {times} times"),
        };
        let guess = self.spell(guess);
        Err(Error::HardMode { guess, demand })
    }
}

//! Encodes selectors and steppers so that each of their moves flips one variable, and so that every
//! value of the variables means exactly one position.

use itertools::Itertools;

use super::{Drives, Translator};
use crate::analysis::prove::logic::Lit;
use crate::model::PartId;

impl Translator<'_> {
    /// The positions of a switch, from the one at which it stands onwards.
    fn positions_from_start(&self, switch: PartId) -> Vec<PartId> {
        let mut positions = self.circuit.positions(switch).to_vec();
        let at = positions.iter().position(|&it| self.start.is_on(it));
        positions.rotate_left(at.unwrap_or(0));
        positions
    }

    /// Each position but the first has a variable, and the last one that is set wins. A hand gets
    /// from any position to any other by flips that change nothing, and then one that does.
    pub(super) fn declare_selector(&mut self, selector: PartId, is_held: bool) {
        let positions = self.positions_from_start(selector);
        let mut is_free = Lit::TRUE;
        for &position in positions[1..].iter().rev() {
            let lit = self.add_hand(selector, false, is_held).lit;
            self.out.values[position.index()] = self.aig().and(is_free, lit);
            is_free = self.aig().and(is_free, !lit);
        }
        self.out.values[positions[0].index()] = is_free;
        self.out.selectors.insert(selector, positions);
    }

    /// A Johnson counter of `n` variables counts the `2n` moves of the magnet in one turn of the wiper.
    pub(super) fn declare_stepper(&mut self, stepper: PartId) {
        let positions = self.positions_from_start(stepper);
        let bits = positions.iter().map(|_| self.add_var(stepper, false).lit);
        let bits = bits.collect_vec();
        let (mut turns, mut all_equal) = (vec![Lit::TRUE], Lit::TRUE);
        for (&before, &bit) in bits.iter().tuple_windows() {
            let differs = self.aig().mux(before, !bit, bit);
            turns.push(self.aig().and(all_equal, differs));
            all_equal = self.aig().and(all_equal, !differs);
        }
        turns[0] = all_equal;

        let advances_when = self.circuit.wiring().parts[stepper.index()].advances_when;
        let (mut is_on, mut at) = (self.start.is_on(stepper), 0);
        for (is_set, &turn) in [false, true].into_iter().cartesian_product(&turns) {
            let now = self
                .aig()
                .and(turn, bits[0].is(is_set ^ (turn != turns[0])));
            for part in is_on.then_some(stepper).into_iter().chain([positions[at]]) {
                let so_far = self.out.value(part);
                self.out.values[part.index()] = self.aig().or(so_far, now);
            }
            is_on = !is_on;
            at = (at + usize::from(is_on == advances_when)) % positions.len();
        }
        self.counters
            .insert(stepper, bits.into_iter().zip(turns).collect());
    }

    pub(super) fn move_stepper(&mut self, stepper: PartId, drives: Drives) {
        let (on, starts_on) = (self.out.value(stepper), self.start.is_on(stepper));
        let counter = self.counters.remove(&stepper).unwrap_or_default();
        for (place, &(bit, turn)) in counter.iter().enumerate() {
            self.move_armature(stepper, bit, on, turn, drives);
            let var = self.var_mut(bit);
            let delay = |moves: usize| var.delays[usize::from(starts_on ^ (moves % 2 == 1))];
            var.delays = [delay(place), delay(place + counter.len())];
        }
    }
}

//! Chooses whether a large block is solved piece by piece or whole.
//!
//! Pieces are quicker as long as events change little of the block. Where each event changes much of
//! it, as behind a shared dropping resistor, the whole is quicker, since its solutions are cached.

use crate::solver::DynamicPartition;

/// A block with fewer branches is always solved whole.
pub(super) const FEWEST_BRANCHES: usize = 128;
/// The cost of pieces is judged over this many solutions.
const WINDOW: usize = 16;
const LONGEST_PAUSE: usize = 4_096;

#[derive(Clone, Debug, Default)]
pub(super) struct LargeBlock {
    pub partition: Option<DynamicPartition>,
    /// The solutions in this window so far, and the steps that they took.
    solutions: usize,
    steps: usize,
    /// For how many more solutions the block is solved whole, and for how many it was the last time.
    paused: usize,
    last_pause: usize,
}

impl LargeBlock {
    /// Whether the next solution is to be of the whole.
    pub fn take_paused(&mut self) -> bool {
        let paused = self.paused > 0;
        self.paused -= usize::from(paused);
        paused
    }

    /// Notes the cost of a solution by pieces. The pauses double while that stays high.
    pub fn count(&mut self, steps: usize, branches: usize) {
        self.solutions += 1;
        self.steps += steps.min(branches);
        if self.solutions < WINDOW {
            return;
        }
        if self.steps > WINDOW * branches / 4 {
            self.paused = (2 * self.last_pause).clamp(WINDOW, LONGEST_PAUSE);
            self.partition = None;
        }
        (self.solutions, self.steps, self.last_pause) = (0, 0, self.paused);
    }
}

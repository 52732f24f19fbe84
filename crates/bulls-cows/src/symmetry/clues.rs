//! Symmetries that follow from the clues. Only the first guess of each orbit needs scoring.

use crate::kernel::Entry;
use crate::rules::{Board, Code};

/// Sets of symbols that can be swapped without changing any partition.
///
/// If a guess uses a symbol of such a set and omits a lower one, swapping the two gives an
/// equivalent guess that comes earlier. So the whole family of that guess is skipped.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Symmetry {
    /// The symbols that no clue has tried.
    untried: u64,
    /// The symbols that no candidate has.
    absent: u64,
    /// With repeats: all absent symbols but the lowest, which can stand in for them.
    needless: u64,
}

impl Symmetry {
    /// `tried` holds the symbols of the clues, and `present` those of the candidates.
    #[inline]
    pub fn new(board: &Board, tried: u64, present: u64) -> Self {
        // A zero that may not lead is unlike any other symbol.
        let alike = board.allowed(0, 0);
        let absent = alike & !present;
        let needless = if board.guesses_repeat() {
            absent & absent.wrapping_sub(1)
        } else {
            0
        };
        Self {
            untried: alike & !tried,
            absent,
            needless,
        }
    }

    /// Whether the guesses with this set of symbols must be scored.
    #[inline(always)]
    pub fn keeps(self, symbols: u64) -> bool {
        let uses_lowest = |set: u64| {
            let left_out = set & !symbols;
            symbols & set <= (left_out & left_out.wrapping_neg()).wrapping_sub(1)
        };
        uses_lowest(self.untried) & uses_lowest(self.absent) & (symbols & self.needless == 0)
    }
}

/// The symbols that occur in `entries`.
#[inline]
pub(crate) fn present(entries: &[Entry]) -> u64 {
    let families = entries.chunk_by(|a, b| a.family == b.family);
    families.fold(0, |set, members| set | members[0].code.symbol_set())
}

/// Before the first clue, places can be swapped as well. Guesses with the same pattern of repeats
/// are then equivalent, and this lists the first of each: `0000`, `0001`, `0011`, `0012` and `0123`.
///
/// `None` on a board without a leading zero, where the first place cannot be swapped.
pub(crate) fn openings(board: &Board) -> Option<Vec<Code>> {
    fn extend(board: &Board, start: &mut Vec<u8>, longest: usize, found: &mut Vec<Code>) {
        let (filled, symbol) = (start.len(), start.last().map_or(0, |last| last + 1));
        if filled == board.length() {
            found.push(Code::from_symbols(start));
        } else if usize::from(symbol) < board.symbols() {
            for run in 1..=longest.min(board.length() - filled) {
                start.resize(filled + run, symbol);
                extend(board, start, run, found);
                start.truncate(filled);
            }
        }
    }
    let mut found = Vec::new();
    let longest = if board.guesses_repeat() {
        board.length()
    } else {
        1
    };
    extend(board, &mut Vec::new(), longest, &mut found);
    board.leading_zero().then_some(found)
}

//! Symmetries that follow from the clues. Only the first guess of each orbit needs scoring.

use crate::kernel::{Entry, ones, sort_by_number};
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

    /// [`keeps`](Self::keeps) in another form. A guess that holds the first symbol of a pair is
    /// kept only if there is a second, and it holds that too.
    #[inline(always)]
    pub fn conditions(self) -> impl Iterator<Item = (u8, Option<u8>)> {
        let but_lowest = |set: u64| set & set.wrapping_sub(1);
        // If one untried symbol is absent, all are.
        let untried = self.untried & !self.absent;
        ones(but_lowest(untried) | but_lowest(self.absent)).map(move |symbol| {
            let bit = 1u64 << symbol;
            let alike = if untried & bit != 0 {
                untried
            } else {
                self.absent
            };
            let lower = (alike & (bit - 1)).ilog2() as u8;
            (symbol, (self.needless & bit == 0).then_some(lower))
        })
    }
}

/// A new name for each symbol. Boards with more symbols have short codes, and little to gain.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Renaming([u8; 16]);

impl Renaming {
    pub const IDENTITY: Self = Self([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]);

    /// How often each symbol occurs in the renamed `code`, in four bits each.
    #[inline]
    pub fn bag(&self, code: Code) -> u64 {
        let names = code
            .symbols()
            .map(|symbol| self.0[usize::from(symbol) % 16]);
        names.map(|name| 1 << (4 * name)).sum()
    }
}

/// Ways to rename the symbols that, with some exchange of places, leave each of `guesses` as it is.
/// They map the candidates to themselves, and so each family of guesses to an equivalent one.
///
/// The identity is left out. The search gives up after `steps`, with those that it has found.
pub(crate) fn renamings(board: &Board, guesses: &[Code], mut steps: usize) -> Vec<Renaming> {
    /// `names` is fixed for the symbols in `named`, and `free` holds the places not yet moved to.
    fn extend(
        guesses: &[Code],
        (place, free): (usize, u64),
        (names, named, taken): (Renaming, u64, u64),
        steps: &mut usize,
        found: &mut Vec<Renaming>,
    ) {
        if free == 0 && names != Renaming::IDENTITY {
            found.push(names);
        }
        for target in ones(free) {
            let Some(left) = steps.checked_sub(1) else {
                return;
            };
            *steps = left;
            let (mut names, mut named, mut taken) = (names, named, taken);
            let fits = guesses.iter().all(|guess| {
                let (old, new) = (guess.symbol(place), guess.symbol(target.into()));
                if named & 1 << old == 0 && taken & 1 << new == 0 {
                    names.0[usize::from(old)] = new;
                    (named, taken) = (named | 1 << old, taken | 1 << new);
                }
                named & 1 << old != 0 && names.0[usize::from(old)] == new
            });
            if fits {
                let next = (place + 1, free ^ 1 << target);
                extend(guesses, next, (names, named, taken), steps, found);
            }
        }
    }
    let mut found = Vec::new();
    if board.leading_zero() && board.symbols() <= 16 && !guesses.is_empty() {
        let places = (0, (1 << board.length()) - 1);
        extend(
            guesses,
            places,
            (Renaming::IDENTITY, 0, 0),
            &mut steps,
            &mut found,
        );
    }
    if board.guesses_repeat() {
        // Exchanging two places that hold the same symbols renames nothing.
        sort_by_number(&mut found, |names| {
            (names.0.iter()).fold(0, |key, &name| key << 4 | u64::from(name))
        });
        found.dedup();
    }
    found
}

/// The symbols that occur in `entries`.
#[inline]
pub(crate) fn present(entries: &[Entry]) -> u64 {
    let families = entries.chunk_by(|a, b| a.family == b.family);
    families.fold(0, |set, members| set | members[0].code.symbol_set())
}

/// The symbols whose places differ among `entries`. Any other adds the same to every reply, so for a
/// guess that cannot win it is as good as absent.
#[inline]
pub(crate) fn varying(entries: &[Entry]) -> u64 {
    let (first, mut set) = (entries[0].code, 0);
    for place in 0..first.length() {
        let here = entries.iter().map(|entry| 1u64 << entry.code.symbol(place));
        let here = here.fold(0, |set, symbol| set | symbol);
        set |= here * u64::from(!here.is_power_of_two());
    }
    set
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

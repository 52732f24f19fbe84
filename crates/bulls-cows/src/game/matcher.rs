//! A depth-first walk over a board's codes that matches up to 64 clues at once, bit-parallel.
//!
//! A clue needs some bulls and some shared symbols. For each of the two, word `j` holds the
//! clues that still need exactly `j`. A symbol moves the clues that it hits down one word; a clue
//! that falls below word 0, or needs more than the places left, is broken. With `0123=1,0` and the
//! prefix `0`, the clue lies in word 0 of both, so a `1`, `2` or `3` anywhere later breaks it, and
//! all codes with that prefix can be skipped.
//!
//! The secrets of a list are matched one by one instead, once, and each walk goes over the results.

use crate::kernel::ones;
use crate::rules::{Board, Clue, Code, List};

/// A set of clues, one bit for each.
pub(super) type Set = u64;

type Needs = [Set; Board::MAX_LENGTH + 1];

pub(super) struct ClueMatcher<'b> {
    board: &'b Board,
    all: Set,
    /// For each secret of a list: the clues that it breaks.
    listed: Vec<Set>,
    bulls: Needs,
    shared: Needs,
    /// By place and symbol: the clues whose guess has it there.
    placed: [[Set; Board::MAX_SYMBOLS]; Board::MAX_LENGTH],
    /// By `k` and symbol: the clues whose guess holds it more than `k` times.
    held: [[Set; Board::MAX_SYMBOLS]; Board::MAX_LENGTH],
}

/// Prunes a walk, and receives its codes.
pub(super) trait Visitor {
    /// Whether to go on with a prefix, or a whole code, that breaks these clues.
    fn admits(&mut self, broken: Set) -> bool;

    /// Takes a code that was admitted, with exactly the clues that it breaks.
    fn take(&mut self, code: Code, broken: Set);
}

struct Prefix {
    symbols: [u8; Board::MAX_LENGTH],
    times: [u8; Board::MAX_SYMBOLS],
}

impl<'b> ClueMatcher<'b> {
    /// Takes at most 64 clues, whose guesses keep the board's rules.
    pub fn new(board: &'b Board, clues: &[Clue]) -> Self {
        let blank = [[0; Board::MAX_SYMBOLS]; Board::MAX_LENGTH];
        let mut matcher = Self {
            board,
            all: 0,
            listed: board.list().map_or(Vec::new(), |list| broken(list, clues)),
            bulls: Needs::default(),
            shared: Needs::default(),
            placed: blank,
            held: blank,
        };
        for (index, clue) in clues.iter().enumerate() {
            let (bit, reply) = (1 << index, clue.reply());
            matcher.all |= bit;
            // A reply from a longer board lies in no word, so every code breaks it.
            if board.list().is_some() || reply.bulls() + reply.cows() > board.length() {
                continue;
            }
            matcher.bulls[reply.bulls()] |= bit;
            matcher.shared[reply.bulls() + reply.cows()] |= bit;
            let mut times = [0; Board::MAX_SYMBOLS];
            for (place, symbol) in clue.guess().symbols().map(usize::from).enumerate() {
                matcher.placed[place][symbol] |= bit;
                matcher.held[times[symbol]][symbol] |= bit;
                times[symbol] += 1;
            }
        }
        matcher
    }

    /// Every clue.
    pub fn all(&self) -> Set {
        self.all
    }

    /// Visits the codes that `visitor` admits, in order.
    pub fn walk(&self, visitor: &mut impl Visitor) {
        if self.board.list().is_some() {
            for (code, &broken) in self.board.codes().zip(&self.listed) {
                if visitor.admits(broken) {
                    visitor.take(code, broken);
                }
            }
            return;
        }
        let mut prefix = Prefix {
            symbols: [0; Board::MAX_LENGTH],
            times: [0; Board::MAX_SYMBOLS],
        };
        self.extend(&mut prefix, 0, 0, (&self.bulls, &self.shared), visitor);
    }

    fn extend(
        &self,
        prefix: &mut Prefix,
        place: usize,
        used: u64,
        needs: (&Needs, &Needs),
        visitor: &mut impl Visitor,
    ) {
        let left = self.board.length() - place - 1;
        let (mut bulls, mut shared) = (Needs::default(), Needs::default());
        for symbol in members(self.board.allowed(place, used)) {
            let times = usize::from(prefix.times[symbol]);
            let alive = advance(needs.0, self.placed[place][symbol], &mut bulls[..=left])
                & advance(needs.1, self.held[times][symbol], &mut shared[..=left]);
            let broken = self.all & !alive;
            if !visitor.admits(broken) {
                continue;
            }
            prefix.symbols[place] = symbol as u8;
            if left == 0 {
                visitor.take(Code::from_symbols(&prefix.symbols[..=place]), broken);
            } else {
                prefix.times[symbol] += 1;
                let used = used | 1 << symbol;
                self.extend(prefix, place + 1, used, (&bulls, &shared), visitor);
                prefix.times[symbol] -= 1;
            }
        }
    }
}

fn broken(list: &List, clues: &[Clue]) -> Vec<Set> {
    let mut sets = vec![0; list.secrets().len()];
    for (index, clue) in clues.iter().enumerate() {
        let guess = list.index(clue.guess()).expect("it keeps the rules");
        let id = list.exact_id(clue.reply());
        for (set, reply) in sets.iter_mut().zip(list.scores(list.secrets(), guess)) {
            *set |= Set::from(Some(reply) != id) << index;
        }
    }
    sets
}

/// Moves the clues in `hit` down one word, and gives those that `after` still holds.
#[inline]
fn advance(before: &Needs, hit: Set, after: &mut [Set]) -> Set {
    let mut alive = 0;
    for (word, pair) in after.iter_mut().zip(before.windows(2)) {
        *word = pair[0] & !hit | pair[1] & hit;
        alive |= *word;
    }
    alive
}

/// The indices of the bits of `set`, from the lowest.
pub(super) fn members(set: u64) -> impl Iterator<Item = usize> {
    ones(set).map(usize::from)
}

//! Counts through the codes of a board.

use super::{Board, Code, MAX_LENGTH};

/// An odometer over a board's codes.
#[derive(Clone)]
pub(super) struct Codes {
    board: Board,
    next: Code,
    left: usize,
    /// The symbols before each place.
    used: [u64; MAX_LENGTH + 1],
}

impl Codes {
    pub fn new(board: &Board) -> Self {
        let mut codes = Self {
            board: board.clone(),
            next: Code::from_symbols(&[0; MAX_LENGTH][..board.length]),
            left: board.code_count(),
            used: [0; MAX_LENGTH + 1],
        };
        codes.restart(0, board.allowed(0, 0));
        codes
    }

    /// Puts the least of `options` at `from`, and the least that can follow after it.
    #[inline]
    fn restart(&mut self, from: usize, mut options: u64) {
        for place in from..self.board.length {
            let symbol = options.trailing_zeros();
            self.next = self.next.with(place, symbol as u8);
            self.used[place + 1] = self.used[place] | 1 << symbol;
            options = self.board.allowed(place + 1, self.used[place + 1]);
        }
    }
}

impl Iterator for Codes {
    type Item = Code;

    #[inline]
    fn next(&mut self) -> Option<Code> {
        self.left = self.left.checked_sub(1)?;
        let code = self.next;
        for place in (0..self.board.length).rev() {
            let later = self.board.allowed(place, self.used[place]) & !1 << code.symbol(place);
            if later != 0 {
                self.restart(place, later);
                break;
            }
        }
        Some(code)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.left, Some(self.left))
    }
}

impl ExactSizeIterator for Codes {}

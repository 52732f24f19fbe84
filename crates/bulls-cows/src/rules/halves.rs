//! Scores one guess against every code of a board, by meeting in the middle.
//!
//! A code is a *head* and a *tail*. What a tail adds to the reply, and whether it may follow at all,
//! depends only on the head's [`State`]. So the tails are walked once for each state, not once for
//! each head: for ten different digits, about 200,000 steps in place of ten million.

use hashbrown::HashMap;

use super::{Board, Code, MAX_LENGTH, Reply};

/// All that the later places need to know of the earlier ones.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct State {
    /// The symbols that may not come again, a bit each.
    used: u64,
    /// The places of the guess that have been matched, as a bull or a cow, a bit each.
    matched: u16,
    shared: u8,
    bulls: u8,
}

impl State {
    fn reply(self) -> Reply {
        Reply::new(self.bulls, self.shared - self.bulls)
    }
}

pub(super) struct Halves<'a> {
    board: &'a Board,
    guess: Code,
    /// For each symbol, the places where the guess has it.
    places: [u16; 64],
    /// The first place of a tail.
    middle: usize,
    /// The code that has the first symbol everywhere.
    blank: Code,
}

impl<'a> Halves<'a> {
    pub fn new(board: &'a Board, guess: Code) -> Self {
        let mut places = [0; 64];
        for (place, symbol) in guess.symbols().enumerate() {
            places[usize::from(symbol)] |= 1 << place;
        }
        Self {
            board,
            guess,
            places,
            middle: board.length() / 2,
            blank: Code::from_symbols(&[0; MAX_LENGTH][..board.length()]),
        }
    }

    /// Counts the codes into `sizes`, by [`Reply::index`].
    pub fn count(&self, sizes: &mut [u32]) {
        let mut heads = HashMap::new();
        self.heads(&mut |_, state| *heads.entry(state).or_insert(0) += 1);
        for (state, count) in heads {
            self.tails(state, &mut |_, end| sizes[end.reply().index()] += count);
        }
    }

    /// The codes that give `reply`, in order.
    pub fn fitting(&self, reply: Reply) -> Vec<Code> {
        let (mut known, mut tails, mut heads) = (HashMap::new(), Vec::new(), Vec::new());
        self.heads(&mut |head, state| {
            let fitting = known.entry(state).or_insert_with(|| {
                let start = tails.len();
                if usize::from(state.bulls) <= reply.bulls() {
                    self.tails(state, &mut |tail, end| {
                        tails.extend((end.reply() == reply).then_some(tail));
                    });
                }
                start..tails.len()
            });
            heads.push((head, fitting.clone()));
        });
        let mut codes = Vec::with_capacity(heads.iter().map(|(_, range)| range.len()).sum());
        for (head, range) in heads {
            codes.extend(tails[range].iter().map(|&tail| head.overlaid(tail)));
        }
        codes
    }

    fn heads(&self, visit: &mut impl FnMut(Code, State)) {
        match self.middle {
            0 => visit(self.blank, State::default()),
            end => self.walk(0, end, self.blank, State::default(), visit),
        }
    }

    fn tails(&self, head: State, visit: &mut impl FnMut(Code, State)) {
        self.walk(self.middle, self.board.length(), self.blank, head, visit);
    }

    /// Visits, in order, every way to fill the places from `place` up to `end`.
    fn walk(
        &self,
        place: usize,
        end: usize,
        code: Code,
        state: State,
        visit: &mut impl FnMut(Code, State),
    ) {
        let mut symbols = self.board.allowed(place, state.used);
        while symbols != 0 {
            let symbol = symbols.trailing_zeros() as u8;
            symbols &= symbols - 1;
            let open = self.places[usize::from(symbol) % 64] & !state.matched;
            let next = State {
                used: state.used | u64::from(!self.board.repeats()) << symbol,
                matched: state.matched | open & open.wrapping_neg(),
                shared: state.shared + u8::from(open != 0),
                bulls: state.bulls + u8::from(symbol == self.guess.symbol(place)),
            };
            match place + 1 == end {
                true => visit(code.with(place, symbol), next),
                false => self.walk(place + 1, end, code.with(place, symbol), next, visit),
            }
        }
    }
}

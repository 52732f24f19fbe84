//! Codes and clues, and the plain scorer that defines them.

use std::fmt;

use super::reply::colour_places;
use super::{Board, Replies, Reply};

pub(crate) const MAX_LENGTH: usize = Board::MAX_LENGTH;
pub(crate) const MAX_SYMBOLS: usize = Board::MAX_SYMBOLS;

/// A secret or a guess: a row of symbols, each known by its index in the board's alphabet.
///
/// Codes come from a [`Board`], which also [spells](Board::spell) them. They are ordered as in a
/// dictionary, by the order of the alphabet.
///
/// A code is eight bytes, which not every word fits. In a list with more than 10 letters to a word,
/// more than 63 different letters, or a letter of several characters, a code is only a handle: see
/// [`has_symbols`](Self::has_symbols). [`Board::score`], [`Board::admits`] and
/// [`Board::symbols_of`] serve every game.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
// Six bits a place, from the top down, and the length in the low four bits. A handle has 63 in its
// first place, then a stamp of its list, and its index there in the 24 bits above the length.
#[doc(alias = "codeword")]
pub struct Code(u64);

impl Code {
    /// The largest alphabet whose symbols a code can hold.
    pub(super) const MAX_PACKED_SYMBOLS: usize = 63;

    /// The handle of a word. `stamp` tells the handles of different lists apart.
    pub(super) fn numbered(index: usize, length: usize, stamp: u64) -> Self {
        Self(63 << 58 | stamp << 28 | (index as u64) << 4 | length as u64)
    }

    /// The index that a handle holds.
    #[inline]
    pub(super) fn number(self) -> Option<usize> {
        (!self.has_symbols()).then_some(self.0 as usize >> 4 & 0xff_ffff)
    }

    /// Whether the code holds its symbols. It does, unless it is a handle of a long or rich word.
    #[inline]
    pub fn has_symbols(self) -> bool {
        self.0 >> 58 != 63
    }

    /// Takes at most [`MAX_LENGTH`] symbols, each below [`Board::MAX_SYMBOLS`].
    #[inline]
    pub(crate) fn from_symbols(symbols: &[u8]) -> Self {
        Self::collect(symbols.iter().copied())
    }

    /// As [`from_symbols`](Self::from_symbols).
    #[inline]
    pub(crate) fn collect(symbols: impl ExactSizeIterator<Item = u8>) -> Self {
        let length = symbols.len() as u64;
        let packed = symbols.fold(0, |packed, symbol| packed << 6 | u64::from(symbol));
        Self(packed << (64 - 6 * length) | length)
    }

    /// The places where two codes of one length agree, without a loop.
    #[inline(always)]
    pub(crate) fn bulls(self, other: Self) -> u8 {
        const LOWEST: u64 = 0x0410_4104_1041_0410;
        // Adding 31 to the low five bits of a place carries into its sixth unless they are zero.
        let differ = self.0 ^ other.0;
        let missed = (((differ & (31 * LOWEST)) + 31 * LOWEST) | differ) & (32 * LOWEST);
        self.length() as u8 - missed.count_ones() as u8
    }

    /// This code with `symbol` at `place`.
    #[inline]
    pub(crate) fn with(self, place: usize, symbol: u8) -> Self {
        let shift = 58 - 6 * place;
        Self(self.0 & !(63 << shift) | u64::from(symbol) << shift)
    }

    /// The symbols at `place` and the next, as the digits of a number in base 64. Past the end of
    /// the code, they are 0.
    #[inline]
    pub(super) fn pair(self, place: usize) -> usize {
        (self.0 >> (52 - 6 * place)) as usize % 4096
    }

    /// The symbols of both codes, of which one has the first symbol at each place.
    #[inline]
    pub(super) fn overlaid(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// The symbol at `place`, counted from 0.
    #[inline]
    pub(crate) fn symbol(self, place: usize) -> u8 {
        (self.0 >> (58 - 6 * place)) as u8 & 63
    }

    /// One bit for each symbol that occurs.
    #[inline]
    pub(crate) fn symbol_set(self) -> u64 {
        (0..self.length()).fold(0, |set, place| set | 1 << self.symbol(place))
    }

    /// The number of places.
    #[inline]
    pub fn length(self) -> usize {
        (self.0 & 15) as usize
    }

    /// The symbols from left to right, as indices into the alphabet.
    ///
    /// # Panics
    ///
    /// Unless the code [`has_symbols`](Self::has_symbols). [`Board::symbols_of`] never does.
    #[inline]
    pub fn symbols(self) -> impl ExactSizeIterator<Item = u8> + DoubleEndedIterator + Clone {
        assert!(
            self.has_symbols(),
            "only its board knows the letters of this word"
        );
        (0..self.length()).map(move |place| self.symbol(place))
    }

    /// The bulls and cows of this secret and `guess`. The two may be swapped. For the reply by a
    /// board's own rule, whichever that is, ask [`Board::score`].
    ///
    /// Both should be codes of one board. If their lengths differ, the reply means nothing.
    ///
    /// # Panics
    ///
    /// As [`symbols`](Self::symbols).
    #[inline]
    pub fn score(self, guess: Code) -> Reply {
        let mut unmatched = [0u8; 64];
        let (mut bulls, mut shared) = (0, 0);
        for (own, guessed) in self.symbols().zip(guess.symbols()) {
            unmatched[usize::from(own)] += 1;
            bulls += u8::from(own == guessed);
        }
        for guessed in guess.symbols() {
            let left = &mut unmatched[usize::from(guessed)];
            let found = u8::from(*left > 0);
            *left -= found;
            shared += found;
        }
        Reply::new(bulls, shared - bulls)
    }
}

impl fmt::Debug for Code {
    /// Shows the indices of the symbols as `0-9A-Z`, whatever the alphabet, and a handle as `#7`.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(index) = self.number() {
            return write!(f, "Code(#{index})");
        }
        let digit = |symbol: u8| char::from_digit(symbol.into(), 36).unwrap_or('?');
        let text: String = self.symbols().map(digit).collect();
        write!(f, "Code({})", text.to_ascii_uppercase())
    }
}

/// A guess with the reply that it got.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[doc(alias = "constraint")]
pub struct Clue {
    guess: Code,
    reply: Reply,
}

impl Clue {
    /// Pairs a guess with its reply.
    pub fn new(guess: Code, reply: Reply) -> Self {
        Self { guess, reply }
    }

    /// The guess.
    pub fn guess(self) -> Code {
        self.guess
    }

    /// The reply.
    pub fn reply(self) -> Reply {
        self.reply
    }

    /// Whether `secret` would have given this reply.
    ///
    /// # Panics
    ///
    /// If only the board can tell: under a custom rule, and unless both codes
    /// [hold their symbols](Code::has_symbols). [`Board::admits`] never does.
    #[inline]
    pub fn admits(self, secret: Code) -> bool {
        match self.reply.kind() {
            Replies::Counts => secret.score(self.guess) == self.reply,
            Replies::Places => self.admits_by_places(secret),
            Replies::Custom => panic!("only the board knows its custom rule: ask Board::admits"),
        }
    }

    fn admits_by_places(self, secret: Code) -> bool {
        let letters = |code: Code| Vec::from_iter(code.symbols().map(u16::from));
        let colours = colour_places(&letters(secret), &letters(self.guess));
        Reply::of_colours(colours.into_iter().take(self.guess.length())) == self.reply
    }

    /// Whether the guess was the secret.
    pub fn is_win(self) -> bool {
        self.reply.wins(self.guess.length())
    }
}

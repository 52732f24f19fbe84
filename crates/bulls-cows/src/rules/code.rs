//! Codes, replies and clues, and the plain scorer that defines them.

use std::fmt;

use super::Board;

pub(crate) const MAX_LENGTH: usize = Board::MAX_LENGTH;
pub(crate) const MAX_SYMBOLS: usize = Board::MAX_SYMBOLS;

/// A secret or a guess: a row of symbols, each known by its index in the board's alphabet.
///
/// Codes come from a [`Board`], which also [spells](Board::spell) them. They are ordered as in a
/// dictionary, by the order of the alphabet.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
// Six bits a place, from the top down, and the length in the low four bits.
#[doc(alias = "codeword")]
pub struct Code(u64);

impl Code {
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

    /// The symbol at `place`, counted from 0.
    #[inline]
    pub(crate) fn symbol(self, place: usize) -> u8 {
        (self.0 >> (58 - 6 * place)) as u8 & 63
    }

    /// One bit for each symbol that occurs.
    #[inline]
    pub(crate) fn symbol_set(self) -> u64 {
        self.symbols().fold(0, |set, symbol| set | 1 << symbol)
    }

    /// The number of places.
    #[inline]
    pub fn length(self) -> usize {
        (self.0 & 15) as usize
    }

    /// The symbols from left to right, as indices into the alphabet.
    #[inline]
    pub fn symbols(self) -> impl ExactSizeIterator<Item = u8> + DoubleEndedIterator + Clone {
        (0..self.length()).map(move |place| self.symbol(place))
    }

    /// The reply that this secret gives to `guess`. The two may be swapped.
    ///
    /// Both should be codes of one board. If their lengths differ, the reply means nothing.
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
    /// Shows the indices of the symbols as `0-9A-Z`, whatever the alphabet.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digit = |symbol: u8| char::from_digit(symbol.into(), 36).unwrap_or('?');
        let text: String = self.symbols().map(digit).collect();
        write!(f, "Code({})", text.to_ascii_uppercase())
    }
}

/// The answer to a guess. It is shown as `bulls,cows`, and ordered by bulls and then by cows.
///
/// Replies come from [`Code::score`], [`Board::reply`] and [`Board::parse_reply`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[doc(alias("feedback", "response"))]
pub struct Reply {
    bulls: u8,
    cows: u8,
}

impl Reply {
    /// How many values [`index`](Self::index) takes.
    pub(crate) const COUNT: usize = Self::count(MAX_LENGTH);

    /// How many values [`index`](Self::index) takes on a board of this length.
    pub(crate) const fn count(length: usize) -> usize {
        (length + 1) * (length + 2) / 2
    }

    #[inline]
    pub(crate) const fn new(bulls: u8, cows: u8) -> Self {
        Self { bulls, cows }
    }

    /// A dense number, by shared symbols and then by bulls. A board's winning reply is its last.
    #[inline]
    pub(crate) const fn index(self) -> usize {
        let shared = (self.bulls + self.cows) as usize;
        shared * (shared + 1) / 2 + self.bulls as usize
    }

    /// A number that orders replies as [`Ord`] does.
    pub(crate) fn ordinal(self) -> u64 {
        u64::from(self.bulls) << 8 | u64::from(self.cows)
    }

    /// All pairs whose sum is at most `length`, in order, whether or not a board can give them.
    pub(crate) fn up_to(length: usize) -> impl Iterator<Item = Self> + Clone {
        std::iter::successors(Some(Self::new(0, 0)), move |reply| {
            if reply.bulls() + reply.cows() < length {
                Some(Self::new(reply.bulls, reply.cows + 1))
            } else {
                (reply.bulls() < length).then(|| Self::new(reply.bulls + 1, 0))
            }
        })
    }

    /// The number of places where the guess agrees with the secret.
    #[inline]
    pub fn bulls(self) -> usize {
        self.bulls.into()
    }

    /// The number of symbols that the two share, counted with multiplicity, less the bulls.
    #[inline]
    pub fn cows(self) -> usize {
        self.cows.into()
    }
}

impl fmt::Display for Reply {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{},{}", self.bulls, self.cows))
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
    #[inline]
    pub fn admits(self, secret: Code) -> bool {
        secret.score(self.guess) == self.reply
    }

    /// Whether the guess was the secret.
    pub fn is_win(self) -> bool {
        self.reply.bulls() == self.guess.length()
    }
}

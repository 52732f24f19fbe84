//! The rules of a game, and the codes and replies that they allow.

use std::fmt;
use std::sync::Arc;

use unicode_segmentation::UnicodeSegmentation;

use super::notation::{excerpt, is_presentation_selector};
use super::{Code, Error, MAX_LENGTH, Reply};

const DIGITS: &str = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";

/// The rules of a game. They apply to both secrets and guesses. Cloning is cheap.
///
/// The order of the alphabet is the order of the codes, and its first symbol is the "zero" of
/// [`leading_zero`](BoardBuilder::leading_zero).
///
/// ```
/// let board = bulls_cows::Board::builder().length(5).alphabet("RGBYOP").repeats(true).build()?;
/// assert_eq!(board.code_count(), 7776);
/// let reply = board.parse_code("RRGBY")?.score(board.parse_code("rgrpp")?);
/// assert_eq!((reply.bulls(), reply.cows()), (1, 2));
/// # Ok::<(), bulls_cows::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[doc(alias = "rules")]
pub struct Board {
    length: usize,
    alphabet: Arc<[char]>,
    repeats: bool,
    leading_zero: bool,
}

/// The options of a [`Board`]. It starts as the classic game: four different digits.
#[derive(Clone, Debug)]
#[must_use]
pub struct BoardBuilder {
    length: usize,
    symbols: Option<usize>,
    alphabet: Option<String>,
    repeats: bool,
    leading_zero: bool,
}

impl Default for BoardBuilder {
    fn default() -> Self {
        Board::builder()
    }
}

impl BoardBuilder {
    /// The number of places in a code: 4 by default.
    pub fn length(mut self, length: usize) -> Self {
        self.length = length;
        self
    }

    /// The number of symbols, taken from `0-9A-Z`: by default 10, or as many as the alphabet has.
    pub fn symbols(mut self, symbols: usize) -> Self {
        self.symbols = Some(symbols);
        self
    }

    /// The symbols, one character each, in their order. White space, control characters, `=` and
    /// `,` cannot be symbols.
    ///
    /// The invisible selector in an emoji such as ❤️ is dropped. Any other symbol that is made of
    /// several characters, such as a flag, is refused. To take each `char` as a symbol all the
    /// same, give their number as [`symbols`](Self::symbols).
    pub fn alphabet(mut self, alphabet: &str) -> Self {
        self.alphabet = Some(alphabet.to_owned());
        self
    }

    /// Whether a code may hold a symbol more than once: no by default.
    pub fn repeats(mut self, repeats: bool) -> Self {
        self.repeats = repeats;
        self
    }

    /// Whether a code may start with the alphabet's first symbol: yes by default.
    pub fn leading_zero(mut self, leading_zero: bool) -> Self {
        self.leading_zero = leading_zero;
        self
    }

    /// The characters of the given alphabet that are symbols.
    fn letters(&self, text: &str) -> Result<Vec<char>, Error> {
        if self.symbols == Some(text.chars().count()) {
            return Ok(text.chars().collect());
        }
        let text = text.replace(is_presentation_selector, "");
        // A line end is one cluster too, but is refused later, as white space.
        let is_compound = |cluster: &&str| cluster.trim().chars().count() > 1;
        match text.graphemes(true).find(is_compound) {
            Some(cluster) => Err(Error::CompoundSymbol {
                symbol: excerpt(cluster),
                characters: cluster.chars().count(),
            }),
            None => Ok(text.chars().collect()),
        }
    }

    /// Checks the rules. This takes no time, however large the board.
    ///
    /// # Errors
    ///
    /// If the alphabet is faulty, if the rules allow no code, or if the board is past
    /// [`Board::MAX_LENGTH`], [`Board::MAX_SYMBOLS`] or [`Board::MAX_CODES`].
    pub fn build(self) -> Result<Board, Error> {
        let (length, repeats, leading_zero) = (self.length, self.repeats, self.leading_zero);
        let given = self.alphabet.as_deref().map(|text| self.letters(text));
        let given = given.transpose()?;
        let letters = given.as_ref().map(Vec::len);
        if let (Some(letters), Some(symbols)) = (letters, self.symbols)
            && letters != symbols
        {
            return Err(Error::AlphabetSize { letters, symbols });
        }
        let symbols = letters.or(self.symbols).unwrap_or(10);
        if length == 0 {
            return Err(Error::ZeroLength);
        }
        if length > Board::MAX_LENGTH {
            return Err(Error::TooLong { length });
        }
        if symbols > Board::MAX_SYMBOLS {
            return Err(Error::TooManySymbols { symbols });
        }
        let alphabet = given.unwrap_or_else(|| DIGITS.chars().take(symbols).collect());
        for (index, &symbol) in alphabet.iter().enumerate() {
            if symbol.is_whitespace() || symbol.is_control() || "=,\u{feff}".contains(symbol) {
                return Err(Error::ReservedSymbol { symbol });
            }
            if alphabet[..index].contains(&symbol) {
                return Err(Error::DuplicateInAlphabet { symbol });
            }
        }
        let needed = if repeats { 1 } else { length }.max(if leading_zero { 1 } else { 2 });
        if symbols < needed {
            return Err(Error::TooFewSymbols {
                length,
                symbols,
                needed,
            });
        }
        let board = Board {
            length,
            alphabet: alphabet.into(),
            repeats,
            leading_zero,
        };
        let codes = (0..length)
            .map(|place| board.choices(place) as u64)
            .product();
        if codes > Board::MAX_CODES as u64 {
            return Err(Error::TooManyCodes { codes });
        }
        Ok(board)
    }
}

impl Board {
    /// The greatest length of a code.
    pub const MAX_LENGTH: usize = 10;
    /// The greatest size of an alphabet.
    pub const MAX_SYMBOLS: usize = 36;
    /// The greatest number of codes: enough for 8 × 8 with repeats and 10 × 10 without.
    pub const MAX_CODES: usize = 1 << 24;

    /// Starts a board of your own.
    pub fn builder() -> BoardBuilder {
        BoardBuilder {
            length: 4,
            symbols: None,
            alphabet: None,
            repeats: false,
            leading_zero: true,
        }
    }

    /// Bulls and Cows: four different digits, 5040 codes.
    pub fn bulls() -> Self {
        Self::classic(10, false)
    }

    /// Mastermind: four of the symbols `0` to `5`, with repeats, 1296 codes.
    ///
    /// For pegs called `1` to `6`, or by their colours, build it with an
    /// [`alphabet`](BoardBuilder::alphabet).
    pub fn mastermind() -> Self {
        Self::classic(6, true)
    }

    fn classic(symbols: usize, repeats: bool) -> Self {
        Self {
            length: 4,
            alphabet: DIGITS.chars().take(symbols).collect(),
            repeats,
            leading_zero: true,
        }
    }

    /// The number of places in a code.
    #[inline]
    pub fn length(&self) -> usize {
        self.length
    }

    /// The number of symbols.
    #[inline]
    pub fn symbols(&self) -> usize {
        self.alphabet.len()
    }

    /// The symbols in their order.
    pub fn alphabet(&self) -> &[char] {
        &self.alphabet
    }

    /// Whether a code may hold a symbol more than once.
    #[inline]
    pub fn repeats(&self) -> bool {
        self.repeats
    }

    /// Whether a code may start with the alphabet's first symbol.
    #[inline]
    pub fn leading_zero(&self) -> bool {
        self.leading_zero
    }

    /// How many symbols can stand at `place`, once those before it are fixed.
    fn choices(&self, place: usize) -> usize {
        match place {
            0 => self.symbols() - usize::from(!self.leading_zero),
            _ if self.repeats => self.symbols(),
            _ => self.symbols() - place,
        }
    }

    /// The symbols that can stand at `place` after the symbols in `used`, one bit each.
    #[inline]
    pub(crate) fn allowed(&self, place: usize, used: u64) -> u64 {
        let all = (1u64 << self.symbols()) - 1;
        match place {
            0 => all & !u64::from(!self.leading_zero),
            _ if self.repeats => all,
            _ => all & !used,
        }
    }

    /// The number of codes.
    pub fn code_count(&self) -> usize {
        (0..self.length).map(|place| self.choices(place)).product()
    }

    /// All codes, in order.
    pub fn codes(&self) -> impl ExactSizeIterator<Item = Code> + Clone + use<> {
        Codes::new(self)
    }

    /// The code that has `index` codes before it, or `None` past the last code.
    pub fn code_at(&self, index: usize) -> Option<Code> {
        let mut digits = [0; MAX_LENGTH];
        let mut rest = index;
        for place in (0..self.length).rev() {
            digits[place] = (rest % self.choices(place)) as u8;
            rest /= self.choices(place);
        }
        let mut used = 0;
        for (place, digit) in digits[..self.length].iter_mut().enumerate() {
            let left = (0..*digit).fold(self.allowed(place, used), |set, _| set & (set - 1));
            *digit = left.trailing_zeros() as u8;
            used |= 1 << *digit;
        }
        (rest == 0).then(|| Code::from_symbols(&digits[..self.length]))
    }

    /// How many codes come before `code`, if it keeps this board's rules.
    pub fn index_of(&self, code: Code) -> Option<usize> {
        if code.length() != self.length {
            return None;
        }
        let (mut index, mut used) = (0, 0);
        for (place, symbol) in code.symbols().enumerate() {
            let (allowed, bit) = (self.allowed(place, used), 1 << symbol);
            if allowed & bit == 0 {
                return None;
            }
            index = index * self.choices(place) + (allowed & (bit - 1)).count_ones() as usize;
            used |= bit;
        }
        Some(index)
    }

    /// Whether `code` keeps this board's rules.
    pub fn contains(&self, code: Code) -> bool {
        self.index_of(code).is_some()
    }

    pub(crate) fn check(&self, code: Code) -> Result<Code, Error> {
        self.contains(code)
            .then_some(code)
            .ok_or(Error::ForeignCode { code })
    }

    /// The reply to the right guess.
    pub fn winning_reply(&self) -> Reply {
        Reply::new(self.length as u8, 0)
    }

    /// The replies that some secret gives to some guess, in order.
    pub fn replies(&self) -> impl Iterator<Item = Reply> + Clone {
        Reply::up_to(self.length).filter(|r| self.why_impossible(r.bulls(), r.cows()).is_none())
    }

    /// The reply with these numbers of bulls and cows.
    ///
    /// # Errors
    ///
    /// [`Error::ImpossibleReply`] if no two codes of this board give it.
    pub fn reply(&self, bulls: usize, cows: usize) -> Result<Reply, Error> {
        match self.why_impossible(bulls, cows) {
            Some(reason) => Err(Error::ImpossibleReply {
                bulls,
                cows,
                reason,
            }),
            None => Ok(Reply::new(bulls as u8, cows as u8)),
        }
    }

    fn why_impossible(&self, bulls: usize, cows: usize) -> Option<&'static str> {
        let (length, symbols) = (self.length, self.symbols());
        if bulls.saturating_add(cows) > length {
            Some("bulls and cows together cannot outnumber the places")
        } else if bulls + 1 == length && cows == 1 {
            Some("when all other places are bulls, the last symbol has nowhere else to be")
        } else if self.code_count() == 1 && bulls < length {
            Some("this board has only one code")
        } else if !self.repeats && bulls + cows + symbols < 2 * length {
            Some("with so few symbols, any two codes share more of them")
        } else if symbols == 2 && cows % 2 == 1 {
            Some("with two symbols, cows come in pairs")
        } else if symbols == 2 && !self.leading_zero && bulls == 0 {
            Some("all codes of this board start alike")
        } else {
            None
        }
    }
}

impl Default for Board {
    /// [`Board::bulls`].
    fn default() -> Self {
        Self::bulls()
    }
}

impl fmt::Display for Board {
    /// As in `4 × 6 with repeats`.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let repeats = if self.repeats { " with repeats" } else { "" };
        let zero = match self.leading_zero {
            true => "",
            false => ", no leading zero",
        };
        let (length, symbols) = (self.length, self.symbols());
        f.pad(&format!("{length} × {symbols}{repeats}{zero}"))
    }
}

/// An odometer over a board's codes.
#[derive(Clone)]
struct Codes {
    board: Board,
    next: Code,
    left: usize,
    /// The symbols before each place.
    used: [u64; MAX_LENGTH + 1],
}

impl Codes {
    fn new(board: &Board) -> Self {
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

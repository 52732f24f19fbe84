//! The rules of a game, and the codes and replies that they allow.

use std::fmt;
use std::sync::Arc;

use fsm_core::support::plural;
use itertools::Either;

use super::list::Scoring;
use super::odometer::Codes;
use super::{BoardBuilder, Clue, Code, Error, List, MAX_LENGTH, Replies};

pub(super) const DIGITS: &str = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";

/// The rules of a game. Cloning is cheap.
///
/// A game is a set of secrets, a set of guesses that holds them all, and a rule for replies. The
/// secrets, or *codes*, are the rows of symbols that keep some rules, or a list of
/// [`words`](BoardBuilder::words). The guesses are the same, unless
/// [`any_guess`](BoardBuilder::any_guess) or [`guesses`](BoardBuilder::guesses) adds more.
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
    pub(super) length: usize,
    pub(super) alphabet: Arc<[char]>,
    pub(super) repeats: bool,
    pub(super) leading_zero: bool,
    pub(super) any_guess: bool,
    pub(super) has_words: bool,
    /// The guesses, if they are words or the replies are not by counts.
    pub(super) list: Option<Arc<List>>,
}

impl Board {
    /// The greatest length of a code. [Words](super::Words) have limits of their own.
    pub const MAX_LENGTH: usize = 10;
    /// The greatest size of an alphabet.
    pub const MAX_SYMBOLS: usize = 36;
    /// The greatest number of codes: enough for 8 × 8 with repeats and 10 × 10 without.
    pub const MAX_CODES: usize = 1 << 24;

    /// Starts a board of your own.
    pub fn builder() -> BoardBuilder {
        BoardBuilder::default()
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
            any_guess: false,
            has_words: false,
            list: None,
        }
    }

    pub(super) fn of_words(list: List) -> Self {
        let first = |letter| list.symbol(letter as u16).chars().next();
        Self {
            length: list.length(),
            alphabet: (0..list.symbols()).filter_map(first).collect(),
            has_words: true,
            list: Some(Arc::new(list)),
            ..Self::classic(0, true)
        }
    }

    /// Whether the guesses are the secrets, all codes of one kind, and the replies are by counts.
    pub(crate) fn is_classic(&self) -> bool {
        self.list.is_none() && !self.any_guess
    }

    #[inline]
    pub(crate) fn list(&self) -> Option<&List> {
        self.list.as_deref()
    }

    /// The list of this game, which is made if the board has none.
    pub(crate) fn to_list(&self) -> Result<Arc<List>, Error> {
        match &self.list {
            Some(list) => Ok(list.clone()),
            None => List::of_board(self, Scoring::default()).map(Arc::new),
        }
    }

    /// The list, if it is one of words.
    #[inline]
    pub(super) fn words(&self) -> Option<&List> {
        self.list().filter(|_| self.has_words)
    }

    /// Whether the secrets are a list of [`words`](BoardBuilder::words).
    pub fn has_words(&self) -> bool {
        self.has_words
    }

    /// Whether a guess may repeat symbols or start with zero where a secret may not.
    #[inline]
    pub fn any_guess(&self) -> bool {
        self.any_guess
    }

    /// Whether a guess may hold a symbol more than once.
    #[inline]
    pub(crate) fn guesses_repeat(&self) -> bool {
        self.repeats || self.any_guess
    }

    /// The rule for replies.
    pub fn reply_kind(&self) -> Replies {
        self.list().map_or(Replies::Counts, List::replies)
    }

    /// Whether the game is in [`hard`](BoardBuilder::hard) mode.
    pub fn hard(&self) -> bool {
        self.list().is_some_and(List::is_hard)
    }

    /// Whether some secrets are likelier than others.
    pub fn is_weighted(&self) -> bool {
        self.list().is_some_and(List::is_weighted)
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

    /// The symbols in their order. A letter of several characters, which only words have, is given by
    /// its first; [`symbol`](Self::symbol) gives it whole.
    pub fn alphabet(&self) -> &[char] {
        &self.alphabet
    }

    /// The symbol that has `index` symbols before it, or `None` past the last.
    pub fn symbol(&self, index: usize) -> Option<String> {
        let first = self.alphabet.get(index)?;
        let whole = |list: &List| list.symbol(index as u16).to_owned();
        Some(self.list().map_or_else(|| first.to_string(), whole))
    }

    /// Whether a secret may hold a symbol more than once. A word may.
    #[inline]
    pub fn repeats(&self) -> bool {
        self.repeats
    }

    /// Whether a secret may start with the alphabet's first symbol. A word may.
    #[inline]
    pub fn leading_zero(&self) -> bool {
        self.leading_zero
    }

    /// How many symbols can stand at `place`, once those before it are fixed.
    pub(super) fn choices(&self, place: usize) -> usize {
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

    /// The number of codes that can be the secret.
    pub fn code_count(&self) -> usize {
        match self.list() {
            Some(list) => list.secrets().len(),
            None => (0..self.length).map(|place| self.choices(place)).product(),
        }
    }

    /// All codes that can be the secret, in order.
    pub fn codes(&self) -> impl ExactSizeIterator<Item = Code> + Clone + use<> {
        match self.list.clone() {
            Some(list) => {
                Either::Left((0..list.secrets().len()).map(move |at| list.code(list.secrets()[at])))
            }
            None => Either::Right(Codes::new(self)),
        }
    }

    /// The secret that has `index` secrets before it, or `None` past the last.
    pub fn code_at(&self, index: usize) -> Option<Code> {
        if let Some(list) = self.list() {
            return list.secrets().get(index).map(|&secret| list.code(secret));
        }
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

    /// How many secrets come before `code`, if it can be the secret.
    pub fn index_of(&self, code: Code) -> Option<usize> {
        if let Some(list) = self.words() {
            return list.secrets().binary_search(&list.index(code)?).ok();
        }
        if code.length() != self.length || !code.has_symbols() {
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

    /// Whether `code` can be the secret.
    pub fn contains(&self, code: Code) -> bool {
        self.index_of(code).is_some()
    }

    /// The number of codes that may be guessed. Every secret may.
    pub fn guess_count(&self) -> usize {
        match self.list() {
            Some(list) => list.len(),
            None if self.any_guess => self.symbols().pow(self.length as u32),
            None => self.code_count(),
        }
    }

    /// All codes that may be guessed, in order.
    pub fn guesses(&self) -> impl ExactSizeIterator<Item = Code> + Clone + use<> {
        match self.list.clone() {
            Some(list) => Either::Left((0..list.len() as u32).map(move |guess| list.code(guess))),
            None => Either::Right(Codes::new(&self.guess_board())),
        }
    }

    /// Whether `code` may be guessed, at least as the first move. For hard mode, see
    /// [`Candidates::check_guess`](super::Candidates::check_guess).
    pub fn is_guess(&self, code: Code) -> bool {
        match self.list() {
            Some(list) => list.index(code).is_some(),
            None if self.any_guess => self.guess_board().contains(code),
            None => self.contains(code),
        }
    }

    /// The board of codes whose secrets are this one's guesses. This one has no words.
    pub(crate) fn guess_board(&self) -> Self {
        Self {
            repeats: self.guesses_repeat(),
            leading_zero: self.leading_zero || self.any_guess,
            any_guess: false,
            list: None,
            ..self.clone()
        }
    }

    /// The weight of a secret, to which its chance is in proportion, and 0 for any other code.
    ///
    /// The weights that were given are scaled to whole numbers with no common factor, so all are 1
    /// unless the board [`is_weighted`](Self::is_weighted). Their sum is at most 2⁴⁸.
    pub fn weight(&self, code: Code) -> u64 {
        match self.list() {
            Some(list) => list.index(code).map_or(0, |guess| list.weight(guess)),
            None => self.contains(code).into(),
        }
    }

    /// The symbols of a guess from left to right, as indices for [`symbol`](Self::symbol), or `None`
    /// if it is no guess of this board.
    pub fn symbols_of(&self, code: Code) -> Option<impl ExactSizeIterator<Item = usize> + Clone> {
        Some(match self.list() {
            Some(list) => Either::Left(list.letters(list.index(code)?).iter().map(|&l| l.into())),
            None => Either::Right(self.check(code).ok()?.symbols().map(usize::from)),
        })
    }

    /// Refuses a code that is no guess.
    pub(crate) fn check(&self, code: Code) -> Result<Code, Error> {
        self.is_guess(code)
            .then_some(code)
            .ok_or(Error::ForeignCode { code })
    }

    /// Refuses a code that is no secret.
    pub(crate) fn check_secret(&self, code: Code) -> Result<Code, Error> {
        if self.contains(self.check(code)?) {
            return Ok(code);
        }
        let code = self.spell(code);
        Err(Error::NotASecret { code })
    }

    /// Refuses a guess that may not follow `clues`.
    pub(crate) fn check_after(&self, clues: &[Clue], guess: Code) -> Result<Code, Error> {
        match self
            .list()
            .and_then(|list| Some((list, list.index(guess)?)))
        {
            Some((list, index)) => list.check_hints(clues, index).map(|()| guess),
            None => self.check(guess),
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
    /// As in `4 × 6 with repeats`, or `2315 words of 5 letters, 12972 guesses, replies by places`.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let repeats = if self.repeats { " with repeats" } else { "" };
        let zero = match self.leading_zero {
            true => "",
            false => ", no leading zero",
        };
        let (length, symbols) = (self.length, self.symbols());
        let mut text = match self.has_words {
            true => {
                let words = plural(self.code_count(), "word");
                format!("{words} of {}", plural(length, "letter"))
            }
            false => format!("{length} × {symbols}{repeats}{zero}"),
        };
        let guesses = format!("{} guesses", self.guess_count());
        for (holds, remark) in [
            (self.is_weighted(), "weighted"),
            (self.any_guess, "any guess"),
            (
                self.has_words && self.guess_count() > self.code_count(),
                &guesses,
            ),
            (self.reply_kind() == Replies::Places, "replies by places"),
            (self.reply_kind() == Replies::Custom, "custom replies"),
            (self.hard(), "hard mode"),
        ] {
            if holds {
                text = format!("{text}, {remark}");
            }
        }
        f.pad(&text)
    }
}

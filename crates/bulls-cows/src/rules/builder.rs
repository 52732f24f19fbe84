//! The options of a board, and the checks on them.

use std::sync::Arc;

use unicode_segmentation::UnicodeSegmentation;

use super::board::DIGITS;
use super::list::{CustomRule, List, Scoring};
use super::notation::{excerpt, is_presentation_selector};
use super::{Board, Error, Replies, Words};

/// The options of a [`Board`]. It starts as the classic game: four different digits.
#[derive(Clone, Debug)]
#[must_use]
pub struct BoardBuilder {
    length: Option<usize>,
    symbols: Option<usize>,
    alphabet: Option<String>,
    repeats: bool,
    leading_zero: bool,
    any_guess: bool,
    words: Option<Words>,
    guesses: Option<Words>,
    scoring: Scoring,
}

impl Default for BoardBuilder {
    fn default() -> Self {
        Self {
            length: None,
            symbols: None,
            alphabet: None,
            repeats: false,
            leading_zero: true,
            any_guess: false,
            words: None,
            guesses: None,
            scoring: Scoring::default(),
        }
    }
}

impl BoardBuilder {
    /// The number of places in a code: by default 4, or as many as the words have.
    pub fn length(mut self, length: usize) -> Self {
        self.length = Some(length);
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

    /// Whether a guess may repeat symbols and start with zero, whatever binds the secret: no by
    /// default.
    pub fn any_guess(mut self, any_guess: bool) -> Self {
        self.any_guess = any_guess;
        self
    }

    /// The secrets, with their weights, in place of all codes over an alphabet.
    ///
    /// ```
    /// use bulls_cows::{Board, Replies, Words};
    ///
    /// let board = Board::builder()
    ///     .words(Words::new(["abbey", "kebab"])?)
    ///     .guesses(Words::new(["babes"])?)
    ///     .replies(Replies::Places)
    ///     .build()?;
    /// let reply = board.score(board.parse_code("abbey")?, board.parse_code("BABES")?)?;
    /// assert_eq!(reply.to_string(), "yyggb");
    /// # Ok::<(), bulls_cows::Error>(())
    /// ```
    #[doc(alias("secrets", "answers"))]
    pub fn words(mut self, secrets: Words) -> Self {
        self.words = Some(secrets);
        self
    }

    /// More words that may be guessed, beside the secrets. Their weights play no part.
    pub fn guesses(mut self, guesses: Words) -> Self {
        self.guesses = Some(guesses);
        self
    }

    /// How a guess is answered, in place of any earlier rule: by counts by default.
    pub fn replies(mut self, replies: Replies) -> Self {
        (self.scoring.replies, self.scoring.custom) = (replies, None);
        self
    }

    /// Answers a guess with `rule(secret, guess)`, in place of any earlier rule. Both come as the
    /// board [spells](Board::spell) them.
    ///
    /// The right guess always gets the [winning reply](Board::winning_reply), and `rule` is not
    /// asked. It must give the same number whenever it is asked the same.
    ///
    /// ```
    /// use bulls_cows::{Board, Candidates, Solver};
    ///
    /// // "Higher" or "lower", for 000 to 999.
    /// let numbers = Board::builder().length(3).repeats(true);
    /// let board = numbers.reply_rule(|secret, guess| u16::from(secret > guess)).build()?;
    /// let tree = Solver::new().tree(&Candidates::all(&board))?;
    /// assert_eq!((board.spell(tree.root().guess()).as_str(), tree.worst()), ("499", 10));
    /// # Ok::<(), bulls_cows::Error>(())
    /// ```
    pub fn reply_rule(mut self, rule: impl Fn(&str, &str) -> u16 + Send + Sync + 'static) -> Self {
        self.scoring.replies = Replies::Custom;
        self.scoring.custom = Some(CustomRule::new(Box::new(rule)));
        self
    }

    /// Answers as `board` does.
    #[cfg(feature = "json")]
    pub(crate) fn replies_as(mut self, board: &Board) -> Self {
        self.scoring = board.list().map(List::scoring).unwrap_or_default();
        self
    }

    /// Wordle's hard mode, for replies by places: no by default. A guess must keep every green in
    /// its place, and have each green or yellow letter at least as often as a reply has shown it.
    pub fn hard(mut self, hard: bool) -> Self {
        self.scoring.hard = hard;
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

    /// Checks the rules. This takes no time, however large the board, if the replies are by counts.
    /// Words, and the codes of a board with other replies, are listed.
    ///
    /// # Errors
    ///
    /// If the alphabet is faulty, if the rules allow no code, or if the board is past
    /// [`Board::MAX_LENGTH`], [`Board::MAX_SYMBOLS`] or [`Board::MAX_CODES`], or its list past
    /// the limits of [`Words`]. [`Error::Incompatible`] if two options do not go together.
    pub fn build(self) -> Result<Board, Error> {
        if let Some(reason) = self.incompatibility() {
            return Err(Error::Incompatible { reason });
        }
        if let Some(words) = &self.words {
            let list = List::of_words(words, self.guesses.as_ref(), self.scoring)?;
            return Ok(Board::of_words(list));
        }
        let mut board = self.codes()?;
        if self.scoring.replies != Replies::Counts {
            board.list = Some(Arc::new(List::of_board(&board, self.scoring)?));
        }
        Ok(board)
    }

    fn incompatibility(&self) -> Option<&'static str> {
        let (scoring, words) = (&self.scoring, self.words.as_ref());
        let shapes_codes =
            self.symbols.is_some() || self.alphabet.is_some() || self.repeats || !self.leading_zero;
        let other_length = |(words, length): (&Words, usize)| words.length() != length;
        Some(if scoring.hard && scoring.replies != Replies::Places {
            "hard mode needs replies by places, as it speaks of greens and yellows"
        } else if scoring.replies == Replies::Custom && scoring.custom.is_none() {
            "custom replies need a reply rule"
        } else if words.is_none() && self.guesses.is_some() {
            "a list of guesses needs a list of words as the secrets"
        } else if words.is_some() && self.any_guess {
            "any-guess is for codes; with words, give the further guesses as a list"
        } else if words.is_some() && shapes_codes {
            "a list of words has its own letters, so it takes no alphabet, number of symbols, \
             or rule on repeats or a leading zero"
        } else if words.zip(self.length).is_some_and(other_length) {
            "the length is not that of the words"
        } else {
            return None;
        })
    }

    /// The board of all codes over the alphabet, by counts.
    fn codes(&self) -> Result<Board, Error> {
        let length = self.length.unwrap_or(4);
        let (repeats, leading_zero) = (self.repeats, self.leading_zero);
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
            // Where nothing binds the secret, it is the same game.
            any_guess: self.any_guess && !(repeats && leading_zero),
            has_words: false,
            list: None,
        };
        let codes = (0..length)
            .map(|place| board.choices(place) as u64)
            .product();
        if codes > Board::MAX_CODES as u64 {
            return Err(Error::TooManyCodes { codes });
        }
        let guesses = (symbols as u64).pow(length as u32);
        if board.any_guess && guesses > Board::MAX_CODES as u64 {
            let limit = Board::MAX_CODES;
            return Err(Error::TooManyGuesses { guesses, limit });
        }
        Ok(board)
    }
}

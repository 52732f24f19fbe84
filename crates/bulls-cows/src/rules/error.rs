//! What can go wrong.

use fsm_core::StopReason;
use fsm_core::support::plural;

use super::{Board, Code, Reply, Words};

/// An error of the board, the notation or the solver. Places and clues are counted from 1.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each field is named in its variant's message")]
pub enum Error {
    /// A board of length 0.
    #[error("the length must be at least 1")]
    ZeroLength,
    /// A board longer than [`Board::MAX_LENGTH`].
    #[error("the length {length} is past the limit of {}", Board::MAX_LENGTH)]
    #[non_exhaustive]
    TooLong { length: usize },
    /// A board with more than [`Board::MAX_SYMBOLS`] symbols.
    #[error("{symbols} symbols are past the limit of {}", Board::MAX_SYMBOLS)]
    #[non_exhaustive]
    TooManySymbols { symbols: usize },
    /// A board with more than [`Board::MAX_CODES`] codes.
    #[error("this board has {codes} codes, past the limit of {}", Board::MAX_CODES)]
    #[non_exhaustive]
    TooManyCodes { codes: u64 },
    /// A board whose rules allow no code.
    #[error(
        "no code of length {length} fits these rules: it takes {needed} or more symbols, not {symbols}"
    )]
    #[non_exhaustive]
    TooFewSymbols {
        length: usize,
        symbols: usize,
        needed: usize,
    },
    /// An alphabet that lists a symbol twice.
    #[error("the alphabet has {symbol:?} twice")]
    #[non_exhaustive]
    DuplicateInAlphabet { symbol: char },
    /// An alphabet with white space, a control character, `=` or `,`.
    #[error(
        "{symbol:?} cannot be a symbol: white space, control characters, '=' and ',' are reserved"
    )]
    #[non_exhaustive]
    ReservedSymbol { symbol: char },
    /// An alphabet with a symbol that is made of several characters, such as a flag.
    #[error(
        "the alphabet's \"{symbol}\" looks like one symbol but is {characters} characters; a symbol must be one character"
    )]
    #[non_exhaustive]
    CompoundSymbol { symbol: String, characters: usize },
    /// An alphabet and a number of symbols that disagree.
    #[error("the alphabet has {letters} symbols, but {symbols} were asked for")]
    #[non_exhaustive]
    AlphabetSize { letters: usize, symbols: usize },
    /// A code of the wrong length.
    #[error("{code:?} has length {found}, but a code has length {expected}")]
    #[non_exhaustive]
    WrongLength {
        code: String,
        found: usize,
        expected: usize,
    },
    /// A code with a symbol that is not in the alphabet.
    #[error("{code:?} has {symbol:?} at place {place}, but the symbols are {alphabet}")]
    #[non_exhaustive]
    UnknownSymbol {
        code: String,
        symbol: char,
        place: usize,
        alphabet: String,
    },
    /// A code with a repeat, on a board without them.
    #[error("{code:?} repeats {symbol:?} at place {place}, but this board has no repeated symbols")]
    #[non_exhaustive]
    RepeatedSymbol {
        code: String,
        symbol: char,
        place: usize,
    },
    /// A code that starts with the alphabet's first symbol, on a board that forbids it.
    #[error("{code:?} starts with {symbol:?}, but this board has no leading zero")]
    #[non_exhaustive]
    LeadingZero { code: String, symbol: char },
    /// A code that was made on another board and breaks this one's rules.
    #[error("{code:?} is not a code of this board")]
    #[non_exhaustive]
    ForeignCode { code: Code },
    /// Text that is not a reply.
    #[error("{text:?} is not a reply; write bulls then cows, as in 01 or 0,1 or 0b1c or 0A1B")]
    #[non_exhaustive]
    MalformedReply { text: String },
    /// A reply that no two codes of the board give.
    #[error("the reply {bulls},{cows} (bulls, cows) is impossible: {reason}")]
    #[non_exhaustive]
    ImpossibleReply {
        bulls: usize,
        cows: usize,
        reason: &'static str,
    },
    /// Text that is not a clue.
    #[error("{text:?} is not a clue; write GUESS=REPLY, as in {example}={reply}")]
    #[non_exhaustive]
    MalformedClue {
        text: String,
        example: String,
        reply: String,
    },
    /// A name that no strategy has.
    #[error(
        "no strategy is called {name:?}; there are entropy, structural, minimax, expected, parts and first"
    )]
    #[non_exhaustive]
    UnknownStrategy { name: String },
    /// A clue that no remaining candidate fits.
    #[error("clue {number}, {clue}, is a contradiction: {}", if *.number == 1 { "no secret gives that reply" } else { "no secret fits both it and the clues before it" })]
    #[non_exhaustive]
    Contradiction { number: usize, clue: String },
    /// A strategy was asked for after the secret had been guessed.
    #[error("the clues already hold the winning guess, so nothing is left to play")]
    AlreadyWon,
    /// A strategy to start a search from that is not one of those searched.
    #[error("the search cannot start from this strategy: {reason}")]
    #[non_exhaustive]
    UnfitStart { reason: String },
    /// A duel between strategies for different games.
    #[error("a duel needs one game, but {}", if .first == .second { format!("these are two different games of {first}") } else { format!("one side plays {first} and the other {second}") })]
    #[non_exhaustive]
    DifferentBoards { first: String, second: String },
    /// An exact search of a game that is too long for it.
    #[error("a game takes {guesses} guesses here, past the exact search's limit of {limit}")]
    #[non_exhaustive]
    TooDeep { guesses: usize, limit: usize },
    /// The time limit passed, or the work was cancelled, before a tree was complete.
    #[error("{} with {solved} of {secrets} secrets solved", if *.cancelled { "cancelled" } else { "the time limit passed" })]
    #[non_exhaustive]
    Stopped {
        cancelled: bool,
        solved: u64,
        secrets: u64,
    },
    /// Options of a board that do not go together.
    #[error("{reason}")]
    #[non_exhaustive]
    Incompatible { reason: &'static str },
    /// A board with more guesses than [`Board::MAX_CODES`], or than [`Words::MAX_WORDS`] where they
    /// must be listed: for replies that are not by counts, and for some exact searches.
    #[error("this board has {guesses} guesses, past the limit of {limit}{}", if *.limit == Words::MAX_WORDS { " for work that needs a list of them" } else { "" })]
    #[non_exhaustive]
    TooManyGuesses { guesses: u64, limit: usize },
    /// More than [`Words::MAX_WORDS`] words.
    #[error("the number of words is past the limit of {}", Words::MAX_WORDS)]
    TooManyWords,
    /// Words with more than [`Words::MAX_SYMBOLS`] different letters.
    #[error(
        "the number of different letters is past the limit of {}",
        Words::MAX_SYMBOLS
    )]
    TooManyLetters,
    /// A list with no word.
    #[error("the list has no words")]
    NoWords,
    /// Words longer than [`Words::MAX_LENGTH`].
    #[error(
        "line {line}: {word:?} has {length} letters, past the limit of {}",
        Words::MAX_LENGTH
    )]
    #[non_exhaustive]
    WordTooLong {
        line: usize,
        word: String,
        length: usize,
    },
    /// A word whose length is not that of most others.
    #[error("line {line}: {word:?} has {}, but {other:?} has {expected}{}", plural(*.found, "letter"), header_hint(*.line))]
    #[non_exhaustive]
    UnequalWords {
        line: usize,
        word: String,
        found: usize,
        other: String,
        expected: usize,
    },
    /// Guesses of another length than the secrets.
    #[error("the secrets have {}, but the further guesses have {guesses}", plural(*.secrets, "letter"))]
    #[non_exhaustive]
    UnequalLists { secrets: usize, guesses: usize },
    /// An empty word, or one with white space, a control character, `=` or `,`.
    #[error(
        "line {line}: {word:?} is not a word; a word has letters, and no white space, control character, '=' or ','"
    )]
    #[non_exhaustive]
    BadWord { line: usize, word: String },
    /// A weight that is not a number above 0.
    #[error("line {line}: {text:?} is not a weight; a line has one word, and after it at most one number above 0, as in 1200 or 0.25{}", header_hint(*.line))]
    #[non_exhaustive]
    BadWeight { line: usize, text: String },
    /// A weight such as `1,234`, in a list that does not show whether the mark is for thousands.
    #[error("line {line}: {text:?} may be a fraction or have a mark for thousands; write {text}0 or {}", .text.replace(['.', ','], ""))]
    #[non_exhaustive]
    AmbiguousWeight { line: usize, text: String },
    /// A repeated word with another weight than it had before.
    #[error("line {line}: {word:?} has another weight on line {first}")]
    #[non_exhaustive]
    TwoWeights {
        line: usize,
        word: String,
        first: usize,
    },
    /// A word of the right length that is neither a secret nor a further guess.
    #[error("{word:?} is not in the word list")]
    #[non_exhaustive]
    UnknownWord { word: String },
    /// A code that may be guessed, where a secret is needed.
    #[error("{code:?} may be guessed, but cannot be the secret")]
    #[non_exhaustive]
    NotASecret { code: String },
    /// A guess that ignores what an earlier reply has shown.
    #[error("{guess:?} breaks hard mode: a guess must have {demand}")]
    #[non_exhaustive]
    HardMode { guess: String, demand: String },
    /// Text that is not a reply by this game's rule.
    #[error("{text:?} is not a reply; {advice}")]
    #[non_exhaustive]
    WrongReplyForm { text: String, advice: String },
    /// A reply that was made on a board with another rule, or with another number of places.
    #[error("{reply} is not a reply of this board")]
    #[non_exhaustive]
    ForeignReply { reply: Reply },
}

fn header_hint(line: usize) -> &'static str {
    match line {
        1 => "; if it is a header, start it with #",
        _ => "",
    }
}

impl Error {
    /// Whether the input is valid, but a limit of size or time was reached, or the work cancelled.
    pub fn is_limit(&self) -> bool {
        matches!(
            self,
            Self::TooLong { .. }
                | Self::TooManySymbols { .. }
                | Self::TooManyCodes { .. }
                | Self::TooManyGuesses { .. }
                | Self::TooManyWords
                | Self::TooManyLetters
                | Self::WordTooLong { .. }
                | Self::TooDeep { .. }
                | Self::Stopped { .. }
        )
    }

    /// Why the work was stopped, if this is [`Error::Stopped`].
    pub fn stop_reason(&self) -> Option<StopReason> {
        let &Self::Stopped { cancelled, .. } = self else {
            return None;
        };
        Some(if cancelled {
            StopReason::Cancelled
        } else {
            StopReason::TimeLimit
        })
    }

    /// Whether each clue is valid, but no secret fits them all.
    /// [`Conflict::find`](crate::game::Conflict::find) tells which of them are to blame.
    pub fn is_contradiction(&self) -> bool {
        matches!(self, Self::Contradiction { .. })
    }
}

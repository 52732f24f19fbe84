//! A file's `rules`, to a [`Board`] and back.

use std::io::{self, Write};

use serde::Deserialize;

use super::{Error, quoted};
use crate::rules::{Board, BoardBuilder, Code, Replies, Words};

// An unknown rule is refused: ignoring it would silently change the game.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "the rules, as an object")]
pub(super) struct Format1 {
    length: usize,
    alphabet: String,
    repeats: bool,
    leading_zero: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "the rules, as an object")]
pub(super) struct Format2 {
    length: Option<usize>,
    alphabet: Option<String>,
    repeats: Option<bool>,
    leading_zero: Option<bool>,
    any_guess: bool,
    words: Option<Vec<String>>,
    weights: Option<Vec<f64>>,
    guesses: Vec<String>,
    replies: Kind,
    hard: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    #[default]
    Counts,
    Places,
    Custom,
}

impl From<Format1> for Format2 {
    fn from(rules: Format1) -> Self {
        Self {
            length: Some(rules.length),
            alphabet: Some(rules.alphabet),
            repeats: Some(rules.repeats),
            leading_zero: Some(rules.leading_zero),
            ..Self::default()
        }
    }
}

impl Format2 {
    /// The file's board. If one is `expected`, it must be that.
    pub fn board(&self, expected: Option<&Board>) -> Result<Board, Error> {
        let builder = match (self.replies, expected) {
            (Kind::Counts, _) => self.builder()?,
            (Kind::Places, _) => self.builder()?.replies(Replies::Places),
            (Kind::Custom, Some(board)) if board.reply_kind() == Replies::Custom => {
                self.builder()?.replies_as(board)
            }
            (Kind::Custom, Some(_)) => return Err(Error::OtherRules),
            (Kind::Custom, None) => return Err(Error::CustomRule),
        };
        let board = builder.hard(self.hard).build();
        match board.map_err(|cause| Error::Rules { cause })? {
            board if expected.is_some_and(|expected| *expected != board) => Err(Error::OtherRules),
            board => Ok(board),
        }
    }

    fn builder(&self) -> Result<BoardBuilder, Error> {
        let fault = |reason| Error::Rules {
            cause: crate::rules::Error::Incompatible { reason },
        };
        let list = |key, words: Result<Words, _>| words.map_err(|cause| Error::List { key, cause });
        let mut builder = Board::builder().any_guess(self.any_guess);
        if !self.guesses.is_empty() {
            builder = builder.guesses(list("guesses", Words::new(&self.guesses))?);
        }
        let shape = (self.length, &self.alphabet, self.repeats, self.leading_zero);
        match (shape, &self.words, &self.weights) {
            ((Some(length), Some(alphabet), Some(repeats), Some(leading_zero)), None, None) => {
                // A file lists exactly its symbols, whatever they look like side by side.
                let builder = builder.alphabet(alphabet).symbols(alphabet.chars().count());
                Ok(builder
                    .length(length)
                    .repeats(repeats)
                    .leading_zero(leading_zero))
            }
            ((None, None, None, None), Some(words), None) => {
                Ok(builder.words(list("words", Words::new(words))?))
            }
            ((None, None, None, None), Some(words), Some(weights)) => {
                if words.len() != weights.len() {
                    return Err(fault("there must be as many weights as words"));
                }
                let words = Words::weighted(words.iter().zip(weights.iter().copied()));
                Ok(builder.words(list("words", words)?))
            }
            _ => Err(fault(
                "give either words, or else length, alphabet, repeats and leading_zero",
            )),
        }
    }
}

/// Writes the start of a file: its format and its rules.
pub(super) fn write(board: &Board, out: &mut dyn Write) -> io::Result<()> {
    let format = if board.is_classic() { 1 } else { 2 };
    write!(out, "{{\"format\": {format},\n \"rules\": {{")?;
    if !board.has_words() {
        write!(
            out,
            r#""length": {}, "alphabet": {}, "repeats": {}, "leading_zero": {}"#,
            board.length(),
            quoted(board.alphabet().iter().collect()),
            board.repeats(),
            board.leading_zero()
        )?;
        if format == 2 {
            write!(out, r#", "any_guess": {}, "#, board.any_guess())?;
        }
    }
    if format == 2 {
        let (replies, hard) = (board.reply_kind(), board.hard());
        write!(out, r#""replies": "{replies}", "hard": {hard}"#)?;
    }
    if board.has_words() {
        let spell = |code: Code| quoted(board.spell(code));
        write_list("words", &mut board.codes().map(spell), out)?;
        if board.is_weighted() {
            let weight = |code| board.weight(code).to_string();
            write_list("weights", &mut board.codes().map(weight), out)?;
        }
        let others = board.guesses().filter(|&code| !board.contains(code));
        write_list("guesses", &mut others.map(spell), out)?;
    }
    writeln!(out, "}},")
}

fn write_list(
    key: &str,
    items: &mut dyn Iterator<Item = String>,
    out: &mut dyn Write,
) -> io::Result<()> {
    write!(out, ",\n  \"{key}\": [")?;
    for (item, at) in items.zip(0..) {
        let comma = if at == 0 { "" } else { "," };
        let space = if at % 10 == 0 { "\n   " } else { " " };
        write!(out, "{comma}{space}{item}")?;
    }
    out.write_all(b"]")
}

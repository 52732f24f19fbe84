//! Codes, replies and clues as people write them.

use super::{Board, Clue, Code, Error, MAX_LENGTH, Reply};

impl Board {
    /// Reads a code. White space is ignored, and so is letter case unless the alphabet uses it.
    ///
    /// # Errors
    ///
    /// If the length is wrong, a symbol is unknown, or the code breaks a rule of the board.
    pub fn parse_code(&self, text: &str) -> Result<Code, Error> {
        let code = || excerpt(text);
        let (found, expected) = (self.visible(text).count(), self.length());
        if found != expected {
            return Err(Error::WrongLength {
                code: code(),
                found,
                expected,
            });
        }
        let mut symbols = [0; MAX_LENGTH];
        for (index, symbol) in self.visible(text).enumerate() {
            let place = index + 1;
            let Some(number) = self.symbol_number(symbol) else {
                let alphabet = self.alphabet().iter().collect();
                return Err(Error::UnknownSymbol {
                    code: code(),
                    symbol,
                    place,
                    alphabet,
                });
            };
            if !self.repeats() && symbols[..index].contains(&number) {
                return Err(Error::RepeatedSymbol {
                    code: code(),
                    symbol,
                    place,
                });
            }
            if !self.leading_zero() && index == 0 && number == 0 {
                return Err(Error::LeadingZero {
                    code: code(),
                    symbol,
                });
            }
            symbols[index] = number;
        }
        Ok(Code::from_symbols(&symbols[..expected]))
    }

    fn visible(&self, text: &str) -> impl Iterator<Item = char> {
        let is_unseen = |c| is_presentation_selector(c) && !self.alphabet().contains(&c);
        text.chars().filter(move |&c| !is_blank(c) && !is_unseen(c))
    }

    fn symbol_number(&self, symbol: char) -> Option<u8> {
        let letters = || self.alphabet().iter();
        letters()
            .position(|&letter| letter == symbol)
            .or_else(|| letters().position(|l| l.to_lowercase().eq(symbol.to_lowercase())))
            .map(|index| index as u8)
    }

    /// Reads a reply, bulls first: `01`, `0,1`, `0 1`, `0b1c` and `0A1B` all mean the same.
    /// So do the words `0 bulls, 1 cow`, in either order, and `1 cow` alone.
    ///
    /// # Errors
    ///
    /// If the text is none of these, or if no two codes of this board give the reply.
    pub fn parse_reply(&self, text: &str) -> Result<Reply, Error> {
        let (bulls, cows) = reply_numbers(text).ok_or_else(|| Error::MalformedReply {
            text: excerpt(text),
        })?;
        self.reply(bulls, cows)
    }

    /// Reads `GUESS=REPLY`.
    ///
    /// # Errors
    ///
    /// If there is no `=`, or as [`parse_code`](Self::parse_code) and
    /// [`parse_reply`](Self::parse_reply).
    pub fn parse_clue(&self, text: &str) -> Result<Clue, Error> {
        let (guess, reply) = text.split_once('=').ok_or_else(|| Error::MalformedClue {
            text: excerpt(text),
            example: self.codes().take(1).map(|code| self.spell(code)).collect(),
        })?;
        Ok(Clue::new(self.parse_code(guess)?, self.parse_reply(reply)?))
    }

    /// Writes a code in this board's alphabet. A symbol from a larger board is shown as `?`.
    pub fn spell(&self, code: Code) -> String {
        let letter = |symbol: u8| self.alphabet().get(usize::from(symbol)).unwrap_or(&'?');
        code.symbols().map(letter).collect()
    }

    /// Writes a clue as `GUESS=BULLS,COWS`.
    pub fn spell_clue(&self, clue: Clue) -> String {
        format!("{}={}", self.spell(clue.guess()), clue.reply())
    }
}

fn is_blank(character: char) -> bool {
    character.is_whitespace() || character == '\u{feff}'
}

/// U+FE0E and U+FE0F, which only choose whether the character before them is drawn as an emoji.
pub(super) fn is_presentation_selector(character: char) -> bool {
    matches!(character, '\u{fe0e}' | '\u{fe0f}')
}

/// As much of the user's text as an error message should repeat.
pub(crate) fn excerpt(text: &str) -> String {
    let text = text.trim_matches(is_blank);
    match text.char_indices().nth(40) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

fn reply_numbers(text: &str) -> Option<(usize, usize)> {
    let text = text.trim_matches(is_blank).to_ascii_lowercase();
    if text.contains("bull") || text.contains("cow") {
        return numbers_in_words(&text);
    }
    let lettered = |first: char, last: char| text.strip_suffix(last)?.split_once(first);
    let (bulls, cows) = lettered('b', 'c')
        .or_else(|| lettered('a', 'b'))
        .or_else(|| text.split_once(','))
        .or_else(|| text.split_once(char::is_whitespace))
        .or_else(|| match text.as_str() {
            "100" => Some(("10", "0")),
            "010" => Some(("0", "10")),
            pair if pair.len() == 2 => pair.split_at_checked(1),
            _ => None,
        })?;
    Some((number(bulls)?, number(cows)?))
}

fn numbers_in_words(text: &str) -> Option<(usize, usize)> {
    let (mut bulls, mut cows) = (None, None);
    let text = text.replace(',', " ");
    let mut words = text.split_whitespace();
    while let Some(digits) = words.next() {
        let count = match words.next()? {
            "bull" | "bulls" => &mut bulls,
            "cow" | "cows" => &mut cows,
            _ => return None,
        };
        if count.replace(number(digits)?).is_some() {
            return None;
        }
    }
    Some((bulls.unwrap_or(0), cows.unwrap_or(0)))
}

fn number(digits: &str) -> Option<usize> {
    let digits = digits.trim();
    (digits.bytes().all(|byte| byte.is_ascii_digit())).then(|| digits.parse().ok())?
}

//! Codes, replies and clues as people write them.

use super::words::{letters, normalise};
use super::{Board, Clue, Code, Colour, Error, List, MAX_LENGTH, Replies, Reply};

impl Board {
    /// Reads a code that may be guessed. White space is ignored, and so is letter case unless the
    /// alphabet uses it.
    ///
    /// # Errors
    ///
    /// If the length is wrong, a symbol is unknown, the code breaks a rule of the board, or the
    /// word is in neither list.
    pub fn parse_code(&self, text: &str) -> Result<Code, Error> {
        match self.words() {
            Some(list) => parse_word(list, text),
            None => self.parse_symbols(text, self.any_guess()),
        }
    }

    /// Reads a code that can be the secret.
    ///
    /// # Errors
    ///
    /// As [`parse_code`](Self::parse_code), and if the code may only be guessed.
    pub fn parse_secret(&self, text: &str) -> Result<Code, Error> {
        self.check_secret(self.parse_code(text)?)
    }

    fn parse_symbols(&self, text: &str, is_free: bool) -> Result<Code, Error> {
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
            if !is_free && !self.repeats() && symbols[..index].contains(&number) {
                return Err(Error::RepeatedSymbol {
                    code: code(),
                    symbol,
                    place,
                });
            }
            if !is_free && !self.leading_zero() && index == 0 && number == 0 {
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

    /// Reads a reply.
    ///
    /// By counts, bulls come first: `01`, `0,1`, `0 1`, `0b1c`, `0b1w` and `0A1B` all mean the same.
    /// So do the words `0 bulls, 1 cow`, in either order, and `1 cow` alone. Pegs are a `B` (black)
    /// for each bull and a `W` (white) for each cow, as in `BBW`, with `-` or `.` for an empty hole.
    ///
    /// By places, there is a colour for each: `bygbb`, `01200`, `-yg--` and `⬛🟨🟩⬛⬛` are the same.
    /// Under a custom rule, a reply is its number, or `win`.
    ///
    /// # Errors
    ///
    /// If the text is none of these, or if no two codes of this board give the reply.
    pub fn parse_reply(&self, text: &str) -> Result<Reply, Error> {
        match self.reply_kind() {
            Replies::Counts => self.parse_counts(text),
            Replies::Places => self.parse_colours(text),
            Replies::Custom => match text.trim_matches(is_blank) {
                win if win.eq_ignore_ascii_case("win") => Ok(self.winning_reply()),
                digits => (digits.parse::<u16>())
                    .map(|number| Reply::of_number(number.into()))
                    .map_err(|_| wrong_form(text, "write a number up to 65535, or win")),
            },
        }
    }

    fn parse_counts(&self, text: &str) -> Result<Reply, Error> {
        let pegs = pegs(text);
        // Among words, `bbbbb` is likelier to mean five greys than five black pegs.
        let may_be_colours = self.has_words() && pegs.is_none_or(|(_, whites)| whites == 0);
        match reply_numbers(text) {
            Some((bulls, cows)) => self.reply(bulls, cows),
            None if may_be_colours && self.parse_colours(text).is_ok() => Err(wrong_form(
                text,
                "it looks like colours, which need replies by places; by counts, write bulls \
                 then cows, as in 01",
            )),
            None => {
                let (bulls, cows) = pegs.ok_or_else(|| Error::MalformedReply {
                    text: excerpt(text),
                })?;
                self.reply(bulls, cows)
            }
        }
    }

    fn parse_colours(&self, text: &str) -> Result<Reply, Error> {
        let seen = |&c: &char| !is_blank(c) && !is_presentation_selector(c);
        let colours: Option<Vec<_>> = text.chars().filter(seen).map(colour).collect();
        let Some(colours) = colours.filter(|colours| colours.len() == self.length()) else {
            let (length, example) = (self.length(), self.example_reply());
            let advice = format!(
                "write {}, one for each place: b or 0 for black, y or 1 for yellow, g or 2 for \
                 green, as in {example}",
                fsm_core::support::plural(length, "colour")
            );
            return Err(wrong_form(text, &advice));
        };
        let reply = Reply::of_colours(colours.into_iter());
        match self.why_impossible(reply.bulls(), reply.cows()) {
            Some(_) => Err(wrong_form(
                text,
                "when all other places are green, the last letter has nowhere else to be",
            )),
            None => Ok(reply),
        }
    }

    fn example_reply(&self) -> String {
        match self.reply_kind() {
            Replies::Counts => "01".into(),
            Replies::Places => format!("{:b<1$.1$}", "byg", self.length()),
            Replies::Custom => "1".into(),
        }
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
            reply: self.example_reply(),
        })?;
        Ok(Clue::new(self.parse_code(guess)?, self.parse_reply(reply)?))
    }

    /// Writes a code in this board's alphabet. A symbol from a larger board is shown as `?`.
    pub fn spell(&self, code: Code) -> String {
        if !code.has_symbols() {
            let spell = |list: &List| Some(list.spell(list.index(code)?));
            return (self.list().and_then(spell)).unwrap_or_else(|| "?".repeat(code.length()));
        }
        let letter = |symbol: u8| self.alphabet().get(usize::from(symbol)).unwrap_or(&'?');
        code.symbols().map(letter).collect()
    }

    /// Writes a clue as `GUESS=REPLY`.
    pub fn spell_clue(&self, clue: Clue) -> String {
        format!("{}={}", self.spell(clue.guess()), clue.reply())
    }
}

fn parse_word(list: &List, text: &str) -> Result<Code, Error> {
    let word = text.replace(is_blank, "");
    let word = normalise(&word);
    if let Some(guess) = list.find(&word) {
        return Ok(list.code(guess));
    }
    let (code, found, expected) = (excerpt(text), letters(&word).count(), list.length());
    Err(match found == expected {
        true => Error::UnknownWord { word: code },
        false => Error::WrongLength {
            code,
            found,
            expected,
        },
    })
}

fn wrong_form(text: &str, advice: &str) -> Error {
    let (text, advice) = (excerpt(text), advice.to_owned());
    Error::WrongReplyForm { text, advice }
}

fn colour(character: char) -> Option<Colour> {
    match character.to_ascii_lowercase() {
        'b' | '0' | 'x' | '-' | '.' | '_' | '⬛' | '⬜' => Some(Colour::Black),
        'y' | '1' | '🟨' | '🟦' => Some(Colour::Yellow),
        'g' | '2' | '🟩' | '🟧' => Some(Colour::Green),
        _ => None,
    }
}

/// The numbers of black and of white pegs.
fn pegs(text: &str) -> Option<(usize, usize)> {
    let mut holes = text.chars().filter(|&c| !is_blank(c)).peekable();
    holes.peek()?;
    holes.try_fold((0, 0), |(black, white), hole| match hole {
        'b' | 'B' => Some((black + 1, white)),
        'w' | 'W' => Some((black, white + 1)),
        '-' | '.' | '_' => Some((black, white)),
        _ => None,
    })
}

pub(super) fn is_blank(character: char) -> bool {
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
        .or_else(|| lettered('b', 'w'))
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

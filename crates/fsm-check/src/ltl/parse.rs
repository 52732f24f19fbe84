//! Reads Spot's syntax, by precedence climbing.

use std::fmt;

use fsm_core::support::without_bom;

use super::Error;
use super::formula::{Binary, Ltl, MAX_DEPTH, TOO_DEEP, Unary};

#[derive(Clone, PartialEq)]
enum Token {
    Constant(bool),
    Atom(String),
    Unary(Unary),
    Binary(Binary),
    Open,
    Close,
    End,
    Unknown,
}

/// A sign comes before any that is the start of it.
const SIGNS: [(&str, Token); 20] = [
    ("<->", Token::Binary(Binary::Iff)),
    ("<=>", Token::Binary(Binary::Iff)),
    ("->", Token::Binary(Binary::Implies)),
    ("=>", Token::Binary(Binary::Implies)),
    ("&&", Token::Binary(Binary::And)),
    ("&", Token::Binary(Binary::And)),
    ("/\\", Token::Binary(Binary::And)),
    ("||", Token::Binary(Binary::Or)),
    ("|", Token::Binary(Binary::Or)),
    ("\\/", Token::Binary(Binary::Or)),
    ("^", Token::Binary(Binary::Xor)),
    ("!", Token::Unary(Unary::Not)),
    ("~", Token::Unary(Unary::Not)),
    ("[]", Token::Unary(Unary::Always)),
    ("<>", Token::Unary(Unary::Eventually)),
    ("(", Token::Open),
    (")", Token::Close),
    ("X", Token::Unary(Unary::Next)),
    ("F", Token::Unary(Unary::Eventually)),
    ("G", Token::Unary(Unary::Always)),
];

/// The token at the start of `text`, and its length in bytes.
fn token(text: &str) -> (Token, usize) {
    let in_word = |c: char| c.is_alphanumeric() || matches!(c, '_' | '.');
    let word = &text[..text.find(|c| !in_word(c)).unwrap_or(text.len())];
    let token = match word {
        "U" => Token::Binary(Binary::Until),
        "W" => Token::Binary(Binary::WeakUntil),
        "R" | "V" => Token::Binary(Binary::Release),
        "M" => Token::Binary(Binary::StrongRelease),
        "xor" => Token::Binary(Binary::Xor),
        _ if word == "1" || word.eq_ignore_ascii_case("true") => Token::Constant(true),
        _ if word == "0" || word.eq_ignore_ascii_case("false") => Token::Constant(false),
        _ => match word.as_bytes() {
            // `Fa` is `F a`, but `F1` is a name.
            [] | [b'F' | b'G' | b'X'] => return sign(text),
            [b'F' | b'G' | b'X', second, ..] if !second.is_ascii_digit() => return sign(text),
            [b'0'..=b'9', ..] => Token::Unknown,
            _ => Token::Atom(word.to_owned()),
        },
    };
    (token, word.len())
}

fn sign(text: &str) -> (Token, usize) {
    if let Some((sign, token)) = SIGNS.iter().find(|(sign, _)| text.starts_with(sign)) {
        return (token.clone(), sign.len());
    }
    let mut letters = text.char_indices();
    match letters.next() {
        None => (Token::End, 0),
        Some((_, '"')) => {
            let mut name = String::new();
            while let Some((at, letter)) = letters.next() {
                match letter {
                    '"' => return (Token::Atom(name), at + 1),
                    '\\' => name.extend(letters.next().map(|(_, escaped)| escaped)),
                    _ => name.push(letter),
                }
            }
            (Token::Unknown, 1)
        }
        Some((_, letter)) => (Token::Unknown, letter.len_utf8()),
    }
}

/// Writes the name of an atom, in quotes if it would be read as something else.
pub(super) fn write_name(f: &mut fmt::Formatter<'_>, name: &str) -> fmt::Result {
    if token(name) == (Token::Atom(name.to_owned()), name.len()) {
        return f.write_str(name);
    }
    write!(f, "\"{}\"", name.replace('\\', "\\\\").replace('"', "\\\""))
}

pub(super) fn parse(text: &str) -> Result<Ltl, Error> {
    let text = without_bom(text);
    let mut parser = Parser {
        text,
        rest: text.trim_start(),
    };
    let formula = parser.formula(0, 0)?;
    parser.expect(&Token::End, "an operator such as `&`, `->` or `U`")?;
    Ok(formula)
}

struct Parser<'t> {
    text: &'t str,
    rest: &'t str,
}

impl Parser<'_> {
    /// A formula whose binary operators have at least this precedence.
    fn formula(&mut self, precedence: u8, depth: usize) -> Result<Ltl, Error> {
        let mut left = self.operand(depth)?;
        while let (Token::Binary(operator), length) = token(self.rest)
            && operator.precedence() >= precedence
        {
            self.skip(length);
            let groups_left = matches!(operator, Binary::And | Binary::Or | Binary::Xor);
            let right = self.formula(operator.precedence() + u8::from(groups_left), depth + 1)?;
            left = left.binary(operator, right);
        }
        Ok(left)
    }

    fn operand(&mut self, depth: usize) -> Result<Ltl, Error> {
        // An operator and its brackets count as two.
        if depth > 2 * MAX_DEPTH {
            return Err(TOO_DEEP);
        }
        let (token, length) = token(self.rest);
        if matches!(
            token,
            Token::Binary(_) | Token::Close | Token::End | Token::Unknown
        ) {
            return Err(self.unexpected("an atom, `(`, `!`, `X`, `F` or `G`"));
        }
        self.skip(length);
        match token {
            Token::Constant(value) => Ok(Ltl::from(value)),
            Token::Atom(name) => Ok(Ltl::var(name)),
            Token::Unary(operator) => Ok(self.operand(depth + 1)?.unary(operator)),
            _ => {
                let inner = self.formula(0, depth + 1)?;
                self.expect(&Token::Close, "`)` or an operator")?;
                Ok(inner)
            }
        }
    }

    fn expect(&mut self, wanted: &Token, expected: &'static str) -> Result<(), Error> {
        let (token, length) = token(self.rest);
        if token != *wanted {
            return Err(self.unexpected(expected));
        }
        self.skip(length);
        Ok(())
    }

    fn skip(&mut self, length: usize) {
        self.rest = self.rest[length..].trim_start();
    }

    fn unexpected(&self, expected: &'static str) -> Error {
        Error::Syntax {
            column: self.text[..self.text.len() - self.rest.len()]
                .chars()
                .count()
                + 1,
            expected,
            found: match &self.rest[..token(self.rest).1] {
                "" => "the end".to_owned(),
                "~" if self.rest.starts_with("~>") => "`~>`; write `G (a -> F b)`".to_owned(),
                "\"" => "a quote that is never closed".to_owned(),
                text => format!("`{}`", text.replace(char::is_control, "\u{fffd}")),
            },
        }
    }
}

//! What stands in braces: a parameter, a sum of whole numbers, or a range of them.

use std::ops::Range;

use itertools::Itertools;

use crate::model::{fold, suggest};
use crate::syntax::is_blank;
use crate::syntax::quantity::Misread;

pub(super) const BRACES_HINT: &str = "braces are worked out only after the line \"format 2\"";

const LONGEST_RANGE: i64 = 1_000_000;
/// In bytes. This also bounds the depth of brackets.
const LONGEST_SUM: usize = 200;
/// In bytes. Without this, a word made of words made of words would grow before it is paid for.
const LONGEST_WORD: usize = 1 << 16;

/// The parameters and loop variables. The innermost comes last.
#[derive(Debug, Default)]
pub(super) struct Scope<'a>(Vec<Binding<'a>>);

#[derive(Debug)]
struct Binding<'a> {
    name: &'a str,
    folded: String,
    text: String,
}

/// A word with its braces worked out. With a range it stands for one word for each number.
#[derive(Debug, Default)]
pub(super) struct Filled {
    pub before: String,
    pub range: Option<Range<i64>>,
    after: String,
}

impl Filled {
    pub fn plain(word: &str) -> Self {
        Self {
            before: word.into(),
            ..Self::default()
        }
    }

    /// How many words its range gives.
    pub fn count(&self) -> Option<usize> {
        (self.range.as_ref()).map(|range| (range.end - range.start) as usize)
    }

    pub fn nth(&self, index: usize) -> String {
        match &self.range {
            Some(range) => format!(
                "{}{}{}",
                self.before,
                range.start + index as i64,
                self.after
            ),
            None => self.before.clone(),
        }
    }

    pub fn words(&self) -> impl Iterator<Item = String> {
        (0..self.count().unwrap_or(1)).map(|index| self.nth(index))
    }
}

fn misread(message: String, hint: impl Into<String>) -> Misread {
    let hint = hint.into();
    Misread { message, hint }
}

/// Whether the word can name a parameter or a loop variable.
pub(super) fn is_variable(word: &str) -> bool {
    word.len() <= LONGEST_SUM
        && word.chars().all(is_letter)
        && word.starts_with(|c: char| !c.is_ascii_digit())
}

fn is_letter(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

impl<'a> Scope<'a> {
    pub fn bind(&mut self, name: &'a str, text: String) {
        let folded = fold(name);
        self.0.push(Binding { name, folded, text });
    }

    pub fn unbind(&mut self) {
        self.0.pop();
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        let folded = fold(name);
        let found = self.0.iter().rfind(|binding| binding.folded == folded);
        found.map(|binding| binding.text.as_str())
    }

    pub fn fill(&self, word: &str) -> Result<Filled, Misread> {
        let (mut filled, mut rest) = (Filled::default(), word);
        loop {
            let text = match filled.range {
                Some(_) => &mut filled.after,
                None => &mut filled.before,
            };
            let Some(at) = rest.find(['{', '}']) else {
                text.push_str(rest);
                return Ok(filled);
            };
            text.push_str(&rest[..at]);
            let braced = rest[at..]
                .strip_prefix('{')
                .and_then(|rest| rest.split_once('}'));
            let inside;
            (inside, rest) = braced.ok_or_else(|| {
                let message = format!("the braces of \"{word}\" do not match");
                misread(message, "write it like K{i}, K{i+1} or d{0..7}")
            })?;
            let inside = inside.trim_matches(is_blank);
            if is_variable(inside) {
                text.push_str(self.text(inside)?);
                if text.len() > LONGEST_WORD {
                    return Err(misread("this word grows past 64 KiB".into(), "shorten it"));
                }
            } else if !inside.contains("..") {
                text.push_str(&self.number(inside)?.to_string());
            } else if filled.range.replace(self.range(inside)?).is_some() {
                let message = format!("\"{word}\" has two ranges");
                return Err(misread(
                    message,
                    "put a \"for\" around the line for one of them",
                ));
            }
        }
    }

    /// Reads `FIRST..LAST`. It is empty if the last is one under the first.
    pub fn range(&self, text: &str) -> Result<Range<i64>, Misread> {
        let (first, last) = text.split_once("..").unwrap_or((text, text));
        let (first, last) = (self.number(first)?, self.number(last)?);
        let fault = |what, hint| Err(misread(format!("the range {first}..{last} {what}"), hint));
        match last.checked_add(1).and_then(|end| end.checked_sub(first)) {
            Some(..0) => fault("counts down", "count up, and subtract: K{7-i}"),
            Some(..=LONGEST_RANGE) => Ok(first..last + 1),
            _ => fault("has over a million numbers", "take fewer"),
        }
    }

    fn text(&self, name: &str) -> Result<&str, Misread> {
        self.get(name).ok_or_else(|| {
            let hint = suggest(name, self.0.iter().map(|binding| binding.name)).unwrap_or_else(|| {
                format!(
                    "give it by \"for {name} in 0..7\", or by {name}=… on the line of the module"
                )
            });
            misread(
                format!("no parameter or loop variable is named \"{name}\""),
                hint,
            )
        })
    }

    fn number(&self, text: &str) -> Result<i64, Misread> {
        let mut sum = Sum {
            scope: self,
            text,
            rest: text,
        };
        if text.len() > LONGEST_SUM {
            return Err(misread("a sum of over 200 bytes".into(), "shorten it"));
        }
        let value = sum.level(0)?;
        match sum.token() {
            "" => Ok(value),
            _ => Err(sum.malformed()),
        }
    }
}

struct Sum<'s> {
    scope: &'s Scope<'s>,
    text: &'s str,
    rest: &'s str,
}

impl<'s> Sum<'s> {
    /// From the loosest to the tightest.
    const SIGNS: [&'static [&'static str]; 2] = [&["+", "-"], &["*", "/", "%"]];

    fn malformed(&self) -> Misread {
        let signs = Self::SIGNS.iter().copied().flatten().format(" ");
        let hint = format!("use whole numbers, parameters, brackets and {signs}");
        misread(format!("cannot work out \"{}\"", self.text), hint)
    }

    fn token(&mut self) -> &'s str {
        let rest = self.rest.trim_start_matches(is_blank);
        let length = match rest.find(|c| !is_letter(c)) {
            Some(0) => rest.chars().next().map_or(0, char::len_utf8),
            end => end.unwrap_or(rest.len()),
        };
        self.rest = &rest[length..];
        &rest[..length]
    }

    fn level(&mut self, level: usize) -> Result<i64, Misread> {
        let Some(signs) = Self::SIGNS.get(level) else {
            return self.operand();
        };
        let mut value = self.level(level + 1)?;
        loop {
            let (before, sign) = (self.rest, self.token());
            if !signs.contains(&sign) {
                self.rest = before;
                return Ok(value);
            }
            let operation = match sign {
                "+" => i64::checked_add,
                "-" => i64::checked_sub,
                "*" => i64::checked_mul,
                "/" => i64::checked_div_euclid,
                _ => i64::checked_rem_euclid,
            };
            value = operation(value, self.level(level + 1)?).ok_or_else(|| {
                let message = format!("\"{}\" divides by 0, or grows too large", self.text);
                misread(message, "whole numbers have up to 18 digits")
            })?;
        }
    }

    fn operand(&mut self) -> Result<i64, Misread> {
        match self.token() {
            "-" => self.operand().map(i64::saturating_neg),
            "(" => {
                let value = self.level(0)?;
                (self.token() == ")")
                    .then_some(value)
                    .ok_or_else(|| self.malformed())
            }
            name if is_variable(name) => {
                let text = self.scope.text(name)?;
                text.parse().map_err(|_| {
                    let message = format!("\"{name}\" is \"{text}\", which is no whole number");
                    misread(
                        message,
                        "compute with a plain number, and put the unit after it: {2*n}ms",
                    )
                })
            }
            digits => digits.parse().map_err(|_| self.malformed()),
        }
    }
}

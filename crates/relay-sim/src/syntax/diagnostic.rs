//! Errors and warnings that point at a place in a text.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;

use itertools::Itertools;

use super::quantity::Misread;

/// One error or warning about a netlist or a script.
///
/// It displays as `line 12: contact of "K9", but no such part; did you mean "K8"?`
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    line: usize,
    text: String,
    span: Range<usize>,
    message: String,
    hint: String,
    /// There is no file in which to look the line up.
    quotes_text: bool,
}

impl Diagnostic {
    /// The line's number, counted from 1.
    pub fn line(&self) -> usize {
        self.line
    }

    /// The line's text. Of a very long line, only the stretch around the fault.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The bytes of [`text`](Self::text) that are at fault.
    pub fn span(&self) -> Range<usize> {
        self.span.clone()
    }

    /// What is wrong.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// What to do about it.
    pub fn hint(&self) -> &str {
        &self.hint
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}", self.line)?;
        if self.quotes_text {
            write!(f, " ({})", self.text.trim())?;
        }
        write!(f, ": {}; {}", self.message, self.hint)
    }
}

/// The errors of a netlist or a script, in the order of their lines: at least one, at most 100.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostics {
    errors: Vec<Diagnostic>,
    omitted: usize,
    is_limit: bool,
}

impl Diagnostics {
    /// The errors.
    pub fn errors(&self) -> &[Diagnostic] {
        &self.errors
    }

    /// How many more errors there are, past the 100 that are listed.
    pub fn omitted(&self) -> usize {
        self.omitted
    }

    /// Whether the text was refused for its size rather than for a mistake.
    pub fn is_limit(&self) -> bool {
        self.is_limit
    }

    /// Makes each error display with the text of its line.
    pub(crate) fn quoting_text(mut self) -> Self {
        for error in &mut self.errors {
            error.quotes_text = true;
        }
        self
    }
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.errors.iter().format("\n"))?;
        match self.omitted {
            0 => Ok(()),
            more => write!(f, "\nand {more} more"),
        }
    }
}

impl std::error::Error for Diagnostics {}

/// Collects diagnostics about slices of one text.
#[derive(Debug)]
pub(crate) struct Report<'a> {
    text: &'a str,
    /// By start. A line in a module is reported once, however often the module is used.
    found: BTreeMap<usize, (usize, String, String)>,
    /// A bit for each byte of the text: whether a diagnostic that was not kept starts there.
    omitted: Vec<u8>,
    is_limit: bool,
}

impl<'a> Report<'a> {
    const MOST: usize = 100;
    /// How many bytes of a line are shown on each side of a fault, and of the fault itself.
    const CONTEXT: usize = 200;

    pub fn new(text: &'a str) -> Self {
        Self {
            text,
            found: BTreeMap::new(),
            omitted: Vec::new(),
            is_limit: false,
        }
    }

    /// Where `word`, a slice of the text, starts.
    pub fn offset(&self, word: &str) -> usize {
        word.as_ptr().addr() - self.text.as_ptr().addr()
    }

    /// The text from the first of `words` to the last.
    pub fn stretch(&self, words: &[&str]) -> &'a str {
        let last = words[words.len() - 1];
        &self.text[self.offset(words[0])..self.offset(last) + last.len()]
    }

    pub fn has(&self, word: &str) -> bool {
        self.found.contains_key(&self.offset(word))
    }

    /// Announces a diagnostic about `word`. Says whether it would be kept, and so is worth a search
    /// for a hint. One that finds no room is counted.
    pub fn wants(&mut self, word: &str) -> bool {
        let (is_new, has_room) = (!self.has(word), self.found.len() < Self::MOST);
        if is_new && !has_room {
            let at = self.offset(word);
            self.omitted.resize(self.text.len() / 8 + 1, 0);
            self.omitted[at / 8] |= 1 << (at % 8);
        }
        is_new && has_room
    }

    pub fn omitted(&self) -> usize {
        self.omitted
            .iter()
            .map(|byte| byte.count_ones() as usize)
            .sum()
    }

    pub fn error(&mut self, word: &str, message: impl Into<String>, hint: impl Into<String>) {
        if self.wants(word) {
            let entry = (
                word.len(),
                printable(&message.into()),
                printable(&hint.into()),
            );
            self.found.insert(self.offset(word), entry);
        }
    }

    pub fn limit(&mut self, word: &str, message: impl Into<String>, hint: impl Into<String>) {
        self.is_limit = self.found.is_empty();
        self.error(word, message, hint);
    }

    /// The value, or else `None` after reporting why `word` gave none.
    pub fn accept<T>(&mut self, word: &str, read: Result<T, Misread>) -> Option<T> {
        read.map_err(|misread| self.error(word, misread.message, misread.hint))
            .ok()
    }

    /// The number of the line that `word` is on.
    pub fn line(&self, word: &str) -> usize {
        1 + line_breaks(&self.text[..self.offset(word)])
    }

    pub fn is_clean(&self) -> bool {
        self.found.is_empty()
    }

    pub fn into_errors(self) -> Diagnostics {
        Diagnostics {
            is_limit: self.is_limit,
            omitted: self.omitted(),
            errors: self.into_list(),
        }
    }

    pub fn into_list(self) -> Vec<Diagnostic> {
        let text = self.text;
        let boundary = |at: usize| {
            (at.min(text.len())..=text.len())
                .find(|&at| text.is_char_boundary(at))
                .unwrap_or(text.len())
        };
        let (mut line, mut counted) = (1, 0);
        let mut list = Vec::new();
        for (start, (length, message, hint)) in self.found {
            line += line_breaks(&text[counted..start]);
            counted = start;
            let end = boundary(start + length.min(Self::CONTEXT));
            let before = &text[boundary(start.saturating_sub(Self::CONTEXT))..start];
            let before = before.rsplit(['\n', '\r', '\u{feff}']).next().unwrap_or("");
            let after = &text[end..boundary(end + Self::CONTEXT)];
            let after = after.split(['\n', '\r']).next().unwrap_or("");
            let [before, word, after] = [before, &text[start..end], after].map(printable);
            list.push(Diagnostic {
                line,
                span: before.len()..before.len() + word.len(),
                text: before + &word + &after,
                message,
                hint,
                quotes_text: false,
            });
        }
        list
    }
}

/// Counts LF, CRLF and CR alike.
pub(crate) fn line_breaks(text: &str) -> usize {
    text.matches(['\n', '\r']).count() - text.matches("\r\n").count()
}

/// Keeps a file's control characters, and its megabyte words, off the reader's terminal.
fn printable(text: &str) -> String {
    text.chars()
        .take(1_000)
        .map(|c| {
            if c.is_control() && c != '\t' {
                '\u{fffd}'
            } else {
                c
            }
        })
        .collect()
}

//! Errors and warnings that point at a place in a text.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::origin::{SourceFile, WrittenOut};
use super::quantity::Misread;

/// One error or warning about a netlist or a script.
///
/// It displays as `line 12: contact of "K9", but no such part; did you mean "K8"?`
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    file: Option<PathBuf>,
    line: usize,
    text: String,
    span: Range<usize>,
    message: String,
    hint: String,
    /// There is no file in which to look the line up.
    quotes_text: bool,
}

impl Diagnostic {
    /// The included file that has the line, or `None` for the text that was given.
    pub fn file(&self) -> Option<&Path> {
        self.file.as_deref()
    }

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
        if let Some(file) = &self.file {
            write!(f, " of {}", file.display())?;
        }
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
    /// What the words are slices of.
    text: &'a str,
    /// What the user wrote. It is `text`, unless that was written out from it.
    source: &'a str,
    files: &'a [SourceFile],
    written_out: Option<&'a WrittenOut>,
    /// While a module is being written out: where the `use` that gave it its values is in the source.
    pub used_at: Option<usize>,
    /// By start in `source`. A line in a module is reported once, however often the module is used.
    found: BTreeMap<usize, (usize, String, String)>,
    /// A bit for each byte of the source: whether a diagnostic that was not kept starts there.
    omitted: Vec<u8>,
    is_limit: bool,
}

impl<'a> Report<'a> {
    const MOST: usize = 100;
    /// How many bytes of a line are shown on each side of a fault, and of the fault itself.
    const CONTEXT: usize = 200;

    pub fn new(text: &'a str) -> Self {
        Self::of_files(text, &[])
    }

    /// For the texts of several files, end to end.
    pub fn of_files(text: &'a str, files: &'a [SourceFile]) -> Self {
        Self {
            text,
            source: text,
            files,
            written_out: None,
            used_at: None,
            found: BTreeMap::new(),
            omitted: Vec::new(),
            is_limit: false,
        }
    }

    /// From here on, words are slices of the text that was written out.
    pub fn follow(&mut self, written_out: &'a WrittenOut) {
        self.text = &written_out.text;
        self.written_out = Some(written_out);
    }

    /// The start and the length of `word` in the source.
    fn place(&self, word: &str) -> (usize, usize) {
        let (at, length) = (self.offset(word), word.len());
        (self.written_out).map_or((at, length), |text| text.source(at, length))
    }

    /// What the user wrote for `word`.
    pub fn as_written(&self, word: &str) -> &'a str {
        let (at, length) = self.place(word);
        &self.source[at..at + length]
    }

    fn file_at(&self, at: usize) -> Option<&'a SourceFile> {
        let after = self.files.partition_point(|file| file.bytes.start <= at);
        self.files.get(after.checked_sub(1)?)
    }

    /// Whether the file of `word` says that it is of format 1.
    pub fn is_in_format_1(&self, word: &str) -> bool {
        let file = self.file_at(self.place(word).0);
        file.is_some_and(|file| file.version == Some(1))
    }

    /// Reports `word` if its file says that it is of format 1, and says whether it does not.
    pub fn check_new(&mut self, word: &str) -> bool {
        let is_old = self.is_in_format_1(word);
        if is_old {
            self.refuse_in_format_1(word);
        }
        !is_old
    }

    pub fn refuse_in_format_1(&mut self, word: &str) {
        let hint = "change the line \"format 1\" to \"format 2\"";
        self.error(word, format!("\"{word}\" is not in format 1"), hint);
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
        self.found.contains_key(&self.place(word).0)
    }

    /// Announces a diagnostic about `word`. Says whether it would be kept, and so is worth a search
    /// for a hint. One that finds no room is counted.
    pub fn wants(&mut self, word: &str) -> bool {
        let (is_new, has_room) = (!self.has(word), self.found.len() < Self::MOST);
        if is_new && !has_room {
            let at = self.place(word).0;
            self.omitted.resize(self.source.len() / 8 + 1, 0);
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
            let (at, length) = self.place(word);
            let mut message = printable(&message.into());
            let used_at =
                (self.written_out).map_or(self.used_at, |text| text.used_at(self.offset(word)));
            if let Some(used_at) = used_at.filter(|_| self.as_written(word).contains('{')) {
                message += &format!(", with the values of {}", self.line_at(used_at, at));
            }
            let entry = (length, message, printable(&hint.into()));
            self.found.insert(at, entry);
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

    /// Names the line that `word` is on, for a message about `beside`: `line 3`, or `line 3 of a.relay`.
    pub fn line(&self, word: &str, beside: &str) -> String {
        self.line_at(self.place(word).0, self.place(beside).0)
    }

    fn line_at(&self, at: usize, beside: usize) -> String {
        let start = |at| self.file_at(at).map_or(0, |file| file.bytes.start);
        let line = 1 + line_breaks(&self.source[start(at)..at]);
        match self.file_at(at).and_then(|file| file.path.as_ref()) {
            _ if start(at) == start(beside) => format!("line {line}"),
            Some(path) => format!("line {line} of {}", path.display()),
            None => format!("line {line} of the main file"),
        }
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

    pub fn into_list(mut self) -> Vec<Diagnostic> {
        let text = self.source;
        let boundary = |at: usize| {
            (at.min(text.len())..=text.len())
                .find(|&at| text.is_char_boundary(at))
                .unwrap_or(text.len())
        };
        let (mut line, mut counted) = (1, 0);
        let mut list = Vec::new();
        for (start, (length, message, hint)) in std::mem::take(&mut self.found) {
            let file = self.file_at(start);
            if let Some(file) = file.filter(|file| file.bytes.start > counted) {
                (line, counted) = (1, file.bytes.start);
            }
            line += line_breaks(&text[counted..start]);
            counted = start;
            let end = boundary(start + length.min(Self::CONTEXT));
            let before = &text[boundary(start.saturating_sub(Self::CONTEXT))..start];
            let before = before.rsplit(['\n', '\r', '\u{feff}']).next().unwrap_or("");
            let after = &text[end..boundary(end + Self::CONTEXT)];
            let after = after.split(['\n', '\r']).next().unwrap_or("");
            let [before, word, after] = [before, &text[start..end], after].map(printable);
            list.push(Diagnostic {
                file: file.and_then(|file| file.path.clone()),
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

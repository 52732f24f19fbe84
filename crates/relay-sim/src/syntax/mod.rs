//! Reads netlists and scripts. Both are lines of words, with numbers that take units.

mod condition;
mod diagnostic;
#[cfg_attr(not(feature = "check"), allow(dead_code))]
mod expression;
pub(crate) mod netlist;
mod origin;
pub(crate) mod quantity;
mod script;

pub use condition::Condition;
pub use diagnostic::{Diagnostic, Diagnostics};
pub(crate) use diagnostic::{Report, line_breaks};
#[cfg(feature = "check")]
pub use expression::ExpressionError;
#[allow(unused_imports)]
pub(crate) use expression::{Expression, Term};
pub use netlist::{Netlist, PartOptions};
pub use script::{Script, Step};

/// The latest version of both formats.
const FORMAT: u32 = 2;

/// White space, with the invisible marks that editors and pasting leave behind.
pub(crate) fn is_blank(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}' | '\u{1a}')
}

/// The text between line ends. It searches bytes, which is faster than decoding characters.
fn raw_lines(text: &str) -> impl Iterator<Item = &str> {
    let mut start = 0;
    let pieces = text.as_bytes().split(|byte| matches!(byte, b'\n' | b'\r'));
    pieces.map(move |piece| {
        let line = &text[start..start + piece.len()];
        start += piece.len() + 1;
        line
    })
}

/// The words of each line that has any. `=` is a word of its own.
///
/// Every word is a slice of `text`, which is how a [`Report`] knows its place.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = Vec<&str>> {
    raw_lines(text)
        .map(|line| {
            let code = line.split_once('#').map_or(line, |(code, _)| code);
            code.split(is_blank)
                .flat_map(|word| word.split_inclusive('='))
                .flat_map(|word| {
                    let (key, sign) = word.split_at(word.trim_end_matches('=').len());
                    [key, sign]
                })
                .filter(|word| !word.is_empty())
                .collect::<Vec<_>>()
        })
        .filter(|words| !words.is_empty())
}

/// Reports the first control character in a line, and says whether there is none.
pub(crate) fn check_plain(words: &[&str], report: &mut Report<'_>) -> bool {
    let found = words.iter().find(|word| word.contains(char::is_control));
    if let Some(word) = found {
        report.error(word, "a control character", "is this a text file?");
    }
    found.is_none()
}

/// The hint for a line that starts as a comment does in some other language.
pub(crate) fn comment_hint(word: &str) -> Option<String> {
    word.starts_with(['/', ';', '*', '%', '-'])
        .then(|| "a comment starts with #".into())
}

/// Checks a `format` line, and says whether the rest of the file can be read.
pub(crate) fn check_format(words: &[&str], report: &mut Report<'_>) -> bool {
    match *words {
        [_, "1" | "2"] => true,
        [_, version] if version.parse::<u32>().is_ok() => {
            report.error(
                version,
                format!("this is format {version}, but only formats 1 and {FORMAT} are known"),
                "a newer version of this program may read it",
            );
            false
        }
        _ => {
            report.error(
                report.stretch(words),
                "\"format\" takes one version number",
                format!("write \"format {FORMAT}\""),
            );
            true
        }
    }
}

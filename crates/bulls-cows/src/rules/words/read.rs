//! Word lists as people save them.

use super::{Word, Words, letters, normalise};
use crate::rules::Error;
use crate::rules::notation::{excerpt, is_blank};

/// What people call a column of words, or of weights.
const HEADINGS: &str = "word words answer answers guess guesses secret secrets solution solutions \
    term lemma weight count frequency freq probability chance wort mot palabra palavra parola \
    слово λέξη 単語";

impl Words {
    /// Reads a list: one word a line, with an optional weight after a comma, a semicolon, a tab or
    /// a space. A word with no weight has 1.
    ///
    /// Blank lines and lines that start with `#` are skipped, and so are quotes around a field. The
    /// first line is a header if it cannot be an entry and looks like one: `word` above words of
    /// another length, or `word,count`. [`fsm_core::text::decode`] gets `text` from a file's bytes.
    ///
    /// # Errors
    ///
    /// As [`weighted`](Self::weighted), with the line.
    pub fn parse(text: &str) -> Result<Self, Error> {
        let lines = text.lines().flat_map(|line| line.split('\r')).zip(1..);
        let mut entries = lines
            .map(|(text, line)| (fields(text), line))
            .filter(|&(fields, _)| fields != ("", "") && !fields.0.starts_with('#'));
        let mut ahead = entries.clone();
        if let (Some((first, _)), Some((second, _))) = (ahead.next(), ahead.next())
            && is_header(first, second)
        {
            entries.next();
        }
        Self::collect(&mut entries.map(|((word, text), line)| {
            let bad = || Error::BadWeight {
                line,
                text: excerpt(text),
            };
            let weight = (!text.is_empty()).then(|| weight(text).ok_or_else(bad));
            Word::new(word, weight.transpose()?, line)
        }))
    }
}

fn is_separator(character: char) -> bool {
    matches!(character, ',' | ';') || is_blank(character)
}

/// The word of a line, and whatever follows it.
fn fields(line: &str) -> (&str, &str) {
    fn unquoted(field: &str) -> &str {
        let inner = field.strip_prefix('"').and_then(|f| f.strip_suffix('"'));
        inner.map_or(field, str::trim)
    }
    let line = line.trim_start_matches(is_blank);
    let (word, rest) = line.split_once(is_separator).unwrap_or((line, ""));
    let rest = rest.trim_start_matches(is_blank);
    let is_spaced = line[word.len()..].starts_with(is_blank);
    let rest = rest
        .strip_prefix([',', ';'])
        .filter(|_| is_spaced)
        .unwrap_or(rest);
    let rest = rest
        .trim_start_matches(is_blank)
        .trim_end_matches(is_separator);
    let is_two_columns = line[word.len()..].starts_with(',') && !rest.starts_with('"');
    if is_two_columns && rest.contains(',') {
        // A third column. With the separator in front, it cannot pass for a decimal fraction.
        return (unquoted(word), &line[word.len()..]);
    }
    (unquoted(word), unquoted(rest))
}

fn weight(text: &str) -> Option<f64> {
    let number: f64 = match text.split_once(',') {
        // `1,234` may be a thousand or a little over one.
        Some((whole, fraction)) if whole.is_empty() || (fraction.len() == 3 && whole != "0") => {
            return None;
        }
        Some((whole, fraction)) => format!("{whole}.{fraction}").parse().ok()?,
        None => text.parse().ok()?,
    };
    (number.is_finite() && number > 0.0).then_some(number)
}

fn is_header((word, rest): (&str, &str), next: (&str, &str)) -> bool {
    let is_heading = |text: &str| HEADINGS.split(' ').any(|known| known == normalise(text));
    let length = |word| letters(&normalise(word)).count();
    let is_odd = length(word) != length(next.0);
    match rest {
        "" => is_odd && is_heading(word),
        _ if rest.contains(|c: char| c.is_ascii_digit()) => false,
        _ => is_heading(word) || is_heading(rest) || (is_odd && !next.1.is_empty()),
    }
}

//! Word lists as people save them.

use std::cell::LazyCell;

use itertools::Itertools;

use super::weight::{Marks, is_doubtful, number};
use super::{Store, Words, letters, normalise};
use crate::rules::Error;
use crate::rules::notation::{excerpt, is_blank};

/// What people call a list, or a column of words or of weights. Each may end in `s`.
const HEADINGS: &str = "word wordlist list answer guess guesses secret solution term lemma entry \
    name item token allowed weight count frequency freq probability prob chance score sep wort wörter mot \
    palabra palavra parola слово слова λέξη 単語";

/// How many lines are looked at to tell a header from the entries.
const SAMPLE: usize = 24;

/// The first field of a line, and whatever follows it.
type Fields<'t> = (&'t str, &'t str);

impl Words {
    /// Reads a list: one word a line, with an optional weight after a comma, a semicolon, a tab or
    /// a space. A word with no weight has 1.
    ///
    /// Blank lines and lines that start with `#` are skipped, and so are quotes around a field, and
    /// a header such as `word,count`. A lone heading that is as long as the words, such as `guess`,
    /// is a word, unless it stands above words with weights, or above many that are in order
    /// or that lack its capitals.
    /// A last line `total`, with the sum of three or more weights above it, is skipped too.
    /// [`fsm_core::text::decode`] gets `text` from a file's bytes.
    ///
    /// # Errors
    ///
    /// As [`weighted`](Self::weighted), with the line, and [`Error::AmbiguousWeight`].
    pub fn parse(text: &str) -> Result<Self, Error> {
        let lines = text.lines().flat_map(|line| line.split('\r')).zip(1..);
        let entries = lines
            .map(|(text, line)| (fields(text), line))
            .filter(|&(fields, _)| fields != ("", "") && !fields.0.starts_with('#'));
        let top = Vec::from_iter(entries.clone().take(SAMPLE).map(|(fields, _)| fields));
        let headers = (1..top.len()).take_while(|&at| is_header(top[at - 1], at == 1, &top[at..]));
        let entries = entries.skip(headers.count());
        let marks = LazyCell::new({
            let entries = entries.clone();
            move || Marks::of(entries.map(|((_, weight), _)| weight))
        });
        let (mut store, mut sum, mut weights) = (Store::default(), 0.0, 0);
        let mut entries = entries.peekable();
        while let Some(((word, text), line)) = entries.next() {
            if text.is_empty() {
                store.push(word, None, line)?;
                continue;
            }
            let Some(weight) = number(text) else {
                let text = excerpt(text);
                return Err(Error::BadWeight { line, text });
            };
            if is_doubtful(text) && !marks.read_as_decimal() {
                let text = excerpt(text);
                return Err(Error::AmbiguousWeight { line, text });
            }
            let is_sum = weights > 2 && (weight - sum).abs() <= sum * 1e-9;
            if is_sum && entries.peek().is_none() && word.eq_ignore_ascii_case("total") {
                break;
            }
            (sum, weights) = (sum + weight, weights + 1);
            store.push(word, Some(weight), line)?;
        }
        Self::of(store)
    }
}

fn is_separator(character: char) -> bool {
    matches!(character, ',' | ';') || is_blank(character)
}

fn fields(line: &str) -> Fields<'_> {
    fn unquoted(field: &str) -> &str {
        let inner = field.strip_prefix('"').and_then(|f| f.strip_suffix('"'));
        inner.map_or(field, str::trim)
    }
    let line = line.trim_start_matches(is_blank);
    let Some(end) = line.find(is_separator) else {
        return (unquoted(line), "");
    };
    let rest = line[end..].trim_start_matches(is_blank);
    let weight = rest.strip_prefix([',', ';']).unwrap_or(rest);
    let weight = weight
        .trim_start_matches(is_blank)
        .trim_end_matches(is_separator);
    if rest.starts_with(',') && !weight.starts_with('"') && weight.contains(',') {
        // A third column. With the separator in front, it cannot pass for a decimal fraction.
        return (unquoted(&line[..end]), rest);
    }
    (unquoted(&line[..end]), unquoted(weight))
}

fn has_heading(text: &str) -> bool {
    let text = normalise(text);
    let mut tokens = text.split(|c: char| !c.is_alphabetic());
    tokens.any(|token| {
        let mut known = HEADINGS.split(' ');
        known.any(|known| matches!(token.strip_prefix(known), Some("" | "s")))
    })
}

fn is_number_like(text: &str) -> bool {
    let unsigned = text.trim_start_matches(['-', '+', '.', ',', '"']);
    unsigned.starts_with(|first: char| first.is_ascii_digit())
}

/// Whether a line is no entry, but the title or the column names of those `below`.
///
/// A line with one fault is an entry, so that the fault is reported: `cat` or `crane,x` above `slate,3`.
fn is_header((word, rest): Fields, is_first: bool, below: &[Fields]) -> bool {
    let length = |word| letters(&normalise(word)).count();
    let is_odd = below.iter().filter(|f| length(f.0) == length(word)).count() * 2 < below.len();
    if !rest.is_empty() {
        let is_title = is_odd && !rest.contains(|c: char| c.is_ascii_digit());
        let is_named = has_heading(rest) || (has_heading(word) && (is_odd || is_first));
        return !is_number_like(rest) && (is_named || (is_title && is_first));
    }
    let is_out_of_order = || {
        let words = below.iter().map(|fields| normalise(fields.0)).collect_vec();
        words.len() >= SAMPLE / 2 && words.is_sorted() && normalise(word) > words[words.len() - 1]
    };
    let has_capital = |word: &str| word.contains(char::is_uppercase);
    let alone_has_capital = || {
        below.len() >= SAMPLE / 2 && has_capital(word) && !below.iter().any(|f| has_capital(f.0))
    };
    let stands_out = || {
        below.iter().all(|fields| !fields.1.is_empty()) || is_out_of_order() || alone_has_capital()
    };
    has_heading(word) && (is_odd || word.contains([':', '=']) || (is_first && stands_out()))
}

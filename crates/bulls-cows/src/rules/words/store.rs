//! The words of a list in one string, as they come and then in order.

use std::ops::Range;

use super::{Words, letters, normalise};
use crate::rules::Error;
use crate::rules::notation::excerpt;

#[derive(Default)]
pub(super) struct Store {
    text: String,
    entries: Vec<Entry>,
}

struct Entry {
    /// The first eight bytes, which settle most comparisons without a look at the text.
    prefix: u64,
    bytes: Range<usize>,
    /// 0 if none was given.
    weight: f64,
    line: u32,
    /// In letters, up to 255.
    length: u8,
}

impl Store {
    pub fn push(&mut self, given: &str, weight: Option<f64>, line: usize) -> Result<(), Error> {
        let word = normalise(given);
        let is_reserved = |c: char| c.is_whitespace() || c.is_control() || c == '=' || c == ',';
        if word.is_empty() || word.contains(is_reserved) {
            let word = excerpt(given);
            return Err(Error::BadWord { line, word });
        }
        if let Some(weight) = weight.filter(|weight| !(weight.is_finite() && *weight > 0.0)) {
            let text = format!("{weight:?}");
            return Err(Error::BadWeight { line, text });
        }
        let first_bytes = word.bytes().zip((0..8).rev());
        self.entries.push(Entry {
            prefix: first_bytes
                .map(|(byte, at)| u64::from(byte) << (8 * at))
                .sum(),
            bytes: self.text.len()..self.text.len() + word.len(),
            weight: weight.unwrap_or(0.0),
            line: line.try_into().unwrap_or(u32::MAX),
            length: letters(&word).count().min(255) as u8,
        });
        self.text += &word;
        // Repeats do not count towards the limit, but they must not fill the memory.
        if self.entries.len() == Words::MAX_WORDS + Words::MAX_WORDS / 4 {
            self.merge_repeats()?;
        }
        Ok(())
    }

    fn word(&self, entry: &Entry) -> &str {
        &self.text[entry.bytes.clone()]
    }

    pub fn words(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.entries.iter().map(|entry| self.word(entry))
    }

    pub fn weights(&self) -> impl Iterator<Item = f64> {
        let weights = self.entries.iter().map(|entry| entry.weight);
        weights.map(|weight| if weight == 0.0 { 1.0 } else { weight })
    }

    /// The length of all words. If they differ, the odd one is to blame, even if it comes first.
    pub fn common_length(&self) -> Result<usize, Error> {
        let mut counts = [0usize; 256];
        for entry in &self.entries {
            counts[usize::from(entry.length)] += 1;
        }
        let most = counts.into_iter().max();
        let is_usual = |entry: &&Entry| Some(counts[usize::from(entry.length)]) == most;
        let usual = self.entries.iter().find(is_usual).ok_or(Error::NoWords)?;
        let length = letters(self.word(usual)).count();
        match self.entries.iter().find(|odd| odd.length != usual.length) {
            Some(odd) => Err(Error::UnequalWords {
                line: odd.line as usize,
                word: excerpt(self.word(odd)),
                found: letters(self.word(odd)).count(),
                other: excerpt(self.word(usual)),
                expected: length,
            }),
            None if length > Words::MAX_LENGTH => Err(Error::WordTooLong {
                line: usual.line as usize,
                word: excerpt(self.word(usual)),
                length,
            }),
            None => Ok(length),
        }
    }

    /// Sorts the words, and leaves one of each.
    pub fn merge_repeats(&mut self) -> Result<(), Error> {
        let text = std::mem::take(&mut self.text);
        let word = |entry: &Entry| &text[entry.bytes.clone()];
        let order =
            |a: &Entry, b: &Entry| a.prefix.cmp(&b.prefix).then_with(|| word(a).cmp(word(b)));
        // The stable sort keeps repeats in the order of their lines, and is quick on sorted runs.
        self.entries.sort_by(order);
        let mut clash = None;
        self.entries.dedup_by(|later, first| {
            if order(later, first).is_ne() {
                return false;
            }
            if first.weight == 0.0 {
                (first.weight, first.line) = (later.weight, later.line);
            } else if later.weight != 0.0 && later.weight != first.weight {
                clash.get_or_insert_with(|| Error::TwoWeights {
                    line: later.line as usize,
                    word: excerpt(word(later)),
                    first: first.line as usize,
                });
            }
            true
        });
        let too_many = (self.entries.len() > Words::MAX_WORDS).then_some(Error::TooManyWords);
        clash.or(too_many).map_or(Ok(()), Err)?;
        self.text.reserve(text.len());
        for entry in &mut self.entries {
            let start = self.text.len();
            self.text += word(entry);
            entry.bytes = start..self.text.len();
        }
        Ok(())
    }
}

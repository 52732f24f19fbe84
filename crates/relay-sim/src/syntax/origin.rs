//! Where the words of a netlist were written: in which file, and behind which template.

use std::path::PathBuf;

/// One of the files of a netlist, whose texts stand end to end.
#[derive(Debug)]
pub(crate) struct SourceFile {
    /// `None` for the first file, which the caller knows.
    pub path: Option<PathBuf>,
    pub bytes: std::ops::Range<usize>,
    /// What its `format` line says.
    pub version: Option<u32>,
}

/// A netlist with its templates written out.
#[derive(Debug, Default)]
pub(crate) struct WrittenOut {
    pub text: String,
    words: Vec<Word>,
    /// Where each module starts in the text, and where the `use` that gave it its values is in the files.
    modules: Vec<(usize, Option<usize>)>,
}

/// A word that starts at `at` comes from `length` bytes at `source`.
#[derive(Clone, Copy, Debug)]
struct Word {
    at: usize,
    source: usize,
    length: usize,
}

impl WrittenOut {
    /// Adds a word, which stands for these bytes of the files.
    pub fn push(&mut self, word: &str, source: usize, length: usize) {
        let at = self.text.len();
        self.words.push(Word { at, source, length });
        self.text.extend([word, " "]);
    }

    /// Starts a module, whose values come from the `use` at this byte of the files, or are its defaults.
    pub fn begin_module(&mut self, used_at: Option<usize>) {
        self.modules.push((self.text.len(), used_at));
    }

    /// The `use` that gave its values to the module at this byte of the text.
    pub fn used_at(&self, at: usize) -> Option<usize> {
        let after = self.modules.partition_point(|module| module.0 <= at);
        self.modules[after.checked_sub(1)?].1
    }

    /// The start and the length of the words in the files that gave these bytes of the text.
    /// No bytes at the end of a word stay at its end.
    pub fn source(&self, at: usize, length: usize) -> (usize, usize) {
        let word = |at| {
            let after = self.words.partition_point(|word| word.at <= at);
            self.words.get(after.saturating_sub(1))
        };
        let (Some(first), Some(last)) = (word(at), word(at + length)) else {
            return (0, 0);
        };
        let end = last.source + last.length;
        if length == 0 && at > first.at {
            (end, 0)
        } else {
            (first.source, end.saturating_sub(first.source))
        }
    }
}

//! Rust names for ids and events, and Rust comments for any text.

use std::collections::{HashMap, HashSet};

/// Longer names help nobody, and would let a small document give a huge module.
const MAX_LETTERS: usize = 64;

fn words(text: &str) -> impl Iterator<Item = &str> {
    let fits = |letter: char| letter.is_alphanumeric() && unicode_ident::is_xid_continue(letter);
    text.split(move |letter| !fits(letter))
        .filter(|word| !word.is_empty())
}

/// Hands out names that differ in more than case, since the macro derives lower-case names from them.
#[derive(Default)]
pub(super) struct Names {
    taken: HashSet<String>,
    /// The last number that each stem was given.
    numbers: HashMap<String, usize>,
}

impl Names {
    /// A name in upper camel case. It starts with `filler` if `text` cannot start one.
    pub fn variant(&mut self, text: &str, filler: &str) -> String {
        let mut name = String::new();
        for word in words(text) {
            // `b1.1` must not read as `b11`.
            if name.ends_with(char::is_numeric) && word.starts_with(char::is_numeric) {
                name.push('_');
            }
            let is_shouted = !word.contains(char::is_lowercase);
            for (place, letter) in word.chars().enumerate() {
                match place {
                    0 => name.extend(letter.to_uppercase()),
                    _ if is_shouted => name.extend(letter.to_lowercase()),
                    _ => name.push(letter),
                }
            }
        }
        let mut name: String = name.chars().take(MAX_LETTERS).collect();
        // In lower case these three cannot be written even as raw identifiers.
        if ["self", "super", "crate"].contains(&&*name.to_lowercase()) {
            name.push_str(filler);
        } else if !name.starts_with(unicode_ident::is_xid_start) {
            name.insert_str(0, filler);
        }
        self.unique(name.trim_end_matches('_'))
    }

    /// A name in snake case: `verb`, and the first words of `text`.
    pub fn method(&mut self, verb: &str, text: &str) -> String {
        let all: Vec<_> = [verb].into_iter().chain(words(text).take(4)).collect();
        let name: String = all
            .join("_")
            .to_lowercase()
            .chars()
            .take(MAX_LETTERS)
            .collect();
        self.unique(name.trim_end_matches('_'))
    }

    fn unique(&mut self, stem: &str) -> String {
        let joint = if stem.ends_with(char::is_numeric) {
            "_"
        } else {
            ""
        };
        let number = self.numbers.entry(stem.to_lowercase()).or_insert(1);
        let mut name = stem.to_owned();
        while !self.taken.insert(name.to_lowercase()) {
            *number += 1;
            name = format!("{stem}{joint}{number}");
        }
        name
    }
}

/// `text` as line comments, without its common indentation.
pub(super) fn comment(text: &str, indent: &str) -> String {
    let margin = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let lines = || text.trim().lines().filter(|line| !line.trim().is_empty());
    let common = lines().skip(1).map(margin).min().unwrap_or(0);
    let mut out = String::new();
    for line in lines() {
        out.extend([indent, "// "]);
        for letter in line[common.min(margin(line))..].trim_end().chars() {
            // The compiler refuses a comment that changes the direction of the text.
            if letter.is_control() && letter != '\t'
                || matches!(letter, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
            {
                out.extend(letter.escape_default());
            } else {
                out.push(letter);
            }
        }
        out.push('\n');
    }
    out
}

/// The start of `text` on one line, for a message.
pub(super) fn excerpt(text: &str) -> String {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    match line.char_indices().nth(60) {
        Some((cut, _)) => format!("{}…", &line[..cut]),
        None => line,
    }
}

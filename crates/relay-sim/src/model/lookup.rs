//! Finds parts by the names that people type.

use super::{PartId, Wiring, suggest, unquote};

impl Wiring {
    /// As [`part`](Self::part), with an error to pass on.
    pub fn find(&self, name: &str) -> Result<PartId, UnknownPart> {
        self.part(name).ok_or_else(|| UnknownPart {
            name: name.into(),
            suggestion: suggest(name, self.parts.iter().map(|part| part.name.as_str())),
        })
    }

    /// As [`find`](Self::find), for a name that may stand in quotes.
    pub fn find_quoted(&self, text: &str) -> Result<PartId, UnknownPart> {
        match unquote(text) {
            Some((name, length)) if length == text.len() && self.part(text).is_none() => {
                self.find(&name)
            }
            _ => self.find(text),
        }
    }

    /// The bytes of the name that `text` starts with: up to its closing quote, or else up to a
    /// character that `ends` it. A part's own name may start with a quote, and then opens none.
    pub fn name_length(&self, text: &str, ends: impl Fn(char) -> bool) -> usize {
        let bare = text.find(ends).unwrap_or(text.len());
        let quoted = unquote(text).filter(|_| self.part(&text[..bare]).is_none());
        quoted.map_or(bare, |(_, length)| length)
    }
}

/// A name that no part of the circuit has.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("no part is named \"{name}\"{}", suggestion.as_ref().map_or(String::new(), |hint| format!("; {hint}")))]
pub struct UnknownPart {
    name: String,
    suggestion: Option<String>,
}

impl UnknownPart {
    /// The name that was asked for.
    pub fn name(&self) -> &str {
        &self.name
    }
}

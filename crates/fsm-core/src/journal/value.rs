//! A user's value as a journal stores it, and the exact comparison of two.

use core::{fmt, slice};
use std::string::String;
use std::vec::Vec;

use serde::de::{Deserializer, Error, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::nulls::Null;

/// As deep as `serde_json` reads a value.
const MAX_DEPTH: usize = 128;

/// JSON, and what each `null` in it stands for. The list is empty if the journal gives none.
#[derive(Debug)]
pub(super) struct Stored<T> {
    pub json: T,
    pub nulls: Vec<Null>,
}

impl Stored<&str> {
    /// Whether `found` is the same text, with the same meaning as far as the journal gives one.
    pub fn is_written_as(&self, found: &Stored<String>) -> bool {
        self.json == found.json && (self.nulls.is_empty() || self.nulls == found.nulls)
    }

    /// Whether `found` is the same value, whatever the spacing, the escapes and the order of keys.
    pub fn equals(&self, found: &Stored<String>) -> serde_json::Result<bool> {
        let known = if self.nulls.is_empty() {
            &[]
        } else {
            &found.nulls[..]
        };
        Ok(self.is_written_as(found)
            || Tree::parse(self.json, &mut self.nulls.iter(), 0)?
                == Tree::parse(&found.json, &mut known.iter(), 0)?)
    }
}

/// `serde_json::Value` would round a large integer to a float, and keep one of two equal keys.
#[derive(PartialEq)]
enum Tree<'a> {
    Null(Option<Null>),
    /// An integer of any size, or a Boolean.
    Literal(&'a str),
    FloatBits(u64),
    Text(String),
    Array(Vec<Self>),
    Object(Vec<(String, Self)>),
}

impl<'a> Tree<'a> {
    fn parse(
        json: &'a str,
        nulls: &mut slice::Iter<'_, Null>,
        depth: usize,
    ) -> serde_json::Result<Self> {
        if depth > MAX_DEPTH {
            return Err(Error::custom("recursion limit exceeded"));
        }
        let mut part = |raw: &'a RawValue| Self::parse(raw.get(), nulls, depth + 1);
        Ok(match json.as_bytes() {
            [b'[', ..] => {
                let items: Vec<&RawValue> = serde_json::from_str(json)?;
                Self::Array(items.into_iter().map(part).collect::<Result<_, _>>()?)
            }
            [b'{', ..] => {
                let mut entries = Vec::new();
                for (key, raw) in
                    serde_json::Deserializer::from_str(json).deserialize_map(Entries)?
                {
                    entries.push((key, part(raw)?));
                }
                entries.sort_by(|a, b| a.0.cmp(&b.0));
                Self::Object(entries)
            }
            [b'"', ..] => Self::Text(serde_json::from_str(json)?),
            b"null" => Self::Null(nulls.next().copied()),
            [b'-' | b'0'..=b'9', ..] if json.contains(['.', 'e', 'E']) => {
                Self::FloatBits(serde_json::from_str::<f64>(json)?.to_bits())
            }
            _ => Self::Literal(json),
        })
    }
}

/// Reads the entries of an object in the order of the text.
struct Entries;

impl<'de> Visitor<'de> for Entries {
    type Value = Vec<(String, &'de RawValue)>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        core::iter::from_fn(|| map.next_entry().transpose()).collect()
    }
}

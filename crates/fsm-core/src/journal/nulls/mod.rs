//! The values that JSON writes alike.
//!
//! `None`, `Some(None)`, `Some(())`, NaN and the infinities all become `null`. So a line of a
//! journal lists, under the key `nulls`, what each `null` of its values stands for. A value whose
//! every `null` is a plain `()` needs no list.

mod list;
mod restore;

use core::fmt;
use std::string::{String, ToString};
use std::vec::Vec;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub(super) use list::nulls_of;
pub(super) use restore::restore;

/// As deep as `serde_json` lets other values nest.
const MAX_SOMES: usize = 128;

/// One `null`: a leaf inside so many `Some`s. It is stored as in Rust, such as `"Some(None)"`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Null {
    somes: usize,
    leaf: Leaf,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Leaf {
    Unit,
    None,
    Nan,
    Infinity,
    NegativeInfinity,
}

impl Leaf {
    const NAMES: [(Self, &str); 5] = [
        (Self::Unit, "()"),
        (Self::None, "None"),
        (Self::Nan, "NaN"),
        (Self::Infinity, "inf"),
        (Self::NegativeInfinity, "-inf"),
    ];
}

impl fmt::Display for Null {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (open, close) = ("Some(".repeat(self.somes), ")".repeat(self.somes));
        write!(f, "{open}{}{close}", Leaf::NAMES[self.leaf as usize].1)
    }
}

impl Serialize for Null {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Null {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        let (mut inner, mut somes) = (text.as_str(), 0);
        while let Some(rest) = inner
            .strip_prefix("Some(")
            .and_then(|rest| rest.strip_suffix(')'))
        {
            (inner, somes) = (rest, somes + 1);
        }
        match Leaf::NAMES.iter().find(|(_, name)| *name == inner) {
            Some(&(leaf, _)) if somes <= MAX_SOMES => Ok(Self { somes, leaf }),
            _ => Err(D::Error::custom(format_args!(
                "null cannot stand for {text:?}"
            ))),
        }
    }
}

/// The key `nulls` of a line: a list for each of its values.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Nulls {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub event: Vec<Null>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub outputs: Vec<Null>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub state: Vec<Null>,
}

impl Nulls {
    pub fn is_empty(&self) -> bool {
        self.event.is_empty() && self.outputs.is_empty() && self.state.is_empty()
    }
}

/// The list, or none if it says no more than JSON does.
pub(super) fn unless_plain(mut nulls: Vec<Null>) -> Vec<Null> {
    if nulls
        .iter()
        .all(|null| (null.somes, null.leaf) == (0, Leaf::Unit))
    {
        nulls.clear();
    }
    nulls
}

/// `json` with its list, for a message.
pub(super) fn annotated(json: &str, nulls: &[Null]) -> String {
    let names: Vec<String> = nulls.iter().map(ToString::to_string).collect();
    std::format!("{json} (null for {})", names.join(", "))
}

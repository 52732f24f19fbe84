//! Text to nodes, in two passes: the rules may stand after the guesses that they govern.
//!
//! The first pass skips the nodes without recursion. The second streams them into one flat list,
//! so memory follows the number of nodes, and the stack is bounded by [`MAX_DEPTH`].

use std::fmt;

use serde::Deserialize;
use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, Visitor};

use super::rules::{Format1, Format2};
use super::{Error, FORMAT, MAX_DEPTH};
use crate::rules::{Board, Candidates, Clue, Code, Reply};
use crate::tree::TreeBuilder;

/// A well-formed strategy that has not been played yet. No node is marked as winning.
pub(super) struct Draft {
    pub board: Board,
    pub clues: Vec<Clue>,
    pub nodes: TreeBuilder,
    /// Whether the file lists all children in the order of their replies.
    pub is_sorted: bool,
}

#[derive(Deserialize)]
#[serde(expecting = "a strategy: an object with \"format\", \"rules\", \"clues\" and \"root\"")]
struct Header<R> {
    #[serde(rename = "format")]
    _format: u64,
    rules: R,
    #[serde(default)]
    clues: Vec<String>,
    #[serde(rename = "root")]
    _root: IgnoredAny,
}

#[derive(Deserialize)]
struct Version {
    format: u64,
}

pub(super) fn parse(text: &str, expected: Option<&Board>) -> Result<Draft, Error> {
    let text = fsm_core::support::without_bom(text);
    if text.trim().is_empty() {
        return Err(Error::Empty);
    }
    let header = header(text)?;
    let board = header.rules.board(expected)?;
    let clues = clues(&board, &header.clues).map_err(|cause| Error::Clues { cause })?;

    let mut reader = Reader {
        board: &board,
        filler: Candidates::all(&board).first(),
        nodes: TreeBuilder::default(),
        is_sorted: true,
        fault: None,
    };
    serde_json::Deserializer::from_str(text)
        .deserialize_map(File(&mut reader))
        .map_err(|error| locate(text, &error, reader.fault.take()))?;
    let (nodes, is_sorted) = (reader.nodes, reader.is_sorted);
    Ok(Draft {
        board,
        clues,
        nodes,
        is_sorted,
    })
}

fn header(text: &str) -> Result<Header<Format2>, Error> {
    // Another format may have another shape, so an unknown format number is reported first.
    let header = match serde_json::from_str(text) {
        Ok(Version { format: FORMAT }) => serde_json::from_str(text),
        // Rules of format 2 in a broken file would be blamed before the break.
        Err(error) if !error.is_data() => Err(error),
        Ok(Version { format: 1 }) | Err(_) => {
            serde_json::from_str(text).map(|header: Header<Format1>| Header {
                rules: header.rules.into(),
                clues: header.clues,
                _format: header._format,
                _root: IgnoredAny,
            })
        }
        Ok(Version { format: found }) => return Err(Error::UnknownFormat { found }),
    };
    header.map_err(|error| locate(text, &error, None))
}

fn clues(board: &Board, texts: &[String]) -> Result<Vec<Clue>, crate::rules::Error> {
    let clues: Vec<Clue> = texts
        .iter()
        .map(|text| board.parse_clue(text))
        .collect::<Result<_, _>>()?;
    if Candidates::after(board, clues.iter().copied())?.is_won() {
        return Err(crate::rules::Error::AlreadyWon);
    }
    Ok(clues)
}

/// Combines the line and column from serde's error with our own fault, which that error cannot hold.
fn locate(text: &str, error: &serde_json::Error, fault: Option<Fault>) -> Error {
    let line = error.line();
    let on_line = text.split('\n').nth(line.saturating_sub(1)).unwrap_or("");
    let before = |&(at, _): &(usize, char)| at < error.column();
    let column = on_line.char_indices().take_while(before).count().max(1);
    match fault {
        Some(fault) => fault(line, column),
        None if error.is_eof() => Error::CutOff { line },
        None => Error::Malformed {
            line,
            column,
            reason: reason(error),
        },
    }
}

/// The JSON reader's message without its place. It can quote the file, so it is kept short and plain.
fn reason(error: &serde_json::Error) -> String {
    let message = error.to_string();
    let message = message
        .rsplit_once(" at line ")
        .map_or(&*message, |(before, _)| before);
    let message = (message.replace("expected u64", "expected a whole number"))
        .replace("expected usize", "expected a whole number");
    let lead = if error.is_syntax() { "not JSON: " } else { "" };
    let plain = message.chars().filter(|letter| !letter.is_control());
    lead.chars().chain(plain.take(200)).collect()
}

/// An error that still lacks its line and column.
type Fault = Box<dyn FnOnce(usize, usize) -> Error>;

struct Reader<'b> {
    board: &'b Board,
    /// Stands in a node until its guess has been read.
    filler: Code,
    nodes: TreeBuilder,
    is_sorted: bool,
    fault: Option<Fault>,
}

impl Reader<'_> {
    fn fail<E: de::Error>(&mut self, fault: impl FnOnce(usize, usize) -> Error + 'static) -> E {
        self.fault = Some(Box::new(fault));
        E::custom("a fault")
    }

    fn bad_move<E: de::Error>(&mut self, cause: crate::rules::Error) -> E {
        self.fail(|line, column| Error::Move {
            line,
            column,
            cause,
        })
    }
}

/// Gives a JSON object to a visitor.
struct Object<V>(V);

impl<'de, V: Visitor<'de>> DeserializeSeed<'de> for Object<V> {
    type Value = V::Value;

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<V::Value, D::Error> {
        json.deserialize_map(self.0)
    }
}

/// The whole file, of which the second pass reads only `root`.
struct File<'r, 'b>(&'r mut Reader<'b>);

impl<'de> Visitor<'de> for File<'_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a strategy, as an object")
    }

    fn visit_map<M: MapAccess<'de>>(self, mut map: M) -> Result<(), M::Error> {
        while let Some(key) = map.next_key::<String>()? {
            if key == "root" {
                map.next_value_seed(Object(Subtree(self.0, TreeBuilder::ROOT, 1)))?;
            } else {
                map.next_value::<IgnoredAny>()?;
            }
        }
        Ok(())
    }
}

/// A guess and all that follows it, with the reply that leads to it and its depth.
struct Subtree<'r, 'b>(&'r mut Reader<'b>, Reply, usize);

#[derive(Deserialize)]
#[serde(field_identifier, rename_all = "lowercase")]
enum Field {
    Guess,
    Next,
}

impl<'de> Visitor<'de> for Subtree<'_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object with \"guess\" and \"next\"")
    }

    fn visit_map<M: MapAccess<'de>>(self, mut map: M) -> Result<(), M::Error> {
        let Self(reader, reply, depth) = self;
        if depth > MAX_DEPTH {
            return Err(reader.fail(|line, column| Error::TooDeep { line, column }));
        }
        // `next` may come before `guess`, so the node takes its place first and is filled in last.
        let node = reader.nodes.open(reply, reader.filler, false);
        let (mut guess, mut next) = (None, None);
        while let Some(field) = map.next_key()? {
            match field {
                Field::Guess if guess.is_some() => return Err(de::Error::duplicate_field("guess")),
                Field::Next if next.is_some() => return Err(de::Error::duplicate_field("next")),
                Field::Guess => {
                    let code = reader.board.parse_code(&map.next_value::<String>()?);
                    guess = Some(code.map_err(|cause| reader.bad_move(cause))?);
                }
                Field::Next => next = Some(map.next_value_seed(Object(Branches(reader, depth)))?),
            }
        }
        let guess = guess.ok_or_else(|| de::Error::missing_field("guess"))?;
        if i32::try_from(reader.nodes.slots.len()).is_err() {
            return Err(de::Error::custom("the strategy has 2³¹ nodes or more"));
        }
        reader.nodes.set_guess(node, guess);
        reader.nodes.close(node);
        Ok(())
    }
}

/// The value of `next`, with the depth of its guess.
struct Branches<'r, 'b>(&'r mut Reader<'b>, usize);

impl<'de> Visitor<'de> for Branches<'_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object that maps replies to guesses")
    }

    fn visit_map<M: MapAccess<'de>>(self, mut map: M) -> Result<(), M::Error> {
        let Self(reader, depth) = self;

        let (mut replies, mut is_sorted) = (Vec::new(), true);
        while let Some(key) = map.next_key::<String>()? {
            let reply = reader.board.parse_reply(&key);
            let reply = reply.map_err(|cause| reader.bad_move(cause))?;
            if reply == reader.board.winning_reply() {
                return Err(reader.fail(|line, column| Error::PlaysOn { line, column }));
            }
            is_sorted &= replies.last().is_none_or(|&last| last < reply);
            if !is_sorted && replies.contains(&reply) {
                return Err(reader.fail(move |line, column| Error::DuplicateReply {
                    line,
                    column,
                    reply,
                }));
            }
            replies.push(reply);
            map.next_value_seed(Object(Subtree(reader, reply, depth + 1)))?;
        }
        reader.is_sorted &= is_sorted;
        Ok(())
    }
}

//! The methods that stand for what needs SCXML's data model, for the user to fill in.

use std::collections::HashMap;

use super::Note;
use super::names::{Names, excerpt};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Purpose {
    Condition,
    Script,
    Delay,
}

pub(super) struct Place {
    pub name: String,
    pub purpose: Purpose,
    pub line: usize,
    pub text: String,
}

#[derive(Default)]
pub(super) struct Places {
    pub all: Vec<Place>,
    names: Names,
    known: HashMap<(Purpose, String), usize>,
}

/// The part of a script or an expression that tells the most about it.
fn gist(purpose: Purpose, text: &str) -> (&str, &str) {
    match purpose {
        Purpose::Condition => ("holds", text.strip_prefix("guard(").unwrap_or(text)),
        Purpose::Delay => ("delay", text.strip_prefix("delay(").unwrap_or(text)),
        Purpose::Script => match text
            .strip_prefix("<assign")
            .and_then(|rest| rest.split_once("location="))
        {
            Some((_, rest)) => ("assign", rest.split(['"', '\'']).nth(1).unwrap_or(rest)),
            None => (
                "run",
                text.strip_prefix("<script")
                    .unwrap_or(text)
                    .split("</")
                    .next()
                    .unwrap_or(text),
            ),
        },
    }
}

impl Places {
    /// The call of the method for `text`. Equal texts share one.
    pub fn call(&mut self, purpose: Purpose, line: usize, text: &str) -> String {
        let index = *self
            .known
            .entry((purpose, text.to_owned()))
            .or_insert(self.all.len());
        if index == self.all.len() {
            let (verb, gist) = gist(purpose, text);
            self.all.push(Place {
                name: self.names.method(verb, gist),
                purpose,
                line,
                text: text.to_owned(),
            });
        }
        format!("self.{}()", self.all[index].name)
    }

    pub fn notes(&self) -> impl Iterator<Item = Note> {
        self.all.iter().map(
            |Place {
                 name, line, text, ..
             }| {
                Note::new(
                    *line,
                    format_args!("write `Chart::{name}` for `{}`", excerpt(text)),
                )
            },
        )
    }
}

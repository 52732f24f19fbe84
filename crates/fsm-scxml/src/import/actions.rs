//! Executable content as the actions of a row.

use std::collections::BTreeSet;

use super::document::{Action, Content};
use super::events::Events;
use super::places::{Places, Purpose};
use super::{ImportError, Note};
use crate::condition::Condition;

/// Wildcards and nested `<if>`s multiply, so a small document could ask for any amount of text.
const MAX_BYTES: usize = 16 << 20;

/// The variants of the module's `Output`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Output {
    Log,
    Send,
    SendLater,
    Cancel,
    SendTo,
}

pub(super) struct Actions<'a> {
    pub events: &'a Events,
    pub states: &'a [String],
    pub places: Places,
    pub outputs: BTreeSet<Output>,
    pub notes: &'a mut Vec<Note>,
    /// How many actions raise an event.
    pub raises: usize,
    bytes: usize,
    variables: usize,
}

impl<'a> Actions<'a> {
    pub fn new(events: &'a Events, states: &'a [String], notes: &'a mut Vec<Note>) -> Self {
        Self {
            events,
            states,
            places: Places::default(),
            outputs: BTreeSet::new(),
            notes,
            raises: 0,
            bytes: 0,
            variables: 0,
        }
    }

    /// Counts `text` against the limit on the module's size.
    pub fn spend(&mut self, line: usize, text: String) -> Result<String, ImportError> {
        self.bytes += text.len();
        if self.bytes > MAX_BYTES {
            return Err(ImportError::limit(
                line,
                "the table would pass the limit of 16 MiB",
            ));
        }
        Ok(text)
    }

    pub fn guard(&mut self, line: usize, condition: &Condition) -> String {
        let mut condition = condition.clone();
        condition.map_opaque(&mut |text| self.places.call(Purpose::Condition, line, text));
        self.written(&condition)
    }

    fn written(&self, condition: &Condition) -> String {
        condition.write(&|state| format!("in {}", self.states[state]))
    }

    /// ` / action, action`, or nothing.
    pub fn list<'c>(
        &mut self,
        content: impl IntoIterator<Item = &'c Content>,
    ) -> Result<String, ImportError> {
        let mut all = Vec::new();
        self.variables = 0;
        for one in content {
            self.add(one, &Condition::Literal(true), &mut all)?;
        }
        Ok(match all.iter().map(String::len).sum::<usize>() {
            0 => String::new(),
            1..=60 => format!(" / {}", all.join(", ")),
            _ => format!("\n            / {}", all.join(",\n              ")),
        })
    }

    fn add(
        &mut self,
        content: &Content,
        when: &Condition,
        all: &mut Vec<String>,
    ) -> Result<(), ImportError> {
        let line = content.line;
        let action = match &content.action {
            Action::If(branches) => return self.add_branches(branches, when, all),
            Action::Raise(event) => {
                self.raises += 1;
                format!("raise {}", self.events.variant(event))
            }
            Action::Log { label, expr } => {
                self.outputs.insert(Output::Log);
                format!("Log {{ label: {label:?}, expr: {expr:?} }}")
            }
            Action::Send(event) => {
                self.output(
                    Output::Send,
                    line,
                    "give the event of each `Output::Send` back to the chart, after the step",
                );
                format!("Send(Event::{})", self.events.variant(event))
            }
            Action::SendTo { event, target } => {
                self.output(
                    Output::SendTo,
                    line,
                    "deliver each `Output::SendTo` to its target",
                );
                format!("SendTo {{ event: {event:?}, target: {target:?} }}")
            }
            Action::Script(text) => {
                format!("{{ {}; }}", self.places.call(Purpose::Script, line, text))
            }
            Action::SendLater { event, delay, id } => {
                let note = "this <send> is no timer of a state, so set a timer for each `Output::SendLater`";
                self.output(Output::SendLater, line, note);
                let delay = match delay {
                    Ok(delay) => delay.for_rust(),
                    Err(text) => self.places.call(Purpose::Delay, line, text),
                };
                let event = self.events.variant(event);
                format!(
                    "SendLater {{ event: Event::{event}, delay: {delay}, id: {:?} }}",
                    id.as_deref()
                )
            }
            Action::Cancel(id) => {
                self.output(
                    Output::Cancel,
                    line,
                    "end the timer of each `Output::Cancel`",
                );
                format!("Cancel({id:?})")
            }
        };
        let action = match when {
            Condition::Literal(true) => action,
            _ => format!("{action} if {}", self.written(when)),
        };
        all.push(self.spend(line, action)?);
        Ok(())
    }

    fn output(&mut self, output: Output, line: usize, note: &str) {
        if self.outputs.insert(output) {
            self.notes.push(Note::new(line, note));
        }
    }

    /// Each action gets the condition of its branch. The user's conditions are asked once, before
    /// any branch runs, since a script in the branch may change their answer.
    fn add_branches(
        &mut self,
        branches: &[(usize, Condition, Vec<Content>)],
        when: &Condition,
        all: &mut Vec<String>,
    ) -> Result<(), ImportError> {
        let mut conditions = Vec::new();
        for (line, condition, _) in branches {
            let mut condition = condition.clone();
            condition.map_opaque(&mut |text| {
                self.variables += 1;
                let (call, variable) = (
                    self.places.call(Purpose::Condition, *line, text),
                    self.variables,
                );
                all.push(format!("{{ let _case_{variable} = {call}; }}"));
                format!("_case_{variable}")
            });
            conditions.push(condition);
        }
        let mut reached = when.clone();
        for (condition, (line, _, content)) in conditions.into_iter().zip(branches) {
            let taken = reached.clone().and(condition.clone());
            self.spend(*line, self.written(&taken))?;
            content
                .iter()
                .try_for_each(|one| self.add(one, &taken, all))?;
            reached = reached.and(condition.not());
        }
        Ok(())
    }
}

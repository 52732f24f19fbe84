//! The lines of the table.
//!
//! In SCXML an inner state's transition comes before an outer one's, and in a table the first row
//! wins. So the rows of a state follow those of all the states in it.

use std::collections::BTreeSet;

use fsm_core::view::Kind;

use super::actions::{Actions, Output};
use super::document::{Document, State, Transition};
use super::events::Events;
use super::names::{Names, comment, excerpt};
use super::places::{Places, Purpose};
use super::timers::{Hooks, Timers, delayed};
use super::{ImportError, Note};
use crate::delay::Delay;

const INDENT: &str = "        ";

pub(super) struct Table {
    /// The Rust name of each state.
    pub states: Vec<String>,
    pub events: Events,
    pub outputs: BTreeSet<Output>,
    pub places: Places,
    /// A bound on the events that one microstep can queue.
    pub raises: usize,
    /// A paragraph for each state that has any lines.
    pub paragraphs: Vec<String>,
}

impl Table {
    pub fn of(document: &Document, notes: &mut Vec<Note>) -> Result<Self, ImportError> {
        let mut names = Names::default();
        let states: Vec<_> = (document
            .states
            .iter()
            .map(|state| names.variant(&state.id, "State")))
        .collect();
        let timers = Timers::of(document);
        let events = Events::of(document, &timers.repeating);
        let mut writer = Writer {
            document,
            timers,
            actions: Actions::new(&events, &states, notes),
            paragraphs: Vec::new(),
        };
        if let Some(start) = &document.start {
            let line = writer.default("start", start, &document.outermost)?;
            writer.paragraphs.push(line);
        }
        document
            .outermost
            .iter()
            .try_for_each(|&state| writer.state(state))?;
        let Writer {
            actions,
            mut paragraphs,
            ..
        } = writer;
        let Actions {
            places,
            outputs,
            raises,
            ..
        } = actions;
        paragraphs.retain(|paragraph| !paragraph.is_empty());
        notes.extend(places.notes());
        let completions = (0..states.len())
            .filter(|&state| document.can_complete(state))
            .count();
        Ok(Self {
            states,
            events,
            outputs,
            places,
            raises: raises + completions,
            paragraphs,
        })
    }
}

struct Writer<'d> {
    document: &'d Document,
    timers: Timers<'d>,
    actions: Actions<'d>,
    paragraphs: Vec<String>,
}

impl Writer<'_> {
    fn targets(&self, transition: &Transition) -> String {
        let names = transition
            .targets
            .iter()
            .map(|&at| self.actions.states[at].as_str());
        names.collect::<Vec<_>>().join(" & ")
    }

    /// The line of a start or a default, unless it only says what the macro does unasked.
    fn default(
        &mut self,
        head: &str,
        default: &Transition,
        among: &[usize],
    ) -> Result<String, ImportError> {
        let first = among
            .iter()
            .find(|&&at| !self.document.states[at].is_history());
        if default.content.is_empty() && default.targets.iter().eq(first) {
            return Ok(String::new());
        }
        let actions = self.actions.list(&default.content)?;
        Ok(format!(
            "{INDENT}{head}{actions} => {};\n",
            self.targets(default)
        ))
    }

    fn state(&mut self, index: usize) -> Result<(), ImportError> {
        let (state, name) = (&self.document.states[index], &self.actions.states[index]);
        state
            .children
            .iter()
            .try_for_each(|&child| self.state(child))?;
        let mut lines = String::new();
        if let Some(default) = &state.default {
            lines += &self.default(&format!("default {name}"), default, &state.children)?;
        }
        let Hooks {
            timers,
            entry,
            exit,
        } = self.timers.hooks(index);
        for (line, send, is_cancelled) in timers {
            if !is_cancelled {
                self.actions.notes.push(Note::new(line, format_args!(
                    "the timer for {:?} ends when {:?} is left, though the document has no <cancel> for it",
                    excerpt(send.event),
                    excerpt(&state.id)
                )));
            }
            if !self.timers.repeating.contains(send.event) {
                let (event, delay) = (
                    self.actions.events.variant(send.event),
                    self.delay(line, send.delay),
                );
                lines += &format!("{INDENT}timer {name} / {event} after{delay};\n");
            }
        }
        // SCXML leaves an outermost final state as it ends the run, and a table stays in it.
        let (entry, exit) = if state.kind == Kind::Final && state.parent.is_none() {
            (
                self.actions.list(entry.into_iter().chain(exit))?,
                String::new(),
            )
        } else {
            (self.actions.list(entry)?, self.actions.list(exit)?)
        };
        for (hook, actions) in [("entry", entry), ("exit", exit)] {
            if !actions.is_empty() {
                lines += &format!("{INDENT}{hook} {name}{actions};\n");
            }
        }
        for transition in &state.transitions {
            lines += &comment(transition.comment.as_deref().unwrap_or_default(), INDENT);
            lines += &self.row(index, state, transition)?;
        }
        self.paragraphs.push(lines);
        Ok(())
    }

    /// What follows `after` or `every`.
    fn delay(&mut self, line: usize, delay: &Result<Delay, String>) -> String {
        match delay {
            Ok(delay) => format!(" {}", delay.for_table()),
            Err(text) => format!("({})", self.actions.places.call(Purpose::Delay, line, text)),
        }
    }

    fn row(
        &mut self,
        source: usize,
        state: &State,
        transition: &Transition,
    ) -> Result<String, ImportError> {
        let mut content = &transition.content[..];
        let mut row = format!("{INDENT}{}", self.actions.states[source]);
        if let Some(send) = content.first().and_then(delayed)
            && self.timers.repeating.contains(send.event)
        {
            row += &format!(" + every{}", self.delay(content[0].line, send.delay));
            content = &content[1..];
        } else if !transition.descriptors.is_empty() {
            let triggers = (self.actions.events).triggers(
                &transition.descriptors,
                source,
                self.actions.states,
            );
            row += &format!(" + {}", triggers.join(" | "));
        }
        if let Some(condition) = &transition.condition {
            row += &format!(" [{}]", self.actions.guard(transition.line, condition));
        }
        let is_inward =
            (transition.targets.iter()).all(|&target| self.document.is_inside(target, source));
        let way = match (
            is_inward,
            transition.is_internal && state.kind != Kind::Parallel,
        ) {
            _ if transition.targets.is_empty() => "stay",
            (false, _) => "",
            (true, false) => "reenter ",
            (true, true) => "within ",
        };
        let next = self.actions.spend(
            transition.line,
            format!("{way}{}", self.targets(transition)),
        )?;
        let head = self.actions.spend(transition.line, row)?;
        Ok(format!(
            "{head}{} => {next};\n",
            self.actions.list(content)?
        ))
    }
}

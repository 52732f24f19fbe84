//! The lines of the table.
//!
//! In SCXML an inner state's transition comes before an outer one's, and in a table the first row
//! wins. So the rows of a state follow those of all the states in it.

use std::collections::{BTreeSet, HashMap, HashSet};

use fsm_core::view::Kind;

use super::actions::{Actions, Output};
use super::document::{Action, Content, Document, State, Transition};
use super::events::{Events, all_sent, prefixes};
use super::names::{Names, comment};
use super::places::{Places, Purpose};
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

/// The sources of the transitions that have each descriptor, in order.
type Takers<'d> = HashMap<&'d str, Vec<usize>>;

impl Table {
    pub fn of(document: &Document, notes: &mut Vec<Note>) -> Result<Self, ImportError> {
        let mut names = Names::default();
        let states: Vec<_> = (document.states.iter().map(|state| names.variant(&state.id, "State"))).collect();
        let mut takers = Takers::new();
        for (source, state) in document.states.iter().enumerate() {
            for descriptor in state.transitions.iter().flat_map(|one| &one.descriptors) {
                takers.entry(descriptor).or_default().push(source);
            }
        }
        let repeating = repeating_timers(document, &takers);
        let events = Events::of(document, &repeating);
        let mut writer = Writer {
            document,
            takers,
            repeating,
            actions: Actions::new(&events, &states, notes),
            paragraphs: Vec::new(),
        };
        if let Some(start) = &document.start {
            let line = writer.default("start", start, &document.outermost)?;
            writer.paragraphs.push(line);
        }
        document.outermost.iter().try_for_each(|&state| writer.state(state))?;
        let Writer { actions, mut paragraphs, .. } = writer;
        let Actions { places, outputs, raises, .. } = actions;
        paragraphs.retain(|paragraph| !paragraph.is_empty());
        notes.extend(places.notes());
        let completions = (0..states.len()).filter(|&state| document.can_complete(state)).count();
        Ok(Self { states, events, outputs, places, raises: raises + completions, paragraphs })
    }
}

/// The event and the delay, if `content` sets a timer.
fn timer(content: &Content) -> Option<(&str, &Result<Delay, String>)> {
    match &content.action {
        Action::SendLater { event, delay, .. } => Some((event, delay)),
        _ => None,
    }
}

/// The events of the timers that do nothing but run a transition of their own state, which stays
/// there and first sets the timer again.
fn repeating_timers<'d>(document: &'d Document, takers: &Takers<'_>) -> HashSet<&'d str> {
    let mut repeating = HashSet::new();
    for state in &document.states {
        let set: HashMap<_, _> = state.entry.iter().filter_map(timer).collect();
        for transition in &state.transitions {
            if let Some((event, delay)) = transition.content.first().and_then(timer)
                && set.get(event) == Some(&delay)
                && transition.descriptors == [event]
                && transition.targets.is_empty()
                && transition.condition.is_none()
                && prefixes(event).chain([""]).filter_map(|one| takers.get(one)).map(Vec::len).sum::<usize>() == 1
            {
                repeating.insert(event);
            }
        }
    }
    // One mention is the send on entry, and the other the send that repeats it.
    let mut mentions = HashMap::new();
    for (_, name) in all_sent(document) {
        *mentions.entry(name).or_insert(0) += 1;
    }
    repeating.retain(|event| mentions[event] == 2);
    repeating
}

struct Writer<'d> {
    document: &'d Document,
    takers: Takers<'d>,
    repeating: HashSet<&'d str>,
    actions: Actions<'d>,
    paragraphs: Vec<String>,
}

impl Writer<'_> {
    fn targets(&self, transition: &Transition) -> String {
        let names = transition.targets.iter().map(|&at| self.actions.states[at].as_str());
        names.collect::<Vec<_>>().join(" & ")
    }

    /// The line of a start or a default, unless it only says what the macro does unasked.
    fn default(&mut self, head: &str, default: &Transition, among: &[usize]) -> Result<String, ImportError> {
        let first = among.iter().find(|&&at| !self.document.states[at].is_history());
        if default.content.is_empty() && default.targets.iter().eq(first) {
            return Ok(String::new());
        }
        let actions = self.actions.list(&default.content)?;
        Ok(format!("{INDENT}{head}{actions} => {};\n", self.targets(default)))
    }

    fn state(&mut self, index: usize) -> Result<(), ImportError> {
        let (state, name) = (&self.document.states[index], &self.actions.states[index]);
        state.children.iter().try_for_each(|&child| self.state(child))?;
        let mut lines = String::new();
        if let Some(default) = &state.default {
            lines += &self.default(&format!("default {name}"), default, &state.children)?;
        }
        let cancelled: HashSet<&str> = (state.exit.iter().filter_map(cancelled_id)).collect();
        let mut sent = HashSet::new();
        for content in &state.entry {
            if let Action::SendLater { event, delay, id } = &content.action {
                sent.extend(id.as_deref());
                if !id.as_deref().is_some_and(|id| cancelled.contains(id)) {
                    self.check_lasting(index, content.line, event)?;
                }
                if !self.repeating.contains(&**event) {
                    let (event, delay) = (self.actions.events.variant(event), self.delay(content.line, delay));
                    lines += &format!("{INDENT}timer {name} / {event} after{delay};\n");
                }
            }
        }
        let entry = state.entry.iter().filter(|content| timer(content).is_none());
        let exit = (state.exit.iter()).filter(|content| !cancelled_id(content).is_some_and(|id| sent.contains(id)));
        // SCXML leaves an outermost final state as it ends the run, and a table stays in it.
        let (entry, exit) = if state.kind == Kind::Final && state.parent.is_none() {
            (self.actions.list(entry.chain(exit))?, String::new())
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

    /// A delayed send that nothing cancels outlasts its state in SCXML, and a timer does not.
    fn check_lasting(&mut self, state: usize, line: usize, event: &str) -> Result<(), ImportError> {
        let id = &self.document.states[state].id;
        let takers = || prefixes(event).chain([""]).filter_map(|one| self.takers.get(one));
        if takers().next().is_none() {
            return Ok(());
        } else if !takers().any(|sources| self.document.any_active_with(state, sources)) {
            return Err(ImportError::new(line, format_args!(
                "{event:?} is taken only after {id:?} is left, and a timer ends with its state: send it from a state around both"
            )));
        }
        self.actions.notes.push(Note::new(line, format_args!(
            "the timer for {event:?} ends when {id:?} is left, though the document has no <cancel> for it"
        )));
        Ok(())
    }

    fn row(&mut self, source: usize, state: &State, transition: &Transition) -> Result<String, ImportError> {
        let mut content = &transition.content[..];
        let mut row = format!("{INDENT}{}", self.actions.states[source]);
        if let Some((event, delay)) = content.first().and_then(timer)
            && self.repeating.contains(event)
        {
            row += &format!(" + every{}", self.delay(content[0].line, delay));
            content = &content[1..];
        } else if !transition.descriptors.is_empty() {
            let triggers = (self.actions.events).triggers(&transition.descriptors, source, self.actions.states);
            row += &format!(" + {}", triggers.join(" | "));
        }
        if let Some(condition) = &transition.condition {
            row += &format!(" [{}]", self.actions.guard(transition.line, condition));
        }
        let is_inward = (transition.targets.iter()).all(|&target| self.document.is_inside(target, source));
        let way = match (is_inward, transition.is_internal && state.kind != Kind::Parallel) {
            _ if transition.targets.is_empty() => "stay",
            (false, _) => "",
            (true, false) => "reenter ",
            (true, true) => "within ",
        };
        let next = self.actions.spend(transition.line, format!("{way}{}", self.targets(transition)))?;
        let head = self.actions.spend(transition.line, row)?;
        Ok(format!("{head}{} => {next};\n", self.actions.list(content)?))
    }
}

fn cancelled_id(content: &Content) -> Option<&str> {
    match &content.action {
        Action::Cancel(id) => Some(id),
        _ => None,
    }
}

//! Reads the elements of a document, and refuses what SCXML forbids or a table cannot say.

mod content;

use std::collections::{HashMap, HashSet};

use fsm_core::view::Kind;

use super::document::{Document, State, Transition};
use super::xml::{Element, Xml};
use super::{ImportError, Note};
use crate::NAMESPACE;

type Read<T> = Result<T, ImportError>;

const STATES: [&str; 4] = ["state", "parallel", "final", "history"];
const MAX_TARGETS: usize = 256;

pub(super) fn read(xml: &Xml<'_>, notes: &mut Vec<Note>) -> Read<Document> {
    let root = xml.root();
    if root.name() != "scxml" || root.foreign_namespace().is_some() {
        return Err(root.error(format_args!(
            "the outermost element must be <scxml>, in the namespace {NAMESPACE}"
        )));
    }
    root.allow_only(&[
        "initial",
        "name",
        "version",
        "datamodel",
        "binding",
        "profile",
    ])?;
    let mut reader = Reader {
        document: Document::default(),
        elements: Vec::new(),
        ids: HashMap::new(),
        foreign: HashSet::new(),
        notes,
    };
    reader.document.name = root.attribute("name").map(str::to_owned);
    reader.document.outermost = reader.declare_children(root, None)?;
    if reader.document.outermost.is_empty() {
        return Err(root.error("the chart has no state"));
    }
    reader.document.start = reader.read_body(root, None)?.default;
    for (index, element) in reader.elements.clone().into_iter().enumerate() {
        let body = reader.read_body(element, Some(index))?;
        let state = &mut reader.document.states[index];
        (state.default, state.transitions) = (body.default, body.transitions);
        (state.entry, state.exit) = (body.entry, body.exit);
    }
    reader.check_histories()?;
    Ok(reader.document)
}

struct Reader<'x, 'n> {
    document: Document,
    /// The element of each state.
    elements: Vec<Element<'x>>,
    ids: HashMap<&'x str, usize>,
    /// The other namespaces that have a note.
    foreign: HashSet<&'x str>,
    notes: &'n mut Vec<Note>,
}

fn misplaced(child: Element<'_>, parent: Element<'_>) -> ImportError {
    let (name, around) = (child.name(), parent.name());
    child.error(match name {
        "invoke" => "<invoke> cannot be carried over: import the other chart by itself and have a state hold it, or run it as an effect".to_owned(),
        "donedata" => "<donedata> cannot be carried over, as a completion has no data: keep that in a field of the superstate".to_owned(),
        _ => format!("<{name}> cannot stand in <{around}>"),
    })
}

impl<'x> Reader<'x, '_> {
    /// The first pass, which finds all states, since an id may be used before its state.
    fn declare_children(&mut self, around: Element<'x>, parent: Option<usize>) -> Read<Vec<usize>> {
        let is_state =
            |one: &Element<'_>| one.foreign_namespace().is_none() && STATES.contains(&one.name());
        let mut children = Vec::new();
        for element in around.children().filter(is_state) {
            let (kind, attributes): (_, &[_]) = match (around.name(), element.name()) {
                ("final" | "history", _) | ("scxml", "history") | ("parallel", "final") => {
                    return Err(misplaced(element, around));
                }
                (_, "state") => (Kind::Plain, &["id", "initial"]),
                (_, "parallel") => (Kind::Parallel, &["id"]),
                (_, "final") => (Kind::Final, &["id"]),
                _ => match element.attribute("type") {
                    None | Some("shallow") => (Kind::ShallowHistory, &["id", "type"]),
                    Some("deep") => (Kind::DeepHistory, &["id", "type"]),
                    Some(_) => return Err(element.error("a history's `type` is shallow or deep")),
                },
            };
            element.allow_only(attributes)?;
            let index = self.elements.len();
            let id = self.declare_id(element, index)?;
            self.elements.push(element);
            self.document.states.push(State {
                id,
                line: element.line(),
                comment: element.comment().map(str::to_owned),
                kind,
                parent,
                ..State::default()
            });
            let inside = self.declare_children(element, Some(index))?;
            if inside
                .iter()
                .all(|&child| self.document.states[child].is_history())
            {
                if let Some(&history) = inside.first() {
                    return Err(self.elements[history].error("a history needs states beside it"));
                } else if kind == Kind::Parallel {
                    self.document.states[index].kind = Kind::Plain;
                }
            }
            self.document.states[index].children = inside;
            self.document.states[index].end = self.elements.len();
            children.push(index);
        }
        Ok(children)
    }

    fn declare_id(&mut self, element: Element<'x>, index: usize) -> Read<String> {
        let Some(id) = element.attribute("id").map(str::trim) else {
            // No id of the document has a space.
            return Ok(format!("unnamed {}", index + 1));
        };
        if id.is_empty() || id.contains(char::is_whitespace) {
            return Err(element.error(format_args!("the id {id:?} is not one word")));
        }
        match self.ids.insert(id, index) {
            None => Ok(id.to_owned()),
            Some(first) => Err(element.error(format_args!(
                "the id {id:?} is taken, in line {}",
                self.document.states[first].line
            ))),
        }
    }

    /// Editors keep their layout in a namespace of their own.
    fn note_foreign(&mut self, element: Element<'x>) {
        let of_attributes = element.node.attributes().filter_map(|one| one.namespace());
        for namespace in of_attributes.chain(element.foreign_namespace()) {
            if self.foreign.insert(namespace) {
                let message = format!("markup of the namespace {namespace} is left out");
                self.notes.push(Note::new(element.line(), message));
            }
        }
    }

    /// All but the states in a state, or with no `index` in the root.
    fn read_body(&mut self, element: Element<'x>, index: Option<usize>) -> Read<State> {
        let (mut body, mut scripts) = (State::default(), Vec::new());
        self.note_foreign(element);
        if let Some(ids) = element.attribute("initial") {
            body.default = Some(Transition {
                line: element.line(),
                targets: self.targets(element, ids)?,
                ..Transition::default()
            });
        }
        for child in element.children() {
            self.note_foreign(child);
            match (element.name(), child.name()) {
                (_, name) if child.foreign_namespace().is_some() || STATES.contains(&name) => {}
                ("state" | "parallel", "transition") => {
                    body.transitions.push(self.transition(child)?)
                }
                ("state" | "parallel" | "final", "onentry") => {
                    body.entry.extend(self.handler(child)?)
                }
                ("state" | "parallel" | "final", "onexit") => {
                    body.exit.extend(self.handler(child)?)
                }
                ("scxml" | "state" | "parallel", "datamodel") => self.data(child),
                ("scxml", "script") => scripts.push(self.content(child, element)?),
                ("history", "transition") | ("scxml" | "state", "initial") => {
                    if body.default.replace(self.default(child)?).is_some() {
                        return Err(child.error("this is a second way to enter by default"));
                    }
                }
                _ => return Err(misplaced(child, element)),
            }
        }
        if let (Some(default), Some(index)) = (&body.default, index) {
            let state = &self.document.states[index];
            let owner = state.parent.filter(|_| state.is_history()).unwrap_or(index);
            let mut targets = default.targets.iter();
            if let Some(&outside) = targets.find(|&&target| !self.document.is_inside(target, owner))
            {
                let [outside, owner] = [outside, owner].map(|at| &self.document.states[at].id);
                let message = format_args!("the default {outside:?} is not inside {owner:?}");
                return Err(ImportError::new(default.line, message));
            }
        }
        if !scripts.is_empty() {
            let start = body.default.get_or_insert_with(|| Transition {
                targets: vec![0],
                ..Transition::default()
            });
            start.content.splice(..0, scripts);
        }
        Ok(body)
    }

    fn data(&mut self, datamodel: Element<'x>) {
        for data in datamodel.children() {
            let id = data.attribute("id").unwrap_or_default();
            let message = format!("give the data `{id}` a field, in a state or in `Chart`");
            self.notes.push(Note::new(data.line(), message));
            self.document.data.push(data.source().to_owned());
        }
    }

    /// A history that remembers nothing must lead on to a state, and not round in a circle.
    fn check_histories(&self) -> Read<()> {
        let states = &self.document.states;
        for history in states.iter().filter(|state| state.is_history()) {
            let of_owner = || states[history.parent?].default.as_ref();
            let default = history.default.as_ref().or_else(of_owner);
            let is_twin =
                |&at: &usize| states[at].is_history() && states[at].parent == history.parent;
            if default.is_some_and(|default| default.targets.iter().any(is_twin)) {
                let message =
                    "this history needs a <transition> to a state, for when it remembers none";
                return Err(ImportError::new(history.line, message));
            }
        }
        Ok(())
    }

    fn state(&self, element: Element<'_>, id: &str) -> Read<usize> {
        self.ids.get(id).copied().ok_or_else(|| {
            let mut all = self.document.states.iter().map(|state| &state.id);
            let twin = all.find(|other| other.eq_ignore_ascii_case(id));
            let hint = twin.map_or_else(String::new, |twin| format!("; did you mean {twin:?}?"));
            element.error(format_args!("no state has the id {id:?}{hint}"))
        })
    }

    fn targets(&self, element: Element<'_>, ids: &str) -> Read<Vec<usize>> {
        let states = &self.document.states;
        // A history stands for all that is in its owner.
        let extent = |at: usize| {
            states[at]
                .parent
                .filter(|_| states[at].is_history())
                .unwrap_or(at)
        };
        let mut targets = Vec::new();
        for id in ids.split_whitespace() {
            let target = self.state(element, id)?;
            let clashes =
                |&&other: &&usize| !self.document.are_orthogonal(extent(other), extent(target));
            if targets.contains(&target) {
                continue;
            } else if let Some(&other) = targets.iter().find(clashes) {
                let other = &states[other].id;
                return Err(element.error(format_args!(
                    "the targets {other:?} and {id:?} are not in different regions of one <parallel>"
                )));
            } else if targets.len() == MAX_TARGETS {
                return Err(ImportError::limit(
                    element.line(),
                    "this passes the limit of 256 targets",
                ));
            }
            targets.push(target);
        }
        if targets.is_empty() && element.name() != "transition" {
            return Err(element.error("`initial` names no state"));
        }
        Ok(targets)
    }

    /// Reads an `<initial>`, or the `<transition>` of a history.
    fn default(&mut self, mut element: Element<'x>) -> Read<Transition> {
        if element.name() == "initial" {
            element.allow_only(&["id"])?;
            element
                .children()
                .for_each(|child| self.note_foreign(child));
            let own: Vec<_> = element
                .children()
                .filter(|one| one.foreign_namespace().is_none())
                .collect();
            element = match own[..] {
                [only] if only.name() == "transition" => only,
                _ => return Err(element.error("<initial> holds one <transition>")),
            };
        }
        let default = self.transition(element)?;
        if default.targets.is_empty()
            || default.condition.is_some()
            || !default.descriptors.is_empty()
        {
            return Err(
                element.error("a default transition has a `target`, and no `event` or `cond`")
            );
        }
        Ok(default)
    }

    fn transition(&mut self, element: Element<'x>) -> Read<Transition> {
        element.allow_only(&["event", "cond", "target", "type"])?;
        let mut descriptors = Vec::new();
        for word in element
            .attribute("event")
            .unwrap_or_default()
            .split_whitespace()
        {
            let prefix = if word == "*" {
                ""
            } else {
                word.trim_end_matches(".*").trim_end_matches('.')
            };
            if prefix.contains('*') {
                return Err(element.error(format_args!(
                    "in {word:?}: a wildcard stands alone, or at the end after a dot"
                )));
            }
            descriptors.push(prefix.to_owned());
        }
        Ok(Transition {
            line: element.line(),
            comment: element.comment().map(str::to_owned),
            descriptors,
            condition: self.condition(element)?,
            targets: self.targets(element, element.attribute("target").unwrap_or_default())?,
            is_internal: match element.attribute("type") {
                None | Some("external") => false,
                Some("internal") => true,
                Some(_) => {
                    return Err(element.error("a transition's `type` is internal or external"));
                }
            },
            content: self.block(element)?,
        })
    }
}

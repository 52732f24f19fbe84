//! Reads conditions and executable content.

use super::{Read, Reader, misplaced};
use crate::condition::Condition;
use crate::delay::Delay;
use crate::import::document::{Action, Content};
use crate::import::xml::Element;

/// The text of an expression that is one plain string literal.
fn literal(expression: &str) -> Option<&str> {
    let quoted = |mark| expression.trim().strip_prefix(mark)?.strip_suffix(mark);
    quoted('\'')
        .or_else(|| quoted('"'))
        .filter(|text| !text.contains(['\'', '"', '\\']))
}

/// An attribute, or its twin with `expr` if that is a literal. The error is any other expression.
fn constant<'x>(element: Element<'x>, name: &str) -> Result<Option<&'x str>, &'x str> {
    match element.attribute(&format!("{name}expr")) {
        Some(expression) => literal(expression).map(Some).ok_or(expression),
        None => Ok(element.attribute(name)),
    }
}

fn event_name(element: Element<'_>, name: Option<&str>) -> Read<String> {
    match name
        .unwrap_or_default()
        .split_whitespace()
        .collect::<Vec<_>>()[..]
    {
        [one] if !one.contains('*') => Ok(one.to_owned()),
        _ => Err(element.error(format_args!(
            "<{}> needs the name of one `event`",
            element.name()
        ))),
    }
}

impl<'x> Reader<'x, '_> {
    pub(super) fn condition(&self, element: Element<'_>) -> Read<Option<Condition>> {
        let Some(text) = element
            .attribute("cond")
            .filter(|text| !text.trim().is_empty())
        else {
            return Ok(None);
        };
        let mut unknown = None;
        let condition = Condition::parse(text, &mut |piece| {
            let call = piece.strip_prefix("In")?.trim_start();
            let argument = call.strip_prefix('(')?.strip_suffix(')')?.trim();
            // The null data model writes an id without quotes.
            let id =
                literal(argument).or(Some(argument).filter(|bare| self.ids.contains_key(bare)))?;
            self.state(element, id)
                .map_err(|error| unknown = Some(error))
                .ok()
        });
        let is_history = |leaf: &Condition| matches!(leaf, Condition::In(at) if self.document.states[*at].is_history());
        if condition.any_leaf(&is_history) {
            return Err(element.error("In() asks for a history, which is never active"));
        }
        unknown.map_or(Ok(Some(condition)), Err)
    }

    pub(super) fn handler(&mut self, element: Element<'x>) -> Read<Vec<Content>> {
        element.allow_only(&[])?;
        self.block(element)
    }

    pub(super) fn block(&mut self, element: Element<'x>) -> Read<Vec<Content>> {
        let mut all = Vec::new();
        for child in element.children() {
            self.add_content(child, &mut all, element)?;
        }
        Ok(all)
    }

    /// Among actions, an element of another namespace is an action too, unless it is an editor's.
    fn add_content(
        &mut self,
        child: Element<'x>,
        all: &mut Vec<Content>,
        parent: Element<'x>,
    ) -> Read<()> {
        if child.foreign_namespace().is_some() && ["editorinfo", "metadata"].contains(&child.name())
        {
            self.note_foreign(child);
        } else {
            all.push(self.content(child, parent)?);
        }
        Ok(())
    }

    pub(super) fn content(&mut self, element: Element<'x>, parent: Element<'x>) -> Read<Content> {
        let text = |name| element.attribute(name).unwrap_or_default().to_owned();
        let action = match element.name() {
            _ if element.foreign_namespace().is_some() => script(element)?,
            "assign" | "script" | "foreach" => script(element)?,
            "if" => self.branches(element)?,
            "send" => send(element)?,
            "raise" => {
                leaf(element, &["event"])?;
                Action::Raise(event_name(element, element.attribute("event"))?)
            }
            "log" => {
                leaf(element, &["label", "expr"])?;
                let (label, expr) = (text("label"), text("expr"));
                Action::Log { label, expr }
            }
            "cancel" => {
                leaf(element, &["sendid", "sendidexpr"])?;
                let id = constant(element, "sendid").ok().flatten();
                let id = id.ok_or_else(|| {
                    element.error("<cancel> needs a fixed `sendid` to be carried over")
                })?;
                Action::Cancel(id.to_owned())
            }
            _ => return Err(misplaced(element, parent)),
        };
        if !matches!(action, Action::Script(_)) {
            self.note_foreign(element);
        }
        let line = element.line();
        Ok(Content { line, action })
    }

    fn branches(&mut self, element: Element<'x>) -> Read<Action> {
        let mut branches = Vec::new();
        let mut after_else = false;
        for one in [element].into_iter().chain(element.children()) {
            let name = one.foreign_namespace().map_or(one.name(), |_| "");
            let condition = match (name, branches.last_mut()) {
                ("else" | "elseif", _) if after_else => {
                    return Err(one.error("no branch can follow <else>"));
                }
                ("else", _) => {
                    leaf(one, &[])?;
                    after_else = true;
                    Some(Condition::Literal(true))
                }
                ("elseif", _) => leaf(one, &["cond"]).and_then(|()| self.condition(one))?,
                (_, Some((_, _, content))) => {
                    self.add_content(one, content, element)?;
                    continue;
                }
                _ => one
                    .allow_only(&["cond"])
                    .and_then(|()| self.condition(one))?,
            };
            let condition =
                condition.ok_or_else(|| one.error(format_args!("<{name}> needs a `cond`")))?;
            branches.push((one.line(), condition, Vec::new()));
        }
        Ok(Action::If(branches))
    }
}

/// Checks an element that holds no others.
fn leaf(element: Element<'_>, attributes: &[&str]) -> Read<()> {
    element.allow_only(attributes)?;
    (element.children().next()).map_or(Ok(()), |child| Err(misplaced(child, element)))
}

fn script(element: Element<'_>) -> Read<Action> {
    let mut inside = element.descendants().skip(1);
    match inside.find(|one| one.foreign_namespace().is_none() && one.name() == "raise") {
        Some(raise) => Err(raise.error(format_args!(
            "a <raise> inside <{}> cannot be carried over: only a row can raise an event",
            element.name()
        ))),
        None => Ok(Action::Script(element.source().to_owned())),
    }
}

fn send(element: Element<'_>) -> Read<Action> {
    element.allow_only(&[
        "event",
        "eventexpr",
        "target",
        "targetexpr",
        "type",
        "typeexpr",
        "id",
        "idlocation",
        "delay",
        "delayexpr",
        "namelist",
    ])?;
    let refusal =
        |why: &str| element.error(format_args!("this <send> cannot be carried over: {why}"));
    let kind = constant(element, "type");
    let is_own_kind = matches!(
        kind,
        Ok(None | Some("scxml" | "http://www.w3.org/TR/scxml/#SCXMLEventProcessor"))
    );
    let has_data = element.children().next().is_some()
        || ["namelist", "idlocation"]
            .iter()
            .any(|name| element.attribute(name).is_some());
    let delay = match constant(element, "delay") {
        Ok(None) => None,
        Ok(Some(text)) => Some(Ok(Delay::parse(text).ok_or_else(|| {
            element.error(format_args!(
                "{text:?} is no delay: write one like 2s or 500ms"
            ))
        })?)),
        Err(expression) => Some(Err(expression.to_owned())),
    };
    let (target, event) = (constant(element, "target"), constant(element, "event"));
    match (target, event) {
        (Ok(None | Some("#_internal")), _) if is_own_kind && has_data => {
            Err(refusal("its event has data"))
        }
        (Ok(None | Some("#_internal")), Err(_)) if is_own_kind => {
            Err(refusal("its event has no fixed name"))
        }
        (Ok(None), Ok(event)) if is_own_kind => {
            let (event, id) = (
                event_name(element, event)?,
                element.attribute("id").map(str::to_owned),
            );
            Ok(match delay {
                None => Action::Send(event),
                Some(delay) => Action::SendLater { event, delay, id },
            })
        }
        _ if delay.is_some() => Err(refusal(
            "a timer's event goes to the chart itself, with no `target`",
        )),
        (Ok(Some("#_internal")), Ok(event)) if is_own_kind => {
            Ok(Action::Raise(event_name(element, event)?))
        }
        (Ok(Some(target)), Ok(event)) if is_own_kind && !has_data => Ok(Action::SendTo {
            event: event_name(element, event)?,
            target: target.to_owned(),
        }),
        _ => Ok(Action::Script(element.source().to_owned())),
    }
}

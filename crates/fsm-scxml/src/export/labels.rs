//! Guards and actions. What SCXML can run is read from their labels, and the rest stays a label.

use fsm_core::view::Text;

use super::names::{Machine, Names};
use super::xml::Xml;
use crate::condition::{Condition, split};

/// A call, in ECMAScript, that has `label` as its argument.
pub(super) fn call(function: &str, label: &str) -> String {
    let mut out = format!("{function}('");
    for letter in label.chars() {
        match letter {
            '\'' | '\\' => out.extend(['\\', letter]),
            '\0'..='\x1F' | '\u{2028}' | '\u{2029}' => {
                out += &format!("\\u{:04x}", u32::from(letter))
            }
            _ => out.push(letter),
        }
    }
    out + "')"
}

impl Names<'_> {
    pub fn condition(&self, machine: Machine, label: &str) -> Condition {
        Condition::parse(label, &mut |piece| {
            self.state(machine, piece.strip_prefix("in ")?.trim())
        })
    }

    pub fn cond(&self, condition: &Condition) -> String {
        let mut condition = condition.clone();
        condition.map_opaque(&mut |label| call("guard", label));
        condition.write(&|state| format!("In('{}')", self.ids[state]))
    }

    /// `raises` are the events that the actions always raise, which a label of the user's may not show.
    pub fn actions(&self, xml: &mut Xml, machine: Machine, label: Option<&Text>, raises: &[Text]) {
        let mut unshown: Vec<&str> = raises.iter().map(|name| &**name).collect();
        for piece in label
            .iter()
            .flat_map(|label| split(label, ","))
            .filter(|piece| !piece.is_empty())
        {
            let (action, condition) = match split(piece, " if ")[..] {
                [action, condition] => (action, Some(self.condition(machine, condition))),
                _ => (piece, None),
            };
            let raised = (action.strip_prefix("raise "))
                .and_then(|event| event.split(['(', '{', ' ']).next());
            let write = |xml: &mut Xml| match raised {
                Some(event) => {
                    xml.leaf("raise", &[("event", &self.event(machine, event))]);
                    // An event's data has no other place.
                    if action.len() > "raise ".len() + event.len() {
                        xml.leaf("log", &[("label", action)]);
                    }
                }
                None => xml.leaf("log", &[("label", action)]),
            };
            match condition {
                None => {
                    if let Some(place) = unshown.iter().position(|&name| Some(name) == raised) {
                        unshown.remove(place);
                    }
                    write(xml);
                }
                Some(condition) if raised.is_none() && condition.is_opaque_in_part() => {
                    xml.leaf("log", &[("label", piece)]);
                }
                Some(condition) => xml.element("if", &[("cond", &self.cond(&condition))], write),
            }
        }
        for event in unshown {
            xml.leaf("raise", &[("event", &self.event(machine, event))]);
        }
    }
}

//! Prints a random table as an `automaton!` inside `macro_rules!`.

use super::joined;
use super::table::{Action, Hook, KINDS, Row, Table, Target, Value};

fn value(value: Value) -> String {
    match value {
        Value::Number(number) => format!("{number}u8"),
        Value::Variable(name) => name.to_owned(),
        Value::Next(name) => format!("({name} + 1) % 4"),
        Value::Fragment => "$two * 3 % 4".to_owned(),
    }
}

fn action(action: &Action) -> String {
    match *action {
        Action::Emit(tag, shown) => format!("({tag}, {})", value(shown)),
        Action::EmitIfOdd(tag, tested) => format!("({tag}, 9) if {} % 2 == 1", value(tested)),
        Action::EmitInBlock(tag, shown) => format!("{{ out.emit(({tag}, {})) }}", value(shown)),
        Action::Let(name, to) => format!("{{ let {name} = {}; }}", value(to)),
    }
}

impl Table {
    pub fn source(&self) -> String {
        let (events, owner) = match self.seed % 2 {
            0 => ("type Event = Event;", "Event::"),
            _ => (
                "events Event { Go, #[cfg(any())] Gone, Set(u8), Pick(Ticked), Maybe(Option<u8>), Flag { on: bool } }",
                "",
            ),
        };
        let rows = self
            .rows
            .iter()
            .enumerate()
            .map(|(at, row)| match (self.seed % 5, at % 4) {
                (0, 0) => format!(
                    "#[cfg(any())] _ + _ => ignore;\n{}",
                    self.row_source(row, owner)
                ),
                (0, 1) => format!("#[cfg(all())] {}", self.row_source(row, owner)),
                _ => self.row_source(row, owner),
            });
        let lines = joined(
            rows.chain(self.hooks.iter().map(|hook| self.hook_source(hook))),
            ";\n",
        );
        let (states, start) = (self.states_source(None), self.target_source(&self.start));
        // A default makes it a statechart, which must not change what the rows mean.
        let spare = if self.seed % 3 == 2 {
            ", #[unreached] Spare { spare: u8 = 0 }"
        } else {
            ""
        };
        format!(
            "use super::*;
macro_rules! declare {{ ($two:expr) => {{ machines::automaton! {{
struct Machine;
#[derive(Clone, Debug)]
states Mode {{ {states}{spare} }}
{events}
type Output = (u8, u8);
table {{
start => {start};
{lines};
}} }} }} }}
declare!(1 + 1);
pub fn run(inputs: &[Input]) -> Vec<Step> {{ drive!(Machine, Event, inputs) }}
"
        )
    }

    fn states_source(&self, parent: Option<usize>) -> String {
        let inherited = parent.map_or(0, |parent| self.states[parent].fields.len());
        let states = self.children(parent).into_iter().map(|index| {
            let state = &self.states[index];
            let fields = joined(
                state.fields[inherited..]
                    .iter()
                    .map(|field| format!("{field}: u8")),
                ", ",
            );
            let inner = self.states_source(Some(index));
            let inner = if inner.is_empty() {
                inner
            } else {
                format!("contains {{ {inner} }}")
            };
            format!("#[unreached] {} {{ {fields} }} {inner}", state.name)
        });
        joined(states, ", ")
    }

    fn target_source(&self, target: &Target) -> String {
        let fields = target
            .fields
            .iter()
            .map(|&(field, to)| format!("{field}: {}", value(to)));
        format!(
            "{} {{ {} }}",
            self.states[target.state].name,
            joined(fields, ", ")
        )
    }

    fn row_source(&self, row: &Row, owner: &str) -> String {
        let fields = row
            .fields
            .iter()
            .map(|(field, pattern)| match pattern.variable {
                Some(_) => (*field).to_owned(),
                None => format!("{field}: {}", pattern.text),
            });
        let fields = joined(fields, ", ");
        let sources = row
            .sources
            .iter()
            .map(|&state| format!("{} {{ {fields} }}", self.states[state].name));
        let events = row
            .events
            .iter()
            .map(|(kind, pattern)| format!("{owner}{}{}", KINDS[*kind].0, pattern.text));
        let events = Some(joined(events, " | ")).filter(|events| !events.is_empty());
        let guard = row
            .guard
            .map(|(tested, limit)| format!("[{} < {limit}]", value(tested)));
        format!(
            "{} + {} {} / {} => {}",
            joined(sources, " | "),
            events.as_deref().unwrap_or("_"),
            guard.unwrap_or_default(),
            joined(row.actions.iter().map(action), ", "),
            row.target
                .as_ref()
                .map_or("stay".to_owned(), |target| self.target_source(target)),
        )
    }

    fn hook_source(&self, hook: &Hook) -> String {
        let bound = hook
            .shown
            .filter(|&(_, is_bound)| is_bound)
            .map(|(field, _)| field.to_owned());
        let fields = joined(
            bound
                .into_iter()
                .chain(hook.counted.map(|field| format!("ref mut {field}"))),
            ", ",
        );
        let count = hook
            .counted
            .map(|field| format!(", {{ *{field} = (*{field} + 1) % 4 }}"));
        format!(
            "{} {} {{ {fields} }} / ({}, {}){}",
            if hook.is_entry { "entry" } else { "exit" },
            self.states[hook.state].name,
            hook.tag,
            hook.shown.map_or("0", |(field, _)| field),
            count.unwrap_or_default(),
        )
    }
}

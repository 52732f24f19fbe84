//! Prints a random statechart as an `automaton!`.

use super::chart::{Action, Chart, Effect, Kind, LONGEST_CHAIN, Row, Test, Trigger};
use super::joined;

fn test((state, is_active): Test) -> String {
    format!("{}in S{state}", if is_active { "" } else { "!" })
}

fn targets(states: &[usize]) -> String {
    joined(states.iter().map(|state| format!("S{state}")), " & ")
}

/// `field` is shown with each number. A chain that is certain to be endless would not compile, so
/// every raise has a condition.
fn actions(actions: &[Action], field: &str) -> String {
    let action = |action: &Action| match (action.deed, action.condition.map(test)) {
        (Ok(event), condition) => format!(
            "raise E{event} if {}",
            condition.as_deref().unwrap_or("true")
        ),
        (Err(tag), Some(condition)) => format!("({tag}, {field}) if {condition}"),
        (Err(tag), None) => format!("({tag}, {field})"),
    };
    joined(actions.iter().map(action), ", ")
}

impl Chart {
    pub fn source(&self) -> String {
        let mut lines: Vec<String> = self.rows.iter().map(|row| self.row_source(row)).collect();
        for (index, state) in self.states.iter().enumerate() {
            let field = if state.counts {
                format!("n{index}")
            } else {
                "0".to_owned()
            };
            if !self.is_history(index) {
                lines.push(format!(
                    "entry S{index} / {}",
                    actions(&state.entry, &field)
                ));
                lines.push(format!("exit S{index} / {}", actions(&state.exit, &field)));
            }
            lines.extend(state.default.iter().map(|(to, own)| {
                format!(
                    "default S{index} / {} => {}",
                    actions(own, "0"),
                    targets(to)
                )
            }));
        }
        let (states, start, lines) = (
            self.states_source(None),
            targets(&self.start),
            joined(lines, ";\n"),
        );
        format!(
            "use super::*;
machines::automaton! {{
struct Machine;
#[derive(Clone, Debug, PartialEq)]
states Mode {{ {states} }}
#[derive(Clone, Debug, PartialEq)]
events Event {{ E0, E1, E2, E3 }}
type Output = (usize, u8);
limits {{ chain: {LONGEST_CHAIN}, raised: 256, deferred: 32 }}
#[allow(unreachable)]
table {{
start => {start};
{lines};
}} }}
pub fn run(inputs: &[usize]) -> Vec<Step> {{ drive(&Machine, &[Event::E0, Event::E1, Event::E2, Event::E3], inputs) }}
"
        )
    }

    fn states_source(&self, parent: Option<usize>) -> String {
        let children = self
            .states
            .iter()
            .enumerate()
            .filter(|(_, state)| state.parent == parent);
        let state = |(index, state): (usize, &super::chart::State)| {
            let fields = if state.counts {
                format!("{{ n{index}: u8 = 0 }}")
            } else {
                String::new()
            };
            match state.kind {
                Kind::Atomic => format!("S{index} {fields}"),
                Kind::Compound => format!(
                    "S{index} {fields} contains {{ {} }}",
                    self.states_source(Some(index))
                ),
                Kind::Parallel => format!(
                    "S{index} {fields} regions {{ {} }}",
                    self.states_source(Some(index))
                ),
                Kind::Final => format!("final S{index}"),
                Kind::History { deep } => {
                    format!("{}history S{index}", if deep { "deep " } else { "" })
                }
            }
        };
        joined(children.map(state), ", ")
    }

    fn row_source(&self, row: &Row) -> String {
        let source = row.source;
        let (fields, count) = match row.counts {
            true => (
                format!("{{ ref mut n{source} }}"),
                format!("{{ *n{source} = n{source}.wrapping_add(1) }}, "),
            ),
            false => Default::default(),
        };
        let trigger = match row.trigger {
            Trigger::Event(event) => format!("+ E{event}"),
            Trigger::Any => "+ _".to_owned(),
            Trigger::Done(state) => format!("+ done(S{state})"),
            Trigger::Eventless => String::new(),
        };
        let guard = row.guard.map_or("true".to_owned(), test);
        let rest = match row.effect {
            Effect::Defer => "=> defer".to_owned(),
            effect => {
                let word = match effect {
                    _ if row.targets.is_empty() => "stay",
                    Effect::Reenter => "reenter",
                    Effect::Within => "within",
                    _ => "",
                };
                format!(
                    "/ {count}{} => {word} {}",
                    actions(&row.actions, "0"),
                    targets(&row.targets)
                )
            }
        };
        let is_bare = row.guard.is_none() && row.trigger != Trigger::Eventless;
        format!(
            "S{source} {fields} {trigger} {} {rest}",
            if is_bare {
                String::new()
            } else {
                format!("[{guard}]")
            }
        )
    }
}

//! The text of the module. It has no inner attributes, so that `include!` takes it.

use fsm_core::view::Kind;

use super::Note;
use super::actions::Output;
use super::document::Document;
use super::events::Events;
use super::names::{comment, excerpt};
use super::places::{Place, Purpose};
use super::table::Table;

/// The macro's own limit on raised events that wait.
const USUAL_QUEUE: usize = 16;

pub(super) fn write(document: &Document, table: &Table, notes: &[Note]) -> String {
    let name = document
        .name
        .as_ref()
        .map_or_else(String::new, |name| format!(" {name:?}"));
    let mut out = comment(&format!("The chart{name}, imported from SCXML."), "");
    if !notes.is_empty() {
        out += "//\n// TODO, by the lines of that document:\n";
        out.extend(notes.iter().map(|note| comment(&format!("- {note}"), "")));
    }
    out += "\nfsm_core::automaton! {\n";
    if !document.data.is_empty() {
        out += "    // TODO: data that changes is a field of a state, and the rest a field of this struct.\n";
        out.extend(document.data.iter().map(|data| comment(data, "    ")));
    }
    out += "    /// The chart. An event that it rejects is one that SCXML would ignore.
    #[derive(Clone, Copy, Debug, Default)]
    pub struct Chart;

    /// The states.
    #[derive(Clone, Debug, PartialEq, Eq, Hash)]
    pub states State {\n";
    states(document, table, &document.outermost, "        ", &mut out);
    out += "    }

    /// The events.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub events Event {\n";
    let variants = table.events.all.iter().map(|event| &event.variant);
    out.extend(variants.map(|variant| format!("        {variant},\n")));
    if let Some(other) = &table.events.other {
        out += &format!("        /// Any name that only `*` matches.\n        {other},\n");
    }
    out += "    }\n\n";
    outputs(table, &mut out);
    if 2 * table.raises > USUAL_QUEUE {
        out += &format!("    limits {{ raised: {} }}\n\n", 2 * table.raises);
    }
    out += "    // SCXML allows states and rows that are never reached. Remove this line to have them found.
    #[allow(unreachable)]
    table {\n";
    // States with one line each stay together.
    let is_line = |paragraph: &String| paragraph.lines().count() == 1;
    let groups = table
        .paragraphs
        .chunk_by(|one, next| is_line(one) && is_line(next));
    out += &groups
        .map(<[String]>::concat)
        .collect::<Vec<_>>()
        .join("\n");
    out += "    }\n}\n";
    if !table.places.all.is_empty() {
        let methods: Vec<_> = table.places.all.iter().map(method).collect();
        out += &format!("\nimpl Chart {{\n{}}}\n", methods.join("\n"));
    }
    out + &from_name(&table.events) + &active(document)
}

fn states(document: &Document, table: &Table, all: &[usize], indent: &str, out: &mut String) {
    for &index in all {
        let (state, name) = (&document.states[index], &table.states[index]);
        *out += &comment(state.comment.as_deref().unwrap_or_default(), indent);
        let (before, after) = match state.kind {
            Kind::Final => ("final ", ""),
            Kind::ShallowHistory => ("history ", ""),
            Kind::DeepHistory => ("deep history ", ""),
            Kind::Parallel => ("", " regions"),
            _ if state.children.is_empty() => ("", ""),
            _ => ("", " contains"),
        };
        out.extend([indent, before, name, after]);
        if !state.children.is_empty() {
            *out += " {\n";
            states(
                document,
                table,
                &state.children,
                &format!("{indent}    "),
                out,
            );
            out.extend([indent, "}"]);
        }
        *out += ",\n";
    }
}

fn outputs(table: &Table, out: &mut String) {
    if table.outputs.is_empty() {
        return;
    }
    *out += "    /// What the chart asks its driver to do.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub outputs Output {\n";
    out.extend(table.outputs.iter().map(|output| match output {
        Output::Log => {
            "        /// A `<log>`. The expression is not evaluated.
        Log { label: &'static str, expr: &'static str },\n"
        }
        Output::Send => {
            "        /// A `<send>` to the chart itself, for after this step.
        Send(Event),\n"
        }
        Output::SendLater => {
            "        /// A delayed `<send>` to the chart itself, which outlasts any state.
        SendLater { event: Event, delay: core::time::Duration, id: Option<&'static str> },\n"
        }
        Output::Cancel => {
            "        /// A `<cancel>` of the delayed sends with this id.
        Cancel(&'static str),\n"
        }
        Output::SendTo => {
            "        /// A `<send>` to somebody else.
        SendTo { event: &'static str, target: &'static str },\n"
        }
    }));
    *out += "    }\n\n";
}

fn method(place: &Place) -> String {
    let Place {
        name, line, text, ..
    } = place;
    let result = match place.purpose {
        Purpose::Condition => " -> bool",
        Purpose::Delay => " -> core::time::Duration",
        Purpose::Script => "",
    };
    let message = format!("line {line}: {}", excerpt(text))
        .replace('{', "{{")
        .replace('}', "}}");
    format!(
        "    // TODO, from line {line}:\n{}    fn {name}(&self){result} {{\n        todo!({message:?})\n    }}\n",
        comment(text, "    ")
    )
}

fn from_name(events: &Events) -> String {
    let arms: String = (events.all.iter().filter(|event| event.is_taken))
        .map(|event| {
            format!(
                "            {:?} => Some(Self::{}),\n",
                event.name, event.variant
            )
        })
        .collect();
    let other = events
        .other
        .as_ref()
        .map(|other| format!("Some(Self::{other})"));
    let (parameter, body) = if arms.is_empty() {
        ("_name", other.unwrap_or_else(|| "None".to_owned()))
    } else {
        let search = format!(
            "prefixes.find_map(|prefix| match prefix {{\n{arms}            _ => None,\n        }})"
        );
        let result = match other {
            Some(other) => format!("let known = {search};\n        known.or({other})"),
            None => search,
        };
        let prefixes = "core::iter::successors(Some(name), |name| Some(name.rsplit_once('.')?.0))";
        (
            "name",
            format!("let mut prefixes =\n            {prefixes};\n        {result}"),
        )
    };
    format!(
        "
impl Event {{
    /// The event for an SCXML name, by its longest known prefix. `None` if no transition could take it.
    pub fn from_name({parameter}: &str) -> Option<Event> {{
        {body}
    }}
}}
"
    )
}

fn active(document: &Document) -> String {
    let mut rows = vec![String::new()];
    for state in &document.states {
        let id = format!(" {:?},", state.id);
        match rows.last_mut() {
            Some(row) if row.is_empty() || row.len() + id.len() < 92 => *row += &id,
            _ => rows.push(id),
        }
    }
    let ids: String = rows.iter().map(|row| format!("       {row}\n")).collect();
    format!(
        "
/// The SCXML ids of the active innermost states, in document order.
pub fn active(state: &State) -> Vec<&'static str> {{
    // One for each state above, in the same order.
    const IDS: [&str; <Chart as fsm_core::Describe>::GRAPH.states().len()] = [\n{ids}    ];
    let mut ids = Vec::new();
    fsm_core::Describe::active_states(&Chart, state, &mut |index: usize| ids.push(IDS[index]));
    ids
}}
"
    )
}

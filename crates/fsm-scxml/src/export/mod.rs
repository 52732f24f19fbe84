//! chart → names and transitions → XML.

mod labels;
mod names;
mod transitions;
mod xml;

use fsm_core::view::{Chart, ChartError, Effect, Kind, State, Timer, Trigger};

use self::names::{Names, machine_of};
use self::transitions::{Role, Transition};
use self::xml::Xml;
use crate::NAMESPACE;
use crate::condition::Condition;
use crate::delay::Delay;

/// Writes a chart as an SCXML document. A machine gives its chart by [`View::chart`](fsm_core::view::View::chart).
///
/// States, regions, history, the choice among rows, `in`, `raise`, completion and timers mean in an
/// interpreter what they mean here. Rust code cannot run there, so it is kept as labels: a guard as
/// `cond="guard('…')"`, and an action as `<log label="…"/>`. A comment marks each row that SCXML
/// cannot say exactly: one that defers, rejects or passes on its event, and a plain row from a
/// superstate to a state in one of its regions.
///
/// # Errors
///
/// If a chart that was built by hand is not well formed.
pub fn export(chart: &Chart) -> Result<String, ChartError> {
    chart.validate()?;
    let names = Names::of(chart);
    let mut children = vec![Vec::new(); chart.states.len()];
    for (index, state) in chart.states.iter().enumerate() {
        state
            .parent
            .into_iter()
            .for_each(|parent| children[parent].push(index));
    }
    let exporter = Exporter {
        chart,
        transitions: transitions::by_state(chart, &names),
        names,
        children,
    };
    let mut xml = Xml::default();
    xml.text
        .push_str("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    exporter.root(&mut xml);
    Ok(xml.text)
}

struct Exporter<'c> {
    chart: &'c Chart,
    names: Names<'c>,
    children: Vec<Vec<usize>>,
    transitions: Vec<Vec<Transition<'c>>>,
}

fn is_history(state: &State) -> bool {
    matches!(state.kind, Kind::ShallowHistory | Kind::DeepHistory)
}

impl Exporter<'_> {
    fn root(&self, xml: &mut Xml) {
        let Self { chart, names, .. } = self;
        let first = names.targets(if chart.initial.is_empty() {
            &[0]
        } else {
            &chart.initial
        });
        let name = names::token(&chart.name);
        let attributes = [
            ("xmlns", NAMESPACE),
            ("version", "1.0"),
            ("datamodel", "ecmascript"),
            ("name", &name),
            (
                "initial",
                chart
                    .initial_action
                    .as_ref()
                    .map_or(&first, |_| &names.start),
            ),
        ];
        xml.element("scxml", &attributes, |xml| {
            // The root has no <initial> that could hold actions.
            if chart.initial_action.is_some() {
                xml.element("state", &[("id", &names.start)], |xml| {
                    xml.element("transition", &[("target", &first)], |xml| {
                        names.actions(xml, None, chart.initial_action.as_ref(), &[]);
                    });
                });
            }
            chart
                .children(None)
                .for_each(|state| self.state(xml, state));
        });
    }

    fn state(&self, xml: &mut Xml, index: usize) {
        let (state, id) = (&self.chart.states[index], &*self.names.ids[index]);
        if is_history(state) {
            let depth = if state.kind == Kind::DeepHistory {
                "deep"
            } else {
                "shallow"
            };
            return xml.element("history", &[("id", id), ("type", depth)], |xml| {
                self.default(xml, index)
            });
        }
        let is_entered_by_default = state.kind == Kind::Plain && !self.children[index].is_empty();
        let has_action = is_entered_by_default && state.initial_action.is_some();
        // Interpreters disagree on whether a history can be the first child.
        let initial = if is_entered_by_default && !has_action {
            self.names.targets(&self.initial(index))
        } else {
            String::new()
        };
        let element = match state.kind {
            Kind::Parallel => "parallel",
            Kind::Final if self.transitions[index].is_empty() => "final",
            _ => "state",
        };
        xml.element(element, &[("id", id), ("initial", &initial)], |xml| {
            if self.chart.states[index].machine.is_some() {
                xml.comment("A sub-machine. Its outputs reach no row here. SCXML runs its exit actions when this state is left, and its entry actions when a history resumes it; the table does neither.");
            }
            self.hooks(xml, index);
            if has_action {
                xml.element("initial", &[], |xml| self.default(xml, index));
            }
            self.transitions[index]
                .iter()
                .for_each(|one| self.transition(xml, index, one));
            self.children[index]
                .iter()
                .for_each(|&child| self.state(xml, child));
        });
    }

    /// Where a superstate is entered if no row says.
    fn initial(&self, index: usize) -> Vec<usize> {
        let state = &self.chart.states[index];
        let inside = self.children[index]
            .iter()
            .copied()
            .filter(|&child| !is_history(&self.chart.states[child]));
        match state.kind {
            _ if !state.initial.is_empty() => state.initial.clone(),
            Kind::Parallel => inside.collect(),
            _ => inside.take(1).collect(),
        }
    }

    /// The transition of an `<initial>` or a history. A history that has none takes its owner's.
    fn default(&self, xml: &mut Xml, index: usize) {
        let state = &self.chart.states[index];
        let owner = state
            .parent
            .filter(|_| is_history(state) && state.initial.is_empty());
        let from = owner.unwrap_or(index);
        let state = &self.chart.states[from];
        let machine = state
            .machine
            .as_ref()
            .map_or_else(|| machine_of(self.chart, from), |_| Some(from));
        xml.element(
            "transition",
            &[("target", &self.names.targets(&self.initial(from)))],
            |xml| {
                self.names
                    .actions(xml, machine, state.initial_action.as_ref(), &[]);
            },
        );
    }

    fn hooks(&self, xml: &mut Xml, index: usize) {
        let (state, machine) = (&self.chart.states[index], machine_of(self.chart, index));
        let timers = || {
            (0..)
                .zip(&self.chart.timers)
                .filter(|(_, timer)| timer.state == index)
        };
        xml.group("onentry", |xml| {
            self.names
                .actions(xml, machine, state.entry.as_ref(), &state.entry_raises);
            timers().for_each(|(number, timer)| self.send(xml, number, timer));
        });
        // SCXML would run this when the run ends, and a table does not.
        if state.kind == Kind::Final && state.parent.is_none() {
            return;
        }
        xml.group("onexit", |xml| {
            timers().for_each(|(number, _)| xml.leaf("cancel", &[("sendid", &timer_id(number))]));
            self.names
                .actions(xml, machine, state.exit.as_ref(), &state.exit_raises);
        });
    }

    fn send(&self, xml: &mut Xml, number: usize, timer: &Timer) {
        let event = self
            .names
            .event(machine_of(self.chart, timer.state), &timer.event);
        let (key, delay) = match Delay::parse(&timer.delay) {
            Some(delay) => ("delay", delay.for_scxml()),
            None => ("delayexpr", labels::call("delay", &timer.delay)),
        };
        xml.leaf(
            "send",
            &[("id", &timer_id(number)), ("event", &event), (key, &delay)],
        );
    }

    fn transition(&self, xml: &mut Xml, source: usize, transition: &Transition<'_>) {
        let Transition { row, condition, .. } = transition;
        let machine = machine_of(self.chart, source);
        let (events, targets) = (
            transition.events.join(" "),
            self.names.targets(&row.targets),
        );
        let cond = if *condition == Condition::Literal(true) {
            String::new()
        } else {
            self.names.cond(condition)
        };
        let actions = |xml: &mut Xml| {
            self.names
                .actions(xml, machine, row.action.as_ref(), &row.raises)
        };
        let repeating = row.triggers.iter().find_map(|trigger| match *trigger {
            Trigger::Timer(number) => Some((number, &self.chart.timers[number]))
                .filter(|(_, timer)| timer.repeats && timer.state == source),
            _ => None,
        });
        // A repeating timer is set again whether or not the guard holds, unless its state is left.
        let again = |xml: &mut Xml| {
            repeating
                .into_iter()
                .for_each(|(number, timer)| self.send(xml, number, timer))
        };
        if repeating.is_some() && targets.is_empty() {
            return xml.element("transition", &[("event", &events)], |xml| {
                again(xml);
                if cond.is_empty() {
                    actions(xml)
                } else {
                    xml.element("if", &[("cond", &cond)], actions)
                }
            });
        }
        match (transition.role, row.effect) {
            (Role::Placeholder, _) => {
                xml.comment("A row of this state that moves one region stands in that region. There its rivals are not quite the same.");
                return xml.leaf("transition", &[("event", &events), ("cond", &cond)]);
            }
            (Role::TooWide, _) => {
                xml.comment("The row leaves only its targets' regions. SCXML leaves them all.")
            }
            (Role::Rejection, _) => xml.comment("Rejected: SCXML can only ignore this event."),
            (_, Effect::Defer) => xml.comment(
                "Deferred: the machine keeps this event for a later state. SCXML drops it.",
            ),
            (_, Effect::Pass) => {
                xml.comment("Passed to the sub-machine, whose events have names of their own here.")
            }
            _ => {}
        }
        let is_internal = transition.role == Role::Internal;
        let kind = if is_internal { "internal" } else { "" };
        let attributes = [
            ("event", &*events),
            ("cond", &cond),
            ("target", &targets),
            ("type", kind),
        ];
        xml.element("transition", &attributes, |xml| {
            if is_internal {
                again(xml);
            }
            actions(xml);
        });
        if repeating.is_some() && !cond.is_empty() {
            xml.element("transition", &[("event", &events)], again);
        }
    }
}

fn timer_id(number: usize) -> String {
    format!("timer-{number}")
}

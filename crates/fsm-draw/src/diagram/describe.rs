//! The two pictures of an automaton, from its description.

use fsm_core::graph::Graph;
use fsm_core::view::{Chart, Effect, Kind, Row, State, Text, Timer, Trigger};

use super::{Diagram, Direction, Edge, Form, Link, Node, Source};
use crate::Error;

impl Diagram {
    /// The transition graph of a declared automaton, as [`Diagram::chart`] draws it.
    pub fn states(graph: &Graph) -> Self {
        Self::valid_chart(&Chart::from(graph))
    }

    /// The transition graph of any [`View`](fsm_core::view::View), with superstates, regions,
    /// histories and the inside of each sub-machine.
    ///
    /// An arrow reads `event [guard] / action`, with `always` for the event of an eventless row.
    /// Entry and exit actions, timers, deferred events and rows that stay where they are stand
    /// inside the state's box. A row with several targets forks at a bar.
    ///
    /// ```
    /// use fsm_core::view::{Chart, Row, State};
    /// use fsm_draw::Diagram;
    ///
    /// let mut chart = Chart::new("Toggle");
    /// let (off, on) = (chart.add_state(State::new("Off")), chart.add_state(State::new("On")));
    /// chart.add_row(Row::new([off], "press").with_targets([on]));
    /// assert!(Diagram::chart(&chart)?.text().contains("press → On"));
    /// # Ok::<(), fsm_draw::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::BadChart`] if [`Chart::validate`] fails.
    pub fn chart(chart: &Chart) -> Result<Self, Error> {
        chart
            .validate()
            .map_err(|cause| Error::BadChart { cause })?;
        Ok(Self::valid_chart(chart))
    }

    fn valid_chart(chart: &Chart) -> Self {
        let mut diagram = Self::new(&*chart.name);
        for (index, state) in chart.states.iter().enumerate() {
            diagram.add_node(node(state, chart.path_name(index)));
        }
        // A timer that has rows of its own shows in their labels.
        for (id, timer) in chart.timers.iter().enumerate() {
            let expires = |row: &Row| row.triggers.contains(&Trigger::Timer(id));
            if !chart.rows.iter().any(expires) {
                let note = format!("timer / {} {}", timer.event, delay(timer));
                diagram.nodes[timer.state].notes.push(note);
            }
        }
        // Inner starts come first, so that an outer one can tell whether they lead to its targets.
        for (index, state) in chart.states.iter().enumerate().rev() {
            let action = state.initial_action.as_deref();
            match state.kind {
                Kind::ShallowHistory | Kind::DeepHistory if state.initial.is_empty() => {}
                Kind::ShallowHistory | Kind::DeepHistory => {
                    let link = Link::new(Source::Node(index), &state.initial, slashed(action));
                    diagram.links.push(link);
                }
                _ => diagram.add_start(Some(index), &state.initial, action),
            }
        }
        diagram.add_start(None, &chart.initial, chart.initial_action.as_deref());
        for (index, row) in chart.rows.iter().enumerate() {
            for &source in &row.sources {
                diagram.links.push(Link {
                    row: Some(index),
                    ..Link::new(
                        Source::Node(source),
                        &row.targets,
                        label(chart, row, source),
                    )
                });
            }
        }
        diagram.rows = chart.rows.len();
        diagram
    }

    /// Draws one more start, in a state that the table itself never leads to. It is for the other
    /// crates of the workspace, and no part of the API.
    #[doc(hidden)]
    pub fn also_starting_in(mut self, state: usize, label: String) -> Self {
        self.links
            .push(Link::new(Source::Start(None), &[state], label));
        self
    }

    /// Shows how `owner` is entered, or the whole chart for `None`.
    fn add_start(&mut self, owner: Option<usize>, targets: &[usize], action: Option<&str>) {
        let is_parallel = owner.is_some_and(|owner| self.nodes[owner].form == Form::Parallel);
        let is_child = |&index: &usize| self.nodes[index].parent == owner;
        let child = match targets.first() {
            _ if is_parallel => None,
            Some(&target) => self.outwards(target).find(is_child),
            None => (owner.unwrap_or(0)..self.nodes.len())
                .filter(is_child)
                .find(|&index| !matches!(self.nodes[index].form, Form::History { .. })),
        };
        let leads_to_all = |&child: &usize| targets.iter().all(|&to| self.leads_to(child, to));
        let targets = match (child.filter(leads_to_all), action) {
            (Some(child), None) => return self.nodes[child].start = true,
            (Some(child), Some(_)) => &[child][..],
            (None, _) => targets,
        };
        if !targets.is_empty() {
            let link = Link::new(Source::Start(owner), targets, slashed(action));
            self.links.push(link);
        }
    }

    /// The interface: events and inputs on the left, the automaton, and outputs on the right.
    pub fn interface(graph: &Graph) -> Self {
        let mut diagram =
            Self::new(format!("The interface of {}", graph.name())).direction(Direction::Right);
        let automaton = diagram.add_node(Node::new(graph.name()).highlight());
        for (title, names, inwards) in [
            ("Events", graph.events(), true),
            ("Inputs", graph.inputs(), true),
            ("Outputs", graph.outputs(), false),
        ] {
            if !names.is_empty() {
                let side = diagram.add_node(
                    names
                        .iter()
                        .fold(Node::new(title), |node, &name| node.note(name)),
                );
                diagram.add_edge(if inwards {
                    Edge::new(side, automaton)
                } else {
                    Edge::new(automaton, side)
                });
            }
        }
        diagram
    }
}

fn node(state: &State, path: Text) -> Node {
    let mut node = Node::new(&*state.name);
    node.path = Some(path.into_owned());
    node.machine = state.machine.as_deref().map(str::to_owned);
    node.parent = state.parent;
    node.end = state.kind == Kind::Final;
    node.form = match state.kind {
        Kind::Parallel => Form::Parallel,
        Kind::ShallowHistory => Form::History { deep: false },
        Kind::DeepHistory => Form::History { deep: true },
        _ => Form::Plain,
    };
    for (when, action, raises) in [
        ("entry", &state.entry, &state.entry_raises),
        ("exit", &state.exit, &state.exit_raises),
    ] {
        let actions = actions(action.as_deref(), raises);
        if !actions.is_empty() {
            node.notes.push(format!("{when} / {}", actions.join(", ")));
        }
    }
    node
}

/// The action's own label, which names its raised events, or else those events.
fn actions(action: Option<&str>, raises: &[Text]) -> Vec<String> {
    match action {
        Some(action) => vec![action.to_owned()],
        None => raises.iter().map(|name| format!("raise {name}")).collect(),
    }
}

fn slashed(action: Option<&str>) -> String {
    action.map_or_else(String::new, |action| format!("/ {action}"))
}

fn delay(timer: &Timer) -> String {
    let word = if timer.repeats { "every" } else { "after" };
    format!("{word} {}", timer.delay)
}

fn event(chart: &Chart, row: &Row, source: usize) -> String {
    let trigger = |trigger: &Trigger| match *trigger {
        Trigger::Event(ref name) => name.to_string(),
        Trigger::Done(state) if state == source => "done".to_owned(),
        Trigger::Done(state) => format!("done({})", chart.states[state].name),
        Trigger::Timer(timer) => delay(&chart.timers[timer]),
        _ => "_".to_owned(),
    };
    match row.triggers[..] {
        [Trigger::Timer(id)] if chart.timers[id].event == row.event => delay(&chart.timers[id]),
        _ if !row.event.is_empty() => row.event.to_string(),
        [] => "always".to_owned(),
        _ => Vec::from_iter(row.triggers.iter().map(trigger)).join(" | "),
    }
}

fn label(chart: &Chart, row: &Row, source: usize) -> String {
    let mut actions = actions(row.action.as_deref(), &row.raises);
    match row.effect {
        Effect::Defer => actions.push("defer".to_owned()),
        Effect::Pass => actions.push("pass down".to_owned()),
        _ if row.targets.is_empty() && actions.is_empty() => actions.push("ignore".to_owned()),
        _ => {}
    }
    let is_inside = |&target: &usize| target != source && chart.is_within(target, source);
    let scope = match row.effect {
        _ if !row.targets.iter().all(is_inside) => "",
        Effect::Reenter => "(reenter)",
        Effect::Within => "(within)",
        _ => "",
    };
    let mut parts = vec![
        event(chart, row, source),
        (row.guard.as_ref()).map_or_else(String::new, |guard| format!("[{guard}]")),
        slashed((!actions.is_empty()).then(|| actions.join(", ")).as_deref()),
        scope.to_owned(),
    ];
    parts.retain(|part| !part.is_empty());
    parts.join(" ")
}

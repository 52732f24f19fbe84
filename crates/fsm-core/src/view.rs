//! An automaton's graph as a value that can be built at run time, and where in it a run is.
//!
//! Diagrams, coverage, the replay page and SCXML export read an automaton through [`View`]. Unlike
//! [`Describe`], it names several active states and several fired rows, and it shows the inside of
//! each sub-machine. States, rows and timers are known by their index in the [`Chart`].

use alloc::borrow::Cow;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use crate::graph::{self, Graph};
pub use crate::graph::{Effect, Kind};
use crate::{Automaton, Describe};

/// A name or a label.
pub type Text = Cow<'static, str>;

/// What makes a [`Row`] fire.
pub type Trigger = graph::Trigger<Text>;

/// An automaton that can be shown as a [`Chart`]. Every automaton that has [`Describe`] has this.
pub trait View: Automaton {
    /// The states and rows.
    fn chart(&self) -> Chart;

    /// The innermost states of the chart that `state` is in, one for each active region.
    fn active(&self, state: &Self::State) -> Vec<usize>;

    /// The rows that `event` would fire in `state`, in order. None if it would be rejected.
    fn fired(&self, state: &Self::State, event: &Self::Event<'_>) -> Vec<usize>;
}

impl<A: Describe + ?Sized> View for A {
    fn chart(&self) -> Chart {
        Chart::from(&A::GRAPH)
    }

    fn active(&self, state: &A::State) -> Vec<usize> {
        let mut active = Vec::new();
        self.active_states(state, &mut active);
        active
    }

    fn fired(&self, state: &A::State, event: &A::Event<'_>) -> Vec<usize> {
        let mut fired = Vec::new();
        self.fired_rows(state, event, &mut fired);
        fired
    }
}

/// The states, rows and timers of an automaton, and its interface.
///
/// ```
/// use fsm_core::view::{Chart, Row, State};
///
/// let mut chart = Chart::new("Toggle");
/// let (off, on) = (chart.add_state(State::new("Off")), chart.add_state(State::new("On")));
/// chart.add_row(Row::new([off], "press").with_targets([on]));
/// assert_eq!(chart.validate(), Ok(()));
///
/// chart.add_row(Row::new([on], "press").with_targets([7]));
/// assert_eq!(chart.validate().unwrap_err().to_string(), "row 1 names a state or timer that is not in the chart");
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Chart {
    /// The automaton's name.
    pub name: Text,
    /// All states, with superstates and histories. A state comes after its parent.
    pub states: Vec<State>,
    /// The rows. Of those that apply to a state, the first wins.
    pub rows: Vec<Row>,
    /// The rows that reject their event, each with the index of the row that it stands above.
    pub rejections: Vec<(usize, Row)>,
    /// The timers, by their [`id`](crate::Timer::id).
    pub timers: Vec<Timer>,
    /// The states in which a run starts. If there is none, it starts in the first.
    pub initial: Vec<usize>,
    /// What the start does.
    pub initial_action: Option<Text>,
    /// The names of the events.
    pub events: Vec<Text>,
    /// The names of the data that guards and actions read.
    pub inputs: Vec<Text>,
    /// The names of the outputs.
    pub outputs: Vec<Text>,
}

/// A state, a superstate or a history of a [`Chart`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct State {
    /// Its name. Two uses of one sub-machine repeat their names; see [`Chart::path_name`].
    pub name: Text,
    /// The state that it is directly in.
    pub parent: Option<usize>,
    /// What sort of state it is.
    pub kind: Kind,
    /// What entering it does.
    pub entry: Option<Text>,
    /// What leaving it does.
    pub exit: Option<Text>,
    /// The events that entering it always raises.
    pub entry_raises: Vec<Text>,
    /// The events that leaving it always raises.
    pub exit_raises: Vec<Text>,
    /// Where a row that names only this state leads. If empty, a superstate is entered through its
    /// first child that is no history, and a history that remembers nothing as its parent is.
    pub initial: Vec<usize>,
    /// What going to [`initial`](Self::initial) does.
    pub initial_action: Option<Text>,
    /// The name of the sub-machine that it holds, whose states are its children.
    pub machine: Option<Text>,
}

/// A row of a [`Chart`]. It displays as `event [guard] / action`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Row {
    /// The states in which it applies. A superstate stands for all the states in it.
    pub sources: Vec<usize>,
    /// The states that it leads to. With none it stays, with no exit or entry.
    pub targets: Vec<usize>,
    /// The label of its events, which is empty for an eventless row.
    pub event: Text,
    /// What makes it fire. An eventless row has nothing here.
    pub triggers: Vec<Trigger>,
    /// The condition under which it fires.
    pub guard: Option<Text>,
    /// What it does.
    pub action: Option<Text>,
    /// The events that it always raises.
    pub raises: Vec<Text>,
    /// How it moves, or what else it does with the event.
    pub effect: Effect,
}

/// A timer of a [`Chart`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Timer {
    /// The state in which it runs.
    pub state: usize,
    /// Its duration as it was written: `30s`, or code.
    pub delay: Text,
    /// The name of the event of its expiry.
    pub event: Text,
    /// Whether it starts again when it expires.
    pub repeats: bool,
}

/// Why a [`Chart`] is not well formed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ChartError {
    /// There is no state, or the initial one is not in the chart.
    NoStart,
    /// This state's parent does not come before it, or its initial state is not in the chart.
    State(usize),
    /// This row names a state or a timer that is not in the chart. Rejections count after the rows.
    Row(usize),
    /// This timer's state is not in the chart.
    Timer(usize),
}

impl Chart {
    /// A chart with no states yet.
    pub fn new(name: impl Into<Text>) -> Self {
        Self {
            name: name.into(),
            ..Self::default()
        }
    }

    /// Adds a state, and gives its index.
    pub fn add_state(&mut self, state: State) -> usize {
        self.states.push(state);
        self.states.len() - 1
    }

    /// Adds a row, and gives its index.
    pub fn add_row(&mut self, row: Row) -> usize {
        self.rows.push(row);
        self.rows.len() - 1
    }

    /// Puts a copy of `inner` in the state `holder`, as its sub-machine. Gives what was added to the
    /// indices of its states and of its rows.
    ///
    /// # Panics
    ///
    /// If there is no state `holder`.
    pub fn embed(&mut self, inner: &Self, holder: usize) -> (usize, usize) {
        let (states, rows, timers) = (self.states.len(), self.rows.len(), self.timers.len());
        let shifted = |indices: &[usize]| indices.iter().map(|index| index + states).collect();
        let outer = &mut self.states[holder];
        outer.machine = Some(inner.name.clone());
        outer.initial = shifted(&inner.initial);
        outer.initial_action.clone_from(&inner.initial_action);
        self.states.extend(inner.states.iter().map(|state| State {
            parent: Some(state.parent.map_or(holder, |parent| parent + states)),
            initial: shifted(&state.initial),
            ..state.clone()
        }));
        let trigger = |trigger: &Trigger| match trigger {
            Trigger::Done(state) => Trigger::Done(state + states),
            Trigger::Timer(timer) => Trigger::Timer(timer + timers),
            other => other.clone(),
        };
        let row = |row: &Row| Row {
            sources: shifted(&row.sources),
            targets: shifted(&row.targets),
            triggers: row.triggers.iter().map(trigger).collect(),
            ..row.clone()
        };
        self.rows.extend(inner.rows.iter().map(row));
        self.rejections.extend(
            inner
                .rejections
                .iter()
                .map(|(above, own)| (above + rows, row(own))),
        );
        self.timers.extend(inner.timers.iter().map(|timer| Timer {
            state: timer.state + states,
            ..timer.clone()
        }));
        (states, rows)
    }

    /// The states directly in `superstate`, or the outermost states for `None`.
    pub fn children(&self, superstate: Option<usize>) -> impl Iterator<Item = usize> {
        (0..self.states.len()).filter(move |&index| self.states[index].parent == superstate)
    }

    /// `state` and the states around it, from the inside out.
    pub fn outwards(&self, state: usize) -> impl Iterator<Item = usize> {
        core::iter::successors(Some(state), |&index| {
            let parent = self.states.get(index)?.parent?;
            (parent < index).then_some(parent)
        })
    }

    /// Whether `state` is `outer` itself or lies in it, at any depth.
    pub fn is_within(&self, state: usize, outer: usize) -> bool {
        self.outwards(state).any(|index| index == outer)
    }

    /// The state's name after those of the states that hold its machine, as in `LeftDoor.Open`.
    ///
    /// # Panics
    ///
    /// If there is no such state.
    pub fn path_name(&self, state: usize) -> Text {
        let around = self.outwards(state).skip(1).map(|at| &self.states[at]);
        around
            .filter(|outer| outer.machine.is_some())
            .fold(self.states[state].name.clone(), |path, holder| {
                String::from_iter([&*holder.name, ".", &*path]).into()
            })
    }

    /// Checks that every index names something in the chart. A chart made from a [`Graph`] passes.
    ///
    /// # Errors
    ///
    /// The first part that is not well formed.
    pub fn validate(&self) -> Result<(), ChartError> {
        let known = |states: &[usize]| states.iter().all(|&state| state < self.states.len());
        if self.states.is_empty() || !known(&self.initial) {
            return Err(ChartError::NoStart);
        }
        let bad_state = (0..).zip(&self.states).position(|(index, state)| {
            state.parent.is_some_and(|parent| parent >= index) || !known(&state.initial)
        });
        let rejections = self.rejections.iter().map(|(_, row)| row);
        let bad_row = self.rows.iter().chain(rejections).position(|row| {
            let triggers = row.triggers.iter().all(|trigger| match *trigger {
                Trigger::Done(state) => known(&[state]),
                Trigger::Timer(timer) => timer < self.timers.len(),
                _ => true,
            });
            !(triggers && known(&row.sources) && known(&row.targets))
        });
        let bad_timer = self.timers.iter().position(|timer| !known(&[timer.state]));
        (bad_state.map(ChartError::State))
            .or(bad_row.map(ChartError::Row))
            .or(bad_timer.map(ChartError::Timer))
            .map_or(Ok(()), Err)
    }
}

fn texts(all: &[&'static str]) -> Vec<Text> {
    all.iter().copied().map(Text::from).collect()
}

/// The states, rows and timers of each sub-machine follow the graph's own.
impl From<&Graph> for Chart {
    fn from(graph: &Graph) -> Self {
        let timer = |timer: &graph::Timer| Timer {
            state: timer.state(),
            delay: timer.delay().into(),
            event: timer.event().into(),
            repeats: timer.repeats(),
        };
        let mut chart = Self {
            name: graph.name().into(),
            states: graph.states().iter().map(State::from).collect(),
            rows: graph.rows().iter().map(Row::from).collect(),
            rejections: graph
                .rejections()
                .iter()
                .map(|(above, row)| (*above, row.into()))
                .collect(),
            timers: graph.timers().iter().map(timer).collect(),
            initial: graph.start().to_vec(),
            initial_action: graph.start_action().map(Text::from),
            events: texts(graph.events()),
            inputs: texts(graph.inputs()),
            outputs: texts(graph.outputs()),
        };
        for (holder, state) in graph.states().iter().enumerate() {
            if let Some(inner) = state.machine() {
                chart.embed(&Self::from(inner), holder);
            }
        }
        chart
    }
}

impl State {
    /// An outermost state of the plain kind.
    pub fn new(name: impl Into<Text>) -> Self {
        Self {
            name: name.into(),
            ..Self::default()
        }
    }

    /// Puts the state in a superstate.
    #[must_use]
    pub fn with_parent(mut self, superstate: usize) -> Self {
        self.parent = Some(superstate);
        self
    }

    /// Says what sort of state it is.
    #[must_use]
    pub fn with_kind(mut self, kind: Kind) -> Self {
        self.kind = kind;
        self
    }
}

impl From<&graph::State> for State {
    fn from(state: &graph::State) -> Self {
        Self {
            name: state.name().into(),
            parent: state.parent(),
            kind: state.kind(),
            entry: state.entry().map(Text::from),
            exit: state.exit().map(Text::from),
            entry_raises: texts(state.entry_raises()),
            exit_raises: texts(state.exit_raises()),
            initial: state.initial().to_vec(),
            initial_action: state.initial_action().map(Text::from),
            machine: None,
        }
    }
}

impl Row {
    /// A row that takes the event named `event` in any of `sources`, and stays there. An empty name
    /// makes it eventless.
    pub fn new(sources: impl IntoIterator<Item = usize>, event: impl Into<Text>) -> Self {
        let event = event.into();
        let trigger = (!event.is_empty()).then(|| Trigger::Event(event.clone()));
        Self {
            sources: sources.into_iter().collect(),
            triggers: trigger.into_iter().collect(),
            event,
            ..Self::default()
        }
    }

    /// Sets the states that the row leads to.
    #[must_use]
    pub fn with_targets(mut self, states: impl IntoIterator<Item = usize>) -> Self {
        self.targets = states.into_iter().collect();
        self
    }

    /// Whether the row fires with no event, as soon as its guard holds.
    pub fn is_eventless(&self) -> bool {
        self.triggers.is_empty()
    }
}

impl From<&graph::Row> for Row {
    fn from(row: &graph::Row) -> Self {
        let trigger = |trigger| match trigger {
            graph::Trigger::Event(name) => Trigger::Event(Text::from(name)),
            graph::Trigger::Any => Trigger::Any,
            graph::Trigger::Done(state) => Trigger::Done(state),
            graph::Trigger::Timer(timer) => Trigger::Timer(timer),
        };
        Self {
            sources: row.sources().to_vec(),
            targets: row.targets().to_vec(),
            event: row.event().into(),
            triggers: row.triggers().map(trigger).collect(),
            guard: row.guard().map(Text::from),
            action: row.action().map(Text::from),
            raises: texts(row.raises()),
            effect: row.effect(),
        }
    }
}

impl fmt::Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        graph::write_label(
            f,
            &self.event,
            self.guard.as_deref(),
            self.action.as_deref(),
        )
    }
}

impl Timer {
    /// A timer that gives `event` once, after `delay` in `state`.
    pub fn new(state: usize, delay: impl Into<Text>, event: impl Into<Text>) -> Self {
        Self {
            state,
            delay: delay.into(),
            event: event.into(),
            repeats: false,
        }
    }
}

impl fmt::Display for ChartError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoStart => f.write_str("the chart has no state to start in"),
            Self::State(index) => write!(
                f,
                "state {index} comes before its parent, or starts in a state that is not in the chart"
            ),
            Self::Row(index) => write!(
                f,
                "row {index} names a state or timer that is not in the chart"
            ),
            Self::Timer(index) => write!(f, "the state of timer {index} is not in the chart"),
        }
    }
}

impl core::error::Error for ChartError {}

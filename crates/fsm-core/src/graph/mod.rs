//! The static description of an automaton's graph, for diagrams and coverage.
//!
//! States and rows are known by their index in [`Graph::states`] and [`Graph::rows`].

mod row;
mod state;

#[cfg(feature = "alloc")]
pub(crate) use row::write_label;
pub use row::{Effect, Row, Trigger};
pub use state::{Kind, State, Timer};

use crate::{Automaton, Sink};

/// An automaton that describes its graph, and says where in it a run is.
///
/// ```
/// use fsm_core::graph::{Graph, Row, State};
/// # use fsm_core::{Automaton, Describe, Sink};
/// # struct Toggle;
/// # impl Automaton for Toggle {
/// #     type State = bool;
/// #     type Event<'e> = ();
/// #     type Output = ();
/// #     type Rejection = ();
/// #     fn initial(&self, _: &mut impl Sink<()>) -> bool { false }
/// #     fn step(&self, on: &mut bool, _: &(), _: &mut impl Sink<()>) -> Result<(), ()> { *on = !*on; Ok(()) }
/// # }
///
/// impl Describe for Toggle {
///     const GRAPH: Graph = Graph::new(
///         "Toggle",
///         &[State::new("Off"), State::new("On")],
///         &[Row::new(&[0], "press").with_target(1), Row::new(&[1], "press").with_target(0)],
///     );
///
///     fn state_index(&self, on: &bool) -> usize { usize::from(*on) }
///     fn row_index(&self, on: &bool, _: &()) -> Option<usize> { Some(usize::from(*on)) }
/// }
///
/// assert_eq!(Toggle.state_name(&true), "On");
/// ```
pub trait Describe: Automaton {
    /// The graph.
    const GRAPH: Graph;

    /// The index of the innermost state of the graph that `state` is in. With regions, it is the
    /// first of them; with a sub-machine, the state that holds it.
    fn state_index(&self, state: &Self::State) -> usize;

    /// The index of the row that `event` would fire in `state`, or `None` if it would be rejected.
    /// Of several rows, it is the first.
    fn row_index(&self, state: &Self::State, event: &Self::Event<'_>) -> Option<usize>;

    /// The name of the innermost state of the graph that `state` is in.
    fn state_name(&self, state: &Self::State) -> &'static str {
        Self::GRAPH.states()[self.state_index(state)].name()
    }

    /// Emits every innermost state that `state` is in, one for each active region, in the order of
    /// declaration. The states of sub-machines are numbered as [`Graph::offsets`] says.
    fn active_states(&self, state: &Self::State, out: &mut impl Sink<usize>) {
        out.emit(self.state_index(state));
    }

    /// Emits every row that `event` would fire in `state`, in order, until the step is complete.
    fn fired_rows(&self, state: &Self::State, event: &Self::Event<'_>, out: &mut impl Sink<usize>) {
        if let Some(row) = self.row_index(state, event) {
            out.emit(row);
        }
    }
}

/// The states and rows of an automaton, and its interface.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Graph {
    name: &'static str,
    states: &'static [State],
    rows: &'static [Row],
    rejections: &'static [(usize, Row)],
    timers: &'static [Timer],
    initial: usize,
    /// All initial states, if there are several.
    start: &'static [usize],
    start_action: Option<&'static str>,
    events: &'static [&'static str],
    inputs: &'static [&'static str],
    outputs: &'static [&'static str],
}

impl Graph {
    /// A graph that starts in its first state.
    ///
    /// # Panics
    ///
    /// If there is no state, an index names no state, or a state comes before its superstate.
    /// In a constant that is a compile error.
    pub const fn new(name: &'static str, states: &'static [State], rows: &'static [Row]) -> Self {
        assert!(!states.is_empty(), "a graph needs a state");
        let mut index = 0;
        while index < states.len() {
            if let Some(parent) = states[index].parent() {
                assert!(
                    parent < index,
                    "a superstate must come before the states in it"
                );
            }
            assert!(
                all_below(states[index].initial(), states.len()),
                "a state's initial state is not in the graph"
            );
            index += 1;
        }
        let mut index = 0;
        while index < rows.len() {
            rows[index].check(states.len());
            index += 1;
        }
        Self {
            name,
            states,
            rows,
            rejections: &[],
            timers: &[],
            initial: 0,
            start: &[],
            start_action: None,
            events: &[],
            inputs: &[],
            outputs: &[],
        }
    }

    /// Sets the state in which a run starts.
    ///
    /// # Panics
    ///
    /// If there is no such state.
    #[must_use]
    pub const fn with_initial(mut self, state: usize) -> Self {
        assert!(
            state < self.states.len(),
            "the initial state is not in the graph"
        );
        (self.initial, self.start) = (state, &[]);
        self
    }

    /// Sets the states in which a run starts, each in a region of its own.
    ///
    /// # Panics
    ///
    /// If there is none, or one is not in the graph.
    #[must_use]
    pub const fn with_start(mut self, states: &'static [usize]) -> Self {
        assert!(
            !states.is_empty() && all_below(states, self.states.len()),
            "an initial state is not in the graph"
        );
        (self.initial, self.start) = (states[0], states);
        self
    }

    /// Says what the start does.
    #[must_use]
    pub const fn with_start_action(mut self, action: &'static str) -> Self {
        self.start_action = Some(action);
        self
    }

    /// Lists the rows that reject their event, each with the index of the row that it stands above.
    /// They are no steps, so they are not among the [`rows`](Self::rows), but they can hide those.
    ///
    /// # Panics
    ///
    /// If a row's source is not in the graph.
    #[must_use]
    pub const fn with_rejections(mut self, rows: &'static [(usize, Row)]) -> Self {
        let mut index = 0;
        while index < rows.len() {
            rows[index].1.check(self.states.len());
            index += 1;
        }
        self.rejections = rows;
        self
    }

    /// Lists the timers, by their [`id`](crate::Timer::id).
    ///
    /// # Panics
    ///
    /// If a timer's state is not in the graph.
    #[must_use]
    pub const fn with_timers(mut self, timers: &'static [Timer]) -> Self {
        let mut index = 0;
        while index < timers.len() {
            assert!(
                timers[index].state() < self.states.len(),
                "a timer's state is not in the graph"
            );
            index += 1;
        }
        self.timers = timers;
        self
    }

    /// Names the events, for the interface diagram.
    #[must_use]
    pub const fn with_events(mut self, events: &'static [&'static str]) -> Self {
        self.events = events;
        self
    }

    /// Names the inputs: the data that guards and actions read.
    #[must_use]
    pub const fn with_inputs(mut self, inputs: &'static [&'static str]) -> Self {
        self.inputs = inputs;
        self
    }

    /// Names the outputs, for the interface diagram.
    #[must_use]
    pub const fn with_outputs(mut self, outputs: &'static [&'static str]) -> Self {
        self.outputs = outputs;
        self
    }

    /// The automaton's name.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// All states, superstates included. A superstate comes before the states in it.
    pub const fn states(&self) -> &'static [State] {
        self.states
    }

    /// The rows of the transition table.
    pub const fn rows(&self) -> &'static [Row] {
        self.rows
    }

    /// The state in which a run starts.
    pub const fn initial(&self) -> usize {
        self.initial
    }

    /// All the states in which a run starts. The first is [`initial`](Self::initial).
    pub const fn start(&self) -> &[usize] {
        if self.start.is_empty() {
            core::slice::from_ref(&self.initial)
        } else {
            self.start
        }
    }

    /// What the start does.
    pub const fn start_action(&self) -> Option<&'static str> {
        self.start_action
    }

    /// The rows that reject their event, each with the index of the row that it stands above.
    pub const fn rejections(&self) -> &'static [(usize, Row)] {
        self.rejections
    }

    /// The timers, by their [`id`](crate::Timer::id).
    pub const fn timers(&self) -> &'static [Timer] {
        self.timers
    }

    /// What is added to the indices of the sub-machine in the state `holder`. The graph's own states,
    /// rows and timers come first, and then all those of each sub-machine in turn.
    pub const fn offsets(&self, holder: usize) -> Offsets {
        let mut sum = Offsets {
            states: self.states.len(),
            rows: self.rows.len(),
            timers: self.timers.len(),
        };
        let mut index = 0;
        while index < holder && index < self.states.len() {
            if let Some(inner) = self.states[index].machine() {
                let size = inner.offsets(usize::MAX);
                sum.states += size.states;
                sum.rows += size.rows;
                sum.timers += size.timers;
            }
            index += 1;
        }
        sum
    }

    /// The names of the events.
    pub const fn events(&self) -> &'static [&'static str] {
        self.events
    }

    /// The names of the inputs.
    pub const fn inputs(&self) -> &'static [&'static str] {
        self.inputs
    }

    /// The names of the outputs.
    pub const fn outputs(&self) -> &'static [&'static str] {
        self.outputs
    }

    /// The states directly in `superstate`, or the outermost states for `None`.
    pub fn children(&self, superstate: Option<usize>) -> impl Iterator<Item = usize> + use<> {
        let states = self.states;
        (0..states.len()).filter(move |&index| states[index].parent() == superstate)
    }

    /// Whether `state` is `outer` itself or lies in it, at any depth.
    pub fn is_within(&self, state: usize, outer: usize) -> bool {
        core::iter::successors(Some(state), |&index| self.states.get(index)?.parent())
            .any(|index| index == outer)
    }
}

/// Where the indices of a sub-machine begin, from [`Graph::offsets`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Offsets {
    /// The index of its first state.
    pub states: usize,
    /// The index of its first row.
    pub rows: usize,
    /// The id of its first timer.
    pub timers: usize,
}

const fn all_below(indices: &[usize], count: usize) -> bool {
    let mut at = 0;
    while at < indices.len() && indices[at] < count {
        at += 1;
    }
    at == indices.len()
}

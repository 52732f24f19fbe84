//! The states of a graph, and their timers.

use super::Graph;

/// What sort of state a [`State`] is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kind {
    /// An innermost state, or a superstate in which one state is active at a time.
    #[default]
    Plain,
    /// A superstate whose children are regions, all active at once.
    Parallel,
    /// Entering it completes the superstate around it, or the whole run.
    Final,
    /// Never active: a row that leads here enters the child of its parent that was active last.
    ShallowHistory,
    /// Never active: a row that leads here enters the states in its parent that were active last.
    DeepHistory,
}

impl Kind {
    /// Whether it is a history, shallow or deep.
    pub const fn is_history(self) -> bool {
        matches!(self, Self::ShallowHistory | Self::DeepHistory)
    }
}

/// A state or superstate of a [`Graph`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct State {
    name: &'static str,
    parent: Option<usize>,
    kind: Kind,
    entry: Option<&'static str>,
    exit: Option<&'static str>,
    entry_raises: &'static [&'static str],
    exit_raises: &'static [&'static str],
    initial: &'static [usize],
    initial_action: Option<&'static str>,
    machine: Option<&'static Graph>,
}

impl State {
    /// An outermost state that is not final.
    pub const fn new(name: &'static str) -> Self {
        Self {
            name,
            parent: None,
            kind: Kind::Plain,
            entry: None,
            exit: None,
            entry_raises: &[],
            exit_raises: &[],
            initial: &[],
            initial_action: None,
            machine: None,
        }
    }

    /// Puts the state in a superstate. A superstate is entered through the first state in it.
    #[must_use]
    pub const fn with_parent(mut self, superstate: usize) -> Self {
        self.parent = Some(superstate);
        self
    }

    /// Says whether the state is final.
    #[must_use]
    pub const fn with_final(mut self, is_final: bool) -> Self {
        self.kind = if is_final { Kind::Final } else { Kind::Plain };
        self
    }

    /// Says what entering the state does.
    #[must_use]
    pub const fn with_entry(mut self, action: &'static str) -> Self {
        self.entry = Some(action);
        self
    }

    /// Says what leaving the state does.
    #[must_use]
    pub const fn with_exit(mut self, action: &'static str) -> Self {
        self.exit = Some(action);
        self
    }

    /// Says what sort of state it is.
    #[must_use]
    pub const fn with_kind(mut self, kind: Kind) -> Self {
        self.kind = kind;
        self
    }

    /// Names the events that entering the state always raises.
    #[must_use]
    pub const fn with_entry_raises(mut self, events: &'static [&'static str]) -> Self {
        self.entry_raises = events;
        self
    }

    /// Names the events that leaving the state always raises.
    #[must_use]
    pub const fn with_exit_raises(mut self, events: &'static [&'static str]) -> Self {
        self.exit_raises = events;
        self
    }

    /// Sets the states through which a superstate is entered, or the default of a history.
    #[must_use]
    pub const fn with_initial(mut self, states: &'static [usize]) -> Self {
        self.initial = states;
        self
    }

    /// Says what going to the [initial](Self::with_initial) states does.
    #[must_use]
    pub const fn with_initial_action(mut self, action: &'static str) -> Self {
        self.initial_action = Some(action);
        self
    }

    /// Puts a sub-machine in the state.
    #[must_use]
    pub const fn with_machine(mut self, graph: &'static Graph) -> Self {
        self.machine = Some(graph);
        self
    }

    /// What sort of state it is.
    pub const fn kind(&self) -> Kind {
        self.kind
    }

    /// The events that entering the state always raises.
    pub const fn entry_raises(&self) -> &'static [&'static str] {
        self.entry_raises
    }

    /// The events that leaving the state always raises.
    pub const fn exit_raises(&self) -> &'static [&'static str] {
        self.exit_raises
    }

    /// The states through which it is entered, if that is not the first state in it.
    pub const fn initial(&self) -> &'static [usize] {
        self.initial
    }

    /// What going to the [initial](Self::initial) states does.
    pub const fn initial_action(&self) -> Option<&'static str> {
        self.initial_action
    }

    /// The sub-machine that the state holds.
    pub const fn machine(&self) -> Option<&'static Graph> {
        self.machine
    }

    /// The state's name.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// The superstate that the state is directly in.
    pub const fn parent(&self) -> Option<usize> {
        self.parent
    }

    /// Whether the state is final.
    pub const fn is_final(&self) -> bool {
        matches!(self.kind, Kind::Final)
    }

    /// What entering the state does.
    pub const fn entry(&self) -> Option<&'static str> {
        self.entry
    }

    /// What leaving the state does.
    pub const fn exit(&self) -> Option<&'static str> {
        self.exit
    }
}

/// A timer of a [`Graph`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Timer {
    state: usize,
    delay: &'static str,
    event: &'static str,
    repeats: bool,
}

impl Timer {
    /// A timer that gives `event` once, after `delay` in `state`.
    pub const fn new(state: usize, delay: &'static str, event: &'static str) -> Self {
        Self {
            state,
            delay,
            event,
            repeats: false,
        }
    }

    /// Says whether the timer starts again when it expires.
    #[must_use]
    pub const fn with_repeats(mut self, repeats: bool) -> Self {
        self.repeats = repeats;
        self
    }

    /// The state in which the timer runs.
    pub const fn state(&self) -> usize {
        self.state
    }

    /// Its duration as it was written: `30s`, or code.
    pub const fn delay(&self) -> &'static str {
        self.delay
    }

    /// The name of the event of its expiry.
    pub const fn event(&self) -> &'static str {
        self.event
    }

    /// Whether it starts again when it expires.
    pub const fn repeats(&self) -> bool {
        self.repeats
    }
}

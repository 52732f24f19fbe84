//! The rows of a graph.

use core::fmt;

use super::all_below;

/// What makes a row fire.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Trigger<Name = &'static str> {
    /// The event of this name.
    Event(Name),
    /// Any event but a completion or the expiry of a [`Timer`](Self::Timer).
    Any,
    /// The completion of this state.
    Done(usize),
    /// The expiry of this timer.
    Timer(usize),
}

/// How a row moves, or what else it does with its event.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Effect {
    /// It goes to its targets, if it has any, and keeps every active state around them.
    #[default]
    Plain,
    /// It leaves its source even if the targets are inside it: SCXML's external transition.
    Reenter,
    /// It keeps its source and leaves all inside it: SCXML's internal transition.
    Within,
    /// It keeps the event for a later state.
    Defer,
    /// It gives the event to the sub-machine of its source.
    Pass,
}

/// A row of a [`Graph`](super::Graph)'s transition table. It displays as `event [guard] / action`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Row {
    sources: &'static [usize],
    event: &'static str,
    guard: Option<&'static str>,
    action: Option<&'static str>,
    target: Option<usize>,
    /// All targets, if there are several.
    targets: &'static [usize],
    /// `None` stands for the one event that the label names.
    triggers: Option<&'static [Trigger]>,
    raises: &'static [&'static str],
    effect: Effect,
}

impl Row {
    /// A row that takes `event` in any of `sources`, and stays there.
    pub const fn new(sources: &'static [usize], event: &'static str) -> Self {
        Self {
            sources,
            event,
            guard: None,
            action: None,
            target: None,
            targets: &[],
            triggers: None,
            raises: &[],
            effect: Effect::Plain,
        }
    }

    /// Says under which condition the row fires.
    #[must_use]
    pub const fn with_guard(mut self, guard: &'static str) -> Self {
        self.guard = Some(guard);
        self
    }

    /// Says what the row does.
    #[must_use]
    pub const fn with_action(mut self, action: &'static str) -> Self {
        self.action = Some(action);
        self
    }

    /// Sets the state that the row leads to.
    #[must_use]
    pub const fn with_target(mut self, state: usize) -> Self {
        (self.target, self.targets) = (Some(state), &[]);
        self
    }

    /// Sets the states that the row leads to, each in a region of its own.
    #[must_use]
    pub const fn with_targets(mut self, states: &'static [usize]) -> Self {
        (self.target, self.targets) = (states.first().copied(), states);
        self
    }

    /// Says what makes the row fire, if that is not the one event of its label. With no trigger it
    /// is eventless.
    #[must_use]
    pub const fn with_triggers(mut self, triggers: &'static [Trigger]) -> Self {
        self.triggers = Some(triggers);
        self
    }

    /// Names the events that the row always raises.
    #[must_use]
    pub const fn with_raises(mut self, events: &'static [&'static str]) -> Self {
        self.raises = events;
        self
    }

    /// Says how the row moves.
    #[must_use]
    pub const fn with_effect(mut self, effect: Effect) -> Self {
        self.effect = effect;
        self
    }

    /// All the states that the row leads to. The first is [`target`](Self::target).
    pub const fn targets(&self) -> &[usize] {
        if self.targets.is_empty() {
            self.target.as_slice()
        } else {
            self.targets
        }
    }

    /// What makes the row fire. An eventless row has no trigger.
    pub fn triggers(&self) -> impl Iterator<Item = Trigger> + use<> {
        let labelled = self
            .triggers
            .is_none()
            .then_some(Trigger::Event(self.event));
        self.triggers.into_iter().flatten().copied().chain(labelled)
    }

    /// The events that the row always raises.
    pub const fn raises(&self) -> &'static [&'static str] {
        self.raises
    }

    /// How the row moves.
    pub const fn effect(&self) -> Effect {
        self.effect
    }

    /// The states in which the row applies. A superstate stands for all the states in it.
    pub const fn sources(&self) -> &'static [usize] {
        self.sources
    }

    /// The event that the row takes.
    pub const fn event(&self) -> &'static str {
        self.event
    }

    /// The condition under which the row fires.
    pub const fn guard(&self) -> Option<&'static str> {
        self.guard
    }

    /// What the row does.
    pub const fn action(&self) -> Option<&'static str> {
        self.action
    }

    /// The state that the row leads to, or `None` if it stays, with no exit or entry.
    pub const fn target(&self) -> Option<usize> {
        self.target
    }

    pub(super) const fn check(&self, states: usize) {
        assert!(
            all_below(self.sources, states),
            "a row's source is not in the graph"
        );
        assert!(
            all_below(self.targets(), states),
            "a row's target is not in the graph"
        );
    }
}

impl fmt::Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_label(f, self.event, self.guard, self.action)
    }
}

/// Writes `event [guard] / action`, less the parts that are missing.
pub(crate) fn write_label(
    f: &mut fmt::Formatter<'_>,
    event: &str,
    guard: Option<&str>,
    action: Option<&str>,
) -> fmt::Result {
    f.write_str(event)?;
    let mut gap = if event.is_empty() { "" } else { " " };
    if let Some(guard) = guard {
        write!(f, "{gap}[{guard}]")?;
        gap = " ";
    }
    action.map_or(Ok(()), |action| write!(f, "{gap}/ {action}"))
}

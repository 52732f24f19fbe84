use core::time::Duration;

/// A timer that is armed in a state, from [`Automaton::armed_timers`](crate::Automaton::armed_timers).
///
/// The automaton reads no clock. Whoever drives it measures the time, and then steps it with the
/// timer's event `E`. The time counts from the step that armed the timer. It starts again if a step
/// [enters](crate::Mark::Entered) the timer's state again, or if the timer is still armed after it
/// has expired.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Timer<E> {
    id: usize,
    state: usize,
    duration: Duration,
    event: E,
}

impl<E> Timer<E> {
    /// The timer `id`, which belongs to the graph's state `state` and gives `event` after `duration`.
    pub const fn new(id: usize, state: usize, duration: Duration, event: E) -> Self {
        Self {
            id,
            state,
            duration,
            event,
        }
    }

    /// What tells this timer from the automaton's others, in every run.
    pub const fn id(&self) -> usize {
        self.id
    }

    /// The index of the state in which the timer runs, as [marks](crate::Mark) give it.
    pub const fn state(&self) -> usize {
        self.state
    }

    /// How long the timer runs.
    pub const fn duration(&self) -> Duration {
        self.duration
    }

    /// The event of its expiry.
    pub const fn event(&self) -> &E {
        &self.event
    }

    /// Gives up the event of its expiry.
    pub fn into_event(self) -> E {
        self.event
    }

    /// The same timer with another event, for an automaton that wraps this timer's.
    pub fn map<F>(self, wrap: impl FnOnce(E) -> F) -> Timer<F> {
        Timer::new(self.id, self.state, self.duration, wrap(self.event))
    }
}

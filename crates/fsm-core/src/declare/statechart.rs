//! Runs a statechart to completion. `automaton!` writes one microstep, and the rest is here.
//!
//! The names follow Appendix D of SCXML 1.0, whose main event loop [`complete`] is.

use core::ops::Range;

use crate::{Describe, Mark, Sink};

/// What a microstep answers to.
#[derive(Debug)]
pub enum Input<E> {
    Event(E),
    /// The completion of this state.
    Done(usize),
    Eventless,
}

/// What came of a microstep. Only `Fired` has changed the state.
#[derive(Debug)]
pub enum Reaction<R> {
    Fired,
    /// By this row.
    Deferred(usize),
    Rejected(R),
    Unhandled,
}

/// What an event means to the timers.
#[derive(Debug, PartialEq)]
pub enum Expiry {
    None,
    Due,
    /// It can only be the expiry of a timer that is not armed.
    Stale,
}

pub trait Statechart: Describe {
    const HAS_EVENTLESS_ROWS: bool;
    /// Whether one microstep can lead to another.
    const HAS_CHAINS: bool;
    const LONGEST_CHAIN: usize;

    fn microstep<'e, const N: usize>(
        &self,
        state: &mut Self::State,
        input: Input<&Self::Event<'e>>,
        sink: &mut impl Sink<Self::Output>,
        queue: &mut Queue<Self::Event<'e>, N>,
    ) -> Reaction<Self::Rejection>;

    /// Notes in `state` that a timer is spent, if `event` is its expiry.
    #[inline(always)]
    fn expire(_: &mut Self::State, _: &Self::Event<'_>) -> Expiry {
        Expiry::None
    }

    /// The deferred events, oldest first, and then the free places.
    #[inline(always)]
    fn deferred<'e>(_: &mut Self::State) -> &mut [Option<Self::Event<'e>>] {
        &mut []
    }

    /// A clone of an event, if the chart defers any.
    #[inline(always)]
    fn copy<'e>(_: &Self::Event<'e>) -> Option<Self::Event<'e>> {
        None
    }
}

/// The raised events and completions of one step, in a ring.
#[derive(Debug)]
pub struct Queue<E, const N: usize> {
    ring: [Input<E>; N],
    head: usize,
    len: usize,
}

impl<E, const N: usize> Default for Queue<E, N> {
    #[inline]
    fn default() -> Self {
        Self {
            ring: [const { Input::Eventless }; N],
            head: 0,
            len: 0,
        }
    }
}

impl<E, const N: usize> Queue<E, N> {
    #[inline]
    #[track_caller]
    pub fn push(&mut self, input: Input<E>) {
        assert!(
            self.len < N,
            "more raised events wait than the limit of {N}: the chain is endless, or needs `limits {{ raised: … }}`"
        );
        self.ring[(self.head + self.len) % N] = input;
        self.len += 1;
    }

    #[inline]
    fn pop(&mut self) -> Option<Input<E>> {
        self.len = self.len.checked_sub(1)?;
        let first = core::mem::replace(self.ring.get_mut(self.head)?, Input::Eventless);
        self.head = (self.head + 1) % N;
        Some(first)
    }
}

/// One macrostep.
///
/// # Errors
///
/// With `None` if no row takes the event.
#[inline(always)]
pub fn step<C: Statechart, const N: usize>(
    chart: &C,
    state: &mut C::State,
    event: &C::Event<'_>,
    sink: &mut impl Sink<C::Output>,
) -> Result<(), Option<C::Rejection>> {
    let expiry = C::expire(state, event);
    if expiry == Expiry::Stale {
        return Err(None);
    }
    let mut queue = Queue::<_, N>::default();
    match chart.microstep(state, Input::Event(event), sink, &mut queue) {
        Reaction::Fired if C::HAS_CHAINS => complete(chart, state, sink, &mut queue),
        Reaction::Fired => {}
        Reaction::Deferred(_)
            if expiry == Expiry::None && C::deferred(state).iter().all(Option::is_some) =>
        {
            return Err(None);
        }
        Reaction::Deferred(row) => defer::<C>(state, C::copy(event), row, sink),
        // The time has passed whether or not a row cares.
        Reaction::Rejected(_) | Reaction::Unhandled if expiry == Expiry::Due => {}
        Reaction::Rejected(reason) => return Err(Some(reason)),
        Reaction::Unhandled => return Err(None),
    }
    Ok(())
}

fn defer<C: Statechart>(
    state: &mut C::State,
    event: Option<C::Event<'_>>,
    row: usize,
    sink: &mut impl Sink<C::Output>,
) {
    let Some(free) = C::deferred(state).iter_mut().find(|place| place.is_none()) else {
        panic!(
            "{} has no room to defer an event of its own; it may need `limits {{ deferred: … }}`",
            C::GRAPH.name()
        );
    };
    *free = event;
    sink.mark(Mark::Fired(row));
}

/// Takes microsteps until the state is stable: eventless rows first, then raised events, and then
/// the deferred events, from the oldest again whenever a row has fired.
#[inline]
pub fn complete<'e, C: Statechart, const N: usize>(
    chart: &C,
    state: &mut C::State,
    sink: &mut impl Sink<C::Output>,
    queue: &mut Queue<C::Event<'e>, N>,
) {
    let (mut has_moved, mut still_deferred, mut microsteps) = (true, 0, 0);
    while !chart.is_final(state) {
        let (input, is_retry) = if C::HAS_EVENTLESS_ROWS && has_moved {
            (Input::Eventless, false)
        } else if let Some(raised) = queue.pop() {
            (raised, false)
        } else if let Some(event) = C::deferred(state)
            .get_mut(still_deferred)
            .and_then(Option::take)
        {
            (Input::Event(event), true)
        } else {
            return;
        };
        let borrowed = match &input {
            Input::Event(event) => Input::Event(event),
            Input::Done(state) => Input::Done(*state),
            Input::Eventless => Input::Eventless,
        };
        let reaction = chart.microstep(state, borrowed, sink, queue);
        has_moved = matches!(reaction, Reaction::Fired);
        match (reaction, input) {
            (Reaction::Deferred(_), Input::Event(event)) if is_retry => {
                C::deferred(state)[still_deferred] = Some(event);
                still_deferred += 1;
            }
            (Reaction::Deferred(row), Input::Event(event)) => {
                defer::<C>(state, Some(event), row, sink)
            }
            _ if is_retry => C::deferred(state)[still_deferred..].rotate_left(1),
            _ => {}
        }
        if has_moved {
            (still_deferred, microsteps) = (0, microsteps + 1);
            if microsteps > C::LONGEST_CHAIN {
                endless(C::GRAPH.name(), chart.state_name(state), C::LONGEST_CHAIN);
            }
        }
    }
}

/// The step cannot be rejected, as it has emitted outputs, and it cannot end.
#[cold]
fn endless(chart: &str, state: &str, limit: usize) -> ! {
    panic!(
        "{chart} is in an endless chain of eventless rows or raised events through {state}; if it ends after more than {limit} of them, set `limits {{ chain: … }}`"
    )
}

/// The pick of a region in which no row applies.
pub const NO_PICK: u16 = u16::MAX;

/// Where a transition starts and what it leaves, as the ranges of the indices of those states.
#[derive(Debug)]
pub struct Reach {
    pub source: Range<usize>,
    /// Empty for a transition that stays.
    pub domain: Range<usize>,
}

/// Appendix D's `removeConflictingTransitions`, on the pick of each region in document order. Of two
/// that would leave the same state, the earlier wins, unless the later starts inside its source.
#[inline]
pub fn remove_conflicts<const REGIONS: usize>(picks: &mut [u16; REGIONS], reaches: &[Reach]) {
    let picked = *picks;
    for (at, &pick) in picked.iter().enumerate() {
        let Some(own) = reaches.get(usize::from(pick)) else {
            continue;
        };
        let rival = |other: u16| {
            let overlaps = |other: &&Reach| {
                own.domain.start < other.domain.end && other.domain.start < own.domain.end
            };
            reaches.get(usize::from(other)).filter(overlaps)
        };
        let is_outer = |other: &Reach| {
            other.source.start < own.source.start && own.source.start < other.source.end
        };
        if picked[..at].contains(&pick)
            || !picks[..at]
                .iter()
                .filter_map(|&other| rival(other))
                .all(is_outer)
        {
            picks[at] = NO_PICK;
        } else {
            for other in picks[..at]
                .iter_mut()
                .filter(|other| rival(**other).is_some())
            {
                *other = NO_PICK;
            }
        }
    }
}

/// A field of a state that is about to be replaced. A method call on it finds [`ByDefault`] if the
/// type has a default, and otherwise, after one more borrow, [`ByClone`].
#[derive(Debug)]
pub struct Spent<'s, T>(pub &'s mut T);

pub trait ByDefault<T> {
    fn take_out(self) -> T;
}

impl<T: Default> ByDefault<T> for Spent<'_, T> {
    #[inline(always)]
    fn take_out(self) -> T {
        core::mem::take(self.0)
    }
}

pub trait ByClone<T> {
    fn take_out(self) -> T;
}

impl<T: Clone> ByClone<T> for &Spent<'_, T> {
    #[inline(always)]
    fn take_out(self) -> T {
        self.0.clone()
    }
}

/// Tells a closure the types of the sink and the queue, which have no names.
#[inline(always)]
pub fn passage<State, S, Q, Notes, F: Fn(&mut State, &mut S, &mut Q, &Notes)>(
    _: &S,
    _: &Q,
    _: &Notes,
    passage: F,
) -> F {
    passage
}

/// Gives `out` the rows that `event` would fire, by trying it on a clone.
pub fn fired_rows<A: Describe>(
    automaton: &A,
    state: &A::State,
    event: &A::Event<'_>,
    out: &mut impl Sink<usize>,
) {
    struct Rows<'s, S>(&'s mut S);

    impl<T, S: Sink<usize>> Sink<T> for Rows<'_, S> {
        fn emit(&mut self, _: T) {}

        fn mark(&mut self, mark: Mark) {
            if let Mark::Fired(row) = mark {
                self.0.emit(row);
            }
        }
    }
    // A rejected event marks nothing.
    let _ = automaton.step(&mut state.clone(), event, &mut Rows(out));
}

/// The first of the chart's own rows that `event` would fire.
pub fn first_row<A: Describe>(
    automaton: &A,
    state: &A::State,
    event: &A::Event<'_>,
) -> Option<usize> {
    let mut first = None;
    fired_rows(automaton, state, event, &mut |row| {
        first = first.or(Some(row))
    });
    first.filter(|&row| row < A::GRAPH.rows().len())
}

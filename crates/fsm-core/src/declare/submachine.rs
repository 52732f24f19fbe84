//! Joins a sub-machine's outputs, marks and timers to those of the statechart that holds it.

use core::marker::PhantomData;

use crate::graph::{Graph, Offsets};
use crate::{Automaton, Describe, Mark, Sink, Timer};

struct Lifted<'s, S, F, Outer> {
    outer: &'s mut S,
    offsets: Offsets,
    lift: F,
    output: PhantomData<Outer>,
}

impl<Inner, Outer, S: Sink<Outer>, F: FnMut(Inner, &mut S)> Sink<Inner>
    for Lifted<'_, S, F, Outer>
{
    #[inline]
    fn emit(&mut self, output: Inner) {
        (self.lift)(output, self.outer);
    }

    #[inline]
    fn mark(&mut self, mark: Mark) {
        self.outer.mark(match mark {
            Mark::Exiting(state) => Mark::Exiting(state + self.offsets.states),
            Mark::Exited(state) => Mark::Exited(state + self.offsets.states),
            Mark::Entered(state) => Mark::Entered(state + self.offsets.states),
            Mark::Fired(row) => Mark::Fired(row + self.offsets.rows),
        });
    }
}

/// A sink for the sub-machine, whose outputs `lift` turns into the holder's.
#[inline]
pub fn lifted<Inner, Outer, S: Sink<Outer>>(
    outer: &mut S,
    offsets: Offsets,
    lift: impl FnMut(Inner, &mut S),
) -> impl Sink<Inner> {
    Lifted {
        outer,
        offsets,
        lift,
        output: PhantomData,
    }
}

/// An output for which the holder has no `output` line. A machine without outputs needs no `From`:
/// its own method comes before that of [`ByFrom`].
#[derive(Debug)]
pub struct Emitted<T>(pub T);

impl Emitted<()> {
    /// Drops it.
    #[inline]
    pub fn lift<Outer>(self, _: &mut impl Sink<Outer>) {}
}

/// Passes an output up.
pub trait ByFrom<T> {
    /// Emits it, converted.
    fn lift<Outer: From<T>>(self, sink: &mut impl Sink<Outer>);
}

impl<T> ByFrom<T> for Emitted<T> {
    #[inline]
    fn lift<Outer: From<T>>(self, sink: &mut impl Sink<Outer>) {
        sink.emit(self.0.into());
    }
}

/// The state around the state `index`, where the states of sub-machines count too.
#[inline]
fn parent(graph: &Graph, index: usize) -> Option<usize> {
    if let Some(state) = graph.states().get(index) {
        return state.parent();
    }
    let holders = graph.states().iter().enumerate().rev();
    let (holder, inner, first) = holders
        .filter_map(|(holder, state)| {
            Some((holder, state.machine()?, graph.offsets(holder).states))
        })
        .find(|&(_, _, first)| first <= index)?;
    Some(parent(inner, index - first).map_or(holder, |outer| outer + first))
}

/// Marks every active state of a sub-machine that is left, or resumed by a history.
#[inline]
pub fn mark_active<A: Describe, Outer>(
    machine: &A,
    state: &A::State,
    offsets: Offsets,
    is_entry: bool,
    sink: &mut impl Sink<Outer>,
) {
    let graph = &A::GRAPH;
    let count = const { A::GRAPH.offsets(usize::MAX).states };
    for at in 0..count {
        let index = if is_entry { at } else { count - 1 - at };
        let mut is_active = false;
        machine.active_states(state, &mut |leaf| {
            is_active |= core::iter::successors(Some(leaf), |&inner| parent(graph, inner))
                .any(|outer| outer == index)
        });
        if is_active {
            let index = index + offsets.states;
            sink.mark(if is_entry {
                Mark::Entered(index)
            } else {
                Mark::Exited(index)
            });
        }
    }
}

/// Emits the sub-machine's timers as the holder's, with events that `expiry` makes of their ids.
#[inline]
pub fn lift_timers<A: Describe, E>(
    machine: &A,
    state: &A::State,
    offsets: Offsets,
    expiry: fn(u8) -> E,
    out: &mut impl Sink<Timer<E>>,
) {
    machine.armed_timers(state, &mut |timer: Timer<A::Event<'static>>| {
        let id = u8::try_from(timer.id()).expect("a sub-machine has at most 256 timers");
        out.emit(Timer::new(
            timer.id() + offsets.timers,
            timer.state() + offsets.states,
            timer.duration(),
            expiry(id),
        ));
    });
}

/// Steps the sub-machine with the expiry of its timer `id`, and says whether that was accepted.
pub fn expire_timer<A: Automaton>(
    machine: &A,
    state: &mut A::State,
    id: u8,
    sink: &mut impl Sink<A::Output>,
) -> bool {
    let mut expiry = None;
    machine.armed_timers(state, &mut |timer: Timer<A::Event<'static>>| {
        if timer.id() == usize::from(id) {
            expiry = Some(timer.into_event());
        }
    });
    expiry.is_some_and(|event| machine.step(state, &event, sink).is_ok())
}

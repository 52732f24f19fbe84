/// Where the outputs of a step go.
///
/// One step may exit a state, act and enter another, so it may emit several outputs. A sink takes
/// them one by one, which needs no allocation.
///
/// | Pass | To |
/// |---|---|
/// | `&mut ()` | drop the outputs |
/// | `&mut \|output\| …` | act on each at once |
/// | `&mut vec` | collect them (feature `alloc`) |
/// | `&mut option` | keep the last one |
pub trait Sink<T> {
    /// Takes the next output.
    fn emit(&mut self, output: T);

    /// Hears where in the graph the step is, in order among its outputs. Does nothing by default.
    #[inline(always)]
    fn mark(&mut self, _mark: Mark) {}
}

/// A point in a step, with the index of a state or a row of the automaton's graph.
///
/// Every table marks its steps. From the marks a driver learns that a state was left or entered
/// again, which the state after the step cannot show: the state's timers then start again, and the
/// effects that its entry actions began are cancelled. The indices are those of the automaton's
/// `view::Chart`, so they reach into sub-machines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Mark {
    /// The exit actions of this state follow. A state that has none is not marked so.
    Exiting(usize),
    /// This state has been left.
    Exited(usize),
    /// The actions of this row follow.
    Fired(usize),
    /// This state has been entered, and its entry actions follow.
    Entered(usize),
}

impl<T> Sink<T> for () {
    #[inline]
    fn emit(&mut self, _: T) {}
}

impl<T, F: FnMut(T)> Sink<T> for F {
    #[inline]
    fn emit(&mut self, output: T) {
        self(output);
    }
}

impl<T> Sink<T> for Option<T> {
    #[inline]
    fn emit(&mut self, output: T) {
        *self = Some(output);
    }
}

#[cfg(feature = "alloc")]
impl<T> Sink<T> for alloc::vec::Vec<T> {
    #[inline]
    fn emit(&mut self, output: T) {
        self.push(output);
    }
}

#[cfg(feature = "alloc")]
impl<T> Sink<T> for alloc::collections::VecDeque<T> {
    #[inline]
    fn emit(&mut self, output: T) {
        self.push_back(output);
    }
}

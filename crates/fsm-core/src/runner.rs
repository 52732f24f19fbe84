use core::borrow::Borrow;
use core::fmt;

use crate::{Automaton, Mark, Observer, Sink, Snapshot};

/// One running instance of an automaton: its state, a count of its steps, and an [`Observer`].
///
/// Several runners can share one automaton: pass `&automaton`, an `Rc` or an `Arc`.
/// [`Automaton`] has an example.
#[derive(Clone, Debug)]
pub struct Runner<A: Automaton, O = ()> {
    automaton: A,
    state: A::State,
    steps: u64,
    observer: O,
}

impl<A: Automaton> Runner<A> {
    /// Starts a run in the initial state. The outputs of entering that state go to `out`.
    pub fn new(automaton: A, out: &mut impl Sink<A::Output>) -> Self {
        let state = automaton.initial(out);
        Self::from_state(automaton, state)
    }

    /// Starts a run in any state. Nothing is emitted.
    pub fn from_state(automaton: A, state: A::State) -> Self {
        Self {
            automaton,
            state,
            steps: 0,
            observer: (),
        }
    }

    /// Goes on with a saved run. Nothing is emitted, and no entry action runs again.
    pub fn resume(automaton: A, snapshot: Snapshot<A::State>) -> Self {
        Self {
            automaton,
            steps: snapshot.steps(),
            state: snapshot.into_state(),
            observer: (),
        }
    }

    /// Attaches an observer, such as a journal. For several, pass a pair.
    pub fn with_observer<O: Observer<A>>(self, mut observer: O) -> Runner<A, O> {
        let Self {
            automaton,
            state,
            steps,
            observer: (),
        } = self;
        observer.attached(&automaton, &state, steps);
        Runner {
            automaton,
            state,
            steps,
            observer,
        }
    }
}

impl<A: Automaton, O: Observer<A>> Runner<A, O> {
    /// Applies one event. Its outputs go to `out`.
    ///
    /// # Errors
    ///
    /// The automaton's rejection, if the event cannot happen here. The run can go on.
    #[inline]
    pub fn step(
        &mut self,
        event: &A::Event<'_>,
        out: &mut impl Sink<A::Output>,
    ) -> Result<(), A::Rejection> {
        let Self {
            automaton,
            state,
            steps,
            observer,
        } = self;
        observer.before(automaton, state, event);
        let result = automaton.step(
            state,
            event,
            &mut Tee {
                watch: |output: &A::Output| observer.output(output),
                out,
            },
        );
        match &result {
            Ok(()) => {
                *steps = steps.wrapping_add(1);
                observer.after(automaton, state, event, *steps);
            }
            Err(rejection) => observer.rejected(automaton, state, event, rejection),
        }
        result
    }

    /// Applies all of `events`, given by value or by reference.
    ///
    /// # Errors
    ///
    /// Stops at the first event that is rejected, and says which it was.
    pub fn run<'e>(
        &mut self,
        events: impl IntoIterator<Item: Borrow<A::Event<'e>>>,
        out: &mut impl Sink<A::Output>,
    ) -> Result<(), Rejected<A::Rejection>> {
        events
            .into_iter()
            .enumerate()
            .try_for_each(|(index, event)| {
                self.step(event.borrow(), out)
                    .map_err(|rejection| Rejected { index, rejection })
            })
    }
}

impl<A: Automaton, O> Runner<A, O> {
    /// The automaton that runs.
    pub fn automaton(&self) -> &A {
        &self.automaton
    }

    /// The current state.
    pub fn state(&self) -> &A::State {
        &self.state
    }

    /// How many events were accepted.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// Whether the current state is final.
    pub fn is_final(&self) -> bool {
        self.automaton.is_final(&self.state)
    }

    /// Saves the run, for [`Runner::resume`].
    pub fn snapshot(&self) -> Snapshot<A::State> {
        Snapshot::new(self.state.clone(), self.steps)
    }

    /// The observer.
    pub fn observer(&self) -> &O {
        &self.observer
    }

    /// The observer, to flush or adjust it.
    pub fn observer_mut(&mut self) -> &mut O {
        &mut self.observer
    }

    /// Ends the run and gives its last state.
    pub fn into_state(self) -> A::State {
        self.state
    }

    /// Ends the run and gives the observer back.
    pub fn into_observer(self) -> O {
        self.observer
    }
}

/// Shows each output to `watch` on its way to `out`.
struct Tee<'s, W, S> {
    watch: W,
    out: &'s mut S,
}

impl<T, W: FnMut(&T), S: Sink<T>> Sink<T> for Tee<'_, W, S> {
    #[inline]
    fn emit(&mut self, output: T) {
        (self.watch)(&output);
        self.out.emit(output);
    }

    #[inline]
    fn mark(&mut self, mark: Mark) {
        self.out.mark(mark);
    }
}

/// The event at which [`Runner::run`] stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rejected<R> {
    index: usize,
    rejection: R,
}

impl<R> Rejected<R> {
    /// The event's place in the sequence, counted from 0.
    pub fn index(&self) -> usize {
        self.index
    }

    /// The automaton's reason.
    pub fn rejection(&self) -> &R {
        &self.rejection
    }

    /// Gives up the automaton's reason.
    pub fn into_rejection(self) -> R {
        self.rejection
    }
}

impl<R: fmt::Display> fmt::Display for Rejected<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "event {} was rejected: {}",
            self.index + 1,
            self.rejection
        )
    }
}

impl<R: fmt::Debug + fmt::Display> core::error::Error for Rejected<R> {}

//! Lets several runners share one automaton through a pointer.

use crate::{Automaton, Describe, Sink, Timer};

macro_rules! forward_automaton {
    ($pointer:ty) => {
        impl<A: Automaton + ?Sized> Automaton for $pointer {
            type State = A::State;
            type Event<'e> = A::Event<'e>;
            type Output = A::Output;
            type Rejection = A::Rejection;

            #[inline]
            fn initial(&self, out: &mut impl Sink<A::Output>) -> A::State {
                A::initial(self, out)
            }

            #[inline]
            fn step(
                &self,
                state: &mut A::State,
                event: &A::Event<'_>,
                out: &mut impl Sink<A::Output>,
            ) -> Result<(), A::Rejection> {
                A::step(self, state, event, out)
            }

            #[inline]
            fn is_final(&self, state: &A::State) -> bool {
                A::is_final(self, state)
            }

            #[inline]
            fn armed_timers<'e>(&self, state: &A::State, out: &mut impl Sink<Timer<A::Event<'e>>>) {
                A::armed_timers(self, state, out);
            }

            #[inline]
            fn expired_timer(&self, event: &A::Event<'_>) -> Option<usize> {
                A::expired_timer(self, event)
            }
        }

        impl<A: Describe + ?Sized> Describe for $pointer {
            const GRAPH: crate::graph::Graph = A::GRAPH;

            fn state_index(&self, state: &A::State) -> usize {
                A::state_index(self, state)
            }

            fn row_index(&self, state: &A::State, event: &A::Event<'_>) -> Option<usize> {
                A::row_index(self, state, event)
            }

            fn active_states(&self, state: &A::State, out: &mut impl Sink<usize>) {
                A::active_states(self, state, out);
            }

            fn fired_rows(
                &self,
                state: &A::State,
                event: &A::Event<'_>,
                out: &mut impl Sink<usize>,
            ) {
                A::fired_rows(self, state, event, out);
            }
        }
    };
}

forward_automaton!(&A);
#[cfg(feature = "alloc")]
forward_automaton!(alloc::boxed::Box<A>);
#[cfg(feature = "alloc")]
forward_automaton!(alloc::rc::Rc<A>);
#[cfg(all(feature = "alloc", target_has_atomic = "ptr"))]
forward_automaton!(alloc::sync::Arc<A>);

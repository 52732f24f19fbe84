//! Ready-made monitors.

mod history;
mod order;

pub use history::{Call, Calls, History, Operation, Unpaired};

use std::collections::BTreeSet;
use std::convert::Infallible;
use std::marker::PhantomData;

use fsm_core::{Automaton, Sink};

/// A monitor whose state is the list of all that it was told. From [`Wiring::log`](crate::Wiring::log).
#[derive(Debug)]
pub struct Log<T>(pub(crate) PhantomData<fn() -> T>);

/// A monitor whose state is the set of all that it was told. From [`Wiring::set`](crate::Wiring::set).
#[derive(Debug)]
pub struct Set<T>(pub(crate) PhantomData<fn() -> T>);

macro_rules! collector {
    ($monitor:ident, $collection:ident $(, $bound:ident)?) => {
        impl<T: Clone $(+ $bound)?> Automaton for $monitor<T> {
            type State = $collection<T>;
            type Event<'e> = T;
            type Output = ();
            type Rejection = Infallible;

            fn initial(&self, _: &mut impl Sink<()>) -> Self::State {
                $collection::new()
            }

            fn step(
                &self,
                all: &mut Self::State,
                told: &T,
                _: &mut impl Sink<()>,
            ) -> Result<(), Infallible> {
                all.extend([told.clone()]);
                Ok(())
            }
        }
    };
}

collector!(Log, Vec);
collector!(Set, BTreeSet, Ord);

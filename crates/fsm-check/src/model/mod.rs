//! What is checked: an automaton with its environment, fairness and symmetry.
//!
//! [`Model`] has the user's types. Nearly all later code sees it only as an [`AnyModel`], where a
//! state is a packed key and an event is its index among those offered, and so is compiled once.

pub(crate) mod canonical;
pub(crate) mod cursor;
pub(crate) mod environment;
pub(crate) mod inspector;
pub(crate) mod pack;
pub(crate) mod raw;
pub(crate) mod symmetry;

use fsm_core::{Automaton, Timer};

use cursor::{Cursor, TypedCursor};
use environment::Choices;
use inspector::Inspector;
use pack::{Key, Pack};
use symmetry::{Reduction, Symmetry};

/// An [`Automaton`] that can be checked: its states can be [packed](Pack), its events cloned, and
/// threads can share it. Every such automaton has this trait; use it as a bound in generic code.
///
/// The checker keeps events, so it uses those that borrow nothing or only static data.
pub trait Checkable: Automaton<State: Pack, Event<'static>: Clone + Send + Sync> + Sync {}

impl<A> Checkable for A where A: Automaton<State: Pack, Event<'static>: Clone + Send + Sync> + Sync {}

pub(crate) type Event<A> = <A as Automaton>::Event<'static>;

/// A test of a state that threads can share.
pub(crate) type Test<'t, S> = &'t (dyn Fn(&S) -> bool + Sync);

type Offer<'a, A> =
    Box<dyn Fn(&A, &<A as Automaton>::State, &mut Choices<Event<A>>) + Send + Sync + 'a>;

pub(crate) enum Offers<'a, A: Automaton> {
    Fixed(Choices<Event<A>>),
    ByState(Offer<'a, A>),
}

/// One fairness class, or one for each participant.
#[derive(Clone, Copy)]
pub(crate) struct Family {
    pub strong: bool,
    pub personal: bool,
}

/// Says to which participant an event belongs, if to any.
pub(crate) type Classifier<'a, E> = Box<dyn Fn(&E) -> Option<usize> + Send + Sync + 'a>;

pub(crate) struct Model<'a, A: Automaton> {
    pub automaton: A,
    pub starts: Vec<A::State>,
    pub offers: Offers<'a, A>,
    pub families: Vec<Family>,
    /// For each family, in whose class an event is.
    pub classifiers: Vec<Classifier<'a, Event<A>>>,
    pub symmetry: Option<Symmetry<'a, A::State, Event<A>>>,
    pub inspector: Option<Inspector<A::State, Event<A>>>,
}

impl<A: Checkable> Model<'_, A> {
    /// What is offered in `state`, with the expiry of each armed timer. `buffer` may be used to hold it.
    #[inline]
    pub fn offers<'s>(
        &'s self,
        state: &A::State,
        buffer: &'s mut Choices<Event<A>>,
    ) -> &'s Choices<Event<A>> {
        match &self.offers {
            Offers::Fixed(choices) if !self.has_timers(state) => return choices,
            Offers::Fixed(choices) => buffer.copy_from(choices),
            Offers::ByState(offer) => {
                buffer.clear();
                offer(&self.automaton, state, buffer);
            }
        }
        // An expiry that the environment offers itself keeps its place in a lottery.
        let id = |event: &Event<A>| self.automaton.expired_timer(event);
        self.automaton
            .armed_timers(state, &mut |timer: Timer<Event<A>>| {
                let own = id(timer.event());
                let mut listed = buffer.events.iter().chain(&buffer.barred);
                if own.is_none() || listed.all(|event| id(event) != own) {
                    buffer.event(timer.into_event());
                }
            });
        buffer
    }

    /// This compiles to `false` for an automaton that has no timers.
    #[inline]
    pub fn has_timers(&self, state: &A::State) -> bool {
        let mut any = false;
        self.automaton
            .armed_timers(state, &mut |_: Timer<Event<A>>| any = true);
        any
    }

    /// Whether `event` is accepted. Outside the inner loops, all steps go through this one copy.
    #[inline(never)]
    pub fn step(&self, state: &mut A::State, event: &Event<A>) -> bool {
        self.automaton.step(state, event, &mut ()).is_ok()
    }

    /// Whether the inspector counts `state` as having no step.
    pub fn is_stranded(&self, state: &A::State) -> bool {
        (self.inspector.as_ref()).is_some_and(|inspector| (inspector.is_stranded)(state))
    }

    /// The state after `event`, if it is accepted.
    pub fn after(&self, state: &A::State, event: &Event<A>) -> Option<A::State> {
        let mut next = state.clone();
        self.step(&mut next, event).then_some(next)
    }
}

/// A [`Model`] with its types erased.
pub(crate) trait AnyModel: Sync {
    fn cursor(&self) -> Box<dyn Cursor + '_>;

    fn start_keys(&self) -> Vec<Key>;

    fn families(&self) -> &[Family];

    /// The declared symmetry, if any, less all permutations that move the participant `apart`.
    fn reduction(&self, apart: Option<usize>) -> Option<Reduction>;
}

impl<A: Checkable> AnyModel for Model<'_, A> {
    fn cursor(&self) -> Box<dyn Cursor + '_> {
        Box::new(TypedCursor::new(self))
    }

    fn start_keys(&self) -> Vec<Key> {
        let mut keys = Vec::new();
        for start in &self.starts {
            keys.push(pack::key(start));
        }
        keys
    }

    fn families(&self) -> &[Family] {
        &self.families
    }

    fn reduction(&self, apart: Option<usize>) -> Option<Reduction> {
        Some(Reduction::new(&self.symmetry.as_ref()?.kinds, apart))
    }
}

//! The facade: it collects a model and limits, and hands each question to the layers below.

mod questions;

use std::fmt;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use fsm_core::Automaton;

use crate::graph::fairness::NOBODY;
use crate::limits::{Limits, MOST_STATES, Progress};
use crate::model::environment::{Choices, Enumerate};
use crate::model::inspector::Inspector;
use crate::model::symmetry::Symmetry;
use crate::model::{Checkable, Classifier, Event, Family, Model, Offers};

/// An automaton in an environment, ready for questions.
///
/// The constructor says which events can happen. Builders add start states, fairness, symmetry and
/// limits. Each question then makes a search of its own; to ask many of one search, see
/// [`explore`](Self::explore). The [crate's first page](crate) has an example.
///
/// In every environment, each [armed timer](Automaton::armed_timers) may expire. Durations are not
/// compared, and nothing makes a timer expire unless you declare its event fair.
///
/// Every function given here must be deterministic. A panic in one of them, or in the automaton,
/// reaches the caller of the question; [`no_panic`](Self::no_panic) finds the run that leads to
/// the automaton's. A model that breaks a rule on which proofs rest, such as a step that rejects
/// an event but changes the state, leaves the question [not decided](crate::Limit).
///
/// With the feature `parallel`, large searches run on rayon's current pool, and give the same
/// results on any number of threads.
#[doc(alias = "ModelChecker")]
pub struct Checker<'a, A: Automaton> {
    model: Model<'a, A>,
    limits: Limits<'a>,
}

impl<'a, A: Checkable> Checker<'a, A> {
    /// An environment in which any event can happen at any time, if the automaton accepts it.
    pub fn new(automaton: A) -> Self
    where
        A::Event<'static>: Enumerate,
    {
        Self::with_events(automaton, Enumerate::values())
    }

    /// An environment in which any of `events` can happen at any time.
    pub fn with_events(automaton: A, events: impl IntoIterator<Item = A::Event<'static>>) -> Self {
        let mut choices = Choices::new();
        choices.events(events);
        Self::with_offers(automaton, Offers::Fixed(choices))
    }

    /// An environment in which chance picks each event, in proportion to its weight.
    ///
    /// # Panics
    ///
    /// If the sum of the weights overflows a `u64`.
    pub fn with_weights(
        automaton: A,
        events: impl IntoIterator<Item = (A::Event<'static>, u64)>,
    ) -> Self {
        let mut choices = Choices::new();
        choices.lottery(events);
        Self::with_offers(automaton, Offers::Fixed(choices))
    }

    /// An environment in which `offer` says what can happen in each state.
    pub fn with_choices(
        automaton: A,
        offer: impl Fn(&A, &A::State, &mut Choices<A::Event<'static>>) + Send + Sync + 'a,
    ) -> Self {
        Self::with_offers(automaton, Offers::ByState(Box::new(offer)))
    }

    fn with_offers(automaton: A, offers: Offers<'a, A>) -> Self {
        let model = Model {
            starts: vec![automaton.initial(&mut ())],
            automaton,
            offers,
            families: Vec::new(),
            classifiers: Vec::new(),
            symmetry: None,
            inspector: None,
        };
        Self {
            model,
            limits: Limits::default(),
        }
    }

    /// Lets a run start in any of `states`, in place of the automaton's initial state.
    ///
    /// # Panics
    ///
    /// If there is none: with no run at all, every claim about all runs would hold.
    #[must_use]
    pub fn starts(mut self, states: impl IntoIterator<Item = A::State>) -> Self {
        self.model.starts = states.into_iter().collect();
        assert!(
            !self.model.starts.is_empty(),
            "a checker needs a start state"
        );
        self
    }

    /// Assumes of a class of events that, if it stays enabled, it is taken in the end.
    ///
    /// A class is enabled when one of its events is offered and accepted. An accepted event counts
    /// as taken even if the state stays the same. Each call adds a class.
    #[must_use]
    #[doc(alias = "justice")]
    pub fn weakly_fair(
        self,
        class: impl Fn(&A::Event<'static>) -> bool + Send + Sync + 'a,
    ) -> Self {
        self.fair(
            false,
            false,
            Box::new(move |event| class(event).then_some(NOBODY)),
        )
    }

    /// Assumes of a class of events that, if it is enabled again and again, it is taken in the end.
    #[must_use]
    #[doc(alias = "compassion")]
    pub fn strongly_fair(
        self,
        class: impl Fn(&A::Event<'static>) -> bool + Send + Sync + 'a,
    ) -> Self {
        self.fair(
            true,
            false,
            Box::new(move |event| class(event).then_some(NOBODY)),
        )
    }

    /// Adds a [weakly fair](Self::weakly_fair) class for each participant. `participant` says in
    /// whose class an event is.
    #[must_use]
    pub fn weakly_fair_each(
        self,
        participant: impl Fn(&A::Event<'static>) -> Option<usize> + Send + Sync + 'a,
    ) -> Self {
        self.fair(false, true, Box::new(participant))
    }

    /// Adds a [strongly fair](Self::strongly_fair) class for each participant. `participant` says
    /// in whose class an event is.
    #[must_use]
    pub fn strongly_fair_each(
        self,
        participant: impl Fn(&A::Event<'static>) -> Option<usize> + Send + Sync + 'a,
    ) -> Self {
        self.fair(true, true, Box::new(participant))
    }

    fn fair(mut self, strong: bool, personal: bool, classifier: Classifier<'a, Event<A>>) -> Self {
        self.model.families.push(Family { strong, personal });
        self.model.classifiers.push(classifier);
        self
    }

    /// Stores one representative of all the states that differ only by a permutation of the
    /// participants.
    #[must_use]
    pub fn symmetry(mut self, symmetry: Symmetry<'a, A::State, A::Event<'static>>) -> Self {
        self.model.symmetry = Some(symmetry);
        self
    }

    /// For `fsm-system`. It is no part of the API.
    #[doc(hidden)]
    #[must_use]
    pub fn inspector(mut self, inspector: Inspector<A::State, A::Event<'static>>) -> Self {
        self.model.inspector = Some(inspector);
        self
    }

    /// Stores at most this many states. The default, and the most, is about 4.29 billion.
    #[must_use]
    pub fn max_states(mut self, states: usize) -> Self {
        self.limits.max_states = states.min(MOST_STATES);
        self
    }

    /// Stops before the stored states and edges take much more than `bytes`. The default is 4 GiB.
    #[must_use]
    pub fn max_memory(mut self, bytes: usize) -> Self {
        self.limits.max_memory = bytes;
        self
    }

    /// Gives each question this much time.
    #[must_use]
    pub fn time_limit(mut self, time: Duration) -> Self {
        self.limits.control.time_limit = Some(time);
        self
    }

    /// Calls `report` every few thousand states, and at the end of each search.
    #[must_use]
    pub fn on_progress(mut self, report: impl Fn(&Progress) + Send + Sync + 'a) -> Self {
        self.limits.control.on_progress(report);
        self
    }

    /// Stops soon after `flag` is set.
    #[must_use]
    pub fn cancel_on(mut self, flag: &'a AtomicBool) -> Self {
        self.limits.control.cancel = Some(flag);
        self
    }

    /// The automaton.
    pub fn automaton(&self) -> &A {
        &self.model.automaton
    }
}

impl<A: Automaton> fmt::Debug for Checker<'_, A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Checker")
            .field("starts", &self.model.starts.len())
            .field("fairness", &self.model.families.len())
            .field("symmetry", &self.model.symmetry)
            .finish_non_exhaustive()
    }
}

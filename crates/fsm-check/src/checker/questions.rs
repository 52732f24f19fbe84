//! The questions that a checker answers. Each names its search, and what to make of it.

use fsm_core::view::View;

use super::Checker;
use crate::explore::{Boundary, Plan, search};
use crate::hunt::Hunt;
use crate::ltl::Property;
use crate::markov::{LongRun, Until};
use crate::model::{Checkable, pack};
use crate::properties::audit::Basis;
use crate::properties::liveness::responds;
use crate::properties::safety::{self, seek};
use crate::properties::space::StateSpace;
use crate::properties::{coverage, each, labels, recovery, steps, symmetry, temporal};
use crate::report::coverage::Coverage;
use crate::report::verdict::{Answer, Finding, Verdict};

impl<'a, A: Checkable> Checker<'a, A> {
    /// Whether `property` holds in every reachable state. A failure has a shortest trace.
    #[doc(alias("invariant", "safety"))]
    pub fn always(
        &self,
        property: impl Fn(&A::State) -> bool + Sync,
    ) -> Verdict<A::State, A::Event<'static>> {
        let bad = |state: &A::State| !property(state);
        seek(&self.model, self.plan(), &bad, Finding::Violation).verdict(&self.model)
    }

    /// Whether some reachable state is a `goal`. If so, the verdict has a shortest trace to one.
    pub fn reachable(
        &self,
        goal: impl Fn(&A::State) -> bool + Sync,
    ) -> Verdict<A::State, A::Event<'static>> {
        seek(&self.model, self.plan(), &goal, Finding::Reached).verdict(&self.model)
    }

    /// Whether every reachable state is final or accepts an event. A failure has a shortest trace.
    pub fn no_deadlock(&self) -> Verdict<A::State, A::Event<'static>> {
        let plan = Plan {
            deadlock: true,
            ..self.plan()
        };
        let graph = search(&self.model, plan, Boundary::None);
        safety::answer(
            &self.model,
            &graph,
            graph.end,
            Finding::Deadlock,
            Basis::Deadlock,
        )
        .verdict(&self.model)
    }

    /// Whether every fair run comes to a `goal`.
    ///
    /// A run goes on as long as some event is accepted, and never stands still of itself. A failure
    /// has a lasso whose loop is fair, or a trace to a state with no way on.
    #[doc(alias = "liveness")]
    pub fn eventually(
        &self,
        goal: impl Fn(&A::State) -> bool + Sync,
    ) -> Verdict<A::State, A::Event<'static>> {
        responds(&self.model, self.plan(), None, &goal).verdict(&self.model)
    }

    /// Whether, on every fair run, each state with `cause` is followed by a `goal`, then or later.
    ///
    /// A failure is shown as for [`eventually`](Self::eventually). With a `cause` that always
    /// holds, this asks whether the goal comes again and again. With one that never does, the
    /// answer is *holds*, so ask [`reachable`](Self::reachable) of it too.
    #[doc(alias = "response")]
    pub fn leads_to(
        &self,
        cause: impl Fn(&A::State) -> bool + Sync,
        goal: impl Fn(&A::State) -> bool + Sync,
    ) -> Verdict<A::State, A::Event<'static>> {
        responds(&self.model, self.plan(), Some(&cause), &goal).verdict(&self.model)
    }

    /// Whether every fair run satisfies a formula of [temporal logic](crate::ltl).
    ///
    /// If some finite run makes the formula false however it goes on, a failure has a shortest
    /// one. Otherwise it has a lasso whose loop is fair, or a trace to a state where the run ends.
    /// A proof [notes](Verdict::notes) each premise that never comes. A formula that cannot be
    /// checked is not decided, with [`Limit::Formula`](crate::Limit::Formula) and the reason.
    ///
    /// Under a [`Symmetry`](crate::Symmetry) each atom must be about states, and treat the
    /// participants alike; but see [`satisfies_each`](Self::satisfies_each).
    #[doc(alias("LTL", "temporal"))]
    pub fn satisfies(
        &self,
        property: &Property<'_, A::State, A::Event<'static>, A::Output>,
    ) -> Verdict<A::State, A::Event<'static>> {
        temporal::satisfies(&self.model, self.plan(), property).verdict(&self.model)
    }

    /// Asks [`satisfies`](Self::satisfies) of the property that is made for each of
    /// `participants`; see [`always_each`](Self::always_each).
    pub fn satisfies_each<'p>(
        &self,
        participants: usize,
        property: impl Fn(usize) -> Property<'p, A::State, A::Event<'static>, A::Output>,
    ) -> Verdict<A::State, A::Event<'static>> {
        let observe =
            |who, states: &[Vec<u64>]| labels::observe(&self.model, &property(who), states);
        self.each(participants, &observe, &|who, plan| {
            temporal::satisfies(&self.model, plan, &property(who))
        })
    }

    /// Whether some run still leads to a `goal` from every reachable state: `AG EF goal`, in CTL.
    ///
    /// Fairness plays no part. A failure has a shortest trace to a state with no way to the goal.
    #[doc(alias("recoverable", "home_state", "AGEF", "livelock"))]
    pub fn always_reachable(
        &self,
        goal: impl Fn(&A::State) -> bool + Sync,
    ) -> Verdict<A::State, A::Event<'static>> {
        recovery::always_reachable(&self.model, self.plan(), &goal).verdict(&self.model)
    }

    /// Asks [`always`](Self::always) for each participant, from 0 to `participants - 1`. They may be
    /// anything that has a number: threads, or the floors of a house.
    ///
    /// The property may single out the participant that it is given, even under a
    /// [`Symmetry`](crate::Symmetry). One search then answers for all who are interchangeable and
    /// start alike, if a sample of its states shows that the property treats them alike.
    /// [`Verdict::participant`] names the first for whom it fails.
    pub fn always_each(
        &self,
        participants: usize,
        property: impl Fn(&A::State, usize) -> bool + Sync,
    ) -> Verdict<A::State, A::Event<'static>> {
        let digest = |state: &A::State, who| u64::from(property(state, who));
        self.each(participants, &each::by_state(&digest), &|who, plan| {
            seek(
                &self.model,
                plan,
                &|state| !property(state, who),
                Finding::Violation,
            )
        })
    }

    /// Asks [`reachable`](Self::reachable) for each of `participants`; see
    /// [`always_each`](Self::always_each). If it holds, the trace is for the first.
    pub fn reachable_each(
        &self,
        participants: usize,
        goal: impl Fn(&A::State, usize) -> bool + Sync,
    ) -> Verdict<A::State, A::Event<'static>> {
        let digest = |state: &A::State, who| u64::from(goal(state, who));
        self.each(participants, &each::by_state(&digest), &|who, plan| {
            seek(
                &self.model,
                plan,
                &|state| goal(state, who),
                Finding::Reached,
            )
        })
    }

    /// Asks [`eventually`](Self::eventually) for each of `participants`; see
    /// [`always_each`](Self::always_each).
    pub fn eventually_each(
        &self,
        participants: usize,
        goal: impl Fn(&A::State, usize) -> bool + Sync,
    ) -> Verdict<A::State, A::Event<'static>> {
        let digest = |state: &A::State, who| u64::from(goal(state, who));
        self.each(participants, &each::by_state(&digest), &|who, plan| {
            responds(&self.model, plan, None, &|state| goal(state, who))
        })
    }

    /// Asks [`leads_to`](Self::leads_to) for each of `participants`; see
    /// [`always_each`](Self::always_each). This is how to ask that nobody starves.
    pub fn leads_to_each(
        &self,
        participants: usize,
        cause: impl Fn(&A::State, usize) -> bool + Sync,
        goal: impl Fn(&A::State, usize) -> bool + Sync,
    ) -> Verdict<A::State, A::Event<'static>> {
        let digest = |state: &A::State, who| {
            if goal(state, who) {
                2
            } else {
                u64::from(cause(state, who))
            }
        };
        self.each(participants, &each::by_state(&digest), &|who, plan| {
            let cause = |state: &A::State| cause(state, who);
            responds(&self.model, plan, Some(&cause), &|state| goal(state, who))
        })
    }

    /// Finds the reachable states and keeps the steps between them, at 8 bytes a step.
    pub fn explore(&self) -> StateSpace<'_, A> {
        StateSpace::explore(&self.model, &self.limits)
    }

    /// Whether `property` holds of every step of every run. It is given the state before, the
    /// event, the outputs and the state after. A failure has a shortest trace, which ends with the
    /// step at fault.
    ///
    /// Rejected events are no steps, and nor is the start with its outputs. Under a
    /// [`Symmetry`](crate::Symmetry), `property` must treat the participants alike. That is
    /// tested on a sample of the states, but [`check_symmetry`](Self::check_symmetry) cannot prove it.
    pub fn every_step(
        &self,
        property: impl Fn(&A::State, &A::Event<'static>, &[A::Output], &A::State) -> bool + Sync,
    ) -> Verdict<A::State, A::Event<'static>> {
        steps::every_step(&self.model, self.plan(), &property)
    }

    /// Whether the automaton takes every offered event in every reachable state that is not final.
    ///
    /// This finds a forgotten row, which the other questions take for an event that cannot happen.
    /// A failure has a shortest trace to the state, and [`Verdict::rejected`] has the event.
    #[doc(alias("unhandled", "unspecified_reception", "input_enabled"))]
    pub fn no_rejection(&self) -> Verdict<A::State, A::Event<'static>> {
        self.no_rejection_where(|state, _| !self.model.automaton.is_final(state))
    }

    /// Like [`no_rejection`](Self::no_rejection), for just the offered events that `can_come` in a
    /// state, final or not. The automaton is free to reject the others.
    pub fn no_rejection_where(
        &self,
        can_come: impl Fn(&A::State, &A::Event<'static>) -> bool + Sync,
    ) -> Verdict<A::State, A::Event<'static>> {
        steps::no_rejection(&self.model, self.plan(), &can_come)
    }

    /// Whether no event makes the automaton panic, or takes a field past its `#[pack(max = N)]`.
    ///
    /// An endless chain of eventless rows or raised events in a statechart ends in a panic too.
    /// Other questions pass such a panic on; this one shows how it comes about. A failure has a
    /// shortest trace to the state before it, and [`Verdict::panic`] has the event and the message.
    /// Panics must unwind, and the panic hook still prints them. Integer overflow panics only with
    /// `overflow-checks`, which Cargo's release profile leaves off.
    pub fn no_panic(&self) -> Verdict<A::State, A::Event<'static>> {
        steps::no_panic(&self.model, self.plan())
    }

    /// Whether the declared [`Symmetry`](crate::Symmetry) is true: in every reachable state, the
    /// steps, choices, weights, owners, fairness classes and final states treat the participants
    /// alike, and so does `properties`. Let it return a tuple of those that you mean to ask, or `()`.
    ///
    /// This searches without the reduction, from the start states with the participants in every
    /// order, so use a small size. A failure has a shortest trace and says what differs. With no
    /// symmetry declared, it holds.
    pub fn check_symmetry<P: PartialEq>(
        &self,
        properties: impl Fn(&A::State) -> P + Sync,
    ) -> Verdict<A::State, A::Event<'static>> {
        let agree =
            |a: &[u64], b: &[u64]| properties(&pack::unpack(a)) == properties(&pack::unpack(b));
        symmetry::check_symmetry(&self.model, self.plan(), &agree).verdict(&self.model)
    }

    /// Starts a question about how likely `goal` is, and how long it takes. See the module
    /// [`markov`](crate::markov).
    pub fn until<'c>(
        &'c self,
        goal: impl Fn(&A::State) -> bool + Send + Sync + 'c,
    ) -> Until<'c, 'a, A> {
        Until::new(&self.model, &self.limits, Box::new(goal))
    }

    /// Starts a question about runs that go on for ever: the share of time in some states, or the
    /// mean reward per step.
    pub fn long_run(&self) -> LongRun<'_, 'a, A> {
        LongRun::new(&self.model, &self.limits)
    }

    /// Starts a seeded search for faults in fixed memory, for a space that is too large to store.
    /// It can refute a property, but never proves one.
    pub fn hunt(&self) -> Hunt<'_, 'a, A>
    where
        A::Event<'static>: PartialEq,
    {
        Hunt::new(&self.model, &self.limits)
    }

    /// Starts the clock for one question.
    fn plan(&self) -> Plan<'_> {
        Plan::new(&self.model, &self.limits)
    }

    fn each(
        &self,
        participants: usize,
        observe: each::Observe<'_>,
        ask: &dyn Fn(usize, Plan<'_>) -> Answer,
    ) -> Verdict<A::State, A::Event<'static>> {
        each::each(&self.model, &self.limits, participants, observe, ask).verdict(&self.model)
    }
}

impl<A: Checkable + View> Checker<'_, A> {
    /// Finds the declared states that are never entered and the rows that never fire. Those of a
    /// sub-machine count once for each state that holds it.
    pub fn coverage(&self) -> Coverage {
        coverage::coverage(&self.model, &self.limits)
    }
}

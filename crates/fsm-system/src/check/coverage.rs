//! Which states and rows of a member no run of the system reaches.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, PoisonError};

use fsm_check::{Checker, Coverage, Limit, Outcome};
use fsm_core::graph::Graph;
use fsm_core::{Automaton, Describe, Sink};

use crate::engine::{Fact, Journal, Trigger};
use crate::member::{Data, Machine, Member, Node};
use crate::system::{System, World, input};

/// For each member and state of it that a run reaches, what makes it step there.
type Seen = BTreeMap<(usize, u32), BTreeSet<Trigger>>;

impl<M: Data> System<M> {
    /// Finds the declared states and rows that none of `members` reaches in any run.
    ///
    /// # Panics
    ///
    /// If `members` is empty, or of another system.
    pub fn coverage<A: Machine + Describe>(
        &self,
        members: impl IntoIterator<Item = Member<A>>,
    ) -> Coverage {
        self.coverage_in(&self.checker(), members)
    }

    /// As [`coverage`](Self::coverage), within the limits of a checker of this system.
    ///
    /// # Panics
    ///
    /// If `members` is empty, or of another system.
    pub fn coverage_in<A: Machine + Describe>(
        &self,
        checker: &Checker<'_, Self>,
        members: impl IntoIterator<Item = Member<A>>,
    ) -> Coverage {
        // Under symmetry, one member's steps are found at any that can take its place.
        let mut members = BTreeSet::from_iter(members.into_iter().map(|member| member.index));
        for set in &self.engine.model.symmetric {
            if set.iter().any(|member| members.contains(member)) {
                members.extend(set);
            }
        }
        let (seen, limit) = self.seen(checker);
        let (mut visits, mut starts) = (Visits(Vec::new()), Vec::new());
        for member in members {
            let node: Node<A, M> = self.node(Member::new(member));
            for (&(_, state), triggers) in seen.range((member, 0)..(member + 1, 0)) {
                let state: &A::State = self.engine.local(member, state).value.get();
                // A member that forgets all restarts from its start, which is its state by then.
                let event = |&t: &Trigger| node.event(state, &input(&self.engine, member, t));
                let events = triggers.iter().filter_map(event).collect();
                starts.push((visits.0.len(), state.clone(), false));
                visits.0.push((node.automaton.clone(), events));
            }
        }
        assert!(!starts.is_empty(), "coverage needs a member");
        // The checker counts the rows of the start only if a run begins there.
        starts.push(visits.initial(&mut ()));
        let checker = Checker::with_choices(visits, |visits, &(visit, _, is_left), choices| {
            choices.events(visits.0[visit].1.iter().filter(|_| !is_left).cloned());
        });
        checker.starts(starts).coverage().cut_short_by(limit)
    }

    fn seen(&self, checker: &Checker<'_, Self>) -> (Seen, Option<Limit>) {
        let (engine, seen) = (&self.engine, Mutex::new(Seen::new()));
        let note = |numbers: &[u32], journal: Journal| {
            let mut seen = seen.lock().unwrap_or_else(PoisonError::into_inner);
            for (member, &state) in numbers[..engine.layout.members].iter().enumerate() {
                seen.entry((member, state)).or_default();
            }
            for fact in journal.facts {
                if let Fact::Stepped(part, trigger, state, _) = fact {
                    seen.entry((part, state)).or_default().insert(trigger);
                }
            }
        };
        let mut journal = Journal::full();
        note(&engine.start(&mut journal), journal);
        let verdict = checker.always(|world: &World<M>| {
            let mut taken = Journal::full();
            engine.moves(&world.numbers, |chosen, _| {
                let before = taken.facts.len();
                if !engine.apply(&mut world.numbers.clone(), chosen, &mut taken) {
                    taken.facts.truncate(before);
                }
            });
            note(&world.numbers, taken);
            true
        });
        let limit = match verdict.outcome() {
            Outcome::Holds => None,
            Outcome::Fails => Some(Limit::Fault),
            Outcome::NotDecided(limit) => Some(limit),
        };
        let seen = seen.into_inner().unwrap_or_else(PoisonError::into_inner);
        (seen, limit)
    }
}

/// The steps that members take in the system, as an automaton whose runs are one step long. A
/// visit is a member's automaton with the events that it gets in one state.
struct Visits<A: Automaton>(Vec<(std::sync::Arc<A>, Vec<A::Event<'static>>)>);

/// The visit, the member's state, and whether the step was taken.
type Visit<A> = (usize, <A as Automaton>::State, bool);

impl<A: Automaton> Automaton for Visits<A> {
    type State = Visit<A>;
    type Event<'e> = A::Event<'e>;
    type Output = A::Output;
    type Rejection = A::Rejection;

    fn initial(&self, out: &mut impl Sink<A::Output>) -> Visit<A> {
        (0, self.0[0].0.initial(out), true)
    }

    fn step(
        &self,
        (visit, state, is_left): &mut Visit<A>,
        event: &A::Event<'_>,
        out: &mut impl Sink<A::Output>,
    ) -> Result<(), A::Rejection> {
        self.0[*visit].0.step(state, event, out)?;
        *is_left = true;
        Ok(())
    }
}

impl<A: Describe> Describe for Visits<A> {
    const GRAPH: Graph = A::GRAPH;

    fn state_index(&self, (visit, state, _): &Visit<A>) -> usize {
        self.0[*visit].0.state_index(state)
    }

    fn row_index(&self, (visit, state, _): &Visit<A>, event: &A::Event<'_>) -> Option<usize> {
        self.0[*visit].0.row_index(state, event)
    }

    fn active_states(&self, (visit, state, _): &Visit<A>, out: &mut impl Sink<usize>) {
        self.0[*visit].0.active_states(state, out);
    }

    fn fired_rows(&self, at: &Visit<A>, event: &A::Event<'_>, out: &mut impl Sink<usize>) {
        self.0[at.0].0.fired_rows(&at.1, event, out);
    }
}

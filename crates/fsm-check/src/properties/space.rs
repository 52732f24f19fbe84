//! The reachable graph with its types, kept for many questions.

use std::fmt;
use std::ops::Range;

use fsm_core::StopReason;
#[cfg(feature = "draw")]
use fsm_draw::{Diagram, Edge, Node};

use super::audit::{Basis, alike};
use super::liveness::response;
use super::safety::answer;
use crate::explore::state_graph::{End, StateGraph};
use crate::explore::walk::Walk;
use crate::explore::{Boundary, Plan, search};
use crate::graph::scc::strongly_connected;
use crate::limits::{Limit, Limits};
use crate::model::environment::Choices;
use crate::model::{Checkable, Event, Model, pack};
use crate::report::trace::Trace;
use crate::report::verdict::{Finding, Verdict};

/// The reachable states and the steps between them, from
/// [`Checker::explore`](crate::Checker::explore).
///
/// States are numbered from 0 in breadth-first order, so a lower number is never farther from the
/// start. Methods that take a number panic if there is no such state.
///
/// Under a [`Symmetry`](crate::Symmetry), each state stands for its orbit: all that differ from it
/// by a permutation of the participants. Traces are real runs, and end somewhere in that orbit.
#[doc(alias("Kripke", "LTS"))]
pub struct StateSpace<'c, A: Checkable> {
    model: &'c Model<'c, A>,
    limits: &'c Limits<'c>,
    graph: StateGraph,
}

impl<'c, A: Checkable> StateSpace<'c, A> {
    pub(crate) fn explore(model: &'c Model<'c, A>, limits: &'c Limits<'c>) -> Self {
        let graph = search(model, Plan::new(model, limits).with_edges(), Boundary::None);
        Self {
            model,
            limits,
            graph,
        }
    }
}

impl<A: Checkable> StateSpace<'_, A> {
    /// The number of states.
    pub fn len(&self) -> usize {
        self.graph.len()
    }

    /// Whether a limit left room for no state at all.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The number of steps between the states.
    pub fn transitions(&self) -> u64 {
        self.graph.transitions
    }

    /// The limit that cut the search short, or `None` if these are all the reachable states.
    pub fn limit(&self) -> Option<Limit> {
        self.graph.limit()
    }

    /// That [limit](Self::limit), as every long job of these crates says it.
    pub fn stop_reason(&self) -> Option<StopReason> {
        self.limit()?.stop_reason()
    }

    /// The start states.
    pub fn starts(&self) -> Range<usize> {
        self.graph.roots()
    }

    /// The state with this number.
    pub fn state(&self, id: usize) -> A::State {
        pack::unpack(self.graph.key(self.checked(id), &mut Vec::new()))
    }

    /// All states, in the order of their numbers.
    pub fn states(&self) -> impl ExactSizeIterator<Item = A::State> {
        let mut key = Vec::new();
        (0..self.len()).map(move |id| pack::unpack(self.graph.key(id, &mut key)))
    }

    /// The number of `state`, if it was reached.
    pub fn index_of(&self, state: &A::State) -> Option<usize> {
        self.graph.index_of(self.model, pack::key(state))
    }

    /// A nearest state that passes `test`.
    pub fn find(&self, mut test: impl FnMut(&A::State) -> bool) -> Option<usize> {
        self.states().position(|state| test(&state))
    }

    /// Whether the steps from this state are known. They are, unless a limit was reached.
    pub fn is_expanded(&self, id: usize) -> bool {
        self.checked(id) < self.graph.expanded
    }

    /// Where each step from this state leads. A state may come up twice, or be its own successor.
    pub fn successors(&self, id: usize) -> impl Iterator<Item = usize> {
        self.graph
            .edges
            .targets(self.checked(id))
            .map(|id| id as usize)
    }

    /// The same steps, each with its event.
    pub fn moves(&self, id: usize) -> Vec<(A::Event<'static>, usize)> {
        let mut buffer = Choices::new();
        let offered = &self.model.offers(&self.state(id), &mut buffer).events;
        let step = |edge| {
            (
                offered[self.graph.edges.offer(edge)].clone(),
                self.graph.edges.target(edge),
            )
        };
        self.graph.edges.of(id).map(step).collect()
    }

    /// A shortest run to this state. There is one, unless a declared symmetry is false.
    pub fn trace_to(&self, id: usize) -> Option<Trace<A::State, A::Event<'static>>> {
        let walk = Walk::to(self.model, &self.graph, self.checked(id)).ok()?;
        Some(Trace::replay(self.model, &walk.run).0)
    }

    /// The strongly connected components, over the steps `(from, event, to)` that `keep` accepts.
    ///
    /// Each state is in one, perhaps alone. A component comes after all those that it leads to.
    pub fn components(
        &self,
        mut keep: impl FnMut(usize, &A::Event<'static>, usize) -> bool,
    ) -> Vec<Vec<usize>> {
        let successors = |from: u32| {
            let mut moves = self.moves(from as usize);
            moves.retain(|(event, to)| keep(from as usize, event, *to));
            moves.into_iter().map(|(_, to)| to as u32)
        };
        let mut all = Vec::new();
        strongly_connected(self.len(), 0..self.len() as u32, successors, |states| {
            let mut states: Vec<_> = states.iter().map(|&id| id as usize).collect();
            states.sort_unstable();
            all.push(states);
        });
        all
    }

    #[track_caller]
    fn checked(&self, id: usize) -> usize {
        assert!(
            id < self.len(),
            "there is no state {id} among {}",
            self.len()
        );
        id
    }

    fn verdict(
        &self,
        state: Option<usize>,
        found: Finding,
        basis: Basis<'_>,
    ) -> Verdict<A::State, Event<A>> {
        let end = state.map_or(self.graph.end, End::Found);
        answer(self.model, &self.graph, end, found, basis).verdict(self.model)
    }
}

/// The questions of [`Checker`](crate::Checker), answered with no new search.
impl<A: Checkable> StateSpace<'_, A> {
    /// See [`Checker::always`](crate::Checker::always).
    pub fn always(
        &self,
        property: impl Fn(&A::State) -> bool,
    ) -> Verdict<A::State, A::Event<'static>> {
        let basis = Basis::Steps(&alike(&property));
        self.verdict(self.find(|s| !property(s)), Finding::Violation, basis)
    }

    /// See [`Checker::reachable`](crate::Checker::reachable).
    pub fn reachable(
        &self,
        goal: impl Fn(&A::State) -> bool,
    ) -> Verdict<A::State, A::Event<'static>> {
        self.verdict(
            self.find(&goal),
            Finding::Reached,
            Basis::Steps(&alike(&goal)),
        )
    }

    /// See [`Checker::no_deadlock`](crate::Checker::no_deadlock).
    pub fn no_deadlock(&self) -> Verdict<A::State, A::Event<'static>> {
        let is_final = |id| self.model.automaton.is_final(&self.state(id));
        let is_stranded =
            |id| self.model.inspector.is_some() && self.model.is_stranded(&self.state(id));
        let stuck = (0..self.graph.expanded)
            .find(|&id| (self.graph.edges.of(id).is_empty() || is_stranded(id)) && !is_final(id));
        self.verdict(stuck, Finding::Deadlock, Basis::Deadlock)
    }

    /// See [`Checker::eventually`](crate::Checker::eventually).
    pub fn eventually(
        &self,
        goal: impl Fn(&A::State) -> bool,
    ) -> Verdict<A::State, A::Event<'static>> {
        let stop = self.limits.control.start();
        response(self.model, &self.graph, self.limits, stop, None, &goal).verdict(self.model)
    }

    /// See [`Checker::leads_to`](crate::Checker::leads_to).
    pub fn leads_to(
        &self,
        cause: impl Fn(&A::State) -> bool,
        goal: impl Fn(&A::State) -> bool,
    ) -> Verdict<A::State, A::Event<'static>> {
        let stop = self.limits.control.start();
        response(
            self.model,
            &self.graph,
            self.limits,
            stop,
            Some(&cause),
            &goal,
        )
        .verdict(self.model)
    }
}

#[cfg(feature = "draw")]
impl<A: Checkable<State: fmt::Debug, Event<'static>: fmt::Debug>> StateSpace<'_, A> {
    /// The graph, with a box for each state. It reads well up to a few dozen states.
    ///
    /// A deadlock stands out, and a state whose steps a limit cut off says so.
    pub fn diagram(&self) -> Diagram {
        let mut diagram = Diagram::new("The reachable states");
        let mut nodes = Vec::new();
        for (id, state) in self.states().enumerate() {
            let mut node = Node::new(format!("{state:?}"));
            if self.starts().contains(&id) {
                node = node.start();
            }
            if self.model.automaton.is_final(&state) {
                node = node.end();
            } else if !self.is_expanded(id) {
                node = node.note("not explored");
            } else if self.successors(id).next().is_none() {
                node = node.note("deadlock").highlight();
            }
            nodes.push(diagram.add_node(node));
        }
        for (id, &from) in nodes.iter().enumerate() {
            for (event, to) in self.moves(id) {
                diagram.add_edge(Edge::new(from, nodes[to]).label(format!("{event:?}")));
            }
        }
        diagram
    }
}

impl<A: Checkable> fmt::Debug for StateSpace<'_, A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("StateSpace")
            .field("states", &self.len())
            .field("transitions", &self.graph.transitions)
            .field("limit", &self.limit())
            .finish_non_exhaustive()
    }
}

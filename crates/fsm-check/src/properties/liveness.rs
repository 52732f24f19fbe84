//! Response properties: looks for a fair run on which a cause is never followed by the goal.
//!
//! A state is *pending* if a cause reaches it with no goal on the way. Such a run ends in a pending
//! state that has no step, or goes round a fair cycle of pending states.

use fsm_core::support::StopCondition;

use super::audit::{Alike, Basis, alike, audit, conclude, refuted};
use super::fairness::StateFairness;
use super::safety::undecided;
use crate::explore::state_graph::StateGraph;
use crate::explore::walk::{Run, Walk};
use crate::explore::{Boundary, Plan, search};
use crate::graph::fair_cycle::FairCycles;
use crate::graph::node_set::NodeSet;
use crate::limits::{Limit, Limits};
use crate::model::cursor::TypedCursor;
use crate::model::{AnyModel, Checkable, Model, Test};
use crate::report::verdict::{Answer, Finding};

/// Searches, and then asks [`response`].
pub(crate) fn responds<A: Checkable>(
    model: &Model<'_, A>,
    plan: Plan<'_>,
    cause: Option<Test<'_, A::State>>,
    goal: Test<'_, A::State>,
) -> Answer {
    // If the start is the only cause, what follows a goal does not matter.
    let boundary = cause.map_or(Boundary::Absorbing(goal), |_| Boundary::None);
    let (limits, stop) = (plan.limits, plan.stop);
    let graph = search(model, plan.with_edges(), boundary);
    response(
        model,
        &graph,
        limits,
        stop,
        cause.map(|cause| cause as _),
        goal,
    )
}

type Property<'p, S> = &'p dyn Fn(&S) -> bool;

/// Whether `cause`, or else the start, leads to `goal`.
pub(crate) fn response<A: Checkable>(
    model: &Model<'_, A>,
    graph: &StateGraph,
    limits: &Limits<'_>,
    stop: StopCondition<'_>,
    cause: Option<Property<'_, A::State>>,
    goal: Property<'_, A::State>,
) -> Answer {
    let mut cursor = TypedCursor::new(model);
    let mut label = |key: &[u64], is_start: bool| {
        cursor.read(key);
        match cause {
            _ if goal(&cursor.loaded) => Label::Goal,
            Some(cause) if cause(&cursor.loaded) => Label::Cause,
            None if is_start => Label::Cause,
            _ => Label::Neither,
        }
    };
    let both = |state: &A::State| (!goal(state)).then(|| cause.map(|cause| cause(state)));
    Response { model, graph, stop }.answer(limits, &mut label, &alike(&both))
}

#[derive(Clone, Copy, PartialEq)]
enum Label {
    Goal,
    Cause,
    Neither,
}

/// Labels the state with a key, given whether it is a start.
type Labeller<'l> = &'l mut dyn FnMut(&[u64], bool) -> Label;

/// The pending states, nearest first.
struct Pending {
    set: NodeSet,
    /// For each, the state before it on a shortest way there; itself, for a cause.
    before: Vec<u32>,
}

struct Response<'r> {
    model: &'r dyn AnyModel,
    graph: &'r StateGraph,
    stop: StopCondition<'r>,
}

impl Response<'_> {
    /// A counterexample among the expanded states is real even if the search was cut short.
    fn answer(&self, limits: &Limits<'_>, label: Labeller<'_>, alike: Alike<'_>) -> Answer {
        if let Some(limit) = self.graph.halted_at().and(self.graph.limit()) {
            return undecided(self.model, self.graph, limit);
        }
        let effort = self.graph.progress();
        match (self.counterexample(limits, label), self.graph.limit()) {
            // The real run passes other states than the stored ones, which may be goals if the symmetry is false.
            (Ok(Some((finding, run))), _) => {
                match audit(self.model, self.graph, Basis::Steps(alike)) {
                    Ok(()) => Answer::shown_by(finding, Ok(run), effort),
                    Err(limit) => refuted(limit, self.graph),
                }
            }
            (Ok(None), None) => conclude(
                self.model,
                self.graph,
                Finding::Proved,
                Basis::Fairness(alike),
            ),
            (Err(limit), _) | (_, Some(limit)) => undecided(self.model, self.graph, limit),
        }
    }

    fn counterexample(
        &self,
        limits: &Limits<'_>,
        label: Labeller<'_>,
    ) -> Result<Option<(Finding, Run)>, Limit> {
        let Self { model, graph, stop } = *self;
        let used = graph.memory() + FairCycles::BYTES_A_NODE * graph.len();
        let room = limits.max_memory.checked_sub(used).ok_or(Limit::Memory)?;
        let pending = self.pending(label)?;
        let (order, edges) = (pending.set.nodes(), &graph.edges);
        let dead_end = order
            .iter()
            .position(|&state| edges.of(state as usize).is_empty());

        let mut fairness = StateFairness::new(model, graph);
        let mut cycles = FairCycles::new(edges, graph.len(), &mut fairness, stop, room);
        if let Some(component) = cycles.find(&pending.set, dead_end.unwrap_or(order.len()))? {
            let stem = self.stem(&pending, component.entry)?;
            let legs = cycles.cycle(&component, &stem.who)?;
            let run = stem.close_loop(&legs, &|edge| edges.offer(edge), stop, room)?;
            let fair = !model.families().is_empty();
            return Ok(Some((Finding::Lasso { fair }, run)));
        }
        let stem = dead_end.map(|index| self.stem(&pending, order[index]));
        Ok(stem.transpose()?.map(|stem| (Finding::DeadEnd, stem.run)))
    }

    /// A breadth-first search that each cause joins at its own depth.
    fn pending(&self, label: Labeller<'_>) -> Result<Pending, Limit> {
        let (graph, mut key) = (self.graph, Vec::new());
        // The search passes no goal. States that are unexpanded, or visited, count as goals too.
        let mut labels = vec![Label::Goal; graph.len()];
        for (id, slot) in labels[..graph.expanded].iter_mut().enumerate() {
            if id % 256 == 0 {
                self.stop.check().map_err(Limit::interrupted)?;
            }
            *slot = label(graph.key(id, &mut key), graph.roots().contains(&id));
        }

        let (mut set, mut before) = (NodeSet::new(graph.len()), Vec::new());
        let (mut level, mut head) = (graph.roots(), 0);
        while !level.is_empty() || head < set.nodes().len() {
            for id in level.clone() {
                if labels[id] == Label::Cause {
                    labels[id] = Label::Goal;
                    set.push(id as u32);
                    before.push(id as u32);
                }
            }
            for index in std::mem::replace(&mut head, set.nodes().len())..head {
                let from = set.nodes()[index];
                for to in graph.edges.targets(from as usize) {
                    if std::mem::replace(&mut labels[to as usize], Label::Goal) != Label::Goal {
                        set.push(to);
                        before.push(from);
                    }
                }
            }
            let deeper = (level.end..graph.len()).find(|&id| graph.parent(id) >= Some(level.end));
            level = level.end..deeper.unwrap_or(graph.len());
        }
        Ok(Pending { set, before })
    }

    /// A shortest run on which `state` is pending.
    fn stem(&self, pending: &Pending, mut state: u32) -> Result<Walk<'_>, Limit> {
        let mut way = Vec::new();
        while let Some(index) = pending.set.index(state as usize)
            && pending.before[index] != state
        {
            way.push(std::mem::replace(&mut state, pending.before[index]));
        }
        let mut walk = Walk::to(self.model, self.graph, state as usize)?;
        way.iter()
            .rev()
            .try_for_each(|&state| walk.step_to(state as usize))?;
        Ok(walk)
    }
}

//! A valid SCXML document, with ids resolved. States are known by their place in document order.

use fsm_core::view::Kind;

use crate::condition::Condition;
use crate::delay::Delay;

#[derive(Default)]
pub(super) struct Document {
    pub name: Option<String>,
    pub states: Vec<State>,
    pub outermost: Vec<usize>,
    /// The root's `initial`, after its scripts.
    pub start: Option<Transition>,
    /// Each `<data>` element as it was written.
    pub data: Vec<String>,
}

#[derive(Default)]
pub(super) struct State {
    pub id: String,
    pub line: usize,
    pub comment: Option<String>,
    pub kind: Kind,
    pub parent: Option<usize>,
    /// With histories.
    pub children: Vec<usize>,
    /// The first state after all those in it.
    pub end: usize,
    /// The initial transition, or a history's default.
    pub default: Option<Transition>,
    pub entry: Vec<Content>,
    pub exit: Vec<Content>,
    pub transitions: Vec<Transition>,
}

#[derive(Default)]
pub(super) struct Transition {
    pub line: usize,
    pub comment: Option<String>,
    /// Each without its trailing wildcard, so that `*` is empty.
    pub descriptors: Vec<String>,
    pub condition: Option<Condition>,
    pub targets: Vec<usize>,
    pub is_internal: bool,
    pub content: Vec<Content>,
}

/// One element of executable content.
pub(super) struct Content {
    pub line: usize,
    pub action: Action,
}

pub(super) enum Action {
    Raise(String),
    /// To the chart's own external queue, at once.
    Send(String),
    SendLater {
        event: String,
        /// A time, or an expression for one.
        delay: Result<Delay, String>,
        id: Option<String>,
    },
    SendTo {
        event: String,
        target: String,
    },
    Cancel(String),
    Log {
        label: String,
        expr: String,
    },
    /// Anything that needs the data model, as it was written.
    Script(String),
    /// The branches, each with its line.
    If(Vec<(usize, Condition, Vec<Content>)>),
}

impl Content {
    /// The event that it raises, or sends to the chart itself.
    pub fn own_event(&self) -> Option<&str> {
        match &self.action {
            Action::Raise(event) | Action::Send(event) | Action::SendLater { event, .. } => {
                Some(event)
            }
            _ => None,
        }
    }
}

impl State {
    pub fn is_history(&self) -> bool {
        matches!(self.kind, Kind::ShallowHistory | Kind::DeepHistory)
    }
}

impl Document {
    /// `state` and the states around it, from the inside out.
    pub fn outwards(&self, state: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(state), |&inner| self.states[inner].parent)
    }

    pub fn is_inside(&self, state: usize, outer: usize) -> bool {
        outer < state && state < self.states[outer].end
    }

    /// Whether the two are in different regions of one parallel state.
    pub fn are_orthogonal(&self, one: usize, other: usize) -> bool {
        let mut around = self.outwards(one);
        let common = around.find(|&outer| outer == other || self.is_inside(other, outer));
        common.is_some_and(|at| at != one && at != other && self.states[at].kind == Kind::Parallel)
    }

    /// How many of `others`, which are sorted, can be active while `state` is.
    pub fn count_active_with(&self, state: usize, others: &[usize]) -> usize {
        let count = |from: usize, to: usize| {
            others.partition_point(|&other| other < to)
                - others.partition_point(|&other| other < from)
        };
        let within = |outer: usize| count(outer, self.states[outer].end);
        let steps_out = self.outwards(state).zip(self.outwards(state).skip(1));
        let around = steps_out.map(|(inner, outer)| match self.states[outer].kind {
            Kind::Parallel => within(outer) - within(inner),
            _ => count(outer, outer + 1),
        });
        within(state) + around.sum::<usize>()
    }

    /// All executable content, at any depth.
    pub fn all_content(&self) -> Vec<&Content> {
        let mut all = Vec::new();
        all.extend(self.start.iter().flat_map(|start| &start.content));
        for state in &self.states {
            let transitions = state.default.iter().chain(&state.transitions);
            all.extend(
                state
                    .entry
                    .iter()
                    .chain(&state.exit)
                    .chain(transitions.flat_map(|one| &one.content)),
            );
        }
        let mut next = 0;
        while let Some(&content) = all.get(next) {
            if let Action::If(branches) = &content.action {
                all.extend(branches.iter().flat_map(|branch| &branch.2));
            }
            next += 1;
        }
        all
    }

    /// Whether `done.state.…` can ever be raised for `state`.
    pub fn can_complete(&self, state: usize) -> bool {
        let State { kind, children, .. } = &self.states[state];
        let mut inside = children.iter().filter(|&&at| !self.states[at].is_history());
        match kind {
            Kind::Parallel => inside.all(|&region| self.can_complete(region)),
            _ => inside.any(|&child| self.states[child].kind == Kind::Final),
        }
    }
}

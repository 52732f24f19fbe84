//! Cuts rows into transitions, each with one source, one event and one domain, and finds the regions
//! that must be asked about an event.

use super::Chart;
use crate::automaton::Machine;
use crate::automaton::model::states::{Region, StateTree};
use crate::automaton::model::table::{Effect, Move, Row};
use crate::automaton::syntax::{Kind, Scope};

#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    /// It leaves no state.
    Stays,
    /// It leaves and enters what is inside this state, its domain; `None` is the whole machine.
    Inside(Option<usize>),
    /// The row moves within another region, which fires it. This one only stops at the row.
    Yields,
}

pub struct Transition {
    pub row: usize,
    /// Indices in the row.
    pub source: usize,
    pub event: usize,
    pub reach: Reach,
    /// The innermost states that can pick it.
    pub leaves: Vec<usize>,
}

/// What one region can pick: transitions in the order of the table, each with the variants of the
/// region's enum in which it applies.
pub struct Poll {
    region: Region,
    pub choices: Vec<(usize, Vec<usize>)>,
}

pub fn expand(machine: &Machine<'_>) -> Vec<Transition> {
    let mut all: Vec<Transition> = Vec::new();
    for (index, row) in machine.table.rows.iter().enumerate() {
        let first = all.len();
        for arm in &row.arms {
            let reach = match &row.effect {
                Effect::Go(to) => {
                    reach(machine.states, row.sources[arm.source].state, arm.leaf, to)
                }
                _ => Reach::Stays,
            };
            match all[first..].iter_mut().find(|known| {
                (known.source, known.event, known.reach) == (arm.source, arm.event, reach)
            }) {
                Some(known) => known.leaves.push(arm.leaf),
                None => all.push(Transition {
                    row: index,
                    source: arm.source,
                    event: arm.event,
                    reach,
                    leaves: vec![arm.leaf],
                }),
            }
        }
    }
    all
}

fn reach(states: &StateTree, source: usize, leaf: usize, to: &Move) -> Reach {
    let is_parallel = |state: usize| states.nodes[state].kind == Kind::Parallel;
    // Targets are concurrent, so this is the only target, or a parallel state around them.
    let common = states.outwards(to.targets[0].state).find(|&outer| {
        to.targets
            .iter()
            .all(|target| states.is_within(target.state, outer))
    });
    let Some(common) = common else {
        return Reach::Inside(None);
    };
    let inner = match to.scope {
        Scope::Within => return Reach::Inside(Some(source)),
        Scope::Plain if common != source && states.is_within(common, source) => leaf,
        Scope::Plain | Scope::Reenter => source,
    };
    let mut kept = states
        .outwards(common)
        .skip(1)
        .filter(|&outer| outer != inner && states.is_within(inner, outer))
        .peekable();
    let has_own_domain = |parallel: usize| {
        states
            .outwards(common)
            .skip(1)
            .take_while(|&outer| outer != parallel)
            .any(|outer| !is_parallel(outer))
    };
    if inner != source
        && kept
            .peek()
            .is_some_and(|&outer| is_parallel(outer) && has_own_domain(outer))
    {
        return Reach::Yields;
    }
    Reach::Inside(kept.find(|&outer| !is_parallel(outer)))
}

impl Chart<'_> {
    pub(super) fn row_of(&self, transition: &Transition) -> &Row {
        &self.table.rows[transition.row]
    }

    pub(super) fn source_of(&self, transition: &Transition) -> usize {
        self.row_of(transition).sources[transition.source].state
    }

    /// The polls for the transitions `among`, in document order.
    pub(super) fn polls(&self, among: &[usize]) -> Vec<Poll> {
        let mut polls = Vec::new();
        self.poll_region(None, among, &mut polls);
        polls.retain(|poll| {
            poll.choices
                .iter()
                .any(|&(choice, _)| self.transitions[choice].reach != Reach::Yields)
        });
        polls.sort_by_key(|poll| poll.region);
        polls
    }

    fn poll_region(&self, region: Region, among: &[usize], polls: &mut Vec<Poll>) {
        let mut choices: Vec<(usize, Vec<usize>)> = among
            .iter()
            .map(|&transition| (transition, Vec::new()))
            .collect();
        for variant in self.states.variants(region) {
            if let Some(shared) = self.shared_choices(variant, variant, among) {
                let applying = choices
                    .iter_mut()
                    .filter(|(transition, _)| shared.contains(transition));
                applying.for_each(|(_, variants)| variants.push(variant));
                continue;
            }
            // Regions with no rows of their own pick alike, so one of them is enough.
            let mut asked = Vec::new();
            for inner in self.states.regions(variant) {
                let shared = self.shared_choices(inner, variant, among);
                if shared.is_none() || !asked.contains(&shared) {
                    asked.push(shared);
                    self.poll_region(Some(inner), among, polls);
                }
            }
        }
        choices.retain(|(_, variants)| !variants.is_empty());
        polls.push(Poll { region, choices });
    }

    /// The choices of the leaves in `state`, if all have the same and none starts inside `outer`.
    fn shared_choices(&self, state: usize, outer: usize, among: &[usize]) -> Option<Vec<usize>> {
        let of = |leaf: usize| {
            among
                .iter()
                .copied()
                .filter(|&transition| self.transitions[transition].leaves.contains(&leaf))
                .collect::<Vec<_>>()
        };
        let mut all = self.states.leaves(Some(state)).map(of);
        let first = all.next()?;
        let start_outside = first.iter().all(|&transition| {
            self.states
                .is_within(outer, self.source_of(&self.transitions[transition]))
        });
        (start_outside && all.all(|other| other == first)).then_some(first)
    }

    /// The pairs of transitions that two polls can pick in one microstep.
    pub(super) fn concurrent_picks<'p>(
        &'p self,
        polls: &'p [Poll],
    ) -> impl Iterator<Item = (usize, usize)> {
        let choices =
            |from: usize, to: usize| polls[from..to].iter().flat_map(|poll| &poll.choices);
        let pairs = (0..polls.len()).flat_map(move |at| {
            choices(0, at)
                .flat_map(move |first| choices(at, at + 1).map(move |second| (first, second)))
        });
        pairs
            .filter(|((_, first), (_, second))| {
                first
                    .iter()
                    .any(|&a| second.iter().any(|&b| self.states.are_concurrent(a, b)))
            })
            .map(|(first, second)| (first.0, second.0))
    }
}

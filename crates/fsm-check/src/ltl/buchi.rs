//! A formula as a generalized Büchi automaton with its acceptance marks on transitions.

use hashbrown::HashMap;

use super::Error;
use super::formula::Ltl;
use super::normal_form::NormalForm;
use super::tableau::{TOO_COMPLEX, Tableau};
use crate::graph::scc::strongly_connected;

const MAX_STATES: usize = 10_000;

/// The atoms that are true at one point of a run, a bit for each.
pub(crate) type Letter = u64;

#[derive(Clone, Copy)]
pub(super) struct Transition {
    required: Letter,
    forbidden: Letter,
    pub target: u32,
    /// The acceptance sets that it is in.
    pub marks: u64,
}

impl Transition {
    /// Whether it reads `letter`, for some values of the `unknown` atoms.
    pub fn reads(&self, letter: Letter, unknown: Letter) -> bool {
        (self.required & !letter | self.forbidden & letter) & !unknown == 0
    }
}

/// State 0 is the start. Every transition leads to a state from which some run is accepted.
pub(crate) struct Buchi {
    pub(super) transitions: Vec<Vec<Transition>>,
    /// A run is accepted if it takes a transition of each set again and again.
    pub(super) sets: usize,
    /// For each state that lies on an accepting cycle, the number of its component.
    pub(super) accepting: Vec<Option<u32>>,
}

impl Buchi {
    /// The automaton of the runs that satisfy `formula`, or else of those that violate it.
    pub fn new(formula: &Ltl, atoms: &[&str], violations: bool) -> Result<Self, Error> {
        let normal = NormalForm::new(formula, atoms, violations);
        let mut tableau = Tableau::new(&normal)?;
        let all = u64::MAX.checked_shr(64 - tableau.untils).unwrap_or(0);
        let mut states = vec![tableau.oblige(normal.root)?];
        let mut numbers = HashMap::<_, u32>::from_iter([(states[0], 0)]);
        let mut transitions: Vec<Vec<Transition>> = Vec::new();
        while let Some(&state) = states.get(transitions.len()) {
            if states.len() > MAX_STATES {
                return Err(TOO_COMPLEX);
            }
            let row = tableau
                .successors(state)?
                .into_iter()
                .map(|term| Transition {
                    required: term.required,
                    forbidden: term.forbidden,
                    marks: all & !term.postponed,
                    target: *numbers.entry(term.next).or_insert_with(|| {
                        states.push(term.next);
                        states.len() as u32 - 1
                    }),
                });
            transitions.push(row.collect());
        }
        Ok(Self::trimmed(transitions, all))
    }

    /// Whether each violation of `formula` shows in a finite prefix, as far as its form tells.
    pub fn is_safety(formula: &Ltl, atoms: &[&str]) -> bool {
        NormalForm::new(formula, atoms, false).is_safety()
    }

    fn trimmed(mut transitions: Vec<Vec<Transition>>, all: u64) -> Self {
        let len = transitions.len();
        let (mut component, mut live, mut accepting) =
            (vec![u32::MAX; len], vec![false; len], vec![None; len]);
        let leaving = |state: u32| transitions[state as usize].iter();
        strongly_connected(
            len,
            [0],
            |state| leaving(state).map(|t| t.target),
            |states| {
                states
                    .iter()
                    .for_each(|&state| component[state as usize] = states[0]);
                let own = || states.iter().flat_map(|&state| leaving(state));
                let inner = own().filter(|t| component[t.target as usize] == states[0]);
                let accepts = inner.map(|t| t.marks).reduce(|a, b| a | b) == Some(all);
                let leads_on = accepts || own().any(|t| live[t.target as usize]);
                for &state in states {
                    live[state as usize] = leads_on;
                    accepting[state as usize] = accepts.then_some(states[0]);
                }
            },
        );
        for row in &mut transitions {
            row.retain(|transition| live[transition.target as usize]);
        }
        let sets = all.count_ones() as usize;
        Self {
            transitions,
            sets,
            accepting,
        }
    }
}

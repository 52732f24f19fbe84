//! A formula with the meaning of its atoms.

use std::fmt;

use fsm_core::support::and_list;

use super::buchi::{Buchi, Letter};
use super::{Error, Ltl};

type StateTest<'a, S> = Box<dyn Fn(&S) -> bool + Send + Sync + 'a>;
type StepTest<'a, S, E, O> = Box<dyn Fn(&S, &E, &[O], &S) -> bool + Send + Sync + 'a>;

/// A formula and what its atoms mean, for states `S`, events `E` and outputs `O`.
///
/// Each point of a run is a state together with the step that leaves it. A run that ends repeats
/// its last state for ever, with no step: there every step atom is false.
#[must_use]
pub struct Property<'a, S, E, O> {
    pub(crate) formula: Ltl,
    /// Each meaning that the formula uses, with its atom's bit.
    of_states: Vec<(Letter, StateTest<'a, S>)>,
    of_steps: Vec<(Letter, StepTest<'a, S, E, O>)>,
    /// All the names that were given a meaning.
    names: Vec<String>,
}

impl Ltl {
    /// Gives the first atom its meaning; see [`Property::atom`].
    pub fn atom<'a, S, E, O>(
        self,
        name: &str,
        test: impl Fn(&S) -> bool + Send + Sync + 'a,
    ) -> Property<'a, S, E, O> {
        Property::new(self).atom(name, test)
    }

    /// Gives the first atom its meaning; see [`Property::step_atom`].
    pub fn step_atom<'a, S, E, O>(
        self,
        name: &str,
        test: impl Fn(&S, &E, &[O], &S) -> bool + Send + Sync + 'a,
    ) -> Property<'a, S, E, O> {
        Property::new(self).step_atom(name, test)
    }
}

impl<'a, S, E, O> Property<'a, S, E, O> {
    /// A property none of whose atoms has a meaning yet.
    pub fn new(formula: Ltl) -> Self {
        Self {
            formula,
            of_states: Vec::new(),
            of_steps: Vec::new(),
            names: Vec::new(),
        }
    }

    /// Makes the atom `name` true in the states that pass `test`. The formula need not use it.
    pub fn atom(mut self, name: &str, test: impl Fn(&S) -> bool + Send + Sync + 'a) -> Self {
        if let Some(bit) = self.define(name) {
            self.of_states.push((bit, Box::new(test)));
        }
        self
    }

    /// Makes the atom `name` true where the next step passes `test`, which is given the state
    /// before, the event, the outputs and the state after.
    ///
    /// So in `G (press -> X lit)` the lamp is lit in the state that the press leads to.
    pub fn step_atom(
        mut self,
        name: &str,
        test: impl Fn(&S, &E, &[O], &S) -> bool + Send + Sync + 'a,
    ) -> Self {
        if let Some(bit) = self.define(name) {
            self.of_steps.push((bit, Box::new(test)));
        }
        self
    }

    /// The formula.
    pub fn formula(&self) -> &Ltl {
        &self.formula
    }

    /// Does all that the checker does before it searches: it looks up the atoms and translates the
    /// formula.
    ///
    /// # Errors
    ///
    /// If an atom has no meaning or two, or the formula is past the [limits](Ltl#limits).
    pub fn validate(&self) -> Result<(), Error> {
        self.check_atoms()?;
        Buchi::new(&self.formula, &self.formula.atoms(), true).map(drop)
    }

    fn define(&mut self, name: &str) -> Option<Letter> {
        self.names.push(name.to_owned());
        let index = self.formula.atoms().iter().position(|atom| *atom == name)?;
        1_u64.checked_shl(index.try_into().ok()?)
    }

    pub(crate) fn check_atoms(&self) -> Result<(), Error> {
        check_atoms(&self.formula, &self.names)
    }

    /// The bits of the atoms that look at steps.
    pub(crate) fn step_atoms(&self) -> Letter {
        self.of_steps.iter().fold(0, |bits, (bit, _)| bits | bit)
    }

    pub(crate) fn state_letter(&self, state: &S) -> Letter {
        let passed = self.of_states.iter().filter(|(_, test)| test(state));
        passed.fold(0, |letter, (bit, _)| letter | bit)
    }

    pub(crate) fn step_letter(&self, before: &S, event: &E, outputs: &[O], after: &S) -> Letter {
        let passed = self
            .of_steps
            .iter()
            .filter(|(_, test)| test(before, event, outputs, after));
        passed.fold(0, |letter, (bit, _)| letter | bit)
    }
}

fn check_atoms(formula: &Ltl, names: &[String]) -> Result<(), Error> {
    formula.check_size()?;
    for atom in formula.atoms() {
        match names.iter().filter(|name| *name == atom).count() {
            1 => continue,
            2.. => return Err(Error::RepeatedAtom(atom.to_owned())),
            0 => {}
        }
        let split = |name: &&String| {
            name.strip_suffix(atom)
                .is_some_and(|head| head.chars().all(|c| "FGX".contains(c)))
        };
        let hint = match names.iter().find(split) {
            Some(name) => {
                format!("write \"{name}\" in quotes, as its first letter is read as an operator")
            }
            None if names.is_empty() => "give it one with `atom` or `step_atom`".to_owned(),
            None => format!(
                "there is one for {}",
                and_list(names.iter().map(|name| format!("\"{name}\"")))
            ),
        };
        let name = atom.to_owned();
        return Err(Error::UnknownAtom { name, hint });
    }
    Ok(())
}

impl<S, E, O> fmt::Debug for Property<'_, S, E, O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Property")
            .field("formula", &self.formula)
            .field("atoms", &self.names)
            .finish()
    }
}

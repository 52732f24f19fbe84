//! Couvreur's tableau: splits a formula into what it asks now and what it asks of the next step.
//!
//! `a U b` is `b`, or else `a` now and `a U b` next. The second way *postpones* it, and a run is
//! accepted only if it postpones no `U` for ever. `a R b` is `b` now, with `a` now or `a R b` next.

use super::Error;
use super::normal_form::{Form, Id, NormalForm};

/// How many pairs of terms one translation may look at.
const MAX_WORK: usize = 300_000_000;

pub(super) const TOO_COMPLEX: Error = Error::TooLarge(
    "its Büchi automaton grows too fast; check the parts of a conjunction one by one, \
     or give fairness to the checker in place of premises",
);

/// A set of subformulas that the rest of a run must satisfy: a state of the automaton.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Obligations([u64; 4]);

impl Obligations {
    fn union(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }

    fn contains(self, index: usize) -> bool {
        self.0[index / 64] >> (index % 64) & 1 == 1
    }
}

/// One way to satisfy a formula.
#[derive(Clone, Copy, Default)]
pub(super) struct Term {
    /// The atoms that must be true now, and those that must be false.
    pub required: u64,
    pub forbidden: u64,
    /// A bit for each `U` that is postponed.
    pub postponed: u64,
    pub next: Obligations,
}

impl Term {
    fn and(&self, other: &Self) -> Option<Self> {
        let both = Self {
            required: self.required | other.required,
            forbidden: self.forbidden | other.forbidden,
            postponed: self.postponed | other.postponed,
            next: self.next.union(other.next),
        };
        (both.required & both.forbidden == 0).then_some(both)
    }

    /// Whether this asks no more than `other`, which is then needless.
    fn subsumes(&self, other: &Self) -> bool {
        let more = self.required & !other.required
            | self.forbidden & !other.forbidden
            | self.postponed & !other.postponed;
        more == 0 && self.next.union(other.next) == other.next
    }
}

pub(super) struct Tableau<'f> {
    forms: &'f [Form],
    /// The terms of each form that is a part of the root.
    terms: Vec<Vec<Term>>,
    /// The form of each index in a set of obligations.
    obligations: Vec<Id>,
    pub untils: u32,
    work: usize,
}

impl<'f> Tableau<'f> {
    pub fn new(formula: &'f NormalForm) -> Result<Self, Error> {
        let mut this = Self {
            forms: &formula.forms,
            terms: Vec::new(),
            obligations: Vec::new(),
            untils: 0,
            work: 0,
        };
        for (id, used) in formula.used().into_iter().enumerate() {
            let terms = if used { this.split(id)? } else { Vec::new() };
            this.terms.push(terms);
        }
        Ok(this)
    }

    fn split(&mut self, id: Id) -> Result<Vec<Term>, Error> {
        let free = Term::default();
        match self.forms[id] {
            Form::Constant(value) => Ok(Vec::from_iter(value.then_some(free))),
            Form::Literal(atom, true) => Ok(vec![Term {
                required: 1 << atom,
                ..free
            }]),
            Form::Literal(atom, false) => Ok(vec![Term {
                forbidden: 1 << atom,
                ..free
            }]),
            Form::And(a, b) => self.and(&self.terms[a].clone(), b),
            Form::Or(a, b) => self.or(self.terms[a].clone(), b),
            Form::Next(a) => Ok(vec![Term {
                next: self.oblige(a)?,
                ..free
            }]),
            Form::Until(a, b) => {
                let too_many = Error::TooLarge("it needs more than 64 acceptance sets");
                let postponed = 1_u64.checked_shl(self.untils).ok_or(too_many)?;
                self.untils += 1;
                let later = Term {
                    postponed,
                    next: self.oblige(id)?,
                    ..free
                };
                let later = self.and(&[later], a)?;
                self.or(later, b)
            }
            Form::Release(a, b) => {
                let later = Term {
                    next: self.oblige(id)?,
                    ..free
                };
                let released_or_later = self.or(vec![later], a)?;
                self.and(&released_or_later, b)
            }
        }
    }

    /// The form `id` with all that it plainly implies, so that equal demands are equal sets.
    pub fn oblige(&mut self, id: Id) -> Result<Obligations, Error> {
        let (mut set, mut open) = (Obligations::default(), vec![id]);
        while let Some(id) = open.pop() {
            self.spend(self.obligations.len())?;
            match self.forms[id] {
                Form::Constant(true) => continue,
                Form::And(a, b) => {
                    open.extend([a, b]);
                    continue;
                }
                Form::Release(_, kept) => open.push(kept),
                _ => {}
            }
            let index = self
                .obligations
                .iter()
                .position(|&known| known == id)
                .unwrap_or_else(|| {
                    self.obligations.push(id);
                    self.obligations.len() - 1
                });
            let too_many = Error::TooLarge("it has more than 256 temporal subformulas");
            *set.0.get_mut(index / 64).ok_or(too_many)? |= 1 << (index % 64);
        }
        Ok(set)
    }

    /// The ways to meet all of `state`.
    pub fn successors(&mut self, state: Obligations) -> Result<Vec<Term>, Error> {
        let members = (0..self.obligations.len()).filter(|&index| state.contains(index));
        let mut ids: Vec<Id> = members.map(|index| self.obligations[index]).collect();
        // The terms of `a R b` already hold those of `b`.
        let all = ids.clone();
        self.spend(all.len() * all.len())?;
        ids.retain(|&id| {
            !all.iter()
                .any(|&other| matches!(self.forms[other], Form::Release(_, kept) if kept == id))
        });
        ids.into_iter()
            .try_fold(vec![Term::default()], |terms, id| self.and(&terms, id))
    }

    fn and(&mut self, left: &[Term], right: Id) -> Result<Vec<Term>, Error> {
        let mut terms = Vec::new();
        for a in left {
            for index in 0..self.terms[right].len() {
                self.spend(1)?;
                if let Some(both) = a.and(&self.terms[right][index]) {
                    self.insert(&mut terms, both)?;
                }
            }
        }
        Ok(terms)
    }

    fn or(&mut self, mut terms: Vec<Term>, right: Id) -> Result<Vec<Term>, Error> {
        self.spend(64 * terms.len())?;
        for index in 0..self.terms[right].len() {
            self.insert(&mut terms, self.terms[right][index])?;
        }
        Ok(terms)
    }

    /// Adds `term`, and keeps no term that another subsumes.
    fn insert(&mut self, terms: &mut Vec<Term>, term: Term) -> Result<(), Error> {
        // The constant charges for the memory, and so bounds it.
        self.spend(64 + 2 * terms.len())?;
        if !terms.iter().any(|known| known.subsumes(&term)) {
            terms.retain(|known| !term.subsumes(known));
            terms.push(term);
        }
        Ok(())
    }

    fn spend(&mut self, work: usize) -> Result<(), Error> {
        self.work += work;
        (self.work <= MAX_WORK).then_some(()).ok_or(TOO_COMPLEX)
    }
}

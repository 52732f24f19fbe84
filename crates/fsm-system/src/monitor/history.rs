//! The history of calls to a shared object, and whether it is linearizable.
//!
//! The test is Wing and Gong's search for an order, with Lowe's memory of the positions that
//! failed. A system runs it once for each different history.

use std::collections::{BTreeMap, HashSet};

use fsm_check::__system::to_words;
use fsm_check::Pack;
use fsm_core::{Automaton, Sink};

use crate::member::{Data, Id, Io, Machine, Monitor};

/// A monitor that records calls and returns, and holds them to a sequential specification `S`.
/// From [`Wiring::history`](crate::Wiring::history).
///
/// The specification is an automaton. Its events are the operations, and its one output for each is
/// the result. An operation that it rejects must wait, as a lock does that is held.
#[derive(Clone, Debug)]
pub struct History<S>(S);

/// An event of a [`History`], with operations `O` and results `R`.
#[derive(Clone, Debug, PartialEq, Eq, Pack)]
pub enum Call<O, R> {
    /// The member begins an operation.
    Begin(Id, O),
    /// The member's operation returns this result.
    Return(Id, R),
}

/// One operation in a history.
#[derive(Clone, Debug, PartialEq, Eq, Pack)]
pub struct Operation<O, R> {
    operation: O,
    result: Option<R>,
    /// How many operations of each other member had returned when it began.
    after: BTreeMap<Id, usize>,
}

/// The state of a [`History`]: each member's operations, and which returned before which began.
#[derive(Clone, Debug, PartialEq, Eq, Pack)]
pub struct Calls<O, R> {
    is_linearizable: bool,
    by_member: BTreeMap<Id, Vec<Operation<O, R>>>,
}

/// The rejection of a return with no call, or of a call while the member's last is open.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a member's calls and returns must take turns")]
#[non_exhaustive]
pub struct Unpaired;

impl<O, R> Operation<O, R> {
    /// What was asked.
    pub fn operation(&self) -> &O {
        &self.operation
    }

    /// The result, if it has returned.
    pub fn result(&self) -> Option<&R> {
        self.result.as_ref()
    }
}

impl<O, R> Calls<O, R> {
    /// Whether the operations have an order in which the specification gives their results, and in
    /// which each comes after all that returned before it began. One that has not returned may be
    /// left out.
    pub fn is_linearizable(&self) -> bool {
        self.is_linearizable
    }

    /// All operations, by member and then in order.
    pub fn operations(&self) -> impl Iterator<Item = (Id, &Operation<O, R>)> {
        (self.by_member.iter()).flat_map(|(&member, own)| own.iter().map(move |o| (member, o)))
    }
}

impl<S> History<S> {
    /// A history of the object that `specification` describes. Outside a system, step it with a
    /// [`Runner`](fsm_core::Runner) to test a recorded history.
    pub fn new(specification: S) -> Self {
        Self(specification)
    }
}

type Op<S> = <S as Automaton>::Event<'static>;
type Ret<S> = <S as Automaton>::Output;

fn returned<O, R>(own: &[Operation<O, R>]) -> usize {
    own.len() - usize::from(own.last().is_some_and(|last| last.result.is_none()))
}

impl<S: Machine<Event<'static>: Data, Output: Data>> History<S> {
    /// A depth-first search over positions: how many of each member's operations are placed, and
    /// the specification's state after them.
    fn has_order(&self, calls: &Calls<Op<S>, Ret<S>>) -> bool {
        let (members, lists): (Vec<_>, Vec<_>) = calls.by_member.iter().unzip();
        let mut open = vec![(vec![0; lists.len()], self.0.initial(&mut ()))];
        let mut seen = HashSet::new();
        while let Some((placed, state)) = open.pop() {
            if (lists.iter().zip(&placed)).all(|(own, &placed)| placed >= returned(own)) {
                return true;
            }
            let is_placed = |(member, &count): (&Id, &usize)| {
                (members.binary_search(&member)).is_ok_and(|member| placed[member] >= count)
            };
            let next = (0..lists.len()).filter_map(|m| Some((m, lists[m].get(placed[m])?)));
            let mut next: Vec<_> = next
                .filter(|(_, o)| o.after.iter().all(is_placed))
                .collect();
            // Those that have returned go on top, since the others are seldom needed.
            next.sort_by_key(|(_, operation)| operation.result.is_some());
            for (member, operation) in next {
                let (mut state, mut result) = (state.clone(), None);
                if self
                    .0
                    .step(&mut state, &operation.operation, &mut result)
                    .is_err()
                    || (operation.result.is_some() && operation.result != result)
                {
                    continue;
                }
                let mut placed = placed.clone();
                placed[member] += 1;
                if seen.insert((placed.clone(), to_words(&state))) {
                    open.push((placed, state));
                }
            }
        }
        false
    }
}

impl<S: Machine<Event<'static>: Data, Output: Data>> Automaton for History<S> {
    type State = Calls<Op<S>, Ret<S>>;
    type Event<'e> = Call<Op<S>, Ret<S>>;
    type Output = ();
    type Rejection = Unpaired;

    fn initial(&self, _: &mut impl Sink<()>) -> Self::State {
        Calls {
            is_linearizable: true,
            by_member: BTreeMap::new(),
        }
    }

    fn step(
        &self,
        calls: &mut Self::State,
        call: &Self::Event<'_>,
        _: &mut impl Sink<()>,
    ) -> Result<(), Unpaired> {
        match call {
            Call::Begin(member, operation) => {
                if (calls.by_member.get(member)).is_some_and(|own| returned(own) < own.len()) {
                    return Err(Unpaired);
                }
                let others = calls.by_member.iter().filter(|(other, _)| *other != member);
                let counts = others.map(|(&other, own)| (other, returned(own)));
                let begun = Operation {
                    operation: operation.clone(),
                    result: None,
                    after: counts.filter(|&(_, count)| count > 0).collect(),
                };
                calls.by_member.entry(*member).or_default().push(begun);
            }
            Call::Return(member, result) => {
                let last = (calls.by_member.get_mut(member)).and_then(|own| own.last_mut());
                let open = last.filter(|last| last.result.is_none()).ok_or(Unpaired)?;
                open.result = Some(result.clone());
                calls.is_linearizable = calls.is_linearizable && self.has_order(calls);
            }
        }
        Ok(())
    }
}

impl<M> Io<'_, M> {
    /// Tells `history` that this member begins an operation.
    pub fn call<S>(&mut self, history: Monitor<History<S>>, operation: Op<S>)
    where
        S: Machine<Event<'static>: Data, Output: Data>,
    {
        self.observe(history, Call::Begin(self.me(), operation));
    }

    /// Tells `history` that this member's operation returns `result`.
    pub fn returned<S>(&mut self, history: Monitor<History<S>>, result: Ret<S>)
    where
        S: Machine<Event<'static>: Data, Output: Data>,
    {
        self.observe(history, Call::Return(self.me(), result));
    }
}

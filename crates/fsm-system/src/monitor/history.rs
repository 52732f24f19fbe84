//! The history of calls to a shared object, and whether it is linearizable.

use fsm_check::__system::{Reader, Writer};
use fsm_check::Pack;
use fsm_core::{Automaton, Sink};

use super::order;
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
    pub(super) member: Id,
    pub(super) operation: O,
    pub(super) result: Option<R>,
}

/// One operation returned before another began, and it was its member's last to do so. Each is
/// known by its member, and its place among that member's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pack)]
pub(super) struct Precedence {
    pub later: (Id, u32),
    pub earlier: (Id, u32),
}

/// The state of a [`History`]: each member's operations, and which returned before which began.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Calls<O, R> {
    is_linearizable: bool,
    /// By member, and then in order. A search holds a great many histories, so they are flat.
    pub(super) operations: Vec<Operation<O, R>>,
    /// Sorted.
    pub(super) precedences: Vec<Precedence>,
}

impl<O: Pack, R: Pack> Pack for Calls<O, R> {
    fn pack(&self, bits: &mut Writer<'_>) {
        self.is_linearizable.pack(bits);
        self.operations.pack(bits);
        self.precedences.pack(bits);
    }

    /// Sorts anew, since the ids may have been renamed.
    fn unpack(bits: &mut Reader<'_>) -> Self {
        let mut calls = Self {
            is_linearizable: Pack::unpack(bits),
            operations: Pack::unpack(bits),
            precedences: Pack::unpack(bits),
        };
        calls.operations.sort_by_key(|operation| operation.member);
        calls.precedences.sort_unstable();
        calls
    }
}

/// The rejection of a return with no call, or of a call while the member's last is open.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a member's calls and returns must take turns")]
#[non_exhaustive]
pub struct Unpaired;

impl<O, R> Operation<O, R> {
    /// Who asked.
    pub fn member(&self) -> Id {
        self.member
    }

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
    pub fn operations(&self) -> &[Operation<O, R>] {
        &self.operations
    }
}

impl<S> History<S> {
    /// A history of the object that `specification` describes. Outside a system, step it with a
    /// [`Runner`](fsm_core::Runner) to test a recorded history.
    pub fn new(specification: S) -> Self {
        Self(specification)
    }
}

pub(super) type Op<S> = <S as Automaton>::Event<'static>;
pub(super) type Ret<S> = <S as Automaton>::Output;

impl<S: Machine<Event<'static>: Data, Output: Data>> Automaton for History<S> {
    type State = Calls<Op<S>, Ret<S>>;
    type Event<'e> = Call<Op<S>, Ret<S>>;
    type Output = ();
    type Rejection = Unpaired;

    fn initial(&self, _: &mut impl Sink<()>) -> Self::State {
        Calls {
            is_linearizable: true,
            operations: Vec::new(),
            precedences: Vec::new(),
        }
    }

    fn step(
        &self,
        calls: &mut Self::State,
        call: &Self::Event<'_>,
        _: &mut impl Sink<()>,
    ) -> Result<(), Unpaired> {
        let (&Call::Begin(member, _) | &Call::Return(member, _)) = call;
        let end = calls.operations.partition_point(|o| o.member <= member);
        let own = calls.operations[..end].iter_mut().rev();
        let mut own = own
            .take_while(|operation| operation.member == member)
            .peekable();
        let open = own.next_if(|last| last.result.is_none());
        match (call, open) {
            (Call::Begin(_, operation), None) => {
                let later = (member, own.count() as u32);
                for theirs in calls.operations.chunk_by(|a, b| a.member == b.member) {
                    let returned = theirs.iter().rposition(|o| o.result.is_some());
                    if let Some(place) = returned.filter(|_| theirs[0].member != member) {
                        let earlier = (theirs[0].member, place as u32);
                        calls.precedences.push(Precedence { later, earlier });
                    }
                }
                calls.precedences.sort_unstable();
                calls.precedences.shrink_to_fit();
                let (operation, result) = (operation.clone(), None);
                calls.operations.reserve_exact(1);
                calls.operations.insert(
                    end,
                    Operation {
                        member,
                        operation,
                        result,
                    },
                );
            }
            (Call::Return(_, result), Some(open)) => {
                open.result = Some(result.clone());
                calls.is_linearizable = calls.is_linearizable && order::exists(&self.0, calls);
            }
            _ => return Err(Unpaired),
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

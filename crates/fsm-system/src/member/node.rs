//! One member with its wiring, as an automaton over messages and timers.

use std::fmt;
use std::sync::Arc;

use fsm_core::{Automaton, Mark, Sink, Timer};

use super::{Command, Id, Io, Machine, Name};

/// What happens to one member: the event of a [`Node`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Input<M> {
    /// A message arrives.
    Message {
        /// The sender.
        from: Id,
        /// The message.
        message: M,
    },
    /// The timer of the wiring with this name fires.
    Timeout(Name),
    /// The automaton's own timer with this id expires, as for a row with `after`.
    Expiry(usize),
    /// The input or action with this name happens.
    Local(Name),
    /// The member crashes, and keeps only what it [persists](crate::Wiring::persist). Its timers
    /// stop, for which there is no command.
    Crash,
    /// The member comes back, after [`Crash`](Self::Crash).
    Restart,
}

/// Why a [`Node`] did not take an [`Input`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Refusal {
    /// The automaton rejected the event.
    #[error("the automaton rejects the event")]
    Rejected,
    /// The wiring makes no event of the input.
    #[error("the wiring makes no event of it")]
    Unwired,
    /// The member is in a final state.
    #[error("the member has ended")]
    Ended,
}

type Event<A> = <A as Automaton>::Event<'static>;
type Receive<A, M> = Arc<dyn Fn(Id, M) -> Option<Event<A>> + Send + Sync>;
type Route<A, M> = Arc<dyn Fn(<A as Automaton>::Output, &mut Io<'_, M>) + Send + Sync>;
type Persist<S> = Arc<dyn Fn(&S) -> S + Send + Sync>;

/// One member with its wiring, from [`System::node`](crate::System::node).
///
/// It is an automaton with the member's own state. It takes [`Input`]s and gives [`Command`]s, so
/// it is all that a real network needs. The checker steps this very value.
pub struct Node<A: Machine, M> {
    pub(crate) id: Id,
    pub(crate) automaton: Arc<A>,
    pub(crate) receive: Option<Receive<A, M>>,
    pub(crate) route: Option<Route<A, M>>,
    pub(crate) persist: Option<Persist<A::State>>,
    pub(crate) on_restart: Option<Event<A>>,
    pub(crate) timers: Named<Event<A>>,
    pub(crate) locals: Named<Event<A>>,
}

/// Events by name.
#[derive(Clone)]
pub(crate) struct Named<E> {
    pub names: Vec<Name>,
    events: Vec<E>,
}

impl<E: Clone> Named<E> {
    fn new() -> Self {
        let (names, events) = (Vec::new(), Vec::new());
        Self { names, events }
    }

    pub fn push(&mut self, name: Name, event: E) {
        self.names.push(name);
        self.events.push(event);
    }

    fn get(&self, name: &str) -> Option<E> {
        let place = self.names.iter().position(|own| own == name)?;
        Some(self.events[place].clone())
    }
}

impl<A: Machine, M: Clone> Node<A, M> {
    pub(crate) fn new(id: Id, automaton: A) -> Self {
        Self {
            id,
            automaton: Arc::new(automaton),
            receive: None,
            route: None,
            persist: None,
            on_restart: None,
            timers: Named::new(),
            locals: Named::new(),
        }
    }

    /// The member's id.
    pub fn id(&self) -> Id {
        self.id
    }

    /// The member's automaton.
    pub fn automaton(&self) -> &A {
        &self.automaton
    }

    /// The names of the timers that the wiring declares.
    pub fn timers(&self) -> &[Name] {
        &self.timers.names
    }

    /// The names of its inputs and actions.
    pub fn locals(&self) -> &[Name] {
        &self.locals.names
    }

    /// The automaton's event that `input` stands for in `state`, if there is one.
    pub fn event(&self, state: &A::State, input: &Input<M>) -> Option<A::Event<'static>> {
        match input {
            Input::Message { from, message } => self.receive.as_ref()?(*from, message.clone()),
            Input::Timeout(name) => self.timers.get(name),
            Input::Local(name) => self.locals.get(name),
            Input::Restart => self.on_restart.clone(),
            Input::Crash => None,
            Input::Expiry(id) => {
                let mut armed = Vec::new();
                self.automaton.armed_timers(state, &mut armed);
                let timer = armed.into_iter().find(|timer| timer.id() == *id)?;
                Some(timer.into_event())
            }
        }
    }

    fn router<'r, S>(&'r self, sender: Option<Id>, out: &'r mut S) -> Router<'r, A, M, S> {
        let node = self;
        Router { node, sender, out }
    }

    fn restart(
        &self,
        state: &mut A::State,
        out: &mut impl Sink<Command<M>>,
    ) -> Result<(), Refusal> {
        let Some(event) = &self.on_restart else {
            if self.persist.is_none() {
                *state = self.initial(out);
            }
            return Ok(());
        };
        if self.persist.is_none() {
            // A rejection must emit nothing, so the event is tried before the start's outputs go.
            let mut trial = self.automaton.initial(&mut ());
            let tried = self.automaton.step(&mut trial, event, &mut ());
            tried.map_err(|_| Refusal::Rejected)?;
            *state = self.initial(out);
        } else if self.automaton.is_final(state) {
            return Ok(());
        }
        let stepped = (self.automaton).step(state, event, &mut self.router(None, out));
        stepped.map_err(|_| Refusal::Rejected)
    }
}

/// Turns outputs into commands, and passes marks on.
struct Router<'r, A: Machine, M, S> {
    node: &'r Node<A, M>,
    sender: Option<Id>,
    out: &'r mut S,
}

impl<A: Machine, M, S: Sink<Command<M>>> Sink<A::Output> for Router<'_, A, M, S> {
    fn emit(&mut self, output: A::Output) {
        if let Some(route) = &self.node.route {
            let mut io = Io {
                me: self.node.id,
                sender: self.sender,
                timers: &self.node.timers.names,
                emit: &mut |command| self.out.emit(command),
            };
            route(output, &mut io);
        }
    }

    fn mark(&mut self, mark: Mark) {
        self.out.mark(mark);
    }
}

impl<A: Machine, M: Clone> Automaton for Node<A, M> {
    type State = A::State;
    type Event<'e> = Input<M>;
    type Output = Command<M>;
    type Rejection = Refusal;

    fn initial(&self, out: &mut impl Sink<Command<M>>) -> A::State {
        self.automaton.initial(&mut self.router(None, out))
    }

    fn step(
        &self,
        state: &mut A::State,
        input: &Input<M>,
        out: &mut impl Sink<Command<M>>,
    ) -> Result<(), Refusal> {
        let sender = match input {
            Input::Crash => {
                *state = match &self.persist {
                    Some(persist) => persist(state),
                    None => self.automaton.initial(&mut ()),
                };
                return Ok(());
            }
            Input::Restart => return self.restart(state, out),
            _ if self.automaton.is_final(state) => return Err(Refusal::Ended),
            Input::Message { from, .. } => Some(*from),
            _ => None,
        };
        let event = self.event(state, input).ok_or(Refusal::Unwired)?;
        let stepped = (self.automaton).step(state, &event, &mut self.router(sender, out));
        stepped.map_err(|_| Refusal::Rejected)
    }

    fn is_final(&self, state: &A::State) -> bool {
        self.automaton.is_final(state)
    }

    fn armed_timers<'e>(&self, state: &A::State, out: &mut impl Sink<Timer<Self::Event<'e>>>) {
        let mut pass = |timer: Timer<Event<A>>| {
            let id = timer.id();
            out.emit(timer.map(|_| Input::Expiry(id)));
        };
        self.automaton.armed_timers(state, &mut pass);
    }

    fn expired_timer(&self, input: &Input<M>) -> Option<usize> {
        match input {
            Input::Expiry(id) => Some(*id),
            _ => None,
        }
    }
}

impl<A: Machine, M> Clone for Node<A, M> {
    fn clone(&self) -> Self {
        Self {
            id: self.id,
            automaton: self.automaton.clone(),
            receive: self.receive.clone(),
            route: self.route.clone(),
            persist: self.persist.clone(),
            on_restart: self.on_restart.clone(),
            timers: self.timers.clone(),
            locals: self.locals.clone(),
        }
    }
}

impl<A: Machine, M> fmt::Debug for Node<A, M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Node").field("id", &self.id)).finish_non_exhaustive()
    }
}

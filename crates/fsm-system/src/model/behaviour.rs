//! The one interface behind which members and monitors of all types are stepped.

use std::any::Any;

use fsm_core::{Automaton, Timer};

use crate::member::{Command, Data, Id, Input, Machine, Name, Node, Refusal, Value};

/// An [`Input`] whose message has no type, and whose names are places in the wiring's lists.
#[derive(Clone)]
pub(crate) enum Stimulus {
    Message(Id, Value),
    Timeout(usize),
    Expiry(usize),
    Local(usize),
    Crash,
    Restart,
}

/// A message or an observation, on its way out of a step.
#[derive(Clone, PartialEq)]
pub(crate) enum Order {
    Send(Id, Value),
    Observe(usize, Value),
}

/// All that a part does in one step.
#[derive(PartialEq)]
pub(crate) struct Reaction {
    pub state: Value,
    pub orders: Vec<Order>,
    /// The timers that run afterwards, and those that do not, of all that the step touched.
    pub set: u32,
    pub cancelled: u32,
    pub mistake: Option<String>,
}

impl Reaction {
    fn new<M: Data>(state: impl Data, commands: Vec<Command<M>>, timers: &[Name]) -> Self {
        let mut reaction = Self::quiet(Value::new(state));
        let flag = |name| timers.iter().position(|t| *t == name).map_or(0, |k| 1 << k);
        for command in commands {
            match command {
                Command::Send { to, message } => {
                    reaction.orders.push(Order::Send(to, Value::new(message)));
                }
                Command::Observe(seen) => {
                    reaction
                        .orders
                        .push(Order::Observe(seen.monitor, seen.value));
                }
                Command::SetTimer(name) => reaction.set |= flag(name),
                Command::CancelTimer(name) => {
                    let flag = flag(name);
                    reaction.set &= !flag;
                    reaction.cancelled |= flag;
                }
                Command::Mistake(text) => reaction.mistake = reaction.mistake.or(Some(text)),
            }
        }
        reaction.cancelled &= !reaction.set;
        reaction
    }

    pub fn quiet(state: Value) -> Self {
        Self {
            state,
            orders: Vec::new(),
            set: 0,
            cancelled: 0,
            mistake: None,
        }
    }
}

pub(crate) trait Behaviour: Any + Send + Sync {
    fn start(&self) -> Reaction;

    fn react(&self, state: &Value, stimulus: &Stimulus) -> Result<Reaction, Refusal>;

    fn has_ended(&self, _state: &Value) -> bool {
        false
    }

    /// The automaton's own timers that run in `state`.
    fn armed(&self, _state: &Value) -> Vec<Timer<()>> {
        Vec::new()
    }

    /// Whether it has outputs, and no wiring for them.
    fn lacks_route(&self) -> bool {
        false
    }
}

impl Stimulus {
    pub fn typed<A: Machine, M: Data>(&self, node: &Node<A, M>) -> Input<M> {
        match *self {
            Self::Message(from, ref message) => Input::Message {
                from,
                message: message.get::<M>().clone(),
            },
            Self::Timeout(timer) => Input::Timeout(node.timers()[timer].clone()),
            Self::Expiry(timer) => Input::Expiry(timer),
            Self::Local(local) => Input::Local(node.locals()[local].clone()),
            Self::Crash => Input::Crash,
            Self::Restart => Input::Restart,
        }
    }
}

impl<A: Machine, M: Data> Behaviour for Node<A, M> {
    fn start(&self) -> Reaction {
        let mut commands = Vec::new();
        let state = self.initial(&mut commands);
        Reaction::new(state, commands, self.timers())
    }

    fn react(&self, state: &Value, stimulus: &Stimulus) -> Result<Reaction, Refusal> {
        let (mut state, mut commands) = (state.get::<A::State>().clone(), Vec::new());
        self.step(&mut state, &stimulus.typed(self), &mut commands)?;
        Ok(Reaction::new(state, commands, self.timers()))
    }

    fn has_ended(&self, state: &Value) -> bool {
        self.is_final(state.get())
    }

    fn armed(&self, state: &Value) -> Vec<Timer<()>> {
        let mut armed = Vec::new();
        self.armed_timers(state.get(), &mut armed);
        armed.into_iter().map(|timer| timer.map(drop)).collect()
    }

    fn lacks_route(&self) -> bool {
        self.route.is_none() && std::any::TypeId::of::<A::Output>() != ().type_id()
    }
}

/// A monitor's automaton.
pub(crate) struct Watcher<A>(pub A);

impl<A: Machine<Event<'static>: Data>> Behaviour for Watcher<A> {
    fn start(&self) -> Reaction {
        Reaction::quiet(Value::new(self.0.initial(&mut ())))
    }

    fn react(&self, state: &Value, stimulus: &Stimulus) -> Result<Reaction, Refusal> {
        let Stimulus::Message(_, event) = stimulus else {
            return Err(Refusal::Unwired);
        };
        let event: &A::Event<'static> = event.try_get().ok_or(Refusal::Unwired)?;
        let mut state = state.get::<A::State>().clone();
        let stepped = self.0.step(&mut state, event, &mut ());
        stepped.map_err(|_| Refusal::Rejected)?;
        Ok(Reaction::quiet(Value::new(state)))
    }
}

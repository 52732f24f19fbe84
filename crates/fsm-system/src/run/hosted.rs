//! A node as a driver runs it. Its steps are the node's own, so its journal replays against the node.
//!
//! What the checker offers of itself, a driver must be told by timers: an action that is possible,
//! and a held timeout that the member has come to accept.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use fsm_core::{Automaton, Mark, Observer, Sink, Timer};

use super::lock;
use super::network::Site;
use crate::member::{Command, Data, Input, Machine, Name, Node, Refusal};
use crate::model::{OnReject, Options};

pub(super) struct Hosted<A: Machine, M> {
    node: Node<A, M>,
    site: Arc<Site<M>>,
    status: Mutex<Status>,
}

struct Status {
    /// Until the restart, no timer may fire.
    is_down: bool,
    held_timeouts: Vec<Name>,
}

impl<A: Machine, M: Data> Hosted<A, M> {
    pub fn new(node: Node<A, M>, site: Arc<Site<M>>, is_down: bool) -> Self {
        let status = Mutex::new(Status {
            is_down,
            held_timeouts: Vec::new(),
        });
        Self { node, site, status }
    }

    fn options(&self) -> &Options {
        &self.site.settings.system.engine.model.options[self.node.id.index()]
    }

    fn accepts(&self, state: &A::State, input: &Input<M>) -> bool {
        self.node.step(&mut state.clone(), input, &mut ()).is_ok()
    }

    fn forget_timeout(&self, timer: &Name) {
        lock(&self.status).held_timeouts.retain(|t| t != timer);
    }
}

impl<A: Machine, M> Drop for Hosted<A, M> {
    fn drop(&mut self) {
        self.site.post.inbox(self.node.id).close();
    }
}

/// A command. Of those in a journal, only the setting of a timer is carried out again, and the
/// others read back as `None`.
pub(super) struct Deed<M>(pub Option<Command<M>>);

#[cfg(feature = "journal")]
impl<M: serde::Serialize> serde::Serialize for Deed<M> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.0 {
            Some(command) => command.serialize(serializer),
            None => serializer.serialize_str("Spent"),
        }
    }
}

#[cfg(feature = "journal")]
impl<'de, M> serde::Deserialize<'de> for Deed<M> {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        use serde::de::IgnoredAny;
        #[derive(serde::Deserialize)]
        enum Stored {
            Send(IgnoredAny),
            SetTimer(Name),
            CancelTimer(Name),
            Observe(IgnoredAny),
            Mistake(IgnoredAny),
            Spent,
        }
        Ok(Self(match Stored::deserialize(deserializer)? {
            Stored::SetTimer(name) => Some(Command::SetTimer(name)),
            Stored::CancelTimer(name) => Some(Command::CancelTimer(name)),
            Stored::Send(_) | Stored::Observe(_) | Stored::Mistake(_) | Stored::Spent => None,
        }))
    }
}

struct Deeds<'s, S>(&'s mut S);

impl<M, S: Sink<Deed<M>>> Sink<Command<M>> for Deeds<'_, S> {
    fn emit(&mut self, command: Command<M>) {
        self.0.emit(Deed(Some(command)));
    }

    fn mark(&mut self, mark: Mark) {
        self.0.mark(mark);
    }
}

impl<A: Machine, M: Data> Automaton for Hosted<A, M> {
    type State = A::State;
    type Event<'e> = Input<M>;
    type Output = Deed<M>;
    type Rejection = Refusal;

    fn initial(&self, out: &mut impl Sink<Deed<M>>) -> A::State {
        self.node.initial(&mut Deeds(out))
    }

    fn step(
        &self,
        state: &mut A::State,
        input: &Input<M>,
        out: &mut impl Sink<Deed<M>>,
    ) -> Result<(), Refusal> {
        self.node.step(state, input, &mut Deeds(out))
    }

    fn is_final(&self, state: &A::State) -> bool {
        self.node.is_final(state)
    }

    fn armed_timers<'e>(&self, state: &A::State, out: &mut impl Sink<Timer<Self::Event<'e>>>) {
        let status = lock(&self.status);
        if status.is_down {
            return;
        }
        self.node.armed_timers(state, out);
        let (options, delays) = (self.options(), &self.site.settings.delays);
        let actions = options.locals.iter().map(|(name, is_action)| {
            let delay = delays.get(name).copied().unwrap_or_default();
            is_action.then(|| (delay, Input::Local(name.clone())))
        });
        let timeouts = options.timers.iter().map(|name| {
            let is_held = status.held_timeouts.contains(name);
            is_held.then(|| (Duration::ZERO, Input::Timeout(name.clone())))
        });
        for (place, wish) in actions.chain(timeouts).enumerate() {
            if let Some((delay, input)) = wish.filter(|(_, input)| self.accepts(state, input)) {
                // The automaton's own timers and states are numbered from the other end.
                out.emit(Timer::new(usize::MAX - place, usize::MAX, delay, input));
            }
        }
    }

    fn expired_timer(&self, input: &Input<M>) -> Option<usize> {
        self.node.expired_timer(input)
    }
}

/// Does with each input what the wiring says, and fetches the next message.
pub(super) struct Porter;

impl<A: Machine, M: Data> Observer<Hosted<A, M>> for Porter {
    fn after(&mut self, host: &Hosted<A, M>, state: &A::State, input: &Input<M>, _: u64) {
        let post = &host.site.post;
        let mut inbox = post.inbox(host.node.id);
        if let Input::Message { .. } = input {
            inbox.remove_offered();
            post.counts().delivered += 1;
        }
        inbox.release(|held| host.accepts(state, held));
        inbox.offer();
    }

    fn before(&mut self, host: &Hosted<A, M>, state: &A::State, input: &Input<M>) {
        if let Input::Restart = input {
            lock(&host.status).is_down = false;
        }
        if let Input::Timeout(timer) = input {
            host.forget_timeout(timer);
        }
        // A step that sets or cancels a timer ends its held timeout, and that must be known before
        // the driver asks for the armed timers.
        if !lock(&host.status).held_timeouts.is_empty() {
            _ = host.node.step(&mut state.clone(), input, &mut |command| {
                if let Command::<M>::SetTimer(timer) | Command::CancelTimer(timer) = command {
                    host.forget_timeout(&timer);
                }
            });
        }
    }

    fn rejected(&mut self, host: &Hosted<A, M>, state: &A::State, input: &Input<M>, why: &Refusal) {
        let (site, me) = (&host.site, host.node.id);
        let policy = match (input, why) {
            (Input::Expiry(_) | Input::Local(_), _) => return,
            (_, Refusal::Ended) => OnReject::Drop,
            (Input::Restart, _) => OnReject::Fault,
            _ => host.options().on_reject,
        };
        match (input, policy) {
            (Input::Message { .. }, _) => {
                let mut inbox = site.post.inbox(me);
                match policy {
                    OnReject::Hold => inbox.hold_offered(),
                    _ => inbox.remove_offered(),
                }
                site.post.counts().dropped += u64::from(policy == OnReject::Drop);
                inbox.offer();
            }
            (Input::Timeout(timer), OnReject::Hold) => {
                lock(&host.status).held_timeouts.push(timer.clone());
            }
            _ => {}
        }
        if policy == OnReject::Fault {
            let what = crate::member::with_names(&site.settings.system.engine.model.names, || {
                crate::system::object(input)
            });
            site.fault(me, format_args!("rejects {what} in the state {state:?}"));
        }
    }
}

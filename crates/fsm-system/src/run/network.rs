//! Starts members, and carries out their commands.

use std::fmt;
use std::sync::Arc;

use fsm_core::support::mix;
use fsm_run::{Driver, Effects};

use super::hosted::{Deed, Hosted, Porter};
use super::post::Post;
use super::{Counts, Deployment, Fault, Running, StartError};
use crate::member::{Command, Data, Id, Input, Machine, Member};
use crate::model::Kind;

/// Carries messages to other processes.
pub(super) trait Transport<M>: Send + Sync {
    /// Gives the reason if no try could send this message.
    fn send(&self, from: Id, to: Id, message: &M) -> Result<(), String>;

    /// Why the member cannot run in this process.
    fn refuses(&self, member: Id) -> Option<String>;
}

/// All that the members of one process share.
pub(super) struct Site<M> {
    pub settings: Deployment<M>,
    pub post: Arc<Post<M>>,
    transport: Option<Box<dyn Transport<M>>>,
}

/// This process's part of a real network, from a [`Deployment`]. Clones are the same network.
///
/// It lives as long as it or a member that it has started does. A message to a member that does not
/// run yet waits for it.
pub struct Network<M>(Arc<Site<M>>);

impl<M: Data> Network<M> {
    pub(super) fn new(
        settings: Deployment<M>,
        connect: impl FnOnce(&Arc<Post<M>>) -> Result<Option<Box<dyn Transport<M>>>, StartError>,
    ) -> Result<Self, StartError> {
        let post = Arc::new(Post::new(&settings.system));
        let transport = connect(&post)?;
        Ok(Self(Arc::new(Site {
            settings,
            post,
            transport,
        })))
    }

    /// Starts a member in its initial state, on a thread of its own.
    ///
    /// # Errors
    ///
    /// If a timer of its has no duration, its address is not this socket's, or it runs or has run
    /// on this network: only a journal lets a member start again.
    ///
    /// # Panics
    ///
    /// If the handle is of another system.
    pub fn start<A: Machine>(&self, member: Member<A>) -> Result<Running<A, M>, StartError> {
        self.launch(member.id(), self.driver(member, false, false)?, false)
    }

    /// As [`start`](Self::start), with each step written to `journal` before anything is sent.
    /// `fsm_core::journal::replay` holds that file to the member's [`node`](crate::System::node).
    ///
    /// If the journal holds a run, the member goes on with it. Where the wiring lets the member
    /// [crash](crate::Wiring::crashes), it does so as in the proof: its next two steps are
    /// [`Input::Crash`] and [`Input::Restart`]. Any other member keeps its state and its timers.
    ///
    /// Nothing is sent or observed twice, so a kill may lose what the last step was about to send.
    ///
    /// # Errors
    ///
    /// As for `start`, or if the journal does not fit the member.
    ///
    /// # Panics
    ///
    /// If the handle is of another system.
    #[cfg(feature = "journal")]
    pub fn start_with_journal<A>(
        &self,
        member: Member<A>,
        journal: fsm_run::Journal<A::State>,
    ) -> Result<Running<A, M>, StartError>
    where
        A: Machine<State: serde::Serialize + serde::de::DeserializeOwned>,
        M: serde::Serialize,
    {
        let system = &self.0.settings.system;
        let options = &system.engine.model.options[member.index];
        let resumes = !journal.is_empty();
        let has_crashed = options.can_crash && resumes;
        if has_crashed && options.stays_down {
            let member = system.name(member).into();
            return Err(StartError::NeverRestarts { member });
        }
        let driver = self
            .driver(member, resumes, has_crashed)?
            .journal(journal)?;
        self.launch(member.id(), driver, has_crashed)
    }

    /// What has become of the messages so far.
    pub fn counts(&self) -> Counts {
        *self.0.post.counts()
    }

    fn driver<A: Machine>(
        &self,
        member: Member<A>,
        resumes: bool,
        has_crashed: bool,
    ) -> Result<Driver<Hosted<A, M>, Porter>, StartError> {
        let (site, me) = (self.0.clone(), member.id());
        let node = site.settings.system.node(member);
        site.claim(me, resumes)?;
        let mut draws = Draws(mix(site.settings.seed).wrapping_add(mix(me.index() as u64)));
        let driver = Driver::new(Hosted::new(node, site.clone(), has_crashed));
        // The inbox bounds what is queued, and must never find the queue full.
        let driver = driver.capacity(usize::MAX).with_observer(Porter);
        Ok(driver.on_output(move |Deed(command), effects| {
            // A crash stops the timers.
            if let Some(command) = command.filter(|_| !(has_crashed && effects.is_repeat())) {
                site.obey(me, command, &mut draws, effects);
            }
        }))
    }

    fn launch<A: Machine>(
        &self,
        me: Id,
        driver: Driver<Hosted<A, M>, Porter>,
        has_crashed: bool,
    ) -> Result<Running<A, M>, StartError> {
        let handle = driver.handle();
        // Only a driver that has stopped refuses, and then the letter stays in the inbox.
        let door = move |input| _ = handle.try_send(input);
        if has_crashed {
            door(Input::Crash);
            door(Input::Restart);
        }
        self.0.post.inbox(me).open(Box::new(door));
        let inputs = &self.0.settings.system.engine.model.options[me.index()].locals;
        let inputs = inputs.iter().map(|(name, _)| name.clone()).collect();
        Ok(Running::new(me, inputs, driver.spawn_thread()?))
    }
}

/// A member's own random numbers.
struct Draws(u64);

impl Draws {
    /// From 0 up to 1.
    fn fraction(&mut self) -> f64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        (mix(self.0) >> 11) as f64 / (1u64 << 53) as f64
    }
}

impl<M: Data> Site<M> {
    /// Reserves the member's inbox, which dropping its [`Hosted`] frees.
    fn claim(&self, me: Id, resumes: bool) -> Result<(), StartError> {
        let system = &self.settings.system;
        let member = system.name(me).to_owned();
        let mut timers = system.engine.model.options[me.index()].timers.iter();
        if let Some(timer) = timers.find(|&timer| !self.settings.timers.contains_key(timer)) {
            let timer = timer.clone();
            return Err(StartError::NoDuration { member, timer });
        }
        if let Some(problem) = self.transport.as_ref().and_then(|udp| udp.refuses(me)) {
            return Err(StartError::Address { member, problem });
        }
        let mut inbox = self.post.inbox(me);
        if inbox.is_claimed {
            return Err(StartError::AlreadyRunning { member });
        } else if inbox.has_run && !resumes {
            return Err(StartError::FreshRestart { member });
        }
        inbox.is_claimed = true;
        Ok(())
    }

    fn obey<A: Machine>(
        &self,
        me: Id,
        command: Command<M>,
        draws: &mut Draws,
        effects: &mut Effects<'_, Hosted<A, M>>,
    ) {
        match command {
            Command::Send { to, message } => self.send(me, to, message, draws),
            Command::SetTimer(name) => {
                // A journal may name a timer that the wiring has lost since.
                let Some(durations) = self.settings.timers.get(&name) else {
                    return self.fault(me, format_args!("has no timer {name:?} to resume"));
                };
                let (least, most) = durations.clone().into_inner();
                let duration = least.saturating_add((most - least).mul_f64(draws.fraction()));
                let job = name.to_string();
                effects.set_timer(duration, Input::Timeout(name)).named(job);
            }
            Command::CancelTimer(name) => effects.cancel(name.into_owned()),
            Command::Observe(observation) => {
                if let Some(handler) = &self.settings.on_observation {
                    handler(observation);
                }
            }
            Command::Mistake(text) => self.fault(me, format_args!("{text}")),
        }
    }

    fn send(&self, from: Id, to: Id, message: M, draws: &mut Draws) {
        let system = &self.settings.system;
        if to.index() >= system.ids().len() {
            return self.fault(from, format_args!("sends to {to:?}, which is no member"));
        }
        self.post.counts().sent += 1;
        let channel = system.channel(from, to);
        let may_lose = channel.kind == Kind::Replaying || channel.loss.is_possible();
        if may_lose && draws.fraction() < self.settings.loss {
            self.post.counts().lost += 1;
        } else if let Some(transport) = self.transport.as_ref().filter(|_| from != to) {
            if let Err(reason) = transport.send(from, to, &message) {
                self.fault(from, format_args!("cannot send to {to:?}: {reason}"));
            }
        } else {
            self.post.deliver(from, to, message);
        }
    }

    /// `predicate` goes on from the member's name.
    pub fn fault(&self, member: Id, predicate: fmt::Arguments<'_>) {
        self.post.counts().faults += 1;
        if let Some(handler) = &self.settings.on_fault {
            let text = (self.settings.system).show(&format_args!("{member:?} {predicate}"));
            handler(Fault { member, text });
        }
    }
}

impl<M> Clone for Network<M> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<M> fmt::Debug for Network<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let counts = *self.0.post.counts();
        (f.debug_struct("Network").field("counts", &counts)).finish_non_exhaustive()
    }
}

//! What a real run needs to know, and a proof does not.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::RangeInclusive;
use std::time::Duration;

use super::{Fault, Network, StartError};
use crate::member::{Data, Name, Observation};
use crate::system::System;

type Callback<T> = Option<Box<dyn Fn(T) + Send + Sync>>;

/// The settings of a real run, from [`System::deployment`]. End with
/// [`in_process`](Self::in_process) or `over_udp`.
#[must_use = "a deployment does nothing until it makes a network"]
pub struct Deployment<M> {
    pub(super) system: System<M>,
    pub(super) timers: BTreeMap<Name, RangeInclusive<Duration>>,
    pub(super) delays: BTreeMap<Name, Duration>,
    pub(super) seed: u64,
    pub(super) loss: f64,
    pub(super) trusts_network: bool,
    pub(super) on_observation: Callback<Observation>,
    pub(super) on_fault: Callback<Fault>,
}

impl<M: Data> System<M> {
    /// Begins to set up a [real run](crate::run) of the members.
    pub fn deployment(&self) -> Deployment<M> {
        Deployment {
            system: self.clone(),
            timers: BTreeMap::new(),
            delays: BTreeMap::new(),
            seed: 0,
            loss: 0.0,
            trusts_network: false,
            on_observation: None,
            on_fault: None,
        }
    }
}

impl<M: Data> Deployment<M> {
    /// Says how long the wiring's timers of this name run. Each needs a duration.
    pub fn timer(self, name: impl Into<Name>, duration: Duration) -> Self {
        self.random_timer(name, duration..=duration)
    }

    /// As [`timer`](Self::timer), with a duration that is drawn anew each time the timer is set.
    pub fn random_timer(
        mut self,
        name: impl Into<Name>,
        durations: RangeInclusive<Duration>,
    ) -> Self {
        self.timers.insert(name.into(), durations);
        self
    }

    /// Says how long the [actions](crate::Wiring::action) of this name are possible before they
    /// happen. By default they happen at once.
    pub fn action_delay(mut self, name: impl Into<Name>, delay: Duration) -> Self {
        self.delays.insert(name.into(), delay);
        self
    }

    /// Seeds random timers and losses; the default is 0. Members draw differently from one seed.
    pub fn seed(mut self, seed: u64) -> Self {
        self.seed = seed;
        self
    }

    /// Loses messages on purpose, with this probability, on each channel that may lose them.
    pub fn lose(mut self, probability: f64) -> Self {
        self.loss = probability;
        self
    }

    /// Runs even where the wiring's channels are better than the network: direct calls become
    /// messages, and UDP stands in for any channel. The proof then does not cover every run.
    pub fn trust_network(mut self) -> Self {
        self.trusts_network = true;
        self
    }

    /// Calls `handler` with each value that a member tells a monitor, on that member's thread and
    /// after its step is journalled. The monitors themselves do not run.
    pub fn on_observation(mut self, handler: impl Fn(Observation) + Send + Sync + 'static) -> Self {
        self.on_observation = Some(Box::new(handler));
        self
    }

    /// Calls `handler` with each fault, on the member's thread. Without it, they are only
    /// [counted](super::Counts::faults).
    pub fn on_fault(mut self, handler: impl Fn(Fault) + Send + Sync + 'static) -> Self {
        self.on_fault = Some(Box::new(handler));
        self
    }

    /// A network of queues in this process. They keep the order, and lose only what passes a
    /// channel's capacity.
    ///
    /// # Errors
    ///
    /// If a setting is wrong, or the wiring has direct calls.
    pub fn in_process(self) -> Result<Network<M>, StartError> {
        let reality = "members on threads of their own cannot share a step";
        self.check(reality, |channel| {
            channel.kind != crate::model::Kind::Direct
        })?;
        Network::new(self, |_| Ok(None))
    }

    /// `covers` says whether a channel of the wiring allows all that the network does.
    pub(super) fn check(
        &self,
        reality: &'static str,
        covers: fn(&crate::Channel) -> bool,
    ) -> Result<(), StartError> {
        let (system, options) = (&self.system, &self.system.engine.model.options);
        let unknown = |kind, name: &Name| {
            let name = name.clone();
            Err(StartError::UnknownName { kind, name })
        };
        for (name, durations) in &self.timers {
            if !options.iter().any(|member| member.timers.contains(name)) {
                return unknown("a timer", name);
            } else if durations.is_empty() {
                let timer = name.clone();
                return Err(StartError::EmptyRange { timer });
            }
        }
        for name in self.delays.keys() {
            let action = (name.clone(), true);
            if !options.iter().any(|member| member.locals.contains(&action)) {
                return unknown("an action", name);
            }
        }
        if !(0.0..=1.0).contains(&self.loss) {
            return Err(StartError::Probability(self.loss));
        }
        for from in system.ids().filter(|_| !self.trusts_network) {
            let mut others = system.ids().filter(|&to| to != from);
            if let Some(to) = others.find(|&to| !covers(&system.channel(from, to))) {
                return Err(StartError::ChannelTooGood {
                    from: system.name(from).into(),
                    to: system.name(to).into(),
                    channel: Box::new(system.channel(from, to)),
                    reality,
                });
            }
        }
        Ok(())
    }
}

impl<M> fmt::Debug for Deployment<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Deployment")
            .field("system", &self.system)
            .field("timers", &self.timers)
            .finish_non_exhaustive()
    }
}

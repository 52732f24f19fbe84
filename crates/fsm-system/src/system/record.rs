//! All that happened in one step.

use super::{Event, World, text};
use crate::engine::{Engine, Fact, Journal, Loss, Move};
use crate::member::{Data, Id, Input, Name, Observation, ones};

/// One step of a system, or its start: who moved and on what, and what was sent, lost and observed.
///
/// It displays as a line for the event, and an indented line for each thing that changed.
#[derive(Clone, PartialEq)]
pub struct Record<M> {
    before: Option<(World<M>, Event<M>)>,
    world: World<M>,
    effects: Vec<Effect<M>>,
    problem: Option<String>,
}

/// One thing that happened in a step.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the names of the fields say all")]
pub enum Effect<M> {
    /// A member took an input. Any such effect after a step's first is a direct call. The effects
    /// that follow, up to the next of this kind, are that member's doing.
    Took { member: Id, input: Input<M> },
    /// A member rejected an input, which was dropped.
    Dropped { member: Id, input: Input<M> },
    /// A member's state changed. The texts are the `Debug` forms, with names for ids.
    Changed {
        member: Id,
        before: String,
        after: String,
    },
    /// A message was sent.
    Sent { from: Id, to: Id, message: M },
    /// A message was lost, now in its channel or just as it was sent.
    Lost {
        from: Id,
        to: Id,
        message: M,
        cause: Loss,
    },
    /// A timer of the wiring was started.
    TimerSet { member: Id, timer: Name },
    /// A running timer of the wiring was stopped.
    TimerCancelled { member: Id, timer: Name },
    /// A member told a monitor.
    Observed(Observation),
}

impl<M: Data> Record<M> {
    pub(super) fn new(
        before: Option<(&World<M>, &Event<M>)>,
        world: World<M>,
        journal: Journal,
    ) -> Self {
        let (engine, mut effects) = (&*world.engine, Vec::new());
        let problems = journal.facts.iter().filter_map(|fact| match fact {
            Fact::Problem(problem) => Some(problem),
            _ => None,
        });
        let halt = engine.layout.halted(&world.numbers);
        let problem = problems.into_iter().find(|p| Some(p.halt()) == halt);
        let problem = problem.map(|problem| text::problem::<M>(engine, problem));
        for fact in journal.facts {
            add_effects(engine, fact, &mut effects);
        }
        Self {
            before: before.map(|(world, event)| (world.clone(), event.clone())),
            world,
            effects,
            problem,
        }
    }
}

impl<M> Record<M> {
    /// The event, unless this is the start.
    pub fn event(&self) -> Option<&Event<M>> {
        self.before.as_ref().map(|(_, event)| event)
    }

    /// The world before the step, unless this is the start.
    pub fn before(&self) -> Option<&World<M>> {
        self.before.as_ref().map(|(world, _)| world)
    }

    /// The world after the step.
    pub fn world(&self) -> &World<M> {
        &self.world
    }

    /// What happened, in order.
    pub fn effects(&self) -> &[Effect<M>] {
        &self.effects
    }

    /// Why the run is [halted](World::is_halted) after this step, if it is.
    pub fn problem(&self) -> Option<&str> {
        self.problem.as_deref()
    }
}

impl<M: Data> std::fmt::Debug for Record<M> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Record")
            .field("event", &self.event())
            .field("effects", &self.effects)
            .field("world", &self.world)
            .field("problem", &self.problem)
            .finish()
    }
}

pub(super) fn observation(engine: &Engine, packet: u32) -> Observation {
    let packet = engine.packet(packet);
    Observation {
        member: Id(packet.from as u8),
        monitor: packet.to - engine.layout.members,
        value: packet.value.clone(),
    }
}

pub(crate) fn input<M: Data>(
    engine: &Engine,
    member: usize,
    trigger: crate::engine::Trigger,
) -> Input<M> {
    match Event::from_move(engine, Move::Member(member, trigger)) {
        Event::Deliver { from, message, .. } => Input::Message { from, message },
        Event::Timeout { timer, .. } => Input::Timeout(timer),
        Event::Expiry { timer, .. } => Input::Expiry(timer),
        Event::Local { name, .. } => Input::Local(name),
        Event::Crash { .. } => Input::Crash,
        _ => Input::Restart,
    }
}

fn add_effects<M: Data>(engine: &Engine, fact: Fact, effects: &mut Vec<Effect<M>>) {
    let parts = |packet: u32| {
        let packet = engine.packet(packet);
        let message = packet.value.get::<M>().clone();
        (Id(packet.from as u8), Id(packet.to as u8), message)
    };
    match fact {
        Fact::Stepped(part, trigger, before, after) if part < engine.layout.members => {
            let (member, input) = (Id(part as u8), input(engine, part, trigger));
            effects.push(Effect::Took { member, input });
            if before != after {
                let [before, after] = [before, after].map(|n| text::state(engine, part, n));
                effects.push(Effect::Changed {
                    member,
                    before,
                    after,
                });
            }
        }
        Fact::Dropped(part, trigger) => {
            let (member, input) = (Id(part as u8), input(engine, part, trigger));
            effects.push(Effect::Dropped { member, input });
        }
        Fact::Sent(packet) => {
            let (from, to, message) = parts(packet);
            effects.push(Effect::Sent { from, to, message });
        }
        Fact::Lost(packet, cause) => {
            let (from, to, message) = parts(packet);
            effects.push(Effect::Lost {
                from,
                to,
                message,
                cause,
            });
        }
        Fact::Timers(part, set, cancelled) => {
            let (member, names) = (Id(part as u8), &engine.model.options[part].timers);
            let named = |timers: u32| ones(timers.into()).map(|timer| names[timer].clone());
            effects.extend(named(cancelled).map(|timer| Effect::TimerCancelled { member, timer }));
            effects.extend(named(set).map(|timer| Effect::TimerSet { member, timer }));
        }
        Fact::Observed(packet) => effects.push(Effect::Observed(observation(engine, packet))),
        Fact::Stepped(..) | Fact::Problem(_) => {}
    }
}

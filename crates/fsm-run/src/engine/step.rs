//! One step, and what follows from it: timers, cancelled jobs, the record, and the outputs.

use std::sync::Arc;

use fsm_core::{Automaton, Mark, Observer, Runner, Sink};

use super::log::{Agenda, Moment, Origin, Unhandled};
use super::{Backlog, Engine, Phase, Reply};
use crate::effects::{Effects, Occasion, Request, Scope};
use crate::error::CallError;
use crate::handle::{Answer, Event};

/// Puts the outputs of a step on the agenda, and takes off it what the step's exits and entries end.
struct Collector<'a, A: Automaton> {
    agenda: &'a mut Agenda<A>,
    step: u64,
    /// The state whose entry actions are running.
    owner: Option<usize>,
}

impl<A: Automaton> Sink<A::Output> for Collector<'_, A> {
    #[inline]
    fn emit(&mut self, output: A::Output) {
        let occasion = Occasion {
            step: self.step,
            index: self.agenda.outputs.len(),
            at: None,
            owner: self.owner,
            is_repeat: false,
        };
        self.agenda.outputs.push(Unhandled {
            output,
            occasion,
            is_orphan: false,
            jobs: None,
            stored: None,
        });
    }

    #[inline]
    fn mark(&mut self, mark: Mark) {
        self.owner = None;
        match mark {
            Mark::Entered(state) => {
                self.owner = Some(state);
                self.agenda.armed.entered(state);
            }
            Mark::Exited(state) => {
                self.agenda.jobs.cancel_those_of(state);
                for output in &mut self.agenda.outputs {
                    output.is_orphan |= output.occasion.owner == Some(state);
                }
            }
            _ => {}
        }
    }
}

pub(super) fn begin<A: Automaton>(automaton: A) -> (Runner<A>, Agenda<A>) {
    let mut agenda = Agenda::new();
    let mut collector = Collector {
        agenda: &mut agenda,
        step: 0,
        owner: None,
    };
    (Runner::new(automaton, &mut collector), agenda)
}

impl<A: Automaton<Event<'static>: Send + 'static>, O: Observer<A>> Engine<A, O> {
    #[inline]
    pub(super) fn step(&mut self, event: &Event<A>) -> Answer<A> {
        let mut collector = Collector {
            agenda: &mut self.agenda,
            step: self.runner.steps().wrapping_add(1),
            owner: None,
        };
        match self.runner.step(event, &mut collector) {
            Ok(()) => {
                self.arrive(Some(event));
                Ok(self.runner.steps())
            }
            Err(rejection) => {
                self.rejected += 1;
                // The event may be the expiry of a timer that repeats.
                let (automaton, state) = (self.runner.automaton(), self.runner.state());
                (self.agenda.armed).update(automaton, state, || self.platform.now());
                if let Some(log) = &mut self.log {
                    log.record_rejection(event);
                    self.note_progress();
                }
                Err(CallError::Rejected(rejection))
            }
        }
    }

    /// Follows up the state that `event` led to, or that the run starts in.
    #[inline]
    pub(super) fn arrive(&mut self, event: Option<&Event<A>>) {
        let mut time = None;
        let mut now = || *time.get_or_insert_with(|| self.platform.now());
        let (automaton, state) = (self.runner.automaton(), self.runner.state());
        self.agenda.armed.update(automaton, state, &mut now);
        self.agenda.jobs.cancel_unless_in(state);
        if let Some(log) = &mut self.log {
            for new in &mut self.agenda.outputs {
                new.occasion.at.get_or_insert_with(&mut now);
                new.stored = log.encode(&new.output);
            }
            log.record(event, Moment::of(&self.runner, &self.agenda, now()));
            self.backlog = Backlog::Records;
        }
        if !self.watchers.is_empty() {
            self.tell_watchers();
        }
        if self.ends_at_final && self.runner.is_final() && matches!(self.phase, Phase::Running) {
            self.phase = Phase::Finishing;
            self.receiver.mailbox().close(false);
        }
    }

    pub(super) fn tell_watchers(&mut self) {
        let state = self.runner.state();
        self.watchers.retain(|watcher| watcher.promise.is_awaited());
        for watcher in (self.watchers).extract_if(.., |watcher| (watcher.condition)(state)) {
            let snapshot = self.runner.snapshot();
            self.replies.push(Reply::State(watcher.promise, snapshot));
        }
    }

    #[inline]
    pub(super) fn handle_outputs(&mut self) {
        let state = self.runner.state();
        let mut time = None;
        for mut next in self.agenda.outputs.drain(..) {
            next.occasion.at = next.occasion.at.or(time);
            let mut effects = Effects {
                requests: &mut self.requests,
                occasion: next.occasion,
                state,
                platform: &self.platform,
                mailbox: self.receiver.mailbox(),
            };
            (self.handler)(next.output, &mut effects);
            time = effects.occasion.at;
            if self.requests.is_empty() {
                continue;
            }
            let occasion = next.occasion;
            let origin = next
                .stored
                .map(|stored| Arc::new(Origin { occasion, stored }));
            let mut places = 0..;
            for request in self.requests.drain(..) {
                let job = match request {
                    Request::Start(job) => job,
                    Request::Cancel(name) => {
                        self.agenda.jobs.cancel(&name);
                        continue;
                    }
                };
                let place = places.next().unwrap_or(usize::MAX);
                if next.jobs.as_ref().is_some_and(|due| !due.contains(&place)) {
                    continue;
                }
                if let Some(name) = &job.name {
                    self.agenda.jobs.cancel(name);
                }
                let is_wanted = match &job.scope {
                    Scope::Detached => true,
                    Scope::State(_) => !next.is_orphan,
                    Scope::While(holds) => holds(state),
                };
                if is_wanted {
                    let source = origin.clone().zip(Some(place));
                    self.agenda.jobs.start(job, source, &self.platform);
                }
            }
        }
    }
}

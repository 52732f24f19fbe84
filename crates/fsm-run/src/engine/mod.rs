//! The loop of a driver, as a function that a host polls. It knows no thread and no runtime.
//!
//! Each turn takes one input: an effect to poll, a timer that is due, or a message. A step is
//! followed by a commit to the journal, then by its outputs, then by its acknowledgement.
//!
//! Steps with no outputs share one commit. A step with outputs ends the batch, so that the next step
//! sees what they did to timers and effects, as it does without a journal.

pub(crate) mod driver;
mod jobs;
pub(crate) mod log;
mod step;

use std::io;
use std::task::{Context, Poll, Waker, ready};
use std::time::Duration;

use fsm_core::{Automaton, Observer, Runner, Snapshot};

use self::driver::{Driver, Handler};
use self::log::{Agenda, Log, Moment};
use crate::effects::Request;
use crate::error::{RunError, Stopped};
use crate::finished::{Ending, Finished};
use crate::handle::{Answer, Event, Message, Watcher};
use crate::mailbox::{Empty, Receiver};
use crate::platform::{BoxFuture, Platform};
use crate::wake::Promise;

/// Turns in one poll, after which other tasks get theirs. It also bounds a batch of steps.
const TURNS: u32 = 128;

/// An answer that waits for the commit of the steps before it.
enum Reply<A: Automaton> {
    Step(Promise<Answer<A>>, Answer<A>),
    State(
        Promise<Result<Snapshot<A::State>, Stopped>>,
        Snapshot<A::State>,
    ),
}

/// How far the journal is behind the run.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Backlog {
    None,
    /// Outputs were handled or jobs ended. Losing that only makes for a repeat.
    Progress,
    /// There are records that nothing may act on until they are durable.
    Records,
}

#[derive(Clone, Copy)]
enum Phase {
    Running,
    /// The state is final. Timers are over, and effects are waited for.
    Finishing,
    /// As `Finishing`, but only until the given time.
    Stopping(Duration),
    /// The last commit is under way.
    Ended(Ending),
}

pub(crate) struct Engine<A: Automaton, O> {
    pub runner: Runner<A, O>,
    pub platform: Platform,
    agenda: Agenda<A>,
    handler: Handler<A>,
    requests: Vec<Request<A>>,
    watchers: Vec<Watcher<A::State>>,
    replies: Vec<Reply<A>>,
    log: Option<Box<dyn Log<A>>>,
    backlog: Backlog,
    commit: Option<BoxFuture<io::Result<()>>>,
    phase: Phase,
    grace: Duration,
    ends_at_final: bool,
    rejected: u64,
    /// Turns in a row that effects and timers have had.
    turns: u32,
    /// Last, so that whoever sees the queue close finds the journal released.
    receiver: Receiver<Message<A>>,
}

impl<A: Automaton<Event<'static>: Send + 'static>, O: Observer<A>> Engine<A, O> {
    pub fn new(driver: Driver<A, O>, mut platform: Platform) -> Self {
        let (runner, agenda) = match driver.start {
            None => step::begin(driver.automaton),
            Some(start) => {
                platform.catch_up(start.at);
                let runner = Runner::resume(driver.automaton, start.snapshot);
                (runner, start.agenda)
            }
        };
        let mut engine = Self {
            runner: runner.with_observer(driver.observer),
            platform,
            agenda,
            handler: driver.handler,
            requests: Vec::new(),
            watchers: Vec::new(),
            replies: Vec::new(),
            log: driver.log,
            backlog: Backlog::None,
            commit: None,
            phase: Phase::Running,
            grace: driver.grace,
            ends_at_final: driver.ends_at_final,
            rejected: 0,
            turns: 0,
            receiver: driver.receiver,
        };
        engine.arrive(None);
        engine
    }

    /// Runs until there is nothing to do. The host polls again when woken, or at `next_deadline`.
    pub fn poll(&mut self, context: &mut Context<'_>) -> Poll<Result<Ending, RunError>> {
        for _ in 0..TURNS {
            if !self.agenda.outputs.is_empty() || self.commit.is_some() || self.log.is_none() {
                ready!(self.settle(context))?;
            }
            if let Phase::Ended(ending) = self.phase {
                ready!(self.settle(context))?;
                return Poll::Ready(Ok(ending));
            }
            let Err(empty) = self.turn(context.waker()) else {
                continue;
            };
            if self.backlog == Backlog::Records || !self.replies.is_empty() {
                ready!(self.settle(context))?;
            } else if !self.wind_down(empty) && !self.save_progress() {
                return Poll::Pending;
            }
        }
        ready!(self.settle(context))?;
        self.save_progress();
        context.waker().wake_by_ref();
        Poll::Pending
    }

    /// Takes one input. Results of effects come before timers and timers before messages, but each
    /// kind now and then goes first, so that none can starve the others.
    #[inline]
    fn turn(&mut self, waker: &Waker) -> Result<(), Empty> {
        self.turns = self.turns.wrapping_add(1);
        let busy = match self.turns % 32 {
            0 => self.take_message(waker).is_ok(),
            16 => self.fire_timer(),
            _ => false,
        };
        if busy || self.poll_effect(waker) || self.fire_timer() {
            return Ok(());
        }
        // The order above is disturbed only by an unbroken run of effects and timers.
        self.turns = 0;
        self.take_message(waker)
    }

    #[inline]
    fn poll_effect(&mut self, waker: &Waker) -> bool {
        let Some(id) = self.agenda.jobs.next_woken(waker) else {
            return false;
        };
        if let Poll::Ready(result) = self.agenda.jobs.poll(id) {
            self.note_progress();
            if let Some(event) = result {
                self.feed(&event);
            }
        }
        true
    }

    #[inline]
    fn fire_timer(&mut self) -> bool {
        let Some(due) = self.next_timer().filter(|&due| due <= self.platform.now()) else {
            return false;
        };
        let event = if self.agenda.armed.next() == Some(due) {
            (self.agenda.armed).expire(self.runner.automaton(), self.runner.state())
        } else {
            self.agenda.jobs.expire()
        };
        self.note_progress();
        if let Some(event) = event {
            self.feed(&event);
        }
        true
    }

    #[inline]
    fn take_message(&mut self, waker: &Waker) -> Result<(), Empty> {
        match self.receiver.take(waker) {
            Ok(Message::Event(event, None)) => self.feed(&event),
            Ok(Message::Event(event, Some(promise))) => {
                let answer = self.step(&event);
                self.replies.push(Reply::Step(promise, answer));
            }
            Ok(Message::Watch(watcher)) => {
                self.watchers.push(*watcher);
                self.tell_watchers();
            }
            Err(empty) => {
                // A driver that is never idle must still stop.
                if empty == Empty::Stopped && !self.is_past_grace() {
                    self.begin_stop();
                } else if empty == Empty::Stopped {
                    self.end(Ending::Stopped);
                    return Ok(());
                }
                return Err(empty);
            }
        }
        Ok(())
    }

    /// Steps with an event whose sender wants no answer.
    #[inline]
    fn feed(&mut self, event: &Event<A>) {
        drop(self.step(event));
    }

    fn begin_stop(&mut self) {
        if matches!(self.phase, Phase::Running | Phase::Finishing) {
            self.phase = Phase::Stopping(self.platform.now().saturating_add(self.grace));
        }
    }

    fn is_past_grace(&self) -> bool {
        matches!(self.phase, Phase::Stopping(limit) if limit <= self.platform.now())
    }

    /// With nothing to do: ends the run if nothing is left to wait for, and says whether it did.
    fn wind_down(&mut self, empty: Empty) -> bool {
        let ending = match empty {
            Empty::Open => return false,
            Empty::Deserted if self.next_timer().is_some() || !self.agenda.jobs.is_empty() => {
                return false;
            }
            Empty::Deserted => Ending::Abandoned,
            Empty::Closed | Empty::Stopped if self.agenda.jobs.any_awaited() => return false,
            Empty::Closed | Empty::Stopped => Ending::Stopped,
        };
        self.end(ending);
        true
    }

    fn end(&mut self, mut ending: Ending) {
        self.receiver.mailbox().close(false);
        if self.ends_at_final && self.runner.is_final() {
            ending = Ending::Final;
            self.agenda.jobs.cancel_unawaited();
        }
        self.phase = Phase::Ended(ending);
        if self.log.is_some() {
            self.checkpoint();
            self.backlog = Backlog::Records;
        }
    }

    #[inline]
    fn note_progress(&mut self) {
        if self.log.is_some() {
            self.backlog = self.backlog.max(Backlog::Progress);
        }
    }

    /// Notes what has been done since the last step, so that a restart need not repeat it.
    /// Says whether there was anything.
    fn save_progress(&mut self) -> bool {
        let any = self.backlog == Backlog::Progress;
        if any {
            self.checkpoint();
            self.start_commit(false);
        }
        any
    }

    fn checkpoint(&mut self) {
        if let Some(log) = &mut self.log {
            let now = self.platform.now();
            log.record(None, Moment::of(&self.runner, &self.agenda, now));
        }
    }

    fn start_commit(&mut self, durable: bool) {
        self.backlog = Backlog::None;
        self.commit = self.log.as_mut().map(|log| {
            let write = log.take_write(durable);
            if self.platform.may_block() {
                Box::pin(std::future::ready(write()))
            } else {
                self.platform.offload(write)
            }
        });
    }

    /// Commits the steps that were taken, handles their outputs, and acknowledges them.
    #[inline]
    fn settle(&mut self, context: &mut Context<'_>) -> Poll<Result<(), RunError>> {
        if self.backlog == Backlog::Records {
            self.start_commit(true);
        }
        if let Some(commit) = &mut self.commit {
            ready!(commit.as_mut().poll(context)).map_err(RunError::Journal)?;
            self.commit = None;
        }
        if !self.agenda.outputs.is_empty() {
            self.handle_outputs();
            self.note_progress();
        }
        if !self.replies.is_empty() {
            for reply in self.replies.drain(..) {
                match reply {
                    Reply::Step(promise, answer) => promise.keep(answer),
                    Reply::State(promise, snapshot) => promise.keep(Ok(snapshot)),
                }
            }
        }
        Poll::Ready(Ok(()))
    }
}

impl<A: Automaton, O> Engine<A, O> {
    #[inline]
    fn next_timer(&self) -> Option<Duration> {
        if !matches!(self.phase, Phase::Running) {
            return None;
        }
        match (self.agenda.armed.next(), self.agenda.jobs.next_deadline()) {
            (Some(armed), Some(set)) => Some(armed.min(set)),
            (armed, set) => armed.or(set),
        }
    }

    /// When to poll again, even if nothing wakes the host. A commit wakes it, and holds up timers.
    pub fn next_deadline(&self) -> Option<Duration> {
        match self.phase {
            _ if self.commit.is_some() => None,
            Phase::Stopping(limit) => Some(limit),
            _ => self.next_timer(),
        }
    }

    pub fn finish(self, ending: Ending) -> Finished<A, O> {
        Finished {
            ending,
            unfinished: self.agenda.jobs.effects(),
            rejected: self.rejected,
            runner: self.runner,
        }
    }
}

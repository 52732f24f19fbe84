//! The driver for a main loop: no `std`, no allocator, and no clock but the caller's.

use core::fmt;
use core::time::Duration;

use fsm_core::{Automaton, Mark, Runner, Sink, Snapshot};

use crate::deadlines::{Deadline, Deadlines};

/// Drives an automaton from a loop that you write, as in firmware.
///
/// Each call takes the time, as a `Duration` since any fixed moment, and a handler for the outputs.
/// `TIMERS` is the room for the timers that the automaton arms, and again for those that its
/// outputs [set](Timers::set).
///
/// ```
/// use core::time::Duration;
/// use fsm_run::{Polled, Timers};
///
/// fsm_core::automaton! {
///     struct Stairs;
///     #[derive(Clone, Debug, PartialEq)]
///     states State { Dark, Lit }
///     events Event { Press, Timeout }
///     outputs Output { Lamp(bool) }
///     table {
///         _   + Press   => Lit;
///         Lit + Timeout => Dark;
///         entry Lit / Lamp(true);
///         entry Dark / Lamp(false);
///     }
/// }
///
/// let seconds = Duration::from_secs;
/// let mut pins = |Output::Lamp(on), timers: &mut Timers<Event, 1>| {
///     if on {
///         timers.set(0, seconds(60), Event::Timeout);
///     }
/// };
/// let mut stairs = Polled::new(Stairs, seconds(0), &mut pins)?;
/// stairs.step(&Event::Press, seconds(5), &mut pins)?;
/// assert_eq!(stairs.poll(seconds(6), &mut pins)?, Some(seconds(65))); // sleep until then
/// assert_eq!(stairs.poll(seconds(65), &mut pins)?, None);
/// assert_eq!(*stairs.state(), State::Dark);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Polled<A: Automaton, const TIMERS: usize> {
    runner: Runner<A>,
    armed: Deadlines<[Option<Deadline>; TIMERS]>,
    timers: Timers<A::Event<'static>, TIMERS>,
}

impl<A: Automaton, const TIMERS: usize> Polled<A, TIMERS> {
    /// Starts a run. The outputs of entering the initial state go to `handler`.
    ///
    /// # Errors
    ///
    /// If that state needs more timers than there is room for.
    pub fn new(
        automaton: A,
        now: Duration,
        handler: &mut impl FnMut(A::Output, &mut Timers<A::Event<'static>, TIMERS>),
    ) -> Result<Self, TooManyTimers> {
        let mut timers = Timers::new(now);
        let runner = Runner::new(automaton, &mut |output| handler(output, &mut timers));
        Self::with(runner, timers)
    }

    /// Goes on with a saved run. The timers that its state arms start from `now`.
    ///
    /// # Errors
    ///
    /// If that state needs more timers than there is room for.
    pub fn resume(
        automaton: A,
        snapshot: Snapshot<A::State>,
        now: Duration,
    ) -> Result<Self, TooManyTimers> {
        Self::with(Runner::resume(automaton, snapshot), Timers::new(now))
    }

    fn with(
        runner: Runner<A>,
        timers: Timers<A::Event<'static>, TIMERS>,
    ) -> Result<Self, TooManyTimers> {
        let mut polled = Self {
            runner,
            armed: Deadlines::new([None; TIMERS]),
            timers,
        };
        polled.update().map(|()| polled)
    }

    /// Applies one event. It fires no timer, so call [`poll`](Self::poll) first.
    ///
    /// # Errors
    ///
    /// If the event is rejected, or the step was taken but a timer found no room.
    pub fn step(
        &mut self,
        event: &A::Event<'_>,
        now: Duration,
        handler: &mut impl FnMut(A::Output, &mut Timers<A::Event<'static>, TIMERS>),
    ) -> Result<(), StepError<A::Rejection>> {
        self.timers.now = now;
        let mut sink = Handling {
            armed: &mut self.armed,
            timers: &mut self.timers,
            handler,
        };
        let stepped = self.runner.step(event, &mut sink);
        self.update().map_err(StepError::TooManyTimers)?;
        stepped.map_err(StepError::Rejected)
    }

    /// Fires the timers that are due, earliest first, and gives the time to call again.
    ///
    /// One call takes at most `2 * TIMERS` steps, so timers of no length cannot hold up your loop.
    /// An expiry that the automaton rejects is dropped.
    ///
    /// # Errors
    ///
    /// If a timer found no room.
    pub fn poll(
        &mut self,
        now: Duration,
        handler: &mut impl FnMut(A::Output, &mut Timers<A::Event<'static>, TIMERS>),
    ) -> Result<Option<Duration>, TooManyTimers> {
        for _ in 0..2 * TIMERS {
            let event = match self.next_deadline() {
                Some(due) if due > now => break,
                None => break,
                due if due == self.armed.next() => {
                    (self.armed).expire(self.runner.automaton(), self.runner.state())
                }
                _ => self.timers.expire(),
            };
            if let Some(event) = event
                && let Err(StepError::TooManyTimers(error)) = self.step(&event, now, handler)
            {
                return Err(error);
            }
        }
        Ok(self.next_deadline())
    }

    fn update(&mut self) -> Result<(), TooManyTimers> {
        let now = self.timers.now;
        let fits = (self.armed).update(self.runner.automaton(), self.runner.state(), || now);
        if core::mem::take(&mut self.timers.overflowed) || !fits {
            return Err(TooManyTimers { room: TIMERS });
        }
        Ok(())
    }

    /// When the next timer is due.
    pub fn next_deadline(&self) -> Option<Duration> {
        let set = self.timers.slots.iter().flatten().map(|timer| timer.due);
        set.chain(self.armed.next()).min()
    }

    /// The current state.
    pub fn state(&self) -> &A::State {
        self.runner.state()
    }

    /// The run, for its count of steps or a snapshot.
    pub fn runner(&self) -> &Runner<A> {
        &self.runner
    }
}

impl<A: Automaton<State: fmt::Debug>, const TIMERS: usize> fmt::Debug for Polled<A, TIMERS> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Polled")
            .field("state", self.state())
            .field("next_deadline", &self.next_deadline())
            .finish_non_exhaustive()
    }
}

struct Handling<'a, E, H, const N: usize> {
    armed: &'a mut Deadlines<[Option<Deadline>; N]>,
    timers: &'a mut Timers<E, N>,
    handler: &'a mut H,
}

impl<O, E, H: FnMut(O, &mut Timers<E, N>), const N: usize> Sink<O> for Handling<'_, E, H, N> {
    fn emit(&mut self, output: O) {
        (self.handler)(output, self.timers);
    }

    fn mark(&mut self, mark: Mark) {
        if let Mark::Entered(state) = mark {
            self.armed.entered(state);
        }
    }
}

/// The timers that the output handler of a [`Polled`] sets and cancels, each under a key of its choice.
#[derive(Debug)]
pub struct Timers<E, const N: usize> {
    slots: [Option<SetTimer<E>>; N],
    now: Duration,
    started: u64,
    overflowed: bool,
}

#[derive(Debug)]
struct SetTimer<E> {
    key: u32,
    due: Duration,
    order: u64,
    event: E,
}

impl<E, const N: usize> Timers<E, N> {
    fn new(now: Duration) -> Self {
        Self {
            slots: [const { None }; N],
            now,
            started: 0,
            overflowed: false,
        }
    }

    /// Has `event` fed to the automaton after `delay`, in place of any timer with this key.
    ///
    /// With no delay, this feeds back the result of an effect at the next poll.
    pub fn set(&mut self, key: u32, delay: Duration, event: E) {
        self.cancel(key);
        self.started += 1;
        let timer = SetTimer {
            key,
            due: self.now.saturating_add(delay),
            order: self.started,
            event,
        };
        match self.slots.iter_mut().find(|slot| slot.is_none()) {
            Some(slot) => *slot = Some(timer),
            None => self.overflowed = true,
        }
    }

    /// Cancels the timer with this key, if there is one.
    pub fn cancel(&mut self, key: u32) {
        for slot in &mut self.slots {
            slot.take_if(|timer| timer.key == key);
        }
    }

    /// The time of the step.
    pub fn now(&self) -> Duration {
        self.now
    }

    fn expire(&mut self) -> Option<E> {
        let first = (self.slots.iter_mut().filter(|slot| slot.is_some()))
            .min_by_key(|slot| slot.as_ref().map(|timer| (timer.due, timer.order)))?;
        first.take().map(|timer| timer.event)
    }
}

/// More timers run at once than a [`Polled`] has room for, so one of them was not started.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TooManyTimers {
    room: usize,
}

impl fmt::Display for TooManyTimers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a timer was not started: `TIMERS` is {}", self.room)
    }
}

impl core::error::Error for TooManyTimers {}

/// What went wrong in [`Polled::step`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum StepError<R> {
    /// The automaton rejected the event. The run can go on.
    Rejected(R),
    /// The step was taken, but one of its timers is not running.
    TooManyTimers(TooManyTimers),
}

impl<R: fmt::Display> fmt::Display for StepError<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Rejected(rejection) => write!(f, "the event was rejected: {rejection}"),
            Self::TooManyTimers(error) => error.fmt(f),
        }
    }
}

impl<R: fmt::Debug + fmt::Display> core::error::Error for StepError<R> {}

//! Gives deadlines to the timers that an automaton arms. Every form of the driver uses this.
//!
//! A timer starts when a state first lists it, starts again when its state is entered again, and
//! ends when a state no longer lists it.

use core::time::Duration;

use fsm_core::{Automaton, Timer};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Deadline {
    id: usize,
    state: usize,
    due: Duration,
    /// Timers that are due together fire in the order of their start.
    order: u64,
    /// True but during `update`, which clears it for each timer that is still armed.
    stale: bool,
    expired: bool,
}

/// Room for deadlines: an array in firmware, and a vector elsewhere.
pub(crate) trait Slots: AsRef<[Option<Deadline>]> + AsMut<[Option<Deadline>]> {
    fn grow(&mut self) {}
}

impl<const N: usize> Slots for [Option<Deadline>; N] {}

#[cfg(feature = "std")]
impl Slots for Vec<Option<Deadline>> {
    fn grow(&mut self) {
        self.push(None);
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Deadlines<S> {
    slots: S,
    started: u64,
}

impl<S: Slots> Deadlines<S> {
    pub const fn new(slots: S) -> Self {
        Self { slots, started: 0 }
    }

    fn running(&self) -> impl Iterator<Item = &Deadline> {
        self.slots.as_ref().iter().flatten()
    }

    fn find(&mut self, id: usize) -> Option<&mut Deadline> {
        (self.slots.as_mut().iter_mut().flatten()).find(|deadline| deadline.id == id)
    }

    #[cfg(feature = "journal")]
    pub fn due(&self, id: usize) -> Option<Duration> {
        let deadline = self.running().find(|deadline| deadline.id == id)?;
        Some(deadline.due)
    }

    #[inline]
    pub fn next(&self) -> Option<Duration> {
        self.running().map(|deadline| deadline.due).min()
    }

    /// Forgets the timers of a state that was entered, so that `update` starts them afresh.
    #[inline]
    pub fn entered(&mut self, state: usize) {
        for slot in self.slots.as_mut() {
            slot.take_if(|deadline| deadline.state == state);
        }
    }

    /// Whether there was room.
    pub fn start<E>(&mut self, timer: &Timer<E>, due: Duration) -> bool {
        if self.slots.as_ref().iter().all(Option::is_some) {
            self.slots.grow();
        }
        self.started += 1;
        let deadline = Deadline {
            id: timer.id(),
            state: timer.state(),
            due,
            order: self.started,
            stale: true,
            expired: false,
        };
        let vacant = self.slots.as_mut().iter_mut().find(|slot| slot.is_none());
        vacant.map(|slot| *slot = Some(deadline)).is_some()
    }

    /// Brings the deadlines into line with `state`, and says whether all of them found room.
    #[inline]
    pub fn update<A: Automaton>(
        &mut self,
        automaton: &A,
        state: &A::State,
        mut now: impl FnMut() -> Duration,
    ) -> bool {
        // Ended timers go first, as the new ones may need their room.
        if self.running().next().is_some() {
            automaton.armed_timers(state, &mut |timer: Timer<A::Event<'static>>| {
                if let Some(deadline) = self.find(timer.id()) {
                    deadline.stale = false;
                }
            });
            for slot in self.slots.as_mut() {
                slot.take_if(|deadline| core::mem::replace(&mut deadline.stale, true));
            }
        }
        let mut fits = true;
        automaton.armed_timers(state, &mut |timer: Timer<A::Event<'static>>| {
            let period = timer.duration();
            match self.find(timer.id()) {
                None => fits &= self.start(&timer, now().saturating_add(period)),
                Some(deadline) if deadline.expired => deadline.repeat(period, now()),
                Some(_) => {}
            }
        });
        fits
    }

    /// The event of the timer that is due first. Step with it, and then call `update`.
    pub fn expire<A: Automaton>(
        &mut self,
        automaton: &A,
        state: &A::State,
    ) -> Option<A::Event<'static>> {
        let first = (self.slots.as_mut().iter_mut().flatten())
            .min_by_key(|deadline| (deadline.due, deadline.order))?;
        first.expired = true;
        let mut event = None;
        automaton.armed_timers(state, &mut |timer: Timer<A::Event<'static>>| {
            if timer.id() == first.id {
                event = Some(timer.into_event());
            }
        });
        event
    }
}

impl Deadline {
    /// A repeating timer keeps its beat, but does not make up for whole periods that were missed.
    fn repeat(&mut self, period: Duration, now: Duration) {
        let on_beat = self.due.saturating_add(period);
        self.expired = false;
        self.due = if on_beat > now {
            on_beat
        } else {
            now.saturating_add(period)
        };
    }
}

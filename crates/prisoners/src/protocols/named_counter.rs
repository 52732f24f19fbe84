//! Protocols whose leader is named at the meeting, so that nobody counts days.

use fsm_core::{Automaton, automaton};

use crate::protocols::headcount;
use crate::protocols::{Action, Error, Event, Lamp, LampAtStart, Prisoner, Protocol};

automaton! {
    /// Prisoner 1 switches the lamp off and counts; the others switch it on a fixed number of times.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct NamedCounter { prisoners: u32, signals_each: u8, awaited: u32, assumes: LampAtStart }

    /// A prisoner of [`NamedCounter`].
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    #[cfg_attr(feature = "check", derive(fsm_check::Pack))]
    #[non_exhaustive]
    pub states NamedState {
        /// Any prisoner but the first.
        Follower {
            /// How often he must still switch the lamp on.
            signals: u8,
        },
        /// Prisoner 1.
        #[unreached]
        Leader {
            /// How often he has switched the lamp off.
            count: u32,
        },
    }

    type Event = Event<()>;
    type Output = Action;

    table {
        start => Follower { signals: self.signals_each };

        #[label(event = "visit", guard = "lamp off, a signal left", action = "switch on; signals − 1")]
        Follower { signals } + Event::Visit { lamp: Lamp::Off, .. } [signals > 0]
            / Action::SwitchOn => Follower { signals: signals - 1 };

        #[label(event = "visit", guard = "lamp on", action = "switch off; count + 1; declare at the last")]
        Leader { count } + Event::Visit { lamp: Lamp::On, .. }
            / Action::SwitchOff, Action::Declare if count + 1 >= self.awaited
            => Leader { count: count + 1 };

        #[label(event = "visit", guard = "he is alone", action = "declare")]
        Leader + Event::Visit { .. } [self.awaited == 0] / Action::Declare => stay;

        #[label(event = "otherwise")]
        _ + _ => ignore;
    }
}

impl NamedCounter {
    /// Each follower signals once. The lamp must start off, or the leader counts one too many.
    ///
    /// # Errors
    ///
    /// If there are no prisoners, or more than [`MAX_PRISONERS`](crate::MAX_PRISONERS).
    pub fn single(prisoners: usize) -> Result<Self, Error> {
        let prisoners = headcount(prisoners)?;
        Ok(Self {
            prisoners,
            signals_each: 1,
            awaited: prisoners - 1,
            assumes: LampAtStart::Off,
        })
    }

    /// Each follower signals twice and the leader counts to 2(n − 1), so one false signal from a
    /// lamp that starts on does no harm.
    ///
    /// # Errors
    ///
    /// As [`single`](Self::single).
    pub fn double(prisoners: usize) -> Result<Self, Error> {
        let single = Self::single(prisoners)?;
        Ok(Self {
            signals_each: 2,
            awaited: 2 * single.awaited,
            assumes: LampAtStart::Unknown,
            ..single
        })
    }

    /// Wrong on purpose: as [`single`](Self::single), but the leader waits for one signal too
    /// many. It is safe, and with the lamp off it never ends.
    ///
    /// # Errors
    ///
    /// As [`single`](Self::single).
    pub fn overcount(prisoners: usize) -> Result<Self, Error> {
        let single = Self::single(prisoners)?;
        Ok(Self {
            awaited: single.awaited + 1,
            ..single
        })
    }
}

impl Protocol for NamedCounter {
    type Date = ();

    fn prisoners(&self) -> usize {
        self.prisoners as usize
    }

    fn tomorrow(&self, (): ()) {}

    fn assumes(&self) -> LampAtStart {
        self.assumes
    }

    fn role(&self, prisoner: Prisoner) -> NamedState {
        match prisoner.number() {
            1 => NamedState::Leader { count: 0 },
            _ => self.initial(&mut ()),
        }
    }

    fn leads(&self, state: &NamedState) -> bool {
        matches!(state, NamedState::Leader { .. })
    }

    fn describe(&self, state: &NamedState) -> String {
        match state {
            NamedState::Leader { count } => {
                format!("the leader, at signal {count} of {}", self.awaited)
            }
            NamedState::Follower { signals: 0 } => "done signalling".into(),
            NamedState::Follower { signals: 1 } => "to signal once".into(),
            NamedState::Follower { signals } => format!("to signal {signals} times"),
        }
    }
}

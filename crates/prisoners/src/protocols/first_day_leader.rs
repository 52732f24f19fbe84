//! The protocol of the article by M. Mazin and A. Shalyto.

use fsm_core::automaton;

use crate::protocols::headcount;
use crate::protocols::{Action, Error, Event, Lamp, LampAtStart, Protocol, Verdict};

automaton! {
    /// The article's protocol: the visitor of day 1 leads, and each of the others signals once.
    ///
    /// It needs no knowledge of the lamp, and of the date only whether it is day 1.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct FirstDayLeader { prisoners: u32 }

    /// The five states of [`FirstDayLeader`].
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    #[cfg_attr(feature = "check", derive(fsm_check::Pack))]
    pub states FirstDayState {
        /// He has not signalled.
        NeverSwitchedOn,
        /// He came on day 1.
        Leader {
            /// How many he knows to have visited, himself included.
            count: u32,
        },
        /// He has signalled.
        SwitchedOnOnce,
        /// The declaration was true.
        final Released,
        /// The declaration was false. No warden can bring this about.
        final Executed,
    }

    type Event = Event<Day>;
    type Output = Action;

    table {
        #[label(event = "visit", guard = "day 1", action = "switch off, if on; count = 1; declare, if he is alone")]
        NeverSwitchedOn + Event::Visit { date: Day::First, lamp }
            / Action::SwitchOff if lamp == Lamp::On, Action::Declare if self.prisoners == 1
            => Leader { count: 1 };

        #[label(event = "visit", guard = "lamp off", action = "switch on")]
        NeverSwitchedOn + Event::Visit { lamp: Lamp::Off, .. } / Action::SwitchOn => SwitchedOnOnce;

        #[label(event = "visit", guard = "lamp on", action = "switch off; count + 1; declare at n")]
        Leader { count } + Event::Visit { lamp: Lamp::On, .. }
            / Action::SwitchOff, Action::Declare if count + 1 == self.prisoners
            => Leader { count: count + 1 };

        #[label(event = "visit", guard = "otherwise")]
        _ + Event::Visit { .. } => ignore;

        #[label(event = "verdict", guard = "true")]
        _ + Event::Verdict(Verdict::Released) => Released;

        #[label(event = "verdict", guard = "false")]
        _ + Event::Verdict(Verdict::Executed) => Executed;
    }
}

/// A calendar that tells only day 1 from the rest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "check", derive(fsm_check::Pack))]
pub enum Day {
    /// Day 1.
    #[default]
    First,
    /// Any other day.
    Later,
}

impl FirstDayLeader {
    /// The protocol for this many prisoners.
    ///
    /// # Errors
    ///
    /// If there are none, or more than [`MAX_PRISONERS`](crate::MAX_PRISONERS).
    pub fn new(prisoners: usize) -> Result<Self, Error> {
        Ok(Self {
            prisoners: headcount(prisoners)?,
        })
    }
}

impl Protocol for FirstDayLeader {
    type Date = Day;

    fn prisoners(&self) -> usize {
        self.prisoners as usize
    }

    #[inline]
    fn tomorrow(&self, _: Day) -> Day {
        Day::Later
    }

    fn assumes(&self) -> LampAtStart {
        LampAtStart::Unknown
    }

    fn leads(&self, state: &FirstDayState) -> bool {
        matches!(state, FirstDayState::Leader { .. })
    }

    fn describe(&self, state: &FirstDayState) -> String {
        match state {
            FirstDayState::NeverSwitchedOn => "yet to signal".into(),
            FirstDayState::Leader { count } => format!("the leader, with {count} counted"),
            FirstDayState::SwitchedOnOnce => "done signalling".into(),
            FirstDayState::Released => "released".into(),
            FirstDayState::Executed => "executed".into(),
        }
    }
}

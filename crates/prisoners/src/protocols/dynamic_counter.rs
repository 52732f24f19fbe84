//! A leader who is chosen by the first n days, and starts with some prisoners counted.

use fsm_core::automaton;

use crate::protocols::headcount;
use crate::protocols::{Action, Error, Event, Lamp, LampAtStart, Protocol};

automaton! {
    /// In days 1 to n, the first prisoner to come twice becomes the leader.
    ///
    /// If that is on day k, he knows that k − 1 have visited. He switches the lamp on, which tells
    /// later visitors that they are not among those. The visitor of day n switches it off, or declares
    /// if nobody has come twice. Then each prisoner who is not counted signals once.
    ///
    /// The date is the number of days that have passed, and stops at n.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct DynamicCounter { prisoners: u32 }

    /// A prisoner of [`DynamicCounter`].
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    #[cfg_attr(feature = "check", derive(fsm_check::Pack))]
    #[non_exhaustive]
    pub states DynamicState {
        /// He must still signal.
        Uncounted,
        /// He came before the leader was chosen, or has signalled.
        Counted,
        /// He was the first to come twice.
        Leader {
            /// How many he knows to have visited, himself included.
            count: u32,
        },
    }

    type Event = Event<u32>;
    type Output = Action;

    table {
        #[label(event = "visit", guard = "days 1 to n, lamp off", action = "declare, on day n")]
        Uncounted + Event::Visit { date, lamp: Lamp::Off } [date < self.prisoners]
            / Action::Declare if self.is_last_choice(date) => Counted;

        #[label(event = "visit", guard = "day k ≤ n, lamp off", action = "count = k − 1; switch on, if k < n")]
        Counted + Event::Visit { date, lamp: Lamp::Off } [date < self.prisoners]
            / Action::SwitchOn if !self.is_last_choice(date) => Leader { count: date };

        #[label(event = "visit", guard = "day n, lamp on", action = "switch off")]
        _ + Event::Visit { date, lamp: Lamp::On } [self.is_last_choice(date)] / Action::SwitchOff => stay;

        #[label(event = "visit", guard = "after day n, lamp off", action = "switch on")]
        Uncounted + Event::Visit { lamp: Lamp::Off, .. } / Action::SwitchOn => Counted;

        #[label(event = "visit", guard = "after day n, lamp on", action = "switch off; count + 1; declare at n")]
        Leader { count } + Event::Visit { date, lamp: Lamp::On } [date >= self.prisoners]
            / Action::SwitchOff, Action::Declare if count + 1 == self.prisoners
            => Leader { count: count + 1 };

        #[label(event = "otherwise")]
        _ + _ => ignore;
    }
}

impl DynamicCounter {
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

    fn is_last_choice(&self, passed: u32) -> bool {
        passed == self.prisoners - 1
    }
}

impl Protocol for DynamicCounter {
    type Date = u32;

    fn prisoners(&self) -> usize {
        self.prisoners as usize
    }

    #[inline]
    fn tomorrow(&self, passed: u32) -> u32 {
        passed.saturating_add(1).min(self.prisoners)
    }

    fn assumes(&self) -> LampAtStart {
        LampAtStart::Off
    }

    fn leads(&self, state: &DynamicState) -> bool {
        matches!(state, DynamicState::Leader { .. })
    }

    fn describe(&self, state: &DynamicState) -> String {
        match state {
            DynamicState::Uncounted => "yet to signal".into(),
            DynamicState::Counted => "done signalling".into(),
            DynamicState::Leader { count } => format!("the leader, with {count} counted"),
        }
    }
}

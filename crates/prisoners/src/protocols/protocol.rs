//! What a prisoner can see and do.

use std::fmt::{self, Debug};

use fsm_core::Automaton;

/// The automaton that every prisoner runs, and what the prisoners agreed on beforehand.
///
/// A step sees the prisoner's own state and an [`Event`], which holds the lamp and the
/// [`Date`](Self::Date). Nothing tells it who he is, who else has visited, or how many days have
/// really passed. A prisoner cannot refuse a visit: if the automaton rejects one, he has touched
/// nothing.
///
/// Declare the automaton with `fsm_core::automaton!`, or implement [`Automaton`] by hand. In this
/// one, prisoner 1 counts a signal from each of the others:
///
/// ```
/// use prisoners::{Action, Event, Lamp, LampAtStart, Prison, Prisoner, Protocol};
///
/// fsm_core::automaton! {
///     struct Counting { n: usize }
///
///     #[derive(Clone, Debug, PartialEq)]
///     states State { Fresh, Done, #[unreached] Counter { seen: usize } }
///
///     type Event = Event<()>;
///     type Output = Action;
///
///     table {
///         Fresh + Event::Visit { lamp: Lamp::Off, .. } / Action::SwitchOn => Done;
///         Counter { seen } + Event::Visit { lamp: Lamp::On, .. }
///             / Action::SwitchOff, Action::Declare if seen + 1 == self.n
///             => Counter { seen: seen + 1 };
///     }
/// }
///
/// impl Protocol for Counting {
///     type Date = ();
///
///     fn prisoners(&self) -> usize { self.n }
///     fn tomorrow(&self, (): ()) {}
///     fn assumes(&self) -> LampAtStart { LampAtStart::Off }
///     fn role(&self, prisoner: Prisoner) -> State {
///         if prisoner.number() == 1 { State::Counter { seen: 1 } } else { State::Fresh }
///     }
/// }
///
/// let runs = Prison::new(Counting { n: 10 }).simulation().repeat(1000)?;
/// assert_eq!((runs.runs(), runs.executed()), (1000, 0));
/// # Ok::<(), prisoners::Error>(())
/// ```
///
/// For proofs and exact figures, turn on the feature `check`, depend on `fsm-check`, and derive
/// `fsm_check::Pack` for the state and the date. The example `own_protocol` goes all the way.
pub trait Protocol:
    for<'e> Automaton<
        State: Debug + PartialEq,
        Event<'e> = Event<<Self as Protocol>::Date>,
        Output = Action,
    > + Sync
{
    /// The finite part of the date that the protocol needs; `()` if it counts no days.
    /// The default value is day 1.
    type Date: Copy + Debug + Default + PartialEq;

    /// How many prisoners the protocol is set up for: from 1 to
    /// [`MAX_PRISONERS`](crate::MAX_PRISONERS), or a simulation is refused.
    fn prisoners(&self) -> usize;

    /// The date of the day after `today`.
    fn tomorrow(&self, today: Self::Date) -> Self::Date;

    /// What the protocol assumes of the lamp on day 1.
    fn assumes(&self) -> LampAtStart;

    /// The state in which `prisoner` leaves the meeting. Override this to hand out roles.
    #[allow(unused_variables)]
    fn role(&self, prisoner: Prisoner) -> Self::State {
        self.initial(&mut ())
    }

    /// Under which wardens the protocol claims to end. By default, under every fair one.
    ///
    /// If a visit is of use only on certain dates, a fair warden can keep to the others. Such a
    /// protocol can promise no more than [`Promise::RandomWarden`].
    fn promises(&self) -> Promise {
        Promise::FairWarden
    }

    /// Whether a prisoner in `state` leads the count. By default only he who declares does.
    #[allow(unused_variables)]
    fn leads(&self, state: &Self::State) -> bool {
        false
    }

    /// Words a state for a journal, to follow "I am". By default, as `Debug` prints it.
    fn describe(&self, state: &Self::State) -> String {
        format!("{state:?}")
    }
}

/// What happens to a prisoner.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Event<D> {
    /// He spends a day in the room.
    Visit {
        /// The day, as far as the protocol's calendar tells it.
        date: D,
        /// The lamp as he finds it.
        lamp: Lamp,
    },
    /// Somebody has declared, and the warden has judged.
    Verdict(Verdict),
}

/// What a prisoner can do in the room.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Action {
    /// Leave the lamp on, however he found it.
    SwitchOn,
    /// Leave the lamp off, however he found it.
    SwitchOff,
    /// Tell the warden that all have been in the room.
    Declare,
}

/// The one bit that the prisoners share.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "check", derive(fsm_check::Pack))]
pub enum Lamp {
    /// The room is dark.
    Off,
    /// The room is lit.
    On,
}

impl fmt::Display for Lamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Off => "off",
            Self::On => "on",
        })
    }
}

/// What is known of the lamp on day 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LampAtStart {
    /// It is off.
    Off,
    /// It is on.
    On,
    /// It may be either. A proof covers both; a run or a figure takes each with equal chance.
    Unknown,
}

impl LampAtStart {
    /// The states that the lamp may be in.
    pub fn cases(self) -> &'static [Lamp] {
        match self {
            Self::Off => &[Lamp::Off],
            Self::On => &[Lamp::On],
            Self::Unknown => &[Lamp::Off, Lamp::On],
        }
    }
}

impl fmt::Display for LampAtStart {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.cases() {
            [known] => fmt::Display::fmt(known, f),
            _ => f.pad("unknown"),
        }
    }
}

/// The warden's answer to a declaration. Whether a run came to one is its [`Outcome`](crate::Outcome).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "check", derive(fsm_check::Pack))]
pub enum Verdict {
    /// It was true: all have been in the room.
    Released,
    /// It was false.
    Executed,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Released => "released",
            Self::Executed => "executed",
        })
    }
}

/// Under which wardens a protocol claims to end. Every protocol claims to be safe under all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[doc(alias = "liveness", alias = "guarantee")]
#[non_exhaustive]
pub enum Promise {
    /// Under every warden who brings each prisoner back again and again.
    FairWarden,
    /// With probability 1, under a warden who picks at random.
    RandomWarden,
}

/// One of the prisoners. `Display` and `Debug` show his number, which counts from 1.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Prisoner(usize);

impl Prisoner {
    /// The prisoner at `index`, which counts from 0.
    pub const fn from_index(index: usize) -> Self {
        Self(index)
    }

    /// His place, counted from 0.
    pub const fn index(self) -> usize {
        self.0
    }

    /// His number, counted from 1.
    pub const fn number(self) -> usize {
        self.0.saturating_add(1)
    }
}

impl fmt::Display for Prisoner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.number(), f)
    }
}

/// A trace of the checker shows events this way, and must count as schedules and journals do.
impl Debug for Prisoner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "prisoner {}", self.number())
    }
}

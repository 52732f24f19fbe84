//! The known protocols by name, and a prison whose protocol is chosen at run time.

use std::fmt;
use std::str::FromStr;

use fsm_core::Describe;
use fsm_core::graph::Graph;

use super::{
    DynamicCounter, Error, FirstDayLeader, LampAtStart, NamedCounter, Prison, Promise, Protocol,
    Staged,
};

/// A protocol of the catalogue. It displays as `first-day-leader`, and parses so in any letter case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[doc(alias = "catalogue", alias = "catalog")]
#[non_exhaustive]
pub enum ProtocolName {
    /// [`FirstDayLeader`].
    FirstDayLeader,
    /// [`NamedCounter::single`].
    SingleCounter,
    /// [`NamedCounter::double`].
    DoubleCount,
    /// [`DynamicCounter`].
    DynamicCounter,
    /// [`Staged::binary_tokens`].
    BinaryTokens,
    /// [`Staged::two_stage`].
    TwoStage,
    /// [`Staged::fastest`].
    Fastest,
    /// [`NamedCounter::overcount`].
    Overcount,
}

/// Each protocol with its name and its summary, in the order of the variants.
#[rustfmt::skip]
const CATALOGUE: [(ProtocolName, &str, &str); 8] = [
    (ProtocolName::FirstDayLeader, "first-day-leader", "The article's: the visitor of day 1 counts the others"),
    (ProtocolName::SingleCounter, "single-counter", "Prisoner 1 counts the others; needs the lamp off"),
    (ProtocolName::DoubleCount, "double-count", "Prisoner 1 counts two signals from each of the others"),
    (ProtocolName::DynamicCounter, "dynamic-counter", "The first to come twice counts the others; needs the lamp off"),
    (ProtocolName::BinaryTokens, "binary-tokens", "Staged: bundles merge in pairs"),
    (ProtocolName::TwoStage, "two-stage", "Staged: assistants collect quotas, then report to a head"),
    (ProtocolName::Fastest, "fastest", "Staged: snowball rounds, pairs and an elected head"),
    (ProtocolName::Overcount, "overcount", "Wrong on purpose: the leader waits for one signal too many"),
];

impl ProtocolName {
    /// The protocols that keep their promise, from the slowest for 100 prisoners to the quickest.
    pub const SOUND: &[Self] = &[
        Self::DoubleCount,
        Self::FirstDayLeader,
        Self::SingleCounter,
        Self::DynamicCounter,
        Self::BinaryTokens,
        Self::TwoStage,
        Self::Fastest,
    ];

    /// Every protocol.
    pub fn all() -> impl Iterator<Item = Self> {
        CATALOGUE.iter().map(|entry| entry.0)
    }

    /// The name as text.
    pub fn as_str(self) -> &'static str {
        CATALOGUE[self as usize].1
    }

    /// The protocol's idea, in one line.
    pub fn summary(self) -> &'static str {
        CATALOGUE[self as usize].2
    }
}

impl fmt::Display for ProtocolName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl FromStr for ProtocolName {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Self::all()
            .find(|known| known.as_str().eq_ignore_ascii_case(name))
            .ok_or_else(|| Error::UnknownProtocol { name: name.into() })
    }
}

/// A [`Prison`] whose protocol is chosen at run time: by its name, or as a [`Staged`] plan.
///
/// Each call is handed on to the prison of the protocol's own type. So it is that automaton which
/// is run and proved, at the same speed and with the same results.
///
/// ```
/// let prison = prisoners::AnyPrison::new("two-stage".parse()?, 9)?;
/// assert_eq!(prison.simulation().repeat(100)?.executed(), 0);
/// # Ok::<(), prisoners::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct AnyPrison(pub(crate) Typed);

#[derive(Clone, Debug)]
pub(crate) enum Typed {
    FirstDay(Prison<FirstDayLeader>),
    Named(Prison<NamedCounter>),
    Dynamic(Prison<DynamicCounter>),
    Staged(Prison<Staged>),
}

/// Evaluates `$body` with `$inner` bound to what a [`Typed`] holds, or an enum of the same variants.
macro_rules! with_type {
    ($enum:ident: $value:expr, |$inner:ident| $body:expr) => {
        match $value {
            $enum::FirstDay($inner) => $body,
            $enum::Named($inner) => $body,
            $enum::Dynamic($inner) => $body,
            $enum::Staged($inner) => $body,
        }
    };
}
pub(crate) use with_type;

impl AnyPrison {
    /// A prison of `n` prisoners, whose lamp starts as the protocol assumes.
    ///
    /// # Errors
    ///
    /// If there are no prisoners, or more than [`MAX_PRISONERS`](crate::MAX_PRISONERS).
    pub fn new(name: ProtocolName, n: usize) -> Result<Self, Error> {
        use ProtocolName as Name;
        Ok(Self(match name {
            Name::FirstDayLeader => Typed::FirstDay(Prison::new(FirstDayLeader::new(n)?)),
            Name::SingleCounter => Typed::Named(Prison::new(NamedCounter::single(n)?)),
            Name::DoubleCount => Typed::Named(Prison::new(NamedCounter::double(n)?)),
            Name::Overcount => Typed::Named(Prison::new(NamedCounter::overcount(n)?)),
            Name::DynamicCounter => Typed::Dynamic(Prison::new(DynamicCounter::new(n)?)),
            Name::BinaryTokens => Typed::Staged(Prison::new(Staged::binary_tokens(n)?)),
            Name::TwoStage => Typed::Staged(Prison::new(Staged::two_stage(n)?)),
            Name::Fastest => Typed::Staged(Prison::new(Staged::fastest(n)?)),
        }))
    }

    /// Sets how the lamp starts, whatever the protocol assumes.
    #[must_use]
    pub fn with_lamp(mut self, lamp: LampAtStart) -> Self {
        with_type!(Typed: &mut self.0, |prison| prison.lamp = lamp);
        self
    }

    /// How the lamp starts.
    pub fn lamp(&self) -> LampAtStart {
        with_type!(Typed: &self.0, |prison| prison.lamp())
    }

    /// How many prisoners there are.
    pub fn prisoners(&self) -> usize {
        with_type!(Typed: &self.0, |prison| prison.protocol().prisoners())
    }

    /// What the protocol assumes of the lamp on day 1.
    pub fn assumes(&self) -> LampAtStart {
        with_type!(Typed: &self.0, |prison| prison.protocol().assumes())
    }

    /// Under which wardens the protocol claims to end.
    pub fn promises(&self) -> Promise {
        with_type!(Typed: &self.0, |prison| prison.protocol().promises())
    }

    /// A prisoner's transition graph. A [staged](Self::staged) protocol has a plan in its place.
    pub fn graph(&self) -> Option<Graph> {
        match self.0 {
            Typed::FirstDay(_) => Some(FirstDayLeader::GRAPH),
            Typed::Named(_) => Some(NamedCounter::GRAPH),
            Typed::Dynamic(_) => Some(DynamicCounter::GRAPH),
            Typed::Staged(_) => None,
        }
    }

    /// The protocol, if it is staged.
    pub fn staged(&self) -> Option<&Staged> {
        match &self.0 {
            Typed::Staged(prison) => Some(prison.protocol()),
            _ => None,
        }
    }
}

impl From<Staged> for AnyPrison {
    fn from(protocol: Staged) -> Self {
        Self(Typed::Staged(Prison::new(protocol)))
    }
}

//! The kinds of parts.

use std::fmt;

use super::Value;

/// What a part is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PartKind {
    /// An ideal source of DC or of a square wave.
    Supply,
    /// A relay that picks up on current either way round.
    Relay,
    /// A relay that current one way turns on and the other way turns off, and that stays put without.
    Polar,
    /// A button, worked by hand.
    Button,
    /// A switch, worked by hand.
    Switch,
    /// A motor that turns a disc. It is on while its brush is in a sector, whether or not it turns.
    Motor,
    /// A lamp.
    Lamp,
    /// A coil that adds one each time that it picks up.
    Counter,
    /// A resistor.
    Resistor,
    /// A capacitor.
    Capacitor,
    /// An ideal diode.
    Diode,
    /// A timer that picks up once it has had current for its delay.
    OnDelay,
    /// A timer that drops once it has been without current for its delay.
    OffDelay,
    /// A relay that either of two coils picks up or holds.
    TwoCoil,
    /// A relay that one coil sets and another resets, and that stays put with neither or both.
    Latch,
    /// The second coil of a two-coil or latching relay `K`, called `K.2` or `K.reset`.
    Winding,
    /// A switch of several [positions](Self::Position), turned by hand.
    Selector,
    /// A magnet that moves a wiper to its next [position](Self::Position) with each pulse.
    Stepper,
    /// One position of a selector or a stepper, such as `MODE.auto`. It is on while the switch stands there.
    Position,
    /// A fuse. It is on once it has blown.
    Fuse,
}

impl PartKind {
    /// Those that have a line in a netlist.
    pub(crate) const ALL: [Self; 18] = [
        Self::Supply,
        Self::Relay,
        Self::Polar,
        Self::Button,
        Self::Switch,
        Self::Motor,
        Self::Lamp,
        Self::Counter,
        Self::Resistor,
        Self::Capacitor,
        Self::Diode,
        Self::OnDelay,
        Self::OffDelay,
        Self::TwoCoil,
        Self::Latch,
        Self::Selector,
        Self::Stepper,
        Self::Fuse,
    ];

    /// Whether the part is pressed and released by hand.
    pub fn is_manual(self) -> bool {
        matches!(self, Self::Button | Self::Switch)
    }

    /// Whether the part is on or off, or has a count. Of a selector, the positions are.
    pub fn has_value(self) -> bool {
        !matches!(
            self,
            Self::Supply
                | Self::Resistor
                | Self::Capacitor
                | Self::Diode
                | Self::Winding
                | Self::Selector
        )
    }

    /// Whether the part is a relay of any kind, a timer included: a coil that is there to work contacts.
    pub fn is_relay(self) -> bool {
        matches!(
            self,
            Self::Relay
                | Self::Polar
                | Self::OnDelay
                | Self::OffDelay
                | Self::TwoCoil
                | Self::Latch
        )
    }

    #[inline]
    pub(crate) fn has_two_coils(self) -> bool {
        matches!(self, Self::TwoCoil | Self::Latch)
    }

    pub(crate) fn is_in_format_1(self) -> bool {
        self as u8 <= Self::Diode as u8
    }

    /// What such a part shows before its first change.
    pub(crate) fn first_value(self) -> Value {
        match self {
            Self::Counter => Value::Count(0),
            _ => Value::Off,
        }
    }

    pub(crate) fn takes_contacts(self) -> bool {
        self.has_value() && !matches!(self, Self::Lamp | Self::Counter)
    }

    pub(crate) fn keyword(self) -> &'static str {
        match self {
            Self::Supply => "supply",
            Self::Relay => "relay",
            Self::Polar => "polar",
            Self::Button => "button",
            Self::Switch => "switch",
            Self::Motor => "motor",
            Self::Lamp => "lamp",
            Self::Counter => "counter",
            Self::Resistor => "resistor",
            Self::Capacitor => "capacitor",
            Self::Diode => "diode",
            Self::OnDelay => "ondelay",
            Self::OffDelay => "offdelay",
            Self::TwoCoil => "twocoil",
            Self::Latch => "latch",
            Self::Winding => "coil",
            Self::Selector => "selector",
            Self::Stepper => "stepper",
            Self::Position => "position",
            Self::Fuse => "fuse",
        }
    }
}

impl fmt::Display for PartKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Polar => "polar relay",
            Self::OnDelay | Self::OffDelay => "timer",
            Self::TwoCoil => "two-coil relay",
            Self::Latch => "latching relay",
            Self::Winding => "second coil",
            _ => self.keyword(),
        })
    }
}

//! The human's moves, and the phases of a fair round, by which each press is fair or a foul.

use std::time::Duration;

use fsm_core::support::and_list;

use crate::bluff::Button;

pub(super) const BUTTONS: [Button; 4] = [
    Button::Choose,
    Button::Believe,
    Button::Shutter,
    Button::Reset,
];

/// He cannot act on what he saw less than this long ago.
pub(super) const REACTION: Duration = Duration::from_millis(200);

/// The time from one move to the next. Of equally good plays, the search prefers long pauses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Pause {
    /// Long enough for every point to come.
    Long,
    /// Just long enough to see what the move did, and to react.
    Look,
    /// Too short to react.
    Quick,
    /// The next move, of another button, comes in the same instant.
    None,
}

impl Pause {
    pub const ALL: [Self; 4] = [Self::Long, Self::Look, Self::Quick, Self::None];

    pub const fn length(self) -> Duration {
        Duration::from_millis(match self {
            Self::Long => 3000,
            Self::Look => 250,
            Self::Quick => 50,
            Self::None => 0,
        })
    }

    pub fn lets_him_react(self) -> bool {
        self.length() > REACTION
    }
}

/// Presses or releases a button, or keeps the hands still; then pauses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Move {
    pub button: Option<Button>,
    pub pause: Pause,
}

impl Move {
    pub fn all() -> impl Iterator<Item = Self> {
        let buttons = BUTTONS.into_iter().flat_map(|button| {
            Pause::ALL.map(|pause| Self {
                button: Some(button),
                pause,
            })
        });
        buttons.chain([Self {
            button: None,
            pause: Pause::Long,
        }])
    }
}

/// How far a round has got, going by the buttons and the claim lamps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Phase {
    Idle,
    Choosing,
    Released,
    Claimed,
    Believed,
    Open,
    Closed,
    Paid,
    Cleared,
}

impl Phase {
    const ALL: [Self; 9] = [
        Self::Idle,
        Self::Choosing,
        Self::Released,
        Self::Claimed,
        Self::Believed,
        Self::Open,
        Self::Closed,
        Self::Paid,
        Self::Cleared,
    ];

    /// The foul that pressing `button` now is, if it is one. A release never is.
    pub fn foul(self, button: Button) -> Fouls {
        match (self, button) {
            (Self::Idle | Self::Cleared, Button::Choose)
            | (Self::Claimed, Button::Believe | Button::Shutter)
            | (Self::Paid, Button::Reset) => Fouls::NONE,
            _ => Fouls(1 << (4 * self as u32 + button as u32)),
        }
    }

    pub fn after_button(self, button: Button, pressed: bool) -> Self {
        match (self, button, pressed) {
            (Self::Idle, Button::Choose, true) => Self::Choosing,
            (Self::Choosing, Button::Choose, false) => Self::Released,
            (Self::Released, Button::Choose, true) => Self::Choosing,
            (Self::Paid, Button::Reset, true) => Self::Cleared,
            (Self::Open, Button::Shutter, false) => Self::Closed,
            _ => self,
        }
    }

    /// An answer is given only by holding its button while time passes. A foul clears the round
    /// only by putting the claim out.
    pub fn after_pause(self, pause: Pause, held: [bool; 4], claim_lit: bool) -> Self {
        let asked = matches!(self, Self::Released | Self::Claimed) && claim_lit;
        let believed = self == Self::Believed || (asked && held[Button::Believe as usize]);
        match self {
            _ if pause == Pause::None => self,
            _ if self >= Self::Claimed && !claim_lit => Self::Cleared,
            _ if (asked || self == Self::Closed) && held[Button::Shutter as usize] => Self::Open,
            _ if believed && pause.lets_him_react() => Self::Paid,
            _ if believed => Self::Believed,
            Self::Released if pause.lets_him_react() && claim_lit => Self::Claimed,
            Self::Released if pause.lets_him_react() => Self::Idle,
            Self::Closed if pause == Pause::Long => Self::Paid,
            _ => self,
        }
    }

    fn when(self) -> &'static str {
        match self {
            Self::Idle => "before the draw",
            Self::Choosing => "while Choose is held",
            Self::Released => "just as Choose is released",
            Self::Claimed => "instead of answering the claim",
            Self::Believed => "just after Believe",
            Self::Open => "while the shutter is open",
            Self::Closed => "just after the shutter has closed",
            Self::Paid => "after the round is paid",
            Self::Cleared => "after clearing the round",
        }
    }
}

/// A set of fouls. A foul is a button pressed in a phase of the round that has no use for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Fouls(u64);

impl Fouls {
    pub const NONE: Self = Self(0);

    pub fn all() -> Self {
        Phase::ALL
            .into_iter()
            .flat_map(|phase| BUTTONS.map(|button| phase.foul(button)))
            .fold(Self::NONE, Self::with)
    }

    pub fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub fn includes(self, other: Self) -> bool {
        other.without(self) == Self::NONE
    }

    /// The fouls one by one, from the end of the round back.
    pub fn each(self) -> impl Iterator<Item = Self> {
        (0..u64::BITS)
            .rev()
            .map(|bit| Self(1 << bit))
            .filter(move |&foul| self.includes(foul))
    }

    /// The fouls in words, joined by `conjunction`.
    pub fn describe(self, conjunction: &str) -> String {
        let mut clauses = Vec::new();
        for phase in Phase::ALL {
            let has =
                |button| phase.foul(button) != Self::NONE && self.includes(phase.foul(button));
            let names = [
                (Button::Choose, "Choose"),
                (Button::Believe, "Believe"),
                (Button::Reset, "Reset"),
            ];
            let pressed = names.iter().filter(|name| has(name.0)).map(|name| name.1);
            let pressed = and_list(pressed).replace(" and ", &format!(" {conjunction} "));
            clauses
                .extend((!pressed.is_empty()).then(|| format!("press {pressed} {}", phase.when())));
            clauses.extend(has(Button::Shutter).then(|| match phase {
                Phase::Closed => "open the shutter again just after it has closed".into(),
                _ => format!("open the shutter {}", phase.when()),
            }));
        }
        clauses.join(&format!(", {conjunction} "))
    }
}

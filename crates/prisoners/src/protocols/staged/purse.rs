//! What a prisoner holds, and when he leaves some of it in the lamp.

use std::fmt;

use fsm_core::support::{and_list, plural};

/// What a prisoner of a [`Staged`](crate::Staged) protocol holds, or what a lit lamp carries.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "check", derive(fsm_check::Pack))]
#[doc(alias = "holdings", alias = "inventory", alias = "StagedState")]
pub struct Purse {
    pub(crate) tokens: i32,
    pub(crate) badges: i32,
    pub(crate) crowns: i32,
}

impl Purse {
    pub(crate) const EMPTY: Self = Self::new(0, 0, false);
    pub(crate) const TOKEN: Self = Self::new(1, 0, false);
    pub(crate) const CROWN: Self = Self::new(0, 0, true);

    pub(crate) const fn new(tokens: i32, badges: i32, crown: bool) -> Self {
        Self {
            tokens,
            badges,
            crowns: crown as i32,
        }
    }

    /// Whether it holds the crown of the head counter.
    pub(crate) fn has_crown(self) -> bool {
        self.crowns > 0
    }

    #[inline]
    pub(crate) fn plus(self, other: Self) -> Self {
        Self {
            tokens: self.tokens + other.tokens,
            badges: self.badges + other.badges,
            crowns: self.crowns + other.crowns,
        }
    }

    #[inline]
    pub(crate) fn minus(self, other: Self) -> Self {
        Self {
            tokens: self.tokens - other.tokens,
            badges: self.badges - other.badges,
            crowns: self.crowns - other.crowns,
        }
    }

    pub(crate) fn is_empty(self) -> bool {
        self == Self::EMPTY
    }

    /// The invariant on which safety rests: only a prisoner with a badge may owe tokens.
    #[inline]
    fn is_valid(self) -> bool {
        (self.badges >= 0) & (self.crowns >= 0) & ((self.tokens >= 0) | (self.badges > 0))
    }
}

impl fmt::Display for Purse {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let count = |number: i32, thing| plural(number.unsigned_abs(), thing);
        let parts = [
            self.has_crown().then(|| "the crown".to_owned()),
            (self.badges != 0).then(|| count(self.badges, "badge")),
            (self.tokens > 0).then(|| count(self.tokens, "token")),
            (self.tokens < 0).then(|| format!("a debt of {}", count(self.tokens, "token"))),
        ];
        match and_list(parts.into_iter().flatten()).as_str() {
            "" => f.write_str("nothing"),
            list => f.write_str(list),
        }
    }
}

/// When a visitor, having emptied the lamp, fills it with the night's cargo.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Rule {
    /// He has a token to spare.
    Spare,
    /// He would be left with no loose token, or with a badge of his own. So a growing pile is kept
    /// by the first who cannot add to it, and a waiting one by the first who can.
    Roll,
    /// He has an odd number of such bundles, and is not the head.
    Pair,
    /// He is not the head.
    Report,
    /// He has no badge to add to the bundle that comes with the crown.
    Elect,
}

impl Rule {
    /// Whatever the rule, nobody gives what would break the invariant of his purse.
    ///
    /// Who visits is random, so the conditions are joined without branches.
    #[inline]
    pub(crate) fn gives(self, purse: Purse, cargo: Purse) -> bool {
        let rest = purse.minus(cargo);
        let valid = rest.is_valid();
        match self {
            Self::Spare => valid & (rest.tokens >= 0),
            Self::Roll => valid & ((rest.tokens == 0) | (rest.badges > 0)),
            Self::Pair => valid & (purse.badges & cargo.badges != 0) & !rest.has_crown(),
            Self::Report => valid & !rest.has_crown(),
            Self::Elect => valid & (rest.badges == 0),
        }
    }
}

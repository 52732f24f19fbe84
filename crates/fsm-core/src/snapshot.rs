/// A saved run: its state, and how many steps it has taken.
///
/// [`Runner::snapshot`](crate::Runner::snapshot) makes one, and
/// [`Runner::resume`](crate::Runner::resume) goes on from it. With the feature `serde` it can be
/// stored in any format; in JSON it is `{"format":1,"steps":7,"state":…}`. The automaton itself is
/// not saved. When your state type changes, read the snapshot as the old type and [`map`](Self::map) it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Snapshot<S> {
    format: Format,
    steps: u64,
    state: S,
}

impl<S> Snapshot<S> {
    /// A run that is in `state` after `steps` steps, for those who store the two themselves.
    pub fn new(state: S, steps: u64) -> Self {
        Self {
            format: Format,
            steps,
            state,
        }
    }

    /// The saved state.
    pub fn state(&self) -> &S {
        &self.state
    }

    /// How many events had been accepted.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// Gives up the saved state.
    pub fn into_state(self) -> S {
        self.state
    }

    /// Upgrades the run to another machine: the state is mapped, and the count of steps is kept.
    ///
    /// ```
    /// let old = fsm_core::Snapshot::new(3_u8, 7);
    /// let new = old.map(|euros| u32::from(euros) * 100);
    /// assert_eq!((*new.state(), new.steps()), (300, 7));
    /// ```
    pub fn map<T>(self, upgrade: impl FnOnce(S) -> T) -> Snapshot<T> {
        Snapshot::new(upgrade(self.state), self.steps)
    }

    /// As [`map`](Self::map), where some old states have no place in the new machine.
    ///
    /// # Errors
    ///
    /// The error of `upgrade`.
    pub fn try_map<T, E>(self, upgrade: impl FnOnce(S) -> Result<T, E>) -> Result<Snapshot<T>, E> {
        Ok(Snapshot::new(upgrade(self.state)?, self.steps))
    }
}

/// The version of snapshots and journals. It is stored as a number, and any other is refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Format;

#[cfg(feature = "serde")]
mod stored {
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use super::Format;

    const VERSION: u32 = 1;

    impl Serialize for Format {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            serializer.serialize_u32(VERSION)
        }
    }

    impl<'de> Deserialize<'de> for Format {
        fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
            match u32::deserialize(deserializer)? {
                VERSION => Ok(Self),
                other => Err(D::Error::custom(format_args!(
                    "format {other} is unknown: this version of fsm-core reads format {VERSION}"
                ))),
            }
        }
    }
}

//! A member's id, and how values that hold ids are renamed and shown.
//!
//! `Pack` already walks every field of a value, so a value is renamed by packing it and unpacking
//! it while the thread holds a renaming, which [`Id`] applies to itself. No field can be forgotten,
//! and sets and maps sort themselves anew.

use std::cell::RefCell;
use std::fmt;
use std::sync::Arc;
use std::thread::LocalKey;

use fsm_check::__system::{Reader, Writer};
use fsm_check::Pack;

/// The id of a member: its place among all members, in the order in which they were added.
///
/// States and messages name members by this type, so that [`Wiring::symmetric`] finds them. In a
/// trace an id shows as the member's name, and elsewhere as `#2`.
///
/// [`Wiring::symmetric`]: crate::Wiring::symmetric
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(transparent))]
pub struct Id(pub(crate) u8);

impl Id {
    /// The id of the member that is added after `index` others.
    pub const fn new(index: u8) -> Self {
        Self(index)
    }

    /// How many members were added before this one.
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// The new id for each old one, and how often each was met.
struct Renaming {
    to: Vec<u8>,
    mentions: Vec<u32>,
}

thread_local! {
    static RENAMING: RefCell<Option<Renaming>> = const { RefCell::new(None) };
    static NAMES: RefCell<Option<Arc<[String]>>> = const { RefCell::new(None) };
}

/// Holds a value in a thread's slot, and puts the earlier one back even after a panic.
struct Scope<T: 'static>(&'static LocalKey<RefCell<Option<T>>>, Option<T>);

impl<T> Scope<T> {
    fn enter(slot: &'static LocalKey<RefCell<Option<T>>>, value: T) -> Self {
        Self(slot, slot.replace(Some(value)))
    }
}

impl<T> Drop for Scope<T> {
    fn drop(&mut self) {
        self.0.set(self.1.take());
    }
}

/// Runs `unpack` so that each id `i` comes out as `to[i]`. Also tells how often each was met.
pub(super) fn renaming<T>(to: &[u8], unpack: impl FnOnce() -> T) -> (T, Vec<u32>) {
    let (to, mentions) = (to.to_vec(), vec![0; to.len()]);
    let _scope = Scope::enter(&RENAMING, Renaming { to, mentions });
    let value = unpack();
    (value, RENAMING.take().map_or(Vec::new(), |r| r.mentions))
}

/// Runs `format` so that ids show as these names.
pub(crate) fn with_names<T>(names: &Arc<[String]>, format: impl FnOnce() -> T) -> T {
    let _scope = Scope::enter(&NAMES, names.clone());
    format()
}

impl Pack for Id {
    fn pack(&self, bits: &mut Writer<'_>) {
        bits.put(self.0.into(), 8);
    }

    fn unpack(bits: &mut Reader<'_>) -> Self {
        let id = Self(bits.take(8) as u8);
        RENAMING.with_borrow_mut(|renaming| match renaming {
            Some(Renaming { to, mentions }) if id.index() < to.len() => {
                mentions[id.index()] += 1;
                Self(to[id.index()])
            }
            _ => id,
        })
    }
}

impl fmt::Debug for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        NAMES.with_borrow(
            |names| match names.as_ref().and_then(|names| names.get(self.index())) {
                Some(name) => f.write_str(name),
                None => write!(f, "#{}", self.0),
            },
        )
    }
}

/// The set that holds only `member`. A set of members is a word, as a system has 64 at most.
#[inline]
pub(crate) fn bit(member: usize) -> u64 {
    1 << member
}

/// The members of a set, in rising order.
#[inline]
pub(crate) fn ones(mut set: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = set.trailing_zeros() as usize;
        (set != 0).then(|| {
            set &= set - 1;
            lowest
        })
    })
}

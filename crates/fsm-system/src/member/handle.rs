//! Typed names for the parts of a system.

use std::fmt;
use std::marker::PhantomData;
use std::ops::Range;

use super::Id;

/// A member that runs the automaton `A`. Index a [`World`](crate::World) with it for its state.
///
/// Where the wiring takes several members, one will do.
pub struct Member<A> {
    pub(crate) index: usize,
    of: PhantomData<fn() -> A>,
}

/// Members that were added together, by [`Wiring::members`](crate::Wiring::members).
pub struct Group<A> {
    start: usize,
    end: usize,
    of: PhantomData<fn() -> A>,
}

/// An automaton that is told what members [observe](crate::Io::observe), and sends nothing. Index a
/// [`World`](crate::World) with it for its state.
pub struct Monitor<A> {
    pub(crate) index: usize,
    of: PhantomData<fn() -> A>,
}

/// The members of a [`Group`], or a single [`Member`], in order.
pub struct Members<A> {
    indices: Range<usize>,
    of: PhantomData<fn() -> A>,
}

impl<A> Member<A> {
    pub(crate) fn new(index: usize) -> Self {
        let of = PhantomData;
        Self { index, of }
    }

    /// The id by which states and messages name it.
    pub fn id(self) -> Id {
        Id(self.index as u8)
    }
}

impl<A> Monitor<A> {
    pub(crate) fn new(index: usize) -> Self {
        let of = PhantomData;
        Self { index, of }
    }
}

impl<A> Group<A> {
    pub(crate) fn new(Range { start, end }: Range<usize>) -> Self {
        let of = PhantomData;
        Self { start, end, of }
    }

    /// The number of members.
    pub fn len(self) -> usize {
        self.end - self.start
    }

    /// Whether there is none.
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// The member at `place`, counted from 0 within the group.
    ///
    /// # Panics
    ///
    /// If the group has no such place.
    #[track_caller]
    pub fn at(self, place: usize) -> Member<A> {
        let len = self.len();
        assert!(place < len, "a group of {len} has no place {place}");
        Member::new(self.start + place)
    }

    /// The member with this id, if it is in the group.
    pub fn get(self, id: Id) -> Option<Member<A>> {
        self.participant(id.index())
    }

    /// The member that a question about each participant means by `who`, if it is in the group.
    ///
    /// Participants are all members of the system, so their count is `system.ids().len()`.
    pub fn participant(self, who: usize) -> Option<Member<A>> {
        (self.start..self.end)
            .contains(&who)
            .then(|| Member::new(who))
    }

    /// The member after the one with this id, as in a ring: the first follows the last.
    ///
    /// # Panics
    ///
    /// If that one is not in the group.
    #[track_caller]
    pub fn after(self, id: Id) -> Member<A> {
        assert!(self.get(id).is_some(), "{id:?} is not in the group");
        self.at((id.index() - self.start + 1) % self.len())
    }

    /// The members, in order.
    pub fn iter(self) -> Members<A> {
        let (indices, of) = (self.start..self.end, PhantomData);
        Members { indices, of }
    }
}

impl<A> From<Member<A>> for Id {
    fn from(member: Member<A>) -> Self {
        member.id()
    }
}

impl<A> IntoIterator for Group<A> {
    type Item = Member<A>;
    type IntoIter = Members<A>;

    fn into_iter(self) -> Members<A> {
        self.iter()
    }
}

impl<A> IntoIterator for Member<A> {
    type Item = Self;
    type IntoIter = Members<A>;

    fn into_iter(self) -> Members<A> {
        Group::new(self.index..self.index + 1).iter()
    }
}

impl<A> Iterator for Members<A> {
    type Item = Member<A>;

    fn next(&mut self) -> Option<Member<A>> {
        self.indices.next().map(Member::new)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.indices.size_hint()
    }
}

impl<A> ExactSizeIterator for Members<A> {}

impl<A> Clone for Members<A> {
    fn clone(&self) -> Self {
        Group::new(self.indices.clone()).iter()
    }
}

impl<A> fmt::Debug for Members<A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Members").field(&self.indices).finish()
    }
}

// Derives would ask the same traits of the automaton.
macro_rules! handles {
    ($($handle:ident($($field:ident),*))*) => {$(
        impl<A> Clone for $handle<A> {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<A> Copy for $handle<A> {}

        impl<A> PartialEq for $handle<A> {
            fn eq(&self, other: &Self) -> bool {
                $(self.$field == other.$field)&&*
            }
        }

        impl<A> Eq for $handle<A> {}

        impl<A> fmt::Debug for $handle<A> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_tuple(stringify!($handle))$(.field(&self.$field))*.finish()
            }
        }
    )*};
}

handles! { Member(index) Group(start, end) Monitor(index) }

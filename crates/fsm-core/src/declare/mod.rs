#[allow(
    missing_docs,
    reason = "it is public only for the code that the macro writes"
)]
mod statechart;
mod submachine;

#[doc = include_str!("../declare.md")]
#[macro_export]
macro_rules! automaton {
    ($($declaration:tt)*) => {
        $crate::__automaton! { $crate $($declaration)* }
    };
}

/// For the code that `automaton!` writes. It is no part of the API.
#[doc(hidden)]
pub mod __macro {
    pub use super::statechart::*;
    pub use super::submachine::*;

    /// Tells a closure the type of the sink, which has no name.
    #[inline(always)]
    pub fn hook<State, Sink, F: Fn(&mut State, &mut Sink)>(_: &Sink, hook: F) -> F {
        hook
    }

    /// Whether `T` is an enum without `repr(u8)`: any other type's discriminant takes one byte. Were
    /// that to change, a table would fail to compile, and none would change its meaning.
    pub const fn is_enum<T>() -> bool {
        size_of::<core::mem::Discriminant<T>>() > 1
    }

    /// A type itself if `OWN`, and otherwise `Other`.
    pub trait Either<const OWN: bool, Other> {
        type Chosen;

        fn cast(&self) -> Option<&Self::Chosen>;
    }

    impl<T, Other> Either<true, Other> for T {
        type Chosen = T;

        #[inline(always)]
        fn cast(&self) -> Option<&T> {
            Some(self)
        }
    }

    impl<T, Other> Either<false, Other> for T {
        type Chosen = Other;

        #[inline(always)]
        fn cast(&self) -> Option<&Other> {
            None
        }
    }
}

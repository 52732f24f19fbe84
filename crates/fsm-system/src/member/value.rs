//! Values of the user's types, with the type erased.

use std::any::Any;
use std::fmt::Debug;
use std::sync::Arc;

use fsm_check::__system::{from_words, to_words};
use fsm_check::Pack;

use super::id::renaming;

/// A member's state, a message or an observation. Derive `Clone, Debug, PartialEq, Pack`, and the
/// type has this trait.
pub trait Data: Pack + Debug + 'static {}

impl<T: Pack + Debug + 'static> Data for T {}

pub(crate) trait Erased: Any + Debug + Send + Sync {
    fn renamed(&self, key: &[u64], to: &[u8]) -> (Value, Vec<u32>);
}

impl<T: Data> Erased for T {
    fn renamed(&self, key: &[u64], to: &[u8]) -> (Value, Vec<u32>) {
        let (value, mentions) = renaming(to, || from_words::<T>(key));
        (Value::new(value), mentions)
    }
}

/// A value with its packed bits, by which values of one type are compared, ordered and hashed.
#[derive(Clone)]
pub(crate) struct Value {
    pub key: Box<[u64]>,
    pub data: Arc<dyn Erased>,
}

impl Value {
    pub fn new<T: Data>(value: T) -> Self {
        Self {
            key: to_words(&value).into(),
            data: Arc::new(value),
        }
    }

    #[inline]
    pub fn try_get<T: 'static>(&self) -> Option<&T> {
        (&*self.data as &dyn Any).downcast_ref()
    }

    #[inline]
    pub fn get<T: 'static>(&self) -> &T {
        self.try_get()
            .expect("a handle fixes the type of its value")
    }

    /// The value with each id `i` replaced by `to[i]`.
    pub fn renamed(&self, to: &[u8]) -> Self {
        self.renamed_and_mentions(to).0
    }

    /// The same, and how often the value mentions each member.
    pub fn renamed_and_mentions(&self, to: &[u8]) -> (Self, Vec<u32>) {
        self.data.renamed(&self.key, to)
    }

    pub fn hash(&self) -> u64 {
        hash_words(self.key.iter().copied())
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

impl Debug for Value {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.data.fmt(f)
    }
}

/// A quick hash, by a folded multiplication for each word.
#[inline]
pub(crate) fn hash_words(words: impl IntoIterator<Item = u64>) -> u64 {
    words.into_iter().fold(0x243f_6a88_85a3_08d3, |hash, word| {
        let product = u128::from(hash ^ word) * 0x9e37_79b9_7f4a_7c15;
        product as u64 ^ (product >> 64) as u64
    })
}

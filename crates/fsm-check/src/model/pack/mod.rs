//! Turns a state into a short string of bits, and back.
//!
//! The code is free of prefixes: no value's bits begin another's. So keys of different lengths can
//! be padded with zeros and still tell all states apart.

mod bits;
mod collections;
mod standard;

pub use bits::{Reader, Unsigned, Writer};
pub use collections::with_fresh_hashers;

/// A value that the checker can store exactly, in few bits. Derive it: the methods are no part of
/// the API.
///
/// ```
/// use fsm_check::Pack;
///
/// #[derive(Clone, PartialEq, Pack)]
/// enum Door { Open, Shut, Locked { tries: u8 } }
///
/// #[derive(Clone, PartialEq, Pack)]
/// struct Lift {
///     #[pack(max = 11)]
///     floor: u8,
///     doors: Vec<Door>,
/// }
/// ```
///
/// | Type | Bits |
/// |---|---|
/// | `bool` | 1 |
/// | `u8`, `i8` | 8 |
/// | wider integers, `char` | 2 to 4, then 4 for each hexadecimal digit of the value |
/// | an unsigned field with `#[pack(max = N)]` | just enough for `N`; a greater value panics |
/// | an enum, `Option`, `Result` | just enough for the variant, then its fields; the first variants may take a bit less |
/// | a struct, tuple, array, `Box`, `Arc`, `Duration`, `Range`, an IP or socket address | its parts |
/// | `NonZero`, `Wrapping`, `Saturating`, `Reverse`, `Ordering`, a float | as an integer |
/// | `Vec`, `VecDeque`, `LinkedList`, `String`; a slice or `str` in a `Box` or an `Arc`; `Cow<str>` | the length, then the items |
/// | `BTreeSet`, `BTreeMap`, `HashSet`, `HashMap` | the same |
/// | a field of any other type, with `#[pack(via = Type)]` | those of its [`StandIn`] |
///
/// Two states are the same when all their fields are, whatever `PartialEq` says; floats are the
/// same when their bits are. The trace of a value past its `max` comes from
/// [`no_panic`](crate::Checker::no_panic). Threads share states, so use `Arc` in place of `Rc`.
///
/// No step's result may depend on the order of a hash table. The order of the events offered may,
/// but which of several shortest traces is shown can then differ from one process to the next.
///
/// Where `fsm-check` is only a dev-dependency, write `#[cfg_attr(test, derive(fsm_check::Pack))]`
/// and `#[cfg_attr(test, pack(max = 11))]`.
#[diagnostic::on_unimplemented(
    note = "add `#[derive(Clone, PartialEq, fsm_check::Pack)]` to the state and the types in it",
    note = "for a field whose type is from another crate, write `#[pack(via = YourType)]`; see `fsm_check::StandIn`"
)]
pub trait Pack: Clone + PartialEq + Send + Sync {
    /// Whether a value holds only numbers and tags, so that its bytes can be copied and compared.
    #[doc(hidden)]
    const PLAIN: bool = false;

    /// Whether a value is plain but for vectors of plain items, so that a copy is quick to make.
    #[doc(hidden)]
    const FLAT: bool = Self::PLAIN;

    /// The bits of every value, if they are as many for all and fewer than [`VARIABLE`].
    #[doc(hidden)]
    const WIDTH: u32 = VARIABLE;

    #[doc(hidden)]
    fn pack(&self, bits: &mut Writer<'_>);

    #[doc(hidden)]
    fn unpack(bits: &mut Reader<'_>) -> Self;

    /// Unpacks into `self`, and reuses its allocations.
    #[doc(hidden)]
    #[inline(always)]
    fn unpack_over(&mut self, bits: &mut Reader<'_>) {
        *self = Self::unpack(bits);
    }

    /// Like `clone_from`, whose derived form allocates.
    #[doc(hidden)]
    #[inline]
    fn copy_from(&mut self, source: &Self) {
        self.clone_from(source);
    }

    /// Whether the two have the same bits. A hand-written `PartialEq` may leave a field out, and
    /// would then hide the steps that change only that field.
    #[doc(hidden)]
    #[inline(always)]
    fn same(&self, other: &Self) -> bool {
        self.compare(other, &mut Comparison::Exact)
    }

    #[doc(hidden)]
    #[inline(always)]
    fn compare(&self, other: &Self, _: &mut Comparison<'_>) -> bool {
        self == other
    }

    /// `compare` for slices of one length.
    #[doc(hidden)]
    #[inline]
    fn compare_items(own: &[Self], other: &[Self], how: &mut Comparison<'_>) -> bool {
        // Items as small as this are compared several at a time, unless there is a branch between.
        let mut pairs = own.iter().zip(other);
        match size_of::<Self>() {
            ..=2 => pairs.fold(true, |same, (a, b)| same & a.compare(b, how)),
            _ => pairs.all(|(a, b)| a.compare(b, how)),
        }
    }
}

/// How two states are compared. The search compares one with many, and walking through a tree is
/// slow, so it first records that one's trees in a flat list.
#[derive(Debug)]
pub enum Comparison<'c> {
    /// The answer is right either way.
    Exact,
    /// A state is compared with itself, to fill the list.
    Record(&'c mut Vec<u64>),
    /// The other state was recorded, and this is the rest of its list. Only *the same* is sure:
    /// states that seem to differ may do so in their padding alone.
    Quick(&'c [u64]),
}

/// The width of a type whose values vary in length, or are too long to be put at once.
pub const VARIABLE: u32 = 64;

/// The width of some fields together.
pub const fn total_width(mut widths: &[u32]) -> u32 {
    let mut total = 0;
    while let [first, rest @ ..] = widths {
        (total, widths) = (total + *first, rest);
    }
    if total < VARIABLE { total } else { VARIABLE }
}

/// The bits of a value whose width is fixed. All shifts are constants, so this takes no branch.
#[inline(always)]
fn fixed_bits<T: Pack>(value: &T) -> u64 {
    pack_into(value, &mut Vec::new(), None)
}

/// A type of yours that is packed in place of a `T`, such as a type from another crate.
///
/// Name it on the field with `#[pack(via = Type)]`. `T` needs only `Clone`, `PartialEq`, `Send` and
/// `Sync`. Equal values must have equal stand-ins, or one state is stored several times.
///
/// ```
/// use std::path::PathBuf;
///
/// use fsm_check::{Pack, StandIn};
///
/// #[derive(Clone, PartialEq, Pack)]
/// struct Text(String);
///
/// impl StandIn<PathBuf> for Text {
///     fn of(path: &PathBuf) -> Self { Self(path.display().to_string()) }
///     fn restore(self) -> PathBuf { self.0.into() }
/// }
///
/// #[derive(Clone, PartialEq, Pack)]
/// struct Shell {
///     #[pack(via = Text)]
///     folder: PathBuf,
/// }
/// ```
///
/// A stand-in that loses something would merge different states. So each value is restored and
/// compared as it is packed, and a difference panics, which
/// [`no_panic`](crate::Checker::no_panic) traces.
#[doc(alias("remote", "proxy", "foreign"))]
pub trait StandIn<T>: Pack {
    /// The stand-in of `value`.
    fn of(value: &T) -> Self;

    /// The value that it stands for.
    fn restore(self) -> T;
}

/// The bits of a state, as one word or more.
pub(crate) type Key = Vec<u64>;

/// Where to note the places at which a key may be cut, if they are wanted.
pub(crate) type Marks<'m> = Option<&'m mut Vec<u32>>;

/// Gives the last word of `value`'s bits, and appends the others to `words`, which must be empty.
#[inline(always)]
pub(crate) fn pack_into<T: Pack>(value: &T, words: &mut Vec<u64>, marks: Marks<'_>) -> u64 {
    let mut bits = Writer::new(words);
    bits.marks = marks;
    value.pack(&mut bits);
    bits.finish()
}

/// [`pack_into`], compiled once for all its callers outside the search's inner loop.
#[inline(never)]
pub(crate) fn pack_outlined<T: Pack>(value: &T, words: &mut Vec<u64>, marks: Marks<'_>) -> u64 {
    pack_into(value, words, marks)
}

pub(crate) fn key<T: Pack>(value: &T) -> Key {
    let mut words = Vec::new();
    let last = pack_outlined(value, &mut words, None);
    words.push(last);
    words
}

#[inline(never)]
pub(crate) fn unpack<T: Pack>(key: &[u64]) -> T {
    T::unpack(&mut Reader::new(key))
}

/// Whether two keys, each of which may be padded with zeros or lack some, are of one state.
pub(crate) fn same_key(a: &[u64], b: &[u64]) -> bool {
    let word = |key: &[u64], index| key.get(index).copied().unwrap_or(0);
    (0..a.len().max(b.len())).all(|index| word(a, index) == word(b, index))
}

/// The bits of a short value, or a hash of a long one. `words` must be empty, and is left so.
#[inline(always)]
pub(crate) fn digest<T: Pack>(value: &T, words: &mut Vec<u64>) -> u64 {
    let mut bits = Writer::new(words);
    bits.whole_tags = true;
    value.pack(&mut bits);
    let last = bits.finish();
    if words.is_empty() {
        return last;
    }
    words.push(last);
    let hash = hash(words);
    words.clear();
    hash
}

/// Words of zeros add nothing, so padding leaves the hash as it is.
#[inline(always)]
pub(crate) fn hash(key: &[u64]) -> u64 {
    hash_words(key.iter().copied())
}

#[inline(always)]
pub(crate) fn hash_words(key: impl Iterator<Item = u64>) -> u64 {
    const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;
    let fold = |a: u64, b: u64| {
        let product = u128::from(a) * u128::from(b);
        product as u64 ^ (product >> 64) as u64
    };
    let (mut sum, mut factor) = (0u64, GOLDEN);
    for word in key {
        sum = sum.wrapping_add(fold(word, factor));
        factor = factor.wrapping_mul(0xd134_2543_de82_ef95);
    }
    fold(sum, GOLDEN)
}

//! [`Pack`] for the standard library's collections: the length, then the items.
//!
//! The search unpacks and copies into the same few values again and again. So these keep what they
//! have allocated. A tree is kept if its keys are the same; otherwise it is built anew, which is
//! quicker than to remove and insert the items that differ.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, LinkedList, VecDeque};
use std::hash::{BuildHasher, Hash};
use std::sync::{Arc, Mutex, PoisonError};

use super::{Comparison, Pack, Reader, VARIABLE, Writer, fixed_bits};
use crate::model::raw;

#[inline(always)]
fn put_len(len: usize, bits: &mut Writer<'_>) {
    u32::try_from(len)
        .expect("a state holds over 2^32 items")
        .pack(bits);
}

#[inline(always)]
fn take_len(bits: &mut Reader<'_>) -> usize {
    u32::unpack(bits) as usize
}

#[inline(always)]
fn pack_all<I: ExactSizeIterator>(
    items: I,
    bits: &mut Writer<'_>,
    pack: impl Fn(I::Item, &mut Writer<'_>),
) {
    put_len(items.len(), bits);
    for item in items {
        bits.mark();
        pack(item, bits);
    }
}

#[inline(always)]
fn items<T: Pack>(bits: &mut Reader<'_>) -> impl Iterator<Item = T> {
    (0..take_len(bits)).map(
        #[inline(always)]
        |_| bits.take_item(),
    )
}

#[inline(always)]
fn pack_slice<T: Pack>(slice: &[T], bits: &mut Writer<'_>) {
    put_len(slice.len(), bits);
    bits.put_items(slice, true);
}

#[inline]
fn compare_slices<T: Pack>(own: &[T], other: &[T], how: &mut Comparison<'_>) -> bool {
    match raw::same_bytes(own, other) {
        Some(same) if same || !matches!(how, Comparison::Exact) => same,
        _ => own.len() == other.len() && T::compare_items(own, other, how),
    }
}

impl<T: Pack> Pack for Vec<T> {
    const FLAT: bool = T::PLAIN;

    #[inline(always)]
    fn pack(&self, bits: &mut Writer<'_>) {
        pack_slice(self, bits);
    }

    fn unpack(bits: &mut Reader<'_>) -> Self {
        items(bits).collect()
    }

    #[inline(always)]
    fn unpack_over(&mut self, bits: &mut Reader<'_>) {
        let len = take_len(bits);
        self.truncate(len);
        for item in self.iter_mut() {
            item.unpack_over(bits);
        }
        while self.len() < len {
            self.push(T::unpack(bits));
        }
    }

    #[inline]
    fn copy_from(&mut self, source: &Self) {
        if self.len() != source.len() {
            self.truncate(source.len());
            self.extend_from_slice(&source[self.len()..]);
        }
        raw::copy(self, source);
    }

    #[inline]
    fn compare(&self, other: &Self, how: &mut Comparison<'_>) -> bool {
        compare_slices(self, other, how)
    }
}

impl<T: Pack> Pack for Box<[T]> {
    const FLAT: bool = T::PLAIN;

    #[inline(always)]
    fn pack(&self, bits: &mut Writer<'_>) {
        pack_slice(self, bits);
    }

    fn unpack(bits: &mut Reader<'_>) -> Self {
        items(bits).collect()
    }

    #[inline(always)]
    fn unpack_over(&mut self, bits: &mut Reader<'_>) {
        let mut list = Vec::from(std::mem::take(self));
        list.unpack_over(bits);
        *self = list.into();
    }

    #[inline]
    fn copy_from(&mut self, source: &Self) {
        if self.len() == source.len() {
            raw::copy(self, source);
        } else {
            *self = source.clone();
        }
    }

    #[inline]
    fn compare(&self, other: &Self, how: &mut Comparison<'_>) -> bool {
        compare_slices(self, other, how)
    }
}

impl<T: Pack> Pack for Arc<[T]> {
    fn pack(&self, bits: &mut Writer<'_>) {
        pack_slice(self, bits);
    }

    fn unpack(bits: &mut Reader<'_>) -> Self {
        items(bits).collect()
    }

    fn compare(&self, other: &Self, _: &mut Comparison<'_>) -> bool {
        Self::ptr_eq(self, other) || compare_slices(self, other, &mut Comparison::Exact)
    }
}

macro_rules! texts {
    ($($ty:ty),*) => {$(
        impl Pack for $ty {
            fn pack(&self, bits: &mut Writer<'_>) {
                pack_slice(self.as_bytes(), bits);
            }

            fn unpack(bits: &mut Reader<'_>) -> Self {
                String::from_utf8(Vec::unpack(bits)).unwrap_or_default().into()
            }
        }
    )*};
}

texts!(String, Box<str>, Arc<str>, std::borrow::Cow<'_, str>);

macro_rules! queues {
    ($($ty:ident),*) => {$(
        impl<T: Pack> Pack for $ty<T> {
            fn pack(&self, bits: &mut Writer<'_>) {
                pack_all(self.iter(), bits, |item, bits| bits.put_item(item));
            }

            fn unpack(bits: &mut Reader<'_>) -> Self {
                items(bits).collect()
            }

            fn unpack_over(&mut self, bits: &mut Reader<'_>) {
                self.clear();
                self.extend(items::<T>(bits));
            }

            #[inline]
            fn compare(&self, other: &Self, how: &mut Comparison<'_>) -> bool {
                self.len() == other.len() && self.iter().zip(other).all(|(a, b)| a.compare(b, how))
            }
        }
    )*};
}

queues!(VecDeque, LinkedList);

/// Whether the items of `set` have these bits.
#[inline(never)]
fn holds<T: Pack>(set: &BTreeSet<T>, recorded: &[u64]) -> bool {
    let mut items = set.iter();
    let mut differences = 0;
    for &bits in &recorded[..set.len()] {
        let Some(item) = items.next() else {
            return false;
        };
        differences |= fixed_bits(item) ^ bits;
    }
    differences == 0
}

impl<T: Pack + Ord> Pack for BTreeSet<T> {
    #[inline]
    fn pack(&self, bits: &mut Writer<'_>) {
        pack_all(self.iter(), bits, |item, bits| bits.put_item(item));
    }

    fn unpack(bits: &mut Reader<'_>) -> Self {
        items(bits).collect()
    }

    fn unpack_over(&mut self, bits: &mut Reader<'_>) {
        let again = bits.clone();
        if !(take_len(bits) == self.len() && self.iter().all(|own| bits.take_item::<T>().same(own)))
        {
            *bits = again;
            *self = Self::unpack(bits);
        }
    }

    fn copy_from(&mut self, source: &Self) {
        if !self.same(source) {
            self.clone_from(source);
        }
    }

    #[inline(always)]
    fn compare(&self, other: &Self, how: &mut Comparison<'_>) -> bool {
        match how {
            _ if self.len() != other.len() => false,
            _ if self.len() <= 2 => {
                let same = |a: Option<&T>, b: Option<&T>| a.zip(b).is_none_or(|(a, b)| a.same(b));
                same(self.first(), other.first()) & same(self.last(), other.last())
            }
            Comparison::Record(mirror) if T::WIDTH < VARIABLE => {
                mirror.extend(other.iter().map(fixed_bits));
                true
            }
            Comparison::Quick(mirror) if T::WIDTH < VARIABLE => {
                (mirror.split_off(..self.len())).is_some_and(|recorded| holds(self, recorded))
            }
            _ => self.iter().zip(other).all(|(a, b)| a.compare(b, how)),
        }
    }
}

#[inline(always)]
fn pack_entry<K: Pack, V: Pack>((key, value): (&K, &V), bits: &mut Writer<'_>) {
    bits.put_item(key);
    bits.put_item(value);
}

impl<K: Pack + Ord, V: Pack> Pack for BTreeMap<K, V> {
    fn pack(&self, bits: &mut Writer<'_>) {
        pack_all(self.iter(), bits, pack_entry);
    }

    fn unpack(bits: &mut Reader<'_>) -> Self {
        items::<(K, V)>(bits).collect()
    }

    /// While the keys are those that it has, only the values are unpacked.
    fn unpack_over(&mut self, bits: &mut Reader<'_>) {
        let again = bits.clone();
        let reused = take_len(bits) == self.len()
            && self.iter_mut().all(|(key, value)| {
                K::unpack(bits).same(key) && {
                    value.unpack_over(bits);
                    true
                }
            });
        if !reused {
            *bits = again;
            *self = Self::unpack(bits);
        }
    }

    fn copy_from(&mut self, source: &Self) {
        let reused = self.len() == source.len()
            && self.iter_mut().zip(source).all(|(own, other)| {
                own.1.copy_from(other.1);
                own.0.same(other.0)
            });
        if !reused {
            self.clone_from(source);
        }
    }

    #[inline]
    fn compare(&self, other: &Self, how: &mut Comparison<'_>) -> bool {
        self.len() == other.len()
            && self
                .iter()
                .zip(other)
                .all(|(a, b)| a.0.compare(b.0, how) && a.1.compare(b.1, how))
    }
}

type Hashers = Vec<Box<dyn Any + Send>>;

thread_local! {
    static OWN_HASHERS: RefCell<Hashers> = const { RefCell::new(Vec::new()) };
    /// While each table gets a new hasher: whether one has.
    static FRESH_HASHERS: Cell<Option<bool>> = const { Cell::new(None) };
}

/// The one hasher of its type that all unpacked tables share. With it a state's tables always have
/// the same order, and so do events that are offered by walking through one.
fn hasher<H: Clone + Default + Send + 'static>() -> H {
    static ALL: Mutex<Hashers> = Mutex::new(Vec::new());
    fn among<H: Clone + Send + 'static>(hashers: &mut Hashers, make: impl FnOnce() -> H) -> H {
        let known = hashers
            .iter()
            .find_map(|any| any.downcast_ref::<H>())
            .cloned();
        known.unwrap_or_else(|| {
            let new = make();
            hashers.push(Box::new(new.clone()));
            new
        })
    }
    if FRESH_HASHERS.get().is_some() {
        FRESH_HASHERS.set(Some(true));
        return H::default();
    }
    let shared = || {
        among(
            &mut ALL.lock().unwrap_or_else(PoisonError::into_inner),
            H::default,
        )
    };
    OWN_HASHERS.with_borrow_mut(|own| among(own, shared))
}

/// Does `work`, which must not unwind, with a new hasher for each table that this thread unpacks.
/// That shows up a step whose result depends on a table's order. Says whether there was a table.
pub fn with_fresh_hashers(work: impl FnOnce()) -> bool {
    let before = FRESH_HASHERS.replace(Some(false));
    work();
    FRESH_HASHERS.replace(before) == Some(true)
}

/// Packs entries in the order of their keys' bits, which no hasher or history changes.
fn pack_unordered<'e, K: Pack + 'e, V: Pack + 'e>(
    entries: impl Iterator<Item = (&'e K, &'e V)>,
    bits: &mut Writer<'_>,
) {
    let (mut words, mut sorted) = (Vec::new(), Vec::with_capacity(entries.size_hint().0));
    for entry in entries {
        let last = super::pack_outlined(entry.0, &mut words, None);
        // Few keys have more than one word, and an empty list is not allocated.
        sorted.push(((std::mem::take(&mut words), last), entry));
    }
    sorted.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    pack_all(sorted.iter().map(|(_, entry)| *entry), bits, pack_entry);
}

impl<T, H> Pack for HashSet<T, H>
where
    T: Pack + Eq + Hash,
    H: BuildHasher + Clone + Default + Send + Sync + 'static,
{
    fn pack(&self, bits: &mut Writer<'_>) {
        pack_unordered(self.iter().map(|item| (item, &())), bits);
    }

    fn unpack(bits: &mut Reader<'_>) -> Self {
        let mut set = Self::with_hasher(hasher());
        set.extend(items::<T>(bits));
        set
    }

    fn compare(&self, other: &Self, _: &mut Comparison<'_>) -> bool {
        self.len() == other.len() && self.iter().all(|a| other.get(a).is_some_and(|b| a.same(b)))
    }
}

impl<K, V, H> Pack for HashMap<K, V, H>
where
    K: Pack + Eq + Hash,
    V: Pack,
    H: BuildHasher + Clone + Default + Send + Sync + 'static,
{
    fn pack(&self, bits: &mut Writer<'_>) {
        pack_unordered(self.iter(), bits);
    }

    fn unpack(bits: &mut Reader<'_>) -> Self {
        let mut map = Self::with_hasher(hasher());
        map.extend(items::<(K, V)>(bits));
        map
    }

    fn compare(&self, other: &Self, _: &mut Comparison<'_>) -> bool {
        let has = |(key, value): (&K, &V)| {
            other
                .get_key_value(key)
                .is_some_and(|b| key.same(b.0) && value.same(b.1))
        };
        self.len() == other.len() && self.iter().all(has)
    }
}

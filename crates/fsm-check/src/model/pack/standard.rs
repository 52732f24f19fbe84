//! [`Pack`] for the standard library's types.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::marker::PhantomData;
use std::mem::needs_drop;
use std::time::Duration;

use super::{Pack, Reader, Writer};
use crate::model::raw;

macro_rules! scalar {
    ($($ty:ty: |$value:ident, $bits:ident| $pack:expr, $unpack:expr;)*) => {$(
        impl Pack for $ty {
            const PLAIN: bool = true;

            #[inline(always)]
            fn pack(&self, $bits: &mut Writer<'_>) {
                let $value = *self;
                $pack;
            }

            #[inline(always)]
            fn unpack($bits: &mut Reader<'_>) -> Self {
                $unpack
            }

            #[inline(always)]
            fn same_items(own: &[Self], other: &[Self]) -> bool {
                own == other
            }
        }
    )*};
}

scalar! {
    bool: |v, bits| bits.put(v.into(), 1), bits.take(1) != 0;
    u8: |v, bits| bits.put(v.into(), 8), bits.take(8) as u8;
    i8: |v, bits| (v as u8).pack(bits), u8::unpack(bits) as i8;
    u16: |v, bits| bits.put_digits(v.into(), 2), bits.take_digits(2) as u16;
    u32: |v, bits| bits.put_digits(v.into(), 3), bits.take_digits(3) as u32;
    u64: |v, bits| bits.put_digits(v, 4), bits.take_digits(4);
    usize: |v, bits| (v as u64).pack(bits), u64::unpack(bits) as usize;
    u128: |v, bits| (v as u64, (v >> 64) as u64).pack(bits),
        u128::from(u64::unpack(bits)) | u128::from(u64::unpack(bits)) << 64;
    char: |v, bits| u32::from(v).pack(bits), char::from_u32(u32::unpack(bits)).unwrap_or_default();
    Duration: |v, bits| (v.as_secs(), v.subsec_nanos()).pack(bits),
        Duration::new(u64::unpack(bits), u32::unpack(bits));
}

// 0, -1, 1, -2 become 0, 1, 2, 3, so that small magnitudes stay short.
macro_rules! signed {
    ($($ty:ty as $unsigned:ty),*) => {
        scalar! {$(
            $ty: |v, bits| ((v << 1 ^ v >> (<$ty>::BITS - 1)) as $unsigned).pack(bits), {
                let folded = <$unsigned>::unpack(bits);
                (folded >> 1) as $ty ^ -((folded & 1) as $ty)
            };
        )*}
    };
}

signed!(
    i16 as u16,
    i32 as u32,
    i64 as u64,
    i128 as u128,
    isize as usize
);

impl Pack for () {
    const PLAIN: bool = true;

    fn pack(&self, _: &mut Writer<'_>) {}
    fn unpack(_: &mut Reader<'_>) {}
}

impl<T: ?Sized> Pack for PhantomData<T>
where
    Self: Send + Sync,
{
    const PLAIN: bool = true;

    fn pack(&self, _: &mut Writer<'_>) {}

    fn unpack(_: &mut Reader<'_>) -> Self {
        Self
    }
}

macro_rules! tuples {
    ($(($($part:ident $index:tt),+))*) => {$(
        impl<$($part: Pack),+> Pack for ($($part,)+) {
            const PLAIN: bool = $($part::PLAIN)&&+;

            #[inline(always)]
            fn pack(&self, bits: &mut Writer<'_>) {
                $(self.$index.pack(bits);)+
            }

            #[inline(always)]
            fn unpack(bits: &mut Reader<'_>) -> Self {
                ($($part::unpack(bits),)+)
            }

            #[inline(always)]
            fn unpack_over(&mut self, bits: &mut Reader<'_>) {
                $(self.$index.unpack_over(bits);)+
            }

            #[inline]
            fn copy_from(&mut self, source: &Self) {
                $(self.$index.copy_from(&source.$index);)+
            }

            #[inline]
            fn same(&self, other: &Self) -> bool {
                $(self.$index.same(&other.$index))&+
            }
        }
    )*};
}

tuples! {
    (A 0)
    (A 0, B 1)
    (A 0, B 1, C 2)
    (A 0, B 1, C 2, D 3)
    (A 0, B 1, C 2, D 3, E 4)
    (A 0, B 1, C 2, D 3, E 4, F 5)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7)
}

impl<T: Pack> Pack for Option<T> {
    const PLAIN: bool = T::PLAIN;

    #[inline(always)]
    fn pack(&self, bits: &mut Writer<'_>) {
        self.is_some().pack(bits);
        if let Some(value) = self {
            value.pack(bits);
        }
    }

    #[inline(always)]
    fn unpack(bits: &mut Reader<'_>) -> Self {
        bool::unpack(bits).then(|| T::unpack(bits))
    }

    #[inline]
    fn copy_from(&mut self, source: &Self) {
        match (self, source) {
            (Some(own), Some(other)) if needs_drop::<T>() => own.copy_from(other),
            (own, _) => *own = source.clone(),
        }
    }

    #[inline]
    fn same(&self, other: &Self) -> bool {
        match (self, other) {
            (Some(a), Some(b)) => a.same(b),
            _ => self.is_some() == other.is_some(),
        }
    }
}

impl<T: Pack, E: Pack> Pack for Result<T, E> {
    const PLAIN: bool = T::PLAIN && E::PLAIN;

    #[inline(always)]
    fn pack(&self, bits: &mut Writer<'_>) {
        self.is_ok().pack(bits);
        match self {
            Ok(value) => value.pack(bits),
            Err(error) => error.pack(bits),
        }
    }

    #[inline(always)]
    fn unpack(bits: &mut Reader<'_>) -> Self {
        if bool::unpack(bits) {
            Ok(T::unpack(bits))
        } else {
            Err(E::unpack(bits))
        }
    }

    #[inline]
    fn same(&self, other: &Self) -> bool {
        match (self, other) {
            (Ok(a), Ok(b)) => a.same(b),
            (Err(a), Err(b)) => a.same(b),
            _ => false,
        }
    }
}

impl<T: Pack> Pack for Box<T> {
    fn pack(&self, bits: &mut Writer<'_>) {
        T::pack(self, bits);
    }

    fn unpack(bits: &mut Reader<'_>) -> Self {
        Self::new(T::unpack(bits))
    }

    fn unpack_over(&mut self, bits: &mut Reader<'_>) {
        T::unpack_over(self, bits);
    }

    fn copy_from(&mut self, source: &Self) {
        T::copy_from(self, source);
    }

    #[inline]
    fn same(&self, other: &Self) -> bool {
        T::same(self, other)
    }
}

#[inline(always)]
fn put_len(len: usize, bits: &mut Writer<'_>) {
    let len = u32::try_from(len).expect("a state holds over 2^32 items");
    len.pack(bits);
}

#[inline(always)]
fn take_len(bits: &mut Reader<'_>) -> usize {
    u32::unpack(bits) as usize
}

#[inline(always)]
fn pack_all<'i, T: Pack + 'i>(items: impl ExactSizeIterator<Item = &'i T>, bits: &mut Writer<'_>) {
    put_len(items.len(), bits);
    for item in items {
        item.pack(bits);
    }
}

fn unpack_all<T: Pack, C: FromIterator<T>>(bits: &mut Reader<'_>) -> C {
    (0..take_len(bits)).map(|_| T::unpack(bits)).collect()
}

impl<T: Pack, const N: usize> Pack for [T; N] {
    const PLAIN: bool = T::PLAIN;

    #[inline(always)]
    fn pack(&self, bits: &mut Writer<'_>) {
        for item in self {
            item.pack(bits);
        }
    }

    #[inline(always)]
    fn unpack(bits: &mut Reader<'_>) -> Self {
        std::array::from_fn(|_| T::unpack(bits))
    }

    #[inline(always)]
    fn unpack_over(&mut self, bits: &mut Reader<'_>) {
        for item in self {
            item.unpack_over(bits);
        }
    }

    #[inline]
    fn copy_from(&mut self, source: &Self) {
        raw::copy(self, source);
    }

    #[inline]
    fn same(&self, other: &Self) -> bool {
        T::same_items(self, other)
    }
}

macro_rules! slices {
    ($($ty:ty),*) => {$(
        impl<T: Pack> Pack for $ty {
            #[inline(always)]
            fn pack(&self, bits: &mut Writer<'_>) {
                pack_all(self.iter(), bits);
            }

            fn unpack(bits: &mut Reader<'_>) -> Self {
                unpack_all::<T, _>(bits)
            }

            #[inline(always)]
            fn unpack_over(&mut self, bits: &mut Reader<'_>) {
                let len = take_len(bits);
                if len != self.len() {
                    let mut items = Vec::from(std::mem::take(self));
                    items.clear();
                    for _ in 0..len {
                        items.push(T::unpack(bits));
                    }
                    *self = items.into();
                    return;
                }
                for item in self.iter_mut() {
                    item.unpack_over(bits);
                }
            }

            #[inline]
            fn copy_from(&mut self, source: &Self) {
                if self.len() == source.len() {
                    raw::copy(self, source);
                } else {
                    self.clone_from(source);
                }
            }

            #[inline]
            fn same(&self, other: &Self) -> bool {
                raw::same_bytes(self, other) == Some(true)
                    || self.len() == other.len() && T::same_items(self, other)
            }
        }
    )*};
}

slices!(Vec<T>, Box<[T]>);

impl<T: Pack> Pack for VecDeque<T> {
    fn pack(&self, bits: &mut Writer<'_>) {
        pack_all(self.iter(), bits);
    }

    fn unpack(bits: &mut Reader<'_>) -> Self {
        unpack_all(bits)
    }

    fn unpack_over(&mut self, bits: &mut Reader<'_>) {
        self.clear();
        self.extend((0..take_len(bits)).map(|_| T::unpack(bits)));
    }

    #[inline]
    fn same(&self, other: &Self) -> bool {
        self.len() == other.len() && self.iter().zip(other).all(|(a, b)| a.same(b))
    }
}

impl<T: Pack + Ord> Pack for BTreeSet<T> {
    fn pack(&self, bits: &mut Writer<'_>) {
        pack_all(self.iter(), bits);
    }

    fn unpack(bits: &mut Reader<'_>) -> Self {
        unpack_all(bits)
    }

    #[inline]
    fn same(&self, other: &Self) -> bool {
        self.len() == other.len() && self.iter().zip(other).all(|(a, b)| a.same(b))
    }
}

impl<K: Pack + Ord, V: Pack> Pack for BTreeMap<K, V> {
    fn pack(&self, bits: &mut Writer<'_>) {
        put_len(self.len(), bits);
        for (key, value) in self {
            key.pack(bits);
            value.pack(bits);
        }
    }

    fn unpack(bits: &mut Reader<'_>) -> Self {
        unpack_all::<(K, V), _>(bits)
    }

    #[inline]
    fn same(&self, other: &Self) -> bool {
        self.len() == other.len()
            && self
                .iter()
                .zip(other)
                .all(|(a, b)| a.0.same(b.0) && a.1.same(b.1))
    }
}

impl Pack for String {
    fn pack(&self, bits: &mut Writer<'_>) {
        pack_all(self.as_bytes().iter(), bits);
    }

    fn unpack(bits: &mut Reader<'_>) -> Self {
        Self::from_utf8(unpack_all::<u8, _>(bits)).unwrap_or_default()
    }
}

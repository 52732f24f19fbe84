//! [`Pack`] for the standard library's types, other than its collections.

use std::cmp::{Ordering, Reverse};
use std::marker::PhantomData;
use std::mem::needs_drop;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, SocketAddrV4, SocketAddrV6};
use std::num::{NonZero, Saturating, Wrapping};
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use super::{Comparison, Pack, Reader, Writer, total_width};
use crate::model::raw;

macro_rules! scalar {
    ($($ty:ty $([$width:literal])?: |$value:ident, $bits:ident| $pack:expr, $unpack:expr;)*) => {$(
        impl Pack for $ty {
            const PLAIN: bool = true;
            $(const WIDTH: u32 = $width;)?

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
            fn compare_items(own: &[Self], other: &[Self], _: &mut Comparison<'_>) -> bool {
                own == other
            }
        }
    )*};
}

scalar! {
    bool[1]: |v, bits| bits.put(v.into(), 1), bits.take(1) != 0;
    u8[8]: |v, bits| bits.put(v.into(), 8), bits.take(8) as u8;
    i8[8]: |v, bits| (v as u8).pack(bits), u8::unpack(bits) as i8;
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
            const WIDTH: u32 = total_width(&[$($part::WIDTH),+]);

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
            fn compare(&self, other: &Self, how: &mut Comparison<'_>) -> bool {
                $(self.$index.compare(&other.$index, how))&+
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

    #[inline(always)]
    fn unpack_over(&mut self, bits: &mut Reader<'_>) {
        match (bool::unpack(bits), self) {
            (true, Some(own)) if needs_drop::<T>() => own.unpack_over(bits),
            (is_some, own) => *own = is_some.then(|| T::unpack(bits)),
        }
    }

    #[inline]
    fn copy_from(&mut self, source: &Self) {
        match (self, source) {
            (Some(own), Some(other)) if needs_drop::<T>() => own.copy_from(other),
            (own, _) => *own = source.clone(),
        }
    }

    #[inline]
    fn compare(&self, other: &Self, how: &mut Comparison<'_>) -> bool {
        match (self, other) {
            (Some(a), Some(b)) => a.compare(b, how),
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
    fn compare(&self, other: &Self, how: &mut Comparison<'_>) -> bool {
        match (self, other) {
            (Ok(a), Ok(b)) => a.compare(b, how),
            (Err(a), Err(b)) => a.compare(b, how),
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
    fn compare(&self, other: &Self, how: &mut Comparison<'_>) -> bool {
        T::compare(self, other, how)
    }
}

impl<T: Pack, const N: usize> Pack for [T; N] {
    const PLAIN: bool = T::PLAIN;

    #[inline(always)]
    fn pack(&self, bits: &mut Writer<'_>) {
        bits.put_items(self, needs_drop::<T>());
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
    fn compare(&self, other: &Self, how: &mut Comparison<'_>) -> bool {
        T::compare_items(self, other, how)
    }
}

impl<T: Pack> Pack for Arc<T> {
    fn pack(&self, bits: &mut Writer<'_>) {
        T::pack(self, bits);
    }

    fn unpack(bits: &mut Reader<'_>) -> Self {
        Self::new(T::unpack(bits))
    }

    fn compare(&self, other: &Self, _: &mut Comparison<'_>) -> bool {
        Self::ptr_eq(self, other) || T::same(self, other)
    }
}

/// Types that are packed, and compared, as some other value that says as much.
macro_rules! converted {
    ($([$($bounds:tt)*] $ty:ty as $inner:ty: $into:expr, $from:expr;)*) => {$(
        impl<$($bounds)*> Pack for $ty {
            const PLAIN: bool = <$inner>::PLAIN;

            #[inline]
            fn pack(&self, bits: &mut Writer<'_>) {
                let into: fn(&Self) -> $inner = $into;
                into(self).pack(bits);
            }

            #[inline]
            fn unpack(bits: &mut Reader<'_>) -> Self {
                let from: fn($inner) -> Self = $from;
                from(<$inner>::unpack(bits))
            }

            #[inline]
            fn compare(&self, other: &Self, how: &mut Comparison<'_>) -> bool {
                let into: fn(&Self) -> $inner = $into;
                into(self).compare(&into(other), how)
            }
        }
    )*};
}

converted! {
    [] f32 as u32: |v| v.to_bits().reverse_bits(), |v| f32::from_bits(v.reverse_bits());
    [] f64 as u64: |v| v.to_bits().reverse_bits(), |v| f64::from_bits(v.reverse_bits());
    [] Ordering as (bool, bool): |v| (v.is_gt(), v.is_lt()), |(gt, lt)| gt.cmp(&lt);
    [] Ipv4Addr as [u8; 4]: |v| v.octets(), |v| v.into();
    [] Ipv6Addr as u128: |v| v.to_bits(), |v| v.into();
    [] IpAddr as Result<Ipv4Addr, Ipv6Addr>:
        |v| match *v { IpAddr::V4(v) => Ok(v), IpAddr::V6(v) => Err(v) },
        |v| v.map_or_else(IpAddr::V6, IpAddr::V4);
    [] SocketAddrV4 as (Ipv4Addr, u16): |v| (*v.ip(), v.port()), |v| SocketAddrV4::new(v.0, v.1);
    [] SocketAddrV6 as (Ipv6Addr, u16, u32, u32):
        |v| (*v.ip(), v.port(), v.flowinfo(), v.scope_id()),
        |v| SocketAddrV6::new(v.0, v.1, v.2, v.3);
    [] SocketAddr as Result<SocketAddrV4, SocketAddrV6>:
        |v| match *v { SocketAddr::V4(v) => Ok(v), SocketAddr::V6(v) => Err(v) },
        |v| v.map_or_else(SocketAddr::V6, SocketAddr::V4);
    [T: Pack] Reverse<T> as T: |v| v.0.clone(), Reverse;
    [T: Pack] Wrapping<T> as T: |v| v.0.clone(), Wrapping;
    [T: Pack] Saturating<T> as T: |v| v.0.clone(), Saturating;
    [T: Pack] Range<T> as (T, T): |v| (v.start.clone(), v.end.clone()), |v| v.0..v.1;
}

macro_rules! non_zero {
    ($($int:ty),*) => {
        converted! {$(
            [] NonZero<$int> as $int: |v| v.get(), |v| NonZero::new(v).expect("it was not zero");
        )*}
    };
}

non_zero!(
    u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize
);

//! Memory as the machine sees it: all the crate's `unsafe` code. It changes speed, never a result.

#![allow(unsafe_code)]

use std::mem::MaybeUninit;

use super::pack::Pack;

/// Whether a `T` is all in its own bytes: numbers and tags, with no pointer.
pub(crate) const fn is_plain<T: Pack>() -> bool {
    T::PLAIN && !std::mem::needs_drop::<T>()
}

/// Copies between slices of one length. Plain values are copied with their padding, so that
/// [`same_bytes`] then finds them equal.
#[inline(always)]
pub(crate) fn copy<T: Pack>(own: &mut [T], source: &[T]) {
    let source = &source[..own.len()];
    if is_plain::<T>() {
        // SAFETY: the slices are of one length and cannot overlap, and a plain value owns nothing.
        unsafe { std::ptr::copy_nonoverlapping(source.as_ptr(), own.as_mut_ptr(), own.len()) };
    } else {
        own.iter_mut().zip(source).for_each(|(a, b)| a.copy_from(b));
    }
}

/// Whether two slices of plain values have the same bytes, where that is quick to tell. If so they
/// are equal. If not they may be equal still, and differ in their padding.
#[inline(always)]
pub(crate) fn same_bytes<T: Pack>(a: &[T], b: &[T]) -> Option<bool> {
    let len = size_of_val(a);
    if !is_plain::<T>() || len < 16 || len != size_of_val(b) {
        return None;
    }
    #[cfg(all(target_arch = "x86_64", target_feature = "sse2", not(miri)))]
    {
        use std::arch::x86_64::{__m128i, _mm_and_si128, _mm_cmpeq_epi8, _mm_movemask_epi8};
        // SAFETY: each read is of 16 bytes within a slice. Rust code may not read padding, but
        // assembly may, and gets some value. The target has SSE2.
        unsafe {
            let read = |slice: &[T], at: usize| {
                let bytes: __m128i;
                std::arch::asm!(
                    "movups {bytes}, [{place}]",
                    place = in(reg) slice.as_ptr().cast::<u8>().add(at),
                    bytes = out(xmm_reg) bytes,
                    options(pure, readonly, nostack, preserves_flags),
                );
                bytes
            };
            let equal_at = |at: usize| _mm_cmpeq_epi8(read(a, at), read(b, at));
            let (mut all, mut at) = (equal_at(len - 16), 0);
            while at + 32 < len {
                all = _mm_and_si128(all, _mm_and_si128(equal_at(at), equal_at(at + 16)));
                at += 32;
            }
            if at + 16 < len {
                all = _mm_and_si128(all, equal_at(at));
            }
            Some(_mm_movemask_epi8(all) == 0xffff)
        }
    }
    #[cfg(not(all(target_arch = "x86_64", target_feature = "sse2", not(miri))))]
    None
}

/// Makes each of `own` a copy of `source`, as [`copy`] does.
#[inline(always)]
pub(crate) fn fill<T: Pack>(own: &mut [T], source: &T) {
    if !is_plain::<T>() {
        return own.iter_mut().for_each(|place| place.copy_from(source));
    }
    // SAFETY: any bytes are a `MaybeUninit`, which keeps its padding, and a plain value owns nothing.
    unsafe {
        let bytes = std::ptr::from_ref(source).cast::<MaybeUninit<T>>().read();
        for place in own {
            std::ptr::copy_nonoverlapping(bytes.as_ptr(), place, 1);
        }
    }
}

/// A bit for each of `bytes` that equals `wanted`.
#[inline(always)]
pub(crate) fn equal_bytes(bytes: &[u8; 16], wanted: u8) -> u32 {
    #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
    // SAFETY: the target has SSE2, and the read is of just these bytes.
    unsafe {
        use std::arch::x86_64::{
            _mm_cmpeq_epi8, _mm_loadu_si128, _mm_movemask_epi8, _mm_set1_epi8,
        };
        let all = _mm_loadu_si128(bytes.as_ptr().cast());
        _mm_movemask_epi8(_mm_cmpeq_epi8(all, _mm_set1_epi8(wanted as i8))) as u32
    }
    #[cfg(not(all(target_arch = "x86_64", target_feature = "sse2")))]
    (0..16).fold(0, |mask, at| mask | u32::from(bytes[at] == wanted) << at)
}

/// Starts to bring `value` into the cache.
#[inline(always)]
pub(crate) fn prefetch<T: Copy>(value: &T) {
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        // SAFETY: every x86-64 processor has SSE, and a prefetch has no effect on the program.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(std::ptr::from_ref(value).cast()) };
    }
    // Elsewhere a read that nothing waits for does much the same.
    #[cfg(not(target_arch = "x86_64"))]
    std::hint::black_box(*value);
}

/// An empty list with room for `len` values, in huge pages where Linux has them. Reads at random places
/// then seldom wait for the page tables.
pub(crate) fn with_huge_pages<T>(len: usize) -> Vec<T> {
    let list: Vec<T> = Vec::with_capacity(len);
    #[cfg(all(target_os = "linux", not(miri)))]
    {
        const HUGE: usize = 2 << 20;
        let start = list.as_ptr().cast::<u8>().cast_mut();
        let skip = start.addr().next_multiple_of(HUGE) - start.addr();
        let bytes = (len * size_of::<T>()).saturating_sub(skip) / HUGE * HUGE;
        if bytes > 0 {
            // SAFETY: the range lies in the list's allocation, and this advice leaves its contents
            // alone. If it fails, the pages stay small.
            unsafe { libc::madvise(start.wrapping_add(skip).cast(), bytes, libc::MADV_HUGEPAGE) };
        }
    }
    list
}

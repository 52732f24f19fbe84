//! Hints to the processor and the kernel. They change how fast memory is read, never what it holds.

#![allow(unsafe_code)]

/// Starts to bring `value` into the cache.
#[inline(always)]
pub(super) fn prefetch<T: Copy>(value: &T) {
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

/// A list of `len` default values, in huge pages where Linux has them. Reads at random places
/// then seldom wait for the page tables.
pub(super) fn in_huge_pages<T: Copy + Default>(len: usize) -> Vec<T> {
    let mut list: Vec<T> = Vec::with_capacity(len);
    #[cfg(all(target_os = "linux", not(miri)))]
    {
        const HUGE: usize = 2 << 20;
        let start = list.as_mut_ptr().cast::<u8>();
        let skip = start.addr().next_multiple_of(HUGE) - start.addr();
        let bytes = (len * size_of::<T>()).saturating_sub(skip) / HUGE * HUGE;
        if bytes > 0 {
            // SAFETY: the range lies in the list's allocation, and this advice leaves its contents
            // alone. If it fails, the pages stay small.
            unsafe { libc::madvise(start.wrapping_add(skip).cast(), bytes, libc::MADV_HUGEPAGE) };
        }
    }
    list.resize(len, T::default());
    list
}

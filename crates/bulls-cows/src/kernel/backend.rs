//! The sets of vector instructions that the kernel is compiled for.

use std::fmt;

use fearless_simd::{Level, Simd};

/// A set of vector instructions that this processor has. All of them give the same answers.
///
/// The default is the widest. The others serve tests and benchmarks, through
/// [`Solver::backend`](crate::Solver::backend).
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Backend(Kind);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Kind {
    Portable,
    Avx2,
    Avx512,
}

/// Work that is written once, for vectors of any width.
pub(crate) trait Vectorised {
    type Output;

    /// Must be `#[inline(always)]`, like all that it calls with vectors: only code that is inlined
    /// into [`Simd::vectorize`] is compiled for the wider instructions.
    fn run<S: Simd>(self, simd: S) -> Self::Output;
}

impl Backend {
    /// What every processor of the target has: SSE2, NEON, or no vectors at all.
    pub const PORTABLE: Self = Self(Kind::Portable);

    /// The back ends that this processor can run, narrowest first.
    pub fn available() -> impl DoubleEndedIterator<Item = Self> + Clone {
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        let (avx2, avx512) = (
            Level::new().as_avx2().is_some(),
            Level::new().as_avx512().is_some(),
        );
        #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
        let (avx2, avx512) = (false, false);
        [
            (Kind::Portable, true),
            (Kind::Avx2, avx2),
            (Kind::Avx512, avx512),
        ]
        .into_iter()
        .filter_map(|(kind, present)| present.then_some(Self(kind)))
    }

    /// `portable`, `avx2` or `avx512`.
    pub fn name(self) -> &'static str {
        match self.0 {
            Kind::Portable => "portable",
            Kind::Avx2 => "avx2",
            Kind::Avx512 => "avx512",
        }
    }

    #[inline]
    pub(crate) fn run<W: Vectorised>(self, work: W) -> W::Output {
        #[inline(always)]
        fn on<S: Simd, W: Vectorised>(simd: S, work: W) -> W::Output {
            simd.vectorize(
                #[inline(always)]
                || work.run(simd),
            )
        }
        let level = Level::new();
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        match (self.0, level.as_avx2(), level.as_avx512()) {
            (Kind::Avx512, _, Some(simd)) => return on(simd, work),
            (Kind::Avx2, Some(simd), _) => return on(simd, work),
            _ => {}
        }
        // `dispatch!` would compile the kernel for every level of x86 once more.
        #[cfg(target_arch = "x86_64")]
        return on(level.as_sse2().expect("SSE2 is part of x86-64"), work);
        #[cfg(not(target_arch = "x86_64"))]
        return fearless_simd::dispatch!(level, simd => on(simd, work));
    }
}

impl Default for Backend {
    fn default() -> Self {
        Self::available().next_back().unwrap_or(Self::PORTABLE)
    }
}

impl fmt::Debug for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Backend({self})")
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

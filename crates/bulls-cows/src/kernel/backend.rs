//! The sets of vector instructions that the kernel is compiled for.

use std::fmt;

/// A set of vector instructions that this processor has. All of them give the same answers.
///
/// The default is the fastest: the widest, except that AVX2 goes before AVX-512, whose vectors
/// the families of a board seldom fill. The others serve tests and benchmarks, through
/// [`Solver::backend`](crate::Solver::backend).
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Backend(Kind);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    Portable,
    Sse42,
    Avx2,
    Avx512,
}

/// Evaluates `$work` with `$simd` as the token of a [`Backend`]. It is compiled once for each.
///
/// Whatever `$work` calls with vectors must be `#[inline(always)]`: only code that is inlined
/// into `Simd::vectorize` is compiled for the wider instructions.
macro_rules! dispatch {
    (@on $token:expr, $simd:pat => $work:expr) => {{
        let token = $token.expect("a back end exists only if the processor has it");
        let $simd = token;
        fearless_simd::Simd::vectorize(token, #[inline(always)] || $work)
    }};
    ($backend:expr, $simd:pat => $work:expr) => {{
        let level = fearless_simd::Level::new();
        match $backend.kind() {
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            $crate::kernel::backend::Kind::Avx512 => dispatch!(@on level.as_avx512(), $simd => $work),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            $crate::kernel::backend::Kind::Avx2 => dispatch!(@on level.as_avx2(), $simd => $work),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            $crate::kernel::backend::Kind::Sse42 => dispatch!(@on level.as_sse4_2(), $simd => $work),
            // The library's own macro would compile `$work` for every level of x86 once more.
            #[cfg(target_arch = "x86_64")]
            _ => dispatch!(@on level.as_sse2(), $simd => $work),
            #[cfg(not(target_arch = "x86_64"))]
            _ => fearless_simd::dispatch!(level, token => dispatch!(@on Some(token), $simd => $work)),
        }
    }};
}
pub(crate) use dispatch;

impl Backend {
    /// What every processor of the target has: SSE2, NEON, or no vectors at all.
    pub const PORTABLE: Self = Self(Kind::Portable);

    /// The back ends that this processor can run, narrowest first.
    pub fn available() -> impl DoubleEndedIterator<Item = Self> + Clone {
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        let [sse42, avx2, avx512] = {
            let level = fearless_simd::Level::new();
            [
                level.as_sse4_2().is_some(),
                level.as_avx2().is_some(),
                level.as_avx512().is_some(),
            ]
        };
        #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
        let [sse42, avx2, avx512] = [false; 3];
        let kinds = [Kind::Portable, Kind::Sse42, Kind::Avx2, Kind::Avx512].into_iter();
        kinds
            .zip([true, sse42, avx2, avx512])
            .filter_map(|(kind, present)| present.then_some(Self(kind)))
    }

    /// `portable`, `sse4.2`, `avx2` or `avx512`.
    pub fn name(self) -> &'static str {
        match self.0 {
            Kind::Portable => "portable",
            Kind::Sse42 => "sse4.2",
            Kind::Avx2 => "avx2",
            Kind::Avx512 => "avx512",
        }
    }

    pub(crate) fn kind(self) -> Kind {
        self.0
    }
}

impl Default for Backend {
    fn default() -> Self {
        let fastest = Self::available().rfind(|backend| backend.0 != Kind::Avx512);
        fastest.unwrap_or(Self::PORTABLE)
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

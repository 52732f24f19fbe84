//! The built-in measures as costs to minimise: exact, bounded from below, and estimated in vectors.

use fearless_simd::prelude::*;
use fearless_simd::u8x16;

use super::byte_scale::ByteScale;
use super::{Forecast, Strategy, TOLERANCE};
use crate::kernel::{Counter, widen};
use crate::rules::weighted_log;

/// The fraction bits of an entropy's cost. 2²⁴ candidates in one part still fit 64 bits.
const FRACTION: u32 = 34;

/// One guess, in the costs of a [`Forecast`]. A class of 15 then has an estimate that fits a byte.
pub(crate) const GUESS: u64 = 3 << FRACTION;

/// Sizes below this are looked up.
const TABULATED: usize = 512;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    /// Σ n·log₂ n, which falls as the entropy rises.
    Entropy,
    /// Σ n².
    Squares,
    /// Σ (n − 1) over the parts that are not empty.
    Collisions,
    /// The largest n.
    Largest,
    /// The guesses that a [`Forecast`] expects.
    Guesses,
}

/// The cost of a partition, made from the costs of its parts.
///
/// Costs are integers, so the order of a sum does not matter. Each is convex in the size of a part,
/// so no split of a class costs less than an even one.
pub(super) struct Cost {
    kind: Kind,
    forecast: Forecast,
    length: usize,
    parts: Vec<u64>,
    /// By the symbols that a class shares, then by its size: the cost of an even split.
    bounds: Vec<[u64; TABULATED]>,
    /// The same costs for small sets.
    pub bytes: ByteScale,
}

impl Cost {
    pub fn new(strategy: Strategy, length: usize) -> Self {
        let kind = match strategy {
            Strategy::Minimax => Kind::Largest,
            Strategy::Expected => Kind::Squares,
            Strategy::Parts => Kind::Collisions,
            Strategy::Entropy | Strategy::Structural | Strategy::First => Kind::Entropy,
        };
        Self::tabulated(kind, Forecast::default(), length)
    }

    /// The guesses that `forecast` expects, but for a term that is the same for every guess.
    pub fn of_forecast(forecast: Forecast, length: usize) -> Self {
        Self::tabulated(Kind::Guesses, forecast, length)
    }

    fn tabulated(kind: Kind, forecast: Forecast, length: usize) -> Self {
        let mut cost = Self {
            kind,
            forecast,
            length,
            parts: Vec::new(),
            bounds: Vec::new(),
            bytes: ByteScale::default(),
        };
        cost.parts = (0..TABULATED as u32)
            .map(|size| cost.compute_part(size))
            .collect();
        cost.bounds = (0..=length)
            .map(|shared| std::array::from_fn(|size| cost.compute_bound(shared, size as u32)))
            .collect();
        let shift = match kind {
            Kind::Entropy | Kind::Guesses => FRACTION - 2,
            _ => 0,
        };
        let by_maximum = kind == Kind::Largest;
        cost.bytes = ByteScale::new(&cost.parts, cost.handicap(), by_maximum, shift, length);
        cost
    }

    #[inline(never)]
    fn compute_part(&self, size: u32) -> u64 {
        match self.kind {
            Kind::Entropy => (weighted_log(size) * (1u64 << FRACTION) as f64 + 0.5) as u64,
            Kind::Squares => u64::from(size).pow(2),
            Kind::Collisions => size.saturating_sub(1).into(),
            Kind::Largest => size.into(),
            Kind::Guesses => self.forecast.of_part(size),
        }
    }

    #[inline(never)]
    fn compute_bound(&self, shared: usize, size: u32) -> u64 {
        if shared == self.length && size == 0 {
            return self.handicap();
        }
        let parts = even_split(self.length, shared, size).into_iter();
        parts.fold(0, |cost, (count, size)| match self.kind {
            Kind::Largest => cost.max(u64::from(count.min(1) * size)),
            _ => cost + u64::from(count) * self.part(size),
        })
    }

    /// What a guess pays on top of its parts if it cannot win.
    #[inline(always)]
    pub fn handicap(&self) -> u64 {
        if self.kind == Kind::Guesses { GUESS } else { 0 }
    }

    /// The cost of one part.
    #[inline(always)]
    pub fn part(&self, size: u32) -> u64 {
        match self.parts.get(size as usize) {
            Some(&cost) => cost,
            None => self.compute_part(size),
        }
    }

    /// The least that a class of this size can cost.
    #[inline(always)]
    pub fn bound(&self, shared: usize, size: u32) -> u64 {
        match self.bounds[shared].get(size as usize) {
            Some(&cost) => cost,
            None => self.compute_bound(shared, size),
        }
    }

    /// For each family that is `listed`, joins the lower bound of its class of `shared` symbols to
    /// its total. Where that is quicker, the other totals are changed too.
    #[inline(always)]
    pub fn join_bounds(
        &self,
        (shared, sizes): (usize, &[u32]),
        candidates: usize,
        listed: &[u64],
        totals: &mut [u64],
    ) {
        if candidates < TABULATED && self.kind != Kind::Largest {
            let (table, pairs) = (&self.bounds[shared], totals.iter_mut().zip(sizes));
            return pairs.for_each(|(total, &size)| *total += table[size as usize % TABULATED]);
        }
        for family in listed.iter().map(|&family| family as usize) {
            totals[family] = self.join(totals[family], self.bound(shared, sizes[family]));
        }
    }

    /// The cost of two sets of parts together.
    #[inline(always)]
    pub fn join(&self, a: u64, b: u64) -> u64 {
        if self.kind == Kind::Largest {
            a.max(b)
        } else {
            a + b
        }
    }

    /// The most that some parts may cost, if with `others` they are to stay within `ceiling`.
    #[inline(always)]
    pub fn allowance(&self, ceiling: u64, others: u64) -> u64 {
        if self.kind == Kind::Largest {
            ceiling
        } else {
            ceiling.saturating_sub(others)
        }
    }

    /// The cost of a guess that tells all candidates apart.
    #[inline(always)]
    pub fn perfect(&self, candidates: usize) -> u64 {
        if self.kind == Kind::Largest {
            1
        } else {
            candidates as u64 * self.part(1)
        }
    }

    /// What a split into so many pairs, and single candidates, costs more than a perfect one.
    #[inline(always)]
    pub fn of_pairs(&self, pairs: usize) -> u64 {
        if self.kind == Kind::Largest {
            pairs.min(1) as u64
        } else {
            pairs as u64 * (self.part(2) - 2 * self.part(1))
        }
    }

    /// By how much two costs may differ and be equal.
    pub fn tolerance(&self, candidates: usize) -> u64 {
        match self.kind {
            Kind::Entropy => (TOLERANCE * candidates as f64 * (1u64 << FRACTION) as f64) as u64,
            _ => 0,
        }
    }

    /// The estimates for a set of `candidates` secrets.
    pub fn estimator(&self, candidates: usize) -> Estimator {
        let shift = match self.kind {
            Kind::Entropy | Kind::Guesses => FRACTION - 2,
            Kind::Squares => (2 * candidates.ilog2()).saturating_sub(28),
            Kind::Collisions | Kind::Largest => 0,
        };
        // Floats hold whole numbers exactly up to 2²⁴. Past that, stay below their rounding.
        let rounding = if candidates > 1 << 12 { 0.999_99 } else { 1.0 };
        let scale = match self.kind {
            Kind::Entropy => 4.0,
            Kind::Guesses => (GUESS >> shift) as f32,
            Kind::Squares => rounding / (1u32 << shift) as f32,
            Kind::Collisions | Kind::Largest => 1.0,
        };
        let small = std::array::from_fn(|size| (self.parts[size] >> shift) as u8);
        Estimator {
            kind: self.kind,
            shift,
            scale,
            small,
            slope: (self.forecast.slope * std::f64::consts::LN_2) as f32,
            per_knee: self.forecast.knee.recip() as f32,
        }
    }

    /// The exact cost of a counted class, for one guess of the batch.
    #[inline(always)]
    pub fn class(&self, counter: &Counter, shared: usize, guess: usize) -> u64 {
        Counter::parts(shared).fold(0, |cost, part| {
            self.join(cost, self.part(counter.size(shared, part, guess)))
        })
    }
}

/// The most even split of a class that shares `shared` symbols: how many parts have which size.
pub(super) fn even_split(length: usize, shared: usize, size: u32) -> [(u32, u32); 3] {
    // In the class that shares every symbol, the winning part holds one code at most, and the reply
    // with exactly one cow cannot occur.
    let (winners, parts) = match shared as u32 {
        all if shared == length => (size.min(1), (all - 1).max(1)),
        shared => (0, shared + 1),
    };
    let (small, larger) = ((size - winners) / parts, (size - winners) % parts);
    [(winners, 1), (parts - larger, small), (larger, small + 1)]
}

/// Costs for a vector of guesses at once, in 31 bits and never too high.
#[derive(Clone, Copy)]
pub(super) struct Estimator {
    kind: Kind,
    /// An estimate's unit is 2^`shift` of an exact cost's.
    shift: u32,
    scale: f32,
    /// The estimates of parts of 0 to 15 candidates. Their sum over a class of 15 fits a byte.
    small: [u8; 16],
    /// The terms of a [`Forecast`], for logarithms to base 2.
    slope: f32,
    per_knee: f32,
}

impl Estimator {
    /// The highest estimate that a cost of at most `cost` can have.
    #[inline(always)]
    pub fn limit(&self, cost: u64) -> i32 {
        (cost >> self.shift).min(i32::MAX as u64) as i32
    }

    #[inline(always)]
    pub fn join<S: Simd>(&self, a: S::i32s, b: S::i32s) -> S::i32s {
        if self.kind == Kind::Largest {
            a.max(b)
        } else {
            a + b
        }
    }

    /// The estimates of a counted class, for the vector of guesses that starts `at` in the batch.
    #[inline(always)]
    pub fn class<S: Simd>(
        &self,
        simd: S,
        counter: &Counter,
        shared: usize,
        at: usize,
    ) -> [S::i32s; 4] {
        let (size, lanes) = (counter.sizes[shared], at..at + S::u8s::LEN);
        if size < 16 {
            let table = S::u8s::block_splat(u8x16::load_array_ref(simd, &self.small));
            let mut sum = S::u8s::splat(simd, 0);
            for part in Counter::parts(shared) {
                let sizes = S::u8s::from_slice(simd, &counter.narrow(part)[lanes.clone()]);
                let cost = table.swizzle_dyn_within_blocks(sizes);
                sum = if self.kind == Kind::Largest {
                    sum.max(cost)
                } else {
                    sum + cost
                };
            }
            let [a, b, c, d] = widen::<S>(sum);
            return [a.bitcast(), b.bitcast(), c.bitcast(), d.bitcast()];
        }
        let mut sums = [S::f32s::splat(simd, 0.0); 4];
        for part in Counter::parts(shared) {
            let mut sizes = [S::u32s::splat(simd, 0); 4];
            if size < 256 {
                let row = &counter.narrow(part)[lanes.clone()];
                sizes = widen::<S>(S::u8s::from_slice(simd, row));
            } else {
                let row = &counter.wide(part)[lanes.clone()];
                for (index, sizes) in sizes.iter_mut().enumerate() {
                    *sizes =
                        S::u32s::from_slice(simd, &row[index * S::u32s::LEN..][..S::u32s::LEN]);
                }
            }
            for index in 0..4 {
                let size = sizes[index].bitcast::<S::i32s>().to_float::<S::f32s>();
                let sum = sums[index];
                sums[index] = match self.kind {
                    Kind::Entropy => size.mul_add(log2_from_below(simd, size), sum),
                    Kind::Squares => size.mul_add(size, sum),
                    Kind::Collisions => sum + (size - 1.0).max(0.0),
                    Kind::Largest => sum.max(size),
                    Kind::Guesses => {
                        let log = log2_from_below(simd, size.mul_add(self.per_knee, 1.0));
                        (size * self.slope).mul_add(log, sum + (size - 1.0).max(0.0))
                    }
                };
            }
        }
        let mut estimates = [S::i32s::splat(simd, 0); 4];
        for index in 0..4 {
            estimates[index] = (sums[index] * self.scale).to_int();
        }
        estimates
    }
}

/// Between 0.0005 and 0.011 below log₂ x, for x from 1; finite for 0.
///
/// The bits of a float, read as a number, are its exponent plus its mantissa m. A parabola in m
/// corrects that to the logarithm.
#[inline(always)]
fn log2_from_below<S: Simd>(simd: S, x: S::f32s) -> S::f32s {
    let bits: S::i32s = x.bitcast();
    let mantissa: S::f32s = (bits & 0x007f_ffff | 0x3f80_0000).bitcast();
    let slope = mantissa.mul_add(-0.344_848_43, 1.024_665_8);
    let correction = mantissa.mul_add(slope, S::f32s::splat(simd, -127.680_5));
    bits.to_float::<S::f32s>()
        .mul_add(1.0 / 8_388_608.0, correction)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::{Backend, dispatch};

    #[inline(always)]
    fn first_lane<S: Simd>(simd: S, x: f32) -> f32 {
        log2_from_below(simd, S::f32s::splat(simd, x))[0]
    }

    #[test]
    fn the_quick_logarithm_is_just_below_the_true_one() {
        for backend in Backend::available() {
            let log2 = |x: f32| dispatch!(backend, simd => first_lane(simd, x));
            for size in (1..70_000).chain((70_000..=1 << 24).step_by(997)) {
                let gap = f64::from(size).log2() - f64::from(log2(size as f32));
                assert!((0.0005..0.011).contains(&gap), "{size} on {backend}: {gap}");
            }
            assert!(log2(0.0).is_finite());
        }
    }
}

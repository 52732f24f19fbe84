//! Statistics of a sample.

use core::ops::RangeBounds;
use std::collections::BTreeMap;

/// The size, mean and spread of a sample, kept by Welford's method.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Moments {
    /// How many values there are.
    pub count: u64,
    /// Their mean.
    pub mean: f64,
    /// The sum of their squared deviations from the mean.
    pub squares: f64,
}

impl Moments {
    /// Takes one more value.
    #[inline]
    pub fn add(&mut self, value: f64) {
        self.count += 1;
        let deviation = value - self.mean;
        self.mean += deviation / self.count as f64;
        self.squares += deviation * (value - self.mean);
    }

    /// The sample standard deviation, which needs two values.
    pub fn standard_deviation(&self) -> Option<f64> {
        (self.count > 1).then(|| (self.squares / (self.count - 1) as f64).sqrt())
    }

    /// The standard error of the mean, which needs two values.
    pub fn standard_error(&self) -> Option<f64> {
        Some(self.standard_deviation()? / (self.count as f64).sqrt())
    }
}

/// How often each whole number occurred. No figure depends on the order of the values.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Histogram {
    counts: BTreeMap<u64, u64>,
    len: u64,
}

impl Histogram {
    /// Takes one more value.
    pub fn add(&mut self, value: u64) {
        *self.counts.entry(value).or_default() += 1;
        self.len += 1;
    }

    /// How many values there are.
    pub fn count(&self) -> u64 {
        self.len
    }

    /// How many values lie in `range`.
    pub fn count_in(&self, range: impl RangeBounds<u64>) -> u64 {
        self.counts.range(range).map(|(_, count)| count).sum()
    }

    /// Each value, rising, with how often it occurred.
    pub fn iter(&self) -> impl Iterator<Item = (u64, u64)> {
        self.counts.iter().map(|(&value, &count)| (value, count))
    }

    /// The least value that at least `share` of `trials` did not exceed. Trials beyond
    /// [`count`](Self::count) gave no value, and rank above all that did.
    pub fn quantile(&self, share: f64, trials: u64) -> Option<u64> {
        let mut within = 0;
        self.iter().find_map(|(value, count)| {
            within += count;
            (within as f64 / trials as f64 >= share).then_some(value)
        })
    }

    /// The moments, with the mean taken from the exact sum. It is NaN if there is no value.
    pub fn moments(&self) -> Moments {
        let product = |(value, count): (u64, u64)| u128::from(value) * u128::from(count);
        let mean = self.iter().map(product).sum::<u128>() as f64 / self.len as f64;
        let square = |(value, count): (u64, u64)| (value as f64 - mean).powi(2) * count as f64;
        Moments {
            count: self.len,
            mean,
            squares: self.iter().map(square).sum(),
        }
    }
}

use std::ops::RangeInclusive;

use fsm_core::StopReason;
use fsm_core::support::Histogram;

use super::Run;
use crate::protocols::Verdict;

/// The days that many runs took. Made by [`Simulation::repeat`](crate::Simulation::repeat).
///
/// Every length is counted exactly, so no figure depends on the number of threads.
#[derive(Clone, Debug, PartialEq, Eq)]
#[doc(alias = "sample")]
pub struct Statistics {
    lengths: Histogram,
    executed: u64,
    unfinished: Option<Run>,
}

impl Statistics {
    pub(crate) fn new() -> Self {
        Self {
            lengths: Histogram::default(),
            executed: 0,
            unfinished: None,
        }
    }

    pub(crate) fn add(&mut self, run: Run) {
        let Some(verdict) = run.verdict() else {
            self.unfinished = Some(run);
            return;
        };
        self.lengths.add(run.days());
        self.executed += u64::from(verdict == Verdict::Executed);
    }

    /// How many runs ended with a declaration. All figures are of these.
    pub fn runs(&self) -> u64 {
        self.lengths.count()
    }

    /// How many of them ended in execution.
    pub fn executed(&self) -> u64 {
        self.executed
    }

    /// The run without a declaration at which the simulation stopped, if there was one.
    /// The figures then leave out long runs, and understate the truth.
    pub fn unfinished(&self) -> Option<Run> {
        self.unfinished
    }

    /// Why the simulation stopped short of its runs, unless the warden's schedule ended.
    pub fn stop_reason(&self) -> Option<StopReason> {
        self.unfinished?.stop_reason()
    }

    /// The mean number of days; NaN without a run.
    pub fn mean(&self) -> f64 {
        self.lengths.moments().mean
    }

    /// The sample's standard deviation; NaN with fewer than two runs.
    pub fn standard_deviation(&self) -> f64 {
        self.lengths
            .moments()
            .standard_deviation()
            .unwrap_or(f64::NAN)
    }

    /// The standard error of the mean; NaN with fewer than two runs.
    pub fn standard_error(&self) -> f64 {
        self.lengths.moments().standard_error().unwrap_or(f64::NAN)
    }

    /// The first day by which at least `share` of the runs had ended: 0 gives the shortest run,
    /// 0.5 the median and 1 the longest. `None` without a run, or if `share` is above 1.
    pub fn quantile(&self, share: f64) -> Option<u64> {
        self.lengths.quantile(share, self.runs())
    }

    /// The share of the runs that had ended by `day`; NaN without a run.
    pub fn within(&self, day: u64) -> f64 {
        self.lengths.count_in(..=day) as f64 / self.runs() as f64
    }

    /// Counts the runs in at most `bins` spans of days (and at least 2), of one round width.
    /// The last span stretches to the longest run, so that a thin tail does not squeeze the rest.
    pub fn histogram(&self, bins: usize) -> Vec<(RangeInclusive<u64>, u64)> {
        let (Some(least), Some(most), Some(longest)) =
            (self.quantile(0.0), self.quantile(0.998), self.quantile(1.0))
        else {
            return Vec::new();
        };
        let width = (0..19)
            .flat_map(|power| [1, 2, 5].map(|digit| digit * 10_u64.pow(power)))
            .find(|width| most / width - least / width < bins.max(2) as u64)
            .unwrap_or(u64::MAX);
        (least / width..=most / width)
            .map(|bin| {
                let last = (bin * width).saturating_add(width - 1);
                let span = bin * width..=if last >= most {
                    last.max(longest)
                } else {
                    last
                };
                let runs = self.lengths.count_in(span.clone());
                (span, runs)
            })
            .collect()
    }
}

#[cfg(feature = "draw")]
impl Statistics {
    /// The histogram as a plot, with the mean marked. The longest 0.2 % of the runs may lie beyond it.
    pub fn plot(&self, title: impl Into<String>) -> fsm_draw::Plot {
        let bins = self.histogram(60);
        let width = bins
            .first()
            .map_or(0, |(days, _)| days.end() - days.start());
        let bar = |(days, _): &(RangeInclusive<u64>, u64)| {
            let (first, last) = (*days.start(), days.start() + width);
            let runs = self.lengths.count_in(first..=last);
            (first as f64 - 0.5, last as f64 + 0.5, runs as f64)
        };
        let plot = fsm_draw::Plot::new(title)
            .x_label("days")
            .y_label("runs")
            .histogram("", bins.iter().map(bar));
        if self.runs() == 0 {
            plot
        } else {
            plot.marker("mean", self.mean())
        }
    }
}

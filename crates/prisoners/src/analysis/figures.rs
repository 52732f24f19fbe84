//! The figures that people ask for: exact where the chain is small, and else simulated.

use fsm_check::Pack;
use fsm_check::markov::{self, Chain, Distribution};

use crate::protocols::{Error, Promise, Protocol, Typed, with_type};
use crate::simulate::{AnySimulation, Simulation, Statistics, Warden};

/// The most prisoners for whom the mean is given as a fraction too.
const FRACTION_PRISONERS: usize = 100;

/// The most states of a staged protocol for that. Its chain has cycles, on which fractions swell.
const FRACTION_STAGED_STATES: usize = 3000;

/// The most states times days for which the quantiles are computed: some seconds.
const QUANTILE_WORK: f64 = 2e9;

/// The exact figures of the days under a uniform warden. Made by
/// [`Analysis::figures`](crate::Analysis::figures).
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Figures {
    /// The states of the Markov chain.
    pub states: usize,
    /// The probability that somebody ever declares.
    pub probability: f64,
    /// The mean, unless the prison may go on for ever.
    pub mean: Option<f64>,
    /// The mean as a fraction, such as `23/2`, for up to 100 prisoners. A protocol that promises
    /// only [`Promise::RandomWarden`] has it up to 3,000 states.
    pub mean_exact: Option<String>,
    /// The standard deviation, if there is a mean.
    pub standard_deviation: Option<f64>,
    /// The median, if the mean times the states is at most 2 × 10⁹.
    pub median: Option<u64>,
    /// The 99th percentile, if there is a median.
    pub p99: Option<u64>,
    /// The probability of a declaration by the day that was asked for.
    pub within: Option<f64>,
}

impl Figures {
    /// The states that take a few seconds: 200,000, or 10⁷ / `prisoners` if that is less.
    pub fn default_max_states(prisoners: usize) -> usize {
        (10_000_000 / prisoners.max(1)).min(200_000)
    }

    /// `days` is the chain's distribution, which keeps its work for the caller's own questions.
    fn of(chain: &Chain<'_>, days: &mut Distribution<'_>) -> Result<Self, markov::Error> {
        let mut figures = Self {
            states: chain.states(),
            probability: chain.probability()?.value(),
            ..Self::default()
        };
        if chain.is_almost_sure() {
            let mean = chain.expected_steps()?.value();
            figures.mean = Some(mean);
            figures.standard_deviation = Some(chain.steps_variance()?.sqrt().value());
            if mean * chain.states() as f64 <= QUANTILE_WORK {
                figures.median = days.quantile(0.5)?;
                figures.p99 = days.quantile(0.99)?;
            }
        }
        Ok(figures)
    }

    pub(super) fn with_fraction(
        chain: &Chain<'_>,
        prisoners: usize,
        promise: Promise,
        within: Option<u64>,
    ) -> Result<Self, markov::Error> {
        let mut days = chain.distribution();
        let mut figures = Self::of(chain, &mut days)?;
        if let Some(day) = within {
            figures.within = Some(days.within(day)?.value());
        }
        let is_small = promise == Promise::FairWarden || chain.states() <= FRACTION_STAGED_STATES;
        // A fraction that reaches a limit is left out, and the floats stand.
        if prisoners <= FRACTION_PRISONERS
            && is_small
            && let Ok(mean) = chain.exact_expected_steps()
        {
            figures.mean_exact = mean.map(|fraction| fraction.to_string());
        }
        Ok(figures)
    }
}

/// The days that a protocol takes, exact or simulated. Made by [`Simulation::estimate`].
#[derive(Clone, Debug, PartialEq)]
#[doc(alias = "compare")]
#[non_exhaustive]
pub struct Estimate {
    /// The mean.
    pub mean: f64,
    /// The standard error of a simulated mean; `None` if the figures are exact.
    pub standard_error: Option<f64>,
    /// The standard deviation.
    pub standard_deviation: f64,
    /// The median.
    pub median: u64,
    /// The 99th percentile.
    pub p99: u64,
    /// 201 evenly spaced days from 0 to `p99`, each with the chance of a declaration by then.
    pub curve: Vec<(u64, f64)>,
}

impl Estimate {
    fn curve_days(p99: u64) -> impl Iterator<Item = u64> {
        (0..=200).map(move |step| p99 * step / 200)
    }

    fn exact(chain: &Chain<'_>) -> Option<Self> {
        let mut days = chain.distribution();
        let figures = Figures::of(chain, &mut days).ok()?;
        let point = |day| Some((day, days.within(day).ok()?.value()));
        Some(Self {
            mean: figures.mean?,
            standard_error: None,
            standard_deviation: figures.standard_deviation?,
            median: figures.median?,
            p99: figures.p99?,
            curve: Self::curve_days(figures.p99?)
                .map(point)
                .collect::<Option<_>>()?,
        })
    }

    fn simulated(runs: &Statistics) -> Result<Self, Error> {
        if let Some(run) = runs.unfinished() {
            let (days, reason) = (run.days(), run.stop_reason());
            return Err(Error::Unfinished { days, reason });
        }
        let [median, p99] = [0.5, 0.99].map(|share| runs.quantile(share).unwrap_or_default());
        Ok(Self {
            mean: runs.mean(),
            standard_error: Some(runs.standard_error()),
            standard_deviation: runs.standard_deviation(),
            median,
            p99,
            curve: Self::curve_days(p99)
                .map(|day| (day, runs.within(day)))
                .collect(),
        })
    }
}

impl<P: Protocol<State: Pack, Date: Pack>> Simulation<'_, P> {
    /// The figures by which to compare protocols: exact if that is quick, and else of `runs` runs.
    ///
    /// They are exact under a uniform warden, for a protocol that promises [`Promise::FairWarden`]
    /// and has at most [`Figures::default_max_states`] states.
    ///
    /// # Errors
    ///
    /// As [`run`](Self::run), or [`Error::Unfinished`] if a run ends without a declaration.
    pub fn estimate(&self, runs: u64) -> Result<Estimate, Error> {
        let (prison, mut settings) = (self.prison, self.settings.clone());
        let stop = settings.control.start();
        if settings.warden == Warden::uniform()
            && prison.protocol().promises() == Promise::FairWarden
        {
            let states = Figures::default_max_states(prison.protocol().prisoners());
            let mut analysis = prison.analysis().max_states(states);
            analysis.settings.control.time_limit = stop.time_left();
            analysis.settings.control.cancel = settings.control.cancel;
            if let Some(exact) = analysis
                .chain()
                .ok()
                .and_then(|chain| Estimate::exact(&chain))
            {
                return Ok(exact);
            }
        }
        settings.control.time_limit = stop.time_left();
        Estimate::simulated(&Simulation { prison, settings }.repeat(runs)?)
    }
}

impl AnySimulation<'_> {
    /// As [`Simulation::estimate`].
    ///
    /// # Errors
    ///
    /// If the warden does not fit the number of prisoners, or a run ends without a declaration.
    pub fn estimate(&self, runs: u64) -> Result<Estimate, Error> {
        with_type!(Typed: &self.prison.0, |prison| self.on(prison).estimate(runs))
    }
}

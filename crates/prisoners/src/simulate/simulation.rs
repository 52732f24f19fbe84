//! Runs of a prison under a warden.

use std::fmt;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use fsm_core::support::{Control, StopCondition};
use fsm_core::{Runner, StopReason};
use rand::RngExt;
use rand::distr::Distribution;

use super::journal::TypedRecord;
use super::warden::{self, RoundRobin, Scheduler};
use super::{AnyRecord, Outcome, Record, Run, Statistics, Warden, threads};
use crate::protocols::{
    AnyPrison, Error, Lamp, Prison, PrisonState, Prisoner, Protocol, Typed, with_type,
};

/// The days between two polls of the stop condition.
const POLL_INTERVAL: u64 = 1 << 22;

/// The days that one batch of runs should take: some hundredths of a second.
const BATCH: u64 = 1 << 25;

/// The most days that a [`Record`] holds.
const RECORDED_DAYS: u64 = 50_000_000;

impl<P: Protocol> Prison<P> {
    /// Sets up runs of this prison, with a uniform warden and the seed 0 unless you choose others.
    pub fn simulation(&self) -> Simulation<'_, P> {
        let settings = Settings::new(self.protocol().prisoners());
        Simulation {
            prison: self,
            settings,
        }
    }
}

impl AnyPrison {
    /// As [`Prison::simulation`].
    pub fn simulation(&self) -> AnySimulation<'_> {
        let settings = Settings::new(self.prisoners());
        AnySimulation {
            prison: self,
            settings,
        }
    }
}

/// Runs a [`Prison`] once or many times. Made by [`Prison::simulation`].
#[doc(alias = "Monte Carlo")]
#[must_use]
pub struct Simulation<'a, P> {
    pub(crate) prison: &'a Prison<P>,
    pub(crate) settings: Settings<'a>,
}

/// The [`Simulation`] of an [`AnyPrison`].
#[derive(Debug)]
#[must_use]
pub struct AnySimulation<'a> {
    pub(crate) prison: &'a AnyPrison,
    settings: Settings<'a>,
}

#[derive(Clone, Debug)]
pub(crate) struct Settings<'a> {
    pub warden: Warden,
    seed: u64,
    max_days: u64,
    pub control: Control<'a, Progress>,
}

impl Settings<'_> {
    fn new(prisoners: usize) -> Self {
        let square = (prisoners as u64).saturating_pow(2);
        Self {
            warden: Warden::uniform(),
            seed: 0,
            max_days: square.saturating_mul(100).max(10_000_000),
            control: Control::default(),
        }
    }

    /// Makes `runs` runs, in batches that grow until one takes about [`BATCH`] days.
    fn repeat(&self, runs: u64, play: &(dyn Fn(u64) -> Run + Sync)) -> Statistics {
        let mut statistics = Statistics::new();
        let mut days = 0_u64;
        while statistics.runs() < runs {
            let done = statistics.runs();
            let batch = (BATCH / (1 + days / done.max(1)))
                .clamp(64, 1 << 16)
                .min(done.max(1));
            for run in threads::map(done..runs.min(done + batch), days > 1 << 18, play) {
                statistics.add(run);
                if run.verdict().is_none() {
                    return statistics;
                }
                days += run.days;
            }
            self.control.report(&Progress {
                runs: statistics.runs(),
                days: 0,
            });
        }
        statistics
    }
}

/// The options that [`Simulation`] and [`AnySimulation`] share.
macro_rules! options {
    () => {
        /// Sets the warden.
        pub fn warden(mut self, warden: Warden) -> Self {
            self.settings.warden = warden;
            self
        }

        /// Sets the seed of a random warden, and of a lamp that is unknown.
        pub fn seed(mut self, seed: u64) -> Self {
            self.settings.seed = seed;
            self
        }

        /// Leaves a run unfinished after this many days. The default is 100 n², and at least 10⁷.
        pub fn max_days(mut self, days: u64) -> Self {
            self.settings.max_days = days;
            self
        }

        /// Leaves the runs under way unfinished once a call has taken this time.
        pub fn time_limit(mut self, time: Duration) -> Self {
            self.settings.control.time_limit = Some(time);
            self
        }

        /// Calls `report` many times a second, from any thread.
        pub fn on_progress(mut self, report: impl Fn(&Progress) + Send + Sync + 'a) -> Self {
            self.settings.control.on_progress(report);
            self
        }

        /// Leaves the runs under way unfinished once `flag` is set.
        pub fn cancel_on(mut self, flag: &'a AtomicBool) -> Self {
            self.settings.control.cancel = Some(flag);
            self
        }
    };
}

impl<'a> AnySimulation<'a> {
    options!();

    /// As [`Simulation::run`].
    ///
    /// # Errors
    ///
    /// If the warden does not fit the number of prisoners.
    pub fn run(&self) -> Result<Run, Error> {
        with_type!(Typed: &self.prison.0, |prison| self.on(prison).run())
    }

    /// As [`Simulation::record`].
    ///
    /// # Errors
    ///
    /// As [`run`](Self::run).
    pub fn record(&self) -> Result<AnyRecord<'a>, Error> {
        Ok(AnyRecord(match &self.prison.0 {
            Typed::FirstDay(prison) => TypedRecord::FirstDay(self.on(prison).record()?),
            Typed::Named(prison) => TypedRecord::Named(self.on(prison).record()?),
            Typed::Dynamic(prison) => TypedRecord::Dynamic(self.on(prison).record()?),
            Typed::Staged(prison) => TypedRecord::Staged(self.on(prison).record()?),
        }))
    }

    /// As [`Simulation::repeat`].
    ///
    /// # Errors
    ///
    /// As [`run`](Self::run).
    pub fn repeat(&self, runs: u64) -> Result<Statistics, Error> {
        with_type!(Typed: &self.prison.0, |prison| self.on(prison).repeat(runs))
    }

    pub(crate) fn on<P>(&self, prison: &'a Prison<P>) -> Simulation<'a, P> {
        let settings = self.settings.clone();
        Simulation { prison, settings }
    }
}

impl<'a, P: Protocol> Simulation<'a, P> {
    options!();

    /// Runs the prison once.
    ///
    /// # Errors
    ///
    /// If the warden does not fit the number of prisoners, or that is 0 or above
    /// [`MAX_PRISONERS`](crate::MAX_PRISONERS).
    pub fn run(&self) -> Result<Run, Error> {
        Ok(self.play(&self.job()?, 0, None))
    }

    /// Makes the same run as [`run`](Self::run), and keeps what each prisoner saw, for his journal.
    /// It stops after 50 million days at the latest.
    ///
    /// # Errors
    ///
    /// As [`run`](Self::run).
    pub fn record(&self) -> Result<Record<'a, P>, Error> {
        let mut job = self.job()?;
        job.max_days = job.max_days.min(RECORDED_DAYS);
        let mut visits = vec![Vec::new(); self.prison.prisoners().len()];
        let mut day = 0;
        let mut note = |prisoner: Prisoner, date, lamp| {
            day += 1;
            visits[prisoner.index()].push((day, date, lamp));
        };
        let run = self.play(&job, 0, Some(&mut note));
        Ok(Record::new(self.prison.protocol(), run, visits))
    }

    /// Runs the prison `runs` times, each on a random stream of its own.
    ///
    /// It stops at the first run that is left unfinished, since no mean can be given without it;
    /// [`Statistics::unfinished`] then holds that run.
    ///
    /// # Errors
    ///
    /// As [`run`](Self::run).
    pub fn repeat(&self, runs: u64) -> Result<Statistics, Error> {
        let job = self.job()?;
        Ok(self
            .settings
            .repeat(runs, &|number| self.play(&job, number, None)))
    }

    fn job(&self) -> Result<Job<'_>, Error> {
        let prisoners = self.prison.protocol().prisoners();
        Ok(Job {
            scheduler: self.settings.warden.scheduler(prisoners)?,
            max_days: self.settings.max_days,
            stop: self.settings.control.start(),
        })
    }

    /// Makes run `number`. The loop over days is compiled twice for each protocol: once for the
    /// common case, a uniform warden with no `watch`, and once for all others.
    fn play(
        &self,
        job: &Job<'_>,
        number: u64,
        mut watch: Option<&mut dyn FnMut(Prisoner, P::Date, Lamp)>,
    ) -> Run {
        let mut random = warden::stream(self.settings.seed, number);
        // The coin is always tossed, so that the visits of a seed do not depend on the lamp.
        let cases = self.prison.lamp().cases();
        let lamp = cases[usize::from(random.random::<bool>()) % cases.len()];
        if let (&Scheduler::Uniform(visitors), None) = (&job.scheduler, &watch) {
            return self.run_days(job, number, lamp, move |_| {
                Some(Prisoner::from_index(visitors.sample(&mut random) as usize))
            });
        }
        let (mut turn, mut day) = (RoundRobin::default(), 0_usize);
        self.run_days(job, number, lamp, |prison| {
            let prisoner = Prisoner::from_index(match &job.scheduler {
                Scheduler::Uniform(visitors) => visitors.sample(&mut random) as usize,
                Scheduler::Weighted(visitors) => visitors.sample(&mut random),
                Scheduler::RoundRobin { patience } => {
                    turn.pick(self.prison.protocol(), prison, *patience)
                }
                Scheduler::Schedule(numbers) => numbers.get(day)? - 1,
            });
            day = day.wrapping_add(1);
            if let Some(watch) = &mut watch {
                watch(prisoner, prison.date(), prison.lamp());
            }
            Some(prisoner)
        })
    }

    #[inline(never)]
    fn run_days(
        &self,
        job: &Job<'_>,
        number: u64,
        lamp: Lamp,
        mut pick: impl FnMut(&PrisonState<P::State, P::Date>) -> Option<Prisoner>,
    ) -> Run {
        let mut runner = Runner::from_state(self.prison, self.prison.start(lamp));
        let mut declarer = None;
        let outcome = 'run: loop {
            match job.stop.reason() {
                Some(StopReason::TimeLimit) => break Outcome::TimeLimit,
                Some(_) => break Outcome::Cancelled,
                None => {}
            }
            let pause = job.max_days.min(runner.steps() + POLL_INTERVAL);
            while runner.steps() < pause {
                let Some(prisoner) = pick(runner.state()) else {
                    break 'run Outcome::ScheduleEnded;
                };
                let mut verdict = None;
                // A sink of its own type gives this loop its own copy of the step, which is then inlined.
                let mut hear = |given| verdict = Some(given);
                if runner.step(&prisoner, &mut hear).is_err() {
                    unreachable!("the warden was checked against the prison");
                }
                if let Some(verdict) = verdict {
                    declarer = Some(prisoner);
                    break 'run Outcome::Declared(verdict);
                }
            }
            if pause == job.max_days {
                break Outcome::DayLimit;
            }
            self.settings.control.report(&Progress {
                runs: number,
                days: pause,
            });
        };
        let days = runner.steps();
        let leads = |state| self.prison.protocol().leads(state);
        let leader = declarer.or_else(|| {
            runner
                .state()
                .states()
                .position(leads)
                .map(Prisoner::from_index)
        });
        Run {
            days,
            outcome,
            leader,
            lamp,
        }
    }
}

impl<P> fmt::Debug for Simulation<'_, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Simulation").field(&self.settings).finish()
    }
}

/// What all runs of one call share.
struct Job<'a> {
    scheduler: Scheduler<'a>,
    max_days: u64,
    stop: StopCondition<'a>,
}

/// How far a [`Simulation`] or a [`Tuner`](crate::Tuner) has come.
#[derive(Clone, Copy, Debug)]
pub struct Progress {
    pub(crate) runs: u64,
    pub(crate) days: u64,
}

impl Progress {
    /// About how many runs are done.
    pub fn runs(&self) -> u64 {
        self.runs
    }

    /// The day that a long run has reached, or 0 between runs.
    pub fn days(&self) -> u64 {
        self.days
    }
}

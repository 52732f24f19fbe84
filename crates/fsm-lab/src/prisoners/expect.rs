//! `prisoners expect`.

use std::io::{self, Write};
use std::time::Duration;

use fsm_check::Limit;
use fsm_core::support::plural;
use prisoners::Figures;
use serde::Serialize;

use super::protocol::{Heading, ProtocolFlags, Subject};
use crate::context::Context;
use crate::failure::{Exit, Failure, Outcome};
use crate::stop::{duration, interrupted};
use crate::terminal::{BAD, DIM, HEADING, Progress, Table, WARN};

#[derive(Debug, clap::Args)]
pub struct Expect {
    #[command(flatten)]
    protocol: ProtocolFlags,
    /// Also give the probability of a declaration by this day
    #[arg(long, value_name = "DAYS")]
    within: Option<u64>,
    /// Refuse a chain of more states [default: 200000, or 10⁷ / n if that is less]
    #[arg(long, value_name = "N")]
    max_states: Option<usize>,
    /// Give up if the chain, or one figure, takes longer: 90, 500ms, 1.5s, 30m, 2h
    #[arg(long, value_name = "TIME", value_parser = duration, default_value = "30")]
    time_limit: Duration,
}

#[derive(Serialize)]
struct Report<'a> {
    #[serde(flatten)]
    heading: Heading,
    states: usize,
    probability: f64,
    mean: Option<f64>,
    mean_exact: Option<&'a str>,
    sd: Option<f64>,
    median: Option<u64>,
    p99: Option<u64>,
    within: Option<f64>,
}

impl Expect {
    pub fn run(&self, context: &Context) -> Outcome {
        let subject = self.protocol.choose()?;
        let (prison, progress) = (&subject.prison, Progress::start());
        let most = self
            .max_states
            .unwrap_or(Figures::default_max_states(prison.prisoners()));
        let figures = prison
            .analysis()
            .max_states(most)
            .on_progress(|at| progress.show(format_args!("{} states", at.states())))
            .time_limit(self.time_limit)
            .cancel_on(interrupted())
            .figures(self.within);
        drop(progress);
        let figures = figures.map_err(|error| {
            Failure::limit(match error.limit() {
                Some(Limit::States) => format!(
                    "{subject}: exact figures need more than {most} states; use `prisoners simulate`, or raise --max-states"
                ),
                _ => format!("{subject}: no exact figures ({error}); use `prisoners simulate`"),
            })
        })?;
        context.report(
            || Report {
                heading: subject.heading(),
                states: figures.states,
                probability: figures.probability,
                mean: figures.mean,
                mean_exact: figures.mean_exact.as_deref(),
                sd: figures.standard_deviation,
                median: figures.median,
                p99: figures.p99,
                within: figures.within,
            },
            |out| self.tell(out, &figures, &subject),
        )?;
        Ok(figures.mean.map_or(Exit::Fails, |_| Exit::Done))
    }

    fn tell(&self, out: &mut dyn Write, figures: &Figures, subject: &Subject) -> io::Result<()> {
        let mut table = Table::new(&["", ""]);
        if let Some((mean, sd)) = figures.mean.zip(figures.standard_deviation) {
            table.row(&[&"mean", &format_args!("{mean:.6} days")]);
            if let Some(exact) = &figures.mean_exact {
                let too_long = format!("a fraction of {} digits; see --json", exact.len() - 1);
                table.row(&[
                    &"exactly",
                    if exact.len() <= 120 { exact } else { &too_long },
                ]);
            }
            table.row(&[&"standard deviation", &format_args!("{sd:.6} days")]);
            for (name, days) in [("median", figures.median), ("99th percentile", figures.p99)] {
                let too_long = "too long to compute; use `prisoners simulate`";
                table.row(&[
                    &name,
                    &days.map_or(too_long.into(), |days| plural(days, "day")),
                ]);
            }
        } else {
            table.row(&[&"mean", &format_args!("{BAD}infinite{BAD:#}")]);
            table.row(&[&"P(it ever ends)", &format!("{:.10}", figures.probability)]);
        }
        if let Some((days, chance)) = self.within.zip(figures.within) {
            let question = format!("P(at most {})", plural(days, "day"));
            table.row(&[&question, &format_args!("{chance:.10}")]);
        }
        write!(out, "{HEADING}{subject}{HEADING:#}\n{table}")?;
        if subject.breaks_assumption() {
            let warning = "The declaration may be false;";
            writeln!(out, "{WARN}{warning}{WARN:#} see `prisoners verify`.")?;
        }
        let states = plural(figures.states, "state");
        writeln!(
            out,
            "{DIM}A uniform warden; a Markov chain of {states}.{DIM:#}"
        )
    }
}

//! `prisoners simulate`.

use std::io::{self, Write};
use std::ops::RangeInclusive;
use std::path::PathBuf;

use fsm_core::support::plural;
use prisoners::Statistics;
use serde::Serialize;

use super::protocol::{Heading, ProtocolFlags};
use super::warden::WardenFlags;
use crate::context::Context;
use crate::failure::{Exit, Failure, Outcome};
use crate::files;
use crate::terminal::{BAD, DIM, HEADING, Progress, Table, WARN, bar};

const BINS: usize = 20;

#[derive(Debug, clap::Args)]
pub struct Simulate {
    #[command(flatten)]
    protocol: ProtocolFlags,
    #[command(flatten)]
    warden: WardenFlags,
    /// How many runs
    #[arg(long, value_name = "N", default_value_t = 10_000, value_parser = clap::value_parser!(u64).range(1..=1 << 40))]
    runs: u64,
    /// Draw the histogram in FILE, as SVG
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
}

#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    heading: Heading,
    seed: u64,
    runs: u64,
    mean: f64,
    standard_error: f64,
    sd: f64,
    executed: u64,
    unfinished: bool,
    min: Option<u64>,
    median: Option<u64>,
    p90: Option<u64>,
    p99: Option<u64>,
    max: Option<u64>,
    histogram: Vec<Bin>,
}

#[derive(Serialize)]
struct Bin {
    from: u64,
    to: u64,
    runs: u64,
}

impl Simulate {
    pub fn run(&self, context: &Context) -> Outcome {
        let subject = self.protocol.choose()?;
        self.svg.as_deref().map(files::reserve).transpose()?;
        let progress = Progress::start();
        let statistics = self
            .warden
            .simulation(&subject.prison, context.seed())?
            .on_progress(|at| progress.show(format_args!("{} of {} runs", at.runs(), self.runs)))
            .repeat(self.runs)?;
        drop(progress);
        if let Some(path) = &self.svg {
            let svg = statistics
                .plot(subject.to_string())
                .svg()
                .map_err(Failure::limit)?;
            files::write(path, |out| out.write_all(svg.as_bytes()))?;
        }
        let seed = context.seed();
        let bin = |(days, runs): (RangeInclusive<u64>, u64)| Bin {
            from: *days.start(),
            to: *days.end(),
            runs,
        };
        context.report(
            || Report {
                heading: subject.heading(),
                seed,
                runs: statistics.runs(),
                mean: statistics.mean(),
                standard_error: statistics.standard_error(),
                sd: statistics.standard_deviation(),
                executed: statistics.executed(),
                unfinished: statistics.unfinished().is_some(),
                min: statistics.quantile(0.0),
                median: statistics.quantile(0.5),
                p90: statistics.quantile(0.9),
                p99: statistics.quantile(0.99),
                max: statistics.quantile(1.0),
                histogram: statistics.histogram(BINS).into_iter().map(bin).collect(),
            },
            |out| {
                writeln!(out, "{HEADING}{subject}{HEADING:#}")?;
                if statistics.runs() > 0 {
                    tell(out, &statistics)?;
                }
                if let Some(run) = statistics.unfinished() {
                    let (number, days) = (statistics.runs() + 1, plural(run.days(), "day"));
                    let why = super::why_unfinished(run);
                    writeln!(out, "{WARN}Stopped{WARN:#}: nobody had declared in run {number} after {days}{why}.")?;
                }
                writeln!(out, "{DIM}Repeat these runs with --seed {seed}.{DIM:#}")
            },
        )?;
        Ok(match (statistics.executed(), statistics.unfinished()) {
            (1.., _) => Exit::Fails,
            (0, Some(_)) => Exit::Limit,
            (0, None) => Exit::Done,
        })
    }
}

fn tell(out: &mut dyn Write, statistics: &Statistics) -> io::Result<()> {
    let mut table = Table::new(&["", ""]);
    table.row(&[&"runs", &statistics.runs()]);
    match statistics.executed() {
        0 => table.row(&[&"executed", &0]),
        runs => table.row(&[&"executed", &format_args!("{BAD}{runs}{BAD:#}")]),
    };
    let (mean, error) = (statistics.mean(), statistics.standard_error());
    if statistics.runs() > 1 {
        table.row(&[
            &"mean",
            &format_args!("{mean:.2} days, with a standard error of {error:.2}"),
        ]);
        table.row(&[
            &"standard deviation",
            &format_args!("{:.2} days", statistics.standard_deviation()),
        ]);
    }
    for (name, share) in [
        ("shortest", 0.0),
        ("median", 0.5),
        ("90th percentile", 0.9),
        ("99th percentile", 0.99),
        ("longest", 1.0),
    ] {
        table.row(&[
            &name,
            &plural(statistics.quantile(share).unwrap_or_default(), "day"),
        ]);
    }
    let bins = statistics.histogram(BINS);
    let most = bins.iter().map(|&(_, runs)| runs).max().unwrap_or_default();
    let mut histogram = Table::new(&[">from day", ">to", ">runs", ""]);
    for (days, runs) in &bins {
        histogram.row(&[
            days.start(),
            days.end(),
            runs,
            &bar(*runs as f64, most as f64, 44),
        ]);
    }
    writeln!(out, "{table}\n{histogram}")
}

//! `prisoners compare`.

use std::path::PathBuf;
use std::time::Duration;

use fsm_core::StopReason;
use fsm_core::support::{StopCondition, plural};
use fsm_draw::Plot;
use prisoners::{AnyPrison, ProtocolName};
use serde::Serialize;

use super::protocol::names;
use crate::context::Context;
use crate::failure::{Exit, Failure, Outcome};
use crate::files;
use crate::stop::{StopFlags, interrupted};
use crate::terminal::{DIM, HEADING, Progress, Table, bar};

#[derive(Debug, clap::Args)]
pub struct Compare {
    /// The number of prisoners
    #[arg(
        short,
        long = "prisoners",
        value_name = "N",
        default_value_t = 10,
        allow_negative_numbers = true
    )]
    n: usize,
    /// Compare only these; repeatable [default: all that are sound]
    #[arg(long, value_name = "NAME", value_delimiter = ',', ignore_case = true, value_parser = names())]
    protocol: Vec<ProtocolName>,
    /// The runs of each protocol that is staged, or too large for exact figures
    #[arg(long, value_name = "N", default_value_t = 10_000, value_parser = clap::value_parser!(u64).range(2..=1 << 40))]
    runs: u64,
    /// Plot the chance of freedom by each day in FILE, as SVG
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
    /// Print the table in Markdown
    #[arg(long)]
    markdown: bool,
    #[command(flatten)]
    stop: StopFlags,
}

#[derive(Serialize)]
struct Report<'a> {
    n: usize,
    seed: u64,
    runs: u64,
    protocols: &'a [Row],
}

#[derive(Serialize)]
struct Row {
    protocol: &'static str,
    lamp: String,
    exact: bool,
    mean: f64,
    standard_error: Option<f64>,
    sd: f64,
    median: u64,
    p99: u64,
    #[serde(skip)]
    curve: Vec<(u64, f64)>,
}

impl Compare {
    fn row(&self, name: ProtocolName, seed: u64, stop: StopCondition<'_>) -> Result<Row, Failure> {
        let (prison, progress) = (AnyPrison::new(name, self.n)?, Progress::start());
        let estimate = prison
            .simulation()
            .seed(seed)
            .time_limit(stop.time_left().unwrap_or(Duration::MAX))
            .cancel_on(interrupted())
            .on_progress(|at| {
                progress.show(format_args!("{name}: {} of {} runs", at.runs(), self.runs))
            })
            .estimate(self.runs)
            .map_err(|error| match error.stop_reason() {
                None | Some(StopReason::WorkLimit) => {
                    Failure::limit(format_args!("{name}: {error}"))
                }
                Some(reason) => Failure::limit(format_args!("{name}: {reason}")),
            })?;
        Ok(Row {
            protocol: name.as_str(),
            lamp: prison.lamp().to_string(),
            exact: estimate.standard_error.is_none(),
            mean: estimate.mean,
            standard_error: estimate.standard_error,
            sd: estimate.standard_deviation,
            median: estimate.median,
            p99: estimate.p99,
            curve: estimate.curve,
        })
    }

    pub fn run(&self, context: &Context) -> Outcome {
        self.svg.as_deref().map(files::reserve).transpose()?;
        let names = if self.protocol.is_empty() {
            ProtocolName::SOUND
        } else {
            &self.protocol
        };
        let (seed, runs) = (context.seed(), self.runs);
        let stop = StopCondition::new(self.stop.time_limit, None);
        let rows = names.iter().map(|&name| self.row(name, seed, stop));
        let rows = rows.collect::<Result<Vec<Row>, Failure>>()?;
        let title = format!("{}, a uniform warden", plural(self.n, "prisoner"));
        if let Some(path) = &self.svg {
            let plot = Plot::new(&title)
                .x_label("days")
                .y_label("chance of freedom, %");
            let plot = rows.iter().fold(plot, |plot, row| {
                let point = |&(day, chance): &(u64, f64)| (day as f64, 100.0 * chance);
                plot.line(row.protocol, row.curve.iter().map(point))
            });
            let svg = plot.svg().map_err(Failure::limit)?;
            files::write(path, |out| out.write_all(svg.as_bytes()))?;
        }
        context.report(
            || Report { n: self.n, seed, runs, protocols: &rows },
            |out| {
                if self.markdown {
                    writeln!(out, "| Protocol | Lamp | Mean | Standard error | Standard deviation | Median | 99th percentile |")?;
                    writeln!(out, "|---|---|--:|--:|--:|--:|--:|")?;
                    return rows.iter().try_for_each(|row| writeln!(out, "| `{}` | {} |", row.protocol, row.cells().join(" | ")));
                }
                let longest = rows.iter().map(|row| row.mean).fold(0.0, f64::max);
                let mut table = Table::new(&["protocol", "lamp", ">mean", ">error", ">sd", ">median", ">p99", ""]);
                for row in &rows {
                    let [lamp, mean, error, sd, median, p99] = row.cells();
                    table.row(&[&row.protocol, &lamp, &mean, &error, &sd, &median, &p99, &bar(row.mean, longest, 12)]);
                }
                write!(out, "{HEADING}Days to freedom: {title}{HEADING:#}\n{table}")?;
                writeln!(out, "{DIM}A mean with a standard error is of {runs} runs; repeat them with --seed {seed}.{DIM:#}")
            },
        )?;
        Ok(Exit::Done)
    }
}

impl Row {
    fn cells(&self) -> [String; 6] {
        [
            self.lamp.clone(),
            format!("{:.2}", self.mean),
            self.standard_error
                .map_or("exact".into(), |error| format!("{error:.2}")),
            format!("{:.1}", self.sd),
            self.median.to_string(),
            self.p99.to_string(),
        ]
    }
}

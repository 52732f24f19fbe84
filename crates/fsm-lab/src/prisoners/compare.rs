//! `prisoners compare`.

use std::path::PathBuf;

use fsm_check::markov::{self, Chain};
use fsm_draw::Plot;
use prisoners::{LampAtStart, Prison, Promise};
use serde_json::json;

use super::count;
use super::expect::{Figures, quick_states};
use super::protocol::{Choice, Job, Name, Subject};
use super::searched::Searched;
use crate::context::Context;
use crate::failure::{Exit, Failure, Outcome};
use crate::files;
use crate::terminal::{DIM, HEADING, Progress, Table, bar};

const SOUND: [Name; 7] = [
    Name::DoubleCount,
    Name::FirstDayLeader,
    Name::SingleCounter,
    Name::DynamicCounter,
    Name::BinaryTokens,
    Name::TwoStage,
    Name::Fastest,
];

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
    #[arg(long, value_name = "NAME", value_delimiter = ',', ignore_case = true)]
    protocol: Vec<Name>,
    /// The runs of each protocol that is staged, or too large for exact figures
    #[arg(long, value_name = "N", default_value_t = 10_000, value_parser = clap::value_parser!(u64).range(2..=1 << 40))]
    runs: u64,
    /// Plot the chance of freedom by each day in FILE, as SVG
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
    /// Print the table in Markdown
    #[arg(long)]
    markdown: bool,
}

pub struct Row {
    name: String,
    lamp: LampAtStart,
    mean: f64,
    /// Of a simulated mean.
    standard_error: Option<f64>,
    sd: f64,
    median: u64,
    p99: u64,
    /// Days, each with the percentage of runs that have ended by it.
    curve: Vec<(f64, f64)>,
}

/// The points of a [`Row`]'s curve.
fn curve<E>(p99: u64, mut within: impl FnMut(u64) -> Result<f64, E>) -> Result<Vec<(f64, f64)>, E> {
    (0..=200)
        .map(|step| p99 * step / 200)
        .map(|day| Ok((day as f64, 100.0 * within(day)?)))
        .collect()
}

fn exact_row(chain: &Chain<'_>, subject: &Subject) -> Result<Option<Row>, markov::Error> {
    let mut days = chain.distribution();
    let Figures {
        mean: Some(mean),
        sd: Some(sd),
        median: Some(median),
        p99: Some(p99),
        ..
    } = Figures::of(chain, &mut days)?
    else {
        return Ok(None);
    };
    let curve = curve(p99, |day| days.within(day).map(|chance| chance.value()))?;
    Ok(Some(Row {
        name: subject.name.clone(),
        lamp: subject.lamp,
        mean,
        standard_error: None,
        sd,
        median,
        p99,
        curve,
    }))
}

impl Job for Compare {
    type Output = Row;

    fn perform<P: Searched>(
        &self,
        prison: &Prison<P>,
        subject: &Subject,
        context: &Context,
    ) -> Result<Row, Failure> {
        let (name, progress) = (&subject.name, Progress::start());
        if prison.protocol().promises() == Promise::FairWarden {
            let searched = P::searched(prison);
            let analysis = searched.analysis().max_states(quick_states(self.n));
            if let Ok(Some(row)) = analysis
                .chain()
                .and_then(|chain| exact_row(&chain, subject))
            {
                return Ok(row);
            }
        }
        let statistics = prison
            .simulation()
            .seed(context.seed())
            .on_progress(|at| {
                progress.show(format_args!("{name}: {} of {} runs", at.runs(), self.runs))
            })
            .repeat(self.runs)?;
        if let Some(run) = statistics.unfinished() {
            return Err(Failure::limit(format_args!(
                "{name}: nobody had declared after {} days",
                run.days()
            )));
        }
        let [median, p99] = [0.5, 0.99].map(|share| statistics.quantile(share).unwrap_or_default());
        Ok(Row {
            name: name.clone(),
            lamp: subject.lamp,
            mean: statistics.mean(),
            standard_error: Some(statistics.standard_error()),
            sd: statistics.standard_deviation(),
            median,
            p99,
            curve: curve(p99, |day| Ok::<_, Failure>(statistics.within(day)))?,
        })
    }
}

impl Compare {
    pub fn run(&self, context: &Context) -> Outcome {
        self.svg.as_deref().map(files::reserve).transpose()?;
        let names = if self.protocol.is_empty() {
            &SOUND[..]
        } else {
            &self.protocol
        };
        let rows = names
            .iter()
            .map(|&name| Choice::named(name, self.n)?.perform(self, context));
        let rows = rows.collect::<Result<Vec<Row>, Failure>>()?;
        let title = format!("{}, a uniform warden", count(self.n as u64, "prisoner"));
        if let Some(path) = &self.svg {
            let plot = Plot::new(&title)
                .x_label("days")
                .y_label("chance of freedom, %");
            let plot = rows.iter().fold(plot, |plot, row| {
                plot.line(&row.name, row.curve.iter().copied())
            });
            let svg = plot.svg().map_err(Failure::limit)?;
            files::write(path, |out| out.write_all(svg.as_bytes()))?;
        }
        let (seed, runs) = (context.seed(), self.runs);
        let json = |row: &Row| {
            json!({
                "protocol": row.name,
                "lamp": row.lamp.to_string(),
                "exact": row.standard_error.is_none(),
                "mean": row.mean,
                "standard_error": row.standard_error,
                "sd": row.sd,
                "median": row.median,
                "p99": row.p99,
            })
        };
        context.report(
            || json!({ "n": self.n, "seed": seed, "runs": runs, "protocols": rows.iter().map(json).collect::<Vec<_>>() }),
            |out| {
                if self.markdown {
                    writeln!(out, "| Protocol | Lamp | Mean | Standard error | Standard deviation | Median | 99th percentile |")?;
                    writeln!(out, "|---|---|--:|--:|--:|--:|--:|")?;
                    return rows.iter().try_for_each(|row| writeln!(out, "| `{}` | {} |", row.name, row.cells().join(" | ")));
                }
                let longest = rows.iter().map(|row| row.mean).fold(0.0, f64::max);
                let mut table = Table::new(&["protocol", "lamp", ">mean", ">error", ">sd", ">median", ">p99", ""]);
                for row in &rows {
                    let [lamp, mean, error, sd, median, p99] = row.cells();
                    table.row(&[&row.name, &lamp, &mean, &error, &sd, &median, &p99, &bar(row.mean, longest, 12)]);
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
            self.lamp.to_string(),
            format!("{:.2}", self.mean),
            self.standard_error
                .map_or("exact".into(), |error| format!("{error:.2}")),
            format!("{:.1}", self.sd),
            self.median.to_string(),
            self.p99.to_string(),
        ]
    }
}

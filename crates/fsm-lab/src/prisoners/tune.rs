//! `prisoners plan` and `prisoners tune`.

use std::path::PathBuf;
use std::time::Duration;

use fsm_core::support::StopCondition;
use prisoners::{AnyPrison, Staged};
use serde::Serialize;

use super::protocol::ProtocolFlags;
use crate::context::Context;
use crate::failure::{Exit, Failure, Outcome};
use crate::files;
use crate::stop::{StopFlags, interrupted};
use crate::terminal::Progress;

#[derive(Debug, clap::Args)]
pub struct Plan {
    #[command(flatten)]
    protocol: ProtocolFlags,
}

impl Plan {
    pub fn run(&self, context: &Context) -> Outcome {
        context.document("plan", &self.protocol.choose_staged()?.to_string())?;
        Ok(Exit::Done)
    }
}

#[derive(Debug, clap::Args)]
pub struct Tune {
    #[command(flatten)]
    protocol: ProtocolFlags,
    /// The runs that the search may simulate; a fiftieth as many then judge each plan
    #[arg(long, value_name = "N", default_value_t = 500_000, value_parser = clap::value_parser!(u64).range(1600..=800_000_000))]
    runs: u64,
    /// Write the tuned plan to FILE too
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    stop: StopFlags,
}

#[derive(Serialize)]
struct Report<'a> {
    seed: u64,
    runs: u64,
    before: Option<Score>,
    after: Option<Score>,
    plan: &'a str,
}

/// How a plan does on fresh runs.
#[derive(Clone, Copy, Serialize)]
struct Score {
    runs: u64,
    mean: f64,
    standard_error: f64,
}

impl Tune {
    pub fn run(&self, context: &Context) -> Outcome {
        self.out.as_deref().map(files::reserve).transpose()?;
        let start = self.protocol.choose_staged()?;
        let (seed, progress) = (context.seed(), Progress::start());
        let stop = StopCondition::new(self.stop.time_limit, Some(interrupted()));
        let tuned = start
            .tuner()
            .runs(self.runs)
            .seed(seed)
            .time_limit(self.stop.limit())
            .cancel_on(interrupted())
            .on_progress(|at| progress.show(format_args!("{} of {} runs", at.runs(), self.runs)))
            .run();
        let (runs, tuned) = (tuned.runs(), tuned.into_protocol());
        let plan = tuned.to_string();
        if let Some(path) = &self.out {
            files::write(path, |out| out.write_all(plan.as_bytes()))?;
        }
        progress.show("judging both plans on fresh runs");
        let judge = |protocol: Staged| -> Result<Option<Score>, Failure> {
            let runs = AnyPrison::from(protocol)
                .simulation()
                .seed(seed)
                .time_limit(stop.time_left().unwrap_or(Duration::MAX))
                .cancel_on(interrupted())
                .repeat(self.runs / 50)?;
            Ok(runs.unfinished().is_none().then(|| Score {
                runs: runs.runs(),
                mean: runs.mean(),
                standard_error: runs.standard_error(),
            }))
        };
        let (before, after) = (judge(start)?, judge(tuned)?);
        let stopped = stop.reason().filter(|_| after.is_none());
        drop(progress);
        context.report(
            || Report {
                seed,
                runs,
                before,
                after,
                plan: &plan,
            },
            |out| {
                writeln!(
                    out,
                    "# Tuned on {runs} runs with --seed {seed}. On runs that the search never saw:"
                )?;
                for (name, judged) in [("before", &before), ("after ", &after)] {
                    match judged {
                        Some(it) => writeln!(
                            out,
                            "#   {name}  {:.2} ± {:.2} days",
                            it.mean, it.standard_error
                        )?,
                        None => match stopped {
                            Some(reason) => writeln!(out, "#   {name}  not judged: {reason}")?,
                            None => writeln!(out, "#   {name}  a run did not finish")?,
                        },
                    }
                }
                out.write_all(plan.as_bytes())
            },
        )?;
        Ok(stopped.map_or(Exit::Done, |_| Exit::Limit))
    }
}

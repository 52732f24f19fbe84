//! `prisoners plan` and `prisoners tune`.

use std::path::PathBuf;

use prisoners::{Prison, Staged, Statistics};
use serde_json::json;

use super::protocol::ProtocolFlags;
use crate::context::Context;
use crate::failure::{Exit, Failure, Outcome};
use crate::files;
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
}

impl Tune {
    pub fn run(&self, context: &Context) -> Outcome {
        self.out.as_deref().map(files::reserve).transpose()?;
        let start = self.protocol.choose_staged()?;
        let (seed, progress) = (context.seed(), Progress::start());
        let tuned = start
            .tuner()
            .runs(self.runs)
            .seed(seed)
            .on_progress(|at| progress.show(format_args!("{} of {} runs", at.runs(), self.runs)))
            .run();
        let (runs, tuned) = (tuned.runs(), tuned.into_protocol());
        let plan = tuned.to_string();
        if let Some(path) = &self.out {
            files::write(path, |out| out.write_all(plan.as_bytes()))?;
        }
        progress.show("judging both plans on fresh runs");
        let judge = |protocol: Staged| -> Result<Option<Statistics>, Failure> {
            let statistics = Prison::new(protocol)
                .simulation()
                .seed(seed)
                .repeat(self.runs / 50)?;
            Ok(statistics.unfinished().is_none().then_some(statistics))
        };
        let (before, after) = (judge(start)?, judge(tuned)?);
        drop(progress);
        let json = |judged: &Option<Statistics>| {
            judged.as_ref().map(|it| json!({ "runs": it.runs(), "mean": it.mean(), "standard_error": it.standard_error() }))
        };
        context.report(
            || json!({ "seed": seed, "runs": runs, "before": json(&before), "after": json(&after), "plan": plan }),
            |out| {
                writeln!(out, "# Tuned on {runs} runs with --seed {seed}. On runs that the search never saw:")?;
                for (name, judged) in [("before", &before), ("after ", &after)] {
                    match judged {
                        Some(it) => writeln!(out, "#   {name}  {:.2} ± {:.2} days", it.mean(), it.standard_error())?,
                        None => writeln!(out, "#   {name}  a run did not finish")?,
                    }
                }
                out.write_all(plan.as_bytes())
            },
        )?;
        Ok(Exit::Done)
    }
}

//! `prisoners verify`.

use std::io::{self, Write};

use fsm_check::Limit;
use fsm_core::support::plural;
use itertools::Itertools;
use prisoners::{Promise, Proof};
use serde::Serialize;

use super::protocol::{Heading, ProtocolFlags, Subject, TRY_FEWER};
use crate::context::Context;
use crate::failure::{Exit, Outcome};
use crate::page::HtmlFlag;
use crate::stop::{StopFlags, interrupted};
use crate::terminal::{BAD, GOOD, HEADING, Progress, Table, WARN};

#[derive(Debug, clap::Args)]
pub struct Verify {
    #[command(flatten)]
    protocol: ProtocolFlags,
    /// Tell apart states that differ only in who is who
    #[arg(long)]
    no_symmetry: bool,
    /// Let the warden keep a prisoner out for ever
    #[arg(long)]
    no_fairness: bool,
    /// Prove only that nobody is executed, in far less memory
    #[arg(long)]
    safety_only: bool,
    /// Stop at this many states [default: at 4 GiB]
    #[arg(long, value_name = "N")]
    max_states: Option<usize>,
    #[command(flatten)]
    stop: StopFlags,
    #[command(flatten)]
    html: HtmlFlag,
}

#[derive(Serialize)]
struct Report<'a> {
    #[serde(flatten)]
    heading: Heading,
    safe: Option<bool>,
    live: Option<bool>,
    almost_surely: Option<bool>,
    keeps_promise: Option<bool>,
    states: usize,
    shortest_release_days: Option<u64>,
    counterexample: Option<Counterexample<'a>>,
    limit: Option<String>,
}

#[derive(Serialize)]
struct Counterexample<'a> {
    lamp: String,
    schedule: &'a [usize],
    #[serde(rename = "loop", skip_serializing_if = "<[_]>::is_empty")]
    cycle: &'a [usize],
}

impl Verify {
    pub fn run(&self, context: &Context) -> Outcome {
        let subject = self.protocol.choose()?;
        self.html.check()?;
        let proof = {
            let progress = Progress::start();
            let analysis = subject
                .prison
                .analysis()
                .symmetry(!self.no_symmetry)
                .fairness(!self.no_fairness)
                .max_states(self.max_states.unwrap_or(usize::MAX))
                .time_limit(self.stop.limit())
                .cancel_on(interrupted())
                .on_progress(|at| progress.show(format_args!("{} states", at.states())));
            if self.safety_only {
                analysis.verify_safety()
            } else {
                analysis.verify()
            }
        };
        match proof.counterexample() {
            Some(found) => self.html.write(|| subject.html(found.into(), TRY_FEWER))?,
            None => self.html.skip("counterexample"),
        }
        context.report(
            || Report {
                heading: subject.heading(),
                safe: proof.safe(),
                live: proof.live(),
                almost_surely: proof.almost_surely(),
                keeps_promise: proof.keeps_promise(),
                states: proof.states(),
                shortest_release_days: proof.shortest_release(),
                counterexample: proof.counterexample().map(|found| Counterexample {
                    lamp: found.lamp().to_string(),
                    schedule: found.schedule(),
                    cycle: found.cycle(),
                }),
                limit: proof.limit().map(|limit| limit.to_string()),
            },
            |out| self.tell(out, &proof, &subject),
        )?;
        Ok(match proof.keeps_promise() {
            Some(true) => Exit::Done,
            Some(false) => Exit::Fails,
            None => Exit::Limit,
        })
    }

    fn tell(&self, out: &mut dyn Write, proof: &Proof, subject: &Subject) -> io::Result<()> {
        let verdict = |verdict, promised| match verdict {
            Some(true) => format!("{GOOD}holds{GOOD:#}"),
            Some(false) if promised => format!("{BAD}fails{BAD:#}"),
            Some(false) => "fails, and is not promised".into(),
            None => format!("{WARN}not decided{WARN:#}"),
        };
        let mut table = Table::new(&["", ""]);
        table.row(&[&"safe under every warden", &verdict(proof.safe(), true)]);
        if !self.safety_only {
            let live = if self.no_fairness {
                "ends under every warden"
            } else {
                "ends under every fair warden"
            };
            table.row(&[
                &live,
                &verdict(
                    proof.live(),
                    subject.prison.promises() == Promise::FairWarden,
                ),
            ]);
            table.row(&[
                &"ends with probability 1",
                &verdict(proof.almost_surely(), true),
            ]);
        }
        if let Some(days) = proof.shortest_release() {
            table.row(&[&"shortest release", &plural(days, "day")]);
        }
        let states = if self.no_symmetry {
            "states"
        } else {
            "states, up to symmetry"
        };
        table.row(&[&states, &proof.states()]);
        write!(out, "{HEADING}{subject}{HEADING:#}\n{table}")?;

        if let Some(found) = proof.counterexample() {
            let lamp = found.lamp();
            if found.cycle().is_empty() {
                let schedule = found.schedule().iter().format(",");
                writeln!(
                    out,
                    "\nAll are executed on day {} of",
                    found.schedule().len()
                )?;
                writeln!(out, "  --lamp {lamp} --schedule {schedule}")?;
            } else {
                writeln!(out, "\n{found}")?;
            }
        }
        let Some(limit) = proof.limit() else {
            return Ok(());
        };
        let advice = match (limit, self.max_states) {
            (Limit::States, Some(_)) => ", or raise --max-states",
            (Limit::Time, _) => ", or raise --time-limit",
            _ if self.no_symmetry => ", or leave out --no-symmetry",
            _ if self.safety_only => "",
            _ => ", or --safety-only",
        };
        writeln!(
            out,
            "\nThe search stopped: {limit}. Try fewer prisoners{advice}."
        )
    }
}

//! `prisoners verify`.

use std::io::{self, Write};

use fsm_check::Limit;
use prisoners::{Counterexample, Prison, Promise, Proof};
use serde_json::json;

use super::count;
use super::page::{self, Shown};
use super::protocol::{Job, ProtocolFlags, Subject};
use super::searched::Searched;
use crate::context::Context;
use crate::failure::{Exit, Outcome};
use crate::page::HtmlFlag;
use crate::terminal::{BAD, GOOD, HEADING, Progress, Table, WARN};

#[derive(Debug, clap::Args)]
pub struct Verify {
    #[command(flatten)]
    pub protocol: ProtocolFlags,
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
    html: HtmlFlag,
}

impl Job for Verify {
    type Output = Exit;

    fn perform<P: Searched + Shown>(
        &self,
        prison: &Prison<P>,
        subject: &Subject,
        context: &Context,
    ) -> Outcome {
        self.html.check()?;
        let proof = {
            let progress = Progress::start();
            let searched = P::searched(prison);
            let analysis = searched
                .analysis()
                .symmetry(!self.no_symmetry)
                .fairness(!self.no_fairness)
                .max_states(self.max_states.unwrap_or(usize::MAX))
                .on_progress(|at| progress.show(format_args!("{} states", at.states())));
            if self.safety_only {
                analysis.verify_safety()
            } else {
                analysis.verify()
            }
        };
        match proof.counterexample() {
            Some(found) => self
                .html
                .write(|| page::html(prison, subject, found, &|_| page::FEWER.into()))?,
            None => self.html.skip("counterexample"),
        }
        self.report(&proof, prison.protocol().promises(), subject, context)
    }
}

impl Verify {
    fn report(
        &self,
        proof: &Proof,
        promise: Promise,
        subject: &Subject,
        context: &Context,
    ) -> Outcome {
        let counterexample = |found: &Counterexample| {
            let mut json =
                json!({ "lamp": found.lamp().to_string(), "schedule": found.schedule() });
            if !found.cycle().is_empty() {
                json["loop"] = found.cycle().into();
            }
            json
        };
        context.report(
            || {
                subject.json(json!({
                    "safe": proof.safe(),
                    "live": proof.live(),
                    "almost_surely": proof.almost_surely(),
                    "keeps_promise": proof.keeps_promise(),
                    "states": proof.states(),
                    "shortest_release_days": proof.shortest_release(),
                    "counterexample": proof.counterexample().map(counterexample),
                    "limit": proof.limit().map(|limit| limit.to_string()),
                }))
            },
            |out| self.tell(out, proof, promise, subject),
        )?;
        Ok(match proof.keeps_promise() {
            Some(true) => Exit::Done,
            Some(false) => Exit::Fails,
            None => Exit::Limit,
        })
    }

    fn tell(
        &self,
        out: &mut dyn Write,
        proof: &Proof,
        promise: Promise,
        subject: &Subject,
    ) -> io::Result<()> {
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
                &verdict(proof.live(), promise == Promise::FairWarden),
            ]);
            table.row(&[
                &"ends with probability 1",
                &verdict(proof.almost_surely(), true),
            ]);
        }
        if let Some(days) = proof.shortest_release() {
            table.row(&[&"shortest release", &count(days, "day")]);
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
                let schedule: Vec<String> = found.schedule().iter().map(usize::to_string).collect();
                writeln!(
                    out,
                    "\nAll are executed on day {} of",
                    found.schedule().len()
                )?;
                writeln!(out, "  --lamp {lamp} --schedule {}", schedule.join(","))?;
            } else {
                writeln!(out, "\n{found}")?;
            }
        }
        let Some(limit) = proof.limit() else {
            return Ok(());
        };
        let advice = match (limit, self.max_states) {
            (Limit::States, Some(_)) => ", or raise --max-states",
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

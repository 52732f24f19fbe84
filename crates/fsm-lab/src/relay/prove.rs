//! `fsm-lab relay prove`.

use std::io::{self, Write};
use std::path::PathBuf;

use fsm_core::support::plural;
use itertools::Itertools;
use relay_sim::prove::{Proof, Verdict};
use relay_sim::{Circuit, PartKind};
use serde::Serialize;

use super::claim::{self, ClaimFlags};
use crate::context::Context;
use crate::failure::{Exit, Outcome};
use crate::files;
use crate::stop::{self, StopFlags};
use crate::terminal::{BAD, GOOD, Progress, WARN, wrap};

/// Of a longer order of moves, only the end is printed.
const MOST_STEPS: usize = 40;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A netlist, or the name of a circuit in the library
    file: PathBuf,
    /// A condition that must never last, such as "FWD & REV"; may be repeated [default: a short, or a blown fuse]
    #[arg(long, value_name = "EXPR")]
    never: Vec<String>,
    /// Start where this script ends [default: at power-on]
    #[arg(long, value_name = "FILE")]
    script: Option<PathBuf>,
    #[command(flatten)]
    claim: ClaimFlags,
    /// Write the script of a failure to this file, for `relay run --script`
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    stop: StopFlags,
}

#[derive(Serialize)]
struct Report<'a> {
    #[serde(flatten)]
    decision: claim::DecisionJson<'a>,
    stuck: claim::Values,
    unseen: claim::Values,
    #[serde(flatten)]
    survey: claim::SurveyJson<'a>,
}

pub fn run(args: &Args, context: &Context) -> Outcome {
    let circuit = super::load(&args.file)?;
    let script = claim::load_script(&args.file, args.script.as_deref(), &circuit)?;
    args.out.as_deref().map(files::reserve).transpose()?;
    let proof = {
        let progress = Progress::start();
        let prover = args.claim.prover(&circuit, script.as_ref(), &args.never)?;
        let prover = prover
            .time_limit(args.stop.limit())
            .cancel_on(stop::interrupted());
        let prover = prover.on_progress(|now| {
            progress.show(format_args!(
                "{} runs, {} clauses",
                now.runs(),
                now.clauses()
            ));
        });
        prover.run()?
    };
    if let Some((path, found)) = args.out.as_ref().zip(proof.counterexample()) {
        files::write(path, |out| {
            out.write_all(found.script().to_text(&circuit).as_bytes())
        })?;
    }
    context.report(
        || Report {
            decision: claim::decision_json(&circuit, proof.decision()),
            stuck: claim::values_json(&circuit, proof.stuck()),
            unseen: claim::values_json(&circuit, proof.unseen()),
            survey: claim::survey_json(&circuit, proof.survey(), &args.claim),
        },
        |out| print(out, &circuit, &proof, args),
    )?;
    Ok(match proof.verdict() {
        Verdict::Holds => Exit::Done,
        Verdict::Fails => Exit::Fails,
        Verdict::Undecided => Exit::Limit,
    })
}

/// The claim, and its opposite.
fn sentences(circuit: &Circuit, args: &Args) -> [String; 2] {
    let condition = args.never.iter().map(|text| text.trim()).join(" | ");
    let has_fuses = circuit
        .parts()
        .any(|part| circuit.kind(part) == PartKind::Fuse);
    match (args.never.is_empty(), has_fuses, args.claim.transients) {
        (true, false, _) => {
            ["no supply is ever shorted", "a supply can be shorted"].map(String::from)
        }
        (true, true, _) => [
            "no supply is ever shorted, and no fuse blows".into(),
            "a supply can be shorted, or a fuse can blow".into(),
        ],
        (false, _, false) => [
            format!("{condition} never lasts"),
            format!("{condition} can last"),
        ],
        (false, _, true) => [
            format!("{condition} is never met"),
            format!("{condition} can be met"),
        ],
    }
}

fn print(out: &mut dyn Write, circuit: &Circuit, proof: &Proof, args: &Args) -> io::Result<()> {
    let [claim, opposite] = sentences(circuit, args);
    let note =
        |out: &mut dyn Write, text: &str| writeln!(out, "{WARN}{}{WARN:#}", wrap(text, "  "));
    if let Some(found) = proof.counterexample() {
        writeln!(out, "{BAD}fails{BAD:#}: {opposite}")?;
        claim::print_script(out, circuit, found)?;
        if !found.is_reproduced() {
            let skipped = found.order().len().saturating_sub(MOST_STEPS);
            let steps = found.order()[skipped..].iter();
            let mut steps =
                steps.map(|parts| parts.iter().map(|&part| circuit.name(part)).join("+"));
            let cut = if skipped > 0 { "…, " } else { "" };
            note(
                out,
                "Not reproduced with the parts' own timing: it needs a faster or slower part, or other waits.",
            )?;
            writeln!(
                out,
                "{}",
                wrap(
                    &format!("The parts move in this order: {cut}{}.", steps.join(", ")),
                    "  "
                )
            )?;
        }
    } else if let Some(depth) = proof.decision().depth() {
        writeln!(out, "{WARN}undecided{WARN:#} whether {opposite}")?;
        let limit = proof.stop_reason().map(|reason| reason.to_string());
        if let Some(cause) = claim::obstacle(circuit, proof.decision()).or(limit) {
            note(out, &format!("Why: {cause}."))?;
        }
        let runs = plural(proof.survey().runs(), "random run");
        match depth {
            0 => writeln!(out, "  {runs} did not show it.")?,
            _ => writeln!(out, "  {runs} did not show it, and no run of under {} does.", plural(depth, "step"))?,
        }
    } else {
        writeln!(out, "{GOOD}holds{GOOD:#}: {claim}")?;
        let hint = match args.script {
            None => " If the circuit must be started up first, give a --script.",
            Some(_) => "",
        };
        if !proof.stuck().is_empty() {
            let values = claim::values(circuit, proof.stuck());
            note(
                out,
                &format!("It may hold only because nothing can change this: {values}.{hint}"),
            )?;
        }
        if !proof.unseen().is_empty() {
            let values = claim::values(circuit, proof.unseen());
            note(
                out,
                &format!(
                    "It may hold only because no run was found that changes this: {values}.{hint}"
                ),
            )?;
        }
    }
    writeln!(out)?;
    claim::print_survey(
        out,
        circuit,
        proof.survey(),
        args.script.as_deref(),
        args.claim.transients || args.never.is_empty(),
    )
}

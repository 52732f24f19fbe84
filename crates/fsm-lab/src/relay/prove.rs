//! `fsm-lab relay prove`.

use std::io::{self, Write};
use std::path::PathBuf;

use fsm_core::support::plural;
use itertools::Itertools;
use relay_sim::prove::{Counterexample, Proof, Verdict};
use relay_sim::{Circuit, PartId, PartKind};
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
    decision: claim::DecisionJson,
    met: &'a [String],
    contradictory: &'a [String],
    stuck: claim::Values,
    unseen: claim::Values,
    passing: Option<String>,
    #[serde(flatten)]
    survey: claim::SurveyJson<'a>,
}

pub fn run(args: &Args, context: &Context) -> Outcome {
    let circuit = super::source::load_briefly(&args.file)?;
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
    match (&args.out, proof.counterexample()) {
        (Some(path), Some(found)) => files::write(path, |out| {
            let caveat = wrap(&caveat(&circuit, found).join(" "), "");
            for line in caveat.lines() {
                writeln!(out, "# {line}")?;
            }
            out.write_all(found.script().to_text(&circuit).as_bytes())
        })?,
        (Some(path), None) if !files::is_stdout(path) => super::source::warn(format_args!(
            "there is no failure to show, so {} was not written",
            path.display()
        )),
        _ => {}
    }
    context.report(
        || Report {
            decision: claim::decision_json(&circuit, proof.decision()),
            met: proof.met(),
            contradictory: proof.contradictory(),
            stuck: claim::values_json(&circuit, proof.stuck()),
            unseen: claim::values_json(&circuit, proof.unseen()),
            passing: proof.passing().map(|it| it.script().to_text(&circuit)),
            survey: claim::survey_json(&circuit, proof.survey()),
        },
        |out| print(out, &circuit, &proof, args),
    )?;
    Ok(match proof.verdict() {
        Verdict::Holds => Exit::Done,
        Verdict::Fails => Exit::Fails,
        Verdict::Undecided => Exit::Limit,
    })
}

/// The claim, and its opposite as far as the proof shows it.
fn sentences(circuit: &Circuit, proof: &Proof, args: &Args) -> [String; 2] {
    let blown = proof.counterexample().map(Counterexample::values);
    if args.never.is_empty() {
        let is_fuse = |part| circuit.kind(part) == PartKind::Fuse;
        let (claim, opposite) = ("no supply is ever shorted", "a supply can be shorted");
        return match (circuit.parts().any(is_fuse), blown) {
            (false, _) | (_, Some([])) => [claim.into(), opposite.into()],
            (_, blown) => [
                format!("{claim}, and no fuse blows"),
                blown.map_or(format!("{opposite}, or a fuse can blow"), |fuses| {
                    let fuses = claim::names(circuit, fuses.iter().map(|fuse| fuse.0));
                    format!("{fuses} can blow")
                }),
            ],
        };
    }
    let conditions = match proof.met() {
        [] => &args.never,
        met => met,
    };
    let condition = conditions.iter().map(|text| text.trim()).join(" | ");
    match proof.survey().transients() {
        true => ["is never met", "can be met"],
        false => ["never lasts", "can last"],
    }
    .map(|verb| format!("{condition} {verb}"))
}

/// What a reader has to know of a script that does not show its failure, a sentence each.
fn caveat(circuit: &Circuit, found: &Counterexample) -> Vec<String> {
    if found.is_reproduced() {
        return Vec::new();
    }
    let skipped = found.order().len().saturating_sub(MOST_STEPS);
    let describe = |&(part, on): &(PartId, bool)| circuit.describe(part, on.into());
    let steps = found.order()[skipped..].iter();
    let mut steps = steps.map(|step| step.iter().map(describe).join(" with "));
    let cut = if skipped > 0 { "…, " } else { "" };
    vec![
        "Not reproduced with the parts' own timing: it needs a faster or slower part, or other waits.".into(),
        format!("The parts move in this order: {cut}{}.", steps.join(", ")),
    ]
}

/// Why a claim that holds may say less than it seems to, a sentence each.
fn doubts(circuit: &Circuit, proof: &Proof, args: &Args) -> Vec<String> {
    let contradictory = proof.contradictory().iter();
    let mut doubts = contradictory
        .map(|text| format!("{} contradicts itself, in any circuit.", text.trim()))
        .collect_vec();
    let hint = match (&args.script, proof.survey().held()) {
        (_, [_, ..]) => " That may come of --hold.",
        (None, _) => " If the circuit must be started up first, give a --script.",
        _ => "",
    };
    for (values, why) in [
        (proof.stuck(), "nothing can change"),
        (proof.unseen(), "no run was found that changes"),
    ] {
        if !values.is_empty() {
            let values = claim::values(circuit, values);
            doubts.push(format!(
                "It may hold only because {why} this: {values}.{hint}"
            ));
        }
    }
    doubts.extend(proof.passing().map(|found| {
        let verb = match found.is_reproduced() {
            true => "is met",
            false => "can be met with other timing",
        };
        format!("It {verb}, but only until a quick part moves; --transients shows how.")
    }));
    doubts
}

fn print(out: &mut dyn Write, circuit: &Circuit, proof: &Proof, args: &Args) -> io::Result<()> {
    let [claim, opposite] = sentences(circuit, proof, args);
    let notes = if let Some(found) = proof.counterexample() {
        writeln!(out, "{BAD}fails{BAD:#}: {opposite}")?;
        claim::print_script(out, circuit, found)?;
        caveat(circuit, found)
    } else if let Some(depth) = proof.decision().depth() {
        writeln!(out, "{WARN}undecided{WARN:#} whether {opposite}")?;
        let runs = plural(proof.survey().runs(), "random run");
        match depth {
            0 => writeln!(out, "  {runs} did not show it.")?,
            _ => writeln!(
                out,
                "  {runs} did not show it, and no run of under {} does.",
                plural(depth, "step")
            )?,
        }
        let limit = proof.stop_reason().map(|reason| reason.to_string());
        let cause = claim::obstacle(circuit, proof.decision()).or(limit);
        Vec::from_iter(cause.map(|cause| format!("Why: {cause}.")))
    } else {
        writeln!(out, "{GOOD}holds{GOOD:#}: {claim}")?;
        doubts(circuit, proof, args)
    };
    for note in notes {
        writeln!(out, "{WARN}{}{WARN:#}", wrap(&note, "  "))?;
    }
    writeln!(out)?;
    let script = args.script.as_deref();
    claim::print_survey(out, circuit, proof.survey(), script, args.never.is_empty())
}

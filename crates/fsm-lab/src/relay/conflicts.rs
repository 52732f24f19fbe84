//! `fsm-lab relay conflicts`.

use std::io::{self, Write};
use std::path::PathBuf;

use fsm_core::support::plural;
use itertools::Itertools;
use relay_sim::Circuit;
use relay_sim::prove::{Conflicts, Decision, Verdict};
use serde::Serialize;
use unicode_width::UnicodeWidthStr;

use super::claim::{self, ClaimFlags};
use crate::context::Context;
use crate::failure::{Exit, Failure, Outcome};
use crate::files;
use crate::stop::{self, StopFlags};
use crate::terminal::{BAD, DIM, GOOD, HEADING, Progress, WARN, plain, wrap};

/// The columns of one band of the table, which then fits 80 characters with short names.
const BAND: usize = 32;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A netlist, or the name of a circuit in the library
    file: PathBuf,
    /// The parts of the table, where * stands for any text and # for a number: "#H" or "K1,K2,L*"
    #[arg(long, value_name = "A,B,…", required = true)]
    parts: Vec<String>,
    /// Start where this script ends [default: at power-on]
    #[arg(long, value_name = "FILE")]
    script: Option<PathBuf>,
    #[command(flatten)]
    claim: ClaimFlags,
    /// Draw the table in this file
    #[arg(long, value_name = "FILE", alias = "out")]
    svg: Option<PathBuf>,
    #[command(flatten)]
    stop: StopFlags,
}

#[derive(Serialize)]
struct Report<'a> {
    pairs: Vec<Entry<'a>>,
    alone: Vec<Entry<'a>>,
    #[serde(flatten)]
    survey: claim::SurveyJson<'a>,
}

#[derive(Serialize)]
struct Entry<'a> {
    parts: Vec<&'a str>,
    #[serde(flatten)]
    decision: claim::DecisionJson,
}

pub fn run(args: &Args, context: &Context) -> Outcome {
    let circuit = super::source::load_briefly(&args.file)?;
    let script = claim::load_script(&args.file, args.script.as_deref(), &circuit)?;
    let mut parts = Vec::new();
    for list in &args.parts {
        let found = circuit
            .part(list)
            .map_or_else(|| circuit.find_matching(list), |part| Ok(vec![part]));
        parts.extend(found.map_err(|error| Failure::bad_input(format_args!("--parts: {error}")))?);
    }
    args.svg.as_deref().map(files::reserve).transpose()?;
    let table = {
        let progress = Progress::start();
        let prover = args.claim.prover(&circuit, script.as_ref(), &[])?;
        let prover = prover
            .time_limit(args.stop.limit())
            .cancel_on(stop::interrupted());
        let prover = prover.on_progress(|now| progress.show(counts(&|verdict| now.count(verdict))));
        prover.conflicts(&parts)?
    };
    if let Some(path) = &args.svg {
        let svg = table.svg(&circuit, &super::page::name(&args.file));
        files::write(path, |out| out.write_all(svg.as_bytes()))?;
    }
    let entry = |parts: &[_], decision: &Decision| Entry {
        parts: parts.iter().map(|&part| circuit.name(part)).collect(),
        decision: claim::decision_json(&circuit, decision),
    };
    context.report(
        || Report {
            pairs: table
                .pairs()
                .map(|(pair, decision)| entry(&pair, decision))
                .collect(),
            alone: table
                .alone()
                .map(|(part, decision)| entry(&[part], decision))
                .collect(),
            survey: claim::survey_json(&circuit, table.survey()),
        },
        |out| print(out, &circuit, &table, args),
    )?;
    Ok(match table.count(Verdict::Undecided) {
        0 => Exit::Done,
        _ => Exit::Limit,
    })
}

fn counts(count: &dyn Fn(Verdict) -> usize) -> String {
    let [holds, fails, open] = [Verdict::Holds, Verdict::Fails, Verdict::Undecided].map(count);
    format!(
        "{}: {holds} never on together, {fails} can be, {open} undecided",
        plural(holds + fails + open, "pair")
    )
}

fn mark(decision: &Decision) -> String {
    match (decision.verdict(), decision.counterexample()) {
        (Verdict::Holds, _) => format!("{GOOD}x{GOOD:#}"),
        (_, Some(found)) if found.is_reproduced() => "·".into(),
        (_, Some(_)) => format!("{WARN}~{WARN:#}"),
        _ => format!("{BAD}?{BAD:#}"),
    }
}

/// The lower triangle, with each column's name at its head, on the diagonal.
fn print_table(out: &mut dyn Write, circuit: &Circuit, table: &Conflicts) -> io::Result<()> {
    let parts = table.parts();
    let width = |part| plain(circuit.name(part)).width();
    let margin = parts.iter().map(|&part| width(part)).max().unwrap_or(0);
    for first in (0..parts.len() - 1).step_by(BAND) {
        for (row, &part) in parts.iter().enumerate().skip(first) {
            let columns = &parts[first..row.min(first + BAND)];
            let marks = columns
                .iter()
                .filter_map(|&other| table.get(part, other))
                .map(mark);
            let (name, padding) = (circuit.name(part), " ".repeat(margin - width(part)));
            let head = (row < first + BAND && row + 1 < parts.len())
                .then(|| format!("{HEADING}{name}{HEADING:#}"));
            let label = if row == first {
                " ".repeat(margin)
            } else {
                padding + name
            };
            writeln!(out, "{label}  {}", marks.chain(head).format(" "))?;
        }
        writeln!(out)?;
    }
    writeln!(
        out,
        "{DIM}x never on together   · can be   ~ can be, with other timing   ? undecided{DIM:#}"
    )
}

fn print(out: &mut dyn Write, circuit: &Circuit, table: &Conflicts, args: &Args) -> io::Result<()> {
    print_table(out, circuit, table)?;
    writeln!(out, "{}", counts(&|verdict| table.count(verdict)))?;
    let mut notes = Vec::new();
    let failures = table.pairs().filter_map(|(_, it)| it.counterexample());
    if let count @ 1.. = failures.filter(|found| !found.is_reproduced()).count() {
        notes.push(format!(
            "Of those that can be, {count} only with other timing."
        ));
    }
    for (verdict, what) in [
        (Verdict::Holds, "Never on at all"),
        (Verdict::Undecided, "Not seen on in any run"),
    ] {
        let parts = table
            .alone()
            .filter(|(_, it)| it.verdict() == verdict)
            .map(|(part, _)| part);
        let parts = parts.collect_vec();
        if !parts.is_empty() {
            notes.push(format!("{what}: {}.", claim::names(circuit, parts)));
        }
    }
    let obstacles = table
        .pairs()
        .filter_map(|(_, decision)| claim::obstacle(circuit, decision));
    for (count, cause) in obstacles.sorted().dedup_with_count() {
        notes.push(format!("Undecided for {}: {cause}.", plural(count, "pair")));
    }
    notes.extend(
        table
            .stop_reason()
            .map(|reason| format!("Stopped: {reason}.")),
    );
    for note in notes {
        writeln!(out, "{WARN}{}{WARN:#}", wrap(&note, ""))?;
    }
    writeln!(out)?;
    claim::print_survey(out, circuit, table.survey(), args.script.as_deref(), false)
}

//! What `prove`, `conflicts` and the export to AIGER share: the flags that frame a claim, and the
//! notes on what its search assumed.

use std::collections::HashMap;
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use fsm_core::support::and_list;
use itertools::Itertools;
use relay_sim::prove::{Counterexample, Decision, Obstacle, ProveError, Prover, Survey};
use relay_sim::{Circuit, PartId, Script};
use serde::Serialize;

use super::json::seconds;
use super::source;
use crate::failure::{Exit, Failure};
use crate::terminal::{DIM, WARN, wrap};

/// Longer lists of parts are cut short in text. JSON has them whole.
const MOST_NAMED: usize = 8;

#[derive(Debug, clap::Args)]
pub struct ClaimFlags {
    /// Keep a button or a switch on or off, or a selector at a position; may be repeated
    #[arg(long, value_name = "NAME=on|off")]
    hold: Vec<String>,
    /// Look at every state, however brief, and not only at those that last
    #[arg(long)]
    transients: bool,
    /// The delay from which a part counts as slow [default: 100ms]
    #[arg(long, value_name = "TIME", value_parser = super::verify::delay)]
    slow: Option<Duration>,
}

impl ClaimFlags {
    pub fn are_given(&self) -> bool {
        !self.hold.is_empty() || self.transients || self.slow.is_some()
    }

    pub fn prover<'a>(
        &self,
        circuit: &'a Circuit,
        script: Option<&'a Script>,
        never: &[String],
    ) -> Result<Prover<'a>, Failure> {
        let prover = Prover::new(circuit).transients(self.transients);
        let prover = self.slow.into_iter().fold(prover, Prover::slow);
        let mut prover = script.into_iter().fold(prover, Prover::after);
        let mut held = HashMap::new();
        for text in &self.hold {
            let refuse = |why| Failure::bad_input(format_args!("--hold \"{text}\": {why}"));
            let (part, on) = hold(circuit, text).map_err(refuse)?;
            let switch = circuit.whole(part).unwrap_or(part);
            if let Some((earlier, value)) = held.insert(switch, (text, (part, on)))
                && value != (part, on)
            {
                return Err(refuse(format!("it contradicts --hold \"{earlier}\"")));
            }
            prover = prover.hold(part, on);
        }
        never.iter().try_fold(prover, |prover, condition| {
            prover.never(condition).map_err(|error| {
                Failure::bad_input(format_args!("--never \"{condition}\", {error}"))
            })
        })
    }
}

fn hold(circuit: &Circuit, text: &str) -> Result<(PartId, bool), String> {
    let (name, value) = text.split_once('=').ok_or("write NAME=on or NAME=off")?;
    let part = circuit
        .find(name.trim())
        .map_err(|error| error.to_string())?;
    let value = value.trim();
    match (circuit.positions(part), value.to_lowercase().as_str()) {
        ([], "on") => Ok((part, true)),
        ([], "off") => Ok((part, false)),
        ([], _) => Err("write NAME=on or NAME=off".into()),
        (positions, _) => {
            let position = circuit.part(&format!("{}.{value}", circuit.name(part)));
            let names = positions
                .iter()
                .map(|&position| circuit.short_name(position));
            let wrong = || format!("its positions are {}", and_list(names));
            position.map(|position| (position, true)).ok_or_else(wrong)
        }
    }
}

/// A search starts at power-on unless a script is named, also for a circuit of the library.
pub fn load_script(
    file: &Path,
    script: Option<&Path>,
    circuit: &Circuit,
) -> Result<Option<Script>, Failure> {
    script.map_or(Ok(None), |_| source::load_script(file, script, circuit))
}

impl From<ProveError> for Failure {
    fn from(error: ProveError) -> Self {
        let exit = match &error {
            _ if error.stop_reason().is_some() => Exit::Limit,
            ProveError::Rejected => Exit::Limit,
            _ => Exit::BadInput,
        };
        Self::new(exit, error)
    }
}

pub fn names(circuit: &Circuit, parts: impl IntoIterator<Item = PartId>) -> String {
    shorten(
        parts
            .into_iter()
            .map(|part| circuit.name(part).into())
            .collect(),
    )
}

pub fn values(circuit: &Circuit, values: &[(PartId, bool)]) -> String {
    shorten(
        values
            .iter()
            .map(|&(part, on)| circuit.describe(part, on.into()))
            .collect(),
    )
}

fn shorten(mut items: Vec<String>) -> String {
    if items.len() > MOST_NAMED {
        let rest = items.split_off(MOST_NAMED - 1);
        items.push(format!("{} more", rest.len()));
    }
    and_list(items.iter().map(String::as_str))
}

pub fn obstacle(circuit: &Circuit, decision: &Decision) -> Option<String> {
    Some(match decision.obstacle()? {
        Obstacle::Approximation(parts) => format!(
            "it depends on {}, which cannot be translated exactly, and no script was found that shows it",
            names(circuit, parts.iter().copied())
        ),
        Obstacle::Buzz(parts) => format!(
            "it is met only by way of a buzz of {}, and no script was found in which it stays so",
            names(circuit, parts.iter().copied())
        ),
        _ => "every way to it ends in a short".into(),
    })
}

/// What narrows or widens the meaning of a verdict, a sentence each.
pub fn warnings(circuit: &Circuit, survey: &Survey) -> Vec<String> {
    let mut warnings = Vec::new();
    if let buzzers @ [_, ..] = survey.buzzers() {
        warnings.push(format!(
            "The circuit can buzz for ever, shaking {}. No state lasts meanwhile, so only runs looked at what happens then.",
            names(circuit, buzzers.iter().copied())
        ));
    }
    if let timers @ [_, ..] = survey.outlasted() {
        warnings.push(format!(
            "A chain of quick parts can outlast {}. Proofs take timers to wait, so only runs looked at what follows; a lower --slow covers it.",
            names(circuit, timers.iter().copied())
        ));
    }
    let by_cause = survey
        .approximated()
        .iter()
        .sorted_by_key(|&&(_, cause)| cause);
    for (cause, parts) in &by_cause.chunk_by(|&&(_, cause)| cause) {
        let parts = names(circuit, parts.map(|&(part, _)| part));
        warnings.push(format!("Over-approximated: {parts} ({cause})."));
    }
    warnings
}

pub fn print_script(
    out: &mut dyn Write,
    circuit: &Circuit,
    found: &Counterexample,
) -> io::Result<()> {
    let script = found.script().to_text(circuit);
    if script.is_empty() {
        writeln!(out, "      {DIM}# as the power comes on{DIM:#}")?;
    }
    script
        .lines()
        .try_for_each(|line| writeln!(out, "      {line}"))
}

/// Prints the warnings, and then all that the search assumed.
pub fn print_survey(
    out: &mut dyn Write,
    circuit: &Circuit,
    survey: &Survey,
    script: Option<&Path>,
    asks_for_shorts: bool,
) -> io::Result<()> {
    for warning in warnings(circuit, survey) {
        writeln!(out, "{WARN}{}{WARN:#}", wrap(&warning, ""))?;
    }
    if let Some(short) = survey.short() {
        writeln!(
            out,
            "{WARN}A supply can be shorted, and no run goes on from there:{WARN:#}"
        )?;
        print_script(out, circuit, short)?;
    }
    let start = script.map_or("power-on".into(), |path| {
        format!("the end of {}", path.display())
    });
    let held = match survey.held() {
        [] => String::new(),
        held => {
            let all = held
                .iter()
                .map(|&(part, on)| circuit.describe(part, on.into()));
            format!(", holding {}", all.format(", "))
        }
    };
    let waits = |slow| {
        format!("Timers, and one hand at a time, move only when no delay under {slow:?} is pending")
    };
    let meaning = match (survey.slow(), asks_for_shorts || survey.transients()) {
        (Duration::ZERO, _) => "Parts and hands move at any time, and every state counts".into(),
        (slow, true) => waits(slow) + ", and every state counts",
        (slow, false) => waits(slow) + ", and only such states count",
    };
    let scope = format!("Searched from {start}{held}. {meaning}.");
    writeln!(out, "{DIM}{}{DIM:#}", wrap(&scope, ""))
}

#[derive(Serialize)]
pub struct DecisionJson {
    verdict: String,
    script: Option<String>,
    reproduced: Option<bool>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    order: Vec<Values>,
    #[serde(skip_serializing_if = "Option::is_none")]
    depth: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    obstacle: Option<String>,
}

pub fn decision_json(circuit: &Circuit, decision: &Decision) -> DecisionJson {
    let found = decision.counterexample();
    DecisionJson {
        verdict: decision.verdict().to_string(),
        script: found.map(|found| found.script().to_text(circuit)),
        reproduced: found.map(Counterexample::is_reproduced),
        order: found
            .iter()
            .flat_map(|found| found.order())
            .map(|step| values_json(circuit, step))
            .collect(),
        depth: decision.depth(),
        obstacle: obstacle(circuit, decision),
    }
}

pub type Values = serde_json::Map<String, serde_json::Value>;

pub fn values_json(circuit: &Circuit, values: &[(PartId, bool)]) -> Values {
    values
        .iter()
        .map(|&(part, on)| (circuit.name(part).into(), on.into()))
        .collect()
}

#[derive(Serialize)]
pub struct SurveyJson<'a> {
    slow: f64,
    transients: bool,
    held: Values,
    approximated: Values,
    buzzers: Vec<&'a str>,
    outlasted: Vec<&'a str>,
    short: Option<String>,
    runs: u64,
    clauses: usize,
    limit: Option<String>,
}

pub fn survey_json<'a>(circuit: &'a Circuit, survey: &Survey) -> SurveyJson<'a> {
    let names = |parts: &[PartId]| parts.iter().map(|&part| circuit.name(part)).collect();
    let approximated = survey.approximated().iter();
    SurveyJson {
        slow: seconds(survey.slow()),
        transients: survey.transients(),
        held: values_json(circuit, survey.held()),
        approximated: approximated
            .map(|&(part, cause)| (circuit.name(part).into(), cause.into()))
            .collect(),
        buzzers: names(survey.buzzers()),
        outlasted: names(survey.outlasted()),
        short: survey.short().map(|short| short.script().to_text(circuit)),
        runs: survey.runs(),
        clauses: survey.clauses(),
        limit: survey.stop_reason().map(|reason| reason.to_string()),
    }
}

//! `fsm-lab relay verify`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Duration;

use fsm_core::StopReason;
use fsm_core::support::plural;
use relay_sim::Circuit;
use relay_sim::verify::{Report, Verifier};

use super::json::{self, seconds};
use crate::context::Context;
use crate::failure::{Exit, Failure, Outcome};
use crate::page::HtmlFlag;
use crate::stop::{self, StopFlags};
use crate::terminal::{BAD, DIM, GOOD, Progress, WARN, wrap};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A netlist, or the name of a circuit in the library
    file: PathBuf,
    /// A condition that no lasting state may meet, such as "FWD & REV"; may be repeated
    #[arg(long, value_name = "EXPR")]
    never: Vec<String>,
    /// A state lasts while it waits for a delay this long, or a capacitor; 0 looks at every state
    #[arg(long, value_name = "TIME", default_value = "100ms", value_parser = delay)]
    slow: Duration,
    /// The hands move one at a time, and wait for the circuit to settle
    #[arg(long)]
    patient: bool,
    /// Give up at this many states
    #[arg(long, value_name = "N", default_value_t = 1_000_000)]
    max_states: usize,
    #[command(flatten)]
    stop: StopFlags,
    #[command(flatten)]
    html: HtmlFlag,
}

pub fn run(args: Args, context: &Context) -> Outcome {
    let circuit = super::load(&args.file)?;
    args.html.check()?;
    let progress = Progress::start();
    let mut verifier = Verifier::new(&circuit)
        .patient(args.patient)
        .slow(args.slow)
        .max_states(args.max_states)
        .time_limit(args.stop.limit())
        .cancel_on(stop::interrupted())
        .on_progress(|found| progress.show(format_args!("{} states", found.states())));
    for condition in &args.never {
        verifier = verifier.never(condition).map_err(|error| {
            Failure::bad_input(format_args!("--never \"{condition}\", {error}"))
        })?;
    }
    let report = verifier.run()?;
    drop(verifier);
    drop(progress);
    match report.findings() {
        [] => args.html.skip("finding"),
        found => args
            .html
            .write(|| super::page::findings(&args.file, &circuit, found))?,
    }
    context.report(
        || json::verification(&circuit, &report, args.slow),
        |out| print(out, &circuit, &report, &args),
    )?;
    // A fault that was found is a verdict, even if the search did not end.
    Ok(match (report.findings(), report.limit()) {
        ([], None) => Exit::Done,
        ([], Some(_)) => Exit::Limit,
        _ => Exit::Fails,
    })
}

fn print(out: &mut dyn Write, circuit: &Circuit, report: &Report, args: &Args) -> io::Result<()> {
    for finding in report.findings() {
        writeln!(
            out,
            "{BAD}{}{BAD:#}\n{}",
            finding.kind(),
            wrap(&finding.to_string(), "  ")
        )?;
        if !finding.is_reproduced() {
            writeln!(
                out,
                "  {WARN}Not reproduced with the parts' own timing:{WARN:#} it needs a faster or slower part."
            )?;
        }
        if let Some((part, margin)) = finding.favourite() {
            let (name, margin) = (circuit.name(part), seconds(margin));
            writeln!(
                out,
                "  {WARN}The stated times favour {name}{WARN:#}, by {margin} s."
            )?;
        }
        if finding.is_hasty() {
            writeln!(
                out,
                "  A hand moves before the circuit has settled; --patient rules that out."
            )?;
        }
        let script = finding.script().to_text(circuit);
        if script.is_empty() {
            writeln!(out, "      {DIM}# as the power comes on{DIM:#}")?;
        }
        for line in script.lines() {
            writeln!(out, "      {line}")?;
        }
        writeln!(out)?;
    }
    print_verdict(out, report, args)?;
    if args.never.is_empty() {
        return Ok(());
    }
    for condition in report.passing() {
        let note =
            format!("{condition} is met, but only until a quick part moves; --slow 0 shows how.");
        writeln!(out, "{WARN}{}{WARN:#}", wrap(&note, ""))?;
    }
    let scope = match args.slow {
        Duration::ZERO => "--never looked at every state, however brief.".into(),
        slow => format!(
            "--never looked at the states that last: those that have settled, and those that wait \
             for a capacitor or for a delay of {slow:?} or more (--slow)."
        ),
    };
    writeln!(out, "{DIM}{}{DIM:#}", wrap(&scope, ""))
}

fn print_verdict(out: &mut dyn Write, report: &Report, args: &Args) -> io::Result<()> {
    let states = plural(report.states(), "state");
    if let more @ 1.. = report.omitted_findings() {
        writeln!(
            out,
            "Not listed: {}, past 100 of a kind.",
            plural(more, "more finding")
        )?;
    }
    let Some(limit) = report.limit() else {
        let never = if args.never.is_empty() {
            ""
        } else {
            ", and no forbidden state"
        };
        let hands = if args.patient {
            " that patient hands reach"
        } else {
            ""
        };
        return match report.findings().len() + report.omitted_findings() {
            0 => writeln!(
                out,
                "{GOOD}ok{GOOD:#}: no short, oscillation or race{never}, in all {states}{hands}"
            ),
            count => writeln!(out, "{} in {states}", plural(count, "finding")),
        };
    };
    let patient = if args.patient {
        ""
    } else {
        ", or try --patient"
    };
    write!(out, "{WARN}Not finished{WARN:#}")?;
    match report.stop_reason() {
        Some(StopReason::StateLimit)
            if report.has_skipped_ties() && report.states() < args.max_states =>
        {
            writeln!(
                out,
                ": over 12 relays can tie with each other, too many to search every dead heat.\n\
             Verify a smaller piece of the circuit."
            )
        }
        Some(StopReason::StateLimit) => writeln!(
            out,
            " after {states}: {limit}.\nRaise --max-states{patient}."
        ),
        Some(StopReason::TimeLimit) => writeln!(
            out,
            " after {states}: {limit}.\nRaise --time-limit{patient}."
        ),
        _ => writeln!(out, " after {states}: {limit}."),
    }?;
    writeln!(
        out,
        "fsm-lab relay prove decides shorts and --never in circuits of thousands of relays."
    )
}

/// `5m` is 5 ms in a netlist, but 5 minutes in a time limit.
pub fn delay(text: &str) -> Result<Duration, &'static str> {
    if text.trim_end().ends_with(['m', 'M']) {
        return Err("write ms for milliseconds, or min for minutes");
    }
    stop::duration(text).map_err(|_| "write a delay such as 0, 50ms, 1.5s or 2min")
}

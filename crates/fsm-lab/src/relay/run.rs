//! `fsm-lab relay run`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Duration;

use itertools::Itertools;
use relay_sim::{
    Change, Chart, Circuit, PartId, PartKind, Replay, RunError, Simulation, Trace, Unmet, Value,
};

use super::json::{self, seconds};
use super::{exit_for, page, source};
use crate::context::Context;
use crate::failure::{Exit, Failure, Outcome, print_error};
use crate::files;
use crate::page::HtmlFlag;
use crate::terminal::{BAD, DIM, GOOD, HEADING, busy};

/// How long a circuit without a script may take to settle.
const UNSCRIPTED: Duration = Duration::from_secs(10);
const MOST_ROWS: usize = 40;
const MOST_INSTANTS: usize = 30;
/// The changes that are listed of a run that was stopped at a limit.
const MOST_AT_A_LIMIT: usize = 1_000;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A netlist, or the name of a circuit in the library
    file: PathBuf,
    /// What the hands do [default: the library's script; a file runs until it settles, for up to 10 s]
    #[arg(long, value_name = "FILE")]
    script: Option<PathBuf>,
    /// Write the run for a waveform viewer
    #[arg(long, value_name = "FILE")]
    vcd: Option<PathBuf>,
    /// Write the timing chart as SVG
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
    #[command(flatten)]
    html: HtmlFlag,
    /// Say why this part is on or off at the end: the path of its current, or the open contacts (repeatable)
    #[arg(long, value_name = "PART")]
    why: Vec<String>,
    /// Chart and list only these parts; a name with a comma goes in quotes [default: those that change]
    #[arg(long, value_name = "PART,…")]
    show: Vec<String>,
    /// List every change, however many
    #[arg(long)]
    all: bool,
    /// The width of the timing chart
    #[arg(long, value_name = "COLUMNS", default_value_t = 80)]
    width: usize,
    /// Stop a wait after this many events
    #[arg(long, value_name = "N", default_value_t = Simulation::DEFAULT_MAX_EVENTS)]
    max_events: u64,
    /// Stop the run once it has recorded this many changes, of 32 bytes each
    #[arg(long, value_name = "N", default_value_t = Simulation::DEFAULT_MAX_CHANGES)]
    max_changes: usize,
}

/// A run that has ended.
struct Report<'a> {
    args: &'a Args,
    circuit: &'a Circuit,
    run: &'a Simulation<'a>,
    trace: &'a Trace<'a>,
    chart: Chart<'a>,
    asked: Vec<PartId>,
    has_steps: bool,
    expectations: usize,
    unmet: Vec<Unmet>,
    /// The line of the script at which the run stopped, and why.
    stop: Option<(Option<usize>, RunError)>,
}

pub fn run(args: &Args, context: &Context) -> Outcome {
    let circuit = source::load(&args.file)?;
    let (script, listing) =
        source::load_script_with_text(&args.file, args.script.as_deref(), &circuit)?.unzip();
    let asked = source::find_parts(&circuit, &args.why)?;
    let shown = args.show.iter().map(|list| circuit.find_list(list));
    let shown: Vec<PartId> = (shown.flatten_ok().try_collect()).map_err(Failure::bad_input)?;
    // A switch of several positions is charted by them.
    let with_positions = |&part: &PartId| {
        let own = (circuit.kind(part) != PartKind::Selector).then_some(part);
        own.into_iter()
            .chain(circuit.positions(part).iter().copied())
    };
    let shown = shown.iter().flat_map(with_positions).collect_vec();
    if let Some(&part) = shown.iter().find(|&&part| !circuit.kind(part).has_value()) {
        let (name, kind) = (circuit.name(part), circuit.kind(part));
        return Err(Failure::bad_input(format_args!(
            "cannot chart \"{name}\": a {kind} is neither on nor off"
        )));
    }
    args.vcd
        .iter()
        .chain(&args.svg)
        .try_for_each(|path| files::reserve(path))?;
    args.html.check()?;

    let mut run = Simulation::traced(&circuit)
        .max_events(args.max_events)
        .max_changes(args.max_changes);
    let (unmet, stop) = busy("running the circuit", || match &script {
        Some(script) => match run.run(script) {
            Ok(()) => (Vec::new(), None),
            Err(error) => {
                let stop = error.stop().map(|stop| (error.line(), stop.clone()));
                (error.unmet().to_vec(), stop)
            }
        },
        None => (
            Vec::new(),
            run.settle(UNSCRIPTED).err().map(|error| (None, error)),
        ),
    });
    let trace = run.trace().expect("the run is traced");
    let chart = trace.chart().width(args.width);
    let steps = script.iter().flat_map(|script| script.steps());
    let report = Report {
        args,
        circuit: &circuit,
        run: &run,
        trace,
        chart: if shown.is_empty() {
            chart
        } else {
            chart.parts(shown)
        },
        asked,
        has_steps: steps.clone().next().is_some(),
        expectations: steps
            .filter(|step| matches!(step, relay_sim::Step::Expect(..)))
            .count(),
        unmet,
        stop,
    };

    report.write_files(listing.unwrap_or_default())?;
    context.report(|| report.json(), |out| report.write_text(out))?;
    report.failures().for_each(print_error);
    Ok(match &report.stop {
        Some((_, error)) => exit_for(error),
        None if report.unmet.is_empty() => Exit::Done,
        None => Exit::Fails,
    })
}

impl Report<'_> {
    fn stop_message(&self) -> Option<String> {
        let (line, error) = self.stop.as_ref()?;
        let place = line.map_or(String::new(), |line| format!("line {line} of the script: "));
        Some(match error {
            RunError::TooManyEvents { .. } => {
                format!("{place}{error} (--max-events sets the limit)")
            }
            RunError::TooManyChanges { .. } => {
                format!("{place}{error} (--max-changes sets the limit)")
            }
            _ => format!("{place}at {} s, {error}", seconds(self.run.now())),
        })
    }

    fn write_files(&self, listing: String) -> Result<(), Failure> {
        if let Some(path) = &self.args.vcd {
            files::write(path, |out| self.trace.write_vcd(out))?;
        }
        if let Some(path) = &self.args.svg {
            let title = page::name(&self.args.file);
            let svg = self
                .chart
                .svg(title)
                .map_err(|error| Failure::limit(format_args!("{error}; pick some with --show")))?;
            files::write(path, |out| out.write_all(svg.as_bytes()))?;
        }
        self.args.html.write(|| {
            let replay = self.trace.replay(page::name(&self.args.file));
            let replay = replay
                .parts(self.chart.rows().iter().copied())
                .script(listing);
            let replay = self
                .asked
                .first()
                .copied()
                .into_iter()
                .fold(replay, Replay::why);
            page::run(self.stop_message().into_iter().fold(replay, Replay::fault))
        })
    }

    fn failures(&self) -> impl Iterator<Item = String> {
        self.unmet
            .iter()
            .map(Unmet::to_string)
            .chain(self.stop_message())
    }

    fn json(&self) -> json::Run<'_> {
        let (circuit, changes) = (self.circuit, self.trace.changes());
        let stop = self.stop.as_ref().map(|(_, error)| error);
        let listed = if stop.is_some_and(RunError::is_limit) && !self.args.all {
            changes.len().min(MOST_AT_A_LIMIT)
        } else {
            changes.len()
        };
        json::Run {
            ok: stop.is_none() && self.unmet.is_empty(),
            end: json::end(self.run),
            unmet: self
                .unmet
                .iter()
                .map(|unmet| json::unmet(circuit, unmet))
                .collect(),
            warnings: circuit.warnings().iter().map(json::warning).collect(),
            why: self
                .asked
                .iter()
                .map(|&part| json::why(self.run, part))
                .collect(),
            warnings_omitted: circuit.omitted_warnings(),
            events_omitted: changes.len() - listed,
            error: self.stop_message(),
            short: match stop {
                Some(RunError::Short(path)) => Some(json::links(path.links())),
                _ => None,
            },
            events: json::Events(circuit, &changes[..listed]),
        }
    }

    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        let rows = self.chart.rows();
        if !rows.is_empty() && !self.run.now().is_zero() {
            let most = if self.args.all || !self.args.show.is_empty() {
                rows.len()
            } else {
                MOST_ROWS
            };
            write!(
                out,
                "{}",
                self.chart.clone().parts(rows.iter().copied().take(most))
            )?;
            if rows.len() > most {
                writeln!(
                    out,
                    "{DIM}{} more parts changed; pick some with --show.{DIM:#}",
                    rows.len() - most
                )?;
            }
            writeln!(out)?;
        }
        self.write_changes(out)?;

        writeln!(out, "{}", summary(self.run, self.args.all))?;
        self.asked
            .iter()
            .try_for_each(|&part| writeln!(out, "{}", self.run.why(part)))?;
        let mut kinds = self.circuit.parts().map(|part| self.circuit.kind(part));
        if !self.has_steps && kinds.any(|kind| kind.is_manual() || kind == PartKind::Selector) {
            let why = match self.args.script {
                Some(_) => "the script has no steps",
                None => "--script FILE works the buttons and switches",
            };
            writeln!(out, "{DIM}Nothing was pressed: {why}.{DIM:#}")?;
        }
        match (self.expectations, self.unmet.len()) {
            (0, _) => Ok(()),
            (_, 0) if self.stop.is_some() => Ok(()),
            (all, 0) => writeln!(out, "{GOOD}Expectations met: {all} of {all}.{GOOD:#}"),
            (all, failed) => writeln!(out, "{BAD}Expectations failed: {failed} of {all}.{BAD:#}"),
        }
    }

    fn write_changes(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut is_shown = vec![false; self.circuit.parts().len()];
        self.chart
            .rows()
            .iter()
            .for_each(|part| is_shown[part.index()] = true);
        // That a switch reaches a position says that it has left the last, unless that one is not shown.
        let is_implied = |change: &Change| {
            self.args.show.is_empty()
                && change.value() == Value::Off
                && self.circuit.whole(change.part()).is_some()
        };
        let shown = |change: &&Change| is_shown[change.part().index()] && !is_implied(change);
        let instants = self.trace.changes().chunk_by(|a, b| a.time() == b.time());
        let mut instants = instants.filter(|changes| changes.iter().any(|change| shown(&change)));
        let most = if self.args.all {
            usize::MAX
        } else {
            MOST_INSTANTS
        };
        let Some(last) = instants.clone().take(most).last() else {
            return Ok(());
        };
        // Row by row, as a table of millions of rows would not fit in memory.
        let width = format!("{:.6}", seconds(last[0].time())).len();
        writeln!(out, "{HEADING}  {:>width$}  changes{HEADING:#}", "seconds")?;
        for changes in instants.by_ref().take(most) {
            let texts = changes
                .iter()
                .filter(shown)
                .map(|change| self.circuit.describe(change.part(), change.value()));
            let texts = list(texts, changes.iter().filter(shown).count(), self.args.all);
            writeln!(out, "  {:>width$.6}  {texts}", seconds(changes[0].time()))?;
        }
        match instants.flatten().filter(shown).count() {
            0 => writeln!(out),
            more => writeln!(
                out,
                "{DIM}  and {more} more changes; --all lists them.{DIM:#}\n"
            ),
        }
    }
}

/// The time, and what is on.
pub fn summary(run: &Simulation<'_>, lists_all: bool) -> String {
    let circuit = run.circuit();
    let notable = || {
        circuit
            .parts()
            .filter(|&part| circuit.kind(part).has_value() && run.value(part) != Value::Off)
    };
    let values = notable().map(|part| circuit.describe(part, run.value(part)));
    let values = match notable().count() {
        0 => "all is off".into(),
        count => list(values, count, lists_all),
    };
    format!("{HEADING}At {} s:{HEADING:#} {values}.", seconds(run.now()))
}

fn list(items: impl Iterator<Item = String>, count: usize, lists_all: bool) -> String {
    let most = if lists_all { count } else { MOST_ROWS };
    let more = (count > most).then(|| format!("and {} more", count - most));
    items.take(most).chain(more).join(", ")
}

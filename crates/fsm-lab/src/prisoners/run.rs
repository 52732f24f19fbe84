//! `prisoners run`.

use std::fs;
use std::path::{Path, PathBuf};

use fsm_core::support::plural;
use itertools::Itertools;
use prisoners::{AnyRecord, Outcome as End, Prisoner, Verdict};
use serde::Serialize;

use super::protocol::{Heading, ProtocolFlags, Subject};
use super::warden::WardenFlags;
use crate::context::Context;
use crate::failure::{Exit, Failure, Outcome};
use crate::files;
use crate::page::HtmlFlag;
use crate::terminal::{self, BAD, DIM, GOOD, HEADING, Progress, WARN};

#[derive(Debug, clap::Args)]
pub struct Run {
    #[command(flatten)]
    protocol: ProtocolFlags,
    #[command(flatten)]
    warden: WardenFlags,
    /// Write each prisoner's journal to DIR/prisoner-N.txt
    #[arg(long, value_name = "DIR")]
    journal_dir: Option<PathBuf>,
    #[command(flatten)]
    html: HtmlFlag,
}

#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    heading: Heading,
    seed: u64,
    days: u64,
    outcome: String,
    leader: Option<usize>,
}

impl Run {
    pub fn run(&self, context: &Context) -> Outcome {
        let subject = self.protocol.choose()?;
        let n = subject.prison.prisoners();
        let folder = self
            .journal_dir
            .as_deref()
            .filter(|path| !files::is_stdout(path));
        let awaits_folder = folder.is_some_and(|folder| self.html.awaits(folder));
        if !awaits_folder {
            self.html.check()?;
        }
        let run = {
            let progress = Progress::start();
            let simulation = self
                .warden
                .simulation(&subject.prison, context.seed())?
                .on_progress(|at| progress.show(format_args!("day {}", at.days())));
            match (folder, &self.journal_dir) {
                (Some(folder), _) => files::reserve_folder(folder, &mut (1..=n).map(journal_name))?,
                (None, Some(stdout)) => files::reserve(stdout)?,
                (None, None) => {}
            }
            if awaits_folder {
                self.html.check()?;
            }
            if self.html.is_given() || self.journal_dir.is_some() {
                let record = simulation.record()?;
                self.write_files(&subject, &record, &progress)?;
                record.run()
            } else {
                simulation.run()?
            }
        };
        if let Some(folder) = folder {
            warn_of_old_journals(folder, n);
        }
        report(run, folder, &subject, context)
    }

    fn write_files(
        &self,
        subject: &Subject,
        record: &AnyRecord<'_>,
        progress: &Progress,
    ) -> Result<(), Failure> {
        let days = plural(record.run().days(), "day");
        let advice = match record.run().verdict() {
            None => format!(
                "; nobody had declared after {days}, so stop the run sooner with --max-days"
            ),
            Some(_) => format!("; the run takes {days}, so stop it sooner with --max-days"),
        };
        self.html.write(|| subject.html(record.into(), &advice))?;
        let Some(folder) = &self.journal_dir else {
            return Ok(());
        };
        for prisoner in (0..subject.prison.prisoners()).map(Prisoner::from_index) {
            progress.show(format_args!("journal {prisoner}"));
            let path = match files::is_stdout(folder) {
                true => folder.clone(),
                false => folder.join(journal_name(prisoner.number())),
            };
            files::write(&path, |out| record.write_journal(prisoner, out))?;
        }
        Ok(())
    }
}

fn journal_name(number: usize) -> String {
    format!("prisoner-{number}.txt")
}

/// Tells of the journals in `folder` that a run of more than `n` prisoners has left.
fn warn_of_old_journals(folder: &Path, n: usize) {
    let number = |entry: fs::DirEntry| {
        let name = entry.file_name().into_string().ok()?;
        let number = name.strip_prefix("prisoner-")?.strip_suffix(".txt")?;
        number.parse().ok().filter(|&number| number > n)
    };
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let old: Vec<usize> = entries.filter_map(number).sorted_unstable().collect();
    let names = match old[..] {
        [] => return,
        [only] => journal_name(only),
        [first, .., last] => format!("{} to {}", journal_name(first), journal_name(last)),
    };
    terminal::note(format_args!(
        "{WARN}warning:{WARN:#} {} also holds {} of an earlier run: {names}",
        folder.display(),
        plural(old.len(), "old journal"),
    ));
}

fn report(
    run: prisoners::Run,
    journals: Option<&Path>,
    subject: &Subject,
    context: &Context,
) -> Outcome {
    let (days, seed) = (run.days(), context.seed());
    let leader = run.leader().map(|leader| leader.number());
    let declarer = leader.unwrap_or_default();
    let span = plural(days, "day");
    let (exit, story) = match run.outcome() {
        End::Declared(Verdict::Released) => (
            Exit::Done,
            format!(
                "{GOOD}Released{GOOD:#} on day {days}: prisoner {declarer} declared, and all had been in the room."
            ),
        ),
        End::Declared(Verdict::Executed) => (
            Exit::Fails,
            format!(
                "{BAD}Executed{BAD:#} on day {days}: prisoner {declarer} declared, but not all had been in the room."
            ),
        ),
        End::ScheduleEnded => (
            Exit::Done,
            format!("{WARN}Unfinished{WARN:#}: the schedule ended after {span}."),
        ),
        End::DayLimit => (
            Exit::Limit,
            format!("{WARN}Unfinished{WARN:#} at the limit of {span}; see --max-days."),
        ),
        _ => (
            Exit::Limit,
            format!(
                "{WARN}Unfinished{WARN:#} after {span}{}.",
                super::why_unfinished(run)
            ),
        ),
    };
    let mut heading = subject.heading();
    heading.lamp = run.lamp().to_string();
    let outcome = run
        .verdict()
        .map_or("unfinished".into(), |verdict| verdict.to_string());
    context.report(
        || Report {
            heading,
            seed,
            days,
            outcome,
            leader,
        },
        |out| {
            writeln!(out, "{HEADING}{subject}{HEADING:#}\n{story}")?;
            if let Some(folder) = journals {
                writeln!(out, "The journals are in {}.", folder.display())?;
            }
            writeln!(
                out,
                "{DIM}The lamp started {}. Repeat this run with --seed {seed}.{DIM:#}",
                run.lamp()
            )
        },
    )?;
    Ok(exit)
}

//! `prisoners run`.

use std::fs;
use std::path::{Path, PathBuf};

use prisoners::{Outcome as End, Prison, Verdict};
use serde_json::json;

use super::count;
use super::page::{self, Shown};
use super::protocol::{Job, ProtocolFlags, Subject};
use super::warden::WardenFlags;
use crate::context::Context;
use crate::failure::{Exit, Outcome};
use crate::files;
use crate::page::HtmlFlag;
use crate::terminal::{self, BAD, DIM, GOOD, HEADING, Progress, WARN};

#[derive(Debug, clap::Args)]
pub struct Run {
    #[command(flatten)]
    pub protocol: ProtocolFlags,
    #[command(flatten)]
    warden: WardenFlags,
    /// Write each prisoner's journal to DIR/prisoner-N.txt
    #[arg(long, value_name = "DIR")]
    journal_dir: Option<PathBuf>,
    #[command(flatten)]
    html: HtmlFlag,
}

impl Job for Run {
    type Output = Exit;

    fn perform<P: Shown>(
        &self,
        prison: &Prison<P>,
        subject: &Subject,
        context: &Context,
    ) -> Outcome {
        self.html.check()?;
        let run = {
            let progress = Progress::start();
            let simulation = self.warden.simulation(prison, context.seed())?;
            let simulation =
                simulation.on_progress(|at| progress.show(format_args!("day {}", at.days())));
            if self.html.is_given() || self.journal_dir.is_some() {
                match &self.journal_dir {
                    Some(folder) if files::is_stdout(folder) => files::reserve(folder)?,
                    Some(folder) => {
                        files::reserve_folder(folder, &mut (1..=subject.n).map(journal_name))?
                    }
                    None => {}
                }
                let record = simulation.record()?;
                let advice = |error: &_| advice(error, record.run());
                self.html
                    .write(|| page::html(prison, subject, &record, &advice))?;
                if let Some(folder) = &self.journal_dir {
                    for prisoner in prison.prisoners() {
                        progress.show(format_args!("journal {prisoner}"));
                        let path = match files::is_stdout(folder) {
                            true => folder.clone(),
                            false => folder.join(journal_name(prisoner.number())),
                        };
                        files::write(&path, |out| record.write_journal(prisoner, out))?;
                    }
                }
                record.run()
            } else {
                simulation.run()?
            }
        };
        let folder = self
            .journal_dir
            .as_deref()
            .filter(|folder| !files::is_stdout(folder));
        if let Some(folder) = folder {
            warn_of_old_journals(folder, subject.n);
        }
        report(run, folder, subject, context)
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
    let mut old: Vec<usize> = entries.filter_map(number).collect();
    old.sort_unstable();
    let names = match old[..] {
        [] => return,
        [only] => journal_name(only),
        [first, .., last] => format!("{} to {}", journal_name(first), journal_name(last)),
    };
    terminal::note(format_args!(
        "{WARN}warning:{WARN:#} {} also holds {} of an earlier run: {names}",
        folder.display(),
        count(old.len() as u64, "old journal"),
    ));
}

/// What would bring the page of `run` within the limit that it met.
fn advice(error: &fsm_draw::Error, run: prisoners::Run) -> String {
    let days = count(run.days(), "day");
    let is_too_long = matches!(error, fsm_draw::Error::TooLong { .. });
    match (is_too_long, run.verdict()) {
        (false, _) => page::FEWER.into(),
        (true, None) => {
            format!("; nobody had declared after {days}, so stop the run sooner with --max-days")
        }
        (true, Some(_)) => format!("; the run takes {days}, so stop it sooner with --max-days"),
    }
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
            format!(
                "{WARN}Unfinished{WARN:#}: the schedule ended after {}.",
                count(days, "day")
            ),
        ),
        _ => (
            Exit::Limit,
            format!(
                "{WARN}Unfinished{WARN:#} at the limit of {}; see --max-days.",
                count(days, "day")
            ),
        ),
    };
    context.report(
        || {
            subject.json(json!({
                "lamp": run.lamp().to_string(),
                "seed": seed,
                "days": days,
                "outcome": run.verdict().map_or("unfinished".into(), |verdict| verdict.to_string()),
                "leader": leader,
            }))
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

//! Proves Wordle's optima, has `bulls check` play each strategy, and times Selby's solver beside it.
//! It also times the searches for duels.
//!
//! `WORDLE_LISTS=folder SELBY=path/to/wordle cargo bench -p benches --bench optimal_words [-- all]`
//!
//! The folder holds `answers.txt` and `allowed.txt`. With `all`, it also proves the optimum over all
//! openings, which takes minutes.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use serde_json::Value;

type Fallible<T> = Result<T, Box<dyn Error>>;

/// Short runs are repeated for so long, and the fastest counts.
const BUDGET: Duration = Duration::from_secs(2);

/// An opening, whether the mode is hard, and the least total within six guesses.
const OPENINGS: [(&str, bool, u64); 4] = [
    ("salet", false, 7920),
    ("reast", false, 7923),
    ("crane", false, 7930),
    ("salet", true, 8122),
];

struct Lists {
    answers: PathBuf,
    allowed: PathBuf,
}

fn main() -> Fallible<()> {
    let (lab, scratch) = (benches::fsm_lab()?, tempfile::tempdir()?);
    let file = scratch.path().join("strategy.json");
    duels(&lab, &file)?;
    let Some(folder) = benches::peer("WORDLE_LISTS") else {
        return Ok(());
    };
    let selby = benches::peer("SELBY");
    let full = Lists {
        answers: folder.join("answers.txt"),
        allowed: folder.join("allowed.txt"),
    };
    let thinned = Lists {
        answers: every(4, &full.answers, scratch.path())?,
        allowed: every(8, &full.allowed, scratch.path())?,
    };

    println!("| Question | Least total | Time | Memory | Selby | Ratio |");
    println!("|---|--:|--:|--:|--:|--:|");
    for (opening, hard, total) in OPENINGS {
        let mut ours = optimal(&lab, &full, hard);
        ours.args(["--opening", opening]);
        let (time, megabytes) = prove(&lab, &mut ours, total, &file)?;
        let mut peer = "|".to_owned();
        if let Some(selby) = &selby {
            let theirs = time_selby(selby, &full, opening, hard, total)?;
            peer = format!("{theirs:.2} s | **{:.1}**", theirs / time);
        }
        let mode = if hard { ", hard" } else { "" };
        println!("| After `{opening}`{mode} | {total} | {time:.3} s | {megabytes} MB | {peer} |");
    }
    let mut questions = vec![
        ("Thinned lists", &thinned, false, 1727),
        ("Thinned lists, hard", &thinned, true, 1732),
    ];
    if std::env::args().any(|argument| argument == "all") {
        questions.push(("All openings", &full, false, 7920));
    }
    for (name, lists, hard, total) in questions {
        let (time, megabytes) = prove(&lab, &mut optimal(&lab, lists, hard), total, &file)?;
        println!("| {name} | {total} | {time:.3} s | {megabytes} MB | | |");
    }
    Ok(())
}

/// Finds the strongest strategy for 4 × 10, and then the best reply to it.
fn duels(lab: &Path, file: &Path) -> Fallible<()> {
    for (name, flags) in [
        ("The strongest", "--duel --out"),
        ("Its best reply", "--against"),
    ] {
        let mut command = Command::new(lab);
        command.args("bulls optimal --threads 1 --json".split(' '));
        let (run, bytes) = benches::time_and_memory(command.args(flags.split(' ')).arg(file))?;
        if serde_json::from_str::<Value>(&run.stdout)?["score"] != "1/2" {
            return Err(format!("expected the score 1/2 in {}", run.stdout).into());
        }
        println!("{name}: {:.2?}, {} MB", run.wall, bytes.div_ceil(1_000_000));
    }
    Ok(())
}

/// Copies every `step`th word of `list` to a file in `folder`.
fn every(step: usize, list: &Path, folder: &Path) -> Fallible<PathBuf> {
    let (text, path) = (
        std::fs::read_to_string(list)?,
        folder.join(format!("{step}.txt")),
    );
    std::fs::write(
        &path,
        Vec::from_iter(text.lines().skip(step - 1).step_by(step)).join("\n"),
    )?;
    Ok(path)
}

fn optimal(lab: &Path, lists: &Lists, hard: bool) -> Command {
    let mut command = Command::new(lab);
    command.args("bulls optimal --replies places --max-guesses 6 --json".split(' '));
    command.args(["--threads", "1"]);
    command.arg("--words").arg(&lists.answers);
    command.arg("--guesses").arg(&lists.allowed);
    command.args(hard.then_some("--hard"));
    command
}

/// Checks a proof and the file that it writes, and gives its seconds and its peak megabytes.
fn prove(lab: &Path, command: &mut Command, total: u64, file: &Path) -> Fallible<(f64, u64)> {
    let (mut run, memory) = benches::time_and_memory(command.arg("--out").arg(file))?;
    let check = benches::time(
        Command::new(lab)
            .args(["bulls", "check", "--json"])
            .arg(file),
    )?;
    for (report, key) in [(&run, "lower_bound"), (&run, "total"), (&check, "total")] {
        if serde_json::from_str::<Value>(&report.stdout)?[key] != total {
            return Err(format!("expected {key} {total} in {}", report.stdout).into());
        }
    }
    if run.wall < BUDGET {
        run = benches::fastest(command, BUDGET)?;
    }
    Ok((run.wall.as_secs_f64(), memory.div_ceil(1_000_000)))
}

fn time_selby(selby: &Path, lists: &Lists, opening: &str, hard: bool, total: u64) -> Fallible<f64> {
    let mut command = Command::new(selby);
    command
        .arg("-a")
        .arg(&lists.allowed)
        .arg("-h")
        .arg(&lists.answers);
    command.args(["-w", opening]).args(hard.then_some("-H"));
    let run = benches::fastest(&mut command, BUDGET)?;
    if !run
        .stdout
        .contains(&format!("Best first guess score = {total}"))
    {
        return Err(format!("{opening}: expected {total}, but got {}", run.stdout).into());
    }
    Ok(run.wall.as_secs_f64())
}

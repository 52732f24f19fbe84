//! Greedy trees on word lists, each a whole process, beside the plain table and histogram.
//!
//! `WORDLE_LISTS` is the folder with Wordle's `answers.txt` and `allowed.txt`. Arguments pick parts of
//! the run: `peer`, `games`, `million`.

mod plain;

use std::fs;
use std::io;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use benches::{fastest, fsm_lab, peer, time, time_and_memory};
use bulls_cows::Backend;
use serde_json::{Value, json};

/// A program is run again and again for this long, and its fastest run counts.
const BUDGET: Duration = Duration::from_secs(1);

const WORDLE: &str = "--words answers.txt --guesses allowed.txt";

/// `fsm-lab bulls` on one thread, in a folder with word lists.
struct Lab<'a> {
    binary: &'a Path,
    folder: &'a Path,
}

impl Lab<'_> {
    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(self.binary);
        command.arg("bulls").args(arguments.split(' '));
        command.args(["--threads", "1", "--seed", "1", "--json"]);
        command.current_dir(self.folder);
        command
    }

    /// Prints the time and memory of a tree, and gives the time and the report.
    fn tree(&self, flags: &str) -> io::Result<(Duration, Value)> {
        let mut command = self.command(&format!("tree {flags}"));
        let (run, (_, bytes)) = (fastest(&mut command, BUDGET)?, time_and_memory(&command)?);
        let report: Value = serde_json::from_str(&run.stdout)?;
        let (wall, total, megabytes) = (run.wall, &report["total"], bytes as f64 / 1e6);
        println!("{wall:>9.1?} {megabytes:>5.1} MB  total {total:<5}  {flags}");
        Ok((run.wall, report))
    }

    fn write(&self, name: &str, lines: impl Iterator<Item = String>) -> io::Result<()> {
        let text: String = lines.map(|line| line + "\n").collect();
        fs::write(self.folder.join(name), text)
    }
}

fn beside_the_peer(lab: &Lab) -> io::Result<()> {
    let mut command = Command::new(std::env::current_exe()?);
    let plain = fastest(command.arg("plain").current_dir(lab.folder), 4 * BUDGET)?;
    let total = plain.stdout.trim();
    println!(
        "{:>9.1?}  total {total}  the table and histogram",
        plain.wall
    );
    for backend in Backend::available() {
        let (wall, report) = lab.tree(&format!("{WORDLE} --replies places --backend {backend}"))?;
        assert_eq!(report["total"].to_string(), total);
        assert_eq!(report["distribution"], json!([0, 44, 1217, 990, 63, 1]));
        println!("{:>9.1} times the peer", plain.wall.div_duration_f64(wall));
    }
    Ok(())
}

/// Times other games on the same lists, and holds each result to its reference value, if it has one.
fn other_games(lab: &Lab) -> io::Result<()> {
    for (rule, opening, bits) in [
        ("places", "soare", 5.8859601104),
        ("counts", "stare", 3.237858309),
    ] {
        let run = time(&mut lab.command(&format!("rank {WORDLE} --replies {rule} --top 1")))?;
        let best = &serde_json::from_str::<Value>(&run.stdout)?["guesses"][0];
        println!(
            "{:>9.1?}  by {rule}: {} has {} bits",
            run.wall, best["guess"], best["bits"]
        );
        assert_eq!(best["guess"], opening);
        assert!(
            best["bits"]
                .as_f64()
                .is_some_and(|found| (found - bits).abs() < 1e-10)
        );
    }
    let [answers, allowed] = ["answers.txt", "allowed.txt"].map(|name| lab.folder.join(name));
    let [answers, allowed] = [fs::read_to_string(answers)?, fs::read_to_string(allowed)?];
    lab.write(
        "4th.txt",
        answers.lines().skip(3).step_by(4).map(String::from),
    )?;
    lab.write(
        "8th.txt",
        allowed.lines().skip(7).step_by(8).map(String::from),
    )?;
    // Zipf's law, over the answers in a scrambled order.
    let zipf = |(word, at): (&str, u64)| format!("{word} {}", 10_000_000 / (1 + at * 1009 % 2315));
    lab.write("zipf.txt", answers.lines().zip(0..).map(zipf))?;
    for (flags, total) in [
        (&*format!("{WORDLE} --replies counts"), Some(10617)),
        (
            "--words 4th.txt --guesses 8th.txt --replies places",
            Some(1728),
        ),
        (&format!("{WORDLE} --replies places --hard"), None),
        (
            &format!("{WORDLE} --replies places --strategy minimax"),
            None,
        ),
        (
            "--words zipf.txt --guesses allowed.txt --replies places",
            None,
        ),
        ("--words allowed.txt --replies places", None),
    ] {
        let (_, report) = lab.tree(flags)?;
        assert!(total.is_none_or(|total| report["total"] == total));
    }
    Ok(())
}

/// A million different words of eight letters, spread evenly over all there are.
fn million(lab: &Lab) -> io::Result<()> {
    let word = |index: u64| -> String {
        let number = index * 129_062_728_741 % 26u64.pow(8);
        let letter = |place| char::from(b'a' + (number / 26u64.pow(place) % 26) as u8);
        (0..8).map(letter).collect()
    };
    lab.write("million.txt", (0..1_000_000).map(word))?;
    for rules in ["places", "counts", "places --move-time 100ms"] {
        let game = format!(
            "solve {} --words million.txt --replies {rules}",
            word(777_777)
        );
        let (run, bytes) = time_and_memory(&lab.command(&game))?;
        let guesses = &serde_json::from_str::<Value>(&run.stdout)?["guesses"];
        let (guesses, megabytes) = (guesses.as_array().map_or(0, Vec::len), bytes as f64 / 1e6);
        println!(
            "{:>9.1?} {megabytes:>5.0} MB  {guesses} guesses  {game}",
            run.wall
        );
    }
    Ok(())
}

fn main() -> io::Result<()> {
    let picked = Vec::from_iter(
        std::env::args()
            .skip(1)
            .filter(|word| !word.starts_with('-')),
    );
    if picked == ["plain"] {
        let total = plain::total("answers.txt".as_ref(), "allowed.txt".as_ref())?;
        println!("{total}");
        return Ok(());
    }
    let wanted = |name: &str| picked.is_empty() || picked.iter().any(|word| word == name);
    let (binary, folder) = (&fsm_lab()?, tempfile::tempdir()?);
    let folder = folder.path();
    let lab = &Lab { binary, folder };
    if let Some(lists) = peer("WORDLE_LISTS") {
        for name in ["answers.txt", "allowed.txt"] {
            fs::copy(lists.join(name), folder.join(name))?;
        }
        if wanted("peer") {
            beside_the_peer(lab)?;
        }
        if wanted("games") {
            other_games(lab)?;
        }
    }
    if wanted("million") {
        million(lab)?;
    }
    Ok(())
}

//! What `bulls optimal` reaches on 5 × 8 with repeats, on one thread. `bulls check` plays each strategy.
//!
//! `cargo bench -p benches --bench large_boards [-- PART OF A NAME…]`

use std::error::Error;
use std::process::Command;
use std::time::Instant;

use serde_json::Value;

const BOARD: &str = "--length 5 --symbols 8 --repeats";

#[rustfmt::skip]
const CASES: &[(&str, &str)] = &[
    ("within 7", "--max-guesses 7 --time-limit 5s"),
    ("any depth", "--time-limit 1m"),
    ("candidates only", "--candidates-only --time-limit 5s"),
];

fn main() -> Result<(), Box<dyn Error>> {
    let filters: Vec<String> = std::env::args()
        .skip(1)
        .filter(|word| !word.starts_with('-'))
        .collect();
    let (lab, folder) = (benches::fsm_lab()?, tempfile::tempdir()?);
    println!("| Search | Time | Total | Longest game | Lower bound | Verdict |");
    println!("|---|--:|--:|--:|--:|---|");
    for (index, &(name, flags)) in CASES.iter().enumerate() {
        if !filters.is_empty() && !filters.iter().any(|filter| name.contains(filter)) {
            continue;
        }
        let file = folder.path().join(format!("{index}.json"));
        let arguments = format!("bulls optimal {BOARD} {flags} --threads 1 --json --out");
        let start = Instant::now();
        // A search that is stopped exits with 3, so the status is no guide.
        let output = Command::new(&lab)
            .args(arguments.split(' '))
            .arg(&file)
            .output()?;
        let time = start.elapsed();
        let found: Value = serde_json::from_slice(&output.stdout)?;
        let mut check = Command::new(&lab);
        let played = benches::time(check.args(["bulls", "check", "--json"]).arg(&file))?;
        let played: Value = serde_json::from_str(&played.stdout)?;
        if played["total"] != found["total"] {
            return Err(format!("{name}: found {found}, but played {played}").into());
        }
        println!(
            "| {name} | {time:.1?} | {} | {} | {} | {} |",
            played["total"], played["worst"], found["lower_bound"], found["verdict"]
        );
    }
    Ok(())
}

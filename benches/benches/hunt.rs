//! A hunt in 256 MB beside a breadth-first search in 4 GB, on the example `sliding_window`.
//!
//! Each side runs as a process of its own, for its peak memory, on all threads. The argument `hunt`
//! or `search` picks one side. The run fails unless every hunt finds the fault and the search fills
//! its memory first.

#![allow(clippy::print_stdout)]

#[allow(dead_code)]
#[path = "../../crates/fsm-check/examples/sliding_window.rs"]
mod sliding_window;

use std::error::Error;
use std::process::Command;
use std::time::Instant;

use fsm_check::{Limit, Outcome};
use sliding_window::{Link, SelectiveRepeat};

const SEEDS: u64 = 10;
/// Tells a child process which side it is.
const SIDE: &str = "HUNT_SIDE";

fn is_sound(link: &Link) -> bool {
    !link.has_misdelivered
}

fn hunt() {
    let checker = SelectiveRepeat::PLANTED.checker().max_memory(256_000_000);
    for seed in 0..SEEDS {
        let start = Instant::now();
        let verdict = checker.hunt().seed(seed).always(is_sound);
        let length = verdict
            .assert_fails()
            .trace()
            .map_or(0, |trace| trace.len());
        println!(
            "  {length} steps in {:.2?}: {}",
            start.elapsed(),
            verdict.notes()[0]
        );
    }
    let mended = SelectiveRepeat {
        window: 8,
        ..SelectiveRepeat::PLANTED
    };
    let start = Instant::now();
    let verdict = mended
        .checker()
        .max_memory(256_000_000)
        .hunt()
        .always(is_sound);
    assert_eq!(verdict.outcome(), Outcome::NotDecided(Limit::Steps));
    println!(
        "  mended, in {:.2?}: {}",
        start.elapsed(),
        verdict.notes()[0]
    );
}

fn search() {
    let checker = SelectiveRepeat::PLANTED.checker().max_memory(4 << 30);
    let verdict = checker.always(is_sound);
    assert_eq!(verdict.outcome(), Outcome::NotDecided(Limit::Memory));
    println!("  the property {verdict}");
}

fn main() -> Result<(), Box<dyn Error>> {
    let filter = std::env::args().skip(1).find(|arg| !arg.starts_with('-'));
    for (side, run) in [("hunt", hunt as fn()), ("search", search)] {
        match std::env::var(SIDE) {
            Ok(own) if own == side => run(),
            Err(_) if filter.as_ref().is_none_or(|filter| filter == side) => {
                let mut child = Command::new(std::env::current_exe()?);
                let (timed, peak) = benches::time_and_memory(child.env(SIDE, side))?;
                let megabytes = peak / 1_000_000;
                print!(
                    "{side}: {:.1?}, at most {megabytes} MB\n{}",
                    timed.wall, timed.stdout
                );
            }
            _ => {}
        }
    }
    Ok(())
}

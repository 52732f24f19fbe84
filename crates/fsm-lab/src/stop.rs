//! What stops a long job early: `--time-limit`, and Ctrl-C.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

#[derive(Debug, clap::Args)]
pub struct StopFlags {
    /// Stop after so long, as on Ctrl-C: 90, 500ms, 1.5s, 30m, 2h
    #[arg(long, value_name = "TIME", value_parser = duration)]
    pub time_limit: Option<Duration>,
}

impl StopFlags {
    /// The argument for a job's `time_limit`. Without the flag it is longer than the clock can count.
    pub fn limit(&self) -> Duration {
        self.time_limit.unwrap_or(Duration::MAX)
    }
}

/// A flag that Ctrl-C sets. A second Ctrl-C ends the program at once.
pub fn interrupted() -> &'static AtomicBool {
    static INTERRUPTED: AtomicBool = AtomicBool::new(false);
    // Without a handler Ctrl-C just ends the program, which is no reason to refuse the search.
    let _ = ctrlc::set_handler(|| {
        if INTERRUPTED.swap(true, Relaxed) {
            std::process::exit(130);
        }
    });
    &INTERRUPTED
}

pub fn duration(text: &str) -> Result<Duration, &'static str> {
    const HOW: &str = "write a time such as 90 (seconds), 500ms, 1.5s, 30m or 2h";
    let number = text.trim().trim_end_matches(char::is_alphabetic);
    let unit = match text.trim()[number.len()..].to_ascii_lowercase().as_str() {
        "ms" => 0.001,
        "" | "s" | "sec" => 1.0,
        "m" | "min" => 60.0,
        "h" => 3600.0,
        _ => return Err(HOW),
    };
    match number.trim().parse::<f64>() {
        Ok(number @ 0.0..) => {
            Ok(Duration::try_from_secs_f64(number * unit).unwrap_or(Duration::MAX))
        }
        _ => Err(HOW),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_are_read_in_their_units() {
        for (text, millis) in [
            ("90", 90_000),
            ("0", 0),
            ("500ms", 500),
            ("1.5s", 1500),
            ("30m", 1_800_000),
            (" 2 H ", 7_200_000),
        ] {
            assert_eq!(duration(text), Ok(Duration::from_millis(millis)), "{text}");
        }
        assert_eq!(duration("1e300"), Ok(Duration::MAX));
        for text in ["", "s", "-1", "NaN", "inf", "3 weeks", "1h30m", "5мс"] {
            assert!(duration(text).is_err(), "{text}");
        }
    }
}

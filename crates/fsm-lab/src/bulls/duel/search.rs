//! What `bulls optimal` reports with `--against` and `--duel`.

use std::io::{self, Write};

use bulls_cows::optimal::{Outcome, Verdict};
use serde::Serialize;

use super::{Chances, write_chances};
use crate::terminal::{GOOD, WARN};

#[derive(Serialize)]
pub struct Scores {
    #[serde(flatten)]
    chances: Chances,
    /// With `--against`: no reply scores more.
    score_bound: Option<String>,
}

impl Scores {
    pub fn of(outcome: &Outcome) -> Self {
        Self {
            chances: Chances::of(outcome.duel()),
            score_bound: outcome.score_bound().map(|bound| bound.to_string()),
        }
    }
}

/// `terms` name what binds the strategies, as in ` within 6 guesses`.
pub fn write_verdict(
    out: &mut dyn Write,
    outcome: &Outcome,
    terms: &str,
    seconds: f64,
) -> io::Result<()> {
    let bound = outcome.score_bound();
    if let Some(duel) = outcome.duel() {
        let opponent = bound.map_or("its best reply", |_| "the file");
        writeln!(out, "\nIn a duel with {opponent}:")?;
        write_chances(out, duel)?;
    }
    let why = match outcome.verdict() {
        Verdict::Optimal => {
            let claim = bound.map_or("over 1/2 against it", |_| "more");
            return writeln!(
                out,
                "{GOOD}No strategy{terms} scores {claim}.{GOOD:#} Proven in {seconds:.2} s."
            );
        }
        Verdict::NoneFound => {
            return writeln!(
                out,
                "{WARN}No strongest strategy{terms} was found in {seconds:.2} s:{WARN:#} the best \
                 replies run in a circle.\nThat does not prove that there is none."
            );
        }
        Verdict::TimedOut => "the time limit passed",
        _ => "interrupted",
    };
    let claim = bound.map_or("No strongest strategy is", |_| "The best reply is not");
    writeln!(
        out,
        "{WARN}{claim} proven: {why} after {seconds:.2} s.{WARN:#}"
    )?;
    match bound {
        Some(bound) => writeln!(
            out,
            "No reply{terms} scores over {bound} = {:.6}.",
            bound.to_f64()
        ),
        None => Ok(()),
    }
}

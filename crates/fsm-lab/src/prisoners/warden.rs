//! The flags that choose a warden, and when his runs stop.

use clap::{Args, ValueEnum};
use prisoners::{AnyPrison, AnySimulation, Warden};

use crate::failure::Failure;
use crate::stop::{StopFlags, interrupted};

#[derive(Debug, Args)]
pub struct WardenFlags {
    /// Who picks each day's visitor [default: uniform]
    #[arg(long, ignore_case = true, conflicts_with = "schedule")]
    warden: Option<Kind>,
    /// The visitors, day by day, such as 1,2,1
    #[arg(long, value_name = "LIST", value_parser = list::<usize>, conflicts_with_all = ["weights", "patience"])]
    schedule: Option<List<usize>>,
    /// For a weighted warden, the weight of each prisoner, such as 1,1,5
    #[arg(long, value_name = "LIST", value_parser = list::<u32>, conflicts_with = "patience")]
    weights: Option<List<u32>>,
    /// For a spiteful warden, the longest that he puts off a visit [default: 30 n]
    #[arg(long, value_name = "DAYS")]
    patience: Option<u64>,
    /// Leave a run unfinished after this many days [default: 100 n², at least 10⁷]
    #[arg(long, value_name = "DAYS")]
    max_days: Option<u64>,
    #[command(flatten)]
    stop: StopFlags,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Kind {
    /// Each prisoner with the same chance
    Uniform,
    /// By the chances of --weights
    Weighted,
    /// 1 to n in turn
    RoundRobin,
    /// In turn, but he puts off every visit that matters
    Spiteful,
}

#[derive(Clone, Debug)]
struct List<T>(Vec<T>);

/// Numbers parted by commas or white space.
fn list<T: std::str::FromStr>(text: &str) -> Result<List<T>, String> {
    let words = text
        .split(|letter: char| letter == ',' || letter.is_whitespace())
        .filter(|word| !word.is_empty());
    let number = |(index, word): (usize, &str)| {
        word.parse().map_err(|_| {
            format!(
                "entry {}, {word:?}, is not a whole number in range",
                index + 1
            )
        })
    };
    words
        .enumerate()
        .map(number)
        .collect::<Result<_, _>>()
        .map(List)
}

impl WardenFlags {
    pub fn simulation<'a>(
        &self,
        prison: &'a AnyPrison,
        seed: u64,
    ) -> Result<AnySimulation<'a>, Failure> {
        let simulation = prison
            .simulation()
            .warden(self.warden(prison.prisoners())?)
            .seed(seed)
            .time_limit(self.stop.limit())
            .cancel_on(interrupted());
        Ok(match self.max_days {
            Some(days) => simulation.max_days(days),
            None => simulation,
        })
    }

    fn warden(&self, n: usize) -> Result<Warden, Failure> {
        if let Some(List(numbers)) = &self.schedule {
            return Ok(Warden::schedule(numbers.iter().copied()));
        }
        match (self.warden, &self.weights, self.patience) {
            (None | Some(Kind::Uniform), None, None) => Ok(Warden::uniform()),
            (Some(Kind::RoundRobin), None, None) => Ok(Warden::round_robin()),
            (None | Some(Kind::Weighted), Some(List(weights)), _) => {
                Ok(Warden::weighted(weights.iter().copied()))
            }
            (None | Some(Kind::Spiteful), None, days) => {
                Ok(Warden::spiteful(days.unwrap_or(30 * n as u64)))
            }
            (Some(Kind::Weighted), None, _) => {
                Err(Failure::bad_input("a weighted warden needs --weights"))
            }
            (_, Some(_), _) => Err(Failure::bad_input(
                "--weights is only for --warden weighted",
            )),
            (_, None, Some(_)) => Err(Failure::bad_input(
                "--patience is only for --warden spiteful",
            )),
        }
    }
}

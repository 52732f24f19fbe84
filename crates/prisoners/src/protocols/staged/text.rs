//! A plan as text: one setting a line.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::SplitWhitespace;

use fsm_core::support::without_bom;

use super::plan::{Counter, MAX_BADGES, MAX_DAYS, MAX_ROUND_DAYS, Plan, Round, Stage, Task};
use crate::protocols::{Error, MAX_PRISONERS};

const FORMAT: u32 = 1;

pub(crate) fn parse(text: &str) -> Result<Plan, Error> {
    let text = without_bom(text).replace("\r\n", "\n").to_ascii_lowercase();
    let mut reader = Reader::default();
    for (index, line) in text.split(['\n', '\r']).enumerate() {
        let mut words = Words(
            line.split('#')
                .next()
                .unwrap_or_default()
                .split_whitespace(),
        );
        if let Some(keyword) = words.0.next() {
            let read = reader.line(keyword, &mut words).and_then(|()| words.end());
            read.map_err(|cause| Error::PlanLine {
                line: index + 1,
                cause,
            })?;
        }
    }
    let missing = || Error::Plan {
        cause: "a plan starts with the lines \"format 1\" and \"prisoners N\"".into(),
    };
    let plan = Plan {
        prisoners: reader.prisoners.ok_or_else(missing)?,
        dealt: reader.dealt,
        counters: reader.counters,
        repeat_from: reader.repeat_from.unwrap_or(reader.stages.len()),
        stages: reader.stages,
    };
    plan.check()?;
    Ok(plan)
}

#[derive(Default)]
struct Reader {
    format: Option<u32>,
    prisoners: Option<u32>,
    dealt: Option<u32>,
    counters: Vec<Counter>,
    stages: Vec<Stage>,
    repeat_from: Option<usize>,
}

impl Reader {
    fn line(&mut self, keyword: &str, words: &mut Words<'_>) -> Result<(), String> {
        let twice = |was_set: bool| match was_set {
            true => Err(format!("\"{keyword}\" stands twice")),
            false => Ok(()),
        };
        let most = MAX_PRISONERS as u32;
        match keyword {
            "format" => match words.number("the format", 0..=u32::MAX)? {
                FORMAT => twice(self.format.replace(FORMAT).is_some()),
                other => Err(format!("this version reads format {FORMAT}, not {other}")),
            },
            _ if self.format.is_none() => Err(format!(
                "a plan starts with \"format {FORMAT}\", not with {}",
                quoted(keyword)
            )),
            "prisoners" => twice(
                self.prisoners
                    .replace(words.number("the number of prisoners", 1..=most)?)
                    .is_some(),
            ),
            "deal" => twice(
                self.dealt
                    .replace(words.number("the number of badges", 1..=MAX_BADGES)?)
                    .is_some(),
            ),
            "repeat" => twice(self.repeat_from.replace(self.stages.len()).is_some()),
            "named" | "round" if !self.stages.is_empty() || self.repeat_from.is_some() => {
                Err("counters come before the stages".into())
            }
            "named" | "round" => {
                let quota = words.setting("quota", 1..=most)?;
                let round = match keyword {
                    "round" => Some(Round {
                        wait: words.setting("wait", 0..=MAX_ROUND_DAYS)?,
                        grow: words.setting("grow", 1..=MAX_ROUND_DAYS)?,
                        linger: words.setting("linger", 0..=MAX_ROUND_DAYS)?,
                    }),
                    _ => None,
                };
                self.counters.push(Counter {
                    quota,
                    crown: words.take("crown"),
                    round,
                });
                Ok(())
            }
            _ => {
                let mut bundle = || words.number("the badges in a bundle", 1..=MAX_BADGES);
                let task = match keyword {
                    "tokens" => Task::Tokens,
                    "collect" => Task::Collect(bundle()?),
                    "elect" => Task::Elect(bundle()?),
                    "pair" => match bundle()? {
                        bundle if bundle.is_power_of_two() => Task::Pair(bundle),
                        bundle => {
                            return Err(format!(
                                "pairs form of 1, 2, 4, 8, … badges, not of {bundle}"
                            ));
                        }
                    },
                    _ => {
                        return Err(format!(
                            "{} is none of format, prisoners, deal, named, round, tokens, pair, elect, collect and repeat",
                            quoted(keyword)
                        ));
                    }
                };
                self.stages.push(Stage {
                    task,
                    days: words.setting("days", 1..=MAX_DAYS)?,
                });
                Ok(())
            }
        }
    }
}

struct Words<'a>(SplitWhitespace<'a>);

impl Words<'_> {
    fn take(&mut self, word: &str) -> bool {
        let found = self.0.clone().next() == Some(word);
        if found {
            self.0.next();
        }
        found
    }

    fn found(word: Option<&str>) -> String {
        word.map_or_else(|| "the end of the line".into(), quoted)
    }

    fn number(&mut self, what: &str, range: RangeInclusive<u32>) -> Result<u32, String> {
        let word = self.0.next();
        word.and_then(|word| word.parse().ok())
            .filter(|number| range.contains(number))
            .ok_or_else(|| {
                format!(
                    "expected {what}, from {} to {}, but found {}",
                    range.start(),
                    range.end(),
                    Self::found(word)
                )
            })
    }

    fn setting(&mut self, name: &str, range: RangeInclusive<u32>) -> Result<u32, String> {
        if !self.take(name) {
            return Err(format!(
                "expected \"{name}\", but found {}",
                Self::found(self.0.next())
            ));
        }
        self.number(&format!("a number after \"{name}\""), range)
    }

    fn end(&mut self) -> Result<(), String> {
        self.0.next().map_or(Ok(()), |word| {
            Err(format!(
                "expected the end of the line, but found {}",
                quoted(word)
            ))
        })
    }
}

/// Quotes the start of a word, which in a file of another kind may be huge.
fn quoted(word: &str) -> String {
    format!("{:?}", word.chars().take(40).collect::<String>())
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "format {FORMAT}\nprisoners {}", self.prisoners)?;
        if let Some(badges) = self.dealt {
            writeln!(f, "deal {badges}")?;
        }
        for Counter {
            quota,
            crown,
            round,
        } in &self.counters
        {
            match round {
                None => write!(f, "named quota {quota}")?,
                Some(Round { wait, grow, linger }) => write!(
                    f,
                    "round quota {quota} wait {wait} grow {grow} linger {linger}"
                )?,
            }
            writeln!(f, "{}", if *crown { " crown" } else { "" })?;
        }
        for (index, Stage { task, days }) in self.stages.iter().enumerate() {
            if index == self.repeat_from {
                writeln!(f, "repeat")?;
            }
            match task {
                Task::Tokens => write!(f, "tokens")?,
                Task::Pair(bundle) => write!(f, "pair {bundle}")?,
                Task::Collect(bundle) => write!(f, "collect {bundle}")?,
                Task::Elect(bundle) => write!(f, "elect {bundle}")?,
            }
            writeln!(f, " days {days}")?;
        }
        Ok(())
    }
}

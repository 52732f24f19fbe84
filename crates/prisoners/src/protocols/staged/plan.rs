//! The settings of a staged protocol, and the conditions under which they make sense.

use crate::protocols::Error;
use crate::protocols::headcount;

/// The most days of one stage.
pub(crate) const MAX_DAYS: u32 = 2_000_000_000;

/// The most days of one part of a round.
pub(crate) const MAX_ROUND_DAYS: u32 = 10_000;

/// The most days on which snowballs grow, since each is an entry of the calendar.
const MAX_GROWING_DAYS: u64 = 1_000_000;

/// The most badges, which is the power of two above the most prisoners.
pub(crate) const MAX_BADGES: u32 = 1 << 20;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Plan {
    pub prisoners: u32,
    /// If there are no counters, the badges that are dealt out among all.
    pub dealt: Option<u32>,
    pub counters: Vec<Counter>,
    pub stages: Vec<Stage>,
    /// The stage that follows the last.
    pub repeat_from: usize,
}

/// A badge, with the debt of `quota` tokens that comes with it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Counter {
    pub quota: u32,
    pub crown: bool,
    /// The round that finds its owner; without one he is named at the meeting.
    pub round: Option<Round>,
}

/// The days of a snowball round.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Round {
    /// The lamp waits for a first token.
    pub wait: u32,
    /// It carries the badge, and one token more each night.
    pub grow: u32,
    /// It waits for an owner who can add a token of his own.
    pub linger: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Stage {
    pub task: Task,
    pub days: u32,
}

/// What a stage is for. The numbers are the badges in a bundle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Task {
    Tokens,
    Pair(u32),
    Collect(u32),
    Elect(u32),
}

impl Plan {
    pub fn badges(&self) -> u32 {
        self.dealt.unwrap_or(self.counters.len() as u32)
    }

    /// Refuses a plan that could not end under a random warden. Safety needs only the first two
    /// conditions: that every prisoner starts with something that the declaration needs.
    pub fn check(&self) -> Result<(), Error> {
        let prisoners = headcount(self.prisoners as usize)?;
        let refuse = |cause: String| Err(Error::Plan { cause });
        let quotas: u64 = self
            .counters
            .iter()
            .map(|counter| u64::from(counter.quota))
            .sum();
        match self.dealt {
            Some(_) if !self.counters.is_empty() => {
                return refuse("a plan has either \"deal\" or counters, not both".into());
            }
            Some(badges) if badges < prisoners => {
                return refuse(format!(
                    "{badges} badges are dealt, but each of the {prisoners} prisoners needs one"
                ));
            }
            None if quotas != u64::from(prisoners) => {
                return refuse(format!(
                    "the quotas add up to {quotas}, but there are {prisoners} prisoners"
                ));
            }
            _ => {}
        }
        let rounds = self.counters.iter().filter_map(|counter| counter.round);
        if rounds.map(|round| u64::from(round.grow)).sum::<u64>() > MAX_GROWING_DAYS {
            return refuse(format!(
                "snowballs may grow for at most {MAX_GROWING_DAYS} days in all"
            ));
        }

        let (once, cycle) = self.stages.split_at(self.repeat_from);
        let elects = |stage: &&Stage| matches!(stage.task, Task::Elect(_));
        let repeats = |task| cycle.iter().any(|stage| stage.task == task);
        let crowns = self.counters.iter().filter(|counter| counter.crown).count()
            + once.iter().filter(elects).count();
        if cycle.is_empty() {
            return refuse("a plan needs \"repeat\", and a stage after it".into());
        }
        if crowns > 1 || cycle.iter().any(|stage| elects(&stage)) {
            return refuse("there is one crown: give it to one counter, or have one \"elect\" before \"repeat\"".into());
        }
        if self.dealt.is_none() && !repeats(Task::Tokens) {
            return refuse(
                "a late token could never be counted: add a \"tokens\" stage after \"repeat\""
                    .into(),
            );
        }
        let badges = self.badges();
        if crowns == 1 && badges > 1 && !repeats(Task::Collect(1)) {
            return refuse(
                "a late badge could never reach the head: add \"collect 1\" after \"repeat\""
                    .into(),
            );
        }
        if crowns == 0 && !badges.is_power_of_two() {
            return refuse(format!(
                "without a crown the badges must merge in pairs, but {badges} is no power of two"
            ));
        }
        let unpaired = (0..badges.ilog2())
            .map(|level| 1 << level)
            .find(|&bundle| !repeats(Task::Pair(bundle)));
        match unpaired {
            Some(bundle) if crowns == 0 => refuse(format!(
                "without a crown the badges must merge in pairs: add \"pair {bundle}\" after \"repeat\""
            )),
            _ => Ok(()),
        }
    }
}

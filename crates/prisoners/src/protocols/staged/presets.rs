//! The named staged protocols: tuned plans for 100 prisoners, and estimates for any other number.
//!
//! The estimates measure time in *waits*: one wait is n days, the mean time until a given prisoner
//! comes. A stage lasts about as long as its coupon collector needs, plus a margin.

use super::Staged;
use super::plan::{Counter, MAX_DAYS, Plan, Round, Stage, Task};
use crate::protocols::Error;
use crate::protocols::headcount;

/// The number of prisoners for whom the plans in `plans/` were tuned.
const TUNED: usize = 100;

impl Staged {
    /// Everyone starts with a badge. Stage k passes bundles of 2ᵏ, which merge in pairs.
    ///
    /// # Errors
    ///
    /// If there are no prisoners, or more than [`MAX_PRISONERS`](crate::MAX_PRISONERS).
    pub fn binary_tokens(prisoners: usize) -> Result<Self, Error> {
        if prisoners == TUNED {
            return include_str!("../../../plans/binary-tokens-100.plan").parse();
        }
        let n = headcount(prisoners)?;
        let badges = n.next_power_of_two();
        let levels = badges.ilog2().max(1);
        let bundles = (0..levels).map(|level| 1_u32 << level);
        // Each holder must come once. A stage that fails costs a whole cycle, which sets the margin.
        let margin = (3.0 * f64::from(levels)).ln();
        let first = bundles.clone().map(|size| {
            (
                Task::Pair(size),
                (f64::from(n) / f64::from(size)).ln() + margin,
            )
        });
        let again = bundles.map(|size| (Task::Pair(size), margin));
        Self::estimated(
            n,
            Some(badges),
            Vec::new(),
            first.collect(),
            again.collect(),
        )
    }

    /// About √n named counters each collect a quota of tokens, then report to prisoner 1.
    ///
    /// # Errors
    ///
    /// As [`binary_tokens`](Self::binary_tokens).
    pub fn two_stage(prisoners: usize) -> Result<Self, Error> {
        if prisoners == TUNED {
            return include_str!("../../../plans/two-stage-100.plan").parse();
        }
        let n = headcount(prisoners)?;
        let count = n.isqrt();
        let counter = |index| Counter {
            quota: share(n, count, index),
            crown: index == 0,
            round: None,
        };
        let first = vec![
            (Task::Tokens, counting(n - count, count)),
            (Task::Collect(1), reporting(count - 1)),
        ];
        Self::estimated(n, None, (0..count).map(counter).collect(), first, retry())
    }

    /// The quickest protocol that we know. Snowball rounds choose the counters and give each a
    /// start, and the head is elected by the first report. For 100 prisoners, most badges also
    /// merge in pairs before they are reported.
    ///
    /// # Errors
    ///
    /// As [`binary_tokens`](Self::binary_tokens).
    pub fn fastest(prisoners: usize) -> Result<Self, Error> {
        if prisoners == TUNED {
            return include_str!("../../../plans/fastest-100.plan").parse();
        }
        let n = headcount(prisoners)?;
        if n < ONE_COUNTER_BELOW {
            let round = Round {
                wait: 0,
                grow: (2 * n.isqrt()).min(n - 1).max(1),
                linger: 0,
            };
            let counter = Counter {
                quota: n,
                crown: true,
                round: Some(round),
            };
            return Self::estimated(
                n,
                None,
                vec![counter],
                Vec::new(),
                vec![(Task::Tokens, 0.0)],
            );
        }
        let count = n.isqrt();
        let (mut counters, mut gathered) = (Vec::new(), 0);
        for _ in 0..count {
            // A snowball grows for as long as it is more likely than not to survive.
            let (mut grow, mut survives, mut pile) = (0, 1.0, 1.0);
            while survives > 0.6 {
                grow += 1;
                survives *= 1.0 - f64::from(gathered + grow) / f64::from(n);
                pile += survives;
            }
            let round = Round {
                wait: if 8 * gathered < n { 0 } else { 2 },
                grow,
                linger: 2,
            };
            counters.push(Counter {
                quota: pile.round() as u32,
                crown: false,
                round: Some(round),
            });
            gathered += pile.round() as u32;
        }
        for (index, counter) in (0..).zip(&mut counters) {
            counter.quota += share(n - gathered, count, index);
        }
        let window = 2.5 / f64::from(count);
        let first = vec![
            (Task::Tokens, counting(n - gathered, count) + 1.0),
            (Task::Collect(1), window),
            (Task::Elect(1), window),
            (Task::Collect(1), reporting(count - 2)),
        ];
        Self::estimated(n, None, counters, first, retry())
    }

    /// A plan whose stages are given in waits.
    fn estimated(
        prisoners: u32,
        dealt: Option<u32>,
        counters: Vec<Counter>,
        once: Vec<(Task, f64)>,
        cycle: Vec<(Task, f64)>,
    ) -> Result<Self, Error> {
        let stage = |&(task, waits): &(Task, f64)| Stage {
            task,
            days: ((waits * f64::from(prisoners)).round() as u32).clamp(1, MAX_DAYS),
        };
        let stages = once.iter().chain(&cycle).map(stage).collect();
        let plan = Plan {
            prisoners,
            dealt,
            counters,
            stages,
            repeat_from: once.len(),
        };
        plan.check()?;
        Ok(Self::new(plan))
    }
}

/// With fewer prisoners, a second stage costs more than several counters save.
const ONE_COUNTER_BELOW: u32 = 19;

/// Part `index` of `total`, cut into `parts` as evenly as can be.
fn share(total: u32, parts: u32, index: u32) -> u32 {
    total / parts + u32::from(index < total % parts)
}

/// The waits in which `counters` very likely collect `tokens`: the lamp is off until the last giver
/// has come, and on until the slowest counter has come often enough.
fn counting(tokens: u32, counters: u32) -> f64 {
    let each = f64::from(tokens) / f64::from(counters);
    f64::from(tokens + 1).ln() + each + (2.0 * each * f64::from(counters + 1).ln()).sqrt() + 1.0
}

/// The waits in which the head very likely collects this many reports.
fn reporting(reports: u32) -> f64 {
    let reports = f64::from(reports);
    reports + reports.ln_1p() + 1.5 * reports.sqrt()
}

/// The stages that catch the last token or two, and then the badge that waited for them.
fn retry() -> Vec<(Task, f64)> {
    vec![(Task::Tokens, 3.5), (Task::Collect(1), 4.0)]
}

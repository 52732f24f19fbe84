//! Random plans as text. The integration tests include this file too.

use std::ops::RangeToInclusive;

use itertools::Itertools;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

const TASKS: [&str; 5] = ["tokens", "pair 1", "pair 2", "collect 2", "collect 1"];

/// Any sound plan for so many prisoners: all kinds of counters, and short stages of every task.
pub fn plans(prisoners: RangeToInclusive<u32>) -> BoxedStrategy<String> {
    let round = (0..3_u32, 1..5_u32, 0..3_u32);
    let counters = vec((1..4_u32, proptest::option::of(round)), 1..5);
    let stages = || vec((0..5_u32, 1..6_u32), 0..5);
    let parts = (counters, 0..6_usize, 0..4_u32, stages(), stages());
    let text = parts.prop_map(|(counters, crowned, extra, once, cycle)| {
        let n: u32 = counters.iter().map(|&(quota, _)| quota).sum();
        let counter = |(index, &(quota, round))| {
            let crown = if index == crowned { " crown" } else { "" };
            match round {
                None => format!("named quota {quota}{crown}\n"),
                Some((wait, grow, linger)) => {
                    format!("round quota {quota} wait {wait} grow {grow} linger {linger}{crown}\n")
                }
            }
        };
        let badges = match crowned {
            5 => format!("deal {}\n", n + extra),
            _ => counters.iter().enumerate().map(counter).collect(),
        };
        let stage = |&(task, days): &(u32, u32)| format!("{} days {days}\n", TASKS[task as usize]);
        let mut once: Vec<_> = once.iter().map(stage).collect();
        if crowned >= counters.len() {
            let election = format!("elect {} days {}\n", 1 + extra % 2, 1 + extra);
            once.insert(once.len() / 2, election);
        }
        let needed = [(0, 1 + extra), (4, 4 - extra)];
        let (once, cycle) = (
            once.concat(),
            cycle.iter().chain(&needed).map(stage).join(""),
        );
        (
            n,
            format!("format 1\nprisoners {n}\n{badges}{once}repeat\n{cycle}"),
        )
    });
    text.prop_filter("too many prisoners", move |(n, _)| prisoners.contains(n))
        .prop_map(|(_, text)| text)
        .boxed()
}

pub fn runner(cases: u32) -> TestRunner {
    TestRunner::new(Config {
        cases,
        rng_seed: RngSeed::Fixed(6),
        failure_persistence: None,
        ..Config::default()
    })
}

//! Property tests of staged plans, which need to see what the lamp carries.

use fsm_core::Automaton;
use fsm_core::support::mix;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::protocols::staged::plan::{Counter, Plan, Round, Stage, Task};
use crate::protocols::staged::text;
use crate::protocols::{Lamp, Prison, Prisoner, Purse, StageDate, Staged, Verdict};
use crate::simulate::skipping::Skipper;

/// Any plan that passes the check: all kinds of counters, and short stages of every task.
fn plans() -> impl Strategy<Value = Plan> {
    let round = (0..3_u32, 1..5_u32, 0..3_u32).prop_map(|(wait, grow, linger)| Round {
        wait,
        grow,
        linger,
    });
    let counters = vec((1..4_u32, proptest::option::of(round)), 1..5);
    let stages = || vec((0..5_u32, 1..6_u32), 0..5);
    (counters, 0..6_usize, 0..4_u32, stages(), stages()).prop_map(
        |(counters, crowned, extra, once, cycle)| {
            let tasks = [
                Task::Tokens,
                Task::Pair(1),
                Task::Pair(2),
                Task::Collect(2),
                Task::Collect(1),
            ];
            let stage = |&(task, days): &(u32, u32)| Stage {
                task: tasks[task as usize],
                days,
            };
            let prisoners = counters.iter().map(|&(quota, _)| quota).sum();
            let dealt = (crowned == 5).then_some(prisoners + extra);
            let counter = |(index, &(quota, round))| Counter {
                quota,
                crown: index == crowned,
                round,
            };
            let counters: Vec<_> = counters
                .iter()
                .enumerate()
                .map(counter)
                .filter(|_| dealt.is_none())
                .collect();
            let mut stages: Vec<_> = once.iter().map(stage).collect();
            if crowned >= counters.len() {
                stages.insert(
                    stages.len() / 2,
                    Stage {
                        task: Task::Elect(1 + extra % 2),
                        days: 1 + extra,
                    },
                );
            }
            let repeat_from = stages.len();
            stages.extend(
                cycle
                    .iter()
                    .chain(&[(0, 1 + extra), (4, 4 - extra)])
                    .map(stage),
            );
            Plan {
                prisoners,
                dealt,
                counters,
                stages,
                repeat_from,
            }
        },
    )
}

fn runner(cases: u32) -> TestRunner {
    TestRunner::new(Config {
        cases,
        rng_seed: RngSeed::Fixed(6),
        failure_persistence: None,
        ..Config::default()
    })
}

/// Follows a schedule and audits the books each morning. It says whether the run ended.
fn audit(protocol: Staged, schedule: &[usize]) -> Result<bool, TestCaseError> {
    let (plan, spans) = (protocol.plan.clone(), protocol.spans.clone());
    let total = Purse::new(0, plan.badges() as i32, true);
    let prison = Prison::new(protocol);
    let mut state = prison.start(Lamp::Off);
    let mut unissued = spans
        .iter()
        .fold(Purse::EMPTY, |sum, span| sum.plus(span.issued));
    for pick in schedule {
        let StageDate { span, day } = state.date();
        let today = spans[span as usize];
        if day == 0 {
            unissued = unissued.minus(today.issued);
        }
        prison
            .step(
                &mut state,
                &Prisoner::from_index(pick % plan.prisoners as usize),
                &mut (),
            )
            .unwrap();
        let carried = if state.lamp() == Lamp::On {
            today.cargo
        } else {
            Purse::EMPTY
        };
        prop_assert_eq!(
            state
                .states()
                .fold(unissued.plus(carried), |sum, &purse| sum.plus(purse)),
            total
        );
        prop_assert!(
            state
                .states()
                .all(|purse| purse.badges > 0 || (purse.badges == 0 && purse.tokens >= 0))
        );
        if let Some(verdict) = state.verdict() {
            prop_assert_eq!(verdict, Verdict::Released);
            return Ok(true);
        }
    }
    Ok(false)
}

fn schedules() -> impl Strategy<Value = Vec<usize>> {
    // A small range keeps some prisoners out, which is when a false declaration could come.
    (1..16_usize).prop_flat_map(|range| vec(0..range, 0..600))
}

#[test]
fn no_token_is_made_or_lost_and_nobody_is_executed() {
    let ended = std::cell::Cell::new(0);
    let property = |(plan, schedule): (Plan, Vec<usize>)| {
        prop_assert_eq!(plan.check(), Ok(()));
        ended.set(ended.get() + u32::from(audit(Staged::new(plan), &schedule)?));
        Ok(())
    };
    runner(2000).run(&(plans(), schedules()), property).unwrap();
    assert!(
        ended.get() > 300,
        "only {} runs came to a declaration",
        ended.get()
    );
}

#[test]
fn the_audit_catches_a_cargo_that_changes_with_the_stage() {
    let property = |(plan, schedule): (Plan, Vec<usize>)| {
        let mut protocol = Staged::new(plan);
        protocol
            .spans
            .iter_mut()
            .for_each(|span| span.inherited = span.cargo);
        audit(protocol, &schedule).map(drop)
    };
    assert!(runner(200).run(&(plans(), schedules()), property).is_err());
}

#[test]
fn a_plan_reads_back_from_its_text() {
    let property = |plan: Plan| {
        prop_assert_eq!(text::parse(&plan.to_string()), Ok(plan));
        Ok(())
    };
    runner(200).run(&plans(), property).unwrap();
}

#[cfg(feature = "check")]
#[test]
fn every_small_plan_is_proved_safe_and_sure_to_end() {
    let property = |plan: Plan| {
        let proof = Prison::new(Staged::new(plan)).analysis().verify();
        prop_assert_eq!(
            (proof.safe(), proof.almost_surely()),
            (Some(true), Some(true))
        );
        Ok(())
    };
    runner(60)
        .run(
            &plans().prop_filter("small", |plan| plan.prisoners <= 6),
            property,
        )
        .unwrap();
}

/// Compares the mean, and the share of the runs that end by the median, within four standard errors.
fn assert_skipping_agrees(protocol: Staged, runs: u64) {
    let mut skipper = Skipper::new(protocol.plan.prisoners);
    let days: Vec<u64> = (0..runs)
        .map(|run| skipper.run(&protocol, mix(run)))
        .collect();
    let plan = protocol.to_string();
    let plain = Prison::new(protocol).simulation().repeat(runs).unwrap();
    let mean = days.iter().sum::<u64>() as f64 / runs as f64;
    let error = plain.standard_error() * 2_f64.sqrt();
    assert!(
        (mean - plain.mean()).abs() <= 4.0 * error,
        "{mean} against {} for\n{plan}",
        plain.mean()
    );
    let median = plain.quantile(0.5).unwrap();
    let share = days.iter().filter(|&&days| days <= median).count() as f64 / runs as f64;
    assert!(
        (share - plain.within(median)).abs() <= 4.0 * (0.5 / runs as f64).sqrt(),
        "{plan}"
    );
}

#[test]
fn skipping_idle_days_changes_no_figure() {
    for protocol in [
        Staged::fastest(100),
        Staged::two_stage(12),
        Staged::binary_tokens(11),
    ] {
        assert_skipping_agrees(protocol.unwrap(), 5000);
    }
    let property = |plan: Plan| {
        assert_skipping_agrees(Staged::new(plan), 4000);
        Ok(())
    };
    runner(20)
        .run(
            &plans().prop_filter("small", |plan| plan.prisoners <= 5),
            property,
        )
        .unwrap();
}

//! Property tests of staged plans, which need to see what the lamp carries.

mod random_plans;

use fsm_core::Automaton;
use fsm_core::support::mix;
use proptest::collection::vec;
use proptest::prelude::*;

use self::random_plans::{plans, runner};
use crate::protocols::{Lamp, Prison, Prisoner, Purse, StageDate, Staged, Verdict};
use crate::simulate::skipping::Skipper;

/// Follows a schedule and checks each day that nothing is made or lost. It says whether the run ended.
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
    let property = |(plan, schedule): (String, Vec<usize>)| {
        ended.set(ended.get() + u32::from(audit(plan.parse()?, &schedule)?));
        Ok(())
    };
    runner(2000)
        .run(&(plans(..=12), schedules()), property)
        .unwrap();
    assert!(
        ended.get() > 300,
        "only {} runs came to a declaration",
        ended.get()
    );
}

#[test]
fn the_audit_catches_a_cargo_that_changes_with_the_stage() {
    let property = |(plan, schedule): (String, Vec<usize>)| {
        let mut protocol: Staged = plan.parse().unwrap();
        protocol
            .spans
            .iter_mut()
            .for_each(|span| span.inherited = span.cargo);
        audit(protocol, &schedule).map(drop)
    };
    assert!(
        runner(200)
            .run(&(plans(..=12), schedules()), property)
            .is_err()
    );
}

#[test]
fn a_plan_reads_back_from_its_text() {
    let property = |plan: String| {
        prop_assert_eq!(plan.parse::<Staged>()?.to_string(), plan);
        Ok(())
    };
    runner(200).run(&plans(..=12), property).unwrap();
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
    let property = |plan: String| {
        assert_skipping_agrees(plan.parse()?, 4000);
        Ok(())
    };
    runner(20).run(&plans(..=5), property).unwrap();
}

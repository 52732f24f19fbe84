//! Plans of staged protocols: their text, the tuner, and the figures for 100 prisoners.

use std::sync::atomic::AtomicBool;
use std::time::Duration;

use fsm_core::{Automaton, StopReason};
use prisoners::{Event, Lamp, LampAtStart, Prison, Protocol, StageDate, Staged, Statistics};

const PLAN: &str = "format 1
prisoners 9
named quota 3 crown
named quota 3
round quota 3 wait 0 grow 2 linger 1
repeat
tokens days 60
collect 1 days 40
";

fn simulate(protocol: Staged, runs: u64) -> Statistics {
    Prison::new(protocol)
        .simulation()
        .seed(4)
        .repeat(runs)
        .unwrap()
}

#[test]
fn a_plan_of_format_1_keeps_its_meaning() {
    let text = include_str!("plan-format-1.plan");
    let protocol: Staged = text.parse().unwrap();
    assert!(protocol.to_string().lines().eq(text.lines().skip(1)));
    // A separate program, written from the manual, gives 211.3 ± 0.2 over many more runs.
    assert_eq!(simulate(protocol, 1000).mean(), 211.841);
}

#[test]
fn the_lamp_of_day_1_carries_nothing() {
    for protocol in [Staged::binary_tokens, Staged::two_stage, Staged::fastest] {
        let protocol = protocol(20).unwrap();
        let lit = Prison::new(protocol.clone()).with_lamp(LampAtStart::On);
        let (lit, dark) = (
            lit.simulation().seed(4).repeat(100),
            simulate(protocol, 100),
        );
        assert_eq!(lit, Ok(dark));
    }
}

#[test]
fn a_date_of_another_plan_is_an_idle_day() {
    let (long, short) = (Staged::fastest(100).unwrap(), Staged::two_stage(4).unwrap());
    let date = (0..100).fold(StageDate::default(), |date, _| long.tomorrow(date));
    let (mut purse, mut actions) = (short.initial(&mut ()), Vec::new());
    let visit = Event::Visit {
        date,
        lamp: Lamp::On,
    };
    short.step(&mut purse, &visit, &mut actions).unwrap();
    assert_eq!(
        (purse, actions, short.tomorrow(date)),
        (short.initial(&mut ()), vec![], date)
    );
}

#[test]
fn a_plan_reads_as_people_save_it() {
    let saved = format!(
        "\u{FEFF}# mine\r\n\r\n{}",
        PLAN.to_uppercase()
            .replace(' ', " \t")
            .replace('\n', "  # note\r\n")
    );
    assert_eq!(saved.parse::<Staged>().unwrap().to_string(), PLAN);
    assert_eq!(
        PLAN.replace('\n', "\r")
            .parse::<Staged>()
            .unwrap()
            .to_string(),
        PLAN
    );
}

#[test]
fn a_faulty_plan_is_refused_with_its_cause() {
    for (from, to, cause) in [
        (PLAN, "", "starts with the lines"),
        (
            "format 1",
            "format 2",
            "line 1: this version reads format 1, not 2",
        ),
        (
            "format 1\n",
            "",
            "line 1: a plan starts with \"format 1\", not with \"prisoners\"",
        ),
        (
            "prisoners 9",
            "prisoners 0",
            "line 2: expected the number of prisoners, from 1",
        ),
        ("prisoners 9", "prisoners 10", "the quotas add up to 9"),
        ("prisoners 9", "prisoners 9\ndeal 16", "not both"),
        (
            "grow 2",
            "grow 0",
            "line 5: expected a number after \"grow\"",
        ),
        (
            "days 60",
            "60",
            "line 7: expected \"days\", but found \"60\"",
        ),
        (
            "days 60",
            "days 60 70",
            "line 7: expected the end of the line",
        ),
        ("tokens", "token", "line 7: \"token\" is none of"),
        ("tokens", "pair 3", "not of 3"),
        ("tokens", "pair 1", "add a \"tokens\" stage"),
        ("collect 1", "collect 2", "add \"collect 1\""),
        ("collect 1", "elect 1", "there is one crown"),
        (" crown", "", "3 is no power of two"),
        ("repeat\n", "", "needs \"repeat\""),
        (
            "repeat\n",
            "repeat\nrepeat\n",
            "line 7: \"repeat\" stands twice",
        ),
        (
            "repeat\n",
            "repeat\nnamed quota 1\n",
            "counters come before the stages",
        ),
        (
            PLAN,
            "format 1\nprisoners 5\ndeal 4",
            "each of the 5 prisoners needs one",
        ),
        (
            PLAN,
            "format 1\nprisoners 3\ndeal 4\nrepeat\npair 1 days 5",
            "add \"pair 2\"",
        ),
    ] {
        let error = PLAN
            .replace(from, to)
            .parse::<Staged>()
            .unwrap_err()
            .to_string();
        assert!(error.contains(cause), "{error:?} does not say {cause:?}");
    }
}

#[test]
fn the_tuner_mends_a_poor_plan() {
    let poor = PLAN
        .replace("days 60", "days 8")
        .replace("days 40", "days 90");
    let poor: Staged = poor.parse().unwrap();
    let tuned = poor.tuner().runs(16_000).run();
    assert_eq!((tuned.runs(), tuned.was_cancelled()), (16_000, false));
    let tuned: Staged = tuned.into_protocol().to_string().parse().unwrap();
    assert!(simulate(tuned, 2000).mean() < 0.3 * simulate(poor, 2000).mean());
}

#[test]
fn a_cancelled_tuner_gives_the_plan_back() {
    let start: Staged = PLAN.parse().unwrap();
    let tuned = start.tuner().cancel_on(&AtomicBool::new(true)).run();
    assert!(tuned.was_cancelled());
    assert_eq!(tuned.into_protocol(), start);
    let late = start.tuner().time_limit(Duration::ZERO).run();
    assert_eq!(
        (late.stop_reason(), late.was_cancelled()),
        (Some(StopReason::TimeLimit), false)
    );
}

#[test]
fn binary_tokens_and_fastest_pass_their_marks() {
    for (protocol, runs, mark) in [
        (Staged::binary_tokens(100), 2000, 4800.0),
        (Staged::fastest(100), 30_000, 3369.69),
    ] {
        let runs = simulate(protocol.unwrap(), runs);
        assert_eq!(runs.executed(), 0);
        assert!(
            runs.mean() + 4.0 * runs.standard_error() < mark,
            "{} is not under {mark}",
            runs.mean()
        );
    }
}

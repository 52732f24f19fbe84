//! Wardens, journals and statistics.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use fsm_core::{Automaton, Runner, StopReason};
use prisoners::{
    Error, FirstDayLeader, Lamp, LampAtStart, MAX_PRISONERS, NamedCounter, NoVisit, Outcome,
    Prison, Prisoner, Protocol, Record, Staged, Verdict, Warden,
};

fn article(n: usize) -> Prison<FirstDayLeader> {
    Prison::new(FirstDayLeader::new(n).unwrap())
}

fn journal<P: Protocol>(record: &Record<'_, P>, number: usize) -> String {
    let mut text = Vec::new();
    record
        .write_journal(Prisoner::from_index(number - 1), &mut text)
        .unwrap();
    String::from_utf8(text).unwrap()
}

#[test]
fn journals_tell_the_story_of_each_prisoner() {
    let prison = article(3).with_lamp(LampAtStart::On);
    let record = prison
        .simulation()
        .warden(Warden::schedule([1, 2, 3, 1, 3, 1, 2]))
        .record()
        .unwrap();
    assert_eq!(
        journal(&record, 1),
        "The journal of prisoner 1 of 3
Day 1. I am yet to signal. The lamp is on. I switch it off. Now I am the leader, with 1 counted.
Day 4. I am the leader, with 1 counted. The lamp is on. I switch it off. Now I am the leader, with 2 counted.
Day 6. I am the leader, with 2 counted. The lamp is on. I switch it off. I declare that all have been here. Now I am the leader, with 3 counted.
Day 6. I am the leader, with 3 counted. The warden says that the declaration is true. Now I am released.
"
    );
    assert_eq!(
        journal(&record, 3),
        "The journal of prisoner 3 of 3
Day 3. I am yet to signal. The lamp is on. I leave it.
Day 5. I am yet to signal. The lamp is off. I switch it on. Now I am done signalling.
Day 6. I am done signalling. The warden says that the declaration is true. Now I am released.
"
    );
    assert!(
        record
            .write_journal(Prisoner::from_index(3), Vec::new())
            .is_err()
    );
}

#[test]
fn a_staged_journal_names_what_he_holds() {
    let prison = Prison::new(Staged::two_stage(4).unwrap());
    let record = prison
        .simulation()
        .warden(Warden::schedule([3, 1]))
        .record()
        .unwrap();
    assert!(journal(&record, 1).ends_with(
        "Day 2. I am holding the crown, 1 badge and a debt of 1 token. The lamp is on. I switch it off. \
         Now I am holding the crown and 1 badge.\n"
    ));
}

#[test]
fn a_lone_prisoner_declares_on_day_1() {
    crate::for_each_sound!(1, |protocol| {
        let run = Prison::new(protocol).simulation().run().unwrap();
        assert_eq!((run.days(), run.verdict()), (1, Some(Verdict::Released)))
    });
}

#[test]
fn every_sound_protocol_frees_any_number() {
    for n in (2..=40).chain([99, 100, 101, 300]) {
        crate::for_each_sound!(n, |protocol| {
            let runs = Prison::new(protocol).simulation().repeat(5).unwrap();
            assert_eq!((runs.runs(), runs.executed()), (5, 0), "n = {n}")
        });
    }
}

#[test]
fn the_prison_takes_no_visit_from_a_stranger_or_after_the_verdict() {
    let prison = article(1);
    let mut runner = Runner::new(&prison, &mut ());
    assert_eq!(
        runner.step(&Prisoner::from_index(1), &mut ()),
        Err(NoVisit::NoSuchPrisoner)
    );
    assert_eq!(runner.state(), &prison.initial(&mut ()));
    runner.step(&Prisoner::from_index(0), &mut ()).unwrap();
    assert!(runner.is_final() && runner.state().has_visited(Prisoner::from_index(0)));
    assert_eq!(
        runner.step(&Prisoner::from_index(0), &mut ()),
        Err(NoVisit::Over)
    );
}

#[test]
fn round_robin_counts_one_prisoner_a_round() {
    let run = article(10)
        .simulation()
        .warden(Warden::round_robin())
        .run()
        .unwrap();
    assert_eq!(
        (run.days(), run.leader()),
        (91, Some(Prisoner::from_index(0)))
    );
}

#[test]
fn a_weighted_warden_keeps_to_his_weights() {
    // The follower comes after 4 days on average, and then the leader after 4/3.
    let prison = Prison::new(NamedCounter::single(2).unwrap());
    let runs = prison
        .simulation()
        .warden(Warden::weighted([3, 1]))
        .repeat(20_000)
        .unwrap();
    assert!((runs.mean() - 16.0 / 3.0).abs() < 4.0 * runs.standard_error());
}

#[test]
fn a_spiteful_warden_is_fair_and_stalls_only_a_staged_protocol() {
    let slow = article(9)
        .simulation()
        .warden(Warden::spiteful(50))
        .run()
        .unwrap();
    assert_eq!(slow.verdict(), Some(Verdict::Released));
    assert!(slow.days() > 16 * 50);

    let prison = Prison::new(Staged::two_stage(9).unwrap());
    let record = prison
        .simulation()
        .warden(Warden::spiteful(270))
        .max_days(100_000)
        .record()
        .unwrap();
    assert_eq!(record.run().outcome(), Outcome::DayLimit);
    for prisoner in prison.prisoners() {
        let days: Vec<u64> = [0]
            .into_iter()
            .chain(record.events(prisoner).map(|(day, _)| day))
            .chain([100_000])
            .collect();
        assert!(days.windows(2).all(|pair| pair[1] - pair[0] <= 9 * 271));
    }
}

#[test]
fn bad_settings_are_named() {
    assert_eq!(FirstDayLeader::new(0), Err(Error::NoPrisoners));
    assert!(Staged::fastest(MAX_PRISONERS + 1).unwrap_err().is_limit());
    let refusal = |warden| {
        article(3)
            .simulation()
            .warden(warden)
            .run()
            .unwrap_err()
            .to_string()
    };
    assert!(
        refusal(Warden::schedule([1, 4])).starts_with("day 2 of the schedule names prisoner 4")
    );
    assert!(refusal(Warden::schedule([0])).contains("numbered 1 to 3"));
    assert!(refusal(Warden::weighted([1, 1])).contains("2 weights for 3 prisoners"));
    assert!(refusal(Warden::weighted([1, 0, 1])).contains("prisoner 2 has the weight 0"));
}

#[test]
fn a_run_that_cannot_end_stops_the_simulation() {
    let prison = Prison::new(NamedCounter::overcount(5).unwrap());
    let runs = prison.simulation().max_days(1000).repeat(u64::MAX).unwrap();
    let stopped = runs.unfinished().unwrap();
    assert_eq!(
        (runs.runs(), stopped.days(), stopped.outcome()),
        (0, 1000, Outcome::DayLimit)
    );
    assert!(runs.mean().is_nan() && runs.quantile(0.5).is_none() && runs.histogram(10).is_empty());

    let flag = AtomicBool::new(false);
    let endless = prison.simulation().max_days(u64::MAX).cancel_on(&flag);
    let run = endless
        .on_progress(|_| flag.store(true, Ordering::Relaxed))
        .run()
        .unwrap();
    assert_eq!(run.outcome(), Outcome::Cancelled);
    assert_eq!(run.stop_reason(), Some(StopReason::Cancelled));
    assert_eq!(runs.stop_reason(), Some(StopReason::WorkLimit));
}

#[test]
fn a_time_limit_ends_an_endless_run_and_endless_runs() {
    let limit = Duration::from_millis(5);
    let endless = Prison::new(NamedCounter::overcount(5).unwrap());
    let run = endless
        .simulation()
        .max_days(u64::MAX)
        .time_limit(limit)
        .run();
    assert_eq!(run.unwrap().outcome(), Outcome::TimeLimit);
    let runs = article(3).simulation().time_limit(limit).repeat(u64::MAX);
    assert_eq!(runs.unwrap().stop_reason(), Some(StopReason::TimeLimit));
    let runs = article(3).simulation().time_limit(Duration::MAX).repeat(9);
    assert_eq!(runs.unwrap().stop_reason(), None);
}

#[test]
fn a_seed_fixes_every_run() {
    let prison = article(10);
    let run = prison.simulation().seed(1).run().unwrap();
    assert_eq!(prison.simulation().seed(1).record().unwrap().run(), run);
    assert_eq!((run.days(), run.lamp()), (117, Lamp::Off));
    let runs = prison.simulation().seed(1).repeat(10_000).unwrap();
    assert_eq!(runs.mean(), 119.1947);
}

#[test]
fn the_histogram_holds_every_run_once() {
    let runs = article(10).simulation().repeat(5000).unwrap();
    let bins = runs.histogram(12);
    assert!((5..=12).contains(&bins.len()));
    assert_eq!(bins.iter().map(|(_, runs)| runs).sum::<u64>(), 5000);
    assert!(
        bins.windows(2)
            .all(|pair| pair[0].0.end() + 1 == *pair[1].0.start())
    );
    let median = runs.quantile(0.5).unwrap();
    assert!(runs.within(median - 1) < 0.5 && runs.within(median) >= 0.5);
}

#[cfg(feature = "parallel")]
#[test]
fn threads_change_no_result() {
    let protocol = Staged::two_stage(16).unwrap();
    let prison = Prison::new(protocol.clone());
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap();
        pool.install(|| {
            (
                prison.simulation().repeat(10_000),
                protocol.tuner().runs(4000).run().into_protocol(),
            )
        })
    });
    assert_eq!(one, three);
}

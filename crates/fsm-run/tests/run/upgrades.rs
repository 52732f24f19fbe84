use fsm_core::journal::{Aspect, ReplayError, VersionedReplay, replay};
use fsm_core::{Automaton, Sink, Timer};
use fsm_run::{Driver, JournalError};

use crate::machines::{Alarm, Dial, Knob};
use crate::{Shared, seconds};

/// Version 2 of the alarm: another type of state, no ticks, and another id for its timer.
struct Quiet;

impl Automaton for Quiet {
    type State = Option<u32>;
    type Event<'e> = Knob;
    type Output = ();
    type Rejection = ();

    fn initial(&self, _: &mut impl Sink<()>) -> Option<u32> {
        None
    }

    fn step(&self, armed: &mut Option<u32>, _: &Knob, _: &mut impl Sink<()>) -> Result<(), ()> {
        armed.take().map(drop).ok_or(())
    }

    fn armed_timers<'e>(&self, armed: &Option<u32>, out: &mut impl Sink<Timer<Self::Event<'e>>>) {
        if armed.is_some() {
            out.emit(Timer::new(1, 4, seconds(60), Knob::Ring));
        }
    }
}

const OLD: Alarm = Alarm { ring: 60 };
const STORED: &str = include_str!("upgraded-format-1.jsonl");

fn to_quiet(dial: Dial) -> Option<u32> {
    dial.armed.then_some(dial.ticks)
}

#[test]
fn an_upgraded_run_keeps_its_steps_and_its_deadline() {
    let disk = Shared::new();
    let mut run = Driver::new(OLD)
        .journal(disk.journal())
        .unwrap()
        .virtual_clock();
    run.call(Knob::Arm).unwrap();
    run.advance(seconds(1));
    drop(run);

    let refused = Driver::new(Quiet).journal(disk.journal().version(2));
    assert!(matches!(
        refused,
        Err(JournalError::NoUpgrade {
            stored: 1,
            running: 2,
            ..
        })
    ));

    let journal = disk.journal().version(2).upgrade_from(1, to_quiet);
    let mut run = Driver::new(Quiet)
        .journal(journal)
        .unwrap()
        .virtual_clock_at(seconds(20));
    assert_eq!((*run.state(), run.runner().steps()), (Some(1), 2));
    assert_eq!(run.next_deadline(), Some(seconds(60)));
    run.advance(seconds(40));

    let written = String::from_utf8(disk.bytes()).unwrap();
    assert!(
        written
            .lines()
            .filter(|line| !line.is_empty())
            .eq(STORED.lines()),
        "{written}"
    );
    let back = Driver::new(OLD).journal(disk.journal());
    assert!(matches!(
        back,
        Err(JournalError::NoUpgrade {
            stored: 2,
            running: 1,
            ..
        })
    ));
}

#[test]
fn a_journal_that_spans_the_upgrade_replays_from_and_to_any_line() {
    let lines: Vec<_> = STORED.lines().collect();
    for (first, last, steps) in [(0, 4, 3), (0, 3, 2), (0, 2, 2), (0, 0, 0), (3, 4, 3)] {
        let part = lines[first..=last].join("\n");
        let old = VersionedReplay::new(part.as_bytes(), 1, &OLD).unwrap();
        let replay = old.upgrade(2, &Quiet, to_quiet).unwrap().finish().unwrap();
        assert_eq!(
            replay.to_string(),
            format!("the journal agrees to its end, at step {steps}")
        );
        assert_eq!(*replay.snapshot().state(), (steps == 2).then_some(1));
    }
}

#[test]
fn a_version_that_the_journal_skipped_only_maps_the_state() {
    let skipping = STORED.replace("\"machine_version\":2", "\"machine_version\":3");
    let replay = VersionedReplay::new(skipping.as_bytes(), 1, &OLD)
        .and_then(|replay| replay.upgrade(2, &Quiet, |dial| Some(dial.ticks + 7)))
        .and_then(|replay| replay.upgrade(3, &Quiet, |ticks| ticks.map(|ticks| ticks - 7)))
        .and_then(VersionedReplay::finish);
    assert_eq!(
        replay.unwrap().to_string(),
        "the journal agrees to its end, at step 3"
    );
}

#[test]
fn a_wrong_or_missing_upgrade_is_found() {
    let old = VersionedReplay::new(STORED.as_bytes(), 1, &OLD).unwrap();
    let wrong = old
        .upgrade(2, &Quiet, |_| Some(9))
        .unwrap()
        .finish()
        .unwrap();
    let difference = wrong.difference().unwrap();
    assert_eq!(
        (difference.line(), difference.aspect(), difference.found()),
        (4, Aspect::State, "9")
    );

    let missing = replay(&OLD, STORED.as_bytes());
    assert!(matches!(
        missing,
        Err(ReplayError::OtherVersion {
            line: 4,
            version: 2,
            ..
        })
    ));
}

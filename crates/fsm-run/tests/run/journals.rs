use std::io::{self, Write};
use std::time::Duration;
use std::{fs, future};

use fsm_core::journal::{JsonJournal, replay};
use fsm_core::{Automaton, Runner, Sink};
use fsm_run::{CallError, Driver, Journal, JournalError, RunError};

use crate::machines::{Alarm, Echo, Event, Knob, Order, Output, State};
use crate::{Shared, seconds};

/// An output, its key, and whether it is a repeat.
type Handled = Shared<(Output, (u64, usize), bool)>;

/// The first charge never answers, and the second does.
fn order(journal: Journal<State>, handled: &Handled) -> Driver<Order> {
    let handled = handled.clone();
    let driver = Driver::new(Order).on_output(move |output, effects| {
        handled.push((output.clone(), effects.key(), effects.is_repeat()));
        match output {
            Output::Charge(1) => _ = effects.spawn(future::pending::<Event>()),
            Output::Charge(_) => _ = effects.spawn_blocking(|_| Event::Charged),
            Output::Arm => {
                _ = effects
                    .set_timer(seconds(30), Event::Timeout)
                    .named("charge")
            }
            Output::Disarm => effects.cancel("charge"),
            Output::Greet | Output::Audit | Output::Receipt => {}
        }
    });
    driver.journal(journal).unwrap()
}

#[test]
fn a_restart_repeats_just_the_unfinished_outputs_and_keeps_their_deadlines_and_owners() {
    let (disk, handled) = (Shared::new(), Handled::new());
    let mut run = order(disk.journal(), &handled).virtual_clock_at(seconds(100));
    run.call(Event::Checkout).unwrap();
    drop(run);
    assert_eq!(handled.take().len(), 4);

    for _ in 0..2 {
        run = order(disk.journal(), &handled).virtual_clock_at(seconds(110));
        assert_eq!(
            handled.take(),
            [
                (Output::Charge(1), (1, 1), true),
                (Output::Arm, (1, 2), true)
            ]
        );
        assert_eq!(run.next_deadline(), Some(seconds(130)));
    }
    run = order(disk.journal(), &handled).virtual_clock();
    run.advance(seconds(20));
    // The run would not end if the first charge had lost its tie to the state.
    assert!(run.has_ended());
    assert_eq!(*run.stop().unwrap().state(), State::Paid);

    handled.take();
    assert!(order(disk.journal(), &handled).virtual_clock().has_ended());
    assert_eq!(handled.take(), []);
    let replayed = replay(&Order, &disk.bytes()[..]).unwrap();
    assert_eq!(
        replayed.to_string(),
        "the journal agrees to its end, at step 3"
    );
}

#[test]
fn the_stored_sample_resumes_and_is_what_a_driver_writes() {
    let stored = include_str!("order-format-1.jsonl");
    let (disk, handled) = (Shared::new(), Handled::new());
    let mut run = order(disk.journal(), &handled).virtual_clock_at(seconds(1_800_000_000));
    run.call(Event::Timeout).unwrap_err();
    run.call(Event::Checkout).unwrap();
    let written = String::from_utf8(disk.bytes()).unwrap();
    assert!(written.trim().lines().eq(stored.lines()), "{written}");

    let windows = format!("\u{FEFF}{}", stored.replace('\n', "\r\n"));
    let mut run = order(Shared::holding(windows.as_bytes()).journal(), &handled).virtual_clock();
    run.advance(seconds(30));
    assert_eq!(*run.state(), State::Paid);
}

#[test]
fn a_crash_at_any_byte_loses_no_acknowledged_step_and_no_output() {
    let (disk, handled) = (Shared::new(), Handled::new());
    let mut run = order(disk.journal(), &handled).virtual_clock();
    run.call(Event::Add).unwrap();
    run.call(Event::Checkout).unwrap();
    run.advance(seconds(30));
    let (whole, all) = (disk.bytes(), handled.take());
    for cut in 0..=whole.len() {
        let before = replay(&Order, &whole[..cut]).map_or(0, |replay| replay.snapshot().steps());
        let disk = Shared::holding(&whole[..cut]);
        let mut run = order(disk.journal(), &handled).virtual_clock();
        assert!(run.runner().steps() >= before);
        for event in [Event::Add, Event::Checkout]
            .into_iter()
            .skip(before as usize)
        {
            run.call(event).unwrap();
        }
        run.advance(seconds(30));
        assert!(run.has_ended(), "cut at {cut}");
        assert_eq!(
            replay(&Order, &disk.bytes()[..])
                .unwrap()
                .snapshot()
                .steps(),
            4
        );

        // An output is surely handled only once a further line follows that of its step.
        let lines: Vec<_> = whole[..cut].split(|&byte| byte == b'\n').collect();
        let last = lines
            .iter()
            .rfind(|line| line.ends_with(b"}}") && is_whole(line));
        let unsure = last.is_none_or(|line| line.starts_with(b"{\"step\"") || is_greeting(line));
        let after = handled.take();
        for (output, key, _) in all
            .iter()
            .filter(|(_, key, _)| key.0 >= before + u64::from(!unsure))
        {
            let found = after
                .iter()
                .filter(|again| (&again.0, again.1) == (output, *key));
            assert_eq!(found.count(), 1, "{output:?}, cut at {cut}");
        }
    }
}

fn is_whole(line: &[u8]) -> bool {
    serde_json::from_slice::<serde::de::IgnoredAny>(line).is_ok()
}

fn is_greeting(line: &[u8]) -> bool {
    line.windows(5).any(|part| part == b"Greet")
}

#[test]
fn a_repeated_output_starts_only_those_of_its_jobs_that_had_not_ended() {
    let disk = Shared::new();
    let start = || {
        let driver = Driver::new(Echo).on_output(|number, effects| {
            if number == 0 {
                (1..=3).for_each(|n| _ = effects.set_timer(seconds(n.into()), n));
            }
        });
        driver.journal(disk.journal()).unwrap().virtual_clock()
    };
    let mut run = start();
    run.call(0).unwrap();
    run.advance(seconds(1));
    run = start();
    run.advance(seconds(9));
    assert_eq!(run.state(), &[0, 1, 2, 3]);
}

#[test]
fn armed_timers_keep_their_deadlines_through_a_crash_and_a_clock_that_is_set_back() {
    let disk = Shared::new();
    let start = |now| {
        let driver = Driver::new(Alarm { ring: 60 }).journal(disk.journal());
        driver.unwrap().virtual_clock_at(seconds(now))
    };
    start(1000).call(Knob::Arm).unwrap();
    let run = start(1050);
    assert_eq!((run.state().ticks, run.state().rings), (1, 0));
    let mut run = start(7);
    run.advance(seconds(9));
    assert_eq!(run.state().rings, 0);
    assert_eq!(start(5000).state().rings, 1);
}

/// A disk that is full after so many writes.
struct Filling(usize);

impl Write for Filling {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0 = self.0.checked_sub(1).ok_or(io::ErrorKind::StorageFull)?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[tokio::test]
async fn a_step_that_cannot_be_journalled_has_no_effect_and_no_acknowledgement() {
    let handled = Shared::new();
    let log = handled.clone();
    let driver = Driver::new(Echo).on_output(move |number, _| log.push(number));
    let journal = Journal::new(io::empty(), Filling(1)).unwrap();
    let run = driver.journal(journal).unwrap().spawn_tokio();
    run.handle().snapshot().await.unwrap();
    assert_eq!(run.handle().call(1).await, Err(CallError::Stopped));
    assert!(matches!(run.join().await, Err(RunError::Journal(_))));
    assert_eq!(handled.take(), [0_u32; 0]);
}

/// Holds the last event.
struct Latch<T>(T);

impl<T: Clone> Automaton for Latch<T> {
    type State = T;
    type Event<'e> = T;
    type Output = ();
    type Rejection = ();

    fn initial(&self, _: &mut impl Sink<()>) -> T {
        self.0.clone()
    }

    fn step(&self, state: &mut T, event: &T, _: &mut impl Sink<()>) -> Result<(), ()> {
        state.clone_from(event);
        Ok(())
    }
}

#[test]
fn values_that_json_writes_as_null_resume_as_they_were() {
    let disk = Shared::new();
    let start = || {
        Driver::new(Latch((0.0, None)))
            .journal(disk.journal())
            .unwrap()
            .virtual_clock()
    };
    start().call((f64::INFINITY, Some(None::<u128>))).unwrap();
    assert_eq!(*start().state(), (f64::INFINITY, Some(None)));
}

#[test]
fn a_state_that_would_not_read_back_is_not_acknowledged() {
    let driver = Driver::new(Latch(serde_json::Value::Null));
    let mut run = driver
        .journal(Shared::new().journal())
        .unwrap()
        .virtual_clock();
    let deep = (0..200).fold(serde_json::Value::Null, |inner, _| vec![inner].into());
    assert_eq!(run.call(deep), Err(CallError::Stopped));
    assert!(
        run.stop()
            .unwrap_err()
            .to_string()
            .contains("would not read back")
    );
}

#[test]
fn a_plain_json_journal_can_be_resumed_by_a_driver() {
    let disk = Shared::new();
    let mut runner =
        Runner::new(Alarm { ring: 5 }, &mut ()).with_observer(JsonJournal::new(disk.clone()));
    runner.step(&Knob::Arm, &mut ()).unwrap();
    let mut run = Driver::new(Alarm { ring: 5 })
        .journal(disk.journal())
        .unwrap()
        .virtual_clock();
    run.advance(seconds(5));
    assert_eq!(run.state().rings, 1);
}

#[test]
fn a_file_is_compacted_and_locked_and_still_resumes() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("alarm.jsonl");
    let start = || {
        let journal = Journal::open(&path)
            .unwrap()
            .without_sync()
            .compact_above(4000);
        Driver::new(Alarm { ring: 200 })
            .journal(journal)
            .unwrap()
            .virtual_clock()
    };
    let mut run = start();
    run.call(Knob::Arm).unwrap();
    run.advance(Duration::from_millis(150_500));
    assert!(fs::metadata(&path).unwrap().len() < 4500);
    assert!(matches!(
        Journal::<()>::open(&path),
        Err(JournalError::InUse { .. })
    ));
    drop(run);
    run = start();
    run.advance(seconds(50));
    assert_eq!((run.state().ticks, run.state().rings), (199, 1));
}

#[test]
fn a_file_that_does_not_fit_is_refused_with_its_line_and_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("order.jsonl");
    let stored = include_str!("order-format-1.jsonl");
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let cases: [(Vec<u8>, &str); 5] = [
        (b"my notes".into(), "line 1: cannot read the line"),
        (
            stored.replace("\"step\":1", "\"step\":2").into(),
            "line 5: expected step 1",
        ),
        (
            stored.replace("Charging", "Paying").into(),
            "line 6: cannot read the state: unknown variant `Paying`",
        ),
        (
            stored.replace("\"Arm\"", "\"Wind\"").into(),
            "line 6: cannot read an unfinished output",
        ),
        (utf16(stored), "it is in UTF-16"),
    ];
    for (bytes, cause) in cases {
        fs::write(&path, &bytes).unwrap();
        let opened = Journal::open(&path).and_then(|journal| Driver::new(Order).journal(journal));
        let error = opened.unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
        assert_eq!(fs::read(&path).unwrap(), bytes);
    }
    assert!(matches!(
        Journal::<()>::open(folder.path()),
        Err(JournalError::Open { .. })
    ));
}

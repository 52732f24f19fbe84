//! Regions, history, timers and sub-machines, with data and with the crate's tools. The order of
//! exits and entries is held to SCXML's algorithm in `macro-tests`.

use std::marker::PhantomData;
use std::time::Duration;

use fsm_core::journal::{Ending, JsonJournal, replay};
use fsm_core::sampling::Runs;
use fsm_core::view::{Effect, Kind, Trigger, View};
use fsm_core::{Automaton, Describe, Mark, Runner, Sink, Unhandled, automaton};
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use serde::{Deserialize, Serialize};

automaton! {
    struct Door { hold: Duration }
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    states DoorState { Open contains { Waiting, Closing }, final Shut }
    events DoorEvent { Blocked, Closed }
    outputs DoorOutput { Motor(bool) }
    table {
        Waiting + after(self.hold) => Closing;
        Closing + Blocked => Waiting;
        Closing + Closed => Shut;
        entry Closing / Motor(true);
        exit Closing / Motor(false);
    }
}

automaton! {
    struct Lock { outer: Door }

    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    states State {
        Idle,
        Cycling { load: u8 } regions {
            deep history Resume,
            Doors contains {
                Inner holds Door = Door { hold: Duration::from_secs(1) },
                Outer holds Door = self.outer,
                final Sealed,
            },
            Pump contains { Pumping { strokes: u8 = 0 }, final Empty },
        },
        Halted,
    }

    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    events Event { Enter(u8), Closed, Blocked, Halt, Go }

    #[derive(Debug, PartialEq, Serialize)]
    outputs Output { InnerMotor(bool), OuterMotor(bool), Slow, Alarm, Through(u8) }

    limits { deferred: 2 }

    table {
        Idle + Enter(load) => Cycling { load };
        Cycling + Enter => defer;
        Cycling + Halt => Halted;
        Halted + Go => Resume { load: 9 };
        Halted + Enter => defer;
        Cycling { load } + done / Through(load) => Idle;

        Inner | Outer + Closed => pass DoorEvent::Closed;
        Inner + Blocked => pass DoorEvent::Blocked;
        Doors + Blocked / Alarm => stay;
        Inner + done => Outer;
        Outer + done => Sealed;
        output Inner + DoorOutput::Motor(on) / InnerMotor(on);
        output Outer + DoorOutput::Motor(on) / OuterMotor(on);

        Pumping { ref mut strokes } + every 250ms [*strokes < 2] / { *strokes += 1 } => stay;
        Pumping + after 1.5s / Slow => stay;
        Pumping { strokes: 2 } [in Sealed] => Empty;
    }
}

const LOCK: Lock = Lock {
    outer: Door {
        hold: Duration::from_secs(2),
    },
};
const THROUGH: [Event; 6] = [
    Event::InnerTimeout(0),
    Event::Closed,
    Event::OuterTimeout(0),
    Event::PumpingTimeout,
    Event::PumpingTimeout,
    Event::Closed,
];

fn after(events: &[Event]) -> Runner<Lock> {
    let mut run = Runner::new(LOCK, &mut ());
    run.run(events, &mut ()).unwrap();
    run
}

fn names<A: View>(automaton: &A, state: &A::State) -> Vec<String> {
    let chart = automaton.chart();
    automaton
        .active(state)
        .into_iter()
        .map(|state| chart.path_name(state).into_owned())
        .collect()
}

fn timers(state: &State) -> Vec<(u128, Event)> {
    let mut armed = Vec::new();
    LOCK.armed_timers(state, &mut armed);
    armed
        .into_iter()
        .map(|timer| (timer.duration().as_millis(), timer.into_event()))
        .collect()
}

#[test]
fn one_sub_machine_serves_twice_and_all_regions_complete() {
    let (mut run, mut outputs) = (after(&[Event::Enter(3)]), Vec::new());
    assert_eq!(names(&LOCK, run.state()), ["Inner.Waiting", "Pumping"]);
    run.run(THROUGH, &mut outputs).unwrap();
    let motors = [
        Output::InnerMotor(true),
        Output::InnerMotor(false),
        Output::OuterMotor(true),
        Output::OuterMotor(false),
    ];
    assert_eq!(
        (&outputs[..4], &outputs[4..]),
        (&motors[..], &[Output::Through(3)][..])
    );
    assert!(run.state().is_idle());
}

#[test]
fn an_event_that_the_sub_machine_would_reject_goes_to_later_rows() {
    let (mut run, mut outputs) = (after(&[Event::Enter(3)]), Vec::new());
    run.run(
        [Event::Blocked, Event::InnerTimeout(0), Event::Blocked],
        &mut outputs,
    )
    .unwrap();
    assert_eq!(
        outputs,
        [
            Output::Alarm,
            Output::InnerMotor(true),
            Output::InnerMotor(false)
        ]
    );
    assert_eq!(
        run.step(&Event::Closed, &mut ()),
        Err(Unhandled::new("Inner", Some("Closed")))
    );
}

#[test]
fn armed_timers_follow_from_the_state() {
    let mut run = after(&[Event::Enter(3)]);
    assert_eq!(
        timers(run.state()),
        [
            (250, Event::PumpingTimeout),
            (1500, Event::PumpingTimeout2),
            (1000, Event::InnerTimeout(0))
        ]
    );

    // The third stroke finds no row, but the time has passed.
    run.run(
        [
            Event::PumpingTimeout2,
            Event::InnerTimeout(0),
            Event::Closed,
        ],
        &mut (),
    )
    .unwrap();
    run.run([const { Event::PumpingTimeout }; 3], &mut ())
        .unwrap();
    assert_eq!(
        timers(run.state()),
        [(250, Event::PumpingTimeout), (2000, Event::OuterTimeout(0))]
    );
    for stale in [
        Event::PumpingTimeout2,
        Event::InnerTimeout(0),
        Event::OuterTimeout(1),
    ] {
        assert!(run.step(&stale, &mut ()).is_err());
    }
    let chart = LOCK.chart();
    let id = LOCK.expired_timer(&Event::OuterTimeout(0)).unwrap();
    assert_eq!(chart.path_name(chart.timers[id].state), "Outer.Waiting");
}

#[test]
fn a_deep_history_brings_back_fields_and_sub_machines_and_arms_timers_anew() {
    let mut run = after(&[
        Event::Enter(3),
        Event::InnerTimeout(0),
        Event::PumpingTimeout,
        Event::PumpingTimeout2,
        Event::Halt,
    ]);
    let mut outputs = Vec::new();
    run.step(&Event::Go, &mut outputs).unwrap();
    assert_eq!(names(&LOCK, run.state()), ["Inner.Closing", "Pumping"]);
    assert_eq!(
        (run.state().load(), run.state().strokes(), outputs),
        (Some(&9), Some(&1), vec![])
    );
    assert_eq!(timers(run.state()).len(), 2);
    assert_eq!(run.state().resume, None);
}

#[test]
fn deferred_events_wait_in_order_and_a_full_queue_rejects() {
    let mut run = after(&[
        Event::Enter(1),
        Event::Enter(2),
        Event::Halt,
        Event::Enter(3),
        Event::Go,
    ]);
    let before = run.state().clone();
    assert!(run.step(&Event::Enter(4), &mut ()).is_err());
    assert_eq!(*run.state(), before);
    run.run(THROUGH, &mut ()).unwrap();
    assert_eq!(
        (run.state().load(), &run.state().deferred),
        (Some(&2), &[Some(Event::Enter(3)), None])
    );
}

#[test]
fn a_step_allocates_nothing() {
    let mut run = after(&[]);
    let heap = allocation_counter::measure(|| {
        run.run(
            [Event::Enter(1), Event::Enter(2), Event::Halt, Event::Go],
            &mut (),
        )
        .unwrap();
        run.run(THROUGH, &mut ()).unwrap();
    });
    assert_eq!(heap.count_total, 0);
}

#[test]
fn a_journal_replays_and_a_snapshot_resumes() {
    let mut journal = Vec::new();
    let mut run = Runner::new(LOCK, &mut ()).with_observer(JsonJournal::new(&mut journal));
    run.run(
        [
            Event::Enter(1),
            Event::InnerTimeout(0),
            Event::Enter(2),
            Event::Halt,
        ],
        &mut (),
    )
    .unwrap();
    let (saved, state) = (
        serde_json::to_string(&run.snapshot()).unwrap(),
        run.state().clone(),
    );
    drop(run);
    assert!(matches!(
        replay(&LOCK, &journal[..]).unwrap().ending(),
        Ending::Complete
    ));

    let mut resumed = Runner::resume(LOCK, serde_json::from_str(&saved).unwrap());
    assert_eq!(*resumed.state(), state);
    resumed.step(&Event::Go, &mut ()).unwrap();
    assert_eq!(names(&LOCK, resumed.state()), ["Inner.Closing", "Pumping"]);
}

/// The states that were entered and not left.
#[derive(Default)]
struct Open(Vec<usize>);

impl<T> Sink<T> for Open {
    fn emit(&mut self, _: T) {}

    fn mark(&mut self, mark: Mark) {
        match mark {
            Mark::Entered(state) => self.0.push(state),
            Mark::Exited(state) => drop(
                self.0
                    .remove(self.0.iter().position(|&open| open == state).unwrap()),
            ),
            _ => {}
        }
    }
}

#[test]
fn random_runs_let_timers_expire_and_their_marks_tell_the_active_states() {
    let events = prop::sample::select(vec![
        Event::Enter(1),
        Event::Closed,
        Event::Closed,
        Event::Blocked,
        Event::Halt,
        Event::Go,
    ]);
    let (runs, mut random) = (
        Runs::new(LOCK, events).max_steps(200),
        TestRunner::new(crate::seeded(2)),
    );
    let (chart, mut passages) = (LOCK.chart(), 0);
    for _ in 0..30 {
        let run = runs.new_tree(&mut random).unwrap().current();
        passages += run
            .outputs()
            .filter(|output| matches!(output, Output::Through(_)))
            .count();
        let mut open = Open::default();
        let mut runner = Runner::new(LOCK, &mut open);
        for event in run.events() {
            runner.step(event, &mut open).unwrap();
            let leaves = LOCK.active(runner.state());
            let active = (0..chart.states.len())
                .filter(|&state| leaves.iter().any(|&leaf| chart.is_within(leaf, state)));
            open.0.sort_unstable();
            assert_eq!(open.0, active.collect::<Vec<_>>());
        }
    }
    assert!(passages > 0);
}

#[test]
fn the_view_has_regions_history_timers_and_every_row_of_a_step() {
    let chart = LOCK.chart();
    assert_eq!(chart.validate(), Ok(()));
    assert_eq!(
        (chart.states[1].kind, chart.states[2].kind),
        (Kind::Parallel, Kind::DeepHistory)
    );
    assert_eq!(
        (chart.states[4].machine.as_deref(), chart.rows[1].effect),
        (Some("Door"), Effect::Defer)
    );
    assert_eq!(chart.rows[11].triggers, [Trigger::Timer(0)]);
    assert_eq!(chart.events, ["Enter", "Closed", "Blocked", "Halt", "Go"]);

    let mut run = after(&[Event::Enter(3)]);
    run.run(&THROUGH[..5], &mut ()).unwrap();
    let fired = LOCK
        .fired(run.state(), &Event::Closed)
        .into_iter()
        .map(|row| chart.rows[row].to_string());
    assert_eq!(
        fired.collect::<Vec<_>>(),
        [
            "Closed",
            "Closed",
            "done",
            "[strokes: 2, in Sealed]",
            "done / Through(load)"
        ]
    );
    assert_eq!(chart.rows[12].to_string(), "after 1.5s / Slow");
}

#[test]
fn a_sub_machine_takes_its_event_before_another_region_leaves_it() {
    automaton! {
        struct Lobby;
        #[derive(Clone)]
        states Hall { Lit regions { Watch, Entrance holds Door = Door { hold: Duration::ZERO } }, Dark }
        events Sensor { Blocked }
        type Output = DoorOutput;
        table { Watch + Blocked => Dark; Entrance + Blocked => pass &DoorEvent::Blocked; }
    }
    let mut open = Open::default();
    let mut run = Runner::new(Lobby, &mut open);
    run.run([Sensor::EntranceTimeout(0), Sensor::Blocked], &mut open)
        .unwrap();
    assert_eq!(open.0, Lobby.active(run.state()));
}

#[derive(Debug, PartialEq)]
struct Refusal(Option<&'static str>);

impl From<Unhandled> for Refusal {
    fn from(_: Unhandled) -> Self {
        Self(None)
    }
}

automaton! {
    struct Mixer<T: Clone + 'static>(PhantomData<T>);

    #[derive(Clone, Debug, PartialEq)]
    states Mix<T> {
        Both { total: u8 } regions {
            Left contains { Filling { items: Vec<T> }, Full { items: Vec<T> } },
            Right contains { Counting { seen: u8 = 0 }, Resting },
        },
        Done { items: Vec<T> },
    }
    events Input<'a, T> { Put(&'a T), Again(&'a T), Close, Finish, Rest }
    type Rejection = Refusal;

    table {
        start => Both { total: 0, items: Vec::new() };
        Filling { total, ref mut items } + Put(item) / { items.push(item.clone()) } => Filling { total: total + 1 };
        Counting { total, seen } + Put => Counting { total: total * 10, seen: seen + 1 };
        Filling + Again(item) / raise Put(item) => stay;
        Filling + Close => Full;
        Both + Rest => Resting;
        Full + Finish => Done;
        Both + Finish => reject Refusal(Some("still filling"));
    }
}

#[test]
fn regions_share_fields_in_order_and_hand_on_without_cloning() {
    let (mixer, word) = (Mixer::<String>(PhantomData), "a".to_owned());
    let mut state = mixer.initial(&mut ());
    for event in [Input::Put(&word), Input::Again(&word)] {
        mixer.step(&mut state, &event, &mut ()).unwrap();
    }
    assert_eq!((state.total(), state.seen()), (Some(&110), Some(&2)));
    assert_eq!(
        mixer.step(&mut state, &Input::Finish, &mut ()),
        Err(Refusal(Some("still filling")))
    );
    mixer.step(&mut state, &Input::Rest, &mut ()).unwrap();
    assert!(state.is_filling() && state.is_resting());

    let heap =
        allocation_counter::measure(|| mixer.step(&mut state, &Input::Close, &mut ()).unwrap());
    assert_eq!(heap.count_total, 0);
    mixer.step(&mut state, &Input::Finish, &mut ()).unwrap();
    assert_eq!(
        state,
        Mix::Done {
            items: vec![word.clone(), word]
        }
    );
}

#[test]
#[expect(non_camel_case_types)]
fn no_word_of_a_statechart_is_reserved() {
    automaton! {
        struct Plain;
        #[derive(Clone, Debug, PartialEq)]
        states Words { History { after: u8 }, history contains { defer, pass }, timer, default, reenter }
        #[derive(Debug)]
        events Verbs { after(u8), done, raise }
        table {
            start => History { after: 0 };
            History + after(after) => History { after };
            History + done => defer;
            defer + raise => pass;
            pass + raise => timer;
            timer + raise => default;
            default + raise => reenter;
        }
    }
    let mut run = Runner::new(Plain, &mut ());
    run.run(
        [
            Verbs::after(1),
            Verbs::done,
            Verbs::raise,
            Verbs::raise,
            Verbs::raise,
            Verbs::raise,
        ],
        &mut (),
    )
    .unwrap();
    assert_eq!(*run.state(), Words::reenter);
}

#[test]
fn regions_may_have_any_name_and_a_timer_may_give_a_declared_event() {
    automaton! {
        struct Chart;
        #[derive(Clone, Debug, PartialEq)]
        states State { Event regions { history Deferred, Type, Active, Crate, Свет contains { None, Some }, AB, Ab } }
        type Event = Option<u8>;
        table {
            timer None / Option::None after 2min;
            Type + Option::None [in None] => Some;
            Some + Some(1) => Deferred;
        }
    }
    let (mut state, mut armed) = (Chart.initial(&mut ()), Vec::new());
    Chart.armed_timers(&state, &mut armed);
    assert_eq!(armed[0].duration(), Duration::from_secs(120));
    Chart.step(&mut state, armed[0].event(), &mut ()).unwrap();
    assert_eq!(
        names(&Chart, &state),
        ["Type", "Active", "Crate", "Some", "AB", "Ab"]
    );
    assert_eq!(Chart.state_name(&state), "Type");
}

automaton! {
    struct Collatz;
    #[derive(Clone, Debug, PartialEq)]
    states Number { Ready, At { n: u32 } }
    events Seed { From(u32) }
    limits { chain: 200 }
    table {
        Ready + From(n) => At { n };
        At { n: 1 } => Ready;
        At { n } [n % 2 == 0] => At { n: n / 2 };
        At { n } => At { n: 3 * n + 1 };
    }
}

#[test]
#[should_panic(
    expected = "Collatz is in an endless chain of eventless rows or raised events through At"
)]
fn a_long_chain_ends_and_an_endless_one_panics() {
    let mut run = Runner::new(Collatz, &mut ());
    if run.step(&Seed::From(27), &mut ()).is_ok() && *run.state() == Number::Ready {
        let _ = run.step(&Seed::From(0), &mut ());
    }
}

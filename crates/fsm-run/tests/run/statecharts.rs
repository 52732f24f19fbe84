use std::future;

use fsm_core::automaton;
use fsm_core::journal::replay;
use fsm_run::Driver;
use serde::{Deserialize, Serialize};

use crate::{Shared, seconds};

automaton! {
    struct Door;
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    states DoorState { Moving, final Stuck }
    events DoorEvent {}
    outputs DoorOutput { Drive }
    table {
        Moving + after 10s => Stuck;
        entry Moving / Drive;
    }
}

automaton! {
    struct Car;
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    states State {
        On regions {
            Left contains { LeftShut, LeftOpening holds Door, Passing },
            Right contains { RightShut, RightOpening holds Door },
        },
    }
    #[derive(Debug, Serialize, Deserialize)]
    events Event { OpenLeft, OpenRight, Jolt }
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    outputs Output { DriveLeft, DriveRight, Flash }
    table {
        LeftShut + OpenLeft => LeftOpening;
        LeftOpening + OpenLeft => LeftOpening;
        RightShut + OpenRight => RightOpening;
        LeftOpening + done => LeftShut;
        RightOpening + done => RightShut;
        LeftShut + Jolt => Passing;
        Passing => LeftShut;
        entry Passing / Flash;
        output LeftOpening + DoorOutput::Drive / DriveLeft;
        output RightOpening + DoorOutput::Drive / DriveRight;
    }
}

#[test]
fn each_region_and_each_use_of_a_sub_machine_keeps_its_own_timers_and_effects_through_a_crash() {
    let (disk, handled) = (Shared::new(), Shared::new());
    let start = || {
        let handled = handled.clone();
        let driver = Driver::new(Car).on_output(move |output, effects| {
            handled.push(output);
            effects.spawn(future::pending::<Event>());
        });
        driver.journal(disk.journal()).unwrap().virtual_clock()
    };
    let mut run = start();
    // The state that asks for this effect is left within the step, so the effect never starts.
    run.call(Event::Jolt).unwrap();
    run.call(Event::OpenLeft).unwrap();
    run.call(Event::OpenRight).unwrap();
    run.advance(seconds(4));
    run.call(Event::OpenLeft).unwrap();
    assert_eq!(handled.take().len(), 4);

    run = start();
    assert_eq!(handled.take(), [Output::DriveRight, Output::DriveLeft]);
    run.advance(seconds(6));
    assert!(run.state().is_right_shut() && run.state().is_left_opening());

    run = start();
    assert_eq!(handled.take(), [Output::DriveLeft]);
    assert_eq!(run.next_deadline(), Some(seconds(14)));
    run.advance(seconds(4));
    assert_eq!(run.stop().unwrap().unfinished_effects(), 0);
    let replayed = replay(&Car, &disk.bytes()[..]).unwrap();
    assert_eq!(
        replayed.to_string(),
        "the journal agrees to its end, at step 6"
    );
}

use std::time::Duration;

use fsm_core::Snapshot;
use fsm_run::{Driver, Ending};

use crate::machines::{Alarm, Dial, Echo, Knob};
use crate::seconds;

#[test]
fn a_timer_fires_at_its_deadline_and_other_events_do_not_move_it() {
    let mut run = Driver::new(Alarm { ring: 10 }).virtual_clock();
    run.call(Knob::Arm).unwrap();
    run.advance(seconds(6));
    run.call(Knob::Look).unwrap();
    run.advance(seconds(4) - Duration::from_nanos(1));
    assert_eq!((run.state().ticks, run.state().rings), (9, 0));
    run.advance(Duration::from_nanos(1));
    // Both timers are due, and the ring was started first.
    assert_eq!((run.state().ticks, run.state().rings), (9, 1));
    assert_eq!(run.next_deadline(), None);
}

#[test]
fn entering_a_state_again_restarts_its_timer_and_leaving_it_ends_that() {
    let mut run = Driver::new(Alarm { ring: 10 }).virtual_clock();
    run.call(Knob::Arm).unwrap();
    run.advance(seconds(6));
    run.call(Knob::Arm).unwrap();
    run.advance(seconds(9));
    assert_eq!((run.state().ticks, run.state().rings), (15, 0));
    run.call(Knob::Disarm).unwrap();
    run.advance(seconds(100));
    assert_eq!((run.state().ticks, run.state().rings), (15, 0));
}

#[test]
fn a_run_from_a_snapshot_has_the_timers_of_its_state() {
    let armed = Dial {
        armed: true,
        ..Dial::default()
    };
    let mut run = Driver::resume(Alarm { ring: 3 }, Snapshot::new(armed, 40)).virtual_clock();
    run.advance(seconds(3));
    assert_eq!((run.state().rings, run.runner().steps()), (1, 43));
}

#[test]
fn timers_set_by_outputs_fire_in_order_and_are_replaced_or_cancelled_by_name() {
    let mut run = Driver::new(Echo)
        .on_output(|number, effects| match number {
            0 => {
                effects.set_timer(seconds(5), 105).named("a");
                effects.set_timer(seconds(2), 102);
                effects.set_timer(seconds(2), 103).named(7);
                effects.set_timer(seconds(3), 104).named(("a", 7));
                effects.set_timer(Duration::MAX, 999);
            }
            102 => _ = effects.set_timer(seconds(9), 111).named(String::from("a")),
            103 => effects.cancel(("a", 7)),
            _ => {}
        })
        .virtual_clock();
    run.call(0).unwrap();
    run.advance(seconds(10));
    assert_eq!(run.state(), &[0, 102, 103]);
    run.advance(seconds(1));
    assert_eq!(run.state(), &[0, 102, 103, 111]);
}

#[test]
#[should_panic = "no time passing"]
fn the_virtual_clock_refuses_a_loop_in_which_no_time_passes() {
    let mut run = Driver::new(Echo)
        .on_output(|_, effects| _ = effects.set_timer(Duration::ZERO, 0))
        .virtual_clock();
    run.call(0).unwrap();
}

#[tokio::test(start_paused = true)]
async fn on_tokio_timers_follow_the_runtimes_clock() {
    let start = tokio::time::Instant::now();
    let run = Driver::new(Alarm { ring: 600 }).spawn_tokio();
    run.handle().call(Knob::Arm).await.unwrap();
    tokio::time::sleep(Duration::from_millis(100_500)).await;
    run.handle().call(Knob::Arm).await.unwrap();
    let finished = run.join().await.unwrap();
    assert_eq!((finished.state().ticks, finished.state().rings), (700, 1));
    assert_eq!(start.elapsed().as_millis(), 700_500);
    assert_eq!(finished.ending(), Ending::Abandoned);
}

#[tokio::test(start_paused = true)]
async fn on_tokio_a_nearer_deadline_overtakes_the_one_that_is_waited_for() {
    let start = tokio::time::Instant::now();
    let run = Driver::new(Echo)
        .on_output(|delay, effects| {
            if delay > 0 {
                effects.set_timer(seconds(delay.into()), 0).named("only");
            }
        })
        .spawn_tokio();
    for delay in [u32::MAX, 50, 2, 7] {
        run.handle().call(delay).await.unwrap();
    }
    assert_eq!(run.join().await.unwrap().state().last(), Some(&0));
    assert_eq!(start.elapsed(), seconds(7));
}

use std::future::Future;
use std::pin::Pin;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use fsm_run::{CallError, Driver, SendError};

use crate::machines::{Alarm, Echo, Event, Knob, Order, State};

fn poll<F: Future + Unpin>(future: &mut F) -> Poll<F::Output> {
    Pin::new(future).poll(&mut Context::from_waker(Waker::noop()))
}

#[test]
fn a_full_queue_serves_waiting_senders_in_order_and_forgets_one_that_gave_up() {
    let driver = Driver::new(Echo).capacity(2);
    let handle = driver.handle();
    assert_eq!(
        [1, 2, 3].map(|n| handle.try_send(n)),
        [Ok(()), Ok(()), Err(SendError::Full(3))]
    );
    let mut waiting = Vec::from([4, 5, 6].map(|n| handle.send(n)));
    assert!(waiting.iter_mut().all(|sending| poll(sending).is_pending()));
    assert_eq!(handle.queued(), 2);
    drop(waiting.remove(1));

    assert_eq!(driver.virtual_clock().state(), &[1, 2, 4, 6]);
    assert!(
        waiting
            .iter_mut()
            .all(|sending| poll(sending) == Poll::Ready(Ok(())))
    );
}

#[test]
fn a_stop_takes_the_queued_events_and_gives_the_others_back() {
    let driver = Driver::new(Echo).capacity(1);
    let handle = driver.handle();
    handle.try_send(1).unwrap();
    let (mut sending, mut calling) = (handle.send(2), handle.call(3));
    assert!(poll(&mut sending).is_pending() && poll(&mut calling).is_pending());
    handle.stop();
    assert_eq!(driver.run().unwrap().state(), &[1]);
    assert_eq!(sending.wait(), Err(SendError::Stopped(2)));
    assert_eq!(calling.wait(), Err(CallError::Stopped));
    assert_eq!(handle.try_send(4), Err(SendError::Stopped(4)));
}

#[test]
fn a_driver_that_is_dropped_unstarted_leaves_nobody_waiting() {
    let driver = Driver::new(Echo);
    let handle = driver.handle();
    let mut calling = handle.call(1);
    assert!(poll(&mut calling).is_pending());
    drop(driver);
    assert_eq!(calling.wait(), Err(CallError::Stopped));
}

#[test]
fn a_rejection_is_answered_and_counted_and_the_run_goes_on() {
    let mut run = Driver::new(Order).virtual_clock();
    assert_eq!(
        run.call(Event::Charged).unwrap_err().to_string(),
        "the event was rejected: no row takes Charged in the state Cart"
    );
    run.handle().try_send(Event::Timeout).unwrap();
    assert_eq!(run.call(Event::Add), Ok(1));
    let finished = run.stop().unwrap();
    assert_eq!(
        (finished.state(), finished.rejected_events()),
        (&State::Cart { items: 1 }, 2)
    );
}

#[test]
fn a_final_state_ends_the_run_unless_it_is_told_to_go_on() {
    for (driver, ends) in [
        (Driver::new(Order), true),
        (Driver::new(Order).run_past_final(), false),
    ] {
        let mut run = driver.virtual_clock();
        run.call(Event::Checkout).unwrap();
        run.call(Event::Charged).unwrap();
        assert_eq!(run.call(Event::Add) == Err(CallError::Stopped), ends);
    }
}

#[test]
fn a_watcher_misses_no_step() {
    let driver = Driver::new(Echo);
    let handle = driver.handle();
    let mut third = handle.until(|all| all.len() == 3);
    assert!(poll(&mut third).is_pending());
    (0..9).for_each(|n| handle.try_send(n).unwrap());
    drop(driver.virtual_clock());
    assert_eq!(third.wait().unwrap().state(), &[0, 1, 2]);
}

#[test]
fn a_queued_event_allocates_nothing() {
    let mut run = Driver::new(Alarm { ring: 10 }).virtual_clock();
    let mut allocations = |events| {
        let counted = allocation_counter::measure(|| {
            (0..events).for_each(|_| run.handle().try_send(Knob::Arm).unwrap());
            run.advance(Duration::ZERO);
        });
        counted.count_total
    };
    assert!(allocations(1000) > 0, "the queue grows once");
    assert_eq!(allocations(1000), 0);
}

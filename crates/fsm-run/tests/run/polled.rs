use std::time::Duration;

use fsm_run::{Driver, Polled, StepError, Timers};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use crate::machines::{Alarm, Echo, Event, Knob, Order, Output, State};
use crate::seconds;

#[test]
fn the_polled_form_agrees_with_the_driver_and_allocates_nothing() {
    let mut random = Pcg64::seed_from_u64(1);
    let mut none = |(), _: &mut Timers<Knob, 2>| {};
    let mut polled = Polled::new(Alarm { ring: 4 }, Duration::ZERO, &mut none).unwrap();
    let mut driven = Driver::new(Alarm { ring: 4 }).virtual_clock();
    for _ in 0..2000 {
        let knob = [Knob::Arm, Knob::Disarm, Knob::Look, Knob::Look][random.random_range(0..4)];
        driven.advance(Duration::from_millis(250 * random.random_range(0..12)));
        driven.call(knob).unwrap();
        let allocated = allocation_counter::measure(|| {
            while let Some(due) = polled.next_deadline().filter(|&due| due <= driven.now()) {
                polled.poll(due, &mut none).unwrap();
            }
            polled.step(&knob, driven.now(), &mut none).unwrap();
        });
        assert_eq!(allocated.count_total, 0);
        assert_eq!(polled.state(), driven.state());
        assert_eq!(polled.next_deadline(), driven.next_deadline());
    }
    assert!(polled.state().rings > 20);
}

#[test]
fn a_repeating_timer_keeps_its_beat_and_skips_whole_periods_that_it_missed() {
    let mut none = |(), _: &mut Timers<Knob, 2>| {};
    let mut alarm = Polled::new(Alarm { ring: 99 }, Duration::ZERO, &mut none).unwrap();
    alarm.step(&Knob::Arm, Duration::ZERO, &mut none).unwrap();
    assert_eq!(
        alarm.poll(Duration::from_millis(1300), &mut none),
        Ok(Some(seconds(2)))
    );
    assert_eq!(alarm.poll(seconds(50), &mut none), Ok(Some(seconds(51))));
    assert_eq!(alarm.state().ticks, 2);
}

#[test]
fn outputs_set_and_cancel_timers() {
    let mut board = |output, timers: &mut Timers<Event, 1>| match output {
        Output::Arm => timers.set(3, seconds(30), Event::Timeout),
        Output::Disarm => timers.cancel(3),
        _ => {}
    };
    let mut order = Polled::new(Order, seconds(0), &mut board).unwrap();
    order
        .step(&Event::Checkout, seconds(1), &mut board)
        .unwrap();
    assert_eq!(order.poll(seconds(31), &mut board), Ok(Some(seconds(61))));
    assert_eq!(*order.state(), State::Charging { attempt: 2 });
    order.step(&Event::Back, seconds(32), &mut board).unwrap();
    assert_eq!(order.next_deadline(), None);
}

#[test]
fn a_timer_with_no_room_is_an_error_and_a_loop_of_timers_is_no_hang() {
    let mut none = |(), _: &mut Timers<Knob, 1>| {};
    let mut alarm = Polled::new(Alarm { ring: 4 }, Duration::ZERO, &mut none).unwrap();
    let error = alarm
        .step(&Knob::Arm, Duration::ZERO, &mut none)
        .unwrap_err();
    assert_eq!(error.to_string(), "a timer was not started: `TIMERS` is 1");

    let mut again = |key, timers: &mut Timers<u32, 1>| timers.set(key, Duration::ZERO, key);
    let mut echo = Polled::new(Echo, Duration::ZERO, &mut again).unwrap();
    echo.step(&1, Duration::ZERO, &mut again).unwrap();
    assert_eq!(
        echo.poll(Duration::ZERO, &mut again),
        Ok(Some(Duration::ZERO))
    );
    let second = echo.step(&2, Duration::ZERO, &mut again);
    assert!(matches!(second, Err(StepError::TooManyTimers(_))));
}

use std::future;
use std::time::Duration;

use fsm_run::{Driver, Ending, RunError};
use tokio::sync::oneshot;

use crate::machines::{Echo, Event, Order, Output, State};
use crate::{Shared, seconds};

type Bank = Shared<oneshot::Sender<Result<(), String>>>;

/// Each charge waits for the test to answer it, and is closed once it has been cancelled.
fn order(bank: &Bank) -> Driver<Order> {
    let bank = bank.clone();
    Driver::new(Order).on_output(move |output, effects| match output {
        Output::Charge(_) => {
            let (answer, answered) = oneshot::channel();
            bank.push(answer);
            let charge = async { answered.await.unwrap().map(|()| Event::Charged) };
            effects.try_spawn(charge, Event::Failed);
        }
        Output::Arm => {
            _ = effects
                .set_timer(seconds(30), Event::Timeout)
                .named("charge")
        }
        Output::Disarm => effects.cancel("charge"),
        Output::Greet | Output::Audit | Output::Receipt => {}
    })
}

#[test]
fn the_failure_and_the_result_of_an_effect_come_back_as_events() {
    let bank = Bank::new();
    let mut run = order(&bank).virtual_clock();
    run.call(Event::Checkout).unwrap();
    bank.take().remove(0).send(Err("declined".into())).unwrap();
    run.advance(Duration::ZERO);
    assert_eq!(*run.state(), State::Charging { attempt: 2 });
    bank.take().remove(0).send(Ok(())).unwrap();
    run.advance(Duration::ZERO);
    assert!(run.has_ended());
    let finished = run.stop().unwrap();
    assert_eq!(
        (finished.ending(), finished.state()),
        (Ending::Final, &State::Paid)
    );
}

#[test]
fn leaving_a_state_cancels_its_effect_even_if_it_is_entered_again() {
    let bank = Bank::new();
    let mut run = order(&bank).virtual_clock();
    run.call(Event::Checkout).unwrap();
    run.advance(seconds(30));
    let charges = bank.take();
    assert_eq!(
        [charges[0].is_closed(), charges[1].is_closed()],
        [true, false]
    );
    run.call(Event::Back).unwrap();
    assert!(charges[1].is_closed());
}

#[test]
fn an_effect_outlives_its_state_if_a_row_asked_for_it_or_it_is_detached() {
    let ran = Shared::new();
    let log = ran.clone();
    let mut run = Driver::new(Order)
        .on_output(move |output, effects| {
            let (log, detach) = (log.clone(), output == Output::Arm);
            let job = effects.spawn_blocking(move |_| {
                log.push(output);
                None
            });
            if detach {
                job.detach();
            }
        })
        .virtual_clock();
    run.call(Event::Checkout).unwrap();
    run.call(Event::Back).unwrap();
    run.advance(Duration::ZERO);
    assert_eq!(
        ran.take(),
        [Output::Greet, Output::Audit, Output::Arm, Output::Disarm]
    );
}

#[test]
fn a_hand_written_automaton_ties_an_effect_to_a_condition() {
    let (answer, answered) = oneshot::channel::<u32>();
    let mut answered = Some(answered);
    let mut run = Driver::new(Echo)
        .on_output(move |_, effects| {
            if let Some(answered) = answered.take() {
                (effects.spawn(async { answered.await.ok() })).while_in(|all| all.len() < 3);
                effects.feed(99).while_in(|all| all.is_empty());
            }
        })
        .virtual_clock();
    run.call(1).unwrap();
    run.call(2).unwrap();
    assert!(!answer.is_closed());
    run.call(3).unwrap();
    assert!(answer.is_closed());
    assert_eq!(run.state(), &[1, 2, 3]);
}

#[test]
fn a_stop_gives_effects_the_grace_and_counts_those_that_it_cancels() {
    let mut run = Driver::new(Echo)
        .grace(seconds(2))
        .on_output(|number, effects| {
            if number == 0 {
                effects.spawn_blocking(|_| 1);
                effects.spawn(future::pending::<u32>());
                effects.set_timer(seconds(1), 2);
            }
        })
        .virtual_clock();
    run.call(0).unwrap();
    run.handle().stop();
    run.advance(Duration::from_millis(1999));
    assert!(!run.has_ended());
    run.advance(Duration::from_millis(1));
    assert!(run.has_ended());
    let finished = run.stop().unwrap();
    assert_eq!(finished.state(), &[0, 1]);
    assert_eq!(
        (finished.ending(), finished.unfinished_effects()),
        (Ending::Stopped, 1)
    );
}

#[tokio::test(start_paused = true)]
async fn a_final_state_waits_for_its_effects_but_not_for_a_listener() {
    let sent = Shared::new();
    let log = sent.clone();
    let run = Driver::new(Order)
        .on_output(move |output, effects| match output {
            Output::Greet => _ = effects.spawn(future::pending::<Event>()).while_in(|_| true),
            Output::Charge(_) => _ = effects.feed(Event::Charged),
            Output::Receipt => {
                let log = log.clone();
                effects.spawn(async move {
                    tokio::time::sleep(seconds(60)).await;
                    log.push("receipt");
                    None
                });
            }
            _ => {}
        })
        .spawn_tokio();
    run.handle().send(Event::Checkout).await.unwrap();
    let finished = run.join().await.unwrap();
    assert_eq!(
        (finished.ending(), finished.unfinished_effects()),
        (Ending::Final, 0)
    );
    assert_eq!(sent.take(), ["receipt"]);
}

#[tokio::test]
async fn a_panic_in_an_effect_ends_the_run_and_leaves_nobody_waiting() {
    let run = Driver::new(Echo)
        .on_output(|_, effects| _ = effects.spawn_blocking(|_| -> u32 { panic!("no disk") }))
        .spawn_tokio();
    run.handle().send(1).await.unwrap();
    assert!(run.handle().until(|_| false).await.is_err());
    assert!(matches!(run.join().await, Err(RunError::Panicked(why)) if why == "no disk"));
}

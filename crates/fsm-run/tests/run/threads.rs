//! Real threads, sockets and time. No test here depends on how long anything takes.

use std::net::UdpSocket;
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use fsm_run::{Driver, Ending, Handle, RunError};

use crate::machines::{Echo, Event, Order, Output, State};
use crate::seconds;

#[test]
fn threads_and_tasks_lose_nothing_and_keep_their_order_in_a_small_queue() {
    const EACH: u32 = 500;
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .enable_time()
        .build()
        .unwrap();
    let send_all = |handle: &Handle<Echo>| {
        let tasks = [0, 1].map(|sender| {
            let handle = handle.clone();
            runtime.spawn(async move {
                for n in 0..EACH {
                    handle.send(4 * n + sender).await.unwrap();
                }
            })
        });
        thread::scope(|scope| {
            scope.spawn(|| (0..EACH).for_each(|n| handle.send(4 * n + 2).wait().unwrap()));
            scope.spawn(|| (0..EACH).for_each(|n| assert!(handle.call(4 * n + 3).wait().is_ok())));
        });
        tasks
            .into_iter()
            .for_each(|task| runtime.block_on(task).unwrap());
    };
    let on_thread = Driver::new(Echo).capacity(3).spawn_thread().unwrap();
    send_all(on_thread.handle());
    let on_tokio = runtime.block_on(async { Driver::new(Echo).capacity(3).spawn_tokio() });
    send_all(on_tokio.handle());
    for finished in [on_thread.stop(), runtime.block_on(on_tokio.stop())] {
        let all = finished.unwrap().snapshot().into_state();
        for sender in 0..4 {
            let own = all.iter().filter(|&n| n % 4 == sender).map(|n| n / 4);
            assert!(own.eq(0..EACH));
        }
    }
}

#[test]
fn a_timeout_is_never_early_and_tells_the_blocking_effect_to_give_up() {
    let (began, (told, heard)) = (Instant::now(), mpsc::channel());
    let run = Driver::new(Order)
        .on_output(move |output, effects| {
            if output == Output::Charge(1) {
                let (told, handle) = (told.clone(), effects.handle());
                effects.spawn_blocking(move |cancellation| {
                    handle.try_send(Event::Timeout).unwrap();
                    told.send(cancellation.wait(seconds(600))).unwrap();
                    Event::Charged
                });
            } else if let Output::Charge(_) = output {
                effects.set_timer(Duration::from_millis(20), Event::Timeout);
            }
        })
        .spawn_thread()
        .unwrap();
    run.handle().send(Event::Checkout).wait().unwrap();
    assert_eq!(*run.join().unwrap().state(), State::GaveUp);
    assert!(began.elapsed() >= Duration::from_millis(40));
    assert_eq!(heard.recv(), Ok(true));
}

#[test]
fn a_run_that_feeds_itself_still_fires_timers_takes_events_and_stops() {
    let run = Driver::new(Echo)
        .grace(Duration::from_millis(5))
        .on_output(|number, effects| match number {
            0 => _ = effects.feed(0),
            1 => _ = effects.set_timer(Duration::from_millis(1), 2),
            _ => {}
        })
        .spawn_thread()
        .unwrap();
    run.handle().call(0).wait().unwrap();
    run.handle().call(1).wait().unwrap();
    run.handle().until(|all| all.contains(&2)).wait().unwrap();
    assert_eq!(run.stop().unwrap().ending(), Ending::Stopped);
}

#[test]
fn a_panic_in_the_handler_is_reported_and_the_caller_is_not_acknowledged() {
    let run = Driver::new(Echo)
        .on_output(|n, _| panic!("bad {n}"))
        .spawn_thread()
        .unwrap();
    assert!(run.handle().call(7).wait().is_err());
    assert!(matches!(run.join(), Err(RunError::Panicked(why)) if why == "bad 7"));
}

#[test]
fn two_drivers_count_down_over_udp() {
    let sockets = [(); 2].map(|()| UdpSocket::bind("127.0.0.1:0").unwrap());
    sockets[0]
        .connect(sockets[1].local_addr().unwrap())
        .unwrap();
    sockets[1]
        .connect(sockets[0].local_addr().unwrap())
        .unwrap();
    let [first, second] = sockets.map(|socket| {
        let reader = socket.try_clone().unwrap();
        reader.set_read_timeout(Some(seconds(60))).unwrap();
        let driver = Driver::new(Echo).on_output(move |n, _| {
            if n > 0 {
                socket.send(&(n - 1).to_le_bytes()).unwrap();
            }
        });
        let handle = driver.handle();
        thread::spawn(move || {
            let mut bytes = [0; 4];
            for _ in 0..3 {
                reader.recv(&mut bytes).unwrap();
                handle.send(u32::from_le_bytes(bytes)).wait().unwrap();
            }
        });
        driver.spawn_thread().unwrap()
    });
    first.handle().send(6).wait().unwrap();
    assert_eq!(first.join().unwrap().state(), &[6, 4, 2, 0]);
    assert_eq!(second.join().unwrap().state(), &[5, 3, 1]);
}

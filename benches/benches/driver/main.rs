//! The driver's cost for each event, beside a loop written by hand over tokio's bounded channel.
//!
//! Both run the same automaton on one thread, each machine in a task of its own.

use std::time::{Duration, Instant};

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use fsm_core::{Automaton, automaton};
use fsm_run::{Driver, Handle};
use tokio::runtime::{Builder, Runtime};
use tokio::sync::{mpsc, oneshot};

const EVENTS: usize = 200_000;
const CAPACITY: usize = 1024;

automaton! {
    struct Lamp;
    #[derive(Clone)]
    states State { Off, On }
    events Event { Toggle }
    outputs Output { Light(bool) }
    table {
        Off + Toggle / Light(true)  => On;
        On  + Toggle / Light(false) => Off;
    }
}

fn act(Output::Light(on): Output) {
    std::hint::black_box(on);
}

/// An event, and where to acknowledge it.
type Bare = mpsc::Sender<(Event, Option<oneshot::Sender<u64>>)>;

fn bare() -> Bare {
    let (sender, mut receiver): (Bare, _) = mpsc::channel(CAPACITY);
    tokio::spawn(async move {
        let (mut state, mut steps) = (Lamp.initial(&mut act), 0);
        while let Some((event, answer)) = receiver.recv().await {
            steps += u64::from(Lamp.step(&mut state, &event, &mut act).is_ok());
            if let Some(answer) = answer {
                let _ = answer.send(steps);
            }
        }
    });
    sender
}

fn driven() -> Handle<Lamp> {
    let driver = Driver::new(Lamp)
        .capacity(CAPACITY)
        .on_output(|output, _| act(output));
    driver.spawn_tokio().handle().clone()
}

trait Machine: Send + Sync + 'static {
    fn post(&self) -> impl Future<Output = ()> + Send;
    fn ask(&self) -> impl Future<Output = u64> + Send;
}

impl Machine for Bare {
    async fn post(&self) {
        self.send((Event::Toggle, None)).await.unwrap();
    }

    async fn ask(&self) -> u64 {
        let (answer, answered) = oneshot::channel();
        self.send((Event::Toggle, Some(answer))).await.unwrap();
        answered.await.unwrap()
    }
}

impl Machine for Handle<Lamp> {
    async fn post(&self) {
        self.send(Event::Toggle).await.unwrap();
    }

    async fn ask(&self) -> u64 {
        self.call(Event::Toggle).await.unwrap()
    }
}

/// Gives the machines `EVENTS` events in rotation, and then the last machine's count of steps.
type Turn<'r> = Box<dyn FnMut() -> u64 + 'r>;

fn resident_bytes() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let line = status
        .lines()
        .find_map(|line| line.strip_prefix("VmRSS:"))?;
    Some(line.trim().strip_suffix(" kB")?.parse::<f64>().ok()? * 1024.0)
}

fn turn<'r, M: Machine>(
    runtime: &'r Runtime,
    make: fn() -> M,
    count: usize,
    acknowledged: bool,
) -> Turn<'r> {
    let machines: &'static [M] =
        runtime.block_on(async { Vec::from_iter((0..count).map(|_| make())).leak() });
    let feed = move || async move {
        for _ in 0..EVENTS / count {
            for machine in machines {
                if acknowledged {
                    _ = machine.ask().await
                } else {
                    machine.post().await
                }
            }
            // Each of many machines wakes for one event, as it would in a server.
            if count > 1 {
                machines[count - 1].ask().await;
            }
        }
        machines[count - 1].ask().await
    };
    Box::new(move || runtime.block_on(runtime.spawn(feed())).unwrap())
}

fn driver(criterion: &mut Criterion) {
    let runtime = Builder::new_current_thread().enable_time().build().unwrap();
    for (name, count, acknowledged) in [
        ("send-1", 1, false),
        ("call-1", 1, true),
        ("send-100000", 100_000, false),
        ("call-100000", 100_000, true),
    ] {
        let mut contenders = ["tokio", "fsm-run"].map(|who| {
            let before = resident_bytes();
            let mut turn = match who {
                "tokio" => turn(&runtime, bare, count, acknowledged),
                _ => turn(&runtime, driven, count, acknowledged),
            };
            let steps = turn();
            if let (Some(before), Some(after), true) = (before, resident_bytes(), count > 1) {
                println!(
                    "{name}/{who}: {:.0} bytes a machine",
                    (after - before) / count as f64
                );
            }
            (who, turn, steps, Vec::new())
        });
        assert_eq!(contenders[0].2, contenders[1].2, "both take every event");

        let mut group = criterion.benchmark_group(name);
        group.throughput(Throughput::Elements(EVENTS as u64));
        for (who, turn, ..) in &mut contenders {
            group.bench_function(*who, |bencher| bencher.iter(&mut *turn));
        }
        group.finish();

        // A shared machine drifts, so the ratio comes from turns taken in rotation.
        for _ in 0..15 {
            for (_, turn, _, times) in &mut contenders {
                let start = Instant::now();
                turn();
                times.push(start.elapsed());
            }
        }
        let [theirs, ours] = contenders.map(|(.., mut times)| {
            times.select_nth_unstable(7).1.as_secs_f64() * 1e9 / EVENTS as f64
        });
        println!(
            "{name}: {ours:.0} ns an event, tokio {theirs:.0} ns: {:.2} times",
            ours / theirs
        );
    }
}

criterion_group! {
    name = suite;
    config = Criterion::default().warm_up_time(Duration::from_millis(100)).measurement_time(Duration::from_secs(1)).sample_size(10);
    targets = driver
}
criterion_main!(suite);

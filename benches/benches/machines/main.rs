//! One flat and one nested machine, each written with `automaton!`, by hand, and with three peers,
//! and one with parallel regions, which those peers lack.

mod flat;
mod nested;
mod regions;

use std::hint::black_box;
use std::time::{Duration, Instant};

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

const EVENTS: usize = 1 << 16;
/// Events in one timed turn of a contender.
const TURN: usize = 4 * EVENTS;

/// Folds the outputs of a run, in order. Equal tallies show that the machines are the same.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally(u64);

impl Tally {
    #[inline]
    fn add(&mut self, output: u8) {
        self.0 = self.0.rotate_left(3).wrapping_add(u64::from(output) + 1);
    }
}

/// Runs a machine over the events that it was made with, once for each placing of its code.
type Contender = (&'static str, Box<dyn Fn() -> Tally>);

/// Each contender gets its own event type ready made, so that no conversion is timed.
fn contender<E: 'static>(
    name: &'static str,
    picks: &[usize],
    event: fn(usize) -> E,
    run: impl Fn(&[E]) -> Tally + Copy + 'static,
) -> Contender {
    let events: Vec<E> = picks.iter().map(|&pick| event(pick)).collect();
    let everywhere = move || {
        black_box(placed::<0, E>(run, black_box(&events)));
        black_box(placed::<16, E>(run, black_box(&events)));
        black_box(placed::<32, E>(run, black_box(&events)));
        placed::<48, E>(run, black_box(&events))
    };
    (name, Box::new(everywhere))
}

/// A copy of `run` that starts `OFFSET` bytes into a cache line. The very same instructions can take
/// 1.6 times as long at one offset as at another, so a single copy would measure the linker's luck.
#[inline(never)]
fn placed<const OFFSET: usize, E>(run: impl Fn(&[E]) -> Tally, events: &[E]) -> Tally {
    // SAFETY: these are all no-ops.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        std::arch::asm!(".p2align 6", ".fill {}, 1, 0x90", const OFFSET, options(nomem, nostack));
    }
    run(events)
}

/// Criterion times one contender after another, and a shared machine drifts by more than the gaps
/// between them. So the ratios come from turns taken in rotation, each contender's median.
fn print_ratios(group: &str, contenders: &[Contender]) {
    let mut times: Vec<Vec<Duration>> = vec![Vec::new(); contenders.len()];
    for _ in 0..201 {
        for ((_, run), times) in contenders.iter().zip(&mut times) {
            let start = Instant::now();
            black_box(run());
            times.push(start.elapsed());
        }
    }
    let medians: Vec<f64> = times
        .iter_mut()
        .map(|times| times.select_nth_unstable(100).1.as_secs_f64())
        .collect();
    for ((name, _), median) in contenders.iter().zip(&medians) {
        println!(
            "{group}/{name}: {:.2} ns an event, {:.2} times fsm-core's",
            median * 1e9 / TURN as f64,
            median / medians[0]
        );
    }
}

fn machines(criterion: &mut Criterion) {
    let mut random = Pcg64::seed_from_u64(1);
    let picks: Vec<usize> = (0..EVENTS).map(|_| random.random_range(0..4)).collect();
    // Random events measure mispredicted branches. A short cycle leaves only the dispatch itself.
    let cycle: Vec<usize> = picks[..61].iter().copied().cycle().take(EVENTS).collect();
    for (order, picks) in [("random", &picks), ("cycle", &cycle)] {
        for (machine, contenders) in [
            ("flat", flat::contenders(picks)),
            ("nested", nested::contenders(picks)),
            ("regions", regions::contenders(picks)),
        ] {
            let name = format!("{machine}-{order}");
            let mut group = criterion.benchmark_group(&name);
            group.throughput(Throughput::Elements(TURN as u64));
            for (name, run) in &contenders {
                assert_eq!(run(), contenders[0].1(), "{name} is another machine");
                group.bench_function(*name, |bencher| bencher.iter(run));
            }
            group.finish();
            print_ratios(&name, &contenders);
        }
    }
}

criterion_group! {
    name = suite;
    config = Criterion::default().warm_up_time(Duration::from_millis(200)).measurement_time(Duration::from_secs(1)).sample_size(30);
    targets = machines
}
criterion_main!(suite);

/// The methods of an smlang context: each adds its outputs to the tally.
macro_rules! smlang_actions {
    ($($name:ident: $($output:ident)+),*) => {
        $(fn $name(&mut self) -> Result<(), ()> {
            $(self.add(Output::$output as u8);)+
            Ok(())
        })*
    };
}
use smlang_actions;

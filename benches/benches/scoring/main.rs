//! The scoring core: all 5040 × 5040 partitions of the classic board, with their entropies.
//!
//! Each contender starts from the board, builds what it needs, and sums the bits of every guess.

use std::hint::black_box;
use std::time::{Duration, Instant};

use bulls_cows::{Backend, Board, Candidates, Solver};
use criterion::{Criterion, Throughput, criterion_group, criterion_main};

fn digits(board: &Board) -> impl Iterator<Item = [u8; 4]> {
    board.codes().map(|code| {
        let mut symbols = code.symbols();
        std::array::from_fn(|_| symbols.next().expect("four symbols"))
    })
}

fn bits(sizes: impl Iterator<Item = u32>, total: usize) -> f64 {
    let shares = sizes
        .filter(|&size| size > 0)
        .map(|size| f64::from(size) / total as f64);
    shares.map(|share| -share * share.log2()).sum()
}

/// Compares every digit with every digit.
fn plain_loops(board: &Board) -> f64 {
    let codes: Vec<[u8; 4]> = digits(board).collect();
    let entropy = |guess: &[u8; 4]| {
        let mut sizes = [0u32; 25];
        for secret in &codes {
            let (mut bulls, mut cows) = (0, 0);
            for (i, a) in secret.iter().enumerate() {
                for (j, b) in guess.iter().enumerate() {
                    bulls += usize::from(a == b && i == j);
                    cows += usize::from(a == b && i != j);
                }
            }
            sizes[5 * bulls + cows] += 1;
        }
        bits(sizes.into_iter(), codes.len())
    };
    codes.iter().map(entropy).sum()
}

/// Codes as bit masks, two popcounts a pair, and a histogram.
///
/// It runs with the processor's `popcnt` instruction, which a default build may not assume.
fn packed_popcount(board: &Board) -> f64 {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("popcnt") {
        #[target_feature(enable = "popcnt")]
        fn with_popcnt(board: &Board) -> f64 {
            packed(board)
        }
        // SAFETY: the processor has the instruction.
        return unsafe { with_popcnt(board) };
    }
    packed(board)
}

#[inline(always)]
fn packed(board: &Board) -> f64 {
    let pack = |code: [u8; 4]| {
        let places = (0..4).map(|place| 1u64 << (10 * place + code[usize::from(place)]));
        (places.sum(), code.iter().map(|digit| 1u64 << digit).sum())
    };
    let codes: Vec<(u64, u64)> = digits(board).map(pack).collect();
    let mut sum = 0.0;
    for guess in &codes {
        // Neighbours often give the same reply. Four histograms keep them from waiting on each other.
        let mut sizes = [[0u32; 64]; 4];
        for four in codes.as_chunks::<4>().0 {
            for (sizes, secret) in sizes.iter_mut().zip(four) {
                let (bulls, shared) = (
                    (secret.0 & guess.0).count_ones(),
                    (secret.1 & guess.1).count_ones(),
                );
                sizes[(8 * bulls + shared) as usize % 64] += 1;
            }
        }
        sum += bits(
            (0..40).map(|reply| sizes.iter().map(|sizes| sizes[reply]).sum()),
            codes.len(),
        );
    }
    sum
}

fn bit_sliced(board: &Board, backend: Backend) -> f64 {
    let mut sum = 0.0;
    let solver = Solver::new().backend(backend);
    solver.for_each_partition(&Candidates::all(board), |_, partition| {
        sum += partition.bits()
    });
    sum
}

fn scoring(criterion: &mut Criterion) {
    let board = Board::bulls();
    let expected = plain_loops(&board);
    let mut group = criterion.benchmark_group("scoring");
    group
        .throughput(Throughput::Elements(board.code_count().pow(2) as u64))
        .sample_size(20);
    let mut contend = |name: &str, run: &dyn Fn(&Board) -> f64| {
        assert!((run(&board) - expected).abs() < 1e-6, "{name} is wrong");
        // A busy neighbour on the same core slows vector code most, so the fastest run is given too.
        let mut fastest = Duration::MAX;
        group.bench_function(name, |bencher| {
            bencher.iter(|| {
                let start = Instant::now();
                black_box(run(black_box(&board)));
                fastest = fastest.min(start.elapsed());
            })
        });
        if fastest < Duration::MAX {
            println!("scoring/{name}: the fastest run took {fastest:.2?}");
        }
    };
    contend("plain-loops", &plain_loops);
    contend("packed-popcount", &packed_popcount);
    for backend in Backend::available() {
        contend(backend.name(), &|board| bit_sliced(board, backend));
    }
}

criterion_group!(benches, scoring);
criterion_main!(benches);

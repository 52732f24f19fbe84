//! The inner loop: the bulls of a vector of guesses against eight candidates at a time.
//!
//! Take a chunk of three candidates, `012`, `021` and `102`, as bits 0, 1 and 2. Its tables say who
//! has each symbol at each place:
//!
//! ```text
//!             symbol 0    1    2
//!     place 0      011  100  000
//!     place 1      100  001  010
//!     place 2      000  010  101
//! ```
//!
//! One byte shuffle looks up a place for a whole vector of guesses. The lane of the guess `012`
//! gets 011, 001 and 101. Bitwise adders sum the three to ones = 111 and twos = 001: three bulls
//! for the first candidate, and one for each of the others.
//!
//! The sums are not decoded. For each k from 2, a popcount finds the candidates whose sum has all
//! the bits of k: here 1 for k = 2 and 1 for k = 3. After the last chunk, subtracting the supersets
//! leaves the candidates with exactly k bulls: 0 and 1.
//!
//! Two parts need no popcount. The bulls of all candidates together are a sum over the places, which
//! comes from the *tallies*: the tables with each byte's bits counted, summed over the chunks once
//! for all guesses. Here that is 2 + 1 + 2 bulls, of which the one candidate with three leaves two
//! for the part with one bull. The part with none is what remains of the class.
//!
//! A class that shares t symbols has at most t bulls, so it takes t − 1 popcounts and only as much
//! of the adder as t needs. For t = 2 it needs no adder: the candidates with two bulls are as many as
//! all bulls, less the candidates with any, and those are the OR of the places.

use fearless_simd::prelude::*;
use fearless_simd::u8x16;

use super::slices::Table;
use super::{BATCH, ones};
use crate::rules::MAX_LENGTH;

/// A byte for each guess of a batch.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Row(pub [u8; BATCH]);

/// Some blocks of one class, and the guesses to score against them.
pub(super) struct Task<'a> {
    /// By chunk, then by place.
    pub tables: &'a [Table],
    /// By block, then by place.
    pub tallies: &'a [Table],
    pub blocks: &'a [u32],
    pub chunks_per_block: usize,
    /// By place, each guess's index into the table.
    pub guesses: &'a [Row; MAX_LENGTH],
    /// The vectors of the batch to score, a bit each.
    pub vectors: u64,
    /// The number of candidates in the blocks, modulo 256.
    pub size: u8,
}

/// Counts the candidates with 0, 1, … bulls into the rows of `counts`, modulo 256. There is a row
/// for each number up to the symbols that the class shares.
#[inline(never)]
pub(super) fn count<S: Simd>(simd: S, places: usize, task: &Task<'_>, counts: &mut [Row]) {
    let shared = counts.len() - 1;
    macro_rules! specialise {
        ($($places:literal: $($shared:literal)*;)*) => {
            match (places, shared) {
                $($(($places, ..=$shared) => simd.vectorize(
                    #[inline(always)]
                    || count_on::<S, $places, $shared>(simd, task, counts),
                ),)*)*
                _ => unreachable!("a class shares no more symbols than there are places"),
            }
        };
    }
    // The first variant that covers `shared` is taken. Long codes get fewer, to save compile time.
    specialise! {
        4: 1 2 3 4;
        5: 1 2 3 4 5;
        6: 1 2 3 4 5 6;
        8: 3 5 8;
        10: 5 7 10;
    }
}

#[inline(always)]
fn count_on<S: Simd, const PLACES: usize, const SHARED: usize>(
    simd: S,
    task: &Task<'_>,
    counts: &mut [Row],
) {
    let zero = S::u8s::splat(simd, 0);
    let (tables, _) = task.tables.as_chunks::<PLACES>();
    let (tallies, _) = task.tallies.as_chunks::<PLACES>();
    let (none, some) = counts.split_at_mut(1);
    let mut tally = [u8x16::splat(simd, 0); PLACES];
    for &block in task.blocks {
        for (sum, own) in tally.iter_mut().zip(&tallies[block as usize]) {
            *sum += u8x16::load_array_ref(simd, own);
        }
    }
    for vector in ones(task.vectors) {
        let at = usize::from(vector) * S::u8s::LEN % BATCH;
        let lanes = at..at + S::u8s::LEN;
        let mut guesses = [zero; PLACES];
        for (place, guess) in guesses.iter_mut().enumerate() {
            *guess = S::u8s::from_slice(simd, &task.guesses[place].0[lanes.clone()]);
        }
        // `with[k - 1]` counts the candidates whose bulls have all the bits of k.
        let mut with = [zero; SHARED];
        for &block in if SHARED > 1 { task.blocks } else { &[] } {
            for tables in &tables[block as usize * task.chunks_per_block..][..task.chunks_per_block]
            {
                let mut wires = [zero; PLACES];
                for place in 0..PLACES {
                    let table = S::u8s::block_splat(u8x16::load_array_ref(simd, &tables[place]));
                    wires[place] = table.swizzle_dyn_within_blocks(guesses[place]);
                }
                if SHARED == 2 {
                    let mut any = wires[0];
                    for &wire in &wires[1..] {
                        any |= wire;
                    }
                    with[SHARED - 1] += any.count_ones();
                    continue;
                }
                let sum = [
                    add::<S>(&mut wires, PLACES),
                    add::<S>(&mut wires, PLACES / 2),
                    add::<S>(&mut wires, PLACES / 4),
                    add::<S>(&mut wires, PLACES / 8),
                ];
                let mut masks = [zero; SHARED];
                for index in 0..SHARED {
                    let k = index + 1;
                    let (lowest, rest) = (sum[k.trailing_zeros() as usize], k & (k - 1));
                    masks[index] = if rest == 0 {
                        lowest
                    } else {
                        lowest & masks[rest - 1]
                    };
                    if k > 1 {
                        with[index] += masks[index].count_ones();
                    }
                }
            }
        }
        for bit in [1, 2, 4, 8] {
            for index in 1..SHARED {
                if (index + 1) & bit == 0 && index + bit < SHARED {
                    with[index] -= with[index + bit];
                }
            }
        }
        for place in 0..PLACES {
            with[0] += S::u8s::block_splat(tally[place]).swizzle_dyn_within_blocks(guesses[place]);
        }
        if SHARED == 2 {
            with[SHARED - 1] = with[0] - with[SHARED - 1];
        }
        // Adding up the candidates with at least k bulls, for each k, counts each once for each bull.
        let mut at_least = zero;
        for index in (1..SHARED).rev() {
            at_least += with[index];
            with[0] -= at_least;
        }
        with[0] -= at_least;
        let mut rest = S::u8s::splat(simd, task.size);
        for (index, count) in with.into_iter().enumerate() {
            if let Some(row) = some.get_mut(index) {
                count.store_slice(&mut row.0[lanes.clone()]);
                rest -= count;
            }
        }
        rest.store_slice(&mut none[0].0[lanes]);
    }
}

/// Adds the first `count` wires bit by bit. Gives the low bit, and leaves the carries in the first
/// `count / 2` wires.
#[inline(always)]
fn add<S: Simd>(wires: &mut [S::u8s], count: usize) -> S::u8s {
    let mut sum = wires[0];
    for carry in 0..count / 2 {
        let next = wires[2 * carry + 1];
        wires[carry] = sum & next;
        sum ^= next;
        if 2 * carry + 2 < count {
            let third = wires[2 * carry + 2];
            wires[carry] |= sum & third;
            sum ^= third;
        }
    }
    sum
}

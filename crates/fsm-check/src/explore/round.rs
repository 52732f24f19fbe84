//! One round of the search on all threads.
//!
//! | Phase | Shared out by |
//! |---|---|
//! | expand the states, and look their successors up | stretch of the queue |
//! | among equal candidates, find the first in the queue's order | hash |
//! | list those first ones | stretch |
//! | number them and append their keys | *one thread* |
//! | put them in the index, and rebuild it if it is full | range of buckets |
//! | complete the edges and append them | stretch |

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

use super::block::{BLOCK, Block, Expansion};
use super::search::Search;
use super::state_graph::End;
use super::store::Candidates;
use crate::graph::edges::Edges;

/// What a round may hold for each thread. Larger rounds wait less at their ends, but fall out of
/// the cache.
const BYTES_A_THREAD: usize = 2 << 20;
const STRETCHES_A_THREAD: usize = 32;

/// In place of a candidate's original: it is the first of its kind.
const FIRST: u64 = u64::MAX;

/// A candidate as its shard sees it. Most keys are short, and are compared with no further read.
#[derive(Clone, Copy)]
struct Entry {
    hash: u64,
    head: [u64; 2],
    index: u32,
    is_short: bool,
}

/// The bookkeeping of one stretch.
#[derive(Default)]
#[repr(align(128))]
struct Stretch {
    /// The candidates, by shard.
    bins: Vec<Vec<Entry>>,
    /// For each candidate, the stretch and the index of the first that is the same state.
    originals: Vec<AtomicU64>,
    firsts: Vec<u32>,
    ids: Vec<u32>,
}

/// The buffers that rounds reuse.
#[derive(Default)]
pub(super) struct Rounds {
    blocks: Vec<Block>,
    expansions: Vec<Expansion>,
    stretches: Vec<Stretch>,
    /// How many states the next round may take.
    size: usize,
}

impl Rounds {
    /// Expands and merges some of the first states of `queue`.
    pub fn run(&mut self, search: &mut Search<'_>, queue: Range<usize>) -> Result<(), End> {
        let threads = rayon::current_num_threads();
        let queue = queue.start..queue.end.min(queue.start + self.size.max(BLOCK * threads));
        let count = self.expand(search, queue.clone(), threads);
        let (expansions, stretches) = (&mut self.expansions[..count], &mut self.stretches[..count]);
        let held = expansions
            .iter()
            .map(|own| 2 * own.candidates.memory() + own.edges.memory());
        let bytes_a_state = 8 + held.sum::<usize>() / queue.len();
        self.size = (threads * BYTES_A_THREAD / bytes_a_state).min(threads << 13);

        let candidates = Vec::from_iter(expansions.iter().map(|own| &own.candidates));
        let shards = (0..stretches[0].bins.len()).into_par_iter().with_max_len(1);
        shards.for_each(|shard| find_originals(&candidates, stretches, shard));
        stretches.par_iter_mut().for_each(Stretch::list_firsts);

        let (mut merged, mut end) = (Vec::new(), Ok(()));
        for (expansion, stretch) in expansions.iter_mut().zip(&mut *stretches) {
            let before = search.graph.expanded;
            end = search.merge::<true>(expansion, stretch.firsts.iter().copied(), &mut stretch.ids);
            merged.push(search.graph.expanded - before);
            if end.is_err() {
                break;
            }
        }
        search.graph.store.index();
        if search.plan.edges {
            let complete = |(index, expansion)| complete_edges(expansion, stretches, index);
            expansions[..merged.len()]
                .par_iter_mut()
                .enumerate()
                .for_each(complete);
            let parts: Vec<(&Edges, _)> = expansions
                .iter()
                .map(|own| &own.edges)
                .zip(merged)
                .collect();
            search.graph.edges.extend_in_parallel(&parts);
        }
        end
    }

    /// Gives how many stretches there are, up to and with the first that halted.
    fn expand(&mut self, search: &Search<'_>, queue: Range<usize>, threads: usize) -> usize {
        let length = queue
            .len()
            .div_ceil(threads * STRETCHES_A_THREAD)
            .next_multiple_of(BLOCK / 2);
        let count = queue.len().div_ceil(length);
        self.blocks.resize_with(threads, Block::default);
        self.expansions
            .resize_with(count.max(self.expansions.len()), Expansion::default);
        self.stretches
            .resize_with(self.expansions.len(), Stretch::default);

        // Stretches are handed out in order, as a `Block` requires. A halt ends the handing out.
        let outputs = self.expansions.iter_mut().zip(&mut self.stretches);
        let work = Mutex::new(Some(queue.clone().step_by(length).zip(outputs)));
        let work = || work.lock().unwrap_or_else(PoisonError::into_inner);
        let (store, plan, expand) = (&search.graph.store, search.plan, search.expand);
        self.blocks
            .par_iter_mut()
            .with_max_len(1)
            .for_each(|block| {
                let next = || work().as_mut()?.next();
                while let Some((first, (expansion, stretch))) = next() {
                    block.run(
                        store,
                        plan,
                        expand,
                        first..queue.end.min(first + length),
                        expansion,
                    );
                    stretch.sort(expansion, 2 * threads);
                    if expansion.halt.is_some() {
                        *work() = None;
                    }
                }
            });
        let halted = self.expansions[..count]
            .iter()
            .position(|own| own.halt.is_some());
        halted.map_or(count, |index| index + 1)
    }
}

impl Stretch {
    fn sort(&mut self, expansion: &Expansion, shards: usize) {
        let candidates = &expansion.candidates;
        self.bins.resize_with(shards, Vec::new);
        self.bins.iter_mut().for_each(Vec::clear);
        for (index, candidate) in candidates.list.iter().enumerate() {
            let (key, cuts) = candidates.get(index);
            self.bins[((u64::from(candidate.hash as u32) * shards as u64) >> 32) as usize].push(
                Entry {
                    hash: candidate.hash,
                    head: [key[0], key[1]],
                    index: index as u32,
                    is_short: key.len() == 2 && cuts.is_none(),
                },
            );
        }
        self.originals.clear();
        self.originals
            .resize_with(candidates.list.len(), || AtomicU64::new(FIRST));
    }

    fn list_firsts(&mut self) {
        self.firsts.resize(self.originals.len(), 0);
        let mut kept = 0;
        for (index, original) in (0..).zip(&mut self.originals) {
            self.firsts[kept] = index;
            kept += usize::from(*original.get_mut() == FIRST);
        }
        self.firsts.truncate(kept);
    }
}

/// Meets the candidates of one shard in the queue's order, with a hash table of its own.
fn find_originals(candidates: &[&Candidates], stretches: &[Stretch], shard: usize) {
    let total: usize = stretches.iter().map(|own| own.bins[shard].len()).sum();
    let mut slots = vec![u32::MAX; (3 * total).next_power_of_two()];
    let (mask, mut firsts) = (
        slots.len() - 1,
        Vec::<(usize, &Entry)>::with_capacity(total),
    );
    for (stretch, own) in stretches.iter().enumerate() {
        for entry in &own.bins[shard] {
            let whole =
                |stretch: usize, entry: &Entry| candidates[stretch].get(entry.index as usize);
            let mut slot = (entry.hash >> 32) as usize & mask;
            loop {
                let Some(&(earlier, first)) = firsts.get(slots[slot] as usize) else {
                    slots[slot] = firsts.len() as u32;
                    firsts.push((stretch, entry));
                    break;
                };
                if (first.hash, first.head) == (entry.hash, entry.head)
                    && (first.is_short && entry.is_short
                        || whole(earlier, first) == whole(stretch, entry))
                {
                    let original = (earlier as u64) << 32 | u64::from(first.index);
                    own.originals[entry.index as usize].store(original, Relaxed);
                    break;
                }
                slot = (slot + 1) & mask;
            }
        }
    }
}

fn complete_edges(expansion: &mut Expansion, stretches: &[Stretch], index: usize) {
    for &(edge, candidate) in &expansion.loose_ends {
        let id = match stretches[index].originals[candidate as usize].load(Relaxed) {
            FIRST => stretches[index].ids[candidate as usize],
            original => stretches[(original >> 32) as usize].ids[original as u32 as usize],
        };
        expansion.edges.set_target(edge, id);
    }
}

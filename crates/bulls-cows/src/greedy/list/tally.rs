//! From a row of replies to the parts that it makes, and to their merit.

use fearless_simd::prelude::*;
use fearless_simd::u8x32;

use super::ListSolver;
use super::screen::count_equal;
use crate::greedy::Strategy;
use crate::kernel::rows::{BLOCK, Lane, Rows};
use crate::rules::{List, Part, Partition, Replies, Reply};

/// With more ids than this, those of a row are numbered afresh, so that the counters stay few.
const MOST_COUNTERS: usize = (1 << 16) + 1;

/// The secrets that give one reply: its id, their number and their weight.
pub(super) type Group = (u32, u32, u64);

#[derive(Default)]
pub(super) struct Tally {
    /// By id. Both are all 0 between calls.
    sizes: Vec<u32>,
    weights: Vec<u64>,
    /// For long words: a hash table of positions among the `groups`, by their ids.
    slots: Vec<u32>,
    groups: Vec<Group>,
    /// By counts: the ids above 0 that can occur, and the row of the latest guess.
    possible: Vec<u8>,
    blocks: Vec<[u8; BLOCK]>,
}

impl Tally {
    /// The parts of `row`, in no promised order. `weights` are the secrets', or none for all 1.
    #[inline(never)]
    pub fn groups<T: Lane>(&mut self, list: &List, row: &[T], weights: &[u64]) -> &[Group] {
        let ids = list.id_count();
        if ids > MOST_COUNTERS {
            return self.groups_by_hash(row, weights);
        }
        self.sizes.resize(ids, 0);
        self.weights.resize(ids, 0);
        let (sizes, sums) = (&mut self.sizes[..], &mut self.weights[..]);
        for &id in row {
            sizes[id.into() as usize] += 1;
        }
        for (&id, weight) in row.iter().zip(weights) {
            sums[id.into() as usize] += weight;
        }
        // Each group is written, and kept only if it has a size: a branch would be mispredicted.
        let room = row.len().min(ids) + 1;
        if self.groups.len() < room {
            self.groups.resize(room, (0, 0, 0));
        }
        let (groups, mut count) = (&mut self.groups[..], 0);
        let mut take = |id: u32| {
            let size = std::mem::take(&mut sizes[id as usize]);
            let weight = match weights {
                [] => size.into(),
                _ => std::mem::take(&mut sums[id as usize]),
            };
            groups[count] = (id, size, weight);
            count += usize::from(size > 0);
        };
        if row.len() < ids {
            row.iter().for_each(|&id| take(id.into()));
        } else {
            (0..ids as u32).for_each(take);
        }
        &self.groups[..count]
    }

    /// Whether there are so few replies for so many secrets that it pays to look for each in turn.
    #[inline]
    pub fn compares(list: &List, secrets: usize) -> bool {
        list.replies() == Replies::Counts && secrets >= 2 * Reply::count(list.length())
    }

    /// The groups that [`compare`](Self::compare) has found.
    pub fn first_groups(&self, count: usize) -> &[Group] {
        &self.groups[..count]
    }

    /// Finds the groups of `guess`, for replies by counts and no weights, and gives their number.
    #[inline(always)]
    pub fn compare<S: Simd>(&mut self, simd: S, list: &List, rows: &Rows<u8>, guess: u32) -> usize {
        const IDS_A_PASS: usize = 4;
        let secrets = rows.secrets().len();
        self.blocks.resize(secrets.div_ceil(BLOCK), [0; BLOCK]);
        rows.write_row(guess, &mut self.blocks);
        // The last block is padded with the id 0, so that id gets the secrets that are left over.
        if self.possible.is_empty() {
            let replies = Reply::up_to(list.length()).skip(1);
            self.possible.extend(replies.map(|r| list.id(r) as u8));
            let padded = self.possible.len().next_multiple_of(IDS_A_PASS);
            self.possible.resize(padded, u8::MAX);
        }
        if self.groups.len() <= self.possible.len() + 1 {
            self.groups.resize(self.possible.len() + 2, (0, 0, 0));
        }
        let (mut count, mut zeros) = (0, secrets as u32);
        for ids in self.possible.as_chunks::<IDS_A_PASS>().0 {
            let mut sizes = [0; IDS_A_PASS];
            // A byte counts to 255.
            for blocks in self.blocks.chunks(255) {
                let mut counts = [u8x32::splat(simd, 0); IDS_A_PASS];
                for block in blocks {
                    let replies = u8x32::load_array_ref(simd, block);
                    for at in 0..IDS_A_PASS {
                        counts[at] = count_equal(counts[at], replies, u8x32::splat(simd, ids[at]));
                    }
                }
                for at in 0..IDS_A_PASS {
                    sizes[at] += u32::from(counts[at].pairwise_widening_add().reduce_sum());
                }
            }
            for (&id, size) in ids.iter().zip(sizes) {
                self.groups[count] = (id.into(), size, size.into());
                count += usize::from(size > 0);
                zeros -= size;
            }
        }
        self.groups[count] = (0, zeros, zeros.into());
        count + usize::from(zeros > 0)
    }

    /// Linear probing, in a table that is at most an eighth full: few probes are mispredicted.
    fn groups_by_hash<T: Lane>(&mut self, row: &[T], weights: &[u64]) -> &[Group] {
        const FREE: u32 = u32::MAX;
        let size = (8 * row.len()).next_power_of_two();
        self.slots.clear();
        self.slots.resize(size, FREE);
        self.groups.clear();
        for (at, &id) in row.iter().enumerate() {
            let (id, weight): (u32, _) = (id.into(), *weights.get(at).unwrap_or(&1));
            let mut slot = (id.wrapping_mul(0x9e37_79b1) >> (32 - size.ilog2())) as usize;
            loop {
                match self.groups.get_mut(self.slots[slot] as usize) {
                    Some(group) if group.0 == id => *group = (id, group.1 + 1, group.2 + weight),
                    Some(_) => {
                        slot = (slot + 1) & (size - 1);
                        continue;
                    }
                    None => {
                        self.slots[slot] = self.groups.len() as u32;
                        self.groups.push((id, 1, weight));
                    }
                }
                break;
            }
        }
        &self.groups
    }
}

impl ListSolver<'_> {
    pub(super) fn partition(&self, groups: &[Group]) -> Partition {
        let part = |&(id, size, weight): &Group| Part {
            reply: self.list.reply(id),
            size,
            weight,
        };
        Partition::of_parts(self.list, groups.iter().map(part).collect())
    }

    /// What the strategy maximises, without making a [`Partition`] unless a user's measure needs it.
    #[inline(never)]
    pub(super) fn merit(&self, groups: &[Group]) -> f64 {
        if self.options.measure.is_some() {
            return self.options.merit(&self.partition(groups));
        }
        match self.options.strategy {
            Strategy::Entropy | Strategy::Structural | Strategy::First => {
                let (total, sum) = groups.iter().fold((0, 0.0), |(total, sum), group| {
                    (total + group.2, sum + self.weighted_log(group.2))
                });
                (self.weighted_log(total) - sum) / total as f64
            }
            Strategy::Minimax => -f64::from(groups.iter().fold(0, |most, g| g.1.max(most))),
            Strategy::Expected => {
                let product = |group: &Group| u128::from(group.1) * u128::from(group.2);
                -(groups.iter().map(product).sum::<u128>() as f64)
            }
            Strategy::Parts => groups.len() as f64,
        }
    }
}

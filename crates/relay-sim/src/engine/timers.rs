//! The queue of what is due. Each slot has at most one timer, so the queue cannot grow with time.
//!
//! Most relays share a few delays, and timers of one delay are set in the order in which they fire.
//! Each common delay has a *lane*, a queue whose cost does not depend on its length. All other
//! timers go into a binary heap.

use crate::compile::LANES;

const NEVER: u64 = u64::MAX;
const IN_HEAP: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
struct Node {
    due: u64,
    /// The node before it in its lane, or `IN_HEAP`.
    before: u32,
    /// The node after it in its lane, or its place in the heap.
    after: u32,
}

#[derive(Clone, Debug)]
pub(super) struct Timers {
    /// Each lane is a ring through one of the first nodes, which is never due. The slots follow.
    nodes: Vec<Node>,
    /// When the first of each lane is due.
    heads: [u64; LANES],
    /// Each a time and a node.
    heap: Vec<(u64, u32)>,
}

impl Timers {
    pub fn new(slots: usize) -> Self {
        let alone = |node| Node {
            due: NEVER,
            before: node,
            after: node,
        };
        Self {
            nodes: (0..(LANES + slots) as u32).map(alone).collect(),
            heads: [NEVER; LANES],
            heap: Vec::new(),
        }
    }

    #[inline]
    pub fn next_due(&self) -> Option<u64> {
        let in_heap = self.heap.first().map_or(NEVER, |&(due, _)| due);
        Some(self.heads.into_iter().fold(in_heap, u64::min)).filter(|&due| due != NEVER)
    }

    /// Each time and slot, in no order.
    pub fn all(&self) -> impl Iterator<Item = (u64, u32)> {
        let in_lanes = (0..LANES as u32).flat_map(move |lane| {
            let ring = std::iter::successors(Some(lane), move |&node| {
                Some(self.nodes[node as usize].after)
            });
            ring.skip(1).take_while(move |&node| node != lane)
        });
        let nodes = in_lanes.chain(self.heap.iter().map(|&(_, node)| node));
        nodes.map(|node| (self.nodes[node as usize].due, node - LANES as u32))
    }

    #[inline]
    pub fn due(&self, slot: u32) -> Option<u64> {
        Some(self.nodes[LANES + slot as usize].due).filter(|&due| due != NEVER)
    }

    #[inline]
    pub fn set(&mut self, slot: u32, due: u64, lane: Option<u8>) {
        if self.due(slot) == Some(due) {
            return;
        }
        self.cancel(slot);
        let node = LANES as u32 + slot;
        let fits = |&lane: &usize| {
            self.heads[lane] == NEVER || self.nodes[self.nodes[lane].before as usize].due <= due
        };
        if let Some(lane) = lane.map(usize::from).filter(fits) {
            let before = std::mem::replace(&mut self.nodes[lane].before, node);
            self.nodes[before as usize].after = node;
            self.nodes[node as usize] = Node {
                due,
                before,
                after: lane as u32,
            };
            self.heads[lane] = self.heads[lane].min(due);
        } else {
            self.nodes[node as usize] = Node {
                due,
                before: IN_HEAP,
                after: 0,
            };
            self.heap.push((due, node));
            self.sift(self.heap.len() - 1, (due, node));
        }
    }

    #[inline]
    pub fn cancel(&mut self, slot: u32) {
        if self.due(slot).is_some() {
            self.remove(LANES as u32 + slot);
        }
    }

    /// Takes out a slot that is due at `now`.
    #[inline]
    pub fn pop_due(&mut self, now: u64) -> Option<u32> {
        let node = match self.heads.iter().position(|&due| due == now) {
            Some(lane) => self.nodes[lane].after,
            None => self.heap.first().filter(|&&(due, _)| due == now)?.1,
        };
        self.remove(node);
        Some(node - LANES as u32)
    }

    #[inline]
    fn remove(&mut self, node: u32) {
        let Node { before, after, .. } = self.nodes[node as usize];
        self.nodes[node as usize].due = NEVER;
        if before != IN_HEAP {
            self.nodes[before as usize].after = after;
            self.nodes[after as usize].before = before;
            if let Some(head) = self.heads.get_mut(before as usize) {
                *head = self.nodes[after as usize].due;
            }
        } else if let Some(last) = self.heap.pop().filter(|last| last.1 != node) {
            self.sift(after as usize, last);
        }
    }

    /// Puts `timer` into the heap at `place`, or as far below or above as the order needs.
    fn sift(&mut self, mut place: usize, timer: (u64, u32)) {
        while let Some(left) = self.heap.get(2 * place + 1) {
            let right_is_sooner = self
                .heap
                .get(2 * place + 2)
                .is_some_and(|right| right.0 < left.0);
            let child = 2 * place + 1 + usize::from(right_is_sooner);
            if self.heap[child].0 >= timer.0 {
                break;
            }
            self.put(place, self.heap[child]);
            place = child;
        }
        while place > 0 && self.heap[(place - 1) / 2].0 > timer.0 {
            self.put(place, self.heap[(place - 1) / 2]);
            place = (place - 1) / 2;
        }
        self.put(place, timer);
    }

    fn put(&mut self, place: usize, timer: (u64, u32)) {
        self.heap[place] = timer;
        self.nodes[timer.1 as usize].after = place as u32;
    }
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};

    use super::Timers;

    #[test]
    fn lanes_and_heap_together_act_as_a_plain_list() {
        let mut random = rand_pcg::Pcg32::seed_from_u64(1);
        let (mut timers, mut plain, mut now) = (Timers::new(64), [None; 64], 0);
        let mut deepest = 0;
        for _ in 0..20_000 {
            let slot = random.next_u32() % 64;
            match random.next_u32() % 8 {
                0 => {
                    timers.cancel(slot);
                    plain[slot as usize] = None;
                }
                1 => {
                    now = timers.next_due().unwrap_or(now);
                    while let Some(slot) = timers.pop_due(now) {
                        assert_eq!(plain[slot as usize].take(), Some(now));
                    }
                }
                _ => {
                    let due = now + random.next_u64() % 100;
                    timers.set(slot, due, Some(slot as u8 % 6).filter(|&lane| lane < 4));
                    plain[slot as usize] = Some(due);
                }
            }
            assert_eq!(timers.next_due(), plain.into_iter().flatten().min());
            assert_eq!(timers.all().count(), plain.iter().flatten().count());
            deepest = deepest.max(timers.heap.len());
        }
        assert!(deepest > 16);
    }
}

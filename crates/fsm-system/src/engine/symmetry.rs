//! Symmetry among members: swapping two of them, a view to sort them by, and the test that the
//! declared symmetry is true.

use std::collections::BTreeSet;

use fsm_core::support::mix;

use super::Engine;
use super::table::{Cells, Table};
use crate::member::{Id, Refusal, Value, hash_words, with_names};
use crate::model::{Kind, MAX_MEMBERS, Model, Order, Reaction, Stimulus};

/// Up to this many renamings, each step is tested under all of them.
const MAX_TESTED: usize = 120;

/// In a set of this many members at most, a property is tested under each swap in each state.
const SMALL_SET: usize = 4;

pub(super) struct Renamings {
    /// For each slot that holds a state or an inbox: what its numbers become by a swap.
    swaps: Vec<Table<(u64, u32)>>,
    /// For the same slots: what each number looks like to each member.
    signatures: Vec<Cells<Box<[u64]>>>,
    /// For each member, the first of those that it is interchangeable with, or else itself.
    orbits: Vec<u8>,
    tested: Vec<Vec<u8>>,
}

impl Renamings {
    pub fn new(model: &Model) -> Self {
        let identity = model.transposition(0, 0);
        let (mut orbits, mut generators) = (identity.clone(), Vec::new());
        for set in &model.symmetric {
            set.iter().for_each(|&member| orbits[member] = set[0] as u8);
            generators.extend(
                set.windows(2)
                    .map(|two| model.transposition(two[0], two[1])),
            );
        }
        let (mut all, mut open) = (BTreeSet::from([identity.clone()]), vec![identity.clone()]);
        while let Some(known) = open.pop().filter(|_| all.len() <= MAX_TESTED) {
            for generator in &generators {
                let product: Vec<_> = known.iter().map(|&i| generator[i as usize]).collect();
                if all.insert(product.clone()) {
                    open.push(product);
                }
            }
        }
        let is_few = all.len() <= MAX_TESTED;
        all.remove(&identity);
        let slots = match generators.is_empty() {
            true => 0..0,
            false => 0..model.parts() + model.members(),
        };
        Self {
            swaps: slots.clone().map(|_| Table::default()).collect(),
            signatures: slots.map(|_| Cells::default()).collect(),
            orbits,
            tested: if is_few {
                Vec::from_iter(all)
            } else {
                generators
            },
        }
    }
}

/// Where a part goes under a renaming. A monitor stays.
fn moved(part: usize, to: &[u8]) -> usize {
    to.get(part).map_or(part, |&member| member.into())
}

impl Engine {
    /// Makes two members trade places, wherever the state mentions them.
    pub fn swap(&self, numbers: &mut [u32], a: usize, b: usize) {
        let layout = &self.layout;
        for (slot, swaps) in self.renamings.swaps.iter().enumerate() {
            let number = numbers[slot];
            if slot >= layout.parts && number == 0 {
                continue;
            }
            let key = u64::from(number) << 16 | (a.min(b) << 8 | a.max(b)) as u64;
            let make = || (key, self.swapped(slot, number, a, b));
            numbers[slot] = swaps.intern(hash_words([key]), |s| s.0 == key, make).1.1;
        }
        numbers.swap(a, b);
        numbers.swap(layout.inbox(a), layout.inbox(b));
        numbers.swap(layout.flags(a), layout.flags(b));
    }

    /// The number of the renamed state or inbox, in the tables of the member that gets it.
    fn swapped(&self, slot: usize, number: u32, a: usize, b: usize) -> u32 {
        self.count::<(u64, u32)>(0);
        let to = self.model.transposition(a, b);
        let Some(member) = slot.checked_sub(self.layout.parts) else {
            let state = self.local(slot, number).value.renamed(&to);
            return self.number_state(moved(slot, &to), &state);
        };
        let rename = |&number: &u32| {
            let packet = self.packet(number);
            let message = packet.value.renamed(&to);
            self.number_packet(moved(packet.from, &to), moved(member, &to), &message)
        };
        let mut packets: Vec<_> = self
            .inbox(member, number)
            .packets()
            .iter()
            .map(rename)
            .collect();
        self.sort_inbox(&mut packets);
        self.number_inbox(moved(member, &to), &packets)
    }

    /// A hash of 63 bits of what the state says of `member`, with no member's id in it.
    ///
    /// The high bits tell only of the member's own state, so that those who differ there always
    /// sort the same way.
    pub fn view(&self, numbers: &[u32], member: usize) -> u64 {
        let all = (0..self.layout.flags(0)).map(|slot| self.signature(numbers, slot)[member]);
        self.finish_view(numbers, member, all.fold(0, u64::wrapping_add))
    }

    #[inline]
    fn signature(&self, numbers: &[u32], slot: usize) -> &[u64] {
        let cell = self.renamings.signatures[slot].cell(numbers[slot]);
        cell.get_or_init(|| self.signatures(slot, numbers[slot]))
    }

    #[inline]
    fn finish_view(&self, numbers: &[u32], member: usize, sum: u64) -> u64 {
        let flags = u64::from(numbers[self.layout.flags(member)]);
        mix(self.signature(numbers, member)[member] ^ flags) >> 40 << 39 | sum >> 25
    }

    /// Sorts each set of interchangeable members by their views, and tells of each swap.
    pub fn canonicalize(&self, numbers: &mut [u32], mut swapped: impl FnMut(usize, usize)) {
        if self.model.symmetric.is_empty() {
            return;
        }
        let mut views = [0u64; MAX_MEMBERS];
        for slot in 0..self.layout.flags(0) {
            let terms = views.iter_mut().zip(self.signature(numbers, slot));
            terms.for_each(|(sum, term)| *sum = sum.wrapping_add(*term));
        }
        for &member in self.model.symmetric.iter().flatten() {
            views[member] = self.finish_view(numbers, member, views[member]);
        }
        for set in &self.model.symmetric {
            for (place, &member) in set.iter().enumerate() {
                // The last of the least goes first, so that one swap moves a member past many twins.
                let least = set[place..].iter().rev().min_by_key(|&&other| views[other]);
                if let Some(&least) = least.filter(|&&least| views[least] < views[member]) {
                    views.swap(member, least);
                    self.swap(numbers, member, least);
                    swapped(member, least);
                }
            }
        }
    }

    /// Visits images of a state under swaps, to test that a property treats the members alike: all
    /// of them for a small set of members, and one of a few states for a large one.
    pub fn for_some_swaps(&self, numbers: &[u32], mut visit: impl FnMut(&[u32])) {
        let mut swap = |a, b| {
            let mut image = numbers.to_vec();
            self.swap(&mut image, a, b);
            visit(&image);
        };
        for set in &self.model.symmetric {
            if set.len() <= SMALL_SET {
                for (place, &a) in set.iter().enumerate() {
                    set[..place].iter().for_each(|&b| swap(a, b));
                }
                continue;
            }
            let [lot, a, b, ..] = mix(self.view(numbers, set[0])).to_le_bytes();
            let [a, b] = [a, b].map(|place| set[place as usize % set.len()]);
            if lot < 4 && a != b {
                swap(a, b);
            }
        }
    }

    /// What a state or an inbox looks like to each member.
    fn signatures(&self, slot: usize, number: u32) -> Box<[u64]> {
        let (members, orbits) = (self.layout.members, &self.renamings.orbits);
        self.count::<Box<[u64]>>(8 * members);
        let owner = slot.checked_sub(self.layout.parts).unwrap_or(slot);
        let seen_by = |viewer: usize| {
            // The viewer and the owner stand out, and the others are known only by their orbits.
            let mut to = orbits.clone();
            if let Some(owner) = to.get_mut(owner) {
                *owner += 64;
            }
            to[viewer] += 128;
            let digest = |value: &Value| {
                let (value, mentions) = value.renamed_and_mentions(&to);
                hash_words([value.hash(), mentions[viewer].into()])
            };
            let contents = match slot < self.layout.parts {
                true => digest(&self.local(slot, number).value),
                false => self.inbox_digest(owner, number, &to, &digest),
            };
            let is_inbox = u64::from(slot >= self.layout.parts);
            mix(hash_words([contents, moved(owner, &to) as u64, is_inbox]))
        };
        let is_symmetric = |m: &usize| self.model.symmetric.iter().any(|set| set.contains(m));
        let viewers = (0..members).map(|member| Some(member).filter(is_symmetric));
        viewers.map(|viewer| viewer.map_or(0, seen_by)).collect()
    }

    /// A sum, so that the order of senders and of unordered messages does not count.
    fn inbox_digest(&self, to: usize, inbox: u32, ids: &[u8], of: &dyn Fn(&Value) -> u64) -> u64 {
        let packets = self.inbox(to, inbox).packets().iter();
        let packets: Vec<_> = packets.map(|&number| self.packet(number)).collect();
        let mut sum = 0u64;
        for queue in packets.chunk_by(|a, b| a.from == b.from) {
            let is_ordered = self.model.channel(queue[0].from, to).kind == Kind::Ordered;
            let digests = (0..)
                .zip(queue)
                .map(|(place, packet)| mix(of(&packet.value) ^ if is_ordered { place } else { 0 }));
            let queue_digest = digests.fold(ids[queue[0].from].into(), u64::wrapping_add);
            sum = sum.wrapping_add(mix(queue_digest));
        }
        sum
    }

    /// Says how a step differs from its image under some renaming, if it does.
    pub(super) fn asymmetry(
        &self,
        part: usize,
        state: &Value,
        stimulus: &Stimulus,
        reaction: &Result<Reaction, Refusal>,
    ) -> Option<String> {
        let has_image = |to: &[u8]| {
            let (image, state) = (moved(part, to), state.renamed(to));
            let expected = reaction.as_ref().ok().map(|own| self.image(part, own, to));
            let identity = self.model.transposition(0, 0);
            let matches = |stimulus: &Stimulus| {
                let found = self.model.behaviours[image].react(&state, stimulus);
                found.as_ref().err() == reaction.as_ref().err()
                    && found.ok().map(|found| self.image(image, &found, &identity)) == expected
            };
            match stimulus {
                Stimulus::Message(from, message) => matches(&Stimulus::Message(
                    Id(to[from.index()]),
                    message.renamed(to),
                )),
                // An input may name a member, and then its image is another input.
                Stimulus::Local(_) => {
                    let mut all = (0..self.model.options[image].locals.len()).map(Stimulus::Local);
                    matches(stimulus) || all.any(|other| matches(&other))
                }
                _ => matches(stimulus),
            }
        };
        let to = self.renamings.tested.iter().find(|to| !has_image(to))?;
        let changes = (0..to.len()).filter(|&member| moved(member, to) != member);
        let name = |member| self.model.name(member);
        let changes: Vec<_> = changes
            .map(|member| format!("{} as {}", name(member), name(moved(member, to))))
            .collect();
        Some(with_names(&self.model.names, || {
            format!(
                "the step of {} from {state:?} goes otherwise with {}",
                name(part),
                fsm_core::support::and_list(changes)
            )
        }))
    }

    /// A renamed reaction, with its orders in a form that ignores only an order that has no effect.
    fn image(&self, part: usize, reaction: &Reaction, to: &[u8]) -> (Reaction, bool) {
        let rename = |order: &Order| match order {
            Order::Send(id, message) => {
                Order::Send(Id(moved(id.index(), to) as u8), message.renamed(to))
            }
            Order::Observe(monitor, value) => Order::Observe(*monitor, value.renamed(to)),
        };
        let mut orders: Vec<_> = reaction.orders.iter().map(rename).collect();
        orders.sort_by_key(|order| match order {
            Order::Send(id, _) if id.index() < self.layout.members => {
                let channel = self.model.channel(moved(part, to), id.index());
                (channel.kind != Kind::Direct).then_some(*id)
            }
            _ => None,
        });
        let image = Reaction {
            state: reaction.state.renamed(to),
            orders,
            mistake: reaction.mistake.as_ref().map(|_| String::new()),
            ..*reaction
        };
        let has_ended = self.model.behaviours[part].has_ended(&reaction.state);
        (image, has_ended)
    }
}

//! One probe: a random walk, or a depth-first search in random order, in a fixed room.
//!
//! Each probe has a bias of its own, which makes some events rare (swarm testing; Groce and others,
//! 2012). Many faults need a long stretch without a reset or an acknowledgement, and a fair draw
//! hardly ever makes one.

use fsm_core::support::mix;
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

use super::tracker::{Catch, Judgement, Sign, Tracker, fingerprint};
use crate::limits::Limit;
use crate::model::pack::Key;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Order {
    Walk,
    DepthFirst,
}

/// The states entered and the steps tried.
#[derive(Clone, Copy, Default)]
pub(super) struct Tally {
    pub states: u64,
    pub steps: u64,
}

/// Is called every [`POLL`] steps of a lane with its tally and the bytes that it holds, and may
/// stop it.
pub(super) type Poll<'p> = &'p mut dyn FnMut(Tally, usize) -> Result<(), Limit>;

const POLL: u64 = 256;

/// A state on the path from the start.
struct Frame {
    /// Where its key begins in `keys`.
    key: u32,
    /// Where its events begin in `untried`.
    untried: u32,
    /// The event that was tried last.
    offer: u32,
}

struct Untried {
    offer: u32,
    weight: u32,
}

/// Makes probes one after another, and keeps their buffers.
pub(super) struct Prober<'p> {
    tracker: &'p mut dyn Tracker,
    starts: &'p [Key],
    /// Half is for `seen`. The path gets an eighth for its keys and an eighth for the rest, since
    /// a vector may hold twice what it needs.
    room: usize,
    pub tally: Tally,
    frames: Vec<Frame>,
    keys: Vec<u64>,
    untried: Vec<Untried>,
}

impl<'p> Prober<'p> {
    pub fn new(tracker: &'p mut dyn Tracker, starts: &'p [Key], room: usize) -> Self {
        Self {
            tracker,
            starts,
            // Places on the path are numbered in 32 bits.
            room: room.min(u32::MAX as usize),
            tally: Tally::default(),
            frames: Vec::new(),
            keys: Vec::new(),
            untried: Vec::new(),
        }
    }

    /// Makes one probe of at most `effort` steps, and at least one.
    pub fn probe(
        &mut self,
        order: Order,
        seed: u64,
        effort: u64,
        poll: Poll<'_>,
    ) -> Result<Option<Catch>, Limit> {
        let mut dice = Dice(seed);
        let (bias, start) = (
            Bias(dice.roll()),
            dice.below(self.starts.len() as u64) as usize,
        );
        let (max_depth, capacity) = match order {
            Order::Walk => (u64::MAX, 0),
            // With no bound it would never back up in a large space. All scales are equally likely.
            Order::DepthFirst => (
                (2 * effort) >> dice.below(u64::from(effort.ilog2().saturating_sub(2).max(1))),
                table_capacity(self.room / 2).min(effort as usize),
            ),
        };
        let mut seen = HashTable::with_capacity(capacity);
        let end = self.tally.steps + effort;
        self.frames.clear();
        self.keys.clear();
        self.untried.clear();

        self.count_step(seen.allocation_size(), poll)?;
        let mut next = Some(self.starts[start].clone());
        // Whether the tracker has loaded another state than the last on the path.
        let mut is_astray = false;
        loop {
            if let Some(key) = next.take()
                && (order == Order::Walk || is_new(&mut seen, fingerprint(&key)))
            {
                self.tally.states += 1;
                match self.tracker.enter(&key)? {
                    Judgement::Faulty(sign) => return Ok(Some(self.catch(start, sign, 0))),
                    Judgement::Sound
                        if (self.frames.len() as u64) < max_depth && self.has_room() =>
                    {
                        self.push(&key, order, bias);
                        is_astray = false;
                    }
                    _ if order == Order::Walk => return Ok(None),
                    _ => is_astray = true,
                }
            }
            if self.tally.steps == end || order == Order::DepthFirst && seen.len() >= capacity {
                return Ok(None);
            }
            let frame = loop {
                match self.frames.last_mut() {
                    Some(frame) if (frame.untried as usize) < self.untried.len() => break frame,
                    Some(frame) if order == Order::DepthFirst => {
                        self.keys.truncate(frame.key as usize);
                        self.frames.pop();
                        is_astray = true;
                    }
                    _ => return Ok(None),
                }
            };
            frame.offer = draw(&mut self.untried, frame.untried as usize, &mut dice);
            let (cursor, offer) = (self.tracker.cursor(), frame.offer as usize);
            if std::mem::take(&mut is_astray) {
                cursor.load(&self.keys[frame.key as usize..]);
            }
            let effect = cursor.step(offer);
            next = effect.changed.then(|| cursor.key());
            self.count_step(seen.allocation_size(), poll)?;
            if effect.changed && !effect.accepted {
                return Ok(Some(self.catch(start, Sign::Dirty(offer), 1)));
            }
        }
    }

    fn count_step(&mut self, table: usize, poll: Poll<'_>) -> Result<(), Limit> {
        if self.tally.steps.is_multiple_of(POLL) {
            let path = size_of::<Frame>() * self.frames.capacity()
                + size_of::<Untried>() * self.untried.capacity()
                + size_of::<u64>() * self.keys.capacity();
            poll(self.tally, table + path)?;
        }
        self.tally.steps += 1;
        Ok(())
    }

    /// A frame is charged for a key of four words, so that the true length of the keys, which for
    /// a system varies with the threads, seldom decides.
    fn has_room(&self) -> bool {
        let rest = 32 * self.frames.len() + size_of_val(&self.untried[..]);
        rest.max(size_of_val(&self.keys[..])) < self.room / 8
    }

    /// Puts the tracker's loaded state on the path.
    fn push(&mut self, key: &[u64], order: Order, bias: Bias) {
        if order == Order::Walk {
            self.keys.clear();
            self.untried.clear();
        }
        self.frames.push(Frame {
            key: self.keys.len() as u32,
            untried: self.untried.len() as u32,
            offer: 0,
        });
        self.keys.extend_from_slice(key);
        let (untried, mut offer) = (&mut self.untried, 0);
        self.tracker.kinds(&mut |kind| {
            let weight = bias.weight(kind, offer);
            untried.push(Untried { offer, weight });
            offer += 1;
        });
    }

    /// The run along the path, less its `last` events.
    fn catch(&self, start: usize, sign: Sign, last: usize) -> Catch {
        let taken = &self.frames[..self.frames.len() - last];
        Catch {
            start,
            offers: taken.iter().map(|frame| frame.offer).collect(),
            sign,
        }
    }
}

/// The fingerprints that fit a table of `bytes`. It has a power of two of slots, of 9 bytes each,
/// and fills seven in eight.
fn table_capacity(bytes: usize) -> usize {
    (1 << (bytes / 9).max(8).ilog2()) / 8 * 7
}

fn is_new(seen: &mut HashTable<u64>, print: u64) -> bool {
    match seen.entry(print, |&other| other == print, |&other| other) {
        Entry::Occupied(_) => false,
        Entry::Vacant(slot) => {
            slot.insert(print);
            true
        }
    }
}

/// Takes one of the events from `first` on, with odds by their weights.
fn draw(untried: &mut Vec<Untried>, first: usize, dice: &mut Dice) -> u32 {
    let total = untried[first..].iter().map(|u| u64::from(u.weight)).sum();
    let (mut ticket, mut place) = (dice.below(total), first);
    while let Some(rest) = ticket.checked_sub(u64::from(untried[place].weight)) {
        (ticket, place) = (rest, place + 1);
    }
    untried.swap_remove(place).offer
}

/// Which events a probe makes rare: none, some kinds, some places among the offers, or both.
#[derive(Clone, Copy)]
struct Bias(u64);

impl Bias {
    /// Never 0, so every run stays possible.
    #[inline]
    fn weight(self, kind: u64, offer: u32) -> u32 {
        // A half keep their odds, and the others have them cut by 4, 16, 64 or 256.
        let rarity = |salt: u64| 2 * (mix(self.0 ^ salt) as u32 % 8).saturating_sub(3);
        let (by_kind, by_place) = match self.0 >> 61 {
            0 => (false, false),
            1..=4 => (true, false),
            5 | 6 => (false, true),
            _ => (true, true),
        };
        let kind = if by_kind { rarity(kind) } else { 0 };
        let place = if by_place {
            rarity(!u64::from(offer))
        } else {
            0
        };
        1 << 16 >> (kind + place)
    }
}

/// SplitMix64, whose stream no release of another crate can change.
struct Dice(u64);

impl Dice {
    fn roll(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        mix(self.0)
    }

    fn below(&mut self, count: u64) -> u64 {
        ((u128::from(self.roll()) * u128::from(count)) >> 64) as u64
    }
}

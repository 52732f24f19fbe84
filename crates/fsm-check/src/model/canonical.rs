//! Brings states to their canonical form under a symmetry, and finds their twins.
//!
//! *Twins* are participants who can trade places and leave the state as it is. What one of them
//! can do, the others can, up to symmetry.

use std::ops::Range;

use super::cursor::Cursor;
use super::symmetry::Reduction;

pub(crate) struct Canonicalizer<'r> {
    reduction: &'r Reduction,
    /// A digest of each participant's view.
    keys: Vec<u64>,
    sorted: Vec<u64>,
    /// The places in a group that hold the wrong key, each with the right one.
    misplaced: Vec<(usize, u64)>,
    words: Vec<u64>,
    swaps: Vec<(usize, usize)>,
    /// From the last `find_twins`: the first of each participant's twins, perhaps itself.
    pub first_twin: Vec<usize>,
    /// For a first twin, how many they are; for the others, 0.
    shares: Vec<u64>,
}

impl<'r> Canonicalizer<'r> {
    pub fn new(reduction: &'r Reduction) -> Self {
        Self {
            reduction,
            keys: vec![0; reduction.participants],
            sorted: Vec::new(),
            misplaced: Vec::new(),
            words: Vec::new(),
            swaps: Vec::new(),
            first_twin: Vec::new(),
            shares: Vec::new(),
        }
    }

    /// Sorts each group of the working state by view, with few swaps.
    pub fn sort(&mut self, cursor: &mut dyn Cursor) {
        cursor.views(&mut self.keys, &mut self.words);
        self.swaps.clear();
        for group in &self.reduction.groups {
            let scratch = (&mut self.sorted, &mut self.misplaced);
            plan_swaps(group, &mut self.keys, scratch, &mut self.swaps);
        }
        cursor.swap(&self.swaps);
    }

    /// Sorts, and moves the entries of `labels` as the participants move.
    pub fn sort_with(&mut self, cursor: &mut dyn Cursor, labels: &mut [usize]) {
        self.sort(cursor);
        for &(a, b) in &self.swaps {
            labels.swap(a, b);
        }
    }

    /// Finds the twins of the loaded state, which must be in canonical form.
    pub fn find_twins(&mut self, cursor: &mut dyn Cursor) {
        cursor.reset();
        cursor.views(&mut self.keys, &mut self.words);
        self.first_twin.clear();
        self.first_twin.extend(0..self.keys.len());
        self.shares.clear();
        self.shares.resize(self.keys.len(), 1);
        let groups = self.reduction.groups.iter();
        for alike in groups.flat_map(|g| g.chunk_by(|&a, &b| self.keys[a] == self.keys[b])) {
            let &[first, second, ref rest @ ..] = alike else {
                continue;
            };
            // Equal views prove nothing. One swap and one rotation do: they generate all orders.
            cursor.swap(&[(first, second)]);
            let twins = !cursor.is_changed() && {
                self.swaps.clear();
                self.swaps.extend(rest.iter().map(|&other| (first, other)));
                cursor.swap(&self.swaps);
                rest.is_empty() || !cursor.is_changed()
            };
            if twins {
                for &twin in alike {
                    (self.first_twin[twin], self.shares[twin]) = (first, 0);
                }
                self.shares[first] = alike.len() as u64;
            } else {
                cursor.reset();
            }
        }
    }

    /// For how many twins some events stand. If one twin owns them all, each other twin has their
    /// like: the first twin's then stand for all, and the others' for none.
    pub fn share(&self, cursor: &mut dyn Cursor, mut offers: Range<usize>) -> u64 {
        let owner = offers.next().and_then(|first| cursor.owner(first));
        match owner.and_then(|owner| self.shares.get(owner)) {
            Some(&share) if offers.all(|offer| cursor.owner(offer) == owner) => share,
            _ => 1,
        }
    }
}

fn plan_swaps(
    group: &[usize],
    keys: &mut [u64],
    (sorted, misplaced): (&mut Vec<u64>, &mut Vec<(usize, u64)>),
    swaps: &mut Vec<(usize, usize)>,
) {
    sorted.clear();
    sorted.extend(group.iter().map(|&place| keys[place]));
    // By insertion, since a step leaves most participants in order.
    for end in 1..sorted.len() {
        let (key, mut hole) = (sorted[end], end);
        while hole > 0 && sorted[hole - 1] > key {
            sorted[hole] = sorted[hole - 1];
            hole -= 1;
        }
        sorted[hole] = key;
    }
    misplaced.clear();
    let places = group.iter().copied().zip(sorted.iter().copied());
    misplaced.extend(places.filter(|&(place, key)| keys[place] != key));
    for (index, &(place, key)) in misplaced.iter().enumerate() {
        if keys[place] == key {
            continue;
        }
        let mut later = misplaced[index + 1..].iter();
        if let Some(&(other, _)) = later.find(|&&(p, right)| keys[p] == key && right != key) {
            keys.swap(place, other);
            swaps.push((place, other));
        }
    }
}

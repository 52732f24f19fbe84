//! Adjacency lists in compressed rows. The edges of a state are grouped into choices, and each
//! names its event by an *offer*: its index among the events offered in that state.

use std::ops::Range;

const OPENS_CHOICE: u32 = 1 << 31;

#[derive(Clone, Copy, Default)]
struct Edge {
    target: u32,
    /// The event's place among those offered, and whether it is the first of its choice.
    offer: u32,
}

#[derive(Default)]
pub(crate) struct Edges {
    /// Where the edges of each expanded state end.
    ends: Vec<usize>,
    list: Vec<Edge>,
    /// Up to the last edge whose weight is not 1.
    weights: Vec<u64>,
}

impl Edges {
    /// The edges from `state`: none, if it was not expanded.
    #[inline]
    pub fn of(&self, state: usize) -> Range<usize> {
        match self.ends.get(state) {
            Some(&end) => state.checked_sub(1).map_or(0, |before| self.ends[before])..end,
            None => 0..0,
        }
    }

    /// The edges of each choice in `state`.
    #[inline]
    pub fn choices(&self, state: usize) -> impl Iterator<Item = Range<usize>> {
        let edges = self.of(state);
        let mut end = edges.start;
        let choices = self.list[edges].chunk_by(|_, next| next.offer & OPENS_CHOICE == 0);
        choices.map(move |choice| {
            end += choice.len();
            end - choice.len()..end
        })
    }

    #[inline]
    pub fn targets(&self, state: usize) -> impl Iterator<Item = u32> {
        self.list[self.of(state)].iter().map(|edge| edge.target)
    }

    #[inline]
    pub fn target(&self, edge: usize) -> usize {
        self.list[edge].target as usize
    }

    #[inline]
    pub fn offer(&self, edge: usize) -> usize {
        (self.list[edge].offer & !OPENS_CHOICE) as usize
    }

    /// The weight offered, times the number of twins that the edge stands for.
    #[inline]
    pub fn weight(&self, edge: usize) -> u64 {
        self.weights.get(edge).copied().unwrap_or(1)
    }

    pub fn len(&self) -> usize {
        self.list.len()
    }

    #[inline]
    pub fn memory(&self) -> usize {
        size_of_val(&*self.ends) + size_of_val(&*self.list) + size_of_val(&*self.weights)
    }

    /// What [`memory`](Self::memory) comes to for a graph of this size, at most.
    pub fn memory_for(states: usize, edges: usize, weighted: bool) -> usize {
        size_of::<usize>() * states + (size_of::<Edge>() + 8 * usize::from(weighted)) * edges
    }

    pub fn first_weighted(&self) -> Option<usize> {
        self.weights.iter().position(|&weight| weight != 1)
    }

    #[inline]
    pub fn push(&mut self, target: u32, offer: usize, opens_choice: bool, weight: u64) {
        if weight != 1 {
            self.weights.resize(self.list.len(), 1);
            self.weights.push(weight);
        }
        let offer = offer as u32 | if opens_choice { OPENS_CHOICE } else { 0 };
        self.list.push(Edge { target, offer });
    }

    #[inline]
    pub fn set_target(&mut self, edge: usize, target: u32) {
        self.list[edge].target = target;
    }

    #[inline]
    pub fn end_state(&mut self) {
        self.ends.push(self.list.len());
    }

    /// Appends the first so many states of `other`.
    pub fn extend(&mut self, other: &Self, states: usize) {
        let edges = self.extend_but_list(other, states);
        self.list.extend_from_slice(edges);
    }

    /// [`extend`](Self::extend) by each of `parts`, with the edges copied on all threads.
    #[cfg(feature = "parallel")]
    pub fn extend_in_parallel(&mut self, parts: &[(&Self, usize)]) {
        use rayon::prelude::*;
        let parts = Vec::from_iter(
            parts
                .iter()
                .map(|&(other, states)| self.extend_but_list(other, states)),
        );
        let (before, more) = (self.list.len(), parts.iter().map(|part| part.len()).sum());
        self.list
            .par_extend(rayon::iter::repeat_n(Edge::default(), more));
        let mut rest = &mut self.list[before..];
        let places = parts
            .iter()
            .filter_map(|part| rest.split_off_mut(..part.len()));
        let pairs: Vec<_> = places.zip(&parts).collect();
        pairs
            .into_par_iter()
            .for_each(|(place, part)| place.copy_from_slice(part));
    }

    fn extend_but_list<'o>(&mut self, other: &'o Self, states: usize) -> &'o [Edge] {
        let (before, ends) = (
            self.ends.last().copied().unwrap_or(0),
            &other.ends[..states],
        );
        let edges = ends.last().copied().unwrap_or(0);
        self.ends.extend(ends.iter().map(|end| before + end));
        let weights = &other.weights[..edges.min(other.weights.len())];
        if let Some(last) = weights.iter().rposition(|&weight| weight != 1) {
            self.weights.resize(before, 1);
            self.weights.extend_from_slice(&weights[..=last]);
        }
        &other.list[..edges]
    }

    pub fn clear(&mut self) {
        self.ends.clear();
        self.list.clear();
        self.weights.clear();
    }
}

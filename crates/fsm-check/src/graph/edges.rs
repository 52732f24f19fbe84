//! Adjacency lists in compressed rows. The edges of a state are grouped into choices, and each
//! names its event by an *offer*: its index among the events offered in that state.

use std::ops::Range;

const OPENS_CHOICE: u32 = 1 << 31;

#[derive(Clone, Copy)]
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

    #[inline]
    pub fn memory(&self) -> usize {
        size_of_val(&*self.ends) + size_of_val(&*self.list) + size_of_val(&*self.weights)
    }

    #[inline]
    pub fn push(&mut self, target: u32, offer: usize, opens_choice: bool, weight: u64) {
        let offer = offer as u32 | if opens_choice { OPENS_CHOICE } else { 0 };
        self.push_edge(Edge { target, offer }, weight);
    }

    #[inline]
    fn push_edge(&mut self, edge: Edge, weight: u64) {
        if weight != 1 {
            self.weights.resize(self.list.len(), 1);
            self.weights.push(weight);
        }
        self.list.push(edge);
    }

    #[inline]
    pub fn end_state(&mut self) {
        self.ends.push(self.list.len());
    }

    /// Appends a state of `other`, with new numbers for its targets.
    pub fn append(&mut self, other: &Self, state: usize, number: impl Fn(u32) -> u32) {
        for index in other.of(state) {
            let Edge { target, offer } = other.list[index];
            let target = number(target);
            self.push_edge(Edge { target, offer }, other.weight(index));
        }
        self.end_state();
    }

    pub fn clear(&mut self) {
        self.ends.clear();
        self.list.clear();
        self.weights.clear();
    }
}

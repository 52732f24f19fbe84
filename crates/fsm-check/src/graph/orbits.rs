//! Follows participants through the permutations of a reduced graph (Emerson and Sistla).
//!
//! A *seat* is a participant's place in one node of a strongly connected component. Each edge
//! carries whoever has a seat to some seat of its target. The seats that one participant can come
//! to form an *orbit*, which Emerson and Sistla call a thread. A class of that participant is
//! enabled, or taken, in the real component exactly where it is in the orbit. Twins share one
//! seat, since trading them leaves the real state as it is.

#[derive(Default)]
pub(super) struct ParticipantOrbits {
    /// Places in each state: 0 when no class depends on who is who.
    pub width: usize,
    /// The first twin of each place, state by state.
    first_twin: Vec<u32>,
    /// A union-find forest over the seats.
    parent: Vec<u32>,
    seats: Vec<u32>,
}

impl ParticipantOrbits {
    pub const BYTES_A_PLACE: usize = 12;

    pub fn clear(&mut self) {
        self.first_twin.clear();
        self.parent.clear();
        self.seats.clear();
    }

    pub fn add_state(&mut self, first_twin: &[usize]) {
        for &first in first_twin {
            self.first_twin.push(first as u32);
            self.parent.push(self.parent.len() as u32);
            self.seats.push(1);
        }
    }

    /// The place that stands for `place` and its twins. A number that is no place stands for itself.
    #[inline]
    pub fn first_twin(&self, state: usize, place: usize) -> usize {
        if place < self.width {
            self.first_twin[state * self.width + place] as usize
        } else {
            place
        }
    }

    /// The orbit through a place of a state.
    pub fn orbit(&mut self, state: usize, place: usize) -> usize {
        let mut seat = state * self.width + self.first_twin(state, place);
        while self.parent[seat] as usize != seat {
            self.parent[seat] = self.parent[self.parent[seat] as usize];
            seat = self.parent[seat] as usize;
        }
        seat
    }

    pub fn seats(&self, orbit: usize) -> usize {
        self.seats[orbit] as usize
    }

    /// Adds an edge that brings the participant from `origins[p]` to each place `p`.
    pub fn add_edge(&mut self, from: usize, to: usize, origins: &[usize]) {
        for (place, &origin) in origins.iter().enumerate() {
            let (mut small, mut large) = (self.orbit(from, origin), self.orbit(to, place));
            if small != large {
                if self.seats[small] > self.seats[large] {
                    (small, large) = (large, small);
                }
                self.parent[small] = large as u32;
                self.seats[large] += self.seats[small];
            }
        }
    }
}

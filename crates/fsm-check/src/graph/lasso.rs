//! Builds a fair cycle in a component that has one.
//!
//! While some class is owed a turn, the path goes by a shortest way to where that obligation is
//! met. Then it goes back to where it began.

use std::collections::BTreeSet;

use hashbrown::HashSet;

use super::fair_cycle::{FairComponent, FairCycles};
use super::fairness::{Class, NOBODY, Obligations};
use crate::limits::Limit;

/// One edge of a cycle.
#[derive(Clone, Copy)]
pub(crate) struct Leg {
    pub edge: usize,
    /// Under symmetry: the places of two twins who trade them before the edge is taken.
    pub trade: Option<(usize, usize)>,
}

/// An edge, and the place that the participant who is followed must have when it is taken.
type Hop = (usize, usize);

#[derive(Clone, Copy)]
enum Target {
    /// Take the participant's class of this family or, if it is weak, find it disabled.
    Meet(usize),
    /// Come to this node of the component, by one edge or more.
    Return(usize),
}

impl FairCycles<'_> {
    /// A fair cycle from the component's entry. Under symmetry `seating` names the real
    /// participant at each place of the entry, and the cycle may leave them in another order.
    pub fn cycle(
        &mut self,
        component: &FairComponent,
        seating: &[usize],
    ) -> Result<Vec<Leg>, Limit> {
        self.select(&component.nodes)?;
        let index = |cycles: &Self, node| cycles.component.index(node).expect("an inner node");
        let home = index(self, component.entry as usize);
        let mut who = seating[..self.orbits.width].to_vec();
        let (mut at, mut legs, mut obligations) = (home, Vec::new(), Obligations::default());
        obligations.visit(self.really_enabled(at, &who)?);
        loop {
            let owed = obligations.owed(&self.strong);
            let (target, followed) = match owed {
                Some(class) => (Target::Meet(class.family), class.participant),
                None if at != home || legs.is_empty() => (Target::Return(home), NOBODY),
                None => return Ok(legs),
            };
            let place = |who: &[usize]| who.iter().position(|&w| w == followed);
            for (edge, twin) in self.route(at, place(&who).unwrap_or(followed), target)? {
                let trade = place(&who).map(|place| (place, twin));
                if let Some((a, b)) = trade {
                    who.swap(a, b);
                }
                let taken = self.enabled(at)?.iter().filter(|own| own.1 == Some(edge));
                obligations
                    .taken
                    .extend(taken.map(|own| own.0.renamed(&who)));
                self.fairness.permute(self.node(at)?, edge, &mut who);
                at = index(self, self.edges.target(edge));
                obligations.visit(self.really_enabled(at, &who)?);
                legs.push(Leg { edge, trade });
            }
            if owed.is_some() && obligations.owed(&self.strong) == owed {
                return Err(Limit::Asymmetry);
            }
        }
    }

    /// The enabled classes of the real participants. What one twin can do, all can.
    fn really_enabled(&mut self, at: usize, who: &[usize]) -> Result<BTreeSet<Class>, Limit> {
        let mut classes = BTreeSet::new();
        for (class, _) in self.enabled(at)?.to_vec() {
            let seat = self.orbits.first_twin(at, class.participant);
            let twins = (0..who.len()).filter(|&place| self.orbits.first_twin(at, place) == seat);
            let twins = twins.chain([class.participant]);
            classes.extend(twins.map(|participant| {
                Class {
                    participant,
                    ..class
                }
                .renamed(who)
            }));
        }
        Ok(classes)
    }

    /// A shortest way to `target` for the participant at `place` of the node `from`.
    fn route(&mut self, from: usize, place: usize, target: Target) -> Result<Vec<Hop>, Limit> {
        let start = (from, self.orbits.first_twin(from, place));
        let mut seen: HashSet<_> = HashSet::from([start]);
        let mut queue: Vec<(_, Option<(usize, Hop)>)> = vec![(start, None)];
        let mut head = 0;
        // The component is fair, so only a false symmetry can exhaust the queue.
        let last = loop {
            let &((at, seat), _) = queue.get(head).ok_or(Limit::Asymmetry)?;
            let inner = self.inner_edges(at)?;
            match target {
                Target::Return(home) => {
                    if let Some(inner) = inner.iter().find(|inner| inner.to == home) {
                        break Some((inner.edge, seat));
                    }
                }
                Target::Meet(family) => {
                    let mut own = self.enabled(at)?.to_vec();
                    own.retain(|(class, _)| {
                        (class.family, self.orbits.first_twin(at, class.participant))
                            == (family, seat)
                    });
                    if own.is_empty() && !self.strong[family] {
                        break None;
                    }
                    let mut hops = own
                        .iter()
                        .filter_map(|&(c, edge)| Some((edge?, c.participant)));
                    if let Some(hop) = hops.find(|&(edge, _)| self.stays(edge)) {
                        break Some(hop);
                    }
                }
            }
            for inner in &inner {
                let seats = (inner.origins.iter().enumerate())
                    .filter(|&(_, &origin)| self.orbits.first_twin(at, origin) == seat)
                    .map(|(place, &origin)| (self.orbits.first_twin(inner.to, place), origin));
                let unseated = (seat >= self.orbits.width).then_some((seat, seat));
                for (next, origin) in seats.chain(unseated) {
                    if seen.insert((inner.to, next)) {
                        queue.push(((inner.to, next), Some((head, (inner.edge, origin)))));
                    }
                }
            }
            head += 1;
        };
        let mut hops = Vec::from_iter(last);
        while let Some((before, hop)) = queue[head].1 {
            hops.push(hop);
            head = before;
        }
        hops.reverse();
        Ok(hops)
    }
}

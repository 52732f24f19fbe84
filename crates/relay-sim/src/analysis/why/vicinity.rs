//! Answers "why?" for many parts of a large region, each from the few elements near it.
//!
//! A fuse or a master switch makes one region of all that it feeds, and a search in it would take as
//! long for each relay as for all. So the region is cut at its *hubs*, the nets with many ends. A part's
//! vicinity is its own piece and the *trunk*: the pieces that lead from hub to hub and pass no load.

use hashbrown::{HashMap, HashSet};
use itertools::Itertools;

use super::{Probe, Why};
use crate::model::{Element, NetId, PartId, PartKind, Wiring};
use crate::solver::Clusters;

/// A smaller region is searched whole.
const FEWEST_CUT: usize = 400;
const FEWEST_ON_A_HUB: usize = 24;
/// The elements of the trunk. Those of pieces with a resistor are the first to be left out.
const LONGEST_TRUNK: usize = 200;
/// In one answer. Those of a long chain would else take room by the square of its length.
const MOST_LINKS: usize = 40;

#[derive(Debug, Default)]
pub(crate) struct Vicinities {
    /// None, in a small region.
    pieces: Vec<Vec<Element>>,
    trunk: Vec<Element>,
    piece_of: HashMap<PartId, usize>,
}

impl Vicinities {
    pub fn new(wiring: &Wiring, elements: &[Element]) -> Self {
        if elements.len() < FEWEST_CUT {
            return Self::default();
        }
        let is = |kind| move |element: &Element| kind_of(wiring, *element) == Some(kind);
        let ends = |element: &Element| wiring.ends(*element);
        let counts = elements.iter().flat_map(ends).counts().into_iter();
        let busy = counts.filter_map(|(net, count)| (count >= FEWEST_ON_A_HUB).then_some(net));
        let supplies = elements.iter().copied().filter(is(PartKind::Supply));
        let hubs: HashSet<NetId> = busy
            .chain(supplies.flat_map(|supply| ends(&supply)))
            .collect();

        let passes = |&element: &Element| {
            use PartKind::{Diode, Fuse, Resistor, Supply};
            matches!(
                kind_of(wiring, element),
                None | Some(Diode | Fuse | Resistor | Supply)
            )
        };
        let mut links = pieces(
            wiring,
            &Vec::from_iter(elements.iter().copied().filter(passes)),
            &hubs,
        );
        links.retain(|link| {
            !link
                .iter()
                .flat_map(ends)
                .filter(|net| hubs.contains(net))
                .all_equal()
        });
        links.sort_by_key(|link| (link.iter().any(is(PartKind::Resistor)), link.len()));

        let pieces = pieces(wiring, elements, &hubs);
        let mut piece_of = HashMap::new();
        for (index, piece) in pieces.iter().enumerate() {
            let parts = piece
                .iter()
                .filter(|element| matches!(element, Element::Part(_)));
            piece_of.extend(parts.map(|&element| (wiring.owner(element), index)));
        }
        Self {
            pieces,
            trunk: links.into_iter().flatten().take(LONGEST_TRUNK).collect(),
            piece_of,
        }
    }

    /// Why a part of the region is as it is, but for its second coil. In a large region a long path is
    /// abridged, and the volts have three digits, as each relay that picks up takes some from all others.
    pub fn why(&self, probe: &Probe<'_, '_>, part: PartId) -> Why {
        let Some(&piece) = self.piece_of.get(&part) else {
            return probe.why_by_one_coil(part);
        };
        let piece = &self.pieces[piece];
        let near = (piece.len() < FEWEST_CUT).then(|| {
            let near = probe.narrowed(piece.iter().chain(&self.trunk).copied());
            near.why_by_one_coil(part)
        });
        let near = near.filter(|why| why.path.is_some() || !why.open_contacts.is_empty());
        // What is found farther away is kept until it breaks, and a nearer way may open meanwhile.
        let is_nearest = near.is_some() && self.trunk.len() < LONGEST_TRUNK;
        let mut why = near.unwrap_or_else(|| probe.why_by_one_coil(part));
        (why.volts, why.is_nearest) = (three_digits(why.volts), is_nearest);
        why.path = why.path.map(|path| path.abridged(MOST_LINKS));
        if why.open_contacts.len() > MOST_LINKS {
            why.open_contacts = Vec::new();
        }
        why
    }

    /// A test of whether an answer of [`why`](Self::why) may be out of date, now that the parts of which
    /// `has_moved` is true have.
    pub fn outdates(
        &self,
        probe: &Probe<'_, '_>,
        has_moved: impl Fn(PartId) -> bool,
    ) -> impl Fn(PartId, &Why) -> bool {
        let is_moved = |elements: &Vec<Element>| {
            (elements.iter()).any(|&element| has_moved(probe.wiring().owner(element)))
        };
        let all = is_moved(&self.trunk);
        let pieces: Vec<bool> = self
            .pieces
            .iter()
            .map(|piece| piece.len() < FEWEST_CUT && (all || is_moved(piece)))
            .collect();
        move |part, why| {
            let links = why.path().map_or(why.open_contacts(), |path| path.links());
            (self.piece_of.get(&part)).is_none_or(|&piece| pieces[piece])
                || has_moved(part)
                || why.volts != three_digits(probe.volts(part))
                || why.kind == PartKind::Fuse
                || links.iter().any(|link| has_moved(link.part()))
        }
    }
}

/// `None` for a contact.
fn kind_of(wiring: &Wiring, element: Element) -> Option<PartKind> {
    matches!(element, Element::Part(_)).then(|| wiring.kind(wiring.owner(element)))
}

/// The groups of `elements` that nets other than hubs join.
fn pieces(wiring: &Wiring, elements: &[Element], hubs: &HashSet<NetId>) -> Vec<Vec<Element>> {
    let (mut clusters, mut first_on) = (Clusters::new(elements.len()), HashMap::new());
    for (index, &element) in (0..).zip(elements) {
        for net in wiring
            .ends(element)
            .into_iter()
            .filter(|net| !hubs.contains(net))
        {
            clusters.join(*first_on.entry(net).or_insert(index), index, 0.0);
        }
    }
    let numbered = clusters.number();
    let mut pieces = vec![Vec::new(); numbered.count];
    for (&element, &piece) in elements.iter().zip(&numbered.cluster) {
        pieces[piece as usize].push(element);
    }
    pieces
}

fn three_digits(volts: f64) -> f64 {
    let scale = 10f64.powi(2 - volts.abs().max(1.0).log10() as i32);
    (volts * scale).round() / scale
}

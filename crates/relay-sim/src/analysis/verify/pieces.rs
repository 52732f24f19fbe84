//! Cuts a circuit into pieces that cannot affect each other, so that their states add up and do not multiply.

use std::collections::BTreeMap;

use super::charge::Region;
use crate::compile::Circuit;
use crate::model::PartId;
use crate::solver::Clusters;
use crate::syntax::Expression;

/// Some regions, with all the parts that have a coil or a contact in them.
#[derive(Debug, Default)]
pub(super) struct Piece<'c> {
    pub regions: Vec<Region<'c>>,
    /// Sorted.
    pub parts: Vec<PartId>,
}

/// The smallest come first, so that a limit leaves few unsearched. The parts of a condition share a piece.
pub(super) fn cut<'c>(circuit: &'c Circuit, conditions: &[Expression]) -> Vec<Piece<'c>> {
    let (regions, parts) = (Region::all(circuit), circuit.parts().len() as u32);
    let mut clusters = Clusters::new(parts as usize + regions.len());
    for (node, region) in (parts..).zip(&regions) {
        for part in region.loads().iter().chain(region.controls()) {
            clusters.join(node, part.0, 0.0);
        }
    }
    for part in circuit.parts() {
        clusters.join(part.0, circuit.whole(part).unwrap_or(part).0, 0.0);
    }
    for condition in conditions {
        for pair in condition.parts().windows(2) {
            clusters.join(pair[0].0, pair[1].0, 0.0);
        }
    }
    let mut pieces: BTreeMap<u32, Piece<'c>> = BTreeMap::new();
    for part in circuit.parts_with_values() {
        pieces
            .entry(clusters.root(part.0))
            .or_default()
            .parts
            .push(part);
    }
    for (node, region) in (parts..).zip(regions) {
        pieces
            .entry(clusters.root(node))
            .or_default()
            .regions
            .push(region);
    }
    let mut pieces: Vec<_> = pieces.into_values().collect();
    pieces.sort_by_key(|piece| (piece.parts.len(), piece.parts.first().copied()));
    pieces
}

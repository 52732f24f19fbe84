//! Picks the circuits of some parts out of a whole.

use hashbrown::HashSet;

use super::branch::{Branch, End};
use crate::analysis::biconnected_components;
use crate::model::{NetId, PartId, PartKind, Wiring};

/// The branches through which current can reach `parts`, and the supplies on their rails. A part
/// without a coil stands for its contacts. A net that has lost an end gets a label.
pub(super) fn around(wiring: &Wiring, all: &[Branch], parts: &[PartId]) -> Vec<Branch> {
    let mut is_asked = vec![false; wiring.parts.len()];
    for &part in parts {
        let members = wiring.parts[part.index()].members.iter();
        let has_coil = wiring.parts[part.index()].nets.is_some();
        let members =
            members.filter(|member| !has_coil || wiring.parts[member.index()].nets.is_some());
        members
            .chain([&part])
            .for_each(|part| is_asked[part.index()] = true);
    }
    let is_target = |branch: &Branch| {
        let owner = branch.element.map(|element| wiring.owner(element));
        owner.is_some_and(|owner| {
            let has_symbol = wiring.parts[owner.index()].nets.is_some();
            is_asked[owner.index()] && has_symbol == branch.part().is_some()
        })
    };

    // With the rails as one node, a path between them is a loop.
    let rails = wiring.nets.len();
    let node = |end: End| end.wired().map_or(rails, NetId::index);
    let mut is_kept = vec![false; all.len()];
    // Other loads are left out, but for a target that gets no current without them.
    for with_loads in [false, true] {
        let is_taken = |branch| with_loads || is_target(branch) || branch.load(wiring).is_none();
        let taken: Vec<usize> = (0..all.len()).filter(|&at| is_taken(&all[at])).collect();
        let edges: Vec<_> = taken.iter().map(|&at| all[at].ends.map(node)).collect();
        for component in biconnected_components(rails + 1, &edges) {
            let members = || component.iter().map(|&edge| taken[edge]);
            let touches =
                |test: fn(&End) -> bool| members().any(|at| all[at].ends.iter().any(test));
            let is_whole = touches(|end| matches!(end, End::Left(_)))
                && touches(|end| matches!(end, End::Right(_)));
            if (with_loads || is_whole) && members().any(|at| !is_kept[at] && is_target(&all[at])) {
                members().for_each(|at| is_kept[at] = true);
            }
        }
    }

    let with =
        |kept| (all.iter().zip(&is_kept)).filter_map(move |(b, &is)| (is == kept).then_some(b));
    let nets = |branch: &Branch| branch.ends.map(End::net);
    let touched: HashSet<NetId> = with(true).flat_map(nets).collect();
    let supplies = with(false).filter(|branch| {
        (branch.part()).is_some_and(|part| wiring.kind(part) == PartKind::Supply)
            && nets(branch).iter().all(|net| touched.contains(net))
    });
    let mut shared: Vec<NetId> = with(false).flat_map(Branch::wired_nets).collect();
    shared.retain(|net| touched.contains(net));
    shared.sort_unstable();
    shared.dedup();
    let kept = with(true).chain(supplies).copied();
    kept.chain(shared.into_iter().map(Branch::label)).collect()
}

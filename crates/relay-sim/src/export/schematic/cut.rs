//! Cuts a network that cannot be drawn in one piece, with as few net labels as will do.
//!
//! Every cut takes at least one end off its wire, so cutting comes to an end.

use std::cmp::Reverse;

use hashbrown::{HashMap, HashSet};
use itertools::Itertools;

use super::branch::{Branch, End};
use super::graph::{Edge, Graph};
use crate::analysis::shortest_paths;
use crate::model::{Element, NetId, Wiring, fold, natural};

/// A net with more ends than this is a hub, such as the one behind a master switch.
const MOST_ENDS: usize = 16;

/// Folds a long rung: it ends in labels within `width` columns, and goes on below.
pub(super) fn fold_rung(network: &mut Vec<Branch>, graph: &Graph, width: usize) -> bool {
    let depths = graph.depths();
    let passing = |depth: usize| {
        let depths = &depths;
        let passes = move |edge: &&Edge| depths[edge.tail] <= depth && depth < depths[edge.head];
        let edges = graph.edges.iter().filter(passes);
        edges.filter_map(|edge| graph.nets[edge.tail].zip(graph.nets[edge.head]))
    };
    let labels = |depth| passing(depth).map(|(net, _)| net).unique().count();
    let folds = (width / 2..width).map(|depth| (labels(depth), Reverse(depth)));
    let Some((_, Reverse(depth))) = folds.filter(|&(labels, _)| labels > 0).min() else {
        return false;
    };
    let passing: HashSet<(NetId, NetId)> = passing(depth).collect();
    detach(network, |_, net, other| {
        (passing.contains(&(net, other.wired()?))).then_some(End::Left(net))
    })
}

/// Cuts the nets that join the contacts of several modules. The first module keeps the wire.
pub(super) fn at_ports(network: &mut Vec<Branch>, wiring: &Wiring) -> bool {
    let instance = |branch: &Branch| match branch.element? {
        element @ Element::Contact(_) => {
            let owner = wiring.owner(element);
            let name = wiring.name(wiring.parts[owner.index()].whole.unwrap_or(owner));
            Some(fold(name.rsplit_once('.').map_or("", |(path, _)| path)))
        }
        Element::Part(_) => None,
    };
    let mut homes: HashMap<NetId, String> = HashMap::new();
    for (branch, instance) in network.iter().filter_map(|b| Some((b, instance(b)?))) {
        for net in branch.wired_nets() {
            let home = homes.entry(net).or_insert_with(|| instance.clone());
            if natural(&instance, home).is_lt() {
                home.clone_from(&instance);
            }
        }
    }
    detach(network, |branch, net, _| {
        (instance(branch)? != homes[&net]).then_some(End::Left(net))
    })
}

/// Cuts every hub, or failing one and if `any`, the net with the most ends. The net keeps its wire
/// to what feeds it, and what it feeds starts from a label.
pub(super) fn at_hubs(network: &mut Vec<Branch>, wiring: &Wiring, any: bool) -> bool {
    let symbols = network.iter().filter(|branch| branch.element.is_some());
    let ends = symbols.flat_map(Branch::wired_nets).counts();
    let starts = network.iter().filter(|branch| {
        let is_left = |end: &End| matches!(end, End::Left(_));
        branch.ends.iter().any(is_left)
    });
    let starts: Vec<NetId> = starts.flat_map(Branch::wired_nets).collect();
    let distances = distances(network, wiring, &starts);
    let distance = |net| distances.get(&net).copied().unwrap_or(usize::MAX);
    let busiest = (ends.iter()).max_by_key(|&(&net, ends)| (ends, Reverse((distance(net), net))));
    let Some((&busiest, &most)) = busiest.filter(|&(_, &most)| any || most > MOST_ENDS) else {
        return false;
    };
    let mut kept: HashMap<NetId, usize> = HashMap::new();
    let mut keeps = |net, room: usize| {
        let kept = kept.entry(net).or_default();
        *kept += 1;
        *kept <= room
    };
    let feeds = |net, other| match other {
        End::Wired(other) => distance(other) < distance(net),
        _ => matches!(other, End::Left(_)),
    };
    let off_wire = |net, other| {
        if feeds(net, other) {
            End::Right(net)
        } else {
            End::Left(net)
        }
    };
    let cut = detach(network, |_, net, other| {
        let is_hub = ends[&net] > MOST_ENDS;
        let stays = feeds(net, other) || (!is_hub && other.wired().is_none());
        ((is_hub || net == busiest) && !(stays && keeps(net, MOST_ENDS)))
            .then(|| off_wire(net, other))
    });
    let mut seen = 0;
    cut || detach(network, |_, net, other| {
        seen += usize::from(net == busiest);
        (net == busiest && seen > most / 2).then(|| off_wire(net, other))
    })
}

/// Cuts off the half of the nets that is nearest to the first.
pub(super) fn in_half(network: &mut Vec<Branch>, wiring: &Wiring) -> bool {
    let first = network.iter().flat_map(Branch::wired_nets).min();
    let distances = distances(network, wiring, first.as_slice());
    let nets = distances.iter().map(|(&net, &distance)| (distance, net));
    let near = nets.sorted_unstable().take(distances.len() / 2);
    let near: HashSet<NetId> = near.map(|(_, net)| net).collect();
    detach(network, |_, net, other| {
        (near.contains(&net) && !near.contains(&other.wired()?)).then_some(End::Left(net))
    })
}

/// How far each wired net is from the nearest of `starts`. A load counts for many contacts.
fn distances(network: &[Branch], wiring: &Wiring, starts: &[NetId]) -> HashMap<NetId, usize> {
    let nets: Vec<NetId> = (network
        .iter()
        .flat_map(Branch::wired_nets)
        .sorted_unstable())
    .dedup()
    .collect();
    let number = |net: NetId| nets.partition_point(|&other| other < net);
    let mut onward = vec![Vec::new(); nets.len()];
    for branch in network {
        if let [End::Wired(a), End::Wired(b)] = branch.ends {
            let cost = branch.load(wiring).map_or(1, |_| network.len());
            onward[number(a)].push((cost, number(b)));
            onward[number(b)].push((cost, number(a)));
        }
    }
    onward.push(starts.iter().map(|&net| (0, number(net))).collect());
    let paths = shortest_paths(
        onward.len(),
        (0, nets.len()),
        |node| node,
        |so_far: usize, node, offer| {
            for &(cost, next) in &onward[node] {
                offer(so_far.saturating_add(cost), next);
            }
        },
    );
    let reached = nets.iter().zip(paths);
    (reached.filter_map(|(&net, path)| Some((net, path?.0)))).collect()
}

/// Offers each wired end of a symbol, with its other end, to `replace`. What is left of a net that
/// loses an end gets a label. Says whether any did.
fn detach(
    network: &mut Vec<Branch>,
    mut replace: impl FnMut(&Branch, NetId, End) -> Option<End>,
) -> bool {
    let labels = network.extract_if(.., |branch| branch.element.is_none());
    let mut labelled: Vec<NetId> = labels.map(|label| label.ends[0].net()).collect();
    let before = labelled.len();
    for branch in network.iter_mut() {
        let old = *branch;
        for (end, other) in branch.ends.iter_mut().zip([old.ends[1], old.ends[0]]) {
            if let Some(new) = end.wired().and_then(|net| replace(&old, net, other)) {
                labelled.push(new.net());
                *end = new;
            }
        }
    }
    let has_cut = labelled.len() > before;
    let wired: HashSet<NetId> = network.iter().flat_map(Branch::wired_nets).collect();
    let labelled = labelled.into_iter().sorted_unstable().dedup();
    network.extend(
        labelled
            .filter(|net| wired.contains(net))
            .map(Branch::label),
    );
    has_cut
}

//! Makes rungs of the networks, gives each its rails, and puts them in order.

use std::cmp::Reverse;

use hashbrown::{HashMap, HashSet};
use itertools::Itertools;

use super::branch::{Branch, End, load_rank, networks};
use super::cut;
use super::graph::{Graph, LEFT, RIGHT, Rails};
use super::grid::Grid;
use crate::model::{NetId, PartId, PartKind, Wiring};

/// One long rung widens every sheet, so only a drawing of few symbols may have it.
const MOST_COLUMNS: usize = 12;
const MOST_COLUMNS_OF_FEW: usize = 20;
const FEW_SYMBOLS: usize = 120;
const MOST_ROWS: usize = 40;
/// A larger network is cut without a try.
const MOST_BRANCHES: usize = 240;
/// A cut net that feeds so many networks is their left rail.
const FEWEST_ON_A_RAIL: usize = 8;

/// One network between two rails. It has a row for each of its loads.
#[derive(Debug)]
pub(super) struct Rung {
    pub rails: Rails,
    pub grid: Grid,
}

/// The rungs from top to bottom. Those between the same rails stand together, below their supply.
pub(super) fn rungs(wiring: &Wiring, branches: Vec<Branch>) -> Vec<Rung> {
    let columns = if branches.len() <= FEW_SYMBOLS {
        MOST_COLUMNS_OF_FEW
    } else {
        MOST_COLUMNS
    };
    let is_supply =
        |branch: &Branch| (branch.part()).is_some_and(|part| wiring.kind(part) == PartKind::Supply);
    let (supplies, branches): (Vec<_>, Vec<_>) = branches.into_iter().partition(is_supply);
    let sources: Vec<Rails> = (supplies.iter())
        .map(|supply| supply.ends.map(|end| Some(end.net())))
        .collect();
    let mut partners = HashMap::new();
    for &rails in sources.iter().rev() {
        partners.extend([[rails[LEFT], None], [None, rails[RIGHT]]].map(|half| (half, rails)));
        partners.insert([None; 2], rails);
    }
    let pluses: HashSet<NetId> = sources.iter().filter_map(|rails| rails[LEFT]).collect();

    let mut networks = networks(branches);
    networks.sort_by_cached_key(|network| rank(wiring, network));
    let mut rungs = Vec::new();
    for mut network in networks {
        turn_to_negative_supply(&mut network, &pluses);
        let touched = [LEFT, RIGHT].map(|side| commonest(&network, side));
        let rails = partners.get(&touched).copied().unwrap_or(touched);
        lay_out(wiring, network, rails, columns, &mut rungs);
    }
    let rails = rungs.iter().map(|rung| rung.rails).chain(sources.clone());
    let ladders: HashMap<Rails, usize> = rails.unique().zip(0..).collect();
    let mut all = Vec::new();
    for (supply, rails) in supplies.into_iter().zip(sources) {
        lay_out(wiring, vec![supply], rails, columns, &mut all);
    }
    all.append(&mut rungs);
    all.sort_by_key(|rung| ladders[&rung.rails]);
    all
}

/// A network between the middle of a split supply and its minus has that middle on its left.
fn turn_to_negative_supply(network: &mut [Branch], pluses: &HashSet<NetId>) {
    let ends = || network.iter().flat_map(|branch| branch.ends);
    let is_minus = |end| matches!(end, End::Right(net) if !pluses.contains(&net));
    if commonest(network, LEFT).is_none() && ends().any(is_minus) {
        for end in network.iter_mut().flat_map(|branch| &mut branch.ends) {
            if pluses.contains(&end.net()) {
                *end = End::Left(end.net());
            }
        }
    }
}

/// The nets that come from one side, once for each end.
fn from_side(network: &[Branch], side: usize) -> impl Iterator<Item = NetId> {
    let symbols = network.iter().filter(|branch| branch.element.is_some());
    (symbols.flat_map(|branch| branch.ends)).filter_map(move |end| match (end, side) {
        (End::Left(net), LEFT) | (End::Right(net), RIGHT) => Some(net),
        _ => None,
    })
}

fn commonest(network: &[Branch], side: usize) -> Option<NetId> {
    let counts = from_side(network, side).counts().into_iter();
    let (net, _) = counts.max_by_key(|&(net, count)| (count, Reverse(net)))?;
    Some(net)
}

/// Networks stand in the order of their first loads, and those without one come last.
fn rank(wiring: &Wiring, network: &[Branch]) -> (bool, Option<(u8, PartId)>) {
    let loads = network.iter().filter_map(|branch| branch.load(wiring));
    let first = loads.map(|load| load_rank(wiring, load)).min();
    (first.is_none(), first)
}

fn lay_out(
    wiring: &Wiring,
    network: Vec<Branch>,
    rails: Rails,
    columns: usize,
    rungs: &mut Vec<Rung>,
) {
    let mut open = vec![(network, rails)];
    while let Some((mut network, rails)) = open.pop() {
        let grid = (network.len() <= MOST_BRANCHES)
            .then(|| Grid::new(wiring, Graph::new(wiring, &network, rails)));
        let fed_before: HashSet<NetId> = from_side(&network, LEFT).collect();
        let mut by_module = false;
        let mut cut_at_ports = |network: &mut Vec<Branch>| {
            by_module = cut::at_ports(network, wiring);
            by_module
        };
        let has_cut = match &grid {
            Some(grid) => {
                let few = 3 + grid.rows.len() / 16;
                let is_tangled = grid.crossings > few;
                let is_wide = grid.width() > columns;
                (is_tangled || is_wide || grid.height > MOST_ROWS)
                    && ((is_tangled && cut_at_ports(&mut network))
                        || (is_wide && cut::fold_rung(&mut network, &grid.graph, columns))
                        || cut::at_hubs(&mut network, wiring, grid.crossings <= 8 * few)
                        || cut::in_half(&mut network, wiring))
            }
            None => {
                cut::at_hubs(&mut network, wiring, false)
                    || cut_at_ports(&mut network)
                    || cut::in_half(&mut network, wiring)
            }
        };
        if !has_cut {
            let grid = grid.expect("a large network has a hub or two halves");
            rungs.push(Rung { rails, grid });
            continue;
        }

        let mut pieces = networks(network);
        let new_feeds = |piece: &[Branch]| {
            let feeds = from_side(piece, LEFT).filter(|net| !fed_before.contains(net));
            feeds.unique().collect::<Vec<_>>()
        };
        if by_module {
            pieces.sort_by_cached_key(|piece| {
                let contacts = piece.iter().filter(|branch| branch.part().is_none());
                (contacts.filter_map(|branch| Some(wiring.owner(branch.element?)))).min()
            });
        } else {
            pieces.sort_by_cached_key(|piece| (!new_feeds(piece).is_empty(), rank(wiring, piece)));
        }
        let fed = pieces.iter().flat_map(|piece| new_feeds(piece)).counts();
        for piece in pieces.into_iter().rev() {
            let hub = commonest(&piece, LEFT).filter(|net| fed.get(net) >= Some(&FEWEST_ON_A_RAIL));
            open.push((piece, [hub.or(rails[LEFT]), rails[RIGHT]]));
        }
    }
}

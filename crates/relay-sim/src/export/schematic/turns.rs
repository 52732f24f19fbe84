//! The order in which a draughtsman would draw the paths at a fork.

use super::branch::load_rank;
use super::graph::{Graph, Item, LEFT};
use crate::model::{Element, PartId, Wiring};

const NO_LOAD: (u8, PartId) = (u8::MAX, PartId(u32::MAX));

/// Each edge's turn. Paths go by their loads, but one that a relay makes comes after that relay's own.
/// Of the paths to one load, a button's is first, and the one by which a relay holds itself is last.
pub(super) fn natural_turns(wiring: &Wiring, graph: &Graph) -> Vec<i64> {
    // For each node, the first load that it leads to, and the edges to the right rail that way.
    let mut ahead = vec![(NO_LOAD, 0); graph.nets.len()];
    let mut keys = Vec::new();
    for &node in graph.order.iter().rev() {
        let way = |&index: &usize| {
            let edge = graph.edges[index];
            let (load, length) = ahead[edge.head];
            match edge.item {
                Item::Symbol { element, .. } if edge.is_load => {
                    (load_rank(wiring, wiring.owner(element)), length + 1)
                }
                _ => (load, length + 1),
            }
        };
        let ways: Vec<_> = graph.onward[node].iter().map(way).collect();
        for (&index, &(load, length)) in graph.onward[node].iter().zip(&ways) {
            let contact = match graph.edges[index].item {
                Item::Symbol {
                    element: Element::Contact(contact),
                    ..
                } => Some(wiring.contacts[contact as usize]),
                _ => None,
            };
            let makes = contact.filter(|contact| contact.closed_when && node != LEFT);
            let cause = ways
                .iter()
                .find(|(load, _)| makes.is_some_and(|makes| makes.part == load.1));
            let place = cause.map_or(load, |&(cause, _)| cause.max(load));
            let holds = contact.is_some_and(|contact| contact.part == load.1);
            let is_relay = contact.is_some_and(|contact| !wiring.kind(contact.part).is_manual());
            keys.push((place, place != load, holds, is_relay, length, index));
        }
        ahead[node] = ways.into_iter().min().unwrap_or((NO_LOAD, 0));
    }
    keys.sort_unstable();
    let mut turns = vec![0; keys.len()];
    for (turn, (.., edge)) in (0..).zip(keys) {
        turns[edge] = turn;
    }
    turns
}

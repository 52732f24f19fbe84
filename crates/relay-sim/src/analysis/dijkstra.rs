//! Dijkstra's shortest paths, over numbered nodes.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// For each of `nodes` nodes, the least cost of reaching it and the last edge of that path.
///
/// `head` gives the node at which an edge arrives. `expand` is called once for each node, nearest
/// first, with its cost and last edge; it offers each edge onward, with the whole cost of that path.
/// Of equal costs, the least edge comes first.
pub(crate) fn shortest_paths<C: Copy + Ord, E: Copy + Ord>(
    nodes: usize,
    start: (C, E),
    head: impl Fn(E) -> usize,
    mut expand: impl FnMut(C, E, &mut dyn FnMut(C, E)),
) -> Vec<Option<(C, E)>> {
    let (mut best, mut done) = (vec![None; nodes], vec![false; nodes]);
    best[head(start.1)] = Some(start);
    let mut frontier = BinaryHeap::from([Reverse(start)]);
    while let Some(Reverse((cost, edge))) = frontier.pop() {
        if std::mem::replace(&mut done[head(edge)], true) {
            continue;
        }
        expand(cost, edge, &mut |cost, edge| {
            let node = head(edge);
            if !done[node] && best[node].is_none_or(|known| (cost, edge) < known) {
                best[node] = Some((cost, edge));
                frontier.push(Reverse((cost, edge)));
            }
        });
    }
    best
}

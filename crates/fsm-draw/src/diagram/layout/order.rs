//! Orders each layer for few crossings: sweeps by barycentre, and swaps of neighbours.

use fsm_core::support::mix;

use super::layers::Layers;

const SWEEPS: usize = 6;

/// Leaves the best order that it finds. A small level gets up to
/// `shuffles` tries, each from an order that is shuffled by `seed`.
pub fn untangle(layers: &mut Layers, seed: u64, shuffles: usize) {
    let count = layers.rows.len();
    let mut best = (usize::MAX, Vec::new());
    for attempt in 0..(1500 / layers.segments.len().max(1)).clamp(1, shuffles) as u64 {
        if attempt > 0 {
            let salt = mix(seed << 32 | attempt);
            for layer in 0..count {
                sort(layers, layer, &|_, node| {
                    Some(mix(salt ^ node as u64) as i64)
                });
            }
        }
        for sweep in 0..SWEEPS {
            // The side of each node that faces the layers already swept.
            let side = (sweep + attempt as usize) % 2;
            for step in 0..count {
                let layer = if side == 0 { step } else { count - 1 - step };
                sort(layers, layer, &|layers, node| {
                    barycentre(layers, node, side)
                });
            }
            // Swaps that gain nothing can open the way for some that do.
            swap_neighbours(layers, sweep % 4 >= 2);
            let found = crossings(layers);
            if found == 0 {
                return;
            } else if found < best.0 {
                best = (found, layers.rows.clone());
            }
        }
    }
    for (layer, row) in best.1.into_iter().enumerate() {
        layers.set_row(layer, row);
    }
}

fn barycentre(layers: &Layers, node: usize, side: usize) -> Option<i64> {
    let segments = &layers.nodes[node].sides[side];
    let keys = segments
        .iter()
        .map(|&it| layers.key(layers.segments[it][side]));
    keys.sum::<i64>().checked_div(segments.len() as i64)
}

/// Nodes with no key keep their places.
fn sort(layers: &mut Layers, layer: usize, key: &dyn Fn(&Layers, usize) -> Option<i64>) {
    if layers.locked[layer] || layers.rows[layer].len() < 2 {
        return;
    }
    let old = &layers.rows[layer];
    let keyed = (0..old.len()).filter_map(|place| Some((key(layers, old[place])?, place)));
    let keyed: Vec<(i64, usize)> = keyed.collect();
    let (mut sorted, mut row) = (keyed.clone(), old.clone());
    sorted.sort_unstable();
    for ((_, to), (_, from)) in keyed.into_iter().zip(sorted) {
        row[to] = old[from];
    }
    layers.set_row(layer, row);
}

fn swap_neighbours(layers: &mut Layers, mut on_ties: bool) {
    for _ in 0..8 {
        let mut has_swapped = false;
        for layer in 0..layers.rows.len() {
            if layers.locked[layer] {
                continue;
            }
            for place in 1..layers.rows[layer].len() {
                let (left, right) = (layers.rows[layer][place - 1], layers.rows[layer][place]);
                let (kept, swapped) = crossings_between(layers, left, right);
                if swapped < kept || on_ties && kept > 0 && swapped == kept {
                    layers.rows[layer].swap(place - 1, place);
                    (layers.nodes[left].place, layers.nodes[right].place) = (place, place - 1);
                    has_swapped = true;
                }
            }
        }
        if !has_swapped {
            return;
        }
        on_ties = false;
    }
}

/// How often the lines of two neighbours cross as they stand, and how often if they swap.
fn crossings_between(layers: &Layers, left: usize, right: usize) -> (usize, usize) {
    let (mut kept, mut swapped) = (0, 0);
    for side in 0..2 {
        for &one in &layers.nodes[left].sides[side] {
            for &other in &layers.nodes[right].sides[side] {
                let lead = lead(layers, one, other, side);
                kept += usize::from(lead > 0);
                swapped += usize::from(lead < 0);
            }
        }
    }
    (kept, swapped)
}

/// How far right of `other` the segment `one` has its `end`. A loose port gives way to any on its node.
fn lead(layers: &Layers, one: usize, other: usize, end: usize) -> i64 {
    let (one, other) = (layers.segments[one][end], layers.segments[other][end]);
    if one.node != other.node {
        layers.nodes[one.node].place as i64 - layers.nodes[other.node].place as i64
    } else if let (Some(one), Some(other)) = (one.offset, other.offset) {
        i64::from(one - other)
    } else {
        0
    }
}

pub fn crossings(layers: &Layers) -> usize {
    let (mut count, mut below) = (0, Vec::new());
    for row in &layers.rows {
        below.clear();
        for &node in row {
            for &one in &layers.nodes[node].sides[1] {
                for &other in &below {
                    count +=
                        usize::from(lead(layers, one, other, 0) * lead(layers, one, other, 1) < 0);
                }
                below.push(one);
            }
        }
    }
    count
}

//! Hopcroft and Tarjan's biconnected components, over numbered nodes.

/// Groups the edges so that two are together exactly if some simple cycle passes both.
pub(crate) fn biconnected_components(nodes: usize, edges: &[[usize; 2]]) -> Vec<Vec<usize>> {
    let mut components = Vec::new();
    let mut neighbours = vec![Vec::new(); nodes];
    for (edge, &[a, b]) in edges.iter().enumerate() {
        if a == b {
            components.push(vec![edge]);
        } else {
            neighbours[a].push((b, edge));
            neighbours[b].push((a, edge));
        }
    }
    // Depths count from 1, so 0 marks a node that has not been seen.
    let (mut depths, mut lowest) = (vec![0; nodes], vec![0; nodes]);
    let mut unassigned = Vec::new();
    for root in 0..nodes {
        if depths[root] > 0 {
            continue;
        }
        depths[root] = 1;
        // Each node of the path, the edge that led to it, and that edge's place in `unassigned`.
        let mut path = vec![(root, usize::MAX, 0)];
        while let Some(&(node, entry, place)) = path.last() {
            match neighbours[node].pop() {
                Some((next, edge)) if depths[next] == 0 => {
                    path.push((next, edge, unassigned.len()));
                    (depths[next], lowest[next]) = (path.len(), path.len());
                    unassigned.push(edge);
                }
                Some((next, edge)) if edge != entry && depths[next] < depths[node] => {
                    lowest[node] = lowest[node].min(depths[next]);
                    unassigned.push(edge);
                }
                Some(_) => {}
                None => {
                    path.pop();
                    if let Some(&(parent, ..)) = path.last() {
                        lowest[parent] = lowest[parent].min(lowest[node]);
                        if lowest[node] >= depths[parent] {
                            components.push(unassigned.split_off(place));
                        }
                    }
                }
            }
        }
    }
    components
}

#[cfg(test)]
mod tests {
    use super::biconnected_components;

    #[test]
    fn cycles_that_share_one_node_stay_apart() {
        let edges = [
            [0, 1],
            [1, 2],
            [2, 0],
            [2, 3],
            [3, 2],
            [3, 4],
            [4, 4],
            [5, 6],
        ];
        let mut found = biconnected_components(8, &edges);
        found.iter_mut().for_each(|edges| edges.sort_unstable());
        found.sort();
        assert_eq!(found, [&[0, 1, 2][..], &[3, 4], &[5], &[6], &[7]]);
    }
}

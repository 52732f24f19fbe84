//! Strongly connected components, with no recursion.

use std::convert::Infallible;

const UNSEEN: u32 = 0;
const DONE: u32 = u32::MAX;

/// Calls `found` with each component that `roots` reach, in a graph of `len` nodes. A component
/// comes after all those that it leads to.
pub(crate) fn strongly_connected<I: Iterator<Item = u32>>(
    len: usize,
    roots: impl IntoIterator<Item = u32>,
    successors: impl FnMut(u32) -> I,
    mut found: impl FnMut(&[u32]),
) {
    let Ok(()) = try_strongly_connected(len, roots, successors, |component| {
        found(component);
        Ok::<(), Infallible>(())
    });
}

/// The same, but `found` can stop the search. This is Pearce's form of Tarjan's algorithm.
pub(crate) fn try_strongly_connected<I: Iterator<Item = u32>, Stop>(
    len: usize,
    roots: impl IntoIterator<Item = u32>,
    mut successors: impl FnMut(u32) -> I,
    mut found: impl FnMut(&[u32]) -> Result<(), Stop>,
) -> Result<(), Stop> {
    // For an open node: the lowest place in `open`, from 1, that it is known to reach.
    let mut low = vec![UNSEEN; len];
    let mut open: Vec<u32> = Vec::new();
    let mut path: Vec<(u32, I)> = Vec::new();
    for root in roots {
        let mut entering = (low[root as usize] == UNSEEN).then_some(root);
        loop {
            if let Some(node) = entering.take() {
                open.push(node);
                low[node as usize] = open.len() as u32;
                path.push((node, successors(node)));
            }
            let Some((node, rest)) = path.last_mut() else {
                break;
            };
            let node = *node as usize;
            for next in rest {
                if low[next as usize] == UNSEEN {
                    entering = Some(next);
                    break;
                }
                low[node] = low[node].min(low[next as usize]);
            }
            if entering.is_some() {
                continue;
            }
            path.pop();
            let place = low[node] as usize - 1;
            if open[place] as usize == node {
                found(&open[place..])?;
                open.drain(place..).for_each(|n| low[n as usize] = DONE);
            } else if let Some(&(parent, _)) = path.last() {
                low[parent as usize] = low[parent as usize].min(low[node]);
            }
        }
    }
    Ok(())
}

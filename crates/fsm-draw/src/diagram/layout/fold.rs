//! Other ranks to try for a picture that is too long for a page. Most put groups side by side.

use super::plan::{End, Level};
use crate::diagram::Form;
use crate::diagram::scene::Scene;

/// Ranks for `level` that differ from its own by one change around a group.
pub fn variants(scene: &Scene, level: &Level) -> Vec<Vec<usize>> {
    let (ranks, count) = (&level.ranks, level.members.len());
    let is_group = |member: usize| scene.boxes[level.members[member]].is_group();
    let mut neighbours = vec![Vec::new(); count];
    for leg in &level.legs {
        if let [Some(one), Some(other)] = leg.ends.map(End::member) {
            neighbours[one].push(other);
            neighbours[other].push(one);
        }
    }
    let mut variants = Vec::new();
    let parent = level.members.first().and_then(|&it| scene.boxes[it].parent);
    if parent.is_some_and(|it| scene.boxes[it].form == Form::Parallel) {
        return variants;
    }
    let mut add = |variant: Vec<usize>| {
        // An arrow between two small boxes of one rank would turn round for little gain.
        let is_apart = |one: usize| {
            let is_apart =
                |&it: &usize| variant[one] != variant[it] || is_group(one) || is_group(it);
            neighbours[one].iter().all(is_apart)
        };
        let variant = without_gaps(&variant);
        if (0..count).all(is_apart) && variant != *ranks && !variants.contains(&variant) {
            variants.push(variant);
        }
    };
    for group in (0..count).filter(|&member| is_group(member)) {
        // Its rank takes in the next.
        add(ranks
            .iter()
            .map(|&rank| rank - usize::from(rank > ranks[group]))
            .collect());
        // A neighbour moves above, beside or below it, and takes along what hangs on it alone.
        for &moved in &neighbours[group] {
            for place in 0..3 {
                let mut variant: Vec<usize> = ranks.iter().map(|rank| rank + 1).collect();
                variant[moved] = ranks[group] + place;
                for &hanger in neighbours[moved].iter().filter(|&&it| !is_group(it)) {
                    if ranks[hanger] > ranks[moved]
                        && neighbours[hanger].iter().all(|&it| it == moved)
                    {
                        variant[hanger] = variant[moved] + 1;
                    }
                }
                add(variant);
            }
        }
    }
    variants
}

/// The same order of ranks, numbered from 0 with none left empty.
fn without_gaps(ranks: &[usize]) -> Vec<usize> {
    let mut used = ranks.to_vec();
    used.sort_unstable();
    used.dedup();
    ranks
        .iter()
        .map(|rank| used.partition_point(|it| it < rank))
        .collect()
}

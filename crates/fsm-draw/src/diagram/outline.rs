//! Plain text: the tree of boxes, each with the rows that leave it.

use std::collections::HashMap;

use super::{Diagram, Form, Source};
use crate::text::one_line;

/// Deeper boxes are indented no further, so that the text stays in proportion to the diagram.
const DEEPEST: usize = 32;

pub(super) fn render(diagram: &Diagram) -> String {
    let (names, root) = (names(diagram), diagram.nodes.len());
    let (stand_ins, hidden) = diagram.stand_ins();
    let mut children = vec![Vec::new(); root + 1];
    let mut lines: Vec<Vec<String>> = vec![Vec::new(); root + 1];
    for (index, node) in diagram.nodes.iter().enumerate() {
        if stand_ins[index] == index {
            children[node.parent.unwrap_or(root)].push(index);
            lines[index].extend(
                node.notes
                    .iter()
                    .flat_map(|note| note.lines().map(one_line)),
            );
        }
    }
    for link in diagram.links.iter().filter(|link| link.is_seen(&stand_ins)) {
        let (owner, prefix) = match link.source {
            Source::Start(owner) => (owner.unwrap_or(root), "start".to_owned()),
            Source::Node(node) if stand_ins[node] == node => (node, String::new()),
            Source::Node(node) => (stand_ins[node], format!("{}:", names[node])),
        };
        let targets = Vec::from_iter(link.targets.iter().map(|&to| &*names[to])).join(" & ");
        let flag = if link.highlight { "▶" } else { "" };
        let arrow = if targets.is_empty() { "" } else { "→" };
        let mut parts = vec![flag, &prefix, &link.label, arrow, &targets];
        parts.retain(|part| !part.is_empty());
        lines[owner].push(one_line(&parts.join(" ")));
    }

    let mut text = String::new();
    // A box, and what stands before its heading and before the lines under it.
    let mut pending = vec![(root, String::new(), String::new())];
    while let Some((index, branch, trunk)) = pending.pop() {
        let heading = match names.get(index) {
            Some(name) => heading(diagram, index, name, hidden[index]),
            None => one_line(&diagram.title),
        };
        text += &format!("{branch}{heading}\n");
        let bar = if children[index].is_empty() {
            ' '
        } else {
            '│'
        };
        for line in &lines[index] {
            text += &format!("{trunk}{bar} {line}\n");
        }
        let indents = trunk.chars().count() < 3 * DEEPEST;
        for (place, &child) in children[index].iter().rev().enumerate() {
            let (branch, below) = if place == 0 {
                ("└─ ", "   ")
            } else {
                ("├─ ", "│  ")
            };
            let below = if indents { below } else { "" };
            pending.push((child, format!("{trunk}{branch}"), format!("{trunk}{below}")));
        }
    }
    text
}

/// Boxes that share a name are numbered, since a line names its target and cannot point at it.
fn names(diagram: &Diagram) -> Vec<String> {
    let mut uses: HashMap<&str, (usize, usize)> = HashMap::new();
    for node in &diagram.nodes {
        uses.entry(node.path()).or_default().0 += 1;
    }
    let mut names = Vec::new();
    for node in &diagram.nodes {
        let (all, so_far) = uses.entry(node.path()).or_default();
        *so_far += 1;
        names.push(match all {
            1 => one_line(&node.label),
            _ => format!("{} #{so_far}", one_line(&node.label)),
        });
    }
    names
}

fn heading(diagram: &Diagram, index: usize, name: &str, hidden: usize) -> String {
    let node = &diagram.nodes[index];
    let flags = [
        (node.start, "start"),
        (node.end, "final"),
        (node.form == Form::Parallel, "regions"),
        (node.form == Form::History { deep: false }, "history"),
        (node.form == Form::History { deep: true }, "deep history"),
    ];
    let words = flags.iter().filter(|(holds, _)| *holds);
    let mut words: Vec<String> = words.map(|&(_, word)| word.to_owned()).collect();
    words.extend((node.machine.iter()).map(|machine| format!("holds {}", one_line(machine))));
    words.extend(super::shut::summary(hidden));
    let flag = if node.highlight { "▶ " } else { "" };
    if words.is_empty() {
        format!("{flag}{name}")
    } else {
        format!("{flag}{name} ({})", words.join(", "))
    }
}

//! Graphviz's DOT. Nodes are named by number, so the user's text stands only in quoted labels.

use super::scene::{LIT_INK, Scene, Shape};
use super::{Direction, Form};

pub(super) fn render(scene: &Scene) -> String {
    let direction = if scene.direction == Direction::Right {
        "LR"
    } else {
        "TB"
    };
    let mut lines = vec![
        format!("digraph \"{}\" {{", escape(&scene.title)),
        format!("    graph [compound=true, rankdir={direction}, fontname=Helvetica, fontsize=12];"),
        "    node [shape=box, style=\"rounded,filled\", fontname=Helvetica, fontsize=12];"
            .to_owned(),
        "    edge [fontname=Helvetica, fontsize=11];".to_owned(),
    ];
    for visit in scene.outline() {
        let (index, indent, shape) = (visit.index, visit.indent(), &scene.boxes[visit.index]);
        if visit.closes {
            lines.push(format!("{indent}}}"));
            continue;
        }
        if shape.start {
            lines.push(format!(
                "{indent}start{index} [shape=point, width=0.12, fillcolor=black, label=\"\"];"
            ));
        }
        let (ink, fill) = shape.colours();
        let look = format!(
            "label=\"{}\", color=\"{ink}\", fillcolor=\"{fill}\"",
            box_label(shape)
        );
        let dashed = if shape.is_region { ",dashed" } else { "" };
        if shape.is_group() {
            lines.push(format!("{indent}subgraph cluster{index} {{"));
            lines.push(format!(
                "{indent}    graph [{look}, style=\"rounded,filled{dashed}\"];"
            ));
        } else {
            let form = match shape.form {
                Form::Start => ", shape=point, width=0.12",
                Form::Fork if scene.direction == Direction::Right => {
                    ", style=filled, width=0.05, height=0.6"
                }
                Form::Fork => ", style=filled, width=0.6, height=0.05",
                Form::History { .. } => ", shape=ellipse",
                _ if shape.is_region => ", style=\"rounded,filled,dashed\"",
                _ => "",
            };
            let end = if shape.end { ", peripheries=2" } else { "" };
            lines.push(format!("{indent}n{index} [{look}{form}{end}];"));
        }
    }
    // An edge cannot end on a cluster. It ends on a node inside and is cut at the cluster's border.
    let cut = |key: &str, index: usize| {
        scene.boxes[index]
            .is_group()
            .then(|| format!("{key}=cluster{index}"))
    };
    for index in (0..scene.boxes.len()).filter(|&index| scene.boxes[index].start) {
        let options = cut("lhead", index)
            .map(|option| format!(" [{option}]"))
            .unwrap_or_default();
        lines.push(format!(
            "    start{index} -> n{}{options};",
            scene.entrance(index)
        ));
    }
    for arrow in &scene.arrows {
        let label: String = arrow
            .label
            .iter()
            .map(|line| format!(" {}\\l", escape(line)))
            .collect();
        let mut options = vec![format!("label=\"{label}\"")];
        options.extend(
            cut("ltail", arrow.from)
                .into_iter()
                .chain(cut("lhead", arrow.to)),
        );
        // Room for the label outside the cluster.
        options.extend((options.len() > 1).then(|| "minlen=2".to_owned()));
        options.extend(
            arrow
                .highlight
                .then(|| format!("color=\"{LIT_INK}\", fontcolor=\"{LIT_INK}\", penwidth=2")),
        );
        let (from, to) = (scene.entrance(arrow.from), scene.entrance(arrow.to));
        lines.push(format!("    n{from} -> n{to} [{}];", options.join(", ")));
    }
    lines.join("\n") + "\n}\n"
}

/// `\n` ends a centred line, and `\l` one that is set to the left.
fn box_label(shape: &Shape) -> String {
    let label = shape.label.iter().map(|line| escape(line) + "\\n");
    label
        .chain(shape.notes.iter().map(|line| escape(line) + "\\l"))
        .collect()
}

/// Graphviz reads HTML entities in plain labels too.
fn escape(line: &str) -> String {
    line.replace('\\', "\\\\")
        .replace('"', "\\\"")
        .replace('&', "&amp;")
}

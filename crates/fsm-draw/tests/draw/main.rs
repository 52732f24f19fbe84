//! `fsm-draw` as its users meet it.

mod charts;
mod diagrams;
mod geometry;
mod layout;
mod pages;
mod plots;
mod tools;

/// Labels that mean something in XML, DOT, Mermaid or Markdown.
const AWKWARD: &[&str] = &[
    "say \"hi\" and 'bye'",
    "Главарь [n ≥ 2] {x}",
    "</text><b>&amp; ]]>",
    "a\\nb \\N \\",
    "a --> b; c : d ::: e",
    "%% #35; `x` *y* _z_ $$1$$",
    "direction LR",
    "1. [[fork]] <<choice>> [a](b)",
    "- state end note",
];

/// The lines of text in an SVG, which must be well-formed.
fn texts(svg: &str) -> Vec<String> {
    let document = roxmltree::Document::parse(svg).unwrap();
    let texts = document
        .descendants()
        .filter(|node| node.has_tag_name("text"));
    texts
        .map(|node| node.text().unwrap_or_default().trim().to_owned())
        .collect()
}

/// Each awkward label as a superstate, a state, a note of each, and an edge.
fn awkward_diagram() -> fsm_draw::Diagram {
    use fsm_draw::{Diagram, Edge, Node};
    let mut diagram = Diagram::new(AWKWARD.join(" "));
    let mut last = diagram.add_node(Node::new("first").start());
    for &label in AWKWARD {
        let outer = diagram.add_node(Node::new(label).note(label));
        let inner = diagram.add_node(
            Node::new(label)
                .note(label)
                .inside(outer)
                .start()
                .end()
                .highlight(),
        );
        diagram.add_edge(Edge::new(last, outer).label(label));
        last = inner;
    }
    diagram
}

fn assert_each_label_stands_five_times(lines: &[String]) {
    for label in AWKWARD {
        assert_eq!(
            lines
                .iter()
                .filter(|line| line.replace('\u{A0}', " ").trim() == *label)
                .count(),
            5,
            "{label:?} in {lines:?}"
        );
    }
}

use fsm_core::{Describe, automaton};
use fsm_draw::{Diagram, Edge, Error, Node};

use crate::{assert_each_label_stands_five_times, awkward_diagram, texts};

automaton! {
    pub struct Oven { pub limit: u8 }
    #[derive(Clone, Debug)]
    pub states State { Off, On contains { Heating, Holding }, final Broken }
    #[allow(dead_code)]
    #[derive(Debug)]
    pub events Event { Switch, Reading { degrees: u8 }, Reset }
    #[allow(dead_code)]
    #[derive(Debug)]
    pub outputs Output { Lamp(bool) }
    table {
        Off + Switch => On;
        On + Switch => Off;
        On + Reset => Heating;
        Heating + Reading { degrees } [degrees >= self.limit] => Holding;
        _ + Reading { degrees: 255 } => Broken;
        On + Reading => ignore;
        entry On / Lamp(true);
    }
}

#[test]
fn a_long_label_breaks_between_its_actions() {
    let mut diagram = Diagram::new("");
    let node = diagram.add_node(Node::new("A"));
    diagram.add_edge(
        Edge::new(node, node).label("visit [lamp on] / switch off; count + 1; declare at n"),
    );
    assert_eq!(
        texts(&diagram.svg().unwrap()),
        [
            "A",
            "visit [lamp on] / switch off;",
            "count + 1; declare at n"
        ]
    );
}

#[test]
fn the_graph_shows_superstates_guards_and_actions() {
    assert_eq!(
        Diagram::states(&Oven::GRAPH).mermaid(),
        r#"stateDiagram-v2
    state "Off" as n0
    [*] --> n0
    state "On" as n1 {
        state "entry / Lamp(true)<br>Reading / ignore<br>Reset → Heating" as notes1
        class notes1 notes
        state "Heating" as n2
        [*] --> n2
        state "Holding" as n3
    }
    state "Broken" as n4
    n4 --> [*]
    n0 --> n1 : Switch
    n1 --> n0 : Switch
    n2 --> n3 : Reading(degrees) [degrees #62;= limit]
    n0 --> n4 : Reading(degrees#58; 255)
    n1 --> n4 : Reading(degrees#58; 255)
    classDef notes fill:none,stroke:none
"#
    );
}

#[test]
fn the_interface_has_events_and_inputs_left_and_outputs_right() {
    let svg = Diagram::interface(&Oven::GRAPH).svg().unwrap();
    let document = roxmltree::Document::parse(&svg).unwrap();
    let x = |text: &str| -> f64 {
        let node = document
            .descendants()
            .find(|node| node.has_tag_name("text") && node.text() == Some(text));
        node.unwrap().attribute("x").unwrap().parse().unwrap()
    };
    assert!(
        x("Switch").max(x("Reading.degrees")).max(x("limit")) < x("Oven") && x("Oven") < x("Lamp")
    );
}

#[test]
fn labels_stay_text_in_svg() {
    assert_each_label_stands_five_times(&texts(&awkward_diagram().svg().unwrap()));
    let mut diagram = Diagram::new("\0");
    diagram.add_node(Node::new("a\u{1b}b\u{FFFF}"));
    assert_eq!(texts(&diagram.svg().unwrap()), ["a\u{FFFD}b\u{FFFD}"]);
}

#[test]
fn a_diagram_too_large_to_lay_out_is_refused_and_still_has_its_dot() {
    let mut diagram = Diagram::new("");
    assert!(texts(&diagram.svg().unwrap()).is_empty());
    let chain: Vec<_> = (0..200)
        .map(|number| diagram.add_node(Node::new(number.to_string())))
        .collect();
    for pair in chain.windows(2) {
        diagram.add_edge(Edge::new(pair[0], pair[1]));
        diagram.add_edge(Edge::new(pair[1], chain[0]));
    }
    assert!(matches!(
        diagram.svg(),
        Err(Error::TooLarge {
            parts: "layers crossed by arrows",
            ..
        })
    ));
    (0..101).for_each(|_| _ = diagram.add_node(Node::new("")));
    assert_eq!(
        diagram.svg().unwrap_err().to_string(),
        "the picture has 301 boxes, and the limit is 300"
    );
    assert_eq!(diagram.dot().matches(" -> ").count(), 398);
}

#[test]
fn a_missing_or_stale_picture_fails_its_test() {
    if std::env::var_os("FSM_DRAW_UPDATE").is_some() {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let (path, diagram) = (
        folder.path().join("oven.MMD"),
        Diagram::states(&Oven::GRAPH),
    );
    let fault = || {
        std::panic::catch_unwind(|| diagram.assert_fresh(&path))
            .err()
            .map(|text| *text.downcast::<String>().unwrap())
    };
    assert!(fault().unwrap().contains("cannot be read"));
    std::fs::write(&path, diagram.mermaid().replace("Holding", "Cooling")).unwrap();
    assert!(
        fault()
            .unwrap()
            .contains("is stale; to write it, run this test with FSM_DRAW_UPDATE=1")
    );
    std::fs::write(
        &path,
        format!("\u{FEFF}{}", diagram.mermaid().replace('\n', "\r\n")),
    )
    .unwrap();
    assert_eq!(fault(), None);
}

//! What a statechart has beyond nested states, in every format and on the page.

use fsm_core::view::{Chart, Row, State, View};
use fsm_core::{Describe, Runner, automaton};
use fsm_draw::page::{Frame, Recorder, Scene};
use fsm_draw::{Diagram, Edge, Error, Node};

use crate::layout::{faultless, random_chart};
use crate::pages::{diagram, track};
use crate::{AWKWARD, awkward_diagram, texts};

automaton! {
    pub struct Scan;
    #[derive(Clone, Debug)]
    pub states ScanState { Sweeping, final Found }
    pub events ScanEvent { Lock }
    table {
        Sweeping + Lock => Found;
    }
}

automaton! {
    pub struct Radio;
    #[derive(Clone, Debug)]
    pub states RadioState {
        Off,
        On regions {
            Tuner contains { deep history Last, Tuned, Seeking holds Scan },
            Display contains { Lit, Dark },
            Sound contains { history Level, Loud, Muted },
        },
    }
    #[allow(dead_code)]
    #[derive(Clone, Debug)]
    pub events Event { Power, Alarm, Seek, Signal, Touch, Mute, Save }
    #[derive(Debug)]
    pub outputs Output { Beep }
    table {
        default Level / Beep => Loud;
        Off + Power => Last & Level;
        Off + Alarm => Dark;
        On + Power => Off;
        Tuned + Seek / raise Touch => Seeking;
        Seeking + Signal => pass ScanEvent::Lock;
        Seeking + Seek => defer;
        Seeking + done => Tuned;
        Lit + after 30s => Dark;
        Lit | Dark + Touch => Lit;
        Loud [in Seeking] => Muted;
        Loud + Mute => Muted;
        Sound + Mute => reenter Loud;
        output Seeking + _;
        timer Tuned / Save after 5s;
        Tuned + Save / Beep => stay;
    }
}

fn radio() -> Diagram {
    Diagram::states(&Radio::GRAPH)
}

#[test]
fn the_text_form_names_every_feature() {
    assert_eq!(
        radio().text(),
        "\
Radio
├─ Off (start)
│    Power → Last & Level
│    Alarm → Dark
└─ On (regions)
   │ Power → Off
   ├─ Tuner
   │  ├─ Last (deep history)
   │  ├─ Tuned (start)
   │  │    timer / Save after 5s
   │  │    Seek / raise Touch → Seeking
   │  │    Save / Beep
   │  └─ Seeking (holds Scan)
   │     │ Signal / pass down
   │     │ Seek / defer
   │     │ done → Tuned
   │     ├─ Sweeping (start)
   │     │    Lock → Found
   │     └─ Found (final)
   ├─ Display
   │  ├─ Lit (start)
   │  │    after 30s → Dark
   │  │    Touch → Lit
   │  └─ Dark
   │       Touch → Lit
   └─ Sound
      │ Mute (reenter) → Loud
      ├─ Level (history)
      │    / Beep → Loud
      ├─ Loud (start)
      │    always [in Seeking] → Muted
      │    Mute → Muted
      └─ Muted
"
    );
}

#[test]
fn the_text_form_keeps_labels_as_written_and_numbers_boxes_of_one_name() {
    let text = awkward_diagram().text();
    for label in AWKWARD {
        assert!(text.contains(&format!(" {label} → {label} #1\n")), "{text}");
    }
    let mut diagram = Diagram::new("");
    diagram.add_node(Node::new("a\u{1b}[2J\nb"));
    assert_eq!(diagram.text(), "\n└─ a\u{FFFD}[2J b\n");
}

#[test]
fn regions_stand_side_by_side_in_their_order() {
    let picture = faultless(&radio());
    let regions = ["Tuner", "Display", "Sound"].map(|name| picture.box_of(name));
    for pair in regions.windows(2) {
        assert!(pair[0][2] < pair[1][0]);
        assert_eq!([pair[0][1], pair[0][3]], [pair[1][1], pair[1][3]]);
    }
    assert!(picture.joins("H Level", "Loud") && picture.joins("Seeking: Scan", "Tuned"));
    radio().assert_fresh("../../docs/img/radio.svg");
}

#[test]
fn dot_and_mermaid_mark_regions_histories_and_forks() {
    let (dot, mermaid) = (radio().dot(), radio().mermaid());
    assert_eq!(dot.matches("dashed").count(), 3);
    assert_eq!(dot.matches("shape=ellipse").count(), 2);
    assert_eq!(
        mermaid.lines().filter(|line| line.trim() == "--").count(),
        2
    );
    assert_eq!(mermaid.matches("<<fork>>").count(), 1);
}

#[test]
fn a_start_has_its_own_arrow_only_if_it_acts_or_passes_a_default() {
    let start = |initial: usize, action: Option<&'static str>| {
        let mut chart = Chart::new("C");
        let outer = chart.add_state(State::new("Outer"));
        chart.add_state(State::new("First").with_parent(outer));
        chart.add_state(State::new("Second").with_parent(outer));
        (chart.initial, chart.initial_action) = (vec![initial], action.map(Into::into));
        let text = Diagram::chart(&chart).unwrap().text();
        text.lines().nth(1).unwrap().to_owned()
    };
    assert_eq!(start(1, None), "└─ Outer (start)");
    assert_eq!(start(1, Some("Beep")), "│ start / Beep → Outer");
    assert_eq!(start(2, None), "│ start → Second");
}

#[test]
fn a_shut_box_hides_its_inside_and_takes_over_the_arrows_across_its_border() {
    let shut = radio().shut("On").unwrap();
    assert_eq!(
        texts(&shut.svg().unwrap()),
        [
            "Off",
            "On",
            "(11 states inside)",
            "Power → Last & Level",
            "Alarm → Dark",
            "Power"
        ]
    );
    assert!(
        shut.text()
            .ends_with("└─ On (regions, 11 states inside)\n     Power → Off\n")
    );
    assert_eq!(radio().shut_machines(), radio().shut("Seeking").unwrap());

    let mut chart = Chart::new("Twice");
    for name in ["Left", "Right"] {
        let holder = chart.add_state(State::new(name));
        chart.embed(&Radio.chart(), holder);
    }
    let diagram = Diagram::chart(&chart).unwrap();
    let shut = |name| diagram.clone().shut(name).unwrap().text();
    assert_eq!(shut("On").matches("Tuner").count(), 0);
    assert_eq!(shut("Right.On").matches("Tuner").count(), 1);
}

#[test]
fn an_arrow_out_of_a_shut_box_names_the_state_that_it_leaves() {
    let mut diagram = Diagram::new("");
    let (outer, other) = (
        diagram.add_node(Node::new("A")),
        diagram.add_node(Node::new("B")),
    );
    let inner = diagram.add_node(Node::new("Inner").inside(outer));
    diagram.add_edge(Edge::new(inner, other).label("leave"));
    let shut = diagram.shut("A").unwrap();
    assert!(faultless(&shut).joins("A", "B"));
    assert!(shut.mermaid().contains("n0 --> n1 : Inner#58; leave"));
    assert!(shut.text().contains(" Inner: leave → B\n"));
}

#[test]
fn a_wrong_name_or_a_broken_chart_is_refused() {
    for name in ["Of", "Off"] {
        let error = radio().shut(name).unwrap_err();
        assert_eq!(
            error.to_string(),
            format!("the diagram has no superstate named {name:?}")
        );
    }
    let mut chart = random_chart(0, 5);
    chart.rows = vec![Row::new([99], "go")];
    let error = Diagram::chart(&chart).unwrap_err();
    assert!(matches!(error, Error::BadChart { .. }) && error.to_string().contains("row 0"));
}

/// For each frame: the names of the lit states, and each lit row after its source.
fn lit(diagram: &Diagram, events: &[Event]) -> (Vec<String>, Vec<String>, String) {
    let mut run = Runner::new(Radio, &mut ()).with_observer(Recorder::with_diagram("", diagram));
    run.run(events.to_vec(), &mut ()).unwrap();
    let (html, chart) = (run.into_observer().finish().unwrap().html(), Radio.chart());
    let word = |mark: &str| {
        let numbers: Vec<usize> = mark[1..].split('.').map(|it| it.parse().unwrap()).collect();
        let row = numbers
            .get(1)
            .map(|&row| format!("+{}", chart.rows[row].event));
        format!(
            "{}{}",
            chart.states[numbers[0]].name,
            row.unwrap_or_default()
        )
    };
    let [states, rows] = ["state", "fired"].map(|name| {
        let words = |marks: &str| Vec::from_iter(marks.split_whitespace().map(word)).join(" ");
        Vec::from_iter(
            track(&html, name)
                .iter()
                .map(|it| words(it.as_str().unwrap())),
        )
    });
    (states, rows, html)
}

#[test]
fn the_page_lights_every_active_state_and_every_row_of_a_step() {
    let events = [Event::Alarm, Event::Seek, Event::Signal];
    let (states, rows, html) = lit(&radio(), &events);
    assert_eq!(
        states,
        [
            "Off",
            "Tuned Tuner On Dark Display Loud Sound",
            "Sweeping Seeking Tuner On Lit Display Muted Sound",
            "Tuned Tuner On Lit Display Muted Sound"
        ]
    );
    // Of the row for `Touch`, only the arrow from `Dark` is lit.
    assert_eq!(
        rows,
        [
            "",
            "Off+Alarm",
            "Tuned+Seek Loud+ Dark+Touch",
            "Seeking+Signal Sweeping+Lock Seeking+done"
        ]
    );
    let svg = diagram(&html).unwrap();
    for name in ["state", "fired"] {
        for marks in track(&html, name) {
            for mark in marks.as_str().unwrap().split_whitespace() {
                assert!(svg.contains(&format!("data-mark=\"{mark}\"")), "{mark}");
            }
        }
    }
    assert_eq!(lit(&radio().shut_machines(), &events).0, states);
}

#[test]
fn a_later_row_of_a_step_is_lit_from_the_state_that_the_earlier_one_entered() {
    let mut chart = Chart::new("");
    let [a, b, c] = ["A", "B", "C"].map(|name| chart.add_state(State::new(name)));
    chart.add_row(Row::new([a], "go").with_targets([b]));
    chart.add_row(Row::new([a, b], "").with_targets([c]));
    let (diagram, mut scene) = (Diagram::chart(&chart).unwrap(), Scene::new(""));
    let [one, other] = ["One", "Other"].map(|name| scene.add_diagram(name, &diagram).unwrap());
    for frame in [
        Frame::new("", "").active(one, [a]).active(other, [a]),
        Frame::new("", "")
            .active(other, [c])
            .fired_rows(other, [0, 1]),
        Frame::new("", "").active(one, [99]).fired_rows(one, [99]),
    ] {
        scene.add_frame(frame).unwrap();
    }
    let html = scene.html();
    assert_eq!(track(&html, "state"), ["b0", "b0", ""]);
    assert_eq!(track(&html, "state1"), ["b0", "b2", "b2"]);
    assert_eq!(track(&html, "fired"), ["", "", ""]);
    assert_eq!(track(&html, "fired1"), ["", "r0.0 r1.1", ""]);
}

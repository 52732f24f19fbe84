use fsm_core::automaton;
use fsm_core::view::{Chart, ChartError, Row, State, View};
use fsm_scxml::{export, import};

use crate::assert_has;

automaton! {
    struct Fade;
    #[derive(Clone)]
    states FadeState { Falling, final Silent }
    events FadeEvent { Tick }
    table { Falling + Tick => Silent; }
}

automaton! {
    struct Radio { loud: u8 }
    #[derive(Clone)]
    states Mode {
        Off,
        On { volume: u8 = 1 } regions {
            Sound contains { deep history Before, Playing, In holds Fade, Out holds Fade },
            Screen contains { Lit, Dark },
        },
    }
    #[derive(Clone)]
    #[allow(dead_code)]
    events Event { Power, Tick, Turn(u8), Wake }
    #[allow(dead_code)]
    outputs Output { Click, Level(u8) }
    type Rejection = fsm_core::Unhandled;
    table {
        start / Click => Off;
        Off + Power => Before;
        Off + Wake => defer;
        On { volume } + Turn(0) [volume < self.loud && !in Dark] / Level(volume), raise Wake if in Lit => Off;
        Playing + Turn(by) / Level(by) => In;
        In | Out + Tick => pass FadeEvent::Tick;
        output In + _;
        output Out + _;
        In + done => Out;
        Lit + after 1.5s => Dark;
        Dark + every 1min / Click => stay;
        Dark + Power => reject fsm_core::Unhandled::new("Dark", None);
        Screen + _ => Lit;
    }
}

#[test]
fn a_declared_machine_is_written_whole_and_reads_back() {
    let scxml = export(&Radio { loud: 9 }.chart()).unwrap();
    assert_has(
        &scxml,
        &[
            r#"name="Radio" initial="Start">"#,
            r#"<log label="Click"/>"#,
            "<!-- Deferred",
            r#"<transition event="Turn" cond="guard('event is Turn(0)') &amp;&amp; (guard('volume &lt; loud') &amp;&amp; !In('Dark'))" target="Off">"#,
            r#"<if cond="In('Lit')">"#,
            r#"<raise event="Wake"/>"#,
            r#"<history id="Before" type="deep">"#,
            // The outer row above it wins in the table, so this one gives way.
            r#"<transition event="Turn" cond="!(guard('event is Turn(0)')"#,
            r#"<transition event="done.state.In" target="Out"/>"#,
            r#"<transition event="In_Tick" target="In_Silent"/>"#,
            "<!-- A sub-machine",
            r#"<transition event="Out_Tick" target="Out_Silent"/>"#,
            r#"<transition event="Power Tick Wake" target="Lit" type="internal"/>"#,
            r#"event="LitTimeout" delay="1500ms"/>"#,
            "<cancel ",
            "<!-- Rejected",
            r#"<transition event="Power"/>"#,
        ],
    );
    let module = import(&scxml).unwrap();
    assert_has(
        module.code(),
        &[
            "timer Lit / LitTimeout after 1500ms;",
            "Dark + every 1min / Log",
        ],
    );
    assert_eq!(module.notes().len(), 2);
}

#[test]
fn a_plain_row_into_one_region_moves_to_that_region_and_still_hides_later_rows() {
    automaton! {
        struct Pair;
        #[derive(Clone)]
        states Both { Outer regions { Left contains { A, B }, Right contains { C, D } } }
        #[allow(dead_code)]
        events Key { Go, Reset }
        table {
            Outer + Go [in A] => B;
            C + Go => D;
            Outer + Reset => Left;
        }
    }
    assert_has(
        &export(&Pair.chart()).unwrap(),
        &[
            "<!-- A row of this state that moves one region",
            r#"<transition event="Go" cond="In('A')"/>"#,
            "<!-- The row leaves only its targets' regions.",
            r#"<state id="Left""#,
            r#"<transition event="Go" cond="In('A')" target="B" type="internal"/>"#,
            r#"<transition event="Go" cond="!In('A')" target="D"/>"#,
        ],
    );
}

#[test]
fn any_text_stays_text_and_names_stay_apart() {
    let awkward = "</scxml> & \"a\" 'b' \\ -->\n\u{1}";
    let mut chart = Chart::new(awkward);
    for name in [awkward, "a.b", "a b", "1", ""] {
        let state = chart.add_state(State::new(name));
        let mut row = Row::new([state], format!("{name}.")).with_targets([0]);
        (row.guard, row.action) = (Some(awkward.into()), Some(awkward.into()));
        chart.add_row(row);
    }
    let scxml = export(&chart).unwrap();
    let tree = roxmltree::Document::parse(&scxml).unwrap();
    let values = |key| -> Vec<_> {
        tree.descendants()
            .filter_map(|node| node.attribute(key))
            .collect()
    };
    assert_eq!(values("id"), ["scxml_a_b", "a_b", "a_b_2", "_1", "_"]);
    assert_eq!(values("event"), values("id"));
    assert_eq!(values("label")[0], awkward.replace('\u{1}', "\\u{1}"));
    assert_eq!(
        values("cond")[0],
        r#"guard('</scxml> & "a" \'b\' \\ -->\u000a\u0001')"#
    );
}

#[test]
fn a_chart_that_is_not_well_formed_is_refused() {
    assert_eq!(export(&Chart::new("Empty")), Err(ChartError::NoStart));
}

use std::time::Duration;

use fsm_core::{Automaton, Runner, Timer};
use fsm_scxml::import;

use crate::{assert_has, document};

/// What `import` makes of `charts/microwave.scxml`. `FSM_SCXML_UPDATE=1` writes it again.
mod microwave {
    include!("charts/microwave.rs");
}

const MICROWAVE: &str = include_str!("charts/microwave.scxml");

fn code(body: &str) -> String {
    import(&document(body)).unwrap().code().to_owned()
}

fn notes(body: &str) -> Vec<String> {
    let module = import(&document(body)).unwrap();
    module.notes().iter().map(ToString::to_string).collect()
}

#[test]
fn the_kept_module_is_what_import_writes_however_the_file_was_saved() {
    let module = import(MICROWAVE).unwrap();
    let path = "tests/scxml/charts/microwave.rs";
    if std::env::var_os("FSM_SCXML_UPDATE").is_some() {
        std::fs::write(path, module.code()).unwrap();
    }
    assert!(
        std::fs::read_to_string(path)
            .unwrap()
            .lines()
            .eq(module.code().lines())
    );
    assert_eq!(module.notes(), []);

    let windows = format!("\u{FEFF}{}", MICROWAVE.replace('\n', "\r\n"));
    let prefixed = (MICROWAVE
        .replace("</", "\0")
        .replace('<', "<sc:")
        .replace('\0', "</sc:"))
    .replace("<sc:?", "<?")
    .replace("<sc:!", "<!")
    .replace("xmlns=", "xmlns:sc=");
    for variant in [windows, prefixed] {
        assert_eq!(import(&variant).unwrap(), module);
    }
}

#[test]
fn the_kept_module_runs() {
    use microwave::{Chart, Event, Output, active};

    assert_eq!(Event::from_name("power.on.slowly"), Some(Event::PowerOn));
    assert_eq!(Event::from_name("power"), None);
    assert_eq!(Event::from_name("starting"), None);

    let (mut oven, mut outputs) = (Runner::new(Chart, &mut ()), Vec::new());
    oven.run([Event::PowerOn, Event::Start], &mut outputs)
        .unwrap();
    assert_eq!(active(oven.state()), ["cooking", "shut"]);
    let mut timer = None::<Timer<Event>>;
    Chart.armed_timers(oven.state(), &mut timer);
    assert_eq!(timer.unwrap().duration(), Duration::from_secs(90));
    oven.step(timer.unwrap().event(), &mut outputs).unwrap();
    assert_eq!(active(oven.state()), ["idle", "shut"]);
    assert_eq!(
        outputs,
        [Output::Log {
            label: "ding",
            expr: ""
        }]
    );
}

#[test]
fn a_descriptor_takes_longer_names_and_completions_by_whole_words() {
    let code = code(
        r#"<state id="a">
             <onentry><raise event="go.fast"/><raise event="gone"/></onentry>
             <transition event="go.*" target="b"/>
             <transition event="done.state.b" target="b"/>
             <transition event="*" target="b"/>
           </state>
           <state id="b"><state id="b.1"><final id="x"/></state><final id="y"/></state>
           <state id="bb"><final id="z"/></state>"#,
    );
    assert_has(
        &code,
        &[
            "A + GoFast | Go => B;",
            "A + done(B) | done(B1) => B;",
            "A + _ | done(B) | done(B1) | done(Bb) => B;",
        ],
    );
}

#[test]
fn inner_rows_come_first_and_a_transition_into_its_source_says_how() {
    let code = code(
        r#"<state id="outer">
             <transition event="e" target="inner"/>
             <transition event="f" target="inner" type="internal"/>
             <transition event="g" target="outer" type="internal"/>
             <state id="inner"><transition event="e"/></state>
           </state>"#,
    );
    assert_has(
        &code,
        &[
            "Inner + E => stay;",
            "E => reenter Inner;",
            "F => within Inner;",
            "G => Outer;",
        ],
    );
}

#[test]
fn only_what_is_surely_a_test_of_states_is_taken_out_of_a_condition() {
    for (cond, guard) in [
        (
            "!In('a') || (In(a) &amp;&amp; true)",
            "[!in A || (in A && true)]",
        ),
        ("In('a') &amp;&amp; !x == 1", "[in A && self.holds_x_1()]"),
        ("!In('a') == y", "[self.holds_in_a_y()]"),
        ("In('a') || x ? y : z", "[self.holds_in_a_x_y()]"),
        ("(In('a')) + (1)", "[self.holds_in_a_1()]"),
        ("s == '|| In(a)'", "[self.holds_s_in_a()]"),
    ] {
        assert_has(
            &code(&format!(
                r#"<state id="a"><transition event="e" cond="{cond}"/></state>"#
            )),
            &[guard],
        );
    }
}

#[test]
fn all_that_is_not_carried_over_whole_has_a_note() {
    let body = r##"<datamodel><data id="n" expr="0"/></datamodel>
        <state id="a" xmlns:q="urn:editor" q:x="1">
          <q:editorinfo/>
          <onentry><send event="late" delay="1s"/>
            <assign location="n" expr="1"/>
            <q:beep/></onentry>
          <transition event="late" cond="n > 1"><send event="e"/>
            <send event="bye" target="#_parent"/></transition>
        </state>"##;
    assert_eq!(
        notes(body),
        [
            "line 2: give the data `n` a field, in a state or in `Chart`",
            "line 3: markup of the namespace urn:editor is left out",
            "line 5: the timer for \"late\" ends when \"a\" is left, though the document has no <cancel> for it",
            "line 6: write `Chart::assign_n` for `<assign location=\"n\" expr=\"1\"/>`",
            "line 7: write `Chart::run_q_beep` for `<q:beep/>`",
            "line 8: give the event of each `Output::Send` back to the chart, after the step",
            "line 8: write `Chart::holds_n_1` for `n > 1`",
            "line 9: deliver each `Output::SendTo` to its target",
        ]
    );
    assert_has(
        &code(body),
        &[
            "// TODO",
            "// - line 9",
            "<data id=\"n\" expr=\"0\"/>",
            "fn assign_n(&self) {\n        todo!(",
        ],
    );
}

#[test]
fn a_delayed_send_is_a_timer_unless_it_is_cancelled_or_awaited_outside_its_state() {
    let (own, cancel) = (
        "<onentry><send id='u' event='e' delay='2s'/></onentry>",
        "<cancel sendid='t'/>",
    );
    for (in_a, in_b, is_timer) in [
        (String::new(), String::new(), true),
        (String::new(), "<transition event='*'/>".to_owned(), true),
        (String::new(), format!("{own}<transition event='e'/>"), true),
        (
            format!("<onexit>{cancel}</onexit>"),
            "<transition event='e'/>".to_owned(),
            true,
        ),
        (String::new(), "<transition event='e'/>".to_owned(), false),
        (
            format!("<transition event='f'>{cancel}</transition>"),
            String::new(),
            false,
        ),
        (
            format!("<onexit>{cancel}</onexit>"),
            format!("<onentry>{cancel}</onentry>"),
            false,
        ),
    ] {
        let code = code(&format!(
            "<state id='a'><onentry><send id='t' event='e' delay='1s'/></onentry>
               <transition event='e' target='b'/>{in_a}</state><state id='b'>{in_b}</state>"
        ));
        assert_eq!(code.contains("timer A / E after 1s;"), is_timer, "{code}");
        assert_eq!(
            code.contains("from_secs(1), id: Some(\"t\") }"),
            !is_timer,
            "{code}"
        );
    }
}

#[test]
fn the_documents_text_cannot_leave_its_comment_or_its_string() {
    let code = code(
        "<!--one\ntwo\r\u{202E}--><state id='a\"\\'><onentry><script>x\n}\n</script></onentry></state>",
    );
    assert_has(
        &code,
        &[
            "// one\n",
            "// two\\r\\u{202e}\n",
            "    // }\n",
            r#""a\"\\","#,
        ],
    );
}

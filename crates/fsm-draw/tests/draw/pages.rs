use fsm_core::journal::{JsonJournal, replay_with};
use fsm_core::{Automaton, Runner, Sink};
use fsm_draw::Error;
use fsm_draw::page::{Colour, Figure, Frame, Page, Recorder, Scene, Shape};
use serde_json::{Value, json};

use crate::diagrams::{Event, Oven};
use crate::{AWKWARD, texts};

fn between<'a>(text: &'a str, start: &str, end: &str) -> Option<&'a str> {
    Some(text.split_once(start)?.1.split_once(end)?.0)
}

/// The value of one track of the first scene, in each frame.
pub fn track(html: &str, name: &str) -> Vec<Value> {
    let data = between(html, "<script type=\"application/json\">", "</script>").unwrap();
    let data: Value = serde_json::from_str(data).unwrap();
    let changes: Vec<usize> = serde_json::from_value(data["tracks"][name].clone()).unwrap();
    let value = |frame| {
        let latest = changes.chunks(2).rfind(|change| change[0] <= frame);
        latest.map_or(Value::Null, |change| data["values"][change[1]].clone())
    };
    (0..data["frames"].as_u64().unwrap() as usize)
        .map(value)
        .collect()
}

pub fn diagram(html: &str) -> Option<String> {
    between(html, "<svg xmlns", "</svg>").map(|svg| format!("<svg xmlns{svg}</svg>"))
}

/// The text of the row that each frame lights.
fn fired(html: &str) -> Vec<String> {
    let svg = diagram(html).unwrap();
    let svg = roxmltree::Document::parse(&svg).unwrap();
    let text = |mark: &Value| {
        let lines = svg
            .descendants()
            .filter(|node| node.attribute("data-mark") == mark.as_str());
        lines.filter_map(|node| node.text()).collect()
    };
    track(html, "fired").iter().map(text).collect()
}

/// Adds each event to its state, modulo its own number.
struct Sum(u32);

impl Automaton for Sum {
    type State = u32;
    type Event<'e> = u32;
    type Output = ();
    type Rejection = ();

    fn initial(&self, _: &mut impl Sink<()>) -> u32 {
        0
    }

    fn step(&self, sum: &mut u32, by: &u32, _: &mut impl Sink<()>) -> Result<(), ()> {
        *sum = (*sum + by) % self.0;
        Ok(())
    }
}

fn count(modulus: u32, steps: usize) -> Result<Scene, Error> {
    let mut runner = Runner::new(Sum(modulus), &mut ()).with_observer(Recorder::new("Sums"));
    runner.run(vec![1; steps], &mut ()).unwrap();
    runner.into_observer().finish()
}

#[test]
fn each_frame_lights_its_state_its_superstate_and_the_row_that_fired() {
    let recorder = Recorder::described("An oven");
    let mut oven = Runner::new(Oven { limit: 200 }, &mut ()).with_observer(recorder);
    let reading = |degrees| Event::Reading { degrees };
    for event in [
        Event::Reset,
        Event::Switch,
        reading(20),
        reading(200),
        Event::Reset,
        Event::Switch,
    ] {
        let _ = oven.step(&event, &mut ());
    }
    let html = oven.into_observer().finish().unwrap().html();
    assert_eq!(
        track(&html, "state"),
        ["b0", "b0", "b2 b1", "b2 b1", "b3 b1", "b2 b1", "b0"]
    );
    assert_eq!(
        fired(&html),
        [
            "",
            "",
            "Switch",
            "Reading / ignore",
            "Reading(degrees) [degrees >= limit]",
            "Reset → Heating",
            "Switch"
        ]
    );
    assert_eq!(track(&html, "label")[..3], ["Step 0", "Rejected", "Step 1"]);
    assert_eq!(track(&html, "caption")[2], "Switch / Lamp(true)");
    assert_eq!(track(&html, "v0")[..3], ["Off", "Off", "Heating"]);
}

#[test]
fn with_no_description_the_visited_states_are_drawn_while_they_are_few() {
    let html = count(3, 4).unwrap().html();
    assert_eq!(
        texts(&diagram(&html).unwrap()),
        ["0", "1", "2", "1", "1", "1"]
    );
    assert_eq!(track(&html, "state"), ["b0", "b1", "b2", "b0", "b1"]);
    assert_eq!(track(&html, "fired"), ["", "r0.0", "r1.1", "r2.2", "r0.0"]);
    assert_eq!(html, count(3, 4).unwrap().html());

    assert!(diagram(&count(40, 50).unwrap().html()).is_some());
    let html = count(41, 50).unwrap().html();
    assert_eq!(diagram(&html), None);
    assert_eq!(track(&html, "v0")[50], "9");
}

#[test]
fn a_journal_gives_the_page_of_its_run_as_far_as_the_first_difference() {
    let mut runner = Runner::new(Sum(3), &mut ()).with_observer(JsonJournal::new(Vec::new()));
    runner.run([1; 4], &mut ()).unwrap();
    let journal = runner.into_observer().finish().unwrap();
    let page = |modulus| {
        let mut recorder = Recorder::new("Sums");
        let replay = replay_with(&Sum(modulus), &journal[..], &mut recorder).unwrap();
        (
            recorder.finish().unwrap().html(),
            replay.difference().is_some(),
        )
    };
    assert_eq!(page(3), (count(3, 4).unwrap().html(), false));
    let (html, differs) = page(9);
    assert!(differs);
    assert_eq!(track(&html, "v0"), ["0", "1", "2", "3"]);
}

#[test]
fn all_text_stays_text() {
    let page = |text: &str| {
        let mut figure = Figure::new(text, 9.0, 9.0).description(text);
        figure.extend([
            Shape::text(0.0, 0.0, 9.0, text),
            Shape::path(0.0, 0.0, text),
        ]);
        let mut scene = (Scene::new(text).intro(text).note(text, text))
            .verdict(Colour::Red, text)
            .outcome(Colour::Red, text)
            .listing(text, format!("1 {}", text.replace('\n', " ")))
            .mark(0, Colour::Red, text);
        let drawing = scene.add_drawing(text, String::new(), "").unwrap();
        scene.name_part(drawing, 0, text);
        let frame = Frame::new(text, text).value(text, text).mark(text);
        let frame = frame.class(drawing, 0, text).remark(drawing, 0, text, []);
        scene.add_frame(frame.figure(figure)).unwrap();
        Page::new(text)
            .intro(text)
            .scene(scene.clone())
            .scene(scene)
            .html()
    };
    let tags = page("plain").matches('<').count();
    for &text in AWKWARD
        .iter()
        .chain(&["</script><b>", "<!--<script>", "\0\n\u{2028}"])
    {
        let html = page(text);
        assert_eq!(html.matches('<').count(), tags, "{text}");
        for name in ["label", "caption", "n0", "v0", "d0", "c0.0"] {
            assert_eq!(track(&html, name), [text]);
        }
        assert_eq!(track(&html, "e0.0"), [json!(["text", {}, text])]);
    }
    assert!(page("a\"b").contains("aria-label=\"a&quot;b\""));
}

#[test]
fn only_what_changes_is_stored() {
    let html = |frames: u32| {
        let mut scene = Scene::new("Dots");
        for frame in 0..frames {
            let mut figure = Figure::new("Dots", 99.0, 99.0);
            figure.extend((0..500).map(|dot| Shape::circle(dot.into(), 0.0, 1.0)));
            figure.add_shape(Shape::circle((frame / 2).into(), 5.0, 1.0));
            scene.add_frame(Frame::new("", "").figure(figure)).unwrap();
        }
        scene.html()
    };
    assert!(html(100).len() - html(1).len() < 2000);
    let across: Vec<_> = track(&html(5), "t0.500")
        .iter()
        .map(|spot| spot[0].clone())
        .collect();
    assert_eq!(across, [0, 0, 1, 1, 2]);
}

#[test]
fn a_drawing_is_stored_once_and_counts_towards_the_limit() {
    let html = |frames: usize| {
        let mut scene = Scene::new("Lamps");
        let lamp = |key| format!("<circle r='4' cx='{key}0' data-key='{key}' data-part='{key}'/>");
        let lamps: String = (0..500).map(lamp).collect();
        let svg = format!("<svg width='5000' height='20' viewBox='0 -10 5000 20'>{lamps}</svg>");
        let id = scene.add_drawing("A row", svg, "").unwrap();
        for lit in 0..frames {
            let class =
                |frame: Frame, key| frame.class(id, key, if key == lit { "on" } else { "" });
            let frame = (0..500).fold(Frame::new("", ""), class).focus(id, [lit]);
            let frame = frame.remark(id, 2, if lit == 2 { "On." } else { "Off." }, [1, 3]);
            scene.add_frame(frame).unwrap();
        }
        scene.html()
    };
    assert!(html(100).len() - html(1).len() < 4000);
    assert_eq!(track(&html(4), "c0.2"), ["", "", "on", ""]);
    assert_eq!(track(&html(4), "r0.2")[2], json!(["On.", [1, 3]]));

    let mut scene = Scene::new("Full");
    scene.add_drawing("", " ".repeat(20 << 20), "").unwrap();
    let error = scene.add_drawing("", " ".repeat(20 << 20), "").unwrap_err();
    assert!(matches!(error, Error::TooLong { limit: 32, .. }));
    assert!(
        scene
            .add_frame(Frame::new("", "x".repeat(13 << 20)))
            .is_err()
    );
}

#[test]
fn a_scene_refuses_what_passes_its_limits_and_stays_as_it_was() {
    assert_eq!(count(7, 19_999).unwrap().frame_count(), 20_000);
    let error = count(7, 20_000).unwrap_err();
    assert_eq!(
        error.to_string(),
        "the replay passes the limit of 20000 frames"
    );
    assert!(error.is_limit());

    let mut scene = Scene::new("Full");
    let before = scene.html();
    let mut refusal = |frame| scene.add_frame(frame).unwrap_err();
    let of = |shapes: Vec<Shape>| {
        let mut figure = Figure::new("Dots", 9.0, 9.0);
        figure.extend(shapes);
        Frame::new("", "").figure(figure)
    };
    let error = refusal(Frame::new("", "x".repeat(32 << 20)));
    assert!(matches!(error, Error::TooLong { limit: 32, .. }));
    let error = refusal(of(vec![Shape::circle(0.0, 0.0, 1.0); 2001]));
    assert!(matches!(error, Error::TooLarge { found: 2001, .. }));
    let error = refusal(of(vec![Shape::circle(0.0, 0.0, 1.0).rotate(f64::NAN)]));
    assert!(matches!(error, Error::BadValue { .. }) && !error.is_limit());
    assert!(scene.check_room(usize::MAX).is_err());
    assert_eq!(scene.html(), before);
}

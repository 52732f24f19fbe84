//! The page of a counterexample says what fails, where, and how the run ends.

use fsm_check::{Checker, Verdict};
use fsm_core::{Automaton, Sink};
use fsm_draw::page::Recorder;
use itertools::Itertools;
use serde_json::Value;

use crate::page::page;

/// One scene of a page.
struct Scene {
    verdict: String,
    outcome: String,
    /// Each as its frame and its words.
    marks: Vec<String>,
    data: Value,
}

impl Scene {
    fn all(html: &str) -> Vec<Self> {
        html.split("<section").skip(1).map(Self::read).collect()
    }

    fn read(html: &str) -> Self {
        let inside = |start: &str| {
            let rest = html
                .split_once(start)
                .and_then(|(_, rest)| rest.split_once('>'));
            rest.map_or("", |(_, rest)| rest.split('<').next().unwrap())
        };
        let data: Value = serde_json::from_str(inside("application/json")).unwrap();
        let mark = |mark: &Value| format!("{} {}", mark[0], mark[2].as_str().unwrap());
        Self {
            verdict: inside("class=\"verdict\"").into(),
            outcome: inside("class=\"outcome\"").into(),
            marks: data["marks"].as_array().unwrap().iter().map(mark).collect(),
            data,
        }
    }

    fn of(line: &str, code: i32) -> Self {
        Self::all(&page(line, code).1).remove(0)
    }

    fn track(&self, name: &str) -> Vec<&Value> {
        let changes: Vec<usize> =
            serde_json::from_value(self.data["tracks"][name].clone()).unwrap();
        let value = |frame| {
            let change = changes.chunks(2).rfind(|change| change[0] <= frame);
            &self.data["values"][change.unwrap()[1]]
        };
        (0..self.data["frames"].as_u64().unwrap() as usize)
            .map(value)
            .collect()
    }

    fn captions(&self) -> Vec<&str> {
        self.track("caption")
            .into_iter()
            .flat_map(Value::as_str)
            .collect()
    }
}

/// Counts from 0 to 3, and then does as its name says.
struct Ladder(&'static str);

impl Automaton for Ladder {
    type State = u8;
    type Event<'e> = char;
    type Output = ();
    type Rejection = &'static str;

    fn initial(&self, _: &mut impl Sink<()>) -> u8 {
        0
    }

    fn step(&self, rung: &mut u8, _: &char, _: &mut impl Sink<()>) -> Result<(), &'static str> {
        *rung = match (*rung, self.0) {
            (3, "loops") => 2,
            (3, "panics") => panic!("it tips"),
            (3, _) => return Err("the top"),
            _ => *rung + 1,
        };
        Ok(())
    }
}

#[test]
fn a_trace_says_what_it_is_evidence_of() {
    type Question = fn(&Checker<'_, Ladder>) -> Verdict<u8, char>;
    let told = |top, ask: Question| {
        let verdict = ask(&Checker::with_events(Ladder(top), ['u']));
        let scene = verdict
            .trace()
            .unwrap()
            .scene(Ladder(top), Recorder::new(""));
        let scene = Scene::read(&scene.unwrap().html());
        assert!(!scene.outcome.is_empty());
        let last = scene.captions().pop().unwrap();
        format!("{} {:?} {last}", scene.verdict, scene.marks)
    };
    let cases: [(_, Question, _); 8] = [
        (
            "stops",
            |c| c.always(|&rung| rung < 2),
            r#"fails: step 2 breaks it. ["2 breaks the property"] 'u'"#,
        ),
        (
            "stops",
            |c| c.every_step(|_, _, _, &rung| rung < 3),
            r#"fails: step 3 breaks it. ["3 breaks the property"] 'u'"#,
        ),
        (
            "stops",
            |c| c.reachable(|&rung| rung == 1),
            r#"holds: the goal is reached after 1 step. ["1 the goal"] 'u'"#,
        ),
        (
            "stops",
            |c| c.no_deadlock(),
            r#"fails: there is a deadlock after 3 steps. ["3 the deadlock"] 'u'"#,
        ),
        (
            "stops",
            |c| c.no_rejection(),
            r#"fails: after 3 steps, 'u' is rejected. ["4 the rejection"] 'u': "the top""#,
        ),
        (
            "panics",
            |c| c.no_panic(),
            r#"fails: after 3 steps, 'u' panics: it tips. ["4 the panic"] 'u': it tips"#,
        ),
        (
            "loops",
            |c| c.always_reachable(|&rung| rung == 1),
            r#"fails: after 2 steps, the goal can no longer be reached. ["2 no way to the goal"] 'u'"#,
        ),
        (
            "loops",
            |c| c.eventually(|&rung| rung == 9),
            "fails: with no fairness assumed, a run repeats steps 3 to 4 for ever, and never reaches the goal. [] 'u'",
        ),
    ];
    for (top, ask, words) in cases {
        assert_eq!(told(top, ask), format!("The property {words}"));
    }
}

#[test]
fn the_prison_says_why_it_is_lost_and_who_never_came() {
    let executed = Scene::of(
        "prisoners verify -n 3 --protocol single-counter --lamp unknown",
        1,
    );
    assert!(
        executed
            .verdict
            .contains("declares on day 3, but the warden has never taken prisoner 2")
    );
    assert_eq!(
        executed.marks,
        ["1 nobody switched this lamp on", "3 the false declaration"]
    );
    assert_eq!(executed.outcome, "Never in the room: prisoner 2.");

    let unfair = Scene::of("prisoners verify -n 4 --no-fairness", 1);
    assert!(
        unfair
            .verdict
            .contains("an unfair warden who never takes prisoners 2 to 4")
    );
    let staged = Scene::of("prisoners verify -n 3 --protocol two-stage", 0);
    assert!(staged.verdict.ends_with(
        "when he has nothing to do. This protocol promises to end only under a random warden."
    ));
    let released = Scene::of("prisoners run -n 3 --seed 1", 0);
    assert!(released.verdict.is_empty() && released.marks.is_empty());

    let diagram = crate::lab("prisoners diagram --protocol overcount").stdout;
    assert!(
        diagram.contains("\"Leader\" as n1") && diagram.contains("--> n1 : prisoner 1"),
        "{diagram}"
    );
}

#[test]
fn each_hole_marks_its_cheat_and_ends_with_its_result() {
    let (report, html) = page("bluff audit", 1);
    let (holes, scenes) = (report["exploits"].as_array().unwrap(), Scene::all(&html));
    assert_eq!(scenes.len(), 4);
    for (hole, scene) in holes.iter().zip(&scenes) {
        let (captions, lines) = (scene.captions(), scene.track("line"));
        let script: Vec<&str> = hole["script"].as_str().unwrap().lines().collect();
        let (result, cheats) = scene.marks.split_last().unwrap();
        assert_eq!(*result, format!("{} the result", captions.len() - 1));
        assert!(!cheats.is_empty());
        for cheat in cheats {
            let frame: usize = cheat.strip_suffix(" the cheat").unwrap().parse().unwrap();
            let line = script[lines[frame].as_u64().unwrap() as usize - 1];
            let button = line.strip_prefix("press ").unwrap();
            assert!(captions[frame].ends_with(&format!("{button} is pressed.")));
        }
        let points = |back: usize| script[script.len() - back].rsplit(' ').next().unwrap();
        let score = format!("scores machine {}, human {};", points(1), points(2));
        assert!(captions.last().unwrap().contains(&score), "{captions:?}");
        let draws = captions
            .iter()
            .filter(|caption| caption.contains("KN1 is pressed"));
        assert_eq!(draws.count(), 1, "the next round is left out");
    }
}

#[test]
fn the_tour_tells_each_frame_apart_and_plays_the_game_of_its_note() {
    let scenes = Scene::all(&page("tour --seed 6", 0).1);
    let (captions, holds) = (scenes[1].captions(), scenes[1].track("hold"));
    assert!(
        captions.iter().tuple_windows().all(|(a, b)| a != b),
        "{captions:?}"
    );
    assert!(!captions.iter().any(|caption| caption.contains("P9 turns")));
    let hold = |words| {
        holds[captions
            .iter()
            .position(|caption| caption.contains(words))
            .unwrap()]
        .as_u64()
    };
    assert!(hold("flickers, for 10 ms") < Some(200) && hold("claims red") > Some(1000));
    assert!(hold("The human scores: machine 0, human 2.") > Some(1000));
    assert_eq!(scenes[1].outcome, "The human wins the round, 2 to 0.");
    let game = scenes[2].captions();
    assert!(game[1].starts_with("0123 ") && game[2].starts_with("0 bulls, 1 cow."));
}

/// `.ci/run` installs the browsers, and runs these with `--ignored`.
mod tools {
    use serde_json::json;

    use crate::page::tools::judge;
    use crate::page::with_page;

    fn a_reader_finds_the_answers(browser: &str) {
        let folder = tempfile::tempdir().unwrap();
        let write = |line, name| with_page(line, folder.path(), name).1;
        let overcount = write(
            "prisoners verify -n 3 --protocol overcount",
            "overcount.html",
        );
        let audit = write("bluff audit", "audit.html");

        // Each step that reads is followed by words that the reader must find there.
        let mut steps = vec![
            json!(["open", overcount]),
            json!(["read", ".verdict", "never ends, though the warden is fair"]),
            json!([
                "read",
                ".verdict",
                "the leader, at signal 2 of 3; prisoners 2 and 3 are done signalling"
            ]),
            json!(["read", ".verdict", "waits for a signal that never comes"]),
            json!(["click", "the last visit that changes anything"]),
            json!(["read", ".story", "Day 4"]),
            json!(["click", "Day 5 to Day 7 repeat for ever"]),
            json!(["read", ".now", "1 of 3 in the loop"]),
            json!(["read", ".now", "nobody ever declares"]),
            json!(["read", ".diagram text", "prisoner 1"]),
            json!(["open", audit]),
            json!(["read", ".figure text", "Shutter"]),
            json!(["read", ".intro", "whoever is right gets two"]),
        ];
        for (tab, worth, gain, cheat, result) in [
            (
                "Reset instead of answering",
                "2/3",
                "loses 1/3",
                "KN4",
                "0, human 0; the rules give machine 1",
            ),
            (
                "Reset just after the shutter",
                "1/2",
                "loses 1/6",
                "KN4",
                "1, human 0; the rules give machine 2",
            ),
            (
                "Open the shutter again",
                "1/3",
                "wins nothing",
                "KN3",
                "human 4; the rules give machine 0, human 2",
            ),
            (
                "Believe just as Choose",
                "1/3",
                "wins nothing",
                "KN2",
                "human 1; the rules give machine 1, human 0",
            ),
        ] {
            let gains = format!(
                "{worth} a round to the human: on average the machine {gain}, where in fair play it wins 1/3"
            );
            steps.extend([
                json!(["click", tab]),
                json!(["read", ".verdict", gains]),
                json!(["click", ": the cheat"]),
                json!(["read", "li[aria-current]", format!("press {cheat}")]),
                json!(["click", ": the result"]),
                json!(["read", ".caption", result]),
            ]);
        }
        steps.extend(crate::schematic::readers_steps(folder.path()));
        // One start of Firefox serves to work the controls too. Chromium has a test of its own for that.
        if browser == "firefox" {
            steps.push(json!(["work", write("relay run starter", "run.html")]));
        }
        let [read] = judge("reader.mjs", &[&browser, &json!(steps).to_string()]);
        let reads: Vec<_> = steps.iter().filter(|step| step[0] == "read").collect();
        assert_eq!(read.as_array().unwrap().len(), reads.len());
        for (step, text) in reads.iter().zip(read.as_array().unwrap()) {
            let is_found = text.as_str().unwrap().contains(step[2].as_str().unwrap());
            assert!(is_found, "{step} read {text}");
        }
    }

    #[test]
    #[ignore = "needs Chromium, Node.js, and `npm ci` in .ci/judges"]
    fn a_reader_finds_the_answers_in_chromium() {
        a_reader_finds_the_answers("chromium");
    }

    #[test]
    #[ignore = "needs Firefox, Node.js, and `npm ci` in .ci/judges"]
    fn a_reader_finds_the_answers_in_firefox() {
        a_reader_finds_the_answers("firefox");
    }
}

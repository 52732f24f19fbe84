//! `--html FILE`.

use std::fs;
use std::path::{Path, PathBuf};

use bulls_cows::game::Assistant;
use bulls_cows::{Board, Candidates};
use prisoners::{FirstDayLeader, Prison, Warden};
use serde_json::Value;

use crate::{Run, lab_with};

const HOSTILE: &str = "</script><b>";
const EXECUTION: &str = "prisoners verify -n 3 --protocol single-counter --lamp unknown";
const LASSO: &str = "prisoners verify -n 3 --no-fairness";

/// Runs `line` with `--json`, and with `--html` to `name` in `folder`.
pub fn with_page(line: &str, folder: &Path, name: &str) -> (Run, PathBuf) {
    let path = folder.join(name);
    (
        lab_with(&format!("{line} --json --html"), &[&path], ""),
        path,
    )
}

/// The report and the page of a command that exits with `code`.
pub fn page(line: &str, code: i32) -> (Value, String) {
    let folder = tempfile::tempdir().unwrap();
    let (run, path) = with_page(line, folder.path(), "page.html");
    (run.json(code), fs::read_to_string(path).unwrap())
}

/// A buzzer with a hostile name, in `folder`.
fn buzzer(folder: &Path) -> PathBuf {
    let path = folder.join("buzzer.relay");
    let netlist = format!(
        "supply BAT plus gnd volts=24\nbutton GO\nno GO plus a\nnc {HOSTILE} a b\nrelay {HOSTILE} b gnd\n"
    );
    fs::write(&path, netlist).unwrap();
    path
}

#[test]
fn the_tour_shows_the_run_that_it_reports_in_one_small_file() {
    let (report, html) = page("tour --seed 5", 0);
    let prison = &report["prisoners"];
    assert!(html.contains(&format!(
        "The declaration of day {} is true",
        prison["days"]
    )));
    assert!(html.contains(&format!("\"Prisoner {} is\"", prison["leader"])));
    assert!(html.contains("it was a bluff") && html.contains("4 bulls, 0 cows. The secret is"));
    assert!(html.len() < 200_000, "{}", html.len());
    let addresses = html.replace("http://www.w3.org/2000/svg", "");
    assert!(!addresses.contains("://") && !html.contains("src="));
}

#[test]
fn each_command_writes_the_run_that_it_reports() {
    let (report, html) = page("prisoners run -n 6 --protocol two-stage --seed 2", 0);
    assert!(html.contains(&format!(
        "The declaration of day {} is true",
        report["days"]
    )));

    let (report, html) = page(EXECUTION, 1);
    let days = report["counterexample"]["schedule"]
        .as_array()
        .unwrap()
        .len();
    assert!(html.contains(&format!("day {days} is false")) && html.contains("\"loop\":null"));
    let (report, html) = page(LASSO, 1);
    let stem = report["counterexample"]["schedule"]
        .as_array()
        .unwrap()
        .len();
    assert!(html.contains(&format!("\"loop\":{},", stem + 1)));

    let (report, html) = page("bulls solve 5544 --preset mastermind --alphabet 123456", 0);
    for turn in report["moves"].as_array().unwrap() {
        assert!(html.contains(&format!("\"{} can get", turn["guess"].as_str().unwrap())));
    }

    let (report, html) = page("bluff audit --max-moves 7", 1);
    let holes = report["exploits"].as_array().unwrap();
    assert_eq!(html.matches("<section").count(), holes.len());
    for hole in holes {
        let lines = hole["script"].as_str().unwrap().lines();
        let lines: Vec<_> = lines.map(|line| format!("<li>{line}</li>")).collect();
        assert!(html.contains(&lines.join("\n")));
    }
    // The cheat who presses Believe early makes both counters score.
    assert!(html.contains("Human 1, machine 1."));

    let (report, html) = page("relay run starter", 0);
    let mut times: Vec<_> = (report["events"].as_array().unwrap().iter())
        .map(|event| &event["time"])
        .collect();
    times.dedup();
    assert!(html.contains(&format!("\"frames\":{},", times.len() + 1)));
}

#[test]
fn a_page_that_cannot_be_made_leaves_the_old_file() {
    let folder = tempfile::tempdir().unwrap();
    let old = folder.path().join("old.html");
    fs::write(&old, "old").unwrap();
    let run = |line| with_page(line, folder.path(), "old.html").0;
    run("prisoners run -n 300 --seed 1").assert_refused(3, "limit of 20000 frames");
    for (line, advice) in [
        (
            "prisoners run -n 3 --protocol overcount",
            "nobody had declared after 10000000 days, so stop the run sooner with --max-days",
        ),
        (
            "prisoners run -n 2 --warden spiteful --patience 30000",
            "so stop it sooner with --max-days",
        ),
        ("prisoners run -n 900 --max-days 1", "try fewer prisoners"),
    ] {
        run(line).assert_refused(3, advice);
    }
    run("prisoners run -n 900 --max-days 5").assert_refused(3, "the limit is 2000");
    run("prisoners verify -n 3").assert_refused(0, "There is no counterexample");
    run("relay verify starter").assert_refused(0, "There is no finding");
    assert_eq!(fs::read_to_string(old).unwrap(), "old");
    with_page("tour", folder.path(), "no/page.html")
        .0
        .assert_refused(2, "cannot write");
}

#[test]
fn a_page_may_lie_in_a_folder_that_the_journals_make() {
    let folder = tempfile::tempdir().unwrap();
    let run = |journals: &str, page: &str| {
        let [journals, page] = [journals, page].map(|name| folder.path().join(name));
        let more: [&dyn AsRef<std::ffi::OsStr>; 3] = [&journals, &"--html", &page];
        let run = lab_with("prisoners run -n 2 --journal-dir", &more, "");
        (run.code, journals.exists(), page.is_file())
    };
    assert_eq!(run("a", "a/run.html"), (0, true, true));
    assert_eq!(run("b/journals", "b/run.html"), (0, true, true));
    assert_eq!(run("c", "c/below/run.html"), (2, false, false));
    assert_eq!(run("d/e", "d/e"), (2, false, false));
}

#[test]
fn a_run_of_another_system_is_refused() {
    let [small, large] = [2, 3].map(|n| Prison::new(FirstDayLeader::new(n).unwrap()));
    let record = large
        .simulation()
        .warden(Warden::schedule([1, 3]))
        .record()
        .unwrap();
    assert_eq!(
        small.scene("", &record).unwrap_err().to_string(),
        "cannot replay the run: prisoner 3 cannot visit on day 2"
    );

    let board = Board::bulls();
    let all = Candidates::all(&board);
    let turns = Assistant::new(&all)
        .solve(board.parse_code("7352").unwrap())
        .unwrap();
    for (start, turns) in [
        (&all, &turns[1..]),
        (&Candidates::all(&Board::mastermind()), &turns),
    ] {
        assert_eq!(
            start.scene("", turns).unwrap_err().to_string(),
            "cannot replay the run: turn 1 is of another game"
        );
    }
}

#[test]
fn a_finding_is_replayed_and_a_name_stays_text() {
    let folder = tempfile::tempdir().unwrap();
    let (netlist, path) = (buzzer(folder.path()), folder.path().join("page.html"));
    assert_eq!(
        lab_with("relay verify --html", &[&path, &netlist], "").code,
        1
    );
    let html = fs::read_to_string(path).unwrap();
    assert!(html.contains("\\u003c/script>\\u003cb> drops."));
    assert!(html.contains("&lt;/script&gt;&lt;b&gt; never settles") && !html.contains(HOSTILE));
}

/// `.ci/run` installs the browsers, and runs these with `--ignored`.
pub mod tools {
    use std::ffi::OsStr;
    use std::fmt;
    use std::process::Command;

    use fsm_check::{Checker, Pack};
    use fsm_core::{Automaton, Sink};
    use fsm_draw::page::{Figure, Frame, Page, Recorder, Scene};
    use serde_json::json;

    use super::*;

    /// Steps from 0 to 1, and then between 2 and 1 for ever.
    struct Spinner;

    #[derive(Clone, PartialEq, Pack)]
    struct Place(u8);

    impl fmt::Debug for Place {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            write!(f, "{HOSTILE}{}", self.0)
        }
    }

    impl Automaton for Spinner {
        type State = Place;
        type Event<'e> = ();
        type Output = ();
        type Rejection = ();

        fn initial(&self, _: &mut impl Sink<()>) -> Place {
            Place(0)
        }

        fn step(&self, place: &mut Place, (): &(), _: &mut impl Sink<()>) -> Result<(), ()> {
            place.0 = place.0 % 2 + 1;
            Ok(())
        }
    }

    /// The reports that a script of `.ci/judges` prints.
    pub fn judge<const N: usize>(script: &str, args: &[&dyn AsRef<OsStr>]) -> [Value; N] {
        let judges = concat!(env!("CARGO_MANIFEST_DIR"), "/../../.ci/judges");
        let output = Command::new("node")
            .arg(Path::new(judges).join(script))
            .args(args)
            .output()
            .unwrap();
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
        let reports = serde_json::Deserializer::from_slice(&output.stdout).into_iter();
        reports
            .collect::<Result<Vec<_>, _>>()
            .unwrap()
            .try_into()
            .unwrap()
    }

    /// Each replaces a text in a page, and the judge must then name the problem.
    #[rustfmt::skip]
    const FAULTS: [(&str, &str, &str); 13] = [
        ("</body>", "<script>console.error('oh')</script></body>", "console: oh"),
        ("</body>", "<b>x</b></body>", "text became markup"),
        ("</section>", "<div class=figure><svg height=1><text>a</text><text>b</text></svg></div></section>", "words overlap"),
        ("</style>", "h1{color:#999}</style>", "contrast in the light theme"),
        ("</style>", "h1{width:500px}</style>", "overflow at 320 px"),
        ("</style>", ".controls{gap:0}</style>", "controls touch at 320 px"),
        ("</style>", ".player{position:static}.panel{min-height:900px}</style>", "the caption scrolls away at 320 px"),
        ("</style>", ".figure text{font-size:5px!important}</style>", "small print at 320 px"),
        ("</style>", ".track .band{margin-left:20px}</style>", "a mark is not on the slider"),
        ("key === \" \"", "false", "play and pause"),
        ("matches(\"aside select\")", "matches(\"select\")", "the key of a scene"),
        ("svg.onclick", "svg.ondblclick", "the timing chart"),
        ("history.replaceState", "String", "a reload"),
    ];

    /// A chart of time and `scene`, with all the faults.
    fn broken_page(scene: Scene) -> String {
        let mut timed = Scene::new("Time");
        timed.begin_loop();
        for x in [10.0, 100.0, 200.0] {
            let chart = Figure::new("A chart", 300.0, 50.0).cursor(x);
            timed.add_frame(Frame::new("", "").figure(chart)).unwrap();
        }
        let html = Page::new("Broken").scene(timed).scene(scene).html();
        FAULTS.iter().fold(html, |html, (sound, broken, _)| {
            assert!(html.contains(sound), "{sound}");
            html.replace(sound, broken)
        })
    }

    fn frames(report: &Value, scene: usize) -> &[Value] {
        report["scenes"][scene]["frames"].as_array().unwrap()
    }

    #[test]
    #[ignore = "needs Chromium, Node.js, and `npm ci` in .ci/judges"]
    fn the_pages_work_in_a_browser() {
        let folder = tempfile::tempdir().unwrap();
        let (run, tour) = with_page("tour --seed 5", folder.path(), "tour.html");
        let days = run.json(0)["prisoners"]["days"].as_u64().unwrap() as usize;
        let [lasso, finding, broken] =
            ["lasso.html", "finding.html", "broken.html"].map(|name| folder.path().join(name));
        lab_with(
            "relay verify --html",
            &[&finding, &buzzer(folder.path())],
            "",
        );
        let verdict = Checker::with_events(Spinner, [()]).eventually(|place| place.0 == 3);
        let scene = (verdict.trace().unwrap())
            .scene(Spinner, Recorder::new(HOSTILE))
            .unwrap();
        fs::write(&lasso, scene.html()).unwrap();
        fs::write(&broken, broken_page(scene)).unwrap();

        let [tour, lasso, finding, broken] = judge("page.mjs", &[&tour, &lasso, &finding, &broken]);
        for report in [&tour, &lasso, &finding] {
            assert_eq!(report["problems"], json!([]), "{}", report["title"]);
        }
        let problems = broken["problems"].as_array().unwrap();
        for (.., problem) in FAULTS {
            assert!(
                problems.contains(&json!(problem)),
                "{problem}: {problems:?}"
            );
        }

        let prison = frames(&tour, 0);
        assert_eq!(prison.len(), days + 2);
        let lit = [0, 1, days, days + 1].map(|day| &prison[day]["state"]);
        assert_eq!(lit, ["NeverSwitchedOn", "Leader", "Leader", "Released"]);
        assert!(
            prison[1]["row"]
                .as_str()
                .unwrap()
                .starts_with("visit [day 1]")
        );
        assert_eq!(
            prison[days]["values"],
            json!(["off", "10 of 10", "the leader, with 10 counted"])
        );
        let has =
            |frame: &Value, text: &str| frame["drawn"].as_array().unwrap().contains(&json!(text));
        let round = frames(&tour, 1);
        assert!(!has(&round[0], "2") && has(round.last().unwrap(), "2"));
        let game = frames(&tour, 2);
        assert_eq!(game[0]["values"], json!(["5040", "0.00", "12.30"]));
        assert_eq!(
            game.last().unwrap()["values"],
            json!(["1", "12.30", "0.00"])
        );

        assert_eq!(lasso["title"], HOSTILE);
        assert_eq!(lasso["scenes"][0]["afterLast"], 2);
        assert_eq!(frames(&lasso, 0).len(), 4);
        for (frame, (place, repeats)) in
            frames(&lasso, 0)
                .iter()
                .zip([(0, false), (1, false), (2, true), (1, true)])
        {
            let name = json!(format!("{HOSTILE}{place}"));
            assert_eq!((&frame["state"], &frame["values"][0]), (&name, &name));
            assert_eq!(frame["repeats"], repeats);
            assert_eq!(frame["outcome"].is_string(), repeats);
        }
        assert_eq!(
            frames(&finding, 0)[2]["caption"],
            format!("{HOSTILE} picks up.")
        );
    }
}

//! Contact numbers, templates and includes in netlists; pulses, repeats and conditions in scripts.

use std::path::Path;
use std::time::Duration;

use relay_sim::{Circuit, Diagnostic, Diagnostics, RunError, Script, Simulation, Spice};

use crate::run;

pub const HOIST_SCRIPT: &str = include_str!("hoist-format-2.script");

pub fn hoist() -> Circuit {
    let stage = |_: &Path| Ok::<_, &str>(include_str!("hoist stage-format-2.relay").to_owned());
    Circuit::parse_with(include_str!("hoist-format-2.relay"), "hoist", stage).unwrap()
}

fn circuit(lines: &str) -> Circuit {
    crate::circuit(&lines.replace(';', "\n"))
}

/// Compiles the first of the files, and gives the paths that were read too.
fn compile(files: &[(&str, &str)]) -> (Result<Circuit, Diagnostics>, Vec<String>) {
    let mut read = Vec::new();
    let circuit = Circuit::parse_with(&files[0].1.replace(';', "\n"), files[0].0, |path| {
        read.push(path.to_string_lossy().replace('\\', "/"));
        let file = files.iter().find(|file| Path::new(file.0) == path);
        file.map(|file| file.1.replace(';', "\r\n"))
            .ok_or("no such file")
    });
    (circuit, read)
}

#[test]
fn files_of_format_2_still_run() {
    let hoist = hoist();
    assert_eq!(hoist.warnings(), []);
    assert_eq!(run(&hoist, HOIST_SCRIPT).now().as_millis(), 1870);
    let script = Script::parse(HOIST_SCRIPT, &hoist).unwrap();
    assert_eq!(
        Script::parse(&script.to_text(&hoist), &hoist)
            .unwrap()
            .steps(),
        script.steps()
    );
}

#[test]
fn names_of_format_1_keep_their_meaning() {
    let lines = "supply B p g; button K1; button K1/2; button {i}; button D{0..7}; button until; no K1/2 p d{0..1};
        module for a{0..1} g; lamp include a{0..1} g; end; use for repeat d{0..1} g";
    for head in ["", "format 1;"] {
        let old = circuit(&format!("{head}{lines}"));
        assert_eq!(old.parts().len(), 7);
        let is_of_bus = |warning: &Diagnostic| warning.message() == "\"D{0..7}\" is one part";
        assert_eq!(old.warnings().iter().any(is_of_bus), head.is_empty());
        run(
            &old,
            "format 1; press K1; press D{0..7}; press until; expect repeat.include off; press K1/2; expect repeat.include on",
        );
    }
}

#[test]
fn a_failed_expect_of_a_position_says_where_the_switch_stands() {
    let selector = circuit("selector M positions=hand,auto");
    let script = Script::parse("expect M auto", &selector).unwrap();
    let error = Simulation::new(&selector).run(&script).unwrap_err();
    assert!(
        error.to_string().ends_with("; it stands at hand"),
        "{error}"
    );
}

#[test]
fn a_contact_shows_its_number() {
    let numbered =
        circuit("supply B p g; button S; co s/12 p on off; no S/3 on x; nc S/3 on y; lamp L x g");
    let run = run(&numbered, "press S");
    let why = run.why(numbered.find("L").unwrap());
    assert!(
        why.to_string().ends_with("no S/12 → no S/3 → lamp L"),
        "{why}"
    );
    assert_eq!(why.path().unwrap().links()[1].number(), Some(12));
}

#[test]
fn templates_give_what_would_be_written_by_hand() {
    for (template, plain) in [
        (
            "lamp L{0..2} n{1..3} g",
            "lamp L0 n1 g; lamp L1 n2 g; lamp L2 n3 g",
        ),
        (
            "for i in 1..2; for J in x y; lamp L{i}{j} n{ (i + 1) * 3 % 4 - -1 } g; end; end",
            "lamp L1x n3 g; lamp L1y n3 g; lamp L2x n2 g; lamp L2y n2 g",
        ),
        (
            "button B; for i in 1..0; button C; end; button D{3..2}",
            "button B",
        ),
        (
            "module m d{1..n} n=1 t={n*10}ms; relay K{1..n} d{1..n} d1 operate={t}; end;
          use m A x; use m B y{0..1} n=2; use m C{1..2} z{1..2} t = 3 s",
            "relay A.K1 x x; relay B.K1 y0 y0 operate=20ms; relay B.K2 y1 y0 operate=20ms;
          relay C1.K1 z1 z1 operate=3; relay C2.K1 z2 z2 operate=3",
        ),
        (
            "module tree n=0; button B; for i in 1..(n+1)/2; use tree T n={n-1}; end; end; use tree R n=2",
            "button R.B; button R.T.B; button R.T.T.B",
        ),
    ] {
        assert!(
            circuit(&format!("format 2; {template}")) == circuit(plain),
            "{template}"
        );
    }
}

#[test]
fn each_mistake_gets_one_error_at_its_own_word() {
    for (lines, line, word, message) in [
        (
            "format 1; ondelay T a b delay=1",
            2,
            "ondelay",
            "not in format 1",
        ),
        ("switch S start=on; format 1", 1, "start", "not in format 1"),
        (
            "format 1; button S; no S/1 a b",
            3,
            "S/1",
            "not in format 1",
        ),
        ("format 1; include x", 2, "include", "not in format 1"),
        ("include x", 1, "x", "may not include"),
        ("for i in 0..1; button B{i}; end", 1, "for", "format 2"),
        ("ondelay T a b", 1, "T", "needs \"delay\""),
        (
            "button S; no S/1 a b; no S/1 c d",
            3,
            "S/1",
            "line 2 has it too",
        ),
        ("button S; no S/1 a b; nc S/1 c d", 3, "S/1", "two contacts"),
        (
            "selector S positions=1; no S.1 a b",
            1,
            "1",
            "no list of positions",
        ),
        ("selector S positions=a,A", 1, "a,A", "listed twice"),
        ("selector S positions=2 start=3", 1, "S", "it has 1, 2"),
        ("selector S positions=2; no S a b", 2, "S", "as in \"S.1\""),
        (
            "selector S positions=2; no S.3 a b",
            2,
            "S.3",
            "from 1 to 2",
        ),
        ("stepper S a b positions=off,on", 1, "off,on", "magnet"),
        ("button K.reset; latch K a b c d", 2, "K", "is taken"),
        ("format 2; for i in 0..3; button B; end", 3, "B", "is taken"),
        (
            "format 2; for i in 0..3; no K{i} a b; end",
            3,
            "K{i}",
            "contact of \"K0\"",
        ),
        (
            "format 2; for i in 0..3; button B{j}; end",
            3,
            "B{j}",
            "is named \"j\"",
        ),
        (
            "format 2; for i in 1..1000000; for j in 1..1000000; button {k}; end; end",
            4,
            "{k}",
            "is named",
        ),
        ("format 2; for i in 7..0; end", 2, "7..0", "counts down"),
        (
            "format 2; for i in 0..1; button B{i}",
            2,
            "for",
            "has no end",
        ),
        ("format 2; button B{1/0}", 2, "B{1/0}", "divides by 0"),
        ("format 2; button B{1 + ", 2, "B{1 +", "do not match"),
        ("format 2; lamp L{0..1} a{0..2} b", 2, "a{0..2}", "in step"),
        (
            "format 2; module m t=1; relay K a b ohms={t}; end; use m X t=1s",
            3,
            "{t}",
            "\"1s\", with the values of line 5",
        ),
        (
            "format 2; module m n=1; button B{2/n}; end; use m X; use m Y n=0",
            3,
            "B{2/n}",
            "with the values of line 6",
        ),
        ("button K; no K/13-14 a b", 2, "K/13-14", "one whole number"),
        (
            "module m; button B; end; use m X; no X a b",
            5,
            "X",
            "did you mean \"X.B\"",
        ),
        (
            "format 2; module m t=1; end; use m X tt=1",
            4,
            "tt",
            "no parameter",
        ),
        (
            "format 2; module m t=1; end; use m X t={1..2}",
            4,
            "t={1..2}",
            "one value",
        ),
        (
            "format 2; module m a{1..n} n=1; end; use m X a n=2",
            4,
            "m",
            "use m NAME a1 a2",
        ),
    ] {
        let errors = Circuit::parse(&lines.replace(';', "\n")).unwrap_err();
        let [error] = errors.errors() else {
            panic!("{lines}: {errors}")
        };
        assert_eq!(
            (error.line(), &error.text()[error.span()]),
            (line, word),
            "{error}"
        );
        assert!(error.to_string().contains(message), "{error}");
    }
}

#[test]
fn templates_that_grow_too_large_are_refused() {
    for lines in [
        "module m n=0; use m X n={n+1}; end; use m X".to_owned(),
        format!("button {}{{1..1000000}}", "B".repeat(200)),
        format!(
            "module m {}; end",
            (0..101).map(|at| format!("p{at}=1 ")).collect::<String>()
        ),
        "for i in 1..2;".repeat(65) + &"end;".repeat(65),
    ] {
        assert_too_large(&lines);
    }
}

#[track_caller]
fn assert_too_large(lines: &str) {
    let errors = Circuit::parse(&format!("format 2;{lines}").replace(';', "\n")).unwrap_err();
    assert!(errors.is_limit(), "{errors}");
}

mod large {
    #[test]
    #[ignore = "takes seconds"]
    fn loops_pay_for_each_word_and_each_sum() {
        let long_sum = format!("B{{{}*i}}", "0".repeat(150));
        for name in ["B".into(), "B".repeat(100_000), long_sum] {
            super::assert_too_large(&format!(
                "for i in 1..1000000; for j in 1..1000000; button {name}; end; end"
            ));
        }
    }
}

#[test]
fn a_file_is_included_once_from_the_folder_of_its_includer() {
    let (whole, read) = compile(&[
        (
            "top/main",
            "use stage S p g; include lib/a; include ./lib/../lib/b; button {x}",
        ),
        (
            "top/lib/a",
            "format 2; include b; module stage p g n=2; lamp L{1..n} p g; end",
        ),
        ("top/lib/b", "supply B p g"),
    ]);
    assert_eq!(read, ["top/lib/a", "top/lib/b"]);
    assert!(whole.unwrap() == circuit("supply B p g; lamp S.L1 p g; lamp S.L2 p g; button {x}"));
}

#[test]
fn an_error_names_its_file_and_its_line_there() {
    for (included, expected) in [
        (
            ";include ./main",
            "line 2 of b: \"./main\" includes itself (main → b → main)",
        ),
        (
            ";;include c",
            "line 3 of b: cannot include \"c\"; no such file",
        ),
        (";widget W", "line 2 of b: \"widget\" is no kind"),
        (
            "button B",
            "line 1 of b: the name \"B\" is taken; line 2 of the main file has it too",
        ),
        ("module m", "line 1 of b: this \"module\" has no end"),
        (
            "format 1; fuse F a b amps=1",
            "line 2 of b: \"fuse\" is not in format 1",
        ),
    ] {
        let errors = compile(&[("main", "include b; button B"), ("b", included)])
            .0
            .unwrap_err();
        assert!(errors.to_string().starts_with(expected), "{errors}");
        assert_eq!(errors.errors()[0].file(), Some(Path::new("b")));
    }
    // As through a link to its own folder, every path is new.
    let endless = Circuit::parse_with("include a/x", "x", |_| Ok::<_, &str>("include a/x".into()));
    assert!(endless.unwrap_err().is_limit());
}

const TIMED: &str = "supply B p g; button A; switch S; no A p a; ondelay T a g delay=2s;
    no S p s; nc K s k; relay K k g operate=20ms release=20ms; no K p n; counter N n g";

#[test]
fn repeats_and_pulses_are_written_out() {
    let timed = circuit(TIMED);
    let text =
        "repeat 2; repeat 0; press S; end; pulse A; repeat 2; wait 1; end; end; pulse S 2 ms";
    let script = Script::parse(&text.replace(';', "\n"), &timed).unwrap();
    let round = "press A\nwait 100ms\nrelease A\nwait 1s\nwait 1s\n";
    assert_eq!(
        script.to_text(&timed),
        round.repeat(2) + "press S\nwait 2ms\nrelease S\n"
    );
    for (text, message) in [
        (
            "repeat 1000; repeat 1001; wait 1; end; end",
            "line 1: with this repeat the script passes",
        ),
        (
            "repeat 101; wait 1y; end",
            "line 1: with this repeat the clock",
        ),
        ("wait 1; repeat 2", "line 2: this \"repeat\" has no end"),
        ("end", "line 1: \"end\" without"),
        (
            "format 1; pulse A",
            "line 2: \"pulse A\" is not in format 1",
        ),
        ("wait until T & X", "line 1: no part is named \"X\""),
        (
            "wait until A|A|A|A|A|A|A|A|A",
            "line 1: a wait cannot name more than 8",
        ),
        (
            "repeat 2; pulse A; expect T off; end",
            "line 2: this pulse touches",
        ),
        ("pulse A; wait 0; press A", "line 1: this pulse touches"),
        (
            "press A; press S; wait 1; release A; release S; pulse A",
            "line 6: this pulse touches",
        ),
        ("wait until", "line 1: cannot read this \"wait\""),
    ] {
        let errors = Script::parse(&text.replace(';', "\n"), &timed).unwrap_err();
        assert!(errors.to_string().starts_with(message), "{errors}");
    }
}

#[test]
fn a_wait_ends_in_the_instant_of_its_condition_or_stops_the_run() {
    let timed = circuit(TIMED);
    for (script, millis) in [
        ("wait until !T", 0),
        ("press A; wait until T within 2 s", 2000),
        ("press S; wait until N 3", 110),
        ("press S; press A; wait until !(!T | K) | !A & S", 2000),
    ] {
        assert_eq!(
            run(&timed, script).now(),
            Duration::from_millis(millis),
            "{script}"
        );
    }
    for (text, message) in [
        (
            "press A\nwait until T within 1.5s",
            "line 2: waited in vain for T: 1.5s passed",
        ),
        (
            "wait until T & (A | S)",
            "line 1: waited in vain for T & (A | S): the circuit has settled",
        ),
    ] {
        let script = Script::parse(text, &timed).unwrap();
        assert_eq!(
            Simulation::new(&timed)
                .run(&script)
                .unwrap_err()
                .to_string(),
            message
        );
        assert!(Spice::new(&timed).script(&script).warnings()[0].contains("in vain"));
    }
    let script = Script::parse("press S\nwait until T", &timed).unwrap();
    let error = Simulation::new(&timed)
        .max_events(100)
        .run(&script)
        .unwrap_err();
    assert!(
        matches!(error.stop(), Some(RunError::TooManyEvents { cause, .. }) if cause.contains("K buzzes"))
    );
}

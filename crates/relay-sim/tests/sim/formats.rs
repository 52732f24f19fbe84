//! Netlists, scripts and the builder.

use std::time::Duration;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use relay_sim::{Circuit, Diagnostic, Netlist, Script, Simulation, Value, library};

use crate::{circuit, run};

fn errors(netlist: &str) -> Vec<String> {
    Circuit::parse(netlist)
        .unwrap_err()
        .errors()
        .iter()
        .map(Diagnostic::to_string)
        .collect()
}

fn warnings(netlist: &str) -> Vec<String> {
    circuit(&netlist.replace(';', "\n"))
        .warnings()
        .iter()
        .map(Diagnostic::to_string)
        .collect()
}

#[test]
fn a_file_as_people_save_it_reads_like_a_clean_one() {
    let clean = circuit(
        "supply BAT plus gnd volts=3.5\nresistor R plus a ohms=4700\ncapacitor C a gnd farads=0.0047\nrelay K a gnd operate=20ms",
    );
    for messy in [
        "\u{feff}format 1\r\n\r\nSUPPLY\tBAT\tplus gnd  Volts = 3,5 V # a cell\r\nResistor R PLUS a OHMS=4.7kΩ\r\ncapacitor C A GND farads=4700µF\r\nrelay K a gnd operate=20 ms\r\n",
        "relay K a gnd operate=0.02\rcapacitor\u{a0}C a gnd farads=4.7mF\rresistor R plus a ohms=4k7\rsupply BAT plus gnd volts=3500m",
    ] {
        assert_eq!(circuit(messy), clean, "{messy}");
    }
}

#[test]
fn names_ignore_case_in_any_script_and_print_as_first_written() {
    let circuit = circuit(
        "supply Б plus gnd\nno Кн2 plus a\nbutton КН2\nrelay Р1 a gnd\nno р1 plus b\nlamp L10 b gnd\nlamp L9 b gnd",
    );
    let names: Vec<_> = circuit.parts().map(|part| circuit.name(part)).collect();
    assert_eq!(names, ["L9", "L10", "Б", "Кн2", "Р1"]);
    run(&circuit, "\u{feff}PRESS кн2\r\nWait 10 ms\r\nexpect р1 ON");
}

#[test]
fn all_errors_come_together_with_line_text_and_hint() {
    let netlist = "supply BAT plus gnd\r\nrelay K8 a gnd\r\n\r\n  no K9 plus a # typo\r\nrealy K2 a gnd\r\nno K2 a b\r\nresistor R a b\r\n\
                   lamp L a\r\nrelay K3 a b ohm=5 pull=4,700\r\nrelay k8 a b\r\nno L a b\r\nrelay Р1 a b\r\nno P1 a b\r\nend";
    assert_eq!(
        errors(netlist),
        [
            "line 4: contact of \"K9\", but no such part; did you mean \"K8\"?",
            "line 5: \"realy\" is no kind of part; did you mean \"relay\"?",
            "line 7: resistor \"R\" needs \"ohms\"; add ohms= and a value like 600, 4.7k or 10Ω",
            "line 8: this is not a whole \"lamp\" line; write \"lamp NAME a b key=value…\"",
            "line 9: a relay has no option \"ohm\"; did you mean \"ohms\"?",
            "line 9: the comma in \"4,700\" may be a decimal comma or mark thousands; write 4.700 or 4700",
            "line 10: the name \"k8\" is taken; line 2 has it too, and letter case does not count; rename one",
            "line 11: contact of \"L\", which is a lamp; only a relay, a timer, a button, a switch, a motor or a fuse has contacts",
            "line 13: contact of \"P1\", but no such part; did you mean \"Р1\"? It looks the same, but is in another alphabet",
            "line 14: \"end\" without \"module\"; remove this line",
        ]
    );
    let first = Circuit::parse(netlist).unwrap_err().errors()[0].clone();
    assert_eq!(
        (first.text(), &first.text()[first.span()]),
        ("  no K9 plus a # typo", "K9")
    );
}

#[test]
fn each_kind_of_mistake_is_named() {
    for (netlist, cause) in [
        (
            "supply A a b\nsupply B c b volts=48\nrelay K a b",
            "needs \"volts\", as the supplies differ; add volts=24 or volts=48",
        ),
        (
            "relay K a b pull=4",
            "would drop under 6 V, yet pick up from 4 V",
        ),
        ("relay K a b ohms=0", "out of range"),
        ("relay K a b ohms=1 OHMS=2", "given twice"),
        ("relay K a b ohms=", "without its value"),
        ("relay K a c ohms=5 b", "\"b\" is not an option"),
        ("relay K a b operate=-1ms", "negative"),
        ("button B x", "more than this line takes"),
        ("motor M a b sectors=0-22,5", "decimal comma"),
        ("motor M a b sectors=0-400", "no sector"),
        ("format 3\nwidget W", "this is format 3"),
        ("module m a\nlamp L a b", "has no end"),
        ("module m a A\nend", "listed twice"),
        ("module m\nend\nmodule M\nend", "a second module"),
        ("module half a b\nend\nuse half H a", "takes 2 nets, not 1"),
        (
            "module half a b\nend\nuse hlaf H a b",
            "did you mean \"half\"?",
        ),
        ("module m\nend\nuse m X\nuse m x", "is taken"),
        ("relay K1 a b\nno k1.2 a b", "follows a slash: \"K1/2\""),
        (
            "module m\nbutton B\nno B.1 a b\nend\nuse m X",
            "follows a slash: \"B/1\"",
        ),
        (
            "module m\nbutton B\nend\nuse m ANN\nno B a b",
            "did you mean \"ANN.B\"?",
        ),
        (
            "module m\nbutton B\nend\nuse m ANN\nno ANN:B a b",
            "did you mean \"ANN.B\"?",
        ),
        ("press START", "a step of a script"),
        ("// a comment", "a comment starts with #"),
        ("relay K\u{1b}[2J a b", "a control character"),
    ] {
        let errors = errors(netlist);
        assert!(
            errors.len() == 1 && errors[0].contains(cause),
            "{netlist}: {errors:?}"
        );
    }
}

#[test]
fn modules_nest_and_keep_their_own_nets() {
    let circuit = circuit(
        "use pair P plus gnd in out
         module pair p g in out
           use stage A p g in mid
           use stage B p g mid out
         end
         module stage p g in out
           relay K in g
           no K p mid
           nc HOLD mid out    # a part of the top level
         end
         supply BAT plus gnd\nbutton GO\nbutton HOLD\nno GO plus in\nlamp L out gnd\nno p.a.k plus tap\nlamp TAP tap gnd",
    );
    run(
        &circuit,
        "press GO; wait 10ms; expect P.A.K on; expect TAP on; expect P.B.K off; wait 10ms; expect L on; press HOLD; expect L off",
    );
}

#[test]
fn a_module_that_uses_itself_is_refused() {
    let netlist = "module a\nuse b X\nend\nmodule b\nuse a Y\nend";
    for netlist in [netlist.to_owned(), format!("{netlist}\nuse a TOP")] {
        assert_eq!(
            errors(&netlist),
            [
                "line 5: module \"a\" uses itself (a → b → a); it would expand without end, so remove this use"
            ]
        );
        assert!(!Circuit::parse(&netlist).unwrap_err().is_limit());
    }
}

#[test]
fn an_expansion_past_a_limit_is_refused_before_it_starts() {
    let tower = |leaf: &str, levels: usize, copies: usize| {
        let uses = |level: usize| {
            (0..copies)
                .map(move |copy| format!("use m{level} X{copy}\n"))
                .collect::<String>()
        };
        let modules: String = (0..levels)
            .map(|level| format!("module m{}\n{}end\n", level + 1, uses(level)))
            .collect();
        format!("module m0\n{leaf}\nend\n{modules}use m{levels} TOP")
    };
    for (netlist, limit) in [
        (tower("button B", 20, 2), "a million parts"),
        (tower("button B", 60, 10), "a million parts"),
        (tower("", 40, 2), "4 million contacts and uses"),
        (tower("button B", 10_000, 1), "64 levels"),
        (
            tower(&format!("button {}", "B".repeat(10_000)), 19, 2),
            "1 GiB of names",
        ),
    ] {
        let refusal = Circuit::parse(&netlist).unwrap_err();
        assert!(
            refusal.is_limit() && refusal.to_string().contains(limit),
            "{refusal}"
        );
    }
    assert_eq!(circuit(&tower("button B", 63, 1)).parts().len(), 1);
}

#[test]
fn doubtful_wiring_draws_warnings() {
    assert_eq!(
        warnings("supply BAT plus gnd; button B; no B plus coil; relay K coil gdn"),
        [
            "line 1: net \"gnd\" has only one end; did you mean \"gdn\"?",
            "line 4: nothing can power relay \"K\"; it needs a loop through a supply, by contacts that can close",
            "line 4: relay \"K\" has no contacts; give it one, as in \"no K a b\"",
            "line 4: net \"gdn\" has only one end; did you mean \"gnd\"?",
        ]
    );
    for (lines, cause) in [
        ("no K plus a; relay K a gnd", "contacts that can close"),
        ("lamp K plus gnd volts=220", "the supplies have 24 V"),
        ("diode D a plus; lamp K a gnd", "a diode is in the way"),
        (
            "lamp L plus gnd; lamp A gnd x; button B; no B x gnd",
            "nothing can power lamp \"A\"",
        ),
        (
            "lamp L plus gnd; button B; co B loose plus gnd",
            "net \"loose\" has only one end",
        ),
        ("motor M plus gnd; nc M plus a; lamp L a gnd", "no sectors"),
    ] {
        let warnings = warnings(&format!("supply BAT plus gnd; {lines}"));
        assert!(
            warnings.len() == 1 && warnings[0].contains(cause),
            "{lines}: {warnings:?}"
        );
    }
}

#[test]
fn the_builder_makes_the_same_circuit_as_the_text() {
    let mut netlist = Netlist::new();
    netlist.supply("AC", "l", "n").volts(12.0).hz(60.0);
    netlist
        .button("B")
        .switch("S")
        .diode("D", "l", "a")
        .no("B", "a", "b")
        .nc("S", "b", "c")
        .co("X.K", "l", "d", "e");
    netlist.module("slow", ["in", "out"], |module| {
        module
            .relay("K", "in", "out")
            .ohms(1e3)
            .pull(7.0)
            .drop(2.0)
            .operate(Duration::from_micros(1_500))
            .release(Duration::ZERO);
        module.capacitor("C", "in", "out").farads(4.7e-6);
    });
    netlist.instance("slow", "X", ["c", "n"]);
    netlist.polar("P", "d", "n");
    netlist
        .motor("M", "e", "n")
        .rpm(30.0)
        .angle(-10.0)
        .sectors([(0.0, 22.5), (90.0, 100.0)]);
    netlist.lamp("L", "d", "f");
    netlist.counter("N", "e", "n");
    netlist.resistor("R", "f", "n").ohms(0.1);
    let text = "supply AC l n volts=12 hz=60\nbutton B\nswitch S\ndiode D l a\nno B a b\nnc S b c\nco X.K l d e\nuse slow X c n
                module slow in out\nrelay K in out ohms=1k pull=7 drop=2 operate=1.5ms release=0\ncapacitor C in out farads=4.7u\nend
                polar P d n\nmotor M e n rpm=30 angle=350 sectors=0-22.5,90-100\nlamp L d f\ncounter N e n\nresistor R f n ohms=100m";
    assert_eq!(netlist.compile().unwrap(), circuit(text));
    assert_ne!(
        netlist.compile().unwrap(),
        circuit(&text.replace("100m", "101m"))
    );

    let mut faulty = Netlist::new();
    faulty.lamp("L", "a", "b").hz(50.0);
    assert_eq!(
        faulty.compile().unwrap_err().to_string(),
        "line 1 (lamp L a b hz=50): a lamp has no option \"hz\"; it takes ohms, volts"
    );

    netlist.button("two\nlines # or words");
    assert!(
        netlist
            .compile()
            .unwrap_err()
            .to_string()
            .contains("cannot be a name")
    );
}

#[test]
fn a_script_names_its_mistakes_and_its_failed_expectations() {
    let circuit = circuit(library::get("counter").unwrap().netlist());
    let refusal = Script::parse("pres PULSE\npress PULS\npress Q0\nwait soon\nzero Q0\nexpect Q0 3\nexpect EIGHTS on\nwait 1 2", &circuit).unwrap_err();
    let messages: Vec<_> = refusal
        .errors()
        .iter()
        .map(|error| (error.line(), error.message()))
        .collect();
    assert_eq!(
        messages,
        [
            (1, "\"pres\" is no step"),
            (2, "no part is named \"PULS\""),
            (3, "cannot press \"Q0\", which is a lamp"),
            (4, "cannot read the number \"soon\""),
            (5, "cannot zero \"Q0\", which is a lamp"),
            (6, "lamp \"Q0\" cannot be \"3\""),
            (7, "counter \"EIGHTS\" cannot be \"on\""),
            (8, "cannot read this \"wait\" step"),
        ]
    );
    assert!(
        Script::parse("wait 60y\nwait 60y", &circuit)
            .unwrap_err()
            .is_limit()
    );

    let script = Script::parse(
        "# nothing is pressed\r\nwait 1.5s\r\n\r\nexpect q0 on\r\nexpect EIGHTS 2\r\nzero EIGHTS",
        &circuit,
    )
    .unwrap();
    let error = Simulation::new(&circuit).run(&script).unwrap_err();
    assert_eq!((error.stop(), error.line()), (None, None));
    let unmet = error.unmet();
    assert_eq!(
        unmet[0].to_string(),
        "line 4: expected Q0 on, but found off at 1.5s"
    );
    assert_eq!(
        (unmet.len(), unmet[1].line(), unmet[1].found()),
        (2, 5, Value::Count(0))
    );
    assert_eq!(
        Script::parse(&script.to_text(&circuit), &circuit)
            .unwrap()
            .steps(),
        script.steps()
    );
}

#[test]
fn a_script_hints_at_what_was_meant() {
    let circuit = circuit("module m\nbutton B\nend\nuse m ANN\nmotor PUMP a b");
    for (script, hint) in [
        ("press B", "did you mean \"ANN.B\"?"),
        ("; a comment", "a comment starts with #"),
        ("\u{1b}[1mwait 1s", "a control character"),
        ("expect PUMP on", "has no sectors, so it is never on"),
    ] {
        let refusal = Script::parse(script, &circuit).unwrap_err().to_string();
        assert!(refusal.contains(hint), "{refusal}");
    }
}

/// The two samples are frozen: every later version must read them to the same run.
#[test]
fn files_of_format_1_still_run() {
    let circuit = circuit(include_str!("kiosk-format-1.relay"));
    assert_eq!(circuit.warnings(), []);
    let script = Script::parse(include_str!("kiosk-format-1.script"), &circuit).unwrap();
    assert_eq!(Simulation::new(&circuit).run(&script), Ok(()));
    assert_eq!(script.duration(), Duration::from_millis(90_300));
}

#[test]
fn a_script_that_stops_gives_its_line_and_the_failures_before_it() {
    let circuit = circuit("supply BAT plus gnd\nbutton B\nno B plus gnd");
    let script = Script::parse("expect B on\n\npress B\nexpect B off", &circuit).unwrap();
    let error = Simulation::new(&circuit).run(&script).unwrap_err();
    assert_eq!(
        error.to_string(),
        "line 1: expected B on, but found off at 0s\nline 3: short circuit: supply BAT → no B"
    );
    assert_eq!((error.line(), error.is_limit()), (Some(3), false));
}

const WORDS: &[&str] = &[
    "\n", "\n", "\n", "\r", "relay", "supply", "motor", "button", "no", "co", "module", "end",
    "use", "format", "wait", "press", "expect", "a", "b", "a.b", "=", "ohms=", "sectors=",
    "operate=", "1", "1e9", "0-1,", "ms", "Ω", "İ", "#", "\u{feff}", "\0",
];

#[test]
fn no_jumble_of_words_panics_or_points_outside_its_line() {
    let (mut random, button) = (Pcg64Mcg::seed_from_u64(1), circuit("button a"));
    for _ in 0..3_000 {
        let words: Vec<_> = (0..random.random_range(0..24))
            .map(|_| WORDS[random.random_range(0..WORDS.len())])
            .collect();
        let text = words.join(" ");
        let netlist = Circuit::parse(&text).map_or_else(
            |errors| errors.errors().to_vec(),
            |circuit| circuit.warnings().to_vec(),
        );
        let script = Script::parse(&text, &button).err();
        for found in netlist
            .iter()
            .chain(script.iter().flat_map(|errors| errors.errors()))
        {
            assert!(
                found.text().get(found.span()).is_some() && !found.hint().is_empty(),
                "{text:?}"
            );
        }
    }
}

#[test]
fn warnings_and_errors_past_the_hundredth_are_counted() {
    let lines = |line: &dyn Fn(usize) -> String| (0..150).map(line).collect::<String>();
    // Each relay has a net with one end, no power and no contacts.
    let loose = circuit(&format!(
        "supply S p g\nlamp L p g\n{}",
        lines(&|i| format!("relay K{i} n{i} g\n"))
    ));
    assert_eq!(
        (loose.warnings().len(), loose.omitted_warnings()),
        (100, 350)
    );
    for line in ["no K a b\n", "nonsense\n", "resistor\n"] {
        let errors = Circuit::parse(&lines(&|_| line.into())).unwrap_err();
        assert_eq!(
            (errors.errors().len(), errors.omitted()),
            (100, 50),
            "{line}"
        );
        assert!(errors.to_string().ends_with("\nand 50 more"));
    }
}

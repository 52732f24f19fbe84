//! Holds each frame of a page to a plain run that is asked at that moment.

use std::time::Duration;

use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use serde_json::Value;

use crate::compile::Circuit;
use crate::engine::{Change, Simulation};
use crate::library;
use crate::model::{PartId, PartKind};
use crate::syntax::Script;

const NEW_PARTS: &str = "supply BAT line gnd; fuse F line plus amps=2A; button SET; button CLEAR; switch MAIN start=on
    selector MODE positions=hand,off,auto start=auto; no MODE.auto plus a; no SET a set; no CLEAR plus reset
    latch ASKED set gnd reset gnd; no ASKED/1 plus t; ondelay T t gnd delay=30ms; no T plus step
    stepper S step gnd positions=0..2; no S.1 plus pick; counter N step gnd
    supply OTHER high low; twocoil DOOR pick gnd hold low; no MAIN high hold
    nc DOOR plus fan; offdelay FAN fan gnd delay=40ms start=on";

fn circuit(netlist: &str) -> Circuit {
    Circuit::parse(&netlist.replace(';', "\n")).unwrap_or_else(|errors| panic!("{errors}"))
}

/// A page, read back.
struct Page {
    html: String,
    data: Value,
    /// Each as its classes, its key and its part.
    symbols: Vec<(String, u64, PartId)>,
}

impl Page {
    fn new(html: String) -> Self {
        let data = &html[html.find("{\"frames\":").unwrap()..];
        let data = serde_json::Deserializer::from_str(data).into_iter().next();
        let symbols = html.lines().filter_map(|line| {
            let attribute =
                |name: &str| line.split_once(&format!(" {name}=\""))?.1.split('"').next();
            let part = PartId(attribute("data-part")?.parse().ok()?);
            Some((
                attribute("class")?.into(),
                attribute("data-key")?.parse().ok()?,
                part,
            ))
        });
        Self {
            data: data.unwrap().unwrap(),
            symbols: symbols.collect(),
            html,
        }
    }

    /// Of a run that may fail.
    fn of(circuit: &Circuit, script: &str) -> Self {
        let (script, mut run) = (script.replace(';', "\n"), Simulation::traced(circuit));
        let error = run.run(&Script::parse(&script, circuit).unwrap()).err();
        let mut replay = run.trace().unwrap().replay("A run").script(script);
        if let Some(stop) = error.as_ref().and_then(|error| error.stop()) {
            replay = replay.fault(stop.to_string());
        }
        Self::new(replay.scene().unwrap().html())
    }

    fn frames(&self) -> u64 {
        self.data["frames"].as_u64().unwrap()
    }

    fn at(&self, frame: u64, track: &str) -> &Value {
        let pairs = self.data["tracks"][track]
            .as_array()
            .into_iter()
            .flat_map(|all| all.chunks(2));
        let last = pairs
            .take_while(|pair| pair[0].as_u64().unwrap() <= frame)
            .last();
        last.map_or(&Value::Null, |pair| {
            &self.data["values"][pair[1].as_u64().unwrap() as usize]
        })
    }

    fn has(&self, frame: u64, key: u64, class: &str) -> bool {
        let classes = self
            .at(frame, &format!("c0.{key}"))
            .as_str()
            .unwrap_or_default();
        classes.split(' ').contains(&class)
    }

    fn remark(&self, frame: u64, part: PartId) -> &str {
        self.at(frame, &format!("r0.{}", part.index()))[0]
            .as_str()
            .unwrap()
    }

    /// The symbols that have a class in a frame, as `no K1` or `K1`.
    fn with(&self, circuit: &Circuit, frame: u64, class: &str) -> String {
        let symbols = self
            .symbols
            .iter()
            .filter(|symbol| self.has(frame, symbol.1, class));
        let names = symbols.map(|(classes, _, part)| {
            let contact = ["no ", "nc "]
                .into_iter()
                .find(|kind| classes.starts_with(kind));
            format!("{}{}", contact.unwrap_or_default(), circuit.name(*part))
        });
        names.sorted().join(", ")
    }

    fn frame_of(&self, words: &str) -> u64 {
        let has_words = |&frame: &u64| self.at(frame, "caption").as_str().unwrap().contains(words);
        (0..self.frames()).find(has_words).unwrap()
    }
}

/// Works the hands at random, and gives the number of frames that it has checked.
fn check_random_run(circuit: &Circuit, flicks: usize, with_volts: bool) -> u64 {
    let is_worked =
        |&part: &PartId| circuit.kind(part).is_manual() || circuit.wiring().is_selectable(part);
    let hands: Vec<PartId> = circuit.parts().filter(is_worked).collect();
    let random = &mut Pcg64::seed_from_u64(hands.len() as u64);
    let flick = |run: &mut Simulation<'_>, part| {
        if run.is_on(part) && circuit.kind(part).is_manual() {
            run.release(part)
        } else {
            run.press(part)
        }
    };
    let (mut run, mut steps) = (Simulation::traced(circuit), Vec::new());
    for _ in 0..flicks {
        run.wait(Duration::from_millis(random.random_range(1..60)))
            .unwrap();
        steps.push((run.now(), hands[random.random_range(0..hands.len())]));
        flick(&mut run, steps[steps.len() - 1].1).unwrap();
    }
    let trace = run.trace().unwrap();
    let page = Page::new(trace.replay("").scene().unwrap().html());
    let instants = trace.changes().iter().map(Change::time).dedup();
    assert_eq!(page.frames(), 1 + instants.clone().count() as u64);

    let (mut plain, mut steps) = (Simulation::new(circuit), steps.into_iter().peekable());
    for (frame, time) in (1..).zip(instants) {
        while let Some((time, part)) = steps.next_if(|step| step.0 <= time) {
            plain.wait(time - plain.now()).unwrap();
            flick(&mut plain, part).unwrap();
        }
        plain.wait(time - plain.now()).unwrap();
        for (classes, key, part) in &page.symbols {
            let (has, is_on) = (|class| page.has(frame, *key, class), plain.is_on(*part));
            let place = format!("{classes} {} at {time:?}", circuit.name(*part));
            if classes.starts_with('n') {
                assert_eq!(has("closed"), is_on == classes.starts_with("no"), "{place}");
                assert!(has("closed") || !has("live"), "{place}");
            } else {
                assert_eq!(has("on"), is_on, "{place}");
            }
            if classes.starts_with(['n', 's'])
                && circuit.wiring().parts[part.index()].nets.is_some()
            {
                continue;
            }
            let whole = circuit
                .whole(*part)
                .filter(|_| circuit.kind(*part) == PartKind::Winding);
            let (why, said) = (plain.why(whole.unwrap_or(*part)), page.remark(frame, *part));
            let words = |text: &str| -> Vec<String> {
                let words = text.lines().next().unwrap().split(' ').map(String::from);
                words
                    .filter(|word| with_volts || word.parse::<f64>().is_err())
                    .collect()
            };
            assert_eq!(words(said), words(&format!("{why}.")), "{place}");
            if whole.is_none() && why.second_coil().is_none() && classes.starts_with('l') {
                assert_eq!(has("live"), why.volts().abs() > 1e-3, "{place}");
                let cited = page.at(frame, &format!("r0.{}", part.index()))[1]
                    .as_array()
                    .unwrap();
                let is_lit = |key: &Value| page.has(frame, key.as_u64().unwrap(), "live");
                assert!(
                    cited.iter().all(|key| is_lit(key) == has("live")) || why.volts().abs() < 1e-3,
                    "{place}"
                );
            }
        }
    }
    page.frames()
}

#[test]
fn each_frame_shows_the_run_as_it_is_then() {
    let small = library::all()
        .iter()
        .filter(|entry| entry.name() != "adder");
    let bluff = include_str!("../../bluff/original.relay");
    for netlist in small.map(library::Entry::netlist).chain([NEW_PARTS, bluff]) {
        let netlist = netlist
            .lines()
            .map(|line| line.split('#').next().unwrap())
            .join("\n");
        assert!(
            check_random_run(&circuit(&netlist), 30, true) > 20,
            "{netlist}"
        );
    }
}

#[test]
fn a_large_region_is_explained_as_a_small_one_is() {
    let stages = (0..100).map(|n| {
        let button = n % 3;
        format!("no B{button} bus k{n}; no K{n} bus h{n}; nc B2 h{n} k{n}; relay K{n} k{n} gnd operate={}ms", 2 + n % 2)
    });
    let front = "supply BAT line gnd; fuse F line a amps=10A; switch OFF; nc OFF a bus; button B0; button B1; button B2";
    let circuit = circuit(&format!("{front}; {}", stages.format(";")));
    assert!(check_random_run(&circuit, 8, false) > 10);
}

#[test]
fn the_page_tells_how_a_contactor_picked_up_and_what_blocks_the_other() {
    let entry = library::get("reversing").unwrap();
    let circuit = circuit(entry.netlist());
    let page = Page::of(&circuit, entry.script());
    let [forward, reverse] = ["KF", "KR"].map(|name| circuit.find(name).unwrap());
    let held = page.frame_of("FORWARD is released");
    assert_eq!(
        page.remark(held, forward),
        "KF is on: it has 24 V, by supply BAT → nc STOP → no KF → nc REVERSE → nc KR → relay KF.\n\
         It picked up at 0.030 s, through nc STOP, no FORWARD, nc REVERSE, nc KR."
    );
    assert_eq!(
        page.with(&circuit, held, "live"),
        "AHEAD, BAT, DF, KF, M, nc KR, nc REVERSE, nc STOP, no KF, no KF, no KF"
    );
    assert!(
        page.remark(page.frame_of("REVERSE is pressed"), reverse)
            .ends_with("is open at nc KF.")
    );
    assert!(
        page.remark(page.frame_of("KF drops"), forward)
            .ends_with("cut off at nc REVERSE.")
    );
}

#[test]
fn a_failed_expectation_has_a_frame_at_its_own_time() {
    let circuit = circuit(library::get("starter").unwrap().netlist());
    let page = Page::of(
        &circuit,
        "press START;wait 70ms;expect K1 off;press STOP;wait 30ms",
    );
    assert!(
        page.html
            .contains("The script fails at line 3: expected K1 off, but found on at 70ms.")
    );
    assert!(
        page.html.contains("<li>expect K1 off</li>") && page.html.contains("1 expectation failed")
    );
    let (failed, last) = (page.frame_of("expected K1 off"), page.frames() - 1);
    assert_eq!(
        (page.at(failed, "label"), page.at(failed, "line")),
        (&"0.070 s".into(), &3.into())
    );
    assert_eq!(page.with(&circuit, failed, "on"), "K1, RUN");
    assert_eq!(page.with(&circuit, last, "on"), "");
}

#[test]
fn a_short_is_shown_on_its_path() {
    let circuit = circuit(
        "supply BAT plus gnd; button A; no A plus a; relay K a gnd; no K a gnd; lamp L plus gnd",
    );
    let page = Page::of(&circuit, "press A; wait 1s");
    assert_eq!(
        page.with(&circuit, page.frames() - 1, "short"),
        "BAT, no A, no K"
    );
    assert_eq!(page.with(&circuit, 1, "short"), "");
}

#[test]
fn a_large_circuit_opens_at_the_parts_that_move() {
    let circuit = |relays: usize| {
        let lines =
            (0..relays).map(|n| format!("button B{n}; no B{n} plus k{n}; relay K{n} k{n} gnd"));
        circuit(&format!("supply BAT plus gnd; {}", lines.format(";")))
    };
    for (relays, symbols) in [(2_000, 4_001), (10_000, 3)] {
        let circuit = circuit(relays);
        let page = Page::of(&circuit, "wait 1s; press B1500; wait 1s");
        assert_eq!(page.symbols.len(), symbols);
        for (frame, name) in [(0, "B1500"), (2, "K1500")] {
            let symbol =
                (page.symbols.iter()).find(|symbol| page.at(frame, "focus0")[0] == symbol.1);
            assert_eq!(circuit.name(symbol.unwrap().2), name);
        }
    }
}

#[cfg(feature = "check")]
#[test]
fn an_oscillation_plays_as_a_loop() {
    let page = |lines: &str| {
        let circuit = circuit(&format!(
            "supply BAT plus gnd; button GO; no GO plus a; {lines}"
        ));
        let report = crate::verify::Verifier::new(&circuit).run().unwrap();
        Page::new(report.findings()[0].scene("", &circuit).unwrap().html())
    };
    let ring = page("nc B a ka; relay A ka gnd; no A a kb; relay B kb gnd");
    assert!(ring.html.contains("This repeats every 30ms, for ever."));
    assert_eq!(ring.data["loop"], ring.frames() - 4);
    let short = page("relay K a gnd; no K a gnd");
    assert!(short.data["loop"].is_null() && short.html.contains("The run ends here"));
}

#[test]
fn the_answers_along_a_long_chain_stay_short() {
    let stages = (0..210).map(|n| format!("no K{n} n{n} n{}; relay K{n} n{n} gnd", n + 1));
    let circuit = circuit(&format!(
        "supply BAT plus gnd; button B; no B plus n0; {}",
        stages.format(";")
    ));
    let page = Page::of(&circuit, "wait 1ms; press B; wait 500ms");
    let said = |frame, name| page.remark(frame, circuit.find(name).unwrap());
    assert!(said(1, "K2").ends_with("one way from a supply is open at no K0, no K1."));
    assert_eq!(said(1, "K200"), "K200 is off: no current flows through it.");
    let last = said(page.frames() - 1, "K49");
    assert!(
        last.contains("no K17 → 12 more → no K30") && last.ends_with("It picked up at 0.501 s."),
        "{last}"
    );
}

//! Holds drawings to their netlists.

mod reader;

use std::fmt::Write;

use hashbrown::HashMap;
use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use reader::{Reading, read};

use super::Schematic;
use crate::compile::Circuit;
use crate::library;
use crate::model::{Element, NetId, PartKind, Wiring};

const BLUFFING: [&str; 2] = [
    include_str!("../../../bluff/original.relay"),
    include_str!("../../../bluff/hardened.relay"),
];

fn circuit(netlist: &str) -> Circuit {
    Circuit::parse(&netlist.replace(';', "\n")).unwrap_or_else(|errors| panic!("{errors}"))
}

fn from_library(name: &str) -> Circuit {
    Circuit::parse(library::get(name).unwrap().netlist()).unwrap()
}

fn terminals(wiring: &Wiring, element: Element) -> [NetId; 2] {
    match element {
        Element::Contact(_) => wiring.ends(element),
        Element::Part(part) => wiring.terminals(part).unwrap(),
    }
}

/// Checks that `svg` joins its symbols as the netlist does.
///
/// Contacts may have the same name, so the drawing says which is which. That is only the proposal of a
/// mapping: names, kinds and every connection are then read from the picture.
fn check(schematic: &Schematic<'_>, svg: &str) -> Result<Reading, String> {
    let (wiring, reading) = (schematic.ladder.wiring, read(svg)?);
    let elements = schematic.marked().1.drawn;
    if elements.len() != reading.symbols.len() || !elements.iter().all_unique() {
        return Err("a symbol is missing, or drawn twice".into());
    }
    // A net is known by the terminals on it. Only a polar symbol tells its two apart.
    let mut drawn: HashMap<u32, Vec<(Element, bool)>> = HashMap::new();
    let mut listed: HashMap<NetId, Vec<(Element, bool)>> = HashMap::new();
    for (&element, symbol) in elements.iter().zip(&reading.symbols) {
        let kind = wiring.kind(wiring.owner(element));
        let (name, class) = match element {
            Element::Contact(index) => (
                wiring.contact_name(index).to_string(),
                ["nc ", "no "][usize::from(wiring.contacts[index as usize].closed_when)],
            ),
            Element::Part(part) if wiring.parts[part.index()].spec.coil().is_none() => {
                (wiring.name(part).into(), kind.keyword())
            }
            Element::Part(part) => (
                wiring.name(part).into(),
                match kind {
                    PartKind::Lamp | PartKind::Fuse => kind.keyword(),
                    _ => "load",
                },
            ),
        };
        if symbol.name != name || !symbol.class.starts_with(class) {
            return Err(format!("{class} {name} is drawn as {symbol:?}"));
        }
        let is_polar = matches!(element, Element::Part(_))
            && matches!(kind, PartKind::Supply | PartKind::Diode | PartKind::Polar);
        for (side, net) in terminals(wiring, element).into_iter().enumerate() {
            let terminal = (element, is_polar && side == 1);
            drawn.entry(symbol.nets[side]).or_default().push(terminal);
            listed.entry(net).or_default().push(terminal);
        }
    }
    let all_nets = drawn.values_mut().chain(listed.values_mut());
    all_nets.for_each(|terminals| terminals.sort_unstable());
    if !drawn.values().sorted().eq(listed.values().sorted()) {
        return Err("the connections differ".into());
    }
    for (name, net) in &reading.names {
        let named = wiring.nets.iter().position(|net| net == name);
        if named.is_none_or(|named| listed.get(&NetId(named as u32)) != drawn.get(net)) {
            return Err(format!("the name {name} is on another net"));
        }
    }
    check_references(wiring, &elements, &reading)?;
    Ok(reading)
}

fn check_references(
    wiring: &Wiring,
    elements: &[Element],
    reading: &Reading,
) -> Result<(), String> {
    let mut lists: HashMap<&str, Vec<&str>> = HashMap::new();
    let mut name = "";
    for word in &reading.margin {
        match word.strip_suffix(':') {
            Some(next) => name = next,
            None if word.starts_with(['+', 'e']) || word.contains('|') => {}
            None => lists.entry(name).or_default().push(word),
        }
    }
    let symbols = || elements.iter().zip(&reading.symbols);
    for (&coil, drawn) in symbols().filter(|(element, _)| matches!(element, Element::Part(_))) {
        let contacts = symbols().filter(|&(&element, _)| {
            let owner = wiring.owner(element);
            let whole = wiring.parts[owner.index()].whole.unwrap_or(owner);
            matches!(element, Element::Contact(_)) && Element::Part(whole) == coil
        });
        let mut expected = Vec::new();
        for (_, contact) in contacts {
            if !contact.note.starts_with(&format!("({})", drawn.line)) {
                return Err(format!("{contact:?} does not refer to {drawn:?}"));
            }
            let line = if contact.class.starts_with("nc") {
                "_"
            } else {
                ""
            };
            expected.push(format!("{}{line}", contact.line));
        }
        let found = lists.remove(drawn.name.as_str()).unwrap_or_default();
        if !found.iter().sorted().eq(expected.iter().sorted()) {
            return Err(format!(
                "{} lists {found:?}, and not {expected:?}",
                drawn.name
            ));
        }
    }
    Ok(())
}

/// Checks the drawing of a whole circuit.
#[track_caller]
fn whole(circuit: &Circuit, what: &str) -> Reading {
    let schematic = circuit.schematic().unwrap().title("A <title>");
    let reading =
        check(&schematic, &schematic.svg()).unwrap_or_else(|fault| panic!("{what}: {fault}"));
    let fuses = circuit
        .parts()
        .filter(|&part| circuit.kind(part) == PartKind::Fuse);
    let symbols = circuit.wiring().elements().count() - fuses.count();
    assert_eq!(reading.symbols.len(), symbols, "{what}");
    reading
}

/// Anything between any nets, with loose ends, loops and several supplies, or none.
fn random_netlist(seed: u64) -> String {
    const PARTS: [&str; 14] = [
        "ondelay _ volts=24 delay=2s",
        "offdelay _ volts=24 delay=90ms start=on",
        "latch _ n2 n1 volts=24",
        "twocoil _ n0 n2 volts=24",
        "stepper _ volts=24 positions=a,b",
        "fuse _ amps=2",
        "relay _ volts=24",
        "relay _ volts=24",
        "polar _ volts=24",
        "lamp _ volts=24",
        "diode _",
        "resistor _ ohms=4k7",
        "capacitor _ farads=47u",
        "motor _ volts=24 sectors=0-90",
    ];
    let random = &mut Pcg64::seed_from_u64(seed);
    let nets = random.random_range(3..=if seed.is_multiple_of(20) { 60 } else { 16 });
    let mut text = String::from("button PB\nswitch Переключатель\nselector <&> positions=a,b\n");
    let mut owners = Vec::from(["PB", "Переключатель", "<&>.a", "<&>.b"].map(String::from));
    for (name, nets, chance) in [
        ("S", "n0 n1", 0.95),
        ("AC", "n2 n1 hz=50", 0.2),
        ("LOW", "n1 n3", 0.1),
    ] {
        if random.random_bool(chance) {
            writeln!(text, "supply {name} {nets}").unwrap();
        }
    }
    for index in 0..random.random_range(nets..=2 * nets) {
        let a = random.random_range(0..nets);
        let b = (a + random.random_range(1..nets)) % nets;
        if random.random_bool(0.6) {
            let kind = ["no", "nc"][index % 2];
            let owner = &owners[random.random_range(0..owners.len())];
            let a = if random.random_bool(0.15) && b != 0 {
                0
            } else {
                a
            };
            let number = if index % 3 == 0 {
                format!("/{}", index + 1)
            } else {
                String::new()
            };
            writeln!(text, "{kind} {owner}{number} n{a} n{b}").unwrap();
        } else {
            let form = PARTS[random.random_range(0..PARTS.len())];
            let b = if random.random_bool(0.6) && a != 1 {
                1
            } else {
                b
            };
            writeln!(
                text,
                "{}",
                form.replace('_', &format!("X{index} n{a} n{b}"))
            )
            .unwrap();
            match form.split(' ').next().unwrap() {
                "lamp" | "diode" | "resistor" | "capacitor" | "fuse" => {}
                "stepper" => owners.push(format!("X{index}.b")),
                _ => owners.push(format!("X{index}")),
            }
        }
    }
    text
}

#[test]
fn the_library_and_the_bluffing_machines_read_back() {
    for entry in library::all() {
        whole(&from_library(entry.name()), entry.name());
    }
    for netlist in BLUFFING {
        whole(&Circuit::parse(netlist).unwrap(), "a bluffing machine");
    }
}

#[test]
fn random_circuits_read_back() {
    let (mut crossed, mut labelled) = (0, 0);
    for seed in 0..500 {
        let netlist = random_netlist(seed);
        let circuit = circuit(&netlist);
        let reading = whole(&circuit, &netlist);
        crossed += usize::from(reading.crossings > 0);
        labelled += usize::from(reading.labels > 0);
        let part = circuit.parts().nth(seed as usize % circuit.parts().len());
        let around = circuit.schematic_around(part).unwrap();
        check(&around, &around.svg()).unwrap_or_else(|fault| panic!("{netlist}{part:?}: {fault}"));
    }
    assert!(crossed > 50 && labelled > 50, "{crossed}, {labelled}");
}

#[test]
fn a_planar_circuit_has_no_label_and_no_crossing() {
    for name in [
        "starter",
        "reversing",
        "bridge",
        "divider",
        "counter",
        "flasher",
    ] {
        let reading = whole(&from_library(name), name);
        assert_eq!((reading.labels, reading.crossings), (0, 0), "{name}");
    }
    // Series and parallel steps, nested at random.
    for seed in 0..40 {
        let random = &mut Pcg64::seed_from_u64(seed);
        let mut contacts = vec![[0, 1]];
        for net in 2..16 {
            let at = random.random_range(0..contacts.len());
            let [a, b] = contacts[at];
            if random.random_bool(0.5) && net < 14 {
                contacts[at] = [a, net];
                contacts.push([net, b]);
            } else {
                contacts.push([b, a]);
            }
        }
        let lines = contacts
            .iter()
            .map(|[a, b]| format!("no K n{a} n{b}"))
            .join(";");
        let reading = whole(
            &circuit(&format!("supply S n0 g;relay K n1 g;{lines}")),
            &lines,
        );
        assert_eq!((reading.labels, reading.crossings), (0, 0), "{lines}");
    }
}

#[test]
fn the_middle_of_a_bridge_stands_between_its_arms() {
    let symbols = whole(&from_library("bridge"), "the bridge").symbols;
    let line = |name| {
        symbols
            .iter()
            .find(|symbol| symbol.name == name)
            .unwrap()
            .line
    };
    assert_eq!(["A", "B", "E", "C", "D"].map(line), [2, 2, 3, 4, 4]);
}

#[test]
fn a_contactor_stands_above_what_its_contact_feeds() {
    let symbols = whole(&from_library("stardelta"), "the starter").symbols;
    let line = |name| {
        symbols
            .iter()
            .find(|symbol| symbol.name == name)
            .unwrap()
            .line
    };
    assert_eq!(
        ["START", "MAIN", "MAIN/1", "MAIN/2"].map(line),
        [2, 2, 3, 4]
    );
}

#[test]
fn a_switch_of_several_positions_is_drawn_where_it_starts() {
    let circuit = circuit(
        "supply S p g;selector HOA positions=hand,off,auto start=auto
         no HOA.hand p k;no HOA.auto p k;lamp K k g;nc HOA.off p l;lamp L l g",
    );
    let reading = whole(&circuit, "a selector");
    let contacts = reading
        .symbols
        .iter()
        .filter(|symbol| symbol.name.contains('.'));
    let contacts = contacts
        .map(|symbol| format!("{} {}", symbol.class, &symbol.note[symbol.note.len() - 3..]));
    assert_eq!(
        contacts.sorted().join("; "),
        "nc switch XOX; no switch XOO; no switch held OOX"
    );
    assert!(reading.margin.contains(&"hand|off|auto".into()));
}

#[test]
fn large_networks_are_cut_and_break_into_sheets() {
    let repeat = |count, line: fn(usize) -> String| (0..count).map(line).join(";");
    for (what, lines, sheets) in [
        (
            "a hub",
            repeat(130, |n| format!("no B n0 k{n};relay K{n} k{n} g")),
            4,
        ),
        (
            "a chain",
            repeat(300, |n| format!("no B n{n} n{}", n + 1)) + ";lamp L n300 g",
            1,
        ),
        (
            "a fan",
            repeat(100, |_| "no B n0 k".into()) + ";lamp L k g",
            3,
        ),
        (
            "a mesh",
            repeat(144, |n| {
                format!("no B n{n} n{};nc B n{n} n{}", n + 1, n + 12)
            }),
            2,
        ),
    ] {
        let circuit = circuit(&format!("supply S p g;button B;no B p n0;{lines}"));
        assert!(whole(&circuit, what).labels > 0);
        let schematic = circuit.schematic().unwrap();
        let count = schematic.sheet_count();
        assert!(count >= sheets, "{what}: {count}");
        assert!(schematic.sheet_svg(count).is_some() && schematic.sheet_svg(count + 1).is_none());
    }
}

#[test]
fn the_circuit_around_a_part_has_its_paths_alone() {
    let names = |circuit: &Circuit, name| {
        let schematic = circuit.schematic_around(circuit.part(name)).unwrap();
        let symbols = check(&schematic, &schematic.svg()).unwrap().symbols;
        symbols.iter().map(|symbol| &symbol.name).sorted().join(" ")
    };
    let reversing = from_library("reversing");
    assert_eq!(names(&reversing, "KF"), "BAT FORWARD KF KF KR REVERSE STOP");
    assert_eq!(names(&from_library("flasher"), "K"), "BAT C K K ON R");
    let series = circuit("supply S p g;button B;no B p a;lamp L a b;relay K b g;lamp OTHER p g");
    assert_eq!(names(&series, "K"), "B K L S");
    assert_eq!(names(&series, "B"), "B K L S");
    assert_eq!(names(&reversing, "M"), "BAT KF KF KR KR M");

    // All else that a fuse feeds lies on a loop with the part, and is still no way of its current.
    let fused = circuit(
        "supply S l n;fuse F l p amps=1;button A;button B;button C;button SHORT;no SHORT p n
         no A p a;relay KA a n;diode DA n a
         no B p b;resistor R b slow ohms=99;relay KB slow n;capacitor CB slow n farads=1m
         no C p c;lamp H1 c d;lamp H2 d n",
    );
    for (part, expected) in [
        ("A", "A DA F KA S"),
        ("KA", "A DA F KA S"),
        ("DA", "A DA F KA S"),
        ("R", "B CB F KB R S"),
        ("C", "C F H1 H2 S"),
        ("H2", "C F H1 H2 S"),
        ("F", "A B C CB DA F H1 H2 KA KB R S SHORT"),
    ] {
        assert_eq!(names(&fused, part), expected, "{part}");
    }
    let signalled = circuit("supply S l n;fuse F l p amps=1;lamp BLOWN l p;relay K p n");
    assert_eq!(names(&signalled, "K"), "F K S");
    assert!(names(&fused, "SHORT").contains("SHORT"));
    let bluff = Circuit::parse(BLUFFING[0]).unwrap();
    assert!(names(&bluff, "P7").contains("C3") && !names(&bluff, "P3").contains("C3"));
}

#[test]
fn a_broken_drawing_is_caught() {
    let circuit = from_library("reversing");
    let schematic = circuit.schematic().unwrap();
    let svg = schematic.svg();
    // Any one wire or dot matters.
    for line in svg.lines() {
        if line.starts_with("<circle") || line.starts_with("<path class=\"wire\"") {
            assert!(
                check(&schematic, &svg.replacen(line, "", 1)).is_err(),
                "{line}"
            );
        }
    }
    for (right, wrong, fault) in [
        (" transform=\"scale(-1 1)\"", "", "the connections differ"),
        (">f2<", ">f3<", "the connections differ"),
        (">f2<", ">r9<", "is on another net"),
        ("nc plates", "no plates", "is drawn as"),
        (">gnd<", ">plus<", "the connections differ"),
        (">gnd<", ">earth<", "is on another net"),
        ("<tspan class=\"under\">", "<tspan>", "lists"),
        ("y=\"-18\">STOP", "y=\"-9\">STOP", "overlaps"),
        (
            "y=\"-18\">STOP",
            "x=\"-30\" y=\"-18\">STOP",
            "a wire runs through",
        ),
    ] {
        let found = check(&schematic, &svg.replace(right, wrong)).unwrap_err();
        assert!(found.contains(fault), "{right}: {found}");
    }

    let circuit = from_library("staircase");
    let schematic = circuit.schematic().unwrap();
    assert_eq!(check(&schematic, &schematic.svg()).unwrap().crossings, 1);
}

#[test]
fn the_manual_shows_the_present_schematics() {
    let bluff = Circuit::parse(BLUFFING[0]).unwrap();
    for (circuit, name, title) in [
        (from_library("reversing"), "reversing", "reversing"),
        (
            bluff,
            "bluff",
            "Believe it or not: the relay machine that bluffs",
        ),
    ] {
        let svg = circuit.schematic().unwrap().title(title).svg();
        fsm_draw::assert_fresh(format!("../../docs/img/schematic-{name}.svg"), &svg);
    }
}

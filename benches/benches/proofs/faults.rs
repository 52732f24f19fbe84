//! Bridges one contact in each of 20 copies of Progman, and sets the timed simulator against every
//! pair that the copy's table says can never be on together. As a control it is also set against the
//! sound plant's table, which is wrong for a copy whose fault matters.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Duration;

use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use relay_sim::prove::{Conflicts, Verdict};
use relay_sim::{PartId, Script, Simulation, Step};

use crate::{Plant, netlist};

/// The lines of the contacts between the supply and the coils of `signals`.
fn contacts<'t>(netlist: &'t str, signals: &[&str]) -> Vec<Vec<&'t str>> {
    let lines: Vec<Vec<&str>> = netlist
        .lines()
        .map(|line| line.split_whitespace().collect())
        .collect();
    let (mut nets, mut poles) = (BTreeSet::new(), Vec::new());
    for line in &lines {
        match line[..] {
            ["supply", _, plus, minus, ..] => poles.extend([plus, minus]),
            ["relay", name, a, b, ..] if signals.contains(&name) => nets.extend([a, b]),
            _ => {}
        }
    }
    loop {
        nets.retain(|net| !poles.contains(net));
        let touches = |line: &&Vec<&str>| matches!(line[..], ["no" | "nc", _, a, b] if nets.contains(a) || nets.contains(b));
        let found: Vec<_> = lines.iter().filter(touches).cloned().collect();
        let known = nets.len();
        nets.extend(
            found
                .iter()
                .flat_map(|line| &line[2..])
                .filter(|net| !poles.contains(net)),
        );
        if nets.len() == known {
            return found;
        }
    }
}

/// The pairs that are on together at the end of a script, or once the circuit has settled after it.
/// Each script is also followed by others and by random moves of the hands.
fn brought_about(
    plant: &Plant,
    signals: &[PartId],
    scripts: &[Script],
    rng: &mut Pcg64Mcg,
) -> BTreeSet<[PartId; 2]> {
    let circuit = &plant.circuit;
    let hands: Vec<_> = circuit
        .parts()
        .filter(|&part| circuit.kind(part).is_manual())
        .collect();
    let mut booted = Simulation::new(circuit).max_events(100_000);
    booted.run(&plant.boot).unwrap();
    let mut pairs = BTreeSet::new();
    for first in scripts {
        let mut run = booted.clone();
        for script in [
            first,
            scripts.choose(rng).unwrap(),
            scripts.choose(rng).unwrap(),
        ] {
            let steps = script.steps()[plant.boot.steps().len()..].iter().copied();
            let moves: Script = steps
                .filter(|step| !matches!(step, Step::Expect(..)))
                .collect();
            let hand = *hands.choose(rng).unwrap();
            let stray = [
                Step::Press(hand),
                Step::Wait(Duration::from_secs(60)),
                Step::Release(hand),
            ];
            let stray = stray.into_iter().take(rng.random_range(0..=3)).collect();
            for script in [moves, stray] {
                if run.run(&script).is_ok()
                    && run
                        .settle(Duration::from_secs(120))
                        .is_ok_and(|rests| rests)
                {
                    let on: Vec<_> = signals
                        .iter()
                        .copied()
                        .filter(|&it| run.is_on(it))
                        .collect();
                    pairs.extend(
                        (0..on.len())
                            .flat_map(|a| on[..a].iter().map(|&b| [b, on[a]]).collect::<Vec<_>>()),
                    );
                }
            }
        }
    }
    pairs
}

pub fn run(folder: &Path, limit: u32) {
    let text = netlist(folder, "progman");
    let sound = Plant::new(folder, &text);
    let (original, _) = sound.table(limit);
    let signals = original.parts();
    let names: Vec<_> = signals
        .iter()
        .map(|&signal| sound.circuit.name(signal))
        .collect();
    let mut rng = Pcg64Mcg::seed_from_u64(1);
    // A bridge adds no part, so the parts and scripts of one copy are those of all.
    let copy = |contact: &Vec<&str>| {
        let twin = if contact[0] == "no" { "nc" } else { "no" };
        let plant = Plant::new(
            folder,
            &format!("{text}\n{twin} {}", contact[1..].join(" ")),
        );
        let (table, time) = plant.table(limit);
        (contact.join(" "), plant, table, time)
    };
    let mut contacts = contacts(&text, &names);
    contacts.shuffle(&mut rng);
    let copies: Vec<_> = contacts[..20].iter().map(copy).collect();

    let was = |[a, b]: [PartId; 2]| original.get(a, b).unwrap().verdict();
    let scripts_of = |table: &Conflicts, all: bool| -> Vec<Script> {
        let pairs = table
            .pairs()
            .filter(|&(pair, _)| all || was(pair) != Verdict::Fails);
        pairs
            .filter_map(|(_, it)| Some(it.counterexample()?.script().clone()))
            .collect()
    };
    let known = scripts_of(&original, true);
    let novel: Vec<_> = copies
        .iter()
        .map(|copy| scripts_of(&copy.2, false))
        .collect();
    let (mut changed, mut caught, mut open) = (0, 0, 0);
    for (index, (contact, plant, table, time)) in copies.iter().enumerate() {
        // A prover that misses a failure gives no script for it, so the control does without those.
        let others = novel.iter().enumerate().filter(|it| it.0 != index);
        let others = others.flat_map(|it| it.1);
        let scripts: Vec<_> = known.iter().chain(others).cloned().collect();
        let mut seen = brought_about(plant, signals, &scripts, &mut rng);
        let exposed = seen.iter().filter(|&&pair| was(pair) == Verdict::Holds);
        let exposed = exposed.count();
        seen.extend(brought_about(plant, signals, &novel[index], &mut rng));
        for &[a, b] in &seen {
            assert_ne!(
                table.get(a, b).unwrap().verdict(),
                Verdict::Holds,
                "{contact}: {a:?} {b:?}"
            );
        }
        let differs = |before, now| {
            table
                .pairs()
                .filter(|(pair, it)| (was(*pair), it.verdict()) == (before, now))
                .count()
        };
        let (lost, gained) = (
            differs(Verdict::Holds, Verdict::Fails),
            differs(Verdict::Fails, Verdict::Holds),
        );
        println!(
            "{contact}: {lost} pairs no longer hold, {gained} newly hold, {} undecided, in {time:.1} s; \
             the simulator brought about {} of {}, and {exposed} that the sound table excludes",
            table.count(Verdict::Undecided),
            seen.len(),
            table.count(Verdict::Fails),
        );
        changed += usize::from(lost + gained > 0);
        caught += usize::from(exposed > 0);
        open += table.count(Verdict::Undecided);
    }
    assert!(caught > 0, "the check lets a wrong table pass");
    println!(
        "no false \"holds\"; {changed} of 20 faults change the table, and the control finds {caught}; \
         {open} pairs undecided in all, at {limit} s a copy"
    );
}

//! Random circuits and scripts.

use std::time::Duration;

use proptest::collection::vec;
use proptest::prelude::*;

use crate::compile::Circuit;
use crate::syntax::{Script, Step};

/// Which parts a random circuit may have.
#[derive(Clone, Copy, Debug)]
pub(super) struct Kit {
    /// Groups of nets that meet only at the supplies.
    pub cells: usize,
    pub lines: usize,
    pub capacitors: bool,
    /// Without this, only the hands move contacts and all supplies are DC.
    pub moving: bool,
    /// The cells are fed through a master switch.
    pub master: bool,
    /// Contacts that never close join the cells into a block so large that it is solved by pieces.
    pub large: bool,
}

/// The dice for one line.
type Throw = [usize; 6];

const HANDS: [&str; 3] = ["H0", "H1", "H2"];
const MOST_DIODES: usize = 5;

fn pick<T: Copy>(choices: &[T], die: usize) -> T {
    choices[die % choices.len()]
}

impl Kit {
    /// The lines of a netlist.
    pub fn netlists(self) -> impl Strategy<Value = Vec<String>> {
        let throws = vec(
            proptest::array::uniform6(0..720_720usize),
            self.lines / 2..=self.lines,
        );
        (0..8usize, throws).prop_map(move |(second, throws)| self.netlist(second, &throws))
    }

    fn netlist(self, second: usize, throws: &[Throw]) -> Vec<String> {
        let mut lines = vec!["supply BAT plus gnd".to_owned()];
        lines.extend(HANDS.map(|hand| format!("switch {hand}")));
        let feed = if self.master { "feed" } else { "plus" };
        lines.push(format!(
            "nc H0 plus {}",
            if self.master { feed } else { "n0_0" }
        ));
        let supplies = [
            "aux gnd volts=48",
            "gnd aux volts=12",
            "aux n0_2 volts=24",
            "aux gnd hz=50",
            "aux gnd hz=50",
            "aux plus hz=25",
        ];
        lines.extend(
            supplies
                .get(second)
                .filter(|supply| self.moving || !supply.contains("hz"))
                .map(|supply| format!("supply AUX {supply}")),
        );

        let mut owners: Vec<String> = HANDS[usize::from(self.master)..]
            .iter()
            .map(|&hand| hand.into())
            .collect();
        for cell in 0..self.cells {
            lines.push(format!("relay K{cell} n{cell}_0 gnd volts=24"));
            owners.extend(self.moving.then(|| format!("K{cell}")));
        }
        let mut diodes = 0;
        for (index, &[kind, cell, a, b, c, value]) in throws.iter().enumerate() {
            let local =
                |die: usize| format!("n{}_{}", cell % self.cells, pick(&[0, 0, 1, 1, 2], die));
            let or_local = |rails: &[&str], die: usize| {
                Some(pick(rails, die / 5))
                    .filter(|rail| !rail.is_empty())
                    .map_or(local(die), String::from)
            };
            let high = or_local(
                &[feed, feed, feed, feed, feed, "aux", "", "", "", "", "", ""],
                a,
            );
            let low = or_local(&["gnd", "gnd", "gnd", "", "", "", "aux"], b);
            let (owner, ohms) = (
                owners[value % owners.len()].clone(),
                pick(&[100, 200, 300, 600, 600, 1500], value),
            );
            let load = format!(
                "P{index} {} {low} ohms={ohms} volts={}",
                local(a),
                pick(&[24, 24, 12], c)
            );
            let line = match kind % 20 {
                0..=2 => format!("no {owner} {high} {}", local(b)),
                3..=5 => format!("nc {owner} {high} {}", local(b)),
                6 => format!("co {owner} {} {high} {}", local(b), local(c)),
                7 if c % 4 == 0 => format!("no {owner} {} {low}", local(a)),
                8 => format!(
                    "relay {load} operate={}ms release={}ms",
                    pick(&[10, 5, 7], b),
                    pick(&[5, 10, 3], c)
                ),
                9 => format!("polar P{index} {high} {low} volts=12"),
                10 if c % 2 == 0 => format!(
                    "motor {load} rpm={} sectors=0-90,180-270",
                    pick(&[60, 700, 1500], b)
                ),
                11 => format!("{} {load}", pick(&["lamp", "counter"], c / 3)),
                12..=14 if diodes < MOST_DIODES => {
                    diodes += 1;
                    let (a, b) = if c % 3 == 0 {
                        (low, local(a))
                    } else {
                        (high, local(b))
                    };
                    format!("diode P{index} {a} {b}")
                }
                15..=17 if self.capacitors => format!(
                    "capacitor P{index} {} {low} farads={}u",
                    local(a),
                    pick(&[22, 47, 100, 330], c)
                ),
                18 if self.moving => {
                    let (kind, start) =
                        (pick(&["twocoil", "latch"], c), pick(&["off", "on"], b / 7));
                    let coils = format!("{} {low} {} gnd", local(a), local(c / 2));
                    format!("{kind} P{index} {coils} volts=24 ohms2={ohms} start={start}")
                }
                19 if self.moving && c % 3 == 0 => {
                    format!("fuse P{index} {high} {} amps=70m ohms=10", local(b))
                }
                19 if self.moving => {
                    owners.extend(["1", "3"].map(|position| format!("P{index}.{position}")));
                    format!(
                        "stepper {load} positions=3 advance={}",
                        pick(&["operate", "release"], b / 7)
                    )
                }
                _ => format!("resistor P{index} {high} {} ohms={ohms}", local(b)),
            };
            let moves = ["relay", "polar", "motor", "twocoil", "latch", "stepper"]
                .iter()
                .any(|kind| line.starts_with(kind));
            owners.extend((self.moving && moves).then(|| format!("P{index}")));
            lines.push(line);
        }
        if self.large {
            lines.push("switch NEVER".into());
            let nets =
                (0..self.cells).flat_map(|cell| (0..3).map(move |net| format!("n{cell}_{net}")));
            lines.extend(
                nets.cycle()
                    .take(130)
                    .map(|net| format!("no NEVER {net} hub")),
            );
        }
        lines
    }
}

/// Each a hand to flick, and the milliseconds to wait after it.
pub(super) fn flicks() -> impl Strategy<Value = Vec<(usize, u64)>> {
    vec(
        (
            0..HANDS.len(),
            prop_oneof![Just(0), Just(5), Just(10), 1..40u64, 100..200u64],
        ),
        4..10,
    )
}

pub(super) fn script(circuit: &Circuit, flicks: &[(usize, u64)]) -> Script {
    let mut on = [false; HANDS.len()];
    let steps = flicks.iter().flat_map(|&(hand, millis)| {
        on[hand] ^= true;
        let part = circuit.find(HANDS[hand]).unwrap();
        [
            if on[hand] {
                Step::Press(part)
            } else {
                Step::Release(part)
            },
            Step::Wait(Duration::from_millis(millis)),
        ]
    });
    std::iter::once(Step::Wait(Duration::from_millis(30)))
        .chain(steps)
        .collect()
}

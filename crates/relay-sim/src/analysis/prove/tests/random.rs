//! Small random circuits with bridges, diodes, timers, series loads and every kind of switch.

use proptest::collection::vec;
use proptest::prelude::*;

/// The dice for one line.
type Throw = [usize; 5];

fn pick<T: Clone>(choices: &[T], die: usize) -> T {
    choices[die % choices.len()].clone()
}

/// With `analog`, there are also capacitors, motors and AC.
pub(super) fn netlists(analog: bool) -> impl Strategy<Value = String> {
    let throws = |count| vec(proptest::array::uniform5(0..720_720usize), count);
    (0..24usize, throws(2..5), throws(3..10))
        .prop_map(move |(style, loads, wires)| netlist(analog, style, &loads, &wires))
}

fn netlist(analog: bool, style: usize, loads: &[Throw], wires: &[Throw]) -> String {
    let hz = if analog && style.is_multiple_of(6) {
        50
    } else {
        0
    };
    let mut lines = vec![format!("supply BAT plus gnd hz={hz}\nbutton A\nswitch B")];
    let mut owners = ["A", "B"].map(String::from).to_vec();
    if style % 4 == 1 {
        lines.push("selector S positions=3 start=2".into());
        owners.extend(["S.1", "S.2", "S.3"].map(String::from));
    }
    let nets: Vec<_> = (0..loads.len() + 2).map(|net| format!("n{net}")).collect();
    for (index, &[kind, low, second, start, value]) in loads.iter().enumerate() {
        let low = if low % 5 == 0 {
            pick(&nets, low / 5)
        } else {
            "gnd".into()
        };
        let ends = format!("K{index} n{index} {low}");
        let rating = format!(
            "volts={} start={}",
            pick(&[24, 24, 12], value),
            pick(&["off", "off", "on"], start)
        );
        let line = match kind % 14 {
            0 => format!("ondelay {ends} delay=1s {rating}"),
            1 => format!("offdelay {ends} delay=2s {rating}"),
            2 => format!("polar {ends} {rating}"),
            3 => format!("twocoil {ends} {} gnd {rating}", pick(&nets, second)),
            4 => format!("latch {ends} {} gnd {rating}", pick(&nets, second)),
            5 => {
                owners.extend([1, 2].map(|position| format!("K{index}.{position}")));
                let advance = pick(&["operate", "release"], value);
                format!(
                    "stepper {ends} positions={} advance={advance}",
                    2 + second % 2
                )
            }
            6 => format!("lamp {ends}"),
            7 => format!(
                "fuse K{index} {} n{index} amps=60m ohms=10",
                pick(&nets, second)
            ),
            8 if analog => format!("motor {ends} rpm=600 sectors=0-180"),
            _ => format!(
                "relay {ends} operate={}ms {rating}",
                pick(&[10, 10, 7], second)
            ),
        };
        owners.extend((!line.starts_with("lamp")).then(|| format!("K{index}")));
        lines.push(line);
    }
    for (index, &[.., owner, kind]) in loads.iter().enumerate() {
        let from = if kind % 3 == 0 {
            pick(&nets, kind / 7)
        } else {
            "plus".into()
        };
        let contact = pick(&["no", "no", "nc"], owner / 11);
        lines.push(format!(
            "{contact} {} {from} n{index}",
            pick(&owners, owner / 3)
        ));
    }
    for (index, &[kind, owner, a, b, value]) in wires.iter().enumerate() {
        let (owner, to) = (pick(&owners, owner), pick(&nets, b));
        let from = match a % 16 {
            0..=6 => "plus".into(),
            7 => "gnd".into(),
            _ => pick(&nets, a / 16),
        };
        lines.push(match kind % 12 {
            0..=3 => format!("no {owner} {from} {to}"),
            4..=6 => format!("nc {owner} {from} {to}"),
            7 => format!("diode D{index} {} {to}", pick(&nets, value)),
            8 => format!(
                "resistor R{index} {from} {to} ohms={}",
                pick(&[200, 300, 900], value)
            ),
            9 | 10 if analog => format!(
                "capacitor C{index} {to} gnd farads={}u",
                pick(&[22, 470], value)
            ),
            _ => format!("co {owner} {to} {from} {}", pick(&nets, value)),
        });
    }
    lines.join("\n")
}

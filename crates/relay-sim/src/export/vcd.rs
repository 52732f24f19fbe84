//! Value change dumps, for waveform viewers.

use std::io::{self, Write};

use hashbrown::{HashMap, HashSet};
use vcd::{IdCode, SimulationCommand, TimescaleUnit, VarType, Writer};

use crate::engine::Trace;
use crate::model::{PartKind, Value, fold};

impl Trace<'_> {
    /// Writes the run as a VCD file, in nanoseconds.
    ///
    /// Each part that is on or off is a wire, each counter a 64-bit integer, and each instance of a
    /// module a scope. The characters `$`, `[` and `]` in names, which VCD reserves, become `_`.
    /// If that makes two names alike, the changed one is numbered: `K[1]` beside `K_1_` is `K_1__2`.
    ///
    /// # Errors
    ///
    /// Those of `out`.
    pub fn write_vcd(&self, out: impl Write) -> io::Result<()> {
        let circuit = self.circuit;
        let mut vcd = Writer::new(out);
        vcd.version(concat!("relay-sim ", env!("CARGO_PKG_VERSION")))?;
        vcd.timescale(1, TimescaleUnit::NS)?;
        vcd.add_module("circuit")?;
        let mut codes = vec![IdCode::FIRST; circuit.parts().len()];
        let shown = || circuit.parts_with_values();
        let renamed = renamed(shown().flat_map(|part| words(circuit.name(part))).collect());
        let identifier = |word| renamed.get(word).map_or(word, String::as_str);
        let mut open: Vec<&str> = Vec::new();
        // Parts are sorted by name, so those of one instance are together.
        for part in shown() {
            let mut scopes = words(circuit.name(part));
            let leaf = scopes.pop().unwrap_or_default();
            let kept = open.iter().zip(&scopes).take_while(|(a, b)| a == b).count();
            open[kept..].iter().try_for_each(|_| vcd.upscope())?;
            for &scope in &scopes[kept..] {
                vcd.add_module(identifier(scope))?;
            }
            open = scopes;
            codes[part.index()] = match circuit.kind(part) {
                PartKind::Counter => vcd.add_var(VarType::Integer, 64, identifier(leaf), None)?,
                _ => vcd.add_wire(1, identifier(leaf))?,
            };
        }
        (0..=open.len()).try_for_each(|_| vcd.upscope())?;
        vcd.enddefinitions()?;

        vcd.timestamp(0)?;
        vcd.begin(SimulationCommand::Dumpvars)?;
        for part in shown() {
            let value = circuit.kind(part).first_value();
            dump(&mut vcd, codes[part.index()], value)?;
        }
        vcd.end()?;
        let mut now = 0;
        for change in &self.changes {
            if std::mem::replace(&mut now, change.nanos) != now {
                vcd.timestamp(now)?;
            }
            dump(&mut vcd, codes[change.part.index()], change.value)?;
        }
        if self.end > now {
            vcd.timestamp(self.end)?;
        }
        vcd.flush()
    }
}

/// The scopes of a part, and last its own name.
fn words(name: &str) -> Vec<&str> {
    let words: Vec<&str> = name.split('.').collect();
    if words.contains(&"") {
        vec![name]
    } else {
        words
    }
}

/// A new spelling, unlike any other word, for each word that holds a reserved character.
fn renamed(words: Vec<&str>) -> HashMap<&str, String> {
    const RESERVED: [char; 3] = ['$', '[', ']'];
    let mut taken: HashSet<String> = words.iter().map(|word| fold(word)).collect();
    let (mut renamed, mut number) = (HashMap::new(), 1);
    for word in words.into_iter().filter(|word| word.contains(RESERVED)) {
        renamed.entry(word).or_insert_with(|| {
            let plain = word.replace(RESERVED, "_");
            let mut spelling = plain.clone();
            while !taken.insert(fold(&spelling)) {
                number += 1;
                spelling = format!("{plain}_{number}");
            }
            spelling
        });
    }
    renamed
}

fn dump(vcd: &mut Writer<impl Write>, code: IdCode, value: Value) -> io::Result<()> {
    match value {
        Value::Count(count) => {
            let bits = (0..=count.checked_ilog2().unwrap_or(0)).rev();
            vcd.change_vector(code, bits.map(|bit| (count >> bit & 1 == 1).into()))
        }
        _ => vcd.change_scalar(code, value == Value::On),
    }
}

//! A few tested circuits, to run, to learn from and to copy.
//!
//! ```
//! use relay_sim::{Circuit, Script, Simulation, library};
//!
//! let flasher = library::get("flasher").unwrap();
//! let circuit = Circuit::parse(flasher.netlist())?;
//! let script = Script::parse(flasher.script(), &circuit)?;
//! Simulation::new(&circuit).run(&script)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

/// A circuit of the library, with a script that shows it at work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry {
    name: &'static str,
    netlist: &'static str,
    script: &'static str,
}

macro_rules! entries {
    ($($name:literal),*) => {
        &[$(Entry {
            name: $name,
            netlist: include_str!(concat!("../circuits/", $name, ".relay")),
            script: include_str!(concat!("../circuits/", $name, ".script")),
        }),*]
    };
}

/// All circuits: `starter`, `reversing`, `staircase`, `divider`, `counter`, `adder`, `flasher`, `bridge`,
/// `stardelta`, `traffic`, `register` and `junction`.
pub fn all() -> &'static [Entry] {
    entries![
        "starter",
        "reversing",
        "staircase",
        "divider",
        "counter",
        "adder",
        "flasher",
        "bridge",
        "stardelta",
        "traffic",
        "register",
        "junction"
    ]
}

/// The circuit with this name, in any letter case.
pub fn get(name: &str) -> Option<&'static Entry> {
    all()
        .iter()
        .find(|entry| entry.name.eq_ignore_ascii_case(name))
}

impl Entry {
    /// The circuit's name.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// One sentence on what it does.
    pub fn summary(&self) -> &'static str {
        self.netlist
            .lines()
            .next()
            .unwrap_or_default()
            .trim_start_matches("# ")
    }

    /// The text of its `.relay` file.
    pub fn netlist(&self) -> &'static str {
        self.netlist
    }

    /// The text of its `.script` file, in which every `expect` holds.
    pub fn script(&self) -> &'static str {
        self.script
    }
}

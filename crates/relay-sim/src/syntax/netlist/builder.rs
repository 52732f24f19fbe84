//! Builds a netlist in Rust.

use std::fmt::{self, Display, Write};
use std::time::Duration;

use crate::model::time_text;
use crate::syntax::{Diagnostics, Report, is_blank};

/// Builds a [`Circuit`](crate::Circuit) from Rust, with one method for each kind of line in a `.relay` file.
///
/// Names of parts and nets are anything that can be displayed. The netlist displays as the text
/// of a `.relay` file, and errors quote the lines of that text.
///
/// ```
/// use relay_sim::{Netlist, Simulation};
/// use std::time::Duration;
///
/// // Ten relays in a row, each picked up by the one before.
/// let mut netlist = Netlist::new();
/// netlist.supply("BAT", "plus", "gnd").volts(12.0);
/// netlist.button("K0");
/// for i in 1..=10 {
///     netlist.no(format!("K{}", i - 1), "plus", i);
///     netlist.relay(format!("K{i}"), i, "gnd").operate(Duration::from_millis(8));
/// }
/// let circuit = netlist.compile()?;
///
/// let mut run = Simulation::new(&circuit);
/// run.press(circuit.find("K0")?)?;
/// run.settle(Duration::from_secs(1))?;
/// assert_eq!(run.now(), Duration::from_millis(80));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Netlist {
    text: String,
    /// The names that no file could hold, each with its place in `text`.
    bad_names: Vec<(usize, String)>,
    depth: usize,
}

/// Writes a method for each kind of part that has two nets and options.
macro_rules! parts {
    ($($(#[$doc:meta])* $kind:ident($a:ident, $b:ident);)*) => {$(
        $(#[$doc])*
        pub fn $kind(&mut self, name: impl Display, $a: impl Display, $b: impl Display) -> PartOptions<'_> {
            PartOptions(self.line(&stringify!($kind).replace('_', ""), &[&name, &$a, &$b]))
        }
    )*};
}

impl Netlist {
    /// An empty netlist.
    pub fn new() -> Self {
        Self::default()
    }

    parts! {
        /// Adds an ideal source: 24 V DC, unless `volts` or `hz` is set.
        supply(plus, minus);
        /// Adds a relay's coil.
        relay(a, b);
        /// Adds the coil of a polar relay, which current from `a` to `b` turns on and the reverse turns off.
        polar(a, b);
        /// Adds a motor that turns a disc under a brush.
        motor(a, b);
        /// Adds a lamp.
        lamp(a, b);
        /// Adds a counter, which adds one each time that it picks up.
        counter(a, b);
        /// Adds a resistor. Its `ohms` must be set.
        resistor(a, b);
        /// Adds a capacitor. Its `farads` must be set.
        capacitor(a, b);
        /// Adds a timer that is slow to pick up. Its `delay` must be set.
        on_delay(a, b);
        /// Adds a timer that is slow to drop. Its `delay` must be set.
        off_delay(a, b);
        /// Adds the magnet of a stepping switch. Its `positions` must be set.
        stepper(a, b);
        /// Adds a fuse. Its `amps` must be set.
        fuse(a, b);
    }

    /// Adds a relay that either of two coils picks up or holds. Each coil has two nets.
    pub fn two_coil(
        &mut self,
        name: impl Display,
        first: [impl Display; 2],
        second: [impl Display; 2],
    ) -> PartOptions<'_> {
        PartOptions(
            self.line("twocoil", &[&name])
                .extend_line(first)
                .extend_line(second),
        )
    }

    /// Adds a relay that one coil sets and another resets. Each coil has two nets.
    pub fn latch(
        &mut self,
        name: impl Display,
        set: [impl Display; 2],
        reset: [impl Display; 2],
    ) -> PartOptions<'_> {
        PartOptions(
            self.line("latch", &[&name])
                .extend_line(set)
                .extend_line(reset),
        )
    }

    /// Adds a switch that is turned by hand. Its `positions` must be set.
    pub fn selector(&mut self, name: impl Display) -> PartOptions<'_> {
        PartOptions(self.line("selector", &[&name]))
    }

    /// Adds a switch that is on when power comes on.
    pub fn closed_switch(&mut self, name: impl Display) -> &mut Self {
        PartOptions(self.switch(name)).start("on");
        self
    }

    /// Adds an ideal diode.
    pub fn diode(
        &mut self,
        name: impl Display,
        anode: impl Display,
        cathode: impl Display,
    ) -> &mut Self {
        self.line("diode", &[&name, &anode, &cathode])
    }

    /// Adds a button.
    pub fn button(&mut self, name: impl Display) -> &mut Self {
        self.line("button", &[&name])
    }

    /// Adds a switch.
    pub fn switch(&mut self, name: impl Display) -> &mut Self {
        self.line("switch", &[&name])
    }

    /// Adds a contact that is closed while `part` is on. As in a file, `K1/2` gives it a number.
    pub fn no(&mut self, part: impl Display, a: impl Display, b: impl Display) -> &mut Self {
        self.line("no", &[&part, &a, &b])
    }

    /// Adds a contact that is closed while `part` is off.
    pub fn nc(&mut self, part: impl Display, a: impl Display, b: impl Display) -> &mut Self {
        self.line("nc", &[&part, &a, &b])
    }

    /// Adds a changeover contact, which joins `common` to `no` while `part` is on, and else to `nc`.
    pub fn co(
        &mut self,
        part: impl Display,
        common: impl Display,
        no: impl Display,
        nc: impl Display,
    ) -> &mut Self {
        self.line("co", &[&part, &common, &no, &nc])
    }

    /// Defines a module. What `body` adds is inside it.
    pub fn module(
        &mut self,
        name: impl Display,
        ports: impl IntoIterator<Item: Display>,
        body: impl FnOnce(&mut Self),
    ) -> &mut Self {
        self.line("module", &[&name]).extend_line(ports);
        self.depth += 1;
        body(self);
        self.depth = self.depth.saturating_sub(1);
        self.line("end", &[])
    }

    /// Adds an instance of a module, as a `use` line does. Its parts are called `name.PART`.
    pub fn instance(
        &mut self,
        module: impl Display,
        name: impl Display,
        nets: impl IntoIterator<Item: Display>,
    ) -> &mut Self {
        self.line("use", &[&module, &name]).extend_line(nets)
    }

    /// The text, unless it was given a name that no file could hold.
    pub(crate) fn text(&self) -> Result<&str, Diagnostics> {
        let mut report = Report::new(&self.text);
        for (at, name) in &self.bad_names {
            let hint = "a name is one word, without # or =";
            report.error(
                &self.text[*at..=*at],
                format!("{name:?} cannot be a name"),
                hint,
            );
        }
        if report.is_clean() {
            Ok(&self.text)
        } else {
            Err(report.into_errors())
        }
    }

    fn line(&mut self, keyword: &str, names: &[&dyn Display]) -> &mut Self {
        self.text
            .extend(std::iter::repeat_n("  ", self.depth).chain([keyword, "\n"]));
        self.extend_line(names)
    }

    fn extend_line(&mut self, names: impl IntoIterator<Item: Display>) -> &mut Self {
        self.text.pop();
        for name in names {
            self.text.push(' ');
            self.push_name(name.to_string());
        }
        self.text.push('\n');
        self
    }

    fn push_name(&mut self, name: String) {
        if name.is_empty()
            || name.contains(|c: char| is_blank(c) || c.is_control() || "#=".contains(c))
        {
            self.bad_names.push((self.text.len(), name));
            self.text.push('?');
        } else {
            self.text.push_str(&name);
        }
    }
}

impl Display for Netlist {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// Sets the options of the part that was just added to a [`Netlist`].
///
/// An option that the part does not have, or a value out of range, is an error of [`Netlist::compile`].
#[derive(Debug)]
pub struct PartOptions<'a>(&'a mut Netlist);

/// Writes a method for each option that is a plain number.
macro_rules! numbers {
    ($($(#[$doc:meta])* $key:ident($value:ident);)*) => {$(
        $(#[$doc])*
        pub fn $key(&mut self, $value: f64) -> &mut Self {
            self.set(stringify!($key), &$value)
        }
    )*};
}

impl PartOptions<'_> {
    numbers! {
        /// The voltage of a supply (24), or the rated voltage of a load (that of the supplies).
        volts(volts);
        /// The frequency of a supply's square wave (0, for DC).
        hz(hz);
        /// The resistance (600, but a resistor has no default).
        ohms(ohms);
        /// The capacitance.
        farads(farads);
        /// The voltage from which a coil picks up (2/3 of `volts`).
        pull(volts);
        /// The voltage under which a coil drops (1/4 of `volts`).
        drop(volts);
        /// A motor's turns a minute (60).
        rpm(rpm);
        /// Where a motor's brush starts (0).
        angle(degrees);
        /// The current from which a fuse blows.
        amps(amps);
        /// The resistance of a second coil (that of the first).
        ohms2(ohms);
    }

    /// The delay of a timer, or how long a fuse takes to blow (10 ms).
    pub fn delay(&mut self, time: Duration) -> &mut Self {
        self.set("delay", &time_text(time))
    }

    /// The names of the positions of a selector or a stepper. Each is a part, `NAME.POSITION`.
    pub fn positions(&mut self, names: impl IntoIterator<Item: Display>) -> &mut Self {
        let names: Vec<_> = names.into_iter().map(|name| name.to_string()).collect();
        self.set_word("positions", names.join(","))
    }

    /// Makes a stepper move on as its magnet drops, rather than as it picks up.
    pub fn advance_on_release(&mut self) -> &mut Self {
        self.set("advance", &"release")
    }

    /// The state when power comes on: `on`, a position, `blown`, a count, or a capacitor's volts.
    pub fn start(&mut self, state: impl Display) -> &mut Self {
        self.set_word("start", state.to_string())
    }

    fn set_word(&mut self, key: &str, word: String) -> &mut Self {
        self.set(key, &"").0.text.pop();
        self.0.push_name(word);
        self.0.text.push('\n');
        self
    }

    /// How long a coil takes to pick up (10 ms; 2 ms either way for a polar relay).
    pub fn operate(&mut self, time: Duration) -> &mut Self {
        self.set("operate", &time_text(time))
    }

    /// How long a coil takes to drop (5 ms).
    pub fn release(&mut self, time: Duration) -> &mut Self {
        self.set("release", &time_text(time))
    }

    /// The sectors of a motor's disc in which it is on, each from one angle in degrees up to another.
    pub fn sectors(&mut self, sectors: impl IntoIterator<Item = (f64, f64)>) -> &mut Self {
        let sectors: Vec<_> = sectors
            .into_iter()
            .map(|(start, end)| format!("{start}-{end}"))
            .collect();
        if sectors.is_empty() {
            self
        } else {
            self.set("sectors", &sectors.join(","))
        }
    }

    fn set(&mut self, key: &str, value: &dyn Display) -> &mut Self {
        self.0.text.pop();
        // Writing to a string cannot fail.
        let _ = writeln!(self.0.text, " {key}={value}");
        self
    }
}

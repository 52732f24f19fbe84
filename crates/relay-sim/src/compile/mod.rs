//! Compiles a netlist into a [`Circuit`]: its wiring, cut into blocks that are solved one at a time.

mod layout;
mod partition;
mod reading;
mod source;
mod wildcard;

use std::fmt::{self, Display};
use std::path::Path;
use std::str::FromStr;

pub(crate) use layout::{BlockId, LANES, Layout};
#[cfg(feature = "check")]
pub(crate) use reading::Reading;

use crate::model::{Coil, Disc, PartId, PartKind, Spec, UnknownPart, Value, Wiring};
use crate::syntax::{Diagnostic, Diagnostics, netlist};

/// A compiled netlist: an [`Automaton`](fsm_core::Automaton) that a [`Simulation`](crate::Simulation) runs.
///
/// A circuit remembers the contact positions that it has solved, in at most 64 MiB, and all of its
/// runs on all threads share that memory. So compile once and run often.
///
/// A method that takes a [`PartId`] may panic on one from another circuit.
pub struct Circuit {
    wiring: Wiring,
    layout: Layout,
    warnings: Vec<Diagnostic>,
    omitted_warnings: usize,
}

impl Circuit {
    /// Compiles the text of a `.relay` file: one part a line, and `#` before a comment.
    ///
    /// ```text
    /// supply NAME plus minus   volts=24 hz=0
    /// relay NAME a b           ohms=600 volts= pull= drop= operate=10ms release=5ms
    /// counter NAME a b         # as a relay
    /// polar NAME a b           ohms=600 volts= pull= operate=2ms
    /// motor NAME a b           ohms=600 volts= rpm=60 sectors= angle=0
    /// lamp NAME a b            ohms=600 volts=
    /// resistor NAME a b        ohms=
    /// capacitor NAME a b       farads=
    /// diode NAME anode cathode
    /// button NAME
    /// switch NAME
    /// ondelay NAME a b         delay=     # and as a relay; so is offdelay
    /// twocoil NAME a b c d     ohms2=     # either coil picks it up or holds it
    /// latch NAME a b c d       ohms2=     # the first coil sets it, the second resets it
    /// selector NAME            positions= # each a part with contacts, NAME.POSITION
    /// stepper NAME a b         positions= advance=operate
    /// fuse NAME a b            amps= delay=10ms
    /// no PART a b              # closed while PART is on; PART/2 numbers the contact
    /// nc PART a b              # closed while PART is off
    /// co PART common no nc
    /// module NAME port…        # up to a line `end`
    /// use MODULE NAME net…     # its parts are called NAME.PART
    /// ```
    ///
    /// [`PartOptions`](crate::PartOptions) explains the options. Names ignore letter case, and numbers
    /// take prefixes and units: `4.7k`, `4700µF`. For a file that may be in UTF-16, see
    /// [`fsm_core::text::decode`].
    ///
    /// After a line `format 2`, a module takes parameters (`width=8`), `for i in 0..7` repeats the
    /// lines up to its `end`, `K{i+1}` computes a name, and `d{0..7}` stands for a bus. An `include`
    /// is refused, as this reads no files: see [`parse_with`](Self::parse_with).
    ///
    /// # Errors
    ///
    /// All the mistakes in the text, or the limit that it passes: a million parts, 4 million
    /// contacts and uses of modules, 64 levels of modules, or 1 GiB of names.
    pub fn parse(text: &str) -> Result<Self, Diagnostics> {
        let refuse = |_: &Path| Err("this netlist may not include files");
        Self::parse_with(text, "", refuse)
    }

    /// As [`parse`](Self::parse), for the text of the file at `path`, which may `include` others.
    ///
    /// `read` is asked once for each, and so decides what may be read. It is given the path of the
    /// `include` line, joined to the folder of the file that has the line, with `.` and `..` worked
    /// out by their spelling. The netlist chooses that path: it may be absolute, or lead upwards.
    ///
    /// ```
    /// use relay_sim::Circuit;
    /// use std::path::Path;
    ///
    /// let read = |path: &Path| match path == Path::new("plant/power.relay") {
    ///     true => Ok("supply BAT plus gnd".to_owned()),
    ///     false => Err("it is not on the list"),
    /// };
    /// let text = "include power.relay\n lamp L plus gnd";
    /// assert_eq!(Circuit::parse_with(text, "plant/main.relay", read)?.parts().len(), 2);
    /// assert!(Circuit::parse_with("include ../notes", "plant/main.relay", read).is_err());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As `parse`; also if `read` fails, or a file includes itself, directly or not.
    pub fn parse_with<E: Display>(
        text: &str,
        path: impl AsRef<Path>,
        mut read: impl FnMut(&Path) -> Result<String, E>,
    ) -> Result<Self, Diagnostics> {
        let read = &mut |path: &Path| read(path).map_err(|error| error.to_string());
        Self::compile(text, path.as_ref(), read)
    }

    fn compile(text: &str, path: &Path, read: netlist::Reader<'_>) -> Result<Self, Diagnostics> {
        let (wiring, warnings, omitted_warnings) = netlist::read(text, path, read)?;
        Ok(Self {
            layout: Layout::new(&wiring),
            wiring,
            warnings,
            omitted_warnings,
        })
    }

    /// Nets with one end, coils that nothing can power and relays without contacts: at most 100.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// How many more warnings there are, past the 100 that are listed.
    pub fn omitted_warnings(&self) -> usize {
        self.omitted_warnings
    }

    /// All parts, in the order of their names, with `K2` before `K10`.
    pub fn parts(
        &self,
    ) -> impl ExactSizeIterator<Item = PartId> + DoubleEndedIterator + Clone + use<> {
        (0..self.wiring.parts.len() as u32).map(PartId)
    }

    /// The part with this name, in any letter case. One in a module is called `INSTANCE.PART`.
    pub fn part(&self, name: &str) -> Option<PartId> {
        self.wiring.part(name)
    }

    /// As [`part`](Self::part), with an error to pass on.
    ///
    /// # Errors
    ///
    /// If there is no such part.
    pub fn find(&self, name: &str) -> Result<PartId, UnknownPart> {
        self.wiring.find(name)
    }

    /// The part's name, as first written.
    pub fn name(&self, part: PartId) -> &str {
        &self.wiring.parts[part.index()].name
    }

    /// What the part is.
    pub fn kind(&self, part: PartId) -> PartKind {
        self.layout.parts[part.index()].kind
    }

    /// The positions of a selector or a stepper, in the order in which it turns. Other parts have none.
    pub fn positions(&self, part: PartId) -> &[PartId] {
        self.wiring.positions(part)
    }

    /// The switch that a position belongs to, or the relay of a second coil.
    pub fn whole(&self, member: PartId) -> Option<PartId> {
        self.wiring.parts[member.index()].whole
    }

    /// A member's name without that of its [`whole`](Self::whole): `auto` for `MODE.auto`.
    pub fn short_name(&self, member: PartId) -> &str {
        self.wiring.short_name(member)
    }

    /// A part with a value, as a report says it: `K1 on`, `SCH1 3`, `MODE at auto` or `F1 blown`.
    pub fn describe(&self, part: PartId, value: Value) -> String {
        let name = self.name(part);
        match (self.kind(part), self.whole(part), value) {
            (PartKind::Fuse, _, Value::On) => format!("{name} blown"),
            (PartKind::Fuse, _, Value::Off) => format!("{name} intact"),
            (_, Some(whole), Value::On) => {
                format!("{} at {}", self.name(whole), self.wiring.short_name(part))
            }
            _ => format!("{name} {value}"),
        }
    }

    /// The parts that are on or off, or have a count.
    pub(crate) fn parts_with_values(&self) -> impl Iterator<Item = PartId> {
        self.parts().filter(|&part| self.kind(part).has_value())
    }

    pub(crate) fn wiring(&self) -> &Wiring {
        &self.wiring
    }

    #[inline]
    pub(crate) fn layout(&self) -> &Layout {
        &self.layout
    }

    pub(crate) fn spec(&self, part: PartId) -> &Spec {
        &self.wiring.parts[part.index()].spec
    }

    pub(crate) fn coil(&self, part: PartId) -> Option<&Coil> {
        self.spec(part).coil()
    }

    pub(crate) fn disc(&self, part: PartId) -> Option<&Disc> {
        match self.spec(part) {
            Spec::Motor(_, disc) => Some(disc),
            _ => None,
        }
    }
}

impl FromStr for Circuit {
    type Err = Diagnostics;

    fn from_str(text: &str) -> Result<Self, Diagnostics> {
        Self::parse(text)
    }
}

/// Circuits are equal if they have the same parts, with the same names and values, on the same nets.
impl PartialEq for Circuit {
    fn eq(&self, other: &Self) -> bool {
        self.wiring == other.wiring
    }
}

impl fmt::Debug for Circuit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Circuit")
            .field("parts", &self.wiring.parts.len())
            .field("contacts", &self.wiring.contacts.len())
            .field("nets", &self.wiring.nets.len())
            .finish_non_exhaustive()
    }
}

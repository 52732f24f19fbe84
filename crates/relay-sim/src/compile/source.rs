//! Where text meets a compiled circuit: netlists, scripts and lists of names.

use super::Circuit;
use crate::model::{PartId, PartKind, UnknownPart, Value, time_text};
use crate::syntax::{Diagnostics, Netlist, Script, Step};

impl Circuit {
    /// The parts of a list such as `K1,K2`. A name with a comma goes in single or double quotes.
    ///
    /// # Errors
    ///
    /// If there is no such part.
    pub fn find_list(&self, list: &str) -> Result<Vec<PartId>, UnknownPart> {
        self.find_each(list, &|name| Ok(vec![self.wiring.find_quoted(name)?]))
    }

    /// What `find` gives for each item of a list.
    pub(super) fn find_each(
        &self,
        list: &str,
        find: &dyn Fn(&str) -> Result<Vec<PartId>, UnknownPart>,
    ) -> Result<Vec<PartId>, UnknownPart> {
        let (mut parts, mut rest) = (Vec::new(), list);
        loop {
            rest = rest.trim_start();
            let quoted = self.wiring.name_length(rest, |c| c == ',');
            let length = rest[quoted..]
                .find(',')
                .map_or(rest.len(), |at| quoted + at);
            match find(rest[..length].trim_end()) {
                Ok(found) => parts.extend(found),
                Err(unknown) => return self.part(list).map(|part| vec![part]).ok_or(unknown),
            }
            match rest[length..].strip_prefix(',') {
                Some(more) => rest = more,
                None => return Ok(parts),
            }
        }
    }
}

impl Netlist {
    /// Compiles the netlist.
    ///
    /// # Errors
    ///
    /// As [`Circuit::parse`], and for a name that is empty or holds white space, `#` or `=`.
    pub fn compile(&self) -> Result<Circuit, Diagnostics> {
        self.text()
            .and_then(Circuit::parse)
            .map_err(Diagnostics::quoting_text)
    }
}

impl Script {
    /// Reads the text of a `.script` file. Each line is one of `press NAME`, `release NAME`,
    /// `wait TIME`, `zero COUNTER`, `expect NAME on|off|COUNT|POSITION`, `turn SELECTOR POSITION`,
    /// `pulse NAME [TIME]`, `wait until CONDITION [within TIME]`, and `repeat COUNT` up to an `end`.
    /// A time without a unit is in seconds. Pulses and repeats are written out as plain steps.
    ///
    /// # Errors
    ///
    /// All the mistakes in the text, such as a part that `circuit` lacks; or waits of over 100 years
    /// in all, or repeats of over a million steps.
    pub fn parse(text: &str, circuit: &Circuit) -> Result<Self, Diagnostics> {
        Self::read(text, circuit.wiring())
    }

    /// Writes the script as a text that [`parse`](Self::parse) reads, with exact times.
    ///
    /// # Panics
    ///
    /// May panic if the script is for another circuit.
    pub fn to_text(&self, circuit: &Circuit) -> String {
        self.steps()
            .iter()
            .map(|step| match *step {
                Step::Press(part) => match circuit.whole(part) {
                    Some(selector) => {
                        let position = circuit.wiring.short_name(part);
                        format!("turn {} {position}\n", circuit.name(selector))
                    }
                    None => format!("press {}\n", circuit.name(part)),
                },
                Step::Until(condition, within) => {
                    let condition = condition.text(&circuit.wiring);
                    format!("wait until {condition} within {}\n", time_text(within))
                }
                Step::Release(part) => format!("release {}\n", circuit.name(part)),
                Step::Wait(time) => format!("wait {}\n", time_text(time)),
                Step::Zero(part) => format!("zero {}\n", circuit.name(part)),
                Step::Expect(part, value) => {
                    let (part, value) = match (circuit.kind(part), circuit.whole(part), value) {
                        (PartKind::Position, Some(switch), Value::On) => {
                            (switch, circuit.short_name(part).into())
                        }
                        (PartKind::Fuse, _, Value::On) => (part, "blown".into()),
                        (PartKind::Fuse, _, Value::Off) => (part, "intact".into()),
                        _ => (part, value.to_string()),
                    };
                    format!("expect {} {value}\n", circuit.name(part))
                }
            })
            .collect()
    }
}

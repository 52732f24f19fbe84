//! The parts that the subcircuit of a plain relay does not cover.

use std::fmt::{self, Formatter};

use super::{Spice, delays, just_under};
use crate::model::{Coil, Element, PartId, PartKind};

impl Spice<'_> {
    pub(super) fn is_plain_relay(&self, part: PartId) -> bool {
        let kind = self.circuit.kind(part);
        !(kind.has_two_coils() || kind == PartKind::Fuse || self.circuit.wiring().starts_on(part))
    }

    /// The volts on the node that works a part's contacts, when power comes on.
    pub(super) fn first_level(&self, part: PartId) -> i32 {
        if self.circuit.wiring().starts_on(part) {
            2
        } else {
            -2
        }
    }

    /// The two timers of the subcircuit `coil`, under this part's own conditions.
    pub(super) fn write_armature(
        &self,
        f: &mut Formatter<'_>,
        part: PartId,
        coil: &Coil,
        step: f64,
    ) -> fmt::Result {
        let wiring = self.circuit.wiring();
        let volts = |part| {
            let [a, b] = wiring.ends(Element::Part(part)).map(|net| self.net(net));
            format!("v({a},{b})")
        };
        let (first, second) = (volts(part), volts(wiring.winding(part).unwrap_or(part)));
        let (pull, drop) = (just_under(coil.pull), just_under(coil.drop));
        let (rises, falls) = match wiring.kind(part) {
            PartKind::Polar => (format!("{first} >= {pull}"), format!("-{first} >= {pull}")),
            PartKind::Latch => (
                format!("abs({first}) >= {pull} && abs({second}) < {pull}"),
                format!("abs({first}) < {pull} && abs({second}) >= {pull}"),
            ),
            _ => {
                let most = format!("max(abs({first}), abs({second}))");
                (format!("{most} >= {pull}"), format!("{most} < {drop}"))
            }
        };
        let [operate, release] = delays(coil, step);
        let [up, down] = ["u", "d"].map(|prefix| self.label(prefix, part));
        let start = if wiring.starts_on(part) { 1.5 } else { 0.0 };
        let reset = 200.0 / operate.min(release);
        for (node, runs, delay, start) in
            [(&up, rises, operate, start), (&down, falls, release, 0.0)]
        {
            writeln!(
                f,
                "B{node} 0 {node} I = ({runs}) ? min(1, 5*(1.5 - v({node})))/{delay} : -{reset}*v({node})"
            )?;
            writeln!(f, "C{node} {node} 0 1 ic={start}")?;
        }
        let x = self.label("x", part);
        writeln!(f, "B{x} {x} 0 V = v({up}) - v({down})")
    }

    /// A position of a stepper is a stage of a ring counter. Between strokes a capacitor takes up
    /// the position before, and during a stroke the position takes up that capacitor.
    pub(super) fn write_wiper(
        &self,
        f: &mut Formatter<'_>,
        position: PartId,
        step: f64,
    ) -> fmt::Result {
        let stepper = self.circuit.whole(position).unwrap_or(position);
        let ring = self.circuit.positions(stepper);
        let at = ring
            .iter()
            .position(|&other| other == position)
            .unwrap_or(0);
        let before = self.label("x", ring[(at + ring.len() - 1) % ring.len()]);
        let [x, ready] = ["x", "m"].map(|prefix| self.label(prefix, position));
        let (stroke, pause) = match self.circuit.wiring().parts[stepper.index()].advances_when {
            true => ('>', '<'),
            false => ('<', '>'),
        };
        let (magnet, rate, start) = (self.node(stepper), 2.0 / step, self.first_level(position));
        for (node, when, source) in [(&ready, pause, &before), (&x, stroke, &ready)] {
            writeln!(
                f,
                "B{node} 0 {node} I = v({magnet}) {when} 0.5 ? {rate:e}*((v({source}) > 0 ? 2 : -2) - v({node})) : 0"
            )?;
            writeln!(f, "C{node} {node} 0 1 ic={start}")?;
        }
        Ok(())
    }
}

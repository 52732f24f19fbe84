//! Writes a circuit and a script as a deck for ngspice.
//!
//! The deck holds the parts' laws and not the simulator's results, so ngspice is a second opinion.

mod mechanisms;

use std::fmt::{self, Display, Formatter};
use std::time::Duration;

use itertools::Itertools;

use super::ties;
use crate::compile::Circuit;
use crate::engine::RunError;
use crate::model::{Coil, Disc, NetId, PartId, PartKind, Spec};
use crate::solver::Clusters;
use crate::syntax::{Script, Step};

/// A SPICE deck of a [`Circuit`], which `ngspice -b` runs as it is. It displays as the deck's text.
///
/// Each part that is on or off has a [`node`](Self::node) at 1 V or 0 V, and the deck prints those
/// at every time step.
/// A counter's node shows its armature, so `zero` steps are left out, and so are `expect` steps.
#[derive(Clone, Debug)]
#[must_use]
pub struct Spice<'a> {
    circuit: &'a Circuit,
    steps: Vec<Step>,
    /// Why the steps end before the script does.
    cut_short: Option<RunError>,
    duration: Duration,
    max_step: Option<Duration>,
}

/// Two timers run from 0 and stop a little above 1 V. A switch with hysteresis follows their difference.
const SUBCIRCUITS: &str = "\
* A relay. `x` passes +1 V after `operate` seconds of `pull` volts, and -1 V after `release` seconds
* under `drop`; with polar=1, of `pull` volts the other way round. Its contacts follow `x`.
.subckt coil a b x ohms=1 pull=1 drop=1 operate=1 release=1 polar=0
Rcoil a b {ohms}
Bup 0 up I = (polar > 0 ? v(a,b) : abs(v(a,b))) >= pull ? min(1, 5*(1.5 - v(up)))/operate : -200*v(up)/min(operate, release)
Cup up 0 1
Bdown 0 down I = (polar > 0 ? -v(a,b) >= pull : abs(v(a,b)) < drop) ? min(1, 5*(1.5 - v(down)))/release : -200*v(down)/min(operate, release)
Cdown down 0 1
Bx x 0 V = v(up) - v(down)
.ends
* Shows `x` as 1 V or 0 V.
.subckt show x s
Vone one 0 1
Sshow one s x 0 shown
Rshow s 0 1
.model shown sw vt=0 vh=1 ron=1e-6 roff=1e9
.ends
";

impl<'a> Spice<'a> {
    /// A deck in which power comes on, and a second passes.
    pub fn new(circuit: &'a Circuit) -> Self {
        Self {
            circuit,
            steps: Vec::new(),
            cut_short: None,
            duration: Duration::from_secs(1),
            max_step: None,
        }
    }

    /// Works the buttons by a script for this circuit, and runs as long as that waits.
    ///
    /// The hands of a deck cannot look, so a `wait until` lasts as long as it does in the simulator.
    pub fn script(mut self, script: &'a Script) -> Self {
        let (fixed, cut_short) = script.with_fixed_waits(self.circuit);
        self.steps = fixed.steps().to_vec();
        self.duration = fixed.duration();
        self.cut_short = cut_short;
        self
    }

    /// Sets the longest time step, on which the accuracy of the times depends.
    ///
    /// The default is 1/200 of the shortest delay of a relay, half-cycle or wait.
    pub fn max_step(mut self, step: Duration) -> Self {
        self.max_step = Some(step);
        self
    }

    /// The node that shows whether a part is on: `s_k1` for `K1`.
    ///
    /// A name that SPICE could misread is spelt in ASCII and numbered: `s7_x1_k` for `X1.K`.
    pub fn node(&self, part: PartId) -> String {
        self.label("s", part)
    }

    /// Where ngspice may go another way than the simulator, as one sentence each.
    ///
    /// This runs the script, and looks for ties: a part that is due to move just as its current
    /// changes, such as a 10 ms relay under a press of 10 ms. The simulator lets the part move if
    /// it is due by then, while in ngspice the error of the time steps decides.
    pub fn warnings(&self) -> Vec<String> {
        let second = [Step::Wait(self.duration)];
        let steps = if self.steps.is_empty() {
            &second[..]
        } else {
            &self.steps
        };
        let mut warnings = ties::warnings(self.circuit, steps, (2e9 * self.step()) as u64);
        warnings.extend(
            self.cut_short
                .iter()
                .map(|error| format!("the deck ends before the script does: {error}")),
        );
        warnings
    }

    fn label(&self, prefix: &str, part: PartId) -> String {
        identifier(prefix, part.index(), self.circuit.name(part))
    }

    fn net(&self, net: NetId) -> String {
        identifier("n", net.index(), &self.circuit.wiring().nets[net.index()])
    }

    /// In seconds.
    fn step(&self) -> f64 {
        let shortest = || {
            let coils = self
                .circuit
                .parts()
                .filter_map(|part| self.circuit.coil(part));
            let delays = coils.flat_map(|coil| [coil.operate, coil.release]);
            let nanos = delays.chain(self.circuit.half_periods().iter().copied());
            let waits = self.steps.iter().map(Step::duration).chain([self.duration]);
            let times = nanos.map(Duration::from_nanos).chain(waits);
            times.filter(|time| !time.is_zero()).min()
        };
        let default = || shortest().map_or(1e-3, |time| time.as_secs_f64()) / 200.0;
        let step = self.max_step.map(|step| step.as_secs_f64());
        step.unwrap_or_else(default).max(1e-12)
    }

    /// `supplies` joins the nets of the supplies that have been written.
    fn write_part(
        &self,
        f: &mut Formatter<'_>,
        part: PartId,
        step: f64,
        supplies: &mut Clusters,
    ) -> fmt::Result {
        let circuit = self.circuit;
        let nets = circuit.wiring().parts[part.index()].nets;
        let [mut a, b] = nets
            .map(|nets| nets.map(|net| self.net(net)))
            .unwrap_or_default();
        // A loop of ideal sources leaves their currents undefined, so the one that closes it gets
        // a little resistance.
        let closes_loop = circuit.kind(part) == PartKind::Supply
            && nets.is_some_and(|[plus, minus]| supplies.join(plus.0, minus.0, 0.0).is_some());
        let inner = closes_loop.then(|| std::mem::replace(&mut a, self.label("i", part)));
        let (name, x, s) = (self.label("", part), self.label("x", part), self.node(part));
        writeln!(f, "* {} {}", circuit.kind(part), circuit.name(part))?;
        if let Some(terminal) = inner {
            writeln!(f, "R{name} {terminal} {a} {{rclosed}}")?;
        }
        let lit = |coil: &Coil| format!("abs(v({a},{b})) >= {:e}", just_under(coil.pull));
        match circuit.spec(part) {
            spec @ Spec::Supply { volts, .. } => {
                match spec.half_period().map(|nanos| nanos as f64 / 1e9) {
                    None => writeln!(f, "V{name} {a} {b} {volts}"),
                    Some(half) => {
                        // A pulse alone would pass through 0 V, and so restart the timers of relays.
                        let (edge, clock) = (step.min(half) / 100.0, self.label("c", part));
                        writeln!(
                            f,
                            "V{name} {clock} 0 pulse(1 -1 {half:e} {edge:e} {edge:e} {:e} {:e})",
                            half - edge,
                            2.0 * half
                        )?;
                        writeln!(f, "B{name} {a} {b} V = v({clock}) > 0 ? {volts} : -{volts}")
                    }
                }
            }
            Spec::Resistor { ohms } => writeln!(f, "R{name} {a} {b} {ohms}"),
            Spec::Capacitor { farads } => {
                // Without some resistance, ngspice cannot solve a capacitor that floats.
                let plate = self.label("c", part);
                let start = circuit.wiring().parts[part.index()].starts_at;
                writeln!(
                    f,
                    "R{name} {a} {plate} {{10*rclosed}}\nC{name} {plate} {b} {farads:e} ic={start}"
                )
            }
            Spec::Diode => writeln!(
                f,
                "B{name} {a} {b} I = v({a},{b}) / (v({a},{b}) > 0 ? rclosed : ropen)"
            ),
            Spec::Selector => Ok(()),
            Spec::Position if !circuit.wiring().is_selectable(part) => {
                self.write_wiper(f, part, step)?;
                writeln!(f, "Xs{name} {x} {s} show")
            }
            Spec::Manual | Spec::Position => {
                self.write_hand(f, part, step / 100.0)?;
                writeln!(f, "Xs{name} {x} {s} show")
            }
            Spec::Coil(coil) if circuit.kind(part) == PartKind::Lamp => {
                writeln!(f, "R{name} {a} {b} {}", coil.ohms)?;
                writeln!(f, "B{name} {s} 0 V = {} ? 1 : 0", lit(coil))
            }
            Spec::Coil(coil) if circuit.kind(part) == PartKind::Winding => {
                writeln!(f, "R{name} {a} {b} {}", coil.ohms)
            }
            Spec::Coil(coil) if !self.is_plain_relay(part) => {
                writeln!(f, "R{name} {a} {b} {}", coil.ohms)?;
                self.write_armature(f, part, coil, step)?;
                writeln!(f, "Xs{name} {x} {s} show")
            }
            Spec::Coil(coil) => {
                let [operate, release] = delays(coil, step);
                let (ohms, pull, drop) = (coil.ohms, just_under(coil.pull), just_under(coil.drop));
                write!(
                    f,
                    "X{name} {a} {b} {x} coil ohms={ohms} pull={pull} drop={drop} operate={operate} release={release}"
                )?;
                writeln!(f, " polar={}\nXs{name} {x} {s} show", u8::from(coil.polar))
            }
            Spec::Motor(coil, disc) => {
                let turned = self.label("a", part);
                writeln!(f, "R{name} {a} {b} {}", coil.ohms)?;
                let (turns, speed, on) = (lit(coil), disc.rpm / 60.0, in_a_sector(disc, &turned));
                writeln!(f, "Ba{name} 0 {turned} I = {turns} ? {speed} : 0")?;
                writeln!(f, "C{name} {turned} 0 1\nB{name} {x} 0 V = {on} ? 2 : -2")?;
                writeln!(f, "Xs{name} {x} {s} show")
            }
        }
    }

    /// Presses and releases at one instant follow each other by `edge`, so the hand keeps its order.
    fn write_hand(&self, f: &mut Formatter<'_>, part: PartId, edge: f64) -> fmt::Result {
        let (name, x) = (self.label("", part), self.label("x", part));
        let (mut now, mut free, mut level) = (Duration::ZERO, 0.0, self.first_level(part));
        let switch = |part| self.circuit.whole(part).unwrap_or(part);
        write!(f, "V{name} {x} 0 pwl(0 {level}")?;
        for step in &self.steps {
            match *step {
                Step::Wait(time) => now = now.saturating_add(time),
                Step::Press(worked) | Step::Release(worked) => {
                    let start = now.as_secs_f64().max(free + edge / 4.0);
                    free = start + edge / 4.0;
                    let goal = if *step == Step::Press(part) { 2 } else { -2 };
                    if switch(worked) == switch(part) && goal != level {
                        write!(f, "\n+ {start:.12} {level} {free:.12} {goal}")?;
                        level = goal;
                    }
                }
                _ => {}
            }
        }
        writeln!(f, ")")
    }

    /// SPICE needs a ground, so one net of each connected circuit is tied to it.
    fn write_grounds(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let wiring = self.circuit.wiring();
        let ground = wiring.nets.len() as u32;
        let mut joined = Clusters::new(wiring.nets.len() + 1);
        for [a, b] in wiring.elements().map(|element| wiring.ends(element)) {
            joined.join(a.0, b.0, 0.0);
        }
        let returns = wiring
            .parts
            .iter()
            .filter(|part| matches!(part.spec, Spec::Supply { .. }))
            .filter_map(|part| part.nets);
        let others = wiring.elements().map(|element| wiring.ends(element));
        for [_, net] in returns.chain(others) {
            if joined.join(net.0, ground, 0.0).is_none() {
                writeln!(f, "Vground{} {} 0 0", net.0, self.net(net))?;
            }
        }
        Ok(())
    }
}

/// To operate and to release, in seconds. A timer needs some time to run.
fn delays(coil: &Coil, step: f64) -> [f64; 2] {
    [coil.operate, coil.release].map(|nanos| match nanos {
        0 => step / 10.0,
        _ => nanos as f64 / 1e9,
    })
}

/// Closed contacts drop a little, which must not keep a load from a threshold that it just reaches.
fn just_under(volts: f64) -> f32 {
    (volts * 0.9999) as f32
}

fn in_a_sector(disc: &Disc, turns: &str) -> String {
    let turns = format!("(v({turns}) + {})", disc.angle / 360.0 + 1e-9);
    let degrees = format!("360*({turns} - floor{turns})");
    let test = |(start, end): &(f64, f64)| format!("({degrees} >= {start} && {degrees} < {end})");
    match &disc.sectors[..] {
        [] => "0".into(),
        sectors => format!("({})", sectors.iter().map(test).format("\n+ || ")),
    }
}

fn identifier(prefix: &str, index: usize, name: &str) -> String {
    let unsafe_char = |c: char| !c.is_ascii_alphanumeric();
    let start: String = name.chars().take(40).collect();
    let plain = start.replace(unsafe_char, "_").to_ascii_lowercase();
    if plain.eq_ignore_ascii_case(name) {
        format!("{prefix}_{plain}")
    } else {
        format!("{prefix}{index}_{plain}")
    }
}

impl Display for Spice<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (circuit, step) = (self.circuit, self.step());
        let ohms = circuit.parts().filter_map(|part| match circuit.spec(part) {
            Spec::Resistor { ohms } => Some(*ohms),
            // A fuse only has to stand out from the contacts.
            Spec::Coil(fuse) if circuit.kind(part) == PartKind::Fuse => Some(100.0 * fuse.ohms),
            spec => spec.coil().map(|coil| coil.ohms),
        });
        let (least, most) = ohms.fold((100f64, 1e3f64), |(least, most), ohms| {
            (least.min(ohms), most.max(ohms))
        });
        let (closed, open) = (least / 1e5, most * 1e6);
        writeln!(
            f,
            "A relay circuit, from relay-sim\n* Run it with: ngspice -b FILE\n\n{SUBCIRCUITS}"
        )?;
        writeln!(f, ".param rclosed={closed:e} ropen={open:e}")?;
        writeln!(f, ".model no sw vt=0 vh=1 ron={{rclosed}} roff={{ropen}}")?;
        writeln!(f, ".model nc sw vt=0 vh=1 ron={{ropen}} roff={{rclosed}}\n")?;
        let mut supplies = Clusters::new(circuit.wiring().nets.len());
        for part in circuit.parts() {
            self.write_part(f, part, step, &mut supplies)?;
        }
        writeln!(f, "\n* Contacts")?;
        for (index, contact) in circuit.wiring().contacts.iter().enumerate() {
            let model = if contact.closed_when { "no" } else { "nc" };
            let [a, b] = contact.nets.map(|net| self.net(net));
            let x = self.label("x", contact.part);
            writeln!(f, "S{index} {a} {b} {x} 0 {model}")?;
        }
        self.write_grounds(f)?;

        let probe = |part| format!("v({})", self.node(part));
        let mut shown = circuit.parts_with_values().map(probe).collect_vec();
        // ngspice runs no deck that prints nothing.
        if shown.is_empty() && !circuit.wiring().nets.is_empty() {
            shown.push(format!("v({})", self.net(NetId(0))));
        }
        let shunt = open / 10.0;
        writeln!(
            f,
            "\n.options method=gear abstol=1e-6 rshunt={shunt:e} nopage"
        )?;
        // A few steps more show what is due at the very end.
        let end = self.duration.as_secs_f64() + 3.0 * step;
        writeln!(f, ".tran {step:e} {end:.9e} 0 {step:e} uic")?;
        for nodes in shown.chunks(3) {
            writeln!(f, ".print tran {}", nodes.join(" "))?;
        }
        writeln!(f, ".end")
    }
}

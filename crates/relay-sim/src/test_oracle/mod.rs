//! The test oracle: a plain engine that solves the whole circuit again at each step.

mod nodal;
mod properties;
mod random;

use std::collections::HashMap;
use std::sync::Arc;

use crate::compile::Circuit;
use crate::engine::Change;
use crate::model::{Element, Part, PartId, PartKind, Spec, Value};
use crate::solver::{Branch, Budget, Drive, ExponentialSum, Law, Shape, Transient, set_bit};
use crate::syntax::{Script, Step};

/// No blocks, no gates, no queue, nothing remembered, and every reversal of AC is a step.
struct Plain<'c> {
    circuit: &'c Circuit,
    now: u64,
    on: Vec<bool>,
    drives: Vec<Drive>,
    /// When each part's drive last changed.
    since: Vec<u64>,
    counts: Vec<u64>,
    phases: Vec<u64>,
    /// The capacitors' voltages from `now` on, and when they next change a drive or a diode.
    waveforms: Vec<ExponentialSum>,
    crossing: Option<u64>,
    charges: Vec<f64>,
    changes: Vec<Change>,
}

/// The changes of a run, and the time of the short that ended it.
fn run(circuit: &Circuit, script: &Script) -> (Vec<Change>, Option<u64>) {
    let parts = circuit.parts().len();
    let mut plain = Plain {
        circuit,
        now: 0,
        on: vec![false; parts],
        drives: vec![Drive::Off; parts],
        since: vec![0; parts],
        counts: vec![0; parts],
        phases: circuit
            .parts()
            .map(|part| circuit.disc(part).map_or(0, |disc| disc.start_phase()))
            .collect(),
        waveforms: Vec::new(),
        crossing: None,
        charges: vec![0.0; circuit.capacitors().len()],
        changes: Vec::new(),
    };
    for part in circuit.parts() {
        plain.set(part, circuit.wiring().starts_on(part));
    }
    let whole = plain
        .solve()
        .and_then(|()| script.steps().iter().try_for_each(|&step| plain.take(step)));
    (plain.changes, whole.is_none().then_some(plain.now))
}

impl Plain<'_> {
    fn take(&mut self, step: Step) -> Option<()> {
        match step {
            Step::Press(part) | Step::Release(part) => {
                self.set(part, matches!(step, Step::Press(_)));
                self.solve()
            }
            Step::Wait(time) => self.wait(self.now + time.as_nanos() as u64),
            _ => unreachable!("random scripts only press, release and wait"),
        }
    }

    fn set(&mut self, part: PartId, on: bool) {
        if std::mem::replace(&mut self.on[part.index()], on) == on {
            return;
        }
        self.counts[part.index()] += u64::from(on);
        let value = match self.circuit.kind(part) {
            PartKind::Counter if on => Value::Count(self.counts[part.index()]),
            PartKind::Counter => return,
            _ => on.into(),
        };
        self.changes.push(Change {
            nanos: self.now,
            part,
            value,
        });
    }

    fn step_wiper(&mut self, part: PartId) {
        let Part {
            members,
            advances_when,
            kind,
            ..
        } = &self.circuit.wiring().parts[part.index()];
        if *kind == PartKind::Stepper && self.on[part.index()] == *advances_when {
            let mut wiper: Vec<bool> = members.iter().map(|at| self.on[at.index()]).collect();
            wiper.rotate_right(1);
            std::iter::zip(members, wiper).for_each(|(&at, on)| self.set(at, on));
        }
    }

    fn due(&self, part: PartId) -> Option<u64> {
        let index = part.index();
        match (self.circuit.spec(part), self.drives[index], self.on[index]) {
            (Spec::Motor(_, disc), Drive::On, _) => {
                Some(self.now + disc.until_edge(self.phases[index])?)
            }
            (Spec::Coil(coil), Drive::On, false) => Some(self.since[index] + coil.operate),
            (Spec::Coil(coil), Drive::Off, true) => Some(self.since[index] + coil.release),
            _ => None,
        }
    }

    fn wait(&mut self, until: u64) -> Option<()> {
        let circuit = self.circuit;
        while self.now < until {
            let dues: Vec<_> = circuit.parts().map(|part| self.due(part)).collect();
            let reversals = circuit
                .half_periods()
                .iter()
                .map(|half| (self.now / half + 1) * half);
            let crossing = self.crossing.map(|wait| self.now + wait);
            let time = dues
                .iter()
                .flatten()
                .copied()
                .chain(reversals)
                .chain(crossing)
                .fold(until, u64::min);
            let elapsed = time - std::mem::replace(&mut self.now, time);
            self.charges = self
                .waveforms
                .iter()
                .map(|waveform| waveform.at(elapsed))
                .collect();
            for part in circuit.parts() {
                if let Some(disc) = circuit
                    .disc(part)
                    .filter(|_| self.drives[part.index()] == Drive::On)
                {
                    self.phases[part.index()] = (self.phases[part.index()] + elapsed) % disc.period;
                }
                if dues[part.index()] == Some(time) {
                    self.set(part, !self.on[part.index()]);
                    self.step_wiper(part);
                }
            }
            self.solve()?;
        }
        Some(())
    }

    /// Gives `None` on a short.
    fn solve(&mut self) -> Option<()> {
        let circuit = self.circuit;
        let loads = || {
            circuit
                .parts()
                .filter_map(|part| Some((part, circuit.coil(part)?)))
        };
        let drives: Vec<Drive> = if circuit.capacitors().is_empty() {
            let volts = nodal::Network::new(circuit, &self.on, self.now).volts(None)?;
            loads()
                .map(|(part, coil)| coil.drive(volts[part.index()]))
                .collect()
        } else {
            self.solve_uncut()?
        };
        let own: HashMap<PartId, Drive> = loads().map(|load| load.0).zip(drives).collect();
        for (part, _) in loads() {
            let both = (circuit.wiring().winding(part)).map(|winding| [own[&part], own[&winding]]);
            let drive = match (circuit.kind(part), both) {
                (PartKind::Winding, _) => Drive::Hold,
                (PartKind::Latch, Some(both)) => match both.map(|drive| drive == Drive::On) {
                    [true, false] => Drive::On,
                    [false, true] => Drive::Off,
                    _ => Drive::Hold,
                },
                (_, Some(both)) if both.contains(&Drive::On) => Drive::On,
                (_, Some(both)) if both.contains(&Drive::Hold) => Drive::Hold,
                _ => own[&part],
            };
            if std::mem::replace(&mut self.drives[part.index()], drive) != drive {
                self.since[part.index()] = self.now;
            }
            if circuit.kind(part) == PartKind::Lamp {
                self.set(part, drive == Drive::On);
            }
        }
        Some(())
    }

    /// Exact times with capacitors need the real solver. It gets the present instant as one new shape.
    fn solve_uncut(&mut self) -> Option<Vec<Drive>> {
        let wiring = self.circuit.wiring();
        let branch = |element| {
            let law = match (element, self.circuit.spec(wiring.owner(element))) {
                (Element::Contact(index), _) => {
                    let contact = wiring.contacts[index as usize];
                    Law::Contact {
                        control: 0,
                        closed_when: contact.closed_when == self.on[contact.part.index()],
                    }
                }
                (_, spec @ &Spec::Supply { volts, .. }) => Law::Supply {
                    volts: volts * nodal::sign(spec, self.now),
                    clock: None,
                },
                (_, spec) => Law::passive(spec),
            };
            Branch {
                ends: wiring.ends(element).map(|net| net.0),
                law,
            }
        };
        let mut branches: Vec<Branch> = wiring.elements().map(branch).collect();
        branches.sort_by_key(|branch| branch.law.rank());
        let shape = Shape::new(branches, Arc::new(Budget::default()));
        let mut setting = vec![0; shape.setting_words()];
        set_bit(&mut setting, 0, true);
        let mut transient = Transient::default();
        transient.charges.clone_from(&self.charges);
        shape.solve(&setting, &mut transient).ok()?;
        self.charges = transient
            .waveforms
            .iter()
            .map(ExponentialSum::start)
            .collect();
        (self.waveforms, self.crossing) = (transient.waveforms, transient.next);
        Some(transient.drives)
    }
}
